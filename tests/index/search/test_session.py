import numpy as np
import pytest
from PIL import Image

import muntin


def test_labels_can_change_and_go_and_outlast_the_process(filled):
    a, b, c, d = (window.id for window in filled.windows()[:4])
    session = filled.search(a, name="=Arches")
    session.label({b: True, c: np.False_, d: "unsure"})
    session.label({b: False, c: None})
    again = muntin.Library(filled.folder).session("=Arches")
    assert (again.id, again.labels, again.unsure, again.examples) == (session.id, {a: True, b: False}, [d], [a])
    assert not {a, b, d} & {hit.id for hit in again.suggestions(1000)}


def test_a_wrong_label_stores_none_of_its_batch(library):
    session = library.search(1)
    for labels in ({2: True, 10**6: True}, {2: True, 3: "yes"}, {2: False, 1: None}, {"2": True}):
        with pytest.raises(muntin.MuntinError):
            session.label(labels)
    assert session.labels == {1: True}


@pytest.mark.parametrize("mode", ["both", "structure", "appearance"])
def test_feedback_finds_a_type_across_facades(library, mode):
    def is_arched(window):
        return window.photo.stem in ("house-02", "house-08") and window.box[3] > 1.7 * window.box[2]

    upper = [w for w in library.windows() if w.box[1] < 300]  # ground floors may be of another type
    wanted = {window.id for window in upper if is_arched(window)}
    session = library.search(min(wanted), mode)
    for _ in range(5):
        session.label({hit.id: hit.id in wanted if hit.box[1] < 300 else "unsure" for hit in session.suggestions(6)})
    ranked = [hit.id for hit in session.ranking(None) if hit.box[1] < 300]
    assert len(wanted) > 10
    assert len(wanted & set(ranked[: len(wanted)])) >= 0.9 * len(wanted)


def test_an_outside_picture_is_searched_for_but_not_added(library, tmp_path):
    window, photos = library.window(5), len(library.photos())
    Image.open(window.photo).save(tmp_path / "outside.png")
    with pytest.raises(muntin.NeedsBox) as offer:
        library.search(tmp_path / "outside.png")
    assert len(offer.value.boxes) == len(library.photo(window.photo_id).windows)
    session = library.search(tmp_path / "outside.png", box=window.box)
    (tmp_path / "outside.png").unlink()
    assert muntin.Library(library.folder).session(session.id).ranking(1)[0].id == window.id
    assert (len(library.photos()), library.explain(session, 6).example_id) == (photos, None)


def test_folding_loses_no_hit_and_stays_within_a_facade(library):
    session = library.search(1)
    folded = session.ranking(None, fold=True)
    assert len(folded) < len(library.windows()) / 2
    assert sorted(i for hit in folded for i in (hit.id, *hit.folded)) == [window.id for window in library.windows()]
    assert all(library.window(i).facade_id == hit.facade_id for hit in folded for i in hit.folded)


def test_matches_follow_labels_and_reach_photos_added_later(filled, demo_photos):
    arched, other = filled.photo(1).windows[:3], [filled.photo(n).windows[0].id for n in (2, 3)]
    session = filled.search([window.id for window in arched])
    session.label(dict.fromkeys(other, False))
    muntin.Library(filled.folder).index(demo_photos / "house-08.jpg")
    found = session.matches()
    assert [hit.id for hit in found.confirmed] == [window.id for window in arched]
    assert "house-08.jpg" in {hit.photo.name for hit in found.predicted}
    assert not {hit.id for hit in found} & set(other)


def test_a_check_of_everything_counts_exactly(library):
    session = library.search(1)
    predicted = set(session.matches().predicted_ids)
    session.label({hit.id: hit.id % 2 == 0 for hit in session.check(1000)})
    wrong, missed = (
        sum(i % 2 for i in predicted),
        sum(w.id % 2 == 0 for w in library.windows() if w.id not in predicted),
    )
    assert (session.estimate().wrong.value, session.estimate().missed.value) == pytest.approx((wrong, missed))


def test_a_filtered_search_follows_changes(library, tmp_path):
    session = library.search(1, fields={"style": "plain"})
    assert session.ranking() == []
    (tmp_path / "f.csv").write_text("photo,style\nhouse-03,plain\n")
    library.import_fields(tmp_path / "f.csv")
    assert {hit.photo.stem for hit in session.ranking()} == {"house-03"}


def test_questions_do_not_dwell_on_one_facade(library):
    assert len({hit.facade_id for hit in library.search(1).suggestions(4)}) >= 3
