"""How quick the pages are in real Chromium: each page's first screen, and rounds labelled from the keyboard.

A time is the browser's own, from the navigation or the key until the frame in which every picture on screen has loaded.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page

import muntin
from benchmarks.browser import opened, served
from benchmarks.figure import Figure, at_most, show

LABELS = 40
SETTLE = 15  # seconds for the server to warm up, as it does while a user turns to the browser
PACE = 150  # milliseconds between labels, quicker than anyone can judge a window

ON_SCREEN = """
const onScreen = (element) => {
  const { top, bottom, width } = element.getBoundingClientRect();
  return width > 0 && bottom > 0 && top < innerHeight;
};
const fetched = (url) => url && (url.startsWith("data:") || performance.getEntriesByName(location.origin + url).length);
const loaded = (picture) => (picture.tagName === "IMG" ? picture.complete : fetched(picture.getAttribute("href")));
window.whenShown = (ready, pictures) => new Promise((resolve) => {
  const look = () => {
    const shown = ready() && [...document.querySelectorAll(pictures)].filter(onScreen).every(loaded);
    if (shown) setTimeout(() => resolve(performance.now()));  // after this frame is painted
    else requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
});
performance.setResourceTimingBufferSize(10000);
window.firstScreen = whenShown(() => document.querySelector("main[aria-busy=false]"), "main img, main image");
addEventListener("keydown", ({ key, timeStamp }) => {
  if (key !== "Enter") return;
  const round = () => document.querySelector(".board").dataset.round;
  const before = round();
  window.nextRound = whenShown(() => round() !== before, ".board img").then((now) => now - timeStamp);
}, true);
"""


def first_screen(page: Page, path: str, cached: bool = True) -> float:
    if not cached:
        page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.goto(path, wait_until="commit")
    taken = page.evaluate("firstScreen")
    if page.title().startswith("Error"):
        raise SystemExit(f"{path}: {page.inner_text('main')}")
    page.wait_for_load_state("networkidle")
    return taken


def label_rounds(page: Page, library: muntin.Library, session_id: int) -> tuple[float, list[float]]:
    """Keys for each label, and each round's time. Enter follows the last label at once, so nothing is fetched ahead."""
    session, keys, rounds = library.session(session_id), 0, []
    first_screen(page, f"/sessions/{session_id}")
    while len(session.labels) <= LABELS:
        if not (asked := page.locator(".questions .tile").count()):
            raise SystemExit(f"The library has too few windows for {LABELS} labels.")
        for place in range(asked):
            page.wait_for_timeout(PACE)
            page.keyboard.press("n" if place % 3 else "y")
        page.keyboard.press("Enter")
        rounds.append(page.evaluate("nextRound"))
        keys += asked + 1
    return keys / (len(session.labels) - 1), rounds


def time_pages(folder: Path) -> list[Figure]:
    with muntin.Library(folder) as library, served(folder) as address, opened(address) as page:
        facades = library.facades(window_count=(8, None))
        facade = facades[len(facades) // 2]
        session = library.search(library.windows(facade_id=facade.id)[0].id)
        own = f"/sessions/{session.id}"
        paths = ["/", "/?sort=-window_count", "/photos", f"/facades/{facade.id}", f"/photos/{facade.photo_id}"]
        paths += ["/types", "/types/1", "/sessions", own, f"{own}/matches", f"{own}/check", f"{own}/labels"]
        paths += ["/ask", "/add"]
        try:
            page.add_init_script(ON_SCREEN)
            time.sleep(SETTLE)
            keys, rounds = label_rounds(page, library, session.id)
            session.check()
            # Each page is new to the server and to the browser, which has only the scripts. Then it has nothing.
            loads = {path: first_screen(page, path) for path in paths}
            bare = [first_screen(page, path, cached=False) for path in paths]
        finally:
            session.delete()
    return [
        at_most("keys for each of 40 labels", keys, 2),
        at_most("next round on screen, median ms", round(statistics.median(rounds)), 200),
        at_most("next round on screen, worst ms", round(max(rounds)), 200),
        *(at_most(f"first screen of {path}, ms", round(ms), 500) for path, ms in loads.items()),
        at_most("first screen with an empty browser cache, median ms", round(statistics.median(bare)), 500),
        at_most("first screen with an empty browser cache, worst ms", round(max(bare)), 500),
    ]


def measure(data: Path) -> list[Figure]:
    """On a new library of every photo under `data`."""
    with tempfile.TemporaryDirectory() as folder:
        with muntin.Library(folder) as library:
            library.index(sorted(data.glob("*/images")))
        return time_pages(Path(folder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--data", type=Path, help="the folder of the labelled sets, which are all indexed first")
    source.add_argument("--library", type=Path, help="a library that is indexed already")
    arguments = parser.parse_args()
    show(time_pages(arguments.library) if arguments.library else measure(arguments.data))
