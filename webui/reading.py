"""Reads a request's JSON and query into plain values, or names what is wrong with them."""

import json
import re
from collections.abc import Mapping
from typing import Any

from flask import request

from index.errors import BadInput, one_of, whole_number
from webui.site import MEGABYTE

JSON_LIMIT = 2 * MEGABYTE
MOST_LISTED = 200  # items in one answer
KINDS = {list: "a list", dict: "an object", str: "text", bool: "true or false"}


def parsed(text: str | bytes, required: tuple[str, ...], optional: tuple[str, ...]) -> dict[str, Any]:
    try:
        given = json.loads(text or "{}")
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The request is not valid JSON: {error}.") from None
    for name in of_kind("request", given, dict):
        one_of("key", name, required + optional)
    if missing := [name for name in required if name not in given]:
        raise BadInput(f"The request lacks {missing[0]!r}.")
    return given


def body(*required: str, optional: tuple[str, ...] = ()) -> dict[str, Any]:
    """The JSON object of the request. It must have the required keys, and no unknown ones."""
    request.max_content_length = JSON_LIMIT
    return parsed(request.get_data(), required, optional)


def of_kind[T](name: str, value: Any, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise BadInput(f"The {name} must be {KINDS[kind]}, not {value!r}.")
    return value


def number(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e12:
        raise BadInput(f"The {name} must be a number of ordinary size, not {value!r}.")
    return float(value)


def numbers(name: str, value: Any, count: int) -> list[float]:
    if not isinstance(value, list) or len(value) != count:
        raise BadInput(f"The {name} must be a list of {count} numbers, not {value!r}.")
    return [number(f"{name}'s value", part) for part in value]


def optional_id(name: str, value: Any) -> int | None:
    return None if value is None else whole_number(name, value)


def digits(name: str, text: str, least: int = 0, most: int = 2**62 - 1) -> int:
    if not (re.fullmatch(r"[0-9]{1,19}", text) and least <= int(text) <= most):
        bounds = f"from {least} to {most}" if most < 2**31 else f"of {least} or more"
        raise BadInput(f"The {name} must be a whole number {bounds}, not {text!r}.")
    return int(text)


def query_number(name: str, default: int, least: int = 0, most: int = MOST_LISTED) -> int:
    return digits(name, request.args.get(name, str(default)), least, most)


def query_flag(name: str) -> bool:
    return one_of(name, request.args.get(name, "false"), ("true", "false")) == "true"


def page(size: int = 24) -> slice:
    offset = query_number("offset", 0, most=2**40)
    return slice(offset, offset + query_number("limit", size))


def query_except(*names: str) -> Mapping[str, str]:
    return {name: value for name, value in request.args.items() if name not in names}
