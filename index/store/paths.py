"""Paths as the database holds them: absolute, or from the library's folder for uploads, which move with it."""

import os
import unicodedata
from pathlib import Path

from sqlalchemy import ColumnElement, and_, or_

UPLOADS = "uploads"


def absolute(path: str | os.PathLike[str]) -> Path:
    """Links stay as the user named them."""
    return Path(os.path.abspath(Path(path).expanduser()))


def folded(text: str) -> str:
    """One spelling for names that differ only as macOS, Windows and typists make them differ."""
    return unicodedata.normalize("NFC", text).casefold()


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def stem_key(name: str) -> bytes:
    return _bytes(folded(name).partition(".")[0])


def to_key(path: Path, library: Path) -> bytes:
    return _bytes((path.relative_to(library) if path.is_relative_to(library / UPLOADS) else path).as_posix())


def from_key(key: bytes, library: Path) -> Path:
    text = key.decode("utf-8", "surrogatepass")
    return library / text if text.startswith(f"{UPLOADS}/") else Path(text)


def at_or_under(column: ColumnElement[bytes], key: bytes) -> ColumnElement[bool]:
    folder = key.rstrip(b"/")
    # One range, which an index gives in order. "0" follows "/".
    return and_(column >= folder, column < folder + b"0", or_(column == key, column > folder + b"/"))


def printable(path: Path | str) -> str:
    """The path as text that any file or screen can take."""
    return str(path).encode("utf-8", "backslashreplace").decode()
