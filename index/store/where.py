"""Conditions on several tables, in a form that says which table a query is to start from."""

from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, FromClause, and_, false, func

Link = tuple[Any, Any]  # two columns that are equal. A link never repeats a row of the list.


@dataclass(frozen=True)
class Where:
    tests: list[ColumnElement[bool]] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    narrowest: FromClause | None = None  # the table whose index is likely to leave the fewest rows

    def __and__(self, other: Where) -> Where:
        narrowest = other.narrowest if self.narrowest is None else self.narrowest
        return Where(self.tests + other.tests, self.links + other.links, narrowest)

    def unindexed(self) -> Where:
        """The same, in a form that no index serves."""
        return Where([func.coalesce(and_(*self.tests), false())] if self.tests else [], self.links)

    def starting_at(self, table: FromClause) -> list[ColumnElement[bool]]:
        """Adding 0 to a column hides its index, so each link can be followed only away from that table."""
        reached, left, joins = {table}, list(self.links), []
        while left:
            link = left.pop(next(i for i, (a, b) in enumerate(left) if a.table in reached or b.table in reached))
            near, far = link if link[0].table in reached else link[::-1]
            joins.append(far == near + 0)
            reached.add(far.table)
        return joins + self.tests
