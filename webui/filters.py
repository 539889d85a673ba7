"""Filters as flat text, the same in a URL and in JSON: floors=3..5, date=..2020, fields.district=Old Town."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from index.errors import BadInput, one_of
from index.imports.fields import number_in
from index.store.filters import NAMES
from index.store.paths import from_key, printable
from index.store.tables import FIGURES
from webui.reading import digits, query_except

FIELD, TO = "fields.", ".."
PLAIN = tuple(name for name in NAMES if name != "fields")


def _ends(text: str) -> list[str | None]:
    low, dots, high = text.partition(TO)
    return [end.strip() or None for end in (low, high if dots else low)]


def _range(name: str, text: str) -> list[float | None]:
    try:
        return [None if end is None else float(end) for end in _ends(text)]
    except ValueError:
        raise BadInput(f"The filter on {name} takes a number or a range such as 2..5, not {text!r}.") from None


def _field(text: str) -> str | list[float | None]:
    ends = [end for end in _ends(text) if end is not None]
    is_range = TO in text and ends and all(number_in(end) is not None for end in ends)
    return [None if end is None else number_in(end) for end in _ends(text)] if is_range else text


def _folder(text: str) -> Path:
    """Undoes `printable`. The folder is only ever compared with the library's paths, never opened."""
    folder = Path(re.sub(r"\\u(d[89a-f][0-9a-f]{2})", lambda escape: chr(int(escape[1], 16)), text))
    if not folder.is_absolute():
        raise BadInput(f"The folder must be a whole path, as /api/choices gives them, not {text!r}.")
    return folder


def from_text(given: Mapping[str, Any]) -> dict[str, Any]:
    """As the library takes them. An empty value is no filter."""
    filters: dict[str, Any] = {}
    for name, value in given.items():
        if not name.startswith(FIELD):
            one_of("filter", name, (*PLAIN, f"{FIELD}NAME"))
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise BadInput(f'The filter on {name} must be text such as "2..5", not {value!r}.')
        if not (text := str(value)):
            continue
        if name.startswith(FIELD):
            filters.setdefault("fields", {})[name.removeprefix(FIELD)] = _field(text)
        elif name in FIGURES:
            filters[name] = _range(name, text)
        else:
            filters[name] = _folder(text) if name == "folder" else _ends(text) if name == "date" else digits(name, text)
    return filters


def from_query(*others: str) -> dict[str, Any]:
    """Every parameter of the request but these."""
    return from_text(query_except(*others))


def to_text(filters: Mapping[str, Any], library: Path) -> dict[str, str]:
    def written(value: Any) -> str:
        if not isinstance(value, list):
            return str(value)
        low, high = ("" if end is None else str(end).removesuffix(".0") for end in value)
        return low if low == high else f"{low}{TO}{high}"

    flat = {name: written(value) for name, value in filters.items() if name != "fields"}
    if "folder" in flat:
        flat["folder"] = printable(from_key(flat["folder"].encode("utf-8", "surrogatepass") + b"/", library))
    return flat | {FIELD + name: written(value) for name, value in filters.get("fields", {}).items()}
