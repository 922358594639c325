"""Find which import each well-known package gives, for `init` to add what a project does not list.

The packages are the everyday ones and the catalog's. The files of each newest release are read.
"""

import argparse
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from textwrap import fill

from packaging.utils import canonicalize_name

from imagegen.catalog.catalog import load_catalog
from imagegen.files.text import MEGABYTE, write_atomically
from imagegen.model.errors import ImagegenError
from imagegen.read.wheels.archive import open_wheel, source_files
from imagegen.read.wheels.download import Download
from tools.updaters.options import add_index_options
from tools.updaters.packages.index import usual_releases

_LARGEST_SOURCE = 20 * MEGABYTE
_COMPILED_SOURCE = (".c", ".cc", ".cpp", ".cu", ".pyx", ".rs", ".f", ".f90")
_MODULE = re.compile(r"([A-Za-z]\w+)(?:/__init__\.py|\.py|\.(?:[\w-]+\.)?so)")
_AFFIXES = re.compile(r"^(?:python|pytorch|py)-?|-?(?:python|pytorch|py|[0-9])$")


def read_modules(index_url: str, name: str) -> set[str]:
    """Empty for a package that cannot be read, or that an install would have to compile."""
    try:
        final = usual_releases(index_url, name)
        files = final[-1].files_for("amd64") if final else []
        paths = _installed_paths(files[0]) if files else []
    except ImagegenError:
        return set()
    return {found[1] for found in map(_MODULE.fullmatch, paths) if found}


def _installed_paths(download: Download) -> list[str]:
    if download.is_wheel:
        with open_wheel(download) as wheel:
            return wheel.paths()
    if download.size > _LARGEST_SOURCE:
        return []
    paths = [path.partition("/")[2].removeprefix("src/") for path, _ in source_files(download)]
    return [] if any(path.endswith(_COMPILED_SOURCE) for path in paths) else paths


def _spellings(package: str) -> list[str]:
    """How a module that is named after the package may be spelled, the nearest first."""
    return [name.replace("-", "") for name in (package, _AFFIXES.sub("", package))]


def choose_packages(modules: Iterable[tuple[str, set[str]]]) -> dict[str, str]:
    """Only a module that is named after its package counts, since many wheels also ship a `utils`.

    One that two packages have an equal claim to is left out.
    """
    claims: dict[str, dict[int, list[str]]] = {}
    for package, names in modules:
        spellings = _spellings(package)
        for module in names:
            squeezed = module.lower().replace("_", "")
            if squeezed in spellings:
                claims.setdefault(module, {}).setdefault(spellings.index(squeezed), []).append(package)
    nearest = {module: ranked[min(ranked)] for module, ranked in claims.items()}
    return {module: packages[0] for module, packages in nearest.items() if len(packages) == 1}


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m tools.updaters.imports", description=__doc__)
    add_index_options(parser)
    arguments = parser.parse_args(words)
    packages = load_catalog().packages
    names = set((arguments.data / "everyday.txt").read_text().split())
    # A package with GPU code comes in several builds, of which an import names none.
    for path in arguments.data.glob("packages/measured/*.json"):
        if not any(build.cuda or build.targets != () for build in packages.builds(path.stem, "amd64")):
            names.add(path.stem)
    with ThreadPoolExecutor(6) as pool:
        modules = pool.map(partial(read_modules, arguments.index_url), names)
        chosen = choose_packages(zip(names, modules, strict=True))
    entries = []
    for module, package in sorted(chosen.items()):
        entries.append(module if canonicalize_name(module) == package else f"{module}={package}")
    write_atomically(
        arguments.data / "imports.txt", fill(" ".join(entries), 120, break_on_hyphens=False) + "\n"
    )


if __name__ == "__main__":
    main()
