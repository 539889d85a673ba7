"""Lists of libraries whose rows are made up, against plain Python, and the work that SQLite does for them."""

import itertools

import numpy as np
import pytest
from sqlalchemy import event, insert, select

import muntin
from index import paging
from index.store import tables, tally
from webui import payloads
from webui.app import create_app

FILTERS = [
    ({}, lambda f: True),
    ({"floors": (2.5, 1e20)}, lambda f: (f.floors or 0) >= 3),
    ({"floors": 40}, lambda f: f.floors == 40),
    ({"floors": (2, 4), "window_count": (None, 8)}, lambda f: f.floors in (2, 3, 4) and f.window_count <= 8),
    ({"window_to_wall": (0.1, None)}, lambda f: (f.window_to_wall or 0) >= 0.1),
    ({"folder": "/town"}, lambda f: True),
    ({"folder": "/town/1"}, lambda f: f.photo.parent.name == "1"),
    ({"date": ("2003", None)}, lambda f: (f.file_date or "") >= "2003"),
    ({"fields": {"year": (1850, None)}}, lambda f: "1850" <= f.fields.get("year", "") < "2"),
    (
        {"fields": {"year": "lost"}, "floors": (2, None)},
        lambda f: f.fields.get("year") == "lost" and (f.floors or 0) > 1,
    ),
    ({"facade_id": 7}, lambda f: f.id == 7),
    ({"photo_id": 7}, lambda f: f.photo_id == 7),
]
PHOTO_SORTS = {
    "path": lambda f: str(f.photo),
    "date": lambda f: f.file_date,
    "fields.year": lambda f: f.fields.get("year"),
}
SORTS = PHOTO_SORTS | {"floors": lambda f: f.floors, "window_to_wall": lambda f: f.window_to_wall}


def fill(library, model, count):
    """Photos with two façades and four windows each. Only the last ones have 40 floors."""
    rng = np.random.default_rng(0)
    with model.store.reading() as connection:
        photo, facade, window = (
            connection.execute(select(table)).mappings().first()
            for table in (tables.photos, tables.facades, tables.windows)
        )

    def maybe(value):
        return value if rng.random() < 0.8 else None

    ids = list(range(1, count + 1))
    photos = [
        {**photo, "id": n, "path": b"/town/%d/%d.jpg" % (n // 25, n), "file_date": maybe(f"200{rng.integers(9)}-05-01")}
        for n in ids
    ]
    facades = [
        {**facade, "id": n, "photo_id": (n + 1) // 2, "window_count": int(rng.integers(12))}
        | {"floors": 40 if n > 2 * count - 3 else maybe(int(rng.integers(1, 7))), "window_to_wall": maybe(rng.random())}
        for n in range(1, 2 * count + 1)
    ]
    windows = [
        {
            **window,
            "id": n,
            "photo_id": (n + 3) // 4,
            "facade_id": (n + 1) // 2,
            "state": "window" if n % 9 else "hidden",
        }
        for n in range(1, 4 * count + 1)
    ]
    years = {n: maybe(rng.choice([str(rng.integers(1800, 1900)), "lost", "open"], p=[0.6, 0.3, 0.1])) for n in ids}
    fields = [
        {"photo_id": n, "name": "year", "text": text, "prefix": text, "number": float(text) if text.isdigit() else None}
        for n, text in years.items()
        if text
    ]
    with library.store.writing() as connection:
        for name, rows in {"photos": photos, "facades": facades, "windows": windows, "fields": fields}.items():
            connection.execute(insert(getattr(tables, name)), rows)
        tally.add(connection, ids)
    return library


def in_order(facades, name, is_reversed):
    """Numbers, then text, then no value, whichever way the order runs."""
    value = SORTS[name]
    ordered = sorted(facades, key=lambda f: (value(f) is None, value(f) or 0, f.id), reverse=is_reversed)
    return sorted(ordered, key=lambda f: (value(f) is None, value(f) in ("lost", "open")))


@pytest.mark.parametrize("few", [4, 2000])
def test_every_filter_and_order_agrees_with_plain_python(empty, demo_library, monkeypatch, few):
    monkeypatch.setattr(paging, "FEW", few)
    monkeypatch.setattr(paging, "BATCH", 50)
    everything, windows = list(fill(empty, demo_library, 60).facades()), list(empty.windows())
    assert (len(everything), len(windows)) == (120, 214)
    for filters, passes in FILTERS:
        passing = [facade for facade in everything if passes(facade)]
        own = [window for window in windows if window.facade_id in {facade.id for facade in passing}]
        assert list(empty.facades(**filters)) == passing != []
        assert (list(empty.windows(**filters)), len(empty.windows(**filters))) == (own, len(own))
        assert empty.windows(sort="-id", **filters)[1:9] == own[::-1][1:9]
        photo_ids = sorted({facade.photo_id for facade in passing})
        assert [photo.id for photo in empty.photos(**filters)] == photo_ids
        assert len(empty.photos(**filters)) == len(photo_ids)
        for name, sign in itertools.product(SORTS, ("", "-")):
            listing, expected = empty.facades(sort=sign + name, **filters), in_order(passing, name, bool(sign))
            assert list(listing) == expected, (filters, sign, name)
            assert [
                facade for start in range(0, len(expected), 35) for facade in listing[start : start + 35]
            ] == expected


def steps_of_each_call(library):
    """Tens of instructions of SQLite's virtual machine, which no other load on the computer changes."""
    ticks = []
    library.close()
    event.listen(library.store.engine, "connect", lambda raw, _: raw.set_progress_handler(lambda: ticks.append(0), 10))
    lists = {
        f"{kind} {filters} by {sort}": getattr(library, kind)(sort=sort, **filters)
        for kind, sorts in (("photos", PHOTO_SORTS), ("facades", SORTS), ("windows", PHOTO_SORTS))
        for sort in (None, *sorts, *(f"-{name}" for name in sorts))
        for filters, _ in FILTERS
    }
    calls = {name: lambda found=found: (found[5:15], found.count(60)) for name, found in lists.items()}
    steps = {}
    for name, call in (calls | {"status": library.status}).items():
        ticks.clear()
        call()
        steps[name] = len(ticks)
    return steps


def test_no_page_filter_or_count_walks_the_library(tmp_path, demo_library, monkeypatch):
    monkeypatch.setattr(paging, "FEW", 110)
    small, large = (
        steps_of_each_call(fill(muntin.Library(tmp_path / str(count)), demo_library, count)) for count in (600, 6000)
    )
    grown = [f"{name}: {small[name]} to {steps}" for name, steps in large.items() if steps > 2 * small[name] + 20]
    assert not grown, "\n".join(grown)


def test_a_long_filtered_list_is_counted_only_so_far(tmp_path, demo_library, monkeypatch):
    monkeypatch.setattr(payloads, "MOST_COUNTED", 30)
    client = create_app(fill(muntin.Library(tmp_path / "library"), demo_library, 40)).test_client()
    answers = (
        client.get(f"/api/facades?limit=1&{query}").json for query in ("", "folder=/town", "folder=/town&offset=50")
    )
    assert [(answer["total"], answer["total_at_least"]) for answer in answers] == [(80, False), (30, True), (80, False)]
