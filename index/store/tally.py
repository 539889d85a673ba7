"""The running count of what a library holds, which spares `status` and every list's total a walk over it."""

import contextlib
from collections.abc import Iterator
from functools import cache

from sqlalchemy import Connection, Update, bindparam, func, select, update

from index.store.database import batches
from index.store.tables import TALLIED, facades, library, photos, windows

COLUMN_OF_STATE = {"window": "windows", "hidden": "hidden", "candidate": "candidates"}


@cache
def _adding() -> Update:
    chosen = select(func.count()).select_from(photos).where(photos.c.id.in_(bindparam("ids", expanding=True)))
    shown = chosen.where(~photos.c.replaced)
    counts = {"photos": shown, "replaced_photos": chosen.where(photos.c.replaced), "facades": shown.join(facades)}
    counts |= {name: shown.join(windows).where(windows.c.state == state) for state, name in COLUMN_OF_STATE.items()}
    sign = bindparam("sign", type_=library.c.photos.type)
    return update(library).values({name: library.c[name] + sign * counts[name].scalar_subquery() for name in TALLIED})


def add(connection: Connection, photo_ids: list[int], sign: int = 1) -> None:
    """Count in these photos and all that they hold now, or with a sign of -1, count them out."""
    for batch in batches(photo_ids):
        connection.execute(_adding(), {"ids": batch, "sign": sign})


@contextlib.contextmanager
def changing(connection: Connection, photo_ids: list[int]) -> Iterator[None]:
    add(connection, photo_ids, -1)
    yield
    add(connection, photo_ids)


def read(connection: Connection) -> dict[str, int]:
    return connection.execute(select(*(library.c[name] for name in TALLIED))).one()._asdict()
