"""Entries that take turns on any circuit: values and cycles in the RTL."""

import random
from itertools import islice

import numpy as np
import pytest

from adaline_sim import Access, Pattern, Traffic, open_bench
from tests.sim.benches import small, small_equalisers
from tests.sim.families import entries
from tests.sim.families.entries import in_turn

CIRCUITS = {
    **entries.KINDS,
    **entries.ON_A_BUS,
    "rows in turn": entries.SIZES["rows in turn"],
    "parallel rows": lambda: in_turn(small.row("lms", lanes=3), 2),
    "parallel, with a ring": lambda: in_turn(small.nlms_filter(lanes=3, lag=6, input_delay=1), 5),
    "parallel feedback": lambda: in_turn(small_equalisers.ring(lanes=6)),
    "parallel powers": lambda: in_turn(small_equalisers.references(lanes=8), 2),
    "blind": lambda: in_turn(small_equalisers.grid(lanes=2, delay=0)),
    "with ports": lambda: entries.KINDS["channels"]().variants.with_setting_ports(),
    "contests": lambda: in_turn(small.sample_bank(stages=3)).variants.with_setting_ports(),
}


def stalls_of(rng):
    return {stream: rng.random(37) < 0.4 for stream in ("i", "o", "access", "reply")}


@pytest.mark.parametrize("name", CIRCUITS)
def test_values_and_cycles_hold_with_and_without_stalls(name):
    circuit, rng = CIRCUITS[name](), np.random.default_rng(1)
    operations = list(islice(circuit.exercises.stimulus(random.Random(0)).random(40), 60))
    patterns = [each for each in operations if isinstance(each, Pattern)]
    accesses = [each for each in operations if isinstance(each, Access)]
    with open_bench(circuit, None, "python") as bench:
        steps = bench.run(Traffic(patterns=patterns[:12], accesses=accesses[:4])).steps
        bench.run(Traffic(patterns=patterns[12:], accesses=accesses[4:], stalls=stalls_of(rng)))
        bench.run(Traffic(patterns=patterns, cycle_limit=23))
        bench.reset()
        bench.run(Traffic(patterns=patterns[:6]))
    bench.scoreboard.assert_clean()
    assert [step.tag for step in steps] == [pattern.tag for pattern in patterns[:12]]
