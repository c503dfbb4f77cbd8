# amaranth: UnusedElaboratable=no
from dataclasses import replace

import numpy as np
import pytest

from adaline_model.combiner.parameters import Towards
from adaline_model.errors import InputError
from adaline_model.parameters import weight_range
from adaline_model.patterns import PatternSet
from adaline_model.peripheral.driver import Driver, sample_rows
from adaline_model.peripheral.registers import Refusal
from adaline_sim.system.simulated import simulated_bus
from tests.hdl.system import kinds
from tests.hdl.system.kinds import KINDS, model_of
from tests.model.peripheral.exercises import compare_traffic, snapshot


@pytest.mark.parametrize("kind", KINDS)
def test_the_signature_gives_the_registers_that_the_model_has(kind):
    circuit = KINDS[kind]()
    model = model_of(circuit, 4)
    assert circuit.peripheral(4).description == model.description == Driver(model).description
    pace = circuit.pace
    longest = pace.reset_cycles + pace.longest_period + pace.latency + pace.delay
    assert longest < model.description.longest_pattern


@pytest.mark.parametrize("count", [250, pytest.param(4000, marks=pytest.mark.long)])
@pytest.mark.parametrize(
    "kind", [kind for kind in KINDS if kind not in ("element", "bank", "madaline")]
)
def test_random_traffic_is_answered_as_by_the_model(kind, count):
    circuit = KINDS[kind]()
    with simulated_bus(circuit.peripheral(3), "python") as bus:
        seen = compare_traffic(bus, model_of(circuit, 3), count, count)
    assert seen[Refusal.ILLEGAL] and seen[Refusal.UNMAPPED]


def test_each_entry_of_a_table_learns_its_own_function_in_one_run():
    circuit = kinds.table(lanes=2)
    functions = {0: PatternSet.of_function(3, 0x80), 2: PatternSet.of_function(3, 0x17)}
    with simulated_bus(circuit.peripheral(16), "python") as bus:
        driver = Driver(bus)
        for entry, patterns in functions.items():
            driver.select_entry(entry)
            driver.store(patterns)
        assert driver.run(40).converged
        for entry, golden in enumerate(circuit.model().elements):
            driver.select_entry(entry)
            if patterns := functions.get(entry):
                golden.train(patterns, 40)
                assert (driver.recognise_each(patterns.x).verdicts == patterns.labels).all()
            assert driver.read_weights() == golden.weights


def test_the_python_driver_runs_a_filter():
    circuit = kinds.adaptive_filter(lanes=2)
    golden = circuit.model()
    x, desired = np.random.default_rng(0).integers(-128, 128, (2, 5))
    patterns = np.column_stack([x, desired])
    with simulated_bus(circuit.peripheral(3), "python") as bus:
        driver = Driver(bus)
        for shift, towards in enumerate([Towards.DESIRED, None, Towards.VERDICT]):
            driver.set_step(shift, 5)
            golden.settings = replace(golden.settings, shift=shift, dead_zone=5)
            wanted = golden.follow(patterns, towards and [towards] * 5)
            assert np.array_equal(driver.filter(x, desired, towards), wanted)
        assert driver.run(2, driver.load(sample_rows(x, desired))).epochs == 2
        golden.follow(np.tile(patterns, (2, 1)), [Towards.DESIRED] * 10)
        assert driver.read_weights() == golden.weights != circuit.weights


def test_a_desired_response_may_take_two_words():
    circuit = kinds.row_of_samples(output_bits=40)
    x, desired = [[5, -7], [-128, 127]], list(weight_range(40))
    with simulated_bus(circuit.peripheral(1), "python") as bus:
        wanted = circuit.model().follow(np.column_stack([x, desired]), [1, 1])
        assert np.array_equal(Driver(bus).filter(x, desired), wanted)


@pytest.mark.parametrize(
    ("kind", "call", "complaint"),
    [
        ("filter", lambda d: d.filter([1, 128], [0, 0]), "a sample must be .* -128 to 127"),
        ("filter", lambda d: d.filter([0.5], [0]), "a sample must be a whole number"),
        ("filter", lambda d: d.filter([1], [2**50]), "a desired response must be"),
        ("filter", lambda d: d.filter([1, 2], [0]), "needs one desired response"),
        ("filter", lambda d: d.set_step(1, 2**50), "the dead zone must be"),
        ("filter", lambda d: d.settings(), "its rule is built in"),
        ("filter", lambda d: d.set_flow(hold=True), "patterns stay on streams"),
        ("row", lambda d: d.filter([1], [0]), "has 2 inputs, not 1"),
        ("table", lambda d: d.settings(), "settings are built in"),
        ("table", lambda d: d.winner(), "has no classes"),
        ("element", lambda d: d.filter([1], [0]), "takes a desired response"),
        ("element", lambda d: d.set_step(1), "is for a filter"),
    ],
)
def test_a_bad_argument_changes_nothing(kind, call, complaint):
    model = model_of(KINDS[kind](), 2)
    before = snapshot(model)
    with pytest.raises(InputError, match=complaint):
        call(Driver(model))
    assert snapshot(model) == before
