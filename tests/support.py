import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parent.parent
KERNEL = "__global__ void {name}(int* x) {{ if (x) *x = 7; }}\nvoid run_{name}() {{ {name}<<<1, 1>>>(nullptr); }}\n"
PROGRAM = KERNEL.format(name="k") + "int main() { run_k(); return cudaGetLastError(); }\n"


def sh(*command, **options):
    done = subprocess.run([str(each) for each in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout.strip()


def copy_example(name, root):
    shutil.copytree(
        ROOT / "examples" / name, root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".imagegen")
    )


def build(imagegen, *arguments):
    generated = imagegen("generate")
    assert generated.code == 0, generated.said
    return imagegen("build", *(arguments or ["--all"]), "--network", "host", "--json")


def statuses(done):
    return {result["id"]: result["status"] for result in done.json["results"]}


def only_result(done):
    (result,) = done.json["results"]
    return result
