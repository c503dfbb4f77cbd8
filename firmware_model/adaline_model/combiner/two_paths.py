"""The golden model of two paths: a filter that keeps its weights while the near end talks.

The *background* is the filter of `stepping.py`. The *foreground* stands still, and gives the
output. A *candidate* is a copy of the background, which stands still for a `probation` of so many
samples that train. It has met none of them, so following the near end gains it nothing.

    L ← L − (L >> smoothing) + |e|           a running level, of two errors and the desired signal
    foreground ← candidate                   if 2·Σ|e| is under the foreground's Σ|e|, at the end
    background ← foreground                  if the background's L is over four times the other

The background gives the output while its L is the lower, if the foreground's lies 2^`clearance`
times below that of the desired signal: then no near end is heard. A clearance of 0 is never. A
filter that `follows` also gives it whenever its L is under half of the foreground's.

Each sample sees the L of those before it. Falling back replaces the top bits of the background
after the update, and like a write it starts the probation and every L afresh. Under a delay the
counts are kept at once, and each copy is made with the late update of its sample.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from adaline_model.combiner.golden import CombinerModel
from adaline_model.combiner.parameters import CombinerGeometry, CombinerSettings
from adaline_model.combiner.stepping import (
    Block,
    Constants,
    Results,
    limited,
    output_of,
    stepping_loop,
)
from adaline_model.patterns import Integers
from adaline_model.rules import Rule
from adaline_model.support.hot_loops import HotLoop

# How many times less error wins a probation or takes over the output, and how many more falls back.
BETTER, WORSE = 2, 4
_BACKGROUND, _FOREGROUND, _DESIRED, _SCORE, _AGE = range(5)
# What a sample calls for. All but the first end with a new candidate.
NO_COPY, NOMINATE, PROMOTE, FALL_BACK = range(4)


class Counts(NamedTuple):
    """The running levels; the foreground's Σ|e| less twice the candidate's, over `age` samples."""

    background: int
    foreground: int
    desired: int
    score: int
    age: int


class _Paths(NamedTuple):
    """The coefficients that stand still, and the `counts` in the order of `Counts`."""

    foreground: Integers
    candidate: Integers
    counts: Integers
    probation: int
    smoothing: int
    clearance: int
    follows: bool


class _Late(NamedTuple):
    """The steps and the copies of the samples that a delay holds back, and then of each row."""

    steps: Integers
    copies: Integers


class TwoPathModel(CombinerModel):
    """`weights` are as accesses give them: the foreground, above the background's lower bits.

    `largest` is the foreground's, since double talk may drive the background anywhere.
    """

    def __init__(
        self,
        geometry: CombinerGeometry,
        settings: CombinerSettings,
        weights: Iterable[int] | None = None,
    ) -> None:
        super().__init__(geometry, settings, weights)
        self._unused_bits = geometry.weight_bits - geometry.coefficient_bits
        self.foreground = self._weights >> self._unused_bits
        self.candidate = self.foreground.copy()
        self._waiting_copies = np.zeros(geometry.delay, np.int64)
        self._counts = np.zeros(len(Counts._fields), np.int64)

    @property
    def background(self) -> tuple[int, ...]:
        return super().weights

    @property
    def weights(self) -> tuple[int, ...]:
        return tuple(_with_top(self._weights, self.foreground, self._unused_bits).tolist())

    def as_one_path(self) -> CombinerModel:
        """The background alone, to be looked at: it shares its state with this one."""
        alone = CombinerModel(self.geometry, self.settings)
        vars(alone).update({name: vars(self)[name] for name in vars(alone)})
        return alone

    @property
    def counts(self) -> Counts:
        return Counts(*self._counts.tolist())

    def access(self, index: int, value: int | None = None) -> int:
        """A write reaches both paths."""
        before = super().access(index, value)
        if not 0 <= index < len(self._weights):
            return before
        before = int(_with_top(before, self.foreground[index], self._unused_bits))
        if value is not None:
            self.foreground[index] = value >> self._unused_bits
            self.candidate[:] = self._weights >> self._unused_bits
            self._counts[:] = 0
        return before

    def _update_late(self, place: int) -> None:
        super()._update_late(place)
        _make(self._waiting_copies[place], self._weights, self._paths, self._unused_bits)
        self._waiting_copies[place] = NO_COPY

    def follow(self, patterns: ArrayLike, labels: ArrayLike | None) -> Results:
        before, results = self.largest, super().follow(patterns, labels)
        # The highest coefficient stands for the highest weight.
        highest = _with_top(-1, self.foreground.max(), self._unused_bits)
        self.largest = int(max(before, highest, -self.foreground.min() << self._unused_bits))
        return results

    def _step_through(self, block: Block, results: Results, turns: int) -> int:
        settings = self.settings
        if settings.rule.normalises:
            self._normalise(block)
        room = np.zeros(len(block.desired), np.int64)
        late = _Late(np.append(self._waiting, room), np.append(self._waiting_copies, room))
        reached = _two_path_loop(settings.rule).for_turns(2 * turns)(
            self._weights,
            late,
            block._replace(desired=block.desired.ravel()),
            Constants.of(self.geometry, settings),
            self._paths,
            Results(*(column.ravel() for column in results)),
        )
        self._waiting_copies = late.copies[len(room) :].copy()
        return reached

    @property
    def _paths(self) -> _Paths:
        settings = self.settings
        return _Paths(
            self.foreground,
            self.candidate,
            self._counts,
            settings.probation,
            settings.smoothing,
            settings.clearance,
            settings.follows,
        )


def model_of(
    geometry: CombinerGeometry, settings: CombinerSettings, weights: Iterable[int] | None = None
) -> CombinerModel:
    """That of a combiner with one path or two."""
    return (TwoPathModel if geometry.paths == 2 else CombinerModel)(geometry, settings, weights)


@cache
def _two_path_loop(
    rule: Rule,
) -> HotLoop[[Integers, _Late, Block, Constants, _Paths, Results], int]:
    step_through = stepping_loop(rule).plain

    def both_paths(
        background: Integers,
        late: _Late,
        block: Block,
        given: Constants,
        paths: _Paths,
        results: Results,
    ) -> int:
        """Fill in `results`. Returns the greatest magnitude that the `background` reached."""
        counts, delay, largest = paths.counts, len(late.steps) - len(block.desired), 0
        for row in range(len(block.desired)):
            one, its_results = _one_row(block, results, row)
            waiting = late.steps[row : row + delay]
            largest = max(largest, step_through(background, waiting, one, given, its_results))
            late.steps[row + delay] = results.delta[row]
            terms, background_error = block.terms[one.first :], results.error[row]
            desired = results.output[row] + background_error

            output = output_of(_dot(paths.foreground, terms), given)
            if not is_ahead(counts, paths.clearance, paths.follows):
                results.output[row] = output
                results.error[row] = desired - output
                results.verdict[row] = limited(output, given)
            if block.towards[row] and counts[_BACKGROUND] > WORSE * counts[_FOREGROUND]:
                late.copies[row + delay] = FALL_BACK
                counts[:] = 0
            elif block.towards[row]:
                tried = output_of(_dot(paths.candidate, terms), given)
                own = desired - background_error
                late.copies[row + delay] = _count(paths, desired, own, output, tried)
            _make(late.copies[row], background, paths, given.unused_bits)
        return largest

    return HotLoop(both_paths)


def is_ahead(levels: Any, clearance: int, follows: bool) -> bool:
    """Whether the background gives the output. The `levels` begin as `Counts` do."""
    background, foreground = levels[_BACKGROUND], levels[_FOREGROUND]
    is_clear = clearance > 0 and foreground * (1 << clearance) < levels[_DESIRED]
    return bool(
        (is_clear and background < foreground) or (follows and BETTER * background < foreground)
    )


def _count(paths: _Paths, desired: int, background: int, foreground: int, candidate: int) -> int:
    """Take the three outputs of a sample. Returns the copy that it calls for."""
    counts, smoothing = paths.counts, paths.smoothing
    counts[_BACKGROUND] += abs(desired - background) - (counts[_BACKGROUND] >> smoothing)
    counts[_FOREGROUND] += abs(desired - foreground) - (counts[_FOREGROUND] >> smoothing)
    counts[_DESIRED] += abs(desired) - (counts[_DESIRED] >> smoothing)
    counts[_SCORE] += abs(desired - foreground) - BETTER * abs(desired - candidate)
    counts[_AGE] += 1
    if counts[_AGE] < paths.probation:
        return NO_COPY
    has_won = counts[_SCORE] > 0
    counts[_SCORE] = counts[_AGE] = 0
    return PROMOTE if has_won else NOMINATE


def _make(copy: int, background: Integers, paths: _Paths, unused_bits: int) -> None:
    if copy == PROMOTE:
        _copy(paths.candidate, paths.foreground, 0)
    if copy == FALL_BACK:
        for at, coefficient in enumerate(paths.foreground):
            background[at] = _with_top(background[at], coefficient, unused_bits)
    if copy != NO_COPY:
        _copy(background, paths.candidate, unused_bits)


def _one_row(block: Block, results: Results, row: int) -> tuple[Block, Results]:
    end, first = row + 1, block.first + row * block.stride
    desired, towards, shifts = block.desired[row:end], block.towards[row:end], block.shifts[row:end]
    output, error, verdict, delta = results
    return (
        Block(block.terms, block.directions, first, block.stride, desired, towards, shifts),
        Results(output[row:end], error[row:end], verdict[row:end], delta[row:end]),
    )


def _copy(source: Integers, target: Integers, unused_bits: int) -> None:
    """Numba takes seconds longer to compile an assignment to a slice."""
    for at in range(len(source)):
        target[at] = source[at] >> unused_bits


def _dot(coefficients: Integers, terms: Integers) -> int:
    total = 0
    for at in range(len(coefficients)):
        total += coefficients[at] * terms[at]
    return total


def _with_top(weights: Any, coefficients: Any, unused_bits: int) -> Any:
    return coefficients << unused_bits | weights & (1 << unused_bits) - 1
