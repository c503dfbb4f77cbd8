"""The core with a table of weight vectors, one of which each pattern names."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import wiring

from adaline_hdl.blocks.decision import Decision
from adaline_hdl.blocks.payloads import beat_layout, move_of, result_layout
from adaline_hdl.blocks.pipeline import delayed, named, spread
from adaline_hdl.blocks.result_queue import ResultQueue
from adaline_hdl.blocks.summing_node import tree_levels
from adaline_hdl.cores.element import serve_streams
from adaline_hdl.cores.table_streams import access_ports, serve_accesses, stream_ports
from adaline_hdl.schedules.delayed_entries import DelayedEntries
from adaline_hdl.schedules.scan import Scan, word_address
from adaline_hdl.schedules.weight_table import Stages, WeightTable
from adaline_hdl.sources.pattern_store import PatternStore
from adaline_hdl.terms.signs import term_gates
from adaline_model.layers.entries import EntryTable


class TableCore(wiring.Component):
    """Many elements behind one datapath. Each pattern meets the entry e that it names:

        S = Σ w_ei·xᵢ          w_ei ← clamp(w_ei + δ·t·xᵢ)

    Patterns that are only recognised follow each other with no gap. The one after a training
    pattern waits for its update, and so sees it. With a delay it does not wait, as
    `DelayedEntries` says. `table.pace` has the clocks. Reset restores `table.weights`.

    Parameters
    ----------
    setting_ports
        The settings come with each pattern's last beat, and are not built in.

    Members
    -------
    i
        A core's beats, with `entry` on a pattern's first, and `tag` on its last.
    o
        A core's result, with the pattern's `tag`. An entry past the last is `misframed`.
    access, reply
        Reads and writes of single weights. `element` is the entry.
    """

    def __init__(self, table: EntryTable, *, setting_ports: bool = False) -> None:
        self._settings = None if setting_ports else table.settings
        self.table, geometry, tag = table, table.geometry, {"tag": table.tag_bits}
        beat = beat_layout(geometry, with_settings=setting_ports).members
        super().__init__(
            stream_ports(
                {**beat, "entry": tree_levels(table.entries), **tag},
                {**result_layout(geometry).members, **tag},
            )
            | access_ports(geometry, table.entries)
        )

    def elaborate(self, platform: object) -> Module:
        return self._with_a_delay() if self.table.geometry.delay else self._with_waits()

    def _with_a_delay(self) -> Module:
        m, result = Module(), self.o.payload.shape()
        m.submodules.sequencer = sequencer = DelayedEntries(
            self.table,
            self._settings,
            beat=self.i.payload.shape(),
            result=result,
            request=self.access.payload.shape(),
        )
        serve_streams(m, self, sequencer, sequencer.result, ResultQueue(result, sequencer.capacity))
        return m

    def _with_waits(self) -> Module:
        m, geometry, beat = Module(), self.table.geometry, self.i.payload
        *in_tree, after_error, after_step = spread(geometry.stages, tree_levels(geometry.lanes) + 2)
        m.submodules.pattern_store = store = PatternStore(geometry, beat.shape())
        m.submodules.scan = scan = Scan(1, geometry.folds)
        m.submodules.decision = decision = Decision(
            geometry, self._settings, (after_error, after_step)
        )
        move = move_of(decision.step)
        m.submodules.table = table = WeightTable(
            geometry,
            self.table.weights,
            stages=Stages(in_tree, clamps_late=False),
            move=move.shape(),
            request=self.access.payload.shape(),
        )
        # Deep enough for the patterns that begin before the first one's result is taken.
        result_latency = geometry.stages + 3
        depth = 1 + -(-result_latency // geometry.folds)
        m.submodules.result_queue = queue = ResultQueue(self.o.payload.shape(), depth)
        wiring.connect(m, queue.o, wiring.flipped(self.o))
        m.d.comb += [
            store.beat.eq(beat),
            store.accept.eq(self.i.valid & self.i.ready),
            store.fold.eq(scan.turn.fold),
            queue.reserve.eq(store.accept & ~store.partway),
        ]
        self._feed(m, table, store, scan)

        # One bit for each clock between a pattern's last beat and its decision.
        decision_latency = table.sum_latency + after_error + after_step
        finishing = Signal(decision_latency)
        m.d.sync += finishing.eq(Cat(store.ends, finishing))
        deciding, decided = finishing.any(), finishing[-1]

        # The store shows a last beat a clock after it came.
        kept_to_sum, kept_to_decision = table.sum_latency - 1, decision_latency - 1
        m.d.comb += [
            decision.summed.valid.eq(table.summed.valid),
            decision.summed.sum.eq(table.summed.sum),
            decision.summed.misframed.eq(delayed(m, table.blank, table.sum_latency, "misframed")),
            decision.summed.label.eq(delayed(m, store.kept.label, kept_to_sum, "label")),
            decision.summed.train.eq(delayed(m, store.kept.train, kept_to_sum, "train")),
            queue.push.eq(decided),
            queue.result.eq(
                Cat(decision.result, delayed(m, store.kept.tag, kept_to_decision, "tag"))
            ),
            scan.adapt.eq(decided & decision.step.update),
            table.label.eq(store.kept.label),
        ]
        if self._settings is None:
            settings = delayed(m, store.kept.settings, kept_to_sum, "settings")
            m.d.comb += decision.summed.settings.eq(settings)
        with m.If(decided):
            m.d.sync += table.move.eq(move)

        # Nothing follows a training pattern until it is decided, so it is the last one kept.
        updating = scan.running | table.adapting
        held = serve_accesses(m, self, [table], ~(store.partway | deciding | updating))
        free = ~(deciding & store.kept.train | updating | held) & queue.room
        m.d.comb += self.i.ready.eq(store.partway | free)
        return m

    def _feed(self, m: Module, table: WeightTable, store: PatternStore, scan: Scan) -> None:
        """Beats go to the table as they come. An update takes them from the store again."""
        geometry, beat, turn = self.table.geometry, self.i.payload, table.turn
        entry = Signal.like(beat.entry, name="entry", reset_less=True)
        with m.If(store.accept & ~store.partway):
            m.d.sync += entry.eq(beat.entry)
        named_entry = named(m, Mux(store.partway | scan.running, entry, beat.entry), "named_entry")
        fold = named(m, store.number | scan.turn.fold, "fold")

        factors = store.factors
        if geometry.folded:
            fresh = delayed(m, term_gates(geometry).factors(beat.x), 1, "x")
            factors = Mux(table.adapting, factors, fresh)
        m.d.comb += [
            turn.entry.eq(named_entry),
            turn.fold.eq(fold),
            turn.address.eq(word_address(named_entry, fold, geometry.folds)),
            turn.sums.eq(store.accept),
            turn.last.eq(store.ends),
            turn.adapts.eq(scan.turn.adapts),
            table.blank.eq(store.misframed | (named_entry >= self.table.entries)),
            table.factors.eq(factors),
        ]
