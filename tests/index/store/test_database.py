import contextlib
import shutil
import sqlite3

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event, make_url

import muntin
from index.store import migrating
from index.store.tables import metadata

REBUILDS_PHOTOS = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "9000", "{last}"
def upgrade():
    recreate = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
    with op.batch_alter_table("photos", recreate=recreate) as table:
        table.add_column(sa.Column("note", sa.Text))
"""


def test_the_migrations_build_the_tables_that_the_code_expects(empty):
    with empty.store.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_an_upgrade_backs_up_and_keeps_everything_and_cannot_go_back(filled, tmp_path, monkeypatch):
    session = filled.search(filled.windows()[0].id)
    windows, labels = list(filled.windows()), session.labels
    filled.close()
    later = shutil.copytree(migrating.MIGRATIONS, tmp_path / "100% later")
    (later / "versions" / "9000_note.py").write_text(REBUILDS_PHOTOS.format(last=migrating.known_versions()[-1]))
    with monkeypatch.context() as patch:
        patch.setattr(migrating, "MIGRATIONS", later)
        with muntin.Library(filled.folder) as upgraded:
            assert (list(upgraded.windows()), upgraded.session(session.id).labels) == (windows, labels)
    (backup,) = (filled.folder / "backups").iterdir()
    assert backup.stat().st_size > 20_000
    before = {path: path.read_bytes() for path in filled.folder.iterdir() if path.is_file()}
    with pytest.raises(muntin.StoreError, match="newer release"):
        muntin.Library(filled.folder)
    assert {path: path.read_bytes() for path in before} == before


def test_a_password_is_never_stored_or_shown(postgresql, tmp_path):
    url = make_url(postgresql)
    secret = url.password or "unused-secret"
    with muntin.Library(tmp_path / "library", url.set(password=secret).render_as_string(False)) as library:
        assert secret not in f"{library.status()} {[path.read_bytes() for path in library.folder.iterdir()]}"
    for wrong in (url.set(database="missing", password=secret).render_as_string(False), f"postgres:/me:{secret}@here"):
        with pytest.raises(muntin.MuntinError) as refusal:
            muntin.Library(tmp_path / "other", wrong)
        assert secret not in str(refusal.value)


def test_a_full_disk_is_named_and_loses_nothing(tmp_path, photos):
    def cap(connection, _):
        connection.execute("PRAGMA max_page_count = 1")  # SQLite raises it to the pages in use

    library = muntin.Library(tmp_path / "library")
    library.index(photos / "a.jpg")
    before = list(library.windows())
    library.close()
    event.listen(library.store.engine, "connect", cap)
    with pytest.raises(muntin.StoreError, match="full"):
        library.index(photos)
    assert list(library.windows()) == before
    assert muntin.Library(library.folder).index(photos).indexed == 2


def test_a_read_only_library_can_be_read(library, monkeypatch):
    windows = list(library.windows())
    library.close()
    monkeypatch.setattr("os.access", lambda *_: False)  # root may write anywhere, so file modes would not do
    frozen = muntin.Library(library.folder)
    assert list(frozen.windows()) == windows
    with pytest.raises(muntin.StoreError, match="readonly"):
        frozen.search(windows[0].id)


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / "library.sqlite").write_text("not a database, though long enough to be taken for one" * 9)
    with pytest.raises(muntin.StoreError, match="not a database"):
        muntin.Library(tmp_path)


def test_a_restored_backup_outdates_the_scan_index(library, photos, tmp_path):
    def copy(source, target):
        with contextlib.closing(sqlite3.connect(source)) as old, contextlib.closing(sqlite3.connect(target)) as new:
            old.backup(new)

    count, database = len(library.windows()), library.folder / "library.sqlite"
    copy(database, tmp_path / "backup")
    library.correct(1).delete(1, along="row")
    assert len(library.search(9).ranking(None)) < count
    copy(tmp_path / "backup", database)
    restored = muntin.Library(library.folder)
    for _ in range(2):  # past the revision that the scan index has
        restored.correct(2).set_length(2, (0, 0), (0, 9), 1)
    assert len(restored.search(9).ranking(None)) == count
