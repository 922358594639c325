"""What a stack that was found in a folder is for, as far as that decides whether it is judged."""

import re
from pathlib import Path

from imagegen.model.origin import Gap
from imagegen.model.package import BASE_IMAGE, FRAMEWORKS
from imagegen.model.stack import Stack
from imagegen.read.folder_files import FOR_GPU
from imagegen.read.machine.inventory import decides_gpu_code
from imagegen.read.machine.unknown import ASK_UV, LEAVE_OUT_WINDOWS, PUT_BESIDE_COMPOSE

# It has GPU code, and so would hide that the project's torch is installed nowhere.
_USED_BESIDE_A_FRAMEWORK = "xgboost"
_PIN_THEIR_TORCH = ("vllm", "sglang")
_SIDE_SERVICE = re.compile(
    r"postg|pgvector|pgadmin|timescale|mysql|mariadb|mongo|redis|minio|neo4j|qdrant|weaviate|elasticsearch"
    r"|rabbitmq|kafka|grafana|prometheus|nginx|traefik"
)
_FOR_ARM = re.compile(r"(?i)aarch64|arm64|jetson|l4t")


def has_a_framework(stack: Stack) -> bool:
    return any(package.name in FRAMEWORKS for package in stack.packages)


def is_meant_for_a_gpu(stack: Stack) -> bool:
    """By its base, its workload or its name, whatever it installs."""
    return bool(stack.toolkit or stack.placement or FOR_GPU.search(Path(stack.name).name))


def fault_of_windows(stack: Stack) -> Gap | None:
    faults = [gap for gap in stack.gaps if gap.remedy == LEAVE_OUT_WINDOWS]
    return faults[0] if faults and not stack.image else None


def is_for_arm(stack: Stack) -> bool:
    """By its name or its base, where the host is a PC."""
    names = f"{Path(stack.name).name} {stack.image.ref if stack.image else ''}"
    return stack.platform != "arm64" and bool(_FOR_ARM.search(names))


def leaves_torch_to_others(stack: Stack) -> bool:
    torch = stack.package("torch")
    is_left = torch and torch.brought_by and torch.brought_by not in _PIN_THEIR_TORCH
    return bool(is_left and not stack.image and not stack.one_of)


def is_for_the_cpu(stack: Stack) -> bool:
    """Such as a demo for a host with no GPU. On a CUDA base, the same build is a mistake."""
    frameworks = [each for each in stack.packages if each.name in ("torch", "tensorflow", "tensorflow-cpu")]
    has_cpu_build = any(each.variant == "cpu" or (each.build and each.build.cpu_only) for each in frameworks)
    has_plain_jax = bool(stack.package("jax")) and not any(map(decides_gpu_code, stack.packages))
    has_cuda_build = any(map(decides_gpu_code, frameworks))
    is_without_gpu = has_cpu_build or has_plain_jax or _lacks_cudas_libraries(stack)
    return not is_meant_for_a_gpu(stack) and not has_cuda_build and is_without_gpu


def _lacks_cudas_libraries(stack: Stack) -> bool:
    """faster-whisper has one wheel for both. On a plain base it can use only the CPU."""
    for_gpu = {each.name for each in stack.packages if decides_gpu_code(each) or each.is_nvidia_library}
    return for_gpu == {"ctranslate2"} and stack.image is not None and stack.image.existence == "known"


def is_only_a_doubt(stack: Stack) -> bool:
    """A service with no Dockerfile, or a list of unknown packages, says less than a later file."""
    remedies = {gap.remedy for gap in stack.gaps if gap.matters}
    if remedies == {PUT_BESIDE_COMPOSE} or _is_a_side_service(stack):
        return True
    return remedies <= {ASK_UV} and not may_use_gpu(stack._replace(gaps=()))


def _is_a_side_service(stack: Stack) -> bool:
    """By the name of an image that the catalog lacks, such as a database's."""
    if not stack.image or stack.image.existence != "unknown" or stack.packages or is_meant_for_a_gpu(stack):
        return False
    return bool(_SIDE_SERVICE.search(stack.image.ref)) and not FOR_GPU.search(stack.image.ref)


def names_its_framework(stack: Stack) -> bool:
    """A list often leaves the framework to the README, and a bare image to the program that it starts."""
    if stack.is_cell or any(gap.matters for gap in stack.gaps):
        return True
    if stack.image:
        is_unread = stack.image.existence == "unknown"
        engines = [each for each in stack.packages if each.name != _USED_BESIDE_A_FRAMEWORK]
        return is_unread or bool(stack.targets) or any(map(decides_gpu_code, engines))
    return has_a_framework(stack)


def is_a_ready_server(stack: Stack) -> bool:
    """Such as Ollama in a compose file. The project's own code runs outside it."""
    is_as_published = all(each.brought_by == BASE_IMAGE for each in stack.packages)
    is_pulled = stack.image_origin is not None and stack.image_origin.file.endswith((".yml", ".yaml"))
    return bool(stack.packages) and is_pulled and is_as_published and not has_a_framework(stack)


def names_gpu_code(stack: Stack) -> bool:
    return any(decides_gpu_code(each) and not each.brought_by for each in stack.packages)


def is_to_work_in(stack: Stack) -> bool:
    """An image that starts no program, so its user installs the project there."""
    return stack.image_origin is not None and not (
        has_a_framework(stack) or stack.only_serves or stack.compiles
    )


def may_use_gpu(stack: Stack) -> bool:
    if stack.toolkit or stack.placement or stack.is_cell or any(gap.matters for gap in stack.gaps):
        return True
    if stack.image and stack.image.existence in ("unknown", "absent") and "/" in stack.image.ref:
        return True
    for package in stack.packages:
        build = package.build
        if not build or build.cuda or build.targets != ():
            return True
        if not package.brought_by and (build.cpu_only or package.name == "jax"):
            return True
    return False
