"""The files of a project folder that may say what it runs with, by their names and first signs."""

import re
from collections.abc import Iterator
from pathlib import Path

from imagegen.read.compose_twins import plain_twin, service_names
from imagegen.read.machine.limits import LARGEST_LOCK
from imagegen.read.readme import hints_in, holds_only_commands

CMAKE_LISTS = "CMakeLists.txt"
_COMPOSE_FILES = ("compose.y*ml", "docker-compose.y*ml")
_OTHER_COMPOSE_FILES = ("compose[._-]*.y*ml", "docker-compose[._-]*.y*ml", "*[._-]docker-compose.y*ml")
_COMPOSE_FILES_BELOW = tuple(
    f"{above}/{name}"
    for above in ("[Dd]ocker", "compose", "deploy", "deployment", "infra")
    for name in (*_OTHER_COMPOSE_FILES, *_COMPOSE_FILES)
)
_PLAIN_DOCKERFILES = ("Dockerfile", "Containerfile", "dockerfile", "DockerFile", "DOCKERFILE")
_OTHER_DOCKERFILES = (
    "[Dd]ocker[Ff]ile[._-]*",
    "*[._-][Dd]ockerfile",
    "[Dd]ocker*/*[Dd]ockerfile*",
    "[Dd]ocker*/*/*[Dd]ockerfile*",
)
_OTHER_LISTS = (
    "[Rr]equi*.txt",
    "REQUI*.txt",
    "*requirements/*.txt",
    "*requirements.txt",
    "req.txt",
    "reqs*.txt",
)
_CONDA_FILE = ("environment.y*ml",)
# The usual names, of which one is enough, and the others, which come first if they are named for a GPU.
_PROJECT_FILES = (
    (("uv.lock", "poetry.lock", "pixi.lock", "pylock.toml", "Pipfile.lock"), ()),
    (_CONDA_FILE, ("environment*.y*ml", "requirements/environment*.y*ml")),
    (("requirements.txt",), _OTHER_LISTS),
    (("pixi.toml", "pyproject.toml"), ()),
    (("setup.py",), ()),
)
# These take in .devcontainer, which seldom installs the project.
_DOCKERFILES_OF_PARTS = (
    "*/Dockerfile*",
    "*/*.[Dd]ockerfile",
    "*/Containerfile*",
    "*/*/Dockerfile*",
    "[!.]*/*/*.[Dd]ockerfile",
)
_FOLDERS_OF_PARTS = ("services/*", "apps/*", "packages/*", "workers/*")
_DEEP_DOCKERFILES = ("*/*/*/Dockerfile*", "*/*/*/*/Dockerfile*")
_LISTS_OF_PARTS = ("*/uv.lock", "*/poetry.lock", "*/requirements*.txt")
_DEEP_LISTS = ("*/*/requirements*.txt",)
_TEMPLATES = (".j2", ".jinja", ".template", ".tmpl", ".in")
_MANIFESTS = ("*.y*ml", "*/*.y*ml", "*/*/*.y*ml")
FOR_GPU = re.compile(r"(?i)gpu|cuda|nvidia|(?<![a-z])cu1[0-9]")
CUDA_VERSION = re.compile(r"(?i)(?<![a-z])(cuda[-_.]?|cu)1[0-9]+(?:[._-][0-9]+)*")
GPU_FAMILY = re.compile(
    r"(?i)[-_.](blackwell|hopper|pascal|sm_?120|[ahv]100|h200|t4|rtx50|(rtx[-_]?)?([3-5]0[6-9]0|50xx|50-?series))"
    r"(?![a-z0-9])"
)
# Such a list is installed first, and the main one then leaves its torch alone.
_FOR_TORCH = re.compile(r"(?i)[-_.](py)?torch\.txt$|^(py)?torch[-_.]")
_NOT_FOR_NVIDIA = re.compile(
    r"(?i)cpu|rocm|amd(?!64)|xpu|intel|openvino|vulkan|ascend|gaudi|ignore|node_modules|third.?party|no.?(cuda|gpu)"
    r"|(?<![a-z])(npu|tpu|mac|macos|win|windows|venv|vendor)(?![a-z])"
)
_OTHER_MAKERS_BASES = ("rocm/", "public.ecr.aws/neuron/", "vault.habana.ai/")
_CUDA_BASE = re.compile(r"(?im)^(FROM |ARG \w*(IMAGE|BASE)\w*=).*(nvidia/|:.*(cuda|-cu1[0-9]|-gpu))")
_EXTRA_FOR_GPU = re.compile(r"""(?m)(^|["'])(gpu|cuda|cu1)[\w.-]*["']? *[=:] *\[""")
_NAMES_A_FRAMEWORK = re.compile(r"(?m)^(torch|vllm|tensorflow(-gpu)?|jax\[cuda\w*)(?![\w-])")
_LIST_FOR_ONE_CUDA = re.compile(r"requirements[-_.]cu(da)?1[0-9]+\.txt")
_DOCKERFILE_FOR_ONE_CUDA = re.compile(r"[A-Za-z]+[-_.]cu(da)?[-_.]?1[0-9._-]+")
_FOR_A_GPU_CLOUD = re.compile(r"(?i)runpod|vast")
_FOR_A_CHORE = re.compile(r"(?i)(?<![a-z])(docs?|tests?|e2e|lint|dev|diagnostics?|old[-_]gpus?)(?![a-z])")


def choices(folder: Path) -> Iterator[list[Path]]:
    """Best first. A Dockerfile speaks for the files that it installs."""
    has_dockerfile = bool(dockerfiles_in(folder) or _gpu_dockerfiles_of_parts(folder))
    other_compose_files = _matching(folder, _OTHER_COMPOSE_FILES)
    # A longer name, such as compose.gpu-2.yml, is for a special case.
    for_gpu = sorted(_named_for_gpu(folder, other_compose_files), key=lambda path: len(path.name))
    for path in (*for_gpu, *_matching(folder, _COMPOSE_FILES)):
        if _builds_for_gpu(path, has_dockerfile):
            yield [path, *_for_other_cudas(path, for_gpu), *_with_other_services(path, for_gpu)]
    if not any(map(_starts_from_cuda, _matching(folder, _PLAIN_DOCKERFILES))):
        # It gives the stage and the arguments that make an image for a GPU.
        below = _named_for_gpu(folder, _matching(folder, _COMPOSE_FILES_BELOW))
        building = [path for path in below if "build:" in _without_comments(path)]
        yield [path for path in building if _builds_for_gpu(path, has_dockerfile)][:1]
    yield dockerfiles_in(folder)
    yield list(filter(_starts_from_cuda, _matching(folder, _OTHER_DOCKERFILES)))
    yield _gpu_dockerfiles_of_parts(folder)
    yield _for_a_gpu_cloud(folder, _OTHER_DOCKERFILES) or _for_a_gpu_cloud(folder, ("*/Dockerfile*",))
    yield [path for path in other_compose_files if _builds_for_gpu(path, False)][:1]
    conda_files = _conda_files(folder, "*.y*ml")
    for usual, others in _PROJECT_FILES:
        other_files = _matching(folder, others)
        if usual == _CONDA_FILE:
            other_files = list(dict.fromkeys([*other_files, *conda_files]))
        usual_files = _matching(folder, usual)
        for_gpu = _named_for_gpu(folder, other_files)
        if usual_files:
            for_gpu = [
                path for path in for_gpu if not _is_for_windows(path) and not holds_only_commands(path)
            ]
        yield [*for_gpu, *_usual_twins(for_gpu)]
        yield [path for path in other_files if _FOR_TORCH.search(path.name)]
        for_families = [path for path in other_files if GPU_FAMILY.search(path.name)]
        yield _with_family_twins(usual_files[:1]) or (for_families if len(for_families) > 1 else [])
    yield _matching(folder, _OTHER_LISTS)
    yield conda_files
    yield _matching(folder, ("matrix.yaml",))
    yield _matching(folder, _OTHER_DOCKERFILES)
    of_parts = _matching(folder, _DOCKERFILES_OF_PARTS)
    yield _named_for_gpu(folder, of_parts) or of_parts
    yield [path for path in _matching(folder, _MANIFESTS) if _is_workload(path, "nvidia.com/")]
    yield _without_included(_matching(folder, _LISTS_OF_PARTS)) + _conda_files(folder, "*/*.y*ml")
    yield _named_for_gpu(folder, _matching(folder, _DEEP_DOCKERFILES))
    deep_lists = [path for path in _matching(folder, _DEEP_LISTS) if not _is_aside(path.relative_to(folder))]
    with_framework = list(filter(may_have_a_framework, deep_lists))
    yield _without_included(_named_for_gpu(folder, deep_lists) or with_framework or deep_lists[:1])
    yield [path for path in _matching(folder, _MANIFESTS[:1]) if _is_workload(path, "image")]
    yield _matching(folder, _COMPOSE_FILES)[:1]
    yield _matching(folder, _OTHER_LISTS, with_chores=True)[:1]
    yield _matching(folder, ("*/pyproject.toml", "*/setup.py"))[:1]


def _for_a_gpu_cloud(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    """By their own names, or else by those of their folders."""
    paths = [path for path in _matching(folder, patterns) if not _is_aside(path.relative_to(folder))]
    named = [path for path in paths if _FOR_A_GPU_CLOUD.search(path.name)]
    return named or [path for path in paths if _FOR_A_GPU_CLOUD.search(str(path.relative_to(folder)))]


def _with_family_twins(paths: list[Path]) -> list[Path]:
    """Such as requirements-blackwell.txt beside requirements.txt."""
    found = list(paths)
    for path in paths:
        beside = _matching(path.parent, (f"{path.stem}?*",))
        found += [each for each in beside if each != path and GPU_FAMILY.sub("", each.name) == path.name]
    return found


def _without_included(lists: list[Path]) -> list[Path]:
    """A list that the one for a GPU includes is a part of that, and no choice in its place."""
    included: set[Path] = set()
    for path in lists:
        if FOR_GPU.search(path.name):
            names = re.findall(r"(?m)^-r +(\S+)", _text_of(path))
            included.update(path.parent / name for name in names if name != path.name)
    return [path for path in lists if path not in included]


def _for_other_cudas(chosen: Path, paths: list[Path]) -> list[Path]:
    stem = CUDA_VERSION.sub("*", chosen.name)
    return [path for path in paths if path != chosen and CUDA_VERSION.sub("*", path.name) == stem]


def _with_other_services(chosen: Path, for_gpu: list[Path]) -> list[Path]:
    """A file that amends another than the main one, and shares no service, is started beside the chosen."""
    mains = _matching(chosen.parent, _COMPOSE_FILES)
    others = [path for path in for_gpu if plain_twin(path) not in (None, *mains)]
    taken = service_names(chosen) if others else set()
    found = []
    for path in others:
        if _builds_for_gpu(path, True) and taken.isdisjoint(names := service_names(path)):
            found.append(path)
            taken |= names
    return found


def dockerfiles_in(folder: Path) -> list[Path]:
    """Where one is named for a GPU, the plain one is for the CPU, unless it starts from CUDA itself."""
    for path in _matching(folder, (*_PLAIN_DOCKERFILES, "docker/Dockerfile"))[:1]:
        if _starts_from_cuda(path):
            for_one_cuda = _matching(path.parent, (f"{path.name}[._-]cu*",))
            twins = [each for each in for_one_cuda if _DOCKERFILE_FOR_ONE_CUDA.fullmatch(each.name)]
            return [*_with_family_twins([path]), *twins]
    others = _matching(folder, _OTHER_DOCKERFILES)
    for_gpu = _named_for_gpu(folder, others) or _all_for_gpu(folder)
    return for_gpu or _matching(folder, _PLAIN_DOCKERFILES) or others


def file_for_cuda(folder: Path) -> Path | None:
    """Another Dockerfile for a GPU, or else a list that is named for one, or offers a CUDA build."""
    on_cuda = filter(_starts_from_cuda, _matching(folder, _OTHER_DOCKERFILES))
    if dockerfiles := [*_gpu_dockerfiles_of_parts(folder), *on_cuda]:
        return dockerfiles[0]
    if lists := gpu_lists(folder):
        return lists[0]
    for path in _matching(folder, ("uv.lock", "requirements.txt", "pyproject.toml")):
        if _asks_for_a_cuda_build(path):
            return path
    for path in _matching(folder, ("pyproject.toml", "setup.py")):
        if _EXTRA_FOR_GPU.search(_text_of(path)):
            return path
    return None


def gpu_lists(folder: Path) -> list[Path]:
    patterns = (*_OTHER_LISTS, "environment*.y*ml", "[Dd]ocker/requi*.txt")
    return _named_for_gpu(folder, _matching(folder, patterns))


def lists_with_a_framework(folder: Path) -> list[Path]:
    """Whatever their names, such as one for each service."""
    of_parts = [f"{above}/requirements*.txt" for above in ("*", *_FOLDERS_OF_PARTS)]
    paths = _matching(folder, (*_OTHER_LISTS, *of_parts))
    return [path for path in paths if not _is_aside(path.relative_to(folder)) and may_have_a_framework(path)]


def may_have_a_framework(path: Path) -> bool:
    """One for a GPU. A package from git may bring one too."""
    text = _without_comments(path)
    is_for_the_cpu = "+cpu" in text or "whl/cpu" in text
    may_have_one = _NAMES_A_FRAMEWORK.search(text) or "git+" in text or GPU_FAMILY.search(path.name)
    return bool(may_have_one) and not is_for_the_cpu


def main_lists(folder: Path) -> list[Path]:
    """The lists that usually name the framework."""
    return torch_lists(folder) + _matching(folder, ("requirements.txt",))


def shared_lists(folder: Path) -> list[Path]:
    """Those that hold what a project needs on any hardware."""
    names = [f"requirements[-_.]{word}.txt" for word in ("base", "common", "core", "general", "lock")]
    return _matching(folder, tuple(names))


def usual_lists(folder: Path) -> list[Path]:
    """Those of every installer, best first."""
    return [path for usual, _ in _PROJECT_FILES for path in _matching(folder, usual)]


def torch_lists(folder: Path) -> list[Path]:
    return [path for path in _matching(folder, _OTHER_LISTS) if _FOR_TORCH.search(path.name)]


def gpu_dockerfiles(folder: Path) -> list[Path]:
    """By their names, bases or wheels. A template counts, since it may be the way to deploy."""
    others = [*_matching(folder, _OTHER_DOCKERFILES), *_matching(folder, _DOCKERFILES_OF_PARTS)]
    templates = [path for path in sorted(folder.glob("Dockerfile*")) if path.suffix in _TEMPLATES]
    on_cuda = [path for path in (*others, *templates) if path.is_file() and _shows_a_gpu(path)]
    own = [path for path in on_cuda if not _is_aside(path.relative_to(folder))]
    return list(dict.fromkeys([*_all_for_gpu(folder), *_gpu_dockerfiles_of_parts(folder), *own]))


def _shows_a_gpu(dockerfile: Path) -> bool:
    is_for_a_cloud = bool(_FOR_A_GPU_CLOUD.search(dockerfile.name))
    return is_for_a_cloud or _starts_from_cuda(dockerfile) or _asks_for_a_cuda_build(dockerfile)


def _is_aside(path: Path) -> bool:
    """One for an editor or an example is not the project's own image."""
    return any(part.startswith((".", "example", "sample", "bench")) for part in path.parent.parts)


def _starts_from_cuda(dockerfile: Path) -> bool:
    return bool(_CUDA_BASE.search(_text_of(dockerfile)))


def _asks_for_a_cuda_build(path: Path) -> bool:
    return bool(re.search(r"(?m)^[^#\n]*(whl/|\+)cu1[0-9]+", _text_of(path)))


def _usual_twins(for_gpu: list[Path]) -> list[Path]:
    """Beside requirements_cu118.txt, a requirements.txt that asks for a CUDA build is for other hosts."""
    named_for_one = [path for path in for_gpu if _LIST_FOR_ONE_CUDA.fullmatch(path.name)]
    twins = dict.fromkeys(path.with_name("requirements.txt") for path in named_for_one)
    return [path for path in twins if path.is_file() and _asks_for_a_cuda_build(path)]


def _is_for_other_hardware(dockerfile: Path) -> bool:
    """Its name may say only `gpu`."""
    bases = re.findall(r"(?im)^FROM +(\S+)", _text_of(dockerfile))
    return bool(bases) and all(base.startswith(_OTHER_MAKERS_BASES) for base in bases)


def _is_for_windows(path: Path) -> bool:
    """There PyPI's torch is for the CPU, so a second list names the wheels for a GPU."""
    return bool(re.search(r"(?m)^[^#;\n]*win_amd64\.whl\s*$", _text_of(path)))


def _all_for_gpu(folder: Path) -> list[Path]:
    return _named_for_gpu(folder, _matching(folder, _OTHER_DOCKERFILES, with_chores=True))


def _gpu_dockerfiles_of_parts(folder: Path) -> list[Path]:
    """Such as backend/Dockerfile.gpu."""
    found = []
    for above in ("*", *_FOLDERS_OF_PARTS):
        for path in _matching(folder, (f"{above}/Dockerfile*", f"{above}/*.[Dd]ockerfile")):
            if FOR_GPU.search(path.name) and not _is_aside(path.relative_to(folder)):
                found.append(path)
    return found


def _named_for_gpu(folder: Path, paths: list[Path]) -> list[Path]:
    return [path for path in paths if FOR_GPU.search(str(path.relative_to(folder)))]


def _matching(folder: Path, patterns: tuple[str, ...], with_chores: bool = False) -> list[Path]:
    found = []
    for pattern in patterns:
        for path in sorted(folder.glob(pattern)):
            name = str(path.relative_to(folder))
            is_for_others = _NOT_FOR_NVIDIA.search(name) or (_FOR_A_CHORE.search(name) and not with_chores)
            if path.is_file() and not is_for_others and _says_something(path):
                found.append(path)
    return list(dict.fromkeys(found))


def _says_something(path: Path) -> bool:
    """A pyproject.toml often holds only the settings of a formatter, and a template is not yet a file."""
    if path.name == "pyproject.toml":
        return bool(re.search(r"(?m)^\[(project|tool\.(poetry|pixi)|dependency-groups)", _text_of(path)))
    if "dockerfile" in path.name.lower() and _is_for_other_hardware(path):
        return False
    is_template = path.suffix in (*_TEMPLATES, ".md", ".bak", ".sh")
    return not is_template and path.stat().st_size > 0


def _conda_files(folder: Path, pattern: str) -> list[Path]:
    """They go by many names. A Helm chart has `dependencies` too, but never lists Python."""
    found = []
    for path in _matching(folder, (pattern,)):
        text = _text_of(path)
        if re.search(r"(?m)^dependencies:", text) and re.search(r"(?m)^channels:|- (python|pip)\b", text):
            found.append(path)
    return found


def _is_workload(path: Path, sign: str) -> bool:
    text = _text_of(path)
    is_helm_template = "{{" in text and ".Values" in text
    return not is_helm_template and all(word in text for word in ("apiVersion", "containers", sign))


def _builds_for_gpu(compose_file: Path, has_dockerfile: bool) -> bool:
    """One that only names a published image says less than the Dockerfile beside it."""
    text = _without_comments(compose_file)
    asks_for_gpu = re.search(r"gpus:|nvidia|\[ *.?gpu|- gpu", text)
    # It may only amend the main file.
    mains = [*_matching(compose_file.parent, _COMPOSE_FILES), *filter(None, [plain_twin(compose_file)])]
    builds = "build:" in text or any("build:" in _without_comments(main) for main in mains)
    return bool(asks_for_gpu) and (builds or not has_dockerfile)


def _without_comments(path: Path) -> str:
    return re.sub(r"(?m)#.*", "", _text_of(path))


def _text_of(path: Path) -> str:
    return hints_in(path, LARGEST_LOCK)
