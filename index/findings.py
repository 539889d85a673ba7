"""What is known of one photo, as it passes between analysis, corrections and the store."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from index.geometry import Boxes, Quads, areas, bounds, centres, corners, project, sizes
from retrieval.arrays import Floats, Ints

State = Literal["window", "hidden", "candidate", "deleted"]
COUNTED: tuple[State, ...] = ("window", "hidden")  # the states that make a façade's figures


@dataclass(frozen=True, eq=False)
class Description:
    version: str
    graph: bytes
    signature: Floats
    appearance: Floats


@dataclass(frozen=True, eq=False)
class Opening:
    """A window, or what was taken for one."""

    quad: Floats  # in the photo's pixels
    state: State = "window"
    score: float = 1.0
    aspect: float | None = None  # true width over height, where its plane is known
    given: bool = False  # it came from the user's file of boxes
    corrected: bool = False
    found_at: Floats | None = None  # its quad before the user moved it
    labelled: bool = False
    id: int | None = None
    description: Description | None = None  # None until it is made


@dataclass(frozen=True, eq=False)
class Figures:
    model: str
    window_count: int
    floors: int | None
    floors_at_least: bool
    bays: int | None
    symmetry: float | None
    window_to_wall: float | None
    visible_window_to_wall: float | None
    shop_to_wall: float | None
    layout: Floats
    layout_version: str


@dataclass(frozen=True, eq=False)
class Wall:
    """A façade's place. Its own pixels run from (0, 0) to `size`, seen head-on."""

    homography: Floats  # from the photo's pixels to the façade's
    size: tuple[float, float]
    rectified: bool
    cut: tuple[str, ...] = ()  # which of top, right, bottom and left the frame cuts off
    fill: float = 1.0  # the share of its rectangle that is wall, not sky or street
    fittings: dict[str, Quads] = field(default_factory=dict)  # doors, balconies and shops, in the photo's pixels
    drawn: bool = False  # its corners are the user's
    metres_per_pixel: float | None = None
    id: int | None = None
    figures: Figures | None = None

    @property
    def outline(self) -> Floats:
        return self.in_photo(np.array([0, 0, *self.size]))[0]

    def in_photo(self, boxes: Boxes) -> Quads:
        return project(np.linalg.inv(self.homography), corners(boxes))

    def on_wall(self, quads: Quads) -> Boxes:
        """The rectangle nearest to each quad, in the façade's pixels."""
        points = np.sort(project(self.homography, quads), axis=1)
        return np.hstack([points[:, :2].mean(1), points[:, 2:].mean(1)])


@dataclass(frozen=True, eq=False)
class Findings:
    walls: list[Wall]
    openings: list[Opening]


def quads_of(openings: list[Opening]) -> Quads:
    return np.array([opening.quad for opening in openings], float).reshape(-1, 4, 2)


def main_wall(walls: list[Wall]) -> Wall | None:
    """The one that fills the most of the photo."""
    return max(walls, key=lambda wall: wall.fill * areas(bounds(wall.outline)), default=None)


def owners(walls: list[Wall], quads: Quads) -> Ints:
    """For each quad, the wall that its centre lies deepest in, or -1."""
    depths = np.zeros((len(walls) + 1, len(quads)))
    for row, wall in enumerate(walls, 1):
        start = wall.outline
        along = np.roll(start, -1, 0) - start
        inward = along[:, ::-1] * [-1, 1] / np.linalg.norm(along, axis=1, keepdims=True)
        depths[row] = ((centres(bounds(quads))[:, None] - start) * inward).sum(2).min(1)
    return depths.argmax(0) - 1


def with_aspects(openings: list[Opening], walls: list[Wall]) -> list[Opening]:
    """Each opening on a rectified wall with its true proportions."""
    shaped = list(openings)
    for number, owner in enumerate(owners(walls, quads_of(openings))):
        if owner >= 0 and walls[owner].rectified:
            width, height = sizes(walls[owner].on_wall(openings[number].quad[None]))[0]
            shaped[number] = replace(openings[number], aspect=float(np.clip(width / max(height, 1e-6), 0.02, 50)))
    return shaped
