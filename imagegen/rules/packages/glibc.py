"""The system's C library is as new as each wheel needs."""

from imagegen.model.findings import Finding, Severity
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.versions import Version, dotted
from imagegen.rules.chain import Chain, Findings
from imagegen.rules.wording import about, in_words

# What the catalog gives a system that has musl instead.
_NO_GLIBC = (0,)
_ALSO_FOR_MUSL = ("numpy",)


def is_new_enough(chain: Chain) -> Findings:
    contents = chain.software.contents
    if not contents or not contents.glibc:
        return
    too_new = {}
    for package in chain.stack.packages:
        needed = package.build.glibc if package.build else None
        has_own_wheels = contents.glibc == _NO_GLIBC and package.name in _ALSO_FOR_MUSL
        if needed and needed > contents.glibc and package.brought_by != BASE_IMAGE and not has_own_wheels:
            too_new[package.name] = package, needed
    for package, needed in too_new.values():
        # The package that brought it speaks for it.
        if package.brought_by not in too_new:
            yield about(package, _too_old(package, needed, contents.glibc))


def _too_old(package: Package, needed: Version, glibc: Version) -> Finding:
    has = "musl instead" if glibc == _NO_GLIBC else f"glibc {dotted(glibc)}"
    message = f"{in_words(package)} needs glibc {dotted(needed)}, and the image has {has}."
    remedy = "Use a newer base, such as one of Ubuntu 24.04"
    severity: Severity = "error"
    if glibc != _NO_GLIBC:
        remedy += f", or pin an older {package.name}"
        if package.unpinned:
            message += " The installer will take an older release, which was not checked."
            severity = "info" if package.brought_by else "warning"
    return Finding("missing-library", severity, message, f"{remedy}.")
