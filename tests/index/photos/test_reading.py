import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms

from index.errors import BadInput
from index.photos.exif import read_tags
from index.photos.pixels import Pixels
from index.photos.reading import decode

# What a camera stores for each orientation, from the EXIF standard's table of where row 0 and column 0 lie.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: a[::-1, ::-1],
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: a[::-1, ::-1].swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


@pytest.fixture(scope="module")
def picture():
    return cv2.resize(np.random.default_rng(0).integers(40, 216, (4, 6, 3), np.uint8), (192, 128))


def saved(image, kind, **options):
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(file, kind, **options)
    return io.BytesIO(file.getvalue())


def error(found, expected):
    return np.abs(cv2.resize(found, expected.shape[1::-1]).astype(int) - expected).mean()


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("pixels", [1e6, 1500])
def test_every_orientation_comes_out_upright(picture, kind, orientation, pixels):
    exif = Image.Exif()
    exif[0x0112] = orientation
    found, size = decode(saved(STORED[orientation](picture), kind, exif=exif), pixels)
    assert size == (192, 128)
    assert error(found, picture) < 5


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        ("BMP", "RGB"),
        ("JPEG2000", "RGB"),
        ("HEIF", "RGB"),
        ("JPEG", "CMYK"),
        ("TIFF", "CMYK"),
        ("TIFF", "LAB"),
        ("PNG", "RGBA"),
        ("PNG", "P"),
        ("GIF", "P"),
    ],
)
def test_formats_and_modes_give_the_same_colours(picture, kind, mode):
    image = Image.fromarray(picture)
    assert error(decode(saved(image.quantize() if mode == "P" else image.convert(mode), kind), 1e6)[0], picture) < 5


@pytest.mark.parametrize(
    ("dtype", "white"), [("<u2", 65535), (">u2", 65535), ("<u2", 4095), ("<f4", 1), ("<i4", 65535)]
)
def test_deep_scans_keep_their_tones(picture, dtype, white):
    scan = (picture[..., 0] / 255 * white).astype(dtype)
    assert error(decode(saved(scan, "TIFF"), 1e6)[0][..., 0], picture[..., 0]) < 1


def test_what_is_transparent_is_white(picture):
    assert (decode(saved(np.dstack([picture, 0 * picture[..., 0]]), "PNG"), 1e6)[0] == 255).all()


def test_a_colour_profile_is_applied(picture):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    assert error(decode(saved(picture[..., ::-1], "PNG", icc_profile=swapped), 1e6)[0], picture) < 1


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "BMP", "JPEG2000", "HEIF"])
def test_half_a_file_is_refused(picture, kind):
    data = saved(picture, kind).getvalue()
    with pytest.raises(BadInput, match="damaged"):
        decode(io.BytesIO(data[: len(data) // 2]), 1e6)


@pytest.mark.parametrize("side", [23_000, 100_000])
def test_a_claim_of_too_many_pixels_is_refused(picture, side):
    data = bytearray(saved(picture, "PNG").getvalue())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(BadInput, match="500 megapixels"):
        decode(io.BytesIO(data), 1e6)


def test_raw_files_and_spheres_say_what_to_do(picture, tmp_path):
    (tmp_path / "a.NEF").write_bytes(saved(picture, "TIFF").getvalue())
    with pytest.raises(BadInput, match="export it as JPEG"):
        decode(tmp_path / "a.NEF", 1e6)
    with pytest.raises(BadInput, match="export flat views"):
        decode(saved(picture, "JPEG", xmp=b'<x GPano:ProjectionType="equirectangular"/>'), 1e6)


def test_tags_give_date_place_and_focal_length(picture):
    exif = Image.Exif()
    exif[0x8769] = {0x9003: "1998:07:14 09:30:00", 0xA405: 36}
    exif[0x8825] = {1: "S", 2: (33.0, 51.0, 36.0), 3: "W", 4: (70.0, 30.0, 0.0)}
    tags = read_tags(saved(picture, "JPEG", exif=exif))
    assert tags.file_date == "1998-07-14T09:30:00"
    assert (tags.camera_latitude, tags.camera_longitude, tags.focal) == pytest.approx((-33.86, -70.5, 192), rel=1e-3)


def test_placeholder_tags_are_empty(picture):
    exif = Image.Exif()
    exif[0x8769] = {0x9003: "0000:00:00 00:00:00", 0xA405: 0}
    exif[0x8825] = {1: "N", 2: (0.0, 0.0, 0.0), 3: "E", 4: (0.0, 0.0, 0.0)}
    assert set(vars(read_tags(saved(picture, "JPEG", exif=exif))).values()) == {None}


def test_small_windows_are_cut_from_the_full_resolution():
    bars = np.full((3000, 4000), 255, np.uint8)
    bars[:, ::2] = 0
    quad = np.array([[[100, 100], [140, 100], [140, 140], [100, 140.0]]])
    assert Pixels.read(saved(bars, "JPEG", quality=95)).crops(quad, [None])[0].std() > 100
