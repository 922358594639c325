"""Do imagegen's predictions agree with a real GPU?

  python -m tools.benchmarks.agreement compile FOLDER NVCC...   (anywhere)
  python -m tools.benchmarks.agreement run FOLDER               (on the GPU's machine)

Each build of the smoke program is predicted twice, from its flags as `check` does and from its
bytes as `inspect` does, and then run.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from imagegen.catalog.catalog import load_catalog
from imagegen.catalog.storage import DATA
from imagegen.model.findings import Assessment
from imagegen.model.stack import Stack
from imagegen.model.targets import parse_targets
from imagegen.model.versions import parse_cuda
from imagegen.read.binaries.scan import Scan
from imagegen.read.hosts.nvml import probe
from imagegen.rules.assess import assess
from imagegen.rules.spelling import find_spelling, spell_for

TARGET_LISTS = (
    "80",
    "89",
    "90",
    "90a",
    "80,90",
    "75+PTX",
    "compute_80",
    "compute_90",
    "compute_90a",
    "100+PTX",
)
RELOCATABLE_LISTS = ("80", "80+PTX")
# That release cannot link an `a` target that is PTX alone.
REFUSED_BY_NVCC = "12.8@compute_90a@whole"
# With relocatable device code, a missing cubin is error 500, "named symbol not found".
CODES = {209: "sm-not-built", 500: "sm-not-built", 222: "ptx-too-new"}


def compile_all(folder: Path, compilers: list[str]) -> None:
    catalog = load_catalog()
    folder.mkdir(parents=True, exist_ok=True)
    for nvcc in compilers:
        cuda = re.findall(r"release (\d+\.\d+)", subprocess.check_output([nvcc, "--version"], text=True))[0]
        toolkit = catalog.toolkits[parse_cuda(cuda)]
        host_compiler = ["-ccbin", f"g++-{toolkit.max_gcc}"] if cuda.startswith("11") else []
        for kind, lists in (("whole", TARGET_LISTS), ("rdc", RELOCATABLE_LISTS)):
            for targets in map(parse_targets, lists):
                if all(map(toolkit.compiles, targets)):
                    flags = spell_for(find_spelling("nvcc", catalog), targets).value.split()
                    name = f"{cuda}@{','.join(map(str, targets))}@{kind}"
                    options = [*host_compiler, *flags, *["-rdc=true"] * (kind == "rdc")]
                    command = [nvcc, *options, str(DATA / "smoke/smoke.cu"), "-o", str(folder / name)]
                    if subprocess.run(command, check=name != REFUSED_BY_NVCC).returncode:
                        print(f"{name} did not compile")


def predicted(assessment: Assessment) -> str:
    return "runs" if assessment.runs else assessment.findings[0].code


def observed(program: Path) -> str:
    done = subprocess.run([program.resolve()], capture_output=True, text=True)
    if done.returncode == 0:
        return "runs"
    error = json.loads(done.stdout.splitlines()[-1].partition(": ")[2])["error"]
    return CODES.get(error, f"error {error}")


def run_all(folder: Path) -> int:
    catalog = load_catalog()
    host = probe(catalog)
    outcomes: Counter[str] = Counter()
    agreed = 0
    for program in sorted(folder.iterdir()):
        cuda, targets, _ = program.name.split("@")
        scan = Scan()
        scan.add_path(program)
        by_flags = predicted(
            assess(Stack(cuda=parse_cuda(cuda), targets=parse_targets(targets)), host, catalog)
        )
        by_bytes = predicted(assess(Stack(binaries=tuple(scan.binaries)), host, catalog))
        seen = observed(program)
        outcomes[seen] += 1
        agreed += by_flags == by_bytes == seen
        print(f"{program.name:<26} check {by_flags:<13} inspect {by_bytes:<13} observed {seen}")
    print(f"{agreed} of {outcomes.total()} agree on {host.gpus[0]}, driver {host.driver}: {dict(outcomes)}")
    return agreed != outcomes.total()


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["compile", folder, *compilers] if compilers:
            compile_all(Path(folder), compilers)
        case ["run", folder]:
            sys.exit(run_all(Path(folder)))
        case _:
            sys.exit(__doc__)
