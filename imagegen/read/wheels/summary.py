"""From a wheel's compiled files to what the whole build holds and needs."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.package_notes import file_role
from imagegen.model.build import Build, CudaChoice, Library
from imagegen.model.targets import Targets, merge, parse_targets
from imagegen.model.versions import Version, parse_cuda, parse_version
from imagegen.read.wheels.libraries import (
    cuda_major_of,
    driver_api_of,
    is_cuda_library,
    is_renamed_copy,
    old_cuda_of,
)
from imagegen.read.wheels.members import Member

# A list of targets that fewer compiled units share belongs to special kernels, or to bundled code.
_LEAST_SHARE = 0.1
# The PTX of toolkits older than the catalog, as seen in wheels that also link their runtime.
_OLD_TOOLKITS: dict[Version, Version] = {(6, 0): (9, 0), (6, 3): (10, 0), (6, 4): (10, 1)}
_TORCH_LIBRARIES = ("libtorch", "libc10")
_CUDNN_PARTS = {"8": "libcudnn_ops_infer.so.8", "9": "libcudnn_ops.so.9"}


def summarize(build: Build, members: Sequence[Member], catalog: Catalog) -> Build:
    """Adds to a build what its files show. A CUDA that the build already has is kept."""
    # A wheel that claims to run anywhere may still hold one platform's binaries.
    native = [member for member in members if member.platform in ("", build.platform)]
    own = [member for member in native if not is_renamed_copy(member.path)]
    main = [member for member in own if file_role(build.name, member.path) == "main"]
    choices = [member for member in own if file_role(build.name, member.path) == "one-of"]
    loaded = main + choices
    targets = merge(
        target for group in [main, *([each] for each in choices)] for target in usual_targets(group)
    )
    cuda_choices = _cuda_choices(choices)
    ptx_isa = max((parse_version(member.ptx_isa) for member in loaded if member.ptx_isa), default=None)
    if cuda_choices:
        # What it needs follows from the CUDA that it meets.
        return build._replace(evidence="measured", targets=targets, cuda_choices=cuda_choices, unverified=())
    driver_users = [member for member in loaded if "libcuda.so.1" in member.needed]
    return build._replace(
        evidence="measured",
        cuda=build.cuda or _cuda(loaded, ptx_isa, catalog),
        targets=targets,
        requires=_libraries(own, loaded, build.provides),
        unverified=(),
        ptx_isa=ptx_isa,
        driver_api=driver_api_of(symbol for member in driver_users for symbol in member.symbols),
        imports_torch=any(name.startswith(_TORCH_LIBRARIES) for member in loaded for name in member.needed),
        cxx11_abi=_cxx11_abi(loaded),
    )


def usual_targets(members: Sequence[Member]) -> Targets:
    """What the general kernels are built for: of the common lists, that with the most generations.

    One cubin is not coverage, and a narrower list marks kernels that only some GPUs are given.
    """
    counts: Counter[Targets] = Counter()
    for member in members:
        counts.update({parse_targets(targets): count for targets, count in member.code.items()})
    if not counts:
        return ()
    least = min(_LEAST_SHARE * counts.total(), max(counts.values()))
    common = [targets for targets, count in counts.items() if count >= least]
    return max(common, key=lambda targets: (len({target.sm // 10 for target in targets}), counts[targets]))


def _cuda_choices(choices: Sequence[Member]) -> tuple[CudaChoice, ...]:
    found: dict[Version, Targets] = {}
    for member in choices:
        named = re.search(r"cuda([0-9]{2,3})", PurePosixPath(member.path).name)
        if named and member.code:
            cuda = parse_cuda(f"cu{named[1]}")
            found[cuda] = merge([*found.get(cuda, ()), *usual_targets([member])])
    return tuple(CudaChoice(cuda, found[cuda]) for cuda in sorted(found))


def _cuda(members: Sequence[Member], ptx_isa: Version | None, catalog: Catalog) -> Version | None:
    """The libraries give the major. PTX gives the minor too, as each toolkit writes a version of its own."""
    needed = [name for member in members for name in member.needed]
    if old_cuda := old_cuda_of(needed) or _OLD_TOOLKITS.get(ptx_isa or ()):
        return old_cuda
    major = cuda_major_of(needed)
    major = major or cuda_major_of(name for member in members for name in member.mentioned)
    for toolkit in catalog.toolkits.values():
        if toolkit.ptx_isa == ptx_isa and major in (None, toolkit.version[0]):
            return toolkit.version
    return (major,) if major else None


def _libraries(
    members: Sequence[Member], loaded: Sequence[Member], provided: Sequence[str]
) -> tuple[Library, ...]:
    members = [_with_cudnn_parts(member) for member in members]
    loaded = [_with_cudnn_parts(member) for member in loaded]
    sonames = {name for member in members for name in member.needed if is_cuda_library(name)}
    libraries = []
    for soname in sorted(sonames.difference(provided)):
        loaded_users = [member for member in loaded if soname in member.needed]
        users = loaded_users or [member for member in members if soname in member.needed]
        found = all(any(_leads_to_wheels(folder) for folder in user.run_path) for user in users)
        libraries.append(Library(soname, optional=not loaded_users, found_in_wheels=found))
    return tuple(sorted(libraries, key=lambda library: library.optional))


def _with_cudnn_parts(member: Member) -> Member:
    """A bundled libcudnn is only a front, which opens the real parts by their usual names."""
    needed = []
    for name in member.needed:
        front = re.match(r"libcudnn-[0-9a-f]{8}\.so\.([89])", name)
        needed.append(_CUDNN_PARTS[front[1]] if front else name)
    return member._replace(needed=needed)


def _leads_to_wheels(folder: str) -> bool:
    return folder.startswith("$ORIGIN") and bool(re.search(r"/nvidia/|\.\./\.\./\w+/lib", folder))


def _cxx11_abi(members: Sequence[Member]) -> bool | None:
    """Nearly all code that links torch calls torchCheckFail with a string, whose type the ABI decides."""
    calls = [symbol for member in members for symbol in member.symbols if "torchCheckFail" in symbol]
    if any("__cxx11" in call for call in calls):
        return True
    return False if any(call.endswith("RKSs") for call in calls) else None
