"""The fixed FIR filter, and the element on samples whose weights are in the gates."""

from collections.abc import Sequence
from functools import partial

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value, signed, unsigned
from amaranth.lib import data

from adaline_hdl.blocks.arithmetic import rounded, saturated, times
from adaline_hdl.blocks.limiter import Limiter
from adaline_hdl.blocks.pipeline import delayed, named
from adaline_hdl.blocks.sample_payloads import outcome_layout
from adaline_hdl.blocks.slicer import Cuts, sliced
from adaline_hdl.cores.constant.digit_serial import DigitSerialSum
from adaline_hdl.cores.constant.feedback import ConstantFeedback
from adaline_hdl.cores.delivery import Recogniser
from adaline_hdl.sources.alignment import SampleDelay
from adaline_hdl.sources.powers import entering_terms, raising_clocks
from adaline_model.combiner.constant import Digits
from adaline_model.combiner.parameters import CombinerGeometry


class ConstantCombiner(Recogniser):
    """output = round(Σ cᵢ·xᵢ / 2^point), clamped, for constant coefficients cᵢ.

    The terms xᵢ are the learner's: a filter's last samples, or the threshold input, a row and its
    products. Each waits in a shift register, from which a `DigitSerialSum` takes a digit a clock.
    A complex filter has one of those for each part of its sum.
    An equaliser's own symbols join that sum just before it is rounded, from a `ConstantFeedback`.

    Members
    -------
    i : In(stream of `x`)
        A filter's new sample, or a row. One is taken in every `digits.count` clocks.
    o : Out(stream of `output` and `verdict`)
        Offered `digits.count` + `digits.stages` + 2 clocks later, and later still by those of
        any powers and by one for a slicer, whose symbols follow the `target`. With no slicer the
        verdict is 0 within the `reject_band`. Reset empties the delay line.
    """

    def __init__(
        self,
        geometry: CombinerGeometry,
        coefficients: Sequence[int],
        digits: Digits,
        *,
        reject_band: int = 0,
        target: int = 1,
    ) -> None:
        self._geometry, self._coefficients, self._digits = geometry, coefficients, digits
        self._reject_band, self._target = reject_band, target
        x = data.ArrayLayout(signed(geometry.input_bits), geometry.beat_inputs)
        learner = outcome_layout(geometry).members
        result = {name: learner[name] for name in ("output", "verdict")}
        super().__init__(data.StructLayout({"x": x}), data.StructLayout(result))

    def elaborate(self, platform: object) -> Module:
        m, geometry, count = Module(), self._geometry, self._digits.count
        accept, raising = named(m, self.i.valid & self.i.ready, "accept"), raising_clocks(geometry)

        # One bit for each clock that its powers take, and then one for each digit that is added.
        clocks = Signal(raising + count)
        m.d.sync += clocks.eq(Cat(accept, clocks))
        turn = clocks[raising:]
        busy = named(m, turn.any(), "busy")
        free = named(m, ~turn[:-1].any(), "free") if count > 1 else Const(1)

        # Adding a half first makes the shift at the end round.
        constant = 1 << geometry.sum_point - 1 if geometry.sum_point > 0 else 0
        coefficients = self._coefficients
        if geometry.tapped:
            coefficients = coefficients[: geometry.forward_terms]
            digits = self._taps(m, accept, free, busy)
        else:
            threshold_weight, *coefficients = coefficients
            constant += threshold_weight * geometry.threshold_input
            terms = enumerate(self._row(m), 1)
            digits = [self._digit_by_digit(m, term, free, f"x{place}") for place, term in terms]

        totals = []
        for name, factors in self._by_part(coefficients).items():
            m.submodules[name] = adders = DigitSerialSum(factors, constant, self._digits)
            m.d.comb += [
                adders.digits.eq(Cat(digits)),
                adders.valid.eq(busy),
                adders.first.eq(turn[0] if count > 1 else 1),
                adders.last.eq(turn[-1] if count > 1 else 1),
            ]
            totals.append(adders.total)
        latency = adders.latency + bool(geometry.slicer)
        # The queue has a place for each pattern that can be begun before a result is taken.
        depth = 2 + -(-(raising + latency + 1) // count)
        idle = ~clocks[: count - 1].any() if raising and count > 1 else free
        result = Signal(self.o.payload.shape())
        decided = self.deliver(m, result, turn[-1], latency, depth=depth, idle=idle)
        if geometry.feedback_taps:
            totals = self._with_feedback(m, totals, result.verdict, decided)
        self._decide(m, totals, result)
        return m

    def _with_feedback(
        self, m: Module, totals: Sequence[Value], verdict: Value, decided: Value
    ) -> list[Value]:
        geometry = self._geometry
        by_part = [*self._by_part(self._coefficients[geometry.forward_terms :]).values()]
        # A slicer takes a clock, by the end of which the next total may be there.
        at_once = bool(geometry.slicer) and self._digits.count == 1
        m.submodules.feedback = feedback = ConstantFeedback(
            geometry, by_part, self._target, at_once=at_once
        )
        m.d.comb += [
            feedback.verdict.eq(verdict),
            feedback.decided.eq(decided),
        ]
        pairs = enumerate(zip(totals, feedback.sums, strict=True))
        return [named(m, total + fed_back, f"total{at}") for at, (total, fed_back) in pairs]

    def _by_part(self, coefficients: Sequence[int]) -> dict[str, Sequence[int]]:
        """What multiplies each term in each part: (a + jb)(c + jd) = ac − bd + j(bc + ad)"""
        if not self._geometry.complex_samples:
            return {"adders": coefficients}
        pairs = list(zip(coefficients[::2], coefficients[1::2], strict=True))
        return {
            "adders_i": [factor for a, b in pairs for factor in (a, -b)],
            "adders_q": [factor for a, b in pairs for factor in (b, a)],
        }

    def _digit_by_digit(self, m: Module, term: Value, load: Value, name: str) -> Value:
        """The digits of the `term` of the last clock with `load`, from the lowest."""
        digits = self._digits
        held = Signal(signed(digits.count * digits.bits), name=name, reset_less=True)
        m.d.sync += held.eq(Mux(load, term, held.shift_right(digits.bits)))
        return held[: digits.bits]

    def _taps(self, m: Module, accept: Value, free: Value, busy: Value) -> list[Value]:
        """A tap's digit is the one that the tap before it had, one sample ago."""
        geometry, digits, x = self._geometry, self._digits, self.i.payload.x
        if geometry.input_delay:
            m.submodules.input_delay = delay = SampleDelay(x.shape(), geometry.input_delay)
            m.d.comb += [
                delay.sample.eq(x),
                delay.advance.eq(accept),
            ]
            x = delay.late
        entering = enumerate(entering_terms(m, geometry, list(x), held=False))
        newest = [self._digit_by_digit(m, term, free, f"x{place}") for place, term in entering]
        if geometry.forward_terms == len(newest):
            return newest
        older = unsigned((geometry.forward_terms - len(newest)) * digits.bits)
        m.submodules.delay_line = line = SampleDelay(older, digits.count)
        m.d.comb += [
            line.sample.eq(Cat(*newest, line.late)),
            line.advance.eq(busy),
        ]
        return [*newest, line.late]

    def _row(self, m: Module) -> list[Value]:
        """The inputs, and then their products, for each of which it takes a multiplier."""
        geometry = self._geometry
        terms = [self.i.payload.x[place] for place in range(geometry.inputs)]
        for first, second in geometry.pairs:
            name = f"x{first + 1}_by_x{second + 1}"
            product = named(m, times(terms[first], terms[second]), name)
            product = named(m, rounded(product, geometry.input_point), f"{name}_rounded")
            terms.append(saturated(product, geometry.input_bits))
        return terms

    def _decide(self, m: Module, totals: Sequence[Value], result: data.View) -> None:
        geometry = self._geometry
        outputs, verdicts = [], []
        for at, total in enumerate(totals):
            unbounded = named(m, total.shift_right(geometry.sum_point), f"unbounded{at}")
            output = Signal(signed(geometry.output_bits), name=f"output{at}")
            m.d.comb += output.eq(saturated(unbounded, geometry.output_bits))
            outputs.append(delayed(m, output, bool(geometry.slicer), f"output{at}"))
        if geometry.slicer:
            at_once = Cuts(*[partial(named, m)] * 3)
            decided = sliced(m, geometry.slicer, self._target, outputs, at_once)
            verdicts = [part.verdict for part in decided]
        for at, output in enumerate([] if geometry.slicer else outputs):
            m.submodules[f"limiter{at}"] = limiter = Limiter(len(output), self._reject_band)
            m.d.comb += limiter.total.eq(output)
            verdicts.append(limiter.verdict)
        m.d.comb += [
            result.output.eq(Cat(outputs)),
            result.verdict.eq(Cat(verdicts)),
        ]
