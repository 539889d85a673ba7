"""Filters on photos and façades, as users give them and as SQL."""

import math
import os
import re
from collections.abc import Mapping
from functools import reduce
from itertools import starmap
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, FromClause, Integer, and_, true

from index.errors import BadInput, one_of, plain_text, whole_number
from index.imports.fields import field_name, number_in
from index.store.paths import absolute, at_or_under, to_key
from index.store.tables import FIGURES, PREFIX, facades, fields, photos
from index.store.where import Where

NAMES = ("folder", "photo_id", "facade_id", *FIGURES, "date", "fields")
MOST_FIELDS = 50
Filters = dict[str, Any]  # checked, and fit to store as JSON


def _ends(name: str, value: Any) -> tuple[Any, Any]:
    if not isinstance(value, list | tuple):
        return value, value
    if len(value) != 2:
        raise BadInput(f"A range of {name} is two values, the lowest and the highest, not {value!r}.")
    return value[0], value[1]


def _numbers(name: str, value: Any) -> list[float | None]:
    ends = _ends(name, value)
    if any(
        end is not None and not (isinstance(end, int | float | np.integer | np.floating) and -1e300 < end < 1e300)
        for end in ends
    ):
        raise BadInput(f"The filter on {name} takes a number, or a lowest and a highest, not {value!r}.")
    return [None if end is None else float(end) for end in ends]


def _dates(value: Any) -> list[str | None]:
    ends = [None if end is None else str(end)[:10] for end in _ends("date", value)]
    if any(end is not None and not re.fullmatch(r"\d{4}(-(0\d|1[0-2])(-[0-3]\d)?)?", end) for end in ends):
        raise BadInput(f"A date is written 2024, 2024-05 or 2024-05-31, not {value!r}.")
    return ends


def checked(given: Mapping[str, Any], library: Path) -> Filters:
    filters: Filters = {}
    for name, value in given.items():
        one_of("filter", name, NAMES)
        if value is None:
            continue
        if name == "folder":
            if not isinstance(value, str | os.PathLike) or "\0" in str(value):
                raise BadInput(f"The folder must be a path, not {value!r}.")
            filters[name] = to_key(absolute(value), library).decode("utf-8", "surrogatepass")
        elif name == "fields":
            if not isinstance(value, Mapping) or len(value) > MOST_FIELDS:
                raise BadInput(f"The fields must map up to {MOST_FIELDS} names to values or ranges.")
            filters[name] = {
                field_name(key): plain_text(key, wanted).strip() if isinstance(wanted, str) else _numbers(key, wanted)
                for key, wanted in value.items()
            }
        else:
            filters[name] = (
                _dates(value)
                if name == "date"
                else _numbers(name, value)
                if name in FIGURES
                else whole_number(name, value)
            )
    return filters


def _between(column: ColumnElement[Any], low: Any, high: Any) -> ColumnElement[bool]:
    return and_(
        column.is_not(None), true() if low is None else column >= low, true() if high is None else column <= high
    )


def _figure(column: ColumnElement[Any], low: float | None, high: float | None) -> ColumnElement[bool]:
    if not isinstance(column.type, Integer):
        return _between(column, low, high)
    # PostgreSQL uses no index to compare whole numbers with a float.
    ends = np.clip([low or 0, np.inf if high is None else high], -1, 2**31 - 1)
    return column.between(math.ceil(ends[0]), math.floor(ends[1]))


def field_fits(table: FromClause, wanted: Any) -> ColumnElement[bool]:
    """`table` is an alias of `fields`."""
    if not isinstance(wanted, str):
        return _between(table.c.number, *wanted)
    if (number := number_in(wanted)) is None:
        return and_(table.c.number.is_(None), table.c.prefix == wanted[:PREFIX], table.c.text == wanted)
    return table.c.number == number


def _field(name: str, wanted: Any) -> Where:
    own = fields.alias()
    return Where([own.c.name == name, field_fits(own, wanted)], [(own.c.photo_id, photos.c.id)], own)


def on_photos(filters: Filters) -> Where:
    tests = [~photos.c.replaced]
    if "folder" in filters:
        tests.append(at_or_under(photos.c.path, filters["folder"].encode("utf-8", "surrogatepass")))
    if "photo_id" in filters:
        tests.append(photos.c.id == filters["photo_id"])
    if "date" in filters:
        first, last = filters["date"]
        tests.append(_between(photos.c.file_date, first, last and last + "9999-12-31T23:59:59"[len(last) :]))
    own = Where(tests, narrowest=photos if len(tests) > 1 else None)
    return reduce(Where.__and__, starmap(_field, filters.get("fields", {}).items()), own)


def on_facades(filters: Filters) -> Where:
    tests = [_figure(facades.c[name], *filters[name]) for name in FIGURES if name in filters]
    tests += [facades.c.id == filters["facade_id"]] if "facade_id" in filters else []
    return Where(tests, narrowest=facades if tests else None)


def on_both(filters: Filters) -> Where:
    of_photos, of_facades = on_photos(filters), on_facades(filters)
    return of_facades & of_photos if "facade_id" in filters else of_photos & of_facades
