"""A façade's model and figures, from its windows."""

from dataclasses import replace

import numpy as np

from index import grammar
from index.findings import COUNTED, Figures, Findings, Wall, owners, quads_of
from index.geometry import Boxes, areas, overlap, sizes
from retrieval.arrays import Bools

LAYOUT_VERSION = str(grammar.LAYOUT_VERSION)
SIGNBOARD = 0.75  # its greatest height, in windows


def count_floors(openings: Boxes) -> int:
    """The most openings that stand clear above one another, so a stair window between two floors adds none."""
    slack = 0.1 * sizes(openings)[:, 1]
    count, reached = 0, -np.inf
    for bottom, top in sorted(zip(openings[:, 3] - slack, openings[:, 1] + slack, strict=True)):
        if top >= reached:
            count, reached = count + 1, bottom
    return count


def _fittings(wall: Wall, kind: str) -> Boxes:
    return wall.on_wall(wall.fittings.get(kind, np.zeros((0, 4, 2))))


def _is_signboard(boxes: Boxes, windows: Boxes) -> Bools:
    """The training labels call a signboard a shop front. Its small height gives it away."""
    return sizes(boxes)[:, 1] <= (SIGNBOARD * np.median(sizes(windows)[:, 1]) if len(windows) else 0)


def _ground_floor(at_street: Boxes, windows: Boxes) -> Boxes:
    """Doors and shop fronts all stand on one floor, so the tallest speaks for them.

    A signboard makes no floor between two rows of windows.
    """
    at_street = at_street[~_is_signboard(at_street, windows) | (at_street[:, 3] > windows[:, 3].max(initial=0))]
    return at_street[np.argsort(-sizes(at_street)[:, 1])[:1]]


def measure(wall: Wall, windows: Boxes) -> Figures:
    """`windows` are in the façade's pixels."""
    extent = np.array([0, 0, *wall.size])
    windows = windows.clip(0, np.tile(wall.size, 2))
    windows = windows[areas(windows) > 0]
    model = grammar.fit(windows / np.tile(wall.size, 2))
    shops = _fittings(wall, "shop")
    floors = count_floors(np.vstack([windows, _ground_floor(np.vstack([_fittings(wall, "door"), shops]), windows)]))

    def share(boxes: Boxes) -> float:
        return min(float(overlap(boxes, extent[None]).sum() / (areas(extent) * wall.fill)), 1.0)

    whole = not wall.cut
    return Figures(
        model=str(model),
        window_count=len(windows),
        floors=floors or None,
        floors_at_least="top" in wall.cut or "bottom" in wall.cut,
        bays=model.bays if len(windows) else None,
        symmetry=float(model.symmetry) if len(windows) else None,
        window_to_wall=share(windows) if whole else None,
        visible_window_to_wall=share(windows),
        shop_to_wall=share(shops[~_is_signboard(shops, windows)]) if whole else None,
        layout=grammar.layout_vector(model, wall.size[0] / wall.size[1]),
        layout_version=LAYOUT_VERSION,
    )


def with_figures(findings: Findings) -> Findings:
    quads = quads_of([opening for opening in findings.openings if opening.state in COUNTED])
    owner = owners(findings.walls, quads)
    walls = [
        replace(wall, figures=measure(wall, wall.on_wall(quads[owner == number])))
        for number, wall in enumerate(findings.walls)
    ]
    return Findings(walls, findings.openings)
