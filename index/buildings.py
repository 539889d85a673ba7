"""Photos grouped into buildings.

Two photos of a building may show the same wall, and nothing here can tell, so figures are never added up
across photos: each comes from the one façade that shows the most.
"""

from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import select

from index.imports.fields import field_name
from index.listing import Photos
from index.store.filters import Filters
from index.store.paths import from_key, printable
from index.store.tables import facades, fields, photos

if TYPE_CHECKING:
    from index.library import Library


@dataclass(frozen=True)
class Building:
    name: str
    photos: int
    facade_views: int
    best_facade_id: int | None = None
    best_photo: Path | None = None
    floors: int | None = None
    floors_at_least: bool | None = None
    windows_in_best_view: int | None = None
    window_to_wall_in_best_view: float | None = None


def group_buildings(library: Library, by: str, filters: Filters) -> list[Building]:
    figures = (
        facades.c.id,
        facades.c.floors,
        facades.c.floors_at_least,
        facades.c.window_count,
        facades.c.window_to_wall,
    )
    chosen = Photos(library, filters).passing().correlate(None)
    query = (
        select(photos.c.id.label("photo_id"), photos.c.path, *figures)
        .select_from(photos)
        .outerjoin(facades)
        .where(photos.c.id.in_(chosen))
    )
    if by != "folder":
        query = (
            query.add_columns(fields.c.text)
            .join(fields, fields.c.photo_id == photos.c.id)
            .where(fields.c.name == field_name(by))
        )
    found: dict[str, Building] = {}
    with library.store.reading() as connection:
        rows = connection.execute(query.order_by(photos.c.id), execution_options={"yield_per": 1000})
        for _, of_photo in groupby(rows, lambda row: row.photo_id):
            views = list(of_photo)
            path = from_key(views[0].path, library.folder)
            name = printable(path.parent) if by == "folder" else views[0].text
            building = found.get(name, Building(name, 0, 0))
            for view in (view for view in views if view.id):
                shown = view.window_to_wall is not None, view.window_count
                if shown > (building.window_to_wall_in_best_view is not None, building.windows_in_best_view or -1):
                    building = Building(name, building.photos, building.facade_views, view.id, path, *view[3:7])
            found[name] = replace(
                building,
                photos=building.photos + 1,
                facade_views=building.facade_views + sum(bool(view.id) for view in views),
            )
    return [found[name] for name in sorted(found)]
