"""The library: the one door through which the command line, the pages and programs reach everything."""

import json
import os
import threading
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import platformdirs

from index import refreshing, summary
from index.buildings import Building, group_buildings
from index.corrections import Corrections
from index.errors import BadInput, one_of, whole_number
from index.imports.boxes import read_boxes
from index.imports.fields import FieldReport, import_fields
from index.indexing import Report, Run
from index.listing import Facades, Photos, Windows
from index.recipe import METHODS, Recipe
from index.records import Box, Facade, FacadeHit, Hit, Photo, Window
from index.search import questions
from index.search.searches import Searches, read_picture, windows_in
from index.search.session import Session
from index.store import files
from index.store.database import Store, current_revision
from index.store.filters import Filters, checked
from index.store.paths import absolute
from index.store.pictures import Pictures
from index.uploads import keep_upload, set_aside
from index.workers import Cluster, Local

if TYPE_CHECKING:
    from index.search.explanation import Explanation

PathLike = str | os.PathLike[str]


def default_folder(name: str = "library") -> Path:
    return platformdirs.user_data_path("muntin", appauthor=False) / name


def _paths(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    return [absolute(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


class Library:
    """A folder with what muntin knows of some photos, made if it is not there. Threads may share one."""

    def __init__(self, folder: PathLike | None = None, database: str | None = None) -> None:
        self.folder = absolute(folder or default_folder())
        self.store = Store(self.folder, database)
        self.pictures = Pictures(self.store)
        self.searches = Searches(self)
        self._types = lru_cache(4)(lambda _, count, wanted: questions.types(self, count, json.loads(wanted)))

    def __repr__(self) -> str:
        return f"Library({str(self.folder)!r})"

    def close(self) -> None:
        self.store.engine.dispose()

    def __enter__(self) -> Library:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def revision(self) -> int:
        """It rises whenever a photo, a façade or a window changes."""
        with self.store.reading() as connection:
            return current_revision(connection)

    def checked(self, given: Mapping[str, Any]) -> Filters:
        return checked(given, self.folder)

    # Photos in and out

    def index(
        self,
        paths: PathLike | Iterable[PathLike],
        boxes: PathLike | None = None,
        rectify: bool = True,
        method: str | None = None,
        *,
        threshold: float | None = None,
        jobs: int | None = None,
        cluster: str | None = None,
        progress: Callable[[Report], None] = lambda report: None,
        stop: threading.Event | None = None,
    ) -> Report:
        """Index the photos at or under the paths, skipping what is done. The report names those that failed."""
        recipe = Recipe(one_of("method", METHODS[0] if method is None else method, METHODS), bool(rectify), threshold)
        if threshold is not None and not (method == "vracar" and 0 < threshold < 1):
            raise BadInput("A threshold lies between 0 and 1, and is for the method vracar.")
        jobs = None if jobs is None else whole_number("number of jobs", jobs, 1)
        box_file = None if boxes is None else read_boxes(absolute(boxes))
        run = Run(self.store, recipe, box_file, boxes is None and method is None, progress, stop or threading.Event())
        report = run(_paths(paths), lambda: Cluster(cluster) if cluster else Local(jobs))
        if not report.stopped:
            self.refresh(stop=stop)
        return report

    def refresh(
        self, progress: Callable[[int, int], None] = lambda done, total: None, stop: threading.Event | None = None
    ) -> dict[int, str]:
        """Make again what an older release computed, and update the scan index. Gives the photos that it could not."""
        failed = refreshing.refresh(self, progress, stop or threading.Event())
        self.searches.windows.index(self.revision)
        return failed

    def upload(self, name: str, stream: IO[bytes]) -> Path:
        """Keep a photo inside the library's folder, and give its path, to be indexed."""
        with self.store.clear_errors():
            return keep_upload(self.folder, name, stream)

    def remove(self, paths: PathLike | Iterable[PathLike], dry_run: bool = False) -> files.Removal:
        """Forget photos with their labels and corrections. Their files stay; uploads move to `removed/`."""
        given = _paths(paths)
        removal, digests = files.remove(self.store, given, dry_run)
        with self.store.clear_errors():
            for path in () if dry_run else given:
                set_aside(self.folder, path)
        for digest in digests:
            self.pictures.forget(digest)
        return removal

    def import_fields(self, path: PathLike, column: str | None = None, encoding: str | None = None) -> FieldReport:
        return import_fields(self.store, absolute(path), column, encoding)

    def export(
        self,
        format: str,
        output: PathLike,
        *,
        hidden: bool = False,
        candidates: bool = False,
        overwrite: bool = False,
        by: str = "folder",
        **filters: Any,
    ) -> Path:
        from index.exports import Selection, export

        return export(Selection(self, filters, hidden, candidates, by), format, output, overwrite)

    # What it holds

    def status(self) -> summary.Status:
        return summary.status(self.store)

    def folders(self) -> list[Path]:
        return summary.folders(self.store)

    def fields(self) -> dict[str, list[str]]:
        return summary.field_values(self.store)

    def photos(self, *, sort: str | None = None, **filters: Any) -> Photos:
        return Photos(self, self.checked(filters), sort)

    def facades(self, *, sort: str | None = None, vectors: bool = False, **filters: Any) -> Facades:
        return Facades(self, self.checked(filters), sort, vectors)

    def windows(
        self,
        *,
        hidden: bool = False,
        candidates: bool = False,
        sort: str | None = None,
        vectors: bool = False,
        **filters: Any,
    ) -> Windows:
        return Windows(self, self.checked(filters), sort, vectors).including(hidden, candidates)

    def buildings(self, by: str = "folder", **filters: Any) -> list[Building]:
        """Photos grouped by their folder, or by the field of that name."""
        return group_buildings(self, by, self.checked(filters))

    def photo(self, photo_id: int) -> Photo:
        return Photos(self).one(photo_id)

    def facade(self, facade_id: int) -> Facade:
        return Facades(self).one(facade_id)

    def window(self, window_id: int) -> Window:
        return Windows(self).one(window_id)

    def correct(self, photo_id: int) -> Corrections:
        return Corrections(self, photo_id)

    # Searching

    def search(
        self,
        example: Any,
        mode: str = "both",
        *,
        box: Any = None,
        name: str | None = None,
        candidates: bool = False,
        **filters: Any,
    ) -> Session:
        """Start a session from a window's id, from a picture with a `box` on it, or from a list of these."""
        return self.searches.start("windows", example, box, mode, name, candidates, self.checked(filters))

    def search_once(
        self, picture: Any, mode: str = "both", *, box: Any = None, candidates: bool = False, limit: int = 20
    ) -> list[Hit]:
        """The hits for a picture, without a session. Nothing is stored."""
        return self.searches.once(picture, box, mode, candidates, whole_number("limit", limit))

    def search_facades(self, example: Any, *, name: str | None = None, **filters: Any) -> Session:
        """Start a session from one façade's id, or several."""
        return self.searches.start("facades", example, None, "both", name, False, self.checked(filters))

    def offer(self, picture: Any) -> list[Box]:
        """The windows of a picture from outside the library, best first. It is not added."""
        return windows_in(read_picture(picture))

    def session(self, key: int | str) -> Session:
        return self.searches.find(key)

    def sessions(self, offset: int = 0, limit: int | None = None) -> list[Session]:
        """The latest first."""
        return self.searches.latest(offset, limit)

    def explain(self, window_id: int | Session, other_id: int) -> "Explanation":  # noqa: UP037 (for inspect)
        """Why two windows are alike. Given a session, why that window is a hit in it."""
        from index.search.explanation import explain

        return explain(self, window_id, other_id)

    def find_in(self, facade_id: int, window_id: int) -> list[questions.Place]:
        return questions.find_in(self, facade_id, window_id)

    def similar_facades(self, facade_id: int, limit: int = 10, **filters: Any) -> list[FacadeHit]:
        return questions.similar_facades(
            self, self.facade(facade_id).id, whole_number("limit", limit), self.checked(filters)
        )

    def types(self, count: int | None = None, **filters: Any) -> list[questions.WindowType]:
        """The windows grouped into types, the largest first."""
        count = None if count is None else whole_number("count", count, 1)
        return list(self._types(self.revision, count, json.dumps(self.checked(filters), sort_keys=True)))

    def type_counts(self, field: str, count: int | None = None, **filters: Any) -> list[questions.TypeCounts]:
        return questions.type_counts(self, self.types(count, **filters), field)
