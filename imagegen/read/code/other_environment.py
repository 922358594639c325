"""A program that is started with one Python, while its framework was installed for another."""

from collections.abc import Iterator

from imagegen.model.package import FRAMEWORKS
from imagegen.model.steps import RiskyStep
from imagegen.read.code.loading import Loading
from imagegen.read.machine.machine import Machine


def environment_faults(loading: Loading, machine: Machine) -> Iterator[RiskyStep]:
    started_in = {script.environment for script in machine.scripts}
    if started_in != {""} or machine.base_is_unknown or machine.omissions.has_unread_steps:
        return
    system = machine.environments.system
    at_hand = {each.name for each in system.packages}
    for imported in loading.from_outside:
        if imported.top not in FRAMEWORKS or any(name.startswith(imported.top) for name in at_hand):
            continue
        for other in machine.environments:
            if any(each.name == imported.top for each in other.packages):
                place, remedy = other.prefix, f"Add ENV PATH={other.prefix}/bin:$PATH."
                if other.may_lie_elsewhere:
                    place, remedy = "the project's venv", "Start it with `poetry run` or `pipenv run`."
                what = f"{imported.top} is in {place}, and the start command runs the system's Python."
                yield RiskyStep(what, remedy, imported.origin, matters=False)
                return
