"""Which GPUs a CMake project compiles for, as far as its plain settings and tests tell."""

import re
from collections.abc import Mapping

from imagegen.model.origin import Origin
from imagegen.read.machine.files import File, Files, absolute
from imagegen.read.machine.unknown import UNKNOWN

ARCHITECTURES = "CMAKE_CUDA_ARCHITECTURES"
# What CMake takes from nvcc when CUDA is enabled and nobody has named a list.
COMPILERS_DEFAULT = "default"

_COMMENT = re.compile(r"(?m)#.*")
_STATEMENT = re.compile(r"(?m)^[ \t]*(\w+)[ \t]*\(((?:[^()]|\([^()]{0,200}\)){0,4000})\)")
_VARIABLE = re.compile(r"\$(?:ENV)?\{(\w+)\}")
_TARGETS_IN_FLAGS = re.compile(r"(sm|compute)_[0-9$]|-arch\b|(?i:select_nvcc_arch)")
_FALSE = ("", "0", "OFF", "NO", "FALSE", "N")
_BLOCKS = ("if", "foreach", "while", "function", "macro")
_FETCHES = ("fetchcontent_makeavailable", "externalproject_add", "cpmaddpackage")
_DEEPEST = 8


class CMakeProject:
    def __init__(self, files: Files, settings: Mapping[str, str]) -> None:
        """`settings` are the command's -D options."""
        self._files = files
        self._variables = dict(settings)
        # Whether each enclosing block runs, or None where only CMake can tell.
        self._blocks: list[bool | None] = []
        self._of_targets: set[str] = set()
        # The line that decides the list, if the command does not.
        self.origin: Origin | None = None
        # Files that give nvcc flags of their own for the targets.
        self.with_flags: list[File] = []
        self.mentions_cuda = False
        # False once a part is out of reach, or chooses targets by itself as libtorch does.
        self.is_whole = True

    @property
    def architectures(self) -> str | None:
        """None if CUDA is never enabled. It holds UNKNOWN where it is computed."""
        if len(self._of_targets) > 1:
            return UNKNOWN
        return next(iter(self._of_targets), self._variables.get(ARCHITECTURES))

    def read(self, path: str, folder: str, depth: int = 0) -> None:
        file = self._files.find(path)
        if not isinstance(file, File) or file.is_large or depth > _DEEPEST:
            self.is_whole = False
            return
        text = _COMMENT.sub("", file.text())
        self._files.budget.spend(characters=len(text))
        self.mentions_cuda |= bool(re.search(r"(?i)cuda|nvcc|\.cu\b", text))
        self._variables.setdefault("CMAKE_SOURCE_DIR", folder)
        self._variables.setdefault("PROJECT_SOURCE_DIR", folder)
        outer_blocks = list(self._blocks)
        line, position = 1, 0
        for statement in _STATEMENT.finditer(text):
            line += text.count("\n", position, statement.start())
            position = statement.start()
            self._variables["CMAKE_CURRENT_SOURCE_DIR"] = folder
            name, words = statement[1].lower(), self._words(statement[2])
            if self._follow_blocks(name, words) or False in self._blocks or not words:
                continue
            if name != "message" and _TARGETS_IN_FLAGS.search(statement[2]) and file not in self.with_flags:
                self.with_flags.append(file)
            self._follow_settings(name, words, file.origin(line))
            self._follow_parts(name, words, folder, depth)
        self._blocks = outer_blocks

    def _words(self, arguments: str) -> list[str]:
        def value(match: re.Match[str]) -> str:
            found = self._variables.get(match[1], UNKNOWN)
            self._files.budget.spend(0, len(found))
            return found

        return _VARIABLE.sub(value, arguments).replace('"', " ").split()

    def _follow_blocks(self, name: str, words: list[str]) -> bool:
        if name in _BLOCKS:
            self._blocks.append(self._holds(words) if name == "if" else None)
        elif name in ("else", "elseif") and self._blocks:
            # A branch after an elseif is not followed.
            taken = self._blocks.pop()
            self._blocks.append(not taken if taken or (taken is False and name == "else") else None)
        elif name.removeprefix("end") in _BLOCKS and self._blocks:
            self._blocks.pop()
        else:
            return False
        return True

    def _holds(self, words: list[str]) -> bool | None:
        """Only a test of one variable is decided."""
        is_negated = words[:1] == ["NOT"]
        *operators, name = words[is_negated:] or [""]
        value = self._variables.get(name, None if name == ARCHITECTURES else UNKNOWN)
        if operators not in ([], ["DEFINED"]) or UNKNOWN in (value or ""):
            return None
        holds = value is not None and (bool(operators) or value.upper() not in _FALSE)
        return holds != is_negated

    def _follow_settings(self, name: str, words: list[str], origin: Origin) -> None:
        is_certain = None not in self._blocks
        if name in ("project", "enable_language") and "CUDA" in words:
            self._variables.setdefault(ARCHITECTURES, COMPILERS_DEFAULT)
        elif name == "option":
            self._variables.setdefault(words[0], words[-1] if words[-1] in ("ON", "OFF") else UNKNOWN)
        elif name == "set":
            variable, *values = words
            if "CACHE" in values and "FORCE" not in values and variable in self._variables:
                return
            values = values[: values.index("CACHE")] if "CACHE" in values else values
            self._variables[variable] = ";".join(values) if is_certain else UNKNOWN
            self.origin = origin if variable == ARCHITECTURES else self.origin
        elif name in ("list", "string", "unset") and ARCHITECTURES in words:
            self._variables[ARCHITECTURES] = UNKNOWN
        elif name in ("set_property", "set_target_properties") and "CUDA_ARCHITECTURES" in words:
            after = " ".join(words[words.index("CUDA_ARCHITECTURES") + 1 :])
            listed = re.split(r" [A-Z]", after, maxsplit=1)[0].replace(" ", ";")
            self._of_targets.add(listed if is_certain else UNKNOWN)
            self.origin = origin

    def _follow_parts(self, name: str, words: list[str], folder: str, depth: int) -> None:
        if name == "add_subdirectory":
            inner = absolute(words[0], folder)
            self.read(absolute("CMakeLists.txt", inner), inner, depth + 1)
        elif name == "include":
            # A bare name is one of CMake's own modules, unless the project has it in the usual place.
            is_module = not words[0].endswith((".cmake", ".txt"))
            path = absolute(f"cmake/{words[0]}.cmake" if is_module else words[0], folder)
            if not is_module or isinstance(self._files.find(path), File):
                self.read(path, folder, depth + 1)
        elif name in _FETCHES or (name == "find_package" and words[0] in ("Torch", "Kokkos")):
            self.is_whole = False
