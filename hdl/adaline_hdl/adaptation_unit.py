"""The adaptation unit: chooses the step δ, and moves a weight by it."""

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.arithmetic import add_or_subtract, saturated
from adaline_hdl.pipeline import delayed, named
from adaline_hdl.ports import move_shape, step_layout, summed_layout
from adaline_hdl.terms import Rounded, Term
from adaline_model.parameters import Geometry, Rule, Settings


class AdaptationUnit(wiring.Component):
    """Chooses `delta` and the `step` for a `summed` pattern, given if the limiter `recognised` it.

    The latency is the sum of `registers`, which lie after the error and after the step.
    `settings` are built in; with None, they come with the sum.
    """

    def __init__(
        self, geometry: Geometry, settings: Settings | None, registers: tuple[int, int]
    ) -> None:
        self._settings, (self._error_cycles, self._step_cycles) = settings, registers
        super().__init__(
            {
                "summed": In(summed_layout(geometry, with_settings=settings is None)),
                "recognised": In(1),
                "step": Out(step_layout(move_shape(geometry, settings))),
                "delta": Out(signed(geometry.delta_bits)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, summed, settings = Module(), self.summed, self._settings
        early, late = self._error_cycles, self._step_cycles
        train = delayed(m, summed.train & ~summed.misframed, early, "train")
        due = delayed(m, ~self.recognised, early, "unrecognised")

        if settings is None:
            q = self._variable_quotient(m)
            rule = delayed(m, summed.settings.rule, early, "rule")
            is_lms = rule == Rule.LMS.code
            step = Mux(is_lms, q, Mux(rule == Rule.GATED.code, _at_least_one(q), 1))
            due = Mux(is_lms, q.any(), due)
        elif settings.rule is Rule.INCREMENT:
            step = Const(1)
        else:
            rounded_target = Const(settings.target + 2**settings.shift // 2)
            q = self._error(m, rounded_target).shift_right(settings.shift)
            step, due = (q, q.any()) if settings.rule is Rule.LMS else (_at_least_one(q), due)

        if len(self.step.move):
            step = named(m, step, "step")
            move = named(m, saturated(step, len(self.step.move)), "move")
            m.d.comb += self.step.move.eq(delayed(m, move, late, "move"))
        m.d.comb += [
            self.step.update.eq(delayed(m, named(m, train & due, "update"), late, "update")),
            self.step.label.eq(delayed(m, summed.label, early + late, "label")),
            self.delta.eq(Mux(self.step.update, delayed(m, step, late, "step"), 0)),
        ]
        return m

    def _error(self, m: Module, target: Value) -> Value:
        """`target` less the margin."""
        total, label = self.summed.sum, self.summed.label
        width = max(len(target), len(total) - 1) + 2
        error = named(m, add_or_subtract(target, total, label, width), "error")
        return delayed(m, error, self._error_cycles, "error")

    def _variable_quotient(self, m: Module) -> Value:
        error = self._error(m, self.summed.settings.target)
        shift = delayed(m, self.summed.settings.shift, self._error_cycles, "shift")
        # The last bit shifted out is worth a half, so adding it back rounds.
        halves = named(m, error.shift_left(1) >> shift, "halves")
        return named(m, (halves.shift_right(1) + halves[0])[: len(error)].as_signed(), "q")


def _at_least_one(q: Value) -> Value:
    """An unrecognised margin is below the target, so its q is never negative."""
    return Cat(q[0] | ~q.any(), q[1:-1], Const(0, 1)).as_signed()


def adapt(
    m: Module,
    register: Signal,
    *,
    weight: Value,
    update: Value,
    gain: Term | Rounded,
    write: Value,
    value: Value,
) -> None:
    """On `update`, `register` takes `weight` plus `gain`, stopping at the limits of its width.

    On `write` it takes `value`. The two may coincide only while the gain is 0.

    Comparing the sum with both limits would cost two more carry chains. So the weight is counted
    from its lowest value, which only inverts its top bit. Every legal sum then fits the width, and
    the two bits above say if it fell outside, and on which side. Too high, all bits are forced
    to 1, and too low to 0. Inverting the top bit again gives the weight.
    """
    raised = Cat(weight[:-1], ~weight[-1])
    moved = Signal(signed(len(weight) + 2), name=f"{register.name}_moved")
    if isinstance(gain, Term):
        m.d.comb += moved.eq(add_or_subtract(raised, *gain, len(moved)))
    else:
        # The half enters as a carry from an extra low bit, so rounding takes no adder.
        m.d.comb += moved.eq((Cat(1, raised) + Cat(gain.half, gain.whole).as_signed())[1:])
    outside, too_low = overflow(moved)
    capped = (moved | outside.as_signed())[: len(weight)]
    with m.If(write):
        m.d.sync += register.eq(value)
    with m.Elif(update):
        m.d.sync += register.eq(Cat(capped[:-1], too_low | ~capped[-1]))
    # Set apart, this goes to the flip-flops' resets, and the rest is one LUT4 for each bit.
    with m.If(update & too_low):
        m.d.sync += register[:-1].eq(0)


def overflow(moved: Value) -> tuple[Value, Value]:
    """Counted from the lowest weight, the top two bits say "out of range" and "below it"."""
    return moved[-2], moved[-1]
