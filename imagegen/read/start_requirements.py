"""The conditions that an image's variables set for its start."""

import re
from collections.abc import Mapping


def requirements_in(environment: Mapping[str, str]) -> tuple[str, ...]:
    """What an image's environment asks of a host."""
    if environment.get("NVIDIA_DISABLE_REQUIRE", "").lower() in ("1", "t", "true"):
        return ()
    stated = [
        value
        for name, value in environment.items()
        if name.startswith("NVIDIA_REQUIRE_")
        and not name.startswith("NVIDIA_REQUIRE_JETPACK")
        and value.strip()
    ]
    # Emptying the variable does not turn the check off, though a space in it does.
    version = re.match(r"[0-9]{1,2}\.[0-9]{1,2}", environment.get("CUDA_VERSION", ""))
    if version and not environment.get("NVIDIA_REQUIRE_CUDA"):
        stated.append(f"cuda>={version[0]}")
    return tuple(stated)
