"""Searching, in a real browser."""

import csv
import re
import zipfile

import pytest
from playwright.sync_api import expect


@pytest.fixture
def session(library):
    return library.search(library.windows()[0].id)


def shown(page, selector):
    return page.locator(selector).evaluate_all("(tiles) => tiles.map((tile) => Number(tile.dataset.id))")


def in_focus(page):
    return shown(page, ".tile.current")[0]


def stored(page):
    expect(page.locator(".tile.saving")).to_have_count(0)


def next_round(page):
    number = int(page.locator(".board").get_attribute("data-round"))
    page.keyboard.press("Enter")
    expect(page.locator(".board")).to_have_attribute("data-round", str(number + 1))


def test_click_a_window_and_label_two_rounds(visitor, library):
    page = visitor.open("/photos")
    page.locator(".card .outline.window").first.click()
    example = page.locator(".ranking .tile").first
    expect(example).to_have_attribute("data-answer", "yes")
    expect(example.locator(".model .marked")).to_have_count(1)
    [session] = library.sessions()
    wanted = session.labels
    for number in (2, 3):
        asked = shown(page, ".questions .tile")
        assert not set(asked) & set(wanted)
        for place, answer in enumerate(("Yes", "No")):
            page.locator(".questions .tile").nth(place).get_by_role("button", name=answer).click()
            wanted[asked[place]] = answer == "Yes"
        page.get_by_role("button", name="Next round").click()
        expect(page.locator(".board")).to_have_attribute("data-round", str(number))
    assert session.labels == wanted
    assert set(shown(page, ".ranking .tile")) == {hit.id for hit in session.ranking(24, fold=True)} | {
        *session.examples
    }
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Photos")


def test_forty_labels_take_at_most_two_keys_each(visitor, session):
    page, wanted, keys = visitor.open(f"/sessions/{session.id}"), session.labels, 0
    while len(wanted) <= 40:
        for place, window_id in enumerate(shown(page, ".questions .tile")):
            page.keyboard.press("ny"[place % 3 == 0])
            wanted[window_id], keys = place % 3 == 0, keys + 1
        next_round(page)
        keys += 1
    assert session.labels == wanted
    assert keys == 45


def test_move_cannot_tell_withdraw_undo_and_help(visitor, session):
    page = visitor.open(f"/sessions/{session.id}")
    first, second, third = shown(page, ".questions .tile")[:3]
    for key in ("c", "ArrowRight", "y", "ArrowLeft", "Backspace", "ArrowLeft", "n"):
        page.keyboard.press(key)
    stored(page)
    assert (session.unsure, session.labels.get(second), session.labels.get(third)) == ([first], False, None)
    marks = page.locator(".ranking .tile:first-child .mark path, .questions .mark path")
    assert len(set(marks.evaluate_all("(paths) => paths.map((path) => path.getAttribute('d'))"))) == 3

    next_round(page)
    page.keyboard.press("u")
    assert in_focus(page) == second
    page.keyboard.press("u")
    stored(page)
    assert (session.labels.get(second), session.labels.get(third)) == (None, True)

    page.keyboard.press("ArrowUp")
    assert in_focus(page) == shown(page, ".ranking .tile")[0]
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Next round")
    page.keyboard.press("n")
    visitor.audit(page)
    page.keyboard.press("Escape")
    assert session.labels[session.examples[0]]


def test_a_refused_label_is_taken_back_with_its_cause(visitor, session):
    visitor.expects_refusals = True
    page = visitor.open(f"/sessions/{session.id}")
    page.keyboard.press("q")
    page.keyboard.press("n")
    expect(page.locator(".notice")).to_contain_text("at least one yes")
    expect(page.locator(".ranking .tile").first).to_have_attribute("data-answer", "yes")


def test_two_tabs_lose_no_label(visitor, session):
    tabs = [visitor.open(f"/sessions/{session.id}") for _ in range(2)]
    asked = shown(tabs[0], ".questions .tile")
    for _ in range(4):
        tabs[1].keyboard.press("ArrowRight")
    for _ in range(4):
        tabs[0].keyboard.press("y")
        tabs[1].keyboard.press("n")
    for tab in tabs:
        stored(tab)
    assert session.labels == {session.examples[0]: True} | {one: place < 4 for place, one in enumerate(asked)}
    next_round(tabs[0])
    expect(tabs[0].locator(".tally")).to_have_text("5 yes4 no")


def test_unfold_and_ask_why(visitor, session):
    page = visitor.open(f"/sessions/{session.id}")
    leader = next(hit for hit in session.ranking(24, fold=True) if hit.folded)
    page.locator(f".ranking [data-id='{leader.id}'] .fold").click()
    expect(page.locator(".twin").first).to_be_visible()
    assert shown(page, ".twin") == list(leader.folded)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("w")
    expect(page.get_by_role("dialog").get_by_role("row")).to_have_count(3)
    page.locator("img.why").evaluate("(image) => image.decode()")
    visitor.audit(page)


def test_filters_narrow_a_search_which_is_named_listed_and_deleted(visitor, library):
    page = visitor.open("/?fields.district=Harbour")
    page.locator(".card").first.click()
    outlines = page.locator(".canvas .outline.window")
    outlines.nth(0).click()
    outlines.nth(1).click(modifiers=["Shift"])
    page.keyboard.press("Enter")
    expect(page.locator(".tag")).to_have_count(2)
    harbour = {window.id for window in library.windows(fields={"district": "Harbour"})}
    assert set(shown(page, ".tile")) <= harbour
    page.get_by_role("button", name="Remove the filter District").click()
    expect(page.locator(".chip")).to_have_count(0)
    assert not set(shown(page, ".tile")) <= harbour

    page.get_by_label("Name of this search").fill("Round arches")
    page.keyboard.press("Enter")
    expect(page).to_have_title(re.compile("^Round arches"))
    page.get_by_role("link", name="Searches").click()
    page.get_by_role("button", name="Delete Round arches").click()
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.locator("main")).to_contain_text("No searches yet")


def test_matches_downloads_and_the_random_check(visitor, session):
    session.label({session.ranking(None)[-1].id: False, session.ranking(2)[1].id: True})
    matches, page = session.matches(), visitor.open(f"/sessions/{session.id}/matches")
    assert shown(page, ".confirmed .tile") == matches.confirmed_ids
    assert shown(page, ".predicted .tile") == matches.predicted_ids[:24]

    def saved(name):
        with page.expect_download() as download:
            page.get_by_role("button", name=name).click()
        return download.value.path()

    assert len(list(csv.DictReader(saved("CSV").read_text("utf-8-sig").splitlines()))) == len(matches)
    with zipfile.ZipFile(saved("ZIP of crops")) as archive:
        assert sum(not name.endswith(".csv") for name in archive.namelist()) == len(matches)
    assert saved("Plate").read_bytes().startswith(b"%PDF")

    page.get_by_role("link", name="Check", exact=True).click()
    page.get_by_role("button", name="Draw a random sample").click()
    expect(page.locator(".tile")).to_have_count(30)
    for _ in range(30):
        page.keyboard.press("n")
    expect(page.locator("main")).to_contain_text("30 of 30 answered")
    expect(page.locator(".estimate strong")).to_have_text([f"about {len(matches.predicted_ids)}", "about 0"])


def test_ask_by_an_outside_picture(visitor, library):
    photo, page = library.photos()[1], visitor.open("/ask")
    page.locator("input[type=file]").set_input_files(photo.path)
    offered = page.locator(".outline.window")
    expect(offered).to_have_count(len(photo.windows))
    offered.nth(2).click()
    visitor.audit(page)
    page.keyboard.press("Enter")
    expect(page.get_by_alt_text("Your example")).to_be_visible()
    assert library.window(shown(page, ".ranking .tile[data-id]")[0]).photo_id == photo.id
    assert len(library.photos()) == 8


def test_facades_like_this_one_learn_from_labels(visitor, library):
    facade = library.facades()[0]
    page = visitor.open(f"/facades/{facade.id}")
    expect(page.locator(".similar a").first).to_have_attribute(
        "href", f"/facades/{library.similar_facades(facade.id)[0].id}"
    )
    page.get_by_role("button", name="Find more").click()
    expect(page.locator(".questions .tile").first).to_be_focused()
    refused = in_focus(page)
    page.keyboard.press("n")
    next_round(page)
    assert library.sessions()[0].labels == {facade.id: True, refused: False}
    visitor.audit(page)
