"""Tells whether Numba has yet to compile the kernels, without the cost of importing it."""

import contextlib
import zlib
from importlib.metadata import version
from pathlib import Path

import platformdirs


def first_compilation() -> bool:
    """True once for each installation."""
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
