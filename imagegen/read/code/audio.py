"""From 2.9, torchaudio reads and writes files only through torchcodec, which it does not bring."""

from collections.abc import Iterator

from imagegen.catalog.brought import UNREAD, may_bring
from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.read.code.loading import Loading
from imagegen.read.machine.machine import Machine

_FIRST_WITH_TORCHCODEC = (2, 9)
_CALLS = ("torchaudio.load(", "torchaudio.save(")
# A program that has met the error often puts its own functions in their place.
_WAYS_ROUND = ("torchaudio.load =", "torchaudio.save =", "torchcodec")


def audio_faults(loading: Loading, machine: Machine, stack: Stack) -> Iterator[RiskyStep]:
    torchaudio = stack.package("torchaudio")
    imported = next((each for each in loading.from_outside if each.top == "torchaudio"), None)
    if not imported or not torchaudio or torchaudio.release < _FIRST_WITH_TORCHCODEC:
        return
    text = "\n".join(loading.texts)
    call = next((each for each in _CALLS if each in text), None)
    if not call or any(each in text for each in _WAYS_ROUND):
        return
    installed = may_bring(machine.requested, in_any_release=False) | machine.options.mentioned
    is_known = machine.packages_beside_pips is not None and not machine.omissions.has_unread_steps
    if is_known and installed.isdisjoint(("torchcodec", UNREAD)):
        what = f"The program calls {call}), for which {torchaudio} needs torchcodec. No line installs that."
        remedy = "Add the torchcodec that suits your torch, and FFmpeg. Or use soundfile for that call."
        yield RiskyStep(what, remedy, imported.origin, matters=False)
