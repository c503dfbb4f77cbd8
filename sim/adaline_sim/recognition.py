"""A recognition pass over a set of patterns, with labels or without."""

from dataclasses import dataclass
from typing import Any

from adaline_model.element import Element
from adaline_model.errors import InputError
from adaline_model.golden import Score
from adaline_model.patterns import Integers
from adaline_model.tables.encoding import Encoding
from adaline_model.tables.loading import Dataset
from adaline_sim.learner import Learner


@dataclass(frozen=True, kw_only=True, eq=False)
class Recognition:
    """The hardware's sum and verdict for each of the `rows`. `score` is None with no labels."""

    data: Dataset
    rows: Integers
    sums: Integers
    verdicts: Integers
    score: Score | None

    @property
    def answers(self) -> list[str | None]:
        """Each row's class by name, or None where it is unidentified."""
        negative, positive = self.data.encoding.class_names
        return [(None, positive, negative)[verdict] for verdict in self.verdicts.tolist()]

    def counts(self) -> dict[str, Any]:
        return {
            "patterns": len(self.rows),
            "right": self.score and self.score.right,
            "wrong": self.score and self.score.wrong,
            "unidentified": int((self.verdicts == 0).sum()),
        }

    def summary(self) -> dict[str, Any]:
        return {
            **self.counts(),
            "answers": dict(zip(self.rows.tolist(), self.answers, strict=False)),
            "notes": self.data.notes,
        }


def recognise_in(learner: Learner, data: Dataset) -> Recognition:
    sums, verdicts, _ = learner.recognise(data.x, data.rows)
    score = None
    if data.classes is not None:
        # A core that hung has left rows unanswered, and they are not right.
        answered = Score.of(verdicts, data.patterns.labels[: len(verdicts)])
        rest = len(data.patterns) - answered.right - answered.wrong
        score = Score(answered.right, answered.wrong, rest)
    return Recognition(data=data, rows=data.rows, sums=sums, verdicts=verdicts, score=score)


def encoding_of(saved: Element) -> Encoding:
    if saved.encoding is None:
        raise InputError("the saved element has no encoding; save one with `adaline run --out`")
    return saved.encoding
