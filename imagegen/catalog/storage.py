"""Where the catalog's sections live, and how a user's file is laid over them."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from imagegen.model.findings import Json

DATA = Path(__file__).with_name("data")


def read_section(name: str) -> Json:
    section: Json = json.loads((DATA / f"{name}.json").read_bytes())
    return section


@cache
def sections_in(folder: str) -> frozenset[str]:
    """For a name of the user's, which need not be one that a file can have."""
    return frozenset(path.stem for path in (DATA / folder).iterdir())


def read_framework(name: str) -> Json:
    """Empty for a framework that only an overlay has."""
    return read_section(f"frameworks/{name}") if (DATA / f"frameworks/{name}.json").exists() else {}


def overlaid(below: Any, above: Any) -> Any:
    """Mappings merge key by key; any other value replaces the one below it."""
    if not (isinstance(below, dict) and isinstance(above, dict)):
        return above
    return below | {key: overlaid(below.get(key), value) for key, value in above.items()}


def format_section(section: Json) -> str:
    """One record a line, so that an update reads as a small diff."""

    def lines(records: Json, indent: str) -> str:
        rows = (
            f"{indent}  {json.dumps(key)}: {value_text(key, value, indent + '  ')}"
            for key, value in records.items()
        )
        return "{\n" + ",\n".join(rows) + f"\n{indent}}}"

    def value_text(key: str, value: Any, indent: str) -> str:
        if key == "releases":
            return lines(value, indent)
        if key in ("issues", "workarounds"):
            return json.dumps(value, indent=2).replace("\n", f"\n{indent}")
        return json.dumps(value)

    return lines(section, "") + "\n"
