"""Verdicts on several stacks and hosts and, where one fails, a stack that would work instead."""

from collections.abc import Sequence
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.model.findings import Assessment, Finding, Json, Verdict, worst
from imagegen.model.host import Host, oldest_driver_cuda
from imagegen.model.stack import Stack
from imagegen.model.versions import dotted
from imagegen.solve.first_remedy import first_remedy
from imagegen.solve.outcomes import Outcome, Waivers, judge_all, some_names, worst_by_host
from imagegen.solve.recommendation import (
    lines_to_change,
    lines_to_drop,
    recommendation,
    steps_left,
    suggestion_json,
    warnings_left,
)
from imagegen.solve.remedies import working_alternative


class Report(NamedTuple):
    stacks: Sequence[Stack]
    hosts: Sequence[Host]
    outcomes: Sequence[Outcome]
    # Every finding, each once, with the hosts that it is about. Of one severity, the most widespread leads.
    assessment: Assessment
    suggestion: Json | None = None
    # The suggestion as a sentence.
    first_fix: str | None = None

    @property
    def verdict(self) -> Verdict:
        return self.assessment.verdict

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.assessment.findings

    @property
    def host_verdicts(self) -> list[tuple[Host, Verdict]]:
        """A host that no subject is meant for is fine."""
        indexes = worst_by_host(self.outcomes)
        verdicts = {title: self.outcomes[index].assessment.verdict for title, index in indexes.items()}
        return [(host, verdicts.get(host.title, "ok")) for host in self.hosts]

    @property
    def subject_verdicts(self) -> dict[str, Verdict]:
        verdicts: dict[str, Verdict] = {}
        for stack, _, assessment in self.outcomes:
            verdicts[stack.name] = worst([verdicts.get(stack.name, "ok"), assessment.verdict])
        return verdicts

    @property
    def versions(self) -> dict[str, str | None]:
        """The four things that are each called "the CUDA version", for the first stack."""
        stack = self.stacks[0]
        image = stack.image
        found = {
            "driver": oldest_driver_cuda(self.hosts),
            "image": image.cuda if image else None,
            "nvcc": stack.cuda or (image.cuda if image and image.nvcc else None),
            "wheel": stack.packages_cuda,
        }
        return {name: dotted(version[:2]) if version else None for name, version in found.items()}

    def to_json(self) -> Json:
        listed = (package.to_json() for stack in self.stacks for package in stack.packages)
        packages = {tuple(package.values()): package for package in listed}
        return self.assessment.to_json() | {
            "cuda_versions": self.versions,
            "suggestion": self.suggestion,
            "packages": list(packages.values()),
            "hosts": [{"name": host.title, "verdict": verdict} for host, verdict in self.host_verdicts],
            "subjects": [
                {"name": name, "verdict": verdict} for name, verdict in self.subject_verdicts.items()
            ],
        }


def check(
    stacks: Sequence[Stack], hosts: Sequence[Host], catalog: Catalog, waivers: Waivers | None = None
) -> Report:
    outcomes = judge_all(stacks, hosts, catalog, waivers or {})
    # A choice that no host needs is no part of the answer, though it may have the name of one that is.
    judged = {outcome.stack.name for outcome in outcomes}
    chosen = {id(outcome.stack) for outcome in outcomes}
    stacks = [each for each in stacks if (id(each) in chosen if each.one_of else each.name in judged)]
    report = Report(stacks, hosts, outcomes, _merged(outcomes, len(hosts)))
    return _with_suggestion(report, catalog) if report.verdict == "fails" else report


def _merged(outcomes: Sequence[Outcome], host_count: int) -> Assessment:
    several_subjects = len({outcome.stack.name for outcome in outcomes}) > 1
    names_by_finding: dict[tuple[Finding, str], dict[str, None]] = {}
    for stack, hosts, assessment in outcomes:
        # An unread host is no subject's fault, and its finding names it already.
        is_of_subject = not (hosts and hosts[0].unread)
        names = [host.name for host in hosts] if host_count > 1 and is_of_subject else []
        for finding in assessment.findings:
            needs_subject = stack.one_of or (several_subjects and finding.file != stack.name)
            subject = stack.name if is_of_subject and needs_subject else ""
            if is_of_subject and not finding.file and finding.severity != "info":
                finding = finding._replace(file=_file_of(stack))
            names_by_finding.setdefault((finding, subject), {}).update(dict.fromkeys(names))
    # Services that share a Dockerfile share its faults.
    subjects_by_finding: dict[tuple[Finding, tuple[str, ...]], list[str]] = {}
    for (finding, subject), host_names in names_by_finding.items():
        subjects_by_finding.setdefault((finding, tuple(host_names)), []).extend(filter(None, [subject]))
    findings = []
    for finding, on_hosts in sorted(subjects_by_finding, key=lambda key: -len(key[1])):
        subjects = subjects_by_finding[finding, on_hosts]
        prefix = " on ".join(filter(None, [some_names(subjects), some_names(on_hosts)]))
        findings.append(finding._replace(message=f"{prefix}: {finding.message}") if prefix else finding)
    return Assessment.of(findings)


def _file_of(stack: Stack) -> str | None:
    """Code review shows nothing that is in no file."""
    origins = [stack.image_origin, *(package.origin for package in stack.packages)]
    first = next((origin.file for origin in origins if origin and origin.line), None)
    return stack.one_of if stack.is_cell else first


def _fails_only_for_its_path(stack: Stack, hosts: Sequence[Host], catalog: Catalog) -> bool:
    if not any("/compat" in value for _, value in stack.variables):
        return False
    outcomes = judge_all([stack._replace(variables=())], hosts, catalog, {})
    return all(each.assessment.verdict != "fails" for each in outcomes)


def _with_suggestion(report: Report, catalog: Catalog) -> Report:
    """For the first subject that fails, on all the hosts that it is judged on."""
    stack = next(each.stack for each in report.outcomes if each.assessment.verdict == "fails")
    if stack.is_cell:
        sentence = f"Add a cell to {stack.one_of}: `imagegen plan` finds the fewest that serve these hosts."
        return report._replace(first_fix=sentence)
    hosts = [each.hosts[0] for each in report.outcomes if each.stack is stack and each.hosts]
    needs_other_stack = not _fails_only_for_its_path(stack, hosts, catalog)
    better = working_alternative(stack, hosts, catalog) if needs_other_stack else None
    if not better:
        outcomes = [each for each in report.outcomes if each.stack is stack]
        return report._replace(first_fix=first_remedy(outcomes))
    sentence = recommendation(better, hosts, catalog, stack)
    sentence += lines_to_drop(stack, better.stack, catalog)
    sentence += lines_to_change(stack, better.stack) + warnings_left(better) + steps_left(stack)
    if len(report.subject_verdicts) > 1:
        sentence = f"For {stack.name}: {sentence}"
    first, *others = report.findings
    assessment = Assessment((first._replace(remedy=f"{first.remedy} {sentence}"), *others))
    return report._replace(
        assessment=assessment, suggestion=suggestion_json(better, catalog), first_fix=sentence
    )
