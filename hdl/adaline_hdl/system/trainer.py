"""The core, with what feeds it patterns and what counts its results."""

from collections.abc import Sequence

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.ports import settings_layout
from adaline_hdl.system.epoch_sequencer import EpochSequencer
from adaline_hdl.system.pattern_buffer import PatternBuffer
from adaline_hdl.system.pattern_memory import PatternMemory
from adaline_model.parameters import Geometry
from adaline_model.peripheral import registers as reg
from adaline_model.peripheral.registers import Action


def of_each(result: data.View, field: str) -> list[Value]:
    """The `sum`, `verdict` or `delta` of each element in a result, or one that stands for all.

    A MADALINE gives only the sums of its classes, and for δ how many elements adapted.
    """
    members = result.shape().members
    if f"{field}s" in members:
        return list(result[f"{field}s"])
    if "adapted" in members:
        return [result.adapted if field == "delta" else Const(0)]
    return [result[field]]


def _total(values: Sequence[Value]) -> Value:
    half = len(values) // 2
    return _total(values[:half]) + _total(values[half:]) if half else values[0]


class Trainer(wiring.Component):
    """Carries out the `action` that comes with a pulse of `go`, and pulses `done`.

    `action` and `label` must hold until then. A run is done when it has begun. The register file
    reaches the weights through `core`, and the PATTERN words through `buffer`.
    """

    def __init__(self, core: wiring.Component, geometry: Geometry, capacity: int) -> None:
        label = core.i.payload.label
        self.core = core
        self.buffer = PatternBuffer(geometry)
        self.memory = PatternMemory(geometry, capacity, len(label))
        self.sequencer = EpochSequencer(capacity)
        super().__init__(
            {
                "label": In(label.shape()),
                "settings": In(settings_layout(geometry)),
                "action": In(reg.COMMAND.fields["action"].width),
                "go": In(1),
                "done": Out(1),
                "latest": Out(core.o.payload.shape()),
                **{counter.name.lower(): Out(reg.WORD_BITS) for counter in reg.COUNTERS},
            }
        )
        self.counters = {counter: getattr(self, counter.name.lower()) for counter in reg.COUNTERS}

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.core = core = self.core
        m.submodules.pattern_buffer = buffer = self.buffer
        m.submodules.pattern_memory = memory = self.memory
        m.submodules.epoch_sequencer = sequencer = self.sequencer

        storing, presenting, updated = Signal(), Signal(), Signal()
        busy, beat = sequencer.busy, core.i.payload
        m.d.comb += [
            storing.eq(self.action == Action.STORE),
            presenting.eq(self.action.matches(Action.RECOGNISE, Action.TRAIN)),
            buffer.start.eq(self.go & (storing | presenting)),
            buffer.o.ready.eq(storing | core.i.ready),
            memory.i.payload.eq(buffer.o.payload),
            memory.i.valid.eq(buffer.o.valid & storing),
            memory.i_label.eq(self.label),
            memory.forget.eq(self._does(Action.FORGET)),
            memory.o.ready.eq(sequencer.feeding & core.i.ready),
            core.i.valid.eq(sequencer.feeding | buffer.o.valid & ~storing),
            beat.x.eq(Mux(busy, memory.o.payload.x, buffer.o.payload.x)),
            beat.last.eq(Mux(busy, memory.o.payload.last, buffer.o.payload.last)),
            beat.label.eq(Mux(busy, memory.o_label, self.label)),
            beat.train.eq(busy | (self.action == Action.TRAIN)),
            core.o.ready.eq(1),
            updated.eq(Cat(of_each(core.o.payload, "delta")).any()),
            sequencer.start.eq(self._does(Action.RUN)),
            sequencer.stop.eq(self._does(Action.STOP)),
            sequencer.rows.eq(memory.stored),
            sequencer.fed.eq(memory.o.ready & memory.o_final),
            sequencer.result.eq(core.o.valid),
            sequencer.updated.eq(updated),
            self.done.eq(
                self.go & ~(storing | presenting)
                | memory.i.valid & buffer.o.payload.last
                | core.o.valid & ~busy
            ),
        ]
        if "settings" in beat.shape().members:
            m.d.comb += beat.settings.eq(self.settings)
        with m.If(core.o.valid):
            m.d.sync += self.latest.eq(core.o.payload)
        self._count(m, updated)
        return m

    def _does(self, action: Action) -> Value:
        return self.go & (self.action == action)

    def _count(self, m: Module, updated: Value) -> None:
        core, busy = self.core, self.sequencer.busy
        result = core.o.payload
        # A run counts from its first beat. A lone pattern counts but for the gearbox's gaps.
        accepted, inside = Signal(), Signal()
        m.d.comb += accepted.eq(core.i.valid & core.i.ready)
        with m.If(accepted & (busy | core.i.payload.last)):
            m.d.sync += inside.eq(1)
        with m.Elif(~busy & core.o.valid):
            m.d.sync += inside.eq(0)
        was_busy = Signal()
        m.d.sync += was_busy.eq(busy)
        ended = was_busy & ~busy
        with m.If(ended):
            m.d.sync += inside.eq(0)

        unidentified = result.tie if "tie" in result.shape().members else result.verdict == 0
        events = {
            reg.PATTERNS: (core.o.valid, 1),
            reg.UPDATES: (core.o.valid & updated, 1),
            reg.UNIDENTIFIED: (core.o.valid & unidentified, 1),
            reg.EPOCHS: (self.sequencer.epoch_ends, 1),
            reg.CYCLES: (accepted | inside & ~ended, 1),
            reg.CHECKSUM: (core.o.valid, _total(of_each(result, "sum"))),
        }
        for register, counter in self.counters.items():
            happens, amount = events[register]
            with m.If(happens):
                m.d.sync += counter.eq(counter + amount)
        with m.If(self._does(Action.CLEAR)):
            m.d.sync += Cat(self.counters.values()).eq(0)
