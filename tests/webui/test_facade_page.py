"""Looking at a façade and correcting it, in a real browser."""

from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from index.editing import edit
from index.findings import Findings

TO_SCREEN = """([x, y]) => {
  const point = new DOMPoint(x, y).matrixTransform(document.querySelector(".canvas > g").getScreenCTM());
  return [point.x, point.y];
}"""


@pytest.fixture
def facade(library):
    return max(library.facades(), key=lambda one: one.window_count)


@pytest.fixture
def page(visitor, facade):
    return visitor.open(f"/facades/{facade.id}")


def drag(page, start, end):
    """Between two points of the picture's own pixels."""
    page.mouse.move(*page.evaluate(TO_SCREEN, list(start)))
    page.mouse.down()
    page.mouse.move(*page.evaluate(TO_SCREEN, list(end)), steps=3)
    page.mouse.up()


def stored(page):
    expect(page.locator(".workbench.saving")).to_have_count(0)


def outline(page, window):
    return page.locator(f"[data-window='{window.id}']")


def fact(page, name):
    return page.locator(".facts div").filter(has=page.get_by_text(name, exact=True)).locator("dd")


def top_row(facade):
    highest = min(facade.box_of(window)[1] for window in facade.windows)
    row = [window for window in facade.windows if facade.box_of(window)[1] < highest + facade.box_of(window)[3] / 2]
    return sorted(row, key=lambda window: facade.box_of(window)[0])


def test_zoom_pan_layers_and_the_tree(visitor, page, facade):
    shape = outline(page, facade.windows[0])
    fitted = shape.bounding_box()
    page.keyboard.press("+")
    zoomed = shape.bounding_box()
    assert zoomed["width"] == pytest.approx(1.5 * fitted["width"], rel=0.05)
    page.mouse.move(500, 400)
    page.mouse.down()
    page.mouse.move(560, 400, steps=2)
    page.mouse.up()
    assert shape.bounding_box()["x"] == pytest.approx(zoomed["x"] + 60, abs=1)
    page.keyboard.press("0")
    assert shape.bounding_box() == pytest.approx(fitted, abs=0.5)

    for name in ("tree", "profiles", "similarity", "cascade", "likelihood", "network"):
        page.get_by_label("Map", exact=True).select_option(name)
        expect(page.locator(f".canvas image[href*='/maps/{name}.png']")).to_have_count(1)
        expect(page.locator(".waiting")).to_be_hidden()
    visitor.audit(page)
    page.get_by_role("button", name="Model").click()
    page.reload()
    expect(page.locator(".canvas .model")).to_be_visible()

    page.get_by_role("button", name="Photo", exact=True).click()
    page.get_by_role("treeitem").first.hover()
    lit = page.locator(".canvas .lit")
    corners = [[float(value) for value in point.split(",")] for point in lit.get_attribute("points").split()]
    assert np.array(corners) == pytest.approx(np.array(facade.corners), abs=0.1)
    node = facade.model.to_json()["children"][0]
    page.get_by_role("treeitem").first.focus()
    page.keyboard.press("ArrowDown")
    expect(lit).to_have_count(len(node["regions"]))


def test_move_resize_delete_a_row_and_undo(page, library, facade):
    row = top_row(facade)
    x, y, width, height = facade.box_of(row[0])

    def box(window):
        return library.facade(facade.id).box_of(library.window(window.id))

    outline(page, row[0]).click()
    drag(page, (x + width / 2, y + height / 2), (x + width / 2 + 12, y + height / 2))
    stored(page)
    assert box(row[0]) == pytest.approx((x + 12, y, width, height), abs=1.5)

    page.get_by_role("button", name="Row").click()
    drag(page, (x + 12 + width / 2, y + height), (x + 12 + width / 2, y + height + 15))
    stored(page)
    assert [box(window)[3] for window in row] == pytest.approx([height + 15] * len(row), abs=1.5)

    page.keyboard.press("Delete")
    expect(fact(page, "Windows")).to_have_text(str(facade.window_count - len(row)))
    expect(fact(page, "Floors")).to_contain_text(str(facade.floors - 1))
    hits = library.search(facade.windows[0].id).ranking(None)
    assert not {window.id for window in row} & {hit.id for hit in hits}

    for _ in range(3):
        page.keyboard.press("u")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert box(row[0]) == pytest.approx((x, y, width, height), abs=0.01)
    assert library.facade(facade.id).window_count == facade.window_count

    page.get_by_role("button", name="Select").click()
    for key in ("]", "ArrowDown", "ArrowDown", "ArrowDown", "Escape"):
        page.keyboard.press(key)
    stored(page)
    assert box(row[0])[1] > y + 2


def test_draw_one_missed_window_and_accept_the_rest_with_a_key(visitor, library, facade):
    row = top_row(facade)
    library.correct(facade.photo_id).delete(row[0].id, "row")
    page = visitor.open(f"/facades/{facade.id}")
    x, y, width, height = facade.box_of(row[1])
    page.keyboard.press("d")
    drag(page, (x, y), (x + width, y + height))
    expect(page.locator(".proposal")).to_have_count(len(row) - 1)
    visitor.audit(page)
    page.locator(".proposal").first.click()
    page.keyboard.press("a")
    expect(fact(page, "Windows")).to_have_text(str(facade.window_count - 1))
    assert (
        len({window.id for window in row} & {window.id for window in library.facade(facade.id).windows}) == len(row) - 1
    )


def test_corners_and_a_known_length(page, library, facade):
    page.keyboard.press("c")
    corner = np.array(facade.corners[0])
    drag(page, corner, corner + 25)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Head-on")).to_have_attribute("aria-pressed", "true")
    facade = library.facade(facade.id)
    assert facade.corners[0] == pytest.approx(corner + 25, abs=2)

    page.get_by_role("button", name="Measure").click()
    width, height = facade.size
    drag(page, (width / 4, height / 2), (3 * width / 4, height / 2))
    page.keyboard.type("10")
    page.keyboard.press("Enter")
    expect(fact(page, "Width")).to_contain_text(" m")
    assert library.facade(facade.id).width_metres == pytest.approx(20, rel=0.02)


def test_hidden_windows_are_dashed_and_cut_floors_read_at_least(visitor, library, facade):
    hidden, plain = facade.windows[:2]

    def behind_a_tree(findings):
        shop = {"shop": facade.wall.in_photo(np.array([10, facade.size[1] - 60, 200, facade.size[1] - 10]))}
        walls = [replace(wall, cut=("top",), fittings=shop) for wall in findings.walls]
        return Findings(walls, [replace(o, state="hidden") if o.id == hidden.id else o for o in findings.openings])

    edit(library, facade.photo_id, behind_a_tree)
    page = visitor.open(f"/facades/{facade.id}")
    expect(outline(page, hidden)).not_to_have_css("stroke-dasharray", "none")
    expect(outline(page, plain)).to_have_css("stroke-dasharray", "none")
    expect(page.locator(".legend li")).to_have_text(["window", "hidden", "shop"])
    expect(page.locator(".fitting.shop")).to_have_count(1)
    expect(fact(page, "Floors")).to_contain_text("at least")
    expect(fact(page, "Window-to-wall")).to_contain_text("of the part shown")


def test_a_photo_is_removed_only_after_a_warning(page, library, facade):
    page.get_by_role("button", name="Remove this photo").click()
    page.get_by_role("button", name="Keep it").click()
    assert len(library.photos()) == 8
    page.get_by_role("button", name="Remove this photo").click()
    page.get_by_role("button", name="Remove", exact=True).click()
    expect(page.locator(".card")).to_have_count(7)
    assert facade.photo_id not in [photo.id for photo in library.photos()]
