"""Traffic that takes a combiner to its limits, and to the places where its rounding shows."""

import copy
import random
from collections.abc import Iterator
from dataclasses import replace

from adaline_model.combiner.combiner import Combiner
from adaline_model.combiner.golden import CombinerModel
from adaline_model.combiner.parameters import Towards
from adaline_model.combiner.timing import pace_of
from adaline_model.limits import MAX_SHIFT
from adaline_model.parameters import weight_range
from adaline_sim.traffic import Access, Operation, Pattern

_CYCLES = 6000
_MOST_ACCESSES = 32


def operations(
    combiner: Combiner, rng: random.Random, *, setting_ports: bool = False
) -> Iterator[Operation]:
    geometry, settings = combiner.geometry, combiner.settings
    model = CombinerModel(geometry, settings, combiner.weights)
    count = min(max(_CYCLES // (8 * pace_of(geometry).cycles_per_update), 4), 40)
    places = sorted(rng.sample(range(geometry.terms), min(geometry.terms, _MOST_ACCESSES)))
    places = sorted({0, *places, geometry.terms - 1})
    samples, outputs, weights = map(
        weight_range, (geometry.input_bits, geometry.output_bits, geometry.weight_bits)
    )

    def number(bits: int) -> int:
        """Of any length, since each bit of a shifter serves one size of number."""
        return rng.randint(*weight_range(rng.randint(1, bits)))

    def access(index: int, value: int | None = None) -> Access:
        model.access(index, value)
        return Access(index, value)

    def pattern(
        x: list[int], desired: int | None, towards: int | None = Towards.DESIRED
    ) -> Pattern:
        """With no `desired` response, one at an edge of the dead zone or a little way off."""
        if setting_ports and rng.random() < 0.3:
            shift = rng.choice(
                [rng.randint(0, MAX_SHIFT), max(settings.shift + rng.randint(-4, 0), 0)]
            )
            dead_zone = rng.choice([0, min(abs(number(geometry.output_bits)), outputs[1])])
            model.settings = replace(settings, shift=shift, dead_zone=dead_zone)
        if desired is None:
            output = int(copy.deepcopy(model).follow([[*x, 0]], None).output[0])
            edge = rng.choice([-1, 1]) * (model.settings.dead_zone + rng.randint(0, 1))
            off = edge if rng.random() < 0.3 else number(geometry.output_bits)
            desired = min(max(output + off, outputs[0]), outputs[1])
        model.follow([[*x, desired]], towards and [towards])
        return Pattern([*x, desired], towards, model.settings if setting_ports else None)

    def row(bits: int = geometry.input_bits) -> list[int]:
        return [number(bits) for _ in range(geometry.beat_inputs)]

    yield from map(access, places)
    yield from (pattern(row(), None) for _ in range(count))
    # Full scale, against weights at their limits and then with them.
    for sample, weight, desired in ((0, 0, 0), (0, 1, 1), (1, 1, 1), (1, 0, 0)):
        yield from (access(index, weights[weight]) for index in places)
        loud = [samples[sample]] * geometry.beat_inputs
        yield from (pattern(loud, outputs[desired]) for _ in range(min(count, geometry.inputs + 2)))
        yield access(rng.choice(places))
    # Weights at their limits whose products cancel, so that an error drives half of them further.
    yield from (access(index, weights[turn % 2]) for turn, index in enumerate(places))
    yield from (pattern(loud, outputs[turn // 2 % 2]) for turn in range(min(count, 8)))
    yield from map(access, places)
    # Silence, and then ever louder.
    yield from (access(index, number(geometry.weight_bits)) for index in places)
    silent = [0] * geometry.beat_inputs
    yield from (pattern(silent, None) for _ in range(min(count, geometry.inputs + 1)))
    for turn in range(3 * count):
        towards = rng.choice([None, Towards.VERDICT, *[Towards.DESIRED] * 4])
        yield pattern(row(1 + turn * geometry.input_bits // (3 * count)), None, towards)
        if rng.random() < 0.3:
            value = number(geometry.weight_bits) if rng.random() < 0.6 else None
            yield access(rng.randrange(1 << geometry.index_bits), value)
    yield from map(access, places)
