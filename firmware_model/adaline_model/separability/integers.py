"""Exact products of an integer matrix with integers of any size, and rounding towards them."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adaline_model.patterns import Floats

# Either ±1 in int8, or Python integers of any size in an array of objects.
Matrix = NDArray[Any]
Positions = NDArray[np.intp]

# Rows on which rounded weights are tried before all rows are.
_SCREENING_ROWS = 512


def product(matrix: Matrix, vector: Sequence[int]) -> Matrix:
    """`matrix @ vector` with no overflow: in int64 where that holds it, else in Python integers."""
    if matrix.dtype == object:
        return np.asarray(matrix @ np.array(vector, object))
    limb_bits = 62 - matrix.shape[1].bit_length()
    bits = max(map(abs, vector), default=0).bit_length()
    if bits <= limb_bits:
        return np.asarray(np.einsum("rn,n->r", matrix, np.array(vector, np.int64)))
    half, numbers = bits // 2, np.array(vector, object)
    high = product(matrix, (numbers >> half).tolist()).astype(object)
    low = product(matrix, (numbers & (1 << half) - 1).tolist()).astype(object)
    return (high << half) + low  # type: ignore[no-any-return]


def least_margin(z: Matrix, weights: Sequence[int]) -> int:
    return int(product(z, weights).min())


def lowest_terms(numbers: Iterable[int]) -> list[int]:
    """The numbers divided by their greatest common divisor."""
    listed = list(numbers)
    divisor = gcd(*listed) or 1
    return [number // divisor for number in listed]


def whole_multiples(numbers: Sequence[Fraction]) -> list[int]:
    """The numbers times the least factor that makes them all whole."""
    factor = lcm(*(number.denominator for number in numbers))
    return [int(number.numerator) * (factor // number.denominator) for number in numbers]


def to_integers(values: Floats) -> list[int]:
    """Integers in the proportions of `values`, to the precision of the largest."""
    exponent = int(np.frexp(np.abs(values).max())[1])
    return np.rint(np.ldexp(values, 48 - exponent)).astype(np.int64).tolist()  # type: ignore[no-any-return]


def rescaled(weights: Iterable[int], numerator: int, denominator: int) -> list[int]:
    """The weights times a fraction, each rounded to the nearest integer."""
    return [(2 * weight * numerator + denominator) // (2 * denominator) for weight in weights]


def small_weights(z: Matrix, direction: Sequence[int]) -> list[int]:
    """A coarse rounding of `direction`, which separates the rows, that still separates them."""
    margins = product(z, direction)
    closest = z[np.argsort(margins)[:_SCREENING_ROWS]]
    largest = max(map(abs, direction))
    for size in _sizes(largest):
        weights = rescaled(direction, size, largest)
        if least_margin(closest, weights) > 0 and least_margin(z, weights) > 0:
            return lowest_terms(weights)
    return lowest_terms(direction)


def _sizes(limit: int) -> Iterator[int]:
    size = 1
    while size < limit:
        yield size
        size += 1 + size // 8 if size < 2**16 else size
