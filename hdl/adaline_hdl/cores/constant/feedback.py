"""The feedback taps of an equaliser whose weights are constant."""

from collections.abc import Mapping, Sequence

from amaranth.hdl import Module, Mux, Shape, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.pipeline import named
from adaline_hdl.blocks.sample_payloads import verdict_shape
from adaline_hdl.blocks.summing_node import add_up, tree_levels
from adaline_hdl.sources.delay_line import register_line
from adaline_hdl.terms.signs import Term
from adaline_model.combiner.parameters import CombinerGeometry


class ConstantFeedback(wiring.Component):
    """sum = Σ cᵢ·term(Vᵢ) over the latest verdicts Vᵢ, for each row of coefficients in `by_part`.

    A verdict has few values, so the line keeps verdicts, and each product is a small table.
    Reset makes them all 0.

    Parameters
    ----------
    target
        The level T, from which the symbol of a verdict follows.
    at_once
        The `sums` count a verdict in the clock in which it comes, and not from the next.

    Members
    -------
    verdict : In(ArrayLayout)
        Its parts enter the line in a clock with `decided`.
    sums : Out(signed).array(parts)
    """

    def __init__(
        self,
        geometry: CombinerGeometry,
        by_part: Sequence[Sequence[int]],
        target: int,
        *,
        at_once: bool,
    ) -> None:
        self._geometry, self._by_part, self._at_once = geometry, by_part, at_once
        self._terms = _terms_of_verdicts(geometry, target)
        reach = max(map(abs, self._terms.values())) * sum(map(abs, by_part[0]))
        super().__init__(
            {
                "verdict": In(data.ArrayLayout(verdict_shape(geometry), geometry.parts)),
                "decided": In(1),
                "sums": Out(range(-reach - 1, reach + 1)).array(geometry.parts),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, newest, length = Module(), [*self.verdict], self._geometry.feedback_terms
        line = register_line(m, platform, newest, self.decided, length, "fed_back")
        if self._at_once:
            moved = zip([*newest, *line], line, strict=False)
            line = [named(m, Mux(self.decided, new, old), "latest") for new, old in moved]
        for part, (total, coefficients) in enumerate(zip(self.sums, self._by_part, strict=True)):
            products = [
                Term(self._product(m, coefficient, verdict, f"product{part}_{at}"))
                for at, (coefficient, verdict) in enumerate(zip(coefficients, line, strict=True))
            ]
            no_registers = [0] * tree_levels(length)
            m.d.comb += total.eq(add_up(m, products, no_registers, f"summing_node{part}").value)
        return m

    def _product(self, m: Module, coefficient: int, verdict: Value, name: str) -> Value:
        table = {code: coefficient * term for code, term in self._terms.items()}
        reach = max(map(abs, table.values()))
        product = Signal(Shape.cast(range(-reach - 1, reach + 1)), name=name)
        with m.Switch(verdict):
            for code, value in table.items():
                with m.Case(code):
                    m.d.comb += product.eq(value)
        return product


def _terms_of_verdicts(geometry: CombinerGeometry, target: int) -> Mapping[int, int]:
    """Each verdict's symbol, brought from the width of an output to that of a term."""
    sizes = geometry.slicer.sizes(target) if geometry.slicer else [0, target]
    symbols = {
        sign * verdict: sign * size for verdict, size in enumerate(sizes) for sign in (1, -1)
    }
    return {
        verdict: symbol << geometry.input_bits >> geometry.output_bits
        for verdict, symbol in symbols.items()
    }
