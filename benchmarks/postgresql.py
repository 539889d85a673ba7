"""A database to throw away, for the benchmarks and the tests."""

import contextlib
import os
import uuid
from collections.abc import Iterator

import sqlalchemy

SERVER = os.environ.get("MUNTIN_TEST_POSTGRESQL")


@contextlib.contextmanager
def scratch_database() -> Iterator[str | None]:
    """The URL of a new, empty database, if a server is named."""
    if not SERVER:
        yield None
        return
    url, name = sqlalchemy.make_url(SERVER), f"muntin_{uuid.uuid4().hex}"
    engine = sqlalchemy.create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            yield url.set(database=name).render_as_string(hide_password=False)
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()
