"""A single-port memory of weights, with the adders that adapt them on their way back in."""

from collections.abc import Sequence

from amaranth.hdl import Cat, Const, Module, Mux, Shape, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks import adaptation_unit
from adaline_hdl.blocks.arithmetic import add_or_subtract
from adaline_hdl.blocks.pipeline import delayed, named
from adaline_hdl.stores.generator import WeightGenerator
from adaline_hdl.stores.lasting import LastingMemory, copies
from adaline_hdl.stores.rom import Table
from adaline_hdl.terms.signs import Term, TermGates
from adaline_model.layers.draws import Draw
from adaline_model.parameters import Geometry

Rows = Sequence[Sequence[int]]
_Overrides = Sequence[tuple[Value, Value]]

# From the address of a word that changes to its write. It is odd, to fall between two reads.
WRITE_LATENCY = 3
# Past this a UP5K needs its single-port RAM, which can have no initial contents.
_LARGE_BITS = 2**16
# One of those RAMs is so wide. A memory that needs only one should take it from half that size.
_NARROW_BITS = 16


def padded(geometry: Geometry, rows: Rows) -> list[int]:
    """The rows end to end, each filled with zeros to a whole number of folds."""
    padding = [0] * (geometry.folds * geometry.lanes - geometry.terms)
    return [weight for row in rows for weight in (*row, *padding)]


class WeightRam(wiring.Component):
    """Holds `rows` of weights, a word for each fold, and changes a word in place:

        wᵢ ← clamp(wᵢ ± move·factorᵢ)

    Reset starts `restoring` the rows, from a ROM or, if they are those of a `draw`, a generator.
    That takes two clocks a word, and four more to read one bit back: iCE40 block RAM sleeps for
    some microseconds after configuration, and if the bit is not there the pass starts again.

    Parameters
    ----------
    latency
        From `address` to `word`: 1, or 2 with a register behind the memory.
    clamps_late
        A lane adds before its register, and clamps behind it. That shortens the path from the
        memory, and lets a simulator skip the lanes during sums. Where the weight port is tied off,
        it costs a LUT for each bit.

    Members
    -------
    address, word
        A fold, and its weights.
    change
        Beside an address: write that word back after `WRITE_LATENCY`. Nothing can be read in that
        clock, so changes come at most in every second one.
    ends
        Beside an address: it is a row's last fold, whose spare lanes stay 0.
    move, label, factors
        Beside a word that changes: the step, its direction, and the terms that it multiplies.
    write, lane, value
        Beside a word that changes with no move: put `value` into `lane`. `value` must hold until
        the word is written.
    """

    def __init__(
        self,
        geometry: Geometry,
        rows: Rows,
        *,
        draw: Draw | None,
        kind: TermGates,
        move: Shape,
        latency: int,
        clamps_late: bool,
    ) -> None:
        self._lane = self._adds_then_clamps if clamps_late else self._adds_and_clamps
        self._geometry, self._draw, self._kind, self._latency = geometry, draw, kind, latency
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
        m, layout = Module(), self.word.shape()
        attrs = dict.fromkeys(self._marks(copies(platform)), 1)
        m.submodules.ram = ram = LastingMemory(shape=layout.size, depth=self._depth, attrs=attrs)
        read, write = ram.read_port(), ram.write_port()

        # A change takes three steps: the word is read, then it is `changing`, and then `storing`.
        change = Signal()
        storing = Signal()
        changing = delayed(m, change, self._latency, "changing", reset=True)
        until_stored = WRITE_LATENCY - self._latency
        changed = delayed(m, changing, until_stored - 1, "changed", reset=True)
        m.d.sync += storing.eq(changed)

        # An address has far to go to every block. Those of storing and of restoring are known a
        # clock ahead and share a register, which leaves one choice on that way.
        own_address = Signal(self.address.shape())
        port = named(m, Mux(storing | self.restoring, own_address, self.address), "port_address")
        initial = self._restore(m, change, own_address, changing, layout(read.data))
        changed_address = delayed(m, port, WRITE_LATENCY - 1, "changed_address")
        with m.If(changed):
            m.d.sync += own_address.eq(changed_address)
        m.d.comb += [
            read.addr.eq(port),
            read.en.eq(~storing),
            self.word.eq(delayed(m, read.data, self._latency - 1, "read_word")),
            write.addr.eq(port),
            write.en.eq(storing),
            write.data.eq(Cat(self._changed_weights(m, changing, layout(initial)))),
        ]
        return m

    def _marks(self, entries: int) -> list[str]:
        """For the printer, and for the flow of a device with large RAMs."""
        layout = self.word.shape()
        bits = layout.size * self._depth * entries
        # Where the first word is the one read back, nothing rests on what the RAM held at first.
        if not any(self._initial[: layout.length]):
            return []
        if layout.size <= _NARROW_BITS and bits > _LARGE_BITS // 2:
            return ["no_init", "deep_and_narrow"]
        return ["no_init"] if bits > _LARGE_BITS else []

    def _changed_weights(self, m: Module, changing: Value, initial: data.View) -> list[Value]:
        """The word that was `changing`, from the next clock until it is stored."""
        geometry = self._geometry
        ended = delayed(m, self.ends, self._latency, "ended")
        used_in_last = geometry.terms - (geometry.folds - 1) * geometry.lanes
        weights = []
        for lane, gain in enumerate(self._kind.gains(self.move, self.label, self.factors)):
            assert isinstance(gain, Term), "no table rounds its gains"
            # Weights that take the place of the adapted one. The last whose condition holds wins.
            overrides = [(self.restoring, initial[lane])]
            if lane >= used_in_last:
                overrides.insert(0, (ended, Const(0, self.value.shape())))
            weights.append(self._lane(m, lane, gain, changing, overrides))
        return weights

    def _adds_and_clamps(
        self, m: Module, lane: int, gain: Term, changing: Value, overrides: _Overrides
    ) -> Value:
        written = Signal(self.value.shape(), name=f"lane{lane}_written", reset_less=True)
        adaptation_unit.adapt(
            m,
            written,
            weight=self.word[lane],
            update=changing,
            gain=gain,
            write=self.write & (self.lane == lane),
            value=self.value,
        )
        for condition, weight in overrides:
            with m.If(changing & condition):
                m.d.sync += written.eq(weight)
        return written

    def _adds_then_clamps(
        self, m: Module, lane: int, gain: Term, changing: Value, overrides: _Overrides
    ) -> Value:
        """Each value is used once, and under an enable: only such logic does a simulator skip."""
        moved = Signal(len(self.value) + 2, name=f"lane{lane}_moved", reset_less=True)
        # A write is marked in the top bit, which no sum without a move reaches.
        is_written = self.write & (self.lane == lane)
        marked = Cat(_raised(self.word[lane]), Const(0, 1), is_written)
        with m.If(changing):
            m.d.sync += moved.eq(self._plus(marked, gain))
            for condition, weight in overrides:
                with m.If(condition):
                    m.d.sync += moved.eq(_raised(weight))
        return self._clamped(moved)

    def _plus(self, weight: Value, gain: Term) -> Value:
        """Modulo the width of `weight`. Lanes that share a move share its negative too."""
        bits = len(weight)
        if self._geometry.input_bits:
            return add_or_subtract(weight.as_signed(), *gain, bits)
        move = _widened(gain.value, bits)
        return weight + Mux(gain.negate, (-move)[:bits], move)

    def _clamped(self, moved: Value) -> Value:
        """The top two bits of a raised sum are 00 in range, 01 above it and 11 below.

        The spare code, 10, marks a write. So each bit of the weight is one LUT4.
        """
        outside, too_low = adaptation_unit.overflow(moved)
        is_written = moved[-2:] == 0b10
        low_bits = Mux(too_low, 0, moved[:-3] | outside.replicate(len(moved) - 3))
        sign = too_low | ~(moved[-3] | outside)
        return Mux(is_written, self.value.as_unsigned(), Cat(low_bits, sign))

    def _restore(
        self, m: Module, change: Signal, address: Signal, changing: Value, read_word: data.View
    ) -> Value:
        """Drive `change`, and load the `address` of the next clock.

        Returns the initial word that goes with `changing`.
        """
        lanes = self._geometry.lanes
        witness = next((place for place, weight in enumerate(self._initial) if weight), 0)
        sweeping = Signal(init=1)
        tick = Signal(range(2 * self._depth))
        swept_word, at_end = tick[1:], tick == 2 * self._depth - 1
        with m.If(sweeping):
            m.d.sync += tick.eq(Mux(at_end, 0, tick + 1))
            m.d.sync += sweeping.eq(~at_end)
        m.d.comb += change.eq(self.change | sweeping & ~tick[0])
        m.d.sync += address.eq(Mux(sweeping & ~at_end, (tick + 1)[1:], witness // lanes))

        checking = delayed(m, at_end, WRITE_LATENCY + 1, "checking", reset=True)
        weight = self._initial[witness]
        lowest_one = (weight & -weight).bit_length() - 1
        found = read_word[witness % lanes][lowest_one] if weight else Const(1)
        with m.If(checking):
            m.d.sync += sweeping.eq(~found)
            m.d.sync += self.restoring.eq(~found)
            m.d.sync += address.eq(0)

        if not weight:
            return Const(0, read_word.shape().size)
        if self._draw:
            m.submodules.initial = source = WeightGenerator(self._geometry, self._draw)
            m.d.comb += source.advance.eq(changing & self.restoring)
            m.d.comb += source.rewind.eq(checking)
        else:
            # The sweep names each word for two clocks, so this serves either latency.
            m.submodules.initial = source = Table(self.value.shape(), self._initial, lanes)
            m.d.comb += source.address.eq(swept_word)
        return source.word.as_value()


def _raised(weight: Value) -> Value:
    """Counted from the lowest weight, which only inverts the top bit."""
    return weight.as_unsigned() ^ 1 << len(weight) - 1


def _widened(value: Value, bits: int) -> Value:
    filler = value[-1] if value.shape().signed else Const(0, 1)
    return Cat(value, filler.replicate(bits))[:bits]
