"""Adding and browsing, in a real browser."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

import muntin
from webui.api import browsing

MARKUP = "<img src=x onerror=alert(1)>"
RULES_OF_LOOKS = [
    "color-contrast",
    "button-name",
    "link-name",
    "scrollable-region-focusable",
]  # axe's, that CSS decides


def drop(page, path):
    """As the desktop does it. Playwright's own drags carry no folders."""
    devtools, data = page.context.new_cdp_session(page), {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": data})


def test_from_an_empty_library_to_a_gallery(visit, tmp_path, demo_photos):
    first, second, third = sorted(demo_photos.glob("*.jpg"))[:3]
    folder = tmp_path / "Old town"
    (folder / "north").mkdir(parents=True)
    (tmp_path / "Harbour").mkdir()
    shutil.copy(third, tmp_path / "Harbour")
    shutil.copy(first, folder)
    shutil.copy(second, folder / "north")
    (folder / "broken.jpg").write_text("not a photo")
    (folder / "notes.txt").write_text("nor this")
    (folder / "fields.csv").write_text(f'photo,architect,area\n{first.name},Loos,"1,234"\n')
    with muntin.Library(tmp_path / "new") as library:
        visitor = visit(library)
        visitor.expects_refusals = True
        page = visitor.open("/")
        expect(page.get_by_role("heading", level=1)).to_contain_text("Begin with some photos")
        visitor.audit(page)
        for section, says in (("Types", "No windows yet"), ("Searches", "No searches yet"), ("Photos", "Begin with")):
            page.get_by_role("link", name=section, exact=True).click()
            expect(page.locator("main")).to_contain_text(says)

        drop(page, folder)
        expect(page.get_by_role("heading", name="2 photos indexed")).to_be_visible()
        expect(page.locator(".problems")).to_contain_text("Old town/broken.jpg: it is not a picture")
        expect(page.locator(".panel")).to_contain_text("1 other file passed over")
        expect(page.locator(".notice")).to_contain_text("fields set on 1 photo")
        expect(page.locator(".notice")).to_contain_text("1,234 in area was taken as text")
        visitor.audit(page)

        page.get_by_role("link", name="Browse the façades").click()
        expect(page.locator(".card").filter(has_text="Loos")).to_contain_text(first.name)
        page.get_by_role("link", name="Add & export").click()
        page.locator("input[webkitdirectory]").set_input_files(tmp_path / "Harbour")
        expect(page.locator(".heading")).to_contain_text("3 photos")
        assert {photo.path.parent.name for photo in library.photos()} == {"Old town", "north", "Harbour"}


def test_search_works_during_indexing_which_can_be_stopped(visitor, library, demo_photos, monkeypatch):
    def until_stopped(paths, *, stop, **options):
        stop.wait(120)

    real = library.index
    monkeypatch.setattr(library, "index", until_stopped)
    page = visitor.open("/add")
    page.locator("input[multiple]").set_input_files(min(demo_photos.glob("*.jpg")))
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.get_by_role("link", name="Photos", exact=True).click()
    page.locator(".card .outline.window").first.click()
    expect(page.locator(".questions .tile")).to_have_count(8)
    page.get_by_role("link", name="Indexing 0 of 1").click()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("heading", name="Stopped after 0 photos")).to_be_visible()
    monkeypatch.setattr(library, "index", real)
    page.get_by_role("button", name="Resume").click()
    expect(page.locator(".panel")).to_contain_text("1 already in the library")


def test_filter_sort_step_export_and_go_back(visitor, library):
    def names(facades):
        return [facade.photo.name for facade in facades]

    page = visitor.open("/")
    cards = page.locator(".card strong")
    expect(page.locator(".card svg.model")).to_have_count(len(library.facades()))
    page.get_by_role("button", name="Filter").click()
    page.get_by_label("Floors from").fill("4")
    page.get_by_label("Year to").fill("1900")
    visitor.audit(page)
    page.get_by_role("button", name="Apply").click()
    wanted = [one for one in library.facades() if one.floors >= 4 and int(one.fields["year"]) <= 1900]
    expect(cards).to_have_text(names(wanted))
    page.get_by_label("Sort").select_option(label="Most windows")
    expect(cards).to_have_text(names(sorted(wanted, key=lambda one: (-one.window_count, -one.id))))

    first, second = cards.all_inner_texts()[:2]
    cards.first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(first)
    page.keyboard.press("n")
    expect(page.get_by_role("heading", level=1)).to_have_text(second)
    page.go_back()

    page.get_by_role("button", name="Export").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="COCO").click()
    assert len(json.loads(saved.value.path().read_text())["images"]) == len({one.photo_id for one in wanted})
    page.go_back()
    expect(cards).to_have_text(names(wanted))
    page.go_back()
    expect(cards).to_have_text(names(library.facades()))
    visitor.go(page, "/?floors=99").get_by_role("button", name="Clear the filters").click()
    expect(cards).to_have_count(len(library.facades()))


def test_types_lead_to_counts_and_to_a_search_by_several(visitor, library):
    page = visitor.open("/types")
    expect(page.locator(".type")).to_have_count(len(library.types()))
    page.get_by_label("Count against a field").select_option("district")
    harbour = page.get_by_role("row").filter(has_text="Harbour")
    expect(harbour.locator(".total")).to_have_text(str(len(library.windows(fields={"district": "Harbour"}))))
    visitor.audit(page)
    page.get_by_role("link", name="Type 2", exact=True).click()
    for place in (0, 2):
        page.locator(".member").nth(place).click()
    page.get_by_role("button", name="Search by 2 windows").click()
    expect(page.locator(".tag")).to_have_count(2)
    assert library.sessions()[0].examples == library.types()[1].ids[[0, 2]].tolist()


def test_names_and_fields_stay_text(visitor, library, tmp_path):
    photo = library.photos()[0]
    (tmp_path / "odd.csv").write_text(f"photo,{MARKUP}\n{photo.path.name},{MARKUP}\nnobody.jpg,1\n")
    page = visitor.open("/add")
    page.locator("input[accept]").set_input_files(tmp_path / "odd.csv")
    expect(page.locator(".problems").last).to_contain_text("Line 3: 'nobody.jpg' matches no photo")
    session = library.search(photo.windows[0].id, name=MARKUP)
    for path in ("/", f"/photos/{photo.id}", "/sessions", f"/sessions/{session.id}/labels", f"/types?field={MARKUP}"):
        expect(visitor.go(page, path).locator("main")).to_contain_text(MARKUP)
        expect(page.locator("img[src=x]")).to_have_count(0)


def test_a_view_that_fails_says_why_and_can_be_tried_again(visitor, monkeypatch):
    def unplugged():
        raise muntin.StoreError("The drive is unplugged.")

    visitor.expects_refusals = True
    page = visitor.open("/facades/999")
    expect(page.get_by_role("alert")).to_contain_text("no façade 999")
    with monkeypatch.context() as patch:
        patch.setattr(browsing, "library", unplugged)
        page.get_by_role("link", name="All façades").click()
        expect(page.get_by_role("alert")).to_contain_text("The drive is unplugged.")
        visitor.audit(page)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".card").first).to_be_visible()


@pytest.mark.parametrize(("width", "scheme", "rules"), [(1360, "light", None), (360, "dark", RULES_OF_LOOKS)])
def test_every_page_is_accessible_and_fits(visitor, library, width, scheme, rules):
    session = library.search(1, name="Sashes")
    session.label({2: True, 40: False, 60: "unsure"})
    session.check(6)
    page = visitor.open("/ask")
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    own = [f"/sessions/{session.id}{tab}" for tab in ("", "/matches", "/check", "/labels")]
    for path in ["/", "/photos", "/facades/1?window=1", "/types", "/types/3", "/sessions", "/ask", "/add", *own]:
        visitor.audit(visitor.go(page, path), rules)
        expect(page).not_to_have_title(re.compile("^Error"))
