"""All the contours of a whole picture: as a drawing to correlate with, and as the graph inside any box."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from retrieval.arrays import Floats, Ints
from retrieval.graph import MOST_SEGMENTS, Graph, connect
from retrieval.segments import SHORTEST, find_segments

BLUR = 0.9  # pixels of a drawing: how far a segment may lie from its match


@dataclass(frozen=True)
class Contours:
    segments: Floats
    strengths: Floats
    size: Ints  # width and height

    @classmethod
    def of(cls, brightness: Floats) -> Self:
        return cls(*find_segments(brightness), np.array(brightness.shape[::-1]))

    def drawing(self, size: Ints) -> Floats:
        """A soft picture, (height, width, 4), of the segments that run right, down, left and up."""
        run = self.segments[:, 2:] - self.segments[:, :2]
        lengths, zoom = np.hypot(run[:, 0], run[:, 1]), size / self.size
        counts = np.ceil(2 * lengths * zoom.max()).astype(int)
        owner = np.repeat(np.arange(len(run)), counts)
        along = (np.arange(len(owner)) - (counts.cumsum() - counts)[owner] + 0.5) / counts[owner]
        x, y = np.clip((self.segments[owner, :2] + along[:, None] * run[owner]) * zoom, 0, size - 1).astype(int).T
        way = np.round(np.arctan2(run[:, 1], run[:, 0]) / (np.pi / 2)).astype(int) % 4
        ink = np.zeros((size[1], size[0], 4), np.float32)
        np.add.at(
            ink.ravel(), (y * size[0] + x) * 4 + way[owner], np.sqrt(self.strengths / lengths, dtype=np.float32)[owner]
        )
        return np.asarray(cv2.GaussianBlur(ink, (0, 0), BLUR), np.float32)

    def subgraph(self, corner: Floats, size: Ints) -> Graph:
        """The graph of the strongest contours inside a box, cut off at its sides, in the box's own pixels."""
        x0, y0, x1, y1 = (self.segments - np.tile(corner, 2)).T
        near = ((x0 > 0) | (x1 > 0)) & ((x0 < size[0]) | (x1 < size[0]))
        near &= ((y0 > 0) | (y1 > 0)) & ((y0 < size[1]) | (y1 < size[1]))
        start, run = self.segments[near, :2] - corner, self.segments[near, 2:] - self.segments[near, :2]
        crossings = np.stack([-start, size - start]) / np.where(run == 0, 1e-9, run)
        enter, leave = crossings.min(0).max(1).clip(0, 1), crossings.max(0).min(1).clip(0, 1)
        long = np.flatnonzero((leave - enter) * np.hypot(run[:, 0], run[:, 1]) >= SHORTEST)
        kept = long[np.argsort(-(self.strengths[near] * (leave - enter))[long], kind="stable")[:MOST_SEGMENTS]]
        segments = np.concatenate([start + enter[:, None] * run, start + leave[:, None] * run], 1)
        return connect(segments[kept], (int(size[0]), int(size[1])))
