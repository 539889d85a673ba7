"""The pictures that muntin makes of a photo: its preview, its crops and its façades seen head-on."""

import contextlib
import hashlib
import io
import zipfile
from pathlib import Path

import cv2
import numpy as np

from index.findings import Opening, Wall
from index.geometry import scaling
from index.photos.pixels import Pixels
from retrieval.arrays import Picture
from retrieval.crops import warp

PREVIEW = 1280 * 960, 8192  # its most pixels and its longest side
PREVIEW_NAME = "preview.jpg"


def to_jpeg(picture: Picture, quality: int = 88) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality])[
        1
    ].tobytes()


def to_png(picture: Picture) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()


def from_encoded(data: bytes) -> Picture:
    return np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB))


def crop_name(opening: Opening) -> str:
    return (
        hashlib.sha256(opening.quad.astype("<f8").tobytes() + repr(opening.aspect).encode()).hexdigest()[:16] + ".jpg"
    )


def zipped(contents: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in contents.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return packed.getvalue()


def members(archive: Path | io.BytesIO, names: list[str] | None = None) -> dict[str, bytes]:
    """A missing or damaged archive has none."""
    with contextlib.suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist() if names is None or name in names}
    return {}


def pack(openings: list[Opening], crops: list[Picture], pixels: Pixels | None = None) -> bytes:
    """One archive of these crops and, given its pixels, the photo's preview."""
    jpegs = {crop_name(opening): to_jpeg(crop) for opening, crop in zip(openings, crops, strict=True)}
    return zipped(jpegs | ({PREVIEW_NAME: to_jpeg(pixels.fitted(*PREVIEW), 80)} if pixels else {}))


def wall_view(pixels: Pixels, wall: Wall, longest: float) -> Picture:
    """The façade seen head-on, with its longer side that many pixels."""
    zoom = min(longest, 16_000) / max(wall.size)
    size = max(round(wall.size[0] * zoom), 1), max(round(wall.size[1] * zoom), 1)
    sides = np.linalg.norm(wall.outline - np.roll(wall.outline, 1, 0), axis=1)
    picture = pixels.scaled(min(1, 1.3 * max(size) / sides.max(), 32_000 / max(pixels.size)))
    to_photo = scaling(*np.divide(pixels.size, picture.shape[1::-1]))
    view = warp(picture, scaling(*np.divide(size, wall.size)) @ wall.homography @ to_photo, size)
    frame = np.pad(np.ones((512, 512), np.uint8), 1)  # what lies beyond the photo is grey, not streaks
    to_frame = scaling(*np.divide(pixels.size, 512)) @ np.array([[1, 0, -1], [0, 1, -1], [0, 0, 1]])
    view[warp(frame, scaling(*np.divide(size, wall.size)) @ wall.homography @ to_frame, size) == 0] = 128
    return view
