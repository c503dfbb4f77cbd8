"""Directed and constrained-random operations. A model of its own lets it aim at exact sums."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from adaline_model.element import Element
from adaline_model.golden import GoldenModel, step_sizes
from adaline_model.parameters import Rule, Settings, weight_range
from adaline_model.patterns import Integers
from adaline_sim.circuits import corners, trial
from adaline_sim.circuits.exercises import RANDOM_LENGTH, Directed, Exercises, Operations
from adaline_sim.traffic import Access, Pattern

# Where no weight can be written: patterns looked at for each one sent, and steps to reach an aim.
_CANDIDATES, _DETOURS = 64, 12


class Stimulus(Exercises):
    """Aims hold if the operations take effect in the order made, from a reset.

    `lacks` is what the design does without, as in a port map's `Wiring`.
    """

    def __init__(
        self,
        element: Element,
        rng: random.Random,
        *,
        setting_ports: bool,
        lacks: frozenset[str] = frozenset(),
    ) -> None:
        super().__init__(rng)
        self._element, self._setting_ports, self._lacks = element, setting_ports, lacks
        self.updates = 0
        self._geometry = geometry = element.geometry
        self._low, self._high = weight_range(geometry.weight_bits)
        self.model = GoldenModel(geometry, element.settings, element.weights)

    def directed(self, length: int = RANDOM_LENGTH) -> Directed:
        writes, trains = "weights" not in self._lacks, "i.label" not in self._lacks
        frames = self._geometry.beats > 1 and corners.can_misframe(self._lacks)
        training = partial(trial.training, self)
        tests: dict[str, tuple[bool, Callable[[], Operations]]] = {
            "initial_weights": (True, partial(self.read_back, self._geometry.weight_count)),
            "dead_zone_edges": (True, self.dead_zone_edges),
            "step_rounding": (trains, self.step_rounding),
            "saturation": (trains, self.saturation if writes else partial(self.growth, 8 * length)),
            "weight_access": (writes, self.weight_access),
            "extreme_sums": (writes, self.extreme_sums),
            "framing": (frames, self.framing),
            "late_updates": (trains and self._geometry.delay > 0, self.late_updates),
            "setting_bits": (self._setting_ports, self.setting_bits),
            "training_separable": (trains, partial(training, length, separable=True)),
            "training_not_separable": (trains, partial(training, length // 8, separable=False)),
        }
        return {name: test for name, (applies, test) in tests.items() if applies}

    def inputs(self) -> list[int]:
        bits = self.rng.getrandbits(self._geometry.inputs)
        return [2 * (bits >> place & 1) - 1 for place in range(self._geometry.inputs)]

    def indices(self, most: int) -> list[int]:
        """Every weight's index, or if there are too many, those at the ends and a sample."""
        count, lanes = self._geometry.weight_count, self._geometry.lanes
        if count <= most:
            return list(range(count))
        ends = {0, 1, lanes, min(lanes + 1, count - 1), count - 1}
        return sorted({*ends, *self.rng.sample(range(count), max(0, most - len(ends)))})

    def read_back(self, most: int = 32) -> Operations:
        yield from map(self._read, self.indices(most))
        for _ in range(2):
            yield self.pattern(self.inputs(), None)

    def dead_zone_edges(self) -> Operations:
        for settings in self._each_rule():
            for total in corners.edge_sums(self._geometry, settings).values():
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
                        yield self._read(index)

    def growth(self, steps: int) -> Operations:
        """Training that drives the weights outwards, for as far as training can."""
        for settings in self._each_rule():
            for _ in range(steps):
                x, sums = self._candidates()
                margins = np.concatenate([sums, -sums])
                delta = step_sizes(margins, settings).astype(float)
                # What an update adds to the squared length of the weights.
                gain = delta * (2 * margins + delta * self._geometry.weight_count)
                best = int(np.where(delta, gain, -np.inf).argmax())
                yield self.pattern(x[best % len(x)], 1 if best < len(x) else -1)

    def extreme_sums(self) -> Operations:
        """The largest sums, errors and steps there are."""
        ones = [1] * self._geometry.inputs
        opposite = [-sign for sign in ones]
        for _ in chain(self._each_rule(), self._whole_errors()):
            for weight, x in ((self._low, ones), (self._high, ones), (self._low, opposite)):
                for label in (1, -1):
                    yield from self._fill(weight if x is ones else self._high, weight)
                    yield self.pattern(x, label)
                    yield from map(self._read, self.indices(4))

    def weight_access(self, most: int = 256) -> Operations:
        """Writes that must change one weight and no other, or past the last weight none."""
        count, limit = self._geometry.weight_count, 1 << self._geometry.index_bits
        beyond = sorted({count, (count + limit) // 2, limit - 1} & set(range(count, limit)))
        indices = self.indices(most) + beyond
        values = [self.rng.randint(self._low, self._high) for _ in indices]
        for written in (values, [~value for value in values]):
            yield from map(self._write, indices, written)
            yield from map(self._read, indices)
            yield self.pattern(self.inputs(), None)

    def framing(self) -> Operations:
        """Patterns that end early or late, each followed by one that does not."""
        beats = self._geometry.beats
        yield from (self._write(index, self._weight()) for index in self.indices(8))
        for count in sorted({1, beats - 1, beats + 1, 2 * beats, 2 * beats + 1} - {0, beats}):
            for label in (None, 1, -1):
                yield self._misframed(label, count)
                yield self.pattern(self.inputs(), label)

    def late_updates(self) -> Operations:
        """An update, the same pattern until it has seen that, and a line full of updates."""
        for settings in self._each_rule():
            x, length = self.inputs(), self._geometry.delay + 2
            yield from self._aimed(corners.updating_margin(settings), 1, x)
            yield from (self.pattern(x, None) for _ in range(length))
            for _ in range(2 * length):
                x = self.inputs()
                yield self.pattern(x, -1 if self.model.sums([x])[0] > 0 else 1)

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
            # A wrong answer makes the largest error, which the most bits of a setting act on.
            for settings, side in ((updating, -1), (probe, -1), (probe, self.rng.choice([1, -1]))):
                self.model.settings, x = settings, self.inputs()
                yield self.pattern(x, side if self.model.sums([x])[0] >= 0 else -side)

    def random_pattern(self) -> Pattern:
        if self._setting_ports and self.rng.random() < 0.4:
            self.model.settings = self._settings()
        return self.pattern(self.inputs(), self.rng.choice([None, 1, -1]))

    def random_access(self) -> Access:
        rng, geometry = self.rng, self._geometry
        span = 1 << geometry.index_bits if rng.random() < 0.2 else geometry.weight_count
        index = rng.randrange(span)
        return self._write(index, self._weight()) if rng.random() < 0.6 else self._read(index)

    def random(self, patterns: int, *, accesses: float = 0.3) -> Operations:
        rng, beats = self.rng, self._geometry.beats
        for _ in range(patterns):
            if rng.random() < accesses:
                yield self.random_access()
            if rng.random() < accesses / 2:
                settings = self.model.settings
                edges = corners.edge_sums(self._geometry, settings)
                aims = [*corners.step_margins(settings), *edges.values()]
                near = [aim for aim in aims if abs(aim) <= 8 * self._high]
                yield from self._aimed(rng.choice(near), rng.choice([None, 1, -1]))
            elif beats > 1 and rng.random() < 0.05:
                count = rng.choice([rng.randrange(1, beats), beats + rng.randint(1, 3)])
                yield self._misframed(1, count)
            else:
                yield self.random_pattern()

    def pattern(self, x: list[int], label: int | None) -> Pattern:
        if "i.label" in self._lacks:
            label = None
        elif "i.train" in self._lacks:
            label = label or 1
        self.updates += self.model.step(x, label).delta != 0
        return Pattern(x, label, self.model.settings if self._setting_ports else None)

    def aim(self, x: list[int], total: int, spared: int | None = None) -> Operations:
        """Writes that give `x` this sum, or come as near as they can."""
        terms, weights = self._terms(x), self.model.weights
        if self.model.seen != weights:
            yield self._read(0)
        gap = total - sum(term * weight for term, weight in zip(terms, weights, strict=True))
        for index in self.rng.sample(range(len(terms)), len(terms)):
            moved = min(max(weights[index] + gap * terms[index], self._low), self._high)
            if index != spared and moved != weights[index]:
                gap -= (moved - weights[index]) * terms[index]
                yield self._write(index, moved)

    def _each_rule(self) -> Iterator[Settings]:
        own = self._element.settings
        for rule in Rule if self._setting_ports else [own.rule]:
            self.model.settings = replace(own, rule=rule)
            yield self.model.settings

    def _whole_errors(self) -> Iterator[Settings]:
        """Settings under which a step, up or down, can be longer than the range of a weight."""
        for target in (1, (1 << self._geometry.level_bits) - 1) if self._setting_ports else ():
            self.model.settings = Settings(rule=Rule.LMS, dead_zone=0, target=target, shift=0)
            yield self.model.settings

    def _settings(self) -> Settings:
        rng, geometry = self.rng, self._geometry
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
        anywhere = [self.rng.randint(low, high) for _ in range(4)]
        return self.rng.choice([low, high, low + 1, high - 1, 0, -1, *anywhere])

    def _read(self, index: int) -> Access:
        if "access" not in self._lacks:
            self.model.access(index)
        return Access(index)

    def _write(self, index: int, value: int) -> Access:
        if "weights" not in self._lacks:
            self.model.access(index, value)
        return Access(index, value)

    def _fill(self, threshold: int, others: int) -> Operations:
        for index, weight in enumerate(self.model.weights):
            if weight != (wanted := others if index else threshold):
                yield self._write(index, wanted)

    def _misframed(self, label: int | None, beats: int) -> Pattern:
        settings = self.model.settings if self._setting_ports else None
        return Pattern(self.inputs(), label, settings, beats)

    def _terms(self, x: list[int]) -> list[int]:
        terms: list[int] = self.model.terms(np.array([x], np.int8))[0].tolist()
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
        total = margin * (label or 1)
        if "weights" in self._lacks:
            yield from self._steered(total, label)
        else:
            x = x or self.inputs()
            yield from self.aim(x, total, spared)
            yield self.pattern(x, label)

    def _steered(self, total: int, label: int | None) -> Operations:
        """Train at random until some pattern has this sum, and then that pattern."""
        for _ in range(_DETOURS):
            x, sums = self._candidates()
            if len(found := (sums == total).nonzero()[0]):
                yield self.pattern(x[found[0]], label)
                return
            yield self.pattern(x[0], self.rng.choice([1, -1]))

    def _candidates(self) -> tuple[list[list[int]], Integers]:
        x = [self.inputs() for _ in range(_CANDIDATES)]
        return x, self.model.sums(x)
