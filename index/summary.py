"""What a library holds, in numbers."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Table, func, select

from index.refreshing import stale_photos
from index.store import tally
from index.store.database import Store, without_password
from index.store.paths import from_key
from index.store.tables import facade_labels, fields, photos, sessions, window_labels

MOST_CHOICES = 200


@dataclass(frozen=True)
class Status:
    library: Path
    database: str
    photos: int
    facades: int
    windows: int
    hidden: int
    candidates: int
    sessions: int
    labels: int
    replaced_photos: int  # their files now hold other pictures; they are kept for their labels
    stale_photos: int  # waiting for a refresh


def status(store: Store) -> Status:
    with store.reading() as connection:

        def rows(table: Table) -> int:
            return connection.execute(select(func.count()).select_from(table)).scalar_one()

        return Status(
            library=store.folder,
            database="sqlite" if store.engine.name == "sqlite" else without_password(store.engine.url),
            sessions=rows(sessions),
            labels=rows(window_labels) + rows(facade_labels),
            stale_photos=len(stale_photos(connection)),
            **tally.read(connection),
        )


def folders(store: Store) -> list[Path]:
    """The first folders that hold photos. It leaps from one to the next, so their photos are never walked."""
    found: dict[Path, None] = {}
    after = b""
    with store.reading() as connection:
        while len(found) < MOST_CHOICES:
            keys = connection.scalars(
                select(photos.c.path).where(photos.c.path > after).order_by(photos.c.path).limit(MOST_CHOICES)
            ).all()
            one_of_each = {key.rpartition(b"/")[0]: key for key in keys}
            found |= dict.fromkeys(from_key(key, store.folder).parent for key in one_of_each.values())
            if len(keys) < MOST_CHOICES:
                break
            first, last = (key.rpartition(b"/")[0] for key in (keys[0], keys[-1]))
            after = last + b"0" if first == last else keys[-1]
    return sorted(found)[:MOST_CHOICES]


def field_values(store: Store) -> dict[str, list[str]]:
    """Each of the user's fields, with its first values."""
    found: dict[str, list[str]] = {}
    with store.reading() as connection:
        name = ""
        while (name := connection.scalar(select(func.min(fields.c.name)).where(fields.c.name > name))) is not None:
            sample = select(fields.c.text).where(fields.c.name == name).limit(20_000).subquery()
            found[name] = sorted(connection.scalars(select(sample.c.text).distinct().limit(MOST_CHOICES)))
    return found
