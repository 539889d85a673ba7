"""Labelled photos as the detector sees them: one gray working view for each wall."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from index.detect.vracar import working_view
from index.geometry import Boxes, bounds, project, scaling
from index.rectify import find_planes, flat_plane, view
from retrieval.arrays import Bools, Picture
from training.sets import Labelled


@dataclass(frozen=True)
class View:
    gray: Picture
    valid: Bools
    windows: Boxes


def views(photo: Labelled, rectify: bool) -> Iterator[View]:
    rgb = photo.picture()
    for plane in find_planes(rgb) if rectify else [flat_plane(photo.size)]:
        gray, valid = working_view(view(rgb, plane), plane.mask())
        homography = scaling(*np.divide(gray.shape[::-1], plane.size)) @ plane.homography
        outline = plane.outline.astype(np.float32)
        windows = [
            bounds(project(homography, window))
            for window in photo.outlines["window"]
            if cv2.pointPolygonTest(outline, tuple(window.mean(0)), False) > 0
        ]
        yield View(gray, valid, np.reshape(windows, (-1, 4)))
