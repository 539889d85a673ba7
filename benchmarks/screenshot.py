"""Remakes docs/screenshot.png: a search of the demo for round arches, with the façades' models beside the hits."""

import argparse
import io
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

from PIL import Image
from playwright.sync_api import Page

import muntin
from benchmarks.browser import opened, served
from index.geometry import bounds, iou
from index.records import Window
from muntin import demo

OUTPUT = Path(__file__).parents[1] / "docs" / "screenshot.png"
ROUNDS = 1  # answered in full
BEGUN = 4  # questions answered in the round that is shown


def generate(folder: Path) -> dict[Path, demo.Drawn]:
    """The demo's photos, each with what was drawn on it."""
    drawings, draw = [], demo.draw_facade

    def noted(*arguments: Any) -> demo.Drawn:
        drawings.append(draw(*arguments))
        return drawings[-1]

    with mock.patch.object(demo, "draw_facade", noted):
        return dict(zip(demo.generate(folder), drawings, strict=True))


def is_arched(window: Window, photos: dict[Path, demo.Drawn]) -> bool:
    drawn = photos[window.photo]
    closeness = iou(bounds(window.opening.quad[None]), bounds(drawn.quads))[0]
    return closeness.max() > 0.3 and drawn.styles[closeness.argmax()].arched


def answer(page: Page, library: muntin.Library, photos: dict[Path, demo.Drawn], count: int | None = None) -> None:
    for tile in page.locator(".questions .tile").all()[:count]:
        window = library.window(int(tile.get_attribute("data-id") or 0))
        page.keyboard.press("y" if is_arched(window, photos) else "n")


def remake(output: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, muntin.Library(Path(scratch, "library")) as library:
        photos = generate(Path(scratch, "photos"))
        library.index(photos)
        library.import_fields(Path(scratch, "photos", demo.FIELDS_FILE))
        example = next(window for window in library.windows() if is_arched(window, photos))
        session = library.search(example.id, name="Round arches")
        with served(library.folder) as address, opened(address, color_scheme="light") as page:
            page.goto(f"/sessions/{session.id}")
            for number in range(1, ROUNDS + 1):
                page.wait_for_selector(f".board[data-round='{number}']")
                answer(page, library, photos)
                page.keyboard.press("Enter")
            page.wait_for_selector(f".board[data-round='{ROUNDS + 1}']")
            answer(page, library, photos, BEGUN)
            page.wait_for_selector(".focus image[href]")
            page.wait_for_timeout(1500)  # for that picture, and for the labels to be stored
            Image.open(io.BytesIO(page.screenshot())).save(output, optimize=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=OUTPUT)
    remake(parser.parse_args().output)
