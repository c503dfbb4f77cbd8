"""Keeping a pattern while a table goes over it again and again."""

from amaranth.hdl import Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from adaline_hdl.folding import BeatCounter
from adaline_hdl.pipeline import delayed
from adaline_hdl.terms import term_gates
from adaline_model.parameters import Geometry


class PatternStore(wiring.Component):
    """Takes `beat` while `accept` is high. `factors` are those of the `fold` named a clock ago.

    `number` counts the beats, `partway` is high between them, and `ends` with the last, when the
    pattern may prove `misframed`. From the next clock that beat is `kept`.
    """

    def __init__(self, geometry: Geometry, beat: data.StructLayout) -> None:
        self._geometry, self._kind = geometry, term_gates(geometry)
        super().__init__(
            {
                **{"beat": In(beat), "accept": In(1), "fold": In(range(geometry.folds))},
                **dict.fromkeys(("partway", "ends", "misframed"), Out(1)),
                "number": Out(range(geometry.beats)),
                "kept": Out(beat),
                "factors": Out(geometry.lanes * self._kind.factor_bits),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, geometry, width = Module(), self._geometry, len(self.factors)
        for name, member in self.beat.shape():
            register = Signal(member.shape, name=f"last_{name}", reset_less=True)
            with m.If(self.ends):
                m.d.sync += register.eq(self.beat[name])
            m.d.comb += self.kept[name].eq(register)
        if geometry.beats == 1:
            factors = Signal(geometry.folds * width)
            m.d.comb += [self.ends.eq(self.accept), factors.eq(self._kind.factors(self.kept.x))]
            if geometry.folded:
                factors = delayed(m, factors.word_select(self.fold, width), 1, "chosen")
            m.d.comb += self.factors.eq(factors)
            return m

        m.submodules.counter = counter = BeatCounter(self.beat.shape(), geometry.beats)
        m.submodules.memory = memory = Memory(
            shape=width, depth=geometry.folds, init=[], attrs={"no_rw_check": 1}
        )
        read, write = memory.read_port(), memory.write_port()
        m.d.comb += [
            *(counter.beat.eq(self.beat), counter.accept.eq(self.accept)),
            *(self.number.eq(counter.fold), self.partway.eq(counter.partway)),
            *(self.ends.eq(self.accept & counter.last), self.misframed.eq(counter.misframed)),
            *(write.en.eq(self.accept), write.addr.eq(counter.fold)),
            write.data.eq(self._kind.factors(self.beat.x)),
            *(read.addr.eq(self.fold), self.factors.eq(read.data)),
        ]
        return m
