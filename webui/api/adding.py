"""Bringing things in: photos, their indexing, and the user's own fields."""

import shutil
import tempfile
from dataclasses import asdict
from pathlib import Path

from flask import Blueprint, current_app, request

from index.errors import BadInput, plain_text
from index.photos.finding import CLUTTER_FOLDERS, PHOTO_ENDINGS, THUMBNAIL_FOLDERS
from index.store.paths import UPLOADS, printable
from webui.payloads import Json
from webui.site import MEGABYTE, library, site

api = Blueprint("adding", __name__)
FIELDS_LIMIT = 50 * MEGABYTE
MOST_PROBLEMS = 200  # that are listed; all are counted


def _uploads() -> Path:
    return library().folder / UPLOADS


def _shown(path: Path) -> str:
    return printable(path.relative_to(_uploads()).as_posix() if path.is_relative_to(_uploads()) else path)


@api.get("/uploads")
def upload_rules() -> Json:
    return {
        "limit": current_app.config["MAX_CONTENT_LENGTH"],
        "endings": sorted(PHOTO_ENDINGS),
        "skipped_folders": CLUTTER_FOLDERS + THUMBNAIL_FOLDERS,
        "any": _uploads().is_dir(),
    }


@api.post("/uploads")
def upload() -> tuple[Json, int]:
    path = library().upload(plain_text("name", request.args.get("name", "")), request.stream)
    site().indexer.add(path)
    return {"name": _shown(path)}, 202


@api.get("/indexing")
def indexing() -> Json:
    progress = site().indexer.progress()
    failed = [{"name": _shown(path), "cause": printable(cause)} for path, cause in progress.failed.items()]
    return vars(progress) | {"done": progress.done, "failed": len(failed), "failures": failed[:MOST_PROBLEMS]}


@api.post("/indexing")
def resume() -> tuple[Json, int]:
    if not _uploads().is_dir():
        raise BadInput("No photo has been uploaded to this library.")
    site().indexer.add(_uploads())
    return indexing(), 202


@api.delete("/indexing")
def stop() -> Json:
    site().indexer.stop()
    return indexing()


@api.post("/fields")
def import_fields() -> Json:
    request.max_content_length = FIELDS_LIMIT
    column, encoding = (plain_text(name, request.args.get(name, ""), 200) or None for name in ("column", "encoding"))
    with library().store.clear_errors(), tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "fields.csv")
        with table.open("wb") as file:
            shutil.copyfileobj(request.stream, file)
        try:
            report = library().import_fields(table, column, encoding)
        except BadInput as error:
            raise BadInput(str(error).replace(str(table), "The table").replace(" with --column", "")) from None
    problems = [{"line": line, "cause": cause} for line, cause in report.problems.items()]
    return asdict(report) | {"left_out": len(problems), "problems": problems[:MOST_PROBLEMS]}
