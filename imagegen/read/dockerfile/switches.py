"""Build arguments with which one Dockerfile serves both the CPU and a GPU."""

import re

_SET_TO_CPU = re.compile(r"(?im)^ARG +(\w+)=[\"']?cpu[\"']?[ \t]*$")
_WORDS_FOR_A_GPU = ("cuda", "gpu", "nvidia")
_MOST_SWITCHES = 5


def switches_for_gpu(text: str) -> dict[str, str]:
    """For each ARG that is `cpu` by default, the value that a stage's name or a test shows for a GPU."""
    switches = {}
    for name in _SET_TO_CPU.findall(text)[:_MOST_SWITCHES]:
        for word in _WORDS_FOR_A_GPU:
            filled = re.sub(rf"\$\{{{name}\}}|\${name}\b", word, text)
            bases = set(re.findall(r"(?im)^FROM +(\S+)", filled)) - set(
                re.findall(r"(?im)^FROM +(\S+)", text)
            )
            names_a_stage = not bases.isdisjoint(re.findall(r"(?im)^FROM .* AS +(\S+)", text))
            is_tested = re.search(rf"\$\{{?{name}\}}?\"? +==? +[\"']?{word}\b", text)
            if names_a_stage or is_tested:
                switches[name] = word
                break
    return switches
