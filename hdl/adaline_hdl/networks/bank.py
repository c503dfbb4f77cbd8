"""A bank: an element for each class, all behind one datapath. The largest sum wins."""

from amaranth.hdl import Const, Module, Mux, Signal, signed
from amaranth.lib import data, wiring

from adaline_hdl.arithmetic import saturated
from adaline_hdl.decision import Decision
from adaline_hdl.entries.pattern_store import PatternStore
from adaline_hdl.entries.scan import Scan
from adaline_hdl.entries.streams import access_ports, gathered, one_at_a_time, stream_ports
from adaline_hdl.entries.weight_table import WeightTable
from adaline_hdl.networks.largest_wins import RunningLargest, contest_fields
from adaline_hdl.pipeline import delayed, named, spread
from adaline_hdl.ports import VERDICT, beat_layout, move_of
from adaline_hdl.summing_node import tree_levels
from adaline_model.networks.bank import Bank


class CoreBank(wiring.Component):
    """The core's four streams, for all the classes. docs/ports.md gives the payloads.

    One scan of the table sums a pattern with each element, and if any has a step to take, a
    second adapts those. Settings are built in, or with `setting_ports` come with each pattern.
    Reset restores `bank.weights`.
    """

    def __init__(self, bank: Bank, *, setting_ports: bool = False) -> None:
        self.bank, self._settings = bank, None if setting_ports else bank.settings
        geometry, class_bits = bank.geometry, tree_levels(bank.classes)
        beat = {**beat_layout(geometry, with_settings=setting_ports).members, "label": class_bits}
        result = {
            **contest_fields(bank.classes, geometry.sum_bits),
            "verdicts": data.ArrayLayout(VERDICT, bank.classes),
            "deltas": data.ArrayLayout(signed(geometry.delta_bits), bank.classes),
            "misframed": 1,
        }
        super().__init__(stream_ports(beat, result) | access_ports(geometry, bank.classes))

    def elaborate(self, platform: object) -> Module:
        m, bank, result = Module(), self.bank, self.o.payload
        geometry, classes = bank.geometry, bank.classes
        *in_tree, after_error, after_step = spread(geometry.stages, tree_levels(geometry.lanes) + 2)
        m.submodules.pattern_store = store = PatternStore(geometry, self.i.payload.shape())
        m.submodules.scan = scan = Scan(classes, geometry.folds)
        m.submodules.decision = decision = Decision(
            geometry, self._settings, (after_error, after_step)
        )
        m.submodules.table = table = WeightTable(
            geometry,
            bank.weights,
            registers=in_tree,
            move=move_of(decision.step).shape(),
            request=self.access.payload.shape(),
        )
        m.submodules.largest_wins = contest = RunningLargest(classes, geometry.sum_bits)

        summed, own, deciding = table.summed, decision.result, after_error + after_step
        decided = delayed(m, summed.valid, deciding, "decided", reset=True)
        place = delayed(m, summed.entry, deciding, "place")
        m.d.comb += [
            *(scan.sum.eq(store.ends), store.fold.eq(scan.turn.fold), table.turn.eq(scan.turn)),
            *(table.factors.eq(store.factors), table.blank.eq(result.misframed)),
            *(decision.summed.valid.eq(summed.valid), decision.summed.sum.eq(summed.sum)),
            decision.summed.misframed.eq(result.misframed),
            decision.summed.label.eq(store.kept.label == summed.entry),
            decision.summed.train.eq(store.kept.train),
            *(contest.clear.eq(store.ends), contest.enters.eq(decided)),
            *(contest.sum.eq(own.sum), contest.place.eq(place)),
            *(result.winner.eq(contest.winner), result.tie.eq(contest.tie)),
            result.sums.eq(gathered(m, own.sum, classes, decided, "sums")),
            result.verdicts.eq(gathered(m, own.verdict, classes, decided, "verdicts")),
        ]
        if self._settings is None:
            m.d.comb += decision.summed.settings.eq(store.kept.settings)

        # The steps go round once during the update, so that each comes to the front in its turn.
        delta = named(m, result.deltas[0], "delta")
        entering = Mux(decided, own.delta, delta)
        m.d.comb += [
            result.deltas.eq(gathered(m, entering, classes, decided | scan.leaves, "deltas")),
            scan.rests.eq(delta == 0),
            table.label.eq(store.kept.label == scan.turn.entry),
            table.move.eq(
                saturated(delta, len(table.move)) if len(decision.step.move) else Const(1)
            ),
        ]
        due = Signal()
        m.d.sync += due.eq(~store.ends & (due | decided & decision.step.update))
        all_decided = delayed(m, decided & (place == classes - 1), 1, "all_decided", reset=True)
        m.d.comb += scan.adapt.eq(all_decided & due)
        one_at_a_time(m, self, store, [table], all_decided & ~due | scan.finished)
        return m
