"""How a Python project starts."""

import re
from pathlib import Path

from imagegen.matrix.scaffold.draft import Command, Draft
from imagegen.matrix.scaffold.extensions import compiles_kernels
from imagegen.matrix.scaffold.folders import text_of
from imagegen.matrix.scaffold.pip_project import PipProject

_MAIN_SCRIPTS = ("main.py", "app.py", "server.py", "serve.py", "run.py", "train.py")


def survey_command(project: PipProject, draft: Draft) -> None:
    programs: list[str] = []
    if project.pyproject and project.is_package:
        programs += project.pyproject.table("project", "scripts")
        programs += project.pyproject.table("tool", "poetry", "scripts")
    scripts = [path.name for path in project.folder.glob("*.py") if path.name != "setup.py"]
    likely = [name for name in _MAIN_SCRIPTS if name in scripts]
    if not likely and len(scripts) == 1 and _does_something(project.folder / scripts[0]):
        likely = scripts
    if draft.value("source.build") == "pip" and (any(map(_is_a_script, scripts)) or project.has_scripts):
        _keep_scripts(project, draft)
    if len(programs) == 1:
        draft.guess("cmd", programs, "It is the package's only program.")
    elif likely and (draft.value("source.build") != "pip" or draft.also_copies):
        _start_script(project.folder / likely[0], draft)


def _does_something(script: Path) -> bool:
    """A module that only defines things has no call, loop or condition at its margin."""
    return bool(re.search(r"(?m)^(?:if __name__|for |while |with |[\w.]+\()", text_of(script)))


def _is_a_script(name: str) -> bool:
    return not re.match(r"_|setup|conftest|noxfile|versioneer|tasks|hatch_build|build\.py|hubconf", name)


def _keep_scripts(project: PipProject, draft: Draft) -> None:
    """Where Python finds a package's sources first, it does not find the kernels that were compiled."""
    draft.also_copies = True
    packages = [path.parent.name for path in sorted(project.folder.glob("*/__init__.py"))]
    if "ext_modules" in project.setup_script or compiles_kernels(project.setup_script):
        lines = [
            f'if [ -d "$PREFIX/python/{name}" ]; then cp -a "$PREFIX/python/{name}" "$PREFIX"; fi'
            for name in packages
            if name.isidentifier()
        ]
        why = "The scripts find the package's sources first, so its compiled parts go there too."
        draft.last_command = Command(tuple(lines), why) if lines else None


def _start_script(script: Path, draft: Draft) -> None:
    text = text_of(script)
    application = re.search(r"(?m)^(\w+) *= *(?:fastapi\.)?FastAPI\(", text)
    if re.search(r"(?m)^import streamlit\b", text):
        draft.guess("cmd", ["streamlit", "run", script.name], f"{script.name} is a Streamlit app.")
        draft.guess("ports", [8501], "Streamlit listens there by default.")
    elif application and "__main__" not in text and "uvicorn.run" not in text:
        command = ["uvicorn", f"{script.stem}:{application[1]}", "--host", "0.0.0.0"]
        draft.guess("cmd", command, f"{script.name} is a FastAPI app that starts no server itself.")
        draft.guess("ports", [8000], "uvicorn listens there by default.")
    else:
        draft.guess("cmd", ["python", script.name], f"{script.name} looks like the main script.")
