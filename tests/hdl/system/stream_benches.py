# amaranth: UnusedElaboratable=no
"""cocotb benches for `--keep-streams`: the driver works the bus while patterns pass."""

import random
from dataclasses import replace

import cocotb
import numpy as np
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiResp

from adaline_model.choices import Choices
from adaline_model.peripheral import registers as reg
from adaline_model.peripheral.driver import Driver
from adaline_model.peripheral.registers import Action, Refusal
from adaline_sim.circuits.raw import ConvertedFilter, RawCircuit
from adaline_sim.traffic import Pattern, transfers
from tests.hdl.system import kinds
from tests.hdl.system.port_benches import PortBus, axi_master
from tests.model.peripheral.exercises import command, outcome
from tests.sim.benches.kinds import saved

CIRCUITS = {
    "filter": kinds.adaptive_filter(lanes=2),
    "converted": ConvertedFilter.behind(kinds.adaptive_filter(lanes=2), ["s9:0.005:0.02"]),
    "table": kinds.table(lanes=1),
    "raw": RawCircuit.around(saved("element").changed(Choices(lanes=2))),
}


class Streams:
    """Offers the `waiting` beats and takes results, both with random gaps."""

    def __init__(self, dut, circuit):
        self._dut, self._circuit, self._rng = dut, circuit, random.Random(0)
        self._source, self._sink = circuit.interface["i"], circuit.interface["o"]
        self.waiting, self.results = [], []
        dut.s_axis_tvalid.value = dut.m_axis_tready.value = 0

    def offer(self, patterns):
        for pattern in patterns:
            self.waiting += transfers(self._circuit.beats_of(pattern))

    async def serve(self):
        dut, offering = self._dut, False
        while True:
            await RisingEdge(dut.clk)
            if offering and dut.s_axis_tready.value:
                offering = False
                del self.waiting[0]
            if dut.m_axis_tvalid.value and dut.m_axis_tready.value:
                words = [int(dut[port.name].value) for port in self._sink.payload]
                self.results.append(self._sink.unpack(words))
            if self.waiting and not offering and self._rng.random() < 0.6:
                offering, words = True, self._source.pack(self.waiting[0])
                for port, word in zip(self._source.payload, words, strict=True):
                    dut[port.name].value = word
            dut.s_axis_tvalid.value = offering
            dut.m_axis_tready.value = self._rng.random() < 0.7

    @resume
    async def pause(self, clocks):
        await ClockCycles(self._dut.clk, clocks)

    def wait_for(self, count):
        for _ in range(2000):
            if len(self.results) >= count:
                return
            self.pause(1)
        raise AssertionError(f"only {len(self.results)} of {count} results came")


class Follower:
    """The golden model, brought up to the results that have come."""

    def __init__(self, circuit, streams):
        self.model, self.seen = circuit.model(), 0
        self._circuit, self._streams = circuit, streams

    def catch_up(self, patterns, *, frozen=False):
        for got in self._streams.results[self.seen :]:
            pattern = replace(patterns[self.seen], label=None) if frozen else patterns[self.seen]
            wanted = self._circuit.respond(self.model, pattern)
            assert got == dict.fromkeys(got, 0) | wanted, f"pattern {self.seen}"
            self.seen += 1


async def attach(dut, circuit):
    streams = Streams(dut, circuit)
    master = await axi_master(dut, 0.2)
    cocotb.start_soon(streams.serve())

    async def transfer(access):
        if access.value is None:
            answer = await master.read(access.address, 4)
            word = int.from_bytes(answer.data, "little")
        else:
            answer, word = await master.write(access.address, access.value.to_bytes(4, "little")), 0
        return word if answer.resp == AxiResp.OKAY else None

    return PortBus(dut, transfer), streams


def hold(driver, streams, **flow):
    """Stop the stream, and let what is inside come out."""
    driver.set_flow(hold=True, **flow)
    streams.pause(80)
    assert streams.waiting, "the stream ran dry, so nothing was held back"


@bridge
def work_the_filter(bus, streams, circuit):
    driver = Driver(bus)
    samples = np.random.default_rng(0).integers(-128, 128, (70, 2)).tolist()
    patterns, golden = [Pattern(x, 1) for x in samples], Follower(circuit, streams)
    streams.offer(patterns)

    # A tap that is read in passing is as some sample left it, and the reading disturbs nothing.
    read = [driver.read_weight(1) for _ in range(6)]
    hold(driver, streams)
    golden.catch_up(patterns)
    replay, history = circuit.model(), [circuit.weights[1]]
    for pattern in patterns[: golden.seen]:
        circuit.respond(replay, pattern)
        history.append(replay.weights[1])
    assert len(set(read)) > 2 and set(read) <= set(history)
    assert driver.read_weights() == golden.model.weights

    taps = [weight // 2 for weight in circuit.weights[::-1]]
    driver.write_weights(taps)
    driver.set_step(1, 9)
    for index, tap in enumerate(taps):
        golden.model.access(index, tap)
    golden.model.settings = replace(golden.model.settings, shift=1, dead_zone=9)

    driver.set_flow(freeze=True)
    streams.wait_for(golden.seen + 5)
    assert list(driver.read_weights()) == taps
    hold(driver, streams, freeze=True)
    golden.catch_up(patterns, frozen=True)

    driver.set_flow()
    streams.wait_for(len(patterns))
    golden.catch_up(patterns)
    assert taps != list(driver.read_weights()) == list(golden.model.weights)

    counted, results = driver.counters(), streams.results
    assert counted.patterns == len(patterns)
    assert counted.updates == sum(result["delta"] != 0 for result in results)
    assert counted.checksum == sum(result["output"] for result in results) & reg.WORD_MASK
    assert driver.latest().sum == results[-1]["output"]
    assert driver.latest_error() == results[-1]["error"]
    for action in set(Action) - {Action.CLEAR, Action.RESET}:
        assert outcome(bus, command(action)) is Refusal.ILLEGAL
    driver.reset()
    assert (driver.read_weights(), driver.counters().patterns) == (circuit.weights, 0)


@bridge
def work_the_table(bus, streams):
    """Its patterns have three beats, and a hold must not stop one partway."""
    circuit, driver, rng = CIRCUITS["table"], Driver(bus), random.Random(1)
    patterns = [
        Pattern(rng.choices([1, -1], k=3), rng.choice([1, -1]), entry=rng.randrange(3), tag=n % 16)
        for n in range(60)
    ]
    golden = Follower(circuit, streams)
    streams.offer(patterns)
    for turn in range(9):
        streams.pause(turn)
        hold(driver, streams)
        golden.catch_up(patterns)
        assert len(streams.waiting) == 3 * (len(patterns) - golden.seen)
        driver.select_entry(entry := turn % 3)
        assert driver.read_weights() == golden.model.weights[entry]
        driver.write_weight(2, turn)
        golden.model.access(2, turn, entry)
        driver.set_flow()
    streams.wait_for(len(patterns))
    golden.catch_up(patterns)


@bridge
def work_the_encoder(bus, streams):
    """A row is one beat on the stream, and several behind the encoder."""
    circuit, driver = CIRCUITS["raw"], Driver(bus)
    patterns = list(circuit.exercises.stimulus(random.Random(1)).random(40, accesses=0))
    golden = Follower(circuit, streams)
    streams.offer(patterns)
    for index in range(len(circuit.weights)):
        driver.read_weight(index)
    streams.wait_for(len(patterns))
    golden.catch_up(patterns)
    assert circuit.inner.pace.beats > 1
    assert circuit.weights != driver.read_weights() == golden.model.weights


@cocotb.test(timeout_time=5, timeout_unit="ms")
async def filter_has_its_taps_read_and_written_while_it_runs(dut):
    await work_the_filter(*await attach(dut, CIRCUITS["filter"]), CIRCUITS["filter"])


@cocotb.test(timeout_time=5, timeout_unit="ms")
async def converted_codes_pass_while_taps_are_read_and_written(dut):
    await work_the_filter(*await attach(dut, CIRCUITS["converted"]), CIRCUITS["converted"])


@cocotb.test(timeout_time=5, timeout_unit="ms")
async def raw_rows_are_not_split_by_an_access(dut):
    await work_the_encoder(*await attach(dut, CIRCUITS["raw"]))


@cocotb.test(timeout_time=5, timeout_unit="ms")
async def table_is_held_only_between_patterns(dut):
    await work_the_table(*await attach(dut, CIRCUITS["table"]))
