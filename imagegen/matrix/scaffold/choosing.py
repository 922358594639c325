"""Completing a draft with the toolkit and the targets that suit both the project and the hosts."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.hosts import native_targets
from imagegen.catalog.images import cuda_releases
from imagegen.catalog.systems import python_packages
from imagegen.matrix.load import parse_matrix
from imagegen.matrix.records import ENVIRONMENT_KINDS
from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.releases import ReleaseChooser
from imagegen.model.errors import BadInput, ImagegenError
from imagegen.model.findings import Assessment, Finding
from imagegen.model.host import Host, oldest_driver_cuda
from imagegen.model.loading import cubin_reaches
from imagegen.model.targets import Target
from imagegen.model.versions import Version, dotted, parse_version
from imagegen.rules.assess import assess

_BEST_FIRST = ("ok", "risky", "unknown", "fails")
_MOST_TRIES = 40


class NothingSuits(ImagegenError):
    def __init__(self, findings: Sequence[Finding]) -> None:
        reasons = " ".join(f"{finding.message} {finding.remedy}" for finding in findings[:2])
        super().__init__(f"No image suits both this repository and the host. {reasons}")


class _Judged(NamedTuple):
    draft: Draft
    assessment: Assessment

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.assessment.findings if finding.severity != "info"]

    def remarks(self) -> list[str]:
        """The matrix's own findings repeat those on the hosts, behind the name of a cell."""
        for_the_cpu = [each for each in self.assessment.findings if each.code == "cpu-only-build"]
        messages = dict.fromkeys(finding.message for finding in (*self.faults, *for_the_cpu))
        return [message for message in messages if message.partition(": ")[2] not in messages]

    def badness(self) -> tuple[int, int]:
        return _BEST_FIRST.index(self.assessment.verdict), len({finding.code for finding in self.faults})


class Chooser:
    def __init__(self, path: Path, hosts: Sequence[Host], catalog: Catalog) -> None:
        self.path, self.hosts, self.catalog = path, hosts, catalog
        self._releases = ReleaseChooser(hosts, catalog)

    def complete(self, draft: Draft) -> Draft:
        """What was only guessed at never stands in the way of the project's own files."""
        try:
            return self._best(draft)
        except NothingSuits:
            guessed = [each for each in draft.unlisted if self.catalog.packages.knows(each.name)]
            if not guessed:
                raise
        self._releases.obstacles = []
        plain, unwanted = deepcopy(draft), [each.requirement for each in guessed]
        plain.drop("pip", list(map(str, guessed)))
        plain.requirements = [each for each in plain.requirements if each not in unwanted]
        names = ", ".join(map(str, guessed))
        plain.remarks.append(
            f"The project may also need {names}, but no image suits them all. Add what it does."
        )
        return self._best(plain)

    def _best(self, draft: Draft) -> Draft:
        """Each candidate is loaded as `generate` will load it, and judged on every host."""
        judged, refusals = [], []
        for candidate in islice(self._candidates(draft), _MOST_TRIES):
            try:
                judged.append(_Judged(candidate, self._judge(candidate)))
            except BadInput as refusal:
                refusals.append(refusal)
                continue
            if judged[-1].assessment.verdict == "ok":
                break
        if not judged:
            raise refusals[0] if refusals else NothingSuits(self._releases.obstacles)
        best = min(judged, key=_Judged.badness)
        if best.assessment.verdict == "fails":
            errors = [finding for finding in best.faults if finding.severity == "error"]
            raise NothingSuits(self._releases.obstacles or errors)
        best.draft.remarks += best.remarks()
        if best.draft.needs_c_compiler:
            self._add_c_compiler(best.draft)
        return best.draft

    def _add_c_compiler(self, draft: Draft) -> None:
        cell = parse_matrix(draft.text(), self.path, self.catalog).cells[0]
        packages = ["gcc", "g++"]
        # A Python from conda-forge has its own headers.
        if cell.python and "micromamba" not in cell.images:
            packages.append(python_packages(cell.python, cell.os, self.catalog)[2][-1])
        if self.catalog.systems[cell.os].packager == "apt":
            draft.extend("apt", packages, "torch.compile and Triton need a C compiler.", is_guess=True)

    def _judge(self, draft: Draft) -> Assessment:
        matrix = parse_matrix(draft.text(), self.path, self.catalog)
        findings = list(matrix.findings)
        # With one image for each SM, a GPU needs only one of them.
        single_gpus = [host._replace(gpus=(gpu,)) for host in self.hosts for gpu in host.gpus]
        for host in dict.fromkeys(single_gpus) if matrix.cells else ():
            assessments = (assess(cell.stack, host, self.catalog) for cell in matrix.cells)
            findings += min(assessments, key=lambda each: _BEST_FIRST.index(each.verdict)).findings
        return Assessment.of(findings)

    def _candidates(self, surveyed: Draft) -> Iterator[Draft]:
        """The most faithful to the repository come first."""
        for draft in self._with_packages(surveyed):
            for toolkit in self._toolkits(draft, len(surveyed.alternatives) < 2 and not draft.picked_toolkit):
                candidate = self._with_axes(deepcopy(draft), toolkit)
                yield candidate
                if candidate.value("os"):
                    on_any_system = deepcopy(candidate)
                    del on_any_system.settings["os"]
                    yield on_any_system

    def _with_packages(self, surveyed: Draft) -> Iterator[Draft]:
        is_managed = surveyed.value("source.build") in ENVIRONMENT_KINDS
        if surveyed.alternatives:
            for alternative in surveyed.alternatives:
                draft = deepcopy(surveyed)
                draft.settings[alternative.key] = alternative
                yield draft
        elif surveyed.value("dockerfile") or (is_managed and not surveyed.imported_frameworks):
            yield surveyed
        else:
            yield from self._releases.drafts(surveyed)

    def _toolkits(self, draft: Draft, with_older: bool) -> list[Version]:
        """The Dockerfile's, the search's, and then the newest of each major that the drivers allow.

        With no search behind it, a draft may need any release: TensorFlow 2.4 runs only on CUDA 11.0.
        """
        released = sorted({parse_version(each)[:2] for each in cuda_releases(self.catalog)})
        driver_cuda = oldest_driver_cuda(self.hosts) or released[-1]
        newest_of_major = {each[0]: each for each in released if each <= driver_cuda[:2]}
        wishes = [each[:2] for each in (draft.preferred_toolkit, draft.picked_toolkit) if each]
        older = [each for each in reversed(released) if each <= driver_cuda[:2]]
        toolkits = [*wishes, *reversed(newest_of_major.values()), *(older if with_older else ())]
        return [each for each in dict.fromkeys(toolkits) if each in released]

    def _with_axes(self, draft: Draft, toolkit: Version) -> Draft:
        if draft.preferred_toolkit and toolkit == draft.preferred_toolkit[:2]:
            why = draft.why_toolkit
        else:
            oldest = min(str(host.driver) for host in self.hosts)
            why = f"The newest that suits the packages and driver {oldest}."
        draft.found("matrix.toolkit", [dotted(toolkit)], why)
        native = native_targets(self.hosts, self.catalog)
        known = self.catalog.toolkits.get(toolkit)
        compiled = [self._accepted(target, frozenset(known.sms if known else ())) for target in native]
        targets = tuple(dict.fromkeys(self._accepted(target, draft.framework_sms) for target in compiled))
        sms = [int(name) if name.isdigit() else name for name in map(str, targets)]
        why = "The hosts' GPUs. Each item is an image, and an inner list is one with several targets."
        if targets != native:
            why += " A GPU that is newer than this toolkit or PyTorch runs the code of an earlier one."
        draft.found("matrix.sm", sms if draft.takes_one_sm else [sms], why)
        return draft

    def _accepted(self, target: Target, sms: frozenset[int]) -> Target:
        """The newest of these SMs whose code runs on the target's GPU, as sm_86's does on sm_89."""
        tegra = self.catalog.tegra_sms
        reaching = [sm for sm in sms if cubin_reaches(Target(sm), target.sm, tegra)]
        return target._replace(sm=max(reaching, default=target.sm))
