"""Starts, finds and lists a library's sessions."""

import io
import os
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image
from sqlalchemy import insert, select

from index.errors import BadInput, NotFound, one_of, plain_text, whole_number
from index.geometry import bounds, from_xywh, to_xywh
from index.photos.pixels import Pixels
from index.pictures import to_png
from index.recipe import Recipe
from index.records import Box, Hit
from index.search.catalogue import Catalogue, FacadeCatalogue, WindowCatalogue
from index.search.session import Memory, Session, now
from index.store.filters import Filters
from index.store.paths import absolute
from index.store.tables import AnyRow, examples, sessions
from retrieval.arrays import Picture
from retrieval.learner import Round
from retrieval.spaces import MODES

if TYPE_CHECKING:
    from index.library import Library

MOST_EXAMPLES = 1000


class NeedsBox(BadInput):
    """The picture has several windows. `boxes` holds them, best first."""

    def __init__(self, boxes: list[Box]) -> None:
        listed = "\n".join("  " + ",".join(f"{value:.0f}" for value in box) for box in boxes[:20])
        super().__init__(f"The picture has {len(boxes)} windows. Give one of them as the box:\n{listed}")
        self.boxes = boxes


def is_picture(example: Any) -> bool:
    return isinstance(example, str | os.PathLike | bytes | Image.Image) or getattr(example, "ndim", 0) >= 2


def read_picture(picture: Any) -> Pixels:
    """From a path, a file's bytes, a Pillow image or an RGB array."""
    if isinstance(picture, np.ndarray | Image.Image):
        if isinstance(picture, np.ndarray) and (
            picture.dtype != np.uint8 or picture.shape[2:] not in ((), (3,), (4,)) or not picture.size
        ):
            raise BadInput("An array must hold a grey, RGB or RGBA picture of 8 bits.")
        image = (Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture).convert("RGB")
        return Pixels(np.asarray(image), image.size)
    try:
        return Pixels.read(io.BytesIO(picture) if isinstance(picture, bytes) else absolute(picture))
    except BadInput as error:
        raise BadInput(f"{'The picture' if isinstance(picture, bytes) else picture} cannot be read: {error}.") from None


def windows_in(pixels: Pixels) -> list[Box]:
    from index.methods import find_windows

    found = [opening for opening in find_windows(pixels, Recipe()).openings if opening.state == "window"]
    return [to_xywh(bounds(opening.quad)) for opening in sorted(found, key=lambda opening: -opening.score)]


def _outside_crop(picture: Any, box: Any) -> Picture:
    from index.methods import crop_at

    pixels = read_picture(picture)
    if box is None:
        if len(boxes := windows_in(pixels)) > 1:
            raise NeedsBox(boxes)
        box = boxes[0] if boxes else (0, 0, *pixels.size)  # a picture with no window in it may be one
    return crop_at(pixels, from_xywh(box, pixels.size))


class Searches:
    def __init__(self, library: Library) -> None:
        self._library = library
        self.windows, self.candidates = WindowCatalogue(library, False), WindowCatalogue(library, True)
        self.facades = FacadeCatalogue(library)
        self.memory = lru_cache(16)(lambda session_id: Memory())

    def _catalogue(self, subject: str, candidates: bool) -> Catalogue:
        return self.facades if subject == "facades" else self.candidates if candidates else self.windows

    def _session(self, row: AnyRow) -> Session:
        return Session(self._library, row, self._catalogue(row.subject, row.candidates))

    def start(
        self, subject: str, example: Any, box: Any, mode: str, name: str | None, candidates: bool, filters: Filters
    ) -> Session:
        catalogue = self._catalogue(subject, candidates)
        values = {
            "name": None if name is None else plain_text("name", name, 200).strip() or None,
            "subject": subject,
            "mode": one_of("mode", mode, MODES),
            "candidates": bool(candidates),
            "filters": filters,
        }
        given = list(example) if isinstance(example, Iterable) and not is_picture(example) else [example]
        if not 0 < len(given) <= MOST_EXAMPLES:
            raise BadInput(f"A search starts from 1 to {MOST_EXAMPLES} examples.")
        pictures = [item for item in given if subject == "windows" and is_picture(item)]
        inside = (item for item in given if not any(item is picture for picture in pictures))
        ids = list(dict.fromkeys(whole_number("example's id", getattr(item, "id", item)) for item in inside))
        if box is not None and len(pictures) != 1:
            raise BadInput("A box needs one picture to lie on.")
        crops = [to_png(_outside_crop(picture, box)) for picture in pictures]
        with self._library.store.writing() as connection:
            catalogue.require(connection, ids)
            row = connection.execute(
                insert(sessions).returning(sessions), values | {"revision": 0, "updated": now()}
            ).one()
            for position, item_id in enumerate(ids):
                label = {
                    "session_id": row.id,
                    "item_id": item_id,
                    "answer": True,
                    "example": True,
                    "position": position,
                }
                connection.execute(insert(catalogue.labels), label)
            for crop in crops:
                connection.execute(insert(examples), {"session_id": row.id, "crop": crop})
        return self._session(row)

    def once(self, picture: Any, box: Any, mode: str, candidates: bool, limit: int) -> list[Hit]:
        catalogue, mode = self._catalogue("windows", candidates), one_of("mode", mode, MODES)
        known = catalogue.outside_vectors([_outside_crop(picture, box)])
        return catalogue.scored(*Round(catalogue.index(self._library.revision), known, [True], mode).ranking(limit))

    def find(self, key: int | str) -> Session:
        """By its id, or the latest of that name."""
        wanted = (
            sessions.c.name == plain_text("name", key)
            if isinstance(key, str)
            else sessions.c.id == whole_number("session's id", key)
        )
        with self._library.store.reading() as connection:
            row = connection.execute(select(sessions).where(wanted).order_by(sessions.c.updated.desc())).first()
        if row is None:
            raise NotFound(f"The library has no session {key!r}.")
        return self._session(row)

    def latest(self, offset: int, limit: int | None) -> list[Session]:
        query = (
            select(sessions)
            .order_by(sessions.c.updated.desc(), sessions.c.id.desc())
            .offset(whole_number("offset", offset))
        )
        with self._library.store.reading() as connection:
            rows = connection.execute(query if limit is None else query.limit(whole_number("limit", limit))).all()
        return [self._session(row) for row in rows]
