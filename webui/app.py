"""The app factory."""

import hashlib
import mimetypes

from flask import Flask
from werkzeug.routing import IntegerConverter

from index.library import Library
from webui.api import adding, browsing, correcting, downloading, questions, searching
from webui.failures import report_failures
from webui.guard import guard
from webui.indexer import Indexer
from webui.pages import STATIC, pages
from webui.site import UPLOAD_LIMIT, Site

YEAR = 365 * 24 * 3600


class IdConverter(IntegerConverter):
    regex = r"[0-9]{1,18}"  # what a database can hold


def _static_version() -> str:
    files = sorted(path for path in STATIC.rglob("*") if path.is_file())
    return hashlib.blake2b(b"".join(path.read_bytes() for path in files), digest_size=5).hexdigest()


def create_app(
    library: Library, token: str | None = None, *, jobs: int | None = None, upload_limit: int = UPLOAD_LIMIT
) -> Flask:
    """Without a token the app answers only requests addressed to loopback. `jobs` is for indexing uploads."""
    mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say otherwise, and modules then fail
    mimetypes.add_type("text/css", ".css")
    app = Flask(__name__, static_url_path=f"/static/{_static_version()}")
    app.config.update(MAX_CONTENT_LENGTH=upload_limit, SEND_FILE_MAX_AGE_DEFAULT=YEAR)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.url_map.converters["id"] = IdConverter
    app.extensions["muntin"] = Site(library, Indexer(library, jobs))
    guard(app, token)
    report_failures(app)
    app.register_blueprint(pages)
    for area in (adding, browsing, correcting, downloading, questions, searching):
        app.register_blueprint(area.api, url_prefix="/api")
    return app
