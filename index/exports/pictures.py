"""Rectified façades, window crops and elevations, as files."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from index.exports.selection import Selection
from index.pictures import to_jpeg
from index.records import Facade, Window
from retrieval.arrays import Picture

if TYPE_CHECKING:
    from index.library import Library
    from index.search.session import Session

LONGEST = 2048  # of an exported crop
QUALITY = 95


def _name(item: Window | Facade, ending: str) -> str:
    """The id keeps apart photos that share a name."""
    stem = re.sub(r"[^\w-]+", "_", item.photo.stem)[:48]
    return f"{stem}-{'window' if isinstance(item, Window) else 'facade'}-{item.id}{ending}"


def sharpest(library: Library, items: Iterable[Window | Facade]) -> Iterator[tuple[Window | Facade, Picture]]:
    """Each item with its picture from the photo's file, not from the thumbnails."""
    pixels_of = lru_cache(2)(library.pictures.pixels)
    for item in items:
        if isinstance(item, Facade):
            yield item, item.picture()
        else:
            yield item, pixels_of(item.photo_id).crops(item.opening.quad[None], [item.opening.aspect], LONGEST)[0]


def _write_all(library: Library, items: Iterable[Window | Facade], folder: Path) -> None:
    for item, picture in sharpest(library, items):
        (folder / _name(item, ".jpg")).write_bytes(to_jpeg(picture, QUALITY))


def rectified(selection: Selection, path: Path) -> None:
    _write_all(selection.library, selection.facades, path)


def crops(selection: Selection, path: Path) -> None:
    _write_all(selection.library, selection.windows(), path)


def elevations(selection: Selection, path: Path) -> None:
    for facade in selection.facades:
        (path / _name(facade, ".svg")).write_text(facade.svg(1000), encoding="utf-8")


def zipped_matches(library: Library, session: Session, path: Path) -> None:
    found = session.matches()
    with zipfile.ZipFile(path, "w") as archive:
        for folder, ids in (("confirmed", found.confirmed_ids), ("predicted", found.predicted_ids)):
            for item, picture in sharpest(library, found.hits(sorted(ids))):  # by id, each photo is decoded once
                archive.writestr(f"{folder}/{_name(item, '.jpg')}", to_jpeg(picture, QUALITY))
