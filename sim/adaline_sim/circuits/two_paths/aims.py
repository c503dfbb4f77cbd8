"""How each comparison of two paths is brought to its edge.

Most have one form, base + |d − y of one path| − ratio·|d − y of another|, in the desired
response d. It is greatest where d is the second output, and falls in even steps on either side.
"""

import copy
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import product
from operator import add
from random import Random
from typing import NamedTuple

import numpy as np

from adaline_model.combiner.parameters import Towards
from adaline_model.combiner.two_paths import BETTER, WORSE, Counts, TwoPathModel
from adaline_model.parameters import weight_range
from adaline_sim.circuits.sequences import Operations
from adaline_sim.corners.two_paths import CLEARANCE, EDGE, Outputs, TwoPathCorners
from adaline_sim.traffic import Access, Operation, Pattern

# Rows tried for one sample, and samples for one aim.
_ROWS, _TRIES = 32, 8
# The loud edges take a turn for each probation in so many samples, but at least a few.
_LOUD_SAMPLES, _FEWEST_TURNS = 160, 4
# Updates that take the background far from the foreground.
_PUSHES = 12


class _Comparison(NamedTuple):
    base: int
    gaining: int
    losing: int
    ratio: int

    def at(self, desired: int) -> int:
        return self.base + abs(desired - self.gaining) - self.ratio * abs(desired - self.losing)

    def near(self, target: int) -> Iterator[int]:
        """Desired responses at which it is the `target`, or just below, or as high as it gets."""
        spare = max(self.at(self.losing) - target, 0)
        for slope in (self.ratio - 1, self.ratio + 1):
            distance = -(-spare // slope)
            yield from (self.losing - distance, self.losing + distance)


class TwoPathAims:
    """Keeps a `model` in step with the operations, which are as they reach the arithmetic."""

    def __init__(
        self, model: TwoPathModel, corners: TwoPathCorners, lacks: frozenset[str], *, ported: bool
    ) -> None:
        self.model, self._corners, self._ported = model, corners, ported
        self._writes, self._freezes = "weights" not in lacks, "i.train" not in lacks
        self._settings, self._outputs = corners.one_path.settings, corners.one_path.outputs
        self._rng = Random(0)
        self.latest: Operation | None = None

    def taken(self, operation: Operation) -> Operation:
        self.latest = operation
        if isinstance(operation, Pattern):
            self.model.settings = operation.settings or self.model.settings
            labels = None if operation.label is None else [operation.label]
            self.model.follow([operation.x], labels)
        elif self._writes:
            self.model.access(operation.index, operation.value)
        return operation

    def restart(self, index: int = 0) -> Operations:
        """A write that leaves the background as it is."""
        if self._writes:
            yield from self._settled()
            yield self.taken(Access(index, self.model.background[index]))

    def _settled(self) -> Operations:
        """A read makes the updates and the copies that a delay holds back."""
        if self.model.geometry.delay:
            yield self.taken(Access(0))

    def joined(self, pattern: Pattern) -> Operations:
        """Writes after which the foreground gives this `pattern` the background's sum."""
        model = self.model
        counts = model.terms_of(pattern.x[:-1]) != 0
        for index in {0, *np.flatnonzero(counts & np.not_equal(model.weights, model.background))}:
            yield from self.restart(int(index))

    def _cleared(self) -> Operations:
        """Whatever the line holds, the outputs are then 0."""
        model = self.model
        yield from self._settled()
        for index in np.flatnonzero(model.foreground | model.background) if self._writes else ():
            yield self.taken(Access(int(index), 0))

    def probations(self) -> Operations:
        """Lost, drawn, and won in either bank. Then lost by far.

        The second win comes from a score of −1, which sets every bit that a low score leaves idle.
        """
        yield from self._cleared()
        for opening, target in ((-1, -1), (0, 0), (1, 1), (-1, 1), (None, None)):
            for _ in range(_TRIES):
                yield from self._parted()
                # With no writes, the probation that has begun must run out.
                while self.model.counts.age:
                    yield self._steered(self._score, -1)
                if (yield from self._probation(opening, target)):
                    break
            yield from self._shown()

    def falling_back(self) -> Operations:
        return self._edges(self._behind)

    def loud_edges(self) -> Operations:
        """Edges again, with the paths far apart, so that every bit of the counts has a say."""
        length, rng = self._settings.probation, self._rng
        for turn in range(max(_LOUD_SAMPLES // length, _FEWEST_TURNS)):
            yield from self._steady()
            yield from self._far_apart(rng.choice([-1, 1]))
            comparison = self._ahead if self._settings.follows and turn % 3 else self._behind
            yield from (self._worst() for _ in range(2 * (turn % 3)))
            for target in [rng.choice([-1, 1]), -1, rng.randint(0, 1), -1]:
                yield self._pattern(*self._nearest(comparison, target, loudest=True))
            yield from self._shown()
            if turn * length >= _LOUD_SAMPLES:
                continue
            if turn % 4 == 0:
                yield from self._relearning()
            yield from self._far_apart(rng.choice([-1, 1]))
            for age in range(length):
                target = rng.randint(*self._outputs) if age < length // 2 else turn % 2
                yield self._pattern(*self._nearest(self._score, target, loudest=True))
            yield from self._shown()

    def following(self) -> Operations:
        return self._edges(self._ahead)

    def clearing(self) -> Operations:
        """Both comparisons that give the output to a background with a small lead."""
        for quantity, target, earlier in product((EDGE, CLEARANCE), (-1, 0, 1), (0, 1)):
            for _ in range(_TRIES * _TRIES):
                before = copy.deepcopy(self.model)
                operations = list(self._nudged(earlier))
                found = self._to_the_edge(quantity, target)
                self.model = before
                if found:
                    yield from map(self.taken, [*operations, found])
                    yield from self._shown()
                    break

    def _nudged(self, earlier: int) -> Operations:
        """One strong weight, a background a little off it, and counts of 0 or of one sample."""
        geometry, rng = self.model.geometry, self._rng
        yield from self._cleared()
        if self._writes:
            strong = (1 << max(geometry.point, 0)) >> rng.randrange(2)
            yield self.taken(Access(0, min(strong, weight_range(geometry.weight_bits)[1] // 2)))
        for turn in range(1 + earlier):
            row = self._row(geometry.input_bits)
            size = max(self._outputs.most >> self._settings.clearance + rng.randrange(4), 1)
            desired = self._outputs_of(row).foreground + rng.randint(-size, size) * (4 - 3 * turn)
            yield self._pattern(row, self._outputs.nearest(desired))
            yield from () if turn else self.restart(geometry.terms - 1)

    def _to_the_edge(self, quantity: str, target: int) -> Operation | None:
        """The edge is least where d lies half way between the two outputs."""
        background, foreground, loudness = self._leaked
        ratio = 1 << self._settings.clearance
        for _ in range(_ROWS * _TRIES):
            outputs = self._outputs_of(row := self._row(self.model.geometry.input_bits))
            clearance = _Comparison(loudness - ratio * foreground, 0, outputs.foreground, ratio)
            middle, off = (
                (outputs.background + outputs.foreground) // 2,
                target + background - foreground,
            )
            tried = [middle + side * (off // 2) + by for side in (-1, 1) for by in (-1, 0, 1)]
            for desired in map(self._outputs.nearest, (*tried, *clearance.near(target))):
                levels = (abs(desired - output) for output in (*outputs[:2], 0))
                counts = Counts._make([*map(add, self._leaked, levels), 0, 0])
                if self._corners.of_the_choice(counts).get(quantity) == [target] and self.lag <= 0:
                    settings = self._settings if self._ported else None
                    return Pattern([*row, desired], Towards.DESIRED, settings)
        return None

    def _probation(
        self, opening: int | None, target: int | None
    ) -> Generator[Operation, None, bool]:
        """It opens with one score. Returns whether it ended with the `target` as its score."""
        model, length, is_met = self.model, self._settings.probation, False
        for age in range(length):
            if age == 1 and self._freezes:
                yield self._pattern(self._row(), self._outputs.most, None)
            if model.counts.age != age:
                return False
            aim = opening if age == 0 < length - 1 else target
            row, desired = self._far() if aim is None else self._nearest(self._score, aim)
            outputs = self._outputs_of(row)
            if age == 1 < length - 1:
                desired = outputs.background
            score = self._score(outputs).at(desired)
            is_met = score <= self._corners.far_loss if target is None else score == target
            is_met &= self.lag <= 0 and bool((model.candidate != model.foreground).any())
            yield self._pattern(row, desired)
        return is_met

    def _edges(self, comparison: Callable[[Outputs], _Comparison]) -> Operations:
        """From running levels of 0, and from ones that have begun to leak.

        Where the paths cannot part by much, the edge is within reach only from just below it.
        """
        far_below = -4 << self._settings.smoothing
        yield from self._cleared()
        for target, earlier in product((-1, 0, 1), ([], [-1], [far_below])):
            for _ in range(_TRIES):
                yield from self._parted()
                yield from (self._steered(comparison, level) for level in earlier)
                row, desired = self._nearest(comparison, target)
                is_met = comparison(self._outputs_of(row)).at(desired) == target
                yield self._pattern(row, desired)
                if is_met:
                    break
            yield from self._shown()

    def _parted(self) -> Operations:
        """Updates that take the background away from the foreground, and counts of 0."""
        for _ in range(2):
            row = self._row(self.model.geometry.input_bits - 1)
            outputs = self._outputs_of(row)
            side = 1 if outputs.background >= outputs.foreground else -1
            yield self._pattern(row, side * self._rng.randint(1, self._outputs.most))
        yield from self.restart(self.model.geometry.terms - 1)

    def _far_apart(self, side: int) -> Operations:
        """A strong first weight, which only the background is then pushed to turn round.

        The last is drawn anew, so that outputs reach their clamps too.
        """
        geometry = self.model.geometry
        if self._writes:
            strong = min(2 << max(geometry.point, 0), weight_range(geometry.weight_bits)[1])
            yield self.taken(Access(0, side * strong))
            yield self.taken(Access(geometry.terms - 1, self._rng.randint(-strong, strong)))
        for _ in range(_PUSHES):
            sample = self._rng.choice(weight_range(geometry.input_bits))
            desired = self._outputs.least if side * sample > 0 else self._outputs.most
            yield self._pattern([sample] * geometry.beat_inputs, desired)
            yield from self.restart(geometry.terms - 1)

    def _steady(self) -> Operations:
        """A desired signal that stays at full scale fills its running level."""
        geometry = self.model.geometry
        if self._writes:
            yield self.taken(Access(0, self._rng.randint(*weight_range(geometry.weight_bits))))
        row = self._row(geometry.input_bits)
        for _ in range(_PUSHES):
            is_low = self._outputs_of(row).foreground < 0
            yield self._pattern(row, self._outputs.least if is_low else self._outputs.most)

    def _relearning(self) -> Operations:
        """A fall back, and then no write until the next copy, whose time shows where the
        probation began."""
        model = self.model
        yield from self._far_apart(1)
        yield from (self._pattern(*self._nearest(self._behind, 1, loudest=True)) for _ in range(2))
        row = [weight_range(model.geometry.input_bits)[0]] * model.geometry.beat_inputs
        is_low = self._outputs_of(row).foreground < 0
        before = model.foreground.copy()
        for _ in range(_TRIES * self._settings.probation):
            has_copied = (model.foreground != before).any()
            yield self._pattern(row, (self._outputs.most if is_low else self._outputs.least) // 2)
            if has_copied:
                return

    def _worst(self) -> Operation:
        """A sample on which the background errs as much as it can without falling behind."""
        found = []
        for _ in range(_ROWS):
            outputs = self._outputs_of(row := self._row(self.model.geometry.input_bits))
            for desired in self._outputs:
                stays = self._behind(outputs).at(desired) <= 0
                found.append((stays, abs(desired - outputs.background), row, desired))
        return self._pattern(*max(found)[2:])

    def _shown(self) -> Operations:
        """The foreground shows in outputs and in reads, and the background in the steps."""
        for _ in range(2 + self.model.geometry.delay):
            rows = [self._row() for _ in range(_ROWS)]
            row = max(rows, key=lambda row: len(set(self._outputs_of(row))))
            yield self._pattern(row, self._outputs.nearest(self._outputs_of(row).foreground + 1))
        yield from (self.taken(Access(index)) for index in (0, self.model.geometry.terms - 1))

    def _score(self, outputs: Outputs) -> _Comparison:
        return _Comparison(self.model.counts.score, outputs.foreground, outputs.candidate, BETTER)

    def _behind(self, outputs: Outputs) -> _Comparison:
        background, foreground, _ = self._leaked
        base = background - WORSE * foreground
        return _Comparison(base, outputs.background, outputs.foreground, WORSE)

    def _ahead(self, outputs: Outputs) -> _Comparison:
        background, foreground, _ = self._leaked
        base = foreground - BETTER * background
        return _Comparison(base, outputs.foreground, outputs.background, BETTER)

    @property
    def _leaked(self) -> list[int]:
        return [level - (level >> self._settings.smoothing) for level in self.model.counts[:3]]

    @property
    def lag(self) -> int:
        """Above 0, the next sample that trains falls back."""
        return self.model.counts.background - WORSE * self.model.counts.foreground

    def _steered(self, comparison: Callable[[Outputs], _Comparison], target: int) -> Operation:
        return self._pattern(*self._nearest(comparison, target))

    def _nearest(
        self, comparison: Callable[[Outputs], _Comparison], target: int, *, loudest: bool = False
    ) -> tuple[list[int], int]:
        """A row and a desired response that take the comparison to the `target`, or near it.

        For the `loudest`, it first tries the rows on which the two paths differ most.
        """
        rows = (self._row(self.model.geometry.input_bits * loudest) for _ in range(_ROWS))
        tried: Iterable[tuple[list[int], _Comparison]]
        tried = ((row, comparison(self._outputs_of(row))) for row in rows)
        if loudest:
            tried = sorted(tried, key=lambda each: -abs(each[1].gaining - each[1].losing))
        found = []
        for row, own in tried:
            for desired in map(self._outputs.nearest, own.near(target)):
                if own.at(desired) == target:
                    return row, desired
                found.append((abs(own.at(desired) - target), row, desired))
        return min(found)[1:]

    def _far(self) -> tuple[list[int], int]:
        outputs = self._outputs_of(row := self._row())
        return row, min(self._outputs, key=self._score(outputs).at)

    def _row(self, bits: int | None = None) -> list[int]:
        geometry, rng = self.model.geometry, self._rng
        limits = weight_range(bits or rng.randint(1, geometry.input_bits))
        return [rng.randint(*limits) for _ in range(geometry.beat_inputs)]

    def _outputs_of(self, row: list[int]) -> Outputs:
        return self._corners.outputs(self.model, self.model.terms_of(row))

    def _pattern(
        self, row: list[int], desired: int, towards: Towards | None = Towards.DESIRED
    ) -> Operation:
        settings = self._settings if self._ported else None
        return self.taken(Pattern([*row, desired], towards, settings))
