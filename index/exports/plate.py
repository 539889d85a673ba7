"""A session's matches as captioned A4 plates at 300 dpi."""

import contextlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image, ImageDraw, ImageFont, ImageOps

from index.errors import BadInput
from index.exports.pictures import sharpest
from index.store.database import batches
from index.store.paths import printable

if TYPE_CHECKING:
    from index.library import Library
    from index.search.session import Session

DPI = 300
PAGE, MARGIN, GAP = (2480, 3508), 200, 50
COLUMNS, ROWS = 5, 5
HEADING, CAPTION, LINE = 170, 125, 36  # heights in pixels
MOST_MATCHES = 2500
# With most alphabets, on macOS, Linux and Windows. Pillow's own font has only Latin letters.
FONTS = ("Arial Unicode.ttf", "DejaVuSans.ttf", "NotoSans-Regular.ttf", "segoeui.ttf", "arial.ttf")


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in FONTS:
        with contextlib.suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)


def _write(page: Image.Image, place: tuple[int, int], text: str, size: int, width: int, shade: int = 0) -> None:
    text = " ".join(printable(text).split())[:200]
    while _font(size).getlength(text) > width:
        text = text[:-2] + "…"
    ImageDraw.Draw(page).text(place, text, (shade,) * 3, _font(size))


def plate(library: Library, session: Session, path: Path) -> None:
    found = session.matches()
    if not 0 < len(found) <= MOST_MATCHES:
        raise BadInput(
            f"Plates hold from 1 to {MOST_MATCHES} matches, and this search has {len(found)}. Narrow it, or save a ZIP."
        )
    confirmed, inner = set(found.confirmed_ids), PAGE[0] - 2 * MARGIN
    width = (inner + GAP) // COLUMNS - GAP
    height = (PAGE[1] - 2 * MARGIN - HEADING) // ROWS - CAPTION - GAP // 2
    title, pages = session.name or f"Matching {session.subject}", -(-len(found) // (COLUMNS * ROWS))
    for number, batch in enumerate(batches(enumerate(sharpest(library, found), 1), COLUMNS * ROWS), 1):
        page = Image.new("RGB", PAGE, "white")
        _write(page, (MARGIN, MARGIN), title, 64, inner)
        key = f"Plate {number} of {pages}" + (
            ". An asterisk marks a match that is predicted, not confirmed." if found.predicted_ids else ""
        )
        _write(page, (MARGIN, MARGIN + 85), key, 32, inner, 90)
        for place, (count, (item, picture)) in enumerate(batch):
            x = MARGIN + place % COLUMNS * (width + GAP)
            y = MARGIN + HEADING + place // COLUMNS * (height + CAPTION + GAP // 2)
            fitted = ImageOps.contain(Image.fromarray(picture), (width, height), Image.Resampling.LANCZOS)
            page.paste(fitted, (x, y + height - fitted.height))
            values = list(library.photo(item.photo_id).fields.values())
            lines = (
                f"{count}{'' if item.id in confirmed else '*'}  {item.photo.stem}",
                ", ".join(values[:1]),
                ", ".join(values[1:]),
            )
            for row, line in enumerate(lines):
                _write(page, (x, y + height + 12 + row * LINE), line, 28, width, 90 if row else 0)
        page.save(path, "PDF", resolution=DPI, quality=95, subsampling=0, append=number > 1, title=title)
