"""A guide that asks for PyTorch in words, as in "PyTorch 1.9.0", and leaves the command to the reader."""

import re
from pathlib import Path
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.model.build import Build
from imagegen.model.origin import Origin
from imagegen.model.versions import parse_release
from imagegen.read.options import FirstStep, ReadOptions
from imagegen.read.readme import guides_in, hints_in

# It may be bold, or the text of a link.
_NAME = r"(?<![\w/.-])(?:py)?torch[\]*`]{0,3}(?:\([^)\s]{1,100}\))?"
_BETWEEN = r"(?P<between>[\s:=|*`(v><≥~]{0,12}(?:version:? ?)?)"
_RELEASE = r"(?P<release>[12]\.[0-9]{1,2}(?:\.[0-9])?)(?![0-9%]|\.[0-9])[`*)\s]{0,4}"
_STATEMENT = re.compile(_NAME + _BETWEEN + _RELEASE, re.IGNORECASE)
_OR_LATER = re.compile(
    r"(?i)\+(?! ?(cu|cpu|torch))|,? ?\(?(or|and) (later|newer|higher|above|up)|[及或]?以上"
)
# What follows the release in "2.1.x", "2.1 - 2.4" and "2.1 or 2.4".
_REST_OF_A_RANGE = re.compile(r"(?i)\.[x*]|([-~/,]|or|and|to) ?(<|[12]\.)")
_A_COMMAND = re.compile(r"\b(pip|conda|mamba)3? (install|create)")
_AN_EXAMPLE = re.compile(r"(?i)for example|\be\.g\.")
_LINES_ABOVE_AN_EXAMPLE = 3
_INDEX = "https://download.pytorch.org/whl"


class StatedTorch(NamedTuple):
    release: str
    origin: Origin
    or_later: bool


def stated_torch(folder: Path) -> StatedTorch | None:
    """None unless the guides name one release, or one lower bound."""
    found = []
    for path in guides_in(folder):
        for number, line in enumerate(hints_in(path).split("\n"), 1):
            for statement in () if _A_COMMAND.search(line) else _STATEMENT.finditer(line):
                signs = set(statement["between"])
                if signs & set("<~") or _REST_OF_A_RANGE.match(line, statement.end()):
                    return None
                or_later = bool(signs & set(">≥") or _OR_LATER.match(line, statement.end()))
                found.append(StatedTorch(statement["release"], Origin(str(path), number), or_later))
    if not found:
        return None
    most_exact = max(found, key=lambda each: (each.or_later, len(each.release)))
    agree = all(_is_in_series(most_exact.release, each.release) for each in found)
    return most_exact if agree else None


def is_an_example(step: FirstStep) -> bool:
    lines = hints_in(Path(step.origin.file)).split("\n")[: step.origin.line]
    return any(map(_AN_EXAMPLE.search, lines[-_LINES_ABOVE_AN_EXAMPLE - 1 :]))


def steps_for_each_cuda(stated: StatedTorch, options: ReadOptions, catalog: Catalog) -> list[FirstStep]:
    """People take the build that suits their host, whichever CUDA the authors had."""
    builds = [each for each in catalog.packages.builds("torch", options.platform) if each.cuda]
    if options.python:
        builds = [each for each in builds if each.installs_on(options.python)]
    if stated.or_later:
        builds = _newest_of_each_cuda(builds, stated.release)
    else:
        builds = [each for each in builds if _is_in_series(each.version, stated.release)]
        builds = [each for each in builds if each.version == builds[0].version]
    steps = []
    for build in builds:
        companions = ("torchvision",) if _has_torchvision(build, options.platform, catalog) else ()
        index = () if build.on_pypi else ("--index-url", f"{_INDEX}/{build.variant}")
        words = ("pip", "install", f"torch=={build.version}", *companions, *index)
        steps.append(FirstStep(words, stated.origin))
    return steps


def _has_torchvision(torch: Build, platform: str, catalog: Catalog) -> bool:
    """The catalog has none for the earliest releases of torch."""
    for build in catalog.packages.builds("torchvision", platform):
        needs = (each.requirement for each in build.dependencies)
        takes_it = any(each.name == "torch" and each.allows(torch.version) for each in needs)
        if takes_it and build.variant == torch.variant:
            return True
    return False


def _newest_of_each_cuda(builds: list[Build], oldest: str) -> list[Build]:
    """By its major version, which is what a driver limits."""
    newest: dict[int, Build] = {}
    for build in builds:
        if build.cuda and parse_release(build.version) >= parse_release(oldest):
            newest.setdefault(build.cuda[0], build)
    return list(newest.values())


def _is_in_series(release: str, series: str) -> bool:
    """1.9.1 is in 1.9, and 1.10 is not in 1.1."""
    return f"{release}.".startswith(f"{series}.")
