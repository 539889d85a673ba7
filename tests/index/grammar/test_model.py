import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.grammar import random_model
from index.grammar import parse

TABLE_4 = "vsplit (hsplit (window(0.25,0.25,0.5,0.5)) (1,1,1) (1.0)) (1,1) (1.0)"
CORNER = "window(0.0,0.0,0.2,0.4)"


def test_the_derivation_of_the_papers_table_4():
    model = parse(TABLE_4)
    expected = [[x, y, x + 1 / 6, y + 1 / 4] for y in (1 / 8, 5 / 8) for x in (1 / 12, 5 / 12, 9 / 12)]
    assert model.windows() == pytest.approx(np.array(expected))
    assert (str(model), model.size, model.floors, model.bays, model.symmetry) == (TABLE_4, 3, 2, 3, 1)


@pytest.mark.parametrize(
    ("text", "windows"),
    [
        ("wall", []),
        (f"hsplit ({CORNER}) (1,~1) (1.0)", [[0, 0, 0.1, 0.4], [0.9, 0, 1, 0.4]]),
        (f"vsplit ({CORNER}) (1,~1) (1.0)", [[0, 0, 0.2, 0.2], [0, 0.8, 0.2, 1]]),
        (f"hsplit (wall, {CORNER}) (1,2) (0.25,0.75)", [[0.25, 0, 0.4, 0.4]]),
        (f"vsplit ({CORNER}, wall) (1,2,1) (0.5,0.5)", [[0, 0, 0.2, 0.1], [0, 0.75, 0.2, 0.85]]),
        (f"roi(0.5,0.5,0.5,0.25) hsplit ({CORNER}) (1,1) (1.0)", [[0.5, 0.5, 0.55, 0.6], [0.75, 0.5, 0.8, 0.6]]),
        (f"hsplit (hsplit (wall, {CORNER}) (1,2) (0.5,0.5)) (1,~1) (1.0)", [[0.25, 0, 0.3, 0.4], [0.7, 0, 0.75, 0.4]]),
    ],
)
def test_each_rule_puts_its_windows_where_the_tables_say(text, windows):
    assert parse(text).windows() == pytest.approx(np.reshape(windows, (-1, 4)))
    assert str(parse(text)) == text


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 10**6))
def test_a_model_parses_back_from_its_text(seed):
    model = random_model(np.random.default_rng(seed), 4)
    assert parse(str(model)) == model


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, len(TABLE_4)), st.integers(0, 4), st.text("(),~-.019 ew", max_size=3))
def test_damaged_text_is_refused_or_still_a_model_in_the_unit_square(at, removed, inserted):
    try:
        windows = parse(TABLE_4[:at] + inserted + TABLE_4[at + removed :]).windows()
    except ValueError as error:
        assert "at character" in str(error)
    else:
        assert ((windows >= 0) & (windows <= 1)).all()


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "expected wall"),
        ("wall wall", "expected the end at character 6"),
        ("window(0.5,0.5,0.6,0.1)", "leaves its region"),
        ("window(0.5,0.5,0,0.1)", "zero or less"),
        ("window(0.5,0.5,nan,0.1)", "expected a number"),
        ("hsplit (wall) (1,2) (1.0)", "pattern"),
        ("hsplit (wall, wall) (1,2) (0.5,0.9)", "add up to 1"),
        ("hsplit (" * 500 + "wall" + ") (1) (1.0)" * 500, "levels"),
        ("hsplit (" * 30 + "wall" + ") (1,1) (1.0)" * 30, "regions"),
        (" " * 2_000_000, "characters"),
    ],
    ids=lambda value: value[:24],
)
def test_text_that_is_no_model_is_refused_with_the_reason(text, problem):
    with pytest.raises(ValueError, match=problem):
        parse(text)


def test_the_tree_names_each_rule_and_all_its_regions():
    root = json.loads(json.dumps(parse(TABLE_4).to_json()))
    (floor,) = root["children"]
    (cell,) = floor["children"]
    assert [node["rule"] for node in (root, floor, cell)] == [
        "A → vsplit (B) (1,1) (1.0)",
        "B → hsplit (C) (1,1,1) (1.0)",
        "C → window(0.25,0.25,0.5,0.5)",
    ]
    assert floor["regions"] == [[0, 0, 1, 0.5], [0, 0.5, 1, 1]] and len(cell["regions"]) == 6


def test_the_drawing_lights_the_marked_windows_terminal_or_else_its_box():
    def paths(marked):
        return {
            path.get("class"): path.get("d") for path in ElementTree.fromstring(parse(TABLE_4).svg(120, 80, marked))
        }

    assert paths(None)["windows"].count("M") == 6 and "marked" not in paths(None)
    assert paths([0.09, 0.13, 0.26, 0.37])["marked"] == "M10 10H30V30H10Z"
    assert paths([0, 0, 0.05, 0.05])["marked"] == "M0 0H6V4H0Z"


def test_a_notebook_shows_the_drawing():
    assert ElementTree.fromstring(parse(TABLE_4)._repr_svg_()).get("aria-label") == "Façade model with 6 windows"


def test_figures_of_an_uneven_facade():
    row = "hsplit (window(0.25,0.25,0.5,0.5)) ({}) (1.0)"
    model = parse(f"vsplit ({row.format('1,1,1,1,1,1')}, {row.format('1,1,1')}) (1,2,2) (0.2,0.8)")
    assert (model.floors, model.bays) == (3, 3)
    assert parse("vsplit (window(0,0,0.2,1), window(0.8,0,0.2,1)) (1,2) (0.5,0.5)").symmetry == 0
    assert (parse("wall").floors, parse("wall").bays) == (0, 0)


def test_only_searching_imports_numba():
    code = "import sys, index.grammar as g; g.fit([[0, 0, 1, 1]]); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[3]).returncode == 0
