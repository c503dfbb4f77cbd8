"""The encoder: comparators that turn the columns of a row into the ±1 inputs of any circuit."""

from collections.abc import Sequence
from itertools import groupby

from amaranth.hdl import Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from adaline_model.raw.fields import Field, identifier


def row_layout(fields: Sequence[Field]) -> data.StructLayout:
    shapes = (Shape(field.bits, field.is_number) for field in fields)
    return data.StructLayout({str(place): shape for place, shape in enumerate(shapes)})


class Encoder(wiring.Component):
    """`x` is the pattern for the codes in `row`, in the same clock."""

    def __init__(self, fields: Sequence[Field]) -> None:
        self.fields = fields
        inputs = sum(len(field.tests) for field in fields)
        super().__init__({"row": In(row_layout(fields)), "x": Out(inputs)})

    def elaborate(self, platform: object) -> Module:
        m, inputs = Module(), []
        for place, field in enumerate(self.fields):
            name = identifier(place, field.column.name)
            code = Signal(field.bits, name=name)
            m.d.comb += code.eq(self.row[str(place)])
            for bound, and_above in field.tests:
                relation = f"{'from' if and_above else 'is'}_{bound}".replace("-", "minus_")
                holds = Signal(name=f"x{place}_{relation}")
                equal = code == bound % (1 << field.bits)
                m.d.comb += holds.eq(at_least(code, bound) if and_above else equal)
                inputs.append(holds)
        m.d.comb += self.x.eq(Cat(inputs))
        return m


def at_least(code: Value, bound: int) -> Value:
    """Whether `code`, in two's complement, is `bound` or more.

    `>=` would take a cell of carry chain for every bit. Against a constant, plain logic does: over
    a run of ones in the bound, the code must have them all and still hold below; over a run of
    zeros, any one settles it.
    """
    sign = len(code) - 1
    holds: Value | None = None
    for is_one, run in groupby(range(sign), lambda place: bound >> place & 1):
        places = list(run)
        part = code[places[0] : places[-1] + 1]
        if is_one:
            holds = part.all() if holds is None else part.all() & holds
        elif holds is not None:
            holds = part.any() | holds
    if holds is None:
        return Const(1) if bound < 0 else ~code[sign]
    return ~code[sign] | holds if bound < 0 else ~code[sign] & holds


class BehindEncoder(wiring.Component):
    """`inner` with a whole row of codes in place of the bits `x` on `i`, in one beat.

    `inner` takes a pattern in so many `beats`. The first passes in the clock in which the row is
    taken, so a row keeps its place among the accesses; the others follow from a shift register.
    The other streams, and the other fields of `i`, are those of `inner`.
    """

    def __init__(self, inner: wiring.Component, fields: Sequence[Field], beats: int) -> None:
        self._inner, self._fields, self._beats = inner, fields, beats
        members = dict(inner.signature.members)
        beat = members["i"].signature.members["payload"].shape
        self._beside = {name: each.shape for name, each in beat if name not in ("x", "last")}
        row = data.StructLayout({"x": row_layout(fields), **self._beside})
        super().__init__(members | {"i": In(stream.Signature(row))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.encoder = encoder = Encoder(self._fields)
        m.submodules.circuit = self._inner
        for name in self.signature.members:
            if name != "i":
                wiring.connect(m, wiring.flipped(getattr(self, name)), getattr(self._inner, name))
        onward = getattr(self._inner, "i")  # noqa: B009
        row, beat = self.i.payload, onward.payload
        x = Value.cast(beat.x)
        beside = Cat(row[name] for name in self._beside)
        passed_on = Cat(beat[name] for name in self._beside)
        m.d.comb += encoder.row.eq(row.x)

        if self._beats == 1:
            m.d.comb += [
                x.eq(encoder.x),
                passed_on.eq(beside),
                onward.valid.eq(self.i.valid),
                self.i.ready.eq(onward.ready),
            ]
            if "last" in dict(beat.shape()):
                m.d.comb += beat.last.eq(1)
            return m

        beats_left = Signal(range(self._beats))
        unsent = Signal(len(encoder.x) - len(x), reset_less=True)
        held = Signal(len(beside), reset_less=True)
        sending = Signal()
        m.d.comb += [
            x.eq(Mux(sending, unsent, encoder.x)),
            passed_on.eq(Mux(sending, held, beside)),
            beat.last.eq(beats_left == 1),
            onward.valid.eq(sending | self.i.valid),
            self.i.ready.eq(onward.ready & ~sending),
        ]
        with m.If(onward.valid & onward.ready):
            m.d.sync += [
                sending.eq(~beat.last),
                beats_left.eq(Mux(sending, beats_left - 1, self._beats - 1)),
                unsent.eq(Mux(sending, unsent, encoder.x)[len(x) :]),
                held.eq(passed_on),
            ]
        return m
