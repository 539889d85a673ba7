"""Runs one function over many photos, in processes here or on a Dask cluster."""

import atexit
import contextlib
import gc
import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, wait
from itertools import islice
from typing import Any

from index.errors import BadInput, MuntinError

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"),
    "1",
)
IDLE_SECONDS = 20  # workers wait this long for another run, which spares it their start-up
DIED = "the worker that read it died, perhaps for lack of memory"


def _serve(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # on Windows a launcher may stand between; there idleness ends an orphan
        threading.Thread(target=watch, daemon=True).start()
        os.nice(5)  # pages and searches come first
    gc.set_threshold(20_000)  # imports make many objects and no garbage
    atexit.register(os._exit, 0)  # it has nothing to save, and taking its modules apart would keep the user waiting


@contextlib.contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """A process started in here inherits this, so Ctrl-C cannot make it print a traceback while it starts."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


class Local:
    """Fresh interpreters, so a script needs no `__main__` guard and a notebook needs nothing."""

    def __init__(self, jobs: int | None) -> None:
        import loky

        # loky replaces a worker that a large photo made grow, and loses no job by it.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        self.size = jobs or loky.cpu_count()
        self._started = False
        self._pool = lambda: loky.get_reusable_executor(
            self.size, timeout=IDLE_SECONDS, initializer=_serve, initargs=(os.getpid(),), env=ONE_THREAD
        )

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        with contextlib.nullcontext() if self._started else _deaf_to_interrupts():
            self._started = True
            try:
                return self._pool().submit(function, *arguments)
            except RuntimeError:  # the pool broke just now; asking again gives a new one
                return self._pool().submit(function, *arguments)

    def close(self, unfinished: bool) -> None:
        if unfinished:
            self._pool().shutdown(kill_workers=True)


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise MuntinError("A cluster needs one more package: pip install distributed") from None
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise BadInput(f"No Dask scheduler answers at {address}: {error}") from None
        self.size = max(sum(self._client.nthreads().values()), 1)
        self.submit = self._client.get_executor(pure=False).submit

    def close(self, unfinished: bool) -> None:
        self._client.close()


def in_order[Job](
    workers: Local | Cluster,
    function: Callable[[Job], Any],
    jobs: Iterable[Job],
    stop: threading.Event,
) -> Generator[tuple[Job, Any]]:
    """Each job with its result, in the jobs' order. A job that kills its worker gets a BadInput as its result."""

    def finished(future: Future[Any]) -> bool:
        while not (stop.is_set() or wait([future], 0.1).done):
            pass
        return not stop.is_set()

    running: deque[tuple[Job, Future[Any]]] = deque()
    rest = iter(jobs)
    try:
        while not stop.is_set():
            for job in islice(rest, 4 * workers.size - len(running)):
                running.append((job, workers.submit(function, job)))
            if not running or not finished(running[0][1]):
                return
            job, future = running[0]
            if future.exception():
                # A death takes every running job down with it, so each is tried once more, alone.
                for _, other in running:
                    finished(other)
                if stop.is_set() or not finished(future := workers.submit(function, job)):
                    return
            running.popleft()
            yield job, BadInput(DIED) if future.exception() else future.result()
    finally:
        workers.close(bool(running))
