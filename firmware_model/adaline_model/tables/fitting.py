"""Choosing the encoding of a table from its own values."""

import math
from collections.abc import Iterator

import numpy as np

from adaline_model.errors import InputError
from adaline_model.limits import MAX_INPUTS, check_size
from adaline_model.tables import cells, labels, screening
from adaline_model.tables.cells import MISSING, listed, quoted
from adaline_model.tables.encoding import ColumnCode, Encoding, Kind
from adaline_model.tables.selection import Selection, items
from adaline_model.tables.split import Split
from adaline_model.tables.table import Column, Table
from adaline_model.tables.values import Values, values_of

MOST_UNCUT_VALUES = 8
_SMALLEST_IMAGE_SIDE = 8


def fit(
    table: Table, selection: Selection, *, many: bool, real: bool, split: Split | None
) -> tuple[Encoding, tuple[str, ...]]:
    """`many` allows more than two classes, and `real` takes numbers as they are."""
    if real and (selection.threshold is not None or selection.categorical):
        raise InputError("real values are not encoded; leave out --threshold and --categorical")
    ignored = table.places("--ignore", items(selection.ignore))
    categorical = table.places("--categorical", items(selection.categorical))
    kept = table.places("--keep", items(selection.keep)) | categorical
    label_place = labels.label_place(table, selection, ignored)
    label = labels.fit_label(table, label_place, selection, many=many)
    classes = labels.classes_of(table, label_place, label)[0]
    chosen = classes != labels.LEFT_OUT
    if split:
        chosen[chosen.copy()] = ~split.held_out(classes[chosen], label.classes)

    codes, notes = [], list(_label_notes(table, label_place, selection))
    left_out: dict[str, list[str]] = {}
    erased: list[str] = []
    inputs = 0
    threshold, has_pixels = None if table.logic else selection.threshold, _has_pixels(table)
    for place, column in enumerate(table.columns):
        if place == label_place or place in ignored:
            continue
        values = values_of(column)
        if place not in categorical:
            screening.refuse_packed_cells(column, values)
        if place not in kept and (reason := screening.identifies_rows(table, column, values)):
            left_out.setdefault(f"as {reason} (--keep overrides this)", []).append(column.name)
            continue
        if not chosen.all():
            values = values_of(column.take(chosen))
        if len(values) == 1 and values.has_missing:
            left_out.setdefault("as empty", []).append(column.name)
            continue
        if real:
            code: ColumnCode | None = ColumnCode(name=column.name, place=place, kind=Kind.VALUE)
        elif place in categorical:
            code = _by_category(column.name, place, values)
        else:
            if not column.nominal:
                screening.refuse_stray_text(column.name, values, table.rows[chosen])
            code = _code(column, place, values, _threshold(values, threshold, has_pixels))
        if values.merged:
            spellings = listed(list(map(quoted, values.merged)))
            notes.append(f"In {column.name}, {spellings} are read as one value.")
        if code is None:
            left_out.setdefault("as constant", []).append(column.name)
            continue
        # A dim pixel at the edge of an image is rarely 1, and is no loss.
        is_erased = code.cuts and _erases_bits(code.cuts[0], values)
        if is_erased and 10 * values.counts[:2].min() > len(values.codes):
            erased.append(column.name)
        codes.append(code)
        inputs += len(code.input_names)

    notes += [f"Left out {reason}: {listed(names)}." for reason, names in left_out.items()]
    if erased:
        notes.append(f"--threshold makes these columns of bits constant: {listed(erased)}.")
    if not codes:
        raise InputError(" ".join(["no column is left to be an input.", *notes]))
    _check_inputs(codes, inputs, int(chosen.sum()))
    if any(code.kind not in (Kind.BIT, Kind.PAIR, Kind.VALUE) for code in codes):
        notes.append("The verdict depends on the encoding: it is about these ±1 inputs.")
    encoding = Encoding(
        columns=tuple(codes),
        label=label,
        width=len(table.columns),
        named=table.named,
        image_shape=_image_shape(table, codes, inputs),
    )
    return encoding, tuple(notes)


def _has_pixels(table: Table) -> bool:
    """Whether the table may hold images: it is wide, and shades are more usual in it than bits."""
    sizes = [len(column.spellings) for column in table.columns]
    return len(sizes) > _SMALLEST_IMAGE_SIDE**2 and sum(size > 2 for size in sizes) > sizes.count(2)


def _threshold(values: Values, threshold: float | None, has_pixels: bool) -> float | None:
    """The threshold, unless it would erase a bit. In an image, 0 and 1 are only dim pixels."""
    if threshold is None or (_erases_bits(threshold, values) and not has_pixels):
        return None
    return threshold


def _erases_bits(threshold: float, values: Values) -> bool:
    numbers = values.numbers
    return values.is_bits and len(numbers) == 2 and not numbers[0] < threshold <= numbers[1]


def _code(column: Column, place: int, values: Values, threshold: float | None) -> ColumnCode | None:
    name = column.name
    missing = (MISSING,) * values.has_missing
    if values.is_numeric and threshold is not None and not column.nominal:
        cuts: tuple[float, ...] = (float(threshold),)
    elif values.is_bits and not missing:
        return ColumnCode(name=name, place=place, kind=Kind.BIT)
    elif values.is_numeric and len(values.numbers) > 1 and not (column.nominal or values.is_bits):
        cuts = _cuts(values)
    else:
        return _by_category(name, place, values)
    return ColumnCode(name=name, place=place, kind=Kind.THRESHOLDS, cuts=cuts, categories=missing)


def _by_category(name: str, place: int, values: Values) -> ColumnCode | None:
    names = values.names
    if values.is_bits and len(set(map(cells.bit, names)) - {None}) == 2:
        names = labels.bit_names(names) + (MISSING,) * values.has_missing
    if len(names) == 1:
        return None
    if len(names) == 2:
        pair = labels.in_sign_order(*names)
        return ColumnCode(name=name, place=place, kind=Kind.PAIR, categories=pair)
    return ColumnCode(name=name, place=place, kind=Kind.CATEGORIES, categories=names)


def _cuts(values: Values) -> tuple[float, ...]:
    """Cuts between all the numbers if they are few, and else just below each octile."""
    numbers = values.numbers
    above = np.arange(1, len(numbers))
    if len(numbers) > MOST_UNCUT_VALUES:
        reached = np.cumsum(values.counts[: len(numbers)])
        octiles = np.searchsorted(reached, np.arange(1, 8) * reached[-1] // 8, side="right")
        # Nothing lies below the smallest number, so its cut goes above it.
        above = np.unique(np.maximum(octiles, 1))
    return tuple(_between(float(numbers[place - 1]), float(numbers[place])) for place in above)


def _between(low: float, high: float) -> float:
    middle = float(f"{low / 2 + high / 2:.12g}")
    return middle if low < middle <= high else high


def _label_notes(table: Table, place: int, selection: Selection) -> Iterator[str]:
    keys = list(map(cells.name_key, table.names))
    if selection.label is None and keys[place] == "y" and "x" in keys and place < len(keys) - 1:
        yield f"The label is y, by its name; give --label if it is {table.names[-1]}."
    if merged := values_of(table.columns[place]).merged:
        yield f"The labels {listed(list(map(quoted, merged)))} are read as one."


def _check_inputs(codes: list[ColumnCode], inputs: int, rows: int) -> None:
    widest = max(codes, key=lambda code: len(code.input_names))
    if inputs > MAX_INPUTS and len(widest.input_names) > 1:
        raise InputError(
            f"the encoding makes {inputs:,} inputs, past the limit of {MAX_INPUTS:,}; "
            f"{quoted(widest.name)} alone makes {len(widest.input_names):,}. "
            "Leave columns out with --ignore, or give --threshold"
        )
    check_size(rows, inputs)


def _image_shape(table: Table, codes: list[ColumnCode], inputs: int) -> tuple[int, int] | None:
    if table.logic or inputs != len(codes) or any(code.categories for code in codes):
        return None
    if table.image_shape:
        return table.image_shape if math.prod(table.image_shape) == inputs else None
    side = math.isqrt(inputs)
    return (side, side) if side >= _SMALLEST_IMAGE_SIDE and side * side == inputs else None
