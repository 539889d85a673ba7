"""How a photo is to be analysed."""

import hashlib
from dataclasses import dataclass

import numpy as np

from index.errors import BadInput
from index.geometry import Quads, bounds, iou, sizes

METHODS = ("fused", "vracar", "haugeard", "lee")
GIVEN = "boxes"  # the method of a photo whose windows the user gave
# Raise it with any change of weights or code that moves windows, and the next `index` looks at each photo again.
DETECTION_VERSION = 3


@dataclass(frozen=True)
class GivenBoxes:
    quads: Quads
    size: tuple[float, float] | None  # of the picture that they were drawn on, if the file says; (1, 1) for shares

    @staticmethod
    def joined(parts: list[GivenBoxes]) -> GivenBoxes:
        """The boxes of several copies of one photo, each box once."""
        first = parts[0]
        quads = first.quads
        for part in parts[1:]:
            scaled = part.quads * (np.divide(first.size, part.size) if first.size and part.size else 1)
            quads = np.vstack([quads, scaled[~(iou(bounds(scaled), bounds(quads)) > 0.99).any(1)]])
        return GivenBoxes(quads, first.size)

    def in_pixels(self, size: tuple[int, int]) -> Quads:
        scale = np.divide(size, self.size or size)
        if (
            self.size != (1, 1)
            and self.size
            and abs(self.size[1] * scale[0] - size[1]) > max(2 * scale[0], 0.01 * size[1])
        ):
            raise BadInput(
                f"its boxes are for {self.size[0]:g} × {self.size[1]:g}, but upright it is {size[0]} × {size[1]}"
            )
        quads = self.quads * scale
        if (sizes(bounds(quads).clip(0, np.tile(size, 2))) <= 0).any():
            raise BadInput(f"one of its boxes lies outside its {size[0]} × {size[1]} pixels")
        return quads


@dataclass(frozen=True)
class Recipe:
    method: str = METHODS[0]
    rectify: bool = True
    threshold: float | None = None  # of Vračar's likelihood map
    boxes: GivenBoxes | None = None

    def __str__(self) -> str:
        """Equal texts give equal results."""
        boxes = (
            self.boxes and hashlib.sha256(self.boxes.quads.tobytes() + repr(self.boxes.size).encode()).hexdigest()[:16]
        )
        return f"{self.method} {DETECTION_VERSION} {self.rectify} {self.threshold} {boxes}"
