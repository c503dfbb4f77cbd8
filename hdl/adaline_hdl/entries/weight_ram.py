"""A single-port memory of weights, with the adders that adapt them on their way back in."""

from collections.abc import Sequence

from amaranth.hdl import Cat, Const, Module, Mux, Shape, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from adaline_hdl.adaptation_unit import adapt
from adaline_hdl.entries.generator import WeightGenerator
from adaline_hdl.pipeline import delayed, named
from adaline_hdl.table import Table
from adaline_hdl.terms import SignGates
from adaline_model.networks.draws import Draw
from adaline_model.parameters import Geometry

Rows = Sequence[Sequence[int]]

# Past this a UP5K needs its single-port RAM, which can have no initial contents.
_LARGE_BITS = 2**16


def padded(geometry: Geometry, rows: Rows) -> list[int]:
    """The rows end to end, each filled with zeros to a whole number of folds."""
    padding = [0] * (geometry.folds * geometry.lanes - geometry.terms)
    return [weight for row in rows for weight in (*row, *padding)]


class WeightRam(wiring.Component):
    """Holds `rows`, a word for each fold. `word` is the one named by `address` a clock ago.

    With `change` beside the address, the word is written back three clocks later, and nothing can
    be read in that clock; changes may come in every second clock. In the clock of `word`, it is
    adapted by `move`, `label` and `factors`, or with `write` and no move, `value` goes into `lane`.
    `ends` marks a row's last fold, whose spare lanes stay 0.

    Reset starts `restoring` the rows, from a ROM or, if they are those of a `draw`, a generator.
    That takes two clocks a word, and four more to read one bit back: iCE40 block RAM sleeps for
    some microseconds after configuration, and if the bit is not there the pass starts again.
    """

    def __init__(
        self, geometry: Geometry, rows: Rows, draw: Draw | None, kind: SignGates, move: Shape
    ) -> None:
        self._geometry, self._draw, self._kind = geometry, draw, kind
        self._initial, self._depth = padded(geometry, rows), len(rows) * geometry.folds
        weight = signed(geometry.weight_bits)
        super().__init__(
            {
                "address": In(range(self._depth)),
                "change": In(1),
                "ends": In(1),
                "word": Out(data.ArrayLayout(weight, geometry.lanes)),
                "move": In(move),
                "label": In(1),
                "factors": In(geometry.lanes * kind.factor_bits),
                "write": In(1),
                "lane": In(range(geometry.lanes)),
                "value": In(weight),
                "restoring": Out(1, init=1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, geometry, layout = Module(), self._geometry, self.word.shape()
        change, address, changing = Signal(), Signal.like(self.address), Signal()
        m.d.sync += changing.eq(change)
        restored = layout(self._restore(m, change, address, changing))

        ended = delayed(m, self.ends, 1, "ended")
        used_in_last = geometry.terms - (geometry.folds - 1) * geometry.lanes
        written = []
        for lane, gain in enumerate(self._kind.gains(self.move, self.label, self.factors)):
            register = Signal(layout.elem_shape, name=f"lane{lane}_written", reset_less=True)
            write = self.write & (self.lane == lane)
            weight = self.word[lane]
            adapt(
                m,
                register,
                weight=weight,
                update=changing,
                gain=gain,
                write=write,
                value=self.value,
            )
            if lane >= used_in_last:
                with m.If(changing & ended):
                    m.d.sync += register.eq(0)
            with m.If(changing & self.restoring):
                m.d.sync += register.eq(restored[lane])
            written.append(register)

        # Where the first word is the one read back, nothing rests on what the RAM held at first.
        is_large = layout.size * self._depth > _LARGE_BITS
        attrs = {"no_init": 1} if is_large and any(self._initial[: geometry.lanes]) else {}
        m.submodules.ram = ram = Memory(shape=layout.size, depth=self._depth, init=[], attrs=attrs)
        read, write = ram.read_port(), ram.write_port()
        storing = delayed(m, changing, 2, "storing", reset=True)
        port = named(m, Mux(storing, delayed(m, address, 3, "stored"), address), "port_address")
        m.d.comb += [
            *(read.addr.eq(port), read.en.eq(~storing), self.word.eq(read.data)),
            *(write.addr.eq(port), write.en.eq(storing), write.data.eq(Cat(written))),
        ]
        return m

    def _restore(self, m: Module, change: Signal, address: Signal, changing: Value) -> Value:
        """Drive `change` and `address`, and return the initial word for the clock after."""
        lanes, layout = self._geometry.lanes, self.word.shape()
        witness = next((place for place, weight in enumerate(self._initial) if weight), 0)
        sweeping, tick = Signal(init=1), Signal(range(2 * self._depth))
        at_end = tick == 2 * self._depth - 1
        with m.If(sweeping):
            m.d.sync += [tick.eq(Mux(at_end, 0, tick + 1)), sweeping.eq(~at_end)]
        m.d.comb += [
            change.eq(self.change | sweeping & ~tick[0]),
            address.eq(
                Mux(self.restoring, Mux(sweeping, tick[1:], witness // lanes), self.address)
            ),
        ]
        checking, weight = delayed(m, at_end, 4, "checking", reset=True), self._initial[witness]
        found = (
            self.word[witness % lanes][(weight & -weight).bit_length() - 1] if weight else Const(1)
        )
        with m.If(checking):
            m.d.sync += [sweeping.eq(~found), self.restoring.eq(~found)]

        if not weight:
            return Const(0, layout.size)
        if self._draw:
            m.submodules.initial = source = WeightGenerator(self._geometry, self._draw)
            m.d.comb += [source.advance.eq(changing & self.restoring), source.rewind.eq(checking)]
        else:
            m.submodules.initial = source = Table(layout.elem_shape, self._initial, lanes)
            m.d.comb += source.address.eq(tick[1:])
        return source.word.as_value()
