"""The code of each column, and the test of it that gives each ±1 input."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from adaline_model.tables.cells import MISSING
from adaline_model.tables.encoding import ColumnCode, ColumnKind

_LONGEST_WORD = 32


class Test(NamedTuple):
    """An input is +1 for this `code`, and if `and_above` for every higher one."""

    code: int
    and_above: bool = False


@dataclass(frozen=True)
class Field:
    """How one column is driven.

    A number is signed, and is code / 10^`decimals`; the lowest code is a missing value. A category
    is its place among the column's. A column of two values is one bit.
    """

    column: ColumnCode
    bits: int
    decimals: int = 0

    @property
    def is_number(self) -> bool:
        return self.column.kind is ColumnKind.THRESHOLDS

    @property
    def lowest(self) -> int:
        return -(1 << self.bits - 1) if self.is_number else 0

    @property
    def highest(self) -> int:
        return self.lowest + (1 << self.bits) - 1

    @property
    def categories(self) -> tuple[str, ...]:
        """What the codes from 0 up stand for, where they are not numbers."""
        return () if self.is_number else self.column.categories or ("0", "1")

    @property
    def missing(self) -> int:
        """The code of a missing value. Where training had none, that of any unseen value."""
        if MISSING in self.categories:
            return self.categories.index(MISSING)
        return self.highest if self.column.kind is ColumnKind.CATEGORIES else self.lowest

    @cached_property
    def tests(self) -> tuple[Test, ...]:
        """One for each input. The gates and the C are made of these; `signs` is not."""
        column = self.column
        if self.is_number:
            cuts = (Test(first_code_from(cut, self.decimals), True) for cut in column.cuts)
            return (*cuts, *[Test(self.lowest)] * len(column.categories))
        places = range(len(column.categories)) if column.kind is ColumnKind.CATEGORIES else [1]
        return tuple(map(Test, places))

    def signs(self, code: int) -> list[int]:
        """The model: the inputs for the cell that `code` stands for, read as a file's would be."""
        column = self.column
        if self.is_number:
            value = math.nan if code == self.missing else float(f"{code}e{-self.decimals}")
            holds = [value >= cut for cut in column.cuts]
            holds += [math.isnan(value)] * len(column.categories)
        else:
            cell = dict(enumerate(self.categories)).get(code)
            holds = [cell == category for category in self.categories]
            holds = holds[-len(column.input_names) :]
        return [1 if flag else -1 for flag in holds]


def first_code_from(cut: float, decimals: int) -> int:
    """The least code whose value is read as `cut` or more.

    A cell is read as the nearest float, so that 0.1 reaches a cut at the float 0.1, which is a
    little more than a tenth. A cell half way between two floats is read as the even one.
    """
    gap = min(cut - math.nextafter(cut, -math.inf), math.ulp(cut))
    half_way = (Fraction(cut) - Fraction(gap) / 2) * Fraction(10) ** decimals
    is_even = cut / math.ulp(cut) % 2 == 0
    return math.ceil(half_way) if is_even else math.floor(half_way) + 1


def identifier(place: int, text: str) -> str:
    """A name in Verilog or C for something of the column at `place`, with the letters of `text`."""
    words = "_".join(re.findall(r"[A-Za-z0-9]+", text))[:_LONGEST_WORD].lower()
    return f"x{place}_{words}".rstrip("_")


def signs_of(fields: Sequence[Field], codes: Sequence[int]) -> list[int]:
    """The ±1 pattern for one row of codes."""
    return [sign for field, code in zip(fields, codes, strict=True) for sign in field.signs(code)]
