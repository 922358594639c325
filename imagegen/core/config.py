"""An image's config, as an engine or a registry gives it."""

from typing import NamedTuple

from imagegen.core.findings import Json


class ImageConfig(NamedTuple):
    id: str
    arch: str
    environment: dict[str, str]
    labels: dict[str, str]
    size: int = 0

    @classmethod
    def from_json(cls, document: Json) -> "ImageConfig":
        """Engines capitalise the keys that registries write in lower case."""
        fields = {key.lower(): value for key, value in document.items()}
        config = fields.get("config") or {}
        variables = (entry.partition("=") for entry in config.get("Env") or ())
        return cls(
            fields.get("id", ""),
            fields.get("architecture") or "amd64",
            {name: value for name, _, value in variables},
            config.get("Labels") or {},
            fields.get("size", 0),
        )
