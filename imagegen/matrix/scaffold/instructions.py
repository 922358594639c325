"""What a repository tells its reader to install. `check`'s shell follows the commands, and runs nothing."""

import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from imagegen.catalog.catalog import Catalog
from imagegen.matrix.scaffold.mentions import (
    FOR_ANOTHER_MACHINE,
    Block,
    blocks_in,
    is_install_script,
    readme_of,
)
from imagegen.matrix.scaffold.wishes import Weight, Wish, wishes_in
from imagegen.model.errors import BadInput
from imagegen.model.origin import Origin
from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version
from imagegen.read.dockerfile.context import find_checkout
from imagegen.read.installers.pip_settings import PIP_OPTIONS
from imagegen.read.installers.programs import run_program
from imagegen.read.machine.disk import BuildContext
from imagegen.read.machine.files import Subtree
from imagegen.read.machine.limits import Budget
from imagegen.read.machine.machine import Machine
from imagegen.read.machine.unknown import UNKNOWN
from imagegen.read.machine.urls import repository_name
from imagegen.read.options import ReadOptions
from imagegen.read.projects.conda import parse_spec
from imagegen.read.projects.markers import canonical, python_in
from imagegen.read.projects.requirements import EDITABLES, REQUIREMENT_FILES
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import DONE, NOT_FOLLOWED, Command, Result
from imagegen.read.shell.interpreter import Shell
from imagegen.read.shell.syntax import Script

_ORIGIN = Origin("the instructions")
_CONDA_OPTIONS = "-n --name -p --prefix -c --channel -f --file"
_LAUNCHERS = ("torchrun", "accelerate", "deepspeed", "streamlit", "gradio")
_OWN_OPTION = re.compile(r"--(?:no|without|disable)[_-](?!deps|user)[\w-]+")
_SHELLS = ("sh", "bash", "zsh")
_PASSED_ON = ("sudo", "env", "echo", "cat", "dirname", "pwd", "realpath", "readlink")
# An exact release in running text. "Python 3.8+" and "PyTorch >= 1.7" are only lower bounds.
_IN_PROSE = (
    r"(?i)\b{}[ *`=:v(-]{{1,6}}({})(?![0-9]|\.[0-9]|[*`]*(?:\+(?!cu)| or | and (?:above|later|up)|\s*[-~]))"
)


@dataclass
class Instructions:
    python: Version | None = None
    wishes: list[Wish] = field(default_factory=list)
    # The rest are paths from the folder that was read.
    requirements_files: list[str] = field(default_factory=list)
    conda_files: list[str] = field(default_factory=list)
    # Each with the extras that it is first installed with.
    packages: dict[str, frozenset[str]] = field(default_factory=dict)
    # Each setup.py that builds its modules beside their sources, with the folder that it is run from.
    built_in_place: dict[str, str] = field(default_factory=dict)
    # Options of the project's own setup.py, which pip could not pass on.
    setup_options: list[str] = field(default_factory=list)
    programs: list[str] = field(default_factory=list)
    system_packages: list[str] = field(default_factory=list)
    # The names under which the repository itself is cloned or published.
    own_names: set[str] = field(default_factory=set)


def read_instructions(folder: Path, root: Path, platform: str, catalog: Catalog) -> Instructions:
    """The pages at the top of a repository also speak for a project in a folder below."""
    reader = _Reader(folder, root, platform, catalog)
    for place in dict.fromkeys((folder, root)):
        # Instructions that cannot be followed to their end are still good as far as they went.
        with suppress(BadInput, RecursionError):
            reader.read(place)
    return reader.found


class _Reader:
    def __init__(self, folder: Path, root: Path, platform: str, catalog: Catalog) -> None:
        self.folder, self.platform, self.catalog = folder, platform, catalog
        checkout = find_checkout(root.resolve() / "Dockerfile")
        names = [root.resolve().name, checkout[0].rpartition("/")[2] if checkout else ""]
        self.found = Instructions(own_names=set(map(canonical, filter(None, names))))
        self._title = ""
        self._clones: dict[str, str] = {}
        self._scripts: set[str] = set()
        self._block = Block([])
        self._wishes: list[Wish] = []
        # The block makes the environment or installs the project, so it is no side remark.
        self._sets_up = False

    def read(self, place: Path) -> None:
        readme = readme_of(place)
        self._title = canonical(next(iter(re.findall(r"(?m)^# .*|<h1.*", readme)), ""))
        machine = Machine(ReadOptions(self.platform), self.catalog, Budget())
        machine.files.place("/", Subtree(BuildContext(place, with_ignore_file=False), "/"))
        for self._block in blocks_in(place):
            shell = Shell(machine, self._run, {}, "/")
            self._wishes, self._sets_up = [], self._block.is_binding
            for line in self._block.lines:
                shell.run_to_end(Script(line, _ORIGIN))
                if shell.folder.count("/") == 1 and self._is_own(shell.folder):
                    shell.variables["PWD"] = "/"
            weight = Weight.MAIN_STEP if self._sets_up and not self._block.is_optional else Weight.ASIDE
            weight = Weight.BUILT_WITH if self._block.is_binding else weight
            self.found.wishes += [each._replace(weight=weight) for each in self._wishes]
        if python := re.search(_IN_PROSE.format("python", r"3\.[0-9]{1,2}(?:\.[0-9]+)?"), readme):
            self.found.python = self.found.python or python_in(python[1])
        if torch := re.search(_IN_PROSE.format("(?:py)?torch", r"[12]\.[0-9]{1,2}(?:\.[0-9])?"), readme):
            release = torch[1] if torch[1].count(".") == 2 else f"{torch[1]}.*"
            self.found.wishes.append(Wish(Requirement("torch", f"=={release}")))

    def _run(self, command: Command) -> Result:
        name, words = re.sub(r"[0-9.]+$", "", command.name), command.arguments
        if name == "uv" and words[:1] in (["pip"], ["run"]):
            return command.run(words if words[0] == "pip" else words[1:])
        if name in ("pip", "mim"):
            self._pip(command)
        elif name in ("conda", "mamba", "micromamba"):
            self._conda(command)
        elif name == "python" or name in _LAUNCHERS or name.endswith(".py"):
            self._python(command)
        elif name in ("apt", "apt-get") and "install" in words and not self._block.is_binding:
            names = Arguments(words, "-o -t").operands[1:]
            self.found.system_packages += [] if self._block.is_optional else names
        elif name == "git" and words[:1] == ["clone"]:
            self._clone(command)
        elif name in _SHELLS or name.endswith(".sh"):
            return self._script(command)
        return run_program(command) if name in _PASSED_ON else NOT_FOLLOWED

    def _script(self, command: Command) -> Result:
        script = next((word for word in command.words if word.endswith(".sh")), "")
        # A script may start itself, and one that only trains is often started many times.
        if FOR_ANOTHER_MACHINE.search(script) or (script and command.path(script) in self._scripts):
            return DONE
        self._scripts.add(command.path(script))
        self._sets_up |= is_install_script(script)
        return run_program(command)

    def _pip(self, command: Command) -> None:
        arguments = Arguments(command.arguments, PIP_OPTIONS)
        indexes = " ".join(arguments.values("-i", "--index-url", "--extra-index-url", "-f"))
        if arguments.action != "install" or FOR_ANOTHER_MACHINE.search(indexes):
            return
        for word in arguments.values(*REQUIREMENT_FILES):
            path = self._inside(command.path(word))
            if path and not self._block.is_optional and not self._clone_at(command.path(word)):
                self.found.requirements_files.append(path)
                self._sets_up = True
        editables = arguments.values(*EDITABLES)
        for word in (*arguments.operands[1:], *editables):
            place, _, extras = word.partition("[")
            if "://" not in word and (word in editables or word.startswith(".") or "/" in word):
                self._local(command.path(place), frozenset(re.findall(r"[\w-]+", extras)))
            elif UNKNOWN not in word:
                wishes = wishes_in(word, self.platform, self.catalog)
                self._wishes += [each._replace(is_alone=arguments.has("--no-deps")) for each in wishes]
        self._sets_up |= any(self.catalog.framework_of(each.name) for each in self._wishes)

    def _conda(self, command: Command) -> None:
        arguments = Arguments(command.arguments, _CONDA_OPTIONS)
        if not {"create", "install", "update"}.intersection(arguments.operands[:2]):
            return
        files = (self._inside(command.path(word)) for word in arguments.values("-f", "--file"))
        self.found.conda_files += filter(None, files)
        self._sets_up |= "install" not in arguments.operands[:2]
        for spec in filter(None, (parse_spec(word, _ORIGIN) for word in arguments.operands[1:])):
            if spec.name == "python":
                self.found.python = self.found.python or python_in(spec.version or "")
            elif wish := Wish.from_conda(spec):
                self._wishes.append(wish)
                self._sets_up |= wish.name == "torch"

    def _python(self, command: Command) -> None:
        words = command.arguments
        if words[:1] == ["-m"] and words[1:2] in (["pip"], ["mim"], ["uv"]):
            command.run(words[1:])
            return
        scripts = [word for word in command.words if word.endswith(".py")]
        scripts += [f"{module.replace('.', '/')}.py" for module in Arguments(words, "-m").values("-m")]
        for path in map(command.path, scripts[:1]):
            script, installs = self._inside(path), {"install", "develop"}.intersection(words)
            if posixpath.basename(path) != "setup.py":
                self.found.programs += filter(None, [script])
            elif script and script == posixpath.normpath(scripts[0]) and "/" in script:
                # Its paths start from the top, where pip would not run it.
                self.found.built_in_place[script] = "."
            elif script == "setup.py" and (own := [each for each in words if _OWN_OPTION.fullmatch(each)]):
                self.found.built_in_place[script], self.found.setup_options = ".", own
            elif installs:
                self._local(posixpath.dirname(path), frozenset())
            elif script and {"--inplace", "-i"}.intersection(words):
                self.found.built_in_place[script] = posixpath.dirname(script) or "."

    def _clone(self, command: Command) -> None:
        arguments = Arguments(command.arguments[1:], "-b --branch --depth")
        url = re.sub(r"^git@([\w.]+):", r"https://\1/", arguments.action).rstrip("/")
        name = repository_name(url).rpartition("/")[2]
        folder = posixpath.basename(command.path(arguments.operands[1])) if arguments.operands[1:] else name
        is_first = not self._clones and not self.found.packages and not self.found.requirements_files
        if canonical(name) in self.found.own_names or (is_first and canonical(name) in self._title):
            self.found.own_names |= {canonical(name), canonical(folder)}
        elif url.startswith("https://") and UNKNOWN not in url:
            branch = arguments.value("-b", "--branch")
            self._clones[folder] = f"git+{url}@{branch}" if branch else f"git+{url}"

    def _is_own(self, path: str) -> bool:
        name = posixpath.basename(path)
        return canonical(name) in self.found.own_names and not (self.folder / name / "setup.py").is_file()

    def _clone_at(self, path: str) -> str | None:
        """What pip would call that place in another repository."""
        parts = path.split("/")
        for position, part in enumerate(parts):
            if part in self._clones:
                below = "/".join(parts[position + 1 :])
                return self._clones[part] + (f"#subdirectory={below}" if below else "")
        return None

    def _local(self, path: str, extras: frozenset[str]) -> None:
        places = (self._inside(posixpath.join(path, name), 1) for name in ("setup.py", "pyproject.toml"))
        manifest, url = next(filter(None, places), None), self._clone_at(path)
        if url and not manifest:
            self._wishes += wishes_in(url, self.platform, self.catalog)
        elif manifest and not self._block.is_optional:
            self.found.packages.setdefault(posixpath.dirname(manifest) or ".", extras)
        elif not self._block.is_optional:
            self.found.packages.setdefault(".", extras if path == "/" or self._is_own(path) else frozenset())
        self._sets_up |= not url

    def _inside(self, path: str, folders_kept: int = 0) -> str | None:
        """The reader may have been sent into a clone of this repository, under any name."""
        parts = [part for part in path.split("/") if part]
        for start in range(len(parts) - folders_kept):
            place = "/".join(parts[start:])
            if re.fullmatch(r"\w[\w./+-]{0,190}", place) and (self.folder / place).is_file():
                return place
        return None
