"""A parallel combiner's weights, which an access reaches by turning them round."""

from collections.abc import Sequence

from amaranth.hdl import Module, Mux, Signal, Value

from adaline_hdl.stores.sample_registers import SampleRegisters


class RingRegisters(SampleRegisters):
    """For an access, the N weights close into a ring and turn once, by a place in each clock.

    Each passes w₀, where it is read and may be replaced. So no multiplexer gathers all weights,
    and no value is sent to them all. That frees each to be placed beside its own multipliers.

    `serve` and `request` must hold until `done`, which comes N + 1 clocks later.
    """

    def _accessed(self, m: Module, weights: Sequence[Signal]) -> list[tuple[Value, Value]]:
        request, turning = self.request, Signal()
        passing = Signal(range(len(weights)))
        is_last, is_named = passing == len(weights) - 1, passing == request.index
        old_weight = Signal.like(self.value, reset_less=True)
        m.d.sync += self.done.eq(turning & is_last)
        with m.If(turning):
            m.d.sync += turning.eq(~is_last)
            m.d.sync += passing.eq(Mux(is_last, 0, passing + 1))
            with m.If(is_named):
                m.d.sync += old_weight.eq(weights[0])
        with m.Elif(self.serve & ~self.done):
            m.d.sync += turning.eq(1)
            m.d.sync += old_weight.eq(0)
        m.d.comb += self.value.eq(old_weight)
        returning = Mux(is_named & request.write, request.value, weights[0])
        return [(turning, following) for following in (*weights[1:], returning)]
