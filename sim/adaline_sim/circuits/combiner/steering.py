"""Steering a combiner: which samples and which writes give a pattern a certain sum and error."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random

import numpy as np

from adaline_model.combiner.combiner import Combiner
from adaline_model.combiner.golden import CombinerModel, entering_terms
from adaline_model.combiner.parameters import Towards
from adaline_model.parameters import weight_range
from adaline_model.patterns import Integers
from adaline_sim.circuits import aiming
from adaline_sim.circuits.input_space import InputSpace
from adaline_sim.corners.notions import Corner
from adaline_sim.corners.samples import SampleCorners
from adaline_sim.corners.symbols import as_met, own_first
from adaline_sim.traffic import Access, Operation, Pattern

# From a pattern's output and the shift of its step: the desired responses to try.
Responses = Callable[[int, int], Iterable[int]]

_RANDOM_ROWS = 24


@dataclass(frozen=True)
class Attempt:
    """One way to a corner.

    `samples` are the first inputs of a row, or the newest in a filter's lines: by tap, then by
    reference, then by part. The terms that are fed back are `symbols`, and then zeros. Weights are
    written as `pinned`, and others so that the sum is `total`, if that matters.

    That sum and the `responses` are of the part that is aimed at. The other part of the sum is
    `other_total`, if the samples are real, and it gets no error unless the corner needs one.
    """

    samples: Sequence[int]
    total: int | None = None
    responses: Responses = lambda output, shift: [0]
    towards: Towards | None = Towards.DESIRED
    pinned: Mapping[int, int] = field(default_factory=dict)
    symbols: Sequence[int] = ()
    other_total: int | None = None


class Steering:
    """Keeps a `model` in step with the operations that it makes.

    They are as they reach the arithmetic, behind any alignment. Its choices have a seed of
    their own, so that no seed of a test can lose a corner. Behind an encoder, each row becomes the
    nearest one of a `space`.
    """

    def __init__(
        self,
        combiner: Combiner,
        lacks: frozenset[str],
        space: InputSpace | None = None,
        *,
        setting_ports: bool,
    ) -> None:
        self._space = space
        self.geometry = replace(combiner.geometry, input_delay=0, lag=0)
        self._lacks, self._setting_ports = lacks, setting_ports
        self.corners = SampleCorners(self.geometry, combiner.settings)
        self.model = CombinerModel(self.geometry, combiner.settings, combiner.weights)
        self.rng = Random(0)
        # How many `samples` an attempt can have.
        self.places = self.geometry.inputs * self.geometry.references * self.geometry.parts
        self._unused_bits = self.geometry.weight_bits - self.geometry.coefficient_bits
        self._coefficients = weight_range(self.geometry.coefficient_bits)

    def access(self, index: int, value: int | None = None) -> Access:
        if "weights" not in self._lacks:
            self.model.access(index, value)
        return Access(index, value)

    def pattern(
        self, inputs: Sequence[int], desired: int | Sequence[int], towards: Towards | None
    ) -> Pattern:
        """A `desired` response of one number goes to both parts."""
        parts = [desired] * self.geometry.parts if isinstance(desired, int) else desired
        pattern = self._proposed(inputs, parts, towards)
        self.model.follow([pattern.x], None if pattern.label is None else [pattern.label])
        return pattern

    def outputs(self, inputs: Sequence[int]) -> list[int]:
        """The parts of the next pattern's output."""
        corners, terms = self.corners, self.model.terms_of(self._possible(inputs))
        return [*map(corners.output_of, corners.totals(terms, corners.coefficients(self.model)))]

    def settled_weights(self) -> tuple[int, ...]:
        """With the updates that a delay still holds back."""
        model = copy.deepcopy(self.model)
        model.access(0)
        return model.weights

    def total_for(self, output: int) -> int:
        point = self.geometry.sum_point
        return output << point if point >= 0 else output >> -point

    def reach(
        self, corner: Corner | None, attempts: Iterable[Attempt], part: int = 0
    ) -> list[Operation]:
        """The operations of the first attempt that hits the corner, or none. With no corner, the
        first attempt that has a desired response within range will do."""
        for attempt in attempts if corner is None or corner.is_possible else ():
            before = copy.deepcopy(self.model)
            if operations := self._tried(attempt, corner, part):
                return operations
            self.model = before
        return []

    def samples_for(self, total: int, most: int = 0) -> Iterator[list[int]]:
        """Samples whose products can add up to `total`: loud ones, and quieter ones for the rest.

        Where there are too few inputs for that, only luck makes the sum exact.
        """
        samples, inputs, largest = self.corners.samples, most or self.places, self._coefficients[1]
        needed = -(-abs(total) // largest)
        loud = [samples.nearest(needed)] * min(-(-needed // samples.most), inputs)
        # Each leaves over no more than the next can make up.
        ladder = [1 << bit for bit in range(0, self.geometry.input_bits - 1, largest.bit_length())]
        for finer in ([], [1], ladder[::-1]):
            yield (loud[: max(inputs - len(finer), 0)] + finer)[-inputs:] or [0]
        yield [samples.least] * min(len(loud) + 2, inputs)
        for _ in range(_RANDOM_ROWS):
            size = samples.nearest(self.rng.choice([2, 4, 64]) * needed + 1)
            yield [self.rng.randint(-size - 1, size) for _ in range(min(len(loud) + 2, inputs))]

    def with_outputs(self, outputs: Sequence[int], towards: Towards | None) -> Iterator[Attempt]:
        """Attempts at every part of the output, beginning with the one that is aimed at."""
        totals, parts = [self.total_for(output) for output in outputs], self.geometry.parts
        other = totals[1] if parts > 1 else None
        for real in self.samples_for(max(totals, key=abs), self.places // parts):
            samples = [part for sample in real for part in (sample, 0)[:parts]]
            yield Attempt(samples, totals[0], towards=towards, other_total=other)

    def terms_after(self, samples: Sequence[int], symbols: Sequence[int] = ()) -> Integers:
        """What the weights of a filter would multiply in an attempt."""
        geometry, beats = self.geometry, self._beats(samples, symbols)
        newer = entering_terms(geometry, beats).ravel()
        forward = np.concatenate([newer, self._next_terms()[geometry.entering :]])
        return np.array([*forward[: geometry.forward_terms], *symbols])

    def _next_terms(self) -> Integers:
        return self.model.terms_of([0] * self.geometry.beat_inputs)

    def _beats(self, samples: Sequence[int], symbols: Sequence[int]) -> Integers:
        """The inputs of a filter's patterns in an attempt, the latest first."""
        geometry = self.geometry
        count = -(-len(samples) // geometry.beat_inputs)
        if any(symbols) or self._next_terms()[geometry.forward_terms :].any():
            count = max(count, geometry.feedback_taps + 1)
        padded = np.zeros(count * geometry.beat_inputs, np.int64)
        padded[: len(samples)] = samples
        return padded.reshape(count, geometry.samples_per_symbol, -1)[:, ::-1].reshape(count, -1)

    def _led_in(self, attempt: Attempt) -> tuple[list[Operation], list[int]]:
        """The patterns that fill a filter's lines, and the inputs of the one that follows."""
        geometry, samples = self.geometry, list(attempt.samples)
        older = self._next_terms()[: geometry.forward_terms]
        if attempt.other_total is not None and older[1::2].any():
            samples += [0] * (self.places - len(samples))
        latest, *earlier = self._beats(samples, attempt.symbols).tolist()
        up = geometry.output_bits - geometry.input_bits
        known = [term << up if up > 0 else term >> -up for term in attempt.symbols]
        known += [0] * (geometry.parts * len(earlier))
        # Only a pattern that trains feeds back a symbol of our choice.
        towards, parts = Towards.DESIRED if geometry.feedback_taps else None, geometry.parts
        ages = reversed(range(len(earlier)))
        return [self.pattern(earlier[n], known[n * parts :][:parts], towards) for n in ages], latest

    def _tried(self, attempt: Attempt, corner: Corner | None, part: int) -> list[Operation]:
        geometry = self.geometry
        operations: list[Operation] = []
        if geometry.tapped:
            operations, inputs = self._led_in(attempt)
        else:
            zeros = [0] * (geometry.inputs - len(attempt.samples))
            inputs = self._possible([*attempt.samples, *zeros])
        operations += map(self.access, attempt.pinned, attempt.pinned.values())
        for each, total in ((part, attempt.total), (1 - part, attempt.other_total)):
            if total is not None:
                operations += self._aimed(inputs, total, attempt.pinned, each)
        if (desired := self._response(inputs, attempt, corner, part)) is None:
            return []
        operations.append(self.pattern(inputs, desired, attempt.towards))
        return operations + [self.access(index) for index in attempt.pinned]

    def _aimed(
        self, inputs: list[int], total: int, pinned: Iterable[int], part: int
    ) -> Iterator[Access]:
        if self.geometry.delay:
            yield self.access(0)
        terms = as_met(self.geometry, self.model.terms_of(inputs), part).tolist()
        now = self.corners.coefficients(self.model).tolist()
        changed = aiming.rewrites(terms, now, total, self._coefficients, self.rng, set(pinned))
        for index, coefficient in changed.items():
            # The bits below the coefficient must not count.
            noise = self.rng.getrandbits(self._unused_bits)
            yield self.access(index, coefficient << self._unused_bits | noise)

    def _response(
        self, inputs: list[int], attempt: Attempt, corner: Corner | None, part: int
    ) -> list[int] | None:
        corners, terms = self.corners, self.model.terms_of(inputs)
        shift = corners.step_shift(int(terms @ terms), self.model.settings)
        output, *other = own_first(self.outputs(inputs), part)
        for beside in [other, *([end] for end in corners.outputs if other)]:
            for own in attempt.responses(output, shift):
                if corners.outputs.nearest(own) != own:
                    continue
                desired = own_first([own, *beside], part)
                if corner is None:
                    return desired
                found = corners.by_part(
                    self.model, self._proposed(inputs, desired, attempt.towards)
                )
                if any(map(corner.holds, found[part].get(corner.quantity, ()))):
                    return desired
        return None

    def _proposed(
        self, inputs: Sequence[int], desired: Sequence[int], towards: Towards | None
    ) -> Pattern:
        if towards is None and "i.train" in self._lacks:
            towards = Towards.DESIRED
        if towards is Towards.VERDICT and "i.by_verdict" in self._lacks:
            towards = Towards.DESIRED
        if towards is Towards.MODULUS and "i.by_modulus" in self._lacks:
            towards = Towards.DESIRED
        settings = self.model.settings if self._setting_ports else None
        return Pattern(self._possible([*inputs, *desired]), towards, settings)

    def _possible(self, x: Sequence[int]) -> list[int]:
        """A desired response that lies outside the space stays as it is."""
        nearest = self._space.nearest(x) if self._space else []
        return [*nearest, *x[len(nearest) :]]
