"""The stream ends of a datapath that never stops."""

from amaranth.hdl import Module, ShapeLike, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.pipeline import delayed
from adaline_hdl.blocks.result_queue import ResultQueue


class Recogniser(wiring.Component):
    """Takes a pattern on `i` and gives a result on `o`, in order, with fixed weights.

    docs/ports.md gives the payloads and the timing. Reset drops everything in flight.
    """

    def __init__(self, pattern: ShapeLike, result: ShapeLike) -> None:
        super().__init__({"i": In(stream.Signature(pattern)), "o": Out(stream.Signature(result))})

    def deliver(
        self, m: Module, result: Value, finishing: Value, cycles: int, *, depth: int, idle: Value
    ) -> Value:
        """Queue the `result` that comes `cycles` after each pulse of `finishing`.

        A pattern is taken while the datapath is `idle` and the queue has a place for it. Returns
        the pulse that goes with the `result`.
        """
        m.submodules.result_queue = queue = ResultQueue(self.o.payload.shape(), depth)
        wiring.connect(m, queue.o, wiring.flipped(self.o))
        pulse = Signal(name="finishing")
        m.d.comb += [
            self.i.ready.eq(queue.room & idle),
            queue.reserve.eq(self.i.valid & self.i.ready),
            queue.result.eq(result),
            pulse.eq(finishing),
            queue.push.eq(delayed(m, pulse, cycles, "finishing", reset=True)),
        ]
        return queue.push
