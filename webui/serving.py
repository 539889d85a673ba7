"""Runs the app under waitress."""

import errno
import json
import logging
import secrets
import signal
import socket
import threading
from collections.abc import Callable

import waitress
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
PATIENCE = 2  # seconds that each kind of background work gets to end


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
    except (socket.gaierror, UnicodeError):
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


def serve(library: Library, host: str = "127.0.0.1", port: int = 8765, announce: Callable[[str], None] = print) -> None:
    """Serve until Ctrl-C. `announce` gets the URL to open, with the token that any address but loopback demands."""
    listener = _listen(host, port)
    token = None if is_loopback(listener.getsockname()[0]) else secrets.token_urlsafe(24)
    app, stop = create_app(library, token), threading.Event()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page of thumbnails always queues
    server = waitress.create_server(
        app, sockets=[listener], threads=THREADS, max_request_body_size=UPLOAD_LIMIT + 1, ident="muntin"
    )
    server.channel_class = _Channel
    warming = threading.Thread(target=warm, args=(app, library, token, stop), name="muntin-warming", daemon=True)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        warming.start()
        announce(_url(listener, token))
        server.run()  # it returns on Ctrl-C
    finally:
        stop.set()
        server.close()
        app.extensions["muntin"].indexer.stop(PATIENCE)
        warming.join(PATIENCE)
