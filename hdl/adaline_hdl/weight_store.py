"""Weights in registers, all readable in every clock."""

from collections.abc import Sequence

from amaranth.hdl import Array, Cat, Module, Mux, Shape, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.adaptation_unit import adapt
from adaline_hdl.pipeline import named
from adaline_hdl.ports import access_layout, move_of, step_layout
from adaline_hdl.terms import Term, term_gates
from adaline_model.parameters import Geometry


class RegisterStore(wiring.Component):
    """Holds `weights`, the threshold weight first, which reset sets to `initial`.

    A `step` that updates adapts them all to the pattern with these `factors`. While `serve` is
    high, `request` is carried out; the two never coincide. `value` is the weight that `request`
    names, or 0 if there is none.

    With a `move` of no bits, a write takes a clock more, in which the index must hold and no
    update may come.
    """

    def __init__(self, geometry: Geometry, initial: Sequence[int], move: Shape) -> None:
        self._kind, self._initial = term_gates(geometry), initial
        super().__init__(
            {
                "weights": Out(signed(geometry.weight_bits)).array(len(initial)),
                "step": In(step_layout(move)),
                "factors": In((len(initial) - 1) * self._kind.factor_bits),
                "serve": In(1),
                "request": In(access_layout(geometry)),
                "value": Out(signed(geometry.weight_bits)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, step, request, move = Module(), self.step, self.request, move_of(self.step)
        weights = [
            Signal(self.value.shape(), init=weight, name=f"w{index}")
            for index, weight in enumerate(self._initial)
        ]
        m.d.comb += [port.eq(weight) for port, weight in zip(self.weights, weights, strict=True)]
        with m.If(request.index < len(weights)):
            m.d.comb += self.value.eq(Array(weights)[request.index])
        write = named(m, self.serve & request.write, "write")
        gains = [Term(move, ~step.label), *self._kind.gains(move, step.label, self.factors)]
        if not len(step.move):
            self._count(m, weights, Cat(down for _, down in gains), write)
            return m
        for index, (weight, gain) in enumerate(zip(weights, gains, strict=True)):
            chosen = write & (request.index == index)
            adapt(
                m,
                weight,
                weight=weight,
                update=step.update,
                gain=gain,
                write=chosen,
                value=request.value,
            )
        return m

    def _count(self, m: Module, weights: Sequence[Signal], down: Value, write: Value) -> None:
        """Weights that move by one are counters, which stand still at their limits.

        A write stops the counting and flips the bits that differ. That takes the one spare input
        of each adder LUT, where a multiplexer would double the cells.
        """
        request, highest = self.request, (1 << len(self.value) - 1) - 1
        writing = Signal()
        flips = Signal(len(self.value), reset_less=True)
        m.d.sync += [writing.eq(write), flips.eq(Mux(write, self.value ^ request.value, 0))]
        falling = named(m, Mux(writing, 0, down), "falling")
        for index, weight in enumerate(weights):
            at_limit = weight.as_unsigned() == Mux(falling[index], highest + 1, highest)
            with m.If(writing & (request.index == index) | self.step.update & ~at_limit):
                m.d.sync += weight.eq((weight + Cat(~writing, falling[index]).as_signed()) ^ flips)
