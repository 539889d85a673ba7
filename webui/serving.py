"""Runs the app under waitress."""

import contextlib
import errno
import json
import logging
import secrets
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator

import waitress
from flask import Flask
from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.task import ErrorTask

from index.errors import MuntinError
from index.library import Library
from webui.app import create_app
from webui.failures import error_body, too_large
from webui.guard import is_loopback
from webui.site import UPLOAD_LIMIT
from webui.warming import warm

THREADS = 12  # a browser opens six connections, and a second tab must not starve
PATIENCE = 10  # seconds, at most, that running requests and then the indexer get to end


class _JsonError(ErrorTask):
    """What waitress refuses before the app sees it, in the app's error format."""

    def execute(self) -> None:
        error = self.request.error
        message = too_large(UPLOAD_LIMIT) if error.code == 413 else f"{error.reason}: {error.body}"
        content = json.dumps(error_body(error.code, message)).encode()
        self.status, self.content_length = f"{error.code} {error.reason}", len(content)
        self.response_headers.append(("Content-Type", "application/json"))
        self.set_close_on_finish()
        self.write(content)


class _Channel(HTTPChannel):
    error_task_class = _JsonError


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port < 2**16:
        raise MuntinError(f"The port must lie between 0 and 65535, not {port}.")
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))  # IPv4 first
        return socket.create_server(address[:2], family=family)  # type: ignore[arg-type]
    except socket.gaierror, UnicodeError:
        cause = "no such host is known"
    except OSError as error:
        causes = {
            errno.EADDRINUSE: "the port is in use, perhaps by another muntin. Choose another with --port",
            errno.EADDRNOTAVAIL: "that is not an address of this machine",
            errno.EACCES: "this user may not open that port. Choose one above 1023 with --port",
        }
        cause = causes.get(error.errno or 0, str(error))
    raise MuntinError(f"Cannot listen on {host}, port {port}: {cause}.")


def _url(listener: socket.socket, token: str | None) -> str:
    address, port = listener.getsockname()[:2]
    name = socket.gethostname() if address in ("0.0.0.0", "::") else f"[{address}]" if ":" in address else address
    return f"http://{name}:{port}/" + (f"?token={token}" if token else "")


@contextlib.contextmanager
def _asked_to_stop() -> Iterator[threading.Event]:
    """Set by Ctrl-C or a service manager's SIGTERM. An exception could land anywhere, in an import or a finaliser."""
    stop = threading.Event()
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, number, signal.signal(number, lambda *_: stop.set()))
        yield stop


@contextlib.contextmanager
def answering(app: Flask, listener: socket.socket) -> Iterator[None]:
    """Waitress answers on this socket, in threads of its own, until the block ends."""
    logging.getLogger("waitress").setLevel(logging.ERROR)  # it warns whenever a page of thumbnails queues
    sockets: dict[int, object] = {}
    server = waitress.create_server(
        app, sockets, sockets=[listener], threads=THREADS, max_request_body_size=UPLOAD_LIMIT + 1, ident="muntin"
    )
    server.channel_class = _Channel
    loop = threading.Thread(target=server.run, name="muntin-server", daemon=True)
    loop.start()
    try:
        yield
    finally:
        server.task_dispatcher.shutdown(timeout=PATIENCE)
        server.trigger.pull_trigger(lambda: wasyncore.close_all(sockets))
        app.extensions["muntin"].indexer.stop(PATIENCE)
        loop.join(PATIENCE)


def serve(library: Library, host: str = "127.0.0.1", port: int = 8765, announce: Callable[[str], None] = print) -> None:
    """Serve until Ctrl-C. `announce` gets the URL to open, with the token that any address but loopback demands."""
    listener = _listen(host, port)
    token = None if is_loopback(listener.getsockname()[0]) else secrets.token_urlsafe(24)
    app = create_app(library, token)
    with _asked_to_stop() as stop, answering(app, listener):
        announce(_url(listener, token))
        warm(app, library, token, stop)  # in this thread, since another that is in native code at exit aborts
        while not stop.is_set():  # waiting on it would hold the lock that the signal handler needs
            time.sleep(0.1)
