"""Rectification: from a photo to a head-on view of each wall in it."""

from index.rectify.plane import Plane, flat_plane, plane_from_corners, view
from index.rectify.walls import find_planes

__all__ = ["Plane", "find_planes", "flat_plane", "plane_from_corners", "view"]
