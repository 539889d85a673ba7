import csv
import io
import json
import re
import time
import zipfile
from pathlib import Path

import pytest
from PIL import Image

import muntin
from index.exports import FILES, FOLDERS
from webui.app import create_app
from webui.site import Cache


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json


def ids(items):
    return [item["id"] for item in items]


def picture(client, url):
    return Image.open(io.BytesIO(client.get(url).data))


def settled(client):
    while (progress := ok(client.get("/api/indexing")))["running"]:
        time.sleep(0.05)
    return progress


@pytest.fixture
def session(client, library):
    return ok(client.post("/api/sessions", json={"windows": [library.windows()[0].id]}), 201)


def test_the_docs_cover_every_route(reader):
    text = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")
    documented = {(method, re.sub(r"\{\w+\}", "*", path)) for method, path in re.findall(r"`(\w+) (/api/\S+?)`", text)}
    routes = {
        (method, re.sub(r"<[^>]+>", "*", rule.rule))
        for rule in reader.application.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith("/api/")
    }
    assert documented == routes


def test_lists_come_a_page_at_a_time(reader, demo_library):
    every = [window.id for window in demo_library.windows()]
    first, later = ok(reader.get("/api/windows")), ok(reader.get("/api/windows?offset=30&limit=5"))
    assert (ids(first["items"]), ids(later["items"]), first["total"]) == (every[:24], every[30:35], len(every))
    assert ids(ok(reader.get(f"/api/windows?ids={every[3]},{every[1]}"))["items"]) == [every[3], every[1]]


@pytest.mark.parametrize(
    ("query", "passes"),
    [
        ("floors=4..", lambda facade: facade.floors >= 4),
        ("floors=3", lambda facade: facade.floors == 3),
        ("window_count=..20", lambda facade: facade.window_count <= 20),
        ("fields.year=1850..1900", lambda facade: 1850 <= int(facade.fields["year"]) <= 1900),
        ("fields.district=Harbour", lambda facade: facade.fields["district"] == "Harbour"),
    ],
)
def test_filters(reader, demo_library, query, passes):
    wanted = [facade.id for facade in demo_library.facades() if passes(facade)]
    assert 0 < len(wanted) < len(demo_library.facades())
    assert ids(ok(reader.get(f"/api/facades?{query}"))["items"]) == wanted


def test_a_session_gives_its_filters_back_as_it_took_them(client, session):
    folder = ok(client.get("/api/choices"))["folders"][0]["path"]
    filters = {
        "folder": folder,
        "floors": "2..",
        "window_to_wall": "0.05..0.5",
        "date": "2020",
        "fields.year": "..1900",
    }
    assert ok(client.patch(f"/api/sessions/{session['id']}", json={"filters": filters}))["filters"] == filters


def test_a_folder_whose_name_is_not_text_can_be_chosen(tmp_path, demo_photos):
    folder = tmp_path / "caf\udce9"
    try:
        folder.mkdir()
    except OSError, UnicodeError:
        pytest.skip("this file system takes only Unicode names")
    (folder / "\udcff.jpg").write_bytes(min(demo_photos.glob("*.jpg")).read_bytes())
    with muntin.Library(tmp_path / "odd") as library:
        library.index(folder, jobs=1)
        client = create_app(library).test_client()
        [choice] = ok(client.get("/api/choices"))["folders"]
        [photo] = ok(client.get("/api/photos", query_string={"folder": choice["path"]}))["items"]
    assert (choice["name"], photo["name"]) == ("caf\\udce9", "\\udcff.jpg")


def test_every_picture_of_a_facade(reader, demo_library):
    facade = ok(reader.get(f"/api/facades/{demo_library.facades()[0].id}"))
    assert str(muntin.parse_model(facade["model"])) == facade["model"]
    assert facade["tree"]["regions"] == [[0, 0, 1, 1]]
    maps = [facade["maps"].format(name=name) for name in ("tree", "profiles", "similarity", "cascade", "likelihood")]
    for url in [*facade["pictures"].values(), *maps, facade["maps"].format(name="network")]:
        width, height = picture(reader, url).size
        assert width / height == pytest.approx(facade["size"][0] / facade["size"][1], rel=0.02)


def test_a_corrected_window_gets_a_new_picture_address(client, library):
    window = library.windows()[0]
    before = ok(client.get(f"/api/windows/{window.id}"))["picture"]
    old = client.get(before)
    assert "immutable" in old.headers["Cache-Control"]
    x, y, width, height = window.box
    ok(client.patch(f"/api/windows/{window.id}", json={"box": [x, y, width, height / 2]}))
    after = ok(client.get(f"/api/windows/{window.id}"))["picture"]
    assert after != before
    assert client.get(after).data == library.window(window.id).jpeg() != old.data
    assert client.get(before).headers["Cache-Control"] == "no-store"


def test_labels_are_stored_changed_and_withdrawn(client, library, session):
    path, example = f"/api/sessions/{session['id']}", session["example_ids"][0]
    yes, no, unsure, gone = ids(ok(client.get(f"{path}/round?questions=4"))["questions"])
    ok(client.post(f"{path}/labels", json={"labels": {yes: False, no: False, unsure: "unsure", gone: True}}))
    ok(client.post(f"{path}/labels", json={"labels": {yes: True, gone: None}}))
    stored = library.session(session["id"])
    assert (stored.labels, stored.unsure) == ({example: True, yes: True, no: False}, [unsure])
    assert ids(ok(client.get(f"{path}/labels?answer=no"))["items"]) == [no]
    assert ids(ok(client.get(f"{path}/ranking?offset=3&limit=5"))["hits"]) == [hit.id for hit in stored.ranking(8)[3:]]
    matches = ok(client.get(f"{path}/matches?limit=200"))
    assert set(ids(matches["confirmed"]["items"])) == {example, yes}
    assert ids(matches["predicted"]["items"]) == stored.matches().predicted_ids


def test_a_folded_ranking_says_there_is_more_until_every_window_is_shown(client, library, session):
    for limit in (1, 2, 200):
        found = ok(client.get(f"/api/sessions/{session['id']}/ranking?fold=true&limit={limit}"))
        covered = sum(1 + len(hit["folded"]) for hit in found["hits"])
        assert found["more"] == (covered < len(library.windows())) == (limit < 200)


def test_an_outside_picture_without_a_box_gets_its_windows_offered(client, library, demo_photos):
    def ask(**options):
        file = io.BytesIO(min(demo_photos.glob("*.jpg")).read_bytes())
        return client.post("/api/sessions", data={"picture": (file, "a.jpg"), "options": json.dumps(options)})

    error = ok(ask(), 400)["error"]
    assert error["code"] == "needs_box"
    assert len(ok(ask(box=error["boxes"][0]), 201)["outside_examples"]) == 1
    assert (library.status().photos, library.status().sessions) == (8, 1)


def test_an_explanation_of_a_pair(reader, demo_library):
    first, second = (window.id for window in demo_library.windows()[:2])
    why = ok(reader.get(f"/api/windows/{first}/explain/{second}"))
    assert why["value"] == pytest.approx(demo_library.explain(first, second).value)
    assert sum(why["shares"].values()) == pytest.approx(1)
    assert why["svg"].startswith("<svg")


def test_type_counts_add_up_to_their_denominators(reader, demo_library):
    kinds, rows = (
        ok(reader.get("/api/types?count=5"))["types"],
        ok(reader.get("/api/types/counts?field=district&count=5")),
    )
    assert [sum(column) for column in zip(*(row["counts"] for row in rows["items"]), strict=True)] == [
        kind["count"] for kind in kinds
    ]
    for row in rows["items"]:
        assert row["total"] == len(demo_library.windows(fields={"district": row["value"]}))


@pytest.mark.parametrize("format", [*FILES, *FOLDERS])
def test_every_export_downloads(reader, demo_library, format):
    with reader.get(f"/api/export/{format}?photo_id={demo_library.photos()[0].id}") as response:
        assert response.status_code == 200, response.text
        assert response.headers["Content-Disposition"].startswith(f"attachment; filename=muntin-{format}.")
        assert zipfile.is_zipfile(io.BytesIO(response.data)) == (format in FOLDERS)
        if format == "windows":
            rows = list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"))))
            assert len(rows) == len(demo_library.photos()[0].windows)


def test_indexing_stops_and_resumes(tmp_path, demo_photos):
    photos = sorted(demo_photos.glob("*.jpg"))[:3]
    with muntin.Library(tmp_path / "new") as library:
        client = create_app(library, jobs=1).test_client()
        for photo in photos:
            library.upload(photo.name, io.BytesIO(photo.read_bytes()))
        ok(client.post("/api/indexing"), 202)
        ok(client.delete("/api/indexing"))
        assert settled(client)["stopped"]
        assert library.status().photos < 3
        ok(client.post("/api/indexing"), 202)
        progress = settled(client)
        assert (progress["done"], progress["total"], progress["stopped"], library.status().photos) == (3, 3, False, 3)


def test_a_photo_that_fails_while_it_is_indexed_is_named(client, demo_photos):
    ok(client.post("/api/uploads?name=old/cut.jpg", data=min(demo_photos.glob("*.jpg")).read_bytes()[:3000]), 202)
    [failure] = settled(client)["failures"]
    assert failure["name"] == "old/cut.jpg"
    assert "cut short" in failure["cause"]


def test_the_cache_drops_what_was_used_longest_ago():
    cache = Cache(capacity=4)
    for key in "abac":
        cache.get(key, lambda: b"12")
    assert [cache.get(key, lambda: b"") for key in "abc"] == [b"12", b"", b"12"]


def test_a_removed_upload_stays_removed_and_is_not_lost(tmp_path, demo_photos):
    pictures = [path.read_bytes() for path in sorted(demo_photos.glob("*.jpg"))[:2]]
    with muntin.Library(tmp_path / "new") as library:
        client = create_app(library, jobs=1).test_client()
        for picture in pictures:
            ok(client.post("/api/uploads?name=street/house.jpg", data=picture), 202)
            settled(client)
            address = f"/api/photos/{library.photos()[0].id}"
            ok(client.delete(f"{address}?dry_run=true"))
            assert library.photos()[0].path.read_bytes() == picture
            ok(client.delete(address))
            ok(client.post("/api/indexing"), 202)
            assert (settled(client)["total"], library.status().photos) == (0, 0)
        assert {path.read_bytes() for path in (library.folder / "removed" / "street").iterdir()} == set(pictures)
