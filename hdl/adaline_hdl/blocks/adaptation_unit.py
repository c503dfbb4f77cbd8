"""The adaptation unit: chooses the step δ, and moves a weight by it."""

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.arithmetic import add_or_subtract, saturated
from adaline_hdl.blocks.payloads import move_shape, step_layout, summed_layout
from adaline_hdl.blocks.pipeline import delayed, named
from adaline_hdl.rules import gates_of
from adaline_hdl.terms.signs import Rounded, Term
from adaline_model.parameters import Geometry, Settings
from adaline_model.rules import Rule, sign_rules


class AdaptationUnit(wiring.Component):
    """Chooses the step for a `summed` pattern, whose margin is m = t·S.

        q = (T − m + 2^k/2) >> k
        δ = the rule's step for q, but 0 if the rule is gated and the pattern `recognised`

    Parameters
    ----------
    settings : Settings or None
        They are built in. With None they come with the sum, and every rule is built.
    registers : (int, int)
        How many lie after the error, and after the step. The latency is their sum.

    Members
    -------
    summed : In(summed_layout)
    recognised : In(1)
        From the limiter, in the same clock: m is beyond the dead zone.
    step : Out(step_layout)
        For the weight store. Its move is δ, cut to what a weight can travel.
    delta : Out(signed)
        δ in full, or 0 if there is no update.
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
        unrecognised = delayed(m, ~self.recognised, early, "unrecognised")

        if settings is None:
            q = self._variable_quotient(m)
            code = delayed(m, summed.settings.rule, early, "rule")
            step, due = _step_by_code(code, q, unrecognised)
        else:
            step, due = _step(settings.rule, self._fixed_quotient(m, settings), unrecognised)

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

    def _fixed_quotient(self, m: Module, settings: Settings) -> Value:
        rounded_target = Const(settings.target + 2**settings.shift // 2)
        return self._error(m, rounded_target).shift_right(settings.shift)

    def _variable_quotient(self, m: Module) -> Value:
        error = self._error(m, self.summed.settings.target)
        shift = delayed(m, self.summed.settings.shift, self._error_cycles, "shift")
        # The last bit shifted out is worth a half, so adding it back rounds.
        halves = named(m, error.shift_left(1) >> shift, "halves")
        return named(m, (halves.shift_right(1) + halves[0])[: len(error)].as_signed(), "q")


def _step(rule: Rule, q: Value, unrecognised: Value) -> tuple[Value, Value]:
    """The rule's step, and whether it makes an update."""
    step = gates_of(rule).step_on_signs(q)
    return step, unrecognised if rule.is_gated else step.any()


def _step_by_code(code: Value, q: Value, unrecognised: Value) -> tuple[Value, Value]:
    """The same for the rule with this `code`. Codes that no rule has stand for the last."""
    *others, last = sign_rules()
    step, due = _step(last, q, unrecognised)
    for rule in reversed(others):
        its_step, its_due = _step(rule, q, unrecognised)
        step = Mux(code == rule.code, its_step, step)
        if its_due is not due:
            due = Mux(code == rule.code, its_due, due)
    return step, due


def adapt(
    m: Module,
    register: Signal,
    *,
    weight: Value,
    update: Value,
    gain: Term | Rounded,
    write: Value,
    value: Value,
    domain: str = "sync",
) -> None:
    """On `update`, `register` takes `weight` plus `gain`, stopping at the limits of its width.

    On `write` it takes `value`. The two may coincide only while the gain is 0. In the `domain`
    "comb", `register` is a wire.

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
        # The half enters as the adder's carry, so rounding takes no gates.
        m.d.comb += moved.eq(raised + gain.whole + gain.half)
    outside, too_low = overflow(moved)
    capped = (moved | outside.as_signed())[: len(weight)]
    with m.If(write):
        m.d[domain] += register.eq(value)
    with m.Elif(update):
        m.d[domain] += register.eq(Cat(capped[:-1], too_low | ~capped[-1]))
    # Set apart, this goes to the flip-flops' resets, and the rest is one LUT4 for each bit.
    with m.If(update & too_low):
        m.d[domain] += register[:-1].eq(0)


def overflow(moved: Value) -> tuple[Value, Value]:
    """Counted from the lowest weight, the top two bits say "out of range" and "below it"."""
    return moved[-2], moved[-1]
