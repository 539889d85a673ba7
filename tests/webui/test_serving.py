"""The real server, in a process of its own."""

import contextlib
import http.client
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import muntin
from webui import serving
from webui.site import UPLOAD_LIMIT

SCRIPT = """
import sys, muntin, webui.serving
webui.serving.serve(muntin.Library(sys.argv[1]), port=0, announce=lambda url: print(url, flush=True))
"""


@contextlib.contextmanager
def server(folder):
    command, pipe = [sys.executable, "-c", SCRIPT, folder], subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, cwd=Path(__file__).parents[2]) as process:
        try:
            address = urlsplit(process.stdout.readline().strip())
            assert (address.hostname, address.query) == ("127.0.0.1", "")
            with contextlib.closing(http.client.HTTPConnection(address.netloc)) as connection:
                yield process, connection
        finally:
            process.kill()


def ask(connection, method, path, body=None, headers=()):
    connection.request(method, path, body, dict(headers))
    response = connection.getresponse()
    return response.status, json.load(response)


def test_a_label_that_was_acknowledged_outlasts_a_kill(library):
    session = library.search(1)
    library.close()  # so that only the killed process has the database open
    with server(library.folder) as (process, connection):
        for window_id in range(2, 12):
            body = json.dumps({"labels": {window_id: window_id % 2 == 1}})
            assert ask(connection, "POST", f"/api/sessions/{session.id}/labels", body)[0] == 200
        process.kill()
    with muntin.Library(library.folder) as again:
        assert again.session(session.id).labels == {window_id: window_id % 2 == 1 for window_id in range(1, 12)}


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_in_the_middle_of_indexing_ends_it_cleanly(tmp_path, demo_photos):
    with server(tmp_path / "new") as (process, connection):
        for photo in demo_photos.glob("*.jpg"):
            assert ask(connection, "POST", f"/api/uploads?name={photo.name}", photo.read_bytes())[0] == 202
        assert ask(connection, "GET", "/api/indexing")[1]["running"]
        # Only the header is sent: waitress refuses the length before the app sees it.
        status, body = ask(connection, "POST", "/api/uploads?name=a", headers={"Content-Length": UPLOAD_LIMIT + 1})
        assert (status, body["error"]["code"]) == (413, "too_large")
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (0, "")


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_inside_a_finaliser_ends_it_cleanly(tmp_path, name):
    script = f"""
import signal, sys, weakref, muntin, webui.serving
def announce(url):
    weakref.finalize(set(), signal.raise_signal, signal.{name})
webui.serving.serve(muntin.Library(sys.argv[1]), port=0, announce=announce)
"""
    ended = subprocess.run([sys.executable, "-c", script, tmp_path / "new"], capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_a_port_in_use_is_named(demo_library):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(muntin.MuntinError, match="in use"):
        serving.serve(demo_library, port=taken.getsockname()[1])


def test_any_address_but_loopback_gets_a_fresh_token(demo_library, monkeypatch):
    def announce(url):
        announced.append(urlsplit(url).query)
        signal.raise_signal(signal.SIGINT)

    announced = []
    monkeypatch.setattr(serving, "is_loopback", lambda address: False)  # no test opens a port to the network
    for _ in range(2):
        serving.serve(demo_library, port=0, announce=announce)
    assert announced[0] != announced[1]
    assert all(query.startswith("token=") and len(query) > 30 for query in announced)
