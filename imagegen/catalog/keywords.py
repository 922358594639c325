"""The keyword arguments that a function or a class once took, and that all later releases refuse."""

from fnmatch import fnmatchcase
from functools import cache

from imagegen.catalog.removed import Removal, modules_with_removals
from imagegen.catalog.storage import read_section, sections_in
from imagegen.model.findings import Json
from imagegen.model.versions import parse_version

FOLDER = "packages/keywords"
SETTINGS = "transformers.TrainingArguments"
_TRLS_SETTINGS = ("SFT", "DPO", "GRPO", "Reward", "KTO", "ORPO", "CPO", "RLOO")


def names_a_recorded_module(text: str) -> bool:
    """A quick test that spares most files a closer look."""
    return any(module in text for module in sections_in(FOLDER) | modules_with_removals())


def _recorded_module(dotted_name: str) -> str | None:
    """The module above that name whose keywords are known, such as `torch` or `pyannote.audio`."""
    parts = dotted_name.split(".")
    for module in (parts[0], ".".join(parts[:2])):
        if module in sections_in(FOLDER):
            return module
    return None


def _takes_the_settings(called: str) -> bool:
    """Whether it is one of trl's classes that take all the keywords of transformers' settings."""
    return called.startswith("trl.") and called.rpartition(".")[2].removesuffix("Config") in _TRLS_SETTINGS


def keyword_removal(called: str, keyword: str) -> Removal | None:
    """Its name begins with the package that removed it, such as `transformers.Trainer(tokenizer=)`."""
    for owner in (called, SETTINGS) if _takes_the_settings(called) else (called,):
        if removal := _read_from_source(owner, keyword) or _seen_to_fail(owner, keyword):
            return removal
    return None


def _read_from_source(called: str, keyword: str) -> Removal | None:
    module = _recorded_module(called)
    return _removals(module).get(f"{called}({keyword}=)") if module else None


@cache
def _removals(module: str) -> dict[str, Removal]:
    """By their names. An entry is such as `Trainer(gpus,tpu_cores)`."""
    removals = {}
    for release, row in read_section(f"{FOLDER}/{module}").items():
        python = parse_version(row["python"])
        for entry in row["names"].split():
            called, _, keywords = entry.removesuffix(")").partition("(")
            for keyword in keywords.split(","):
                name = f"{module}.{called}({keyword}=)"
                removals[name] = Removal(name, release, python)
    return removals


def _seen_to_fail(called: str, keyword: str) -> Removal | None:
    """These take any keyword, and fail further on."""
    for row in _passed_on():
        if keyword in row["keywords"] and any(fnmatchcase(called, each) for each in row["calls"]):
            return Removal(f"{called}({keyword}=)", row["from"], parse_version(row["python"]))
    return None


@cache
def _passed_on() -> list[Json]:
    return list(read_section("notes/passed_on")["rows"])
