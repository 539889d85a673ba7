"""Find every window in building photos, model each façade, and search windows by example."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from index.errors import BadInput, MuntinError, NotFound, StoreError
    from index.grammar import parse as parse_model
    from index.library import Library
    from index.search.searches import NeedsBox
    from retrieval.graph import Graph, window_graph
    from retrieval.kernels import kernel_matrix

# Each is imported when it is first used, so that `muntin --help` is instant.
_HOMES = {
    "Library": "index.library:Library",
    "Graph": "retrieval.graph:Graph",
    "window_graph": "retrieval.graph:window_graph",
    "kernel_matrix": "retrieval.kernels:kernel_matrix",
    "parse_model": "index.grammar:parse",
    "MuntinError": "index.errors:MuntinError",
    "BadInput": "index.errors:BadInput",
    "NotFound": "index.errors:NotFound",
    "StoreError": "index.errors:StoreError",
    "NeedsBox": "index.search.searches:NeedsBox",
}
__all__ = [
    "BadInput",
    "Graph",
    "Library",
    "MuntinError",
    "NeedsBox",
    "NotFound",
    "StoreError",
    "kernel_matrix",
    "parse_model",
    "window_graph",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'muntin' has no attribute {name!r}")
    module, _, attribute = _HOMES[name].partition(":")
    return getattr(import_module(module), attribute)


def __dir__() -> list[str]:
    return __all__
