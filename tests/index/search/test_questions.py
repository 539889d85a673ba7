from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import muntin


def test_an_explanation_adds_up_to_the_kernel(demo_library):
    why = demo_library.explain(1, 40)
    kernel = muntin.kernel_matrix(why.graphs[:1], why.graphs[1:])[0, 0]
    assert sum(pair.score for pair in why.paths) == pytest.approx(kernel, rel=2e-3)
    assert sum(why.shares.values()) == pytest.approx(1)
    assert len(ElementTree.fromstring(why.svg()).findall(".//{*}image")) == 2


def test_find_in_recovers_a_deleted_window(library):
    example, lost = library.facade(1).windows[:2]
    library.correct(example.photo_id).delete(lost.id)
    new = [place.box for place in library.find_in(1, example.id) if place.window_id is None]
    assert any(np.allclose(box, lost.box, atol=5) for box in new)


def test_the_same_layout_in_another_colour_is_the_most_similar(library, tmp_path):
    facade = library.facade(3)
    Image.fromarray(np.asarray(Image.open(facade.photo))[..., ::-1]).resize((600, 690)).save(tmp_path / "blue.png")
    library.index(tmp_path / "blue.png")
    assert library.similar_facades(facade.id, 3)[0].photo.name == "blue.png"
    session = library.search_facades(facade.id)
    session.label({1: True, 2: False})
    assert {hit.id for hit in session.matches()} >= {1, facade.id}


def test_types_divide_all_windows_and_count_against_a_field(demo_library):
    kinds = demo_library.types()
    assert sorted(window.id for kind in kinds for window in kind.windows) == [w.id for w in demo_library.windows()]
    for row in demo_library.type_counts("District"):
        own = {window.id for window in demo_library.windows(fields={"district": row.value})}
        assert (row.counts, row.total) == ([len(own & set(kind.ids)) for kind in kinds], len(own))


def test_an_empty_library_has_no_types(empty):
    assert (empty.types(), empty.type_counts("year"), empty.buildings()) == ([], [], [])
