"""The golden model: the element's arithmetic in numpy integers, with nothing of the circuit."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from adaline_model.errors import InputError
from adaline_model.parameters import Geometry, Settings, weight_range
from adaline_model.patterns import (
    Flags,
    Integers,
    PatternSet,
    Signs,
    as_signs,
    with_threshold_input,
)
from adaline_model.rules import Rule
from adaline_model.support.hot_loops import HotLoop

# Weights in a block of patterns; its matrices then stay in the processor's cache.
_BLOCK_CELLS = 2**15
# Following the hardware through so many terms takes numpy as long as Numba takes to load.
_WORTH_COMPILING = 2**25


class Step(NamedTuple):
    """What the element answers to one pattern: S and V from before the update, and δ."""

    sum: int
    verdict: int
    delta: int


class Steps(NamedTuple):
    """The same for a run of patterns."""

    sums: Integers
    verdicts: Integers
    deltas: Integers


@dataclass(frozen=True)
class Score:
    """Rows counted by a recognition pass."""

    right: int
    wrong: int
    unidentified: int

    @classmethod
    def of(cls, verdicts: Integers, labels: Signs) -> "Score":
        agreement = verdicts * labels
        return cls(*(int(np.count_nonzero(agreement == value)) for value in (1, -1, 0)))

    @property
    def learned(self) -> bool:
        return not (self.wrong or self.unidentified)


@dataclass(frozen=True)
class Training:
    """`converged`: the last of the `epochs` made no update."""

    epochs: int
    updates: int
    converged: bool


def limiter(sums: Integers, dead_zone: int) -> Integers:
    """V for each S."""
    return np.sign(sums) * (np.abs(sums) > dead_zone)


def step_sizes(margins: Integers, settings: Settings) -> Integers:
    """δ for each margin."""
    q = (settings.target + (1 << settings.shift >> 1) - margins) >> settings.shift
    return stepped(settings.rule, q, margins <= settings.dead_zone)


def stepped(rule: Rule, q: Integers, unrecognised: Flags) -> Integers:
    """δ from the scaled error. It counts towards the pattern's class, so that class is +1."""
    steps: Integers = rule.step.of(q, 1)
    return steps * unrecognised if rule.is_gated else steps


class GoldenModel:
    """One element. `weights` (w₀ first) and `settings` may be read and set between patterns.

    `weights` has every update so far. Under a delay the next pattern sees `seen`, which catches up
    with each pattern, and at once with an access.
    """

    def __init__(
        self, geometry: Geometry, settings: Settings, weights: Iterable[int] | None = None
    ) -> None:
        self.geometry = geometry
        self.settings = settings
        self._quiet = self._terms_followed = 0
        self.weights = geometry.checked_weights(weights)
        self._low, self._high = weight_range(geometry.weight_bits)

    @property
    def weights(self) -> tuple[int, ...]:
        return tuple(self._weights.tolist())

    @weights.setter
    def weights(self, weights: Iterable[int]) -> None:
        self._weights = np.array(self.geometry.checked_weights(weights), np.int64)
        self._settle()

    @property
    def seen(self) -> tuple[int, ...]:
        return tuple(self._before[0].tolist()) if self.geometry.delay else self.weights

    @property
    def at_rest(self) -> int:
        """How many of the latest patterns saw every update, and made none."""
        return self._quiet - self.geometry.delay

    def _settle(self) -> None:
        # The weights before each of the patterns whose updates are not yet seen, oldest first.
        self._before = np.tile(self._weights, (self.geometry.delay, 1))
        self._quiet = max(self._quiet, self.geometry.delay)

    def access(self, index: int, value: int | None = None) -> int:
        """Return a weight, then replace it if `value` is given. Past the last weight lies 0."""
        exists = 0 <= index < len(self._weights)
        before = int(self._weights[index]) if exists else 0
        if exists and value is not None:
            if not self._low <= value <= self._high:
                raise InputError(f"{value} does not fit {self.geometry.weight_bits} bits")
            self._weights[index] = value
        self._settle()
        return before

    def pass_over(self, patterns: int) -> None:
        """So many go by that make no update. Under a delay, each lets an earlier one be seen."""
        lag = min(self.geometry.delay, patterns)
        self._before = np.vstack([self._before[lag:], np.tile(self._weights, (lag, 1))])
        self._quiet += patterns

    def step(self, pattern: ArrayLike, label: int | None = None) -> Step:
        """Train on one pattern, or with no label only recognise it."""
        terms = self.terms(as_signs(pattern, "the pattern", 1)[None])
        labels = None if label is None else as_signs([label], "the label", 1)
        return Step(*(column.item() for column in self.follow(terms, labels)))

    def sums(self, x: ArrayLike) -> Integers:
        """S for each row of `x`. No weight changes."""
        terms = self.terms(as_signs(x, "the patterns", 2))
        return np.einsum("rn,n->r", terms, self._weights)  # type: ignore[no-any-return]

    def recognise(self, patterns: PatternSet) -> Score:
        """Count the rows of a training set, which must clear the dead zone to be right."""
        return Score.of(limiter(self.sums(patterns.x), self.settings.dead_zone), patterns.labels)

    def train(self, patterns: PatternSet, epochs: int) -> Training:
        """Present the rows in order until an epoch is at rest, or for `epochs` epochs."""
        z = self.terms(patterns.x) * patterns.labels[:, None]
        updates = 0
        for epoch in range(1, epochs + 1):
            steps = self._stepped_through(z)[1]
            updates += int(np.count_nonzero(steps))
            if self.at_rest >= len(z):
                return Training(epoch, updates, converged=True)
        return Training(epochs, updates, converged=False)

    def follow(self, terms: Signs, labels: Signs | None, deltas: Integers | None = None) -> Steps:
        """Train on each row of `terms` in turn, or with no `labels` only recognise them.

        Given the hardware's `deltas`, it may take those steps, at a few matrix operations a block.
        If the steps returned equal them, then by induction all of it is right.
        """
        dead_zone = self.settings.dead_zone
        if labels is None:
            sums = np.einsum("rn,n->r", terms, self._weights)
            lag = min(self.geometry.delay, len(terms))
            sums[:lag] = np.einsum("rn,rn->r", terms[:lag], self._before[:lag])
            self.pass_over(len(terms))
            verdicts = limiter(sums, 0 if self.geometry.answers_by_sign else dead_zone)
            return Steps(sums, verdicts, np.zeros_like(sums))
        z = terms * labels[:, None].astype(np.int8)
        self._terms_followed += z.size
        if deltas is None or self.geometry.delay or self._terms_followed > _WORTH_COMPILING:
            margins, steps = self._stepped_through(z)
        else:
            margins = self._margins_along(z, deltas)
            steps = self._counted(step_sizes(margins, self.settings))
        sums = margins * labels
        return Steps(sums, limiter(sums, dead_zone), steps)

    def terms(self, x: Signs) -> Signs:
        """What the weights multiply, for each row: the threshold input, x, and any products."""
        if x.shape[1] != self.geometry.inputs:
            raise InputError(f"the element has {self.geometry.inputs} inputs, not {x.shape[1]}")
        return with_threshold_input(self.geometry.term_kind.of(x))

    def _counted(self, steps: Integers) -> Integers:
        made = steps.nonzero()[0]
        self._quiet = len(steps) - 1 - int(made[-1]) if len(made) else self._quiet + len(steps)
        return steps

    def _margins_along(self, z: Signs, steps: Integers) -> Integers:
        """The margin that each row has if the rows before it took these `steps`."""
        margins, size = np.empty(len(z), np.int64), max(16, _BLOCK_CELLS // z.shape[1])
        # A step that spans the whole range saturates; cutting it there keeps the sums in 64 bits.
        span = self._high - self._low + 1
        for start in range(0, len(z), size):
            rows, taken = z[start : start + size], steps[start : start + size]
            moving = taken != 0
            moves = np.clip(taken[moving], -span, span)[:, None] * rows[moving]
            path = np.concatenate([self._weights[None], moves]).cumsum(axis=0)
            if path.min() < self._low or path.max() > self._high:
                for index, move in enumerate(moves):
                    path[index + 1] = (path[index] + move).clip(self._low, self._high)
            self._weights = path[-1].copy()
            seen = path[np.cumsum(moving) - moving]
            margins[start : start + size] = np.einsum("rn,rn->r", rows, seen)
        return margins

    def _stepped_through(self, z: Signs) -> tuple[Integers, Integers]:
        """The margin and the step of each row of z = t·(1, x)."""
        settings, (margins, steps) = self.settings, np.empty((2, len(z)), np.int64)
        levels = _Levels(settings.dead_zone, settings.target, settings.shift, self._high)
        step_through = _stepping_loop(settings.rule).for_turns(len(z))
        rows = np.ascontiguousarray(z, np.int8)
        step_through(self._weights, self._before, rows, levels, margins, steps)
        self._before = np.roll(self._before, -len(z), axis=0)
        return margins, self._counted(steps)


class _Levels(NamedTuple):
    dead_zone: int
    target: int
    shift: int
    highest_weight: int


@cache
def _stepping_loop(
    rule: Rule,
) -> HotLoop[[Integers, Integers, Signs, _Levels, Integers, Integers], None]:
    step_of, is_gated = rule.step.of, rule.is_gated

    def step_through(
        weights: Integers,
        before: Integers,
        z: Signs,
        levels: _Levels,
        margins: Integers,
        steps: Integers,
    ) -> None:
        """Fill in `margins` and `steps`, and adapt `weights`.

        Under a delay, `before` is a ring of the weights that the next rows are to see.
        """
        delay, highest = len(before), levels.highest_weight
        aim = levels.target + (1 << levels.shift >> 1)
        for row in range(len(z)):
            seen = before[row % delay] if delay else weights
            margin = (seen * z[row]).sum()
            if delay:
                seen[:] = weights
            step = 0
            if margin <= levels.dead_zone or not is_gated:
                step = step_of(aim - margin >> levels.shift, 1)
            if step:
                moved = weights + np.int64(step) * z[row]
                weights[:] = np.minimum(np.maximum(moved, -highest - 1), highest)
            margins[row], steps[row] = margin, step

    return HotLoop(step_through)
