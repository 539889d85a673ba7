"""The paper's notation, written and read.

    vsplit (hsplit (window(0.25,0.25,0.5,0.5)) (1,1,1) (1.0)) (1,1) (1.0)

The paper has none for a region of interest. Here it precedes its split: `roi(0.1,0.0,0.8,1.0) hsplit ...`.
"""

import re
from collections.abc import Callable, Iterable
from typing import NoReturn

from index.grammar.rules import DIGITS, SMALLEST, WHOLE, Node, Rectangle, Split, Wall, Window, rounded

OPERATIONS = ("hsplit", "vsplit")
# Far beyond any façade, and small enough that a model from outside can't exhaust the stack or the memory.
LONGEST_TEXT = 1_000_000
DEEPEST = 100
MOST_REGIONS = 100_000
FARTHEST = 10  # that a region of interest may reach, in lengths of its region


def write(node: Node) -> str:
    return rule_text(node, map(write, node.children) if isinstance(node, Split) else [])


def rule_text(node: Node, children: Iterable[str]) -> str:
    """The right side of one production, with these texts for its children."""
    if isinstance(node, Wall):
        return "wall"
    if isinstance(node, Window):
        return "window" + _numbers(node.place)
    roi = "" if node.roi == WHOLE else f"roi{_numbers(node.roi)} "
    pattern = ",".join(map(str, node.pattern)).replace("-", "~")
    return f"{roi}{OPERATIONS[node.axis]} ({', '.join(children)}) ({pattern}) {_numbers(node.ratios)}"


def _numbers(values: Iterable[float]) -> str:
    return f"({','.join(str(rounded(value)) for value in values)})"


def read(text: str) -> Node:
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"a model may have at most {LONGEST_TEXT:,} characters")
    reader = _Reader(text)
    root = reader.node(0)
    reader.expect("")
    if _regions(root) > MOST_REGIONS:
        raise ValueError(f"a model may have at most {MOST_REGIONS:,} regions")
    return root


def _regions(node: Node) -> int:
    if not isinstance(node, Split):
        return 1
    counts = [_regions(child) for child in node.children]
    return 1 + sum(counts[abs(reference) - 1] for reference in node.pattern)


class _Reader:
    """Recursive descent, one token ahead."""

    NUMBER = re.compile(r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)")
    TOKEN = re.compile(rf"[a-z]+|{NUMBER.pattern}|\S")

    def __init__(self, text: str) -> None:
        self.tokens = self.TOKEN.finditer(text)
        self.length = len(text)
        self.advance()

    def advance(self) -> None:
        match = next(self.tokens, None)
        self.token, self.position = (match.group(), match.start()) if match else ("", self.length)

    def fail(self, problem: str, position: int | None = None) -> NoReturn:
        raise ValueError(f"not a model: {problem} at character {(self.position if position is None else position) + 1}")

    def accept(self, token: str) -> bool:
        found = self.token == token
        if found:
            self.advance()
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            self.fail(f"expected '{token}'" if token else "expected the end")

    def items[Item](self, item: Callable[[], Item]) -> tuple[Item, ...]:
        self.expect("(")
        found = [item()]
        while self.accept(","):
            found.append(item())
        self.expect(")")
        return tuple(found)

    def number(self) -> float:
        if not self.NUMBER.fullmatch(self.token) or len(self.token) > 30:
            self.fail("expected a number")
        value = rounded(float(self.token))
        self.advance()
        return value

    def reference(self) -> int:
        sign = -1 if self.accept("~") or self.accept("∼") else 1
        if not re.fullmatch("[1-9][0-9]{0,5}", self.token):
            self.fail("expected a symbol's number, counted from 1")
        return sign * int(self.number())

    def rectangle(self, low: float, high: float, problem: str) -> Rectangle:
        start = self.position
        numbers = self.items(self.number)
        if len(numbers) != 4:
            self.fail("expected x, y, width and height", start)
        x, y, width, height = numbers
        if min(width, height) < SMALLEST:
            self.fail(f"a width or height is zero or less to {DIGITS} places", start)
        if min(x, y) < low or max(x + width, y + height) > high + 2 * SMALLEST:
            self.fail(problem, start)
        return x, y, width, height

    def node(self, depth: int) -> Node:
        if depth > DEEPEST:
            self.fail(f"more than {DEEPEST} levels")
        if self.accept("wall"):
            return Wall()
        if self.accept("window"):
            return Window(self.rectangle(0, 1, "a window leaves its region"))
        roi = WHOLE
        if self.accept("roi"):
            roi = self.rectangle(-FARTHEST, FARTHEST, "a region of interest lies far outside its region")
        elif self.token not in OPERATIONS:
            self.fail("expected wall, window, hsplit, vsplit or roi")
        return self.split(roi, depth)

    def split(self, roi: Rectangle, depth: int) -> Split:
        if self.token not in OPERATIONS:
            self.fail("expected hsplit or vsplit")
        axis, start = OPERATIONS.index(self.token), self.position
        self.advance()
        children = self.items(lambda: self.node(depth + 1))
        pattern, ratios = self.items(self.reference), self.items(self.number)
        if set(map(abs, pattern)) != set(range(1, len(children) + 1)):
            self.fail("the pattern must use each symbol, and no other, in the split", start)
        if len(ratios) != len(children) or min(ratios) <= 0 or abs(sum(ratios) - 1) > 0.011 + len(ratios) * SMALLEST:
            self.fail("each symbol needs a positive ratio, and they must add up to 1, in the split", start)
        return Split(axis, children, pattern, ratios, roi)
