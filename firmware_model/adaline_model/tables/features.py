"""Columns of real numbers, taken as they are."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

import numpy as np

from adaline_model.errors import InputError
from adaline_model.limits import check_size
from adaline_model.tables import cells
from adaline_model.tables.cells import quoted
from adaline_model.tables.inputs import refuse_words
from adaline_model.tables.table import Column, Table
from adaline_model.tables.values import Floats, values_of

_LARGEST_EXPONENT = 1100


def real_values(table: Table, places: Sequence[int]) -> Floats:
    """The columns at `places` as numbers. Yes and true are 1, no and false 0."""
    check_size(len(table.rows), len(places))
    result = np.empty((len(table.rows), len(places)))
    for index, place in enumerate(places):
        name, values = table.columns[place].name, values_of(table.columns[place])
        way_out = "real values are needed here, so mend it, or give the column to --ignore"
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
