"""A repository with no build file at its top: CUDA projects in its folders, or bare programs."""

import re
from functools import cache
from pathlib import Path

from imagegen.matrix.scaffold.code import Code
from imagegen.matrix.scaffold.compiled import has_build_file, own_files, survey_compiled, survey_programs
from imagegen.matrix.scaffold.draft import Draft
from imagegen.model.errors import ImagegenError

_MOST_BUILDS = 16


def survey_scattered(code: Code) -> Draft | None:
    builds: dict[Path, None] = {}
    bare = []
    is_a_build = cache(lambda folder: _is_a_build(folder, code.folder))
    for path in own_files(code, code.folder):
        below_the_top = [folder for folder in reversed(path.parents) if code.folder in folder.parents]
        build = next(filter(is_a_build, below_the_top), None)
        if not build:
            bare.append(path)
        elif path.suffix == ".cu":
            builds[build] = None
    if len(builds) > _MOST_BUILDS:
        first = next(iter(builds)).relative_to(code.folder).as_posix()
        raise ImagegenError(
            f"This repository holds {len(builds)} CUDA projects, which is too many for one image. "
            f"Choose one, as with --matrix {first}/matrix.yaml."
        )
    drafts = []
    for folder in sorted(builds):
        if survey_compiled(folder, code, draft := Draft()):
            drafts.append(draft)
    programs = [path for path in bare if path.suffix == ".cu" and code.has_main(path)]
    is_main = any(path.parent in (code.folder, code.folder / "src") for path in programs)
    if not drafts or is_main or len(programs) > len(drafts):
        if survey_programs(bare, code, draft := Draft()):
            drafts.append(draft)
    elif programs:
        names = ", ".join(path.relative_to(code.folder).as_posix() for path in programs[:5])
        drafts[0].remarks.append(f"No build file covers {names}. To ship them, add a `command` to `source`.")
    return _joined(drafts) if len(drafts) > 1 else next(iter(drafts), None)


def _is_a_build(folder: Path, root: Path) -> bool:
    """A matrix cannot name every folder, but a command can."""
    is_plain = re.fullmatch(r"\w[\w .+@/-]{0,199}", folder.relative_to(root).as_posix())
    return bool(is_plain) and has_build_file(folder)


def _joined(drafts: list[Draft]) -> Draft:
    """One image with all of them. It has one working folder, which suits only the first that asks for one."""
    whole = Draft(compiles=True, takes_one_sm=any(each.takes_one_sm for each in drafts))
    sources = []
    for draft in drafts:
        own = {key: each for key, each in draft.settings.items() if key.startswith("source.")}
        sources.append({key.removeprefix("source."): each.value for key, each in own.items()})
        whole.settings = {
            key: each for key, each in draft.settings.items() if key not in own
        } | whole.settings
        whole.remarks += [remark for remark in draft.remarks if remark not in whole.remarks]
        whole.imported_frameworks += draft.imported_frameworks
        if (toolkit := draft.preferred_toolkit) and toolkit <= (whole.preferred_toolkit or toolkit):
            whole.preferred_toolkit, whole.why_toolkit = toolkit, draft.why_toolkit
    whole.guess(
        "source", sources, "Each of these is a CUDA project of its own. Remove those that you do not need."
    )
    return whole
