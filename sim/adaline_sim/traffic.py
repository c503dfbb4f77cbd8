"""What can be asked of a circuit, and the fields of streams that carry it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from adaline_model.errors import InputError
from adaline_model.parameters import ceil_log2
from adaline_model.patterns import Flags, Integers

# Transfers on a stream: each field by name, with a row for each transfer. A matrix of truth values
# is one field's bits, lowest first; any other matrix is an array, whose members are `x.0`, `x.1`, …
Columns = dict[str, NDArray[Any]]
# One transfer.
Fields = dict[str, int]


@dataclass(frozen=True)
class Pattern:
    """Inputs to train on, or with no `label` to recognise.

    `settings`, of the circuit's own kind, apply from this pattern on.
    `beats` misframes it, by sending that many. A table
    takes it with one `entry`, and gives its `tag` back.
    """

    x: Sequence[int]
    label: int | None = None
    settings: Any = None
    beats: int | None = None
    entry: int = 0
    tag: int = 0


@dataclass(frozen=True)
class Access:
    """A read of weight `index`, or a write of `value`. `element` picks one of several.

    Where entries take turns on a circuit, `entry` picks one of those.
    """

    index: int
    value: int | None = None
    element: int = 0
    entry: int = 0


Operation = Pattern | Access


@dataclass(frozen=True, kw_only=True)
class Traffic:
    """Patterns and accesses, offered side by side.

    `stalls` and `cycle_limit` are as in `Exchange`; the streams are i, o, access and reply.
    """

    patterns: Sequence[Pattern] = ()
    accesses: Sequence[Access] = ()
    stalls: Mapping[str, Flags] = field(default_factory=dict)
    cycle_limit: int | None = None


class Labelled(Protocol):
    """Patterns `x` with the `labels` that a circuit takes, and their numbers in the file."""

    @property
    def x(self) -> NDArray[Any]: ...

    @property
    def labels(self) -> NDArray[Any]: ...

    @property
    def rows(self) -> Integers: ...


class TrainingSet(NamedTuple):
    """Patterns, their labels as a circuit takes them, and their row numbers in the source."""

    x: NDArray[Any]
    labels: NDArray[Any]
    rows: Integers


def requests(accesses: Sequence[Access]) -> Columns:
    """What goes in on `access`."""
    return {
        "index": np.array([access.index for access in accesses], np.int64),
        "write": np.array([access.value is not None for access in accesses], np.int64),
        "value": np.array([access.value or 0 for access in accesses], np.int64),
        "element": np.array([access.element for access in accesses], np.int64),
        "entry": np.array([access.entry for access in accesses], np.int64),
    }


def addressed(beats: Columns, pattern: Pattern, entries: int) -> Columns:
    """The `beats` of `pattern`, with its entry and its tag."""
    if not 0 <= pattern.entry < 1 << ceil_log2(entries):
        raise InputError(f"the port of this table cannot name entry {pattern.entry}")
    own = {"entry": pattern.entry, "tag": pattern.tag}
    return beats | {name: np.full(len(beats["x"]), value) for name, value in own.items()}


def members(columns: Columns) -> Columns:
    """The same, with a field for each member of an array."""
    flat: Columns = {}
    for name, column in columns.items():
        if column.ndim == 2 and column.dtype != np.bool_:
            flat |= {f"{name}.{index}": member for index, member in enumerate(column.T)}
        else:
            flat[name] = column
    return flat


def transfers(columns: Columns) -> list[Fields]:
    numbers = {
        name: column.astype(np.int64).tolist() if column.ndim == 1 else list(map(_number, column))
        for name, column in members(columns).items()
    }
    return [dict(zip(numbers, row, strict=True)) for row in zip(*numbers.values(), strict=True)]


def joined(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _number(bits: Flags) -> int:
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")
