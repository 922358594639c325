"""An image's config, as an engine or a registry gives it."""

from typing import NamedTuple

from imagegen.model.findings import Json
from imagegen.oci.manifests import mapping_in, mappings_in, text_in, texts_in


class ImageConfig(NamedTuple):
    id: str
    arch: str
    environment: dict[str, str]
    labels: dict[str, str]
    size: int = 0
    user: str = ""
    entrypoint: tuple[str, ...] = ()
    cmd: tuple[str, ...] = ()
    workdir: str = "/"
    volumes: tuple[str, ...] = ()
    # The digests of the uncompressed layers, lowest first.
    layers: tuple[str, ...] = ()
    # The steps that built it, oldest first. Docker leaves them out for a local image.
    history: tuple[str, ...] = ()
    # Where an engine keeps those layers unpacked, if it says.
    layer_folders: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, document: Json) -> "ImageConfig":
        """Engines capitalise the keys that registries write in lower case."""
        fields = {key.lower(): value for key, value in document.items()}
        config, root = mapping_in(fields, "config"), mapping_in(fields, "rootfs")
        variables = (entry.partition("=") for entry in texts_in(config, "Env"))
        labels = mapping_in(config, "Labels")
        size = fields.get("size")
        return cls(
            text_in(fields, "id"),
            text_in(fields, "architecture") or "amd64",
            {name: value for name, _, value in variables},
            {name: text_in(labels, name) for name in labels},
            size if isinstance(size, int) else 0,
            text_in(config, "User"),
            texts_in(config, "Entrypoint"),
            texts_in(config, "Cmd"),
            text_in(config, "WorkingDir") or "/",
            tuple(mapping_in(config, "Volumes")),
            texts_in(root, "Layers") or texts_in(root, "diff_ids"),
            tuple(text_in(step, "created_by") for step in mappings_in(fields, "history")),
            _layer_folders(mapping_in(fields, "graphdriver")),
        )


def _layer_folders(driver: Json) -> tuple[str, ...]:
    if text_in(driver, "Name") not in ("overlay", "overlay2"):
        return ()
    folders = mapping_in(driver, "Data")
    highest_first = [text_in(folders, "UpperDir"), *text_in(folders, "LowerDir").split(":")]
    return tuple(folder for folder in reversed(highest_first) if folder)
