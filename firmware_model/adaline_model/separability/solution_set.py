"""Every solution of a set at once: the weights w with z·w > d on each row."""

import time
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from adaline_model.errors import InputError
from adaline_model.limits import HIGHEST_LEVEL, whole_number
from adaline_model.parameters import weight_range
from adaline_model.patterns import PatternSet
from adaline_model.separability.branching import USUAL_EFFORT, Bounds, Effort, minimise
from adaline_model.separability.drawing import draw_solutions
from adaline_model.separability.essential import EssentialRows, essential_rows
from adaline_model.separability.integers import Matrix, product, whole_multiples
from adaline_model.separability.margins import bits_for, reach_margin, stretched, width_for_margin
from adaline_model.separability.relaxation import Box, Program
from adaline_model.separability.verdict import Verdict, decide, positions_of

Rational = int | Fraction


class WeightRange(NamedTuple):
    """Bounds on the lowest and on the highest value that one weight has among the solutions."""

    lowest: Bounds
    highest: Bounds

    @property
    def exact(self) -> bool:
        return self.lowest.exact and self.highest.exact


class SolutionSet:
    """The weights, w₀ first, that get every row right with this dead zone.

    `weights in solutions` is an exact test. A row's slack is the paper's y_k = d − z·w, which is
    negative on every row for a solution, and only for a solution. A `verdict` and `known` weights
    from earlier searches only save time.
    """

    def __init__(
        self,
        patterns: PatternSet,
        dead_zone: int = 0,
        verdict: Verdict | None = None,
        known: Iterable[Sequence[int]] = (),
    ) -> None:
        self.patterns = patterns
        self.dead_zone = whole_number("the dead zone", dead_zone, 0, HIGHEST_LEVEL)
        self._verdict = verdict
        self._known = list(known)

    @cached_property
    def verdict(self) -> Verdict:
        return self._verdict or decide(self.patterns)

    @property
    def empty(self) -> bool:
        return not self.verdict.separable

    def __contains__(self, weights: Iterable[Rational]) -> bool:
        return not self.violated_rows(weights)

    def violated_rows(self, weights: Iterable[Rational]) -> tuple[int, ...]:
        """The data row numbers that these weights get wrong or leave unidentified."""
        margins, unit = self._margins(weights)
        return tuple(self.patterns.rows[margins <= self.dead_zone * unit].tolist())

    def slacks(self, weights: Iterable[Rational]) -> dict[int, Fraction]:
        """y_k for each data row number."""
        margins, unit = self._margins(weights)
        pairs = zip(self.patterns.rows.tolist(), margins.tolist(), strict=True)
        return {row: self.dead_zone - Fraction(margin, unit) for row, margin in pairs}

    def solution(self, slacks: Mapping[int, Rational]) -> tuple[Fraction, ...]:
        """The weights that give these rows these y_k. Weights that they leave free are zero.

        Raises `InputError` unless the choice is admissible: every row's y_k must come out negative.
        """
        try:
            chosen = self.patterns.z[positions_of(self.patterns, list(slacks))].tolist()
        except KeyError as error:
            raise InputError(f"the set has no row {error}") from None
        margins = (
            fmpq(*(self.dead_zone - Fraction(y)).as_integer_ratio()) for y in slacks.values()
        )
        system = fmpq_mat([[*z, margin] for z, margin in zip(chosen, margins, strict=True)])
        echelon, rank = system.rref()
        weights = [Fraction(0)] * (self.patterns.inputs + 1)
        for *coefficients, value in echelon.tolist()[:rank]:
            if not any(coefficients):
                raise InputError("no weights give those y_k: the rows are linearly dependent")
            weights[coefficients.index(fmpq(1))] = Fraction(int(value.p), int(value.q))
        if violated := self.violated_rows(weights):
            row = violated[0]
            raise InputError(f"that choice gives y{row} = {self.slacks(weights)[row]}, not below 0")
        return tuple(weights)

    def essential_rows(self, seconds: float | None = None) -> EssentialRows:
        """The irredundant inequalities: these rows alone have the same solutions."""
        self._require_solutions()
        return essential_rows(self.patterns, Effort.within(seconds))

    def ranges(self, weight_bits: int, effort: Effort = USUAL_EFFORT) -> list[WeightRange]:
        """How far each weight can go among the integer solutions of a width."""
        began = time.process_time()
        first = tuple(self._member(weight_bits, effort))
        known = {first: None}
        low, high = weight_range(weight_bits)
        count, margin = len(first), self.dead_zone + 1
        box = Box((low,) * count + (margin,), (high,) * count + (margin,))

        def least(index: int, sign: int, floor: int, share: Effort) -> Bounds:
            start = min(known, key=lambda weights: sign * weights[index])
            if share.seconds <= 0 or share.work < self.patterns.z.size * count:
                return Bounds(floor, sign * start[index])
            costs = tuple(sign * (column == index) for column in range(count + 1))
            found = minimise(Program(z=self.patterns.z, box=box, costs=costs), start, floor, share)
            known[found.weights] = None
            return found.bounds

        ends = {
            (i, sign): Bounds(min(sign * low, sign * high), -low)
            for i in range(count)
            for sign in (1, -1)
        }
        # The second pass spends what the easy ends left over on the hard ones.
        for _ in range(2):
            unsettled = [end for end, bounds in ends.items() if not bounds.exact]
            for done, end in enumerate(unsettled):
                share = effort.shared(len(unsettled) - done, began)
                ends[end] = least(*end, ends[end].at_least, share)
        return [WeightRange(ends[index, 1], -ends[index, -1]) for index in range(count)]

    def draw(
        self, count: int, weight_bits: int | None = None, seed: int = 0
    ) -> list[tuple[int, ...]]:
        """Different integer solutions, from random choices of the y_k; fewer if they are scarce."""
        self._require_solutions()
        if weight_bits is None:
            roomy = 4 * (self.dead_zone + self.patterns.inputs + count)
            weight_bits = width_for_margin(self.patterns, self.verdict, roomy)
        start = self._member(weight_bits, USUAL_EFFORT)
        return draw_solutions(self.patterns.z, self.dead_zone, weight_bits, start, count, seed)

    def _member(self, weight_bits: int, effort: Effort) -> Sequence[int]:
        self._require_solutions()
        for weights in (stretched(self.patterns, self.verdict, weight_bits), *self._known):
            if bits_for(weights) <= weight_bits and weights in self:
                return weights
        found = reach_margin(self.patterns, self.verdict, weight_bits, self.dead_zone + 1, effort)
        if found.bounds.at_least <= self.dead_zone:
            outcome = "exist" if found.bounds.at_most <= self.dead_zone else "were found"
            raise InputError(
                f"no weights of {weight_bits} bits that clear a dead zone of {self.dead_zone:,} "
                f"{outcome}; use more bits or a smaller dead zone"
            )
        return found.weights

    def _require_solutions(self) -> None:
        if self.empty:
            raise InputError("the set is not linearly separable, so it has no solutions")

    def _margins(self, weights: Iterable[Rational]) -> tuple[Matrix, int]:
        """Each row's margin times a whole number, and that number."""
        exact = [Fraction(weight) for weight in weights]
        if len(exact) != (count := self.patterns.inputs + 1):
            raise InputError(f"{count} weights are needed, w0 first, but {len(exact)} were given")
        *scaled, unit = whole_multiples([*exact, Fraction(1)])
        return product(self.patterns.z, scaled), unit
