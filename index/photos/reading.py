"""Any photo file as upright, 8-bit sRGB pixels, at no more resolution than is asked for."""

import contextlib
import io
import math
import warnings
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from index.errors import BadInput
from index.photos.finding import RAW_ENDINGS
from retrieval.arrays import Picture

MOST_PIXELS = 505_000_000  # 500 megapixels, and room for sides that were rounded up
FORMATS = ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "BMP", "GIF", "JPEG2000"]
Source = Path | IO[bytes]

if find_spec("pillow_heif"):
    import pillow_heif

    pillow_heif.register_heif_opener()
    FORMATS.append("HEIF")
Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 2**62, MOST_PIXELS)
warnings.filterwarnings("ignore", module=r"PIL\.")  # about damaged tags; damaged pixels raise

TOO_LARGE = "it has more than 500 megapixels; cut it into parts or scale it down"


def looks_like_photo(path: Path) -> bool:
    with contextlib.suppress(Exception), Image.open(path, formats=FORMATS):
        return True
    return False


def _why_unknown(file: IO[bytes]) -> str:
    file.seek(0)
    start = file.read(12)
    if start[4:] in (b"ftypheic", b"ftypheix", b"ftypmif1") and "HEIF" not in FORMATS:
        return "reading HEIC needs one more package: pip install pillow-heif"
    return "it is not a picture in a known format, or it is damaged" if start else "the file is empty"


@contextlib.contextmanager
def opened(source: Source) -> Iterator[Image.Image]:
    """The picture with only its header read. Whatever goes wrong with it is raised as BadInput."""
    if isinstance(source, Path) and source.suffix.casefold() in RAW_ENDINGS:
        raise BadInput("it is a camera raw file; export it as JPEG or TIFF and index that")
    try:
        with source.open("rb") if isinstance(source, Path) else contextlib.nullcontext(source) as file:
            try:
                image = Image.open(file, formats=FORMATS)
            except UnidentifiedImageError:
                raise BadInput(_why_unknown(file)) from None
            if image.width * image.height > MOST_PIXELS:
                raise BadInput(TOO_LARGE)
            if "equirectangular" in str(image.info.get("xmp", "")):
                raise BadInput("it is a 360° projection; export flat views from it and index those")
            yield image
    except BadInput:
        raise
    except Image.DecompressionBombError:
        raise BadInput(TOO_LARGE) from None
    except Exception as error:  # decoders raise every kind of error on damaged data
        raise BadInput(getattr(error, "strerror", None) or f"it is cut short or damaged ({error})") from error


def _eight_bits(image: Image.Image) -> Image.Image:
    values = np.asarray(image)
    top = float(np.nanmax(values))
    # Scanners put 10, 12 or 14 bits into 16, and floats run to 1 or to 255.
    white = 1.0 if image.mode == "F" and top <= 1 else 2 ** max(8, 2 * math.ceil(math.log2(max(top, 0) + 1) / 2)) - 1
    return Image.fromarray((np.nan_to_num(values * np.float32(255 / white)) + 0.5).clip(0, 255).astype(np.uint8))


def _srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    if profile and b"sRGB" not in profile:
        with contextlib.suppress(ImageCms.PyCMSError):  # a profile that doesn't fit its picture says nothing
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB"
            )
            image = converted or image
    return image.convert("RGB")


def decode(source: Source, pixels: float) -> tuple[Picture, tuple[int, int]]:
    """The photo with between `pixels` and four times as many, or whole if smaller, and its full upright size."""
    with opened(source) as image:
        width, height = stored = image.size
        shrink = math.sqrt(width * height / pixels)
        if shrink >= 2:
            image.draft(None, (math.ceil(width / shrink), math.ceil(height / shrink)))
        drafted = image.size != stored
        turned = drafted and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        profile = image.info.get("icc_profile")
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        size = ((height, width) if turned else stored) if drafted else image.size
        if image.mode.startswith(("I", "F")):
            image = _eight_bits(image)
        elif image.mode in ("P", "PA", "1"):
            image = image.convert("RGBA" if image.has_transparency_data else "RGB")
        if (factor := int(math.sqrt(image.width * image.height / pixels))) >= 2:
            image = image.reduce(factor)
        return np.asarray(_srgb(image, profile)), size
