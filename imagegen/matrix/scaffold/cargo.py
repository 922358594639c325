"""What a Rust crate or workspace needs for its GPU code to be built."""

import re
from pathlib import Path

from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.folders import file_at, files_ending, text_of
from imagegen.matrix.scaffold.libraries import for_building
from imagegen.matrix.scaffold.own_targets import names_targets, replace_targets
from imagegen.read.projects.tables import Table, read_toml

_GPU_FEATURES = ("cuda", "use-cuda", "use_cuda", "with-cuda", "nvidia", "gpu")
_NEED_SYSTEM_PACKAGES = ("bindgen", "openssl-sys", "pkg-config", "prost-build")


def survey_cargo(folder: Path, draft: Draft) -> None:
    cargo = read_toml(file_at(folder / "Cargo.toml"))
    is_workspace = "workspace" in cargo and "package" not in cargo
    draft.found(
        "source.build", "cargo", f"There is a Cargo.toml{' for a workspace' if is_workspace else ''}."
    )
    # A crate reads one SM from CUDA_COMPUTE_CAP.
    draft.takes_one_sm = True
    if feature := _gpu_feature(cargo):
        why = "CUDA is a feature that is off by default."
        draft.extend("source.args", ["--features", feature], why, is_guess=True)
    crates = re.findall(r'(?m)^name = "(.+)"', text_of(folder / "Cargo.lock"))
    native = [name for name in crates if name in _NEED_SYSTEM_PACKAGES]
    draft.extend("source.apt", for_building(native), "Crates in Cargo.lock need these.", is_guess=True)
    scripts = "\n".join(map(text_of, files_ending(folder, "build.rs")))
    # The cc crate gives nvcc no target at all.
    if names_targets(scripts) or ".cuda(true)" in scripts:
        replace_targets(scripts, "build.rs", draft)
    if is_workspace:
        _members(folder, cargo.table("workspace").texts("members"), draft)
    elif "bin" not in cargo and not (folder / "src/main.rs").exists() and not (folder / "src/bin").exists():
        _library(folder, cargo, draft)


def _library(folder: Path, cargo: Table, draft: Draft) -> None:
    if {"cdylib", "staticlib"}.intersection(cargo.table("lib").texts("crate-type")):
        draft.found("source.artifacts", ["auto"], "The crate is a library for other languages.")
    elif any(files_ending(folder / "examples", ".rs")):
        draft.extend("source.args", ["--examples"], "Its examples are its only programs.", is_guess=True)
    else:
        draft.remarks.append("The crate has no program, so name what to ship with `source.artifacts`.")


def _gpu_feature(manifest: Table) -> str | None:
    features = manifest.table("features")
    name = next((name for name in _GPU_FEATURES if name in features), None)
    return None if name in features.texts("default") else name


def _members(folder: Path, patterns: list[str], draft: Draft) -> None:
    inside = (pattern for pattern in patterns if re.fullmatch(r"\w[\w/-]*\*?", pattern))
    for manifest in (path for pattern in inside for path in sorted(folder.glob(f"{pattern}/Cargo.toml"))):
        member = read_toml(file_at(manifest))
        is_program = "bin" in member or (manifest.parent / "src/main.rs").is_file()
        if is_program and (feature := _gpu_feature(member)):
            name = member.table("package").text("name")
            draft.extend("source.target", [name], f"{name} is a program with a CUDA feature.", is_guess=True)
            draft.extend("source.args", ["--features", feature], "CUDA is a feature.", is_guess=True)
