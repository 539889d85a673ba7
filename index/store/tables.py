"""The tables as today's code sees them. `migrations/` builds them, and a test holds the two together."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Row,
    Select,
    Table,
    Text,
)

type AnyRow = Row[*tuple[Any, ...]]
type AnySelect = Select[*tuple[Any, ...]]

metadata = MetaData()
Id = BigInteger().with_variant(Integer, "sqlite")  # SQLite numbers only INTEGER keys by itself
Json = JSON(none_as_null=True)
TALLIED = ("photos", "replaced_photos", "facades", "windows", "hidden", "candidates")
FIGURES = ("floors", "window_count", "window_to_wall")  # of a façade, that lists are filtered and sorted by
PREFIX = 200  # characters of a field's text that its index holds, since PostgreSQL indexes no long values


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _part_of(name: str, table: str, **options: Any) -> Column[Any]:
    return Column(name, Id, ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, **options)


def _numbered(name: str, *columns: Any) -> Table:
    """A table whose ids are never used twice, so that a stale id cannot point at something else."""
    return Table(name, metadata, Column("id", Id, primary_key=True), *columns, sqlite_autoincrement=True)


# One row. Each change of a photo takes the next revision, and holds this row's lock until it commits.
library = Table(
    "library",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("revision", BigInteger),
    *(_required(name, BigInteger, server_default="0") for name in TALLIED),
)
# Every revision so far. They follow the clock, so a cache from another history (a backup was put back) matches none.
revisions = Table("revisions", metadata, Column("revision", Id, primary_key=True, autoincrement=False))

# Paths are bytes: a file's name need not be valid Unicode, and bytes sort alike in every database.
photos = _numbered(
    "photos",
    _required("path", LargeBinary, index=True),
    _required("pixels", Text),
    _required("width", Integer),
    _required("height", Integer),
    Column("file_date", Text),
    Column("camera_latitude", Double),
    Column("camera_longitude", Double),
    Column("focal", Double),
    _required("method", Text),
    _required("recipe", Text),
    _required("replaced", Boolean),  # its last file now holds another picture
    _required("revision", BigInteger, index=True),
    Index("ix_photos_file_date", "file_date", "id"),
)
hashes = Table("hashes", metadata, Column("hash", Text, primary_key=True), _part_of("photo_id", "photos", index=True))
files = Table(
    "files",
    metadata,
    Column("path", LargeBinary, primary_key=True),
    _part_of("photo_id", "photos", index=True),
    _required("stem", LargeBinary, index=True),
    _required("stamp", Text),
    _required("hash", Text),
)
fields = Table(
    "fields",
    metadata,
    _part_of("photo_id", "photos", primary_key=True),
    Column("name", Text, primary_key=True),
    _required("text", Text),
    Column("number", Double),
    _required("prefix", Text, server_default=""),
    Index("ix_fields_value", "name", "number", "prefix", "photo_id"),
)
facades = _numbered(
    "facades",
    _part_of("photo_id", "photos", index=True),
    _required("main", Boolean),
    _required("wall", Json),
    _required("model", Text),
    _required("window_count", Integer),
    Column("floors", Integer),
    _required("floors_at_least", Boolean),
    Column("bays", Integer),
    Column("symmetry", Double),
    Column("window_to_wall", Double),
    Column("visible_window_to_wall", Double),
    Column("shop_to_wall", Double),
    _required("layout", LargeBinary),
    _required("layout_version", Text, index=True),
    # Each holds the other figures too, so that a filter reads none of these wide rows.
    *(Index(f"ix_facades_{a}", a, "id", "photo_id", *(b for b in FIGURES if b != a)) for a in FIGURES),
)
windows = _numbered(
    "windows",
    _part_of("photo_id", "photos", index=True),
    Column("facade_id", Id, ForeignKey("facades.id", ondelete="SET NULL"), index=True),
    _required("quad", LargeBinary),
    _required("state", Text),
    _required("score", Double),
    Column("aspect", Double),
    _required("given", Boolean),
    _required("corrected", Boolean),
    Column("found_at", LargeBinary),
)
descriptions = Table(
    "descriptions",
    metadata,
    _part_of("window_id", "windows", primary_key=True),
    _required("version", Text, index=True),
    _required("graph", LargeBinary),
    _required("signature", LargeBinary),
    _required("appearance", LargeBinary),
)
# The ids that are gone, for the scan indexes to drop.
removals = Table(
    "removals",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("item_id", Id, primary_key=True),
    _required("revision", BigInteger, index=True),
)
corrections = _numbered("corrections", _part_of("photo_id", "photos", index=True), _required("before", Json))
sessions = _numbered(
    "sessions",
    Column("name", Text),
    _required("subject", Text),
    _required("mode", Text),
    _required("candidates", Boolean),
    _required("filters", Json),
    Column("checked", Json),
    _required("revision", BigInteger),
    _required("updated", Text, index=True),
)
# Examples from outside the library. Those inside it are labels.
examples = _numbered("examples", _part_of("session_id", "sessions", index=True), _required("crop", LargeBinary))


def _labels(name: str, subject: str) -> Table:
    return Table(
        name,
        metadata,
        _part_of("session_id", "sessions", primary_key=True),
        _part_of("item_id", subject, primary_key=True, index=True),
        Column("answer", Boolean),  # empty for "can't tell"
        _required("example", Boolean),
        _required("position", BigInteger),
    )


window_labels = _labels("window_labels", "windows")
facade_labels = _labels("facade_labels", "facades")
