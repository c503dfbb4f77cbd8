"""The stored training set."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from adaline_hdl.system.pattern_buffer import inputs_layout
from adaline_model.parameters import Geometry


class PatternMemory(wiring.Component):
    """Adds the patterns on `i`, with `i_label`, and goes round them on `o`, a beat a clock.

    `stored` counts them, and `forget` sets it to 0. `o_label` goes with `o`, and `o_final` marks
    the last beat of the last pattern. Nothing may be added past `capacity`, and `o` may be taken
    only in whole rounds, from the second clock after the last pattern was added.
    """

    def __init__(self, geometry: Geometry, capacity: int, label_bits: int) -> None:
        self._geometry, self._capacity = geometry, capacity
        layout = inputs_layout(geometry)
        super().__init__(
            {
                "i": In(stream.Signature(layout, always_ready=True)),
                "i_label": In(label_bits),
                "forget": In(1),
                "stored": Out(range(capacity + 1)),
                "o": Out(stream.Signature(layout, always_valid=True)),
                "o_label": Out(label_bits),
                "o_final": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, geometry = Module(), self._geometry
        rows = max(2, self._capacity)
        # A label for each pattern, not each beat: a ninth bit would waste block RAM.
        m.submodules.beats = beats = _memory(geometry.beat_bits, rows * geometry.beats)
        m.submodules.labels = labels = _memory(len(self.i_label), rows)

        write_beat, write_label = beats.write_port(), labels.write_port()
        free, last_row = Signal.like(write_beat.addr), Signal.like(write_label.addr)
        m.d.comb += [
            write_beat.en.eq(self.i.valid),
            write_beat.addr.eq(free),
            write_beat.data.eq(self.i.payload.x),
            write_label.en.eq(self.i.valid),
            write_label.addr.eq(self.stored),
            write_label.data.eq(self.i_label),
        ]
        with m.If(self.forget):
            m.d.sync += [free.eq(0), self.stored.eq(0)]
        with m.Elif(self.i.valid):
            m.d.sync += free.eq(free + 1)
            with m.If(self.i.payload.last):
                m.d.sync += [self.stored.eq(self.stored + 1), last_row.eq(self.stored)]

        # The ports read where the pointers are about to be, so the data is there when they are.
        read_beat, read_label = beats.read_port(), labels.read_port()
        place, row = Signal.like(free), Signal.like(last_row)
        fold = Signal(range(max(2, geometry.beats)))
        taken, last = self.o.ready, self.o.payload.last
        m.d.comb += [
            last.eq(fold == geometry.beats - 1),
            self.o_final.eq(last & (row == last_row)),
            read_beat.addr.eq(Mux(taken, Mux(self.o_final, 0, place + 1), place)),
            read_label.addr.eq(Mux(taken & last, Mux(self.o_final, 0, row + 1), row)),
            self.o.payload.x.eq(read_beat.data),
            self.o_label.eq(read_label.data),
        ]
        m.d.sync += [place.eq(read_beat.addr), row.eq(read_label.addr)]
        with m.If(taken):
            m.d.sync += fold.eq(Mux(last, 0, fold + 1))
        return m


def _memory(width: int, depth: int) -> Memory:
    return Memory(shape=width, depth=depth, init=[], attrs={"no_rw_check": 1})
