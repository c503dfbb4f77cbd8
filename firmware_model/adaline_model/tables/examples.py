"""The built-in examples."""

import importlib.util
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from adaline_model.errors import InputError, ToolError
from adaline_model.patterns import Flags, Integers
from adaline_model.tables.readers import arrays, logic
from adaline_model.tables.readers.logic import Logic
from adaline_model.tables.table import TextTable, column_names


@dataclass(frozen=True)
class Symmetric:
    """A symmetric function: `rule` gives its value from the count of ones and of inputs."""

    about: str
    inputs: int
    rule: Callable[[Integers, int], Flags]


@dataclass(frozen=True)
class Example:
    """`options` are those with which it has two classes and is worth a first run."""

    about: str
    build: Callable[[str], TextTable]
    options: str = ""


def find(name: str) -> TextTable | Logic | None:
    """The example of this name. A function's name may end in its number of inputs: parity5."""
    name = name.lower()
    if name in EXAMPLES:
        return EXAMPLES[name].build(name)
    parts = re.fullmatch(r"([a-z]+)([0-9]{1,9})?", name)
    if not parts or parts[1] not in FAMILIES:
        return None
    family = FAMILIES[parts[1]]
    if not (inputs := int(parts[2] or family.inputs)):
        raise InputError("a function needs at least one input")
    logic.check_enumerable(inputs)
    on = family.rule(np.bitwise_count(np.arange(2**inputs)).astype(np.int64), inputs)
    return Logic(
        name=name,
        input_names=logic.numbered("x", inputs),
        output_names=logic.output_names(1),
        output=lambda _: logic.enumerated(on),
    )


def _named(table: TextTable, names: list[str]) -> TextTable:
    renamed = zip(table.columns, column_names(names), strict=True)
    columns = tuple(replace(column, name=name) for column, name in renamed)
    return replace(table, columns=columns, named=True, label=None)


def _pixel_names(side: int) -> list[str]:
    return [f"r{row}c{column}" for row in range(1, side + 1) for column in range(1, side + 1)]


def _least_squares_trap(name: str) -> TextTable:
    """NOR of four inputs, on the patterns nearest its boundary and the one furthest from it."""
    x = np.vstack([np.zeros(4, int), np.eye(4, dtype=int), np.ones(4, int)])
    table = arrays.from_object(name, (2 * x - 1, np.where(x.any(axis=1), -1, 1)))
    return _named(table, table.names)


_GLYPHS = {
    "T": ("###", ".#.", ".#."),
    "C": ("###", "#..", "###"),
    "L": ("#..", "#..", "###"),
    "X": ("#.#", ".#.", "#.#"),
}


def _letters(name: str, letters: str) -> TextTable:
    """Each 3×3 letter at its four places on a 4×4 grid."""
    images, labels = [], []
    for top, left in np.ndindex(2, 2):
        for letter in letters:
            glyph = [[int(dot == "#") for dot in row] for row in _GLYPHS[letter]]
            images.append(np.pad(glyph, ((top, 1 - top), (left, 1 - left))))
            labels.append(letter)
    return _named(arrays.from_object(name, (np.array(images), labels)), [*_pixel_names(4), "label"])


def _scikit_learn(name: str) -> Path:
    found = importlib.util.find_spec("sklearn")
    if not (found and found.origin):
        raise ToolError(
            f"the example {name} comes with scikit-learn; "
            "install it with: pip install 'adaline-hdl[datasets]'"
        )
    return Path(found.origin).parent


def _digits(name: str) -> TextTable:
    # Importing scikit-learn would take as long as all the rest of a run.
    rows = np.loadtxt(_scikit_learn(name) / "datasets/data/digits.csv.gz", delimiter=",")
    images, labels = rows[:, :-1].reshape(-1, 8, 8), rows[:, -1].astype(np.int64)
    return _named(arrays.from_object(name, (images, labels)), [*_pixel_names(8), "label"])


def _bundled(name: str) -> TextTable:
    _scikit_learn(name)
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name.replace('-', '_')}")()
    table = arrays.from_object(name, (bunch.data, bunch.target_names[bunch.target]))
    return _named(table, [*bunch.feature_names, "label"])


FAMILIES = {
    "and": Symmetric("every input is 1", 2, lambda ones, inputs: ones == inputs),
    "or": Symmetric("some input is 1", 2, lambda ones, _: ones > 0),
    "nand": Symmetric("some input is 0", 2, lambda ones, inputs: ones < inputs),
    "nor": Symmetric("every input is 0", 2, lambda ones, _: ones == 0),
    "majority": Symmetric("more than half are 1", 3, lambda ones, inputs: 2 * ones > inputs),
    "xor": Symmetric("an odd number are 1", 2, lambda ones, _: ones % 2 == 1),
    "xnor": Symmetric("an even number are 1", 2, lambda ones, _: ones % 2 == 0),
    "parity": Symmetric("an odd number are 1", 3, lambda ones, _: ones % 2 == 1),
}

EXAMPLES = {
    "letters": Example(
        "T against C, each at four places on a 4×4 grid", lambda name: _letters(name, "TC")
    ),
    "four-letters": Example(
        "T, C, L and X on the same grid", lambda name: _letters(name, "TCLX"), "--positive T"
    ),
    "least-squares-trap": Example(
        "six separable patterns that least squares does not separate", _least_squares_trap
    ),
    "digits": Example(
        "1,797 handwritten digits of 8×8 pixels (Alpaydin and Kaynak)",
        _digits,
        "--threshold 8 --classes 3,8",
    ),
    "iris": Example("150 flowers of three species (Fisher)", _bundled, "--positive setosa"),
    "wine": Example("178 wines of three cultivars (Forina)", _bundled, "--positive class_0"),
    "breast-cancer": Example("569 biopsies (Wolberg, Street and Mangasarian)", _bundled),
}
