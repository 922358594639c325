"""An image that an engine or a registry holds, as a stack."""

from typing import TYPE_CHECKING

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.images import find_image
from imagegen.model.errors import BadInput, BrokenEnvironment
from imagegen.model.image import Image
from imagegen.model.labels import COMPAT
from imagegen.model.origin import Gap
from imagegen.model.references import parse_reference
from imagegen.model.stack import Stack
from imagegen.oci.config import ImageConfig
from imagegen.oci.engines.base import Engine
from imagegen.oci.engines.connect import connect
from imagegen.oci.members import tar_members
from imagegen.oci.streams import Damaged, reason_for
from imagegen.read.history import with_history
from imagegen.read.image_config import stack_from_config

if TYPE_CHECKING:
    from imagegen.oci.registry import RemoteImage, Repository


def read_image(
    ref: str, catalog: Catalog, platform: str, *, engine_name: str | None, remote: bool, scan: bool
) -> Stack | None:
    """None where there is no engine or no such local image, and nothing that was asked for needs one."""
    if remote:
        return read_remote_image(ref, catalog, platform, scan=scan)
    try:
        engine = connect(engine_name)
        config = engine.config(ref)
    except BrokenEnvironment:
        if scan or engine_name:
            raise
        return None
    if not config and scan:
        raise BadInput(f"--scan needs {ref} to be local. Pull it first, or add --remote.")
    return read_local_image(engine, ref, config, catalog, scan=scan) if config else None


def read_local_image(engine: Engine, ref: str, config: ImageConfig, catalog: Catalog, *, scan: bool) -> Stack:
    if not scan:
        has_compat = _has_compat(engine, config)
        return _as_told(ref, config._replace(history=engine.history(config.id)), has_compat, catalog)
    from imagegen.oci.local import local_tree
    from imagegen.read.trees.stacks import stack_of_surveyed_image
    from imagegen.read.trees.survey import layer_cache, survey_tree

    survey = survey_tree(local_tree(engine, config, layer_cache()), config.arch, catalog, config)
    return stack_of_surveyed_image(ref, config, survey, catalog)


def read_remote_image(ref: str, catalog: Catalog, platform: str, *, scan: bool) -> Stack:
    from imagegen.oci.registry import Repository

    reference, repository = parse_reference(ref), Repository(ref)
    published = repository.published(reference.digest or reference.tag or "latest", (platform,))
    image = published.images.get(platform) if published else None
    if not image:
        return Stack(platform=platform, image=Image(ref, "not-in-registry"))
    if scan:
        return _scanned(ref, repository, image, catalog)
    return _as_proved(ref, repository, image, catalog) or _as_described(ref, image.config, catalog)


def _scanned(ref: str, repository: "Repository", image: "RemoteImage", catalog: Catalog) -> Stack:
    from imagegen.read.trees.stacks import stack_of_surveyed_image
    from imagegen.read.trees.survey import layer_cache, survey_tree

    config = image.config
    try:
        tree = repository.tree(image, layer_cache())
    except Damaged as error:
        stack = stack_from_config(ref, config, False, catalog)
        gap = Gap(f"The files of {ref} could not be read: {reason_for(error)}.", "Push the image again.")
        return stack._replace(gaps=(*stack.gaps, gap))
    return stack_of_surveyed_image(ref, config, survey_tree(tree, config.arch, catalog, config), catalog)


def _as_proved(ref: str, repository: "Repository", image: "RemoteImage", catalog: Catalog) -> Stack | None:
    from imagegen.read.attached import attached_proof
    from imagegen.read.trees.stacks import stack_of_surveyed_image

    proof = attached_proof(repository, image.manifest)
    if not proof:
        return None
    stack = stack_of_surveyed_image(ref, image.config, proof.survey, catalog)
    note = Gap(
        f"The layers of {ref} were not read. The proof attached to it ({proof.status}) speaks for them.",
        "Add --scan to read them.",
        matters=proof.status not in ("passed", "static"),
    )
    return stack._replace(gaps=(*stack.gaps, note))


def _as_described(ref: str, config: ImageConfig, catalog: Catalog) -> Stack:
    has_compat = any("cuda-compat" in step for step in config.history)
    return _as_told(ref, config, has_compat, catalog)


def _as_told(ref: str, config: ImageConfig, has_compat: bool, catalog: Catalog) -> Stack:
    """By its config and its history. What the catalog last saw under a moving tag says nothing of it."""
    if ref.startswith("sha256:") or not find_image(ref, config.arch, catalog).same_as:
        return with_history(stack_from_config(ref, config, has_compat, catalog), config, catalog)
    nameless = "sha256:" + config.id.removeprefix("sha256:")
    stack = _as_told(nameless, config, has_compat, catalog)
    assert stack.image
    gaps = tuple(gap._replace(what=gap.what.replace(nameless, ref)) for gap in stack.gaps)
    return stack._replace(image=stack.image._replace(ref=ref), gaps=gaps)


def _has_compat(engine: Engine, config: ImageConfig) -> bool:
    with engine.archive(config.id, COMPAT) as stream:
        return bool(stream and any("libcuda.so" in member.name for member in tar_members(stream)))
