import io

import pytest

from webui.app import create_app

TOKEN = "made-for-this-test"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8765", 200),
        ("127.0.0.1", 200),
        ("[::1]:80", 200),
        ("other.test", 403),
        ("localhost.other.test", 403),
    ],
)
def test_the_host_header_must_name_loopback(reader, host, status):
    assert [reader.get(path, headers={"Host": host}).status_code for path in ("/", "/api/status")] == [status] * 2


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 201),
        ({"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}, 201),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_another_site_cannot_write(client, library, headers, status):
    assert client.post("/api/sessions", json={"windows": [1]}, headers=headers).status_code == status
    assert library.status().sessions == (status == 201)


def test_a_token_is_demanded_everywhere_and_then_kept_in_a_cookie(demo_library):
    client = create_app(demo_library, TOKEN).test_client()
    for path in ("/", "/api/status", "/api/photos/1/small.jpg", "/?token=wrong", "/?token=é", "/nowhere"):
        assert client.get(path).status_code == 401
    assert client.get("/api/status", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    entry = client.get(f"/types?count=6&token={TOKEN}")
    assert entry.location == "/types?count=6"
    assert "HttpOnly" in entry.headers["Set-Cookie"]
    assert client.get("/api/status").status_code == 200
    assert client.post("/api/indexing", headers={"Origin": "http://other.test"}).status_code == 403


def test_pages_may_load_nothing_from_elsewhere(reader):
    policy = reader.get("/").headers["Content-Security-Policy"]
    sources = {source for directive in policy.split(";") for source in directive.split()[1:]}
    assert policy.startswith("default-src 'none'")
    assert sources == {"'none'", "'self'", "data:"}


def test_no_request_names_a_file(client, library, demo_photos):
    photo = min(demo_photos.glob("*.jpg"))
    assert client.post("/api/sessions", json={"windows": [str(photo)], "box": [0, 0, 50, 50]}).status_code == 400
    assert client.get(f"{client.application.static_url_path}/../app.py").status_code == 404
    name = client.post("/api/uploads", query_string={"name": "../../out.jpg"}, data=photo.read_bytes()).json["name"]
    client.delete("/api/indexing")
    assert list(library.folder.parent.rglob("out.jpg")) == [library.folder / "uploads" / name]
    assert ".." not in name


def test_uploads_have_a_stated_limit(library):
    client = create_app(library, upload_limit=1_000_000).test_client()
    assert client.get("/api/uploads").json["limit"] == 1_000_000
    big = bytes(1_000_001)
    for response in (
        client.post("/api/uploads?name=a.jpg", data=big),
        client.post("/api/offers", data=big),
        client.post("/api/sessions", data={"picture": (io.BytesIO(big), "a.jpg")}),
    ):
        assert (response.status_code, response.json["error"]["code"]) == (413, "too_large")
        assert "1 MB" in response.json["error"]["message"]
    assert not list(library.folder.rglob("a.jpg"))
