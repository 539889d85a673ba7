import pandas as pd
import pytest

import muntin


def test_filters_and_orders_agree_with_brute_force(filled, photos):
    (photos / "f.csv").write_text("photo,year,Owner\na,1900,O'Neill\nb,950,\nc,1950,Ng\n")
    filled.import_fields(photos / "f.csv")
    facades, windows = list(filled.facades()), list(filled.windows())
    for filters, passes in (
        ({"floors": (4, None)}, lambda f: f.floors >= 4),
        ({"window_count": 11}, lambda f: f.window_count == 11),
        ({"fields": {"Year": (1000, 1900)}}, lambda f: f.photo.stem == "a"),
        ({"fields": {"owner": "O'Neill"}}, lambda f: f.photo.stem == "a"),
        ({"folder": photos}, lambda f: True),
        ({"folder": str(photos)[:-1]}, lambda f: False),
    ):
        ids = [facade.id for facade in facades if passes(facade)]
        assert [facade.id for facade in filled.facades(**filters)] == ids
        passing = [window for window in windows if window.facade_id in ids]
        assert list(filled.windows(**filters)) == passing
        assert {hit.id for hit in filled.search(windows[0].id, **filters).ranking(None)} == {w.id for w in passing}
    assert [facade.photo.stem for facade in filled.facades(sort="fields.year")] == list("bac")
    assert [facade.photo.stem for facade in filled.facades(sort="-fields.owner")] == list("acb")
    assert filled.windows()[3:6] == windows[3:6]
    assert filled.windows()[-1] == windows[-1]
    assert (filled.folders(), filled.fields()["owner"]) == ([photos], ["Ng", "O'Neill"])


@pytest.mark.parametrize("wrong", [{"flors": 3}, {"floors": "many"}, {"date": "May"}, {"sort": "size"}, {"fields": 3}])
def test_a_wrong_filter_is_named(demo_library, wrong):
    with pytest.raises(muntin.BadInput):
        demo_library.facades(**wrong)


def test_lists_go_straight_into_a_data_frame(demo_library):
    windows, facades = pd.DataFrame(demo_library.windows(vectors=True)), pd.DataFrame(demo_library.facades())
    assert len(windows) == demo_library.status().windows == len(windows.vector.dropna())
    assert windows.groupby("facade_id").size().to_dict() == facades.set_index("id").window_count.to_dict()


def test_things_show_themselves_in_a_notebook(library):
    hit, facade = library.search_facades(1).ranking(1)[0], library.facade(1)
    assert all(thing._repr_jpeg_()[:2] == b"\xff\xd8" for thing in (hit, facade, library.window(1), library.photo(1)))
    assert facade.model._repr_svg_().startswith("<svg")


def test_views_of_a_building_are_never_added_up(demo_library):
    (building,) = demo_library.buildings()
    assert (building.photos, building.windows_in_best_view) == (8, max(f.window_count for f in demo_library.facades()))
    assert sum(building.photos for building in demo_library.buildings("district")) == 8
