"""The C driver, compiled for the host and called through ctypes."""

import ctypes
import shutil
from ctypes import POINTER, byref, c_bool, c_int, c_int32, c_int64, c_uint32, c_uint64, c_void_p
from dataclasses import replace
from enum import IntEnum

import numpy as np
import pytest

from adaline_hdl.fpga import tools
from adaline_hdl.ports.peripheral import Peripheral
from adaline_model.choices import Choices
from adaline_model.golden import GoldenModel
from adaline_model.layers.bank import BankModel
from adaline_model.parameters import Geometry, Settings, weight_range
from adaline_model.peripheral import registers as reg
from adaline_model.peripheral import views
from adaline_model.peripheral.bus import BusAccess, Refused
from adaline_model.peripheral.driver import Counters, Driver
from adaline_model.peripheral.model import ModelPeripheral
from adaline_model.peripheral.rows import pattern_words
from adaline_model.sizing.filters.untrained import untrained_filter
from adaline_sim.circuits.bank import BankCircuit
from adaline_sim.circuits.combiner import CombinerCircuit
from adaline_sim.circuits.madaline import MadalineCircuit
from adaline_sim.engines.transactions import Exchange
from adaline_sim.system.simulated import simulated_bus
from tests.hdl.system import kinds
from tests.model.peripheral.exercises import GATED, LMS, separable_set, snapshot
from tests.sim.benches.banks import bank_of
from tests.sim.networks.samples import small_madaline
from tests.support import CASES

STRICT = ("-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror")
Error = IntEnum("Error", "OK BUS IDENTITY ARGUMENT BUSY FULL EMPTY TIMEOUT", start=0)
READER = ctypes.CFUNCTYPE(c_int, c_void_p, c_uint32, POINTER(c_uint32))
WRITER = ctypes.CFUNCTYPE(c_int, c_void_p, c_uint32, c_uint32)


def structure(**fields):
    return type("Structure", (ctypes.Structure,), {"_fields_": list(fields.items())})


SIZES = ("inputs", "weight_count", "weight_bits", "level_bits", "lanes")
Device = structure(
    **dict.fromkeys(("read", "write", "context"), c_void_p),
    **dict.fromkeys((*SIZES, "capacity"), c_uint32),
    quadratic=c_bool,
    answers_by_sign=c_bool,
    elements=c_uint32,
    **dict.fromkeys(("hidden", "input_bits", "output_bits", "features", "regions"), c_uint32),
    entries=c_uint32,
)
CSettings = structure(rule=c_uint32, shift=c_uint32, dead_zone=c_uint64, target=c_uint64)
Result = structure(sum=c_int64, delta=c_int64, verdict=c_int32)
State = structure(busy=c_bool, converged=c_bool)
CCounters = structure(**dict.fromkeys(Counters._fields, c_uint32))


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("c")
    for name, text in views.c_files().items():
        (folder / name).write_text(text)
    return folder


def compiled(sources):
    # With no C library to link to, and no symbol left undefined, it is freestanding.
    alone = ("-ffreestanding", "-fno-stack-protector", "-nostdlib", "-Wl,--no-undefined")
    command = ["cc", *STRICT, *alone, "-O1", "-shared", "-fPIC", "adaline_driver.c", "-o", "d.so"]
    tools.run_tool(command, cwd=sources)
    return ctypes.CDLL(str(sources / "d.so"))


@pytest.fixture(scope="module")
def library(sources):
    return compiled(sources)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """What firmware that was built with 0.2.0 has in it."""
    return compiled(shutil.copytree(CASES / "driver-of-0.2.0", tmp_path_factory.mktemp("c") / "c"))


@pytest.fixture(params=["library", "released"])
def either(request):
    return request.getfixturevalue(request.param)


class CDriver:
    """`driver.name(...)` calls `adaline_name(&device, ...)`."""

    def __init__(self, library, bus):
        self._library, self.bus, self.device = library, bus, Device()
        self._callbacks = READER(self._read), WRITER(self._write)
        self.opened = self.open(*self._callbacks, None)

    def __getattr__(self, name):
        function = getattr(self._library, f"adaline_{name}")
        return lambda *arguments: Error(function(byref(self.device), *arguments))

    def _read(self, context, offset, word):
        return self._write(context, offset, None, word)

    def _write(self, context, offset, value, word=None):
        try:
            for read in self.bus.transact([BusAccess(offset, value)]):
                word[0] = read
        except Refused:
            return 1
        return 0

    def get(self, name, kind, *arguments):
        answer = kind()
        assert getattr(self, name)(*arguments, byref(answer)) is Error.OK
        return answer


def words(x):
    (packed,) = pattern_words(x[None])
    return (c_uint32 * len(packed))(*packed)


def in_c(settings):
    return byref(CSettings(settings.rule.code, settings.shift, settings.dead_zone, settings.target))


def as_step(result):
    return result.sum, result.verdict, result.delta


@pytest.mark.parametrize(
    ("geometry", "settings"),
    [
        (Geometry(inputs=33, weight_bits=7, lanes=16, answers_by_sign=True), GATED),
        (
            Geometry(inputs=2, weight_bits=40),
            Settings(rule="lms", dead_zone=2**33, target=2**38 + 5, shift=3),
        ),
    ],
    ids=["two words", "wide values"],
)
def test_it_trains_the_rtl_to_the_golden_weights(either, geometry, settings):
    patterns, golden = separable_set(geometry.inputs, 5, seed=3), GoldenModel(geometry, settings)
    rows = list(zip(patterns.x, patterns.labels.tolist(), strict=True))
    Weights = c_int64 * geometry.weight_count
    with simulated_bus(Peripheral(geometry, LMS, capacity=5), "python") as bus:
        driver = CDriver(either, bus)
        assert driver.opened is Error.OK
        assert all(getattr(driver.device, name) == getattr(geometry, name) for name in SIZES)
        assert driver.device.answers_by_sign == geometry.answers_by_sign
        assert driver.configure(in_c(settings)) is Error.OK
        assert bytes(driver.get("read_settings", CSettings)) == bytes(in_c(settings)._obj)

        low = weight_range(geometry.weight_bits)[0]
        golden.access(1, low)
        assert driver.write_weight(1, c_int64(low)) is Error.OK
        for x, label in rows:
            assert as_step(driver.get("train", Result, words(x), label)) == golden.step(x, label)
            assert driver.store(words(x), label) is Error.OK
        assert driver.clear_counters() is driver.enable_interrupt(True) is Error.OK
        assert driver.start(3) is Error.OK
        training = golden.train(patterns, 3)
        assert driver.get("wait", State, 1000).converged == training.converged
        assert (bus.irq, driver.get("acknowledge", c_bool).value, bus.irq) == (True, True, False)
        assert not driver.get("acknowledge", c_bool).value

        counters = driver.get("read_counters", CCounters)
        assert (counters.epochs, counters.updates) == (training.epochs, training.updates)
        assert tuple(getattr(counters, name) for name in Counters._fields) == Driver(bus).counters()
        assert tuple(driver.get("read_weights", Weights)) == golden.weights
        x = rows[0][0]
        assert as_step(driver.get("recognise", Result, words(x))) == golden.step(x)


def test_it_trains_a_bank_to_the_golden_weights(either):
    bank, x = bank_of(3, lanes=2), separable_set(3, 4).x
    golden, classes = BankModel(bank), np.array([2, 0, 1, 2])
    with simulated_bus(BankCircuit(bank).peripheral(4), "python") as bus:
        driver = CDriver(either, bus)
        assert driver.device.elements == 3
        bad = driver.select(3), driver.train(words(x[0]), 3, None), driver.store(words(x[0]), -1)
        assert set(bad) == {Error.ARGUMENT}
        steps, winner, tie = golden.follow(x, classes), c_uint32(), c_bool()
        for row, label in enumerate(classes.tolist()):
            assert driver.select(label) is driver.store(words(x[row]), label) is Error.OK
            result = driver.get("train", Result, words(x[row]), label)
            assert (result.sum, result.delta) == (steps.sums[row, label], steps.deltas[row, label])
            assert driver.winner(byref(winner), byref(tie)) is Error.OK
            assert (winner.value, tie.value) == (steps.winner[row], steps.tie[row])
        assert driver.start(1) is driver.wait(1000, None) is Error.OK
        assert driver.recognise(words(x[0]), None) is Error.OK
        assert golden.follow(x, classes).deltas.any()
        for element, model in enumerate(golden.elements):
            assert driver.select(element) is Error.OK
            assert tuple(driver.get("read_weights", c_int64 * 4)) == model.weights
            assert as_step(driver.get("latest", Result)) == model.step(x[0])


def test_it_trains_both_layers_of_a_madaline(either):
    circuit, x = MadalineCircuit(small_madaline(3, 2, 3)), separable_set(3, 4).x
    golden, classes = circuit.model(), np.array([2, 0, 1, 2])
    with simulated_bus(circuit.peripheral(4), "python") as bus:
        driver, steps = CDriver(either, bus), golden.follow(x, classes)
        assert (driver.device.elements, driver.device.hidden) == (5, 2)
        bad = driver.train(words(x[0]), 3, None), driver.configure(in_c(GATED))
        assert set(bad) == {Error.ARGUMENT}
        for row, label in enumerate(classes.tolist()):
            assert driver.select(2 + label) is Error.OK
            result = driver.get("train", Result, words(x[row]), label)
            assert (result.sum, result.delta) == (steps.sums[row, label], steps.adapted[row])
        assert golden.weights != circuit.weights
        for element, weights in enumerate(golden.weights):
            assert driver.select(element) is Error.OK
            assert tuple(driver.get("read_weights", c_int64 * len(weights))) == weights
            assert driver.write_weight(len(weights), c_int64(0)) is Error.ARGUMENT


@pytest.mark.parametrize("bits", [2, 29, 30, 31, 32, 33, 48])
def test_it_takes_the_whole_range_and_rejects_the_rest_before_writing(library, bits):
    geometry = Geometry(inputs=2, weight_bits=bits)
    low, high = weight_range(bits)
    top, pattern = 2**geometry.level_bits, (c_uint32 * 1)(1)
    driver = CDriver(library, ModelPeripheral(geometry, GATED, capacity=1))
    assert driver.write_weights((c_int64 * 3)(low, high, -1)) is Error.OK
    assert driver.configure(byref(CSettings(2, 60, top - 2, top - 1))) is Error.OK
    assert Driver(driver.bus).read_weights() == (low, high, -1)
    assert Driver(driver.bus).settings().dead_zone == top - 2

    before = snapshot(driver.bus)
    bad_settings = [(3, 0, 0, 1), (0, 61, 0, 1), (0, 0, 1, 1), (0, 0, 0, top), (0, 0, 0, 2**63)]
    errors = [
        *(driver.configure(byref(CSettings(*values))) for values in bad_settings),
        *(driver.write_weight(0, c_int64(value)) for value in (low - 1, high + 1, -(2**63))),
        driver.write_weights((c_int64 * 3)(0, 0, high + 1)),
        driver.write_weight(3, c_int64(0)),
        driver.read_weight(3, byref(c_int64())),
        driver.train(pattern, 0, None),
        driver.store(pattern, 2),
        driver.start(0),
        driver.select(0),
        driver.winner(byref(c_uint32()), byref(c_bool())),
    ]
    assert set(errors) == {Error.ARGUMENT}
    assert snapshot(driver.bus) == before


def test_it_names_each_state_that_stands_in_the_way(library):
    geometry, pattern = Geometry(inputs=2, weight_bits=8), (c_uint32 * 1)(1)
    driver = CDriver(library, ModelPeripheral(geometry, GATED, capacity=2))
    assert driver.start(1) is Error.EMPTY
    stores = [driver.store(pattern, label) for label in (1, -1, 1)]
    assert stores == [Error.OK, Error.OK, Error.FULL]
    assert (driver.start(1000), driver.wait(5, None)) == (Error.OK, Error.TIMEOUT)
    errors = [
        driver.configure(in_c(LMS)),
        driver.train(pattern, 1, None),
        driver.read_weight(0, byref(c_int64())),
        driver.write_weight(0, c_int64(0)),
        driver.forget(),
        driver.clear_counters(),
        driver.start(1),
    ]
    assert set(errors) == {Error.BUSY}
    assert driver.stop() is driver.wait(2, None) is driver.forget() is Error.OK
    assert driver.get("stored", c_uint32).value == 0
    assert driver.reset() is Error.OK
    assert driver.get("read_counters", CCounters).patterns == 0


def test_it_reports_a_failing_bus_and_other_hardware(library):
    class Failing:
        def transact(self, accesses):
            raise Refused(accesses[0], reg.Refusal.UNMAPPED)

    assert CDriver(library, Failing()).opened is Error.BUS
    memory = (c_uint32 * 64)()
    for identity, version, error in [(0, 1, 2), (reg.IDENTITY, 99, 2), (reg.IDENTITY, 1, 0)]:
        memory[:2] = identity, version
        assert library.adaline_open_mapped(byref(Device()), memory) == error


def test_the_header_suits_c_plus_plus(sources):
    command = ["c++", "-Wall", "-Wextra", "-fsyntax-only", "-x", "c++", "adaline_driver.h"]
    assert tools.run_tool(command, cwd=sources).stdout == ""


def test_it_runs_a_filter(either):
    circuit = CombinerCircuit(untrained_filter(Choices(taps=3, input_bits=12)))
    model, rng = circuit.model(), np.random.default_rng(0)
    with simulated_bus(circuit.peripheral(2), "python") as bus:
        driver, error = CDriver(either, bus), c_int64()
        assert (driver.device.input_bits, driver.device.weight_count) == (12, 3)

        def take(x, desired, mode, result=None):
            return driver.filter(byref(c_int32(x)), c_int64(desired), mode, result, byref(error))

        for turn, (x, desired) in enumerate(rng.integers(-2048, 2048, (9, 2)).tolist()):
            if turn == 4:
                assert driver.set_step(1, c_uint64(300)) is Error.OK
                model.settings = replace(model.settings, shift=1, dead_zone=300)
            mode, got = (1, 0, 2)[turn % 3], Result()
            assert take(x, desired, mode, byref(got)) is Error.OK
            wanted = model.follow([[x, desired]], [mode] if mode else None)
            assert [got.sum, error.value, got.verdict, got.delta] == np.ravel(wanted).tolist()
        stored = [[900, -700], [-300, 2000]]
        assert [take(*row, 3) for row in (*stored, (0, 0))] == [Error.OK, Error.OK, Error.FULL]
        assert (driver.start(3), driver.wait(100, None)) == (Error.OK, Error.OK)
        model.follow(stored * 3, [1] * 6)
        assert tuple(driver.get("read_weights", c_int64 * 3)) == model.weights != (0, 0, 0)
        refused = take(2048, 0, 1), driver.recognise(words(np.ones(1)), None)
        assert refused == (Error.ARGUMENT, Error.ARGUMENT)


def test_it_trains_the_entries_of_a_table(library, released):
    circuit, x = kinds.table(lanes=2), separable_set(3, 4).x
    golden = circuit.model()
    with simulated_bus(circuit.peripheral(4), "python") as bus:
        assert CDriver(released, bus).opened is Error.IDENTITY
        driver = CDriver(library, bus)
        lacking = driver.winner(byref(c_uint32()), byref(c_bool())), driver.configure(in_c(GATED))
        past_the_last = driver.train(words(x[0]), 2, None), driver.select_entry(3), driver.select(0)
        assert {*lacking, *past_the_last} == {Error.ARGUMENT}
        lessons = list(zip(x, [2, 0, 2, 1], [1, -1, -1, 1], strict=True))
        for row, entry, label in lessons:
            assert driver.select_entry(entry) is driver.store(words(row), label) is Error.OK
            result = driver.get("train", Result, words(row), -label)
            assert as_step(result) == golden.elements[entry].step(row, -label)
        assert driver.start(1) is driver.wait(1000, None) is Error.OK
        for row, entry, label in lessons:
            golden.elements[entry].step(row, label)
        for entry, weights in enumerate(golden.weights):
            assert driver.select_entry(entry) is Error.OK
            assert tuple(driver.get("read_weights", c_int64 * 4)) == weights


def test_it_chooses_an_entry_and_a_class_in_it(library):
    circuit, row = kinds.KINDS["banks in turn"](), np.ones(5, np.int8)
    golden = circuit.model()
    golden[4].follow(row[None], np.array([1]))
    assert golden[4].weights != golden[0].weights
    with simulated_bus(circuit.peripheral(4), "python") as bus:
        driver = CDriver(library, bus)
        assert (driver.device.entries, driver.device.elements) == (5, 3)
        assert driver.select_entry(4) is driver.train(words(row), 1, None) is Error.OK
        for entry, element in [(4, 1), (0, 1), (4, 2)]:
            assert driver.select_entry(entry) is driver.select(element) is Error.OK
            assert tuple(driver.get("read_weights", c_int64 * 6)) == golden[entry].weights[element]


def test_it_reaches_the_taps_of_a_filter_on_streams(library):
    circuit = kinds.adaptive_filter()
    golden, sample = circuit.model(), {"x.0": 90, "desired": -70, "train": 1}
    with simulated_bus(circuit.peripheral(None), "python") as bus:
        driver = CDriver(library, bus)

        def pass_sample():
            offers = {"i": bus.engine.ports["i"].constant(sample)[None]}
            return bus.engine.exchange(Exchange(offers=offers, expects={"o": 1}, patience=50))

        taps = circuit.weights[::-1]
        assert driver.write_weights((c_int64 * 3)(*taps)) is Error.OK
        for index, tap in enumerate(taps):
            golden.access(index, tap)
        for frozen in (True, False):
            assert driver.set_flow(False, frozen) is Error.OK
            assert not pass_sample().fault
            wanted = golden.follow([[90, -70]], None if frozen else [1])
            assert driver.get("latest_error", c_int64).value == wanted.error[0]
            assert tuple(driver.get("read_weights", c_int64 * 3)) == golden.weights
            assert (golden.weights == taps) is frozen
        assert driver.get("read_counters", CCounters).patterns == 2

        # It must refuse these itself, since the gates would give an error response.
        lacking = [
            driver.filter(byref(c_int32(1)), c_int64(1), 1, None, None),
            driver.store(words(np.ones(1)), 1),
            driver.start(1),
            driver.stop(),
            driver.forget(),
            driver.enable_interrupt(True),
            driver.acknowledge(None),
        ]
        assert set(lacking) == {Error.ARGUMENT}


@pytest.mark.parametrize("kind", ["bank on samples", "madaline on samples"])
def test_it_tells_classes_from_samples(library, kind):
    circuit = kinds.KINDS[kind]()
    golden = circuit.model()
    with simulated_bus(circuit.peripheral(1), "python") as bus:
        driver = CDriver(library, bus)
        low, high = weight_range(driver.device.input_bits)
        assert driver.train((c_int32 * 3)(0, high + 1, 0), 0, None) is Error.ARGUMENT
        for label, x in enumerate([(high, low, -1), (low, 1, high)] * 2):
            assert driver.select(driver.device.hidden + label % 2) is Error.OK
            wanted = circuit.follow(golden, np.array([x]), np.array([label % 2]), None)
            result = driver.get("train", Result, (c_int32 * 3)(*x), label % 2)
            assert result.sum == wanted["sums"][0, label % 2]
        assert golden.weights != circuit.weights
        for element, weights in enumerate(golden.weights):
            assert driver.select(element) is Error.OK
            assert tuple(driver.get("read_weights", c_int64 * len(weights))) == weights
