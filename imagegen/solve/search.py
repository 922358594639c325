"""The one search: the best image and packages that every host runs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.frameworks import Wheel
from imagegen.catalog.needs import needs_of
from imagegen.model.findings import Assessment, Finding
from imagegen.model.host import Host, oldest_driver_cuda
from imagegen.model.image import Image
from imagegen.model.stack import Stack, made_for_minor_compatibility
from imagegen.model.versions import dotted
from imagegen.read.frameworks import stack_of_image, wheel_alone
from imagegen.rules.assess import assess
from imagegen.rules.inventory import python_range
from imagegen.solve.images import Images
from imagegen.solve.install import after_setup
from imagegen.solve.request import Request
from imagegen.solve.selection import Selection, Selector

# The bounds of the search: sets of packages tried in all, and after one that runs has been found.
MAX_SELECTIONS = 60
MAX_IMPROVEMENTS = 6
_TORCH_FOR_AMPERE = (1, 7)
# What a framework's own record shows with no other package read. No image or companion mends these.
_FAULTS_OF_A_WHEEL = (
    *("sm-not-built", "ptx-too-new", "driver-too-old", "toolkit-too-old-for-gpu"),
    *("framework-unknown-arch", "unsupported-platform", "python-unavailable", "unknown-release"),
    *("unverified", "runs-through-ptx"),
)


class Judged(NamedTuple):
    stack: Stack
    assessment: Assessment
    selection: Selection = Selection()

    @property
    def drawbacks(self) -> tuple[bool, int, bool]:
        """What makes one working stack worse than an older one, gravest first."""
        found = self.assessment
        unverified = sum(finding.code == "unverified" for finding in found.findings)
        return found.has("framework-toolkit-mismatch"), min(unverified, 2), found.verdict != "ok"

    @property
    def has_outdated_torch(self) -> bool:
        """The releases of 2020 carry PTX that any later GPU loads, and libraries that predate it."""
        torch = self.stack.package("torch")
        needs_ptx = any(
            each.code == "runs-through-ptx" and each.package == "torch" for each in self.assessment.findings
        )
        return bool(needs_ptx and torch and torch.release < _TORCH_FOR_AMPERE)

    @property
    def faults(self) -> list[Finding]:
        findings = self.assessment.findings
        return [each for each in findings if each.severity != "info" or each.code == "unverified"]


def judge(
    stack: Stack, hosts: Sequence[Host], allow: frozenset[str], catalog: Catalog, with_remedies: bool = True
) -> Assessment:
    """The rules on every host, and the preference for images that run natively."""
    findings: list[Finding] = []
    cuda = stack.image.cuda if stack.image else None
    for host in hosts:
        assessment = assess(stack, host, catalog, with_remedies=with_remedies)
        findings += assessment.findings
        if not assessment.runs or not cuda or not host.cuda or cuda[:2] <= host.cuda:
            continue
        forward = assessment.has("forward-compatibility")
        is_allowed = ("minor" in allow and cuda[0] == host.cuda[0]) or ("forward" in allow and forward)
        if not is_allowed:
            message = (
                f"CUDA {dotted(cuda[:2])} is newer than the {dotted(host.cuda)} of driver {host.driver}."
            )
            remedy = f"It does run: add --allow {'forward' if forward else 'minor'}."
            findings.append(Finding("not-native", "error", message, remedy, "driver"))
    return Assessment.of(findings)


def faults_of_wheels(assessment: Assessment) -> Assessment:
    return Assessment(tuple(each for each in assessment.findings if each.code in _FAULTS_OF_A_WHEEL))


class Search:
    def __init__(self, request: Request, hosts: Sequence[Host], catalog: Catalog) -> None:
        self.request = request
        self.hosts = hosts
        self.catalog = catalog
        self.platform = hosts[0].arch
        self.driver_cuda = oldest_driver_cuda(hosts)
        self.images = Images(request, self.platform, catalog)
        self.selector = Selector(request, self.platform, self.driver_cuda, catalog)
        self._least_broken: Judged | None = None
        self._unstartable: set[str] = set()

    def best(self) -> Judged | None:
        # No choice of image mends a driver that does not drive the GPU.
        if any(assess(Stack(), host, self.catalog).verdict == "fails" for host in self.hosts):
            return None
        best = self._best_selection()
        if not best and not self.request.must_import and self.selector.allow_broken_imports():
            # The rules warn of them.
            return self._best_selection()
        return best

    def _best_selection(self) -> Judged | None:
        best = None
        tries_left = MAX_SELECTIONS
        for wheels in self.selector.wheel_sets():
            if not self._could_beat(wheels, best):
                continue
            while tries_left and (selection := self.selector.select(wheels)):
                tries_left -= 1
                judged = self._best_image(selection)
                if judged and self._is_an_answer(judged) and (not best or judged.drawbacks < best.drawbacks):
                    best, tries_left = judged, min(tries_left, MAX_IMPROVEMENTS)
                if best and not any(best.drawbacks):
                    return best
                if not judged or not self.selector.rule_out(selection, judged.faults):
                    break
        return best

    def nearest_faults(self) -> tuple[Finding, ...]:
        """What was wrong with the attempt that came nearest, if `best` made any."""
        if not self._least_broken:
            return ()
        stack, _, selection = self._least_broken
        alone = self.judged_alone(selection.wheels, with_remedies=True).assessment.blockers
        return alone or self.judged(stack.image, selection, with_remedies=True).assessment.blockers

    def stack(self, image: Image | None, selection: Selection) -> Stack:
        """The image once the printed commands have installed the selection."""
        request = self.request
        if request.keep_system_of:
            stack = request.keep_system_of._replace(packages=selection.packages, gaps=())
        elif image and image.framework:
            stack = stack_of_image(image, self.platform, self.catalog)
        else:
            stack = Stack(platform=self.platform, image=image, packages=selection.packages)
        if image and selection.packages and not request.keep_system_of:
            python = request.python or self.images.python_of(image.os, selection.packages)
            stack = after_setup(stack._replace(python=python), self.catalog)
        return stack._replace(
            projects=self.selector.projects, needs=request.needs, targets=request.targets, gcc=request.gcc
        )

    def judged(self, image: Image | None, selection: Selection, with_remedies: bool = False) -> Judged:
        """Remedies cost more than all the rest, so they are worked out only for what is shown."""
        stack = self.stack(image, selection)
        cuda, driver = image.cuda if image else None, self.driver_cuda
        is_later_minor = cuda and driver and cuda[0] == driver[0] and cuda[:2] > driver
        if is_later_minor and self.request.rebuilt and "minor" in self.request.allow:
            stack = made_for_minor_compatibility(stack)
        findings = list(judge(stack, self.hosts, self.request.allow, self.catalog, with_remedies).findings)
        if image and image.os and not stack.python and not self.request.keep_system_of:
            findings += self._python_is_missing(selection, image.os)
        return Judged(stack, Assessment.of(findings), selection)

    def judged_alone(self, wheels: tuple[Wheel, ...], with_remedies: bool = False) -> Judged:
        """Frameworks by their own records, which is far quicker than reading what they depend on."""
        packages = tuple(
            wheel_alone(each, self.platform)._replace(python=self.request.python) for each in wheels
        )
        stack = Stack(
            platform=self.platform, packages=packages, needs=self.request.needs, targets=self.request.targets
        )
        findings: list[Finding] = []
        for host in self.hosts:
            lifted = host._replace(cuda=None) if "forward" in self.request.allow else host
            findings += faults_of_wheels(
                assess(stack, lifted, self.catalog, with_remedies=with_remedies)
            ).findings
        return Judged(stack, Assessment.of(findings), Selection(wheels, packages))

    def images_for(self, selection: Selection) -> Iterator[Image | None]:
        if self.request.keep_system_of:
            return iter([self.request.keep_system_of.image])
        if not selection.packages:
            return self.images.newest_first()
        needs = needs_of(selection.packages, self.catalog)
        cudnn = bool(needs.cudnn) or any(wheel.cudnn for wheel in selection.wheels)
        return self.images.for_packages(selection.packages, self._major(selection), cudnn)

    def _major(self, selection: Selection) -> int | None:
        cuda = Stack(packages=selection.packages).packages_cuda
        for wheel in selection.wheels[:1]:
            cuda = wheel.cuda
        return cuda[0] if cuda else None

    def _is_an_answer(self, judged: Judged) -> bool:
        is_pinned = any(each.version for each in self.request.frameworks) or any(
            each.exact_version for each in self.request.packages
        )
        return judged.assessment.runs and (is_pinned or not judged.has_outdated_torch)

    def _could_beat(self, wheels: tuple[Wheel, ...], best: Judged | None) -> bool:
        if not wheels:
            return True
        driver = self.selector.driver_cuda
        if driver and any(wheel.cuda and wheel.cuda[0] > driver[0] for wheel in wheels):
            return False
        alone = self.judged_alone(wheels)
        if not alone.assessment.runs:
            self._remember(alone)
            return False
        return not best or alone.drawbacks < best.drawbacks

    def _best_image(self, selection: Selection) -> Judged | None:
        """Where none runs, the attempt that came nearest."""
        floor: Judged | None = None
        if selection.packages and "forward" not in self.request.allow and not self.request.keep_system_of:
            floor = self.judged(None, selection)
            if any(finding.package for finding in floor.assessment.blockers):
                self._remember(floor)
                return floor
        major = self._major(selection)
        best = nearest = None
        for image in filter(self._may_start, self.images_for(selection)):
            if best and major and image and image.cuda and image.cuda[0] != major:
                break
            judged = self.judged(image, selection)
            blockers = judged.assessment.blockers
            if blockers:
                self._remember(judged)
                if not nearest or len(blockers) < len(nearest.assessment.blockers):
                    nearest = judged
                if image and any(finding.link == "image" and not finding.package for finding in blockers):
                    self._unstartable.add(image.ref)
            elif not best or judged.drawbacks < best.drawbacks:
                best = judged
                # No image takes away the drawbacks that the packages have by themselves.
                if not any(judged.drawbacks) or (floor and judged.drawbacks <= floor.drawbacks):
                    break
        return best or nearest

    def _may_start(self, image: Image | None) -> bool:
        if not image or self.request.keep_system_of:
            return True
        is_newer = self.driver_cuda and image.cuda and image.cuda[:2] > self.driver_cuda
        return image.ref not in self._unstartable and not (is_newer and not self.request.allow)

    def _remember(self, failed: Judged) -> None:
        known = self._least_broken
        if not known or len(failed.assessment.blockers) < len(known.assessment.blockers):
            self._least_broken = failed

    def _python_is_missing(self, selection: Selection, os: str) -> Iterator[Finding]:
        for package in selection.packages:
            if package.build and not self.images.python_of(os, [package]):
                message = f"{package} needs Python {python_range(package.build)}, which {os} lacks."
                remedy = "The printed commands install one."
                yield Finding(
                    "python-unavailable", "warning", message, remedy, "framework", package=package.name
                )
                return
