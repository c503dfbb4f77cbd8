"""Directed and constrained-random operations. A model of its own lets it aim at exact sums."""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from adaline_model.element import Element
from adaline_model.golden import GoldenModel
from adaline_model.parameters import Rule, Settings, weight_range
from adaline_sim.circuits import corners
from adaline_sim.traffic import Access, Operation, Pattern

Operations = Iterator[Operation]


class Stimulus:
    """Aims hold if the operations take effect in the order made, from a reset."""

    def __init__(self, element: Element, rng: random.Random, *, setting_ports: bool) -> None:
        self._element, self._rng, self._setting_ports = element, rng, setting_ports
        self._geometry = geometry = element.geometry
        self._low, self._high = weight_range(geometry.weight_bits)
        self._model = GoldenModel(geometry, element.settings, element.weights)

    def inputs(self) -> list[int]:
        bits = self._rng.getrandbits(self._geometry.inputs)
        return [2 * (bits >> place & 1) - 1 for place in range(self._geometry.inputs)]

    def indices(self, most: int) -> list[int]:
        """Every weight's index, or if there are too many, those at the ends and a sample."""
        count, lanes = self._geometry.weight_count, self._geometry.lanes
        if count <= most:
            return list(range(count))
        ends = {0, 1, lanes, min(lanes + 1, count - 1), count - 1}
        return sorted({*ends, *self._rng.sample(range(count), max(0, most - len(ends)))})

    def read_back(self, most: int = 32) -> Operations:
        """Reads of the weights, and sums, which depend on those not read as well."""
        yield from map(Access, self.indices(most))
        for _ in range(2):
            yield self._pattern(self.inputs(), None)

    def dead_zone_edges(self) -> Operations:
        for settings in self._each_rule():
            for total in corners.edge_sums(settings).values():
                for label in (None, 1, -1):
                    yield from self._aimed(total * (label or 1), label)

    def step_rounding(self) -> Operations:
        for settings in self._each_rule():
            for margin in corners.step_margins(settings):
                for label in (1, -1):
                    yield from self._aimed(margin, label)

    def saturation(self, most: int = 24) -> Operations:
        """Each weight pushed against each limit, and up to it."""
        for settings in self._each_rule():
            for index in self.indices(most):
                for limit, outward in ((self._high, 1), (self._low, -1)):
                    for start in (limit, limit - outward):
                        yield self._write(index, start)
                        yield from self._pushing(index, outward, settings)
                        yield Access(index)

    def extreme_sums(self) -> Operations:
        """The largest sums, errors and steps there are."""
        ones = [1] * self._geometry.inputs
        opposite = [-sign for sign in ones]
        for _ in chain(self._each_rule(), self._whole_errors()):
            for weight, x in ((self._low, ones), (self._high, ones), (self._low, opposite)):
                for label in (1, -1):
                    yield from self._fill(weight if x is ones else self._high, weight)
                    yield self._pattern(x, label)
                    yield from map(Access, self.indices(4))

    def weight_access(self, most: int = 256) -> Operations:
        """Writes that must change one weight and no other, or past the last weight none."""
        count, limit = self._geometry.weight_count, 1 << self._geometry.index_bits
        beyond = sorted({count, (count + limit) // 2, limit - 1} & set(range(count, limit)))
        indices = self.indices(most) + beyond
        values = [self._rng.randint(self._low, self._high) for _ in indices]
        for written in (values, [~value for value in values]):
            yield from map(self._write, indices, written)
            yield from map(Access, indices)
            yield self._pattern(self.inputs(), None)

    def framing(self) -> Operations:
        """Patterns that end early or late, each followed by one that does not."""
        beats = self._geometry.beats
        yield from (self._write(index, self._weight()) for index in self.indices(8))
        for count in sorted({1, beats - 1, beats + 1, 2 * beats, 2 * beats + 1} - {0, beats}):
            for label in (None, 1, -1):
                yield replace(self._pattern(self.inputs(), None), label=label, beats=count)
                yield self._pattern(self.inputs(), label)

    def setting_bits(self) -> Operations:
        """Each bit of each setting alone, on patterns that come right behind an update."""
        top = (1 << self._geometry.level_bits) - 1
        levels = [1 << bit for bit in range(self._geometry.level_bits)]
        updating = Settings(rule=Rule.INCREMENT, dead_zone=top - 1, target=top, shift=0)
        probes = [
            *(Settings(rule=Rule.LMS, dead_zone=0, target=top, shift=1 << bit) for bit in range(6)),
            *(Settings(rule=Rule.LMS, dead_zone=0, target=level, shift=0) for level in levels),
            *(replace(updating, rule=Rule.GATED, dead_zone=d) for d in levels if d < top),
        ]
        for probe in probes:
            for settings in (updating, probe, probe):
                self._model.settings = settings
                yield self._pattern(self.inputs(), self._rng.choice([1, -1]))

    def random_pattern(self) -> Pattern:
        if self._setting_ports and self._rng.random() < 0.4:
            self._model.settings = self._settings()
        return self._pattern(self.inputs(), self._rng.choice([None, 1, -1]))

    def random_access(self) -> Access:
        rng, geometry = self._rng, self._geometry
        span = 1 << geometry.index_bits if rng.random() < 0.2 else geometry.weight_count
        index = rng.randrange(span)
        return self._write(index, self._weight()) if rng.random() < 0.6 else Access(index)

    def random(self, patterns: int, *, accesses: float = 0.3) -> Operations:
        """`accesses` is the chance of an access between two patterns."""
        rng, beats = self._rng, self._geometry.beats
        for _ in range(patterns):
            if rng.random() < accesses:
                yield self.random_access()
            if rng.random() < accesses / 2:
                settings = self._model.settings
                aims = [*corners.step_margins(settings), *corners.edge_sums(settings).values()]
                near = [aim for aim in aims if abs(aim) <= 8 * self._high]
                yield from self._aimed(rng.choice(near), rng.choice([None, 1, -1]))
            elif beats > 1 and rng.random() < 0.05:
                count = rng.choice([rng.randrange(1, beats), beats + rng.randint(1, 3)])
                yield replace(self._pattern(self.inputs(), None), label=1, beats=count)
            else:
                yield self.random_pattern()

    def _each_rule(self) -> Iterator[Settings]:
        own = self._element.settings
        for rule in Rule if self._setting_ports else [own.rule]:
            self._model.settings = replace(own, rule=rule)
            yield self._model.settings

    def _whole_errors(self) -> Iterator[Settings]:
        """Settings under which a step, up or down, can be longer than the range of a weight."""
        for target in (1, (1 << self._geometry.level_bits) - 1) if self._setting_ports else ():
            self._model.settings = Settings(rule=Rule.LMS, dead_zone=0, target=target, shift=0)
            yield self._model.settings

    def _settings(self) -> Settings:
        rng, geometry = self._rng, self._geometry
        bits = min(geometry.level_bits, rng.choice([2, geometry.weight_bits, geometry.level_bits]))
        target = rng.randrange(1, 1 << bits)
        shifts = [rng.randrange(3), rng.randrange(min(geometry.delta_bits, 60)), rng.randint(0, 60)]
        return Settings(
            rule=rng.choice(list(Rule)),
            dead_zone=rng.choice([0, target - 1, rng.randrange(target), rng.randrange(target)]),
            target=target,
            shift=rng.choices(shifts, [2, 3, 1])[0],
        )

    def _weight(self) -> int:
        low, high = self._low, self._high
        anywhere = [self._rng.randint(low, high) for _ in range(4)]
        return self._rng.choice([low, high, low + 1, high - 1, 0, -1, *anywhere])

    def _write(self, index: int, value: int) -> Access:
        self._model.access(index, value)
        return Access(index, value)

    def _fill(self, threshold: int, others: int) -> Operations:
        for index, weight in enumerate(self._model.weights):
            if weight != (wanted := others if index else threshold):
                yield self._write(index, wanted)

    def _pattern(self, x: list[int], label: int | None) -> Pattern:
        self._model.step(x, label)
        return Pattern(x, label, self._model.settings if self._setting_ports else None)

    def _terms(self, x: list[int]) -> list[int]:
        terms: list[int] = self._model.terms(np.array([x], np.int8))[0].tolist()
        return terms

    def _pushing(self, index: int, outward: int, settings: Settings) -> Operations:
        x = self.inputs()
        label = outward * self._terms(x)[index]
        yield from self._aimed(corners.updating_margin(settings), label, x, spared=index)

    def _aimed(
        self, margin: int, label: int | None, x: list[int] | None = None, spared: int | None = None
    ) -> Operations:
        """Writes that give a pattern this margin, and then the pattern. Nothing if out of reach."""
        if abs(margin) > corners.reach(self._geometry):
            return
        x = x or self.inputs()
        z, weights = [term * (label or 1) for term in self._terms(x)], self._model.weights
        gap = margin - sum(sign * weight for sign, weight in zip(z, weights, strict=True))
        for index in self._rng.sample(range(len(z)), len(z)):
            moved = min(max(weights[index] + gap * z[index], self._low), self._high)
            if index != spared and moved != weights[index]:
                gap -= (moved - weights[index]) * z[index]
                yield self._write(index, moved)
        yield self._pattern(x, label)
