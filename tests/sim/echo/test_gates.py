"""Two paths: the RTL against its model, in values and cycles."""

import numpy as np
import pytest

from adaline_sim import Access, Pattern, Traffic, open_bench
from adaline_sim.circuits.combiner import CombinerCircuit
from tests.model.combiner.cancellers import conversation, random_canceller

QUICK = [*((seed, None) for seed in range(5)), (0, 0), (1, 1), (3, 9), (6, 17)]
LONG = [*((seed, None) for seed in range(5, 24)), *((138 + delay, delay) for delay in range(20))]


@pytest.mark.parametrize(
    ("seed", "delay"), [*QUICK, *(pytest.param(*case, marks=pytest.mark.long) for case in LONG)]
)
def test_two_paths_follow_their_model_under_stalls_and_reset(seed, delay):
    combiner, rng = random_canceller(seed, delay), np.random.default_rng(seed)
    x, labels = conversation(combiner, rng, 160)
    patterns = [
        Pattern(row, int(label) or None) for row, label in zip(x.tolist(), labels, strict=True)
    ]
    places = rng.integers(0, 2**combiner.geometry.index_bits, 8).tolist()
    accesses = [Access(at, None if turn % 3 else -3) for turn, at in enumerate(places)]
    chances = dict(i=0.3, o=0.4, access=0.97, reply=0.3)
    stalls = {name: np.append(rng.random(90) < chance, False) for name, chance in chances.items()}
    with open_bench(CombinerCircuit(combiner, seed % 4 == 3), None, "python") as bench:
        bench.present(x[:90], np.ones(90, int))
        learned = bench.model.foreground.copy()
        bench.run(Traffic(patterns=patterns[90:], accesses=accesses, stalls=stalls))
        bench.read_weights()
        bench.run(Traffic(patterns=patterns[:3], cycle_limit=20 + seed))
        bench.reset()
        assert bench.read_weights() == combiner.weights
        first = bench.model.foreground.copy()
        bench.present(x[:6], np.ones(6, int))
    bench.scoreboard.assert_clean()
    assert (learned != first).any()
