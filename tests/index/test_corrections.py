import numpy as np
import pytest
from PIL import Image

import muntin


@pytest.fixture
def facade(empty, house, tmp_path):
    Image.fromarray(house.picture).save(tmp_path / "house.png")
    empty.index(tmp_path / "house.png")
    (found,) = empty.facades()
    assert found.window_count == 11
    return found


def test_figures_model_and_search_follow_at_once(empty, facade):
    first, second = facade.windows[:2]
    session = empty.search(first.id)
    assert second.id in [hit.id for hit in session.ranking(None)]
    empty.correct(facade.photo_id).delete(second.id)
    after = empty.facade(facade.id)
    assert (after.window_count, len(after.model.windows())) == (10, 10)
    assert after.visible_window_to_wall == pytest.approx(facade.visible_window_to_wall * 10 / 11, abs=0.003)
    assert second.id not in [hit.id for hit in session.ranking(None)]


def test_a_row_goes_and_comes_back_in_one_step_each(empty, facade):
    fix, window = empty.correct(facade.photo_id), facade.windows[0]
    fix.delete(window.id, along="row")
    assert empty.facade(facade.id).floors == 2
    assert len(fix.add([facade.box_of(window)], facade.id, along="row")) == 4
    assert {found.id for found in facade.windows} == {found.id for found in empty.windows()}
    assert empty.facade(facade.id).window_count == 11


def test_a_column_lines_up_with_the_window_that_moved(empty, facade):
    window = max(facade.windows, key=lambda window: window.box[0])
    x, y, width, height = facade.box_of(window)
    empty.correct(facade.photo_id).move(window.id, (x - 8, y, width + 4, height), facade.id, along="column")
    moved = np.array([facade.box_of(window) for window in facade.windows if window.corrected])
    assert moved[:, [0, 2]] == pytest.approx(np.tile([x - 8, width + 4], (3, 1)), abs=0.05)


def test_a_known_length_outlasts_new_corners_and_indexing(empty, facade):
    fix = empty.correct(facade.photo_id)
    fix.set_length(facade.id, (0, 0), (0, facade.size[1] / 2), 5)
    assert empty.facade(facade.id).height_metres == 10
    corners = np.array(facade.corners)
    corners[2:] = (corners[2:] + corners[1::-1]) / 2
    fix.set_corners(corners, facade.id)
    empty.index(facade.photo, method="lee")
    assert np.array(empty.facade(facade.id).corners) == pytest.approx(corners, abs=0.1)
    assert empty.facade(facade.id).height_metres == pytest.approx(5, abs=0.05)


def test_undo_takes_back_every_step(empty, facade):
    fix, before = empty.correct(facade.photo_id), list(empty.windows())
    fix.add([(2, 2, 20, 30)])
    fix.move(before[0].id, np.add(before[0].box, 3), along="row")
    fix.delete(before[5].id, along="column")
    fix.set_length(facade.id, (0, 0), (9, 9), 1)
    fix.set_corners([(70, 110), (560, 100), (570, 580), (60, 590)], facade.id)
    fix.set_corners([(0, 0), (50, 0), (50, 50), (0, 50)])
    while fix.can_undo:
        muntin.Library(empty.folder).correct(facade.photo_id).undo()
    assert (list(empty.windows()), list(empty.facades())) == (before, [facade])


def test_bad_corrections_change_nothing(empty, facade):
    fix, window, revision = empty.correct(facade.photo_id), facade.windows[0], empty.revision
    for attempt in (
        lambda: fix.add([(1, 1, 9, 9), (9000, 0, 5, 5)]),
        lambda: fix.move(window.id, (0, 0, float("nan"), 5)),
        lambda: fix.delete(window.id, along="diagonal"),
        lambda: fix.delete(10**6),
        lambda: fix.set_corners([(0, 0), (90, 90), (90, 0), (0, 90)]),
        lambda: fix.set_length(facade.id, (1, 1), (1, 1), 2),
        fix.undo,
    ):
        with pytest.raises(muntin.MuntinError):
            attempt()
    assert empty.revision == revision
