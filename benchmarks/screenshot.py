"""Remakes docs/screenshot.png: a search of the demo for round arches, with the façades' models beside the hits."""

import argparse
import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

import muntin
from benchmarks.browser import opened, served
from index.records import Window
from muntin import demo

OUTPUT = Path(__file__).parents[1] / "docs" / "screenshot.png"
ROUNDS = 2  # answered in full
BEGUN = 3  # questions answered in the round that is shown


def key_for(window: Window, photos: list[Path]) -> str:
    """What a person who seeks arches would press. A ground floor may be of any style, so it is passed over."""
    lowest = max(other.box[1] for other in window.facade.windows) if window.facade else 0
    if window.box[1] + window.box[3] > lowest:
        return "ArrowRight"
    return "y" if demo.STYLES[photos.index(window.photo) % len(demo.STYLES)].arched else "n"


def answer(page: Page, library: muntin.Library, photos: list[Path], count: int | None = None) -> None:
    for tile in page.locator(".questions .tile").all()[:count]:
        page.keyboard.press(key_for(library.window(int(tile.get_attribute("data-id") or 0)), photos))


def remake(output: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, muntin.Library(Path(scratch, "library")) as library:
        photos = demo.generate(Path(scratch, "photos"))
        library.index(photos)
        library.import_fields(photos[0].with_name(demo.FIELDS_FILE))
        example = next(window for window in library.windows() if key_for(window, photos) == "y")
        session = library.search(example.id, name="Round arches")
        with served(library.folder) as address, opened(address, color_scheme="light") as page:
            page.goto(f"/sessions/{session.id}")
            for number in range(1, ROUNDS + 1):
                page.wait_for_selector(f".board[data-round='{number}']")
                answer(page, library, photos)
                page.keyboard.press("Enter")
            page.wait_for_selector(f".board[data-round='{ROUNDS + 1}']")
            answer(page, library, photos, BEGUN)
            page.keyboard.press("q")
            page.keyboard.press("ArrowRight")
            page.wait_for_selector(".focus image[href]")
            page.wait_for_timeout(1500)  # for that picture, and for the labels to be stored
            Image.open(io.BytesIO(page.screenshot())).save(output, optimize=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=OUTPUT)
    remake(parser.parse_args().output)
