"""An old TensorFlow lets pip take a protobuf with which it cannot be imported."""

from collections.abc import Iterator

from imagegen.model.package import BASE_IMAGE
from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.model.versions import release_matches
from imagegen.read.machine.machine import Machine

# The other releases hold protobuf below 3.20 in their own metadata.
_WITH_NO_BOUND = ("<2.6.5", ">=2.7,<2.7.3", ">=2.8,<2.8.2", "==2.9.0")
_FIRST_PYTHON_OF_PROTOBUF_4 = (3, 7)


def protobuf_faults(machine: Machine, stack: Stack) -> Iterator[RiskyStep]:
    """Only a warning, since a package that the catalog lacks may set the bound."""
    has_own_way = "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION" in machine.variable_origins
    may_be_there = machine.base_is_unknown or machine.base_has_tensorflow or machine.omissions.matter
    if "protobuf" in machine.asked_for or has_own_way or may_be_there or stack.uses_conda:
        return
    for package in stack.packages:
        if package.name not in ("tensorflow", "tensorflow-gpu") or not package.build:
            continue
        python = package.python or package.build.newest_python or _FIRST_PYTHON_OF_PROTOBUF_4
        has_no_bound = any(release_matches(package.version, each) for each in _WITH_NO_BOUND)
        if has_no_bound and python >= _FIRST_PYTHON_OF_PROTOBUF_4 and package.brought_by != BASE_IMAGE:
            what = (
                f"From Python 3.7, {package} gets a protobuf with which it cannot be imported: "
                "Descriptors cannot be created directly."
            )
            yield RiskyStep(what, "Add 'protobuf<3.21'.", package.origin, matters=False)
