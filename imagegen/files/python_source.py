"""Other people's Python, which is parsed and never run."""

import ast
import warnings

# What the parser raises for text that is not Python, or is too deep for it.
NOT_PYTHON = (SyntaxError, ValueError, RecursionError, MemoryError)


def parse_source(source: str | bytes) -> ast.Module:
    """Its warnings, such as those of odd escapes, are not ours to print."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source)
