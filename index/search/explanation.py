"""Why a window is a hit: the paths that K_struct matched, and what structure and appearance each add."""

import base64
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import select

from index.errors import BadInput
from index.pictures import from_encoded, to_jpeg
from index.search.session import Session
from index.store.tables import descriptions
from retrieval import explain as tracing
from retrieval.arrays import Picture
from retrieval.graph import Graph, crop_graph
from retrieval.learner import Round, similarity
from retrieval.spaces import WINDOWS

if TYPE_CHECKING:
    from index.library import Library

HEIGHT, GAP = 320, 24  # of the drawing
PATHS = (("#ff9f1c", "none"), ("#2ec4f0", "7 4"), ("#f15bb5", "2 4"))  # told apart by their dashes too


@dataclass(frozen=True)
class Explanation:
    example_id: int | None  # None for an example from outside the library
    other_id: int
    value: float  # K_struct between the two
    paths: tuple[tracing.PathPair, ...] = field(repr=False)  # their scores add up to the value
    shares: dict[str, float]  # how much structure and appearance each count
    similarity: dict[str, float]  # in each of them: 1 for the same window, about 0 for strangers
    graphs: tuple[Graph, Graph] = field(repr=False)
    _crops: tuple[Picture, Picture] = field(repr=False)
    _strongest: list[tracing.PathPair] = field(repr=False)

    def svg(self) -> str:
        """Both graphs on their windows, with the best pairs of paths in matching colours."""
        panels, left = [], 0.0
        for side, (graph, crop) in enumerate(zip(self.graphs, self._crops, strict=True)):
            zoom = HEIGHT / max(crop.shape[0], crop.shape[1] / 1.5)
            paths = [pair.other_path if side else pair.path for pair in self._strongest]
            panels.append(f'<g transform="translate({left:.1f} 0)">{_panel(graph, crop, zoom, paths)}</g>')
            left += crop.shape[1] * zoom + GAP
        size = f'width="{left - GAP:.0f}" height="{HEIGHT}" viewBox="0 0 {left - GAP:.0f} {HEIGHT}"'
        label = 'role="img" aria-label="Both windows with their graphs and best matching paths"'
        return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {label}>{"".join(panels)}</svg>'

    _repr_svg_ = svg


def _strokes(lines: np.ndarray, style: str) -> str:
    steps = "".join(f"M{x0:.1f} {y0:.1f}L{x1:.1f} {y1:.1f}" for x0, y0, x1, y1 in lines.reshape(-1, 4))
    return f'<path d="{steps}" fill="none" stroke-linecap="round" {style}/>'


def _panel(graph: Graph, crop: Picture, zoom: float, paths: list[tuple[int, ...]]) -> str:
    segments = np.reshape(graph.segments, (-1, 2, 2)) * zoom
    middles, picture = segments.mean(1), base64.b64encode(to_jpeg((crop * 0.65).astype(np.uint8))).decode()
    height, width = np.multiply(crop.shape[:2], zoom)
    parts = [
        f'<image width="{width:.1f}" height="{height:.1f}" href="data:image/jpeg;base64,{picture}"/>',
        _strokes(middles[graph.edges], 'stroke="#fff" stroke-opacity="0.3" stroke-width="0.6"'),
        _strokes(segments, 'stroke="#fff" stroke-opacity="0.85" stroke-width="1.5"'),
    ]
    for path, (colour, dashes) in reversed(list(zip(paths, PATHS, strict=False))):
        steps = np.array(path)
        parts.append(_strokes(segments[steps], f'stroke="{colour}" stroke-width="3"'))
        parts.append(
            _strokes(
                middles[np.c_[steps[:-1], steps[1:]]],
                f'stroke="{colour}" stroke-width="1.5" stroke-dasharray="{dashes}"',
            )
        )
    return "".join(parts)


def _stored(library: Library, window_id: int) -> tuple[Graph, Picture]:
    with library.store.reading() as connection:
        graph = connection.execute(
            select(descriptions.c.graph).where(descriptions.c.window_id == window_id)
        ).scalar_one()
    return Graph.from_bytes(graph), library.window(window_id).picture()


def explain(library: Library, example: int | Session, other_id: int) -> Explanation:
    """In a session, the hit is set beside the yes that it is most like."""
    catalogue, other_id, outside = library.searches.windows, library.window(other_id).id, []
    if isinstance(example, Session):
        if example.subject != "windows":
            raise BadInput("Only a search for windows has graphs to explain.")
        yeses = [item_id for item_id, answer in example.labels.items() if answer]
        outside = [from_encoded(crop) for crop in example.outside_examples]
        yeses = [item_id for item_id in yeses if item_id != other_id] or ([] if outside else yeses)
        shares, mode = example.shares, example.mode
    else:
        yeses, mode = [library.window(example).id], "both"
    *known, other = np.vstack([catalogue.outside_vectors(outside), catalogue.vectors([*yeses, other_id])])
    if not isinstance(example, Session):
        shares = Round(catalogue.index(library.revision), known, [True]).shares
    nearest = int(
        np.argmax(
            [
                sum(shares[name] * value for name, value in similarity(WINDOWS, yes, other, mode).items())
                for yes in known
            ]
        )
    )
    example_id = yeses[nearest - len(outside)] if nearest >= len(outside) else None
    first = (crop_graph(outside[nearest]), outside[nearest]) if example_id is None else _stored(library, example_id)
    second = _stored(library, other_id)
    graphs, crops = (first[0], second[0]), (first[1], second[1])
    traced, alike = tracing.explain(*graphs), similarity(WINDOWS, known[nearest], other)
    return Explanation(
        example_id,
        other_id,
        traced.value,
        traced.forward + traced.backward,
        shares,
        alike,
        graphs,
        crops,
        traced.strongest(len(PATHS)),
    )
