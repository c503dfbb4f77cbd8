"""Traffic for constant weights on samples. With nothing to write, it solves for the samples."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from random import Random
from typing import TYPE_CHECKING

import numpy as np

from adaline_model.combiner.golden import CombinerModel
from adaline_model.networks.fixed_point import FixedPoint
from adaline_model.patterns import Integers
from adaline_sim.circuits.constant_combiner.feedback import CornerSearch
from adaline_sim.circuits.exercises import Exercises
from adaline_sim.circuits.input_space import CodeSpace, InputSpace
from adaline_sim.circuits.sequences import (
    RANDOM_LENGTH,
    Directed,
    Operations,
    Sequences,
    affordable,
)
from adaline_sim.corners.constant_samples import SUM, ConstantSampleCorners, PartCorners
from adaline_sim.corners.notions import Corner
from adaline_sim.corners.symbols import OUTPUT, own_first
from adaline_sim.corners.values import Measures
from adaline_sim.traffic import Access, Pattern

if TYPE_CHECKING:
    from adaline_sim.circuits.constant_combiner.circuit import ConstantCombinerCircuit

# It solves for the inputs with so many of the largest coefficients, and leaves the others at 0.
_SOLVED_INPUTS = 6
_TRIES, _DRAWN_TERMS = 8, 2**15
# No solver reaches a ring's sectors or a sum of powers, so those get as many rows more.
_SEARCHED_TERMS = 2**21
# Each corner of a filter takes a whole delay line. The plain bench spends so many samples on them.
_PLAIN_SAMPLES = 2**12


@dataclass(frozen=True, eq=False)
class ConstantCombinerExercises(Exercises):
    circuit: "ConstantCombinerCircuit"

    def corners(self) -> ConstantSampleCorners:
        own = self.circuit.combiner
        return ConstantSampleCorners(own.geometry, self.circuit.coefficients, own.settings)

    def stimulus(
        self, rng: Random, lacks: frozenset[str] = frozenset(), space: InputSpace | None = None
    ) -> "ConstantSampleStimulus":
        return ConstantSampleStimulus(self.circuit, rng, space)


class ConstantSampleStimulus(Sequences):
    """Behind an encoder, rows keep to a `space`."""

    def __init__(
        self, circuit: "ConstantCombinerCircuit", rng: Random, space: InputSpace | None
    ) -> None:
        super().__init__(rng)
        self._corners, self._combiner = circuit.exercises.corners(), circuit.combiner
        self._geometry, self._clocks = circuit.combiner.geometry, circuit.digits.count
        # A filter's corners span many patterns, and a space holds only one.
        self._space = None if self._geometry.tapped else space
        self._point = FixedPoint(bits=self._geometry.input_bits, fraction_bits=0)

    def directed(self, length: int = RANDOM_LENGTH) -> Directed:
        return {"vectors": lambda: self._vectors(self._at_corners)}

    def plain(self) -> Operations:
        most = _PLAIN_SAMPLES // self._geometry.inputs if self._geometry.tapped else None
        return self._vectors(self._at_corners[:most])

    def _vectors(self, at_corners: Sequence[list[int]]) -> Operations:
        geometry = self._geometry
        beats = self._through_the_line(at_corners) if geometry.tapped else at_corners
        if geometry.feedback_taps:
            undelayed = replace(geometry, input_delay=0, lag=0)
            model = CombinerModel(undelayed, self._combiner.settings, self._combiner.weights)
            beats = CornerSearch(self._corners, model).after(beats)
        yield from map(Pattern, beats)
        yield from self.random(affordable(self._clocks, 128) + geometry.input_delay)

    def _through_the_line(self, at_corners: Sequence[list[int]]) -> Iterable[list[int]]:
        """A filter begins with an impulse, so its first outputs are its coefficients."""
        geometry, width = self._geometry, self._geometry.references * self._geometry.parts
        zeros = [0] * (geometry.inputs * width)
        impulses = [[*zeros[at + 1 :], self._point.highest, *zeros[:at]] for at in range(width)]
        for taps in (*impulses[::-1], *at_corners):
            # A pattern has its oldest sample first.
            padded = np.pad(taps, (0, -len(taps) % geometry.beat_inputs))
            yield from padded.reshape(-1, width)[::-1].reshape(-1, geometry.beat_inputs).tolist()

    @cached_property
    def _at_corners(self) -> list[list[int]]:
        """Rows of inputs, or of a filter's taps. The seed is fixed, so that none loses a corner."""
        rng = np.random.default_rng(0)
        return [row for part in self._corners.parts for row in self._in_part(part, rng)]

    def _in_part(self, part: PartCorners, rng: np.random.Generator) -> Iterator[list[int]]:
        def with_measures(x: Integers) -> tuple[Integers, Measures]:
            return x, part.measures(x, part.terms_of(x))

        drawn = with_measures(self._drawn(part, rng))
        for corner in part.declared():
            if corner.is_possible and corner.quantity in drawn[1]:
                tries = chain([drawn], map(with_measures, self._tried(part, corner, rng)))
                yield from next(filter(None, (_first_at(corner, *each) for each in tries)), [])
        zeros = [0] * (len(part.of_the_inputs) - self._geometry.parts)
        for powers in part.symbols.powers:
            for corner in powers.declared():
                for value in powers.leading_to(corner, 2):
                    yield own_first(value, part.part) + zeros

    def _drawn(self, part: PartCorners, rng: np.random.Generator) -> Integers:
        """Rows with the least and the greatest sum, and some whose samples are powers of two."""
        geometry, point, inputs = self._geometry, self._point, len(part.of_the_inputs)
        shape = max(_DRAWN_TERMS // geometry.terms, 1), inputs
        if self._space:
            return self._space.random(rng, shape[0])
        is_positive = part.of_the_inputs > 0
        ends = np.where([is_positive, ~is_positive], point.highest, point.lowest)
        powers = rng.choice([point.lowest, -point.lowest], shape) >> rng.integers(
            point.bits, size=shape
        )
        rows = [ends, np.minimum(powers, point.highest)]
        if part.symbols.ring or part.symbols.powers:
            count = min(_SEARCHED_TERMS // geometry.terms, 1 << min(point.bits * inputs, 18))
            quieter = rng.integers(point.bits, size=(count, 1))
            rows.append(rng.integers(point.lowest, point.highest, (count, inputs)) >> quieter)
        return np.vstack(rows)

    def _tried(
        self, part: PartCorners, corner: Corner, rng: np.random.Generator
    ) -> Iterator[Integers]:
        if part.symbols.ring or part.symbols.powers:
            yield from (self._drawn(part, rng) for _ in range(_TRIES))
        if corner.quantity not in (SUM, OUTPUT):
            return
        weights = part.of_the_inputs
        places = np.arange(len(weights))
        if not self._space:
            places = np.argsort(-np.abs(weights), kind="stable")[:_SOLVED_INPUTS]
        space = self._space or CodeSpace(self._point, len(places))
        plane = [part.plane[0], *weights[places].tolist()]
        for _ in range(_TRIES):
            usual = plane[0] + int(space.random(rng, 1)[0] @ weights[places]) // 4
            aim = corner.example(usual) or 0
            solved = space.solve(rng, plane, aim if corner.quantity == SUM else part.total_for(aim))
            x = np.zeros((len(solved.x), len(weights)), np.int64)
            x[:, places] = solved.x
            yield x

    def revealing(self, x: list[int], inputs: Sequence[int]) -> Operations:
        """No weight can be made to show an input more than it does."""
        yield Pattern(x)

    def read_back(self, most: int = 32) -> Operations:
        return self.random(2)

    def random_pattern(self) -> Pattern:
        """Half are quieter than can be, so that the clamp hides few sums."""
        rng, point = self.rng, self._point
        if self._space:
            numbers = np.random.default_rng(rng.getrandbits(64))
            return Pattern(self._space.random(numbers, 1)[0].tolist())
        quieter = rng.choice([0, rng.randrange(point.bits)])
        inputs = range(self._geometry.beat_inputs)
        return Pattern([rng.randint(point.lowest, point.highest) >> quieter for _ in inputs])

    def random_access(self) -> Access:
        raise TypeError("constant weights take no access")

    def random(self, patterns: int, *, accesses: float = 0.3) -> Operations:
        return (self.random_pattern() for _ in range(patterns))


def _first_at(corner: Corner, x: Integers, measures: Measures) -> list[list[int]]:
    """The first row that is at the corner, if any is."""
    amounts, shows = measures[corner.quantity]
    return x[(shows & corner.holds_among(amounts)).any(axis=1)][:1].tolist()  # type: ignore[no-any-return]
