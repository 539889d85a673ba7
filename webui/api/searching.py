"""Sessions: asking, labelling, rounds, matches and the random check."""

from dataclasses import asdict
from typing import Any

from flask import Blueprint, request

from index.errors import BadInput, one_of, whole_number
from index.pictures import PREVIEW, to_jpeg
from index.search.searches import read_picture, windows_in
from index.search.session import UNSURE, Session
from webui import filters, payloads
from webui.payloads import Json
from webui.pictures import data_url
from webui.reading import MOST_LISTED, body, digits, numbers, of_kind, page, parsed, query_flag, query_number
from webui.site import library

api = Blueprint("searching", __name__)
OPTIONS = ("windows", "facades", "box", "mode", "name", "candidates", "filters")
DEEPEST = 10_000  # of a ranking's pages; the matches have no such bound
ANSWERS = {"yes": True, "no": False, "unsure": UNSURE}


def _ids(given: Json, name: str) -> list[Any]:
    """Only numbers pass: to the library, text would be a file's path."""
    return [whole_number("example's id", value) for value in of_kind(name, given.get(name, []), list)]


def _filters(given: Json) -> dict[str, Any]:
    return filters.from_text(of_kind("filters", given.get("filters", {}), dict))


@api.post("/offers")
def offer() -> Json:
    pixels = read_picture(request.get_data())
    preview = data_url(to_jpeg(pixels.fitted(*PREVIEW)))  # browsers cannot show TIFF or HEIC themselves
    return {"size": pixels.size, "boxes": windows_in(pixels), "picture": preview}


@api.post("/sessions")
def start() -> tuple[Json, int]:
    if request.mimetype == "multipart/form-data":
        given = parsed(request.form.get("options", ""), (), OPTIONS)
        outside = [file.read() for file in request.files.getlist("picture")]
    else:
        given, outside = body(optional=OPTIONS), []
    if "facades" not in given:
        started = library().search(
            _ids(given, "windows") + outside,
            given.get("mode", "both"),
            box=None if given.get("box") is None else numbers("box", given["box"], 4),
            name=given.get("name"),
            candidates=of_kind("candidates", given.get("candidates", False), bool),
            **_filters(given),
        )
    elif outside or given.keys() - {"facades", "name", "filters"}:
        raise BadInput("A search of façades takes only facades, a name and filters.")
    else:
        started = library().search_facades(_ids(given, "facades"), name=given.get("name"), **_filters(given))
    return payloads.whole_session(started), 201


@api.get("/sessions")
def sessions() -> Json:
    shown = page()
    found = library().sessions(shown.start, shown.stop - shown.start)
    return payloads.listed([payloads.session(one) for one in found], library().status().sessions)


@api.get("/sessions/<id:session_id>")
def session(session_id: int) -> Json:
    return payloads.whole_session(library().session(session_id))


@api.patch("/sessions/<id:session_id>")
def change(session_id: int) -> Json:
    given, found = body(optional=("name", "filters")), library().session(session_id)
    wanted = _filters(given)
    library().checked(wanted)  # so that wrong filters leave the name alone too
    if "name" in given:
        found.rename(given["name"])
    if "filters" in given:
        found.narrow(**wanted)
    return session(session_id)


@api.delete("/sessions/<id:session_id>")
def delete(session_id: int) -> Json:
    library().session(session_id).delete()
    return {}


@api.post("/sessions/<id:session_id>/labels")
def label(session_id: int) -> Json:
    given, found = of_kind("labels", body("labels")["labels"], dict), library().session(session_id)
    found.label({digits("id of a label", key): answer for key, answer in given.items()})
    return {"labels": payloads.labels(found)}


@api.get("/sessions/<id:session_id>/labels")
def labelled(session_id: int) -> Json:
    found, wanted = library().session(session_id), ANSWERS[one_of("answer", request.args.get("answer"), ANSWERS)]
    ids = [item_id for item_id, answer in reversed(payloads.labels(found).items()) if answer == wanted]
    return payloads.listed(payloads.items_by_id(found, ids[page()]), len(ids))


def _ranking(found: Session) -> Json:
    offset, limit = query_number("offset", 0, most=DEEPEST), query_number("limit", 24)
    hits = found.ranking(offset + limit + 1, fold=query_flag("fold"))
    return {"hits": payloads.items(found, hits[offset : offset + limit]), "more": len(hits) > offset + limit}


@api.get("/sessions/<id:session_id>/ranking")
def ranking(session_id: int) -> Json:
    return _ranking(library().session(session_id))


@api.get("/sessions/<id:session_id>/round")
def next_round(session_id: int) -> Json:
    found = library().session(session_id)
    questions = payloads.items(found, found.suggestions(query_number("questions", 8)))
    return _ranking(found) | {"questions": questions, "shares": found.shares, "session": payloads.whole_session(found)}


@api.get("/sessions/<id:session_id>/matches")
def matches(session_id: int) -> Json:
    found = library().session(session_id)
    whole, shown = found.matches(), page()
    parts = {"confirmed": whole.confirmed_ids, "predicted": whole.predicted_ids}
    return {name: payloads.listed(payloads.items_by_id(found, ids[shown]), len(ids)) for name, ids in parts.items()}


@api.post("/sessions/<id:session_id>/check")
def draw_check(session_id: int) -> tuple[Json, int]:
    count = whole_number("count", body(optional=("count",)).get("count", 30), 1)
    if count > MOST_LISTED:
        raise BadInput(f"A check asks up to {MOST_LISTED} questions.")
    library().session(session_id).check(count)
    return check(session_id), 201


@api.get("/sessions/<id:session_id>/check")
def check(session_id: int) -> Json:
    found = library().session(session_id)
    return {"items": payloads.items(found, found.checked)} | estimate(session_id)


@api.get("/sessions/<id:session_id>/estimate")
def estimate(session_id: int) -> Json:
    made = library().session(session_id).estimate()
    return {"estimate": made and asdict(made)}
