"""What only a structural index can answer: why a hit, where else in a façade, and which types there are."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from sqlalchemy import func, select

from index.findings import quads_of
from index.geometry import bounds, iou, sizes, to_xywh
from index.imports.fields import field_name, number_in
from index.listing import Windows
from index.records import Box, FacadeHit, Window
from index.store.filters import Filters
from index.store.tables import fields, windows
from retrieval.arrays import Ints
from retrieval.learner import Round
from retrieval.types import find_types

if TYPE_CHECKING:
    from index.library import Library

SEARCHED_SIDE = 1024  # of the view that an example is sought in


@dataclass(frozen=True)
class Place:
    box: Box  # in the photo's pixels
    facade_box: Box  # in the façade's
    score: float
    window_id: int | None  # the window that the library already has there


def find_in(library: Library, facade_id: int, window_id: int) -> list[Place]:
    from retrieval import subgraph

    facade, example = library.facade(facade_id), library.window(window_id)
    view = facade.picture(int(np.clip(max(facade.size), 256, SEARCHED_SIDE)))
    zoom = np.tile(np.divide(view.shape[1::-1], facade.size), 2)
    hint = sizes(facade.wall.on_wall(example.opening.quad[None])[0] * zoom) if example.facade_id == facade.id else None
    boxes, scores = subgraph.find_in(view, example.picture(), None if hint is None else (hint[0], hint[1]))
    photo, known = library.photo(facade.photo_id), list(library.windows(photo_id=facade.photo_id))
    in_photo = bounds(facade.wall.in_photo(boxes / zoom)).clip(0, [photo.width, photo.height] * 2)
    closeness = np.c_[iou(in_photo, bounds(quads_of([window.opening for window in known]))), np.full(len(boxes), 0.4)]
    ids = [*(window.id for window in known), None]
    return [
        Place(to_xywh(seen), to_xywh(box), float(score), ids[nearest])
        for seen, box, score, nearest in zip(in_photo, boxes / zoom, scores, closeness.argmax(1), strict=True)
        if sizes(seen).min() >= 1
    ]


def similar_facades(library: Library, facade_id: int, limit: int, filters: Filters) -> list[FacadeHit]:
    catalogue = library.searches.facades
    known, revision = catalogue.vectors([facade_id]), library.revision
    ids, scores = Round(catalogue.index(revision), known, [True], allowed=catalogue.allowed(filters, revision)).ranking(
        limit + 1
    )
    return catalogue.scored(ids[ids != facade_id][:limit], scores[ids != facade_id][:limit])


@dataclass(frozen=True)
class WindowType:
    example: Window  # the most typical
    count: int
    ids: Ints = field(repr=False)  # most typical first

    @property
    def windows(self) -> list[Window]:
        return list(Windows(self.example._library).with_ids(self.ids.tolist()))

    def _repr_jpeg_(self) -> bytes:
        return self.example.jpeg()


@dataclass(frozen=True)
class TypeCounts:
    """How many windows of each type have one value of a field, and how many windows have that value at all."""

    value: str | None  # None for photos without the field
    counts: list[int]  # in the order of the types
    total: int


def types(library: Library, count: int | None, filters: Filters) -> list[WindowType]:
    index, listing = library.searches.windows.index(library.revision), Windows(library, filters)
    with library.store.reading() as connection:
        rows = connection.execute(
            listing.passing().add_columns(func.coalesce(windows.c.facade_id, -1)).order_by(windows.c.id)
        )
        pairs: Ints = np.fromiter(map(tuple, rows), (np.int64, 2))
    ids, homes = pairs.T
    held = index.holds(ids)
    found = find_types(index, ids[held], count, homes[held])
    return [WindowType(listing.one(kind.example), len(kind.members), kind.members) for kind in found]


def type_counts(library: Library, kinds: list[WindowType], name: str) -> list[TypeCounts]:
    kind_of = np.full(max((int(kind.ids.max()) for kind in kinds), default=0) + 1, -1, np.int32)
    for number, kind in enumerate(kinds):
        kind_of[kind.ids] = number
    own = (fields.c.photo_id == windows.c.photo_id) & (fields.c.name == field_name(name))
    query = select(windows.c.id, fields.c.text).outerjoin(fields, own).where(windows.c.id < len(kind_of))
    with library.store.reading() as connection:
        rows = connection.execute(query, execution_options={"yield_per": 10_000})
        tally = Counter((text, int(kind_of[window_id])) for window_id, text in rows)

    def order(value: str | None) -> tuple[Any, ...]:
        number = number_in(value or "")
        return value is None, number is None, number or 0, value or ""

    table = {value: [tally[value, number] for number in range(len(kinds))] for value, number in tally if number >= 0}
    return [TypeCounts(value, table[value], sum(table[value])) for value in sorted(table, key=order)]
