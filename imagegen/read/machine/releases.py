"""Which release of a package an image ends up with, also of one that the catalog does not measure."""

from collections.abc import Iterator, Sequence

from imagegen.catalog.brought import UNREAD, may_bring
from imagegen.catalog.limits import has_limits_on_record, limits_of
from imagegen.catalog.pythons import allowed_releases
from imagegen.model.build import pythons_for
from imagegen.model.package import BASE_IMAGE
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.versions import Version, bounds_overlap, parse_release, release_matches
from imagegen.read.machine.machine import Machine
from imagegen.read.projects.markers import canonical


class Releases:
    def __init__(self, machine: Machine, stack: Stack, lines: Sequence[Requirement] | None = None) -> None:
        """With `lines`, those of the other steps are left out."""
        self._machine = machine
        self._stack = stack
        self._requested = machine.requested if lines is None else lines
        # The last line with a version for each name.
        self._lines = {each.name: each for each in self._requested if each.versions}

    def known(self, name: str) -> Requirement | None:
        """As a pin, where a line or the catalog settles it."""
        packages = [each for each in self._stack.packages if each.name == name]
        if len({each.version for each in packages}) == 1 and packages[0].version:
            return Requirement(name, f"=={packages[0].version}", origin=packages[0].origin)
        line = self._lines.get(name)
        return line if line and line.exact_version and not packages else None

    def likely(self, name: str) -> Requirement | None:
        """Also the newest release of a range with an upper bound."""
        known, line = self.known(name), self._lines.get(name)
        if known or not line or not line.has_upper_bound or self._stack.package(name):
            return known
        allowed = [each for each, pythons in allowed_releases(line) if not pythons.are_after(self.python)]
        return line._replace(versions=f"=={max(allowed, key=parse_release)}") if allowed else None

    def pinned(self, name: str) -> str | None:
        package, known = self._stack.package(name), self.known(name)
        return known.exact_version if known and not (package and package.unpinned) else None

    def reaches(self, name: str, release: str, python: Version, despite: str = "") -> bool:
        """Whether it is that release, which needs that Python, or a later one. False where in doubt.

        The package `despite` is known not to hold it back.
        """
        if pinned := self.pinned(name):
            return release_matches(pinned, f">={release}")
        if not self._is_left_to_pip(name):
            return False
        can_be_older = bounds_overlap(self.bounds_on(name), f"<{release}")
        if (can_be_older or self._stack.package(name)) and self._may_be_held_back(name, despite):
            return False
        if known := self.known(name):
            return release_matches(known.exact_version or "", f">={release}")
        if self.python < python or name not in may_bring(self._requested):
            return False
        return bounds_overlap(self.bounds_on(name), f">={release}")

    def bounds_on(self, name: str) -> str:
        wishes = (*self._requested, *self._limits())
        bounds = [each.versions for each in wishes if each.name == name]
        if name == "numpy":
            bounds += [each.build.numpy_limit for each in self._stack.packages if each.build]
        return ",".join(filter(None, bounds))

    def numpy_held_within(self, releases: str) -> Requirement | None:
        """For a range such as `<2`, where no line asks for it and a package's own bound keeps NumPy there."""
        for package in self._stack.packages:
            limit = package.build.numpy_limit if package.build else ""
            is_installed_now = package.origin and package.brought_by != BASE_IMAGE
            if limit and is_installed_now and not bounds_overlap(limit, releases.replace("<", ">=")):
                return Requirement("numpy", releases, origin=package.origin)
        return None

    @property
    def python(self) -> Version:
        """With none named, it is the newest that the pins have wheels for."""
        pinned = [each.build for each in self._stack.packages if each.build and not each.unpinned]
        return self._stack.python or max(pythons_for(pinned), default=(3,))

    def _is_left_to_pip(self, name: str) -> bool:
        machine = self._machine
        first = machine.first_packages
        if first is None or name in first or name in machine.from_source or machine.omissions.matter:
            return False
        from_conda = may_bring(Requirement(canonical(each)) for each in machine.condas_libraries)
        # An unknown library may well bring NumPy or pandas, but hardly trl.
        return name not in from_conda and (UNREAD not in from_conda or bool(self._stack.package(name)))

    def _limits(self) -> Iterator[Requirement]:
        for name in {*self._lines, *(each.name for each in self._stack.packages)}:
            if known := self.known(name):
                yield from (each.requirement for each in limits_of(name, known.exact_version or ""))

    def _may_be_held_back(self, name: str, despite: str) -> bool:
        """By an older release of a package that needs it, and whose limits are not known."""
        is_measured = name == "numpy" or self._stack.package(name)
        for line in self._lines.values():
            if line.name in (name, despite) or not line.has_upper_bound:
                continue
            known = self.known(line.name)
            has_limits = known and has_limits_on_record(line.name, known.exact_version or "")
            is_on_record = has_limits or (is_measured and self._stack.package(line.name))
            if not is_on_record and name in may_bring([line]):
                return True
        return False
