"""The packages that meet in one Python environment, and what they give each other."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.libraries import library_name, main_soname
from imagegen.catalog.notes import Condition, ToolNeed, Traits, family_of, notes_on
from imagegen.model.build import Build, CudaChoice, Dependency, Library, pythons_for
from imagegen.model.findings import Severity
from imagegen.model.package import Package
from imagegen.model.versions import Version, in_range, release_matches

# Nobody types out more of NVIDIA's wheels than this. `pip freeze` of torch alone lists eleven.
_MOST_LIBRARIES_NAMED_BY_HAND = 5
_LOCK_FILES = (".lock", "pylock.toml")


class Environment:
    def __init__(self, name: str, packages: Iterable[Package], catalog: Catalog) -> None:
        self.name = name
        self.catalog = catalog
        self.packages = tuple(packages)
        self.builds = [(package, package.build) for package in self.packages if package.build]
        self.by_name = {package.name: package for package in self.packages}
        self.by_family = {family_of(package.name): package for package in self.packages}
        self.torch = self.by_name.get("torch")
        self.torch_cuda = self.torch.build.cuda if self.torch and self.torch.build else None

    def traits(self, package: Package) -> Traits:
        return notes_on(package.name, self.catalog).traits

    def dependencies_of(self, package: Package, build: Build) -> Iterator[Dependency]:
        """Those that apply with its extras and its Python."""
        for dependency in build.dependencies:
            if dependency.extra and dependency.extra not in package.extras:
                continue
            if not dependency.pythons or self._suits_python(dependency, package, build):
                yield dependency

    def _suits_python(self, dependency: Dependency, package: Package, build: Build) -> bool:
        if package.python:
            return in_range(package.python[:2], dependency.pythons)
        # With no Python known, a requirement holds unless other Pythons have another, or its are ruled out.
        name = dependency.requirement.name
        if sum(each.requirement.name == name for each in build.dependencies) > 1:
            return False
        return not self._pythons or any(in_range(python, dependency.pythons) for python in self._pythons)

    @cached_property
    def _pythons(self) -> list[Version]:
        return pythons_for([build for _, build in self.builds])

    def required_names(self, package: Package) -> set[str]:
        if not package.build:
            return set()
        return {each.requirement.name for each in self.dependencies_of(package, package.build)}

    def libraries_of(self, build: Build) -> dict[str, Library]:
        """Those that it cannot do without, by their main soname."""
        needed = sorted(each for each in build.requires if not each.optional)
        return {main_soname(each.soname): each for each in needed}

    @cached_property
    def providers(self) -> dict[str, Package]:
        """The package that holds each soname and tool."""
        providers = {}
        # NVIDIA's wheels come last, and so win over a copy that another package keeps for itself.
        for package, build in sorted(self.builds, key=lambda pair: pair[0].is_nvidia_library):
            for provided in build.provides:
                providers[main_soname(provided)] = package
        return providers

    def is_loaded_by_torch(self, build: Build, library: Library) -> bool:
        """Importing torch loads its libraries, but not the parts that cuDNN opens later."""
        torch = self.torch.build if self.torch else None
        if not torch or not build.imports_torch or main_soname(library.soname) != library.soname:
            return False
        return library.soname in torch.provides or any(
            each.soname == library.soname for each in torch.requires
        )

    def other_major_of(self, soname: str) -> tuple[str, Package] | None:
        """The same library under another soname, and the package that holds it."""
        name = library_name(soname)
        for provided, package in self.providers.items():
            if provided != soname and provided.startswith(f"{name}.so."):
                return provided, package
        return None

    @cached_property
    def gpu_users(self) -> list[Package]:
        """The packages that are there to run on the GPU."""
        return [package for package in self.packages if _uses_gpu(package)]

    def cuda_choice(self, package: Package, build: Build) -> CudaChoice | None:
        """Of a build's libraries for several CUDAs, the one that it loads beside this torch."""
        wanted = self.torch_cuda or ()
        same_major = [each for each in build.cuda_choices if each.cuda[:1] == wanted[:1]]
        if self.needs_same_cuda_minor(package):
            same_major = [each for each in same_major if each.cuda == wanted]
        not_newer = [each for each in same_major if each.cuda <= wanted]
        return max(not_newer) if not_newer else min(same_major, default=None)

    def as_loaded(self, package: Package, build: Build) -> Build:
        choice = self.cuda_choice(package, build) if build.cuda_choices else None
        return build._replace(cuda=choice.cuda, targets=choice.targets, ptx_isa=None) if choice else build

    def needs_same_cuda_minor(self, package: Package) -> bool:
        releases = self.traits(package).same_cuda_minor
        return releases is not None and release_matches(package.version, releases)

    def has_gpu_build_of(self, family: str) -> bool:
        package = self.by_family.get(family)
        if not package:
            return False
        return package in self.gpu_users or family_of(package.name) != package.name

    @cached_property
    def is_listing(self) -> bool:
        """Whether a file names everything, as a lock does, so that being named shows no intent."""
        libraries_named = 0
        for package in self.packages:
            if not package.origin or package.brought_by:
                continue
            if package.origin.line is None or is_from_lock(package):
                return True
            libraries_named += package.is_nvidia_library
        return libraries_named > _MOST_LIBRARIES_NAMED_BY_HAND

    def was_asked_for(self, package: Package) -> bool:
        return package.is_named or (not package.brought_by and not self.is_listing)

    def softened(self, package: Package, severity: Severity) -> Severity:
        """A fault matters less in a package that is not the one that the GPU is for."""
        traits = self.traits(package)
        parent = self.by_name.get(package.brought_by or "")
        is_always_used = traits.part_of or package.name == "torch"
        if severity == "warning" and parent and _uses_gpu(parent) and not is_always_used:
            # vLLM brings xformers and CuPy, and uses each for a few models only.
            return "info"
        has_no_gpu_code = not _uses_gpu(package) and not traits.falls_back and not traits.gpu_from
        is_only_listed = self.is_listing and not package.is_named and not package.is_installed
        if severity == "error" and has_no_gpu_code and is_only_listed and self.gpu_users:
            # Among all that a lock names, this may be one that nobody runs.
            return "warning"
        if severity == "info" or not traits.falls_back or package.extras or package.framework:
            return severity
        if all(user is package for user in self.gpu_users):
            return severity
        return traits.on_cpu if self.was_asked_for(package) else "info"

    def meets(self, package: Package, when: Condition, variables: Mapping[str, str]) -> bool:
        """Whether the parts of a condition that concern the packages hold. What is unknown does not."""
        build = package.build
        if when.version and not _is_release_within(package, when.version):
            return False
        if when.has_no_version and package.version:
            return False
        if package.variant and when.variant_has not in package.variant:
            return False
        if when.asked_for and not self.was_asked_for(package):
            return False
        if when.installed_from_source and not _is_installed_from_source(package):
            return False
        if when.unless_variable and variables.get(when.unless_variable, "") not in ("", "0"):
            return False
        if any(family in self.by_family for family in when.without):
            return False
        for family, versions in when.beside.items():
            if not _is_release_within(self.by_family.get(family), versions):
                return False
            if when.beside_source and not _is_source(self.by_family[family]):
                return False
        own_cuda = build.cuda if build else None
        return is_within(own_cuda, when.cuda) and is_within(self.torch_cuda, when.torch_cuda)

    def tool_needs(self, variables: Mapping[str, str]) -> Iterator[tuple[Package, ToolNeed]]:
        """What each package runs, less what another package here holds."""
        for package in self.packages:
            if package.build and package.build.cpu_only:
                continue
            for need in notes_on(package.name, self.catalog).tools:
                lacking = [tool for tool in need.tools if not self._holds_tool(tool, package)]
                if lacking and self.meets(package, need.when, variables):
                    yield package, need._replace(tools=lacking)

    def runs_nvcc(self, variables: Mapping[str, str]) -> bool:
        return any("nvcc" in need.tools for _, need in self.tool_needs(variables))

    def _holds_tool(self, tool: str, user: Package) -> bool:
        # Triton keeps a ptxas for itself, which nobody else finds.
        provider = self.providers.get(tool)
        return provider is not None and (provider.is_nvidia_library or provider is user)


def is_from_lock(package: Package) -> bool:
    return package.origin is not None and package.origin.file.endswith(_LOCK_FILES)


def _uses_gpu(package: Package) -> bool:
    build = package.build
    if not build:
        return (package.variant or "").startswith("cu")
    return not package.is_nvidia_library and not build.cpu_only and bool(build.cuda or build.targets)


def _is_release_within(package: Package | None, bounds: str) -> bool:
    return package is not None and bool(package.version) and release_matches(package.version, bounds)


def _is_source(package: Package) -> bool:
    """A prebuilt wheel has a local version."""
    return (
        bool(package.build and package.build.source_only) and not package.is_installed and not package.variant
    )


def _is_installed_from_source(package: Package) -> bool:
    """What a file names may have been built in another stage, or may come from a wheel's URL."""
    return _is_source(package) and not package.origin


def is_within(version: Version | None, bounds: str | None) -> bool:
    return bounds is None or (version is not None and in_range(version[:2], bounds))


def environments_of(packages: Iterable[Package], catalog: Catalog) -> list[Environment]:
    grouped: dict[str, list[Package]] = {}
    for package in packages:
        grouped.setdefault(package.environment, []).append(package)
    return [Environment(name, members, catalog) for name, members in grouped.items()]
