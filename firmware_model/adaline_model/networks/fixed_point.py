"""Signed fixed-point inputs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from adaline_model.errors import InputError
from adaline_model.limits import whole_number
from adaline_model.patterns import Flags, Floats, Integers

MAX_BITS = 32
MAX_FRACTION_BITS = 60


@dataclass(frozen=True, kw_only=True)
class FixedPoint:
    """A two's complement code of `bits` bits stands for code / 2^`fraction_bits`."""

    bits: int
    fraction_bits: int

    def __post_init__(self) -> None:
        whole_number("the input width", self.bits, 2, MAX_BITS)
        whole_number("the number of fraction bits", self.fraction_bits, 0, MAX_FRACTION_BITS)

    def __str__(self) -> str:
        low, high = self.values([self.lowest, self.highest])
        return (
            f"{self.bits}-bit signed numbers with {self.fraction_bits} fraction bits, "
            f"from {low:.10g} to {high:.10g}"
        )

    @property
    def one(self) -> int:
        return 1 << self.fraction_bits

    @property
    def lowest(self) -> int:
        return -(1 << self.bits - 1)

    @property
    def highest(self) -> int:
        return (1 << self.bits - 1) - 1

    def values(self, codes: ArrayLike) -> Floats:
        return np.asarray(codes, np.float64) / self.one

    def quantise(self, values: ArrayLike) -> tuple[Integers, Flags]:
        """The nearest code to each value, and which values lay outside the range."""
        with np.errstate(over="ignore"):
            nearest = np.rint(np.asarray(values, np.float64) * self.one)
        if np.isnan(nearest).any():
            raise InputError("an input is not a number")
        codes = np.clip(nearest, self.lowest, self.highest)
        return codes.astype(np.int64), codes != nearest

    def checked(self, codes: ArrayLike) -> Integers:
        array = np.asarray(codes)
        whole = array.ndim == 2 and array.dtype.kind in "iu"
        if not whole or ((array < self.lowest) | (array > self.highest)).any():
            raise InputError(
                f"the patterns must be rows of whole codes from {self.lowest} to {self.highest}"
            )
        return array.astype(np.int64)
