"""From subjects and flags to stacks: the reading that `check`, `diff` and `explain` share."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.model.errors import BadInput
from imagegen.model.origin import Gap, Origin
from imagegen.model.references import parse_reference
from imagegen.model.stack import Stack
from imagegen.model.versions import parse_python
from imagegen.read.flags import StackFlags, parse_choice, stack_from_flags
from imagegen.read.installed_kinds import is_installed_subject
from imagegen.read.installer import install
from imagegen.read.options import Installer


class StackOptions(NamedTuple):
    """What is to be judged, as it was typed. The flags amend each subject."""

    subjects: Sequence[Path] = ()
    flags: StackFlags = StackFlags()
    dockerfile: Path | None = None
    build_args: Sequence[str] = ()
    target: str | None = None
    context: Path | None = None
    attach: str = "gpus"
    # Whether an engine may be asked for --image. Otherwise the catalog speaks.
    ask_engine: bool = True
    engine: str | None = None
    scan: bool = False
    remote: bool = False
    resolve: bool = False
    extras: Sequence[str] = ()

    @property
    def given(self) -> bool:
        return bool(self.subjects or self.dockerfile or self.flags.given)


def read_stacks(options: StackOptions, platform: str, catalog: Catalog) -> list[Stack]:
    """At least one. With no subject, it is the stack that the flags describe."""
    flags = options.flags
    if flags.image and options.dockerfile:
        raise BadInput("Give either --image or --dockerfile.")
    # Environments and archives are always scanned, so there the flag only says so again.
    is_scanned_anyway = bool(options.subjects) and all(map(is_installed_subject, options.subjects))
    if (options.remote or (options.scan and not is_scanned_anyway)) and not flags.image:
        raise BadInput("--scan and --remote go with --image.")
    uses_cdi = parse_choice(options.attach, ("gpus", "cdi"), "--attach") == "cdi"
    base = _image(options, platform, catalog)
    found: list[Stack | None] = [base]
    if options.subjects or options.dockerfile:
        found = [_on_base(stack, base) for stack in _subjects(options, base, platform, catalog)]
    stacks = []
    for stack in found:
        amended = stack_from_flags(flags, platform, catalog, stack, _installer(options))
        name = amended.name or flags.image or "the options"
        stacks.append(amended._replace(cdi=uses_cdi or amended.cdi, name=name))
    return stacks


def _installer(options: StackOptions) -> Installer:
    if not options.resolve:
        return install
    from imagegen.read.resolver import resolve

    return resolve


def _image(options: StackOptions, platform: str, catalog: Catalog) -> Stack | None:
    """A local or remote image speaks for itself. With no engine, or no such image, the catalog speaks."""
    ref = options.flags.image
    if not ref:
        return None
    parse_reference(ref)
    found = None
    if options.ask_engine or options.remote:
        from imagegen.read.images import read_image

        found = read_image(
            ref, catalog, platform, engine_name=options.engine, remote=options.remote, scan=options.scan
        )
    return found or stack_from_flags(StackFlags(ref), platform, catalog)


def _on_base(stack: Stack, base: Stack | None) -> Stack:
    if not base or stack.image is base.image:
        # Its installer has started from the base.
        return stack
    if stack.image:
        raise BadInput(f"{stack.name} names its own image, so it does not go with --image.")
    from imagegen.read.on_base import laid_over

    return laid_over(base, stack)


def _subjects(options: StackOptions, base: Stack | None, platform: str, catalog: Catalog) -> Iterator[Stack]:
    from imagegen.read.subjects import ReadOptions, read_dockerfile, read_folder, read_subject

    base_python = base.python if base else None
    reading = ReadOptions(
        platform=platform,
        python=parse_python(options.flags.python) if options.flags.python else base_python,
        base=base,
        build_args=_build_args(options.build_args),
        target=options.target,
        context=options.context,
        extras=tuple(options.extras),
        install=_installer(options),
        names_toolkit=bool(options.flags.cuda or (base and base.toolkit)),
        names_targets=options.flags.sm is not None,
    )

    def read_file(path: Path) -> list[Stack]:
        if _is_matrix(path):
            return list(_cells(path, platform, catalog))
        if path in options.subjects:
            return read_subject(path, reading, catalog)
        from imagegen.read.as_intended import read_for_gpu

        return read_for_gpu(path, reading, catalog)

    if options.dockerfile:
        yield read_dockerfile(options.dockerfile, reading, catalog)
    for subject in dict.fromkeys(options.subjects):
        if is_installed_subject(subject):
            from imagegen.read.installed import read_installed

            yield read_installed(subject, catalog, platform)
        else:
            yield from read_folder(subject, read_file) if subject.is_dir() else read_file(subject)


def _build_args(typed: Sequence[str]) -> dict[str, str]:
    values = {}
    for each in typed:
        name, has_value, value = each.partition("=")
        if not name or not has_value:
            raise BadInput(f"--build-arg: write NAME=VALUE, not {each!r}.")
        values[name] = value
    return values


def _is_matrix(path: Path) -> bool:
    from imagegen.files.text import read_text

    if path.suffix not in (".yaml", ".yml") or not path.is_file():
        return False
    if path.stem == "matrix":
        return True
    return any(line.startswith("matrix:") for line in read_text(path, 64 << 20).split("\n"))


def _cells(path: Path, platform: str, catalog: Catalog) -> Iterator[Stack]:
    from imagegen.matrix.load import load_matrix
    from imagegen.matrix.weighing import as_it_runs

    matrix = load_matrix(path, catalog)
    for cell in matrix.cells:
        waivers = tuple(cell.settings.waive.items())
        stack = as_it_runs(cell, catalog)
        yield stack._replace(name=f"{path}:{cell.id}", one_of=str(path), is_cell=True, waivers=waivers)
    for finding in matrix.findings:
        if finding.blocks:
            gap = Gap(
                f"A cell was left out. {finding.message}", finding.remedy, Origin(str(path), finding.line)
            )
            yield Stack(str(path), platform, gaps=(gap,))
