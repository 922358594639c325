"""Record the keyword arguments that trainers have stopped taking."""

import argparse
import ast
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from imagegen.catalog.removed import KEYWORDS, SETTINGS
from imagegen.catalog.storage import format_section
from imagegen.files.python_source import parse_source
from imagegen.files.text import write_atomically
from imagegen.model.findings import Json
from imagegen.read.wheels.archive import open_wheel
from tools.updaters.options import add_index_options
from tools.updaters.packages.index import Release
from tools.updaters.removed.series import first_of_each_series, row_for

_REQUESTS_AT_ONCE = 8
_FILES = {
    "transformers": {
        "TrainingArguments": "training_args",
        "Seq2SeqTrainingArguments": "training_args_seq2seq",
        "Trainer": "trainer",
        "Seq2SeqTrainer": "trainer_seq2seq",
    },
    "trl": {
        f"{method}{kind}": f"trainer/{method.lower()}_{kind.lower()}"
        for method in ("SFT", "DPO", "GRPO", "Reward")
        for kind in ("Config", "Trainer")
    },
    "pytorch_lightning": {"Trainer": "trainer/trainer"},
}


def keywords_in(source: str, name: str) -> set[str] | None:
    """A class's own. None where it is absent, takes any, or leaves them to its base."""
    for node in parse_source(source).body:
        if not isinstance(node, ast.ClassDef) or node.name != name:
            continue
        for part in node.body:
            if isinstance(part, ast.FunctionDef) and part.name == "__init__":
                return None if part.args.kwarg else set(_taken_by(part))
        if node.decorator_list and not name.endswith("Trainer"):
            return {ast.unparse(part.target) for part in node.body if isinstance(part, ast.AnnAssign)}
    return None


def _taken_by(function: ast.FunctionDef) -> Iterator[str]:
    yield from (each.arg for each in (*function.args.args, *function.args.kwonlyargs))
    # deprecate_kwarg keeps an old name working.
    for decorator in function.decorator_list:
        for node in ast.walk(decorator):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.isidentifier():
                yield node.value


def _read(package: str, release: Release) -> dict[str, set[str] | None]:
    found = {}
    with open_wheel(release.files_for("amd64")[0]) as wheel:
        paths = set(wheel.paths())
        for name, module in _FILES[package].items():
            path = f"{package}/{module}.py"
            found[name] = keywords_in(wheel.open(path).read().decode(), name) if path in paths else None
    return found


def removed_keywords(index_url: str) -> Json:
    """For each class, by the release from which they are gone."""
    section: Json = {}
    inherited: set[str] = set()
    for package, classes in _FILES.items():
        series = first_of_each_series(index_url, package.replace("_", "-"))
        releases = [each for each in series if each.files_for("amd64")[0].is_wheel]
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            readings = list(pool.map(partial(_read, package), releases))
        for name in classes:
            seen: set[str] = set()
            gone_since: dict[str, int] = {}
            for number, taken in enumerate(each[name] for each in readings):
                absent = set() if taken is None else seen - taken
                gone_since = {each: gone_since.get(each, number) for each in absent}
                seen |= taken or set()
            if f"{package}.{name}" == SETTINGS:
                inherited = seen
            elif not name.endswith("Trainer"):
                gone_since = {each: number for each, number in gone_since.items() if each not in inherited}
            rows = section[f"{package}.{name}"] = {}
            for number in sorted(set(gone_since.values())):
                gone = [each for each, since in gone_since.items() if since == number]
                rows[releases[number].version.public] = row_for(releases[number], gone)
    return section


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m tools.updaters.removed.keywords", description=__doc__)
    add_index_options(parser)
    arguments = parser.parse_args(words)
    section = removed_keywords(arguments.index_url)
    write_atomically(arguments.data / f"{KEYWORDS}.json", format_section(section))


if __name__ == "__main__":
    main()
