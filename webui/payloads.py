"""The library's records as JSON."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from index.errors import NotFound
from index.paging import Listing
from index.records import Facade, Photo, Window
from index.search.session import UNSURE, Session
from index.store.paths import printable
from webui import filters, pictures
from webui.reading import query_flag
from webui.site import library

Json = dict[str, Any]
SHOWN_EXAMPLES = 6
MOST_COUNTED = 10_000


def _values(record: Photo | Facade | Window, path: Path) -> Json:
    values = {field.name: getattr(record, field.name) for field in fields(record) if field.name != "photo"}
    return values | {"path": printable(path), "name": printable(path.name)}


def photo(record: Photo) -> Json:
    urls = {size: pictures.of_photo(record, size).url for size in pictures.SIZES}
    return _values(record, record.path) | {"pictures": urls}


def window(record: Window) -> Json:
    return _values(record, record.photo) | {"picture": pictures.of_window(record).url}


def _facade(record: Facade) -> Json:
    urls = {size: pictures.of_facade(record, size).url for size in pictures.SIZES}
    return _values(record, record.photo) | {"pictures": urls}


def facades(records: Sequence[Facade]) -> list[Json]:
    return [_facade(record) | {"model_svg": pictures.model_svg(record)} for record in records]


def whole_facade(record: Facade) -> Json:
    return facades([record])[0] | {
        "model": str(record.model),
        "tree": record.model.to_json(),
        "fittings": record.fittings,
        "maps": pictures.of_map(record, "{name}").url,
    }


def whole_photo(photo_id: int) -> Json:
    """All that the page of a photo shows, and that a correction may change."""
    record = library().photo(photo_id)
    own = {facade.id: facade for facade in record.facades}
    windows = [
        window(found) | {"facade_box": own[found.facade_id].box_of(found) if found.facade_id in own else None}
        for found in library().windows(photo_id=photo_id, hidden=True)
    ]
    return photo(record) | {
        "facades": [whole_facade(facade) for facade in own.values()],
        "windows": windows,
        "can_undo": library().correct(photo_id).can_undo,
    }


def _crop(record: Window) -> Json:
    """With `embed=true` the picture is a data URL, which spares a page dozens of requests."""
    if query_flag("embed"):
        with contextlib.suppress(NotFound):  # one photo out of reach must not take the others with it
            return window(record) | {"picture": pictures.data_url(pictures.of_window(record).content())}
    return window(record)


def crops(ids: Sequence[int]) -> list[Json]:
    return [_crop(record) for record in library().windows().with_ids(ids)]


def windows(records: Sequence[Window]) -> list[Json]:
    """Each with its photo, its façade, and that façade's model with it marked."""
    homes = {f.id: f for f in library().facades().with_ids({r.facade_id for r in records if r.facade_id})}
    photos = {p.id: photo(p) for p in library().photos().with_ids({r.photo_id for r in records})}

    def in_place(record: Window) -> Json:
        home = homes.get(record.facade_id or 0)
        return _crop(record) | {
            "photo": photos.get(record.photo_id),
            "facade": home and _facade(home),
            "facade_box": home and home.box_of(record),
            "model_svg": home and pictures.model_svg(home, record),
        }

    return [in_place(record) for record in records]


def items(record: Session, found: Sequence[Any]) -> list[Json]:
    return windows(found) if record.subject == "windows" else facades(found)


def items_by_id(record: Session, ids: Sequence[int]) -> list[Json]:
    listing = library().windows() if record.subject == "windows" else library().facades()
    return items(record, list(listing.with_ids(ids)))


def labels(record: Session) -> dict[int, bool | str]:
    return {**record.labels, **dict.fromkeys(record.unsure, UNSURE)}


def session(record: Session) -> Json:
    answers, examples = list(labels(record).values()), record.examples
    return {
        "id": record.id,
        "name": record.name,
        "subject": record.subject,
        "mode": record.mode,
        "candidates": record.candidates,
        "filters": filters.to_text(record.filters, library().folder),
        "updated": record.updated,
        "counts": {"yes": answers.count(True), "no": answers.count(False), "unsure": answers.count(UNSURE)},
        "example_ids": examples,
        "examples": items_by_id(record, examples[:SHOWN_EXAMPLES]),
        "outside_examples": [pictures.data_url(crop, "image/png") for crop in record.outside_examples],
    }


def whole_session(record: Session) -> Json:
    return session(record) | {"labels": labels(record)}


def listed(found: list[Json], total: int) -> Json:
    return {"items": found, "total": total}


def page_of(found: Listing[Any], shown: slice, describe: Callable[[list[Any]], list[Json]]) -> Json:
    """A filter's rows are counted only so far past the page, since counting visits each."""
    most = shown.start + MOST_COUNTED
    total = found.count(most + 1)
    is_cut = found.is_filtered and total > most
    return listed(describe(found[shown]), most if is_cut else total) | {"total_at_least": is_cut}
