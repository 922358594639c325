"""A package's command, or its option, that the installed release no longer has."""

from imagegen.model.stack import Stack
from imagegen.model.versions import parse_version
from imagegen.read.machine.releases import Releases
from imagegen.read.shell.command import NOT_FOLLOWED, Command, Result


def old_command(command: Command) -> Result:
    machine, environment = command.machine, command.environment
    row = machine.catalog.section("notes/changed_uses")["commands"][command.name]
    option = row.get("option", "")
    if (option and option not in command.arguments) or not command.surely_counts:
        return NOT_FOLLOWED
    so_far = Stack(python=environment.python, packages=environment.packages)
    if Releases(machine, so_far).reaches(row["of"], row["from"], parse_version(row["python"])):
        name = f"{command.name} {option}".strip()
        what = f"`{name}` is gone since {row['of']} {row['from']}, and this step has that or a later one."
        machine.omissions.fault(what, row["remedy"], command.origin, is_sure=False)
    return NOT_FOLLOWED
