"""What the user says about a data file. Whatever is not given is worked out from the file."""

import csv
import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real

from adaline_model.errors import InputError
from adaline_model.limits import MAX_PATTERNS, whole_number

FORMATS = ("csv", "arff", "xlsx", "numpy", "matlab", "idx", "pla", "truth")
DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "pipe": "|"}
DECIMAL_MARKS = {"point": ".", "comma": ","}

Items = str | int | Iterable[str | int]


@dataclass(frozen=True, kw_only=True)
class Selection:
    """The data options of the command line.

    A column is a name, or a number from 1. Where several are taken they may be a sequence, or
    text as on the command line: "id,258-266". With `regress` the label is a number.
    """

    label: str | int | None = None
    positive: str | float | None = None
    classes: Items = ()
    ignore: Items = ()
    keep: Items = ()
    categorical: Items = ()
    threshold: float | None = None
    format: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    text_encoding: str | None = None
    sheet: str | int | None = None
    regress: bool = False

    def __post_init__(self) -> None:
        for name in ("classes", "ignore", "keep", "categorical"):
            object.__setattr__(self, name, items(getattr(self, name)))
        if self.threshold is not None and not (
            isinstance(self.threshold, Real) and math.isfinite(self.threshold)
        ):
            raise InputError(f"--threshold must be a finite number, not {self.threshold!r}")
        if self.format not in (None, *FORMATS):
            raise InputError(f"--format must be one of {', '.join(FORMATS)}, not {self.format!r}")
        if self.skip_rows is not None:
            whole_number("--skip-rows", self.skip_rows, 0, MAX_PATTERNS)
        if self.delimiter is not None:
            names = self.delimiter.split("+") if len(self.delimiter) > 1 else [self.delimiter]
            marks = [{**DELIMITERS, "\\t": "\t"}.get(name, name) for name in names]
            if any(len(mark) != 1 or mark in '"\r\n' for mark in marks):
                raise InputError(
                    f"--delimiter must be one character, one of {', '.join(DELIMITERS)}, "
                    "or several as in comma+space"
                )
            delimiter = "+".join(marks)
            object.__setattr__(self, "delimiter", delimiter)
        if self.decimal is not None:
            object.__setattr__(self, "decimal", DECIMAL_MARKS.get(self.decimal, self.decimal))
            if self.decimal not in DECIMAL_MARKS.values():
                raise InputError(f"--decimal must be point or comma, not {self.decimal!r}")


def items(given: Items | None) -> tuple[str, ...]:
    """The items of a list option. In text, quotes keep an item with a comma together."""
    if given is None:
        return ()
    if isinstance(given, str):
        cells = next(csv.reader([" ".join(given.splitlines())], skipinitialspace=True), [])
        return tuple(cell.strip() for cell in cells if cell.strip())
    return tuple(map(str, given)) if isinstance(given, Iterable) else (str(given),)
