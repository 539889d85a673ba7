"""What the library holds: its figures, photos, façades and windows, and their pictures."""

from dataclasses import asdict
from pathlib import Path

from flask import Blueprint, Response, request

from index.errors import BadInput
from index.records import Photo
from index.store.paths import printable
from webui import filters, payloads, pictures
from webui.payloads import Json
from webui.reading import MOST_LISTED, digits, page, query_flag
from webui.site import library

api = Blueprint("browsing", __name__)
PAGING = ("offset", "limit", "sort")


@api.get("/status")
def status() -> Json:
    return asdict(library().status()) | {"library": printable(library().folder)}


def _short_names(folders: list[Path]) -> list[str]:
    """Each folder's last parts, as few as tell it from the others."""

    def tail(folder: Path, depth: int) -> str:
        return Path(*folder.parts[-depth:]).as_posix()

    depth = 1
    while len({tail(folder, depth) for folder in folders}) < len(folders):
        depth += 1
    return [printable(tail(folder, depth)) for folder in folders]


@api.get("/choices")
def choices() -> Json:
    folders = library().folders()
    named = zip(map(printable, folders), _short_names(folders), strict=True)
    return {"folders": [{"path": path, "name": name} for path, name in named], "fields": library().fields()}


@api.get("/photos")
def photos() -> Json:
    found = library().photos(sort=request.args.get("sort"), **filters.from_query(*PAGING))

    def outlines(photo_id: int) -> list[Json]:
        own = library().windows(photo_id=photo_id, hidden=True)
        return [{"id": window.id, "corners": window.corners, "state": window.state} for window in own]

    def described(shown: list[Photo]) -> list[Json]:
        return [payloads.photo(one) | {"windows": outlines(one.id)} for one in shown]

    return payloads.page_of(found, page(), described)


@api.get("/photos/<id:photo_id>")
def photo(photo_id: int) -> Json:
    return payloads.whole_photo(photo_id)


@api.delete("/photos/<id:photo_id>")
def remove_photo(photo_id: int) -> Json:
    return asdict(library().remove(library().photo(photo_id).path, dry_run=query_flag("dry_run")))


@api.get("/photos/<id:photo_id>/<size>.jpg")
def photo_picture(photo_id: int, size: str) -> Response:
    return pictures.of_photo(library().photo(photo_id), size).response()


@api.get("/facades")
def facades() -> Json:
    found = library().facades(sort=request.args.get("sort"), **filters.from_query(*PAGING))
    return payloads.page_of(found, page(), payloads.facades)


@api.get("/facades/<id:facade_id>")
def facade(facade_id: int) -> Json:
    return payloads.whole_facade(library().facade(facade_id))


@api.get("/facades/<id:facade_id>/<size>.jpg")
def facade_picture(facade_id: int, size: str) -> Response:
    return pictures.of_facade(library().facade(facade_id), size).response()


@api.get("/facades/<id:facade_id>/maps/<name>.png")
def facade_map(facade_id: int, name: str) -> Response:
    return pictures.of_map(library().facade(facade_id), name).response()


@api.get("/windows")
def windows() -> Json:
    if "ids" in request.args:
        ids = [digits("id", text) for text in request.args["ids"].split(",")]
        if len(ids) > MOST_LISTED:
            raise BadInput(f"One request takes up to {MOST_LISTED} ids.")
        chosen = payloads.windows(list(library().windows().with_ids(ids)))
        return payloads.listed(chosen, len(chosen))
    found = library().windows(
        hidden=query_flag("hidden"),
        candidates=query_flag("candidates"),
        sort=request.args.get("sort"),
        **filters.from_query(*PAGING, "hidden", "candidates", "embed"),
    )
    return payloads.page_of(found, page(), payloads.windows)


@api.get("/windows/<id:window_id>")
def window(window_id: int) -> Json:
    return payloads.windows([library().window(window_id)])[0]


@api.get("/windows/<id:window_id>/picture.jpg")
def window_picture(window_id: int) -> Response:
    return pictures.of_window(library().window(window_id)).response()
