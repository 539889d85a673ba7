"""A running count of what the library holds, and an index for each order and filter of a list."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

SHOWN = "photo_id IN (SELECT id FROM photos WHERE NOT replaced)"
COUNTS = {
    "photos": "photos WHERE NOT replaced",
    "replaced_photos": "photos WHERE replaced",
    "facades": f"facades WHERE {SHOWN}",
    "windows": f"windows WHERE state = 'window' AND {SHOWN}",
    "hidden": f"windows WHERE state = 'hidden' AND {SHOWN}",
    "candidates": f"windows WHERE state = 'candidate' AND {SHOWN}",
}
FIGURES = ("floors", "window_count", "window_to_wall")


def upgrade() -> None:
    for name, rows in COUNTS.items():
        op.add_column("library", sa.Column(name, sa.BigInteger(), nullable=False, server_default="0"))
        op.execute(f"UPDATE library SET {name} = (SELECT count(*) FROM {rows})")
    op.drop_index("ix_windows_state")

    op.add_column("fields", sa.Column("prefix", sa.Text(), nullable=False, server_default=""))
    op.execute("UPDATE fields SET prefix = substr(text, 1, 200)")
    op.drop_index("ix_fields_name_number")
    op.create_index("ix_fields_value", "fields", ["name", "number", "prefix", "photo_id"])

    op.drop_index("ix_photos_file_date")
    op.create_index("ix_photos_file_date", "photos", ["file_date", "id"])
    for name in FIGURES:
        op.drop_index(f"ix_facades_{name}")
        others = [other for other in FIGURES if other != name]
        op.create_index(f"ix_facades_{name}", "facades", [name, "id", "photo_id", *others])
