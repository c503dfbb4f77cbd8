"""Any core that learns, shared by many entries: the channels of a filter, for one."""

from typing import Any

from amaranth.hdl import Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.pipeline import delayed, named
from adaline_hdl.blocks.summing_node import tree_levels
from adaline_hdl.schedules.turns import Turns


class InTurn(wiring.Component):
    """Each of the `entries` learns as if it had the `core` to itself.

    One pattern is inside at a time. It waits in a register while `Turns` hands the core to its
    entry, and so does an access. Reset restores the entries one by one, from the last.

    Parameters
    ----------
    beats
        How many a pattern has.
    words
        Those in which `Turns` swaps the core's registers. There are none with several beats.

    Members
    -------
    i
        The core's beats, with `entry` on a pattern's first, and `tag` on its last.
    o
        The core's result, with the pattern's `tag`. A pattern that names an entry past the last
        never reaches the core, and is `misframed` in the clock after its last beat.
    access, reply
        The core's, in one `entry`. Past the last, a read gives 0 and a write does nothing.
    """

    def __init__(self, core: Any, entries: int, tag_bits: int, *, beats: int, words: int) -> None:
        self.core, self._entries, self._beats, self._words = core, entries, beats, words
        entry, tag = {"entry": tree_levels(entries)}, {"tag": tag_bits}
        super().__init__(
            {
                "i": In(_with_fields(core.i, entry | tag)),
                "o": Out(_with_fields(core.o, {"misframed": 1} | tag)),
                "access": In(_with_fields(core.access, entry)),
                "reply": Out(_with_fields(core.reply, {})),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.turns = turns = Turns(self.core, self._entries, self._words)
        restoring = self._restore(m, turns)
        partway = Signal()
        # Neither a pattern nor an access is on its way.
        free = named(m, turns.at_rest & ~restoring & ~partway, "free")
        waiting = self._serve_accesses(m, turns, free, restoring)
        self._take_patterns(m, turns, partway, may_begin=free & ~waiting)
        return m

    def _restore(self, m: Module, turns: Turns) -> Value:
        """Returns whether an entry is still to be restored."""
        restoring = Signal(init=1)
        with m.If(restoring & turns.at_rest):
            m.d.sync += restoring.eq(turns.current != 0)
            m.d.comb += turns.start.eq(turns.current != 0)
            m.d.comb += turns.entry.eq(turns.current - 1)
        m.d.comb += turns.restart.eq(restoring & turns.done)
        return restoring

    def _serve_accesses(self, m: Module, turns: Turns, free: Value, restoring: Value) -> Value:
        """Returns whether an access is waiting for its turn."""
        core, request = self.core, Signal(self.access.payload.shape(), reset_less=True)
        waiting = Signal()
        # From its acceptance until its reply is taken.
        unanswered = Signal()
        exists = self._exists(m, request.entry, "asked_exists")
        m.d.comb += self.access.ready.eq(~(unanswered | restoring))
        with m.If(self.reply.valid & self.reply.ready):
            m.d.sync += unanswered.eq(0)
        with m.If(self.access.valid & self.access.ready):
            m.d.sync += [
                request.eq(self.access.payload),
                waiting.eq(1),
                unanswered.eq(1),
            ]

        has_turn = Signal()
        # Whatever the core, no turn begins in the first clock of a result.
        answering = self.o.valid & ~delayed(m, self.o.valid, 1, "answered", reset=True)
        with m.If(waiting & free & ~answering):
            m.d.comb += turns.start.eq(1)
            m.d.comb += turns.entry.eq(Mux(exists, request.entry, turns.current))
            m.d.sync += has_turn.eq(1)
        with m.If(core.access.valid):
            m.d.sync += has_turn.eq(0)
            m.d.sync += waiting.eq(0)
        m.d.comb += [
            core.access.valid.eq(has_turn & turns.done),
            core.access.payload.eq(request),
            core.access.payload.write.eq(request.write & exists),
            core.reply.ready.eq(self.reply.ready),
            self.reply.valid.eq(core.reply.valid),
            self.reply.payload.value.eq(Mux(exists, core.reply.payload.value, 0)),
        ]
        return waiting

    def _take_patterns(self, m: Module, turns: Turns, partway: Signal, *, may_begin: Value) -> None:
        core, given = self.core, self.i.payload
        beat = Signal(given.shape(), reset_less=True)
        accept = named(m, self.i.valid & self.i.ready, "accept")
        is_last = given.last if self._beats > 1 else Const(1)
        # From a pattern's last beat until its result is taken.
        unanswered = Signal()
        # The latest pattern names an entry past the last.
        strays = Signal()
        is_known = Mux(partway, ~strays, self._exists(m, given.entry, "exists"))

        m.d.comb += self.i.ready.eq(partway | may_begin & ~unanswered)
        with m.If(self.o.valid & self.o.ready):
            m.d.sync += unanswered.eq(0)
        with m.If(accept):
            m.d.sync += [
                beat.eq(given),
                partway.eq(~is_last),
                unanswered.eq(is_last),
                strays.eq(~is_known),
            ]

        has_turn = Signal()
        with m.If(turns.done):
            m.d.sync += has_turn.eq(0)
        with m.If(accept & is_known):
            m.d.comb += turns.start.eq(1)
            m.d.comb += turns.entry.eq(Mux(partway, turns.current, given.entry))
            m.d.sync += has_turn.eq(1)
        m.d.comb += [
            core.i.valid.eq(has_turn & turns.done),
            core.i.payload.eq(beat),
            core.o.ready.eq(self.o.ready),
            self.o.valid.eq(core.o.valid | strays & unanswered),
            self.o.payload.eq(Mux(strays, self._misframed(), core.o.payload.as_value())),
            self.o.payload.tag.eq(beat.tag),
        ]

    def _exists(self, m: Module, entry: Value, name: str) -> Value:
        if self._entries == 1 << len(entry):
            return Const(1)
        return named(m, entry < self._entries, name)

    def _misframed(self) -> Value:
        """The result of a pattern that was not summed. With classes, all their sums tie at 0."""
        result = self.o.payload.shape()
        flags = {name: 1 for name in ("misframed", "tie") if name in result.members}
        return result.const(flags).as_value()


def _with_fields(port: stream.Interface, further: dict[str, int]) -> stream.Signature:
    """The fields of `port` keep their places, so that a payload can be passed on whole."""
    return stream.Signature(data.StructLayout({**port.payload.shape().members, **further}))
