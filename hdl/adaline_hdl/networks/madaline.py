"""MADALINE: a hidden layer and an output layer, each a table of weights, that both learn."""

from collections.abc import Sequence

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value, signed, unsigned
from amaranth.lib import data, wiring

from adaline_hdl.entries.pattern_store import PatternStore
from adaline_hdl.entries.scan import Scan
from adaline_hdl.entries.streams import access_ports, gathered, one_at_a_time, stream_ports
from adaline_hdl.entries.weight_table import ConstantTable, WeightTable
from adaline_hdl.limiter import Limiter
from adaline_hdl.networks.largest_wins import RunningLargest, contest_fields
from adaline_hdl.pipeline import delayed, named, spread
from adaline_hdl.ports import VERDICT
from adaline_hdl.summing_node import tree_levels
from adaline_hdl.terms import VerdictGates
from adaline_model.networks.madaline import Madaline
from adaline_model.parameters import Geometry


class MadalineCore(wiring.Component):
    """The core's four streams, for both layers. docs/madaline.md gives the rule and the payloads.

    One pattern is inside at a time. It is summed with each hidden element, and their verdicts with
    each class. An update adapts the pattern's class and its rival, a fold of each in turn.
    Comparing the two folds gives the steps of the hidden elements, which adapt last.

    With `probes`, a result also has each hidden sum, verdict and step. Unless it `learns`, the
    weights are in ROM, and there are only patterns and results.
    """

    def __init__(self, madaline: Madaline, *, learns: bool = True, probes: bool = False) -> None:
        self.madaline, self._learns, self._probes = madaline, learns, probes
        geometry, hidden, elements = madaline.geometry, madaline.hidden, len(madaline.weights)
        beat: dict[str, object] = {"x": geometry.beat_bits, "last": 1}
        result = contest_fields(madaline.classes, madaline.output.sum_bits)
        accesses = {}
        if learns:
            beat |= {"label": tree_levels(madaline.classes), "train": 1}
            result |= {"adapted": range(hidden + 3)}
            widest = max(geometry, madaline.output, key=lambda layer: layer.inputs)
            accesses = access_ports(widest, elements)
        if probes:
            shapes = {"sums": signed(geometry.sum_bits), "verdicts": VERDICT, "steps": VERDICT}
            arrays = {f"hidden_{n}": data.ArrayLayout(shape, hidden) for n, shape in shapes.items()}
            result = arrays | result
        super().__init__(stream_ports(beat, result | {"misframed": 1}) | accesses)

    def elaborate(self, platform: object) -> Module:
        m, madaline, result = Module(), self.madaline, self.o.payload
        geometry, count, classes = madaline.geometry, madaline.hidden, madaline.classes
        m.submodules.pattern_store = store = PatternStore(geometry, self.i.payload.shape())
        m.submodules.hidden = hidden = self._table(0)
        m.submodules.hidden_scan = hidden_scan = Scan(count, geometry.folds)
        m.submodules.limiter = limiter = Limiter(geometry.sum_bits, madaline.rule.dead_zone)
        m.submodules.output = output = self._table(1)
        m.submodules.output_scan = output_scan = Scan(classes, madaline.output.folds)
        m.submodules.largest_wins = contest = RunningLargest(classes, madaline.output.sum_bits)

        verdicts = gathered(m, limiter.verdict, count, hidden.summed.valid, "verdicts")
        chosen = self._fold(verdicts, output.turn.fold, len(output.factors))
        summed = output.summed
        m.d.comb += [
            *(hidden_scan.sum.eq(store.ends), store.fold.eq(hidden_scan.turn.fold)),
            *(hidden.turn.eq(hidden_scan.turn), hidden.factors.eq(store.factors)),
            *(hidden.blank.eq(result.misframed), output.blank.eq(result.misframed)),
            limiter.total.eq(hidden.summed.sum),
            output_scan.sum.eq(hidden.summed.valid & (hidden.summed.entry == count - 1)),
            output.turn.eq(output_scan.turn),
            output.factors.eq(delayed(m, chosen, 1, "chosen")),
            *(contest.clear.eq(store.ends), contest.enters.eq(summed.valid)),
            *(contest.sum.eq(summed.sum), contest.place.eq(summed.entry)),
            *(result.winner.eq(contest.winner), result.tie.eq(contest.tie)),
            result.sums.eq(gathered(m, summed.sum, classes, summed.valid, "sums")),
        ]
        if self._probes:
            sums = gathered(m, hidden.summed.sum, count, hidden.summed.valid, "hidden_sums")
            m.d.comb += [result.hidden_sums.eq(sums), result.hidden_verdicts.eq(verdicts)]

        scored = delayed(m, summed.valid & (summed.entry == classes - 1), 1, "scored", reset=True)
        if not self._learns:
            one_at_a_time(m, self, store, [], scored)
            return m
        due, rival = self._judge(m, store, summed)
        pair = self._adapt_output(m, output, scored & due, store.kept.label, rival)
        steps = self._hidden_steps(m, hidden.summed, output, pair, clear=store.ends)

        step = named(m, steps.word_select(hidden_scan.turn.entry, 2), "step")
        m.d.comb += [
            *(hidden_scan.adapt.eq(pair.finished), hidden_scan.rests.eq(~step[0])),
            *(hidden.move.eq(1), hidden.label.eq(~step[1])),
        ]
        adapted = Signal.like(result.adapted, name="adapted", reset_less=True)
        counting = delayed(m, hidden.turn.adapts & hidden.turn.last, 1, "counting", reset=True)
        with m.If(scored):
            m.d.sync += adapted.eq(Mux(due, 2, 0))
        with m.Elif(counting):
            m.d.sync += adapted.eq(adapted + 1)
        m.d.comb += result.adapted.eq(adapted)
        if self._probes:
            m.d.comb += result.hidden_steps.eq(steps)
        one_at_a_time(m, self, store, [hidden, output], scored & ~due | hidden_scan.finished)
        return m

    def _table(self, layer: int) -> ConstantTable:
        madaline, hidden = self.madaline, self.madaline.hidden
        geometry: Geometry = madaline.output if layer else madaline.geometry
        rows = madaline.weights[hidden:] if layer else madaline.weights[:hidden]
        registers: Sequence[int] = spread(geometry.stages, max(tree_levels(geometry.lanes), 1))
        kind = VerdictGates() if layer else None
        if not self._learns:
            return ConstantTable(geometry, rows, registers=registers, kind=kind)
        return WeightTable(
            geometry,
            rows,
            registers=registers,
            kind=kind,
            move=unsigned(1),
            request=self.access.payload.shape(),
            draw=madaline.draws[layer] if madaline.is_untrained else None,
            first=layer * hidden,
        )

    def _fold(self, values: Value, fold: Value, width: int) -> Value:
        """One fold of the output layer, from something of each hidden element."""
        padding = Const(0, self.madaline.output.folds * width - len(values))
        return Cat(values, padding).word_select(fold, int(width))

    def _judge(self, m: Module, store: PatternStore, summed: data.View) -> tuple[Value, Value]:
        """After the last sum: whether an update is due, and which other class has the largest."""
        madaline, label = self.madaline, store.kept.label
        m.submodules.rival = rival = RunningLargest(madaline.classes, len(summed.sum))
        m.d.comb += [
            rival.clear.eq(store.ends),
            rival.enters.eq(summed.valid & (summed.entry != label)),
            *(rival.sum.eq(summed.sum), rival.place.eq(summed.entry)),
        ]
        lowered = summed.sum - madaline.rule.margin
        bar = Signal(lowered.shape(), reset_less=True)
        with m.If(summed.valid & (summed.entry == label)):
            m.d.sync += bar.eq(lowered)
        trains = store.kept.train & ~self.o.payload.misframed & (label < madaline.classes)
        return named(m, trains & (rival.largest >= bar), "due"), rival.winner

    def _adapt_output(
        self, m: Module, output: ConstantTable, start: Value, label: Value, rival: Value
    ) -> Scan:
        """The scan's entries are the table's folds, and its two folds the class and its rival."""
        m.submodules.pair_scan = pair = Scan(self.madaline.output.folds, 2)
        is_rival = pair.turn.fold
        m.d.comb += [pair.adapt.eq(start), output.move.eq(1), output.label.eq(~is_rival)]
        with m.If(pair.running):
            m.d.comb += [
                output.turn.entry.eq(Mux(is_rival, rival, label)),
                output.turn.fold.eq(pair.turn.entry),
                output.turn.adapts.eq(pair.turn.adapts),
            ]
        return pair

    def _hidden_steps(
        self, m: Module, summed: data.View, output: ConstantTable, pair: Scan, clear: Value
    ) -> Signal:
        """For each element whose sum lay in the window, the sign of its weight in the pattern's
        class less that in the rival. They are complete when `pair` has finished."""
        madaline, layer = self.madaline, self.madaline.output
        m.submodules.window = window = Limiter(len(summed.sum), madaline.rule.window)
        m.d.comb += window.total.eq(summed.sum)
        near = gathered(m, window.verdict == 0, madaline.hidden, summed.valid, "near")
        near_here = delayed(m, self._fold(near, pair.turn.entry, layer.lanes), 1, "near_here")

        own = Signal(output.word.shape(), reset_less=True)
        with m.If(delayed(m, pair.turn.adapts & ~pair.turn.last, 1, "own_read")):
            m.d.sync += own.eq(output.word)
        signs = Cat(
            Mux(is_near, Cat(ours != theirs, ours < theirs), 0)
            for is_near, ours, theirs in zip(near_here, own, output.word, strict=True)
        )
        steps = gathered(m, signs, layer.folds, pair.leaves, "steps")
        with m.If(clear):
            m.d.sync += steps.eq(0)
        return steps
