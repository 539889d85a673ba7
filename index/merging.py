"""Joins a new analysis of a photo with what the library had of it, so that the user's work stays."""

from dataclasses import replace

import numpy as np

from index.findings import Findings, Opening, Wall, quads_of
from index.geometry import areas, bounds, iou, overlap, pair_up, project

SAME = 0.5  # IoU at which a window or a façade is the one found before
INSIDE = 0.6  # share of the smaller box at which a found box only repeats one that the user settled


def _is_settled(opening: Opening, boxes_given: bool) -> bool:
    return opening.corrected or opening.labelled or (opening.given and not boxes_given)


def merge_openings(old: list[Opening], new: list[Opening], boxes_given: bool) -> list[Opening]:
    old_boxes, new_boxes = bounds(quads_of(old)), bounds(quads_of(new))
    first_boxes = bounds(quads_of([o if o.found_at is None else replace(o, quad=o.found_at) for o in old]))
    closeness = np.maximum(iou(new_boxes, old_boxes), iou(new_boxes, first_boxes))
    inside = overlap(new_boxes, old_boxes) >= INSIDE * np.minimum(areas(new_boxes)[:, None], areas(old_boxes))
    settled = np.array([_is_settled(opening, boxes_given) for opening in old], bool)
    repeats = np.count_nonzero(((closeness >= SAME) | inside)[:, settled], axis=1)
    pairs = pair_up(closeness, SAME)
    merged = {number: old[number] for number in np.flatnonzero(settled).tolist()}
    added = []
    for number, opening in enumerate(new):
        partner = pairs.get(number)
        if partner is not None and not (old[partner].corrected if boxes_given else settled[partner]):
            merged[partner] = replace(opening, id=old[partner].id, labelled=old[partner].labelled)
        elif partner is None and (boxes_given or not repeats[number]):
            added.append(opening)
    return [merged[number] for number in sorted(merged)] + added


def with_scale_of(wall: Wall, old: Wall) -> Wall:
    """The wall with the known length carried over, by the old wall's upright middle line."""
    if old.metres_per_pixel is None:
        return wall
    width, height = old.size
    ends = project(wall.homography @ np.linalg.inv(old.homography), np.array([[width / 2, 0], [width / 2, height]]))
    return replace(wall, metres_per_pixel=old.metres_per_pixel * height / float(np.linalg.norm(ends[1] - ends[0])))


def merge_walls(old: list[Wall], new: list[Wall], labelled: set[int]) -> list[Wall]:
    """A façade that the user drew, measured or labelled stays in place of those found over it."""
    kept = [wall for wall in old if wall.drawn or wall.metres_per_pixel or wall.id in labelled]
    free = [wall for wall in old if wall not in kept]

    def boxes(walls: list[Wall]) -> np.ndarray:
        return bounds(np.array([wall.outline for wall in walls]).reshape(-1, 4, 2))

    covered = overlap(boxes(new), boxes(kept)) >= SAME * np.minimum(areas(boxes(new))[:, None], areas(boxes(kept)))
    new = [wall for wall, under in zip(new, covered, strict=True) if not under.any()]
    pairs = pair_up(iou(boxes(new), boxes(free)), SAME)
    return kept + [replace(wall, id=free[pairs[i]].id) if i in pairs else wall for i, wall in enumerate(new)]


def merge(old: Findings, new: Findings, boxes_given: bool, labelled_walls: set[int]) -> Findings:
    openings = merge_openings(old.openings, new.openings, boxes_given)
    return Findings(merge_walls(old.walls, new.walls, labelled_walls), openings)
