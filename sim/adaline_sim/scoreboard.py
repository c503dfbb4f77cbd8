"""The scoreboard: what a simulation showed against what the model says. It needs no Amaranth."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from adaline_model.errors import InputError
from adaline_model.golden import GoldenModel, Step
from adaline_model.parameters import Geometry, Settings

_KEPT = 20


@dataclass(frozen=True)
class Mismatch:
    """`cycle` is None where the bench has no clock to go by."""

    cycle: int | None
    subject: str
    quantity: str
    expected: object
    observed: object

    def __str__(self) -> str:
        when = "" if self.cycle is None else f"cycle {self.cycle}, "
        return (
            f"{when}{self.subject}: {self.quantity} is {self.observed} in the RTL, "
            f"{self.expected} in the model"
        )


class Scoreboard:
    """Counts `comparisons` and `mismatches`, and keeps the `earliest` mismatches."""

    def __init__(self) -> None:
        self.comparisons = 0
        self.mismatches = 0
        self.earliest: list[Mismatch] = []

    def record(self, mismatch: Mismatch) -> None:
        self.mismatches += 1
        self.earliest.append(mismatch)
        self.earliest.sort(key=lambda kept: kept.cycle or 0)
        del self.earliest[_KEPT:]

    def check(
        self, subject: str, quantity: str, expected: object, observed: object, cycle: int | None
    ) -> None:
        self.comparisons += 1
        if expected != observed:
            self.record(Mismatch(cycle, subject, quantity, expected, observed))

    def compare(
        self,
        quantity: str,
        expected: ArrayLike,
        observed: ArrayLike,
        cycles: ArrayLike,
        subject: Callable[[int], str] = lambda index: f"pattern {index + 1}",
    ) -> None:
        """Compare two sequences. `cycles` goes with `observed`; `subject` names a position."""
        want, got = np.asarray(expected), np.asarray(observed)
        shared = min(len(want), len(got))
        self.comparisons += shared
        differing = (want[:shared] != got[:shared]).nonzero()[0]
        if not len(differing) and len(want) == len(got):
            return
        when = np.asarray(cycles).tolist()
        for at in differing[:_KEPT].tolist():
            self.record(Mismatch(when[at], subject(at), quantity, want.item(at), got.item(at)))
        self.mismatches += len(differing[_KEPT:])
        if len(want) != len(got):
            ends = (side.item(shared) if len(side) > shared else "missing" for side in (want, got))
            cycle = when[min(shared, len(when) - 1)] if when else None
            self.record(Mismatch(cycle, subject(shared), quantity, *ends))

    def fault(self, description: str | None, cycle: int | None) -> None:
        """Record a broken stream rule, as an engine's trace describes it."""
        if description:
            self.record(
                Mismatch(cycle, "streams", "the handshake", "sound", f"bad ({description})")
            )

    def summary(self) -> dict[str, object]:
        return {
            "comparisons": self.comparisons,
            "mismatches": self.mismatches,
            "earliest_mismatches": [str(mismatch) for mismatch in self.earliest],
        }

    def assert_clean(self) -> None:
        if self.mismatches:
            shown = "\n".join(map(str, self.earliest))
            raise AssertionError(f"{self.mismatches} mismatches; the earliest:\n{shown}")


class ElementScoreboard(Scoreboard):
    """Judges one element on values. Tell it of each transaction, in the order they took effect."""

    def __init__(
        self, geometry: Geometry, settings: Settings, weights: Iterable[int] | None = None
    ) -> None:
        super().__init__()
        self.model = GoldenModel(geometry, settings, weights)
        self.patterns = 0
        self._initial_weights = self.model.weights

    def reset(self) -> None:
        self.model.weights = self._initial_weights

    def pattern(
        self,
        x: ArrayLike,
        label: int | None,
        observed: Step | Mapping[str, int],
        cycle: int | None = None,
    ) -> Step:
        """Judge the result of a ±1 pattern; with no label it was only recognised.

        A design that gives less than a whole `Step` is judged on a mapping of the fields it has.
        """
        fields = observed if isinstance(observed, Mapping) else Step(*observed)._asdict()
        if not fields or fields.keys() - Step._fields:
            raise InputError(f"a result has some of {', '.join(Step._fields)}, not {list(fields)}")
        expected = self.model.step(x, label)
        self.patterns += 1
        for name, got in fields.items():
            self.check(
                f"pattern {self.patterns}", f"the {name}", getattr(expected, name), got, cycle
            )
        return expected

    def access(
        self, index: int, value: int | None, observed: int, cycle: int | None = None
    ) -> None:
        """Judge the reply to a weight read, or to a write of `value`."""
        self.check(
            f"weight w{index}", "the value", self.model.access(index, value), observed, cycle
        )
