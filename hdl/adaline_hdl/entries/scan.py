"""Going through every fold of every entry of a table."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.entries.weight_table import turn_layout


class Scan(wiring.Component):
    """Gives a `turn` for each fold of each entry, from the clock after `sum` or `adapt`.

    Sums take a clock a fold. Adapting takes two, and just two for an entry that `rests`. Then it
    `leaves` an entry in that entry's last clock, and has `finished` in the last of all.
    """

    def __init__(self, entries: int, folds: int) -> None:
        self._entries, self._folds = entries, folds
        super().__init__(
            {
                **dict.fromkeys(("sum", "adapt", "rests"), In(1)),
                **dict.fromkeys(("running", "leaves", "finished"), Out(1)),
                "turn": Out(turn_layout(entries, folds)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, turn = Module(), self.turn
        entry, fold = Signal.like(turn.entry, name="entry"), Signal.like(turn.fold, name="fold")
        summing, reading, pausing, skipping = Signal(), Signal(), Signal(), Signal()
        last_fold, last_entry = fold == self._folds - 1, entry == self._entries - 1
        m.d.comb += [
            *(turn.entry.eq(entry), turn.fold.eq(fold), turn.last.eq(last_fold)),
            *(turn.sums.eq(summing), turn.adapts.eq(reading & ~self.rests)),
            self.running.eq(summing | reading | pausing),
            self.leaves.eq(pausing & (last_fold | skipping)),
            self.finished.eq(self.leaves & last_entry),
        ]
        m.d.sync += [
            summing.eq(self.sum | summing & ~(last_fold & last_entry)),
            reading.eq(self.adapt | pausing & ~self.finished),
            pausing.eq(reading),
            skipping.eq(reading & self.rests),
        ]
        with m.If(summing & last_fold | self.leaves):
            m.d.sync += [fold.eq(0), entry.eq(Mux(last_entry, 0, entry + 1))]
        with m.Elif(summing | pausing):
            m.d.sync += fold.eq(fold + 1)
        return m
