import contextlib
import socket

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect, sync_playwright

from benchmarks.browser import FLAGS, find_chromium
from webui.app import create_app
from webui.serving import answering

PATIENCE = 60_000  # milliseconds; only a failing test waits that long


@pytest.fixture
def client(library):
    return create_app(library, jobs=1).test_client()


@pytest.fixture(scope="module")
def reader(demo_library):
    """A client for tests that change nothing."""
    return create_app(demo_library).test_client()


@pytest.fixture(scope="module")
def browser():
    if not (found := find_chromium()):
        pytest.skip("there is no Chromium on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=FLAGS)


class Visitor:
    """One browser profile on one library. It fails its test on a console error or a request to another host."""

    def __init__(self, browser, url):
        self.url, self.complaints, self.expects_refusals = url, [], False
        self.context = browser.new_context(base_url=url, viewport={"width": 1360, "height": 860})
        self.context.set_default_timeout(PATIENCE)
        self.context.on("weberror", lambda error: self.complaints.append(error.error.stack))
        self.context.on("console", self._hear)
        self.context.on("request", self._watch)

    def _hear(self, message):
        refusal = message.text.startswith("Failed to load resource")
        if message.type == "error" and not (refusal and self.expects_refusals):
            self.complaints.append(f"{message.text} at {message.location['url']}")

    def _watch(self, request):
        if not request.url.startswith((self.url, "data:", "blob:")):
            self.complaints.append(f"a request to {request.url}")

    def open(self, path):
        page = self.context.new_page()
        page.goto(path)
        page.wait_for_selector("main[aria-busy=false]")
        return page

    def go(self, page, path):
        """To another view without a reload, as a link does it."""
        page.evaluate(
            "(path) => import(document.querySelector('[href$=\"router.js\"]').href).then(({go}) => go(path))", path
        )
        return page

    def audit(self, page, rules=None):
        """No serious axe finding, and nothing wider than the screen."""
        page.wait_for_selector("main[aria-busy=false]")
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE_SCRIPT)
        options = {"resultTypes": ["violations"], "preload": False} | ({"runOnly": rules} if rules else {})
        found = page.evaluate("(options) => axe.run(options).then((all) => all.violations)", options)
        serious = [one for one in found if one["impact"] in ("serious", "critical")]
        assert [(one["id"], one["nodes"][0]["html"], one["nodes"][0]["failureSummary"]) for one in serious] == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


@pytest.fixture
def visit(browser):
    """Gives a visitor of a library."""
    visitors = []
    with contextlib.ExitStack() as stack:

        def start(library):
            listener = socket.create_server(("127.0.0.1", 0))
            stack.enter_context(answering(create_app(library, jobs=1), listener))
            visitors.append(Visitor(browser, f"http://127.0.0.1:{listener.getsockname()[1]}"))
            stack.callback(visitors[-1].context.close)
            return visitors[-1]

        yield start
    assert [complaint for visitor in visitors for complaint in visitor.complaints] == []


@pytest.fixture
def visitor(visit, library):
    return visit(library)
