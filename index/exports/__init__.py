"""Results in standard formats. An export appears whole or not at all, and overwrites nothing unasked."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from index.atomic import replacing
from index.errors import BadInput, MuntinError, one_of
from index.exports import annotations, pictures, plate, tables
from index.exports.selection import Selection
from index.photos.finding import OWN_FOLDER_MARK
from index.photos.reading import looks_like_photo
from index.store.paths import absolute

if TYPE_CHECKING:
    from index.library import Library
    from index.search.session import Session

FILES: dict[str, Callable[[Selection, Path], None]] = {
    "coco": annotations.coco,
    "windows": tables.windows,
    "facades": tables.facades,
    "buildings": tables.buildings,
    "geojson": tables.geojson,
    "models": tables.models,
}
FOLDERS: dict[str, Callable[[Selection, Path], None]] = {
    "yolo": annotations.yolo,
    "rectified": pictures.rectified,
    "crops": pictures.crops,
    "svg": pictures.elevations,
}
OF_MATCHES = {"csv": tables.matches, "zip": pictures.zipped_matches, "plate": plate.plate}


def _contents(folder: Path) -> str:
    """It changes when the user adds a file of their own to an export, which then must not be replaced."""
    return f"an export of {sum(not path.name.startswith('.') for path in folder.rglob('*'))} entries"


def _is_export(folder: Path) -> bool:
    mark = folder / OWN_FOLDER_MARK
    return mark.is_file() and mark.read_text(encoding="utf-8") == _contents(folder)


def _check(library: Library, target: Path, is_folder: bool, overwrite: bool) -> None:
    if not os.path.lexists(target) or (is_folder and target.is_dir() and not any(target.iterdir())):
        return
    if not overwrite:
        raise BadInput(f"{target} exists. Choose another name, or ask to overwrite it.")
    own = target.resolve().is_relative_to(library.folder.resolve()) and target.name.startswith(
        ("library.", "database.")
    )
    if not (_is_export(target) and is_folder) if target.is_dir() else is_folder or own or looks_like_photo(target):
        raise BadInput(f"{target} holds more than an earlier export, so it is never overwritten.")


def _write(
    library: Library, output: str | os.PathLike[str], is_folder: bool, overwrite: bool, write: Callable[[Path], None]
) -> Path:
    target = absolute(output)
    try:
        _check(library, target, is_folder, overwrite)
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as scratch:
            if is_folder:
                scratch.mkdir()
            write(scratch)
            if is_folder:
                (scratch / OWN_FOLDER_MARK).write_text(_contents(scratch), encoding="utf-8")
            _check(library, target, is_folder, overwrite)  # something may have taken the name meanwhile
    except OSError as error:
        raise MuntinError(f"{target} cannot be written: {error.strerror or error}.") from None
    return target


def export(selection: Selection, format: str, output: str | os.PathLike[str], overwrite: bool) -> Path:
    write = (FILES | FOLDERS)[one_of("format", format, [*FILES, *FOLDERS])]
    return _write(selection.library, output, format in FOLDERS, overwrite, lambda path: write(selection, path))


def export_matches(
    library: Library, session: Session, format: str, output: str | os.PathLike[str], overwrite: bool
) -> Path:
    write = OF_MATCHES[one_of("format", format, OF_MATCHES)]
    return _write(library, output, False, overwrite, lambda path: write(library, session, path))
