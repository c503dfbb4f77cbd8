"""Columns of real numbers, taken as they are."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import compress
from typing import Literal

import numpy as np

from adaline_model.errors import InputError
from adaline_model.limits import check_size
from adaline_model.patterns import Floats
from adaline_model.tables import cells
from adaline_model.tables.encoding import ColumnKind, Encoding
from adaline_model.tables.inputs import encode, refuse_words
from adaline_model.tables.table import Column, TextTable
from adaline_model.tables.values import values_of
from adaline_model.wording import quoted

_LARGEST_EXPONENT = 1100


# Whether numbers are taken as they are. "mixed" also gives the other columns their ±1 inputs.
Real = bool | Literal["mixed"]


def mixed_values(
    table: TextTable, places: Sequence[int], encoding: Encoding
) -> tuple[Floats, list[str]]:
    """Like `encode`, with the real values among the inputs."""
    is_real = np.array([code.kind is ColumnKind.VALUE for code in encoding.columns])
    if is_real.all():
        return real_values(table, places), []
    others = replace(
        encoding, columns=tuple(compress(encoding.columns, ~is_real)), image_shape=None
    )
    signs, notes = encode(table, list(compress(places, ~is_real)), others)
    real = np.repeat(is_real, [len(code.input_names) for code in encoding.columns])
    x = np.empty((len(signs), len(real)))
    x[:, real], x[:, ~real] = real_values(table, list(compress(places, is_real))), signs
    return x, notes


def real_values(
    table: TextTable, places: Sequence[int], way_out: str = "give the column to --ignore"
) -> Floats:
    """The columns at `places` as numbers. Yes and true are 1, no and false 0."""
    check_size(len(table.rows), len(places))
    result = np.empty((len(table.rows), len(places)))
    way_out = f"real values are needed here, so mend it, or {way_out}"
    for index, place in enumerate(places):
        name, values = table.columns[place].name, values_of(table.columns[place])
        if not values.is_bits:
            refuse_words(table, name, values, way_out)
        bits = [cells.bit(word) for word in values.words]
        if None in bits:
            row = table.rows[values.first_row(len(values.numbers) + bits.index(None))]
            raise InputError(f"row {row}, {quoted(name)}: the value is missing; {way_out}")
        result[:, index] = np.append(values.numbers, np.array(bits, np.float64))[values.codes]
    return result


def exact_values(column: Column) -> list[Fraction]:
    fractions = [_exact(column.name, cell) for cell in column.spellings.tolist()]
    return [fractions[code] for code in column.codes.tolist()]


def _exact(name: str, cell: str) -> Fraction:
    if cells.number(cell) is None:
        return Fraction(bool(cells.bit(cell)))
    text = cells.plain_signs(cell)
    if len(text.lower().partition("e")[2]) > 5 or abs(Decimal(text).adjusted()) > _LARGEST_EXPONENT:
        raise InputError(f"{quoted(name)}: the exponent of {quoted(cell)} is too large")
    return Fraction(Decimal(text))
