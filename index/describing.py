"""From a window's crop to what is stored of it."""

from dataclasses import replace

import numpy as np

from index.findings import Description, Opening, quads_of
from index.photos.pixels import Pixels
from retrieval.appearance import APPEARANCE_VERSION, appearance
from retrieval.arrays import Picture
from retrieval.graph import GRAPH_VERSION, Graph, crop_graph
from retrieval.signatures import SIGNATURE_VERSION, signatures

VERSION = f"{GRAPH_VERSION}.{SIGNATURE_VERSION}.{APPEARANCE_VERSION}"


def stored_graph(description: Description | None) -> Graph | None:
    """The graph, unless an older release made it."""
    current = description and description.version.startswith(f"{GRAPH_VERSION}.")
    return Graph.from_bytes(description.graph) if description and current else None


def describe(crops: list[Picture], graphs: list[Graph | None] | None = None) -> list[Description]:
    """Graphs that are given are kept; the others are made from the crops."""
    if not crops:
        return []
    whole = [
        crop_graph(crop) if graph is None else graph
        for crop, graph in zip(crops, graphs or [None] * len(crops), strict=True)
    ]
    return [
        Description(VERSION, graph.to_bytes(), signature, look.astype(np.float16))
        for graph, signature, look in zip(whole, signatures(whole), appearance(crops), strict=True)
    ]


def crops_of(openings: list[Opening], pixels: Pixels) -> list[Picture]:
    return pixels.crops(quads_of(openings), [opening.aspect for opening in openings])


def is_due(opening: Opening) -> bool:
    return opening.description is None or opening.description.version != VERSION


def described(openings: list[Opening], crops: list[Picture]) -> list[Opening]:
    """The same openings, each with a description of today's version."""
    due = [i for i, o in enumerate(openings) if is_due(o)]
    made = describe([crops[i] for i in due], [stored_graph(openings[i].description) for i in due])
    fresh = dict(zip(due, made, strict=True))
    return [replace(opening, description=fresh[i]) if i in fresh else opening for i, opening in enumerate(openings)]
