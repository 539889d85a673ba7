"""The four ways to find a photo's windows, and the user's own boxes as a fifth."""

from dataclasses import replace

import numpy as np

from index.describing import crops_of, described
from index.detect.fused import regularity
from index.detect.fused.hidden import expected
from index.detect.fused.network import Scene, Scored, windows_of
from index.detect.fused.scales import survey
from index.findings import Findings, Opening, Wall, owners, quads_of, with_aspects
from index.geometry import Boxes, Quads, bounds, centres, corners, project, scaling, sizes
from index.photos.pixels import Pixels
from index.recipe import Recipe
from index.rectify import Plane, find_planes, flat_plane, view
from index.walls import find_walls, head_on, in_plane, squared
from retrieval.arrays import Floats, Picture

OVERVIEW = 1280 * 960, 8192  # the pixels and the longest side that planes and profiles are found in
FAINT = 0.3  # a rejected box with this score is kept as a candidate
COVER_CELL = 4  # façade pixels to a cell of its cover map


def _openings(quads: Quads, scores: Floats | None = None, **traits: object) -> list[Opening]:
    scores = np.ones(len(quads)) if scores is None else scores
    return [Opening(quad, score=float(score), **traits) for quad, score in zip(quads, scores, strict=True)]  # type: ignore[arg-type]


def _regular(found: Scored, quads: Quads, wall: Wall) -> list[Opening]:
    seen = wall.on_wall(quads)
    weighed = regularity.regularise(Scored(seen, found.scores))
    # Only the change is mapped back, so that a window which is off the plane keeps its own outline.
    return _openings(quads + wall.in_photo(weighed.boxes) - wall.in_photo(seen), weighed.scores)


def _pattern_of(wall: Wall, windows: Quads, planes: list[Plane]) -> Boxes:
    """The wall's windows and its neighbours' on the same plane, which are often more of the same house."""
    for plane in planes:
        if in_plane(plane, bounds(wall.outline[None]))[0]:
            windows = windows[in_plane(plane, bounds(windows)) | (owners([wall], windows) == 0)]
    boxes = wall.on_wall(windows)
    return boxes[(np.abs(centres(boxes) / wall.size - 0.5) < (1.5, 0.5)).all(1)]


def _hidden(windows: Quads, wall: Wall, planes: list[Plane], scene: Scene, size: tuple[int, int]) -> list[Opening]:
    cells = max(round(wall.size[0] / COVER_CELL), 1), max(round(wall.size[1] / COVER_CELL), 1)
    cover = head_on(scene, "cover", size, scaling(*np.divide(cells, wall.size)) @ wall.homography, cells)
    at_street = wall.on_wall(np.vstack([wall.fittings["door"], wall.fittings["shop"]]))
    covered = scene.found["covered"]
    covered = covered[owners([wall], corners(covered.boxes)) == 0]
    guessed = Scored(wall.on_wall(squared(covered.boxes, planes)), covered.scores)
    hidden = wall.in_photo(expected(_pattern_of(wall, windows, planes), guessed, at_street, wall.size, cover))
    hidden = hidden[((hidden > -1) & (hidden < np.add(size, 1))).all((1, 2))]
    return _openings(hidden, np.zeros(len(hidden)), state="hidden")


def _fused(pixels: Pixels, planes: list[Plane], grammar: bool = True) -> Findings:
    scene = survey(pixels.scaled, pixels.size)
    found = windows_of(scene)
    quads = squared(found.boxes, planes)
    walls = find_walls(planes, scene, pixels.size, quads[found.scores >= regularity.THRESHOLD])
    owner = owners(walls if grammar else [], quads)
    seen = _openings(quads[owner < 0], found.scores[owner < 0])
    for number in np.unique(owner[owner >= 0]):
        seen += _regular(found[owner == number], quads[owner == number], walls[number])
    windows = quads_of([opening for opening in seen if opening.score >= regularity.THRESHOLD])
    hidden = [opening for wall in walls if grammar for opening in _hidden(windows, wall, planes, scene, pixels.size)]
    sorted_out = [
        opening if opening.score >= regularity.THRESHOLD else replace(opening, state="candidate")
        for opening in seen
        if opening.score >= FAINT
    ]
    return Findings(walls, sorted_out + hidden)


def _paper_boxes(picture: Picture, plane: Plane, recipe: Recipe) -> Boxes:
    if recipe.method == "vracar":
        from index.detect import vracar

        return vracar.detect(picture, recipe.threshold, plane.mask())[0]
    from index.detect import haugeard, lee

    return (haugeard if recipe.method == "haugeard" else lee).candidates(picture)


def _verified(candidates: list[Opening], pixels: Pixels) -> list[Opening]:
    from retrieval.verifier import window_scores

    candidates = described(candidates, crops_of(candidates, pixels))
    scores = window_scores(np.array([o.description.signature for o in candidates if o.description]))
    return [
        replace(opening, score=float(score), state="window" if score > 0 else "candidate")
        for opening, score in zip(candidates, scores, strict=True)
    ]


def _by_paper(pixels: Pixels, planes: list[Plane], recipe: Recipe) -> list[Opening]:
    openings = []
    overview = pixels.fitted(*OVERVIEW)
    to_photo = scaling(*np.divide(pixels.size, overview.shape[1::-1]))
    for plane in planes:
        seen = replace(plane, homography=plane.homography @ to_photo, outline=plane.outline / to_photo.diagonal()[:2])
        boxes = _paper_boxes(view(overview, seen), seen, recipe)
        quads = project(np.linalg.inv(plane.homography), corners(boxes))
        kept = in_plane(plane, bounds(quads))
        aspects = sizes(boxes)[kept, 0] / sizes(boxes)[kept, 1]
        openings += [Opening(quad, aspect=float(aspect)) for quad, aspect in zip(quads[kept], aspects, strict=True)]
    openings = _within(openings, pixels.size)
    return _verified(openings, pixels) if recipe.method == "haugeard" and openings else openings


def _within(openings: list[Opening], size: tuple[int, int]) -> list[Opening]:
    """Cut to the frame, and in reading order."""
    cut = [replace(opening, quad=opening.quad.clip(0, size)) for opening in openings]
    return sorted((o for o in cut if sizes(bounds(o.quad)).min() >= 2), key=lambda o: tuple(o.quad[0, ::-1]))


def _planes(pixels: Pixels, rectify: bool, focal: float | None) -> list[Plane]:
    """The photo's planes, with homographies and outlines in its own pixels."""
    overview = pixels.fitted(*OVERVIEW)
    size = overview.shape[1], overview.shape[0]
    shrink = np.divide(size, pixels.size)
    seen = find_planes(overview, focal and focal * shrink[0]) if rectify else [flat_plane(size)]
    return [
        replace(plane, homography=plane.homography @ scaling(*shrink), outline=plane.outline / shrink) for plane in seen
    ]


def crop_at(pixels: Pixels, box: Floats) -> Picture:
    """The crop of a box that a user drew, made as indexing would make it."""
    planes = _planes(pixels, True, None)
    walls = [Wall(plane.homography, plane.size, plane.rectified) for plane in planes if in_plane(plane, box[None])[0]]
    return crops_of(with_aspects(_openings(squared(box[None], planes)), walls), pixels)[0]


def find_windows(pixels: Pixels, recipe: Recipe, focal: float | None = None, grammar: bool = True) -> Findings:
    """`grammar=False` leaves the network's boxes as they are, to measure what the grammar adds."""
    planes = _planes(pixels, recipe.rectify, focal)
    if recipe.method == "fused":
        findings = _fused(pixels, planes, grammar)
        return Findings(findings.walls, with_aspects(_within(findings.openings, pixels.size), findings.walls))
    if recipe.boxes:
        openings = _openings(recipe.boxes.in_pixels(pixels.size), given=True)
    else:
        openings = _by_paper(pixels, planes, recipe)
    windows = quads_of([opening for opening in openings if opening.state == "window"])
    walls = find_walls(planes, survey(pixels.scaled, pixels.size, bounds(windows)), pixels.size, windows)
    return Findings(walls, openings)
