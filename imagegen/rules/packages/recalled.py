"""The user is told when an answer rests on what the catalog only recalls of an image."""

from imagegen.catalog.environment import Environment
from imagegen.model.build import Build
from imagegen.model.findings import Finding
from imagegen.model.package import BASE_IMAGE, Contents
from imagegen.rules.chain import Chain, Findings
from imagegen.rules.wording import listed

# No recipe of these was read. See "Sources" in docs/catalog.md.
_RECALLED_IMAGES = ("nvidia/pytorch:", "pytorch/pytorch:", "conda", "mamba", "miniforge", "pixi")
_RECALLED_LIBRARIES = {"libcudnn.": "cuDNN", "libnvinfer.": "TensorRT"}


def contents_are_confirmed(chain: Chain) -> Findings:
    stack, contents = chain.stack, chain.software.contents
    if not stack.image or stack.contents or not contents:
        return
    ref = stack.image.same_as or stack.image.ref
    if "contents" not in stack.image.unverified and not any(word in ref for word in _RECALLED_IMAGES):
        return
    facts: list[str] = []
    for environment in chain.software.environments:
        for package, build in environment.builds:
            if package.brought_by != BASE_IMAGE:
                facts += _facts_used(environment, build, contents)
    if facts:
        message = f"Which {listed(sorted(set(facts)))} {stack.image.ref} has is unverified."
        yield Finding("second-hand", "info", message, "Add --scan to read the image's own files.")


def _facts_used(environment: Environment, build: Build, contents: Contents) -> list[str]:
    facts = ["glibc"] if build.glibc and contents.glibc and build.glibc > contents.glibc else []
    from_system = [each for each in environment.libraries_of(build) if each not in environment.providers]
    for beginning, title in _RECALLED_LIBRARIES.items():
        is_in_image = any(soname.startswith(beginning) for soname, _ in contents.libraries)
        if is_in_image and any(soname.startswith(beginning) for soname in from_system):
            facts.append(title)
    return facts
