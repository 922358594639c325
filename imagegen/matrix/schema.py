"""What matrix.yaml may say."""

import re

from imagegen.catalog.images import FLAVORS
from imagegen.files.shapes import (
    FLAG,
    NUMBER,
    ListOf,
    Located,
    MapOf,
    Record,
    Shape,
    Text,
    choice,
    format_version,
    matching,
)
from imagegen.matrix import values
from imagegen.matrix.descriptions import ABOUT
from imagegen.matrix.values import Shorthand
from imagegen.model.findings import Json
from imagegen.model.host import parse_arch
from imagegen.model.pin import parse_pin
from imagegen.model.references import REFERENCE, REPOSITORY, TAG
from imagegen.model.versions import parse_cuda

FORMAT_VERSION = 1
BUILD_KINDS = ("cmake", "make", "meson", "cargo", "pip", "uv", "poetry", "conda", "pixi", "command", "copy")

_BASE = matching(REFERENCE, "an image reference")

AXES: dict[str, Shape] = {
    "project": matching(r"[A-Za-z0-9][A-Za-z0-9_.-]*", "a name such as worker", str.lower),
    "framework": ListOf(Text(parse_pin)),
    "toolkit": Text(parse_cuda),
    "sm": values.TARGETS,
    "os": matching(
        r"[A-Za-z0-9 .:_-]+", "an OS such as ubuntu24.04", lambda text: re.sub(r"[ :_-]", "", text.lower())
    ),
    "python": matching(r"3\.[0-9]{1,2}", "a Python version such as 3.12"),
    "cudnn": FLAG,
    "platform": Text(parse_arch),
    "gcc": NUMBER,
}
_SOURCE: dict[str, Shape] = {
    "build": choice(*BUILD_KINDS),
    "path": values.PATH,
    "args": values.ARGUMENTS,
    "command": values.SCRIPT_LINES,
    "target": ListOf(values.NAME),
    "preset": values.NAME,
    "artifacts": ListOf(values.GLOB),
    "extras": ListOf(values.NAME),
    "groups": ListOf(values.NAME),
    "environment": values.NAME,
    "file": values.PATH,
    "apt": values.SYSTEM_PACKAGES,
    "pip": values.REQUIREMENTS,
    "constraints": values.REQUIREMENTS,
    "cmake": matching(r"[0-9]+(\.[0-9]+){1,3}", "a CMake version"),
    "rust": matching(r"1(\.[0-9]+){0,2}", "a Rust version"),
    "replace_targets": FLAG,
    "virtual_target": matching(r"compute_[0-9]{2,3}", "a target such as compute_60"),
    "subfolder": values.PATH,
    "before": values.SCRIPT_LINES,
    "data": ListOf(values.PATH),
}
_SECRET = {
    "id": matching(r"[A-Za-z0-9_][A-Za-z0-9_.-]*", "a secret's name"),
    "env": values.VARIABLE,
    "file": values.PATH,
    "target": matching(r"(/[A-Za-z0-9_.-]+)+", "an absolute path in the image"),
}
_DOCKERFILE = {"path": values.PATH, "context": values.PATH, "target": values.NAME}
_HEALTHCHECK = {
    "command": values.SCRIPT,
    "interval": values.DURATION,
    "timeout": values.DURATION,
    "start_period": values.DURATION,
    "retries": NUMBER,
}
_HOST: dict[str, Shape] = {
    "path": values.PATH,
    "name": values.LINE,
    "gpu": ListOf(values.LINE),
    "instance": values.LINE,
    "driver": values.LINE,
    "platform": Text(parse_arch),
}
SETTINGS: dict[str, Shape] = {
    "flavor": choice(*FLAVORS),
    "base": _BASE,
    "runtime_base": _BASE,
    "source": values.OneOrSeveral(Shorthand("build", Record(_SOURCE))),
    "dockerfile": Shorthand("path", Record(_DOCKERFILE)),
    "build_args": MapOf(values.VARIABLE, values.VALUE),
    "apt": values.SYSTEM_PACKAGES,
    "pip": values.REQUIREMENTS,
    "requirements": ListOf(values.PATH),
    "index_url": values.INDEX,
    "framework_index_url": values.INDEX,
    "secrets": ListOf(Record(_SECRET, ("id",))),
    "env": MapOf(values.VARIABLE, values.VALUE),
    "labels": MapOf(matching(r"[A-Za-z0-9][A-Za-z0-9._/-]*", "a label's name"), values.VALUE),
    "entrypoint": values.ARGUMENTS,
    "cmd": values.ARGUMENTS,
    "user": matching(r"[a-z_][a-z0-9_-]{0,30}|[1-9][0-9]{0,8}", "a user name or a uid"),
    "workdir": values.IMAGE_PATH,
    "ports": ListOf(values.PORT),
    "healthcheck": Shorthand("command", Record(_HEALTHCHECK, ("command",))),
    "start_test": values.SCRIPT,
    "smoke": values.SCRIPT,
    "waive": MapOf(matching(r"[a-z][a-z0-9-]*", "a finding's code, such as no-gpu-code"), values.REASON),
    "tags": ListOf(values.LINE),
    "sbom": FLAG,
    "provenance": FLAG,
    "minor_compatibility": FLAG,
    "template": values.PATH,
}


def _located(fields: dict[str, Shape]) -> dict[str, Shape]:
    return {key: Located(shape) for key, shape in fields.items()}


_ENTRY = _located(AXES | SETTINGS | {"name": matching(TAG, "usable as an image tag", str.lower)})
_AXIS_LISTS: dict[str, Shape] = {key: ListOf(Located(shape)) for key, shape in AXES.items()}
_GRID = Record(
    _AXIS_LISTS
    | {
        "include": ListOf(Located(Record(_ENTRY, about=ABOUT))),
        "exclude": ListOf(Located(Record(_located(AXES), about=ABOUT))),
    },
    about=ABOUT,
)
MATRIX = Record(
    {
        "version": format_version(FORMAT_VERSION),
        "repository": matching(
            REPOSITORY, "a repository such as ghcr.io/acme/trainer, in lower case and with no tag"
        ),
        "registry": matching(
            rf"(?:[A-Za-z0-9.-]+(?::[0-9]+)?|{REPOSITORY})/?", "a registry such as mirror.example/hub"
        ),
        "skip_impossible": FLAG,
        "latest": Located(matching(r"[A-Za-z0-9_.*?-]+", "a cell's id", str.lower)),
        "release": matching(r"[A-Za-z0-9_][A-Za-z0-9_.+-]*", "a version such as 1.4.0"),
        "hosts": ListOf(Shorthand("path", Record(_HOST))),
        "subjects": ListOf(values.PATH),
        "matrix": Located(_GRID),
        **_located({key: AXES[key] for key in ("os", "python", "cudnn", "platform", "gcc")} | SETTINGS),
    },
    ("matrix",),
    ABOUT,
)


def json_schema() -> Json:
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "imagegen matrix",
        **MATRIX.schema(),
    }
