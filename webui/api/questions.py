"""What only a structural index can answer: why a hit, where else in a façade, which façades alike, which types."""

from dataclasses import asdict
from typing import Any

from flask import Blueprint, request

from index.errors import NotFound
from index.search.session import Session
from webui import filters, payloads
from webui.payloads import Json
from webui.reading import page, query_number
from webui.site import library

api = Blueprint("questions", __name__)
SHOWN_MEMBERS = 5


def _explanation(example: int | Session, other_id: int) -> Json:
    why = library().explain(example, other_id)
    return {name: getattr(why, name) for name in ("value", "shares", "similarity", "example_id")} | {"svg": why.svg()}


@api.get("/windows/<id:window_id>/explain/<id:other_id>")
def explain_pair(window_id: int, other_id: int) -> Json:
    return _explanation(window_id, other_id)


@api.get("/sessions/<id:session_id>/explain/<id:window_id>")
def explain_hit(session_id: int, window_id: int) -> Json:
    return _explanation(library().session(session_id), window_id)


@api.get("/facades/<id:facade_id>/find/<id:window_id>")
def find_in(facade_id: int, window_id: int) -> Json:
    return {"places": [asdict(place) for place in library().find_in(facade_id, window_id)]}


@api.get("/facades/<id:facade_id>/similar")
def similar(facade_id: int) -> Json:
    found = library().similar_facades(facade_id, query_number("limit", 10), **filters.from_query("limit"))
    return {"hits": payloads.facades(found)}


def _grouping(*others: str) -> dict[str, Any]:
    count = query_number("count", 1, least=1) if "count" in request.args else None
    return filters.from_query("count", "embed", *others) | {"count": count}


@api.get("/types")
def types() -> Json:
    found = library().types(**_grouping())
    shown = [kind.ids[:SHOWN_MEMBERS].tolist() for kind in found]
    members = {one["id"]: one for one in payloads.crops([window_id for ids in shown for window_id in ids])}
    kinds = [
        {"number": number, "count": kind.count, "typical": [members[i] for i in ids if i in members]}
        for number, (kind, ids) in enumerate(zip(found, shown, strict=True), 1)
    ]
    return {"types": kinds, "windows": sum(kind.count for kind in found)}


@api.get("/types/<id:number>")
def members(number: int) -> Json:
    found = library().types(**_grouping("offset", "limit"))
    if not 1 <= number <= len(found):
        raise NotFound(f"There is no type {number}: these windows fall into {len(found)}.")
    kind = found[number - 1]
    return payloads.listed(payloads.crops(kind.ids[page()].tolist()), kind.count)


@api.get("/types/counts")
def type_counts() -> Json:
    rows = library().type_counts(request.args.get("field", ""), **_grouping("field", "offset", "limit"))
    return payloads.listed([asdict(row) for row in rows[page(100)]], len(rows))
