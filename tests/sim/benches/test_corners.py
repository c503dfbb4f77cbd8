"""Corners and the stimulus that reaches them, with the model in place of a simulator."""

import random
from dataclasses import replace

import numpy as np
import pytest

from adaline_model import Element, Geometry, Madaline
from adaline_model.choices import Choices
from adaline_model.layers.madaline import MadalineRule, Start
from adaline_model.networks.fixed_point import FixedPoint
from adaline_sim import run
from adaline_sim.benches.coverage import Coverage, Follower, corners_hit, rehearsal, stream_bins
from adaline_sim.circuits.bank import BankCircuit
from adaline_sim.circuits.bank.exercises import BankExercises
from adaline_sim.circuits.build import Build
from adaline_sim.circuits.choice import load_circuit
from adaline_sim.circuits.combiner import CombinerCircuit
from adaline_sim.circuits.element import ElementCircuit
from adaline_sim.circuits.exercises import Exercises
from adaline_sim.circuits.input_space import CodeSpace, InputSpace
from adaline_sim.circuits.madaline import MadalineCircuit
from adaline_sim.circuits.raw import RawCircuit
from adaline_sim.corners.notions import Span, clamp, comparison, rounding
from tests.hdl.fpga.circuits import learning, saved
from tests.model.combiner.designs import random_combiner
from tests.sim.benches.banks import bank_of
from tests.sim.benches.kinds import KINDS
from tests.sim.families import of_every_family
from tests.sim.random_traffic import random_geometry, random_settings, random_weights
from tests.support import adaline

long = pytest.mark.long


def untrained(inputs=None, entries=None, **choices):
    return Build(inputs=inputs, choices=Choices(**choices), entries=entries).circuit()


def aligned(**lengths):
    combiner = untrained(taps=4).combiner
    return CombinerCircuit(replace(combiner, geometry=replace(combiner.geometry, **lengths)))


def madaline(inputs, hidden, classes, bits, levels, lanes=0):
    return MadalineCircuit(
        Madaline(
            geometry=Geometry(inputs=inputs, weight_bits=bits, lanes=lanes),
            hidden=hidden,
            classes=classes,
            rule=MadalineRule(**dict(zip(("dead_zone", "window", "margin"), levels, strict=True))),
            start=Start(seed=1, hidden_size=1 << bits // 2 - 1, output_size=1),
            weights=(),
        )
    )


def on_samples(classes, inputs, bits, hidden=None):
    """As sizing makes it, after an epoch on noise."""
    rows = np.random.default_rng(0).normal(size=(80, inputs)), np.arange(80) % classes
    options = {"multiclass": True, "hidden": hidden, "epochs": 1, "engine": "model"}
    return run(rows, choices=Choices(input_bits=bits), **options).circuit


def within_reach(circuit):
    ruled_out = circuit.exercises.stimulus(random.Random(0)).ruled_out()
    return {corner.name for corner in Follower(circuit).corners if corner.is_possible} - ruled_out


def unreached(circuit, seed=1):
    """By the exported bench, or by the directed tests."""
    plain = corners_hit(circuit, [circuit.exercises.operations()])
    return within_reach(circuit) - (plain & rehearsal(circuit, frozenset(), seed, patterns=2))


SIZES = {
    "element": lambda: untrained(16),
    "pipelined element with ports": lambda: untrained(9, stages=3).variants.with_setting_ports(),
    "delayed element": lambda: untrained(9, delay=7),
    "folded element": lambda: untrained(300, rule="lms"),
    "quadratic element": lambda: untrained(6, quadratic=True, lanes=4),
    "bank of two": lambda: BankCircuit(bank_of(2, weight_bits=3)),
    "bank": lambda: BankCircuit(bank_of(5, inputs=20, lanes=8, weight_bits=40)),
    "table": lambda: untrained(20, entries=1000, lanes=4),
    "madaline": lambda: madaline(64, 21, 10, 14, (1148, 2296, 336), lanes=16),
    "madaline of two": lambda: madaline(3, 2, 2, 4, (0, 5, 0)),
    "bank on samples": lambda: on_samples(5, 9, 12),
    "bank on two samples": lambda: on_samples(2, 2, 4),
    "madaline on samples": lambda: on_samples(4, 20, 8, hidden=6),
    "raw bank on samples": lambda: RawCircuit.around(on_samples(3, 4, 8)),
    "filter": lambda: untrained(taps=32),
    "filter of two taps": lambda: untrained(taps=2, dead_zone=3),
    "delayed filter": lambda: untrained(taps=8, delay=9),
    "leaky filter": lambda: untrained(taps=8, rule="lms", leak=9).variants.with_setting_ports(),
    "sign-data filter": lambda: untrained(taps=8, rule="sign-data"),
    "aligned filter": lambda: aligned(input_delay=7, lag=2),
    "filter with a long lag": lambda: aligned(lag=300),
    "constant element": lambda: learning(200, weight_bits=16, dead_zone=700).variants.constant(),
    "network": lambda: load_circuit("two-triangles"),
    "raw element": lambda: RawCircuit.around(saved("element")),
    "raw bank": lambda: RawCircuit.around(saved("bank")),
    "raw constant element": lambda: RawCircuit.around(saved("element").variants.constant()),
    **of_every_family("SIZES"),
    **{f"{name} for mutants": make for name, make in of_every_family("MUTATED").items()},
}
LARGE = {
    "widest element": lambda: untrained(4096),
    "wide bank": lambda: BankCircuit(bank_of(26, inputs=784, weight_bits=16)),
    "wide madaline": lambda: madaline(784, 128, 10, 16, (9000, 20000, 3000), lanes=16),
    "long filter": lambda: untrained(taps=1024),
    **of_every_family("LARGE"),
}


@pytest.mark.parametrize("name", [*SIZES, *(pytest.param(name, marks=long) for name in LARGE)])
def test_both_benches_reach_every_corner(name):
    assert unreached((SIZES | LARGE)[name]()) == set()


@pytest.mark.parametrize("kind", KINDS)
def test_both_benches_reach_the_corners_of_each_small_kind(kind):
    assert unreached(KINDS[kind]()) == set()


@pytest.mark.parametrize(
    "options", ["--rule gated", "--rule increment", "--rule lms --quadratic --lanes 4"]
)
def test_both_benches_reach_every_corner_of_a_trained_row_of_samples(tmp_path, options):
    training = ["--positive", "setosa", "--input-bits", 8, "--engine", "model", "--epochs", 20]
    adaline("run", "iris", *training, *options.split(), "--out", tmp_path)
    assert unreached(load_circuit(tmp_path)) == set()


def random_circuit(seed):
    """At sizes so small that random traffic finds what can be found."""
    rng = np.random.default_rng(seed)
    if seed % 4 == 0:
        geometry = replace(random_geometry(rng), answers_by_sign=seed % 8 == 0)
        settings, weights = random_settings(rng, geometry), random_weights(rng, geometry)
        element = Element(geometry=geometry, settings=settings, weights=weights)
        return ElementCircuit(element, setting_ports=seed % 24 == 4)
    if seed % 4 == 1:
        bits, *counts = rng.integers([2, 1, 2, 2], [6, 7, 6, 6]).tolist()
        levels = rng.integers(1 << bits, size=3) >> [1, 0, 0]
        return madaline(*counts, bits, levels.tolist(), lanes=seed % 3)
    return CombinerCircuit(random_combiner(seed // 4 * 2 + seed % 2))


@pytest.mark.parametrize("seeds", [[*range(8), 172, 231], pytest.param(range(8, 240), marks=long)])
def test_random_traffic_finds_no_corner_that_the_directed_tests_miss_or_deny(seeds):
    for seed in seeds:
        circuit = random_circuit(seed)
        by_luck = corners_hit(
            circuit, [circuit.exercises.stimulus(random.Random(seed)).random(400, accesses=1)]
        )
        directed = rehearsal(circuit, frozenset(), seed, patterns=2)
        assert by_luck | directed <= within_reach(circuit), seed
        assert by_luck <= directed, seed


def test_the_three_notions():
    def examples(corners):
        return [corner.example() for corner in corners]

    assert examples(comparison("sum", 7, "the level", Span(-9, 7))) == [6, 7, None]
    assert examples(clamp("weight", (-8, 7), Span(-8, 20))) == [8, None]
    assert examples(rounding("sum", 3, short=True)) == [4, 3, -4, -5]
    assert examples(rounding("sum", 3, Span(-11, 99), sizes=Span(5, 20))) == [12, None]


@pytest.mark.parametrize("seed", range(6))
def test_the_solver_finds_a_sum_exactly_when_some_pattern_has_it(seed):
    rng = np.random.default_rng(seed)
    space = (
        CodeSpace(FixedPoint(bits=5, fraction_bits=0), 3) if seed % 2 else InputSpace.of_signs(15)
    )
    weights = rng.integers(-300, 300, space.width + 1)
    sums = set((space.every() @ weights[1:] + weights[0]).tolist())
    totals = [*rng.integers(min(sums), max(sums), 20).tolist(), min(sums), max(sums) - 1]
    for total in totals:
        solutions = space.solve(rng, weights.tolist(), total)
        found = total in solutions.x @ weights[1:] + weights[0]
        assert (found, solutions.is_ruled_out) == (total in sums, total not in sums)


def test_coverage_says_which_bins_were_missed_not_reached_or_out_of_reach():
    circuit = saved("gaussian")
    coverage = Coverage.of(circuit, dict.fromkeys(stream_bins(circuit), 1))
    assert "lead of the first class at zero" in coverage.not_reached
    assert coverage.words == "4 bins are filled, and 9 were not reached"

    coverage = Coverage.of(untrained(2, rule="increment", weight_bits=2, dead_zone=9), {})
    assert "widths and levels" in coverage.out_of_reach["margin of class +1 at the dead zone"]
    assert {"weight stopped at its upper limit", "result stalled"} <= set(coverage.missed)
    assert coverage.not_reached == ()


def test_a_kind_with_no_corners_cannot_be_declared():
    circuit = BankCircuit(bank_of(2))

    class Unchecked(BankExercises):
        corners = Exercises.corners

    class Empty(type(circuit.exercises.corners())):
        def declared(self):
            return ()

    class HollowExercises(BankExercises):
        def corners(self):
            return Empty(None, 2)

    class Hollow(BankCircuit):
        exercises = HollowExercises(circuit)

    with pytest.raises(TypeError, match=r"abstract method.*corners"):
        Unchecked(circuit)
    with pytest.raises(TypeError, match="declares no corners"):
        Follower(Hollow(bank_of(2)))
