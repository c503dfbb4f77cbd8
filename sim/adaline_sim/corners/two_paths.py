"""The corners of two paths: those of the background's step, of the output, and of each comparison.

fall back if L(background) − 4·L(foreground) > 0
follow if L(foreground) − 2·L(background) > 0, or if both of these are above 0:
    L(foreground) − L(background)      L(desired) − 2^clearance·L(foreground)
promote if Σ (|e of the foreground| − 2·|e of the candidate|) > 0
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from adaline_model.combiner.parameters import Towards
from adaline_model.combiner.two_paths import BETTER, WORSE, Counts, TwoPathModel, is_ahead
from adaline_model.patterns import Integers
from adaline_sim.corners.notions import (
    Corner,
    Corners,
    Quantities,
    Span,
    comparison,
    event,
    happened,
)
from adaline_sim.corners.samples import SUM, UNBOUNDED, SampleCorners
from adaline_sim.corners.symbols import OUTPUT
from adaline_sim.traffic import Pattern

BEHIND, AHEAD = "lag of the background", "lead of the background"
EDGE, CLEARANCE = "edge of the background", "clearance of the foreground"
SCORE = "score of a probation"
_FROZEN, _NO_STEP = "frozen sample in a probation", "sample with no step in a probation"
_OF_THE_OUTPUT = (SUM, UNBOUNDED, OUTPUT)


class Outputs(NamedTuple):
    background: int
    foreground: int
    candidate: int


@dataclass(frozen=True)
class TwoPathCorners(Corners):
    """Those of `one_path` count in the foreground as far as the output, then in the background."""

    one_path: SampleCorners

    def declared(self) -> Iterator[Corner]:
        settings = self.one_path.settings
        yield from self.one_path.declared()
        yield from comparison(SCORE, 0, "zero")
        yield Corner("probation lost by far", SCORE, Span(most=self.far_loss))
        yield from comparison(BEHIND, 0, "zero")
        yield from comparison(AHEAD, 0, "zero") if settings.follows else ()
        for quantity in (EDGE, CLEARANCE) if settings.clearance else ():
            yield from comparison(quantity, 0, "zero")
        yield event(_FROZEN)
        yield event(_NO_STEP)

    @property
    def far_loss(self) -> int:
        """A score that takes most bits of its register."""
        return self.one_path.settings.probation * self.one_path.outputs.least // 4

    @cached_property
    def of_the_output(self) -> list[Corner]:
        return [each for each in self.one_path.declared() if each.quantity in _OF_THE_OUTPUT]

    def outputs(self, model: TwoPathModel, terms: Integers) -> Outputs:
        """What each path would make of these terms, if they came next."""
        background = np.array(model.background) >> self._unused_bits
        paths = background, model.foreground, model.candidate
        return Outputs(*(self.one_path.output_of(int(terms @ path)) for path in paths))

    def in_the_background(self, model: TwoPathModel, pattern: Pattern) -> Quantities:
        return self.one_path.measured(model.as_one_path(), pattern)

    def of_the_choice(self, counts: Counts) -> Quantities:
        """Those that alone decide which path gives the output."""
        settings = self.one_path.settings
        lead = counts.foreground - BETTER * counts.background
        edge = counts.foreground - counts.background
        clearance = counts.desired - (counts.foreground << settings.clearance)
        is_clear = settings.clearance and clearance > 0
        found = {} if is_clear and edge > 0 else {AHEAD: [lead]}
        if not (settings.follows and lead > 0):
            found |= {EDGE: [edge]} if is_clear else {}
            found |= {CLEARANCE: [clearance]} if edge > 0 else {}
        return found

    def measured(self, model: Any, pattern: Pattern) -> Quantities:
        counts, settings = model.counts, self.one_path.settings
        *inputs, desired = model.next_aligned(pattern.x)
        outputs = self.outputs(model, model.terms_of(inputs))
        found: Quantities = {}
        if not is_ahead(counts, settings.clearance, settings.follows):
            shown = self.one_path.measured(model, pattern)
            found = {name: shown[name] for name in _OF_THE_OUTPUT if name in shown}
        if outputs.background != outputs.foreground:
            found |= self.of_the_choice(counts)
        if pattern.label is None:
            return found | happened({_FROZEN: counts.age})

        lag = counts.background - WORSE * counts.foreground
        if (np.array(model.background) >> self._unused_bits != model.foreground).any():
            found[BEHIND] = [lag]
        if lag > 0:
            return found
        own = self.in_the_background(model, pattern)
        found |= {name: values for name, values in own.items() if name not in _OF_THE_OUTPUT}
        if pattern.label != Towards.DESIRED:
            return found
        if counts.age == settings.probation - 1 and (model.candidate != model.foreground).any():
            gain = abs(desired - outputs.foreground) - BETTER * abs(desired - outputs.candidate)
            found[SCORE] = [counts.score + gain]
        return found | happened({_NO_STEP: counts.age and desired == outputs.background})

    @property
    def _unused_bits(self) -> int:
        return self.one_path.geometry.weight_bits - self.one_path.geometry.coefficient_bits
