"""The combiner's RTL against its model, in values and in cycles."""

import random
import re

import numpy as np
import pytest

from adaline_hdl.blocks import sample_adaptation_unit as adaptation_unit
from adaline_model.choices import Choices
from adaline_model.sizing.filters.untrained import untrained_filter
from adaline_sim import Access, Pattern, Traffic, open_bench
from adaline_sim.circuits.combiner import CombinerCircuit
from tests.model.combiner.designs import random_combiner
from tests.support import adaline, adaline_json


def exercised(circuit, seed=0, count=40):
    rng, operations = np.random.default_rng(seed), list(circuit.exercises.operations())
    patterns = random.Random(seed).sample([o for o in operations if isinstance(o, Pattern)], count)
    accesses = random.Random(seed).sample([o for o in operations if isinstance(o, Access)], 8)
    chances = dict(i=0.3, o=0.4, access=0.9, reply=0.3)
    stalls = {name: np.append(rng.random(60) < chance, False) for name, chance in chances.items()}
    x = np.array([pattern.x for pattern in patterns])
    with open_bench(circuit, None, "python") as bench:
        steps = bench.present(x[:20], np.ones(20, int))["delta"]
        bench.run(Traffic(patterns=patterns, accesses=accesses, stalls=stalls))
        bench.run(Traffic(patterns=patterns[:3], cycle_limit=9))
        bench.reset()
        bench.present(x[-8:], np.ones(8, int))
        bench.recognise(x[:4])
        bench.read_weights()
    return bench.scoreboard, steps


@pytest.mark.parametrize(
    "seed", [*range(15), *(pytest.param(seed, marks=pytest.mark.long) for seed in range(15, 120))]
)
def test_any_combiner_follows_its_model_under_stalls_and_reset(seed):
    board, _ = exercised(CombinerCircuit(random_combiner(seed), seed % 4 == 3), seed)
    board.assert_clean()


@pytest.mark.parametrize("taps", [1, 2, 3])
def test_every_delay_gives_the_models_values_at_a_sample_a_clock(taps):
    x = np.random.default_rng(taps).integers(-8, 8, (30, 2))
    for delay in range(1, 17):
        choices = Choices(taps=taps, input_bits=4, delay=delay, rule="lms", shift=3)
        with open_bench(CombinerCircuit(untrained_filter(choices)), None, "python") as bench:
            assert bench.present(x, np.ones(len(x), int))["delta"].any()
            bench.read_weights()
        assert not bench.scoreboard.mismatches, delay


def test_an_output_that_wraps_is_caught(monkeypatch):
    circuit = CombinerCircuit(untrained_filter(Choices(taps=3, input_bits=6)))
    board, steps = exercised(circuit)
    assert not board.mismatches
    assert steps.any()
    monkeypatch.setattr(adaptation_unit, "saturated", lambda value, bits: value[:bits].as_signed())
    assert exercised(circuit)[0].mismatches


@pytest.mark.parametrize(
    ("choices", "count"),
    [
        (dict(lanes=1), 1),
        (dict(lanes=4), 4),
        (dict(delay=13), 17),
        (dict(delay=13, rule="sign-data"), 8),
        (dict(input_bits=2, lanes=8), 0),
        (dict(input_bits=2, lanes=2, learning_rate=0.1), 0),
    ],
)
def test_the_number_of_multipliers(choices, count):
    verilog = CombinerCircuit(untrained_filter(Choices(taps=8, **choices))).verilog()
    assert len(re.findall(r"[\w)}\]]\s+\*\s+[$\w({]", re.sub(r"\(\*.*?\*\)", "", verilog))) == count


@pytest.mark.parametrize(
    "options",
    [
        pytest.param("--taps 3 --lanes 2 --input-bits 5 --setting-ports", marks=pytest.mark.long),
        "--taps 2 --delay 4 --input-bits 5",
    ],
)
def test_the_exported_verilog_passes_the_benches(options):
    result = adaline_json("verify", *options.split(), "--patterns", 6)
    assert result["passed"] > 5
    assert not result["failed"]


def test_options_of_the_other_kind_are_refused(tmp_path):
    for options, message in {
        "--inputs 4 --input-bits 8": "multi-bit samples",
        "--inputs 4 --rule nlms": "--rule nlms is for",
        "--taps 4 --rule gated": "learns classes",
        "--taps 8 --lanes 2 --delay 3": "a lane for each weight",
        "--taps 4097": "4,096",
        "--taps 4 --stages 2": "--stages has no meaning",
    }.items():
        assert message in adaline("export", *options.split(), "--out", tmp_path, status=2).output
