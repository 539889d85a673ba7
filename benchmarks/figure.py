"""One measured figure beside its target."""

from collections.abc import Iterable
from dataclasses import dataclass

from rich.console import Console
from rich.table import Table


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    target: str
    holds: bool


def at_least(name: str, value: float, target: float) -> Figure:
    return Figure(name, round(float(value), 3), f"≥ {target:g}", bool(value >= target))


def at_most(name: str, value: float, target: float) -> Figure:
    return Figure(name, round(float(value), 3), f"≤ {target:g}", bool(value <= target))


def show(figures: Iterable[Figure]) -> None:
    table = Table("figure", "value", "target", "holds", box=None)
    for figure in figures:
        table.add_row(figure.name, f"{figure.value:g}", figure.target, "yes" if figure.holds else "NO")
    Console(width=140).print(table)
