"""The recognition-only core."""

from amaranth.hdl import Cat, EnableInserter, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.constant.summing_node import ConstantSummingNode, sum_shape
from adaline_hdl.limiter import Limiter
from adaline_hdl.pipeline import delayed
from adaline_hdl.ports import VERDICT
from adaline_hdl.terms import with_products
from adaline_model.element import Element


class ConstantCore(wiring.Component):
    """Takes a whole pattern `x` on `i` in every clock, and gives its `verdict` on `o`.

    The result comes `latency` clocks later, with the `sum` unless `with_sum` is off. Of the
    element, only the weights, the reject band and the stages count. If a result is not taken, the
    pipeline stands still from the next clock. `i.ready` and `o.valid` depend on registers alone,
    and both are low in the clock after reset.
    """

    def __init__(self, element: Element, *, with_sum: bool = True) -> None:
        self.element, self.with_sum = element, with_sum
        self.latency = element.geometry.stages + 1
        fields = {"sum": sum_shape(element.weights)} if with_sum else {}
        super().__init__(
            {
                "i": In(stream.Signature(data.StructLayout({"x": element.geometry.inputs}))),
                "o": Out(stream.Signature(data.StructLayout({**fields, "verdict": VERDICT}))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, element = Module(), self.element
        datapath = Module()
        x = self.i.payload.x
        terms = Signal(element.geometry.terms)
        m.d.comb += terms.eq(with_products(x) if element.geometry.quadratic else x)
        datapath.submodules.summing_node = node = ConstantSummingNode(
            element.weights, terms, self.i.valid, stages=element.geometry.stages
        )
        datapath.submodules.limiter = limiter = Limiter(node.total, element.reject_band)
        result = Signal(self.o.payload.shape(), reset_less=True)
        datapath.d.sync += result.eq(Cat([node.total] if self.with_sum else [], limiter.verdict))
        valid = delayed(datapath, node.valid, 1, "valid", reset=True)

        # Each is the other's inverse but in the clock after reset. A register that resets to 1
        # would put an inverter before the enable of every flip-flop.
        moving, waiting = Signal(), Signal()
        refused = self.o.valid & ~self.o.ready
        m.d.sync += [moving.eq(~refused), waiting.eq(refused)]
        m.submodules.datapath = EnableInserter(moving)(datapath)
        # The result that was on offer when the pipeline made its last move.
        overtaken = Signal.like(result, name="overtaken")
        with m.If(moving):
            m.d.sync += overtaken.eq(result)
        m.d.comb += [
            self.i.ready.eq(moving),
            self.o.valid.eq(valid | waiting),
            self.o.payload.eq(Mux(waiting, overtaken, result)),
        ]
        return m
