"""The multi-bit quadratic summer, y = f[Q(x) + L(x) + P], in exact integers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from adaline_model.errors import InputError
from adaline_model.limits import MAX_INPUTS, MAX_STAGES, whole_number
from adaline_model.networks.answers import Contest
from adaline_model.networks.fixed_point import FixedPoint
from adaline_model.parameters import ceil_log2, weight_range
from adaline_model.timing import Pace

INPUT_BITS = (4, 24)
COEFFICIENT_BITS = (4, 40)
MAX_SUM_BITS = 64
_BLOCK_CELLS = 2**18


class SumTooWide(InputError):
    """The widths are each within their limits, and the sum that they make is not."""


def term_count(inputs: int) -> int:
    """The inputs, their squares, and their products in pairs. Refuses a count past the limit."""
    if (terms := inputs * (inputs + 3) // 2) > MAX_INPUTS:
        raise InputError(
            f"{inputs:,} features and their products make {terms:,} terms, past the limit of "
            f"{MAX_INPUTS:,}; leave some out with --ignore"
        )
    return terms


def input_format(bits: int) -> FixedPoint:
    """From −2 to 2: twice the range that the features had in training."""
    return FixedPoint(bits=whole_number("--input-bits", bits, *INPUT_BITS), fraction_bits=bits - 2)


@dataclass(frozen=True, kw_only=True)
class QuadraticSummer:
    """One sum for each row of `coefficients`, with its entry of `constants` added.

    The terms are x₁·1, …, xₙ·1, then x₁x₁, x₁x₂, …, x₂x₂, …, xₙxₙ, where 1 is the code of one.
    A single sum meets a threshold; several meet in a largest-wins stage. `lanes` terms are summed
    in a clock, and `stages` is the number of extra pipeline registers.
    """

    inputs: int
    input_bits: int
    coefficient_bits: int
    coefficients: tuple[tuple[int, ...], ...]
    constants: tuple[int, ...]
    lanes: int = 1
    stages: int = 0

    def __post_init__(self) -> None:
        whole_number("the number of inputs", self.inputs, 1, MAX_INPUTS)
        whole_number("--coefficient-bits", self.coefficient_bits, *COEFFICIENT_BITS)
        whole_number("--stages", self.stages, 0, MAX_STAGES)
        lanes = whole_number("--lanes", self.lanes, 1, MAX_INPUTS)
        object.__setattr__(self, "lanes", min(lanes, self.terms))
        if not self.constants or len(self.constants) != len(self.coefficients):
            raise InputError("each sum needs one constant and one list of coefficients")
        low, high = weight_range(self.coefficient_bits)
        for number, row in enumerate(self.coefficients, 1):
            if len(row) != self.terms or type(self.constants[number - 1]) is not int:
                raise InputError(
                    f"sum {number} needs a whole constant and {self.terms} coefficients"
                )
            for index, coefficient in enumerate(row, 1):
                whole_number(f"coefficient {index} of sum {number}", coefficient, low, high)
        if self.sum_bits > MAX_SUM_BITS:
            raise SumTooWide(
                f"the sums would need {self.sum_bits} bits, past the limit of {MAX_SUM_BITS}; "
                "lower --input-bits or --coefficient-bits"
            )

    @property
    def fixed_point(self) -> FixedPoint:
        return input_format(self.input_bits)

    @property
    def terms(self) -> int:
        return term_count(self.inputs)

    @property
    def folds(self) -> int:
        return -(-self.terms // self.lanes)

    @property
    def classes(self) -> int:
        return max(len(self.constants), 2)

    @property
    def sum_bits(self) -> int:
        """Signed width that holds every sum and partial sum, whatever the inputs."""
        largest_term = self.fixed_point.lowest**2
        rows = zip(self.constants, self.coefficients, strict=True)
        reach = max(abs(constant) + largest_term * sum(map(abs, row)) for constant, row in rows)
        return reach.bit_length() + 1

    @property
    def pace(self) -> Pace:
        latency = self.folds + self.stages + 5 + ceil_log2(len(self.constants))
        capacity = 1 + -(-latency // self.folds)
        return Pace(latency=latency, capacity=capacity, cycles_per_recognition=self.folds)

    def answer(self, x: ArrayLike) -> Contest:
        """The sums and the winner for each row of input codes."""
        codes = self.fixed_point.checked(x)
        if codes.shape[1] != self.inputs:
            raise InputError(f"the summer has {self.inputs} inputs, not {codes.shape[1]}")
        first, second = np.triu_indices(self.inputs)
        coefficients = np.array(self.coefficients, np.int64).T
        sums = [
            np.hstack([block * self.fixed_point.one, block[:, first] * block[:, second]])
            @ coefficients
            for block in np.array_split(codes, 1 + len(codes) * self.terms // _BLOCK_CELLS)
        ]
        return Contest.of(np.concatenate(sums) + np.array(self.constants, np.int64))
