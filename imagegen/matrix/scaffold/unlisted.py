"""What a project's instructions install or its code imports, and its own files do not list."""

import re
from typing import TYPE_CHECKING

from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.folders import files_ending, text_of
from imagegen.matrix.scaffold.implied import implied_packages
from imagegen.matrix.scaffold.imports import Code
from imagegen.matrix.scaffold.late_builds import compiles_against_torch, is_late
from imagegen.matrix.scaffold.mending import mend
from imagegen.matrix.scaffold.wishes import Weight, Wish
from imagegen.model.requirement import Requirement
from imagegen.read.code.modules import FRAMEWORKS, PACKAGES, is_served, may_serve, widely_used_package
from imagegen.read.machine.everyday import is_everyday

if TYPE_CHECKING:
    from imagegen.matrix.scaffold.pip_project import PipProject

# Each release goes with one release of torch, so the search chooses it.
_FOLLOW_TORCH = ("torchvision", "torchaudio", "torchtext", "xformers", "triton")
_TOOLS = re.compile(
    r"pip(?:x|env|-tools)?|setuptools|wheel|uv|poetry.*|pdm|hatch|virtualenv|build|openmim|pre-commit"
    r"|jaxlib|nvidia-cu.*"
)
# They take long to compile or need nvcc as they run, and a README often names them for speed alone.
_COSTLY = ("flash-attn", "flash-attention", "deepspeed", "apex", "sageattention", "dlib")
# Each brings a torch of its own choice, and is usually one of several ways to run a model.
_ENGINES = ("vllm", "sglang", "unsloth", "lmdeploy", "tensorrt-llm")


def add_wishes(wishes: list[Wish], draft: Draft, why: str, is_guess: bool = True) -> None:
    if is_guess and any(each.name == "torch" and each.exact_version for each in draft.requirements):
        engines = [each for each in wishes if each.name in _ENGINES and not each.requirement.versions]
        wishes = [each for each in wishes if each not in engines]
        draft.listed_names |= {each.name for each in engines}
        draft.remarks += [
            f"Some code needs {each.name}. Add a release for your torch to `pip`." for each in engines
        ]
    draft.late_wishes += [each for each in wishes if is_late(each) and each not in draft.late_wishes]
    draft.extend("pip", [str(each) for each in wishes if not is_late(each)], why, is_guess)
    draft.unlisted += wishes if is_guess else []
    draft.requirements += [each.requirement for each in wishes if each.is_wheel or not each.url]
    draft.listed_names |= {each.name for each in wishes}
    draft.from_addresses |= {each.name: each.url for each in wishes if each.url}


def add_instructed(project: "PipProject", draft: Draft, is_locked: bool) -> None:
    """The first mention of each package counts."""
    names = [*draft.listed_names, *(each.name for each in project.instructions.wishes)]
    strangers = [each for each in project.code.imported if each not in PACKAGES and each not in FRAMEWORKS]
    has_strange_import = any(not any(may_serve(name, each) for name in names) for each in strangers)
    wishes: dict[str, Wish] = {}
    for wish in mend(project.instructions.wishes, project.own_names).wishes:
        is_listed = is_served(wish.name, draft.listed_names | wishes.keys())
        if is_listed or project.catalog.framework_of(wish.name) or _TOOLS.fullmatch(wish.name):
            continue
        if _is_wanted(wish, project.code, is_locked, has_strange_import):
            follows_torch = wish.name in (*_FOLLOW_TORCH, "flash-attn") or (
                wish.is_wheel and "torch" in wish.url
            )
            # An aside's pin need not agree with the project's own.
            may_clash = wish.weight == Weight.ASIDE and not wish.url and bool(draft.listed_names)
            wishes[wish.name] = Wish(Requirement(wish.name)) if follows_torch or may_clash else wish
    add_wishes(list(wishes.values()), draft, "The repository's instructions install these.")


def _is_wanted(wish: Wish, code: Code, is_locked: bool, has_strange_import: bool) -> bool:
    """The more a package costs, or the less its mention weighs, the surer its use has to be."""
    if any(may_serve(wish.name, module) for module in code.needed):
        return True
    is_imported = any(may_serve(wish.name, module) for module in code.imported)
    is_costly = wish.name in _COSTLY or compiles_against_torch(wish)
    if wish.weight == Weight.ASIDE:
        return is_imported and not is_costly and not is_locked
    if is_imported or (wish.weight == Weight.BUILT_WITH and wish.name not in _COSTLY):
        return True
    # A README may name what is long gone from PyPI. But it may be what gives an import that is not known.
    is_known = wish.name in PACKAGES.values() or is_everyday(wish.name)
    return not is_locked and wish.name not in _COSTLY and (is_known or has_strange_import)


def add_imported(project: "PipProject", draft: Draft) -> None:
    """Away from the main programs an import may be optional, so from there nothing heavy is added."""
    code = project.code
    wishes, unknown = [], []
    for module in code.imported:
        name = PACKAGES.get(module) or _package_for_a_main_program(module, project)
        is_of_a_framework = module in FRAMEWORKS or module in ("cupyx", "jaxlib")
        if is_of_a_framework or any(may_serve(each, module) for each in draft.listed_names):
            continue
        if not name:
            unknown.append(module)
        elif name not in project.own_names and not is_served(name, draft.listed_names):
            wish = Wish(Requirement(name))
            is_light = not project.is_library and not _is_heavy(wish, project)
            if module in code.needed or is_light or name in ("torchvision", "torchaudio"):
                wishes.append(wish)
    for name in implied_packages(code) if not project.is_library else ():
        if not is_served(name, draft.listed_names | {each.name for each in wishes}):
            wishes.append(Wish(Requirement(name)))
    lists_nothing = not draft.listed_names
    add_wishes(wishes, draft, "The code imports these, and no file lists them.")
    setup_scripts = "\n".join(map(text_of, files_ending(project.folder, "setup.py")))
    worth_naming = [name for name in unknown if lists_nothing or name in code.needed]
    draft.unknown_imports = {
        name: code.names_from(name) for name in worth_naming if name not in setup_scripts
    }


def _package_for_a_main_program(module: str, project: "PipProject") -> str | None:
    """An empty folder of that name is a submodule that is not checked out."""
    is_wanted = module in project.code.needed and not (project.folder / module).exists()
    return widely_used_package(module) if is_wanted else None


def _is_heavy(wish: Wish, project: "PipProject") -> bool:
    builds = project.catalog.packages.builds(wish.name, project.platform)
    compiles = is_late(wish) or wish.name in (
        "dlib",
        "mamba-ssm",
        "causal-conv1d",
        "bitsandbytes",
        "gfpgan",
        "realesrgan",
        "unsloth",
    )
    return compiles or any(each.cuda or each.source_only for each in builds)
