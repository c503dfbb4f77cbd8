"""A pattern a clock, each for any entry of a table, with every update a fixed number late."""

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.decision import Decision
from adaline_hdl.blocks.pipeline import delayed, named
from adaline_hdl.blocks.summing_node import add_up
from adaline_hdl.blocks.update_delay import UpdateDelay
from adaline_hdl.schedules.sequencer import control_ports, stage_places
from adaline_hdl.stores.entry_memory import EntryMemory
from adaline_hdl.terms.signs import Term, term_gates
from adaline_model.layers.entries import EntryTable
from adaline_model.parameters import Settings


class DelayedEntries(wiring.Component):
    """Pattern n is summed with its entry e[n], while the update of pattern n − D is made:

        S[n] = Σ w_e[n],i·xᵢ[n]          w_e[n−D],i ← clamp(w_e[n−D],i + δ[n−D]·t[n−D]·xᵢ[n−D])

    D counts the patterns of all entries. So no pattern ever waits for an update.

    Members
    -------
    beat
        Taken while `accept` is high.
    result
        That of the oldest pattern inside, while `decided` is high.

    The others are the `control_ports`.
    """

    def __init__(
        self,
        table: EntryTable,
        settings: Settings | None,
        *,
        beat: data.StructLayout,
        result: data.StructLayout,
        request: data.StructLayout,
    ) -> None:
        self._table, self._settings = table, settings
        super().__init__({"beat": In(beat), "result": Out(result), **control_ports(request)})

    @property
    def capacity(self) -> int:
        """Beside its stages a pattern takes a clock each to enter, to be queued and to leave."""
        return self._table.geometry.stages + 3

    def elaborate(self, platform: object) -> Module:
        m, table, geometry = Module(), self._table, self._table.geometry
        kind, (in_tree, deciding) = term_gates(geometry), stage_places(geometry)
        m.submodules.decision = decision = Decision(geometry, self._settings, deciding)
        m.submodules.weight_memory = memory = EntryMemory(
            geometry, table.weights, decision.step.move.shape(), self.request.shape()
        )
        # Bit k is set if a pattern met its weights k clocks ago.
        filled = Signal(geometry.stages + 1)
        m.d.sync += filled.eq(Cat(self.accept, filled))
        entering = delayed(m, self.beat, 1, "entering")

        threshold_weight, *weights = memory.weights
        factors = named(m, kind.factors(entering.x), "factors")
        total = add_up(m, [Term(threshold_weight), *kind.weighted(weights, factors)], in_tree).value
        summed = delayed(m, entering, sum(in_tree), "summed")
        strays = named(m, summed.entry >= table.entries, "strays")
        own = {"valid": filled[sum(in_tree)], "sum": Mux(strays, 0, total), "misframed": strays}
        for name in decision.summed.shape().members:
            m.d.comb += decision.summed[name].eq(own[name] if name in own else summed[name])

        m.submodules.delay = late = UpdateDelay(
            geometry.delay, len(entering.x), decision.step.shape()
        )
        m.d.comb += [
            late.accept.eq(self.accept),
            late.x.eq(entering.x),
            late.decided.eq(self.decided),
            late.step.eq(decision.step),
            late.settle.eq(self.settle),
            memory.summed_entry.eq(self.beat.entry),
            memory.adapted_entry.eq(self._next_late_entry(m, entering.entry)),
            memory.step.eq(late.late_step),
            memory.step.update.eq(late.due & late.late_step.update),
            memory.factors.eq(kind.factors(late.late_x)),
            memory.serve.eq(self.serve),
            memory.request.eq(self.request),
        ]
        m.d.comb += [
            self.result.eq(Cat(decision.result, delayed(m, summed.tag, sum(deciding), "tag"))),
            self.decided.eq(filled[-1]),
            self.ready.eq(~memory.restoring),
            self.empty.eq(~filled.any() & late.empty & ~memory.done),
            self.restoring.eq(memory.restoring),
            self.value.eq(memory.value),
            self.done.eq(memory.done),
        ]
        return m

    def _next_late_entry(self, m: Module, entry: Value) -> Value:
        """The entries move along beside the `UpdateDelay`. The RAM needs each a clock ahead."""
        advance = delayed(m, self.accept | self.settle, 1, "advance", reset=True)
        for place in range(self._table.geometry.delay):
            held = Signal.like(entry, name=f"late_entry{place}", reset_less=True)
            coming = Mux(advance, entry, held)
            m.d.sync += held.eq(coming)
            entry = held
        return coming
