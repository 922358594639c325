"""CUDA programs with no build file. Each gets an nvcc line, with the flags that its author wrote down."""

import os
import re
import shlex
from collections import Counter
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from imagegen.files.text import MEGABYTE
from imagegen.matrix.scaffold.code import COMPILED, IN_A_KERNEL, Code
from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.folders import files_ending, text_of
from imagegen.matrix.scaffold.libraries import flags_for, for_building, origin_of
from imagegen.matrix.scaffold.programs import Linker, Program

MOST_PROGRAMS = 60
_NOTES = (".md", ".txt", ".rst", "README", ".sh", ".bat", ".slurm", "akefile")
# Only these carry over from a README. Others choose a GPU, name the author's folders or help to debug.
_KEPT_FLAG = re.compile(
    r"-O[0-3]|--?std=c\+\+\d\d|-D\w+(?:=[\w.]+)?|-l(?!ineinfo|ib$|ink$)[\w+-]+|--?use_fast_math|--?rdc=true"
    r"|--?(?:expt-)?extended-lambda|--?expt-relaxed-constexpr|--?fmad=\w+|--?maxrregcount=\d+"
    r"|-Xcompiler=-(?:fopenmp|pthread|mavx2?|mfma|maes|msse[\d.]+)"
)
# What the code may use, and the flag that it then needs.
_NEEDED_FLAGS = (
    (r"\[[=&\w, *]{0,80}\]\s*(?:__host__\s+)?__device__", "--extended-lambda"),
    (r"<(?:concepts|span|ranges|numbers|bit|format|barrier)>", "-std=c++20"),
    (r"\bcu(?:Init|ModuleLoad\w*|DeviceGet\w*|MemAlloc|GetErrorString|TensorMapEncode\w+) *\(", "-lcuda"),
    (r"\bcurand(?:CreateGenerator)", "-lcurand"),
    (
        rf"\bextern +__(?:device|constant)__|{IN_A_KERNEL}<<<",
        "-rdc=true",
    ),
)
_CUDA_SWITCH = re.compile(r"# *if(?:def +| +defined *\(?)((?:HAVE|HAS|USE|WITH|ENABLE)_(?:CUDA|GPU))\b")
_DEVICE_DECLARATION = r"__device__[^;{}=]{0,300}\)\s*(?:const\s*)?;"


class _Line(NamedTuple):
    """An nvcc command that the author wrote."""

    sources: list[Path]
    output: str
    flags: list[str]


def survey_loose(code: Code, paths: list[Path], draft: Draft) -> list[Path]:
    """Returns the files that are compiled, which are none if no program has CUDA code."""
    linker = Linker(code, paths)
    lines = _written_lines(code) if linker.mains else []
    programs = _with_cuda(code, linker, lines, draft)
    if not programs:
        return []
    mains = [program.sources[0] for program in programs]
    written = {main: _line_for(main, lines) for main in mains}
    names = _names(code.folder, written)
    commands = []
    for program, main in zip(programs, mains, strict=True):
        line = written[main]
        commands.append(_command(code, program, names[main], line.flags if line else []))
        libraries = [flag[2:] for flag in line.flags if flag.startswith("-l")] if line else []
        draft.extend("source.apt", for_building(libraries), "The author's nvcc line links these.", True)
    draft.found(
        "source.build", "command", "There are CUDA programs, and no build file that only builds them."
    )
    draft.guess("source.command", commands, "One line for each main(). Remove those that you do not need.")
    draft.found("source.artifacts", ["auto"], "The shared libraries that they need come along.")
    return list(dict.fromkeys(path for each in programs for path in each.files if path in code.texts))


def _line_for(main: Path, lines: list[_Line]) -> _Line | None:
    return next((line for line in lines if main in line.sources), None)


def _with_cuda(code: Code, linker: Linker, lines: list[_Line], draft: Draft) -> list[Program]:
    programs, left_out = [], {}
    mains = sorted(linker.mains, key=lambda path: path.suffix != ".cu")
    for main in mains[:MOST_PROGRAMS]:
        line = _line_for(main, lines)
        program = linker.program(main, line.sources if line else [])
        if not any(path.suffix == ".cu" for path in program.files):
            continue
        absent = [
            name
            for path in program.files
            for name in code.certain_includes(path)
            if origin_of(name) and not code.find(name, path)
        ]
        if absent:
            left_out[program.sources[0].relative_to(code.folder).as_posix()] = (program, absent[0])
        else:
            programs.append(program)
    if not programs:
        return [program for program, _ in left_out.values()]
    if left_out:
        listed = ", ".join(f"{name} ({header})" for name, (_, header) in islice(left_out.items(), 8))
        draft.remarks.append(f"Programs that include a header which is not here are left out: {listed}.")
    if len(mains) > MOST_PROGRAMS:
        draft.remarks.append(
            f"Only {MOST_PROGRAMS} of {len(mains)} programs are built. Add others to `source.command`."
        )
    return programs


def _written_lines(code: Code) -> list[_Line]:
    paths = islice(files_ending(code.folder, *_NOTES), 200)
    notes = {path: _with_variables(text_of(path)[:MEGABYTE]) for path in paths}
    lines = []
    for path, text in notes.items():
        for command in re.findall(r"\bnvcc +([^\n`;&|#]{1,2000})", text.replace("\\\n", " ")):
            words = re.sub(
                r"(-std|-rdc|-Xcompiler|-maxrregcount) +", r"\1=", re.sub("[\"']", "", command)
            ).split()
            named = [path.parent / word for word in words if word.endswith(COMPILED)]
            sources = [code.find(os.path.relpath(each, path.parent), path) for each in named]
            output = next((word for flag, word in pairwise(words) if flag == "-o"), "")
            if not {"-c", "-dc", "-ptx", "--ptx", "-cubin", "-shared", "--shared"} & set(words):
                flags = [word for word in words if _KEPT_FLAG.fullmatch(word)]
                lines.append(_Line([each for each in sources if each], Path(output).stem, flags))
    return lines


def _with_variables(script: str) -> str:
    values = dict(re.findall(r"(?m)^(\w+) *[:?]?= *(.{1,300})$", script))
    return re.sub(r"\$[({]?(\w+)[)}]?", lambda name: values.get(name[1], name[0]), script)


def _names(root: Path, written: dict[Path, _Line | None]) -> dict[Path, str]:
    """The author's name for each program, or its file's. Those that clash are named after their paths."""
    names = {}
    for main, line in written.items():
        is_named = line and re.fullmatch(r"[\w-]{2,}", line.output)
        names[main] = line.output if line and is_named else main.stem
    for with_suffix in (False, True):
        counts = Counter(names.values())
        for main, name in names.items():
            if counts[name] > 1:
                names[main] = (main if with_suffix else main.with_suffix("")).relative_to(root).as_posix()
    return {main: re.sub(r"[^\w.]+", "-", name) for main, name in names.items()}


def _cuda_switches(code: Code, files: list[Path]) -> list[str]:
    """Without them, such a program is built for the CPU."""
    text = "\n".join(code.texts[path] for path in files)
    names = dict.fromkeys(_CUDA_SWITCH.findall(text))
    return [f"-D{name}" for name in names if not re.search(rf"# *define +{name}\b", text)]


def _command(code: Code, program: Program, name: str, written: list[str]) -> str:
    def word(path: Path) -> str:
        relative = path.relative_to(code.folder).as_posix()
        return shlex.quote(f"./{relative}" if relative.startswith("-") else relative)

    files = [path for path in program.files if path in code.texts]
    # Thrust and CUB have outgrown the older standards, and nvcc's default is C++17.
    flags = [flag for flag in written if not re.search(r"std=c\+\+(?:03|1[147])", flag)]
    needed = [flag for pattern, flag in _NEEDED_FLAGS if code.has(pattern, files)]
    if sum(path.suffix == ".cu" for path in program.sources) > 1 and code.has(_DEVICE_DECLARATION, files):
        needed.append("-rdc=true")
    if not any(flag.startswith("-O") for flag in flags):
        flags.insert(0, "-O3")
    needed += [] if written else _cuda_switches(code, files)
    host_files = [path for path in program.sources if path.suffix != ".cu"]
    if code.has(r"<<<|__global__[^;]{0,500}\{", host_files):
        needed.append("-x cu")
    flags = list(dict.fromkeys([*flags, *needed, *flags_for(code.outside_headers(files))]))
    folders = [f"-I{word(folder)}" for folder in program.include_folders]
    output = f"-o $PREFIX/bin/{shlex.quote(name)}"
    return " ".join(["nvcc $NVCC_GENCODE", *folders, *map(word, program.sources), *flags, output])
