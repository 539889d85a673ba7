"""A cache of each photo's preview and window crops, so that pages are quick and outlast an unplugged drive."""

import contextlib
import io
from pathlib import Path

from index.atomic import replacing
from index.describing import crops_of
from index.errors import BadInput, NotFound
from index.findings import Opening
from index.photos.pixels import Pixels
from index.pictures import PREVIEW_NAME, crop_name, from_encoded, members, pack, zipped
from index.store.database import Store
from index.store.files import photo_pixels, readable_path
from index.store.findings import load
from retrieval.arrays import Picture


class Pictures:
    def __init__(self, store: Store) -> None:
        self._store = store

    def _path(self, digest: str) -> Path:
        return self._store.folder / "cache" / "pictures" / digest[:2] / f"{digest}.zip"

    def keep(self, digest: str, packed: bytes) -> None:
        """Add to a photo's pictures."""
        joined = members(self._path(digest)) | members(io.BytesIO(packed))
        self._path(digest).parent.mkdir(parents=True, exist_ok=True)
        with replacing(self._path(digest)) as scratch:
            scratch.write_bytes(zipped(joined))

    def forget(self, digest: str) -> None:
        self._path(digest).unlink(missing_ok=True)

    def _locate(self, photo_id: int) -> tuple[str, tuple[int, int]]:
        with self._store.reading() as connection:
            return photo_pixels(connection, photo_id)

    def _original(self, photo_id: int) -> Pixels | None:
        with self._store.reading() as connection:
            path = readable_path(connection, photo_id, self._store.folder)
        with contextlib.suppress(BadInput):
            return Pixels.read(path) if path else None
        return None

    def _from_preview(self, photo_id: int) -> Pixels | None:
        digest, size = self._locate(photo_id)
        preview = members(self._path(digest), [PREVIEW_NAME]).get(PREVIEW_NAME)
        return Pixels(from_encoded(preview), size) if preview else None

    def pixels(self, photo_id: int, quick: bool = False) -> Pixels:
        """From the photo's file, or from its preview when that is out of reach or `quick` is asked for."""
        found = (
            (self._from_preview(photo_id) if quick else None)
            or self._original(photo_id)
            or self._from_preview(photo_id)
        )
        if found is None:
            raise NotFound(
                f"The file of photo {photo_id} is out of reach. Plug in its drive, or index it where it is now."
            )
        return found

    def crops(self, photo_id: int, openings: list[Opening]) -> list[Picture]:
        """From the photo's file; without it, as they were kept, or else from the preview."""
        if original := self._original(photo_id):
            return crops_of(openings, original)
        kept = members(self._path(self._locate(photo_id)[0]))
        rough = zip(map(crop_name, openings), crops_of(openings, self.pixels(photo_id)), strict=True)
        return [from_encoded(kept[name]) if name in kept else crop for name, crop in rough]

    def _cached(self, photo_id: int, name: str, openings: list[Opening]) -> bytes:
        digest, _ = self._locate(photo_id)
        if cached := members(self._path(digest), [name]):
            return cached[name]
        with self._store.reading() as connection:
            openings = openings + load(connection, photo_id).openings
        packed = pack(openings, self.crops(photo_id, openings), self.pixels(photo_id))
        with contextlib.suppress(OSError):  # a read-only library still shows its pictures
            self.keep(digest, packed)
        return members(io.BytesIO(packed), [name])[name]

    def preview(self, photo_id: int) -> bytes:
        return self._cached(photo_id, PREVIEW_NAME, [])

    def crop(self, photo_id: int, opening: Opening) -> bytes:
        return self._cached(photo_id, crop_name(opening), [opening])
