"""MADALINE: a hidden layer and an output layer, each a table of weights, that both learn."""

from amaranth.hdl import Cat, Module, Mux, Signal, Value, unsigned
from amaranth.lib import data, wiring

from adaline_hdl.blocks.contest import ContestRule, class_result, contest_rule, margin_fields
from adaline_hdl.blocks.largest_wins import contest_fields
from adaline_hdl.blocks.limiter import Limiter
from adaline_hdl.blocks.pipeline import delayed
from adaline_hdl.blocks.summing_node import tree_levels
from adaline_hdl.cores.table_streams import (
    access_ports,
    inputs_shape,
    one_at_a_time,
    stream_ports,
)
from adaline_hdl.schedules.hidden_layers import HiddenLayer, Steps, hidden_layer_of
from adaline_hdl.schedules.scan import Scan, word_address
from adaline_hdl.schedules.weight_table import ConstantTable, Stages, WeightTable
from adaline_hdl.sources.pattern_store import PatternStore
from adaline_hdl.stores.lasting import rests_while
from adaline_hdl.terms.signs import VerdictGates
from adaline_model.layers.entries import is_fully_staged
from adaline_model.layers.madaline import Madaline

# The class and its rival adapt in every update.
_PAIR = 2


class MadalineCore(wiring.Component):
    """A pattern is summed with each hidden element h, and their verdicts with each class c:

        S_h = Σ w_hi·xᵢ          V_h = limiter(S_h)          S_c = b_c0 + Σ b_ch·V_h

    If the `ContestRule` finds an update due, with t the pattern's class and r its rival:

        b_th += V_h          b_rh −= V_h          w_hi += step_h·xᵢ
        step_h = sign(b_th − b_rh) if |S_h| ≤ window, else 0

    The class and its rival adapt first, a fold of each in turn. Comparing the two folds as they
    are read gives the steps, and the hidden elements adapt last.

    With kernels, h counts each kernel in each region. S_h is then its largest sum there, and x the
    patch that gave it. The `HiddenLayer` knows that difference, and the rule does not.

    One pattern is inside at a time, and its result follows its update. `madaline.pace` has the
    clocks. Reset restores `madaline.weights`.

    Parameters
    ----------
    learns
        Without it, the weights are in ROM, and there are only patterns and their contests.
    setting_ports
        The margin comes with each pattern, and is not built in.
    probes
        A result also shows the hidden sums, verdicts and steps.

    Members
    -------
    i
        The beats of a pattern: `x`, `last`, and with the last one its class `label` and `train`.
    o
        The classes' `sums`, `winner` and `tie`, how many elements `adapted`, and `misframed`.
    access, reply
        Reads and writes of single weights. `element` counts the hidden ones first.
    """

    def __init__(
        self,
        madaline: Madaline,
        *,
        learns: bool = True,
        probes: bool = False,
        setting_ports: bool = False,
    ) -> None:
        self.madaline, self._learns, self._probes = madaline, learns, probes
        beat: dict[str, object] = {"x": inputs_shape(madaline.geometry), "last": 1}
        result = hidden_layer_of(madaline).probe_fields(madaline) if probes else {}
        result |= contest_fields(madaline.classes, madaline.output.sum_bits)
        accesses = {}
        if learns:
            beat |= {"label": tree_levels(madaline.classes), "train": 1}
            result["adapted"] = range(madaline.verdicts + _PAIR + 1)
            widest = max(madaline.hidden_layer, madaline.output, key=lambda layer: layer.inputs)
            accesses = access_ports(widest, len(madaline.weights))
        if setting_ports:
            beat |= margin_fields(madaline.output, madaline.rule.margin)
        result["misframed"] = 1
        super().__init__(stream_ports(beat, result) | accesses)

    def elaborate(self, platform: object) -> Module:
        m, madaline, result = Module(), self.madaline, self.o.payload
        m.submodules.pattern_store = store = PatternStore(madaline.geometry, self.i.payload.shape())
        m.submodules.hidden = hidden = self._table(is_output=False)
        m.submodules.hidden_scan = hidden_scan = Scan(madaline.hidden, hidden.geometry.folds)
        m.submodules.output = output = self._table(is_output=True)
        layer = hidden_layer_of(madaline)(m, madaline, store, hidden, hidden_scan)

        summed = layer.sums(blank=result.misframed, learns=self._learns)
        self._sum_output(m, output, self._verdicts(m, layer, summed, output.turn.fold), summed)
        scored = class_result(m, result, output.summed, clear=store.ends)
        if not self._learns:
            one_at_a_time(m, self, store, [], finished=scored)
            return m

        rule = contest_rule(m, madaline.classes, output.summed, store.kept, madaline.rule.margin)
        m.d.comb += [
            rule.clear.eq(store.ends),
            rule.summed.eq(output.summed),
            rule.label.eq(store.kept.label),
            rule.trains.eq(store.kept.train & ~result.misframed),
        ]
        pair = self._adapt_output(m, output, rule, start=scored & rule.due)
        step, updated = layer.adapt(self._hidden_steps(m, layer, summed, output, pair))
        m.d.comb += [
            hidden_scan.skip.eq(~step.moves),
            hidden.move.eq(1),
            hidden.label.eq(~step.is_negative),
        ]
        if self._probes:
            layer.probe_steps(result)
        self._count_adapted(m, hidden.turn, scored, rule.due)
        finished = scored & ~rule.due | updated
        at_rest = one_at_a_time(m, self, store, [hidden, output], finished=finished)
        rests_while(m, platform, at_rest)
        return m

    def _table(self, *, is_output: bool) -> ConstantTable:
        madaline, count = self.madaline, self.madaline.hidden
        geometry = madaline.output if is_output else madaline.hidden_layer
        rows = madaline.weights[count:] if is_output else madaline.weights[:count]
        kind = VerdictGates() if is_output else None
        stages = Stages.of(geometry, after_memory=is_fully_staged(madaline.geometry))
        if not self._learns:
            return ConstantTable(geometry, rows, stages=stages, kind=kind)
        return WeightTable(
            geometry,
            rows,
            stages=stages,
            kind=kind,
            move=unsigned(1),
            request=self.access.payload.shape(),
            draw=madaline.draws[is_output] if madaline.is_untrained else None,
            first=count if is_output else 0,
        )

    def _verdicts(self, m: Module, layer: HiddenLayer, summed: data.View, fold: Value) -> Value:
        """Those of a `fold` of the classes' inputs, a clock later."""
        m.submodules.limiter = limiter = Limiter(len(summed.sum), self.madaline.rule.dead_zone)
        m.d.comb += limiter.total.eq(summed.sum)
        verdicts = layer.kept(limiter.verdict, summed, fold, "verdicts")
        if self._probes:
            layer.probe_sums(self.o.payload, summed, limiter.verdict)
        return verdicts

    def _sum_output(
        self, m: Module, output: ConstantTable, verdicts: Value, hidden_summed: data.View
    ) -> None:
        madaline = self.madaline
        m.submodules.output_scan = scan = Scan(madaline.classes, madaline.output.folds)
        m.d.comb += [
            scan.sum.eq(hidden_summed.valid & (hidden_summed.entry == madaline.verdicts - 1)),
            output.turn.eq(scan.turn),
            output.factors.eq(verdicts),
            output.blank.eq(self.o.payload.misframed),
        ]

    def _adapt_output(
        self, m: Module, output: ConstantTable, rule: ContestRule, start: Value
    ) -> Scan:
        """The scan's entries are the table's folds, and its two folds the class and its rival."""
        folds = self.madaline.output.folds
        m.submodules.pair_scan = pair = Scan(folds, _PAIR)
        fold, is_rival = pair.turn.entry, pair.turn.fold
        entry = Mux(is_rival, rule.rival, rule.label)
        m.d.comb += [
            pair.adapt.eq(start),
            output.move.eq(1),
            output.label.eq(~is_rival),
        ]
        with m.If(pair.running):
            m.d.comb += [
                output.turn.entry.eq(entry),
                output.turn.fold.eq(fold),
                output.turn.address.eq(word_address(entry, fold, folds)),
                output.turn.adapts.eq(pair.turn.adapts),
            ]
        return pair

    def _hidden_steps(
        self, m: Module, layer: HiddenLayer, summed: data.View, output: ConstantTable, pair: Scan
    ) -> Steps:
        """The steps of a fold's verdicts, while the rival's fold is on `output.word`."""
        latency, fold = output.word_latency, pair.turn.entry
        m.submodules.window = window = Limiter(len(summed.sum), self.madaline.rule.window)
        m.d.comb += window.total.eq(summed.sum)
        near = layer.kept(window.verdict == 0, summed, fold, "near")
        near = delayed(m, near, latency - 1, "near_word")

        own = Signal(output.word.shape(), reset_less=True)
        with m.If(delayed(m, pair.turn.adapts & ~pair.turn.last, latency, "own_read")):
            m.d.sync += own.eq(output.word)
        signs = Cat(
            Mux(is_near, Cat(ours != theirs, ours < theirs), 0)
            for is_near, ours, theirs in zip(near, own, output.word, strict=True)
        )
        return Steps(
            valid=delayed(m, pair.leaves, latency - 1, "compared", reset=True),
            fold=delayed(m, fold, latency - 1, "compared_fold"),
            values=signs,
            finishing=pair.finished,
        )

    def _count_adapted(self, m: Module, turn: data.View, scored: Value, due: Value) -> None:
        adapted = Signal.like(self.o.payload.adapted, name="adapted", reset_less=True)
        one_more = delayed(m, turn.adapts & turn.last, 1, "counting", reset=True)
        with m.If(scored):
            m.d.sync += adapted.eq(Mux(due, _PAIR, 0))
        with m.Elif(one_more):
            m.d.sync += adapted.eq(adapted + 1)
        m.d.comb += self.o.payload.adapted.eq(adapted)
