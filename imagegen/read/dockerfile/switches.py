"""Build arguments with which one Dockerfile serves both the CPU and a GPU."""

import re

_SET_TO_CPU = re.compile(r"(?im)^ARG +(\w+)=[\"']?(?:cpu|mock|none)[\"']?[ \t]*$")
_BASE = re.compile(r"(?im)^FROM +(\S+)")
_STAGE = re.compile(r"(?im)^FROM .* AS +(\S+)")
_WORDS_FOR_A_GPU = ("cuda", "gpu", "nvidia")
_NAMES_A_CUDA = re.compile(r"\bcu(?:da)?1[0-9]{1,2}\b")
_MOST_SWITCHES = 5


def switches_for_gpu(text: str) -> dict[str, list[str]]:
    """For each ARG whose default is no GPU, the values that a stage's name or a test shows for one."""
    for_one_cuda = list(dict.fromkeys(_NAMES_A_CUDA.findall(text)))[:_MOST_SWITCHES]
    switches = {}
    for name in _SET_TO_CPU.findall(text)[:_MOST_SWITCHES]:
        plain = [word for word in _WORDS_FOR_A_GPU if _is_known(text, name, word)]
        values = [*plain[:1], *(word for word in for_one_cuda if _is_known(text, name, word))]
        if values:
            switches[name] = values
    return switches


def _is_known(text: str, name: str, word: str) -> bool:
    unused_stages = set(_STAGE.findall(text)) - set(_BASE.findall(text))
    filled = re.sub(rf"\$\{{{name}\}}|\${name}\b", word, text)
    names_a_stage = not unused_stages.isdisjoint(_BASE.findall(filled))
    return names_a_stage or bool(re.search(rf"\$\{{?{name}\}}?\"? +==? +[\"']?{word}\b", text))
