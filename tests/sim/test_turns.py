"""Entries that take turns on any circuit: values and cycles in the RTL."""

import random
from itertools import chain, islice, pairwise

import numpy as np
import pytest

from adaline_model.combiner.parameters import Towards
from adaline_sim import Access, Choices, Pattern, Traffic, open_bench
from adaline_sim.circuits.build import Build
from tests.hdl.export.verilog_tools import icarus, lint
from tests.sim.benches import small, small_equalisers
from tests.sim.families import entries
from tests.sim.families.entries import in_turn
from tests.support import adaline, adaline_json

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


def test_each_channel_learns_its_own_path():
    circuit = Build(choices=Choices(taps=2, input_bits=8, shift=1), entries=2).circuit()
    x = np.random.default_rng(0).integers(-60, 60, 40).tolist()
    straight = [Pattern([now, now], Towards.DESIRED, entry=0) for now in x]
    late = [Pattern([now, -old], Towards.DESIRED, entry=1) for old, now in pairwise([0, *x])]
    reads = [Access(tap, entry=entry) for entry in (0, 1) for tap in (0, 1)]
    with open_bench(circuit, None, "python") as bench:
        bench.run(Traffic(patterns=[*chain(*zip(straight, late, strict=True))]))
        weights = bench.run(Traffic(accesses=reads)).replies
    bench.scoreboard.assert_clean()
    one = 2**circuit.inner.combiner.geometry.point
    assert np.array(weights) / one == pytest.approx([1, 0, 0, -1], abs=0.05)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    x = np.random.default_rng(0).normal(size=200) / 5
    np.save(folder / "x.npy", x)
    np.save(folder / "d.npy", np.convolve(x, [0.6, -0.3])[:200])
    signals = "--input", folder / "x.npy", "--desired", folder / "d.npy"
    adaline("filter", *signals, "--taps", 2, "--engine", "model", "--out", folder / "filter")
    adaline(
        "run", "iris", "--hidden", 2, "--epochs", 3, "--engine", "model", "--out", folder / "two"
    )
    return folder


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("filter", "--zero-weights --setting-ports"),
        ("filter", "--converter s12:0.0005"),
        ("two", "--raw iris --tag-bits 1"),
        ("two", "--zero-weights"),
    ],
)
def test_the_export_passes_its_bench(saved, kind, options, tmp_path):
    made = adaline_json("export", saved / kind, "--entries", 3, *options.split(), "--out", tmp_path)
    assert made["entries"] == 3
    assert "PASS" in icarus(tmp_path, "adaline.v", "adaline_tb.v").stdout
    lint(tmp_path, "adaline")


@pytest.mark.parametrize("options", ["--bus axi4-lite", "--bus wishbone --keep-streams"])
@pytest.mark.parametrize("kind", ["filter", "two"])
def test_on_a_bus_a_register_chooses_the_entry(saved, kind, options, tmp_path):
    adaline("export", saved / kind, "--entries", 3, *options.split(), "--out", tmp_path)
    assert "| ENTRY |" in (tmp_path / "adaline.md").read_text(encoding="utf-8")
    lint(tmp_path, "adaline")


@pytest.mark.parametrize(
    ("kind", "message"), [("filter", "only one line of samples"), ("two", "stay alike")]
)
def test_constant_weights_take_no_entries(saved, kind, message, tmp_path):
    command = "export", saved / kind, "--entries", 3, "--constant", "--out", tmp_path
    assert message in adaline(*command, status=2).stderr
