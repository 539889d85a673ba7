"""Remakes docs/screenshot.png: a search of the demo, with the façades' models beside the hits."""

import argparse
import io
import tempfile
from pathlib import Path

from PIL import Image

import muntin
from benchmarks.browser import opened, served
from muntin import demo

OUTPUT = Path(__file__).parents[1] / "docs" / "screenshot.png"
ARCHED = 1  # the demo's second house has round arches


def remake(output: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        photos = demo.generate(Path(scratch, "photos"))
        with muntin.Library(Path(scratch, "library")) as library:
            library.index(photos)
            library.import_fields(photos[0].with_name(demo.FIELDS_FILE))
            house = next(photo for photo in library.photos() if photo.path == photos[ARCHED])
            session = library.search(min(house.windows, key=lambda window: window.box[1]).id, name="Round arches")
        with served(library.folder) as address, opened(address, color_scheme="light") as page:
            page.goto(f"/sessions/{session.id}")
            page.wait_for_selector(".tile.current")
            for key in ("q", "ArrowRight", "y", "y"):
                page.keyboard.press(key)
            page.mouse.move(0, 0)
            page.wait_for_timeout(1500)
            page.wait_for_load_state("networkidle")
            Image.open(io.BytesIO(page.screenshot())).save(output, optimize=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=OUTPUT)
    remake(parser.parse_args().output)
