"""The maps that the façade page lays over a façade."""

import numpy as np

from index.detect import vracar
from index.detect.fused.scales import survey
from index.findings import Wall
from index.geometry import scaling
from index.photos.pixels import Pixels
from index.pictures import wall_view
from index.walls import head_on
from retrieval.arrays import Floats

LONGEST = 768


def layers(pixels: Pixels, wall: Wall) -> dict[str, Floats]:
    view = wall_view(pixels, wall, LONGEST)
    size = view.shape[1], view.shape[0]
    homography = scaling(*np.divide(size, wall.size)) @ wall.homography
    return vracar.maps(view) | {
        "network": head_on(survey(pixels.scaled, pixels.size), "glazing", pixels.size, homography, size)
    }
