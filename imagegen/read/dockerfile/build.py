"""Following the stages that a target needs, instruction by instruction."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from imagegen.catalog.catalog import Catalog
from imagegen.model.errors import BadInput, did_you_mean
from imagegen.model.origin import Origin
from imagegen.read.dockerfile import carrying
from imagegen.read.dockerfile.apt_sources import stale_sources
from imagegen.read.dockerfile.bases import Stage, stage_on
from imagegen.read.dockerfile.copying import (
    Destination,
    absent_from_context,
    copy_files,
    is_ignored_file,
    source_at,
)
from imagegen.read.dockerfile.running import run, start_words
from imagegen.read.dockerfile.syntax import Instruction, bind_mounts, escape_character, parse_instructions
from imagegen.read.image_config import targets_in
from imagegen.read.installers.stops.signs import SETS_MODES
from imagegen.read.installers.stops.uncopied_list import MAY_HAVE_FETCHED
from imagegen.read.machine.disk import BuildContext
from imagegen.read.machine.downloads import note_download
from imagegen.read.machine.files import File, Files, Folder, Subtree, Tree, absolute, is_clone
from imagegen.read.machine.limits import Budget, PastLimit
from imagegen.read.machine.machine import Certainty, Compilation
from imagegen.read.machine.own_repository import OwnRepository
from imagegen.read.machine.unknown import quoted
from imagegen.read.machine.urls import downloaded
from imagegen.read.options import ReadOptions
from imagegen.read.shell.words import Expander

_INSTRUCTIONS = (
    *("ADD", "ARG", "CMD", "COPY", "ENTRYPOINT", "ENV", "EXPOSE", "FROM", "HEALTHCHECK", "LABEL"),
    *("MAINTAINER", "ONBUILD", "RUN", "SHELL", "STOPSIGNAL", "USER", "VOLUME", "WORKDIR"),
)


class Build:
    def __init__(self, text: str, name: str, options: ReadOptions, catalog: Catalog) -> None:
        self.name, self.options, self.catalog = name, options, catalog
        # COPY may set a mode, or another stage.
        self._signs = {SETS_MODES} if "chmod" in text else set()
        if ".tar" in text or ".tgz" in text:
            # ADD unpacks an archive.
            self._signs.add(MAY_HAVE_FETCHED)
        self.context: Tree | None = None
        self.checkout: OwnRepository | None = None
        # The stage that another of the project's Dockerfiles leaves, for an image's name.
        self.own_base: Callable[[str], Stage | None] = lambda ref: None
        self.instructions = parse_instructions(text)
        self._escape = escape_character(text)
        self._budget = Budget()
        self._globals = {"TARGETOS": "linux", "BUILDOS": "linux", "TARGETVARIANT": ""}
        for side in ("TARGET", "BUILD"):
            self._globals |= {f"{side}ARCH": options.platform, f"{side}PLATFORM": f"linux/{options.platform}"}
        self._steps: list[list[Instruction]] = []
        self._numbers: dict[str, int] = {}
        self._built: dict[int, Stage | None] = {}
        # For each stage, the image that it goes back to, and every step since.
        self._lineages: dict[int, tuple[str, list[Instruction]]] = {}
        self._split_into_stages()

    def _split_into_stages(self) -> None:
        if not any(step.name == "FROM" for step in self.instructions):
            raise BadInput(f"{self.name}: has no FROM line. Is it a Dockerfile?")
        for step in self.instructions:
            if step.name not in _INSTRUCTIONS:
                raise BadInput(
                    f"{self._origin(step)}: {step.name[:40]!r} is not a Dockerfile instruction. "
                    "If it continues the line above, end that line with a backslash."
                )
            if step.name == "FROM":
                alias = re.search(r"(?i)\sas\s+(\S+)$", step.value[-300:])
                self._numbers[str(len(self._steps))] = len(self._steps)
                self._numbers |= {alias[1].lower(): len(self._steps)} if alias else {}
                self._steps.append([step])
            elif self._steps:
                self._steps[-1].append(step)
            elif step.name == "ARG":
                with self._limits(step):
                    self._declare(step, self._globals, self._globals)

    def target(self) -> Stage:
        name = self.options.target
        if name and name.lower() not in self._numbers:
            stages = [each for each in self._numbers if not each.isdigit()]
            hint = did_you_mean(name, stages) if stages else "Its stages have no names."
            raise BadInput(f"{self.name}: has no stage {name!r}. {hint}")
        stage = self._stage(self._numbers[name.lower()] if name else len(self._steps) - 1)
        if not name and not stage.image.cuda:
            self._report_unused_cuda_stage(stage)
        return stage

    def _report_unused_cuda_stage(self, target: Stage) -> None:
        """One Dockerfile often holds a CPU and a GPU image, and builds the first unless it is told."""
        for number, (first, *_) in enumerate(self._steps):
            base = self._base_of(first)
            if number not in self._built and re.search(r"nvidia/|:.*cuda", base):
                what = f"By default the stage on {quoted(base)} is not built, so it was not judged."
                remedy = "Choose it with --target STAGE or --build-arg NAME=VALUE, as for `docker build`."
                target.machine.omissions.doubt(what, remedy, self._origin(first))
                return

    def _base_of(self, first: Instruction) -> str:
        with self._limits(first):
            return "".join(self._expander(self._globals).words(first.body, split_values=False)[:1])

    def _stage(self, number: int) -> Stage:
        first, *steps = self._steps[number]
        if number in self._built:
            if built := self._built[number]:
                return built
            raise BadInput(f"{self._origin(first)}: this stage depends on itself.")
        self._built[number] = None
        with self._limits(first):
            base = self._base_of(first)
            parent = self._numbers.get(base.lower(), number)
            stage = self._stage(parent).fork() if parent < number else self._image(base, first)
            if parent >= number:
                stage.platform = self._expander(self._globals).word(dict(first.flags).get("platform", ""))
        image, earlier = self._lineages[parent] if parent < number else (base, [])
        self._lineages[number] = (image, [*earlier, *steps])
        if risk := stale_sources(*self._lineages[number], self.name, self.catalog):
            stage.machine.omissions.gaps.append(risk)
        for step in [*(self._triggers(parent) if parent < number else ()), *steps]:
            with self._limits(step):
                self._follow(stage, step)
        self._built[number] = stage
        return stage

    def _triggers(self, number: int) -> Iterator[Instruction]:
        """A stage's ONBUILD lines, which run in the stages that start from it."""
        for step in self._steps[number]:
            if step.name == "ONBUILD":
                yield from (each._replace(line=step.line) for each in parse_instructions(step.value))

    def _image(self, ref: str, step: Instruction) -> Stage:
        stage = stage_on(ref, self._origin(step), self.options, self.catalog, self._budget)
        if stage.machine.base_is_unknown and (built := self.own_base(ref)):
            stage = replace(built, origin=stage.origin, arguments={})
        stage.machine.checkout, stage.machine.context = self.checkout, self.context
        stage.machine.signs |= self._signs
        return stage

    @contextmanager
    def _limits(self, step: Instruction) -> Iterator[None]:
        try:
            self._budget.spend()
            yield
        except PastLimit as error:
            raise BadInput(f"{self._origin(step)}: {error}") from error
        except RecursionError as error:
            raise BadInput(f"{self._origin(step)}: this is nested too deeply to follow.") from error

    def _origin(self, step: Instruction) -> Origin:
        return Origin(self.name, step.line)

    def _expander(self, scope: dict[str, str]) -> Expander:
        return Expander(scope, self._budget, escape=self._escape)

    def _follow(self, stage: Stage, step: Instruction) -> None:
        expander = self._expander(stage.scope)
        if step.name == "RUN":
            self._run(stage, step, expander)
        elif step.name in ("COPY", "ADD"):
            self._copy(stage, step, expander)
        elif step.name == "ARG":
            self._note_variables(stage, step, self._declare(step, stage.arguments, stage.scope))
        elif step.name == "ENV":
            pairs = self._pairs(step, expander)
            stage.variables |= pairs
            self._note_variables(stage, step, list(pairs))
        elif step.name == "LABEL":
            stage.labels |= self._pairs(step, expander)
        elif step.name == "WORKDIR":
            stage.folder = absolute(expander.word(step.value), stage.folder)
            if not is_clone(stage.machine.files.find(stage.folder)):
                stage.machine.files.place(stage.folder, Folder())
        elif step.name == "USER":
            user = expander.word(step.value).partition(":")[0]
            stage.machine.is_root = user in ("root", "0", "")
            stage.home = "/root" if stage.machine.is_root else f"/home/{user}"
            stage.user_origin = self._origin(step)
        elif step.name == "EXPOSE":
            stage.ports += tuple(expander.words(step.value))
        elif step.name == "SHELL":
            stage.shell = tuple(step.json_words or stage.shell)
        elif step.name == "ENTRYPOINT":
            stage.start_origin = self._origin(step)
            stage.sets_entrypoint = True
            stage.entrypoint = start_words(stage, step, stage.start_origin)
        elif step.name == "CMD":
            stage.start_origin = self._origin(step)
            stage.default_arguments = start_words(stage, step, stage.start_origin)

    def _declare(self, step: Instruction, arguments: dict[str, str], scope: dict[str, str]) -> list[str]:
        names = []
        for word in self._expander(scope).words(step.value, split_values=False):
            name, has_default, default = word.partition("=")
            value = self.options.build_args.get(name, default if has_default else self._globals.get(name))
            if value is not None:
                arguments[name] = value
                names.append(name)
        return names

    def _pairs(self, step: Instruction, expander: Expander) -> dict[str, str]:
        name, *rest = step.value.split(None, 1) or [""]
        if "=" not in name:
            return {name: expander.word("".join(rest))}
        words = (word.partition("=") for word in expander.words(step.value, split_values=False))
        return {name: value for name, _, value in words}

    def _note_variables(self, stage: Stage, step: Instruction, names: list[str]) -> None:
        machine, scope = stage.machine, stage.scope
        for name in names:
            machine.variable_origins[name] = self._origin(step)
            if machine.nvcc and (targets := targets_in({name: scope[name]})):
                declared = Compilation(
                    self._origin(step), Certainty.DECLARED, targets, machine.nvcc, machine.gcc
                )
                machine.compilations.append(declared)

    def _source(self, name: str | None, step: Instruction) -> tuple[Stage | None, Tree]:
        """What `--from` names: a folder, a stage, an image, or with none the build context."""
        if not name:
            return None, self.context or Files(self._budget)
        if folder := self.options.named_contexts.get(name):
            return None, BuildContext(folder)
        number = self._numbers.get(name.lower())
        source = self._image(name, step) if number is None else self._stage(number)
        return source, source.machine.files.snapshot()

    def _copy(self, stage: Stage, step: Instruction, expander: Expander) -> None:
        origin, files = self._origin(step), stage.machine.files
        flags = {name: expander.word(value) for name, value in step.flags}
        if step.json_words is None:
            words = expander.words(step.body, split_values=False)
        else:
            words = [expander.document(word) for word in step.json_words]
        if len(words) < 2:
            raise BadInput(f"{origin}: {step.name} needs a source and a destination.")
        if "||" in words:
            what = f"{step.name} runs no shell, so it takes `||` for a file that is not there, and stops."
            remedy = "Take out `||` and any redirection. A name with a * in it may match nothing."
            stage.machine.omissions.fault(what, remedy, origin, is_sure=True)
            words = [word for word in words[: words.index("||")] if ">" not in word] or words
        path = absolute(words[-1], stage.folder)
        is_there = path == stage.folder or files.takes_files(path)
        is_folder = is_there or words[-1].endswith(("/", ".")) or len(words) > 2
        destination = Destination(path, is_folder, "parents" in flags)

        for heredoc in step.heredocs:
            text = expander.document(heredoc.body) if heredoc.expands else heredoc.body
            files.place(destination.for_file(heredoc.marker), File(Origin(self.name, heredoc.line), text))
        local_sources = []
        for word in words[:-1]:
            if re.search(r"^git@|://.*\.git(#|$)", word[:1000]):
                stage.machine.clone(word, path, word.partition("#")[2].partition(":")[0], origin)
            elif "://" in word:
                files.place(destination.for_file(word), downloaded(word))
                note_download(stage.machine, word, origin)
            elif not word.startswith("<<"):
                local_sources.append(word)
        source, tree = self._source(flags.get("from"), step)
        for copied in copy_files(files, tree, local_sources, destination):
            if source:
                carrying.from_stage(stage, source, copied, origin)
            else:
                carrying.from_context(stage, copied, origin)
                if is_ignored_file(tree, copied.source):
                    name = quoted(copied.source[1:])
                    what = f".dockerignore leaves out {name}, so it cannot be copied."
                    remedy = f"Take {name} out of .dockerignore."
                    stage.machine.omissions.fault(what, remedy, origin, is_sure=True)
        if absent := absent_from_context(tree, local_sources):
            what = f"{quoted(absent[0])} is not in the build context, so {step.name} stops there."
            remedy = f"Make or fetch {quoted(absent[0])} first, or name the build context with --context."
            stage.machine.omissions.fault(what, remedy, origin, is_sure=False)

    def _run(self, stage: Stage, step: Instruction, expander: Expander) -> None:
        files = stage.machine.files
        before, mounted = files.snapshot(), []
        if any("/var/lib" in value for _, value in step.flags):
            # A cache that another stage has filled.
            stage.machine.lacks_apt_lists = False
        for mount in bind_mounts(step, expander.word):
            source, tree = self._source(mount.stage, step)
            mounted.append(absolute(mount.target, stage.folder))
            files.replace(mounted[-1], source_at(tree, absolute(mount.source, "/")))
            if source:
                stage.machine.take_compiled_code(source.machine)
                stage.machine.omissions.add(source.machine.omissions)
        run(stage, step, self._origin(step))
        for target in mounted:
            files.replace(target, Subtree(before, target))
