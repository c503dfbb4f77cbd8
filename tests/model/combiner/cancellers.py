"""Small filters of two paths with every parameter drawn at random, and conversations for them."""

import random
from dataclasses import replace

import numpy as np

from adaline_model.combiner.combiner import Combiner, Scale
from adaline_model.combiner.parameters import CombinerGeometry, CombinerSettings
from adaline_model.combiner.two_paths import TwoPathModel


def random_canceller(seed, delay=None):
    """With any `delay`, even 0, it has a lane for each weight."""
    rng = random.Random(seed)
    rule = ("nlms", "nlms", "lms", "sign-data")[seed % 4]
    taps, references, bits = rng.randint(2, 5), rng.choice([1, 1, 2]), rng.randint(5, 7)
    weight_bits, terms = rng.randint(9, 12), taps * references
    geometry = CombinerGeometry(
        inputs=taps,
        tapped=True,
        references=references,
        input_bits=bits,
        output_bits=bits + rng.randint(0, 2),
        weight_bits=weight_bits,
        coefficient_bits=weight_bits - rng.choice([0, 2, 3]),
        point=weight_bits - 2,
        step_bits=rng.randint(9, 12),
        step_point=rng.randint(3, 5),
        lanes=rng.randint(1, terms - 1),
        input_delay=rng.choice([0, 0, 2]),
        paths=2,
    )
    if delay is not None:
        geometry = replace(geometry, lanes=terms, delay=delay)
    energy = terms.bit_length() + (2 if rule != "sign-data" else 1) * (bits - 2) - 1
    settings = CombinerSettings(
        rule=rule,
        shift=(delay or 0).bit_length() // 2,
        floor=energy - 3 * (rule == "nlms"),
        dead_zone=rng.choice([0, 0, 1]),
        leak=rng.choice([0, 0, 6]),
        target=3,
        reject_band=rng.choice([0, 1]),
        probation=rng.choice([2, 3, 4, 7, 16]),
        clearance=seed % 4,
        follows=seed % 3 == 0,
    )
    return Combiner(
        geometry=geometry,
        settings=settings,
        weights=[rng.randint(-60, 60) * (seed % 2) for _ in range(terms)],
        input_scales=(Scale(1),) * references,
        output_scale=Scale(1),
    )


def conversation(combiner, rng, count):
    """An echo through the weights of the foreground or through others, with bursts of noise."""
    geometry, most = combiner.geometry, 2 ** (combiner.geometry.input_bits - 1)
    x = rng.integers(-most // 2, most // 2, (count, geometry.references))
    paths = rng.integers(-200, 200, (2, geometry.terms)) << geometry.weight_bits - 9
    silent = np.column_stack([x, np.zeros(count, int)])
    first, second = (
        TwoPathModel(geometry, combiner.settings, path // 4).follow(silent, None).output
        for path in paths
    )
    place = np.arange(count)
    near = rng.integers(-most, most, count) * (place % 50 > 43)
    desired = np.clip(np.where(place < 0.6 * count, first, second) + near, -most, most - 1)
    return np.column_stack([x, desired]), rng.choice([0, 2, *[1] * 28], count)
