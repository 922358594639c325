"""The services of a compose file."""

import os
import re
import shlex
from pathlib import Path

from imagegen.catalog.catalog import Catalog
from imagegen.files.text import read_text
from imagegen.model.errors import BadInput
from imagegen.model.origin import Gap, Origin
from imagegen.model.stack import Stack
from imagegen.read.compose_devices import ASK_FOR_A_GPU, asks_for_gpu, refused_requests
from imagegen.read.compose_twins import plain_twin
from imagegen.read.compose_volumes import mount, report_hidden_venv, volumes_of
from imagegen.read.dockerfile.bases import Stage
from imagegen.read.dockerfile.context import find_checkout
from imagegen.read.dockerfile.stack import follow_dockerfile, stack_of_stage, stage_of_image
from imagegen.read.machine.files import File, absolute
from imagegen.read.machine.inventory import decides_gpu_code
from imagegen.read.machine.limits import Budget, PastLimit
from imagegen.read.machine.unknown import PUT_BESIDE_COMPOSE, UNKNOWN, quoted
from imagegen.read.machine.urls import repository_name
from imagegen.read.options import ReadOptions
from imagegen.read.projects.tables import Table, read_yaml
from imagegen.read.shell.words import Expander

_DEVICES = "CUDA_VISIBLE_DEVICES"
_MAIN_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")


def read_compose(path: Path, text: str, options: ReadOptions, catalog: Catalog) -> list[Stack]:
    """The services that ask for a GPU. Where none does, those that hold CUDA."""
    compose = _ComposeFile(path, text, options, catalog)
    services = compose.services()
    with_gpu = {name: service for name, service in services.items() if asks_for_gpu(service)}
    with_gpu = {name: each for name, each in with_gpu.items() if not _only_watches(each)} or with_gpu
    try:
        stacks = [compose.stack(name, service) for name, service in (with_gpu or services).items()]
    except (PastLimit, RecursionError) as error:
        raise BadInput(f"{path}: its variables are too long or too deeply nested.") from error
    stacks = [stack for stack in stacks if stack.name not in compose.only_looking] or stacks
    return stacks if with_gpu else with_cuda(stacks)


def with_cuda(stacks: list[Stack]) -> list[Stack]:
    """A database or a twin for the CPU is none of our business, unless there is nothing else."""
    with_packages = [stack for stack in stacks if stack.toolkit or stack.packages]
    return [stack for stack in with_packages if not _is_for_the_cpu(stack)] or with_packages or stacks


def _is_for_the_cpu(stack: Stack) -> bool:
    has_gpu_code = stack.toolkit or any(not each.build or decides_gpu_code(each) for each in stack.packages)
    return not has_gpu_code and not any(gap.matters for gap in stack.gaps)


def _only_watches(service: Table) -> bool:
    """An exporter of metrics asks for the GPU, and runs no kernels on it."""
    return bool(re.search(r"/(dcgm|nvidia.gpu).exporter\b", service.text("image")))


class _ComposeFile:
    def __init__(self, path: Path, text: str, options: ReadOptions, catalog: Catalog) -> None:
        self.path, self.options, self.catalog = path, options, catalog
        self.document = read_yaml(File(Origin(str(path)), text))
        self._variables = _env_file(path.parent / ".env") | dict(options.build_args)
        self._budget = Budget()
        # The services that only start nvidia-smi, to show that a GPU is there.
        self.only_looking: set[str] = set()

    def services(self) -> dict[str, Table]:
        services = self.document.table("services")
        if not services:
            raise BadInput(f"{self.path}: has no `services`. Is it a compose file?")
        own = _by_name(services)
        return {name: self._extended(service, services) for name, service in self._with_others(own).items()}

    def _with_others(self, own: dict[str, Table]) -> dict[str, Table]:
        """As Compose merges them: the files that this one includes or amends, and its override file."""
        services: dict[str, Table] = {}
        for entry in self.document.items("include"):
            for name in [entry] if isinstance(entry, str) else entry.texts("path"):
                services |= _services_in(self.path.parent / self._value(name))
        main = next((path for name in _MAIN_FILES if (path := self.path.with_name(name)).is_file()), None)
        layers = [own]
        if main == self.path:
            override = main.with_suffix(f".override{main.suffix}")
            layers += [_services_in(override)] if override.is_file() else []
        elif not all(map(_stands_alone, own.values())):
            amended = dict.fromkeys(filter(None, [main, plain_twin(self.path)]))
            layers = [*map(_services_in, amended), own]
        for layer in layers:
            for name, service in layer.items():
                services[name] = _amended(services[name], service) if name in services else service
        return services

    def _extended(self, service: Table, services: Table) -> Table:
        values = _values(service)
        for _ in range(5):
            extends = values.pop("extends", None)
            if not extends:
                break
            link = Table({"service": extends} if isinstance(extends, str) else extends, service.file, {})
            if "file" in link:
                other = self.path.parent / self._value(link.text("file"))
                services = read_yaml(File(Origin(str(other)), other)).table("services")
            parent = services.table(link.text("service"))
            values = _merged(_values(parent), values)
        return Table(values, service.file, {})

    def _value(self, text: str) -> str:
        """Compose fills in `${NAME}` from its .env file. Our own environment is not the one it will have."""
        pieces = (
            Expander(self._variables, self._budget, escape="\0").document(each) for each in text.split("$$")
        )
        return "$".join(pieces)

    def _pairs(self, holder: Table, key: str) -> dict[str, str]:
        """A mapping, or a list of NAME=VALUE. A name with no value takes the one in .env."""
        if isinstance(holder.get(key), dict):
            table = holder.table(key)
            entries = [name if table.get(name) is None else f"{name}={table.text(name)}" for name in table]
        else:
            entries = holder.texts(key)
        pairs = {}
        for name, equals, value in (self._value(entry).partition("=") for entry in entries):
            if equals or name in self._variables:
                pairs[name] = value if equals else self._variables[name]
        return pairs

    def stack(self, name: str, service: Table) -> Stack:
        title, origin = f"{self.path}:{name}", service.origin(name)
        stage = self._stage(service, origin)
        if isinstance(stage, Gap):
            return Stack(name=title, platform=self.options.platform, gaps=(stage,))
        variables = self._pairs(service, "environment")
        if variables.get(_DEVICES) == "" and re.search(rf"{_DEVICES}\W+\$", str(service.get("environment"))):
            # The shell that starts Compose is meant to set it.
            del variables[_DEVICES]
        stage.variables |= variables
        stage.machine.variable_origins |= dict.fromkeys(variables, origin)
        stage.folder = absolute(self._value(service.text("working_dir")), stage.folder)
        volumes = volumes_of(service, self._value)
        mount(stage, volumes, self.path.parent)
        if "entrypoint" in service:
            stage.sets_entrypoint = True
            stage.entrypoint, stage.default_arguments, stage.start_origin = (
                self._words(service, "entrypoint"),
                (),
                origin,
            )
        if "command" in service:
            stage.default_arguments, stage.start_origin = self._words(service, "command"), origin
        start = " ".join([*stage.entrypoint, *stage.default_arguments])
        if re.fullmatch(r"(\S*sh -c )?nvidia-smi( -\S+)*", start):
            self.only_looking.add(title)
        report_hidden_venv(stage, volumes, start, service.origin("volumes"))
        stage.machine.omissions.gaps += refused_requests(service, origin)
        uses_cdi = "nvidia.com/gpu" in str([service.get("devices"), service.get("deploy")])
        stack = stack_of_stage(stage, title)._replace(cdi=uses_cdi)
        if asks_for_gpu(service) or not stack.toolkit:
            return stack
        what = (
            "This service asks for no GPU, so it gets none unless NVIDIA's is the engine's default runtime."
        )
        return stack._replace(gaps=(*stack.gaps, Gap(what, ASK_FOR_A_GPU, origin, matters=False)))

    def _words(self, service: Table, key: str) -> tuple[str, ...]:
        """Compose splits a string into words, and starts no shell for it."""
        if not isinstance(service.get(key), str):
            return tuple(map(self._value, service.texts(key)))
        try:
            return tuple(shlex.split(self._value(service.text(key))))
        except ValueError as error:
            raise BadInput(
                f"{service.origin(key)}: this `{key}` cannot be split into words: {error}."
            ) from error

    def _context(self, written: str, folder: Path) -> Path:
        checkout = find_checkout(self.path) if "://" in written else None
        if checkout and checkout.name.lower() == repository_name(written).lower():
            return checkout.tree.folder
        return Path(os.path.normpath(folder / written))

    def _named_contexts(self, build: Table, folder: Path) -> dict[str, Path]:
        """Those that are images, services or repositories stay unread."""
        named = {}
        for name, written in self._pairs(build, "additional_contexts").items():
            path = Path(os.path.normpath(folder / written))
            if written and os.path.isdir(path):  # noqa: PTH112
                named[name] = path
        return named

    def _stage(self, service: Table, origin: Origin) -> Stage | Gap:
        if "build" not in service:
            ref = self._value(service.text("image"))
            if not ref or UNKNOWN in ref or ref.endswith(":") or ref.startswith("/"):
                what = (
                    f"The service's image, {quoted(service.text('image'))}, is missing or has an empty part."
                )
                return Gap(what, "Set its variables in .env, or with --build-arg NAME=VALUE.", origin)
            return stage_of_image(ref, service.origin(service.text("image")), self.options, self.catalog)
        is_short = isinstance(service.get("build"), str)
        build = (
            Table({"context": service.get("build")}, service.file, {}) if is_short else service.table("build")
        )
        folder = Path(service.file.start.file).parent
        context = self._context(self._value(build.text("context")), folder)
        dockerfile = Path(os.path.normpath(context / (self._value(build.text("dockerfile")) or "Dockerfile")))
        lower_case = dockerfile.with_name("dockerfile") if dockerfile.name == "Dockerfile" else dockerfile
        if not os.path.isfile(dockerfile) and os.path.isfile(lower_case):  # noqa: PTH113
            # Docker falls back on this spelling.
            dockerfile = lower_case
        options = self.options._replace(
            build_args=self._pairs(build, "args") | dict(self.options.build_args),
            target=self._value(build.text("target")) or None,
            context=context,
            named_contexts=self._named_contexts(build, folder),
        )
        if inline := build.text("dockerfile_inline"):
            text = "\n" * (build.origin(inline).line or 0) + self._value(inline)
            return follow_dockerfile(self.path, text, options, self.catalog)
        if not os.path.isfile(dockerfile) or not os.path.isdir(context):  # noqa: PTH112, PTH113
            what = f"The service's Dockerfile, {dockerfile}, was not read: it is not there."
            return Gap(what, PUT_BESIDE_COMPOSE, origin)
        return follow_dockerfile(dockerfile, read_text(dockerfile), options, self.catalog)


def _by_name(services: Table) -> dict[str, Table]:
    return {name: services.table(name) for name in services}


def _services_in(path: Path) -> dict[str, Table]:
    return _by_name(read_yaml(File(Origin(str(path)), path)).table("services"))


def _stands_alone(service: Table) -> bool:
    """Otherwise its file only amends the main one, as in `-f compose.yaml -f compose.gpu.yaml`."""
    if isinstance(service.get("build"), dict):
        return "context" in service.table("build")
    return any(key in service for key in ("build", "image", "extends"))


def _values(table: Table) -> dict[str, object]:
    return {key: table.get(key) for key in table}


def _amended(service: Table, changes: Table) -> Table:
    file = changes.file if "image" in changes or "build" in changes else service.file
    return Table(_merged(_values(service), _values(changes)), file, {})


def _merged(parent: dict[str, object], child: dict[str, object]) -> dict[str, object]:
    merged = dict(parent)
    for key, value in child.items():
        old, new = _long_form(key, merged.get(key)), _long_form(key, value)
        if isinstance(old, dict) and isinstance(new, dict):
            merged[key] = _merged(old, new)
        elif key == "volumes" and isinstance(old, list) and isinstance(new, list):
            merged[key] = old + new
        else:
            merged[key] = value
    return merged


def _long_form(key: str, value: object) -> object:
    if key == "build" and isinstance(value, str):
        return {"context": value}
    if key in ("args", "environment") and isinstance(value, list):
        entries = (str(each).partition("=") for each in value)
        return {name: text if equals else None for name, equals, text in entries}
    return value


def _env_file(path: Path) -> dict[str, str]:
    lines = read_text(path).split("\n") if path.is_file() else []
    entries = (line.strip().removeprefix("export ").partition("=") for line in lines)
    return {
        name.strip(): value.partition(" #")[0].strip().strip("\"'")
        for name, equals, value in entries
        if equals
    }
