"""A stack that works, in words and as JSON, with what else the user must change to get it."""

from collections.abc import Sequence

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.limits import limits_on_python
from imagegen.model.errors import first_few
from imagegen.model.findings import Json
from imagegen.model.host import Host
from imagegen.model.stack import Stack
from imagegen.model.steps import FailingStep, RiskyStep
from imagegen.model.targets import spell
from imagegen.model.versions import USUAL_PYTHON, bounds_overlap, dotted
from imagegen.solve.install import framework_json, in_words, install_commands, to_pin
from imagegen.solve.search import Judged

_MOST_NAMED = 5


def recommendation(
    better: Judged, hosts: Sequence[Host], catalog: Catalog, before: Stack | None = None
) -> str:
    stack = better.stack
    words = in_words(stack, catalog, before)
    if stack.targets:
        words += f" and --sm {spell(stack.targets)}"
    if stack.gcc:
        words += f", with gcc {stack.gcc}"
    for name, value in stack.variables:
        if name == "LD_LIBRARY_PATH" and (not before or (name, value) not in before.variables):
            words += f", with {name}={value}"
            if "*" in value:
                words += " (write out each folder: the loader expands no *)"
    proviso = "" if hosts and all(host.driver for host in hosts) else ", given a driver as new as the image"
    return f"This works{' on every host' if len(hosts) > 1 else ''}{proviso}: {words}."


def warnings_left(better: Judged) -> str:
    """The search settles for a risky stack where it finds no better one."""
    warnings = [each for each in better.assessment.findings if each.severity == "warning"]
    names = list(dict.fromkeys(each.package for each in warnings if each.package))
    return f" It still gets a warning about {first_few(names, 3)}." if names else ""


def steps_left(stack: Stack) -> str:
    """The search knows only of images and packages, so what it finds may still stop at one of these."""
    steps = [gap for gap in stack.gaps if isinstance(gap, FailingStep | RiskyStep)]
    places = list(dict.fromkeys(str(step.origin) for step in steps if step.origin))
    return f" It does not cover what was found at {first_few(places, 3)}." if places else ""


def lines_to_change(stack: Stack, better: Stack) -> str:
    """Those of the project's own code that the recommended releases would break."""
    sentences = []
    for limit in stack.code_limits:
        package = better.package(limit.name)
        if package and package.version and not limit.allows(package.version):
            sentences.append(f" Change {limit.origin} too, which needs {limit}.")
    return "".join(sentences)


def lines_to_drop(stack: Stack, better: Stack, catalog: Catalog) -> str:
    """A frozen list also pins what its torch brought, such as Triton, and another torch needs others."""
    named = {each.name for each in to_pin(better, catalog)}
    python = dotted((better.python or USUAL_PYTHON)[:2])
    needs = []
    for package in better.packages:
        needs += limits_on_python(package.name, package.version, python)
    names = []
    for line in stack.bounded_lines:
        old, new = stack.package(line.name), better.package(line.name)
        is_left_over = old and old.is_nvidia_library and not new
        is_outgrown = new and new.version and not line.allows(new.version, line.variant)
        clashes = any(
            each.name == line.name and not bounds_overlap(each.versions, line.versions) for each in needs
        )
        if line.name not in named and (is_left_over or is_outgrown or clashes):
            names.append(line.name)
    # NVIDIA's many libraries would hide the others.
    names.sort(key=lambda name: name.startswith("nvidia-"))
    listed = first_few(names, _MOST_NAMED)
    return f" Take out the bounds on {listed}, which stand in its way." if names else ""


def suggestion_json(better: Judged, catalog: Catalog) -> Json:
    stack = better.stack
    return {
        "image": stack.image.ref if stack.image else None,
        "framework": framework_json(stack, better.selection, catalog),
        "sm": [str(target) for target in stack.targets],
        "packages": [package.to_json() for package in stack.packages],
        "install": install_commands(stack, better.selection, catalog),
    }
