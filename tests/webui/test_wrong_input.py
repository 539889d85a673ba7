"""Wrong input gets a 4xx in the one error format, never a 500."""

import json

import pytest

from index.errors import StoreError

ODD_VALUES = [None, True, -1, 0.5, 10**30, float("nan"), "", "x", "\ud800\0", [], [[]], [None] * 4, {}, {"a": []}]
ODD_TEXTS = ["", "x", "-1", "1.5", "9" * 30, "nan", "1..2..3", "\0", "²", "~nobody", "fields."]
BOX = [20, 20, 30, 40]
CORNERS = [[10, 10], [300, 10], [300, 300], [10, 300]]
BODIES = [
    ("POST", "/api/sessions", {"windows": [1], "mode": "both", "name": "a", "candidates": False, "filters": {}}),
    ("POST", "/api/sessions", {"windows": [1], "box": None}),
    ("POST", "/api/sessions", {"facades": [1], "name": "a"}),
    ("PATCH", "/api/sessions/1", {"name": "a", "filters": {"floors": "2"}}),
    ("POST", "/api/sessions/1/labels", {"labels": {"2": True}}),
    ("POST", "/api/sessions/1/check", {"count": 5}),
    ("POST", "/api/photos/1/windows", {"boxes": [BOX], "facade_id": 1, "along": "row"}),
    ("PATCH", "/api/windows/1", {"box": BOX, "facade_id": 1, "along": None}),
    ("POST", "/api/photos/1/facades", {"corners": CORNERS}),
    ("PUT", "/api/facades/1/corners", {"corners": CORNERS}),
    ("PUT", "/api/facades/1/length", {"start": [0, 0], "end": [9, 9], "metres": 2}),
]
FILTERS = "folder photo_id floors window_to_wall date fields.year fields. unknown"
QUERIES = {
    "/api/facades?limit=1": f"offset limit sort {FILTERS}",
    "/api/photos?limit=1": "sort floors",
    "/api/windows?limit=1": "ids sort hidden embed",
    "/api/sessions?": "offset limit",
    "/api/sessions/1/round?limit=1": "offset limit questions fold",
    "/api/sessions/1/labels?": "answer",
    "/api/sessions/1/matches?limit=1": "offset",
    "/api/facades/1/similar?": "limit floors",
    "/api/types/1?limit=1": "count date",
    "/api/types/counts?": "field",
    "/api/export/buildings?": "by hidden folder",
}


def cause(response, status):
    assert response.status_code == response.json["error"]["status"] == status, response.text
    assert response.json["error"]["code"]
    return response.json["error"]["message"]


def is_answered(response):
    response.close()
    return response.status_code < 300 or (response.status_code < 500 and cause(response, response.status_code))


def spoilt(value):
    """Copies of a JSON value, each with one part swapped for something odd."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        yield from (value | {key: odd} for key, part in value.items() for odd in spoilt(part))
        yield from (value | {odd: "1"} for odd in ("", "\ud800", "fields.\0"))
    elif isinstance(value, list):
        yield from ([odd, *value[1:]] for odd in spoilt(value[0]))


@pytest.mark.parametrize(("method", "path", "good"), BODIES)
def test_odd_json(client, library, method, path, good):
    library.search(1)
    assert client.open(path, method=method, json=good).status_code < 300
    for given in spoilt(good):
        assert is_answered(client.open(path, method=method, data=json.dumps(given))), given
    for broken in (b"{", b"\xff\xfe\xfd", b"[" * 100_000, b"9" * 5000):
        assert "JSON" in cause(client.open(path, method=method, data=broken), 400)


def test_odd_queries(client, library):
    library.search(1)
    for path, names in QUERIES.items():
        base, _, usual = path.partition("?")
        for name in names.split():
            for text in ODD_TEXTS:
                query = dict(pair.split("=") for pair in usual.split("&") if pair) | {name: text}
                assert is_answered(client.get(base, query_string=query)), (path, name, text)


def test_every_route_says_when_an_id_is_unknown(client):
    for rule in client.application.url_map.iter_rules():
        numbered = [name for name in rule.arguments if name.endswith(("_id", "number"))]
        if not (rule.rule.startswith("/api/") and numbered):
            continue
        for missing in (99_999, 10**30):
            words = {"size": "small", "name": "tree", "format": "csv"} | dict.fromkeys(numbered, missing)
            path = rule.build({name: words[name] for name in rule.arguments})[1]
            [method] = rule.methods - {"HEAD", "OPTIONS"}
            pattern = rule.build({name: 1 if name in numbered else words[name] for name in rule.arguments})[1]
            good = next((body for m, p, body in BODIES if (m, p) == (method, pattern)), None)
            assert str(missing) in cause(client.open(path, method=method, json=good), 404)


@pytest.mark.parametrize(
    ("method", "path", "data", "status", "named"),
    [
        ("GET", "/api/facades?flors=2", None, 400, "flors"),
        ("GET", "/api/facades?limit=201", None, 400, "200"),
        ("GET", "/api/facades/1/huge.jpg", None, 400, "huge"),
        ("GET", "/api/export/docx", None, 400, "docx"),
        ("PUT", "/api/status", None, 405, "PUT"),
        ("POST", "/api/sessions", '{"window": 1}', 400, "window"),
        ("PATCH", "/api/windows/1", "{}", 400, "box"),
        ("POST", "/api/photos/1/undo", None, 400, "no correction"),
        ("POST", "/api/uploads?name=a.jpg", "words", 400, "not a picture"),
        ("POST", "/api/uploads", "words", 400, "name"),
        ("POST", "/api/offers", "", 400, "empty"),
        ("POST", "/api/fields", "a,b\n1,2", 400, "The table needs a header"),
        ("POST", "/api/fields?encoding=klingon", "photo,b\n1,2", 400, "klingon"),
        ("POST", "/api/indexing", None, 400, "No photo"),
    ],
)
def test_the_cause_is_named(client, method, path, data, status, named):
    assert named in cause(client.open(path, method=method, data=data), status)


@pytest.mark.parametrize(("trouble", "status"), [("database or disk is full", 507), ("disk I/O error", 503)])
def test_trouble_with_the_store(reader, demo_library, monkeypatch, trouble, status):
    def fail():
        raise StoreError(trouble)

    monkeypatch.setattr(demo_library, "status", fail)
    assert cause(reader.get("/api/status"), status) == trouble
