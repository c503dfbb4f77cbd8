"""A bank: an element for each class, all behind one datapath. The largest sum wins."""

from amaranth.hdl import Const, Module, Mux, Shape, Signal, Value, signed, unsigned
from amaranth.lib import data, wiring

from adaline_hdl.blocks.arithmetic import saturated
from adaline_hdl.blocks.contest import class_result, contest_rule, margin_fields
from adaline_hdl.blocks.decision import Decision
from adaline_hdl.blocks.largest_wins import contest_fields
from adaline_hdl.blocks.payloads import VERDICT, beat_layout, move_of
from adaline_hdl.blocks.pipeline import delayed, named, spread
from adaline_hdl.blocks.summing_node import tree_levels
from adaline_hdl.cores.table_streams import (
    access_ports,
    feed,
    gathered,
    inputs_shape,
    one_at_a_time,
    stream_ports,
)
from adaline_hdl.schedules.scan import Scan
from adaline_hdl.schedules.weight_table import ConstantTable, Stages, WeightTable
from adaline_hdl.sources.pattern_store import PatternStore
from adaline_hdl.stores.lasting import rests_while
from adaline_model.layers.bank import Bank
from adaline_model.layers.entries import is_fully_staged


class CoreBank(wiring.Component):
    """One scan of a weight table sums a pattern with each class, and a second adapts some:

        S_c = Σ w_ci·xᵢ          w_ci ← clamp(w_ci + δ_c·t_c·xᵢ)

    t_c is +1 for the pattern's class, and −1 for the others. Each element takes its step δ_c from
    its own sum, as a core does. In a `bank.contest`, δ_c is 1 for the class and its rival if the
    `ContestRule` says so, and 0 for the rest.

    One pattern is inside at a time, and its result follows its update. `bank.pace` has the
    clocks. Reset restores `bank.weights`.

    Parameters
    ----------
    setting_ports
        The elements' settings, or a contest's margin, come with each pattern.

    Members
    -------
    i
        The beats of a pattern: `x`, `last`, and with the last one its class `label` and `train`.
    o
        `sums`, `winner`, `tie`, `deltas` and `misframed`; and but in a contest, `verdicts`.
    access, reply
        Reads and writes of single weights. `element` is the class.
    """

    def __init__(self, bank: Bank, *, setting_ports: bool = False) -> None:
        self.bank, self._settings = bank, None if setting_ports else bank.settings
        geometry, classes = bank.geometry, bank.classes
        beat = {
            **beat_layout(geometry, with_settings=setting_ports).members,
            "x": inputs_shape(geometry),
            "label": tree_levels(classes),
        }
        if setting_ports and bank.contest:
            beat |= margin_fields(geometry, bank.settings.target)
        result = contest_fields(classes, geometry.sum_bits)
        if bank.contest:
            result["deltas"] = data.ArrayLayout(signed(2), classes)
        else:
            result["verdicts"] = data.ArrayLayout(VERDICT, classes)
            result["deltas"] = data.ArrayLayout(signed(geometry.delta_bits), classes)
        result["misframed"] = 1
        super().__init__(stream_ports(beat, result) | access_ports(geometry, classes))

    def elaborate(self, platform: object) -> Module:
        m, bank = Module(), self.bank
        m.submodules.pattern_store = store = PatternStore(bank.geometry, self.i.payload.shape())
        m.submodules.scan = scan = Scan(bank.classes, bank.geometry.folds)
        rule = self._by_contest if bank.contest else self._each_against_the_rest
        table, decided, due = rule(m, store, scan)
        feed(m, table, store, scan, blank=self.o.payload.misframed)
        m.d.comb += scan.adapt.eq(decided & due)
        m.d.comb += table.label.eq(store.kept.label == scan.turn.entry)
        finished = decided & ~due | scan.finished
        rests_while(m, platform, one_at_a_time(m, self, store, [table], finished=finished))
        return m

    # Each rule returns its table, a pulse once every class is decided, and whether any adapts.

    def _each_against_the_rest(
        self, m: Module, store: PatternStore, scan: Scan
    ) -> tuple[WeightTable, Value, Value]:
        geometry, classes, result = self.bank.geometry, self.bank.classes, self.o.payload
        *in_tree, after_error, after_step = spread(geometry.stages, tree_levels(geometry.lanes) + 2)
        m.submodules.decision = decision = Decision(
            geometry, self._settings, (after_error, after_step)
        )
        table = self._table(m, Stages(in_tree), move_of(decision.step).shape())
        summed, own = table.summed, decision.result
        m.d.comb += [
            decision.summed.valid.eq(summed.valid),
            decision.summed.sum.eq(summed.sum),
            decision.summed.misframed.eq(result.misframed),
            decision.summed.label.eq(store.kept.label == summed.entry),
            decision.summed.train.eq(store.kept.train),
        ]
        if self._settings is None:
            m.d.comb += decision.summed.settings.eq(store.kept.settings)

        decision_latency = after_error + after_step
        decided = delayed(m, summed.valid, decision_latency, "decided", reset=True)
        late_sum = Signal(summed.shape())
        m.d.comb += [
            late_sum.valid.eq(decided),
            late_sum.entry.eq(delayed(m, summed.entry, decision_latency, "place")),
            late_sum.sum.eq(own.sum),
        ]
        all_decided = class_result(m, result, late_sum, clear=store.ends)
        due = Signal()
        m.d.sync += due.eq(~store.ends & (due | decided & decision.step.update))

        # The steps go round once during the update, so that each comes to the front in its turn.
        delta = named(m, result.deltas[0], "delta")
        entering = Mux(decided, own.delta, delta)
        move = saturated(delta, len(table.move)) if len(decision.step.move) else Const(1)
        m.d.comb += [
            result.verdicts.eq(gathered(m, own.verdict, classes, decided, "verdicts")),
            result.deltas.eq(gathered(m, entering, classes, decided | scan.leaves, "deltas")),
            scan.skip.eq(delta == 0),
            table.move.eq(move),
        ]
        return table, all_decided, due

    def _by_contest(
        self, m: Module, store: PatternStore, scan: Scan
    ) -> tuple[WeightTable, Value, Value]:
        bank, result, label = self.bank, self.o.payload, store.kept.label
        stages = Stages.of(bank.geometry, after_memory=is_fully_staged(bank.geometry))
        table = self._table(m, stages, unsigned(1))
        summed = table.summed
        all_summed = class_result(m, result, summed, clear=store.ends)
        rule = contest_rule(m, bank.classes, summed, store.kept, bank.settings.target)

        def takes_part(place: Value | int) -> Value:
            return (label == place) | (rule.rival == place)

        m.d.comb += [
            rule.clear.eq(store.ends),
            rule.summed.eq(summed),
            rule.label.eq(label),
            rule.trains.eq(store.kept.train & ~result.misframed),
            scan.skip.eq(~takes_part(scan.turn.entry)),
            table.move.eq(1),
        ]
        was_due = delayed(m, rule.due, 1, "was_due")
        for place, delta in enumerate(result.deltas):
            m.d.comb += delta.eq(was_due & takes_part(place))
        return table, all_summed, rule.due

    def _table(self, m: Module, stages: Stages, move: Shape) -> WeightTable:
        m.submodules.table = table = WeightTable(
            self.bank.geometry,
            self.bank.weights,
            stages=stages,
            move=move,
            request=self.access.payload.shape(),
        )
        return table


class RomBank(wiring.Component):
    """A bank that only recognises, with its weights in ROM: S_c = Σ w_ci·xᵢ, class by class.

    One pattern is inside at a time. `bank.rom_pace` has the clocks.

    Members
    -------
    i
        The beats of a pattern: `x` and `last`.
    o
        `sums`, `winner`, `tie` and `misframed`.
    """

    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        beat: dict[str, object] = {"x": inputs_shape(bank.geometry), "last": 1}
        result = contest_fields(bank.classes, bank.geometry.sum_bits) | {"misframed": 1}
        super().__init__(stream_ports(beat, result))

    def elaborate(self, platform: object) -> Module:
        m, geometry, result = Module(), self.bank.geometry, self.o.payload
        stages = Stages.of(geometry, after_memory=is_fully_staged(geometry))
        m.submodules.pattern_store = store = PatternStore(geometry, self.i.payload.shape())
        m.submodules.scan = scan = Scan(self.bank.classes, geometry.folds)
        m.submodules.table = table = ConstantTable(geometry, self.bank.weights, stages=stages)
        feed(m, table, store, scan, blank=result.misframed)
        scored = class_result(m, result, table.summed, clear=store.ends)
        one_at_a_time(m, self, store, [], finished=scored)
        return m
