"""Where numeric columns are cut, and cutting them finer where the cuts spoil a separable set."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adaline_model.limits import MAX_INPUTS, MAX_PATTERN_BITS
from adaline_model.patterns import Integers, with_threshold_input
from adaline_model.tables.encoding import Encoding
from adaline_model.tables.inputs import encode, uncut
from adaline_model.tables.table import TextTable
from adaline_model.tables.values import Values, values_of

FIRST_PARTS = 8


def cuts_of(
    values: Values, parts: int = FIRST_PARTS, classes: Integers | None = None
) -> tuple[float, ...]:
    """Cuts between all the numbers if they are few, and else into `parts` of equally many rows.

    With `classes`, there are also cuts wherever the class changes, if those are as few.
    """
    numbers = values.numbers
    above = np.arange(1, len(numbers))
    if len(numbers) > parts:
        reached = np.cumsum(values.counts[: len(numbers)])
        shares = np.searchsorted(reached, np.arange(1, parts) * reached[-1] // parts, side="right")
        # Nothing lies below the smallest number, so its cut goes above it.
        above = np.unique(np.maximum(shares, 1))
        if classes is not None:
            means = (np.bincount(values.codes, classes) / values.counts)[: len(numbers)]
            changes = np.flatnonzero(np.diff(means)) + 1
            above = np.union1d(above, changes) if len(changes) <= parts else above
    return tuple(_between(float(numbers[place - 1]), float(numbers[place])) for place in above)


def _between(low: float, high: float) -> float:
    middle = float(f"{low / 2 + high / 2:.12g}")
    return middle if low < middle <= high else high


def fine_enough(table: TextTable, encoding: Encoding, classes: Integers) -> Encoding:
    """`encoding`, with more cuts if the values are separable and it takes more to keep them so."""
    cut = (code for code in encoding.columns if code.cuts)
    found = ((code, values_of(table.columns[code.place])) for code in cut)
    coarse = {code: values for code, values in found if len(values.numbers) > FIRST_PARTS}
    if not coarse:
        return encoding
    values = uncut(table, encoding)
    with np.errstate(all="ignore"):
        values -= np.median(values, axis=0)
        values = np.nan_to_num(values / abs(values).max(axis=0))
    if not _seems_separable(values, classes):
        return encoding
    finer, parts = encoding, FIRST_PARTS
    while not seems_separable(table, finer, classes):
        columns = tuple(
            replace(code, cuts=cuts_of(coarse[code], parts, classes)) if code in coarse else code
            for code in encoding.columns
        )
        inputs = sum(len(code.input_names) for code in columns)
        if inputs > min(MAX_INPUTS, MAX_PATTERN_BITS // len(classes)) or parts > 2 * len(classes):
            return encoding
        finer, parts = replace(encoding, columns=columns, image_shape=None), 2 * parts
    return finer


def seems_separable(table: TextTable, encoding: Encoding, classes: Integers) -> bool:
    """The word of a search in floats. It chooses among encodings, and is never a verdict."""
    places = [code.place for code in encoding.columns]
    return _seems_separable(encode(table, places, encoding)[0], classes)


def _seems_separable(x: NDArray[Any], classes: Integers) -> bool:
    from adaline_model.separability.float_search import propose

    z = with_threshold_input(x) * (2 * classes - 1).astype(x.dtype)[:, None]
    direction = propose(z).direction
    return direction is not None and bool(np.einsum("rn,n->r", z, direction).min() > 0)
