"""What a photo's tags say. They give the file's date and the camera's place, not the building's."""

import contextlib
import math
from dataclasses import dataclass
from datetime import datetime

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from index.photos.reading import Source, opened

FULL_FRAME_DIAGONAL = 43.27  # mm
DAMAGED_TAG = (KeyError, IndexError, TypeError, ValueError, ZeroDivisionError, OSError, SyntaxError)


@dataclass(frozen=True)
class Tags:
    file_date: str | None = None  # ISO 8601, in the camera's own time
    camera_latitude: float | None = None
    camera_longitude: float | None = None
    focal: float | None = None  # in the photo's pixels


def _date(exif: Image.Exif) -> str | None:
    for text in (exif.get_ifd(IFD.Exif).get(Base.DateTimeOriginal), exif.get(Base.DateTime)):
        with contextlib.suppress(ValueError):
            return datetime.strptime(str(text)[:19].replace("-", ":"), "%Y:%m:%d %H:%M:%S").isoformat()
    return None


def _place(exif: Image.Exif) -> tuple[float, float] | tuple[None, None]:
    gps = exif.get_ifd(IFD.GPSInfo)
    latitude, longitude = (
        sum(float(part) / 60**power for power, part in enumerate(gps[value])) * (-1 if gps[side][0] in "SW" else 1)
        for value, side in ((GPS.GPSLatitude, GPS.GPSLatitudeRef), (GPS.GPSLongitude, GPS.GPSLongitudeRef))
    )
    has_fix = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)  # no fix is written as 0, 0
    return (latitude, longitude) if has_fix else (None, None)


def read_tags(source: Source) -> Tags:
    date = focal = None
    place: tuple[float, float] | tuple[None, None] = None, None
    with opened(source) as image:
        with contextlib.suppress(*DAMAGED_TAG):
            date = _date(image.getexif())
        with contextlib.suppress(*DAMAGED_TAG):
            place = _place(image.getexif())
        with contextlib.suppress(*DAMAGED_TAG):
            millimetres = float(image.getexif().get_ifd(IFD.Exif)[Base.FocalLengthIn35mmFilm])
            focal = millimetres / FULL_FRAME_DIAGONAL * math.hypot(*image.size) if millimetres >= 8 else None
    return Tags(date, place[0], place[1], focal)
