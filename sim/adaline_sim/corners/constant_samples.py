"""The corners of a combiner whose weights are constant. Only the samples can reach them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from adaline_model.combiner.golden import CombinerModel, entering_terms, rounded, row_terms
from adaline_model.combiner.parameters import CombinerGeometry, CombinerSettings
from adaline_model.parameters import weight_range
from adaline_model.patterns import Integers
from adaline_sim.corners.notions import (
    Corner,
    Corners,
    Quantities,
    Span,
    clamp,
    exactly,
    rounding,
)
from adaline_sim.corners.symbols import OUTPUT, SymbolCorners, as_met, in_part, named_in, own_first
from adaline_sim.corners.values import Measures
from adaline_sim.traffic import Pattern

SUM, UNBOUNDED, FORWARD_SUM = "sum", "rounded sum", "sum of the samples"
PRODUCT, WHOLE_PRODUCT = "product", "rounded product"


@dataclass(frozen=True)
class ConstantSampleCorners(Corners):
    """Those of each part of the output."""

    geometry: CombinerGeometry
    coefficients: tuple[int, ...]
    settings: CombinerSettings

    @cached_property
    def parts(self) -> list["PartCorners"]:
        symbols = SymbolCorners(self.geometry, self.settings)
        parts = range(self.geometry.parts)
        return [PartCorners(self.geometry, self.coefficients, symbols, part) for part in parts]

    def declared(self) -> Iterator[Corner]:
        for each in self.parts:
            for corner in each.declared():
                yield in_part(corner, each.part) if self.geometry.complex_samples else corner

    def measured(self, model: CombinerModel, pattern: Pattern) -> Quantities:
        geometry, found = self.geometry, {}
        inputs = model.next_aligned([*pattern.x, *[0] * geometry.parts])[: geometry.beat_inputs]
        terms = model.terms_of(inputs)[None]
        for each in self.parts:
            measures = each.measures(np.array([inputs], np.int64), terms)
            own = {name: amounts[shows].tolist() for name, (amounts, shows) in measures.items()}
            if each.symbols.powers:
                own |= each.symbols.of_the_powers(inputs, np.array(self.coefficients), each.part)
            for name, amounts in own.items():
                found[named_in(name, each.part) if geometry.complex_samples else name] = amounts
        return found


@dataclass(frozen=True)
class PartCorners:
    """A row of inputs is a pattern's, or all the samples in a filter's lines, newest first."""

    geometry: CombinerGeometry
    coefficients: tuple[int, ...]
    symbols: SymbolCorners
    part: int

    @property
    def is_linear(self) -> bool:
        return not (self.geometry.quadratic or self.symbols.powers)

    def _factors(self, part: int) -> Integers:
        """What multiplies each term. Multiplication commutes, so the roles can be swapped."""
        return as_met(self.geometry, np.array(self.coefficients, np.int64), part)

    @cached_property
    def plane(self) -> tuple[int, ...]:
        """What the sum starts from, and then the coefficient of each term of the samples."""
        if self.geometry.tapped:
            return (0, *self._factors(self.part)[: self.geometry.forward_terms].tolist())
        return (self.coefficients[0] * self.geometry.threshold_input, *self.coefficients[1:])

    @cached_property
    def of_the_inputs(self) -> Integers:
        """The coefficient of each input of a row, products and higher powers aside."""
        geometry, plane = self.geometry, np.array(self.plane[1:])
        if not geometry.tapped:
            return plane[: geometry.inputs]
        return plane.reshape(-1, len(geometry.powers), geometry.parts)[:, 0].ravel()

    @cached_property
    def forward_sums(self) -> Span:
        """Without any symbols that are fed back."""
        ends = np.multiply.outer(self.plane[1:], weight_range(self.geometry.input_bits))
        least, most = int(ends.min(axis=1).sum()), int(ends.max(axis=1).sum())
        return Span(self.plane[0] + least, self.plane[0] + most)

    @cached_property
    def sums(self) -> Span:
        geometry, (least, most) = self.geometry, self.forward_sums
        highest = geometry.slicer.highest_verdict if geometry.slicer else 1
        symbols = [self.symbols.symbol(verdict) for verdict in (-highest, highest)]
        terms = [symbol << geometry.input_bits >> geometry.output_bits for symbol in symbols]
        ends = np.multiply.outer(self._factors(self.part)[geometry.forward_terms :], terms)
        return Span(least + int(ends.min(axis=1).sum()), most + int(ends.max(axis=1).sum()))

    def total_for(self, output: int) -> int:
        point = self.geometry.sum_point
        return output << point if point >= 0 else output >> -point

    def declared(self) -> Iterator[Corner]:
        geometry, point = self.geometry, self.geometry.sum_point
        limits = weight_range(geometry.output_bits)
        unbounded = Span(*(rounded(end, point) for end in self.sums))
        if geometry.quadratic:
            low, high = weight_range(geometry.input_bits)
            products = Span(low * high if geometry.inputs > 1 else 0, low * low)
            whole = Span(*(rounded(end, geometry.input_point) for end in products))
            yield from rounding(PRODUCT, geometry.input_point, products)
            yield from clamp(WHOLE_PRODUCT, (low, high), whole)
        if self.is_linear:
            # These take every adder to the end of its range.
            yield exactly("least sum", FORWARD_SUM, self.forward_sums.least)
            yield exactly("greatest sum", FORWARD_SUM, self.forward_sums.most)
        unclamped = Span(0, self.total_for(limits[1]))
        yield from rounding(SUM, point, self.sums, sizes=unclamped, short=True)
        yield from clamp(UNBOUNDED, limits, unbounded)
        yield from self.symbols.of_the_decision(self.part, unbounded.within(*limits))
        for searched in (*self.symbols.powers, self.symbols.ring):
            yield from searched.declared() if searched else ()

    def terms_of(self, x: Integers) -> Integers:
        """As if no symbol had been fed back."""
        geometry = self.geometry
        if not geometry.tapped:
            return row_terms(geometry, x)
        samples = x.reshape(-1, geometry.references * geometry.parts)
        forward = entering_terms(replace(geometry, samples_per_symbol=1), samples)
        forward = forward.reshape(-1, geometry.forward_terms)
        return np.pad(forward, ((0, 0), (0, geometry.feedback_terms)))

    def measures(self, x: Integers, terms: Integers) -> Measures:
        """For rows of inputs and their terms. Each quantity has a row for each."""
        geometry, parts = self.geometry, own_first(range(self.geometry.parts), self.part)
        sums = terms @ np.column_stack([self._factors(part) for part in parts])
        unbounded = rounded(sums, geometry.sum_point)
        outputs = np.clip(unbounded, *weight_range(geometry.output_bits))
        forward = slice(geometry.forward_terms)
        first, second = np.array(geometry.pairs, np.int64).reshape(-1, 2).T
        products = x[:, first] * x[:, second]
        amounts = {
            SUM: sums[:, :1],
            FORWARD_SUM: terms[:, forward] @ self._factors(self.part)[forward, None],
            UNBOUNDED: unbounded[:, :1],
            OUTPUT: outputs[:, :1],
            PRODUCT: products,
            WHOLE_PRODUCT: rounded(products, geometry.input_point),
        }
        found = {name: (each, np.ones(each.shape, bool)) for name, each in amounts.items()}
        of_a_ring = self.symbols.ring.measures(outputs) if self.symbols.ring else {}
        return found | {name: (a[:, None], b[:, None]) for name, (a, b) in of_a_ring.items()}
