"""Exports as downloads. The request chooses a format, never a path."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from flask import Blueprint, Response, request, send_file

from index.errors import one_of
from index.exports import FILES, FOLDERS
from webui import filters
from webui.reading import query_flag
from webui.site import library

api = Blueprint("downloading", __name__)
MATCH_ENDINGS = {"csv": ".csv", "zip": ".zip", "plate": ".pdf"}
FILE_ENDINGS = {"coco": ".json", "geojson": ".geojson", "models": ".json"}  # the other files are tables


def _download(name: str, write: Callable[[Path], Path]) -> Response:
    """A folder comes as a ZIP."""
    with library().store.clear_errors(), tempfile.TemporaryDirectory() as folder:
        made = write(Path(folder, name))
        if made.is_dir():
            made = Path(shutil.make_archive(str(made), "zip", made))
        kept = tempfile.TemporaryFile()  # noqa: SIM115  (the response closes it, and that deletes it)
        with made.open("rb") as file:
            shutil.copyfileobj(file, kept)
    kept.seek(0)
    return send_file(kept, as_attachment=True, download_name=made.name, max_age=0)


@api.get("/sessions/<id:session_id>/export/<format>")
def export_matches(session_id: int, format: str) -> Response:
    found, ending = library().session(session_id), MATCH_ENDINGS[one_of("format", format, MATCH_ENDINGS)]
    return _download(f"matches-{found.id}{ending}", lambda path: found.export(format, path))


@api.get("/export/<format>")
def export(format: str) -> Response:
    ending = "" if one_of("format", format, [*FILES, *FOLDERS]) in FOLDERS else FILE_ENDINGS.get(format, ".csv")
    options = filters.from_query("hidden", "candidates", "by")
    options.update(
        hidden=query_flag("hidden"), candidates=query_flag("candidates"), by=request.args.get("by", "folder")
    )
    return _download(f"muntin-{format}{ending}", lambda path: library().export(format, path, **options))
