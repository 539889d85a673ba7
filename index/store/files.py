"""Which file holds which photo."""

import contextlib
import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, delete, func, select

from index.errors import BadInput, NotFound
from index.jobs import File, stamp_of
from index.store import tally
from index.store.database import Store, batches, next_revision, upsert
from index.store.findings import drop, touch
from index.store.paths import at_or_under, from_key, stem_key, to_key
from index.store.tables import facade_labels, facades, files, hashes, photos, window_labels, windows


@dataclass(frozen=True)
class Removal:
    """What forgetting some photos takes with them."""

    photos: int
    windows: int
    labels: int
    corrections: int


def _choose_path(connection: Connection, photo_id: int, library: Path) -> None:
    """Show the photo under a path that holds it, and change that as seldom as possible."""
    shown, replaced = connection.execute(select(photos.c.path, photos.c.replaced).where(photos.c.id == photo_id)).one()
    keys = connection.scalars(select(files.c.path).where(files.c.photo_id == photo_id)).all()
    best = min(keys, key=lambda key: (not os.path.exists(from_key(key, library)), key != shown, key), default=shown)
    if (best, not keys) != (shown, replaced):
        with tally.changing(connection, [photo_id]):
            touch(connection, [photo_id], path=best, replaced=not keys)


def link(connection: Connection, file: File, photo_id: int, library: Path) -> None:
    key = to_key(file.path, library)
    before = connection.scalar(select(files.c.photo_id).where(files.c.path == key))
    row = {"path": key, "photo_id": photo_id, "stem": stem_key(file.path.name), "stamp": file.stamp, "hash": file.hash}
    upsert(connection, files, [row])
    upsert(connection, hashes, [{"hash": file.hash, "photo_id": photo_id}])
    for changed in {photo_id, before or photo_id}:
        _choose_path(connection, changed, library)


def readable_path(connection: Connection, photo_id: int, library: Path) -> Path | None:
    """A file that still holds the photo, if any is in reach."""
    for key, stamp, known in connection.execute(
        select(files.c.path, files.c.stamp, files.c.hash).where(files.c.photo_id == photo_id)
    ):
        path = from_key(key, library)
        with contextlib.suppress(OSError):
            if stamp_of(path) == stamp or hash_of(path) == known:
                return path
    return None


def hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _loss(connection: Connection, photo_ids: list[int]) -> Removal:
    counts = [0, 0, 0]
    for batch in batches(photo_ids):
        of_windows = select(func.count()).select_from(windows).where(windows.c.photo_id.in_(batch))
        of_facades = select(facades.c.wall).where(facades.c.photo_id.in_(batch))
        counts[0] += connection.execute(of_windows.where(windows.c.state == "window")).scalar_one()
        counts[1] += connection.execute(of_windows.join(window_labels)).scalar_one()
        counts[1] += len(connection.execute(of_facades.join(facade_labels)).all())
        counts[2] += connection.execute(of_windows.where(windows.c.corrected)).scalar_one()
        counts[2] += sum(bool(wall["drawn"] or wall["metres_per_pixel"]) for wall in connection.scalars(of_facades))
    return Removal(len(photo_ids), *counts)


def remove(store: Store, paths: list[Path], dry_run: bool) -> tuple[Removal, set[str]]:
    """Forget the files at or under the paths, and each photo that has no other file on disk.

    Also gives the digests of the pictures that no photo has any more.
    """
    with store.writing() as connection:
        touched: set[int] = set()
        for path in paths:
            key = to_key(path, store.folder)
            unlinking = delete(files).where(at_or_under(files.c.path, key)).returning(files.c.photo_id)
            found = {
                *connection.scalars(unlinking),
                *connection.scalars(select(photos.c.id).where(at_or_under(photos.c.path, key))),
            }
            if not found:
                raise BadInput(f"The library has no photo at or under {path}.")
            touched |= found
        gone = [i for i in sorted(touched) if readable_path(connection, i, store.folder) is None]
        loss, digests = _loss(connection, gone), set[str]()
        if dry_run:
            connection.rollback()
            return loss, digests
        for photo_id in touched - set(gone):
            _choose_path(connection, photo_id, store.folder)
        revision = next_revision(connection)
        tally.add(connection, gone, -1)
        for batch in batches(gone):
            for table in (windows, facades):
                drop(
                    connection,
                    table,
                    list(connection.scalars(select(table.c.id).where(table.c.photo_id.in_(batch)))),
                    revision,
                )
            digests |= set(connection.scalars(delete(photos).where(photos.c.id.in_(batch)).returning(photos.c.pixels)))
        return loss, digests


def photo_pixels(connection: Connection, photo_id: int) -> tuple[str, tuple[int, int]]:
    """The digest of a photo's pixels, and its size."""
    row = connection.execute(
        select(photos.c.pixels, photos.c.width, photos.c.height).where(photos.c.id == photo_id)
    ).first()
    if row is None:
        raise NotFound(f"The library has no photo {photo_id}.")
    return row.pixels, (row.width, row.height)
