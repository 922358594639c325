"""Errors that end a command with a message and an exit code."""

from collections.abc import Iterable, Sequence


class ImagegenError(Exception):
    """The answer is no. Also the base of every other error."""

    exit_code = 1


class BadInput(ImagegenError):
    """A flag or a file cannot be understood."""

    exit_code = 2


class BrokenEnvironment(ImagegenError):
    """The driver, the engine or a registry does not work."""

    exit_code = 3


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """The nearest choice as a question, or else a short list of them."""
    from difflib import get_close_matches

    known = list(choices)
    if nearest := get_close_matches(word[:100], known, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(known[:30])}{', ...' if len(known) > 30 else ''}."


def first_few(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
