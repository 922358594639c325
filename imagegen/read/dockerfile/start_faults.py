"""A start command that does not reach the program that it names."""

import posixpath
import re
from collections.abc import Iterator

from imagegen.model.steps import RiskyStep
from imagegen.read.dockerfile.bases import Stage
from imagegen.read.installers.stops.uncopied_list import has_only_copied_files
from imagegen.read.machine.files import File, absolute, folders_above, glob, is_within
from imagegen.read.machine.unknown import quoted

# Their ENTRYPOINT is a server, which takes CMD for its own arguments.
_SERVERS = ("vllm/vllm-openai:", "ollama/ollama:")
_INTERPRETER = re.compile(r"(.*/)?(python[0-9.]*|uvicorn|(ba)?sh)")


def start_faults(stage: Stage) -> Iterator[RiskyStep]:
    words = [*stage.entrypoint, *stage.default_arguments]
    if not words:
        return
    starts_an_interpreter = _INTERPRETER.fullmatch(words[0].partition(" ")[0])
    is_a_command = starts_an_interpreter or words[0] in ("vllm", "ollama") or words[0].endswith(".sh")
    if starts_an_interpreter and " " in words[0]:
        what = f"{quoted(words[0])} is one word here, and no program has that name."
        remedy = "Put each word in quotes of its own, with commas between them."
    elif is_a_command and stage.machine.base.startswith(_SERVERS) and not stage.sets_entrypoint:
        what = f"The base starts its own server, which takes {quoted(words[0])} for an argument."
        remedy = "Add ENTRYPOINT [] to the Dockerfile, or give this command as the entry point."
    elif path := _misplaced_script(stage):
        what = f"The start command runs {quoted(path)}, and that file was copied to {quoted(stage.folder)}."
        remedy = "Correct the path in the start command."
    elif path := _absent_script(stage):
        what = f"The start command runs {quoted(path)}, and the steps put only other programs there."
        remedy = "Correct its name or WORKDIR, or COPY it there."
    else:
        return
    yield RiskyStep(what, remedy, stage.start_origin, matters=False)


def _misplaced_script(stage: Stage) -> str | None:
    machine, path = stage.machine, stage.machine.absent_script
    if not path or machine.base_is_unknown or machine.omissions.matter:
        return None
    namesake = machine.files.find(absolute(posixpath.basename(path), stage.folder))
    return path if isinstance(namesake, File) else None


def _absent_script(stage: Stage) -> str | None:
    """Only beside other programs of the project's, since a folder with none may be mounted later."""
    machine, path = stage.machine, stage.machine.absent_script
    is_known = machine.is_known_throughout or has_only_copied_files(machine)
    if not path or not is_known or machine.omissions.matter:
        return None
    folder = posixpath.dirname(path)
    nearest = next((each for each in folders_above(folder) if machine.files.find(each) is not None), "/")
    is_of_the_base = nearest == "/" and folder != "/"
    if is_of_the_base or not is_within(nearest, stage.folder):
        return None
    for pattern in ("*.py", "*/*.py"):
        for other in glob(machine.files, absolute(pattern, nearest)):
            if isinstance(machine.files.find(other), File):
                return path
    return None
