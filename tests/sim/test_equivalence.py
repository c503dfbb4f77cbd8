"""The RTL against the golden model and the timing model."""

from dataclasses import replace

import numpy as np
import pytest

from adaline_model.element import Element
from adaline_model.golden import Score
from adaline_model.parameters import Geometry, Settings
from adaline_sim.bench import open_bench
from adaline_sim.circuits.element import ElementCircuit
from adaline_sim.traffic import Pattern, Traffic
from tests.sim.random_traffic import (
    delayed,
    random_geometry,
    random_set,
    random_settings,
    random_traffic,
    random_weights,
)
from tests.support import KNOWN_ANSWERS, case, described


@pytest.mark.parametrize("lanes", [0, 1])
@pytest.mark.parametrize("known", KNOWN_ANSWERS["steps"], ids=lambda known: known["why"])
def test_known_steps(known, lanes):
    geometry, settings = described(len(known["pattern"]), known["parameters"], lanes=lanes)
    with open_bench(geometry, settings, "python") as bench:
        bench.load_weights(known["weights"])
        answers = bench.run(Traffic(patterns=[Pattern(known["pattern"], known["label"])]))
        assert answers.steps == [(known["sum"], known["verdict"], known["delta"])]
        assert list(bench.read_weights()) == known["weights_after"]
        bench.scoreboard.assert_clean()


@pytest.mark.parametrize("known", KNOWN_ANSWERS["runs"], ids=lambda known: known["file"])
def test_known_runs(known):
    patterns = case(known["file"])
    geometry, settings = described(patterns.inputs, known["parameters"])
    with open_bench(geometry, settings, cycles=len(patterns) * known["epochs"]) as bench:
        trained = bench.train(patterns, known["epoch_limit"])
        score = Score.of(bench.recognise(patterns.x)["verdict"], patterns.labels)
        assert (trained.completed, trained.updates) == (known["epochs"], known["updates"])
        assert list(bench.read_weights()) == known["weights"]
        assert score == Score(known["right"], known["wrong"], known["unidentified"])
        bench.scoreboard.assert_clean()


def exercise(seed, engine, rounds=1, *, delay=False):
    rng = np.random.default_rng(seed)
    geometry = delayed(rng, random_geometry(rng)) if delay else random_geometry(rng)
    settings = random_settings(rng, geometry)
    built_in = seed % 3 == 0
    weights = random_weights(rng, geometry) if rng.random() < 0.6 else None
    geometry = replace(geometry, answers_by_sign=seed % 2 == 0)
    element = Element(geometry=geometry, settings=settings, weights=weights)
    with open_bench(ElementCircuit(element, setting_ports=not built_in), None, engine) as bench:
        for _ in range(rounds):
            traffic = {"with_settings": not built_in}
            bench.run(random_traffic(rng, geometry, **traffic))
            patterns = random_set(rng, geometry.inputs, int(rng.integers(1, 9)))
            bench.train(patterns, 3)
            bench.run(random_traffic(rng, geometry, patterns=4, **traffic))
            bench.train(patterns, 1)
            bench.recognise(patterns.x)
            bench.read_weights()
            bench.run(random_traffic(rng, geometry, cycle_limit=int(rng.integers(40)), **traffic))
            bench.reset()
            bench.run(random_traffic(rng, geometry, patterns=4, **traffic))
            bench.read_weights()
            assert bench.scoreboard.comparisons > 200, geometry
            assert not bench.scoreboard.earliest, geometry


@pytest.mark.parametrize("seed", range(60))
def test_random_cores_under_random_traffic(seed):
    exercise(seed, "python")


@pytest.mark.parametrize("seed", range(20))
def test_random_delayed_cores_under_random_traffic(seed):
    exercise(seed, "python", delay=True)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(100, 124))
def test_random_cores_at_length_in_the_compiled_engine(seed):
    exercise(seed, "compiled", rounds=100, delay=seed % 4 == 0)


@pytest.mark.parametrize("weight_bits", range(2, 49))
def test_every_width_saturates_and_sums_its_extremes(weight_bits):
    geometry = Geometry(inputs=3, weight_bits=weight_bits, lanes=2 + weight_bits % 2)
    low, high = -(2 ** (weight_bits - 1)), 2 ** (weight_bits - 1) - 1
    settings = Settings(rule="lms", dead_zone=0, target=2**60 - 1, shift=0)
    with open_bench(geometry, settings, "python") as bench:
        steps = [Pattern([1, 1, 1], -1), Pattern([1, 1, 1]), Pattern([-1, -1, -1], -1)]
        answers = bench.run(Traffic(patterns=steps))
        assert [step.sum for step in answers.steps] == [0, 4 * low, -2 * low]
        assert bench.read_weights() == (low, high, high, high)
        bench.scoreboard.assert_clean()
