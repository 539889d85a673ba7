"""The errors that users see. Each message names its cause."""

import operator
from collections.abc import Collection
from typing import Any


class MuntinError(Exception):
    """Something that the user can put right."""


class BadInput(MuntinError, ValueError):
    """An argument or a file is not what it should be."""


class NotFound(MuntinError, LookupError):
    """The library has nothing with that id."""


class StoreError(MuntinError):
    """The library cannot be opened or written."""


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise BadInput(f"The {name} must be one of {', '.join(choices)}, not {value!r}.")
    return value


def whole_number(name: str, value: Any, least: int = 0) -> int:
    """A Python or NumPy integer that a database can hold."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= operator.index(value) < 2**62:
        raise BadInput(f"The {name} must be a whole number, {least} or more, not {value!r}.")
    return operator.index(value)


def plain_text(name: str, value: Any, longest: int = 4096) -> str:
    """Text that every database can hold."""
    if not isinstance(value, str) or len(value) > longest or any(c == "\0" or "\ud800" <= c <= "\udfff" for c in value):
        raise BadInput(f"The {name} must be text of at most {longest} characters.")
    return value
