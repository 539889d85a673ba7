"""What a library holds, in numbers."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Column, Connection, Select, func, select

from index.refreshing import stale_photos
from index.store.database import Store, without_password
from index.store.paths import from_key
from index.store.tables import facade_labels, facades, fields, photos, sessions, window_labels, windows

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


def _count(connection: Connection, rows: Select) -> int:
    return connection.execute(rows.with_only_columns(func.count(), maintain_column_froms=True)).scalar_one()


def status(store: Store) -> Status:
    replaced = select(photos.c.id).where(photos.c.replaced)
    with store.reading() as connection:

        def current(rows: Select, photo_id: Column) -> int:
            return _count(connection, rows) - _count(connection, rows.where(photo_id.in_(replaced.correlate(None))))

        def in_state(state: str) -> int:
            return current(select(windows).where(windows.c.state == state), windows.c.photo_id)

        return Status(
            library=store.folder,
            database="sqlite" if store.engine.name == "sqlite" else without_password(store.engine.url),
            photos=current(select(photos), photos.c.id),
            facades=current(select(facades), facades.c.photo_id),
            windows=in_state("window"),
            hidden=in_state("hidden"),
            candidates=in_state("candidate"),
            sessions=_count(connection, select(sessions)),
            labels=_count(connection, select(window_labels)) + _count(connection, select(facade_labels)),
            replaced_photos=_count(connection, replaced),
            stale_photos=len(stale_photos(connection)),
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
            found |= dict.fromkeys(from_key(key, store.folder).parent for key in keys)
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
