"""The stage that compiles: the smoke program, and then each project by its own tool."""

import posixpath
import shlex

from imagegen.matrix.records import Source
from imagegen.matrix.sources import AUTOMATIC
from imagegen.model.labels import APP, SMOKE_PROGRAM
from imagegen.render.inputs import MEND_SCRIPT, SECOND_TRY_SCRIPT, SMOKE_SOURCE
from imagegen.render.quoting import exec_form
from imagegen.render.stages import environment
from imagegen.render.stages.job import Job
from imagegen.render.stages.steps import NEXT_LINE, Steps
from imagegen.render.stages.tools import CCACHE

# What is newer than this file, the build made.
_START = "touch /opt/build-started"
_GIVE_TARGETS = 'export NVCC_APPEND_FLAGS="${NVCC_APPEND_FLAGS-$NVCC_GENCODE}"'
# ccache knows only the command line, so it would hand one cell's code to another.
_TELL_CCACHE = (
    '{ nvcc --version; echo "$NVCC_GENCODE" $REPLACE_TARGETS; } >/opt/targets'
    " && export CCACHE_EXTRAFILES=/opt/targets"
)
# One that goes on to ask which GPU it is would only fail.
_MEND_SETUP_SCRIPT = (
    r"if grep -qs 'cuda.is_available' setup.py && ! grep -qE 'cuda\.(get|current)_device' setup.py;"
    r" then sed -i 's/torch.cuda.is_available()/True/' setup.py; fi"
)
_IF_LOCKED = "$(test -f Cargo.lock && echo --locked)"


def build_stage(job: Job) -> str:
    steps = Steps(job)
    if not job.with_smoke and not job.settings.sources:
        return ""
    steps.paragraph("Everything that is compiled, from one target list in each build system's spelling.")
    steps.add(f"FROM {'tools' if job.settings.sources else 'toolchain'} AS build")
    steps.env(job.target_variables)
    if job.with_smoke:
        steps.paragraph("The kernels that `imagegen test` runs.")
        steps.copy(SMOKE_SOURCE, "/opt/imagegen/")
        steps.run(f"nvcc $NVCC_GENCODE -Wno-deprecated-gpu-targets -o {SMOKE_PROGRAM} /opt/imagegen/smoke.cu")
    steps.paragraph()
    steps.arguments(job.build_args)
    return str(steps)


def source_steps(job: Job) -> str:
    steps = Steps(job)
    if not job.settings.sources:
        return ""
    for workaround in job.cell.workarounds:
        if workaround.env or workaround.before_build:
            steps.paragraph(workaround.why)
        for name, text in workaround.env.items():
            own = job.settings.env.get(name)
            steps.env({name: f"{text} {own}" if own else text})
        if workaround.before_build:
            steps.run(workaround.before_build)
    for source in job.settings.sources:
        _Project(steps, source, job).write()
    steps.paragraph("A checkout's own permissions may shut the image's user out.")
    steps.run(f"find {APP} ! -type l ! -perm -o=r -exec chmod a+rX {{}} +")
    return str(steps)


class _Project:
    def __init__(self, steps: Steps, source: Source, job: Job) -> None:
        self.steps = steps
        self.source = source
        self.job = job
        self.args = job.filled(source.args)
        self.is_alone = len(job.settings.sources) == 1
        # Several projects keep their places among each other.
        place = "." if self.is_alone else source.path
        parent = APP if source.build == "copy" else "/src"
        self.folder = (
            APP if source == job.settings.running_source else posixpath.normpath(f"{parent}/{place}")
        )
        self.build_folder = posixpath.normpath(f"/build/{place}/{source.subfolder}")
        # An install rule covers every target, so it fails where only some were built.
        self.installs = not source.artifacts and not source.target
        self.start = [_START, _replacing(source), _TELL_CCACHE] if source.replace_targets else [_START]

    def write(self) -> None:
        source, steps = self.source, self.steps
        steps.paragraph(f"The project{'' if self.is_alone else ' in ' + source.path}, installed under {APP}.")
        if source.build == "copy":
            steps.copy(source.path, self.folder)
            return
        steps.add(f"WORKDIR {self.folder}")
        steps.copy(source.path, ".")
        if source.subfolder != ".":
            steps.add(f"WORKDIR {self.folder}/{source.subfolder}")
        if source.before:
            steps.run_with("/root/.cache", _in_shell(source.before))
        self._build()
        if source.data:
            steps.run(
                f"cd {shlex.quote(self.folder)}", shlex.join(["cp", "-RL", "--parents", *source.data, APP])
            )

    def _build(self) -> None:
        source, steps = self.source, self.steps
        compilers = {"cmake": self._cmake, "make": self._make, "meson": self._meson, "cargo": self._cargo}
        if source.build in compilers:
            compilers[source.build]()
            return
        if source.build == "pip":
            self._pip()
        elif source.build == "command":
            self._command()
        elif self.job.cell.environment:
            environment.install_project(steps, source, self.job.cell.environment, self.job)
        if source.artifacts:
            steps.run(self._collect(self.folder))

    def _collect(self, folder: str, *, needs_no_rule: bool = False) -> str:
        patterns = self.source.artifacts
        if not patterns and (needs_no_rule or self.source.target):
            patterns = (AUTOMATIC,)
        return shlex.join(["bash", "/opt/imagegen/collect.sh", folder, *patterns])

    def _mend_build_files(self) -> None:
        if self.source.replace_targets:
            self.steps.copy(MEND_SCRIPT, "/opt/imagegen/")
            self.steps.run(
                f"cd {shlex.quote(self.folder)}", "sh /opt/imagegen/mend-build-files.sh /usr/local/bin"
            )

    def _cmake(self) -> None:
        self._mend_build_files()
        source, folder = self.source, shlex.quote(self.build_folder)
        configure, build = f"cmake -S . -B {folder} --no-warn-unused-cli", f"cmake --build {folder}"
        if source.preset:
            # As variables these are only defaults, which the preset may replace.
            configure = f"CMAKE_GENERATOR=Ninja CMAKE_BUILD_TYPE=Release {configure} --preset {source.preset}"
            build += ' --parallel "$(nproc)"'
        else:
            configure += " -G Ninja -DCMAKE_BUILD_TYPE=Release"
        if source.target:
            build += f" --target {shlex.join(source.target)}"
        options = {each.usage.partition("=")[0]: each.variable for each in self.job.spellings}
        lines = [configure, f"-DCMAKE_INSTALL_PREFIX={APP} -DCMAKE_INSTALL_LIBDIR=lib"]
        lines += [
            f'{option}="${variable}"' for option, variable in options.items() if option.startswith("-D")
        ]
        lines.append(f"$CMAKE_ARGS {shlex.join(self.args)}".strip())
        install = [f"cmake --install {folder}"] if self.installs else []
        self.steps.run_with(
            CCACHE, *self.start, NEXT_LINE.join(lines), build, *install, self._collect(self.build_folder)
        )

    def _make(self) -> None:
        self._mend_build_files()
        self.steps.copy(SECOND_TRY_SCRIPT, "/opt/imagegen/")
        makefile = ["-f", self.source.file] if self.source.file else []
        make = shlex.join(["make", *makefile, f"PREFIX={APP}", f"prefix={APP}", *self.args])
        # nvcc refuses several targets where it is asked for PTX or a cubin alone.
        asks_for_one = f"grep -qsE -e '-(ptx|cubin)\\b' {shlex.quote(self.source.file or 'Makefile')}"
        commands = [*self.start, f"mkdir -p {APP}/bin {APP}/include {APP}/lib"]
        if not self.source.replace_targets:
            commands.append(f"{{ {asks_for_one} || {_GIVE_TARGETS}; }}")
        build = f"{make} -B {shlex.join(self.source.target)}".strip()
        commands.append(f'{{ {build} -j "$(nproc)" ||{NEXT_LINE}sh /opt/imagegen/second-try.sh {build}; }}')
        if self.installs:
            commands.append(f"if {make} -n install >/dev/null 2>&1; then {make} install; fi")
        self.steps.add(
            "# nvcc takes the targets from its environment. -B ignores what was built outside the image.",
        )
        self.steps.run_with("/root/.cache", *commands, self._collect(self.folder, needs_no_rule=True))

    def _meson(self) -> None:
        folder = self.build_folder
        setup = [
            "meson",
            "setup",
            folder,
            "--buildtype=release",
            f"--prefix={APP}",
            "--libdir=lib",
            *self.args,
        ]
        commands = [setup, ["meson", "compile", "-C", folder, *self.source.target]]
        if self.installs:
            commands.append(["meson", "install", "-C", folder, "--no-rebuild"])
        collect = self._collect(folder, needs_no_rule=True)
        start = self.start if self.source.replace_targets else [_START, _GIVE_TARGETS, _TELL_CCACHE]
        self.steps.run_with("/root/.cache", *start, *map(shlex.join, commands), collect)

    def _cargo(self) -> None:
        if self.source.target or AUTOMATIC in self.source.artifacts:
            command = shlex.join(
                ["cargo", "build", "--release", *(f"--package={each}" for each in self.source.target)]
            )
        else:
            command = f"cargo install --path . --root {APP}"
        command = f"{command} {_IF_LOCKED} {shlex.join(self.args)}".strip()
        self.steps.run_with("/usr/local/cargo/registry", *self.start, command, self._collect(self.folder))

    def _pip(self) -> None:
        project = f".[{','.join(self.source.extras)}]" if self.source.extras else "."
        install = self.job.pip_install("--no-build-isolation", "--prefix", APP, *self.args, project)
        link = f'ln -sfn "$(ls -d {APP}/lib*/python3*/site-packages | tail -n 1)" {APP}/python'
        self.steps.add(
            "# Without isolation, so that it compiles against the framework that it will run with."
        )
        start = [*self.start, _MEND_SETUP_SCRIPT] if self.source.replace_targets else self.start
        self.steps.run_with("/root/.cache", *start, f"FORCE_CUDA=1 {install}", link)
        if not self.is_alone:
            self.steps.env({"PYTHONPATH": f"{APP}/python"})

    def _command(self) -> None:
        self.steps.env({"PREFIX": APP})
        self.steps.run(f"mkdir -p {APP}/bin", _START)
        start = [_replacing(self.source)] if self.source.replace_targets else []
        self.steps.run_with("/root/.cache", _in_shell("\n".join([*start, str(self.source.command)])))


def _replacing(source: Source) -> str:
    """The command that tells the stand-in for nvcc which targets to give."""
    if not source.virtual_target:
        return 'export REPLACE_TARGETS="$NVCC_GENCODE"'
    older = f"s/compute_[0-9]*,code=sm_/{source.virtual_target},code=sm_/g"
    return f'export REPLACE_TARGETS="$(echo "$NVCC_GENCODE" | sed {older!r})"'


def _in_shell(script: str) -> str:
    return exec_form(["/bin/sh", "-ec", script])
