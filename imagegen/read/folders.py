"""Which files of a project folder say what it runs with."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from imagegen.model.errors import BadInput
from imagegen.model.origin import Gap
from imagegen.model.stack import Stack
from imagegen.read.machine.inventory import decides_gpu_code
from imagegen.read.machine.machine import FRAMEWORKS
from imagegen.read.machine.unknown import ASK_UV, PUT_BESIDE_COMPOSE
from imagegen.read.own_code import unlisted_gpu_code

_COMPOSE_FILES = ("compose.y*ml", "docker-compose.y*ml")
_OTHER_COMPOSE_FILES = ("compose[._-]*.y*ml", "docker-compose[._-]*.y*ml", "*[._-]docker-compose.y*ml")
_COMPOSE_FILES_IN_DOCKER = tuple(f"[Dd]ocker/{name}" for name in (*_OTHER_COMPOSE_FILES, *_COMPOSE_FILES))
_PLAIN_DOCKERFILES = ("Dockerfile", "Containerfile", "dockerfile")
_OTHER_DOCKERFILES = (
    "Dockerfile[._-]*",
    "*[._-][Dd]ockerfile",
    "[Dd]ocker*/*[Dd]ockerfile*",
    "[Dd]ocker*/*/*[Dd]ockerfile*",
)
_OTHER_LISTS = ("requi*.txt", "requirements/*.txt", "*requirements.txt")
# The usual names, of which one is enough, and the others, which come first if they are named for a GPU.
_PROJECT_FILES = (
    (("uv.lock", "poetry.lock", "pixi.lock", "pylock.toml", "Pipfile.lock"), ()),
    (("environment.y*ml",), ("environment*.y*ml",)),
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
_DEEP_DOCKERFILES = ("*/*/*/Dockerfile*", "*/*/*/*/Dockerfile*")
_LISTS_OF_PARTS = ("*/uv.lock", "*/poetry.lock", "*/requirements*.txt")
_MANIFESTS = ("*.y*ml", "*/*.y*ml", "*/*/*.y*ml")
_FOR_GPU = re.compile(r"(?i)gpu|cuda|nvidia|(?<![a-z])cu1[0-9]")
# Such a list is installed first, and the main one then leaves its torch alone.
_FOR_TORCH = re.compile(r"(?i)[-_.](py)?torch\.txt$|^(py)?torch[-_.]")
_NOT_FOR_NVIDIA = re.compile(
    r"(?i)cpu|rocm|amd(?!64)|xpu|intel|openvino|vulkan|ignore|node_modules|third.?party|no.?(cuda|gpu)"
    r"|(?<![a-z])(npu|tpu|mac|macos|win|windows|venv|vendor)(?![a-z])"
)
_CUDA_VERSION = re.compile(r"(?i)(?<![a-z])(cuda[-_.]?|cu)1[0-9]+(?:[._-][0-9]+)*")
_FOR_ARM = re.compile(r"(?i)aarch64|arm64|jetson|l4t")
_FOR_A_CHORE = re.compile(r"(?i)(?<![a-z])(docs?|tests?|lint|dev)(?![a-z])")

Reader = Callable[[Path], Iterable[Stack]]


def read_folder(folder: Path, read: Reader) -> list[Stack]:
    """The first files that have to do with a GPU. A web page's Dockerfile must not hide the model's lock."""
    first: list[Stack] = []
    in_doubt: list[Stack] = []
    for paths in _choices(folder):
        stacks = _read_each(paths, read)
        relevant = _for_this_platform([stack for stack in stacks if may_use_gpu(stack)])
        is_for_the_cpu = relevant and all(map(_is_for_the_cpu, relevant))
        for_cuda = _file_for_cuda(folder) if is_for_the_cpu else None
        if relevant and (all(map(_is_only_a_doubt, relevant)) or all(map(_is_for_arm, relevant))):
            in_doubt = in_doubt or relevant
        elif for_cuda and for_cuda not in paths:
            what = f"{paths[0]} installs a build for the CPU, so {for_cuda.name} was judged in its place."
            return [_with_note(stack, what) for stack in read(for_cuda)]
        elif relevant:
            relevant = _without_additions(relevant)
            if not any(map(_names_its_framework, relevant)):
                relevant = _with_its_framework(relevant, folder, read) or _doubted(relevant, folder)
            return _with_note_of_the_rest(_as_alternatives(relevant), paths, folder)
        first = first or stacks
    if in_doubt:
        return _doubted(in_doubt, folder)
    if not first:
        raise BadInput(
            f"{folder}: holds no Dockerfile, compose file, lock, requirements file, pyproject.toml "
            "or Kubernetes workload. Name the file to check."
        )
    return _doubted(first, folder)


def _read_each(paths: list[Path], read: Reader) -> list[Stack]:
    """One file that cannot be read is a gap, and does not hide what the others show."""
    stacks: list[Stack] = []
    errors = []
    for path in paths:
        try:
            stacks += read(path)
        except BadInput as error:
            errors.append(error)
    if errors and not stacks:
        raise errors[0]
    gaps = [Gap(str(error), "Name the files to check, or mend that one.") for error in errors]
    return [stack._replace(gaps=(*stack.gaps, *gaps)) for stack in stacks]


def _for_this_platform(stacks: list[Stack]) -> list[Stack]:
    """Dockerfile.cuda-arm64 is not for a PC, if another file is."""
    return [stack for stack in stacks if not _is_for_arm(stack)] or stacks


def _is_for_arm(stack: Stack) -> bool:
    """By its name or its base, where the host is a PC."""
    names = f"{Path(stack.name).name} {stack.image.ref if stack.image else ''}"
    return stack.platform != "arm64" and bool(_FOR_ARM.search(names))


def _without_additions(stacks: list[Stack]) -> list[Stack]:
    """A list that leaves torch to another list is installed after it, and would get another torch alone."""
    mains: list[Stack] = []
    additions: list[Stack] = []
    for stack in stacks:
        torch = stack.package("torch")
        if torch and stack.name.endswith(".txt"):
            (additions if torch.brought_by else mains).append(stack)
    if not mains or not additions:
        return stacks
    names = ", ".join(stack.name for stack in additions)
    what = f"{names} adds to the torch of {mains[0].name}, and was not judged."
    note = Gap(what, "To judge them together, list each with -r in one file.", matters=False)
    return [stack._replace(gaps=(*stack.gaps, note)) for stack in stacks if stack not in additions]


def _is_for_the_cpu(stack: Stack) -> bool:
    """Such as a demo for a host with no GPU. On a CUDA base, the same build is a mistake."""
    asks_for_gpu = stack.toolkit or stack.placement or _FOR_GPU.search(Path(stack.name).name)
    frameworks = [each for each in stack.packages if each.name in ("torch", "tensorflow", "tensorflow-cpu")]
    has_cpu_build = any(each.variant == "cpu" or (each.build and each.build.cpu_only) for each in frameworks)
    has_plain_jax = bool(stack.package("jax")) and not any(map(decides_gpu_code, stack.packages))
    has_cuda_build = any(map(decides_gpu_code, frameworks))
    return not asks_for_gpu and not has_cuda_build and (has_cpu_build or has_plain_jax)


def _file_for_cuda(folder: Path) -> Path | None:
    """A part's Dockerfile for a GPU, or else a list that is named for one or asks for a CUDA build."""
    if of_parts := _gpu_dockerfiles_of_parts(folder):
        return of_parts[0]
    patterns = (*_OTHER_LISTS, "environment*.y*ml", "[Dd]ocker/requi*.txt")
    if lists := _named_for_gpu(folder, _matching(folder, patterns)):
        return lists[0]
    for path in _matching(folder, ("uv.lock", "requirements.txt", "pyproject.toml")):
        if re.search(rb"(?m)^[^#\n]*(whl/|\+)cu1[0-9]+", path.read_bytes()):
            return path
    return None


def _as_alternatives(stacks: list[Stack]) -> list[Stack]:
    """Dockerfile.cuda11 and Dockerfile.cuda12 are one image, for different hosts."""
    groups = {stack.name: _CUDA_VERSION.sub(r"\1*", stack.name) for stack in stacks}
    sizes = Counter(groups.values())
    grouped = []
    for stack in stacks:
        group = groups[stack.name]
        if sizes[group] < 2:
            grouped.append(stack)
            continue
        what = f"A host needs only one of {group}. This one suits it best, and the others may fail there."
        grouped.append(_with_note(stack._replace(one_of=group), what))
    return grouped


def _with_note_of_the_rest(stacks: list[Stack], judged: list[Path], folder: Path) -> list[Stack]:
    """The verdict is not one on the project's other images."""
    built = {stack.image_origin.file for stack in stacks if stack.image_origin}
    for_gpu = dict.fromkeys([*_all_for_gpu(folder), *_gpu_dockerfiles_of_parts(folder)])
    rest = [path for path in for_gpu if path not in judged and str(path) not in built]
    if not rest:
        return stacks
    more = f" and {len(rest) - 1} more Dockerfiles for a GPU were" if rest[1:] else " was"
    return [_with_note(stack, f"{rest[0]}{more} not judged.") for stack in stacks]


def _with_note(stack: Stack, what: str) -> Stack:
    note = Gap(what, "Name each file to check it.", matters=False)
    return stack._replace(gaps=(*stack.gaps, note))


def _is_only_a_doubt(stack: Stack) -> bool:
    """A service with no Dockerfile, or a list of unknown packages, says less than a later file."""
    remedies = {gap.remedy for gap in stack.gaps if gap.matters}
    if remedies == {PUT_BESIDE_COMPOSE}:
        return True
    return remedies <= {ASK_UV} and not may_use_gpu(stack._replace(gaps=()))


def _names_its_framework(stack: Stack) -> bool:
    """A list often leaves the framework to the README, and a bare image to the program that it starts."""
    if stack.is_cell or any(gap.matters for gap in stack.gaps):
        return True
    if stack.image:
        is_unread = stack.image.existence == "unknown"
        return is_unread or bool(stack.targets) or any(map(decides_gpu_code, stack.packages))
    return any(package.name in FRAMEWORKS for package in stack.packages)


def _with_its_framework(stacks: list[Stack], folder: Path, read: Reader) -> list[Stack]:
    """A list for a GPU may only add CuPy, say, to the list that has the framework."""
    if not all(stack.name.endswith(".txt") for stack in stacks):
        return []
    others = [path for path in _matching(folder, _OTHER_LISTS) if _FOR_TORCH.search(path.name)]
    for path in (*others, *_matching(folder, ("requirements.txt",))):
        named = [each for each in read(path) if _names_its_framework(each) and not _is_for_the_cpu(each)]
        if named:
            return [*named, *stacks]
    return []


def _doubted(stacks: list[Stack], folder: Path) -> list[Stack]:
    installed = {package.name for stack in stacks for package in stack.packages}
    gap = unlisted_gpu_code(folder, installed, any(stack.toolkit and stack.image for stack in stacks))
    if not gap and not any(map(may_use_gpu, stacks)):
        what = "No CUDA code was found, so the GPU and the driver decide nothing here."
        gap = Gap(what, "If another file installs some, name it.", matters=False)
    return [stack._replace(gaps=(*stack.gaps, gap)) for stack in stacks] if gap else stacks


def may_use_gpu(stack: Stack) -> bool:
    if stack.toolkit or stack.placement or stack.is_cell or any(gap.matters for gap in stack.gaps):
        return True
    if stack.image and stack.image.existence == "unknown" and "/" in stack.image.ref:
        return True
    for package in stack.packages:
        build = package.build
        if not build or build.cuda or build.targets != ():
            return True
        if not package.brought_by and (build.cpu_only or package.name == "jax"):
            return True
    return False


def _choices(folder: Path) -> Iterator[list[Path]]:
    """Best first. A Dockerfile speaks for the files that it installs."""
    has_dockerfile = bool(dockerfiles_in(folder))
    other_compose_files = _matching(folder, _OTHER_COMPOSE_FILES)
    for path in (*_named_for_gpu(folder, other_compose_files), *_matching(folder, _COMPOSE_FILES)):
        if _builds_for_gpu(path, has_dockerfile):
            yield [path]
    if not any(map(_starts_from_cuda, _matching(folder, _PLAIN_DOCKERFILES))):
        # It gives the stage and the arguments that make an image for a GPU.
        in_docker = _named_for_gpu(folder, _matching(folder, _COMPOSE_FILES_IN_DOCKER))
        building = [path for path in in_docker if b"build:" in path.read_bytes()]
        yield [path for path in building if _builds_for_gpu(path, has_dockerfile)][:1]
    yield dockerfiles_in(folder)
    yield list(filter(_starts_from_cuda, _matching(folder, _OTHER_DOCKERFILES)))
    yield _gpu_dockerfiles_of_parts(folder)
    yield [path for path in other_compose_files if _builds_for_gpu(path, False)][:1]
    for usual, others in _PROJECT_FILES:
        other_files = _matching(folder, others)
        yield _named_for_gpu(folder, other_files)
        yield [path for path in other_files if _FOR_TORCH.search(path.name)]
        yield _matching(folder, usual)[:1]
    yield _matching(folder, _OTHER_LISTS)
    yield _conda_files(folder, "*.y*ml")
    yield _matching(folder, ("matrix.yaml",))
    of_parts = _matching(folder, _DOCKERFILES_OF_PARTS)
    yield _named_for_gpu(folder, of_parts) or of_parts
    yield [path for path in _matching(folder, _MANIFESTS) if _is_workload(path, b"nvidia.com/")]
    yield _matching(folder, _LISTS_OF_PARTS) + _conda_files(folder, "*/*.y*ml")
    yield _named_for_gpu(folder, _matching(folder, _DEEP_DOCKERFILES))
    yield [path for path in _matching(folder, _MANIFESTS[:1]) if _is_workload(path, b"image")]
    yield _matching(folder, _COMPOSE_FILES)[:1]


def dockerfiles_in(folder: Path) -> list[Path]:
    """Where one is named for a GPU, the plain one is for the CPU, unless it starts from CUDA itself."""
    for path in _matching(folder, (*_PLAIN_DOCKERFILES, "docker/Dockerfile"))[:1]:
        if _starts_from_cuda(path):
            return [path]
    others = _matching(folder, _OTHER_DOCKERFILES)
    for_gpu = _named_for_gpu(folder, others) or _all_for_gpu(folder)
    return for_gpu or _matching(folder, _PLAIN_DOCKERFILES) or others


def _starts_from_cuda(dockerfile: Path) -> bool:
    return bool(re.search(rb"(?im)^FROM .*(nvidia/|:.*cuda)", dockerfile.read_bytes()))


def _is_for_amd(dockerfile: Path) -> bool:
    """Its name may say only `gpu`."""
    bases = re.findall(rb"(?im)^FROM +(\S+)", dockerfile.read_bytes())
    return bool(bases) and all(base.startswith(b"rocm/") for base in bases)


def _all_for_gpu(folder: Path) -> list[Path]:
    return _named_for_gpu(folder, _matching(folder, _OTHER_DOCKERFILES, with_chores=True))


def _gpu_dockerfiles_of_parts(folder: Path) -> list[Path]:
    """Such as backend/Dockerfile.gpu. One for an editor or an example is not the project's own image."""
    found = []
    for path in _matching(folder, ("*/Dockerfile*", "*/*.[Dd]ockerfile")):
        is_aside = path.parent.name.startswith((".", "example", "sample", "bench"))
        if _FOR_GPU.search(path.name) and not is_aside:
            found.append(path)
    return found


def _named_for_gpu(folder: Path, paths: list[Path]) -> list[Path]:
    return [path for path in paths if _FOR_GPU.search(str(path.relative_to(folder)))]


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
        return bool(re.search(rb"(?m)^\[(project|tool\.(poetry|pixi)|dependency-groups)", path.read_bytes()))
    if "dockerfile" in path.name.lower() and _is_for_amd(path):
        return False
    is_template = path.suffix in (".j2", ".jinja", ".template", ".tmpl", ".in", ".md", ".bak", ".sh")
    return not is_template and path.stat().st_size > 0


def _conda_files(folder: Path, pattern: str) -> list[Path]:
    """They go by many names. A Helm chart has `dependencies` too, but never lists Python."""
    found = []
    for path in _matching(folder, (pattern,)):
        text = path.read_bytes()
        if re.search(rb"(?m)^dependencies:", text) and re.search(rb"(?m)^channels:|- (python|pip)\b", text):
            found.append(path)
    return found


def _is_workload(path: Path, sign: bytes) -> bool:
    text = path.read_bytes()
    is_helm_template = b"{{" in text and b".Values" in text
    return not is_helm_template and all(word in text for word in (b"apiVersion", b"containers", sign))


def _builds_for_gpu(compose_file: Path, has_dockerfile: bool) -> bool:
    """One that only names a published image says less than the Dockerfile beside it."""
    text = re.sub(rb"(?m)#.*", b"", compose_file.read_bytes())
    asks_for_gpu = re.search(rb"gpus:|nvidia|\[ *.?gpu|- gpu", text)
    # It may only amend the main file.
    mains = _matching(compose_file.parent, _COMPOSE_FILES)
    builds = b"build:" in text or any(b"build:" in main.read_bytes() for main in mains)
    return bool(asks_for_gpu) and (builds or not has_dockerfile)
