"""Widths at which rounding costs next to nothing, and steps as the gates write them."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from adaline_model.choices import Choices
from adaline_model.combiner.parameters import (
    WIDEST,
    CombinerGeometry,
    CombinerSettings,
    default_lanes,
    term_count,
)
from adaline_model.combiner.shape import PLAIN, Shape
from adaline_model.errors import InputError
from adaline_model.limits import MAX_SHIFT, MAX_WEIGHT_BITS
from adaline_model.rules import Rule

# What the multipliers of most FPGAs take, so that fewer bits would save little.
_MULTIPLIER_BITS = 18
# The least number of a weight's bits that lie below its coefficient.
_GUARD_BITS = 8
# Weights get room for this many times the largest that is foreseen.
_WEIGHT_MARGIN = 1.5
# The root mean square of a rounding error.
_ROUNDING = 12**-0.5


@dataclass(frozen=True, kw_only=True)
class Load:
    """What a combiner has to bear, in the codes of its inputs and outputs.

    Where the input is loud, Σx² is `energy`, and an update adds `rate` · e · x to the weights. The
    error, root mean square, goes from `first_error` to `last_error`. No weight passes `weight`.
    """

    energy: float
    rate: float
    first_error: float
    last_error: float
    weight: float


def bits_above(value: float) -> int:
    return math.frexp(value)[1]


@dataclass(frozen=True, kw_only=True)
class Needs:
    """What a load asks of the widths, in bits.

    A weight has `whole` bits before its point, with the sign. After the point its coefficient has
    `fraction` bits, and it has `guard` more, and at least `point` in all. A step has `step_whole`
    bits before that point, and `step_fraction` after it.
    """

    whole: int
    fraction: int
    guard: int
    point: int
    step_fraction: int
    step_whole: int

    @property
    def weight_bits(self) -> int:
        return self.whole + max(self.point, self.fraction + self.guard)

    @classmethod
    def of(cls, load: Load, rule: Rule, terms: int, usual_weight: float) -> "Needs":
        """`usual_weight` stands in where the load leaves the weights at zero."""
        energy, error = max(load.energy, 1), max(load.last_error, 1)
        size = math.sqrt(energy / terms)
        step = load.rate * error**rule.error.degree
        move = step * size**rule.direction.degree
        largest_step = step * max(2 * load.first_error / error, 4)
        # The share of its error that an update mends, and the noise that adapting adds anyway.
        share = min(move * size * terms / error, 1)
        noise = max(load.last_error * math.sqrt(share / 2), _ROUNDING)
        fraction = bits_above(2.5 * _ROUNDING * math.sqrt(energy) / noise)
        # Roundings add up until the rule pulls them back, and a typical move must not round to 0.
        guard = max(bits_above(math.sqrt(terms / share)), _GUARD_BITS)
        return cls(
            whole=bits_above(_WEIGHT_MARGIN * load.weight or usual_weight) + 1,
            fraction=fraction,
            guard=guard,
            point=bits_above(1 / move),
            step_fraction=bits_above(4 / step),
            step_whole=bits_above(largest_step if rule.error.degree else 2 * step) + 1,
        )


def geometry_for(
    load: Load,
    rule: Rule,
    choices: Choices,
    *,
    inputs: int,
    tapped: bool,
    input_bits: int,
    output_bits: int,
    input_point: int = 0,
    extremes: Sequence[Load] = (),
    shape: Shape = PLAIN,
) -> CombinerGeometry:
    """Widths for the usual `load`, with room for the weights and the steps of the `extremes`."""
    terms = shape.terms(term_count(inputs, tapped=tapped, quadratic=choices.quadratic))
    usual_weight = 2.0 ** (output_bits - input_bits)
    usual, *others = (Needs.of(each, rule, terms, usual_weight) for each in (load, *extremes))
    every = [usual, *others]
    # A complex product multiplies by the sum of two parts, which has a bit more.
    least = min(_MULTIPLIER_BITS - shape.complex_samples, output_bits + 2)
    if choices.weight_bits and shape.constellation:
        # Symbols need few bits. Who asks for narrow weights wants the adders narrow as well.
        least = min(least, choices.weight_bits - _GUARD_BITS)

    whole = max(each.whole for each in every)
    fraction = max(usual.fraction, least - whole)
    guard = max(*(each.guard for each in every), choices.leak or 0)
    point = max(*(each.point for each in every), fraction + guard)
    weight_bits = choices.weight_bits or min(whole + point, MAX_WEIGHT_BITS)
    point = weight_bits - whole
    room = WIDEST + 1 - input_bits - terms.bit_length()

    step_whole = max(each.step_whole for each in every)
    step_fraction = max(usual.step_fraction, point)
    if extremes:
        # There a typical step need only not vanish. Spare bits go after the point, so that the
        # clamp stays close, and holds back the steps of a loud disturbance beside a quiet input.
        step_fraction = max(*(each.step_fraction - 2 for each in others), step_fraction)
        # A clamp that is a little too close only slows the start, and is cheaper than a multiplier.
        if step_whole + step_fraction <= least + 2:
            step_whole = max(min(step_whole, least - step_fraction), usual.step_whole)
        step_fraction = max(step_fraction, least - step_whole)
    step_point = min(step_fraction - point, WIDEST)
    return CombinerGeometry(
        inputs=inputs,
        tapped=tapped,
        quadratic=choices.quadratic,
        input_bits=input_bits,
        input_point=input_point,
        output_bits=output_bits,
        weight_bits=weight_bits,
        coefficient_bits=min(whole + fraction, weight_bits, room),
        point=point,
        step_bits=min(max(step_whole + point + step_point, least), WIDEST - input_bits),
        step_point=step_point,
        lanes=choices.lanes or default_lanes(terms, tapped=tapped, delay=choices.delay or 0),
        delay=choices.delay or 0,
        input_delay=choices.input_delay or 0,
        lag=choices.lag or 0,
        **asdict(shape),
    )


def weight_for(weight_range: float) -> float:
    """The `weight` of a load whose geometry holds just this range."""
    return weight_range / _WEIGHT_MARGIN * 0.999


def coded_rate(rule: Rule, learning_rate: float, inputs: float, outputs: float) -> float:
    """A learning rate in the data's own units, for codes that are so many times the values."""
    if rule.normalises:
        return learning_rate
    scale = outputs ** (1 - rule.error.degree) / inputs ** (1 + rule.direction.degree)
    return learning_rate * scale


def given_step(
    rule: Rule, choices: Choices, floor: int, factors: tuple[float, float], bits: int
) -> tuple[int, int] | None:
    """The gain, of so many `bits`, and the shift that `choices` asks for, if it does."""
    if choices.learning_rate is None:
        return None if choices.shift is None else (1, choices.shift)
    if choices.shift is not None:
        raise InputError("--shift and --learning-rate each give the step; choose one")
    step = coded_rate(rule, choices.learning_rate, *factors)
    if not rule.normalises:
        step *= 2.0**floor
    if not 2.0 ** (bits // 2 - MAX_SHIFT) < step < 2**20:
        side = "large" if step > 1 else "small"
        raise InputError(
            f"--learning-rate {choices.learning_rate:g} is far too {side} for this data"
        )
    shift = min(max(bits - bits_above(step), 0), MAX_SHIFT)
    gain = round(step * 2**shift)
    spare = min((gain & -gain).bit_length() - 1, shift)
    return gain >> spare, shift - spare


def floor_for(rule: Rule, terms: int, energy: float, desired: float) -> int:
    """Under this `floor`, a step of 1 about mends the error of a pattern of this `energy`.

    `desired` is the root mean square of the desired response.
    """
    energy = max(energy, 1)
    # What a step of 1 adds to the sum: Σx·direction(x).
    effect = energy if rule.direction.degree else math.sqrt(terms * energy)
    return bits_above(effect if rule.error.degree else effect / max(desired, 1))


def step_of(settings: CombinerSettings) -> float:
    return math.ldexp(settings.gain, -settings.shift)
