"""The framework's build, the other GPU packages and the Python, for a project that no lock decides."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.hosts import native_targets
from imagegen.catalog.notes import notes_on
from imagegen.matrix.packages import wheels_among
from imagegen.matrix.records import ENVIRONMENT_KINDS
from imagegen.matrix.scaffold.companions import hold_companions, hold_to_its_time
from imagegen.matrix.scaffold.dating import month_that_has
from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.old_pins import PREFERRED_PYTHONS, pins_without_wheels, prefer_wheels
from imagegen.model.build import Build
from imagegen.model.findings import Finding
from imagegen.model.host import Host
from imagegen.model.package import Package
from imagegen.model.pin import Pin
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.versions import USUAL_PYTHON, Version, dotted, parse_release
from imagegen.read.projects.markers import pythons_allowed
from imagegen.solve.install import cell_packages
from imagegen.solve.pick import pick
from imagegen.solve.request import Request

_WHY_NEAREST = (
    "Of the releases that suit the hosts, it is nearest to the one that the repository was written for."
)
_MOST_PYTHONS = 3
# Named alone, these come without the extra that gives them a GPU.
_NEED_AN_EXTRA = ("jax", "tensorflow")


class ReleaseChooser:
    def __init__(self, hosts: Sequence[Host], catalog: Catalog) -> None:
        self.hosts, self.catalog = hosts, catalog
        # Why the project's own pins found no image.
        self.obstacles: list[Finding] = []

    def drafts(self, surveyed: Draft) -> Iterator[Draft]:
        """Those nearest to the author's own releases come first, and the newest that suit come last."""
        was_picked = False
        for bounded, releases in self._attempts(surveyed):
            wishes = _merged([*bounded.requirements, *releases])
            for python in self._pythons(bounded, releases):
                stack = self._pick(bounded, wishes, python)
                if stack and releases and self._went_back_to_source(stack):
                    continue
                if stack and all(self._has_wheel(stack, each.name) for each in releases):
                    was_picked = True
                    yield self._with_stack(deepcopy(bounded), stack, wishes, python)
                    break
        if not was_picked:
            draft = deepcopy(surveyed)
            frameworks = [str(each) for each in draft.requirements if self.catalog.framework_of(each.name)]
            draft.extend("pip", frameworks, "The project's framework.")
            _set_python(draft, self._pythons(draft)[0])
            yield draft

    def _attempts(self, surveyed: Draft) -> Iterator[tuple[Draft, list[Requirement]]]:
        """Each choice of a framework, with the other packages of its time. The last has no such bounds."""
        for releases in self._nearest_first(surveyed.preferred_releases):
            if surveyed.month and (releases or not surveyed.preferred_releases):
                bounded = deepcopy(surveyed)
                hold_to_its_time(bounded, month_that_has([*surveyed.requirements, *releases], surveyed.month))
                yield bounded, releases
            if not surveyed.month or not releases:
                yield surveyed, releases

    def _nearest_first(self, preferred: list[Requirement]) -> Iterator[list[Requirement]]:
        """Code for a release that the hosts cannot run is likeliest to work on the next one that they can."""
        if preferred:
            yield preferred
            name, own = preferred[0].name, parse_release(preferred[0].exact_version or "")
            last_of_series = {}
            for version in sorted(
                {build.version for build in self._builds(Requirement(name))}, key=parse_release
            ):
                if parse_release(version) > own:
                    last_of_series[parse_release(version)[:2]] = version
            for version in last_of_series.values():
                yield [Requirement(name, f"=={version}")]
        yield []

    def _went_back_to_source(self, stack: Stack) -> bool:
        """A guessed torch is not worth a vllm from before it had wheels."""
        as_source = (each for each in stack.packages if each.build and each.build.source_only)
        newest = (self._builds(Requirement(each.name))[:1] for each in as_source)
        return any(builds and builds[0].cuda and not builds[0].source_only for builds in newest)

    def _has_wheel(self, stack: Stack, name: str) -> bool:
        """A release whose GPU code is not known is no better a guess than the next."""
        fixed = [package._replace(unpinned=False) for package in stack.packages]
        return any(wheel.package_name == name for wheel in wheels_among(fixed, self.catalog))

    def _builds(self, wish: Requirement) -> list[Build]:
        builds = self.catalog.packages.builds(wish.name, self.hosts[0].arch)
        return [build for build in builds if wish.allows(build.version, build.variant)]

    def _pythons(self, draft: Draft, releases: Sequence[Requirement] = ()) -> Sequence[Version | None]:
        """Pins from some years ago have no wheels for today's Python, so older ones are tried too."""
        if draft.value("source.build") not in ("pip", "copy"):
            return [draft.preferred_python if draft.imported_frameworks else None]
        in_range = pythons_allowed(draft.pythons)
        allowed = [each for each in PREFERRED_PYTHONS if each in in_range] or [USUAL_PYTHON]
        for builds in map(self._builds, [*draft.requirements, *releases]):
            with_wheels = [each for each in allowed if any(build.installs_on(each) for build in builds)]
            allowed = with_wheels or allowed
        lacking = {each: pins_without_wheels(draft.requirements, each) for each in allowed}
        allowed = [each for each in allowed if lacking[each] == min(lacking.values())]
        system = self.catalog.systems.get(str(draft.value("os")))
        of_system = system.pythons if system else ()
        allowed.sort(key=lambda each: (each != draft.preferred_python, dotted(each) not in of_system))
        return allowed[:_MOST_PYTHONS]

    def _pick(self, draft: Draft, wishes: list[Requirement], python: Version | None) -> Stack | None:
        # As a package, a framework may be any release that was measured, and not only the last of a series.
        wished = {each.name for each in wishes if self._builds(each)}
        imported = [name for name in draft.imported_frameworks if name != "pytorch" or "torch" not in wished]
        pins = [Pin(name) for name in (*draft.projects, *imported)]
        packages = []
        has_torch = any(wish.name == "torch" for wish in wishes) or "pytorch" in draft.imported_frameworks
        for wish in filter(self._builds, wishes):
            if wish.name in _NEED_AN_EXTRA and not wish.extras:
                if has_torch:
                    # Beside torch it is there for data or metrics, and its own CUDA libraries would clash.
                    continue
                version = self._builds(wish)[0].version if wish.versions else None
                if self.catalog.framework(wish.name).matching(Pin(wish.name, version)) or wish.name == "jax":
                    pins.append(Pin(wish.name, version))
                else:
                    packages.append(wish)
            elif wish.name != "jaxlib":
                packages.append(wish)
        targets = native_targets(self.hosts, self.catalog)
        if not draft.compiles or draft.takes_one_sm or len(targets) < 2:
            targets = ()
        request = Request(tuple(pins), tuple(packages), python=python, targets=targets)
        choice = pick(request, self.hosts, self.catalog, with_rejected=False)
        if not choice.stack and "pytorch" in imported and packages:
            # A package may pin a torch that is not the last of its series.
            others = tuple(pin for pin in pins if pin.name != "pytorch")
            request = request._replace(frameworks=others, packages=(*packages, Requirement("torch")))
            choice = pick(request, self.hosts, self.catalog, with_rejected=False)
        if not choice.stack and not self.obstacles and wishes == _merged(draft.requirements):
            self.obstacles = [each for each in choice.assessment.blockers[:1] if each.severity == "error"]
        return choice.stack

    def _with_stack(
        self, draft: Draft, stack: Stack, wishes: list[Requirement], python: Version | None
    ) -> Draft:
        pins, pip = cell_packages(stack, self.catalog)
        # As a `framework`, a package has a step and a layer of its own, and gets a smoke test.
        fixed = [package._replace(unpinned=False) for package in stack.packages]
        for wheel in wheels_among(fixed, self.catalog):
            draft.framework_sms |= {target.sm for target in wheel.arch_values}
            if not _is_only_for_data(wheel.package_name, stack) and all(
                pin.name != wheel.pin.name for pin in pins
            ):
                pins += (wheel.pin,)
        names = [str(pin) for pin in pins] or ["cuda"]
        axis = [names] if len(names) > 1 else names
        pinned = [each for each in wishes if each.exact_version and self.catalog.framework_of(each.name)]
        if draft.preferred_releases and wishes != _merged(draft.requirements):
            draft.guess("matrix.framework", axis, _WHY_NEAREST)
        elif draft.value("source.build") in ENVIRONMENT_KINDS:
            draft.guess(
                "matrix.framework", axis, "The code imports it, and the project's files leave it out."
            )
        elif len(pinned) < len(pins) - len(draft.projects):
            why = "The repository leaves the release open. This is the newest that suits it and the hosts."
            draft.guess("matrix.framework", axis, why)
        else:
            draft.found("matrix.framework", axis, "What the repository builds on, in a build for the hosts.")

        held = [line for line in pip if self._needs_holding(line, wishes, stack)]
        # A line gives way to the same one with a release, or with the build of its release.
        draft.drop("pip", [line.partition(sign)[0] for line in held for sign in ("==", "+")])
        draft.extend("pip", held, "The versions are the newest that suit the hosts.", is_guess=True)
        if draft.value("source.build") not in ENVIRONMENT_KINDS:
            torch = [Requirement(each.name, f"=={each.version}") for each in fixed if each.name == "torch"]
            hold_companions(draft, torch, _too_new_for_torch(stack, self.catalog))
        unlisted = [
            str(each) for each in wishes if self.catalog.framework_of(each.name) and not self._builds(each)
        ]
        draft.extend("pip", unlisted, "The catalog lacks this release of the framework.")
        pinned_names = {self.catalog.framework(pin.name).name for pin in pins}
        for wish in draft.framework_lines:
            framework = self.catalog.framework_of(wish.name)
            if framework and framework.name not in pinned_names and self._builds(wish.requirement):
                draft.extend("pip", [str(wish)], "The project lists this framework.")
        _set_python(draft, python)
        draft.picked_toolkit = stack.toolkit
        return draft

    def _needs_holding(self, line: str, wishes: list[Requirement], stack: Stack) -> bool:
        """Whether pip, left alone, would take other GPU code than the chosen release."""
        name, version = re.split(r"[\[=]", line)[0], line.partition("==")[2]
        builds = self._builds(next((each for each in wishes if each.name == name), Requirement(name)))
        if self.catalog.framework_of(name) or not builds or builds[0].version == version:
            return False
        # faster-whisper holds no GPU code, but its release decides that of its engine.
        brought = (each for each in stack.packages if each.brought_by == name)
        has_engine = any(each.build and each.build.cuda and not _is_of_torch(each) for each in brought)
        return bool(builds[0].cuda or builds[0].source_only or "+" in version or has_engine)


def _too_new_for_torch(stack: Stack, catalog: Catalog) -> list[str]:
    """The packages whose newest release, which pip would take, breaks beside this torch."""
    torch = stack.package("torch")
    names = []
    for package in stack.packages:
        notes = notes_on(package.name, catalog)
        if torch and notes.traits.outgrows_torch:
            newest = catalog.packages.builds(package.name, stack.platform)[0].version
            if any(issue.when.is_only_this_pair(newest, torch.version) for issue in notes.issues):
                names.append(package.name)
    return names


def _is_only_for_data(name: str, stack: Stack) -> bool:
    """As a `framework` it would get CUDA libraries of its own, which overwrite torch's."""
    package = stack.package(name)
    return bool(name in _NEED_AN_EXTRA and package and not package.extras and stack.package("torch"))


def _is_of_torch(package: Package) -> bool:
    return package.name.startswith("torch") or package.is_nvidia_library


def _set_python(draft: Draft, python: Version | None) -> None:
    if draft.value("source.build") in ENVIRONMENT_KINDS:
        return
    prefer_wheels(python, draft)
    if python and len(pythons_allowed(draft.pythons)) == 1:
        draft.found("python", dotted(python), "The repository asks for this Python.")
    elif python and python == draft.preferred_python:
        draft.guess("python", dotted(python), "The repository was written for this Python.")
    elif python:
        draft.guess("python", dotted(python), "The project and its packages allow it.")


def _merged(requirements: list[Requirement]) -> list[Requirement]:
    """One for each package, with the bounds of all."""
    merged: dict[str, Requirement] = {}
    for each in requirements:
        earlier = merged.get(each.name, Requirement(each.name))
        bounds = ",".join(dict.fromkeys(filter(None, (earlier.versions, each.versions))))
        variant = earlier.variant or each.variant
        merged[each.name] = Requirement(each.name, bounds, earlier.extras | each.extras, variant)
    return list(merged.values())
