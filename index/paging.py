"""A lazy list of rows: its length, its pages and its batches, at a cost that does not grow with the library.

SQLite keeps no statistics on ranges, so the plan is chosen here. If few rows pass the filters, the filters' indexes
find them and they are sorted. If many do, the order's index is walked until the page is full.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar, overload

import numpy as np
from sqlalchemy import ColumnElement, Connection, Table, func, select

from index.errors import NotFound, whole_number
from index.records import Facade, Photo, Window
from index.store import tally
from index.store.database import all_ids, batches
from index.store.filters import Filters
from index.store.orders import order_of
from index.store.tables import AnyRow, AnySelect
from index.store.where import Where

if TYPE_CHECKING:
    from index.library import Library

BATCH = 1000
FEW = 2000  # rows, which take a few milliseconds to find and sort
NO_END = 2**62


def _count(connection: Connection, rows: AnySelect) -> int:
    return connection.execute(select(func.count()).select_from(rows.subquery())).scalar_one()


class Listing[Record: (Photo, Facade, Window)](ABC):
    table: ClassVar[Table]
    noun: ClassVar[str]

    def __init__(
        self, library: Library, filters: Filters | None = None, sort: str | None = None, vectors: bool = False
    ) -> None:
        self._library, self._filters, self._vectors = library, filters or {}, vectors
        self.is_filtered = bool(filters)
        self._order, self._is_sorted = order_of(self.table, sort, self._filters), sort not in (None, "id")

    @abstractmethod
    def _rows(self) -> AnySelect:
        """Every row of this kind, joined with its photo."""

    @abstractmethod
    def _where(self, filters: Filters) -> Where: ...

    @abstractmethod
    def _records(self, connection: Connection, rows: Sequence[AnyRow]) -> list[Record]: ...

    def _tallied(self) -> list[str]:
        """The running counts whose sum is the length without filters."""
        return [self.table.name]

    def _select(self, where: Where) -> AnySelect:
        start = self.table if where.narrowest is None else where.narrowest
        return select(self.table.c.id).where(*where.starting_at(start))

    def passing(self) -> AnySelect:
        """The ids that pass the filters, found by the filters' indexes."""
        return self._select(self._where(self._filters))

    def passing_among(self, rows: ColumnElement[bool]) -> AnySelect:
        """The same, found by testing each of these rows of the list's own table."""
        return self._select(self._where(self._filters).unindexed()).where(rows)

    def count(self, at_most: int = NO_END) -> int:
        """The length. With filters, the count stops at `at_most`."""
        with self._library.store.reading() as connection:
            if self.is_filtered:
                return _count(connection, self.passing().limit(at_most))
            held = tally.read(connection)
        return sum(held[name] for name in self._tallied())

    def __len__(self) -> int:
        return self.count()

    def __bool__(self) -> bool:
        return self.count(1) > 0

    def _helpers(self, connection: Connection) -> Filters:
        """The filters whose indexes shorten a walk in the list's order."""
        helpers = {name: self._filters[name] for name in self._order.helped_by if name in self._filters}
        if helpers and self._order.is_by_id:
            key = self.table.c.id
            first = select(key).order_by(*self._order.stretches[0].keys).limit(FEW).correlate(None)
            if _count(connection, self.passing_among(key.in_(first))) > FEW // 10:
                return {}  # the walk soon fills a page, and those indexes would bring all their rows to be sorted
        return helpers

    def _few_pass(self, connection: Connection) -> bool:
        return self.is_filtered and _count(connection, self.passing().limit(FEW)) < FEW

    def _stretches(self, connection: Connection) -> list[AnySelect]:
        """Queries for the ids, whose answers, one after another, are the list."""
        stretches = self._order.stretches
        if self._few_pass(connection):
            few = Where([self.table.c.id.in_(self.passing().correlate(None))], self._where({}).links)
            return [self._select(few & part.where.unindexed()).order_by(*part.keys) for part in stretches]
        many = replace(self._where(self._helpers(connection)), links=[]) & self._where(self._filters).unindexed()
        return [self._select(part.where & many).order_by(*part.keys) for part in stretches]

    def _page(self, skipped: int, length: int) -> list[int]:
        ids: list[int] = []
        with self._library.store.reading() as connection:
            for stretch in self._stretches(connection):
                ids += connection.scalars(stretch.offset(skipped).limit(length - len(ids)))
                if len(ids) == length:
                    break
                skipped = skipped - _count(connection, stretch.order_by(None)) if skipped and not ids else 0
        return ids

    def _having(self, ids: list[int] | AnySelect) -> AnySelect:
        return self._rows().where(self.table.c.id.in_(ids))

    def _fetch(self, query: AnySelect) -> list[Record]:
        with self._library.store.reading() as connection:
            records = self._records(connection, connection.execute(query).all())
        for record in records:
            record._library = self._library
        return records

    def __iter__(self) -> Iterator[Record]:
        with self._library.store.reading() as connection:
            at_once = self._is_sorted or self._few_pass(connection)
            ids = [all_ids(connection, stretch) for stretch in self._stretches(connection)] if at_once else []
        if at_once:
            yield from self.with_ids(map(int, np.concatenate(ids)))
            return
        key, last = self.table.c.id, 0
        while True:
            following = self.passing_among(key > last).order_by(key).limit(BATCH).correlate(None)
            batch = self._fetch(self._having(following).order_by(key))
            yield from batch
            if len(batch) < BATCH:
                return
            last = batch[-1].id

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
        length = NO_END if stop is None else min(max(stop - start, 0), NO_END)
        return list(self.with_ids(self._page(whole_number("offset", start), length)[:: place.step]))

    def with_ids(self, ids: Iterable[int]) -> Iterator[Record]:
        """In the order given, whatever the filters. Ids that are gone are passed over."""
        for batch in batches(ids, BATCH):
            found = {record.id: record for record in self._fetch(self._having(batch))}
            yield from (found[i] for i in batch if i in found)

    def one(self, item_id: int) -> Record:
        for record in self.with_ids([whole_number(f"{self.noun}'s id", item_id)]):
            return record
        raise NotFound(f"The library has no {self.noun} {item_id}.")

    def __repr__(self) -> str:
        return f"<{len(self)} {self.noun}s>"
