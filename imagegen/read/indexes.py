"""Which builds of a package an installer can see, and in what order it prefers them."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from imagegen.model.build import Build
from imagegen.model.versions import release_matches

# PyTorch, Paddle, JAX and their mirrors keep one folder, or one page, for each variant.
_MAKERS = {"paddle": "paddle", "jax-releases": "jax", "pytorch": "torch", "/whl": "torch"}
_VARIANT = r"/(cu[0-9]{2,3}|cpu|xpu|rocm[0-9.]*)(?:[/_-]|$)"
# Such as c128 or cuda11.8. It serves nothing, unlike the page above it.
_MISSPELT_VARIANT = r"download\.pytorch\.org/whl/(c[a-z]*[0-9][0-9.]*)/?$"
# Indexes under /whl that are not PyTorch's, and hold none of its wheels.
_OTHER_PROJECTS = ("pyg.org", "flashinfer", "openmmlab", "abetlen", "sglang", "dgl.ai", "detectron2")

_ON_FROZEN_PAGE = {"torch": "<2.4", "torchaudio": "<2.4", "torchvision": "<0.19"}


class Index(NamedTuple):
    """An index of builds that PyPI cannot hold."""

    maker: str
    # None for a page that lists every variant.
    variant: str | None
    nightly: bool = False
    # torch_stable.html, to which nothing has been added since torch 2.3: pytorch/pytorch issue 136939.
    is_frozen: bool = False

    def may_hold(self, name: str, version: str) -> bool:
        return not self.is_frozen or release_matches(version, _ON_FROZEN_PAGE.get(name, ""))


@cache
def makers_index(url: str | None) -> Index | None:
    """None for PyPI, and for any index that is taken to mirror it."""
    url = (url or "").lower()
    if is_one_projects(url):
        return None
    for marker, maker in _MAKERS.items():
        if marker in url:
            variant = re.search(_VARIANT, url) or re.search(_MISSPELT_VARIANT, url)
            return Index(maker, variant[1] if variant else None, "nightly" in url, "/whl/torch_stable" in url)
    return None


def is_one_projects(url: str) -> bool:
    """Such as PyG's page of wheels, which holds nothing but that project's packages."""
    return any(project in url for project in _OTHER_PROJECTS)


def is_pypi(url: str) -> bool:
    """PyPI or a mirror, by its name. Any other extra index may hold only a few packages."""
    return bool(re.search(r"(?i)pypi\.(org|python\.org|tuna|mirrors|doubanio)|/pypi/(web/)?simple", url))


def is_private(url: str | None) -> bool:
    return bool(url) and not makers_index(url) and not is_pypi(url or "")


def runs_on_cuda(variant: str | None) -> bool:
    return not (variant or "").startswith(("cpu", "rocm", "xpu"))


def without_cuda(build: Build, variant: str) -> Build:
    """The same release as built for the CPU or for another maker's GPUs."""
    kept = []
    for dependency in build.dependencies:
        if not dependency.requirement.name.startswith(("nvidia-", "cuda-", "triton")):
            kept.append(dependency._replace(requirement=dependency.requirement._replace(variant=None)))
    return build._replace(
        variant=variant,
        evidence="documented",
        on_pypi=False,
        cpu_only=True,
        cuda=None,
        targets=(),
        dependencies=tuple(kept),
        requires=(),
        provides=(),
        unverified=(),
    )


def of_variant(builds: Sequence[Build], variant: str) -> Iterator[Build]:
    for _, group in groupby(builds, key=lambda build: build.version):
        release = list(group)
        matching = [build for build in release if build.variant == variant]
        if matching:
            yield matching[0]
        elif not runs_on_cuda(variant):
            yield without_cuda(release[0], variant)
        elif release[0].source_only and "torch" in variant:
            # flash-attn's makers publish a wheel for each torch, outside any index.
            yield release[0]._replace(variant=variant)


def on_index(builds: Sequence[Build], index: Index) -> list[Build] | None:
    """None for a package that is not its maker's. Such an index mirrors what its own packages need."""
    own = []
    for build in builds:
        home = makers_index(build.index_url) if build.index_url else None
        if home and home.maker == index.maker:
            own.append(build)
    if not own:
        return None
    if index.nightly:
        return []
    if index.variant:
        return list(of_variant(own, index.variant))
    own = [build for build in own if index.may_hold(build.name, build.version)]
    # A local version sorts as text.
    return sorted(own, key=lambda build: build.variant or "", reverse=True)
