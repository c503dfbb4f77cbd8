"""A sample a clock, with multipliers of its own for each weight, and the weights in registers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from amaranth.hdl import Cat, Const, Module, Signal, Value, signed
from amaranth.lib import data

from adaline_hdl.blocks.arithmetic import times
from adaline_hdl.blocks.pipeline import delayed, fits_one_block, held_product, named
from adaline_hdl.blocks.referee import SIZING
from adaline_hdl.blocks.sample_adaptation_unit import Stage, stages_of
from adaline_hdl.blocks.sample_payloads import parts_of
from adaline_hdl.blocks.summing_node import add_up, tree_levels
from adaline_hdl.rules import gates_of
from adaline_hdl.schedules.late_moves import LateMoves, moves_of
from adaline_hdl.schedules.samples import SampleSequencer
from adaline_hdl.sources.delay_line import Line
from adaline_hdl.sources.powers import entering_terms, raising_clocks
from adaline_hdl.sources.rows import row_terms
from adaline_hdl.stores.ring_registers import RingRegisters
from adaline_hdl.stores.sample_registers import SampleRegisters
from adaline_hdl.terms.samples import Moves, coefficient
from adaline_hdl.terms.signs import Term
from adaline_model.combiner.parameters import CombinerGeometry

# The place of the registers before the multipliers. Those of the tree's levels count from 0.
_BEFORE_PRODUCTS = -1
# Those in which two paths are judged, behind the step unit, count down from here.
_JUDGING = -2


@dataclass(frozen=True, kw_only=True)
class Loop:
    """Where a delay is spent, as registers in the loop from the weights back to them."""

    before_products: int
    after_products: bool
    in_tree: list[int]
    in_unit: list[Stage]
    judging: int
    before_moves: int
    after_moves: bool
    after_joining: bool

    @classmethod
    def of(cls, geometry: CombinerGeometry, gain: int) -> "Loop":
        """The longest paths are cut first.

        A delay's first place is the queue of steps, and the next two lie behind the multipliers.
        """
        levels, delay = range(tree_levels(geometry.lanes)), geometry.delay
        # A stage of the unit and a level of the tree are both known by their place on the path.
        unit = {stage: len(levels) + stage for stage in stages_of(geometry)}

        def at(*stages: Stage) -> list[int]:
            return [unit[stage] for stage in stages if stage in unit]

        root, middle = levels[-1:], levels[: len(levels) // 2][-1:]
        by_need = [*root, *at(Stage.ERROR, Stage.STEP, Stage.SIZE, Stage.SYMBOL), *middle]
        by_need += at(Stage.SHIFT, Stage.OUTPUT, Stage.GAP)
        if geometry.complex_samples:
            by_need.append(_BEFORE_PRODUCTS)
        by_need += [_JUDGING - clock for clock in range(SIZING if geometry.paths == 2 else 0)]
        places = [*dict.fromkeys([*by_need, unit[Stage.GAIN], *levels])]
        spare = max(delay - 3, 0)
        chosen = places[:spare]
        # A gain of 1 takes no adders. Its register does more beside the multipliers, where it
        # parts their own delay from the way to the weights.
        if spare >= len(places) and gain == 1:
            chosen[chosen.index(unit[Stage.GAIN])] = _BEFORE_PRODUCTS
        return cls(
            before_products=chosen.count(_BEFORE_PRODUCTS),
            after_products=delay > 1,
            in_tree=[int(level in chosen) for level in levels],
            in_unit=[stage for stage, place in unit.items() if place in chosen],
            judging=sum(place <= _JUDGING for place in chosen),
            # The queue of steps must stay longer than the way to it.
            before_moves=(spare > len(places)) + (spare > len(places) + 2),
            after_moves=delay > 2,
            after_joining=spare > len(places) + 1,
        )

    @property
    def summing(self) -> int:
        """Clocks from reading the weights to the total."""
        return self.before_products + self.after_products + sum(self.in_tree)

    @property
    def to_gain(self) -> int:
        return self.summing + sum(stage < Stage.GAIN for stage in self.in_unit)

    @property
    def deciding(self) -> int:
        """Clocks from reading the weights to the result."""
        return self.summing + len(self.in_unit) + self.judging


class Flow(NamedTuple):
    """A sample `enters` the `line`, and is on `sample` while it reads the `store`. The step unit
    has its `result` while it is `stepped`. `settle` moves the delay on with no sample."""

    loop: Loop
    store: SampleRegisters
    enters: Value
    line: Line
    sample: data.View
    stepped: Value
    result: data.View
    settle: Value


class ParallelSamples(SampleSequencer):
    """total = Σ coefficientᵢ·xᵢ[n], and wᵢ ← wᵢ + δ[n − D]·conj(direction(xᵢ[n − D])).

    A sample reads the weights in the clock after it enters the line, which it does at once unless
    its powers must be made. With no delay D, it also updates them in that clock. A delay is spent
    on the registers of a `Loop`. Those up to the step run freely, so a result never waits for later
    samples. The step then waits in `LateMoves`.
    """

    @property
    def _store_kind(self) -> type[SampleRegisters]:
        """A pipelined complex filter is large and quick enough to be worth a slower access."""
        return (
            RingRegisters
            if self.geometry.complex_samples and self.geometry.delay
            else SampleRegisters
        )

    @property
    def capacity(self) -> int:
        """Beside the loop a sample takes a clock to enter, one in the queue, and one to leave."""
        return self._ahead + Loop.of(self.geometry, self.settings.gain).deciding + 3

    @property
    def _ahead(self) -> int:
        """Clocks from taking a sample until it enters the line: a register, and then its powers."""
        raising = raising_clocks(self.geometry)
        return 1 + raising if raising else 0

    def elaborate(self, platform: object) -> Module:
        m, geometry, loop = Module(), self.geometry, Loop.of(self.geometry, self.settings.gain)
        # Bit k is set if a sample was taken k + 1 clocks ago.
        filled = Signal(self._ahead + loop.deciding + 1)
        m.d.sync += filled.eq(Cat(self.accept, filled))
        enters = Cat(self.accept, filled)[self._ahead]
        # Bit k is set if one read the weights k clocks ago.
        reading = filled[self._ahead :]
        sample = delayed(m, self.beat, self._ahead + 1, "sample")

        symbol = [Signal(signed(geometry.input_bits), name="symbol") for _ in range(geometry.parts)]
        if geometry.tapped:
            line, newest, dropped = self._lines(m, platform, enters, symbol, reading[0])
        else:
            row = row_terms(m, geometry, sample.x, Const(0))
            line, newest, dropped = Line(row, row), row[1:], []

        m.submodules.weight_store = store = self._store_kind(
            geometry, self.initial, Moves(geometry, self.settings.leak)
        )
        total = self._total(m, [coefficient(geometry, w) for w in store.weights], line, loop)
        unit = self._step_unit(m, total, delayed(m, sample, loop.summing, "summed"), loop.in_unit)
        if geometry.feedback_taps:
            m.d.comb += Cat(symbol).eq(unit.fed_back)
        if self.settings.rule.normalises:
            excess = self._excess_of_lines(m, newest, dropped, reading, loop.to_gain)
            m.d.comb += unit.excess.eq(excess)

        delta, settle = parts_of(self.result.delta), self.settle
        if geometry.delay:
            # An access waits as long as a sample does, so that those before it reach the line.
            for clock in range(self._ahead):
                settle = self.settle & delayed(m, settle, 1, f"settling{clock}", reset=True)
            late = self._late_moves(m, Cat(newest), Cat(delta), loop, enters, settle)
            moves, update = late.moves, late.due
            settled = late.empty & settle if self._ahead else late.empty
            # A sample that has read the weights is owed its update for longer than it is summed.
            inside = filled[: self._ahead + 1]
        else:
            factors = line.directed(m, self._products, gates_of(self.settings.rule))
            moves = moves_of(m, self._products, delta, factors)
            update, settled, inside = reading[0] & Cat(delta).any(), Const(1), filled

        m.d.comb += [port.eq(move) for port, move in zip(store.moves, moves, strict=True)]
        m.d.comb += [
            store.update.eq(update),
            store.serve.eq(self.serve),
            store.request.eq(self.request),
            self.value.eq(store.value),
            self.done.eq(store.done),
            self.ready.eq(1),
            self.decided.eq(filled[-1]),
            self.empty.eq(~inside.any() & settled),
        ]
        stepped = reading[loop.deciding - loop.judging]
        self._alongside(m, Flow(loop, store, enters, line, sample, stepped, unit.result, settle))
        return m

    def _alongside(self, m: Module, flow: Flow) -> None:
        """A second path adds its gates here."""

    def _lines(
        self, m: Module, platform: object, enters: Value, symbol: Sequence[Value], decides: Value
    ) -> tuple[Line, list[Value], list[Value]]:
        """A filter's terms, those of them that are new, and those that have just left."""
        geometry = self.geometry
        x = delayed(m, self.beat.x, min(self._ahead, 1), "taken")
        sources = [(entering_terms(m, geometry, [*x], held=False), enters, geometry.forward_terms)]
        if geometry.feedback_taps:
            sources.append(([*symbol], decides, geometry.feedback_terms))
        whole = Line([], [])
        newest: list[Value] = []
        dropped: list[Value] = []
        for name, (terms, push, length) in zip(("x", "fed_back"), sources, strict=False):
            # Only the energy needs what has left.
            past = len(terms) if self.settings.rule.normalises else 0
            line = Line.of(m, self._products, terms, name).kept(
                m, platform, push, length + past, name
            )
            whole = whole.then(line.first(length))
            newest += line.terms[: len(terms)]
            dropped += line.terms[length:]
        return whole, newest, dropped

    def _total(
        self, m: Module, coefficients: Sequence[Value], line: Line, loop: Loop, path: str = ""
    ) -> list[Value]:
        """The names of its gates begin with the `path`."""
        kind, products = self._products, []
        coefficients = kind.of_weights(m, coefficients, "c")
        for index, (weight, term) in enumerate(zip(coefficients, line.factors, strict=True)):
            factors = (
                delayed(m, weight, loop.before_products, f"{path}c{index}"),
                delayed(m, term, loop.before_products, f"term{index}"),
            )
            product = named(m, times(*factors), f"{path}product{index}")
            if loop.after_products:
                product = held_product(m, product, product.name, keep=fits_one_block(*factors))
            products.append(Term(product))
        # Products are summed before they are joined, which stands for the last level of the tree.
        levels = tree_levels(len(products) // kind.each)
        sums = [
            add_up(
                m, products[at :: kind.each], loop.in_tree[:levels], f"{path}summing_node{at}"
            ).value
            for at in range(kind.each)
        ]
        last = sum(loop.in_tree[levels:])
        return [delayed(m, part, last, f"{path}total") for part in kind.joined(m, sums, "total")]

    def _excess_of_lines(
        self, m: Module, newest: Sequence[Value], dropped: Sequence[Value], read: Value, clocks: int
    ) -> Value:
        """It is needed after so many `clocks`. Any to spare are registers on the way there."""
        before, after = int(clocks > 3), int(clocks > 1)
        changes = []
        for new, old in zip(newest, dropped, strict=True):
            less = delayed(m, new - old, before, "less")
            more = delayed(m, new + old, before, "more")
            changes.append(Term(delayed(m, named(m, times(less, more), "change"), after, "change")))
        in_tree = [int(level < clocks - 4) for level in range(tree_levels(len(changes)))]
        change, taken = add_up(m, changes, in_tree, "changes").value, before + after + sum(in_tree)
        return self._excess(m, change, read[taken], clocks - taken)

    def _late_moves(
        self, m: Module, x: Value, delta: Value, loop: Loop, enters: Value, settle: Value
    ) -> LateMoves:
        m.submodules.late = late = LateMoves(
            self.geometry,
            gates_of(self.settings.rule),
            before=loop.before_moves,
            after=loop.after_moves,
            joined=loop.after_joining,
        )
        m.d.comb += [
            late.accept.eq(enters),
            late.x.eq(x),
            late.decided.eq(self.decided),
            late.delta.eq(delta),
            late.settle.eq(settle),
        ]
        return late
