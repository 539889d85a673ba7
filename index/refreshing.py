"""After an upgrade, makes again what older weights made. It goes photo by photo, so it can stop and resume."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Connection, select, union_all

from index.describing import VERSION
from index.editing import edit
from index.errors import NotFound
from index.figures import LAYOUT_VERSION
from index.store.tables import descriptions, facades, windows

if TYPE_CHECKING:
    from index.library import Library


def _other_than(column: ColumnElement[str], version: str) -> ColumnElement[Any]:
    return (column < version) | (column > version)  # unlike !=, this reads only the stale part of the index


def stale_photos(connection: Connection) -> list[int]:
    stale = select(descriptions.c.window_id).where(_other_than(descriptions.c.version, VERSION))
    of_windows = select(windows.c.photo_id).where(windows.c.id.in_(stale))
    of_facades = select(facades.c.photo_id).where(_other_than(facades.c.layout_version, LAYOUT_VERSION))
    # For a plain UNION, SQLite would walk every façade in the order of its photo.
    return sorted(set(connection.scalars(union_all(of_windows, of_facades))))


def refresh_photos(library: Library, photo_ids: list[int]) -> None:
    for photo_id in photo_ids:
        edit(library, photo_id, lambda findings: findings)


def refresh(library: Library, progress: Callable[[int, int], None], stop: threading.Event) -> dict[int, str]:
    """Gives the photos that could not be refreshed, each with the cause."""
    with library.store.reading() as connection:
        due = stale_photos(connection)
    failed = {}
    for done, photo_id in enumerate(due, 1):
        if stop.is_set():
            break
        try:
            refresh_photos(library, [photo_id])
        except NotFound as error:
            failed[photo_id] = str(error)
        progress(done, len(due))
    return failed
