"""The weights of a ±1 element in registers."""

from collections.abc import Sequence

from amaranth.hdl import Cat, Module, Mux, Shape, Signal, Value
from amaranth.lib.wiring import In

from adaline_hdl.blocks.payloads import move_of, step_layout
from adaline_hdl.blocks.pipeline import named
from adaline_hdl.stores.registers import WeightRegisters
from adaline_hdl.terms.signs import Term, term_gates
from adaline_model.parameters import Geometry


class RegisterStore(WeightRegisters):
    """wᵢ ← clamp(wᵢ + δ·t·xᵢ), with the threshold weight first.

    With a `move` of no bits, a write takes a clock more, in which the index must hold and no
    update may come.

    Members
    -------
    step : In(step_layout)
        If it updates, all weights adapt in this clock.
    factors : In(bits)
        Those of the pattern that the step is for.
    """

    def __init__(self, geometry: Geometry, initial: Sequence[int], move: Shape) -> None:
        self._kind = term_gates(geometry)
        ports = {
            "step": In(step_layout(move)),
            "factors": In((len(initial) - 1) * self._kind.factor_bits),
        }
        super().__init__(geometry, initial, ports)

    def elaborate(self, platform: object) -> Module:
        m, step, move = Module(), self.step, move_of(self.step)
        weights = self._registers(m)
        gains = [Term(move, ~step.label), *self._kind.gains(move, step.label, self.factors)]
        if len(step.move):
            self._adapt(m, weights, gains, step.update)
        else:
            self._count(m, weights, Cat(down for _, down in gains))
        return m

    def _count(self, m: Module, weights: Sequence[Signal], down: Value) -> None:
        """Weights that move by one are counters, which stand still at their limits.

        A write stops the counting and flips the bits that differ. That takes the one spare input
        of each adder LUT, where a multiplexer would double the cells.
        """
        self._read(m, weights)
        m.d.comb += self.done.eq(self.serve)
        request, highest = self.request, (1 << len(self.value) - 1) - 1
        write = named(m, self.serve & request.write, "write")
        writing = Signal()
        flips = Signal(len(self.value), reset_less=True)
        m.d.sync += [
            writing.eq(write),
            flips.eq(Mux(write, self.value ^ request.value, 0)),
        ]
        falling = named(m, Mux(writing, 0, down), "falling")
        for index, weight in enumerate(weights):
            at_limit = weight.as_unsigned() == Mux(falling[index], highest + 1, highest)
            with m.If(writing & (request.index == index) | self.step.update & ~at_limit):
                m.d.sync += weight.eq((weight + Cat(~writing, falling[index]).as_signed()) ^ flips)
