import cv2
import numpy as np
import pytest

from retrieval.appearance import APPEARANCE_SIZE, NETWORK, TRAITS, appearance
from retrieval.signatures import STRUCTURE_SIZE
from retrieval.spaces import WINDOWS


def drawn(columns, rows, wall=(205, 190, 160), size=(96, 144)):
    crop = np.full((288, 192, 3), wall, np.uint8)
    crop[48:240, 32:160] = (35, 45, 55)
    for x in np.linspace(32, 160, columns + 1).astype(int):
        crop[44:244, x - 3 : x + 3] = 235
    for y in np.linspace(48, 240, rows + 1).astype(int):
        crop[y - 3 : y + 3, 29:163] = 235
    return cv2.resize(crop, size, interpolation=cv2.INTER_AREA)


def part(vectors, name):
    columns = slice(*WINDOWS.traits) if name == "traits" else next(p.columns for p in WINDOWS.parts if p.name == name)
    return vectors[:, columns.start - STRUCTURE_SIZE : columns.stop - STRUCTURE_SIZE]


def test_the_network_is_small():
    assert NETWORK.stat().st_size < 10_000_000


def test_any_crop_gives_bounded_parts_of_unit_length():
    crops = [np.zeros((4, 4, 3), np.uint8), np.full((4, 192, 3), 255, np.uint8), drawn(2, 3, size=(192, 192))]
    vectors = appearance(crops)
    assert (vectors.shape, vectors.dtype) == ((3, APPEARANCE_SIZE), np.float32)
    assert np.abs(vectors).max() <= 1
    for name in ("twin", "general", "colour", "shape"):
        assert np.linalg.norm(part(vectors, name), axis=1) == pytest.approx(1, abs=1e-4)
    assert appearance([]).shape == (0, APPEARANCE_SIZE)


def test_neither_the_batch_nor_a_mirror_changes_a_vector():
    crops = [drawn(columns, rows) for columns in (1, 2, 3) for rows in (1, 2, 3)]
    crops[-1][:, :20] //= 2
    assert appearance(crops)[-1] == pytest.approx(appearance([crops[-1][:, ::-1]])[0], abs=0.02)


def test_light_and_distance_matter_less_than_glazing():
    dim = np.uint8(drawn(2, 3, size=(60, 90)) * np.array([0.7, 0.75, 0.8]))
    example, *others = part(appearance([drawn(2, 3), dim, drawn(1, 1), drawn(3, 1), drawn(4, 5)]), "twin")
    assert np.argmax(others @ example) == 0


def test_traits_count_the_panes():
    traits = part(appearance([drawn(count, count) for count in (1, 2, 3)]), "traits")
    for names in (("one column", "two columns", "three columns"), ("one row", "two rows", "three rows")):
        assert traits[:, [TRAITS.index(name) for name in names]].argmax(1).tolist() == [0, 1, 2]


def test_colour_and_shape_are_kept():
    vectors = appearance([drawn(2, 2), drawn(2, 2, wall=(170, 70, 50)), drawn(2, 2, size=(144, 96))])
    colour, shape = (part(vectors, name) @ part(vectors, name)[0] for name in ("colour", "shape"))
    assert colour[1] < 0.8 < 0.99 < colour[2]
    assert shape[2] < 0.8 < 0.99 < shape[1]
