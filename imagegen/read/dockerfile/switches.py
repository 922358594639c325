"""Build arguments with which one Dockerfile serves both the CPU and a GPU."""

import re

_SET_TO_CPU = re.compile(r"(?im)^ARG +(\w+)=[\"']?(?:cpu|mock|none)[\"']?[ \t]*$")
_BASE = re.compile(r"(?im)^FROM +(\S+)")
_STAGE = re.compile(r"(?im)^FROM .* AS +(\S+)")
_WORDS_FOR_A_GPU = ("cuda", "gpu", "nvidia")
_MOST_SWITCHES = 5


def switches_for_gpu(text: str) -> dict[str, str]:
    """For each ARG whose default is no GPU, the value that a stage's name or a test shows for one."""
    unused_stages = set(_STAGE.findall(text)) - set(_BASE.findall(text))
    switches = {}
    for name in _SET_TO_CPU.findall(text)[:_MOST_SWITCHES]:
        for word in _WORDS_FOR_A_GPU:
            filled = re.sub(rf"\$\{{{name}\}}|\${name}\b", word, text)
            names_a_stage = not unused_stages.isdisjoint(_BASE.findall(filled))
            is_tested = re.search(rf"\$\{{?{name}\}}?\"? +==? +[\"']?{word}\b", text)
            if names_a_stage or is_tested:
                switches[name] = word
                break
    return switches
