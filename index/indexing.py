"""One run of `index`: scan, skip what is done, analyse the rest, and store each photo in one transaction."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, insert, select

from index import jobs
from index.compiling import first_compilation
from index.errors import BadInput
from index.imports.boxes import BoxFile
from index.jobs import File, Job, stamp_of
from index.merging import merge
from index.photos.finding import find_photos
from index.photos.reading import opened
from index.recipe import GIVEN, GivenBoxes, Recipe
from index.store import findings as stored
from index.store import tally
from index.store.database import Store, batches
from index.store.files import hash_of, link
from index.store.paths import from_key, to_key
from index.store.pictures import Pictures
from index.store.tables import AnyRow, files, hashes, photos
from index.workers import Cluster, Local, in_order

if TYPE_CHECKING:
    from index.analysis import Analysis


@dataclass
class Report:
    """What a run of `index` has done so far."""

    total: int = 0
    indexed: int = 0
    unchanged: int = 0  # done before, moved, or a copy
    failed: dict[Path, str] = field(default_factory=dict)  # each path with its cause
    stopped: bool = False
    compiling: bool = False  # this is the first run since muntin was installed, and its start is slow

    @property
    def done(self) -> int:
        return self.indexed + self.unchanged + len(self.failed)


@dataclass
class Run:
    store: Store
    recipe: Recipe
    box_file: BoxFile | None
    keeps_given: bool  # no method was named, so photos with the user's own boxes are left as they are
    progress: Callable[[Report], None]
    stop: threading.Event
    report: Report = field(default_factory=Report)
    _copies: dict[str, list[File]] = field(default_factory=dict)  # of photos that are being analysed

    def __call__(self, paths: list[Path], workers: Callable[[], Local | Cluster]) -> Report:
        scan = takewhile(lambda _: not self.stop.is_set(), find_photos(paths, self._fail))
        found = list(dict.fromkeys(map(str, scan)))  # as text, a million paths take a third of the memory
        self.report.total = len(found) + len(self.report.failed)
        self.progress(self.report)
        due = self._jobs(map(Path, found))
        if first := next(due, None):
            self.report.compiling = first_compilation()
            self.progress(self.report)
            with contextlib.closing(in_order(workers(), jobs.run, chain([first], due), self.stop)) as results:
                for job, result in results:
                    self._finish(job, result)
        self.report.stopped = self.stop.is_set()
        return self.report

    def _fail(self, path: Path, cause: str) -> None:
        self.report.failed[path] = cause
        self.progress(self.report)

    def _identified(self, paths: Iterable[Path]) -> Iterator[tuple[File, AnyRow | None]]:
        """Each file with its hash and, if it has not changed since it was indexed, its photo's row."""
        for batch in batches(paths):
            keys = [to_key(path, self.store.folder) for path in batch]
            known = select(files, photos.c.recipe, photos.c.method, photos.c.path.label("shown")).join(photos)
            with self.store.reading() as connection:
                rows = {row.path: row for row in connection.execute(known.where(files.c.path.in_(keys)))}
            for path, key in zip(batch, keys, strict=True):
                if self.stop.is_set():
                    return
                try:
                    stamp, row = stamp_of(path), rows.get(key)
                    if row and row.stamp == stamp:
                        yield File(path, stamp, row.hash), row if self._is_shown(row, key) else None
                    elif not path.is_file():
                        raise BadInput("it is not a regular file")
                    else:
                        with opened(path):  # a bad header is refused here, before a worker has to start
                            digest = hash_of(path)
                        yield File(path, stamp, digest), None
                except (OSError, BadInput) as error:
                    self._fail(path, getattr(error, "strerror", None) or str(error))

    def _is_shown(self, row: AnyRow, key: bytes) -> bool:
        """Whether the photo is listed under a path that is there. If not, this copy takes its place."""
        return row.shown == key or os.path.exists(from_key(row.shown, self.store.folder))

    def _recipes(self, paths: Iterable[Path]) -> Iterator[tuple[File, AnyRow | None, Recipe]]:
        if self.box_file is None:
            yield from ((file, row, self.recipe) for file, row in self._identified(paths))
            return
        paths = list(paths)
        given, identified = self.box_file.for_photos(paths), list(self._identified(paths))
        of_photo: dict[str, list[GivenBoxes]] = {}  # copies are one photo, which gets the boxes of them all
        for file, _ in identified:
            if isinstance(boxes := given[file.path], GivenBoxes):
                of_photo.setdefault(file.hash, []).append(boxes)
        for file, row in identified:
            if file.hash in of_photo:
                yield file, row, replace(self.recipe, method=GIVEN, boxes=GivenBoxes.joined(of_photo[file.hash]))
            else:
                self._fail(file.path, str(given[file.path]))

    def _is_done(self, photo: AnyRow, recipe: Recipe) -> bool:
        return photo.recipe == str(recipe) or (photo.method == GIVEN and self.keeps_given)

    def _jobs(self, paths: Iterable[Path]) -> Iterator[Job]:
        for file, row, recipe in self._recipes(paths):
            if file.hash in self._copies:
                self._copies[file.hash].append(file)
                continue
            row = row or self._recognise(file)
            if row and self._is_done(row, recipe):
                self.report.unchanged += 1
                self.progress(self.report)
            else:
                self._copies[file.hash] = [file]
                yield Job(file, recipe)

    def _recognise(self, file: File) -> AnyRow | None:
        """The photo with these bytes, now linked to this file too."""
        by_hash = select(photos.c.id, photos.c.recipe, photos.c.method).join(hashes).where(hashes.c.hash == file.hash)
        with self.store.writing() as connection:
            if row := connection.execute(by_hash).first():
                link(connection, file, row.id, self.store.folder)
            return row

    def _finish(self, job: Job, result: Analysis | BadInput) -> None:
        copies = self._copies.pop(job.file.hash)
        if not isinstance(result, BadInput) and _has_changed(job.file):
            result = BadInput("it changed while it was being read")
        if isinstance(result, BadInput):
            for file in copies:
                self._fail(file.path, str(result))
            return
        with self.store.writing() as connection:
            photo_id = self._save(connection, job, result)
            for file in copies:
                link(connection, file, photo_id, self.store.folder)
            # Before the commit, so that no photo is ever indexed without its pictures.
            Pictures(self.store).keep(result.pixels, result.pictures)
        self.report.indexed += 1
        self.report.unchanged += len(copies) - 1
        self.progress(self.report)

    def _save(self, connection: Connection, job: Job, analysis: Analysis) -> int:
        key = to_key(job.file.path, self.store.folder)
        same_bytes = select(photos).join(hashes).where(hashes.c.hash == job.file.hash)
        same_pixels = select(photos).join(files).where(files.c.path == key, photos.c.pixels == analysis.pixels)
        known = connection.execute(same_bytes).first() or connection.execute(same_pixels).first()
        facts = asdict(analysis.tags) | {"pixels": analysis.pixels}
        made = {"method": job.recipe.method, "recipe": str(job.recipe)}
        if known is None:
            width, height = analysis.size
            row = facts | made | {"path": key, "width": width, "height": height, "replaced": False, "revision": 0}
            photo_id = connection.execute(insert(photos).returning(photos.c.id), row).scalar_one()
            tally.add(connection, [photo_id])
            stored.save(connection, photo_id, analysis.findings)
            return photo_id
        stored.touch(connection, [known.id], **facts)
        if not self._is_done(known, job.recipe):
            from index.figures import with_figures

            old, labelled = stored.load(connection, known.id), stored.labelled_walls(connection, known.id)
            stored.save(
                connection, known.id, with_figures(merge(old, analysis.findings, bool(job.recipe.boxes), labelled))
            )
            stored.touch(connection, [known.id], **made)
        return known.id


def _has_changed(file: File) -> bool:
    try:
        return stamp_of(file.path) != file.stamp and hash_of(file.path) != file.hash
    except OSError:
        return True
