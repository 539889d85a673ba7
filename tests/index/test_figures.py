import numpy as np
import pytest

from index.figures import measure
from index.findings import Wall
from index.geometry import corners

TWO_ROWS = np.array([(x, y, x + 50, y + 80) for y in (20, 180) for x in (40, 140)], float)
CELLAR = np.array([(140, 440, 190, 465)], float)


@pytest.mark.parametrize(
    ("windows", "shop", "floors"),
    [
        (TWO_ROWS, (30, 130, 200, 160), 2),
        (TWO_ROWS, (30, 290, 200, 320), 3),
        (np.vstack([TWO_ROWS, CELLAR]), (30, 300, 200, 420), 4),
    ],
    ids=["signboard between rows", "signboard under all rows", "shop over a cellar"],
)
def test_what_makes_a_floor(windows, shop, floors):
    wall = Wall(np.eye(3), (230, 480), False, fittings={"shop": corners(shop)})
    assert measure(wall, windows).floors == floors


def test_a_signboard_adds_nothing_to_the_shop_fronts():
    shop, signboard = (30, 330, 200, 450), (30, 290, 200, 320)
    wall = Wall(np.eye(3), (230, 480), False, fittings={"shop": corners(np.array([shop, signboard], float))})
    assert measure(wall, TWO_ROWS).shop_to_wall == pytest.approx(170 * 120 / (230 * 480))
