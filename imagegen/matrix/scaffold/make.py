"""What a Makefile needs on its command line. A variable there overrides the file's own."""

import re
from pathlib import Path

from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.folders import files_ending, without_comments
from imagegen.matrix.scaffold.libraries import for_building
from imagegen.matrix.scaffold.make_rules import Rules
from imagegen.matrix.scaffold.own_targets import names_own_tools, names_targets, replace_targets

_SWITCH = r"(?i:(?:(?!no_|disable_|without_)\w+_)?(?:cuda|gpu)(?:_enabled?|_support)?)"
_GENCODE = r"(?:-gencode|--generate-code|-arch|--gpu-architecture)[= ]+\S+"
_ASSIGNMENT = re.compile(r"(?m)^(?:export +)?(\w+)[ \t]*[?:]?=[ \t]*(\S+)[ \t]*$")
MAKE_FILES = ("Makefile", "makefile", ".mk", ".inc")
_MAKEFILES = ("GNUmakefile", "Makefile", "makefile")
_COMPILES = re.compile(
    r"(?im)nvcc|\.(?:cu|cpp|cc|c|o)\b|\bc?make\b|^[ \t-]*include |\$[({](?:CC|CXX)\b|gcc|g\+\+"
)
_TOOLKIT = "/usr/local/cuda"
# The author's own toolkit, or a part of it.
_OTHER_TOOLKIT = re.compile(r"/[\w./-]*cuda[\w.-]*?(?:/[0-9.]+)?(/bin/nvcc|/bin|/include|/lib64)?/?")


def makefile_in(folder: Path) -> Path | None:
    """Not one that only holds chores, such as a linter's command."""
    path = next((folder / name for name in _MAKEFILES if (folder / name).is_file()), None)
    text = without_comments(path) if path else ""
    return None if re.search(r"(?m)^\t", text) and not _COMPILES.search(text) else path


def survey_make(makefile: Path, draft: Draft) -> bool:
    """False where it cannot build without also starting the program, which needs a GPU."""
    text = without_comments(makefile).replace("\\\n", " ")
    rules = Rules(text)
    sources = {path.name for path in files_ending(makefile.parent, ".cu")}
    goals = rules.goals(sources) if sources else []
    if goals is None:
        return False
    draft.found("source.build", "make", f"There is a {makefile.name}.")
    others = files_ending(makefile.parent, *MAKE_FILES)
    everything = "\n".join([text, *map(without_comments, others)])
    draft.extend("source.args", _switches(text)[:1], "CUDA is off by default.", is_guess=True)
    why = "The Makefile names tools of its author's machine."
    draft.extend("source.args", _tools(text), why, is_guess=True)
    if argument := _target_argument(text):
        why = "The Makefile takes its targets from this variable."
        draft.extend("source.args", [argument], why, is_guess=True)
        draft.takes_one_sm = "CUDA_COMPUTE_CAP" in argument
    if _is_for_its_author(everything, argument):
        replace_targets(everything, f"The {makefile.name}", draft)
    if goals:
        draft.guess(
            "source.target", goals, "These build the CUDA code and start nothing, unlike plain `make`."
        )
    elif "install" in rules.needs and not re.search(r"(?i)\$[({]prefix", everything):
        draft.guess("source.artifacts", ["auto"], "Its install rule takes no PREFIX.")
    if "install" not in rules.needs and (
        own := re.search(r"(?mi)^prefix[ \t]*:?=[ \t]*[\w.][\w./-]*$", text)
    ):
        why = "The Makefile means something else by it than where to install."
        draft.extend("source.args", [re.sub(r"[\s:]", "", own[0])], why, is_guess=True)
    if folders := [name for name in rules.output_folders() if not (makefile.parent / name).is_dir()]:
        draft.extend("source.before", [f"mkdir -p {' '.join(folders)}"], "The Makefile writes there.", True)
    if any(re.match(r"@?mkdir +[^- ]", line) for lines in rules.recipes.values() for line in lines):
        why = "Every rule is run, even one whose folder is there."
        draft.extend("source.before", [f"sed -i 's/mkdir /mkdir -p /' {makefile.name}"], why, is_guess=True)
    libraries = re.findall(r"(?<![^\s=])-l([\w-]+)", everything) + re.findall(
        r"\b(opencv4?|gfortran|xxd)\b", text
    )
    for line in re.findall(r"pkg-config[^\n)`]*", everything):
        libraries += line.split()
    libraries += ["mpi"] if re.search(r"\bmpi(?:cc|cxx|c\+\+)", text) else []
    draft.extend("source.apt", for_building(libraries), "The Makefile uses these.", is_guess=True)
    if "-lcudnn" in text and not re.search(r"(?m)^\w*CUDNN[ \t]*[?:]?=[ \t]*0", text):
        draft.guess("cudnn", True, "The Makefile links cuDNN.")
    return True


def _is_for_its_author(text: str, argument: str | None) -> bool:
    """Whether it names a target or a tool that no variable on the command line replaces."""
    overridden = "|".join(each.partition("=")[0] for each in (argument or "", *_tools(text)) if each)
    rest = re.sub(rf"(?m)^[ \t]*(?:export +)?(?:{overridden})[ \t]*[?:+]?=.*", "", text)
    if argument:
        return names_own_tools(rest) or bool(re.search(r"\b(?:sm|compute)_[0-9]|arch[= ]native", rest))
    return names_own_tools(rest) or names_targets(rest)


def _switches(text: str) -> list[str]:
    """Those that turn CUDA on, and that the file leaves off."""
    compared = re.findall(rf"(?m)^ifeq *\(\$[({{]({_SWITCH})[)}}], *((?i:1|on|yes|true))\)", text)
    tested = re.findall(rf"(?m)^ifdef +({_SWITCH}) *$", text)
    zeroed = re.findall(rf"(?m)^({_SWITCH}) *[?:]?= *0 *$", text)
    switches = []
    for name, value in [*compared, *((name, "1") for name in (*zeroed, *tested))]:
        if not re.search(rf"(?m)^[ \t]*{name}[ \t]*[?:]?=[ \t]*(?!(?i:0|off|no|false)\b)\S", text):
            switches.append(f"{name}={value}")
    return switches


def _tools(text: str) -> list[str]:
    arguments = {}
    for name, value in _ASSIGNMENT.findall(text):
        toolkit = _OTHER_TOOLKIT.fullmatch(value.strip('"'))
        compiler = re.fullmatch(r"(?:/[\w./-]*/)?(gcc|g\+\+)-[0-9.]+", value)
        if toolkit and not f"{toolkit[0]}/".startswith(f"{_TOOLKIT}/"):
            arguments[name] = _TOOLKIT + (toolkit[1] or "")
        elif compiler:
            arguments[name] = compiler[1]
    return [f"{name}={value}" for name, value in arguments.items()]


def _target_argument(text: str) -> str | None:
    """A variable on make's command line overrides the file's."""
    if "NVCC_GENCODE" in text:
        return "NVCC_GENCODE=${NVCC_GENCODE}"
    loop = re.search(r"foreach \w+, ?\$[({](\w+)[)}].{0,200}(?:sm|compute)_\$", text)
    number = re.search(r"(?:sm|compute)_\$[({](?:subst \.,,\$[({])?(\w+)", text)
    if found := loop or number:
        return f"{found[1]}=${{CUDA_COMPUTE_CAP}}"
    if name := re.search(r"(?:-arch|--gpu-architecture)[= ]\$[({](\w+)", text):
        return f"{name[1]}=sm_${{CUDA_COMPUTE_CAP}}"
    for name, value in re.findall(r"(?m)^(\w+)[ \t]*[?:+]?=(.*)", text):
        if re.search(_GENCODE, value) and not re.sub(_GENCODE, "", value).strip():
            return f"{name}=${{NVCC_GENCODE}}"
    return None
