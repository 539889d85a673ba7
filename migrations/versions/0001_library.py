"""Photos, façades, windows, corrections and sessions."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "library",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "photos",
        sa.Column("id", ID, nullable=False),
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("pixels", sa.Text(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("file_date", sa.Text(), nullable=True),
        sa.Column("camera_latitude", sa.Double(), nullable=True),
        sa.Column("camera_longitude", sa.Double(), nullable=True),
        sa.Column("focal", sa.Double(), nullable=True),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("recipe", sa.Text(), nullable=False),
        sa.Column("replaced", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_photos_file_date"), "photos", ["file_date"], unique=False)
    op.create_index(op.f("ix_photos_path"), "photos", ["path"], unique=False)
    op.create_index(op.f("ix_photos_revision"), "photos", ["revision"], unique=False)
    op.create_table(
        "removals",
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("item_id", ID, nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("subject", "item_id"),
    )
    op.create_index(op.f("ix_removals_revision"), "removals", ["revision"], unique=False)
    op.create_table(
        "revisions", sa.Column("revision", ID, autoincrement=False, nullable=False), sa.PrimaryKeyConstraint("revision")
    )
    op.create_table(
        "sessions",
        sa.Column("id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("mode", sa.Text(), nullable=False),
        sa.Column("candidates", sa.Boolean(), nullable=False),
        sa.Column("filters", sa.JSON(), nullable=False),
        sa.Column("checked", sa.JSON(), nullable=True),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("updated", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_sessions_updated"), "sessions", ["updated"], unique=False)
    op.create_table(
        "corrections",
        sa.Column("id", ID, nullable=False),
        sa.Column("photo_id", ID, nullable=False),
        sa.Column("before", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_corrections_photo_id"), "corrections", ["photo_id"], unique=False)
    op.create_table(
        "examples",
        sa.Column("id", ID, nullable=False),
        sa.Column("session_id", ID, nullable=False),
        sa.Column("crop", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["session_id"], ["sessions.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_examples_session_id"), "examples", ["session_id"], unique=False)
    op.create_table(
        "facades",
        sa.Column("id", ID, nullable=False),
        sa.Column("photo_id", ID, nullable=False),
        sa.Column("main", sa.Boolean(), nullable=False),
        sa.Column("wall", sa.JSON(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("window_count", sa.Integer(), nullable=False),
        sa.Column("floors", sa.Integer(), nullable=True),
        sa.Column("floors_at_least", sa.Boolean(), nullable=False),
        sa.Column("bays", sa.Integer(), nullable=True),
        sa.Column("symmetry", sa.Double(), nullable=True),
        sa.Column("window_to_wall", sa.Double(), nullable=True),
        sa.Column("visible_window_to_wall", sa.Double(), nullable=True),
        sa.Column("shop_to_wall", sa.Double(), nullable=True),
        sa.Column("layout", sa.LargeBinary(), nullable=False),
        sa.Column("layout_version", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_facades_floors"), "facades", ["floors"], unique=False)
    op.create_index(op.f("ix_facades_layout_version"), "facades", ["layout_version"], unique=False)
    op.create_index(op.f("ix_facades_photo_id"), "facades", ["photo_id"], unique=False)
    op.create_index(op.f("ix_facades_window_count"), "facades", ["window_count"], unique=False)
    op.create_index(op.f("ix_facades_window_to_wall"), "facades", ["window_to_wall"], unique=False)
    op.create_table(
        "fields",
        sa.Column("photo_id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("number", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("photo_id", "name"),
    )
    op.create_index("ix_fields_name_number", "fields", ["name", "number"], unique=False)
    op.create_table(
        "files",
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("photo_id", ID, nullable=False),
        sa.Column("stem", sa.LargeBinary(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("path"),
    )
    op.create_index(op.f("ix_files_photo_id"), "files", ["photo_id"], unique=False)
    op.create_index(op.f("ix_files_stem"), "files", ["stem"], unique=False)
    op.create_table(
        "hashes",
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("photo_id", ID, nullable=False),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("hash"),
    )
    op.create_index(op.f("ix_hashes_photo_id"), "hashes", ["photo_id"], unique=False)
    op.create_table(
        "facade_labels",
        sa.Column("session_id", ID, nullable=False),
        sa.Column("item_id", ID, nullable=False),
        sa.Column("answer", sa.Boolean(), nullable=True),
        sa.Column("example", sa.Boolean(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["facades.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["session_id"], ["sessions.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("session_id", "item_id"),
    )
    op.create_index(op.f("ix_facade_labels_item_id"), "facade_labels", ["item_id"], unique=False)
    op.create_table(
        "windows",
        sa.Column("id", ID, nullable=False),
        sa.Column("photo_id", ID, nullable=False),
        sa.Column("facade_id", ID, nullable=True),
        sa.Column("quad", sa.LargeBinary(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("aspect", sa.Double(), nullable=True),
        sa.Column("given", sa.Boolean(), nullable=False),
        sa.Column("corrected", sa.Boolean(), nullable=False),
        sa.Column("found_at", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["facade_id"], ["facades.id"], ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_windows_facade_id"), "windows", ["facade_id"], unique=False)
    op.create_index(op.f("ix_windows_photo_id"), "windows", ["photo_id"], unique=False)
    op.create_index(op.f("ix_windows_state"), "windows", ["state"], unique=False)
    op.create_table(
        "descriptions",
        sa.Column("window_id", ID, nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("graph", sa.LargeBinary(), nullable=False),
        sa.Column("signature", sa.LargeBinary(), nullable=False),
        sa.Column("appearance", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["window_id"], ["windows.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("window_id"),
    )
    op.create_index(op.f("ix_descriptions_version"), "descriptions", ["version"], unique=False)
    op.create_table(
        "window_labels",
        sa.Column("session_id", ID, nullable=False),
        sa.Column("item_id", ID, nullable=False),
        sa.Column("answer", sa.Boolean(), nullable=True),
        sa.Column("example", sa.Boolean(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["windows.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["session_id"], ["sessions.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("session_id", "item_id"),
    )
    op.create_index(op.f("ix_window_labels_item_id"), "window_labels", ["item_id"], unique=False)
    op.execute("INSERT INTO library VALUES (1, 0)")
