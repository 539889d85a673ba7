import shutil

from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, insert, select

import muntin
from index.store import migrating, tables


def counted(library):
    """By walking the lists, which know nothing of the running count."""
    states = [window.state for window in library.windows(hidden=True, candidates=True)]
    lengths = [sum(1 for _ in rows) for rows in (library.photos(), library.facades())]
    return *lengths, *map(states.count, ("window", "hidden", "candidate"))


def tallied(library):
    status = library.status()
    return status.photos, status.facades, status.windows, status.hidden, status.candidates


def test_the_running_count_follows_every_kind_of_change(filled, photos, demo_photos):
    filled.search(filled.windows(photo_id=2)[0].id)
    changes = [
        lambda: filled.correct(1).delete(filled.windows(photo_id=1)[0].id, along="row"),
        lambda: filled.correct(1).undo(),
        lambda: filled.index(photos / "a.jpg", method="haugeard"),
        lambda: (shutil.copy(demo_photos / "house-07.jpg", photos / "b.jpg"), filled.index(photos / "b.jpg")),
        lambda: (shutil.copy(demo_photos / "house-03.jpg", photos / "d.jpg"), filled.index(photos / "d.jpg")),
        lambda: filled.remove(photos / "c.jpg"),
        lambda: filled.remove(photos),
    ]
    replaced = []
    for change in changes:
        before = tallied(filled)
        filled.remove(photos, dry_run=True)
        change()
        assert tallied(filled) == counted(filled) != before
        replaced.append(filled.status().replaced_photos)
    assert replaced == [0, 0, 0, 1, 0, 0, 0]


def test_a_library_of_the_first_format_opens_whole(library, tmp_path):
    session = library.search(library.windows()[0].id)
    (tmp_path / "old").mkdir()
    engine, old = create_engine(f"sqlite:///{tmp_path / 'old' / 'library.sqlite'}"), MetaData()
    with engine.begin() as target, library.store.reading() as source:
        config = Config(attributes={"connection": target})
        config.set_main_option("script_location", str(migrating.MIGRATIONS))
        command.upgrade(config, "0001")
        old.reflect(target)
        for table in tables.metadata.sorted_tables:
            kept = [table.c[name] for name in old.tables[table.name].c.keys()]  # noqa: SIM118
            if rows := source.execute(select(*kept)).mappings().all():
                target.execute(insert(old.tables[table.name]).prefix_with("OR REPLACE"), rows)
    engine.dispose()
    district = library.photo(1).fields["district"]
    with muntin.Library(tmp_path / "old") as upgraded:
        assert tallied(upgraded) == counted(library)
        assert upgraded.session(session.id).labels == session.labels
        for filters in ({}, {"fields": {"district": district}}):
            assert list(upgraded.windows(**filters)) == list(library.windows(**filters)) != []
