"""Choosing each column's scale and width, and the codes of a file's rows."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

import numpy as np

from adaline_model.errors import InputError
from adaline_model.patterns import Integers
from adaline_model.raw.fields import Field, first_code_from
from adaline_model.tables import cells
from adaline_model.tables.cells import number_text
from adaline_model.tables.datasets import Dataset
from adaline_model.tables.encoding import ColumnCode, ColumnKind, Encoding
from adaline_model.tables.table import Column
from adaline_model.tables.values import values_of
from adaline_model.wording import quoted

MAX_BITS = 64
# Past this width, digits that no cut needs are dropped.
_USUAL_BITS = 32
# With no file to go by, values are taken to reach so many times as far as the cuts.
_PAST_THE_CUTS = 8
# No float has a digit beyond this.
_MOST_DECIMALS = 350


def fields_for(encoding: Encoding, data: Dataset | None = None) -> tuple[Field, ...]:
    """Fields that give the encoding's inputs for every value with the decimals of `data`.

    With no `data` they have the decimals of the cuts, and so give them for every value.
    """
    written = [None] * len(encoding.columns) if data is None else _written(data)
    return tuple(map(_field, encoding.columns, written))


def decimals_of_cuts(column: ColumnCode) -> int:
    """With so many, a value can be rounded down and stay on its side of every cut."""
    exponents = (Decimal(repr(cut)).normalize().as_tuple().exponent for cut in column.cuts if cut)
    return -int(min(exponents, default=0))


def codes_of(fields: Sequence[Field], data: Dataset) -> Integers:
    """What to drive for each row. A value that its field cannot carry faithfully is refused."""
    codes, start = [], 0
    for field, written in zip(fields, _written(data), strict=True):
        on = data.x[:, start : start + len(field.tests)] > 0
        start += len(field.tests)
        if written and field.is_number:
            codes.append(_number_codes(field, written, data))
        elif field.column.kind is ColumnKind.CATEGORIES:
            codes.append(np.where(on.any(axis=1), on.argmax(axis=1), field.highest))
        else:
            codes.append(on[:, 0].astype(np.int64))
    return np.column_stack(codes)


def _written(data: Dataset) -> Sequence[Column | None]:
    if data.is_cut and not data.written:
        raise InputError(f"{data.name} is already encoded; give --raw the table itself")
    return data.written or [None] * len(data.encoding.columns)


def _field(column: ColumnCode, written: Column | None) -> Field:
    if column.kind is ColumnKind.CATEGORIES:
        return Field(column, _whole_bytes(len(column.categories).bit_length()))
    if not column.cuts:
        return Field(column, 1)

    numbers = values_of(written).numbers.tolist() if written else []
    furthest_cut = Fraction(max(map(abs, column.cuts)))
    reach = Fraction(max(map(abs, numbers))) if numbers else _PAST_THE_CUTS * furthest_cut
    enough = decimals_of_cuts(column)
    decimals = max(enough, 0)
    if written and numbers:
        # A cut lies half way between two values, so training had at most one decimal fewer.
        decimals = max(_decimals_written(written.spellings.tolist()), enough - 1)

    def width(magnitude: Fraction) -> int:
        """With a sign, and room for twice as much."""
        return _whole_bytes(math.ceil(magnitude * Fraction(10) ** decimals).bit_length() + 2)

    if width(max(reach, furthest_cut)) > _USUAL_BITS:
        decimals = min(decimals, enough)
    # Values past the range are clamped, which moves none across a cut.
    field = Field(column, min(width(max(reach, furthest_cut)), MAX_BITS), decimals)
    low, high = (first_code_from(column.cuts[end], decimals) for end in (0, -1))
    if low <= field.lowest + 1 or high > field.highest:
        raise InputError(
            f"{quoted(column.name)} has cuts that reach {number_text(float(furthest_cut))} and "
            f"need steps of 1e{-decimals}, which no number of {MAX_BITS} bits holds; round the "
            "column to fewer digits, or take its logarithm, and train again"
        )
    return field


def _decimals_written(spellings: Iterable[str]) -> int:
    def decimals(cell: str) -> int:
        digits, _, exponent = cells.plain_signs(cell).lower().partition("e")
        count = len(digits.partition(".")[2]) - float(exponent or 0)
        return int(np.clip(count, -_MOST_DECIMALS, _MOST_DECIMALS))

    return max(decimals(cell) for cell in spellings if cells.number(cell) is not None)


def _whole_bytes(bits: int) -> int:
    return -(-bits // 8) * 8


def _number_codes(field: Field, written: Column, data: Dataset) -> Integers:
    values, scale = values_of(written), Fraction(10) ** field.decimals
    codes = []
    for place, value in enumerate(values.numbers.tolist()):
        code = min(max(math.floor(Fraction(repr(value)) * scale), field.lowest + 1), field.highest)
        if sum(value >= cut for cut in field.column.cuts) != field.signs(code).count(1):
            raise InputError(
                f"{data.name}: row {data.rows[values.first_row(place)]}, {quoted(written.name)}: "
                f"{number_text(value)} has more decimals than the encoder takes, and would fall "
                "on the other side of a cut; give this file to --raw"
            )
        codes.append(code)
    return np.array(codes + [field.missing] * len(values.words), np.int64)[values.codes]
