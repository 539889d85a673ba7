"""A photo's pixels at whatever resolution a stage needs."""

import hashlib

import cv2
import numpy as np

from index.geometry import Quads, areas, bounds
from index.photos.reading import Source, decode
from retrieval.arrays import Picture
from retrieval.crops import LONGEST, cut_window

FIRST_PIXELS = 2e6  # enough for most photos, and a camera's JPEG decodes at half size or less
MOST_PIXELS = 30e6  # with up to four times as many from the decoder, memory stays under a gigabyte


def resized(picture: Picture, size: tuple[int, int]) -> Picture:
    shrinks = size[0] < picture.shape[1]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)


class Pixels:
    def __init__(self, picture: Picture, size: tuple[int, int], source: Source | None = None) -> None:
        """`picture` shows a photo of `size`. With a source, more is decoded when it is needed."""
        self.size, self._picture, self._source = size, picture, source

    @classmethod
    def read(cls, source: Source) -> Pixels:
        return cls(*decode(source, FIRST_PIXELS), source)

    def digest(self) -> str:
        """The same for two files that differ only in their tags. Call it before asking for more resolution."""
        return hashlib.sha256(repr(self.size).encode() + self._picture.tobytes()).hexdigest()[:32]

    def _at_least(self, scale: float) -> Picture:
        wanted = min(min(scale, 1) ** 2 * self.size[0] * self.size[1], MOST_PIXELS)
        if self._source and self._picture[..., 0].size < 0.7 * wanted:
            self._picture, _ = decode(self._source, wanted)
        return self._picture

    def scaled(self, scale: float) -> Picture:
        width, height = (max(round(side * scale), 1) for side in self.size)
        return resized(self._at_least(scale), (width, height))

    def fitted(self, pixels: float, longest: int) -> Picture:
        """The whole photo, with at most that many pixels and that long a side. It is never enlarged."""
        return self.scaled(min(1, (pixels / self.size[0] / self.size[1]) ** 0.5, longest / max(self.size)))

    def crops(self, quads: Quads, aspects: list[float | None], longest: int = LONGEST) -> list[Picture]:
        if not len(quads):
            return []
        # A typical window gets a third of the longest crop, which is enough for its glazing bars to show.
        picture = self._at_least(longest / 3 / max(float(np.median(np.sqrt(areas(bounds(quads))))), 1))
        quads = quads * np.divide(picture.shape[1::-1], self.size)
        return [_cut(picture, quad, aspect, longest) for quad, aspect in zip(quads, aspects, strict=True)]


def _cut(picture: Picture, quad: Quads, aspect: float | None, longest: int) -> Picture:
    """OpenCV warps nothing wider than 32,767 pixels, so a panorama's window is cut from its surroundings."""
    low, high = quad.min(0), quad.max(0)
    last = np.subtract(picture.shape[1::-1], 1)
    (x0, y0), (x1, y1) = (2 * low - high - 4).clip(0, last).astype(int), (2 * high - low + 4).clip(0, last).astype(int)
    return cut_window(picture[y0 : y1 + 1, x0 : x1 + 1], quad - (x0, y0), aspect, longest)
