"""The one error format: {"error": {"status", "code", "message"}}."""

from typing import Any

from flask import Flask, Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from index.errors import MuntinError, NotFound, StoreError
from index.search.searches import NeedsBox
from index.store.paths import printable
from webui.site import MEGABYTE

CODES = {
    400: "bad_input",
    401: "token_needed",
    403: "forbidden",
    404: "not_found",
    405: "wrong_method",
    413: "too_large",
    500: "internal",
    503: "store",
    507: "disk_full",
}
LONGEST_MESSAGE = 600  # messages quote wrong input, which may be huge


def error_body(status: int, message: str, **more: Any) -> dict[str, Any]:
    message = printable(message if len(message) <= LONGEST_MESSAGE else message[:LONGEST_MESSAGE] + "…")
    return {"error": {"status": status, "code": CODES.get(status, "bad_request"), "message": message, **more}}


def too_large(limit: int) -> str:
    return f"That is too large: the limit is {limit / MEGABYTE:g} MB."


def _answer(status: int, message: str, **more: Any) -> Response:
    body = error_body(status, message, **more)
    wants_page = not request.path.startswith("/api/") and request.method == "GET"
    return make_response(render_template("refusal.html", **body["error"]) if wants_page else jsonify(body), status)


def _known(error: MuntinError) -> Response:
    if isinstance(error, NeedsBox):
        message = f"The picture has {len(error.boxes)} windows. Give one of them as the box."
        return _answer(400, message, code="needs_box", boxes=error.boxes)
    if isinstance(error, StoreError):
        return _answer(507 if any(sign in str(error) for sign in ("is full", "No space")) else 503, str(error))
    return _answer(404 if isinstance(error, NotFound) else 400, str(error))


def _http(error: HTTPException) -> Response:
    status = error.code or 500
    messages = {
        404: f"There is nothing at {request.path}.",
        405: f"{request.path} does not take {request.method}.",
        413: too_large(request.max_content_length or 0),
        500: "muntin ran into a fault of its own. The terminal that runs it shows the details.",
    }
    response = _answer(status, messages.get(status, error.description or error.name))
    response.headers.update({name: value for name, value in error.get_headers() if name == "Allow"})
    return response


def report_failures(app: Flask) -> None:
    app.register_error_handler(MuntinError, _known)
    app.register_error_handler(HTTPException, _http)
