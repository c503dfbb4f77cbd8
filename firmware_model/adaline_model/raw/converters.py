"""What a user says of the converter that drives a column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from adaline_model.errors import InputError
from adaline_model.limits import whole_number
from adaline_model.support.wording import listed, quoted
from adaline_model.tables import cells
from adaline_model.tables.encoding import ColumnCode, ColumnKind

MAX_BITS = 32
_CODES = re.compile(r"([us])(\d{1,3})", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?(\d{1,40}\.?\d{0,40}|\.\d{1,40})(e[-+]?\d{1,2})?", re.IGNORECASE)
_FORM = (
    "write [NAME=]CODES:STEP[:ZERO], such as volts=u12:0.0008 for 12 unsigned bits of 0.0008 "
    "each, or s16:2.5/32768 for two's complement"
)


@dataclass(frozen=True)
class Converter:
    """A code of so many `bits` stands for `zero` + code × `step`, in the column's own units."""

    bits: int
    signed: bool
    step: Fraction
    zero: Fraction = Fraction(0)

    @classmethod
    def parsed(cls, text: str) -> "Converter":
        """From CODES:STEP[:ZERO]."""
        codes, *numbers = (part.strip() for part in text.split(":"))
        if not (found := _CODES.fullmatch(codes)) or len(numbers) not in (1, 2):
            raise InputError(f"--converter cannot read {quoted(text)}; {_FORM}")
        bits = whole_number("a converter's number of bits", int(found[2]), 2, MAX_BITS)
        converter = cls(bits, found[1].lower() == "s", *map(_fraction, numbers))
        if converter.step <= 0:
            raise InputError(f"the step of --converter {text} must be above 0")
        return converter


def converters_for(
    columns: Sequence[ColumnCode],
    given: Sequence[str],
    called: str = "the circuit's columns of numbers",
) -> list[Converter | None]:
    """One for each column. That which names none drives every other column of numbers."""
    kinds = (ColumnKind.THRESHOLDS, ColumnKind.VALUE)
    names = [column.name for column in columns if column.kind in kinds]
    found: dict[str, Converter] = {}
    for text in given:
        name, _, converter = text.rpartition("=")
        name = name if name in names else name.strip()
        if not names:
            raise InputError("--converter drives a column of numbers, and this circuit has none")
        if name and name not in names:
            raise InputError(
                f"--converter names {quoted(name)}, which is none of {called}: {listed(names, 12)}"
            )
        if name in found:
            raise InputError(f"--converter is given twice for {quoted(name) if name else 'all'}")
        found[name] = Converter.parsed(converter)
    return [
        found.get(column.name, found.get("")) if column.kind in kinds else None
        for column in columns
    ]


def _fraction(text: str) -> Fraction:
    """A decimal, or one over another."""
    above, has_bar, below = (part.strip() for part in cells.plain_signs(text).partition("/"))
    below = below if has_bar else "1"
    if not (_NUMBER.fullmatch(above) and _NUMBER.fullmatch(below) and Fraction(below)):
        raise InputError(f"in --converter, {quoted(text)} is not a number; {_FORM}")
    return Fraction(above) / Fraction(below)
