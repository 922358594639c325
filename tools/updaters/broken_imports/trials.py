"""One install into a new environment, and one import there."""

import json
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from threading import Lock, current_thread

from uv import find_uv_bin

IMPORTS, NOT_INSTALLED = "imports", "has no wheels that go together"
_GONE_FROM_PYTHON_3_12 = ("'find_module'", "'ImpImporter'", "'distutils'", "'imp'")
_ERROR = re.compile(r"^[\w.]*(?:Error|Exception): *(.*)", re.MULTILINE)
_LONGEST_IMPORT = 300


class Trials:
    """Outcomes are kept in the folder, so a run that was stopped goes on where it was."""

    def __init__(self, folder: Path, index_url: str) -> None:
        self._folder = folder.resolve()
        self._index_url = index_url
        self._uv = find_uv_bin()
        self._log = self._folder / "trials.jsonl"
        self._folder.mkdir(parents=True, exist_ok=True)
        self._log.touch()
        self._outcomes: dict[str, str] = dict(map(json.loads, self._log.read_text().splitlines()))
        self._lock = Lock()

    def outcome(self, requirements: Sequence[str], statement: str) -> str:
        """IMPORTS, NOT_INSTALLED or the errors of its traceback, a line each."""
        key = f"{' '.join(requirements)}: {statement}"
        if key not in self._outcomes:
            outcome = self._try(requirements, statement, "3.12")
            if outcome == NOT_INSTALLED or any(name in outcome for name in _GONE_FROM_PYTHON_3_12):
                outcome = self._try(requirements, statement, "3.11")
            self._outcomes[key] = outcome
            with self._lock, self._log.open("a") as log:
                print(json.dumps([key, self._outcomes[key]]), file=log)
        return self._outcomes[key]

    def _try(self, requirements: Sequence[str], statement: str, python: str) -> str:
        venv = self._folder / current_thread().name
        subprocess.run([self._uv, "venv", "-q", "--clear", "--python", python, venv], check=True)
        command = [self._uv, "pip", "install", "--no-build", "--python", str(venv)]
        command += ["--default-index", self._index_url, *requirements]
        is_installed = subprocess.run(command, capture_output=True).returncode == 0
        return self._import(statement, venv) if is_installed else NOT_INSTALLED

    def _import(self, statement: str, venv: Path) -> str:
        # Without a network, since some packages fetch models as they load.
        command = ["unshare", "--map-root-user", "--net", f"{venv}/bin/python", "-c", statement]
        # Compiling torch takes longer than all the rest, so each release of it keeps its bytecode.
        torch = "".join(path.name for path in venv.glob("lib/*/site-packages/torch-*.dist-info"))
        variables = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(venv),
            "PYTHONPYCACHEPREFIX": f"{venv}-bytecode/{torch}",
        }
        try:
            result = subprocess.run(
                command,
                cwd=venv,
                env=variables,
                input="",
                capture_output=True,
                text=True,
                timeout=_LONGEST_IMPORT,
            )
        except subprocess.TimeoutExpired:
            return "hangs"
        if result.returncode == 0:
            return IMPORTS
        return "\n".join(_ERROR.findall(result.stderr)) or f"exit code {result.returncode}"
