"""A makefile's rules, read far enough to tell which of them compile CUDA code and which start a program."""

import re
from collections import defaultdict
from collections.abc import Iterator

_ASSIGNMENT = re.compile(r"[ \t]*(?:export +|override +)?([\w.]+)[ \t]*([?:+]*)=[ \t]*(.*)")
_RULE = re.compile(r"([^\s:=][^:=]*)::?([^=;]*)(?:;(.*))?")
_REFERENCE = re.compile(r"\$[({](\w+)[)}]")
# Such as $(SOURCES:.cu=.o), whose colon is not a rule's.
_SUBSTITUTION = re.compile(r"\$[({](\w+) ?:[^\n)}]*[)}]")
_CHOOSES_NVIDIA = re.compile(r"(?i)ifeq *\((nvidia|cuda|nvcc|gpu), *\1\)")
_LONGEST = 20_000
_CUDA = re.compile(r"(?i)nvcc|\bc?make\b|\.cu\b.* -[co] | -[co] .*\.cu\b")
_TALKS = re.compile(r"[@-]*(?:echo|printf|rm|\$\(RM\)) [^;&]*$")
_STARTS = re.compile(
    r"(?:^|&&|;)[\s@+]*(?:time +|\w+=\S+ +)*"
    r"(?:\./(?!configure|\S+\.(?:sh|py)\b)|(?:bin|build|out)/|sudo |docker "
    r"|(?:nvprof|ncu|nsys|compute-sanitizer|cuda-memcheck|mpirun|mpiexec|srun|sbatch|qsub|ssh|scp|rsync) )"
)
_GENERATED = re.compile(r".*\.(?:h|hpp|cuh|inc|c|cpp|cu)")
_ASIDE = re.compile(
    r"(?i)clean|debug|dbg|prof|test|check|install|format|lint|docs?$|help|ptx|sass|\.(?:d|cubin)$"
)
_OBJECTS = (".o", ".obj")
_USUAL_GOALS = ("all", "build", "cuda", "gpu", "release", "compile")


class Rules:
    def __init__(self, text: str) -> None:
        """`text` has no comments and no continued lines."""
        self._variables: dict[str, str] = {}
        self.needs: dict[str, list[str]] = defaultdict(list)
        self.recipes: dict[str, list[str]] = defaultdict(list)
        targets: list[str] = []
        for line in self._active(_SUBSTITUTION.sub(r"$(computed \1)", text).split("\n")):
            if line.startswith("\t") and targets:
                for target in targets:
                    self.recipes[target].append(line.strip())
            elif assignment := _ASSIGNMENT.fullmatch(line):
                name, kind, value = assignment.groups()
                earlier = self._variables.get(name, "")
                # Most conditions are not followed, so a compiler that is nvcc under any of them stays that.
                if kind == "+" or not earlier.endswith("nvcc"):
                    self._variables[name] = f"{earlier if kind == '+' else ''} {value}".strip()[:_LONGEST]
                targets = []
            elif rule := _RULE.fullmatch(self._expanded(line)):
                targets = [name for name in rule[1].split() if not re.fullmatch(r"\.[A-Z_]+", name)][:50]
                for target in targets:
                    self.needs[target] += rule[2].split()
                    self.recipes[target] += [rule[3]] if rule[3] else []

    def _active(self, lines: list[str]) -> Iterator[str]:
        """Once a branch for NVIDIA's GPUs is known to be taken, those for other makers' are left out."""
        # For each open condition: whether such a branch is "open", "over", or there was none.
        branches: list[str] = []
        for line in lines:
            words = line.split()
            if words[:1] == ["endif"]:
                branches = branches[:-1]
            elif words[:1] == ["else"] and branches:
                branches[-1] = "over" if branches[-1] else self._branch(line)
            elif words and words[0] in ("ifeq", "ifneq", "ifdef", "ifndef"):
                branches.append(self._branch(line))
            elif "over" not in branches:
                yield line

    def _branch(self, line: str) -> str:
        return "open" if _CHOOSES_NVIDIA.search(self._expanded(line)) else ""

    def _expanded(self, text: str) -> str:
        for _ in range(6):
            text = _REFERENCE.sub(lambda name: self._variables.get(name[1], name[0]), text)[:_LONGEST]
        return text

    def _reached(self, goal: str) -> list[str]:
        """A name that is computed, or has no recipe, may be made by any pattern rule."""
        names = [goal]
        for name in names:
            more = list(self.needs.get(name, ()))
            if not self.recipes.get(name) and (re.search(r"\$|\.o(?:bj)?$", name) or name not in self.needs):
                is_computed = "$" in name
                patterns = [each for each in self.needs if re.search(r"%|\$|^\.cu\.", each)]
                more += patterns if is_computed or not _GENERATED.fullmatch(name) else []
            names += [each for each in dict.fromkeys(more) if each not in names]
        return names

    def _lines(self, target: str) -> list[str]:
        return [self._expanded(line).replace("$@", target) for line in self.recipes.get(target, ())]

    def compiles_cuda(self, goal: str) -> bool:
        names = self._reached(goal)
        lines = [line for name in names for line in self._lines(name) if not _TALKS.match(line)]
        has_cuda_source = any(name.endswith(".cu") for name in names)
        return any(_CUDA.search(line) or (has_cuda_source and "-o " in line) for line in lines)

    def starts_a_program(self, goal: str) -> bool:
        """One that writes source code is a part of the build."""
        names = [name for name in self._reached(goal) if not _GENERATED.fullmatch(name)]
        return any(_STARTS.search(line) for name in names for line in self._lines(name))

    @property
    def default(self) -> str:
        first = next((name for name in self.needs if not re.match(r"\.[^/]|.*%", name)), "")
        return self._expanded(self._variables.get(".DEFAULT_GOAL", first))

    def goals(self, sources: set[str]) -> list[str] | None:
        """What to ask for, so that the CUDA programs are built and none is started. None if nothing does.

        `sources` are the names of the project's CUDA files. A rule for another is left over from the past.
        """
        names = [name for name in self.needs if re.fullmatch(r"\w[\w.+/-]*", name, re.ASCII)]
        plain = [name for name in names if not name.endswith(_OBJECTS)][:300]
        good = [name for name in plain if self.compiles_cuda(name) and not self.starts_a_program(name)]
        default = self.default
        # Under a condition that was not followed, `all` may lead to CUDA code after all.
        if "all" in good or ("all" in plain and not good and not self.starts_a_program("all")):
            return [] if default == "all" else ["all"]
        is_default_good = not default.endswith(_OBJECTS) and self.compiles_cuda(default)
        is_default_good = is_default_good and not self.starts_a_program(default)
        if is_default_good and (default not in plain or not self.recipes.get(default)):
            return []
        if not is_default_good and (usual := [name for name in _USUAL_GOALS if name in good]):
            return usual[:1]
        good = [name for name in good if self._sources(name) <= sources]
        goals = self._distinct([default] if is_default_good else [], good)
        if goals:
            return [] if goals == [default] else goals
        return None if self.starts_a_program(default) else []

    def _distinct(self, goals: list[str], candidates: list[str]) -> list[str]:
        """Adds each rule that brings a source of its own, and that no other candidate leads to."""
        candidates = [name for name in candidates if not _ASIDE.search(name)]
        inner = {name for each in (*goals, *candidates) for name in self._reached(each)[1:]}
        for name in candidates:
            have = {source for goal in goals for source in self._sources(goal)}
            if name not in inner and name not in goals and (not goals or self._sources(name) - have):
                goals = [*goals, name]
        return goals

    def _sources(self, goal: str) -> set[str]:
        words = " ".join(" ".join([name, *self._lines(name)]) for name in self._reached(goal))
        return set(re.findall(r"[\w-]+\.cu\b", words))

    def output_folders(self) -> list[str]:
        """Those that it writes into and never makes. Git does not keep an empty folder."""
        lines = [line for target in self.needs for line in self._lines(target)]
        outputs = [name for line in lines for name in re.findall(r"(?<!\S)-o +(\S+)", line)]
        folders = dict.fromkeys(name.removeprefix("./").rpartition("/")[0] for name in outputs)
        making = " ".join(line for line in lines if "mkdir" in line) + " ".join(
            name for name in self.needs if any("mkdir" in line for line in self.recipes.get(name, ()))
        )
        plain = (name for name in folders if re.fullmatch(r"(?:\.\./)?\w[\w/-]*", name, re.ASCII))
        return [name for name in plain if name not in making]
