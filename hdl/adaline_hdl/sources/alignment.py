"""Holding back a filter's input or its desired signal, so that the taps meet what they explain."""

from amaranth.hdl import Module, Mux, Shape, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.stores.lasting import LastingMemory, lasting
from adaline_model.combiner.parameters import CombinerGeometry

# A longer delay costs fewer cells as a block RAM with its counter.
_MOST_IN_REGISTERS = 4


class SampleDelay(wiring.Component):
    """late[n] = sample[n − length], where n counts the clocks with `advance`.

    `late` is ready before its sample arrives, so the delay adds no clock of latency. After reset
    the first `length` values are 0.

    Members
    -------
    sample : In(shape)
        Taken in a clock with `advance`.
    advance : In(1)
        Moves the line on by one sample.
    late : Out(shape)
        Goes with the `sample` of this clock.
    """

    def __init__(self, shape: Shape, length: int) -> None:
        self._shape, self._length = shape, length
        super().__init__({"sample": In(shape), "advance": In(1), "late": Out(shape)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        if self._length <= _MOST_IN_REGISTERS:
            m.d.comb += self.late.eq(self._in_registers(m, platform))
        else:
            m.d.comb += self.late.eq(self._in_ram(m, platform))
        return m

    def _in_registers(self, m: Module, platform: object) -> Value:
        newer = self.sample
        for place in range(self._length):
            older = Signal(self._shape, name=f"held{place}")
            with m.If(self.advance):
                m.d.sync += older.eq(newer)
            lasting(m, platform, older)
            newer = older
        return newer

    def _in_ram(self, m: Module, platform: object) -> Value:
        """A ring, in which each sample takes the place of the one that leaves."""
        m.submodules.ring = ring = LastingMemory(
            shape=self._shape, depth=self._length, attrs={"no_rw_check": 1}
        )
        read, write = ring.read_port(), ring.write_port()
        oldest = Signal(range(self._length))
        following = Signal.like(oldest)
        # The memory keeps its contents through reset, so its first turn is read as zeros.
        turned = Signal()
        at_end = oldest == self._length - 1
        m.d.comb += [
            following.eq(Mux(at_end, 0, oldest + 1)),
            read.addr.eq(Mux(self.advance, following, oldest)),
            write.addr.eq(oldest),
            write.data.eq(self.sample),
            write.en.eq(self.advance),
        ]
        with m.If(self.advance):
            m.d.sync += oldest.eq(following)
            with m.If(at_end):
                m.d.sync += turned.eq(1)
        lasting(m, platform, oldest, turned)
        return Mux(turned, read.data, 0)


def aligned(m: Module, geometry: CombinerGeometry, sample: data.View, accept: Value) -> data.View:
    """`sample` with its inputs late by `input_delay`, and its desired response by `lag`."""
    if not (geometry.input_delay or geometry.lag):
        return sample
    result = Signal.like(sample, name="aligned")
    m.d.comb += result.eq(sample)
    for name, length, field in (
        ("input_delay", geometry.input_delay, "x"),
        ("lag", geometry.lag, "desired"),
    ):
        if length:
            given, late = Value.cast(sample[field]), Value.cast(result[field])
            m.submodules[name] = delay = SampleDelay(given.shape(), length)
            m.d.comb += [
                delay.sample.eq(given),
                delay.advance.eq(accept),
                late.eq(delay.late),
            ]
    return result
