"""A pattern a clock, with the weights in registers."""

from itertools import pairwise

from amaranth.hdl import Cat, Const, Module, Mux, Signal

from adaline_hdl.blocks.pipeline import named
from adaline_hdl.blocks.summing_node import add_up
from adaline_hdl.blocks.update_delay import UpdateDelay
from adaline_hdl.schedules.sequencer import Sequencer
from adaline_hdl.stores.weight_store import RegisterStore
from adaline_hdl.terms.signs import Term, term_gates


class ParallelSequencer(Sequencer):
    """Patterns move through `stages` + 1 slots, beside their partial sums.

    The pattern in the last slot is decided, and updates the weights. The sums behind it are then
    stale, so the slots close into a ring and turn once: every pattern is summed again, with the
    new weights, and ends in the slot where it was. Nothing is taken or decided meanwhile.

    With a `delay`, stale sums stand, and each update waits for its turn in an `UpdateDelay`.
    """

    @property
    def latency(self) -> int:
        return self.stages + 2

    def elaborate(self, platform: object) -> Module:
        m, kind = Module(), term_gates(self.geometry)
        slots = [
            Signal(self.beat.shape(), name=f"slot{slot}", reset_less=True)
            for slot in range(self.stages + 1)
        ]
        filled = Signal(len(slots))
        # One bit for each clock of the turn that is still to come.
        turning = Signal(len(slots))
        m.d.sync += [
            slots[0].eq(Mux(turning[0], slots[-1], self.beat)),
            *(later.eq(earlier) for earlier, later in pairwise(slots)),
            filled.eq(Cat(Mux(turning[0], filled[-1], self.accept), filled)),
        ]

        m.submodules.weight_store = store = RegisterStore(
            self.geometry, self.initial, self.step.move.shape()
        )
        entering = named(m, kind.factors(slots[0].x), "entering")
        terms = [Term(store.weights[0]), *kind.weighted(store.weights[1:], entering)]
        total, slot = add_up(m, terms, self.in_tree).value, sum(self.in_tree)
        self.give(m, slots[slot], valid=filled[slot], sum=total, misframed=Const(0))

        empty = ~filled.any()
        if delay := self.geometry.delay:
            m.submodules.delay = late = UpdateDelay(delay, len(self.beat.x), self.step.shape())
            m.d.comb += [
                late.accept.eq(self.accept),
                late.x.eq(slots[0].x),
                late.decided.eq(self.decided),
                late.step.eq(self.step),
                late.settle.eq(self.settle),
                store.step.eq(late.late_step),
                store.step.update.eq(late.due & late.late_step.update),
                store.factors.eq(kind.factors(late.late_x)),
            ]
            empty &= late.empty
        else:
            m.d.comb += [
                store.step.eq(self.step),
                store.step.update.eq(self.decided & self.step.update),
                store.factors.eq(kind.factors(slots[-1].x) if self.stages else entering),
            ]
            if self.stages:
                m.d.sync += turning.eq(Mux(store.step.update, -1, turning >> 1))

        m.d.comb += [
            self.decided.eq(filled[-1] & ~turning[0]),
            store.serve.eq(self.serve),
            store.request.eq(self.request),
            self.ready.eq(~turning[0]),
            self.empty.eq(empty),
            self.value.eq(store.value),
            self.done.eq(store.done),
        ]
        return m
