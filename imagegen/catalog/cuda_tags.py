"""What a tag of nvidia/cuda says, and whether NVIDIA has published it."""

import re
from itertools import product
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.model.findings import Json
from imagegen.model.image import Existence, Image
from imagegen.model.versions import Version, dotted, parse_version

# Each is built from the one before it.
FLAVORS = ("base", "runtime", "devel")

# Up to this series there were tags with no patch number, such as 11.0-base.
_LAST_WITH_SHORT_TAGS = (11, 1)
# Every patch of an earlier series is in the listing.
_FIRST_OPEN_SERIES = (12, 8)

_TAG = re.compile(r"([0-9]{1,2}\.[0-9]{1,2}(?:\.[0-9]{1,2})?)(?:-(.*))?")
_VARIANT = re.compile(r"(?:(cudnn[0-9]*|tensorrt)-)?(base|runtime|devel)-([a-z]+[0-9.]+)")


class Variant(NamedTuple):
    """What follows the release: cudnn8-runtime-ubuntu22.04."""

    # cuDNN, as that release spells it, or tensorrt.
    addition: str | None
    flavor: str
    os: str

    def is_misspelt(self, release: Json) -> bool:
        return self.addition not in (None, release.get("cudnn"), "tensorrt")


def cuda_image(ref: str, tag: str, arch: str, catalog: Catalog) -> Image:
    parts = _TAG.fullmatch(tag)
    if not parts:
        return Image(ref, "absent")
    cuda = parse_version(parts[1])
    release = catalog.section("cuda_images").get(parts[1], {})
    words = _VARIANT.fullmatch(parts[2] or "")
    variant = Variant(*words.groups()) if words else None
    row = _row_of(variant, release) if variant else {}
    requirement_name = row.get("require", {}).get(arch) or release.get("require")
    requirement = catalog.section("requirements").get(requirement_name)
    has_compat = arch == "amd64" or cuda >= parse_version(catalog.section("general")["arm64_compat_since"])
    return Image(
        ref,
        _existence(cuda, release, variant, row, arch, catalog),
        cuda,
        (expand_requirement(requirement or f"cuda>={dotted(cuda[:2])}"),),
        compat="always" if has_compat else "none",
        nvcc=not variant or variant.flavor == "devel",
        os=variant.os if variant else None,
        unverified=() if requirement else ("requirement",),
    )


def expand_requirement(folded: str) -> str:
    """`brand=a|b,driver>=1` in the data stands for one alternative for each brand."""
    alternatives = []
    for alternative in folded.split():
        choices = [term.replace("|", "|brand=").split("|") for term in alternative.split(",")]
        alternatives += [",".join(terms) for terms in product(*choices)]
    return " ".join(alternatives)


def _row_of(variant: Variant, release: Json) -> Json:
    """The row of the release's tags that shows this one to exist, or nothing."""
    if variant.is_misspelt(release):
        return {}
    if variant.addition:
        kind = "tensorrt" if variant.addition == "tensorrt" else "cudnn"
        proofs = {f"{kind}-{variant.flavor}"}
    else:
        # A tag also shows that the tags it was built from exist.
        later = FLAVORS[FLAVORS.index(variant.flavor) :]
        proofs = {*later, *(f"cudnn-{flavor}" for flavor in later)}
    rows: list[Json] = release.get("tags", [])
    for row in rows:
        if variant.os in row["os"] and proofs.intersection(row["flavors"]):
            return row
    return {}


def _existence(
    cuda: Version, release: Json, variant: Variant | None, row: Json, arch: str, catalog: Catalog
) -> Existence:
    listing = release.get("listing")
    is_old_short_tag = len(cuda) == 2 and cuda <= _LAST_WITH_SHORT_TAGS
    if listing == "deleted" or cuda[:2] <= min(catalog.toolkits) or is_old_short_tag:
        return "deleted"
    if not variant or len(cuda) < 3 or listing == "absent":
        return "absent"
    if variant.addition and variant.flavor == "base":
        return "absent"
    if not listing:
        is_open_series = cuda[:2] in catalog.toolkits and cuda >= _FIRST_OPEN_SERIES
        may_be_new = is_open_series or cuda[:2] > max(catalog.toolkits)
        return "unknown" if may_be_new else "absent"
    if not row:
        is_plausible = variant.os in catalog.systems and not variant.is_misspelt(release)
        return "probable" if is_plausible and listing != "complete" else "absent"
    platforms = row.get("require")
    if variant.addition:
        platforms = row.get("cudnn_arch") or platforms
    if platforms and arch not in platforms:
        return "absent"
    if not platforms and arch != "amd64":
        return "unverified"
    return "second-hand" if release.get("second_hand") else "known"
