"""Walks folders for photos."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

PHOTO_ENDINGS = frozenset(
    ".jpg .jpeg .jpe .jfif .png .tif .tiff .webp .avif .bmp .gif .jp2 .j2k .jpf .jpx .heic .heif .hif".split()  # noqa: SIM905
)
RAW_ENDINGS = frozenset(
    ".3fr .arw .cr2 .cr3 .crw .dng .erf .iiq .mrw .nef .nrw .orf .pef .raf .raw .rw2 .sr2 .srw .x3f".split()  # noqa: SIM905
)
SIDECAR_ENDINGS = (".thm", ".xmp", ".aae", ".txt", ".json", ".csv", ".xml", ".mov", ".mp4", ".part", ".crdownload")
CLUTTER_FOLDERS = ("@eadir", "@__thumb", "__macosx", "$recycle.bin", "#recycle", "system volume information")
THUMBNAIL_FOLDERS = ("thumbs", "thumbnails", "_thumbs", "_thumbnails")
OWN_FOLDER_MARK = ".muntin"  # in a library's or an export's folder, whose pictures are not the user's photos


def _is_clutter(folder: Path) -> bool:
    name = folder.name.casefold()
    return (
        name in CLUTTER_FOLDERS + THUMBNAIL_FOLDERS
        or name.endswith(".lrdata")
        or os.path.exists(folder / OWN_FOLDER_MARK)
    )


def _is_photo(path: Path, developed: set[str]) -> bool:
    ending = path.suffix.casefold()
    if ending in RAW_ENDINGS:  # beside its own JPEG it is a sidecar; alone, it is named with what to do
        return path.stem not in developed
    if ending in PHOTO_ENDINGS or ending in SIDECAR_ENDINGS:
        return ending in PHOTO_ENDINGS
    from index.photos.reading import looks_like_photo

    return looks_like_photo(path)


def find_photos(paths: Iterable[Path], fail: Callable[[Path, str], None]) -> Iterator[Path]:
    """Every photo at or under the paths, in a fixed order. Each folder is entered once, whatever links lead to it."""
    entered: set[Path] = set()
    for root in paths:
        if not root.is_dir():
            yield root
            continue
        walk = os.walk(root, followlinks=True, onerror=lambda error: fail(Path(error.filename), str(error.strerror)))
        for name, folders, names in walk:
            folder = Path(name)
            if (real := folder.resolve()) in entered:
                folders.clear()
                continue
            entered.add(real)
            kept = (folder / name for name in folders if not name.startswith("."))
            # A link to a folder above would draw in everything beside the photos.
            folders[:] = sorted(f.name for f in kept if not _is_clutter(f) and not real.is_relative_to(f.resolve()))
            files = [folder / name for name in sorted(names) if not name.startswith(".")]
            developed = {file.stem for file in files if file.suffix.casefold() in PHOTO_ENDINGS}
            yield from (file for file in files if os.path.isfile(file) and _is_photo(file, developed))
