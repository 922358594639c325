"""Start commands that go through an environment's tool. In a generated image, the environment is on PATH."""

import re

_OPTION = r"(?:(?:-[npe]|--(?:name|prefix|extra|group|environment|package|python)) \S+|--[\w=.-]+)"
_RUNNER = re.compile(rf"(?:\S*/)?(?:uv|poetry|pipenv|conda|mamba|micromamba) run(?: {_OPTION})*(?: |$)")
_ACTIVATION = re.compile(r"(?:source|\.|conda) \S*activate(?: [\w./-]+)? *(?:&&|;) *")
_OLD_ENVIRONMENT = re.compile(r"(?<![\w/.])[\w./-]*(?:venv|conda\w*|envs/[\w.-]+)/bin/")
# Where the old image had its Python and that Python's programs.
_OLD_PROGRAM = re.compile(
    r"^/usr/local/bin/(?=[\w.]*(?:corn|python|flask|streamlit|celery|jupyter))|^/usr/bin/(?=python)"
)


def without_runner(words: list[str]) -> list[str]:
    if len(words) == 3 and words[1] == "-c":
        script = _RUNNER.sub("", _ACTIVATION.sub("", words[2]))
        if script != words[2] and _needs_python(script.partition(" ")[0]):
            script = f"python {script}"
        return [*words[:2], _OLD_ENVIRONMENT.sub("", script)]
    if runner := _RUNNER.match(" ".join(words)):
        words = words[len(runner[0].split()) :]
        return ["python", *words] if words and _needs_python(words[0]) else words
    return [_OLD_PROGRAM.sub("", _OLD_ENVIRONMENT.sub("", word)) for word in words[:1]] + words[1:]


def _needs_python(word: str) -> bool:
    """`uv run` takes a script or a module."""
    return word.endswith(".py") or word == "-m"
