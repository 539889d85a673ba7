"""Changes a stored photo's windows and façades, and with them its descriptions, models and figures."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from sqlalchemy import Connection, select

from index.describing import described, is_due
from index.figures import with_figures
from index.findings import Findings
from index.pictures import pack
from index.store import findings as stored
from index.store.files import photo_pixels
from index.store.tables import photos

if TYPE_CHECKING:
    from index.library import Library


def edit(
    library: Library,
    photo_id: int,
    change: Callable[[Findings], Findings],
    record: Callable[[Connection, Findings, Findings], None] = lambda *_: None,
) -> Findings:
    """`record` runs in the same transaction, with the findings before and after.

    The slow part holds no lock. If the photo changes meanwhile, the edit starts again.
    """
    revision_now = select(photos.c.revision).where(photos.c.id == photo_id)
    while True:
        with library.store.reading() as connection:
            digest, _ = photo_pixels(connection, photo_id)
            revision, before = connection.scalar(revision_now), stored.load(connection, photo_id)
        after, packed = change(before), None
        if due := [opening for opening in after.openings if is_due(opening)]:
            crops = library.pictures.crops(photo_id, due)
            fresh, packed = iter(described(due, crops)), pack(due, crops)
            after = replace(after, openings=[next(fresh) if is_due(opening) else opening for opening in after.openings])
        after = with_figures(after)
        with library.store.writing() as connection:
            if connection.scalar(revision_now) != revision:
                continue
            after = stored.save(connection, photo_id, after)
            record(connection, before, after)
            if packed:
                library.pictures.keep(digest, packed)
            return after
