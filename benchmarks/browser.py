"""A running `muntin serve`, and a real browser to look at it."""

import contextlib
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, BROWSERS)), None)


@contextlib.contextmanager
def served(library: Path) -> Iterator[str]:
    """The address of a server in a process of its own."""
    command = [sys.executable, "-m", "muntin", "serve", "--library", str(library), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            said = []
            for line in server.stdout or ():
                if address := re.search(r"http://[\d.:]+", line):
                    yield address[0]
                    return
                said.append(line)
            raise SystemExit("".join(said))
        finally:
            server.terminate()


@contextlib.contextmanager
def opened(address: str, **options: Any) -> Iterator[Page]:
    if (chromium := find_chromium()) is None:
        raise SystemExit("This needs Chromium on PATH.")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=FLAGS) as browser:
        page = browser.new_page(base_url=address, viewport={"width": 1440, "height": 900}, **options)
        page.set_default_timeout(120_000)
        yield page
