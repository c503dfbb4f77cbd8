"""Tables of weight vectors: values and cycles in the RTL, and the commands that take them."""

from dataclasses import replace

import numpy as np
import pytest

from adaline_sim import Access, Pattern, Traffic, load_circuit, open_bench
from tests.hdl.export.verilog_tools import icarus, lint
from tests.sim.networks.samples import table_of
from tests.support import CASES, adaline, adaline_json

TABLES = {
    "whole": table_of(3, "increment", answers_by_sign=True),
    "pipelined": table_of(4, "lms", stages=3),
    "folded": table_of(5, lanes=2, stages=1),
    "serial": table_of(2, inputs=2, lanes=1),
    "quadratic": table_of(3, inputs=3, quadratic=True),
    "delayed": table_of(3, "lms", stages=2, delay=4),
    "delayed by one": table_of(4, "increment", answers_by_sign=True, delay=1),
    "delayed quadratic": table_of(2, inputs=3, quadratic=True, delay=2),
}


@pytest.mark.parametrize("name", TABLES)
def test_values_and_cycles_hold_with_and_without_stalls(name):
    circuit, random = TABLES[name], np.random.default_rng(1)
    operations = list(circuit.exercises.operations())[190:290]
    patterns = [each for each in operations if isinstance(each, Pattern)]
    accesses = [each for each in operations if isinstance(each, Access)]
    stalls = {stream: random.random(37) < 0.4 for stream in ("i", "o", "access", "reply")}
    with open_bench(circuit, None, "python") as bench:
        steps = bench.run(Traffic(patterns=patterns[:30])).steps
        bench.run(Traffic(patterns=patterns[30:], accesses=accesses, stalls=stalls))
        assert bench.read_weights() != circuit.weights
        bench.run(Traffic(patterns=patterns, cycle_limit=23))
        bench.reset()
        assert bench.read_weights() == circuit.weights
    bench.scoreboard.assert_clean()
    assert [step.tag for step in steps] == [pattern.tag for pattern in patterns[:30]]


def test_a_pattern_sees_the_updates_of_its_own_entry_alone():
    circuit, x = table_of(3, "increment").variants.zeroed(), [1, -1, 1, 1, -1]
    sent = [(None, 1), (1, 1), (None, 1), (None, 0), (-1, 2), (-1, 1), (None, 1), (None, 2), (1, 3)]
    patterns = [Pattern(x, label, entry=entry, tag=n) for n, (label, entry) in enumerate(sent)]
    with open_bench(circuit, None, "python") as bench:
        steps = bench.run(Traffic(patterns=patterns)).steps
    bench.scoreboard.assert_clean()
    assert [step.sum for step in steps] == [0, 0, 6, 0, 0, 6, 0, -6, 0]
    assert [step.tag for step in steps] == list(range(9))


def test_recognition_takes_a_pattern_in_every_clock():
    circuit = TABLES["pipelined"]
    patterns = [Pattern([1, -1, 1, 1, -1], entry=n % 4) for n in range(20)]
    with open_bench(circuit, None, "python") as bench:
        bench.run(Traffic(patterns=patterns))
    assert bench.cycles == circuit.pace.reset_cycles + 20 + circuit.pace.latency


def test_with_a_delay_training_takes_a_pattern_in_every_clock_and_counts_those_of_all_entries():
    circuit, x = table_of(3, "increment", delay=2).variants.zeroed(), [1, -1, 1, 1, -1]
    sent = [(1, 1), (-1, 0), (None, 1), (None, 1), (None, 0), (1, 2), (1, 3), (1, 3), (None, 2)]
    patterns = [Pattern(x, label, entry=entry) for label, entry in sent]
    with open_bench(circuit, None, "python") as bench:
        steps = bench.run(Traffic(patterns=patterns)).steps
    bench.scoreboard.assert_clean()
    assert [step.sum for step in steps] == [0, 0, 0, 6, -6, 0, 0, 0, 6]
    assert bench.cycles == circuit.pace.reset_cycles + len(sent) + circuit.pace.latency


def test_the_wrong_entry_is_caught():
    circuit = TABLES["whole"]
    with open_bench(circuit.with_weights(circuit.weights[::-1]), None, "python") as bench:
        bench.model = circuit.model()
        bench.run(Traffic(patterns=[Pattern([1] * 5, entry=1), Pattern([1] * 5, entry=2)]))
    assert "pattern 2: the sum" in str(bench.scoreboard.earliest[0])


def test_export_gives_each_entry_a_saved_elements_weights(tmp_path):
    saved = CASES / "version-1" / "element.json"
    made = adaline_json("export", saved, "--entries", 3, "--tag-bits", 12, "--out", tmp_path)
    assert made["weights"] == [list(load_circuit(saved).weights)] * 3
    assert icarus(tmp_path, "adaline.v", "adaline_tb.v").returncode == 0


@pytest.mark.parametrize("name", TABLES)
def test_the_verilog_is_clean(name, tmp_path):
    TABLES[name].export(tmp_path)
    lint(tmp_path, "adaline")


@pytest.mark.parametrize("name", ["folded", "delayed"])
def test_a_saved_table_opens_whole(name, tmp_path):
    table = replace(TABLES[name].table, tag_bits=3)
    assert load_circuit(table.save(tmp_path)).table == table


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--inputs 4 --entries 1", "--entries must be"),
        ("--inputs 4 --tag-bits 3", "needs --entries"),
        ("--inputs 4096 --entries 65536", "past the limit"),
        ("--inputs 4 --entries 4 --quadratic --lanes 2", "give --lanes 10"),
        ("--inputs 4096 --weight-bits 24 --entries 2 --delay 1", "in a word of RAM"),
        ("--taps 4 --input-delay 60000 --entries 64", "would hold back 3,840,000 samples"),
        ("--taps 65 --entries 65536", "past the limit"),
        ("xor --entries 4", "--entries has no meaning"),
    ],
)
def test_refusals(options, message, tmp_path):
    result = adaline("export", *options.split(), "--out", tmp_path, status=2)
    assert message in result.stderr
