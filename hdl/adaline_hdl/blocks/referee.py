"""Comparing the errors of two paths, with sums of magnitudes and no multiplier or divider."""

from amaranth.hdl import Module, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.limiter import Limiter
from adaline_hdl.blocks.pipeline import delayed, named
from adaline_hdl.stores.lasting import lasting
from adaline_model.combiner.parameters import CombinerSettings

# The most clocks from an error to its magnitude: one for the error itself, and one for its sign.
SIZING = 2


class Referee(wiring.Component):
    """Keeps a running level L of two errors and of the desired response, and the score of the
    candidate on probation:

        L ← L − (L >> smoothing) + |e|
        score ← score + |e of the foreground| − 2·|e of the candidate|

    Parameters
    ----------
    sizing
        Clocks from an error to its magnitude.
    takes_turns
        The candidate's error comes later than the foreground's, on the same port.

    Members
    -------
    background_error, held_error, desired : In(signed)
    compare : In(1)
        `held_error` is the foreground's. Count the sample.
    tried_error : In(signed)
        Unless it `takes_turns`: the candidate's, with `compare`.
    test : In(1)
        If it does: `held_error` is the candidate's, at least a clock after `compare`.
    finished : Out(1)
        `sizing` clocks after `compare`, or one more after `test`. In the next one the sample has
        been counted in full.
    is_over, promote : Out(1)
        Come with `finished`: the probation ends, and does so with a score above 0.
    restart : In(1)
        Makes all counts 0, whatever else comes with it.
    nominating : Out(1)
        A probation is about to begin.
    ahead : Out(1)
        The background is to give the output. Its L is the lower, and the foreground's is clear of
        the desired response's. Or the filter `follows`, and it is under half of the foreground's.
    behind : Out(1)
        The background's L is over four times the foreground's.
    """

    def __init__(
        self,
        output_bits: int,
        settings: CombinerSettings,
        sizing: int,
        *,
        takes_turns: bool = False,
    ) -> None:
        self._bits, self._settings = output_bits, settings
        self._sizing, self._takes_turns = sizing, takes_turns
        error = In(signed(output_bits + 1))
        super().__init__(
            {
                "background_error": error,
                "held_error": error,
                "desired": In(signed(output_bits)),
                **({"test": In(1)} if takes_turns else {"tried_error": error}),
                **dict.fromkeys(("compare", "restart"), In(1)),
                **dict.fromkeys(("finished", "is_over", "promote", "nominating"), Out(1)),
                **dict.fromkeys(("ahead", "behind"), Out(1)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, probation, smoothing = Module(), self._settings.probation, self._settings.smoothing
        background_size = self._size(m, self.background_error, "background")
        held_size = self._size(m, self.held_error, "held")
        comparing = delayed(m, self.compare, self._sizing, "comparing", reset=True)

        background = Signal(self._bits + smoothing)
        foreground = Signal(self._bits + smoothing)
        most = probation * ((1 << self._bits) - 1)
        score = Signal(range(-2 * most, most + 1))
        age = Signal(range(probation))
        with m.If(comparing):
            m.d.sync += [
                background.eq(leaked(background, smoothing) + background_size),
                foreground.eq(leaked(foreground, smoothing) + held_size),
            ]
        final_score = self._scored(m, score, held_size, comparing)

        is_over = self.is_over
        m.d.comb += is_over.eq(self.finished & (age == probation - 1))
        with m.If(self.finished):
            m.d.sync += age.eq(age + 1)
        with m.If(is_over | self.restart):
            m.d.sync += [age.eq(0), score.eq(0)]
        with m.If(self.restart):
            m.d.sync += [background.eq(0), foreground.eq(0)]
        lasting(m, platform, background, foreground, score, age)
        m.d.comb += [
            self.promote.eq(is_over & ~self.restart & exceeds(final_score, 0)),
            self.nominating.eq(age == 0),
            self.behind.eq(exceeds(background, foreground.shift_left(2))),
        ]
        if self._settings.clearance:
            loudness = self._loudness(m, comparing)
            lasting(m, platform, loudness)
            is_clear = exceeds(loudness, foreground.shift_left(self._settings.clearance))
            m.d.comb += self.ahead.eq(is_clear & exceeds(foreground, background))
        if self._settings.follows:
            with m.If(exceeds(foreground, background.shift_left(1))):
                m.d.comb += self.ahead.eq(1)
        return m

    def _scored(self, m: Module, score: Signal, held_size: Value, comparing: Value) -> Value:
        """Count a sample into the `score`. Drives `finished`, and returns the score with it."""
        if not self._takes_turns:
            tried_size = self._size(m, self.tried_error, "tried")
            counted = named(m, (score + held_size - tried_size.shift_left(1)), "counted")
            m.d.comb += self.finished.eq(comparing)
            with m.If(comparing):
                m.d.sync += score.eq(counted)
            return counted
        testing = delayed(m, self.test, self._sizing, "testing", reset=True)
        m.d.sync += self.finished.eq(testing)
        with m.If(comparing):
            m.d.sync += score.eq(score + held_size)
        with m.If(testing):
            m.d.sync += score.eq(score - held_size.shift_left(1))
        return score

    def _loudness(self, m: Module, comparing: Value) -> Signal:
        """The L of the desired response."""
        smoothing, size = self._settings.smoothing, self._size(m, self.desired, "desired")
        loudness = Signal(self._bits + smoothing)
        with m.If(self.restart):
            m.d.sync += loudness.eq(0)
        with m.Elif(comparing):
            m.d.sync += loudness.eq(leaked(loudness, smoothing) + size)
        return loudness

    def _size(self, m: Module, error: Value, name: str) -> Value:
        """|`error`|, `sizing` clocks later."""
        held = delayed(m, error, self._sizing // 2, f"{name}_error")
        return delayed(m, abs(held)[: self._bits], min(self._sizing, 1), f"{name}_size")


def give_foreground(
    m: Module, result: data.View, output: Value, error: Value, reject_band: int
) -> None:
    """Put its `output` and `error` into the `result`, in the place of the background's."""
    m.submodules.held_limiter = limiter = Limiter(len(output), reject_band)
    m.d.comb += [
        limiter.total.eq(output),
        result.output.eq(output),
        result.error.eq(error),
        result.verdict.eq(limiter.verdict),
    ]


def leaked(level: Value, smoothing: int) -> Value:
    return level - level.shift_right(smoothing)


def exceeds(value: Value, bound: Value | int) -> Value:
    """A draw changes nothing."""
    return value > bound
