"""Opens a library's database, and gives transactions on it."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, make_url, select, update
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, ProgrammingError

from index.errors import BadInput, StoreError
from index.photos.finding import OWN_FOLDER_MARK
from index.store import tables
from index.store.migrating import bring_up_to_date
from retrieval.arrays import Ints

SQLITE_FILE = "library.sqlite"
URL_FILE = "database.url"
PATIENCE = 600  # seconds that a writer waits for another


def batches[T](items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Lists short enough for `IN (...)`."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def all_ids(connection: Connection, query: tables.AnySelect) -> Ints:
    """From the driver's own cursor, which halves the time for a million."""
    with connection.execute(query) as result:
        return np.fromiter(chain.from_iterable(result.cursor), np.int64)  # type: ignore[arg-type]


def _sqlite(path: Path) -> Engine:
    # SQLite can read a write-ahead database in a read-only folder only if told that nothing changes it.
    frozen = not os.access(path.parent, os.W_OK) and not path.with_name(f"{path.name}-wal").exists()

    def connect() -> sqlite3.Connection:
        address = f"{path.as_uri()}?immutable=1" if frozen else str(path)
        connection = sqlite3.connect(
            address, timeout=PATIENCE, isolation_level=None, check_same_thread=False, uri=frozen
        )
        # An automatic index is built for one query, by a walk over its whole table.
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA automatic_index = OFF")
        return connection

    engine = create_engine(URL.create("sqlite", database=str(path)), creator=connect, max_overflow=-1)

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A transaction that turns from reading to writing fails at once if another wrote meanwhile.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")

    return engine


def _postgresql(address: str) -> Engine:
    try:
        url = make_url(address)
    except ArgumentError, ValueError:
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres") or "@" in (url.host or ""):
        raise BadInput(
            "A database URL looks like postgresql://user:password@host/name, with %40 for an @ in the password."
        )
    try:
        return create_engine(url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, max_overflow=20)
    except ImportError:
        raise StoreError('PostgreSQL needs one more package: pip install "psycopg[binary]"') from None


def without_password(url: URL) -> str:
    query = {key: value for key, value in url.query.items() if "password" not in key}
    return URL.create("postgresql", url.username, None, url.host, url.port, url.database, query).render_as_string()


class Store:
    def __init__(self, folder: Path, database: str | None = None) -> None:
        self.folder = folder
        with self.clear_errors():
            folder.mkdir(parents=True, exist_ok=True)
            self.engine = self._engine(database)
            bring_up_to_date(self.engine, folder)
            if database and not (folder / URL_FILE).exists():
                (folder / URL_FILE).write_text(without_password(self.engine.url), encoding="utf-8")
            if not (folder / OWN_FOLDER_MARK).exists() and os.access(folder, os.W_OK):
                (folder / OWN_FOLDER_MARK).touch()
        self._writer = self.engine.execution_options(writes=True)

    def _engine(self, database: str | None) -> Engine:
        pointer = self.folder / URL_FILE
        known = pointer.read_text(encoding="utf-8").strip() if pointer.exists() else None
        if not (address := database or known):
            return _sqlite(self.folder / SQLITE_FILE)
        engine = _postgresql(address)
        if (self.folder / SQLITE_FILE).exists() or known not in (None, without_password(engine.url)):
            raise BadInput(f"The library {self.folder} is kept in {known or 'SQLite'}. Name another library folder.")
        return engine

    @contextlib.contextmanager
    def clear_errors(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except (DBAPIError, OSError) as error:
            if isinstance(error, ProgrammingError) and "permission denied" not in str(error.orig):
                raise
            cause = str(error.orig if isinstance(error, DBAPIError) else error.strerror or error).splitlines()[0]
            raise StoreError(f"The library {self.folder} cannot be used: {cause}.") from None

    @contextlib.contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.clear_errors(), self.engine.connect() as connection:
            yield connection

    @contextlib.contextmanager
    def writing(self) -> Iterator[Connection]:
        """One writer at a time, in either database, so that what a transaction reads stays true until it ends."""
        with self.clear_errors(), self._writer.begin() as connection:
            if self.engine.name == "postgresql":
                connection.execute(select(tables.library.c.id).with_for_update())
            yield connection


def current_revision(connection: Connection) -> int:
    return int(connection.execute(select(tables.library.c.revision)).scalar_one())


def next_revision(connection: Connection) -> int:
    revision = max(current_revision(connection) + 1, time.time_ns() // 1000)
    connection.execute(update(tables.library).values(revision=revision))
    connection.execute(tables.revisions.insert().values(revision=revision))
    return revision


def upsert(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    if not rows:
        return
    if connection.dialect.name == "sqlite":
        from sqlalchemy.dialects.sqlite import insert
    else:
        from sqlalchemy.dialects.postgresql import insert  # type: ignore[assignment]
    statement = insert(table)
    changes = {name: statement.excluded[name] for name in rows[0] if not table.c[name].primary_key}
    connection.execute(statement.on_conflict_do_update(index_elements=table.primary_key, set_=changes), rows)


def holds_library(folder: Path) -> bool:
    return (folder / SQLITE_FILE).exists() or (folder / URL_FILE).exists()
