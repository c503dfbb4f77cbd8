"""The corners of the rules on ±1 inputs.

V = +1 if S > d, −1 if S < −d      q = (T − m + 2^k/2) >> k      wᵢ ← clamp(wᵢ + δ·t·xᵢ)
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from adaline_model.golden import GoldenModel, step_sizes
from adaline_model.parameters import Geometry, Settings, weight_range
from adaline_model.rules import Rule, sign_rules
from adaline_sim.corners.notions import (
    NEVER,
    Corner,
    Corners,
    Quantities,
    Span,
    band,
    clamp,
    comparison,
    event,
    extremes,
    happened,
    rounding,
)
from adaline_sim.corners.schedule import ADAPTED_ELEMENT, ADAPTED_WEIGHT
from adaline_sim.traffic import Pattern

SUM, NEW_SUM = "sum", "sum of a new pattern"
_SETTINGS_CHANGED = "settings changed between patterns"


def sum_span(geometry: Geometry) -> Span:
    """The threshold input is positive, so it alone cannot turn the lowest weight into a gain."""
    low, high = weight_range(geometry.weight_bits)
    products = [weight * term for weight in (low, high) for term in geometry.term_kind.limits]
    return Span(
        geometry.threshold_input * low + geometry.terms * min(products),
        geometry.threshold_input * high + geometry.terms * max(products),
    )


def _margin_of(label: int) -> str:
    return f"margin of class {label:+}"


def _error_of(rule: Rule) -> str:
    """T − m, where the step depends on it."""
    return f"error under {rule}"


@dataclass(frozen=True)
class ElementCorners(Corners):
    """With `setting_ports` it has those of every rule, at the levels of its own `settings`."""

    geometry: Geometry
    settings: Settings
    setting_ports: bool = False

    @property
    def rules(self) -> list[Rule]:
        return sign_rules() if self.setting_ports else [self.settings.rule]

    def declared(self) -> Iterator[Corner]:
        sums, dead_zone = sum_span(self.geometry), self.settings.dead_zone
        yield from band(SUM, dead_zone, "the dead zone", sums)
        if self.geometry.answers_by_sign:
            yield from comparison(NEW_SUM, 0, "zero", sums)
        if any(rule.is_gated for rule in self.rules):
            for label, margins in ((1, sums), (-1, Span(-sums.most, -sums.least))):
                yield from comparison(_margin_of(label), dead_zone, "the dead zone", margins)
        for rule in self.rules:
            yield event(f"update by rule {rule}", possible=self._can_update(rule))
            yield from self.of_the_step(rule)
        moved = Span() if any(map(self._can_update, self.rules)) else NEVER
        for weight in ("threshold weight", "weight"):
            yield from clamp(weight, weight_range(self.geometry.weight_bits), moved)
        if self.setting_ports:
            yield event(_SETTINGS_CHANGED)

    def of_the_step(self, rule: Rule) -> list[Corner]:
        """They are all values of the error."""
        if rule.has_fixed_step:
            return []
        error, errors, shift = _error_of(rule), self._errors(rule), self.settings.shift

        def steps(name: str, span: Span) -> Corner:
            """Errors whose q lies in `span`."""
            half = 1 << shift >> 1
            least, most = (span.least << shift) - half, (span.most + 1 << shift) - half - 1
            return Corner(f"{name}, under {rule}", error, Span(least, most), errors)

        # The gates cut a step to the distance that a weight can travel.
        travel = 1 << self.geometry.weight_bits
        found = [
            steps("step of 1", Span(1, 1)),
            steps("step longer than a weight's range", Span(least=travel)),
        ]
        for level in rule.step.corners:
            found += [steps(f"q of {q}", Span(q, q)) for q in (level - 1, level, level + 1)]
        if not rule.is_gated:
            return [
                *found,
                steps("step of 0", Span(0, 0)),
                steps("step of -1", Span(-1, -1)),
                steps("step back longer than a weight's range", Span(most=-travel - 1)),
                *rounding(error, shift, errors, short=True),
            ]
        # A step of 1 would be 1 however it was rounded, and no error is negative.
        halves = rounding(error, shift, errors, sizes=Span(least=1 << shift), short=True)
        return [
            *found,
            steps("step raised from 0 to 1", Span(0, 0)),
            steps("step of 2", Span(2, 2)),
            *(corner for corner in halves if corner.name.startswith("positive")),
        ]

    def _errors(self, rule: Rule) -> Span:
        settings, furthest = self.settings, -sum_span(self.geometry).least
        errors = Span(settings.target - furthest, settings.target + furthest)
        return errors.within(settings.target - settings.dead_zone) if rule.is_gated else errors

    def _can_update(self, rule: Rule) -> bool:
        stair = 1 << self.settings.shift
        return rule.is_gated or self._errors(rule).most + stair // 2 >= stair

    def measured(self, model: Any, pattern: Pattern) -> Quantities:
        element: GoldenModel = model
        settings, label = pattern.settings or element.settings, pattern.label
        terms = element.terms(np.array([pattern.x], np.int8))[0].astype(np.int64)
        total = int(terms @ element.seen)
        found = happened({_SETTINGS_CHANGED: settings != element.settings})
        has_our_levels = replace(settings, rule=self.settings.rule) == self.settings
        if has_our_levels:
            found |= self._at_the_levels(total, label, settings)
        if label is None or not (delta := int(step_sizes(np.array([total * label]), settings)[0])):
            return found
        moved = np.array(element.weights) + delta * label * terms
        return found | {
            **happened({f"update by rule {settings.rule}": has_our_levels}),
            "threshold weight": extremes(moved[:1]),
            "weight": extremes(moved[1:]),
            ADAPTED_WEIGHT: [0, len(terms) - 1],
        }

    def _at_the_levels(self, total: int, label: int | None, settings: Settings) -> Quantities:
        if label is None:
            return {NEW_SUM if self.geometry.answers_by_sign else SUM: [total]}
        margin, rule = total * label, settings.rule
        found = {SUM: [total]}
        if not rule.is_gated or margin <= settings.dead_zone:
            found[_error_of(rule)] = [settings.target - margin]
        return found | {_margin_of(label): [margin]} if rule.is_gated else found

    def of_one_of_many(self, model: Any, pattern: Pattern, place: int) -> Quantities:
        """The same for the element at `place`, in a bank or a table."""
        found = self.measured(model.elements[place], pattern)
        return found | {ADAPTED_ELEMENT: [place]} if ADAPTED_WEIGHT in found else found


@dataclass(frozen=True)
class EntryCorners(Corners):
    """A table's are those of the entry that each pattern names."""

    element: ElementCorners

    def declared(self) -> Iterator[Corner]:
        return self.element.declared()

    def measured(self, model: Any, pattern: Pattern) -> Quantities:
        if pattern.entry >= len(model.elements):
            return {}
        return self.element.of_one_of_many(model, pattern, pattern.entry)
