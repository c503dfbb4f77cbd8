"""What describes a combiner to both its model and its gates. docs/theory.md has the arithmetic."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from enum import IntEnum
from itertools import combinations_with_replacement
from typing import Any

from adaline_model import limits
from adaline_model.combiner.constellations import CONSTELLATIONS, Constellation
from adaline_model.errors import InputError, NoMeaning
from adaline_model.limits import whole_number
from adaline_model.parameters import ceil_log2, weight_range
from adaline_model.rules import Rule

# The model and the engines hold every sum, product and error in a signed 64-bit integer.
WIDEST = 62
# The fraction bits of the gap between a blind equaliser's |y|² and its modulus.
GAP_POINT = 15
MAX_POWER = 7
MAX_REFERENCES = 16
MAX_SAMPLES_PER_SYMBOL = 4
MAX_FEEDBACK_TAPS = 64
# |y|² must fit as well.
_WIDEST_SYMBOL = 30
# Two paths add up the errors of so many samples, of so many bits.
_LONGEST_PROBATION, _WIDEST_COMPARED = 2**16, 40
# A filter that leaves these at their defaults does not name them, in its summary or its checksum.
_STATED_IF_USED = (
    "complex_samples",
    "references",
    "powers",
    "samples_per_symbol",
    "feedback_taps",
    "constellation",
    "blind",
    "modulus",
    "paths",
    "probation",
    "clearance",
    "follows",
)


class Towards(IntEnum):
    """The label of a pattern that trains: where its desired response comes from."""

    DESIRED = 1
    VERDICT = 2
    MODULUS = 3


def _check(frozen: object, **ranges: tuple[int, int]) -> None:
    for field, (low, high) in ranges.items():
        value = whole_number(field.replace("_", " "), getattr(frozen, field), low, high)
        object.__setattr__(frozen, field, value)


@dataclass(frozen=True, kw_only=True)
class CombinerSettings:
    """The step is `gain` · 2^−`shift` over 2^`floor`; under nlms, over the energy if that is more.

    A `leak` of 0 is none. `target` is the desired response that a verdict of +1 stands for, and
    the limiter leaves outputs within `reject_band` unidentified. A blind equaliser aims |y|² at
    the `modulus`. `two_paths.py` describes the `probation`, the `clearance` and `follows`.
    """

    rule: Rule
    shift: int
    gain: int = 1
    floor: int = 0
    dead_zone: int = 0
    leak: int = 0
    target: int = 1
    reject_band: int = 0
    modulus: int = 0
    probation: int = 0
    clearance: int = 0
    follows: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "rule", Rule(self.rule))
        level = (0, limits.HIGHEST_LEVEL)
        _check(self, shift=(0, limits.MAX_SHIFT), gain=(1, 2**30), leak=(0, limits.MAX_WEIGHT_BITS))
        _check(self, dead_zone=level, target=level, reject_band=level, modulus=level)
        _check(self, floor=(0 if self.rule.normalises else -128, 128))
        _check(self, probation=(0, _LONGEST_PROBATION), clearance=(0, 8))

    @property
    def smoothing(self) -> int:
        """The running errors of two paths lose 2^−`smoothing` of themselves with each sample."""
        return max(self.probation.bit_length() - 3, 1)


@dataclass(frozen=True, kw_only=True)
class CombinerGeometry:
    """What fixes the gates.

    A `tapped` combiner is a filter: its terms are the last `inputs` samples, newest first. Any
    other takes a row of inputs, in which 2^`input_point` stands for 1, and its terms are the
    threshold input, the row and, if `quadratic`, its products. A weight has `point` fraction bits,
    and its top `coefficient_bits` multiply. A step has `step_point` more than a weight.

    A filter's gates hold its input back by `input_delay` samples, and its desired signal by `lag`.

    A filter has a line of `inputs` taps for each of the `powers` of each of its `references`, and
    one of `feedback_taps` for its own symbols. A pattern brings `samples_per_symbol` samples of
    each reference, oldest first. A complex value is two parts, I and then Q, which count as two
    inputs of a beat, two terms, two weights and two lanes. The weights lie in this order:

        [tap, newest first][reference][power][part], then [feedback tap, latest first][part]
    """

    inputs: int
    tapped: bool
    input_bits: int
    output_bits: int
    weight_bits: int
    coefficient_bits: int
    point: int
    step_bits: int
    step_point: int
    lanes: int
    delay: int = 0
    input_point: int = 0
    quadratic: bool = False
    input_delay: int = 0
    lag: int = 0
    complex_samples: bool = False
    references: int = 1
    powers: tuple[int, ...] = (1,)
    samples_per_symbol: int = 1
    feedback_taps: int = 0
    constellation: str | None = None
    blind: bool = False
    paths: int = 1

    def __post_init__(self) -> None:
        _check(self, inputs=(1, limits.MAX_INPUTS), input_bits=(2, limits.MAX_INPUT_BITS))
        _check(self, weight_bits=(limits.MIN_WEIGHT_BITS, limits.MAX_WEIGHT_BITS))
        _check(self, coefficient_bits=(2, self.weight_bits), output_bits=(2, WIDEST))
        _check(self, step_bits=(2, WIDEST - self.input_bits), step_point=(0, WIDEST))
        _check(self, point=(-64, 128), input_point=(0, self.input_bits - 1))
        _check(self, lanes=(1, limits.MAX_INPUTS + 1), delay=(0, limits.MAX_DELAY))
        longest = limits.MAX_ALIGNMENT if self.tapped else 0
        _check(self, input_delay=(0, longest), lag=(0, longest))
        self._check_lines()
        object.__setattr__(self, "lanes", min(self.lanes, self.terms))
        self._check_symbols()
        self._check_paths()
        word = self.lanes * self.weight_bits * self.folded, self.beat_inputs * self.input_bits
        made_by = "taps" if self.tapped else "inputs and their products"
        for broken, message in {
            self.terms > limits.MAX_INPUTS + 1: f"the {made_by} make "
            f"{self.terms:,} terms, past the limit of {limits.MAX_INPUTS:,}; use fewer inputs",
            self.sum_bits > WIDEST: f"a sum would be past the limit of {WIDEST} bits; "
            "lower --input-bits or --weight-bits",
            max(word) > limits.MAX_MEMORY_WORD_BITS - 256: "a pattern or a memory word is past the "
            f"limit of {limits.MAX_MEMORY_WORD_BITS:,} bits; lower --input-bits or --lanes",
            self.tapped and self.quadratic: "a filter is linear; leave out --quadratic",
            bool(self.delay)
            and self.folded: "--delay needs a lane for each weight; leave out --lanes",
        }.items():
            if broken:
                raise InputError(message)

    def _check_lines(self) -> None:
        _check(self, references=(1, MAX_REFERENCES), feedback_taps=(0, MAX_FEEDBACK_TAPS))
        _check(self, samples_per_symbol=(1, MAX_SAMPLES_PER_SYMBOL))
        powers = tuple(whole_number("a power", power, 1, MAX_POWER) for power in self.powers)
        object.__setattr__(self, "powers", powers)
        if powers[:1] != (1,) or [*powers] != sorted({power | 1 for power in powers}):
            raise InputError("--powers must be rising odd numbers that begin with 1, as in 1,3")
        if not self.tapped and (used := sorted({*stated_fields(self)} & {*_STATED_IF_USED})):
            raise InputError(f"only a filter has {used[0].replace('_', ' ')}, and this is a table")
        if self.inputs < self.samples_per_symbol:
            raise InputError("some samples would meet no tap; give --taps of a symbol or more")

    def _check_symbols(self) -> None:
        if self.constellation not in (None, *CONSTELLATIONS):
            raise InputError(
                f"the constellation must be one of {', '.join(CONSTELLATIONS)}, "
                f"not {self.constellation!r}"
            )
        if self.slicer and self.slicer.is_complex and not self.complex_samples:
            raise InputError(f"{self.constellation} needs complex samples; give I and Q")
        if (self.slicer or self.blind) and self.output_bits > _WIDEST_SYMBOL:
            raise InputError(f"a symbol is past the limit of {_WIDEST_SYMBOL} bits")
        if self.lanes % self.parts:
            raise InputError("a complex weight takes two lanes; give an even number of --lanes")
        if self.feedback_taps and self.delay > 1:
            raise NoMeaning(
                "--delay has no meaning for this equaliser, since each symbol must be decided "
                "before the next is summed, which allows a delay of 1 at most; leave it out"
            )

    def _check_paths(self) -> None:
        _check(self, paths=(1, 2))
        for broken, message in {
            self.output_bits > _WIDEST_COMPARED: f"take outputs of up to {_WIDEST_COMPARED} bits",
            not self.tapped: "are those of a filter, and this is a table",
            self.equalises: "are built for real signals, and not for symbols; leave out --paths",
        }.items():
            if broken and self.paths == 2:
                raise InputError(f"two paths {message}")

    @property
    def parts(self) -> int:
        """The numbers in one value: 2 if it is complex."""
        return 2 if self.complex_samples else 1

    @property
    def lines(self) -> int:
        return self.references * len(self.powers)

    @property
    def entering(self) -> int:
        """How many of a filter's `forward_terms` are new with each pattern."""
        return self.samples_per_symbol * self.lines * self.parts

    @property
    def forward_terms(self) -> int:
        """Those that come from the inputs."""
        count = term_count(self.inputs, tapped=self.tapped, quadratic=self.quadratic)
        return count * self.lines * self.parts

    @property
    def feedback_terms(self) -> int:
        return self.feedback_taps * self.parts

    @property
    def terms(self) -> int:
        """N: how many real weights there are."""
        return self.forward_terms + self.feedback_terms

    @property
    def slicer(self) -> Constellation | None:
        return CONSTELLATIONS[self.constellation] if self.constellation else None

    @property
    def equalises(self) -> bool:
        """Whether it does more than one real sum over its inputs, and the limiter."""
        return bool(self.complex_samples or self.constellation or self.feedback_taps or self.blind)

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The inputs, from 0, of each product: x₁², x₁x₂, …, x₂², …"""
        return list(combinations_with_replacement(range(self.inputs * self.quadratic), 2))

    @property
    def threshold_input(self) -> int:
        return min(1 << self.input_point, weight_range(self.input_bits)[1])

    @property
    def beat_inputs(self) -> int:
        return (
            self.samples_per_symbol * self.references * self.parts if self.tapped else self.inputs
        )

    @property
    def folds(self) -> int:
        return -(-self.terms // self.lanes)

    @property
    def folded(self) -> bool:
        return self.folds > 1

    @property
    def index_bits(self) -> int:
        return max(1, ceil_log2(self.terms))

    @property
    def sum_bits(self) -> int:
        return self.coefficient_bits + self.input_bits + self.terms.bit_length() - 1

    @property
    def sum_point(self) -> int:
        """The fraction bits of a coefficient, and so of the sum."""
        return self.point - (self.weight_bits - self.coefficient_bits)

    def check_settings(self, settings: CombinerSettings) -> None:
        if settings.rule.normalises and not self.tapped:
            raise InputError(
                f"{settings.rule} is for the signals of `adaline filter`; for a table, take lms"
            )
        highest = weight_range(self.output_bits)[1]
        for name in ("dead_zone", "target", "reject_band"):
            whole_number(
                f"with outputs of {self.output_bits} bits, the {name.replace('_', ' ')}",
                getattr(settings, name),
                0,
                highest,
            )
        if settings.rule.is_gated and self.equalises:
            raise InputError(f"{settings.rule} learns two classes; an equaliser takes lms or nlms")
        if self.slicer:
            most = highest // (1 if self.slicer.is_ring else self.slicer.highest_verdict)
            whole_number(f"for {self.constellation}, the target", settings.target, 1, most)
            whole_number("with a constellation, the reject band", settings.reject_band, 0, 0)
        if self.paths == 2:
            whole_number("the probation", settings.probation, 2, _LONGEST_PROBATION)
        elif settings.probation or settings.clearance or settings.follows:
            raise InputError("only two paths have a probation, or follow their background")
        if self.blind:
            whole_number("a blind equaliser's modulus", settings.modulus, 1, 2 * highest**2)
        elif settings.modulus:
            raise InputError("only a blind equaliser has a modulus")

    def checked_weights(self, weights: Iterable[object] | None) -> tuple[int, ...]:
        """`weights` as ints that fit. None stands for all zero."""
        given = [0] * self.terms if weights is None else list(weights)
        if len(given) != self.terms:
            raise InputError(f"{self.terms} weights are needed, but {len(given)} were given")
        low, high = weight_range(self.weight_bits)
        return tuple(
            whole_number(f"at {self.weight_bits} bits, weight w{index}", weight, low, high)
            for index, weight in enumerate(given)
        )


def stated_fields(parameters: CombinerGeometry | CombinerSettings) -> dict[str, Any]:
    """The fields by name, but for those of features that are not used."""
    return {
        field.name: getattr(parameters, field.name)
        for field in fields(parameters)
        if field.name not in _STATED_IF_USED or getattr(parameters, field.name) != field.default
    }


def term_count(inputs: int, *, tapped: bool, quadratic: bool) -> int:
    return inputs + (not tapped) + inputs * (inputs + 1) // 2 * quadratic


def default_lanes(terms: int, *, tapped: bool, delay: int = 0) -> int:
    """A signal's samples come slowly, so a filter gets few multipliers unless it is long."""
    return terms if delay else 4 if tapped and terms <= 128 else 16
