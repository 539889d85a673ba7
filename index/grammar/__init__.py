"""Façade models in the grammar of Vračar, Kononenko and Robnik-Šikonja, 2016."""

from index.grammar.fitting import fit
from index.grammar.layout import LAYOUT_SIZE, LAYOUT_VERSION, layout_vector
from index.grammar.model import Model, parse
from index.grammar.searching import ALPHA, search

__all__ = ["ALPHA", "LAYOUT_SIZE", "LAYOUT_VERSION", "Model", "fit", "layout_vector", "parse", "search"]
