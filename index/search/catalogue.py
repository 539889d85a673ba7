"""Keeps a scan index in step with the database, at a cost that grows with what changed."""

import json
import shutil
import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from filelock import FileLock
from sqlalchemy import ColumnElement, Connection, Table, select

from index import grammar
from index.describing import VERSION, describe
from index.errors import NotFound
from index.figures import LAYOUT_VERSION
from index.listing import Facades, Windows, vectors_of
from index.paging import Listing
from index.records import FacadeHit, Hit
from index.refreshing import refresh_photos
from index.store.database import all_ids, batches, current_revision
from index.store.filters import Filters
from index.store.tables import (
    AnyRow,
    AnySelect,
    descriptions,
    facade_labels,
    facades,
    photos,
    removals,
    revisions,
    window_labels,
    windows,
)
from retrieval.arrays import Floats, Ints, Picture
from retrieval.scan import ScanIndex
from retrieval.spaces import WINDOWS, Space, window_vectors

if TYPE_CHECKING:
    from index.library import Library

CHUNK = 5000  # rows in memory while an index is built
KEPT_FILTERS = 8


class Catalogue(ABC):
    """Everything of one kind that a search can return."""

    table: ClassVar[Table]
    labels: ClassVar[Table]
    hit: ClassVar[type[Hit] | type[FacadeHit]]
    space: ClassVar[Space]
    version: ClassVar[str]
    name: str

    def __init__(self, owner: Library) -> None:
        self._library, self._lock = owner, threading.Lock()
        self._index: ScanIndex | None = None
        self._allowed: OrderedDict[str, tuple[int, Ints]] = OrderedDict()

    @abstractmethod
    def listing(self, filters: Filters | None = None) -> Listing[Any]: ...

    @abstractmethod
    def _rows(self) -> AnySelect:
        """Each item's id, photo_id, version and what `_vectors` needs."""

    @abstractmethod
    def _searchable(self) -> ColumnElement[bool]: ...

    @abstractmethod
    def _vectors(self, rows: Sequence[AnyRow]) -> Floats: ...

    def vectors(self, ids: list[int]) -> Floats:
        """From the database, so also for items that no search returns. Stale ones are refreshed first."""

        def rows() -> dict[int, AnyRow]:
            with self._library.store.reading() as connection:
                queries = (self._rows().where(self.table.c.id.in_(batch)) for batch in batches(ids))
                return {row.id: row for query in queries for row in connection.execute(query)}

        found = rows()
        if stale := {row.photo_id for row in found.values() if row.version != self.version}:
            refresh_photos(self._library, sorted(stale))
            found = rows()
        return self._vectors([found[i] for i in ids])

    def hits(self, ids: Iterable[int], scores: Mapping[int, float]) -> Iterator[Any]:
        for record in self.listing().with_ids(ids):
            hit = object.__new__(self.hit)
            vars(hit).update(vars(record), score=scores[record.id], folded=())
            yield hit

    def scored(self, ids: Ints, scores: Floats) -> list[Any]:
        by_id = dict(zip(ids.tolist(), scores.tolist(), strict=True))
        return list(self.hits(by_id, by_id))

    def outside_vectors(self, crops: list[Picture]) -> Floats:
        return np.zeros((0, self.space.size), np.float32)

    def require(self, connection: Connection, ids: list[int]) -> None:
        for batch in batches(ids):
            if missing := set(batch) - set(
                connection.scalars(select(self.table.c.id).where(self.table.c.id.in_(batch)))
            ):
                raise NotFound(f"The library has no {self.listing().noun} {min(missing)}.")

    def passing(self, filters: Filters, ids: list[int]) -> list[int]:
        """Those of a few ids that a search with these filters may return."""
        listing, key = self.listing(filters), self.table.c.id
        with self._library.store.reading() as connection:
            kept = {i for batch in batches(ids) for i in connection.scalars(listing.passing_among(key.in_(batch)))}
        return [i for i in ids if i in kept]

    def index(self, revision: int) -> ScanIndex:
        """The scan index, with every change up to this revision."""
        with self._lock:
            if self._index is None or self._index.revision != revision:
                with self._library.store.clear_errors():
                    self._catch_up()
            assert self._index is not None
            return self._index

    def _catch_up(self) -> None:
        store = self._library.store
        root = store.folder / "cache" / "scan" / self.name
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(root.with_suffix(".lock")), store.reading() as connection:
            revision, folder = current_revision(connection), root / self.version
            index = self._index = ScanIndex(folder, self.space) if self._index is None else self._index
            index.reload()
            if not connection.scalar(select(revisions).where(revisions.c.revision == index.revision)):
                shutil.rmtree(root, ignore_errors=True)
                index.reload()
                self._allowed.clear()
            if index.revision != revision:
                self._apply(connection, index, revision)

    def _changed(self, since: int) -> ColumnElement[bool]:
        return self.table.c.photo_id.in_(select(photos.c.id).where(photos.c.revision > since).correlate(None))

    def _apply(self, connection: Connection, index: ScanIndex, revision: int) -> None:
        since = index.revision
        rows = self._rows().join(photos, photos.c.id == self.table.c.photo_id)
        rows = rows.add_columns((self._searchable() & ~photos.c.replaced).label("searchable"))
        gone = select(removals.c.item_id).where(removals.c.subject == self.table.name, removals.c.revision > since)
        removed = list(connection.scalars(gone)) if since else []
        result = connection.execute(
            rows.where(self._changed(since)) if since else rows, execution_options={"yield_per": CHUNK}
        )
        for chunk in batches(result, CHUNK):
            kept = [row for row in chunk if row.searchable and row.version == self.version]
            dropped = removed + [row.id for row in chunk if not (row.searchable and row.version == self.version)]
            # Until the last chunk the index keeps its old revision, so a crash repeats the work and skips none.
            index.update(
                [row.id for row in kept], self._vectors(kept), dropped, revision if len(chunk) < CHUNK else since
            )
        if index.revision != revision:
            index.update([], [], removed, revision)

    def allowed(self, filters: Filters, revision: int) -> Ints | None:
        """The sorted ids that pass the filters, or None for all."""
        if not filters:
            return None
        key, column = json.dumps(filters, sort_keys=True), self.table.c.id
        with self._lock:
            since, ids = self._allowed.pop(key, (0, np.zeros(0, np.int64)))
            if since != revision:
                listing = self.listing(filters)
                passing = listing.passing_among(self._changed(since)) if since else listing.passing()
                with self._library.store.reading() as connection:
                    if since:
                        ids = ids[~np.isin(ids, all_ids(connection, select(column).where(self._changed(since))))]
                    ids = np.sort(np.r_[ids, all_ids(connection, passing)], kind="stable")
            self._allowed[key] = revision, ids
            if len(self._allowed) > KEPT_FILTERS:
                self._allowed.popitem(last=False)
            return ids


class WindowCatalogue(Catalogue):
    table, labels, hit, space, version = windows, window_labels, Hit, WINDOWS, VERSION

    def __init__(self, owner: Library, candidates: bool) -> None:
        super().__init__(owner)
        self.name, self._candidates = "candidates" if candidates else "windows", candidates

    def listing(self, filters: Filters | None = None) -> Windows:
        return Windows(self._library, filters).including(candidates=self._candidates)

    def _rows(self) -> AnySelect:
        described = descriptions.c.version, descriptions.c.signature, descriptions.c.appearance
        return select(windows.c.id, windows.c.photo_id, *described).join(descriptions)

    def _searchable(self) -> ColumnElement[bool]:
        return windows.c.state.in_(self.listing().states)

    def _vectors(self, rows: Sequence[AnyRow]) -> Floats:
        return vectors_of(rows)

    def outside_vectors(self, crops: list[Picture]) -> Floats:
        made = describe(crops)
        return window_vectors(np.array([d.signature for d in made]), np.array([d.appearance for d in made]))


class FacadeCatalogue(Catalogue):
    table, labels, hit, version = facades, facade_labels, FacadeHit, LAYOUT_VERSION
    space, name = Space.plain(grammar.LAYOUT_SIZE), "facades"

    def listing(self, filters: Filters | None = None) -> Facades:
        return Facades(self._library, filters)

    def _rows(self) -> AnySelect:
        return select(facades.c.id, facades.c.photo_id, facades.c.layout_version.label("version"), facades.c.layout)

    def _searchable(self) -> ColumnElement[bool]:
        return facades.c.window_count > 0

    def _vectors(self, rows: Sequence[AnyRow]) -> Floats:
        return np.frombuffer(b"".join(row.layout for row in rows), "<f4").reshape(-1, grammar.LAYOUT_SIZE)
