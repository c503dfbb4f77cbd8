"""The update of a delayed combiner: each step meets its own terms again, D samples later."""

from collections.abc import Callable, Sequence
from functools import partial

from amaranth.hdl import Cat, Const, Module, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.arithmetic import times
from adaline_hdl.blocks.pipeline import delayed, named
from adaline_hdl.blocks.result_queue import queue_kind
from adaline_hdl.blocks.update_delay import UpdateDelay
from adaline_hdl.rules import RuleGates
from adaline_hdl.sources.delay_line import Line
from adaline_hdl.stores.sample_registers import move_shape
from adaline_hdl.terms.products import Products, products_of
from adaline_model.combiner.parameters import CombinerGeometry

# Gives a value of this name, behind any register that stands there.
_Place = Callable[[Value, str], Value]


def _wire(value: Value, name: str) -> Value:
    return value


def moves_of(
    m: Module,
    kind: Products,
    delta: Sequence[Value],
    factors: Sequence[Value],
    before: _Place = _wire,
    after: _Place = _wire,
) -> Sequence[Value]:
    """δ·conj(xᵢ) from the `factors` of each xᵢ. δ may wait `before` each multiplier."""
    steps, products = kind.of_weights(m, kind.for_update(delta), "step"), []
    for at, factor in enumerate(factors):
        step = before(steps[at % kind.each], f"step{at}")
        products.append(after(named(m, times(step, factor), f"move{at}"), f"move{at}"))
    return kind.for_update(kind.joined(m, products, "move"))


class LateMoves(wiring.Component):
    """movesᵢ = δ[n − D]·conj(direction(xᵢ[n − D])), in the clock in which sample n reads weights.

    The first places of the delay are an `UpdateDelay`, behind which a filter's terms fill lines
    of their own. The last may be registers: up to two `before` the multipliers, one `after` them,
    and one behind the `joined` products. With all four, each multiplier lies between registers that
    serve nothing else, and so can be placed beside it. Every place moves on only with a sample, so
    a gap changes no value.

    Members
    -------
    accept : In(1)
        A sample is taken. It is on `x` in the next clock.
    x : In(signed)
        A filter's new terms, side by side, or all of a row's after the threshold input.
    decided : In(1)
        The step of the next sample in turn is on `delta`.
    delta : In(signed)
        Its parts, side by side.
    settle : In(1)
        Moves on with no sample, until it is `empty`.
    moves : Out(signed).array(terms)
    due : Out(1)
        The `moves` are an update.
    empty : Out(1)
    """

    def __init__(
        self,
        geometry: CombinerGeometry,
        rule: RuleGates,
        *,
        before: int,
        after: bool,
        joined: bool,
    ) -> None:
        self._geometry, self._rule = geometry, rule
        self._before, self._after, self._joined = before, after, joined
        new_terms = sum(entering for entering, _ in self._lines)
        super().__init__(
            {
                "accept": In(1),
                "x": In(signed(geometry.input_bits * new_terms)),
                "decided": In(1),
                "delta": In(signed(geometry.step_bits * geometry.parts)),
                "settle": In(1),
                "moves": Out(move_shape(geometry)).array(geometry.terms),
                "due": Out(1),
                "empty": Out(1),
            }
        )

    @property
    def _lines(self) -> list[tuple[int, int]]:
        """How many terms enter each line with a sample, and how many it holds."""
        geometry = self._geometry
        if not geometry.tapped:
            return [(geometry.terms - 1, geometry.terms - 1)]
        fed_back = [(geometry.parts, geometry.feedback_terms)] if geometry.feedback_taps else []
        return [(geometry.entering, geometry.forward_terms), *fed_back]

    def elaborate(self, platform: object) -> Module:
        m, kind = Module(), products_of(self._geometry)
        registers = self._before + self._after + self._joined
        places = self._geometry.delay - registers
        m.submodules.delay = delay = UpdateDelay(
            places, self.x.shape(), self.delta.shape(), queue_kind(places)
        )
        m.d.comb += [
            delay.accept.eq(self.accept),
            delay.settle.eq(self.settle),
            delay.decided.eq(self.decided),
            delay.x.eq(self.x),
            delay.step.eq(self.delta),
        ]
        arrives, delta = delay.due, delay.late_step

        advance = delayed(m, self.accept | self.settle, 1, "advance", reset=True)
        # Which of the registers hold a sample.
        owed = Signal(registers)
        with m.If(advance):
            m.d.sync += owed.eq(Cat(arrives, owed))
            due = delayed(m, arrives & delta.any(), registers, "due", reset=True)

        def held(value: Value, name: str, **attrs: int) -> Value:
            register = Signal(value.shape(), name=f"{name}_1", reset_less=True, attrs=attrs)
            with m.If(advance):
                m.d.sync += register.eq(value)
            return register

        factors = self._terms(m, platform, kind, delay.late_x, arrives).directed(
            m, kind, self._rule
        )
        if self._before > 1:
            delta = held(delta, "delta")
            factors = [held(factor, f"factor{at}") for at, factor in enumerate(factors)]
        # Each multiplier keeps its own δ. With one for all, the furthest would set the clock.
        moves = moves_of(
            m,
            kind,
            _words(delta, self._geometry.step_bits),
            factors,
            before=partial(held, keep=1) if self._before else _wire,
            after=held if self._after else _wire,
        )
        for at, (port, move) in enumerate(zip(self.moves, moves, strict=True)):
            m.d.comb += port.eq(held(move, f"joined{at}") if self._joined else move)

        m.d.comb += [
            self.due.eq(advance & due),
            self.empty.eq(delay.empty & ~owed.any()),
        ]
        return m

    def _terms(self, m: Module, platform: object, kind: Products, x: Value, arrives: Value) -> Line:
        """Those of the sample that `arrives` on `x`, or with a register `before`, of the last."""
        geometry, bits = self._geometry, self._geometry.input_bits
        threshold = [] if geometry.tapped else [Const(geometry.threshold_input, signed(bits))]
        whole, terms = Line(threshold, threshold), _words(x, bits)
        for name, (entering, length) in zip(("late_x", "late_symbol"), self._lines, strict=False):
            new, terms = Line.of(m, kind, terms[:entering], name), terms[entering:]
            if self._before:
                whole = whole.then(new.kept(m, platform, arrives, length, name))
            else:
                whole = whole.then(new).then(
                    new.kept(m, platform, arrives, length - entering, name)
                )
        return whole


def _words(value: Value, bits: int) -> list[Value]:
    return [value[at : at + bits].as_signed() for at in range(0, len(value), bits)]
