"""The orders of a list, each as stretches that an index gives as they are, so that a page sorts nothing."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Column, ColumnElement, Table, exists

from index.errors import one_of
from index.imports.fields import field_name
from index.store.filters import Filters, field_fits
from index.store.tables import FIGURES, facades, fields, photos
from index.store.where import Where

COLUMNS = {"path": photos.c.path, "date": photos.c.file_date, **{name: facades.c[name] for name in FIGURES}}
_sorted_by = fields.alias("sorted_by")


@dataclass(frozen=True)
class Stretch:
    where: Where
    keys: list[ColumnElement[Any]]


@dataclass(frozen=True)
class Order:
    stretches: list[Stretch]  # one after another; rows without a value come last in either direction
    helped_by: tuple[str, ...]  # the filters whose indexes may narrow a walk in this order
    is_by_id: bool


def _by_field(name: str, wanted: Any) -> list[Stretch]:
    """Numbers, then text, then photos without the field. A filter on the same field leaves one of these."""
    own = _sorted_by.c
    named = Where([own.name == name], [(own.photo_id, photos.c.id)], _sorted_by)
    keys = [own.number, own.prefix, own.photo_id]
    if wanted is not None:
        return [Stretch(named & Where([field_fits(_sorted_by, wanted)]), [*keys])]
    lacking = ~exists().where(fields.c.photo_id == photos.c.id, fields.c.name == name)
    return [
        Stretch(named & Where([own.number.is_not(None)]), [*keys]),
        Stretch(named & Where([own.number.is_(None)]), [*keys[1:]]),
        Stretch(Where([lacking], [], photos), [photos.c.id]),
    ]


def _by_column(column: Column[Any]) -> list[Stretch]:
    table = column.table
    filled = Stretch(Where([column.is_not(None)], [], table), [column, table.c.id])
    return [filled, Stretch(Where([column.is_(None)], [], table), [table.c.id])] if column.nullable else [filled]


def order_of(table: Table, sort: str | None, filters: Filters) -> Order:
    """`sort` is a name, with a minus before it for the reverse."""
    sort = "id" if sort is None else str(sort)
    name = sort.removeprefix("-")
    columns = {name: column for name, column in COLUMNS.items() if column.table in (photos, table)}
    if name.startswith("fields."):
        field = field_name(name.removeprefix("fields."))
        stretches, helped_by = _by_field(field, filters.get("fields", {}).get(field)), tuple[str, ...]()
    elif one_of("sort order", name, ["id", *columns, "fields.NAME"]) == "id":
        # A folder's or a date's ids mostly lie together, perhaps at the far end.
        stretches, helped_by = [Stretch(Where(), [])], ("folder", "date")
    else:
        stretches, helped_by = _by_column(columns[name]), ("folder" if name == "path" else name,)

    def directed(keys: list[ColumnElement[Any]]) -> list[ColumnElement[Any]]:
        return [key if name == sort else key.desc() for key in dict.fromkeys([*keys, table.c.id])]

    return Order([Stretch(stretch.where, directed(stretch.keys)) for stretch in stretches], helped_by, name == "id")
