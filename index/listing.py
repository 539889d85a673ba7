"""Lazy lists of a library's photos, façades and windows. They hold one batch in memory at a time."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, exists, select

from index.describing import VERSION
from index.figures import LAYOUT_VERSION
from index.findings import Opening
from index.paging import Listing
from index.records import Corners, Facade, FacadeWithVector, Photo, Window, WindowWithVector
from index.store.filters import Filters, on_both, on_facades, on_photos
from index.store.findings import wall_from_json
from index.store.paths import from_key
from index.store.tables import AnyRow, AnySelect, descriptions, facades, fields, photos, windows
from index.store.tally import COLUMN_OF_STATE
from index.store.where import Where
from retrieval.arrays import Floats
from retrieval.spaces import window_vectors

PLACE = (photos.c.file_date, photos.c.camera_latitude, photos.c.camera_longitude)


def _corners(quad: Floats) -> Corners:
    return tuple(map(tuple, quad.round(2).tolist()))


def _fields(connection: Connection, photo_ids: Iterable[int]) -> dict[int, dict[str, str]]:
    found: dict[int, dict[str, str]] = {photo_id: {} for photo_id in photo_ids}
    for row in connection.execute(select(fields).where(fields.c.photo_id.in_(found)).order_by(fields.c.name)):
        found[row.photo_id][row.name] = row.text
    return found


def vectors_of(rows: Sequence[AnyRow]) -> Floats:
    """The search vectors of rows of `descriptions`, all of today's version."""
    signatures = np.frombuffer(b"".join(row.signature for row in rows), "<f4")
    appearances = np.frombuffer(b"".join(row.appearance for row in rows), "<f2")
    return window_vectors(*(part.reshape(len(rows), -1 if rows else 0) for part in (signatures, appearances)))


class Photos(Listing[Photo]):
    table, noun = photos, "photo"

    def _rows(self) -> AnySelect:
        return select(photos)

    def _where(self, filters: Filters) -> Where:
        wanted = on_facades(filters).tests
        having = exists().where(facades.c.photo_id == photos.c.id, *Where(wanted).unindexed().tests)
        return on_photos(filters) & Where([having] if wanted else [])

    def passing(self) -> AnySelect:
        if on_facades(self._filters).tests:
            return Facades(self._library, self._filters).passing().with_only_columns(facades.c.photo_id + 0).distinct()
        return super().passing()

    def _records(self, connection: Connection, rows: Sequence[AnyRow]) -> list[Photo]:
        own = _fields(connection, (row.id for row in rows))
        return [
            Photo(
                r.id,
                from_key(r.path, self._library.folder),
                r.width,
                r.height,
                r.method,
                r.file_date,
                r.camera_latitude,
                r.camera_longitude,
                own[r.id],
            )
            for r in rows
        ]


class Facades(Listing[Facade]):
    table, noun = facades, "façade"

    def _rows(self) -> AnySelect:
        return select(facades, photos.c.path, *PLACE).join(photos)

    def _where(self, filters: Filters) -> Where:
        return on_both(filters) & Where(links=[(facades.c.photo_id, photos.c.id)])

    def _records(self, connection: Connection, rows: Sequence[AnyRow]) -> list[Facade]:
        own, records = _fields(connection, (row.photo_id for row in rows)), []
        for row in rows:
            wall = wall_from_json(row.wall, row.id)
            width, height = (wall.metres_per_pixel and round(side * wall.metres_per_pixel, 2) for side in wall.size)
            values: dict[str, Any] = {
                name: value for name, value in row._asdict().items() if name in Facade.__dataclass_fields__
            } | {
                "photo": from_key(row.path, self._library.folder),
                "corners": _corners(wall.outline),
                "size": wall.size,
                "rectified": wall.rectified,
                "cut": wall.cut,
                "width_metres": width,
                "height_metres": height,
                "fields": own[row.photo_id],
            }
            vector = np.frombuffer(row.layout, "<f4") if row.layout_version == LAYOUT_VERSION else None
            record = FacadeWithVector(**values, vector=vector) if self._vectors else Facade(**values)
            vars(record).update(_wall=wall, _model=row.model)
            records.append(record)
        return records


class Windows(Listing[Window]):
    table, noun = windows, "window"
    states: tuple[str, ...] = ("window",)

    def including(self, hidden: bool = False, candidates: bool = False) -> Windows:
        self.states = ("window",) + ("hidden",) * bool(hidden) + ("candidate",) * bool(candidates)
        return self

    def _rows(self) -> AnySelect:
        rows = select(windows, photos.c.path).join(photos, photos.c.id == windows.c.photo_id)
        return rows.add_columns(descriptions).join(descriptions) if self._vectors else rows

    def _where(self, filters: Filters) -> Where:
        links = [(windows.c.photo_id, photos.c.id)]
        links += [(windows.c.facade_id, facades.c.id)] if on_facades(filters).tests else []
        return on_both(filters) & Where([windows.c.state.in_(self.states)], links)

    def _tallied(self) -> list[str]:
        return [COLUMN_OF_STATE[state] for state in self.states]

    def _records(self, connection: Connection, rows: Sequence[AnyRow]) -> list[Window]:
        quads = np.frombuffer(b"".join(row.quad for row in rows), "<f8").reshape(-1, 4, 2)
        boxes = np.c_[quads.min(1), np.ptp(quads, axis=1)].round(2).tolist()
        paths = {key: from_key(key, self._library.folder) for key in {row.path for row in rows}}
        current = [row for row in rows if row.version == VERSION] if self._vectors else []
        vectors = dict(zip((row.id for row in current), vectors_of(current), strict=True))
        records = []
        for row, quad, box, points in zip(rows, quads, boxes, quads.round(2).tolist(), strict=True):
            values = (
                row.id,
                paths[row.path],
                row.photo_id,
                row.facade_id,
                tuple(box),
                tuple(map(tuple, points)),
                row.state,
                row.score,
                row.corrected,
            )
            record = WindowWithVector(*values, vectors.get(row.id)) if self._vectors else Window(*values)
            vars(record)["_opening"] = Opening(quad, aspect=row.aspect)
            records.append(record)
        return records
