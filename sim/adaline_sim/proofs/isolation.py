"""Proving that an entry learns as if it were alone, whatever the other entries are given.

The circuit that it is set against has a proof of its rule, which so holds for the entry too.
"""

from typing import Any

from amaranth.back import rtlil
from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.cores.in_turn import InTurn
from adaline_hdl.fpga.equivalence import Equivalence, prove_never
from adaline_hdl.ports.payloads import entry_field
from adaline_sim.circuits.base import Circuit


class Isolation(wiring.Component):
    """`differs` rises if `entry` of the circuit with `many` ever answers otherwise than `alone`.

    `alone` is given what that entry is given, and holds its answers until they are due. Under a
    delay all patterns and accesses count, so it also takes those of the other entries, but only
    to recognise and to read. The tag says whose a result is.

    Where entries take turns, `alone` begins in the same clock as the core inside. A model checker
    cannot follow two datapaths that are out of step. Only that clock is taken from inside.
    """

    def __init__(self, many: Circuit, alone: Circuit, entry: int) -> None:
        self._many: Any = many.gates()
        self._alone: Any = alone.gates()
        self._entry, self._beats, self._counts_all = entry, many.pace.beats, many.pace.delay > 0
        super().__init__(
            {
                "i": In(self._many.signature.members["i"].signature.flip()),
                "access": In(self._many.signature.members["access"].signature.flip()),
                "takes_result": In(1),
                "takes_reply": In(1),
                "differs": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.many, m.submodules.alone = many, alone = self._many, self._alone
        beat, request = self.i.payload, self.access.payload

        partway, was_ours = Signal(), Signal()
        pattern_is_ours = Mux(partway, was_ours, beat.entry == self._entry)
        with m.If(many.i.valid & many.i.ready):
            m.d.sync += was_ours.eq(pattern_is_ours)
            m.d.sync += partway.eq(~beat.last if self._beats > 1 else 0)
        access_is_ours = request[entry_field(request)] == self._entry
        reply_is_ours = Signal()
        with m.If(many.access.valid & many.access.ready):
            m.d.sync += reply_is_ours.eq(access_is_ours)

        faults = [
            self._give(m, "i", pattern_is_ours, acts="train"),
            self._give(m, "access", access_is_ours, acts="write"),
            self._take(m, self.takes_result, many.o, alone.o, many.o.payload.tag[0]),
            self._take(m, self.takes_reply, many.reply, alone.reply, reply_is_ours),
        ]
        m.d.comb += many.i.payload.tag.eq(pattern_is_ours)
        m.d.comb += self.differs.eq(Cat(faults).any())
        return m

    def _give(self, m: Module, stream: str, ours: Value, *, acts: str) -> Value:
        """The field that `acts` is 0 for what is not `ours`. Returns whether `alone` refuses."""
        free, many, alone = (getattr(each, stream) for each in (self, self._many, self._alone))
        payload, begins = free.payload, many.valid & many.ready
        if isinstance(self._many, InTurn):
            payload, held = Signal(free.payload.shape(), reset_less=True), Signal()
            with m.If(begins):
                m.d.sync += payload.eq(free.payload)
                m.d.sync += held.eq(ours)
            begins, ours = getattr(self._many.core, stream).valid, held
        m.d.comb += [
            many.valid.eq(free.valid),
            many.payload.eq(free.payload),
            alone.valid.eq(begins & (ours | Const(self._counts_all))),
            *(alone.payload[name].eq(payload[name]) for name, _ in alone.payload.shape()),
            alone.payload[acts].eq(payload[acts] & ours),
        ]
        return alone.valid & ~alone.ready

    def _take(self, m: Module, ready: Value, many: Any, alone: Any, ours: Value) -> Value:
        """Returns whether an answer that is `ours` is not that of `alone`."""
        m.d.comb += [
            many.ready.eq(ready),
            alone.ready.eq(many.valid & ready & (ours | Const(self._counts_all))),
        ]
        names = [name for name, _ in alone.payload.shape()]
        same = Cat(many.payload[name] == alone.payload[name] for name in names).all()
        return many.valid & ours & ~(alone.valid & same)


def prove_isolation(many: Circuit, alone: Circuit, entry: int, seconds: int = 600) -> Equivalence:
    """For all time and all inputs, reset too. Only tiny circuits are decided."""
    miter = Isolation(many, alone, entry)
    given = [miter.i.valid, miter.i.payload, miter.access.valid, miter.access.payload]
    ports = [*map(Value.cast, given), miter.takes_result, miter.takes_reply, miter.differs]
    return prove_never(rtlil.convert(miter, name="miter", ports=ports, emit_src=False), seconds)
