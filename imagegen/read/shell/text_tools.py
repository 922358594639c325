"""The tools with which scripts work out a version or edit a requirements file.

Each knows the common uses, and answers UNKNOWN for the rest.
"""

import re

from imagegen.model.versions import dotted
from imagegen.read.machine.files import File, Unread
from imagegen.read.machine.unknown import UNKNOWN
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import DONE, NO_ANSWER, NOT_FOLLOWED, Command, Program, Result, Status
from imagegen.read.shell.conditions import simple_pattern
from imagegen.read.shell.git import note_edit
from imagegen.read.shell.redirects import write

_LONGEST_MATCHED_LINE = 300


def _text_of(command: Command, names: list[str]) -> str:
    """The named files, or else standard input."""
    if not names or names == ["-"]:
        return command.input.text() if command.input else UNKNOWN
    entries = [command.machine.files.find(path) for name in names for path in command.paths(name)]
    text = "".join(
        entry.text() if isinstance(entry, File) and not entry.is_large else UNKNOWN for entry in entries
    )
    command.machine.budget.spend(characters=len(text))
    return text


def _lines(lines: list[str]) -> Result:
    return Result(output="".join(line + "\n" for line in lines))


def _unescaped(text: str) -> str:
    return text.replace("\\n", "\n").replace("\\t", "\t")


def _echo(command: Command) -> Result:
    words = command.arguments
    switches = words[0] if words and re.fullmatch(r"-[neE]+", words[0]) else ""
    text = _unescaped(" ".join(words[1:] if switches else words))
    return Result(output=text if "n" in switches else text + "\n")


def _printf(command: Command) -> Result:
    form, *values = command.arguments or [""]
    pieces = re.split(r"%[sbd]", _unescaped(form))
    if any("%" in piece for piece in pieces) or form.startswith("-v"):
        return NOT_FOLLOWED
    slots = len(pieces) - 1
    output = []
    for start in range(0, max(len(values), 1), slots) if slots else [0]:
        filled = [*values[start : start + slots], *[""] * len(pieces)]
        command.machine.budget.spend(characters=len(form))
        output += [piece + value for piece, value in zip(pieces, filled, strict=False)]
    return Result(output="".join(output))


def _cat(command: Command) -> Result:
    return Result(output=_text_of(command, Arguments(command.arguments).operands))


def _tee(command: Command) -> Result:
    arguments, text = Arguments(command.arguments), _text_of(command, [])
    start = command.input.start if command.input else command.origin
    for name in arguments.operands:
        write(command.machine.files, command.path(name), File(start, text), arguments.has("-a"))
    return Result(output=text)


def _tr(command: Command) -> Result:
    arguments, text = Arguments(command.arguments), _text_of(command, [])
    sets = [_unescaped(each).replace("\\r", "\r") for each in arguments.operands]
    if sets in (["[:upper:]", "[:lower:]"], ["A-Z", "a-z"]):
        return Result(output=text.lower())
    if not all(sets) or any(re.search(r".-.|\[:|\\", each) for each in sets) or arguments.has("-c", "-s"):
        return NOT_FOLLOWED
    if arguments.has("-d") and len(sets) == 1:
        return Result(output=text.translate(str.maketrans("", "", sets[0])))
    if len(sets) != 2:
        return NOT_FOLLOWED
    replacements = sets[1].ljust(len(sets[0]), sets[1][-1])[: len(sets[0])]
    return Result(output=text.translate(str.maketrans(sets[0], replacements)))


def _cut(command: Command) -> Result:
    arguments = Arguments(command.arguments, "-d -f -c")
    text, delimiter = _text_of(command, arguments.operands), arguments.value("-d") or "\t"
    spans: list[slice] = []
    for span in arguments.listed("-f", "-c"):
        match = re.fullmatch(r"([1-9][0-9]?)?(-)?([0-9]{1,2})?", span)
        if not match or UNKNOWN in text or len(spans) > 9:
            return NOT_FOLLOWED
        first = int(match[1] or 1)
        spans.append(slice(first - 1, int(match[3] or 999) if match[2] else first))
    lines = []
    for line in text.splitlines():
        if arguments.has("-c"):
            lines.append("".join(line[span] for span in spans))
        else:
            lines.append(delimiter.join(field for span in spans for field in line.split(delimiter)[span]))
    return _lines(lines)


def _pattern(text: str, extended: bool, ignore_case: bool = False) -> re.Pattern[str] | None:
    text = text.replace("[[:space:]]", r"\s").replace("[[:digit:]]", r"\d")
    if not extended:
        # In a basic expression these are plain, and special only after a backslash.
        text = re.sub(r"(\\?)([(){}|+?])", lambda match: match[2] if match[1] else "\\" + match[2], text)
    pattern = simple_pattern(text)
    return re.compile(text, re.IGNORECASE) if pattern and ignore_case else pattern


def _grep(command: Command) -> Result:
    arguments = Arguments(command.arguments, "-e -m -A -B -C -f")
    given = arguments.values("-e")
    text = _text_of(command, arguments.operands if given else arguments.operands[1:])
    extended = arguments.has("-E", "-P") or command.name == "egrep"
    patterns = []
    for each in given or arguments.operands[:1]:
        pattern = _pattern(re.escape(each) if arguments.has("-F") else each, extended, arguments.has("-i"))
        if not pattern or UNKNOWN in text or arguments.has("-o", "-c", "-f", "-r", "-A", "-B", "-C"):
            return NO_ANSWER
        form = "^(?:{})$" if arguments.has("-x") else r"(?<!\w)(?:{})(?!\w)" if arguments.has("-w") else "{}"
        patterns.append(re.compile(form.format(pattern.pattern), pattern.flags))
    command.machine.budget.spend(text.count("\n") * len(patterns) / 20)
    kept = []
    for line in text.splitlines():
        if any(pattern.search(line[:_LONGEST_MATCHED_LINE]) for pattern in patterns) != arguments.has("-v"):
            kept.append(line)
    return Result(Status.of(bool(kept)), "" if arguments.has("-q") else _lines(kept).output)


def _sed(command: Command) -> Result:
    arguments = Arguments(command.arguments, "-e")
    given = arguments.values("-e")
    edits, names = given or arguments.operands[:1], arguments.operands if given else arguments.operands[1:]
    extended = arguments.has("-E", "-r")
    if not arguments.has("-i", "--in-place"):
        edited = None if arguments.has("-n") else _edited(command, _text_of(command, names), edits, extended)
        return NOT_FOLLOWED if edited is None else Result(output=edited)
    for path in (path for name in names for path in command.paths(name)):
        note_edit(command, path)
        entry = command.machine.files.find(path)
        if not isinstance(entry, File) or entry.is_large:
            continue
        edited = _edited(command, entry.text(), edits, extended)
        if edited is not None:
            command.machine.files.place(path, entry._replace(content=edited))
        else:
            forget_lists(command, [path])
    return DONE


def forget_lists(command: Command, names: list[str]) -> None:
    """For an edit that is not followed. A list that it changes is no longer what was read."""
    files = command.machine.files
    for path in (path for name in names if name.endswith((".txt", ".in")) for path in command.paths(name)):
        if isinstance(files.find(path), File):
            files.place(path, Unread(f"is changed by {command}, which was not followed"))


def _perl(command: Command) -> Result:
    if any(re.match(r"-[0-9lnpw]*i", word) for word in command.arguments):
        forget_lists(command, command.arguments)
    return NOT_FOLLOWED


def _edited(command: Command, text: str, edits: list[str], extended: bool) -> str | None:
    """`s/old/new/` and `/old/d`. A deleted line is left empty, so that the others keep their numbers."""
    lines = text.split("\n")
    for edit in filter(None, (part.strip() for each in edits for part in each.split(";"))):
        command.machine.budget.spend(len(lines) / 20, sum(map(len, lines)))
        substitution = (
            re.split(rf"(?<!\\){re.escape(edit[1])}", edit[2:]) if edit[0] == "s" and edit[1:] else []
        )
        if deletion := re.fullmatch(r"/(.+)/(I?) ?d", edit):
            old, new, flags = deletion[1], None, deletion[2]
        elif len(substitution) == 3:
            old, new, flags = substitution
        else:
            return None
        pattern = _pattern(old, extended, "i" in flags.lower())
        if not pattern or UNKNOWN in text:
            return None
        try:
            lines = [_edited_line(line, pattern, new, "g" in flags) for line in lines]
        except (re.error, IndexError):
            return None
    return "\n".join(lines)


def _edited_line(line: str, pattern: re.Pattern[str], new: str | None, everywhere: bool) -> str:
    if len(line) > _LONGEST_MATCHED_LINE or not pattern.search(line):
        return line
    if new is None:
        return ""
    template = re.sub(r"\\([^\w\\])|&", lambda match: match[1] or r"\g<0>", new[:_LONGEST_MATCHED_LINE])
    return pattern.sub(template, line, count=0 if everywhere else 1)


def _head(command: Command) -> Result:
    match = re.fullmatch(r"-n? ?([0-9]{1,4})", " ".join(command.arguments))
    text = _text_of(command, [])
    return _lines(text.splitlines()[: int(match[1])]) if match and UNKNOWN not in text else NOT_FOLLOWED


def _sort(command: Command) -> Result:
    text = _text_of(command, Arguments(command.arguments).operands)
    options = {word for word in command.arguments if word.startswith("-")}
    forget_lists(command, Arguments(command.arguments, "-o").values("-o"))
    if UNKNOWN in text or options - {"-u"}:
        return NOT_FOLLOWED
    return _lines(sorted(set(text.splitlines()) if options else text.splitlines()))


def _awk(command: Command) -> Result:
    """Only `{print $1 $2}` and the like."""
    arguments = Arguments(command.arguments, "-F")
    if "inplace" in command.arguments:
        forget_lists(command, command.arguments)
    text = _text_of(command, arguments.operands[1:])
    match = re.fullmatch(r'\{ ?print((?: ?(?:\$[1-9]|"[^"]*")){1,9}) ?\}', arguments.action)
    separator = arguments.value("-F") or None
    if not match or UNKNOWN in text or len(separator or "") > 1:
        return NOT_FOLLOWED
    parts = re.findall(r'\$([1-9])|"([^"]*)"', match[1])
    lines = []
    for line in text.splitlines():
        fields = [*line.split(separator), *[""] * 9]
        lines.append("".join(fields[int(number) - 1] if number else literal for number, literal in parts))
    return _lines(lines)


def _architecture(command: Command) -> Result:
    platform = command.machine.options.platform
    if command.name == "arch" or command.arguments in (["-m"], ["-p"], ["-i"]):
        return _lines([{"amd64": "x86_64", "arm64": "aarch64"}.get(platform, platform)])
    return _lines(["Linux"]) if command.arguments in ([], ["-s"]) else NOT_FOLLOWED


def _dpkg(command: Command) -> Result:
    if command.arguments == ["--print-architecture"]:
        return _lines([command.machine.options.platform])
    return NOT_FOLLOWED if "-i" in command.arguments else NO_ANSWER


def nvcc_version(command: Command) -> Result:
    cuda = command.machine.nvcc
    return (
        _lines([f"Cuda compilation tools, release {dotted(cuda[:2])}, V{dotted(cuda)}"])
        if cuda
        else NO_ANSWER
    )


TEXT_TOOLS: dict[str, Program] = {
    "arch": _architecture,
    "awk": _awk,
    "cat": _cat,
    "cut": _cut,
    "dpkg": _dpkg,
    "echo": _echo,
    "egrep": _grep,
    "grep": _grep,
    "head": _head,
    "perl": _perl,
    "printf": _printf,
    "sed": _sed,
    "sort": _sort,
    "tee": _tee,
    "tr": _tr,
    "uname": _architecture,
}
