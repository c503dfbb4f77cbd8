"""The fixed FIR and the constant element on samples, against the frozen learner's model."""

import random

import numpy as np
import pytest

from adaline_hdl.cores.constant.combiner import ConstantCombiner
from adaline_model.combiner.constant import Digits, coefficients
from adaline_model.combiner.golden import CombinerModel
from adaline_model.combiner.parameters import CombinerGeometry, CombinerSettings
from adaline_model.combiner.timing import constant_pace
from adaline_model.parameters import weight_range
from adaline_sim.bench import open_bench
from adaline_sim.circuits.combiner import CombinerCircuit
from adaline_sim.engines.choice import open_engine
from adaline_sim.engines.transactions import Exchange
from adaline_sim.traffic import Traffic
from tests.model.combiner.equalisers import random_equaliser


def random_geometry(rng, tapped):
    input_bits, coefficient_bits = rng.choice([2, 3, 7, 12, 16]), rng.choice([2, 5, 11])
    return CombinerGeometry(
        inputs=rng.choice([1, 2, 7, 13] if tapped else [1, 2, 3]),
        tapped=tapped,
        quadratic=not tapped and rng.random() < 0.4,
        input_bits=input_bits,
        input_point=0 if tapped else rng.randrange(input_bits),
        output_bits=rng.choice([3, input_bits, input_bits + coefficient_bits + 8]),
        weight_bits=coefficient_bits + 3,
        coefficient_bits=coefficient_bits,
        point=rng.choice([1, 3, coefficient_bits + 2, coefficient_bits + 5]),
        step_bits=4,
        step_point=0,
        lanes=rng.choice([1, 2, 4, 99]),
        input_delay=rng.choice([0, 1, 6]) if tapped else 0,
    )


@pytest.mark.parametrize("seed", range(24))
def test_any_widths_give_the_frozen_learners_outputs_at_the_stated_pace(seed):
    rng = random.Random(seed)
    geometry = random_geometry(rng, tapped=seed % 2 == 0)
    low, high = weight_range(geometry.weight_bits)
    weights = [rng.choice([low, high, 0, rng.randint(low, high)]) for _ in range(geometry.terms)]
    settings = CombinerSettings(rule="lms", shift=0, reject_band=rng.randrange(2))
    digits = Digits.of(geometry, rng.choice([None, 0, 5]))
    gates = ConstantCombiner(
        geometry, coefficients(geometry, weights), digits, reject_band=settings.reject_band
    )
    ends, shape = weight_range(geometry.input_bits), (16, geometry.beat_inputs)
    numbers = np.random.default_rng(seed)
    x = np.vstack([numbers.choice(ends, shape), numbers.integers(*ends, shape)])
    wanted = CombinerModel(geometry, settings, weights).follow(np.c_[x, 0 * x[:, 0]], None)

    with open_engine(gates, "python") as engine:
        fields = {f"x.{place}": column for place, column in enumerate(x.T)}
        offers = {"i": engine.ports["i"].pack(len(x), fields)}
        gaps = {name: np.append(numbers.random(16) < 0.5, False) for name in "io"}
        for stalls in (gaps, {}):
            engine.reset()
            exchange = Exchange(offers=offers, expects={"o": len(x)}, stalls=stalls)
            streams = engine.exchange(exchange).streams
            for name in ("output", "verdict"):
                seen = engine.ports["o"].read(streams["o"].payloads, name)
                assert seen.tolist() == getattr(wanted, name).tolist()
    assert set(np.diff(streams["i"].taken)) == {digits.count}
    assert digits.count <= geometry.folds
    assert set(streams["o"].appeared - streams["i"].taken) == {constant_pace(digits).latency}


@pytest.mark.parametrize("seed", range(14))
@pytest.mark.parametrize("feedback_taps", [0, 3])
def test_a_constant_equaliser_does_too(seed, feedback_taps):
    learner = CombinerCircuit(random_equaliser(seed, feedback_taps=feedback_taps))
    circuit = learner.variants.constant()
    patterns = list(circuit.exercises.stimulus(random.Random(seed)).random(24))
    stalls = (
        {"o": np.append(np.random.default_rng(seed).random(40) < 0.7, False)} if seed % 2 else {}
    )
    with open_bench(circuit, None, "python") as bench:
        assert len(bench.run(Traffic(patterns=patterns, stalls=stalls)).steps) == len(patterns)
    bench.scoreboard.assert_clean()
