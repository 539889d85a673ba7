"""Indexes uploads in a background thread, as they arrive."""

import logging
import signal
import threading
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from index.errors import MuntinError
from index.indexing import Report
from index.library import Library

PAUSE = 60  # seconds of rest after which the next upload starts a new count
LEAST_TIMED = 3  # photos, before the time left is guessed


@dataclass(frozen=True)
class Progress:
    running: bool = False
    stopped: bool = False
    compiling: bool = False
    total: int = 0
    indexed: int = 0
    unchanged: int = 0
    failed: dict[Path, str] = field(default_factory=dict)
    seconds_left: float | None = None
    problem: str | None = None  # why the whole run ended early

    @property
    def done(self) -> int:
        return self.indexed + self.unchanged + len(self.failed)

    def plus(self, report: Report) -> Progress:
        return replace(
            self,
            total=self.total + report.total,
            indexed=self.indexed + report.indexed,
            unchanged=self.unchanged + report.unchanged,
            failed=self.failed | report.failed,
        )


def _shield_workers() -> None:
    """Workers inherit this thread's mask, so Ctrl-C in the terminal cannot hit one that is still starting."""
    if hasattr(signal, "pthread_sigmask"):
        from multiprocessing import resource_tracker

        from loky.backend import resource_tracker as loky_tracker

        resource_tracker.ensure_running()  # both lift the mask when they start, so they go first
        loky_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


class Indexer:
    def __init__(self, library: Library, jobs: int | None = None) -> None:
        self._library, self._jobs = library, jobs
        self._lock, self._stop = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None
        self._waiting: list[Path] = []
        self._finished, self._current = Progress(), Report()
        self._began = self._ended = time.monotonic()

    def add(self, path: Path) -> None:
        """Index a photo, or a folder of them, after those that wait already."""
        with self._lock:
            self._waiting.append(path)
            if self._thread is None:
                now = time.monotonic()
                if self._finished.stopped or now - self._ended > PAUSE or not self._finished.total or path.is_dir():
                    self._finished, self._began = Progress(), now
                self._thread = threading.Thread(target=self._work, name="muntin-indexer", daemon=True)
                self._thread.start()

    def stop(self, patience: float = 5) -> None:
        """What is indexed stays. Waits up to that many seconds for the workers to end."""
        with self._lock:
            if (thread := self._thread) is None:
                return
            self._finished = replace(self._finished, stopped=True, total=self._finished.total + len(self._waiting))
            self._waiting.clear()
            self._stop.set()
        thread.join(patience)

    def progress(self) -> Progress:
        with self._lock:
            now = self._finished.plus(self._current).plus(Report(total=len(self._waiting)))
            if self._thread is None:
                return now
            pace = (time.monotonic() - self._began) / max(now.indexed, 1)
            left = pace * (now.total - now.done) if now.indexed >= LEAST_TIMED else None
            return replace(now, running=True, compiling=self._current.compiling, seconds_left=left)

    def _next_batch(self) -> list[Path]:
        with self._lock:
            batch, self._waiting = self._waiting, []
            self._finished, self._current = self._finished.plus(self._current), Report(total=len(batch))
            self._stop.clear()
            if not batch:
                self._thread, self._ended = None, time.monotonic()
            return batch

    def _note(self, report: Report) -> None:
        with self._lock:
            self._current = replace(report, failed=dict(report.failed))

    def _work(self) -> None:
        while batch := self._next_batch():
            problem = None
            try:
                _shield_workers()
                self._library.index(batch, jobs=self._jobs, progress=self._note, stop=self._stop)
            except MuntinError as known:
                problem = str(known)
            except Exception as unknown:  # the page must never show a run that has died as still going
                logging.getLogger(__name__).exception("Indexing failed")
                problem = f"Indexing failed: {unknown}"
            with self._lock:
                self._finished = replace(self._finished, problem=problem)
