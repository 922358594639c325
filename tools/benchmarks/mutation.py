"""What share of one-line changes to the rules do the unit tests notice?

    pip install cosmic-ray coverage
    python -m tools.benchmarks.mutation [SAMPLE [SEED]]

cosmic-ray makes the changes, and a seeded sample of them is tried. Each is made in a copy of the package,
and meets only the tests that run its line. Survivors are printed.
"""

import ast
import difflib
import gc
import os
import pkgutil
import random
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import coverage
import pytest
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

ROOT = Path(__file__).parents[2]
SUBJECTS = (
    "rule_sentences file_rules rule_edges package_rules rules check requirement flags binary_rules "
    "installed dockerfile_check variables broken_imports extensions bystanders later_installs later_releases "
    "old_releases base_systems whole_stacks downloaded_libraries programs_beside_torch contents unreleased"
)
TESTS = [f"tests/unit/test_{name}.py" for name in SUBJECTS.split()]
SECONDS_FOR_A_MUTANT = 120
# One replacement for each operator. The others, such as `>=` between two names, often change nothing.
CHANGES = (
    *("Eq_NotEq", "NotEq_Eq", "Lt_LtE", "LtE_Lt", "Gt_GtE", "GtE_Gt", "Is_IsNot", "IsNot_Is"),
    *("Add_Sub", "Sub_Add", "Mul_Div", "FloorDiv_Mul", "Mod_Div", "Delete_Not", "AddNot", "NumberReplacer"),
    *("ReplaceTrueWithFalse", "ReplaceFalseWithTrue", "ReplaceAndWithOr", "ReplaceOrWithAnd"),
    *("ReplaceBreakWithContinue", "ReplaceContinueWithBreak", "ZeroIterationForLoop"),
)


class Mutant(NamedTuple):
    file: Path
    line: int
    operator: str
    occurrence: int


def places_of_annotations(source: str) -> set[tuple[int, int]]:
    """`int | None` is no logic, and changing it only breaks the import."""
    places = set()
    for node in ast.walk(ast.parse(source)):
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        if annotation:
            places |= {
                (annotation.lineno, column)
                for column in range(annotation.col_offset, annotation.end_col_offset)
            }
    return places


def mutants_in(file: Path) -> Iterator[Mutant]:
    nodes = list(ast_nodes(get_ast(file.read_text())))
    skipped = places_of_annotations(file.read_text())
    for name in operator_names():
        if not name.endswith(CHANGES):
            continue
        operator = get_operator(name)
        starts = [start for node in nodes for start, _ in operator().mutation_positions(node)]
        for occurrence, start in enumerate(starts):
            if start not in skipped:
                yield Mutant(file, start[0], name, occurrence)


class Selection:
    """A pytest plugin that keeps only the named tests, or records which lines each test runs."""

    def __init__(self, kept: set[str] | None, recorder: coverage.Coverage | None = None) -> None:
        self.kept = kept
        self.recorder = recorder

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if self.kept is None or item.nodeid in self.kept]

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if self.recorder:
            self.recorder.switch_context(item.nodeid)


def in_child(work: Callable[[], int]) -> int:
    """The parent never imports the rules, so each child reads them as they are then."""
    child = os.fork()
    if child == 0:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        signal.alarm(SECONDS_FOR_A_MUTANT)
        os._exit(work())
    return os.waitpid(child, 0)[1]


def run_tests(selection: Selection) -> int:
    files = [file for file in TESTS if selection.kept is None or any(file in each for each in selection.kept)]
    return pytest.main(["-x", "-q", "--tb=no", "-p", "no:cacheprovider", *files], plugins=[selection])


def record_lines() -> int:
    signal.alarm(0)
    recorder = coverage.Coverage(include="imagegen/rules/*")
    recorder.start()
    status = run_tests(Selection(None, recorder))
    recorder.save()
    return status


def survives(mutant: Mutant, lines: coverage.CoverageData) -> bool:
    original = mutant.file.read_text()
    changed = mutate_code(original, get_operator(mutant.operator)(), mutant.occurrence)
    covering = set(lines.contexts_by_lineno(str(mutant.file.resolve())).get(mutant.line, ()))
    # A line that runs on import, or inside a longer statement, meets every test.
    selection = Selection(None if "" in covering or not covering else covering)
    mutant.file.write_text(changed)
    passed = in_child(lambda: run_tests(selection)) == 0
    mutant.file.write_text(original)
    if passed:
        change = difflib.ndiff(original.splitlines(), changed.splitlines())
        print(
            f"{mutant.file}:{mutant.line}",
            *(line[1:].strip() for line in change if line[0] == "+"),
            flush=True,
        )
    return passed


def load_all_but_the_rules() -> None:
    """Children inherit it, which halves their time."""
    for layer in ("catalog", "read"):
        for module in pkgutil.walk_packages([f"imagegen/{layer}"], f"imagegen.{layer}."):
            import_module(module.name)
    packages = import_module("imagegen.catalog.catalog").load_catalog().packages
    for name in packages.names():
        packages.builds(name, "amd64")
    gc.freeze()


def main(sample_size: int = 300, seed: int = 1) -> None:
    with tempfile.TemporaryDirectory() as copy:
        for folder in ("imagegen", "tests", "tools"):
            shutil.copytree(ROOT / folder, Path(copy, folder))
        shutil.copy(ROOT / "pyproject.toml", copy)
        os.chdir(copy)
        sys.path.insert(0, copy)
        load_all_but_the_rules()
        if in_child(record_lines):
            sys.exit("The tests fail with nothing changed.")
        # A mutant of the same size, written in the same second, would otherwise meet stale bytecode.
        sys.dont_write_bytecode = True
        for cache in list(Path("imagegen/rules").rglob("__pycache__")):
            shutil.rmtree(cache)
        lines = coverage.CoverageData()
        lines.read()
        mutants = [each for file in sorted(Path("imagegen/rules").rglob("*.py")) for each in mutants_in(file)]
        sample = random.Random(seed).sample(mutants, min(sample_size, len(mutants)))
        caught = 0
        for tried, mutant in enumerate(sample, start=1):
            caught += not survives(mutant, lines)
            if tried % 25 == 0 or tried == len(sample):
                print(f"{caught} of {tried} caught, from {len(mutants)} mutants", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
