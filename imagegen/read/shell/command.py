"""A command with its words expanded, as a program receives it."""

import posixpath
from collections.abc import Callable, Mapping
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from imagegen.model.origin import Origin
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.files import File, absolute, glob, has_wildcard, unread_file
from imagegen.read.machine.machine import Machine
from imagegen.read.machine.unknown import UNKNOWN, quoted

if TYPE_CHECKING:
    from imagegen.read.shell.interpreter import Shell


class Status(Enum):
    YES = "it succeeds"
    NO = "it fails"
    UNKNOWN = "it asks something that only a real run can answer"
    LIKELY = "it does something that is not followed, and that a working build does without fail"

    @classmethod
    def of(cls, answer: bool | None) -> "Status":
        return cls.UNKNOWN if answer is None else cls.YES if answer else cls.NO


class Result(NamedTuple):
    status: Status = Status.YES
    output: str = ""


DONE = Result()
NOT_FOLLOWED = Result(Status.LIKELY, UNKNOWN)
NO_ANSWER = Result(Status.UNKNOWN, UNKNOWN)


class Command(NamedTuple):
    words: list[str]
    shell: "Shell"
    # What the program finds in its environment.
    variables: Mapping[str, str]
    folder: str
    origin: Origin
    input: File | None = None
    # The lines of the words that are not on the command's first.
    word_origins: Mapping[str, Origin] | None = None
    # For a Dockerfile's RUN: where continued lines were joined in the script that it hands to its shell.
    joins: tuple[int, ...] = ()

    def __str__(self) -> str:
        return quoted(" ".join(self.words))

    @property
    def name(self) -> str:
        return posixpath.basename(self.words[0])

    @property
    def arguments(self) -> list[str]:
        return self.words[1:]

    @property
    def machine(self) -> Machine:
        return self.shell.machine

    @property
    def environment(self) -> Environment:
        """The Python environment that the program belongs to."""
        return self.environment_of(self.words[0])

    @property
    def surely_counts(self) -> bool:
        """It runs whatever the tests around it say, and its failure stops the build."""
        return self.shell.must_succeed and not self.shell.condition

    @property
    def is_a_sure_step(self) -> bool:
        """It surely counts, and is of a build: not a start command, or a list by itself."""
        return self.machine.is_building and self.surely_counts

    def environment_of(self, program: str) -> Environment:
        return self.machine.environments.of_program(program, self.variables.get("PATH", ""), self.folder)

    def origin_of(self, word: str) -> Origin:
        return (self.word_origins or {}).get(word, self.origin)

    def path(self, word: str) -> str:
        if word == "~" or word.startswith("~/"):
            word = self.variables.get("HOME", "/root") + word[1:]
        return absolute(word, self.folder)

    def paths(self, word: str) -> list[str]:
        """As in the shell, a wildcard that matches nothing stands for itself."""
        path = self.path(word)
        return (glob(self.machine.files, path) if has_wildcard(word) else []) or [path]

    def is_on(self, variable: str) -> bool:
        return self.variables.get(variable, "").lower() in ("1", "true", "yes", "on")

    def report_unread(self, path: str) -> None:
        """A file that decides what this command installs is not to be had."""
        entry = self.machine.files.find(path)
        self.machine.omissions.gaps.append(unread_file(path, entry, self.origin))

    def run_in(self, environment: Environment, words: list[str], variable: str) -> Result:
        """Another program, in an environment that `variable` names: VIRTUAL_ENV or CONDA_PREFIX."""
        if not environment.prefix:
            return self.run(words)
        path = f"{environment.prefix}/bin:{self.variables.get('PATH', '')}"
        return self._replace(variables={**self.variables, "PATH": path, variable: environment.prefix}).run(
            words
        )

    def run(self, words: list[str]) -> Result:
        """Another program, started by this one."""
        return self.shell.programs(self._replace(words=words)) if words else DONE


Program = Callable[[Command], Result]
