"""Loads and saves one photo's windows and façades."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
from sqlalchemy import Connection, Table, delete, exists, insert, select, update

from index.findings import Description, Findings, Opening, Wall, main_wall, owners, quads_of
from index.store import tally
from index.store.database import batches, next_revision, upsert
from index.store.tables import (
    AnyRow,
    descriptions,
    facade_labels,
    facades,
    photos,
    removals,
    window_labels,
    windows,
)
from retrieval.arrays import Floats


def quad_from(stored: bytes) -> Floats:
    return np.frombuffer(stored, "<f8").reshape(4, 2)


def quad_bytes(quad: Floats) -> bytes:
    return quad.astype("<f8").tobytes()


def wall_to_json(wall: Wall) -> dict[str, Any]:
    return {
        "homography": wall.homography.tolist(),
        "size": [float(side) for side in wall.size],
        "rectified": wall.rectified,
        "cut": list(wall.cut),
        "fill": wall.fill,
        "fittings": {kind: quads.round(2).tolist() for kind, quads in wall.fittings.items()},
        "drawn": wall.drawn,
        "metres_per_pixel": wall.metres_per_pixel,
    }


def wall_from_json(stored: dict[str, Any], facade_id: int) -> Wall:
    arrays: dict[str, Any] = {
        "homography": np.array(stored["homography"]),
        "size": tuple(stored["size"]),
        "cut": tuple(stored["cut"]),
        "fittings": {kind: np.reshape(quads, (-1, 4, 2)) for kind, quads in stored["fittings"].items()},
    }
    return Wall(**stored | arrays, id=facade_id)


def description_from(row: AnyRow) -> Description:
    return Description(
        row.version, row.graph, np.frombuffer(row.signature, "<f4"), np.frombuffer(row.appearance, "<f2")
    )


def description_row(window_id: int, description: Description) -> dict[str, Any]:
    return {
        "window_id": window_id,
        "version": description.version,
        "graph": description.graph,
        "signature": description.signature.astype("<f4").tobytes(),
        "appearance": description.appearance.astype("<f2").tobytes(),
    }


def load(connection: Connection, photo_id: int) -> Findings:
    labelled = exists().where(window_labels.c.item_id == windows.c.id).label("labelled")
    rows = select(windows, descriptions, labelled).join(descriptions).where(windows.c.photo_id == photo_id)
    openings = [
        Opening(
            quad_from(row.quad),
            row.state,
            row.score,
            row.aspect,
            row.given,
            row.corrected,
            row.found_at and quad_from(row.found_at),
            row.labelled,
            row.id,
            description_from(row),
        )
        for row in connection.execute(rows.order_by(windows.c.id))
    ]
    walls = select(facades.c.wall, facades.c.id).where(facades.c.photo_id == photo_id).order_by(facades.c.id)
    return Findings([wall_from_json(*row) for row in connection.execute(walls)], openings)


def labelled_walls(connection: Connection, photo_id: int) -> set[int]:
    return set(connection.scalars(select(facades.c.id).join(facade_labels).where(facades.c.photo_id == photo_id)))


def touch(connection: Connection, photo_ids: list[int], **values: Any) -> int:
    """Change photos' rows, and tell the caches that they changed."""
    revision = next_revision(connection)
    for batch in batches(photo_ids):
        connection.execute(update(photos).where(photos.c.id.in_(batch)).values(revision=revision, **values))
    return revision


def drop(connection: Connection, table: Table, ids: list[int], revision: int) -> None:
    upsert(connection, removals, [{"subject": table.name, "item_id": i, "revision": revision} for i in ids])
    for batch in batches(ids):
        connection.execute(delete(table).where(table.c.id.in_(batch)))


def _replace_rows(
    connection: Connection,
    table: Table,
    photo_id: int,
    ids: list[int | None],
    rows: list[dict[str, Any]],
    revision: int,
) -> list[int]:
    """Make these the photo's rows in the table, and give each one's id."""
    stored = set(connection.scalars(select(table.c.id).where(table.c.photo_id == photo_id)))
    drop(connection, table, sorted(stored - set(ids)), revision)
    upsert(connection, table, [row | {"id": i, "photo_id": photo_id} for i, row in zip(ids, rows, strict=True) if i])
    fresh = [row | {"photo_id": photo_id} for i, row in zip(ids, rows, strict=True) if not i]
    adding = insert(table).returning(table.c.id, sort_by_parameter_order=True)
    numbers = iter(connection.scalars(adding, fresh).all() if fresh else [])
    return [i or next(numbers) for i in ids]


def _facade_row(wall: Wall, main: bool) -> dict[str, Any]:
    assert wall.figures
    layout = wall.figures.layout.astype("<f4").tobytes()
    return asdict(wall.figures) | {"main": main, "wall": wall_to_json(wall), "layout": layout}


def _window_row(opening: Opening, facade_id: int | None) -> dict[str, Any]:
    return {
        "facade_id": facade_id,
        "quad": quad_bytes(opening.quad),
        "state": opening.state,
        "score": opening.score,
        "aspect": opening.aspect,
        "given": opening.given,
        "corrected": opening.corrected,
        "found_at": None if opening.found_at is None else quad_bytes(opening.found_at),
    }


def save(connection: Connection, photo_id: int, findings: Findings) -> Findings:
    """Store walls with their figures and openings with their descriptions. They come back with ids."""
    revision, walls, openings = touch(connection, [photo_id]), findings.walls, findings.openings
    main = main_wall(walls)
    rows = [_facade_row(wall, wall is main) for wall in walls]
    with tally.changing(connection, [photo_id]):
        wall_ids = _replace_rows(connection, facades, photo_id, [wall.id for wall in walls], rows, revision)
        homes = [wall_ids[owner] if owner >= 0 else None for owner in owners(walls, quads_of(openings))]
        rows = [_window_row(opening, home) for opening, home in zip(openings, homes, strict=True)]
        ids = _replace_rows(connection, windows, photo_id, [opening.id for opening in openings], rows, revision)
    openings = [replace(opening, id=i) for opening, i in zip(openings, ids, strict=True)]
    upsert(connection, descriptions, [description_row(o.id, o.description) for o in openings if o.id and o.description])
    return Findings([replace(wall, id=i) for wall, i in zip(walls, wall_ids, strict=True)], openings)
