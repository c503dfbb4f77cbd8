"""The combiner's golden model: its arithmetic in integers, with nothing of the circuit."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from adaline_model.combiner.equalising import Equaliser, Feedback, equalising_loop, update_parts
from adaline_model.combiner.parameters import CombinerGeometry, CombinerSettings, Towards
from adaline_model.combiner.stepping import Block, Constants, Results, stepping_loop
from adaline_model.errors import InputError
from adaline_model.parameters import weight_range
from adaline_model.patterns import Integers

__all__ = ["CombinerModel", "Results", "entering_terms", "rounded", "row_terms", "windows"]

# Values in a block of patterns, which bounds the memory that their terms take.
_BLOCK_VALUES = 2**16
# What a pattern costs the interpreter beside its weights, in turns of a loop over them.
_TURNS_OF_A_DECISION = 8
_POWERS_OF_TWO = 1 << np.arange(63)


def rounded(value: Any, bits: int) -> Any:
    """value / 2^bits, with a half rounded up."""
    return value + (1 << bits - 1) >> bits if bits > 0 else value << -bits


def row_terms(geometry: CombinerGeometry, x: Integers) -> Integers:
    """What the weights multiply, for each row of inputs."""
    first, second = np.array(geometry.pairs, np.int64).reshape(-1, 2).T
    products = rounded(x[:, first] * x[:, second], geometry.input_point)
    threshold = np.full((len(x), 1), geometry.threshold_input)
    return np.hstack([threshold, x, np.clip(products, *weight_range(geometry.input_bits))])


def entering_terms(geometry: CombinerGeometry, x: Integers) -> Integers:
    """For each row of a filter's inputs, the terms that they become, in the weights' order."""
    shape = len(x), geometry.samples_per_symbol, geometry.references, geometry.parts
    samples = x.reshape(shape)[:, ::-1]
    if geometry.powers == (1,):
        return samples.reshape(len(x), geometry.entering)

    def lowered(product: Integers) -> Integers:
        held = weight_range(geometry.input_bits)
        return np.clip(rounded(product, geometry.input_point), *held)  # type: ignore[no-any-return]

    square = lowered((samples * samples).sum(axis=-1, keepdims=True))
    raised = {1: samples}
    for power in range(3, geometry.powers[-1] + 1, 2):
        raised[power] = lowered(raised[power - 2] * square)
    terms = np.stack([raised[power] for power in geometry.powers], axis=-2)
    return terms.reshape(len(x), geometry.entering)


def windows(line: NDArray[Any], taps: int) -> NDArray[Any]:
    """Each run of `taps` samples in `line`, newest first. It copies nothing."""
    return sliding_window_view(line, taps)[:, ::-1]


class CombinerModel:
    """A pattern is its inputs, or a filter's new samples, and then its desired response.

    `weights` are those that the next pattern will see. `settings` may be set between patterns.
    `largest` is the greatest magnitude that a weight has had. The latest `at_rest` patterns saw
    every update, and made none.
    """

    def __init__(
        self,
        geometry: CombinerGeometry,
        settings: CombinerSettings,
        weights: Iterable[int] | None = None,
    ) -> None:
        geometry.check_settings(settings)
        self.geometry, self.settings = geometry, settings
        self._weights = np.array(geometry.checked_weights(weights), np.int64)
        # A filter's latest terms, newest first, or the terms of the rows whose steps wait.
        # Those rows and their steps are oldest first.
        kept = geometry.delay * geometry.terms
        if geometry.tapped:
            kept = geometry.forward_terms + (geometry.delay - 1) * geometry.entering
        self._line = np.zeros(kept, np.int64)
        self._waiting = np.zeros((geometry.delay, geometry.parts), np.int64)
        # The latest symbols, as terms.
        self._fed_back = np.zeros(geometry.feedback_terms + self._waiting.size, np.int64)
        # The inputs and the desired responses that the alignment still holds back, by columns.
        inputs = geometry.beat_inputs
        self._held = [
            (slice(inputs), np.zeros((geometry.input_delay, inputs), np.int64)),
            (slice(inputs, None), np.zeros((geometry.lag, geometry.parts), np.int64)),
        ]
        self.largest = self.at_rest = 0

    @property
    def weights(self) -> tuple[int, ...]:
        return tuple(self._weights.tolist())

    def next_aligned(self, pattern: Sequence[int]) -> list[int]:
        """What would reach the arithmetic, if this pattern came next."""
        aligned = list(pattern)
        for columns, held in self._held:
            if len(held):
                aligned[columns] = held[0].tolist()
        return aligned

    def terms_of(self, inputs: Sequence[int]) -> Integers:
        """What the weights would multiply, if these inputs reached them next."""
        geometry, x = self.geometry, np.array([inputs], np.int64)
        if not geometry.tapped:
            return row_terms(geometry, x)[0]  # type: ignore[no-any-return]
        older = self._line[: geometry.forward_terms - geometry.entering]
        symbols = self._fed_back[: geometry.feedback_terms]
        return np.concatenate([entering_terms(geometry, x)[0], older, symbols])

    def access(self, index: int, value: int | None = None) -> int:
        """Return a weight, then replace it if `value` is given. Past the last weight lies 0.

        Updates that a delay still holds back are made first.
        """
        self._settle()
        if not 0 <= index < len(self._weights):
            return 0
        before = int(self._weights[index])
        if value is not None:
            low, high = weight_range(self.geometry.weight_bits)
            if not low <= value <= high:
                raise InputError(f"{value} does not fit {self.geometry.weight_bits} bits")
            self._weights[index] = value
        return before

    def follow(self, patterns: ArrayLike, labels: ArrayLike | None) -> Results:
        """Take each pattern in turn. A label is one of `Towards`; with none, no step is made."""
        geometry, x = self.geometry, self._aligned(self._checked(patterns))
        towards = np.zeros(len(x), np.int64) if labels is None else np.array(labels, np.int64)
        if not geometry.blind and (towards == Towards.MODULUS).any():
            raise InputError("only a blind equaliser adapts towards a modulus")
        given = np.empty((len(Results._fields), len(x), geometry.parts), np.int64)
        size = _BLOCK_VALUES // (geometry.entering if geometry.tapped else geometry.terms)
        turns = len(x) * geometry.parts * (2 * geometry.terms + _TURNS_OF_A_DECISION)
        take = self._equalise if geometry.equalises else self._step_through
        for start in range(0, len(x), size):
            rows = slice(start, start + size)
            results = Results(*given[:, rows])
            before = np.abs(self._weights).max()
            reached = take(self._block(x[rows], towards[rows]), results, turns)
            self.largest = int(max(self.largest, before, reached))
            self._waiting = np.concatenate([self._waiting, results.delta])[len(results.delta) :]
        made = Results(*given).delta.ravel().nonzero()[0]
        if len(made):
            self.at_rest = len(x) - 1 - geometry.delay - int(made[-1]) // geometry.parts
        else:
            self.at_rest += len(x)
        return Results(*(given if geometry.complex_samples else given[..., 0]))

    def _normalise(self, block: Block) -> None:
        """Raise its shifts by the bits of the energy that lie above the floor."""
        lengths = np.searchsorted(_POWERS_OF_TWO, self._energies(block), "right")
        block.shifts[:] += np.maximum(lengths - self.settings.floor, 0)

    def _step_through(self, block: Block, results: Results, turns: int) -> int:
        if self.settings.rule.normalises:
            self._normalise(block)
        return stepping_loop(self.settings.rule).for_turns(turns)(
            self._weights,
            self._waiting.ravel(),
            block._replace(desired=block.desired.ravel()),
            Constants.of(self.geometry, self.settings),
            Results(*(column.ravel() for column in results)),
        )

    def _equalise(self, block: Block, results: Results, turns: int) -> int:
        geometry, settings = self.geometry, self.settings
        symbols = np.concatenate([np.zeros(block.desired.size, np.int64), self._fed_back])
        directions = settings.rule.direction.of(symbols).copy()
        reached = equalising_loop(settings.rule).for_turns(turns)(
            self._weights,
            self._waiting,
            block,
            Feedback(symbols, directions, self._energies(block)),
            Constants.of(geometry, settings),
            Equaliser.of(geometry, settings),
            results,
        )
        self._fed_back = symbols[: len(self._fed_back)].copy()
        return reached

    def _checked(self, patterns: ArrayLike) -> Integers:
        x, geometry = np.asarray(patterns), self.geometry
        counts = [geometry.beat_inputs, geometry.parts]
        bits = np.repeat([geometry.input_bits, geometry.output_bits], counts)
        whole = x.shape[1:] == bits.shape and x.dtype.kind in "iu"
        if not whole or ((x >> bits - 1) != (x >> 63)).any():
            desired = "I and Q of " if geometry.complex_samples else ""
            raise InputError(
                f"a pattern must be {geometry.beat_inputs} whole numbers of {geometry.input_bits} "
                f"bits, and {desired}a desired response of {geometry.output_bits}"
            )
        return x.astype(np.int64)

    def _aligned(self, x: Integers) -> Integers:
        for columns, held in self._held:
            if len(held):
                line = np.concatenate([held, x[:, columns]])
                x[:, columns], held[:] = line[: len(x)], line[len(x) :]
        return x

    def _block(self, x: Integers, towards: Integers) -> Block:
        """These patterns as a loop takes them, with `shifts` at the floor. They enter the line."""
        geometry, settings, count = self.geometry, self.settings, len(x)
        inputs, desired = x[:, : geometry.beat_inputs], x[:, geometry.beat_inputs :]
        if geometry.tapped:
            terms = np.concatenate([entering_terms(geometry, inputs)[::-1].ravel(), self._line])
            self._line = terms[: len(self._line)].copy()
            first, stride = (count - 1) * geometry.entering, -geometry.entering
        else:
            terms = np.concatenate([self._line, row_terms(geometry, inputs).ravel()])
            self._line = terms[count * geometry.terms :].copy()
            first, stride = len(self._line), geometry.terms
        shift = settings.shift + settings.floor - geometry.point - geometry.step_point
        return Block(
            terms=terms,
            directions=settings.rule.direction.of(terms),
            first=first,
            stride=stride,
            desired=desired.copy(),
            towards=towards,
            shifts=np.full(count, shift),
        )

    def _energies(self, block: Block) -> Integers:
        """Σxᵢ² over the forward terms of each row."""
        starts = block.first + block.stride * np.arange(len(block.desired))
        # The running total may wrap, and its differences are still exact.
        totals = np.concatenate([[0], block.terms * block.terms]).cumsum()
        energies: Integers = totals[starts + self.geometry.forward_terms] - totals[starts]
        return energies

    def _settle(self) -> None:
        """Make the updates that a delay holds back, oldest first."""
        for place in range(len(self._waiting)):
            self._update_late(place)
        self._waiting[:] = 0

    def _update_late(self, place: int) -> None:
        if not (delta := self._waiting[place]).any():
            return
        geometry, direction_of = self.geometry, self.settings.rule.direction.of
        constants = Constants.of(geometry, self.settings)
        forward, backward = np.split(self._weights, [geometry.forward_terms])
        samples, symbols = direction_of(self._line), direction_of(self._fed_back)
        age = len(self._waiting) - 1 - place
        start = age * geometry.entering if geometry.tapped else place * geometry.terms
        update_parts(forward, delta, samples[start:], constants)
        update_parts(backward, delta, symbols[(age + 1) * geometry.parts :], constants)
