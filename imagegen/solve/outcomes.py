"""Each stack on each kind of host that it must suit. Like hosts are judged once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, get_args

from imagegen.catalog.catalog import Catalog
from imagegen.model.errors import first_few
from imagegen.model.findings import Assessment, Finding, Verdict, worst
from imagegen.model.host import Host
from imagegen.model.placement import Placement
from imagegen.model.stack import Stack
from imagegen.rules.assess import assess, assess_on

_MOST_NAMES = 5
# Stands in a host's place for what was judged on none.
_NO_HOST = "no host"

# A finding's code, and why it may be ignored. --ignore gives no reason.
Waivers = Mapping[str, str]
# The hosts of each kind, by the `anonymous` host that they share.
Kinds = dict[Host, tuple[Host, ...]]


class Outcome(NamedTuple):
    """One stack on hosts that are all alike, or alone."""

    stack: Stack
    hosts: tuple[Host, ...]
    assessment: Assessment


def is_worse(verdict: Verdict, than: Verdict) -> bool:
    return worst([verdict, than]) != than


def worst_by_host(outcomes: Sequence[Outcome]) -> dict[str, int]:
    """For each host's title, the index of its worst outcome."""
    verdicts = [outcome.assessment.verdict for outcome in outcomes]
    indexes: dict[str, int] = {}
    # The worst come last, and so stay.
    for verdict in sorted(set(verdicts), key=get_args(Verdict).index, reverse=True):
        for index, outcome in enumerate(outcomes):
            if verdicts[index] == verdict:
                titles = [host.title for host in outcome.hosts] or [_NO_HOST]
                indexes |= dict.fromkeys(titles, index)
    return indexes


def some_names(names: Sequence[str]) -> str:
    return first_few(names, _MOST_NAMES)


def judge_all(
    stacks: Sequence[Stack], hosts: Sequence[Host], catalog: Catalog, waivers: Waivers
) -> list[Outcome]:
    """A subject is read once for each platform, and each reading meets the hosts of that platform."""
    kinds = _kinds(hosts)
    placed = {each: _placed(kinds, each, catalog) for each in {stack.placement for stack in stacks}}
    readings = {(stack.name, stack.platform) for stack in stacks}
    outcomes = []
    for stack in stacks:
        waived = {**waivers, **dict(stack.waivers)}
        allowed = placed[stack.placement]
        if not allowed:
            findings = assess(stack, None, catalog).findings
            if hosts:
                findings += (_no_matching_host(stack),)
            outcomes.append(Outcome(stack, (), _waiving(findings, waived)))
        # A built image has one platform, and must still be judged on the hosts of another.
        met = [
            kind for kind in allowed if kind.arch == stack.platform or (stack.name, kind.arch) not in readings
        ]
        for kind, assessment in zip(met, assess_on(stack, met, catalog), strict=True):
            outcomes.append(Outcome(stack, allowed[kind], _waiving(assessment.findings, waived)))
    return _best_cells(outcomes)


def _kinds(hosts: Sequence[Host]) -> Kinds:
    alike = defaultdict(list)
    for host in hosts:
        alike[host.anonymous].append(host)
    return {kind: tuple(members) for kind, members in alike.items()}


def _placed(kinds: Kinds, placement: Placement | None, catalog: Catalog) -> Kinds:
    if not placement or placement == Placement():
        return kinds
    from imagegen.solve.placement import may_land_on

    allowed = {}
    for kind, members in kinds.items():
        if own := tuple(host for host in members if may_land_on(host, placement, catalog)):
            allowed[kind] = own
    return allowed


def _no_matching_host(stack: Stack) -> Finding:
    return Finding(
        "no-matching-host",
        "unknown",
        "No host meets the workload's node selector and affinity, so it was judged on none.",
        "Add a node of its pool to the hosts, or correct the selector.",
        "device",
    ).at(stack.image_origin)


def _waiving(findings: Iterable[Finding], waivers: Waivers) -> Assessment:
    kept = []
    for finding in findings:
        if finding.code in waivers and finding.severity != "info":
            reason = f" ({waivers[finding.code]})" if waivers[finding.code] else ""
            message = f"Ignored {finding.severity}{reason}: {finding.message}"
            finding = finding._replace(severity="info", message=message)
        kept.append(finding)
    return Assessment.of(kept)


def _best_cells(outcomes: list[Outcome]) -> list[Outcome]:
    """A host needs only one of a group, so the one that suits it best speaks for them all."""
    kept = []
    cells_by_host = defaultdict(list)
    for outcome in outcomes:
        if outcome.stack.one_of and outcome.hosts:
            cells_by_host[outcome.stack.one_of, outcome.hosts[0]].append(outcome)
        else:
            kept.append(outcome)
    for (group, _), cells in cells_by_host.items():
        best = min(cells, key=_distance)
        if best.assessment.verdict == "fails" and len(cells) > 1:
            first, *others = best.assessment.findings
            none = "No cell" if best.stack.is_cell else "None"
            message = f"{none} of {group} runs here, and this one comes nearest. {first.message}"
            best = best._replace(assessment=Assessment((first._replace(message=message), *others)))
        kept.append(best)
    return kept


def _distance(outcome: Outcome) -> list[int]:
    severities = [finding.severity for finding in outcome.assessment.findings]
    return [severities.count(each) for each in ("error", "unknown", "warning")]
