"""The cost of Numba at a process's start."""

import contextlib
import sys
import threading
import zlib
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import platformdirs

BLAS = "scipy.linalg.cython_blas"


def load_numba_without_blas() -> None:
    """Numba imports SciPy's linear algebra just to see that it is there, which takes a sixth of a whole search.

    Our kernels use none of it. Call this only in a process of our own, where no other thread imports meanwhile.
    """
    if BLAS not in sys.modules and threading.current_thread() is threading.main_thread():
        sys.modules[BLAS] = None  # type: ignore[assignment]
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules[BLAS]


def first_compilation() -> bool:
    """True once for each installation. Numba itself is too slow to import for asking."""
    installation = f"{__file__} {Path(__file__).stat().st_mtime_ns} {version('numba')}"
    mark = (
        platformdirs.user_cache_path("muntin", appauthor=False)
        / f"compiled-{zlib.crc32(ascii(installation).encode()):08x}"
    )
    with contextlib.suppress(OSError):
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch(exist_ok=False)
        return True
    return False
