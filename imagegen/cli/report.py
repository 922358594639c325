"""The answer of `check`, for a person: what was found and not read, the verdict, and what to do first."""

from collections.abc import Iterable, Iterator

from imagegen.cli import output
from imagegen.cli.hosts import host_in_words, warn_of_device_order
from imagegen.model.findings import Finding
from imagegen.model.package import Package
from imagegen.model.stack import Stack
from imagegen.model.targets import describe
from imagegen.model.versions import dotted
from imagegen.solve.report import Report

_MEANINGS = {
    "driver": "the newest it supports; nvidia-smi shows this",
    "image": "its libraries and its start-up requirement",
    "nvcc": "what compiles your code",
    "wheel": "the libraries that the packages bring",
}
# Faults that come from two of the four versions disagreeing.
_OF_CUDA_VERSIONS = (
    *("driver-too-old", "ptx-too-new", "container-requirement"),
    *("forward-compat-unsupported", "framework-toolkit-mismatch"),
)
_MOST_ROWS = 40
_MOST_PACKAGES = 12
_MOST_FINDINGS = 60
_MOST_NOTES = 12
_MOST_INVENTORIES = 8


def show_report(report: Report) -> None:
    _show_subjects(report)
    _show_hosts(report)
    unread = [each for each in report.findings if each.code == "not-read"]
    others = [each for each in report.findings if each.code != "not-read"]
    _show_findings("Not read:", unread, report)
    _show_findings("Findings:", others, report)
    _show_versions(report)
    output.result("")
    output.paragraph(report.verdict, "Verdict: ", aside=False, status=report.verdict)
    if report.verdict != "ok":
        output.paragraph(report.first_fix or report.findings[0].remedy, "First:   ", aside=False)
    if report.hosts:
        warn_of_device_order(report.hosts)


def _show_subjects(report: Report) -> None:
    verdicts = report.subject_verdicts
    if len(verdicts) > _MOST_INVENTORIES:
        output.result("Subjects:")
        output.table([(f"  {name}", verdict) for name, verdict in verdicts.items()], status_column=1)
        return
    # A subject has a stack for each platform, and the first stands for them all.
    first_stacks: dict[str, Stack] = {}
    for stack in report.stacks:
        first_stacks.setdefault(stack.name, stack)
    first_with: dict[tuple[tuple[str, str], ...], str] = {}
    for name, stack in first_stacks.items():
        rows = tuple(_inventory(stack))
        twin = first_with.setdefault(rows, name)
        if twin != name and len(rows) > 1:
            rows = (("as in", twin),)
        _show_found(stack, rows, verdicts[name] if len(verdicts) > 1 else None)


def _show_found(stack: Stack, inventory: Iterable[tuple[str, str]], verdict: str | None) -> None:
    heading = "Found:" if stack.name == "the options" else f"Found in {stack.name}:"
    output.paragraph(f"{heading} {verdict or ''}".strip(), aside=False, status=verdict)
    rows = [(f"  {label}", words) for label, words in inventory]
    output.table(rows or [("  packages", "none that use a GPU")])


def _inventory(stack: Stack) -> Iterator[tuple[str, str]]:
    if stack.image:
        yield "image", stack.image.ref
    if stack.toolkit:
        yield "toolkit", f"CUDA {dotted(stack.toolkit)}" + (f", gcc {stack.gcc}" if stack.gcc else "")
    if stack.python:
        yield "python", dotted(stack.python)
    shown = [each for each in stack.packages if _is_worth_a_line(each)] or stack.packages
    if len(shown) > _MOST_PACKAGES:
        shown = sorted(shown, key=lambda each: bool(each.build and not each.build.targets))
    # Two environments may hold the same package from the same line.
    for words in dict.fromkeys(map(_package_in_words, shown[:_MOST_PACKAGES])):
        yield "package", words
    if hidden := len(stack.packages) - len(shown[:_MOST_PACKAGES]):
        has_libraries = any(each.is_nvidia_library for each in stack.packages)
        example = ", such as NVIDIA's libraries" if has_libraries else ""
        yield "", f"and {hidden} more{example}; --json lists them"
    if stack.projects:
        yield "compiles", ", ".join(map(str, stack.projects))
    if stack.targets:
        yield "targets", describe(stack.targets)
    if stack.binaries:
        yield "files", f"{len(stack.binaries)} with GPU code"


def _is_worth_a_line(package: Package) -> bool:
    """NVIDIA's libraries follow from the others, and numpy is kept only for what it can break."""
    build = package.build
    if package.is_nvidia_library:
        return False
    if not build:
        return True
    concerns_gpu = build.targets or build.cuda or build.cpu_only or build.provides
    return bool(concerns_gpu or list(build.dependencies) or build.source_only)


def _package_in_words(package: Package) -> str:
    notes = []
    if package.brought_by:
        notes.append(f"from {package.brought_by}")
    elif package.origin and package.origin.line:
        notes.append(str(package.origin))
    if package.unpinned:
        notes.append("unpinned: the newest that fits")
    if package.build and package.build.targets and package.build.evidence != "measured":
        notes.append(f"SM list {package.build.evidence}")
    return f"{package} ({'; '.join(notes)})" if notes else str(package)


def _show_hosts(report: Report) -> None:
    if len(report.hosts) == 1:
        output.paragraph(host_in_words(report.hosts), "Host: ", aside=False)
    if len(report.hosts) < 2:
        return
    output.result("Hosts:")
    rows: list[tuple[str, str, str]] = [
        (f"  {host.name}", verdict, host_in_words([host])) for host, verdict in report.host_verdicts
    ]
    if len(rows) > _MOST_ROWS:
        rows = _like_hosts_together(rows)
    output.table(rows, status_column=1)


def _like_hosts_together(rows: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    names: dict[tuple[str, str], list[str]] = {}
    for name, verdict, words in rows:
        names.setdefault((verdict, words), []).append(name)
    together = []
    for (verdict, words), alike in names.items():
        more = f" and {len(alike) - 1} more" if len(alike) > 1 else ""
        together.append((alike[0] + more, verdict, words))
    return together


def _without_suggestion(finding: Finding, report: Report) -> Finding:
    """It is shown once, at the end."""
    return finding._replace(remedy=finding.remedy.removesuffix(f" {report.first_fix}"))


def _show_findings(heading: str, findings: list[Finding], report: Report) -> None:
    """They come worst first. A large fleet has hundreds of notes, which would bury the faults."""
    if not findings:
        return
    faults = sum(finding.severity != "info" for finding in findings)
    shown = min(faults + _MOST_NOTES, _MOST_FINDINGS)
    output.result(f"\n{heading}")
    for finding in findings[:shown]:
        # Beside a fault, advice on a mere note would compete with its cure.
        is_aside = finding.severity == "info" and report.verdict != "ok"
        output.findings([_without_suggestion(finding, report)], 2, aside=False, with_remedies=not is_aside)
    if len(findings) > shown:
        kind = "notes" if faults <= shown else "findings"
        output.result(f"  and {len(findings) - shown} more {kind}; --json lists them")


def _show_versions(report: Report) -> None:
    versions = {name: version for name, version in report.versions.items() if version}
    is_cause = any(each.code in _OF_CUDA_VERSIONS and each.severity != "info" for each in report.findings)
    if is_cause and len(set(versions.values())) > 1 and len(report.subject_verdicts) == 1:
        output.result("\nThe CUDA versions in play:")
        output.table([(f"  {name}", version, _MEANINGS[name]) for name, version in versions.items()])
