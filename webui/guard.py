"""Who may ask: the Host check, the refusal of cross-site writes, the token, and the headers that bind the browser."""

import ipaddress
import secrets
from urllib.parse import quote, urlencode, urlsplit

from flask import Flask, Response, redirect, request
from werkzeug.exceptions import Forbidden, Unauthorized
from werkzeug.wrappers import Response as BareResponse

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _check_host() -> None:
    """A site that points its own name at this machine would otherwise read the library through the user's browser."""
    try:
        name = urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        name = ""
    if not is_loopback(name):
        raise Forbidden("The Host header does not name this machine. Open muntin at 127.0.0.1 or localhost.")


def _check_origin() -> None:
    """Browsers say where a request comes from. Programs say nothing, and no other site can drive them."""
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    origin, relation = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site")
    own = relation in ("same-origin", "none") if relation else True
    if not own or (origin is not None and origin.partition("://")[2] != request.host):
        raise Forbidden("Another site may not change this library.")


def _check_token(token: str) -> BareResponse | None:
    def fits(given: str | None) -> bool:
        return secrets.compare_digest((given or "").strip().encode(errors="replace"), token.encode())

    cookie = f"muntin-{request.environ['SERVER_PORT']}"  # browsers share cookies among a host's ports
    if request.method == "GET" and fits(request.args.get("token")):
        # Leave the address without it, so that it is not copied along with a link.
        rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
        response = redirect(f"/{quote(request.path.lstrip('/'))}?{rest}".rstrip("?"))
        response.set_cookie(cookie, token, httponly=True, samesite="Lax")
        return response
    bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
    if request.endpoint == "static" or fits(request.cookies.get(cookie)) or fits(bearer):
        return None
    raise Unauthorized("This server needs its token, which it printed when it started.")


def guard(app: Flask, token: str | None) -> None:
    """With a token any Host passes, since a stranger's name for this machine has no cookie."""

    @app.before_request
    def admit() -> BareResponse | None:
        if token is None:
            _check_host()
        _check_origin()
        return None if token is None else _check_token(token)

    @app.after_request
    def bind_browser(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response
