"""The framework and the Python that a project was written for, where its files leave them open."""

import re

from imagegen.catalog.timeline import first_series_after
from imagegen.matrix.scaffold.companions import last_torch_for_use
from imagegen.matrix.scaffold.dating import month_of_project
from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.extensions import last_torch_for
from imagegen.matrix.scaffold.mentions import readme_of
from imagegen.matrix.scaffold.pip_project import PipProject
from imagegen.matrix.scaffold.wishes import Weight
from imagegen.model.requirement import Requirement
from imagegen.model.versions import parse_release, release_matches
from imagegen.read.code.modules import FRAMEWORKS

# From 2.6, torch.load refuses most older checkpoints. From 2.9, torchaudio reads no files by itself.
_TORCH_UP_TO = ((2024, "2.5.1"), (2025, "2.8.0"))
# A year after Python 3.12 came out.
_WHEELS_FOR_USUAL_PYTHON = "2024-10"
_REMOVED_FROM_PYTHON = r"^(?:import|from) imp\b|importlib\.find_loader"


def add_framework(project: PipProject, draft: Draft) -> None:
    """A README often says to install the framework first, so the project's own list leaves it out."""
    catalog, code = project.catalog, project.code
    listed = {each.name for each in draft.requirements if catalog.framework_of(each.name)}
    instructed = [each.name for each in project.instructions.wishes if each.weight != Weight.ASIDE]
    candidates = [*(name for name in FRAMEWORKS if name in code.needed), *code.imported, *instructed]
    module = next((name for name in candidates if name in FRAMEWORKS), None)
    is_needed_beside = module == "torch" and module not in listed and module in code.needed
    if module and (not listed or is_needed_beside):
        draft.imported_frameworks = list(dict.fromkeys([FRAMEWORKS[module], *draft.imported_frameworks]))
    if module == "torch" and "cupy" in code.needed and not any("cupy" in each for each in draft.listed_names):
        draft.imported_frameworks.append("cupy")
    if module == "torch" and "tensorflow" in code.needed and "tensorflow" not in listed:
        why = "The code also imports TensorFlow, whose own CUDA libraries would clash with torch's."
        draft.extend("pip", ["tensorflow"], why, is_guess=True)


def prefer_the_authors_releases(project: PipProject, draft: Draft) -> None:
    catalog = project.catalog
    draft.preferred_python = project.instructions.python
    if not draft.pythons and project.code.uses(_REMOVED_FROM_PYTHON):
        draft.pythons = "<3.12"
    # A wheel that is named by its address fits one Python.
    if python := re.search(r"-cp3([0-9]+)-cp3[0-9]+m?-", " ".join(draft.from_addresses.values())):
        draft.pythons = f"==3.{python[1]}.*"
    mentions = [each.requirement for each in project.instructions.wishes]
    late = [each.requirement for each in draft.late_wishes]
    limits = [last_torch_for(project.folder) if draft.compiles else None]
    limits.append(last_torch_for_use(project.code, [*draft.requirements, *late]))
    limits.append(None if project.is_library else _torch_of_its_time(project))
    draft.month = month_of_project(project.folder)
    if draft.month:
        limits += [_last_of(name, draft.month, project) for name in ("torch", "tensorflow", "jax")]
        if draft.month < _WHEELS_FOR_USUAL_PYTHON:
            draft.preferred_python = draft.preferred_python or (3, 10)
    mentions += sorted(filter(None, limits), key=lambda each: parse_release(each.exact_version or ""))
    used = {each.name for each in draft.requirements}
    used |= {module for module, name in FRAMEWORKS.items() if name in draft.imported_frameworks}
    for mention in mentions:
        is_first = all(each.name != mention.name for each in draft.preferred_releases)
        release = _release_of(mention, project) if catalog.framework_of(mention.name) else None
        wishes = [each for each in draft.requirements if each.name == mention.name]
        if (
            release
            and is_first
            and mention.name in used
            and all(each.allows(release, each.variant) for each in wishes)
        ):
            draft.preferred_releases.append(Requirement(mention.name, f"=={release}"))


def _torch_of_its_time(project: PipProject) -> Requirement | None:
    """Research code stays as it was when its paper came out, and the README cites that paper."""
    years = re.findall(r"(?i)\byear *= *[{\"]? *(20[0-9]{2})", readme_of(project.folder))
    releases = (release for year, release in _TORCH_UP_TO if years and int(max(years)) <= year)
    return next((Requirement("torch", f"=={release}") for release in releases), None)


def _last_of(name: str, month: str, project: PipProject) -> Requirement | None:
    below = first_series_after(name, month)
    builds = project.catalog.packages.builds(name, project.platform) if below else ()
    earlier = (build.version for build in builds if release_matches(build.version, f"<{below}"))
    return next((Requirement(name, f"=={version}") for version in earlier), None)


def _release_of(mention: Requirement, project: PipProject) -> str | None:
    if not mention.versions.endswith(".*"):
        return mention.exact_version
    builds = project.catalog.packages.builds(mention.name, project.platform)
    known = (build.version for build in builds if mention.allows(build.version, mention.variant))
    return next(known, mention.versions.strip("=.*"))
