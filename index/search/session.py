"""A search that learns: its examples, its labels, and the ranking that follows from them."""

import threading
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from sqlalchemy import Connection, delete, select, update

from index.errors import BadInput, NotFound, plain_text, whole_number
from index.pictures import from_encoded
from index.store import tables
from index.store.database import batches, upsert
from index.store.tables import AnyRow
from retrieval import matches as sampling
from retrieval.arrays import Floats
from retrieval.learner import Round

if TYPE_CHECKING:
    from index.library import Library
    from index.search.catalogue import Catalogue

UNSURE = "unsure"
FOLD_DEPTH = 8  # hits looked at for each one shown, about a façade's worth of twins
MOST_FOLDED = 4000
MOST_VARIED = 50  # questions in one round; a longer list is taken as it comes


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@dataclass(frozen=True)
class Matches:
    """Every item that a session takes for a yes. Iterating gives the hits, the confirmed ones first."""

    _catalogue: Catalogue = field(repr=False)
    confirmed_ids: list[int] = field(repr=False)  # the user said yes
    predicted_ids: list[int] = field(repr=False)  # the learner says yes; best first
    _scores: dict[int, float] = field(repr=False)

    def hits(self, ids: list[int]) -> Iterator[Any]:
        return self._catalogue.hits(ids, self._scores)

    @property
    def confirmed(self) -> list[Any]:
        return list(self.hits(self.confirmed_ids))

    @property
    def predicted(self) -> list[Any]:
        return list(self.hits(self.predicted_ids))

    def __len__(self) -> int:
        return len(self.confirmed_ids) + len(self.predicted_ids)

    def __iter__(self) -> Iterator[Any]:
        return self.hits(self.confirmed_ids + self.predicted_ids)

    def __getitem__(self, place: int | slice) -> Any:
        ids = self.confirmed_ids + self.predicted_ids
        return list(self.hits(ids[place])) if isinstance(place, slice) else next(self.hits([ids[place]]))

    def __repr__(self) -> str:
        return f"<{len(self.confirmed_ids)} confirmed and {len(self.predicted_ids)} predicted matches>"


@dataclass
class Memory:
    """What one process keeps of a session between calls."""

    lock: threading.RLock = field(default_factory=threading.RLock)
    revisions: tuple[int, int] | None = None
    round: Round | None = None
    labels: list[AnyRow] = field(default_factory=list)
    outside: Floats | None = None


class Session:
    def __init__(self, library: Library, row: AnyRow, catalogue: Catalogue) -> None:
        self._library, self._catalogue, self._labels = library, catalogue, catalogue.labels
        self.id: int = row.id
        self.name: str | None = row.name
        self.subject: str = row.subject
        self.mode: str = row.mode
        self.candidates: bool = row.candidates
        self.filters: dict[str, Any] = row.filters
        self.updated: str = row.updated

    def __repr__(self) -> str:
        return f"<session {self.id} {self.name or ''!r} with {len(self.labels)} labels>"

    def _label_rows(self, connection: Connection | None = None) -> list[AnyRow]:
        if connection is None:
            with self._library.store.reading() as connection:
                return self._label_rows(connection)
        labels = self._labels
        return list(
            connection.execute(select(labels).where(labels.c.session_id == self.id).order_by(labels.c.position))
        )

    @property
    def labels(self) -> dict[int, bool]:
        """In the order given. Examples from the library are among them."""
        return {row.item_id: row.answer for row in self._label_rows() if row.answer is not None}

    @property
    def unsure(self) -> list[int]:
        return [row.item_id for row in self._label_rows() if row.answer is None]

    @property
    def examples(self) -> list[int]:
        """The ids of the examples that are in the library."""
        return [row.item_id for row in self._label_rows() if row.example and row.answer]

    @property
    def outside_examples(self) -> list[bytes]:
        """The crops of those that are not, as PNG."""
        examples = tables.examples
        with self._library.store.reading() as connection:
            return list(
                connection.scalars(
                    select(examples.c.crop).where(examples.c.session_id == self.id).order_by(examples.c.id)
                )
            )

    def _change(self, connection: Connection, **values: Any) -> None:
        sessions = tables.sessions
        changing = (
            update(sessions)
            .where(sessions.c.id == self.id)
            .values(revision=sessions.c.revision + 1, updated=now(), **values)
        )
        if not connection.execute(changing).rowcount:
            raise NotFound(f"The library has no session {self.id}.")

    def label(self, labels: Mapping[int, bool | str | None]) -> None:
        """True is yes, False is no, "unsure" is can't tell, and None withdraws. All are stored when this returns."""
        if not isinstance(labels, Mapping):
            raise BadInput("Labels map ids to answers.")
        answers = {whole_number("id of a label", item_id): _answer(answer) for item_id, answer in labels.items()}
        table = self._labels
        with self._library.store.writing() as connection:
            self._change(connection)
            self._catalogue.require(connection, list(answers))
            before = self._label_rows(connection)
            yeses = [answers.get(row.item_id, row.answer) for row in before] + list(answers.values())
            has_outside = select(tables.examples.c.id).where(tables.examples.c.session_id == self.id)
            if True not in yeses and connection.scalar(has_outside) is None:
                raise BadInput("A search needs at least one yes. Say yes to another before you take this one back.")
            for batch in batches(item_id for item_id, answer in answers.items() if answer is None):
                connection.execute(delete(table).where(table.c.session_id == self.id, table.c.item_id.in_(batch)))
            examples, start = {row.item_id for row in before if row.example}, before[-1].position + 1 if before else 0
            rows = [
                {
                    "session_id": self.id,
                    "item_id": i,
                    "answer": None if answer == UNSURE else answer,
                    "example": i in examples,
                    "position": position,
                }
                for position, (i, answer) in enumerate(answers.items(), start)
                if answer is not None
            ]
            upsert(connection, table, rows)

    def rename(self, name: str | None) -> None:
        name = None if name is None else plain_text("name", name, 200).strip() or None
        with self._library.store.writing() as connection:
            self._change(connection, name=name)
        self.name = name

    def narrow(self, **filters: Any) -> None:
        """Search only what passes these filters, in place of any before."""
        self.filters = self._library.checked(filters)
        with self._library.store.writing() as connection:
            self._change(connection, filters=self.filters, checked=None)

    def delete(self) -> None:
        with self._library.store.writing() as connection:
            connection.execute(delete(tables.sessions).where(tables.sessions.c.id == self.id))

    def _state(self) -> tuple[Round, list[AnyRow]]:
        """The round for the labels and the library as they are now, and those labels."""
        memory, sessions = self._library.searches.memory(self.id), tables.sessions
        current = select(sessions.c.revision, select(tables.library.c.revision).scalar_subquery(), sessions.c.filters)
        with memory.lock:
            with self._library.store.reading() as connection:
                if (row := connection.execute(current.where(sessions.c.id == self.id)).first()) is None:
                    raise NotFound(f"The library has no session {self.id}.")
                if memory.round and memory.revisions == (row[0], row[1]):
                    return memory.round, memory.labels
                labels = self._label_rows(connection)
            if memory.outside is None:
                memory.outside = self._catalogue.outside_vectors([from_encoded(crop) for crop in self.outside_examples])
            answered = [label for label in labels if label.answer is not None]
            answers = [True] * len(memory.outside) + [label.answer for label in answered]
            if not any(answers):
                raise BadInput("This session's yeses were removed with their photos. Label another window as a yes.")
            known = np.vstack([memory.outside, self._catalogue.vectors([label.item_id for label in answered])])
            index, allowed = self._catalogue.index(row[1]), self._catalogue.allowed(row.filters, row[1])
            memory.round = Round(index, known, answers, self.mode, allowed)
            memory.revisions, memory.labels = (row[0], row[1]), labels
            return memory.round, labels

    def ranking(self, limit: int | None = 50, fold: bool = False) -> list[Any]:
        """Hits, best first. With `fold`, near-identical windows of one façade are one hit."""
        limit, (learned, labels) = None if limit is None else whole_number("limit", limit), self._state()
        if not fold or self.subject != "windows":
            return self._catalogue.scored(*learned.ranking(limit))
        depth = MOST_FOLDED if limit is None else min(FOLD_DEPTH * limit, MOST_FOLDED)
        while True:
            hits = self._catalogue.scored(*learned.ranking(depth))
            shown = self._folded(hits, learned, labels)
            if len(shown) >= (limit or 0) or len(hits) < depth or depth == MOST_FOLDED:
                return shown[:limit]
            depth = min(2 * depth, MOST_FOLDED)  # these façades have more twins than most

    @staticmethod
    def _folded(hits: list[Any], learned: Round, labels: list[AnyRow]) -> list[Any]:
        answer = {label.item_id: label.answer for label in labels}
        alike = learned.alike([hit.id for hit in hits])
        leaders: dict[tuple[int, int | None], list[int]] = {}
        shown = []
        for place, hit in enumerate(hits):
            beside = leaders.setdefault((hit.photo_id, hit.facade_id), [])
            # A no is never folded into a yes, nor a yes into a no.
            twins = (
                i
                for i in beside
                if alike[i, place] and (answer.get(hit.id) is False) == (answer.get(hits[i].id) is False)
            )
            if (leader := next(twins, None)) is None:
                beside.append(place)
                shown.append(hit)
            else:
                hits[leader].folded += (hit.id,)
        return shown

    def suggestions(self, count: int = 8) -> list[Any]:
        """Unlabelled hits whose labels would teach the most. A façade's twins come last, since one answers for all."""
        count, (learned, labels) = whole_number("count", count), self._state()
        skipped = [label.item_id for label in labels]
        asked = self._catalogue.scored(*learned.suggestions(count, skipped))
        if self.subject != "windows" or count > MOST_VARIED or len(self._folded(asked, learned, [])) == len(asked):
            return asked
        asked += self._catalogue.scored(*learned.suggestions(FOLD_DEPTH * count, skipped + [hit.id for hit in asked]))
        leaders = {hit.id for hit in self._folded(asked, learned, [])}
        for hit in asked:
            hit.folded = ()
        return sorted(asked, key=lambda hit: hit.id not in leaders)[:count]

    @property
    def shares(self) -> dict[str, float]:
        """How much structure and appearance each count, as learned from the labels."""
        return self._state()[0].shares

    def matches(self) -> Matches:
        learned, labels = self._state()
        scores = dict(zip(*(part.tolist() for part in learned.matches()), strict=True))
        answered = {label.item_id: label.answer for label in labels if label.answer is not None}
        confirmed = self._catalogue.passing(self.filters, [item_id for item_id, answer in answered.items() if answer])
        predicted = [item_id for item_id in scores if item_id not in answered]
        return Matches(self._catalogue, confirmed, predicted, dict.fromkeys(confirmed, 0.0) | scores)

    def check(self, count: int = 30) -> list[Any]:
        """Draw a random sample from inside and outside the matches. Label it, then call `estimate`."""
        learned, labels = self._state()
        ids, scores = learned.ranking(None)
        free = ~np.isin(ids, [label.item_id for label in labels])
        drawn = sampling.draw_check(
            ids[free & (scores > 0)], ids[free & (scores <= 0)], whole_number("count", count, 1), len(labels)
        )
        with self._library.store.writing() as connection:
            self._change(connection, checked=asdict(drawn))
        return self.checked

    def _check(self) -> sampling.Check | None:
        with self._library.store.reading() as connection:
            stored = connection.scalar(select(tables.sessions.c.checked).where(tables.sessions.c.id == self.id))
        return stored and sampling.Check(**{name: sampling.Stratum(**part) for name, part in stored.items()})

    @property
    def checked(self) -> list[Any]:
        """The last sample drawn. Its scores are 0, so as not to give the prediction away."""
        ids = drawn.ids if (drawn := self._check()) else []
        return list(self._catalogue.hits(ids, dict.fromkeys(ids, 0.0)))

    def estimate(self) -> sampling.Estimate | None:
        """How many matches were wrong, and how many were missed, when the last sample was drawn."""
        return sampling.estimate(drawn, self.labels) if (drawn := self._check()) else None

    def export(self, format: str, output: str | Path, overwrite: bool = False) -> Path:
        """Save the matches: "csv", "zip" (of crops) or "plate" (a captioned PDF at 300 dpi)."""
        from index.exports import export_matches

        return export_matches(self._library, self, format, output, overwrite)


def _answer(answer: Any) -> bool | str | None:
    if answer is None or (isinstance(answer, str) and answer == UNSURE):
        return answer
    if isinstance(answer, bool | np.bool_ | int | np.integer) and answer in (0, 1):
        return bool(answer)
    raise BadInput(f'A label is true, false, "{UNSURE}" or none, not {answer!r}.')
