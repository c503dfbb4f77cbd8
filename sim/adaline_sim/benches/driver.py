"""Drives the four streams of a design, through cocotbext-axi's sources and sinks."""

import logging
import random
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from types import SimpleNamespace
from typing import Any

from cocotb.triggers import FallingEdge
from cocotbext.axi import AxiStreamFrame, AxiStreamSink, AxiStreamSource

from adaline_hdl.export.interface import Stream
from adaline_sim.benches import stalls
from adaline_sim.benches.monitor import Monitor
from adaline_sim.benches.payloads import access_beat, pattern_beats
from adaline_sim.benches.pins import Joined
from adaline_sim.traffic import Access, Operation

_SIGNALS = ["tdata", "tvalid", "tready"]


class _Source(AxiStreamSource):
    # Noise says more than X does, since X also fails designs that are right.
    _init_x = False


class StreamDriver:
    """Offers patterns and accesses to the design that `monitor` watches. You supply the clock.

    Every bit that the design must ignore is noise from `rng`. `stalls` holds each stream's flags,
    which apply while a method of the driver is awaited. Each raises `AssertionError` as soon as
    the monitor has found something, a hung design included.
    """

    def __init__(self, monitor: Monitor, rng: random.Random | None = None) -> None:
        self.monitor = monitor
        self._pins = pins = monitor.pins
        self._rng = rng or random.Random(0)
        self._settings = monitor.element.settings
        self._edge = FallingEdge(pins.clock)
        # At INFO they would list their ports, and every frame.
        logging.getLogger(f"cocotb.{pins.dut._name}.adaline").setLevel(logging.ERROR)
        self._ends = {stream.name: self._attach(stream) for stream in pins.interface}
        self._sources = [self._ends["i"], self._ends["access"]]
        self.stalls: dict[str, Iterator[bool]] = {name: stalls.never() for name in self._ends}

    def pace(self, idle: str = "never", back_pressure: str = "never") -> None:
        """Stall the inputs in a way from `stalls.IDLE`, the outputs in one from `BACK_PRESSURE`."""
        for stream in self._pins.interface:
            self.stalls[stream.name] = {
                "never": stalls.never(),
                "random": stalls.at_random(self._rng),
                "bursts": stalls.in_bursts(self._rng),
                "until_valid": self._until_valid(stream.name),
            }[idle if stream.is_input else back_pressure]

    async def reset(self, cycles: int = 1) -> None:
        """Reset the design, in mid-transfer if there is one, and forget what was still to send."""
        self._pins.reset.value = self._pins.reset_level
        await self._pins.clock.rising_edge
        for end in self._ends.values():
            end.clear()
            end.assert_reset()
        await self.wait(cycles)
        self._pins.reset.value = 1 - self._pins.reset_level

    def offer(self, operations: Iterable[Operation]) -> None:
        """Queue each on its stream. Patterns and accesses then race each other."""
        geometry = self.monitor.element.geometry
        for operation in operations:
            if isinstance(operation, Access):
                name, beats = "access", [access_beat(operation, geometry, self._rng)]
            else:
                self._settings = operation.settings or self._settings
                name, beats = "i", pattern_beats(operation, geometry, self._settings, self._rng)
            stream = self._pins.interface[name]
            words = [stream.pack(beat) for beat in beats]
            side = [self._sideband(stream, bits) for bits in words]
            self._ends[name].send_nowait(AxiStreamFrame([bits[0] for bits in words], tuser=side))

    async def send(self, operations: Iterable[Operation]) -> None:
        """Have them accepted in this order, and wait for every answer."""
        for _, group in groupby(operations, key=type):
            self.offer(group)
            await self.until(self.has_sent)
        await self.drain()

    def has_sent(self) -> bool:
        return all(source.idle() for source in self._sources)

    async def drain(self) -> None:
        await self.until(lambda: self.has_sent() and self.monitor.is_idle)

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self.wait()

    async def wait(self, cycles: int = 1) -> None:
        for _ in range(cycles):
            await self._edge
            self.monitor.scoreboard.assert_clean()
            for name, end in self._ends.items():
                end.pause = next(self.stalls[name])
            for source in self._sources:
                if source.bus.tvalid.value == 0:
                    source.bus.tdata.value = self._rng.getrandbits(source.width)
                    source.bus.tuser.value = self._rng.getrandbits(len(source.bus.tuser))

    def _attach(self, stream: Stream) -> Any:
        """All that goes with TDATA is one TUSER to cocotbext-axi, so that it changes in step."""
        pins = self._pins
        data, *side = (pins[port] for port in stream.payload if port in pins)
        bus = SimpleNamespace(
            _entity=pins.dut,
            _name="adaline",
            _signals=_SIGNALS,
            _optional_signals=[],
            tdata=data,
            tvalid=pins[stream.valid],
            tready=pins[stream.ready],
        )
        if not stream.is_input:
            return AxiStreamSink(bus, pins.clock, byte_lanes=1)
        bus.tuser = Joined(side)
        bus.tdata.value = bus.tuser.value = 0
        return _Source(bus, pins.clock, byte_lanes=1)

    def _sideband(self, stream: Stream, words: tuple[int, ...]) -> int:
        bits = 0
        for port, word in reversed(list(zip(stream.payload, words, strict=True))[1:]):
            if port in self._pins:
                bits = bits << port.width | word
        return bits

    def _until_valid(self, name: str) -> Iterator[bool]:
        while True:
            yield name not in self.monitor.stalled
