"""RUN, and the command that a container starts with."""

import re
from collections.abc import Mapping, Sequence

from imagegen.model.origin import Origin
from imagegen.read.code.loading import text_or_nothing
from imagegen.read.dockerfile.bases import Stage
from imagegen.read.dockerfile.syntax import Instruction
from imagegen.read.installers.programs import run_program
from imagegen.read.machine.files import File, absolute
from imagegen.read.machine.unknown import Omissions
from imagegen.read.shell.command import Command
from imagegen.read.shell.interpreter import Shell

_WAITS = re.compile(r"(exec )?[\w/]*(sshd|jupyter|sleep inf|tail -f /dev/null)")


def run(stage: Stage, step: Instruction, origin: Origin) -> None:
    if step.json_words is not None:
        _start(stage, step.json_words, stage.scope, origin)
        return
    script = step.body
    size = len(script.encode(errors="replace"))
    joins = tuple(size - after for after in step.joins_from_end)
    shell: Sequence[str] = stage.shell
    if len(step.heredocs) == 1 and script.startswith("<<") and len(script.replace("<< ", "<<").split()) == 1:
        script, joins = step.heredocs[0].body, ()
        origin = Origin(origin.file, step.heredocs[0].line)
        if script.startswith("#!") and "python" in script.partition("\n")[0]:
            shell = ("python", "-c")
    else:
        script += "".join(f"\n{heredoc.body}{heredoc.marker}" for heredoc in step.heredocs)
    _start(stage, [*shell, script], stage.scope, origin, joins)


def start_words(stage: Stage, step: Instruction, origin: Origin) -> tuple[str, ...]:
    words = step.json_words
    if words is None and re.match(r"\[['\"]", step.body):
        what = f"This {step.name} is not valid JSON, so a shell gets it, and stops at the bracket."
        remedy = "Use double quotes, with a comma between the words and none after the last."
        stage.machine.omissions.fault(what, remedy, origin, is_sure=False)
    return tuple(words) if words is not None else (*stage.shell, step.body)


def starts_a_program(stage: Stage) -> bool:
    """Unlike an image to work in, which starts a shell, only waits, or compiles."""
    text = " ".join([*stage.entrypoint, *stage.default_arguments])
    is_for_work = re.search(r"\b(sleep|tail|sshd|jupyter|c?make|nvcc)\b|\b(ba|z)?sh( -\w+)?$(?<!\.sh)", text)
    return stage.start_origin is not None and bool(text) and not is_for_work and not _script_waits(stage)


def _script_waits(stage: Stage) -> bool:
    """Whether the start script ends by waiting for people, and starts no program on the way."""
    words = " ".join([*stage.entrypoint, *stage.default_arguments]).split()
    if stage.machine.scripts or not words[-1].endswith(".sh"):
        return False
    script = stage.machine.files.find(absolute(words[-1], stage.folder))
    text = text_or_nothing(script) if isinstance(script, File) else ""
    return bool(_WAITS.match(text.strip().rpartition("\n")[2])) and "python" not in text


def start_container(stage: Stage) -> None:
    """A start script can install packages too. It also does much else, so what is unread counts for less."""
    machine = stage.machine
    if not stage.start_origin:
        return
    built, machine.omissions, machine.is_building = machine.omissions, Omissions(), False
    machine.start_origin = stage.start_origin
    compiled = list(machine.compilations)
    words = [*stage.entrypoint, *stage.default_arguments]
    _start(stage, words, stage.inherited | stage.variables, stage.start_origin)
    for gap in machine.omissions.gaps:
        (built.doubts if gap.matters else built.gaps).append(gap)
    for doubt in machine.omissions.doubts:
        (built.gaps if stage.image.cuda else built.doubts).append(
            doubt._replace(matters=not stage.image.cuda)
        )
    # What is compiled at the start is compiled for the GPU that is there.
    machine.omissions, machine.compilations = built, compiled


def _start(
    stage: Stage,
    words: Sequence[str],
    variables: Mapping[str, str],
    origin: Origin,
    joins: tuple[int, ...] = (),
) -> None:
    if words:
        variables = {"HOME": stage.home, **variables}
        shell = Shell(stage.machine, run_program, variables, stage.folder)
        run_program(Command(list(words), shell, variables, stage.folder, origin, joins=joins))
