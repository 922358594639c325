"""DETR and its many copies read torchvision's version from three characters, so 0.10 seems to be 0.1."""

import re
from collections.abc import Iterator

from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.read.code.loading import Loading

_CUT_TEST = re.compile(
    r"(?m)^(?:el)?if float\(torchvision\.__version__\[:3\]\) < 0\.[57]:.*\n"
    r"(?:[ \t].*\n){0,3}?[ \t]+from torchvision\.ops\S* import (_new_empty_tensor|_NewEmptyTensorOp)"
)
_FIRST_MISREAD = (0, 10)


def cut_version_faults(loading: Loading, stack: Stack) -> Iterator[RiskyStep]:
    torchvision = stack.package("torchvision")
    if not torchvision or not torchvision.version or torchvision.release < _FIRST_MISREAD:
        return
    for file, text in zip(loading.files, loading.texts, strict=True):
        if test := _CUT_TEST.search(text):
            what = (
                f"This takes torchvision {torchvision.version} for {torchvision.version[:3]}, "
                f"and so imports {test[1]}, which is gone. The program stops here."
            )
            remedy = "Take out this test and the code for old releases that it guards."
            origin = file.origin(text.count("\n", 0, test.start()) + 1)
            yield RiskyStep(what, remedy, origin, matters=False)
