"""Windows, façades and buildings as CSV, GeoJSON and JSON."""

import csv
import dataclasses
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from index.buildings import Building
from index.exports.annotations import write_list
from index.exports.selection import Selection
from index.imports.fields import number_in
from index.records import Facade, Window
from index.store.paths import printable

if TYPE_CHECKING:
    from index.library import Library
    from index.search.session import Session

Cells = dict[str, Any]
OF_PHOTO = ("file_date", "camera_latitude", "camera_longitude")
WINDOW_COLUMNS = (
    "id",
    "photo",
    "facade_id",
    "x",
    "y",
    "width",
    "height",
    "width_metres",
    "height_metres",
    "state",
    "confidence",
    "corrected",
    *OF_PHOTO,
)
FACADE_COLUMNS = tuple(
    field.name for field in dataclasses.fields(Facade) if field.name not in ("corners", "size", "fields")
)


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return " ".join(value)
    return printable(value) if isinstance(value, Path | str) else round(value, 7) if isinstance(value, float) else value


def _inert(value: Any) -> Any:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    is_formula = (
        isinstance(value, str) and value.lstrip().startswith(tuple("=+-@＝＋－＠")) and number_in(value) is None
    )
    return f"'{value}" if is_formula else value


def _write_csv(path: Path, columns: Iterable[str], fields: Iterable[str], rows: Iterable[Cells]) -> None:
    columns, fields = list(columns), list(fields)
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to read UTF-8
        writer = csv.writer(file)
        writer.writerow(map(_inert, columns + [f"fields.{name}" if name in columns else name for name in fields]))
        for row in rows:
            cells = [row[column] for column in columns] + [row["fields"].get(name) for name in fields]
            writer.writerow(_inert(_plain(cell)) for cell in cells)


def _window_rows(library: Library, found: Iterable[Window]) -> Iterator[Cells]:
    photo_of, facade_of = lru_cache(64)(library.photo), lru_cache(64)(library.facade)
    for window in found:
        metres: list[float | None] = [None, None]
        if window.facade_id and (scale := (facade := facade_of(window.facade_id)).wall.metres_per_pixel):
            metres = [round(side * scale, 2) for side in facade.box_of(window)[2:]]
        yield (
            vars(photo_of(window.photo_id))
            | vars(window)
            | dict(zip(WINDOW_COLUMNS[3:9], (*window.box, *metres), strict=True))
        )


def windows(selection: Selection, path: Path) -> None:
    _write_csv(path, WINDOW_COLUMNS, selection.library.fields(), _window_rows(selection.library, selection.windows()))


def facades(selection: Selection, path: Path) -> None:
    _write_csv(path, FACADE_COLUMNS, selection.library.fields(), map(vars, selection.facades))


def buildings(selection: Selection, path: Path) -> None:
    found = selection.library.buildings(selection.by, **selection.filters)
    _write_csv(path, (field.name for field in dataclasses.fields(Building)), [], map(vars, found))


def matches(library: Library, session: Session, path: Path) -> None:
    found, of_windows = session.matches(), session.subject == "windows"
    confirmed = set(found.confirmed_ids)
    rows = (
        row | {"confirmed": row["id"] in confirmed}
        for row in (_window_rows(library, found) if of_windows else map(vars, found))
    )
    _write_csv(
        path, (*(WINDOW_COLUMNS if of_windows else FACADE_COLUMNS), "confirmed", "score"), library.fields(), rows
    )


def _properties(facade: Facade) -> Cells:
    own = {f"fields.{name}" if name in FACADE_COLUMNS else name: text for name, text in facade.fields.items()}
    return {column: _plain(getattr(facade, column)) for column in FACADE_COLUMNS} | own


def geojson(selection: Selection, path: Path) -> None:
    """A point for each façade, where its camera stood."""
    features = (
        {
            "type": "Feature",
            "id": facade.id,
            "geometry": {"type": "Point", "coordinates": [facade.camera_longitude, facade.camera_latitude]},
            "properties": _properties(facade),
        }
        for facade in selection.facades
        if facade.camera_latitude is not None
    )
    with path.open("w", encoding="utf-8") as file:
        file.write('{"type": "FeatureCollection", "features": ')
        write_list(file, features)
        file.write("}\n")


def models(selection: Selection, path: Path) -> None:
    def entry(facade: Facade) -> Cells:
        place = {"corners": facade.corners, "size": facade.size, "homography": facade.wall.homography.tolist()}
        return (
            _properties(facade)
            | place
            | {"fittings": facade.fittings, "model": str(facade.model), "tree": facade.model.to_json()}
        )

    with path.open("w", encoding="utf-8") as file:
        write_list(file, map(entry, selection.facades))
