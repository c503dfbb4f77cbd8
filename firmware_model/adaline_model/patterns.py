"""Labelled ±1 patterns."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from adaline_model.errors import InputError
from adaline_model.limits import check_size
from adaline_model.terms import PRODUCTS, SIGNS, TermKind

Signs = NDArray[np.int8]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def as_signs(values: ArrayLike, name: str, dimensions: int) -> Signs:
    """`values` as an array of ±1, refusing anything else."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name} must have rows of one length") from error
    if array.ndim != dimensions:
        raise InputError(f"{name} must have {dimensions} dimensions, not {array.ndim}")
    if array.dtype.kind not in "iuf" or not (np.abs(array) == 1).all():
        raise InputError(f"{name} must hold only −1 and +1")
    return array.astype(np.int8, copy=False)


def with_threshold_input(x: Signs) -> Signs:
    """(1, x) for each row."""
    return np.hstack([np.ones((len(x), 1), np.int8), x])


def row_numbers(count: int, labels: Signs, rows: ArrayLike | None) -> Integers:
    """`rows`, or the numbers from 1, for `count` patterns that must each have a label."""
    numbers = np.asarray(np.arange(1, count + 1) if rows is None else rows, np.int64)
    if not count:
        raise InputError("there are no patterns")
    if len(labels) != count or numbers.shape != (count,):
        raise InputError(f"{count} patterns need {count} labels and row numbers")
    return numbers


class PatternSet:
    """Patterns `x` (one a row) with their `labels`, all ±1.

    `rows` holds the number, from 1, that each pattern had among the data rows of its file.
    """

    def __init__(self, x: ArrayLike, labels: ArrayLike, rows: ArrayLike | None = None) -> None:
        self.x = as_signs(x, "the patterns", 2)
        self.labels = as_signs(labels, "the labels", 1)
        self.rows = row_numbers(len(self.x), self.labels, rows)
        check_size(len(self.x), self.inputs)

    @classmethod
    def of_function(cls, inputs: int, truth_table: int) -> "PatternSet":
        """All 2ⁿ patterns. Row r has x₁ as the lowest bit of r, and bit r of the table as label."""
        check_size(2**inputs, inputs)
        minterms = np.arange(2**inputs)
        table = np.frombuffer(truth_table.to_bytes(-(-len(minterms) // 8), "little"), np.uint8)
        bits = np.unpackbits(table, count=len(minterms), bitorder="little").astype(np.int8)
        return cls((minterms[:, None] >> np.arange(inputs) & 1) * 2 - 1, bits * 2 - 1)

    def __len__(self) -> int:
        return len(self.x)

    @property
    def inputs(self) -> int:
        return int(self.x.shape[1])

    @cached_property
    def z(self) -> Signs:
        """t·(1, x) for each row: its product with the weights is the row's margin."""
        return with_threshold_input(self.x) * self.labels[:, None]

    def take(self, selection: ArrayLike) -> "PatternSet":
        """The rows at these positions, or under this mask, with their row numbers."""
        index = np.asarray(selection)
        return PatternSet(self.x[index], self.labels[index], self.rows[index])

    def terms(self, kind: TermKind = SIGNS, *, quadratic: bool = False) -> "PatternSet":
        """The set as a summing node sees it. `quadratic` asks for the kind with products."""
        x = (PRODUCTS if quadratic else kind).of(self.x)
        return self if x is self.x else PatternSet(x, self.labels, self.rows)
