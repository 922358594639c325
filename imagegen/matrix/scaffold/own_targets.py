"""Build files that name their own GPU targets, as most do: the author's GPU, or whichever is there."""

import re

from imagegen.matrix.scaffold.draft import Draft

_TARGET_FLAG = re.compile(
    r"\b(?:sm|compute)_[0-9{$%]|\b(?:arch|architecture)[= ]+(?:native|all)\b|(?i:nvcc_arch_flags)"
)
# Code for one of these compiles for no other target.
_SPECIFIC_TARGET = re.compile(r"(?:sm_|compute_|ARCHITECTURES\s+\"?)[0-9]{2,3}[af]\b")
_OWN_TOOL = re.compile(
    r"/usr/local/cuda[-/][0-9]|/opt/cuda\b|\bg(?:cc|\+\+)-[0-9]|-Werror(?![-=])|=compute_cap\b"
    r"|(?:CMAKE_CUDA_COMPILER|CUDA_TOOLKIT_ROOT_DIR|CUDAToolkit_ROOT)\s+\"?(?:[A-Z]:|/(?!usr/local/cuda))"
)


def names_targets(text: str) -> bool:
    return bool(_TARGET_FLAG.search(text))


def names_own_tools(text: str) -> bool:
    """A toolkit or a host compiler by its release or its place, or flags that only that release passes."""
    return bool(_OWN_TOOL.search(text))


def replace_targets(text: str, file_name: str, draft: Draft) -> None:
    # Beside a plain target on its line, a specific one is only an item of a list.
    lines = [line for line in text.split("\n") if _SPECIFIC_TARGET.search(line)]
    if any(not re.search(r"(?:sm_|compute_|[; ])[5-9][0-9]\b", line) for line in lines):
        draft.remarks.append(
            f"{file_name} names its own GPU targets, and some of its code may need exactly those. "
            "List them in `sm`, or set `source.replace_targets`."
        )
    else:
        why = f"{file_name} is written for its author's GPU or compilers, so it is given the cell's instead."
        draft.guess("source.replace_targets", True, why)
