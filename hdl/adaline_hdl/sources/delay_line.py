"""A filter's terms, xᵢ[n] = x[n − i]: all at once from registers, or by folds from block RAM.

Several lines that move together lie interleaved, as one that moves on by several terms at a time.
"""

from collections.abc import Sequence
from typing import NamedTuple

from amaranth.hdl import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.pipeline import delayed, named
from adaline_hdl.rules import RuleGates
from adaline_hdl.stores.lasting import LastingMemory, lasting
from adaline_hdl.terms.products import Products
from adaline_model.combiner.parameters import CombinerGeometry


def register_line(
    m: Module, platform: object, entering: Sequence[Value], push: Value, length: int, name: str
) -> list[Value]:
    """The last `length` values, newest first, from the clock after each `push`. Reset gives 0."""
    line = [
        Signal(entering[at % len(entering)].shape(), name=f"{name}{at}") for at in range(length)
    ]
    with m.If(push):
        for place, newer in zip(line, [*entering, *line], strict=False):
            m.d.sync += place.eq(newer)
    lasting(m, platform, *line)
    return [*line]


class Line(NamedTuple):
    """`terms`, and the `factors` that they give to the multipliers."""

    terms: Sequence[Value]
    factors: Sequence[Value]

    @classmethod
    def of(cls, m: Module, kind: Products, terms: Sequence[Value], name: str) -> "Line":
        return cls(terms, kind.of_terms(m, terms, name))

    def kept(self, m: Module, platform: object, push: Value, length: int, name: str) -> "Line":
        """The last `length` terms that have entered as these do, in a `register_line`."""
        terms = register_line(m, platform, self.terms, push, length, name)
        if self.factors is self.terms:
            return Line(terms, terms)
        count = length * len(self.factors) // len(self.terms)
        return Line(terms, register_line(m, platform, self.factors, push, count, f"{name}_factor"))

    def first(self, length: int) -> "Line":
        count = length * len(self.factors) // len(self.terms)
        return Line(self.terms[:length], self.factors[:count])

    def then(self, other: "Line") -> "Line":
        return Line([*self.terms, *other.terms], [*self.factors, *other.factors])

    def directed(self, m: Module, kind: Products, rule: RuleGates) -> Sequence[Value]:
        """The factors of direction(xᵢ)."""
        directions = [rule.direction(term) for term in self.terms]
        if all(new is old for new, old in zip(directions, self.terms, strict=True)):
            return self.factors
        return kind.of_terms(m, directions, "direction")


class DelayLine(wiring.Component):
    """The last terms in block RAM, one word of `lanes` terms for each fold.

    The pass that sums a sample also moves the line on: each word is written back further up by as
    many terms as enter, and those that leave its top are carried into the next word. After reset
    all terms count as 0.

    Members
    -------
    fold : In(range(folds))
    pushing : In(1)
        High through one pass over all folds, in order.
    entering : In(ArrayLayout)
        The new first terms. They are read in the first clock of `pushing`.
    terms : Out(ArrayLayout)
        Those of the `fold` of the previous clock. In a push they have already moved on.
    oldest : Out(ArrayLayout)
        The last terms, which the next push drops.
    """

    def __init__(self, geometry: CombinerGeometry) -> None:
        self._geometry = geometry
        term = signed(geometry.input_bits)
        super().__init__(
            {
                "fold": In(range(geometry.folds)),
                "pushing": In(1),
                "entering": In(data.ArrayLayout(term, geometry.entering)),
                "terms": Out(data.ArrayLayout(term, geometry.lanes)),
                "oldest": Out(data.ArrayLayout(term, geometry.entering)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, geometry, bits = Module(), self._geometry, self._geometry.input_bits
        m.submodules.ram = ram = LastingMemory(
            shape=bits * geometry.lanes, depth=geometry.folds, attrs={"no_rw_check": 1}
        )
        read, write = ram.read_port(), ram.write_port()
        pushed = delayed(m, self.pushing, 1, "pushed", reset=True)
        # The memory keeps its contents through reset, so the first pass reads it as zeros.
        used = Signal()
        word = named(m, Mux(used, read.data, 0), "word")
        carried = Signal(bits * geometry.entering, reset_less=True)
        moved = Cat(carried, word)
        m.d.sync += carried.eq(Mux(pushed, moved[len(word) :], self.entering.as_value()))
        m.d.comb += [
            read.addr.eq(self.fold),
            write.addr.eq(delayed(m, self.fold, 1, "write_address")),
            write.data.eq(moved),
            write.en.eq(pushed),
            self.terms.eq(Mux(pushed, write.data, read.data)),
        ]
        at_end = pushed & ~self.pushing
        with m.If(at_end):
            m.d.sync += used.eq(1)
        for place, term in enumerate(self.oldest, geometry.forward_terms - geometry.entering):
            fold, lane = divmod(place, geometry.lanes)
            with m.If(at_end if fold == geometry.folds - 1 else pushed & (write.addr == fold)):
                m.d.sync += term.eq(write.data.word_select(lane, bits))
        lasting(m, platform, used, self.oldest.as_value())
        return m
