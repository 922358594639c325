"""Text that only a real build would know, and the record of what was not read."""

import re
from dataclasses import dataclass, field

from imagegen.model.origin import Gap, Origin
from imagegen.model.steps import FailingStep, RiskyStep

# Stands, inside any text, for a part that is not known, such as the output of `curl`.
UNKNOWN = "\ue000"
CHECK_THE_IMAGE = "Build the image, then run `imagegen check --image NAME --scan`."
PUT_IN_CONTEXT = "Put the file there, or name the build context with --context."
PUT_BESIDE_COMPOSE = "Check the compose file where its build context lies beside it."
EXPORT_AGAIN = "Export it again with `conda env export --from-history`"
LEAVE_OUT_WINDOWS = f"{EXPORT_AGAIN}, or take out Windows' packages."
ASK_UV = "Add --resolve, which asks uv for the dependencies."
NAME_PYTORCH_TOO = "Name pytorch and its CUDA version too."
_LONGEST_QUOTE = 100


def quoted(text: str) -> str:
    """A user's text, short enough for a message, and without the login that a URL may hold."""
    text = re.sub(r"://[^/\s]*@", "://", text[: 10 * _LONGEST_QUOTE])
    shown = " ".join(text.replace(UNKNOWN, "$(...)").split())
    return f"`{shown[:_LONGEST_QUOTE]}...`" if len(shown) > _LONGEST_QUOTE else f"`{shown}`"


@dataclass
class Omissions:
    gaps: list[Gap] = field(default_factory=list)
    # These could bring a framework, but are unlikely to replace one that is there.
    doubts: list[Gap] = field(default_factory=list)

    @property
    def matter(self) -> bool:
        return any(gap.matters for gap in self.gaps)

    @property
    def has_unread_steps(self) -> bool:
        return self.matter or bool(self.doubts)

    def gap(self, what: str, remedy: str, origin: Origin | None) -> None:
        self.gaps.append(Gap(what, remedy, origin))

    def doubt(self, what: str, remedy: str, origin: Origin | None) -> None:
        self.doubts.append(Gap(what, remedy, origin))

    def note(self, what: str, remedy: str, origin: Origin | None) -> None:
        self.gaps.append(Gap(what, remedy, origin, matters=False))

    def fault(self, what: str, remedy: str, origin: Origin | None, *, is_sure: bool) -> None:
        """A step that was read, and that fails or may fail."""
        kind = FailingStep if is_sure else RiskyStep
        self.gaps.append(kind(what, remedy, origin, matters=False))

    def add(self, other: "Omissions") -> None:
        self.gaps = list(dict.fromkeys(self.gaps + other.gaps))
        self.doubts = list(dict.fromkeys(self.doubts + other.doubts))

    def add_as_doubts(self, other: "Omissions") -> None:
        self.doubts = list(dict.fromkeys([*self.doubts, *(gap for gap in other.gaps if gap.matters)]))

    def settled(self, has_gpu_code: bool) -> tuple[Gap, ...]:
        """A doubt is a note where the stack's GPU code is known, and otherwise a gap."""
        doubts = [doubt._replace(matters=not has_gpu_code) for doubt in self.doubts]
        gaps = dict.fromkeys(self.gaps + doubts)
        return tuple(gap for gap in gaps if gap.matters or gap._replace(matters=True) not in gaps)
