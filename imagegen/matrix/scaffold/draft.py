"""A matrix in the making, with the reason for each of its settings."""

import json
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from imagegen.matrix.scaffold.wishes import Wish
from imagegen.matrix.schema import FORMAT_VERSION
from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version

_WHY_EXTENSION = "It is a package of its own inside the project, so pip builds it too."


class Setting(NamedTuple):
    # With a dot for a key inside `source` or `matrix`: source.build.
    key: str
    value: object
    # A sentence.
    why: str
    is_guess: bool = False


class Command(NamedTuple):
    """A `source` that is a few lines of shell."""

    lines: tuple[str, ...]
    why: str
    pip: tuple[str, ...] = ()
    apt: tuple[str, ...] = ()


@dataclass
class Draft:
    settings: dict[str, Setting] = field(default_factory=dict)
    # What the project asks pip for. Empty where a lock decides.
    requirements: list[Requirement] = field(default_factory=list)
    # The packages that the project's own files name.
    listed_names: set[str] = field(default_factory=set)
    # Those of them that come from a repository or a wheel's address, with that address.
    from_addresses: dict[str, str] = field(default_factory=dict)
    # Packages that the project names, and that PyPI does not serve.
    unavailable: list[str] = field(default_factory=list)
    # The text of a lock or an environment file, whose tool installs the folders that it names.
    installed_by: str = ""
    # Frameworks that were taken out of a list, since the matrix has a key for them.
    framework_lines: list[Wish] = field(default_factory=list)
    # A bound that keeps the torch of that file.
    present_torch: Requirement | None = None
    # What only the instructions or the imports ask for.
    unlisted: list[Wish] = field(default_factory=list)
    # Packages that are built from source, and the steps before and after the project's own.
    late_wishes: list[Wish] = field(default_factory=list)
    first_command: Command | None = None
    last_command: Command | None = None
    # Imported modules for which no package is known, with the names that the code takes from each.
    unknown_imports: dict[str, set[str]] = field(default_factory=dict)
    # The catalog's names for what is compiled here, such as cutlass.
    projects: list[str] = field(default_factory=list)
    compiles: bool = False
    # The code has Triton compile kernels as it runs.
    needs_c_compiler: bool = False
    # Its build takes one SM, so each gets an image of its own.
    takes_one_sm: bool = False
    pythons: str = ""
    # A framework that the code needs, and that no file lists.
    imported_frameworks: list[str] = field(default_factory=list)
    # The toolkit of the repository's Dockerfile, and the one that suits the chosen packages.
    preferred_toolkit: Version | None = None
    picked_toolkit: Version | None = None
    # The only SMs that the chosen PyTorch builds extensions for. Empty if there is no such limit.
    framework_sms: frozenset[int] = frozenset()
    why_toolkit: str = "The repository's Dockerfile uses it."
    # The framework's release and the Python in the repository's Dockerfile or README.
    preferred_releases: list[Requirement] = field(default_factory=list)
    preferred_python: Version | None = None
    # When its Python code last changed, such as 2024-03.
    month: str | None = None
    # Packages in folders of their own, and whether each needs `replace_targets`.
    extensions: dict[str, bool] = field(default_factory=dict)
    # There are scripts that installing the package would leave behind.
    also_copies: bool = False
    # Optional parts that bring the GPU code, of which one has to be chosen.
    alternatives: list[Setting] = field(default_factory=list)
    # Sentences on what the user should look at, where no setting can help.
    remarks: list[str] = field(default_factory=list)

    def found(self, key: str, value: object, why: str) -> None:
        self.settings[key] = Setting(key, value, why)

    def guess(self, key: str, value: object, why: str) -> None:
        self.settings[key] = Setting(key, value, why, is_guess=True)

    def extend(self, key: str, items: list[str], why: str, is_guess: bool = False) -> None:
        """Add to a list that several findings share."""
        earlier = self.settings.get(key) or Setting(key, [], "")
        present = earlier.value if isinstance(earlier.value, list) else []
        if new := [item for item in dict.fromkeys(items) if item not in present]:
            reasons = earlier.why if why in earlier.why else f"{earlier.why} {why}".strip()
            self.settings[key] = Setting(key, [*present, *new], reasons, earlier.is_guess or is_guess)

    def add_build_argument(self, name: str, value: str, why: str) -> None:
        self._merge("build_args", {name: value}, why)

    def add_variables(self, variables: dict[str, str], why: str) -> None:
        self._merge("env", variables, why)

    def _merge(self, key: str, entries: dict[str, str], why: str) -> None:
        earlier = self.settings.get(key) or Setting(key, {}, "")
        present = earlier.value if isinstance(earlier.value, dict) else {}
        self.guess(key, present | entries, f"{earlier.why} {why}".strip())

    def drop(self, key: str, items: list[str]) -> None:
        setting = self.settings.get(key)
        if setting and isinstance(setting.value, list):
            self.settings[key] = setting._replace(value=[each for each in setting.value if each not in items])

    def value(self, key: str) -> object:
        return self.settings[key].value if key in self.settings else None

    def text(self) -> str:
        lines = ["# Next: `imagegen generate`, then `imagegen build --all`.", f"version: {FORMAT_VERSION}"]
        lines += [f"# To look at: {_one_line(remark)}" for remark in self.remarks]
        lines += self._section("", "")
        if self.value("source.build"):
            lines += ["source:", *self._sources()]
        lines += ["matrix:", *self._section("matrix", "  ")]
        return "\n".join(lines) + "\n"

    def every_setting(self) -> list[Setting]:
        extensions = [Setting("source.path", path, _WHY_EXTENSION, is_guess=True) for path in self.extensions]
        commands = filter(None, (self.first_command, self.last_command))
        steps = [
            Setting("source.command", "\n".join(each.lines), each.why, is_guess=True) for each in commands
        ]
        return [*self.settings.values(), *extensions, *steps]

    def _section(self, name: str, indent: str) -> list[str]:
        lines = []
        for setting in self.settings.values():
            section, _, key = setting.key.rpartition(".")
            if section == name:
                lines.append(f"{indent}# {'GUESS: ' if setting.is_guess else ''}{_one_line(setting.why)}")
                lines += _entry(key, setting.value, indent)
        return lines

    def _sources(self) -> list[str]:
        if not (self.also_copies or self.extensions or self.first_command or self.last_command):
            return self._section("source", "  ")
        lines = _command_lines(self.first_command)
        if self.also_copies:
            lines += ["  # Installing the package leaves its scripts out.", "  - build: copy"]
            if path := self.value("source.path"):
                lines += _entry("path", path, "    ")
        comment, first, *others = self._section("source", "    ")
        lines += [f"  {comment.strip()}", f"  - {first.strip()}", *others]
        for path, replaces_targets in self.extensions.items():
            flag = ", replace_targets: true" if replaces_targets else ""
            lines += [f"  # GUESS: {_WHY_EXTENSION}", f"  - {{build: pip, path: {as_yaml(path)}{flag}}}"]
        return lines + _command_lines(self.last_command)


def _command_lines(command: Command | None) -> list[str]:
    if not command:
        return []
    lines = [f"  # GUESS: {command.why}", "  - build: command"]
    for key, names in (("apt", command.apt), ("pip", command.pip)):
        lines += _entry(key, list(names), "    ") if names else []
    return [*lines, "    command: |", *(f"      {_one_line(line)}" for line in command.lines)]


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _entry(key: str, value: object, indent: str) -> list[str]:
    line = f"{indent}{key}: {as_yaml(value)}"
    if len(line) > 100 and isinstance(value, list):
        return [f"{indent}{key}:", *(f"{indent}  - {as_yaml(item)}" for item in value)]
    return [line]


def as_yaml(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(as_yaml, value))}]"
    is_plain = isinstance(value, str) and re.fullmatch(r"[A-Za-z][\w./=+-]*", value)
    is_keyword = str(value).lower() in ("null", "true", "false", "yes", "no", "on", "off")
    return str(value) if is_plain and not is_keyword else json.dumps(value)
