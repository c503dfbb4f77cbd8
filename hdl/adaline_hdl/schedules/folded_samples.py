"""One sample at a time, with the multipliers of a few lanes, and the weights in block RAM."""

from collections.abc import Sequence
from typing import NamedTuple

from amaranth.hdl import Array, Cat, Module, Mux, Signal, Value, signed, unsigned
from amaranth.lib import data

from adaline_hdl.blocks.arithmetic import times
from adaline_hdl.blocks.pipeline import delayed, fits_one_block, held_product, named
from adaline_hdl.blocks.sample_adaptation_unit import stages_of
from adaline_hdl.blocks.sample_payloads import parts_of
from adaline_hdl.blocks.summing_node import add_up, tree_levels
from adaline_hdl.rules import gates_of
from adaline_hdl.schedules.samples import SampleSequencer
from adaline_hdl.sources.delay_line import DelayLine, register_line
from adaline_hdl.sources.powers import entering_terms, raising_clocks
from adaline_hdl.sources.rows import row_terms
from adaline_hdl.stores.weight_memory import WeightMemory
from adaline_hdl.terms.samples import Moves, coefficient
from adaline_hdl.terms.signs import Term

# Clocks from a fold's number to its weights and terms.
_FETCH = 1
# From those to their products: a register before each multiplier, and one behind it.
_MULTIPLY = 2
# From the root of the tree into the total.
_ACCUMULATE = 1
# From a change of the energy to its excess.
_METER = 2


class _Control(NamedTuple):
    """`fold` is the one to fetch, for the sum while `summing`, whose first clock is `begun`.

    While `metering`, the new term of the number `entry` is counted into the energy.
    """

    fold: Value
    summing: Value
    begun: Value
    metering: Value
    entry: Value


class Passes(NamedTuple):
    """The `terms` of both passes over the `memory`. Those of the sum are a clock behind `summing`.

    The `sample` and its `result` hold still until the next sample is taken.
    """

    memory: WeightMemory
    terms: Sequence[Value]
    summing: Value
    sample: data.View
    result: data.View


class FoldedSamples(SampleSequencer):
    """The multipliers make two passes over the folds:

        total = Σ coefficientᵢ·xᵢ             and once the step is known
        wᵢ ← wᵢ + δ·conj(direction(xᵢ))

    Under a rule that normalises, the first multiplier also finds how each new term changes the
    energy, one in a clock. It does the last in the clock in which the memories are first read.
    """

    capacity = 1
    _memory_kind = WeightMemory

    @property
    def _in_tree(self) -> list[int]:
        """A register after the last level of adders, and after every second one before it."""
        levels = tree_levels(self.geometry.lanes // self.geometry.parts)
        return [(levels - level) % 2 for level in range(levels)]

    @property
    def _joining(self) -> int:
        """Clocks from the products of a complex value to its parts."""
        return int(self.geometry.complex_samples)

    @property
    def _adding(self) -> int:
        """Clocks from a fold's weights and terms to its share of the total."""
        return _MULTIPLY + self._joining + sum(self._in_tree)

    @property
    def _entering(self) -> int:
        """How many terms are new with each sample."""
        geometry = self.geometry
        return geometry.entering + (geometry.parts if geometry.feedback_taps else 0)

    def elaborate(self, platform: object) -> Module:
        m, geometry = Module(), self.geometry
        moves = Moves(geometry, self.settings.leak)
        # An access must move no weight. Clearing the products sees to that at no cost, unless
        # there is a leak, or a second path that copies the weights while they are summed.
        clears = not self.settings.leak and geometry.paths == 1
        m.submodules.weight_memory = memory = self._memory_kind(
            geometry, self.initial, unsigned(0), kind=moves, first=0, masks=not clears
        )
        sample = Signal(self.beat.shape(), reset_less=True)
        with m.If(self.accept):
            m.d.sync += sample.eq(self.beat)
        control = self._control(m, memory.busy)
        fetched = delayed(m, control.summing, _FETCH, "fetched", reset=True)
        totals = [
            Signal(signed(geometry.sum_bits), name="total", reset_less=True)
            for _ in range(geometry.parts)
        ]
        unit = self._step_unit(m, totals, sample, stages_of(geometry))
        delta = parts_of(unit.result.delta)

        if geometry.tapped:
            terms, changes = self._samples(m, [*sample.x], control)
        else:
            chosen = row_terms(m, geometry, sample.x, control.fold)
            terms = [delayed(m, term, _FETCH, f"x{lane}") for lane, term in enumerate(chosen)]
            changes = []
        if geometry.feedback_taps:
            symbol = parts_of(unit.fed_back)
            terms, of_symbols = self._with_symbols(m, platform, terms, symbol, control.fold)
            changes += of_symbols

        firsts, seconds = self._factors(m, memory.weights, delta, terms, fetched)
        if self.settings.rule.normalises:
            new, old = (_one_of(m, each, control.entry) for each in zip(*changes, strict=True))
            firsts[0] = Mux(control.metering, new - old, firsts[0])
            seconds[0] = Mux(control.metering, new + old, seconds[0])
        products = [
            lane_product(m, *pair, at) for at, pair in enumerate(zip(firsts, seconds, strict=True))
        ]
        if self.settings.rule.normalises:
            valid = delayed(m, control.metering, _MULTIPLY, "energy_due", reset=True)
            m.d.comb += unit.excess.eq(self._excess(m, products[0], valid, _METER))
        joined = self._products.joined(m, products, "lane")
        joined = [delayed(m, part, self._joining, "joined") for part in joined]
        if clears:
            with m.If(delayed(m, self.serve, 1, "served", reset=True)):
                m.d.sync += [part.eq(0) for part in joined]

        adding = delayed(m, fetched, self._adding, "adding", reset=True)
        for at, total in enumerate(totals):
            shares = [Term(part) for part in joined[at :: geometry.parts]]
            share = add_up(m, shares, self._in_tree, f"summing_node{at}").value
            with m.If(control.begun):
                m.d.sync += total.eq(0)
            with m.Elif(adding):
                m.d.sync += total.eq(total + share)

        factors = map(moves.factor, self._products.for_update(joined), memory.weights)
        update = self.decided & Cat(delta).any()
        m.d.comb += [
            memory.address.eq(control.fold),
            memory.factors.eq(Cat(factors)),
            memory.step.update.eq(delayed(m, update, self._joining, "update", reset=True)),
            memory.serve.eq(self.serve),
            memory.request.eq(self.request),
            self.empty.eq(self.ready),
            self.restoring.eq(memory.restoring),
            self.value.eq(memory.value),
            self.done.eq(memory.done),
        ]
        self._alongside(m, Passes(memory, terms, control.summing, sample, unit.result))
        return m

    def _alongside(self, m: Module, passes: Passes) -> None:
        """A second path adds its gates here."""

    def _samples(
        self, m: Module, x: Sequence[Value], control: _Control
    ) -> tuple[list[Value], list[tuple[Value, Value]]]:
        """The term of each lane, and each term that enters the line beside one that it drops."""
        m.submodules.delay_line = line = DelayLine(self.geometry)
        entering = entering_terms(m, self.geometry, x, held=True)
        m.d.comb += [
            line.fold.eq(control.fold),
            line.pushing.eq(control.summing),
            line.entering.eq(Cat(entering)),
        ]
        return [*line.terms], [*zip(entering, line.oldest, strict=True)]

    def _with_symbols(
        self,
        m: Module,
        platform: object,
        terms: Sequence[Value],
        symbol: Sequence[Value],
        fold: Value,
    ) -> tuple[list[Value], list[tuple[Value, Value]]]:
        """The same for the feedback taps, whose symbols stand in for the last of the `terms`.

        A symbol enters its line with the next sample, since its own update needs the old line.
        """
        geometry, count = self.geometry, self.geometry.feedback_terms
        latest = register_line(m, platform, symbol, self.decided, len(symbol), "latest")
        line = register_line(m, platform, latest, self.accept, count + len(symbol), "fed_back")
        fetched_fold = delayed(m, fold, _FETCH, "fetched_fold")
        chosen = [named(m, term, f"term{lane}") for lane, term in enumerate(terms)]
        for place, term in enumerate(line[:count], geometry.forward_terms):
            with m.If(fetched_fold == place // geometry.lanes):
                m.d.comb += chosen[place % geometry.lanes].eq(term)
        return [*chosen], [*zip(line, line[count:], strict=False)]

    def _factors(
        self,
        m: Module,
        weights: Sequence[Value],
        delta: Sequence[Value],
        terms: Sequence[Value],
        for_sum: Value,
    ) -> tuple[list[Value], list[Value]]:
        """Those of each multiplier: of the weights and their terms, or else of the update."""
        kind, rule = self._products, gates_of(self.settings.rule)
        steps = kind.for_update(delta)
        firsts = [
            Mux(for_sum, coefficient(self.geometry, weight), steps[lane % len(steps)])
            for lane, weight in enumerate(weights)
        ]
        seconds = [Mux(for_sum, term, rule.direction(term)) for term in terms]
        return [*kind.of_weights(m, firsts, "c")], [*kind.of_terms(m, seconds, "x")]

    def _control(self, m: Module, memory_busy: Value) -> _Control:
        """Drive `ready` and `decided`."""
        geometry = self.geometry
        fold = Signal(range(geometry.folds))
        last_fold = fold == geometry.folds - 1
        summing = Signal()
        fetching = Signal()
        preparing = raising_clocks(geometry) + self._entering - 1
        entry = Signal(range(preparing + 1))
        early = Signal()
        # SUM's last clock and LEAD count towards the time to the decision.
        waiting_clocks = _FETCH + self._adding + _ACCUMULATE + len(stages_of(geometry)) - 2
        clocks_left = Signal(range(waiting_clocks), reset_less=True)

        with m.FSM():
            # The weight memory may still be busy with the last update, or with an access.
            with m.State("IDLE"):
                m.d.comb += self.ready.eq(~memory_busy)
                with m.If(self.accept):
                    m.next = "PREPARE" if preparing else "SUM"
            # The powers are made, and then all new terms but one are counted into the energy.
            if preparing:
                with m.State("PREPARE"):
                    m.d.sync += entry.eq(entry - 1)
                    m.d.comb += early.eq(entry < self._entering)
                    with m.If(entry == 1):
                        m.next = "SUM"
            # A fold of weights and terms sets out in each clock.
            with m.State("SUM"):
                m.d.comb += summing.eq(1)
                m.d.sync += clocks_left.eq(waiting_clocks - 1)
                with m.If(last_fold):
                    m.next = "WAIT"
            # The last fold passes the multipliers, the adders and the step unit.
            with m.State("WAIT"):
                m.d.sync += clocks_left.eq(clocks_left - 1)
                with m.If(clocks_left == 0):
                    m.next = "LEAD"
            # The terms of an update set out before it is known whether there will be one.
            with m.State("LEAD"):
                m.d.comb += fetching.eq(1)
                m.next = "DECIDE"
            # The result is given. A step that is not 0 starts the weight memory's pass.
            with m.State("DECIDE"):
                m.d.comb += fetching.eq(1)
                m.d.comb += self.decided.eq(1)
                m.next = "ANSWER"
            # The result is offered, and holds the only place in the queue.
            with m.State("ANSWER"):
                m.d.comb += fetching.eq(self._joining)
                m.next = "IDLE"

        with m.If(self.accept):
            m.d.sync += fold.eq(0)
        with m.Elif(summing | fetching | memory_busy):
            m.d.sync += fold.eq(Mux(last_fold, 0, fold + 1))
        starting = self.accept
        if preparing:
            starting = entry == 1
            with m.If(self.accept):
                m.d.sync += entry.eq(preparing)
        begun = delayed(m, starting, 1, "begun", reset=True)
        return _Control(fold, summing, begun, early | begun, entry)


def lane_product(m: Module, first: Value, second: Value, at: int) -> Value:
    """`first`·`second`, `_MULTIPLY` clocks later."""
    factors = delayed(m, first, 1, f"first{at}"), delayed(m, second, 1, f"second{at}")
    return held_product(m, times(*factors), f"product{at}", keep=fits_one_block(*factors))


def _one_of(m: Module, values: Sequence[Value], number: Value) -> Value:
    return named(m, Value.cast(Array(values)[number]), "metered") if len(values) > 1 else values[0]
