"""Each visit of a run, whether or not it made an update."""

from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from rosenblatt.core.files import Json
from rosenblatt.core.labels import Label
from rosenblatt.core.numbers import json_number
from rosenblatt.teaching.exercise import Record, Step
from rosenblatt.teaching.orders import Walk

MAX_VISITS = 1_000_000


class Visit(NamedTuple):
    number: int
    """From 1."""
    row: int
    score: Any
    """Under the joint rule, the lead of the row's class over the best other."""
    before: Step
    after: Step
    """The same as `before`, unless the visit makes an update or ends a batch."""

    @property
    def rival(self) -> Label:
        """Under the joint rule, the class that the visit takes the row from, if any."""
        return None if self.after is self.before else self.before.rival

    def to_dict(self) -> Json:
        return {
            "visit": self.number,
            "row": self.before.exercise.origin.position(self.row),
            "score": json_number(self.score),
            "mistake": self.row in self.before.used,
            "updates": self.after.k - 1,
        }


def visited_rows(record: Record) -> Iterator[list[int]]:
    """For each step, those that are visited until its update, or at the end in a clean round."""
    n = len(record.setup.y)
    walk = Walk(record.options, n)
    for k in range(len(record.log) + 1):
        yield (
            list(range(n)) if record.setup.batch else walk.to(record.log.rows_of(k, k + 1).tolist())
        )


def visits_of(record: Record, numbers: Container[int]) -> Iterator[Visit]:
    """Those with these numbers."""
    setup, done, wanted = record.setup, 0, []
    for k, rows in enumerate(visited_rows(record), 1):
        numbered = enumerate(rows[: record.visits - done], done + 1)
        done += len(rows)
        if some := [(number, row) for number, row in numbered if number in numbers]:
            wanted.append((k, done, some))

    steps = record.steps(j for k, _, _ in wanted for j in (k, min(k + 1, record.last.k)))
    for _, last, some in wanted:
        before, after = next(steps), next(steps)
        scores = setup.scores(before.state)
        scores = setup.margins(scores) if setup.joint else scores
        for number, row in some:
            yield Visit(number, row, scores.item(row), before, after if number == last else before)
