"""Lazy lists of a library's photos, façades and windows. They hold one batch in memory at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, overload

import numpy as np
from sqlalchemy import ColumnElement, Connection, Table, exists, func, select

from index.describing import VERSION
from index.errors import NotFound, one_of, whole_number
from index.figures import LAYOUT_VERSION
from index.findings import Opening
from index.imports.fields import field_name
from index.records import Corners, Facade, FacadeWithVector, Photo, Window, WindowWithVector
from index.store.database import batches
from index.store.filters import Filters, on_facades, on_photos
from index.store.findings import wall_from_json
from index.store.paths import from_key
from index.store.tables import AnyRow, AnySelect, descriptions, facades, fields, photos, windows
from retrieval.arrays import Floats
from retrieval.spaces import window_vectors

if TYPE_CHECKING:
    from index.library import Library

Record = TypeVar("Record", Photo, Facade, Window)
BATCH = 1000
SORTS = {
    "path": photos.c.path,
    "date": photos.c.file_date,
    **{name: facades.c[name] for name in ("floors", "window_count", "window_to_wall")},
}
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


class Listing(ABC, Generic[Record]):
    table: ClassVar[Table]
    noun: ClassVar[str]

    def __init__(
        self, library: "Library", filters: Filters | None = None, sort: str | None = None, vectors: bool = False
    ) -> None:
        self._library, self._filters, self._vectors = library, filters or {}, vectors
        self._order = self._ordering(sort)

    @abstractmethod
    def _rows(self) -> AnySelect:
        """Every row of this kind, joined with its photo."""

    @abstractmethod
    def _conditions(self) -> list[ColumnElement[bool]]: ...

    @abstractmethod
    def _records(self, connection: Connection, rows: Sequence[AnyRow]) -> list[Record]: ...

    def _ordering(self, sort: str | None) -> list[Any]:
        if sort is None:
            return []
        name = str(sort).removeprefix("-")
        if name.startswith("fields."):
            own = (fields.c.photo_id == photos.c.id) & (fields.c.name == field_name(name.removeprefix("fields.")))
            keys: list[Any] = [
                select(column).where(own).scalar_subquery() for column in (fields.c.number, fields.c.text)
            ]
        else:
            allowed: dict[str, Any] = {"id": self.table.c.id} | {
                n: c for n, c in SORTS.items() if c.table in (photos, self.table)
            }
            keys = [allowed[one_of("sort order", name, [*allowed, "fields.NAME"])]]
        return [(key.desc() if name != sort else key.asc()).nulls_last() for key in keys]

    def query(self, *columns: Any) -> AnySelect:
        """The rows that pass the filters, or only these columns of them."""
        rows = self._rows().where(*self._conditions())
        return rows.with_only_columns(*columns, maintain_column_froms=True) if columns else rows

    def _fetch(self, query: AnySelect) -> list[Record]:
        with self._library.store.reading() as connection:
            records = self._records(connection, connection.execute(query).all())
        for record in records:
            record._library = self._library
        return records

    def __len__(self) -> int:
        with self._library.store.reading() as connection:
            return int(connection.execute(self.query(func.count(self.table.c.id))).scalar_one())

    def __bool__(self) -> bool:
        return bool(self[:1])

    def __iter__(self) -> Iterator[Record]:
        key = self.table.c.id
        if self._order:
            with self._library.store.reading() as connection:
                ids = np.fromiter(connection.scalars(self.query(key).order_by(*self._order, key)), np.int64)
            yield from self.with_ids(map(int, ids))
            return
        last = 0
        while batch := self._fetch(self.query().where(key > last).order_by(key).limit(BATCH)):
            yield from batch
            last = batch[-1].id
            if len(batch) < BATCH:
                return

    @overload
    def __getitem__(self, place: int) -> Record: ...
    @overload
    def __getitem__(self, place: slice) -> list[Record]: ...
    def __getitem__(self, place: int | slice) -> Record | list[Record]:
        if not isinstance(place, slice):
            return self[place : place + 1 or None][0]
        start, stop = place.start or 0, place.stop
        if start < 0 or (stop or 0) < 0:
            start, stop, _ = place.indices(len(self))
        query = self.query().order_by(*self._order, self.table.c.id).offset(whole_number("offset", start))
        return self._fetch(query if stop is None else query.limit(min(max(stop - start, 0), 2**62)))[:: place.step]

    def with_ids(self, ids: Iterable[int]) -> Iterator[Record]:
        """In the order given, whatever the filters. Ids that are gone are passed over."""
        for batch in batches(ids, BATCH):
            found = {record.id: record for record in self._fetch(self._rows().where(self.table.c.id.in_(batch)))}
            yield from (found[i] for i in batch if i in found)

    def one(self, item_id: int) -> Record:
        for record in self.with_ids([whole_number(f"{self.noun}'s id", item_id)]):
            return record
        raise NotFound(f"The library has no {self.noun} {item_id}.")

    def __repr__(self) -> str:
        return f"<{len(self)} {self.noun}s>"


class Photos(Listing[Photo]):
    table, noun = photos, "photo"

    def _rows(self) -> AnySelect:
        return select(photos)

    def _conditions(self) -> list[ColumnElement[bool]]:
        wanted = on_facades(self._filters)
        return on_photos(self._filters) + (
            [exists().where(facades.c.photo_id == photos.c.id, *wanted)] if wanted else []
        )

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

    def _conditions(self) -> list[ColumnElement[bool]]:
        return on_photos(self._filters) + on_facades(self._filters)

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

    def including(self, hidden: bool = False, candidates: bool = False) -> "Windows":
        self.states = ("window",) + ("hidden",) * bool(hidden) + ("candidate",) * bool(candidates)
        return self

    def _rows(self) -> AnySelect:
        rows = select(windows, photos.c.path).join(photos, photos.c.id == windows.c.photo_id)
        return rows.add_columns(descriptions).join(descriptions) if self._vectors else rows

    def _conditions(self) -> list[ColumnElement[bool]]:
        # Most rows pass on their state, so an index on it must not lead the query.
        conditions = [(windows.c.state + "").in_(self.states), *on_photos(self._filters)]
        if wanted := on_facades(self._filters):
            conditions.append(windows.c.facade_id.in_(select(facades.c.id).where(*wanted)))
        return conditions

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
