"""Builds a new database, or upgrades an old one after saving a copy."""

import contextlib
import os
import sqlite3
import subprocess
import time
from pathlib import Path

from filelock import FileLock
from sqlalchemy import Connection, Engine, inspect

from index.errors import StoreError

MIGRATIONS = Path(__file__).parents[2] / "migrations"


def known_versions() -> list[str]:
    """From the files' names, since importing Alembic would slow every start."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def _version(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    version = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if version is not None and version not in known_versions():
        raise StoreError(
            f"This library is in format {version}, from a newer release of muntin. Upgrade muntin to open it."
        )
    return version


def _back_up(engine: Engine, folder: Path, version: str) -> None:
    from index.store.database import without_password

    target = folder / "backups" / f"format-{version}-{time.strftime('%Y%m%d-%H%M%S')}"
    target.parent.mkdir(exist_ok=True)
    if engine.name == "sqlite":
        with (
            contextlib.closing(sqlite3.connect(str(engine.url.database))) as source,
            contextlib.closing(sqlite3.connect(target.with_suffix(".sqlite"))) as copy,
        ):
            source.backup(copy)
        return
    password = engine.url.password or engine.url.query.get("password")
    environment = os.environ | ({"PGPASSWORD": str(password)} if password else {})
    command = ["pg_dump", "--format=custom", f"--file={target}.dump", without_password(engine.url)]
    try:
        subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        cause = getattr(error, "stderr", None) or error
        raise StoreError(f"The library needs an upgrade, but pg_dump could not back it up first: {cause}") from None


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")


def bring_up_to_date(engine: Engine, folder: Path) -> None:
    with engine.connect() as connection:
        if _version(connection) == known_versions()[-1]:
            return
    with FileLock(folder / "upgrade.lock"), engine.connect().execution_options(writes=True) as connection:
        if engine.name == "sqlite":
            # With foreign keys on, a migration that rebuilds a table would delete its children.
            driver = connection.connection.cursor()
            driver.execute("PRAGMA journal_mode = WAL")
            driver.execute("PRAGMA foreign_keys = OFF")
        else:
            connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('muntin'))")
        if (version := _version(connection)) != known_versions()[-1]:
            if version:
                _back_up(engine, folder, version)
            _upgrade(connection)
        connection.commit()
    engine.dispose()  # that connection had foreign keys off
