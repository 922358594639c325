"""A step that goes back to NumPy 1, after earlier ones took packages that need NumPy 2."""

from collections.abc import Iterator, Sequence

from imagegen.catalog.brought import UNREAD, may_bring
from imagegen.catalog.numpy_bounds import FIRST_PYTHON_OF_NUMPY_2
from imagegen.model.findings import Json
from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.model.versions import parse_version
from imagegen.read.machine.environments import Environment, Install
from imagegen.read.machine.machine import Machine
from imagegen.read.machine.releases import Releases


def late_numpy_faults(machine: Machine) -> Iterator[RiskyStep]:
    """pip only prints a complaint there, and the build goes on."""
    for environment in machine.environments:
        installs = environment.installs
        lowering = [place for place, each in enumerate(installs) if _asks_for_numpy_1(each)]
        if not lowering or lowering[-1] == 0:
            continue
        last = lowering[-1]
        if may_bring(line for each in installs[last + 1 :] for line in each.lines) & {"numpy", UNREAD}:
            # That may bring NumPy 2 back.
            continue
        if UNREAD in may_bring(installs[last].with_dependencies):
            # That may take older releases of them all.
            continue
        for row in machine.catalog.section("notes/outgrown")["need_numpy_2"]["rows"]:
            if _is_left_behind(row, installs[: last + 1], machine, environment):
                name, first = row["package"], row["from"]
                what = (
                    f"This step goes back to NumPy 1, after an earlier one took {name} {first} or later, "
                    f"which then cannot be imported: {row['error']}."
                )
                remedy = f"Add '{name}<{first}' to this step, or bound NumPy in each earlier one."
                yield RiskyStep(what, remedy, installs[last].origin, matters=False)


def _asks_for_numpy_1(install: Install) -> bool:
    has_numpy_1 = any(each.name == "numpy" and each.release < (2,) for each in install.packages_after)
    return has_numpy_1 and any(each.name == "numpy" and each.has_upper_bound for each in install.lines)


def _is_left_behind(
    row: Json, installs: Sequence[Install], machine: Machine, environment: Environment
) -> bool:
    """An install that needs the package and NumPy 1 takes a release that suits both."""
    name = row["package"]
    bringing = [each for each in installs if name in may_bring(each.with_dependencies)]
    lines = [line for each in bringing for line in each.lines]
    if name not in may_bring(lines, in_any_release=False):
        return False
    packages = tuple(each for each in bringing[-1].packages_after if each.name != "numpy")
    releases = Releases(machine, Stack(python=environment.python, packages=packages), lines)
    is_newest = releases.reaches(name, row["from"], parse_version(row["python"]))
    return is_newest and releases.reaches("numpy", "2", FIRST_PYTHON_OF_NUMPY_2)
