"""Lists of packages that pip would refuse as they stand, such as a freeze of somebody's own machine."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from imagegen.matrix.scaffold.wishes import Wish
from imagegen.model.requirement import Requirement
from imagegen.read.code.modules import PACKAGES
from imagegen.read.projects.markers import canonical

_OF_ANOTHER_SYSTEM = """
    pywin32 pypiwin32 pywinpty windows-curses pyreadline triton-windows python-magic-bin wmi pyobjc.*
    tensorflow-(intel|macos|metal) torch-directml onnxruntime-(directml|silicon) mlx.* pytorch-triton.*
"""
_OF_CONDA = """
    mkl-(fft|random|service) conda(-.*)? anaconda-.* libmambapy ruamel-yaml-conda menuinst navigator-updater
    clyent pycosat brotlipy python python3 cuda cudatoolkit cudnn pytorch-cuda
"""
_OF_UBUNTU = """
    python-apt distro-info ubuntu-.* pkg-resources dbus-python pygobject command-not-found ufw cloud-init
    systemd-python unattended-upgrades language-selector apturl brlapi cupshelpers pycups sos ssh-import-id
"""
_NO_PART_OF_AN_IMAGE = re.compile("|".join(f"{_OF_ANOTHER_SYSTEM} {_OF_CONDA} {_OF_UBUNTU}".split()))
# PyPI has the name for something else, has only long outdated releases, or lacks it.
_NOT_FROM_PYPI = re.compile(
    r"apex|clip|detectron2|kaolin|nvdiffrast|pytorch3d|tinycudann|diff-gaussian-rasterization|simple-knn"
    r"|multiscaledeformableattention|pointnet2(-ops)?|isaacgym|[a-z]{2}-core-(web|news)-\w+"
)
# These install, though Python has had them for long.
_BACKPORTS = ("argparse", "asyncio", "configparser", "dataclasses", "ipaddress", "pathlib", "typing", "uuid")
_IN_PYTHON = {canonical(name) for name in sys.stdlib_module_names}.difference(_BACKPORTS)
_MISNAMED = {"pytorch": "torch", "opencv": "opencv-python-headless", "sklearn": "scikit-learn"} | {
    canonical(module): PACKAGES[module] for module in ("PIL", "cv2", "skimage", "yaml", "mpl_toolkits")
}


class Mended(NamedTuple):
    wishes: list[Wish]
    # The names that only a repository of their own can serve.
    unavailable: list[str]
    # Those that PyPI has only as source under this name, and as wheels under one name for each CUDA.
    frameworks: list[str]


def mend(wishes: Iterable[Wish], own_names: Collection[str]) -> Mended:
    """`own_names` are the packages that the image builds from this repository."""
    mended = Mended([], [], [])
    for wish in wishes:
        if wish.name in own_names or wish.name in _IN_PYTHON or _NO_PART_OF_AN_IMAGE.fullmatch(wish.name):
            continue
        if not wish.url and _NOT_FROM_PYPI.fullmatch(wish.name):
            mended.unavailable.append(wish.name)
        elif wish.name == "cupy" and not wish.url and not wish.requirement.exact_version:
            mended.frameworks.append(wish.name)
        elif wish.url:
            mended.wishes.extend(_reachable(wish))
        else:
            mended.wishes.append(wish._replace(requirement=_published(wish.requirement)))
    return mended


def _reachable(wish: Wish) -> Iterator[Wish]:
    """A build has no ssh key, and GitHub no longer answers on git's own port."""
    if wish.is_wheel and re.search(r"win_?(?:32|amd64)|macosx", wish.url):
        yield Wish(Requirement(wish.name), weight=wish.weight)
    else:
        url = re.sub(
            r"^git(?:\+git|\+ssh)?(?:://(?:git@)?|@|\+git@)github\.com[:/]",
            "git+https://github.com/",
            wish.url,
        )
        yield wish._replace(url=url)


def _published(requirement: Requirement) -> Requirement:
    if name := _MISNAMED.get(requirement.name):
        is_same_numbering = requirement.name in ("pytorch", "pil", "yaml", "skimage")
        return requirement._replace(name=name, versions=requirement.versions if is_same_numbering else "")
    # What was installed from a checkout is nearest to the release that it led to.
    # An `a0` with no local version may be a release, as googletrans 3.1.0a0 is.
    unreleased = r"\.dev[0-9]*|a0" if requirement.variant or "torch" in requirement.name else r"\.dev[0-9]*"
    versions = re.sub(rf"(==[0-9.]*[0-9])(?:{unreleased})$", r"\1", requirement.versions)
    variant = (
        None if requirement.variant == "cpu" or versions != requirement.versions else requirement.variant
    )
    return requirement._replace(versions=versions, variant=variant)
