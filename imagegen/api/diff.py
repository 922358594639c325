"""`diff`: the same hosts before and after a change."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from imagegen.api.check import stacks_for
from imagegen.api.project import find_project, fleet_of, project_subjects, waivers_of
from imagegen.api.stacks import StackOptions
from imagegen.catalog.catalog import Catalog
from imagegen.files import git
from imagegen.files.repository import enclosing_repository
from imagegen.model.errors import BadInput
from imagegen.model.host import Host
from imagegen.model.stack import Stack
from imagegen.read.hosts.sources import HostOptions, with_fleet_driver
from imagegen.solve.compare import compare
from imagegen.solve.comparison import Comparison, Shift, Side
from imagegen.solve.outcomes import some_names


class DiffOptions(NamedTuple):
    # OLD and NEW; or with `against` or a new driver, any number of subjects.
    subjects: Sequence[str]
    against: str | None = None
    reading: StackOptions = StackOptions()
    hosts: HostOptions = HostOptions()
    no_host: bool = False
    ignore: Sequence[str] = ()


def diff(options: DiffOptions, catalog: Catalog) -> Comparison:
    typed, new_driver = list(options.subjects), options.hosts.set_driver
    is_pair = not options.against and not new_driver
    if is_pair and len(typed) != 2:
        raise BadInput(
            "Give two subjects, OLD and NEW; or compare with a commit, as in --against origin/main; "
            "or with another driver, as in --set-driver 580."
        )
    subjects = typed[1:] if is_pair else typed
    project = find_project([Path(each) for each in subjects])
    if not subjects:
        subjects = [str(path) for path in project_subjects(project)] if project else ["."]
    # With --no-host the new driver stays, to be refused.
    as_they_are = options.hosts if options.no_host else options.hosts._replace(set_driver=None)
    hosts = fleet_of(project, as_they_are, catalog, no_host=options.no_host)
    reader = _Reader(options, hosts, catalog)
    waivers = waivers_of(project, options.ignore)
    stacks = [stack for subject in subjects for stack in reader.read(subject)]
    new = Side(stacks, with_fleet_driver(hosts, new_driver, catalog) if new_driver else hosts)
    if not options.against:
        old_stacks = _renamed(reader.read(typed[0]), typed[0], typed[1]) if is_pair else stacks
        return compare(Side(old_stacks, hosts), new, catalog, waivers)
    with tempfile.TemporaryDirectory(prefix="imagegen-") as name:
        past = Path(name).resolve()
        old_stacks, notes = reader.read_commit(subjects, options.against, past)
        comparison = compare(Side(old_stacks, hosts), new, catalog, waivers)
    gone = [_without_folder(shift, past) for shift in comparison.improvements]
    return comparison._replace(improvements=gone, notes=(*notes, *comparison.notes))


class _Reader(NamedTuple):
    options: DiffOptions
    hosts: Sequence[Host]
    catalog: Catalog

    def read(self, subject: str) -> list[Stack]:
        reading = _naming(subject, self.options.reading)
        stacks = stacks_for(reading, self.hosts, self.options.hosts.platform, self.catalog)
        if not reading.subjects:
            stacks = [stack._replace(name=subject) for stack in stacks]
        return [_in_its_family(stack) for stack in stacks]

    def read_commit(self, subjects: Sequence[str], ref: str, folder: Path) -> tuple[list[Stack], list[str]]:
        """The subjects as they were, and a note for each that was not there."""
        first = Path(subjects[0])
        repository = enclosing_repository(first if first.is_dir() else first.parent)
        if not repository:
            raise BadInput(f"--against: {first} is not in a git repository. Give OLD and NEW instead.")
        commit = git.find_commit(repository, ref)
        missing = git.write_tree(repository, commit, folder) if commit else []
        notes = [f"This clone lacks {some_names(missing)} of {ref}."] if missing else []
        reading = self.options.reading
        if reading.context:
            reading = reading._replace(context=_moved(reading.context, repository, folder))
        reader = self._replace(options=self.options._replace(reading=reading))
        stacks = []
        for subject in subjects:
            old_path = _moved(Path(subject), repository, folder)
            if not old_path.exists():
                notes.append(f"{subject} is not in {ref}, so all of its faults are new.")
                continue
            try:
                stacks += _renamed(reader.read(str(old_path)), str(old_path), subject)
            except BadInput as error:
                reason = str(error).replace(f"{folder}/", "").replace(str(folder), ".")
                notes.append(
                    f"{subject} could not be read in {ref}, so all of its faults count as new. {reason}"
                )
        return stacks, notes


def _naming(subject: str, reading: StackOptions) -> StackOptions:
    """A subject is a path or, where there is no such path, a pinned package or an image."""
    if subject == "-" or Path(subject).exists():
        return reading._replace(subjects=[Path(subject)])
    flags = reading.flags
    if "==" in subject:
        return reading._replace(flags=flags._replace(packages=[*flags.packages, subject]))
    if ":" in subject:
        return reading._replace(flags=flags._replace(image=subject))
    raise BadInput(f"{subject}: No such file or directory.")


def _in_its_family(stack: Stack) -> Stack:
    """A host that loses its PyTorch image is lost, even while a cell with plain CUDA still runs on it."""
    frameworks = sorted(pin.name for pin in stack.pins if pin.name != "cuda")
    if not stack.is_cell or not frameworks:
        return stack
    return stack._replace(one_of=f"{stack.one_of} ({', '.join(frameworks)})")


def _moved(path: Path, repository: Path, folder: Path) -> Path:
    # A link is a file of the repository too, and may have led elsewhere.
    whole = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    if not whole.is_relative_to(repository):
        raise BadInput(f"--against: {path} is outside the repository {repository}.")
    return folder / whole.relative_to(repository)


def _renamed(stacks: Sequence[Stack], old: str, new: str) -> list[Stack]:
    """Under the names that they have on the new side, so that each meets its successor."""
    old_path, new_path = Path(old), Path(new)

    def rename(name: str) -> str:
        if not old_path.is_dir():
            return name.replace(str(old_path), str(new_path), 1)
        return str(new_path / name.removeprefix(f"{old_path}/")) if name != str(old_path) else str(new_path)

    return [
        each._replace(name=rename(each.name), one_of=each.one_of and rename(each.one_of)) for each in stacks
    ]


def _without_folder(shift: Shift, folder: Path) -> Shift:
    """The findings that went were read from a copy, which is gone."""
    prefix = f"{folder}/"
    findings = []
    for finding in shift.findings:
        file = finding.file and finding.file.removeprefix(prefix)
        message, remedy = finding.message.replace(prefix, ""), finding.remedy.replace(prefix, "")
        findings.append(finding._replace(file=file, message=message, remedy=remedy))
    return shift._replace(findings=tuple(findings))
