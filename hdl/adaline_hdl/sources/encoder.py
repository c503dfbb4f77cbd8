"""The encoder: it turns the columns of a row into the ±1 inputs or the samples of any circuit."""

from collections.abc import Sequence
from itertools import groupby

from amaranth.hdl import Cat, Const, Module, Mux, Shape, Signal, Value, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.arithmetic import saturated
from adaline_hdl.blocks.pipeline import named
from adaline_hdl.blocks.sample_payloads import parts_of
from adaline_hdl.cores.constant.summing_node import weighted_bits
from adaline_model.raw.fields import Field, Test, identifier
from adaline_model.raw.ramps import Ramp


def code_shape(field: Field) -> Shape:
    return Shape(field.bits, field.is_signed)


def row_layout(fields: Sequence[Field]) -> data.StructLayout:
    return data.StructLayout({str(place): code_shape(field) for place, field in enumerate(fields)})


class Scaler(wiring.Component):
    """sample = (gain × code + bias) >> shift, clamped: a column's centring and scaling.

    The gain is a constant, so it takes adders and no multiplier. Combinational.

    Members
    -------
    code : In(shape)
        The column's value, in its own steps.
    sample : Out(signed(ramp.bits))
    """

    def __init__(self, shape: Shape, ramp: Ramp) -> None:
        self._ramp = ramp
        super().__init__({"code": In(shape), "sample": Out(signed(ramp.bits))})

    def elaborate(self, platform: object) -> Module:
        m, ramp = Module(), self._ramp
        weights = [ramp.gain << bit for bit in range(len(self.code))]
        if self.code.shape().signed:
            weights[-1] = -weights[-1]
        total = weighted_bits(m, self.code, weights, ramp.bias)
        unbounded = named(m, total.shift_right(ramp.shift), "unbounded")
        m.d.comb += self.sample.eq(saturated(unbounded, ramp.bits))
        return m


class Encoder(wiring.Component):
    """The pattern for a row of codes, in the same clock.

    Members
    -------
    row : In(a code for each field)
    x : Out(input_bits for each input)
        One bit is high for +1. More are a sample: a number's comes from a `Scaler`, and a
        comparator chooses between two.
    """

    def __init__(self, fields: Sequence[Field], input_bits: int = 1) -> None:
        self.fields, self._input_bits = fields, input_bits
        inputs = sum(len(field.column.input_names) for field in fields)
        super().__init__({"row": In(row_layout(fields)), "x": Out(inputs * input_bits)})

    def elaborate(self, platform: object) -> Module:
        m, inputs = Module(), list[Value]()
        for place, field in enumerate(self.fields):
            code = named(m, self.row[str(place)], identifier(place, field.column.name))
            if field.ramp:
                m.submodules[f"scaler{place}"] = scaler = Scaler(code.shape(), field.ramp)
                m.d.comb += scaler.code.eq(code)
                is_missing = 0 if field.missing is None else code == field.missing
                inputs.append(Mux(is_missing, field.fill, scaler.sample)[: self._input_bits])
            tested = [_tested(m, place, code, test, field) for test in field.tests]
            if field.levels:
                tested = list(map(self._level, tested, field.levels))
            inputs += tested
        m.d.comb += self.x.eq(Cat(inputs))
        return m

    def _level(self, holds: Value, levels: tuple[int, int]) -> Value:
        low, high = (Const(level, signed(self._input_bits)) for level in levels)
        return Mux(holds, high, low)


def _tested(m: Module, place: int, code: Value, test: Test, field: Field) -> Value:
    if test.code > field.highest:
        return Const(0, 1)
    if test.and_above:
        holds = at_least(code if field.is_signed else Cat(code, 0), test.code)
    else:
        holds = code == test.code
    relation = f"{'from' if test.and_above else 'is'}_{test.code}".replace("-", "minus_")
    return named(m, holds, f"x{place}_{relation}")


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
    """`inner` with a whole row of codes in place of the inputs `x` on `i`, in one beat.

    `inner` takes a pattern in so many `beats`. The first passes in the clock in which the row is
    taken, so a row keeps its place among the accesses; the others follow from a shift register.
    The other streams, and the other fields of `i`, are those of `inner`. But with `responses`,
    each part of `desired` is a code too, and has a `Scaler`.
    """

    def __init__(
        self,
        inner: wiring.Component,
        fields: Sequence[Field],
        beats: int,
        input_bits: int = 1,
        responses: Sequence[Field] = (),
    ) -> None:
        self._inner, self._fields, self._beats = inner, fields, beats
        self._input_bits, self._responses = input_bits, responses
        members = dict(inner.signature.members)
        beat = members["i"].signature.members["payload"].shape
        self._beside = {name: each.shape for name, each in beat if name not in ("x", "last")}
        if responses:
            code = code_shape(responses[0])
            self._beside["desired"] = data.ArrayLayout(code, 2) if len(responses) == 2 else code
        row = data.StructLayout({"x": row_layout(fields), **self._beside})
        super().__init__(members | {"i": In(stream.Signature(row))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.encoder = encoder = Encoder(self._fields, self._input_bits)
        m.submodules.circuit = self._inner
        for name in self.signature.members:
            if name != "i":
                wiring.connect(m, wiring.flipped(getattr(self, name)), getattr(self._inner, name))
        onward = getattr(self._inner, "i")  # noqa: B009
        row, beat = self.i.payload, onward.payload
        x = Value.cast(beat.x)
        scaled = {"desired": self._scaled_response(m)} if self._responses else {}
        beside = Cat(scaled.get(name, row[name]) for name in self._beside)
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

    def _scaled_response(self, m: Module) -> Value:
        codes, samples = parts_of(self.i.payload.desired), []
        for part, (code, field) in enumerate(zip(codes, self._responses, strict=True)):
            assert field.ramp
            m.submodules[f"desired_scaler{part}"] = scaler = Scaler(code.shape(), field.ramp)
            m.d.comb += scaler.code.eq(code)
            samples.append(scaler.sample)
        return Cat(samples)
