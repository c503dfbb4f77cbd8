"""What every engine takes and returns: payloads, stall schedules and traces. No Amaranth here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from adaline_model.patterns import Flags, Integers

# One payload a row, in 64-bit words, lowest first.
Words = NDArray[np.uint64]

_ALL_ONES = 2**64 - 1


class PayloadField(NamedTuple):
    offset: int
    width: int
    signed: bool


@dataclass(frozen=True)
class StreamPort:
    """One stream of a component.

    Nested payload fields are named with dots (`settings.shift`, `x.3`); a payload that is a plain
    number has the one field `value`.
    """

    name: str
    is_input: bool
    width: int
    fields: Mapping[str, PayloadField]

    @property
    def word_count(self) -> int:
        return max(1, -(-self.width // 64))

    def pack(self, count: int, values: Mapping[str, ArrayLike]) -> Words:
        """`count` payloads. Fields left out are 0.

        A value is one integer for all payloads, an integer for each, or, for a field of any
        width, a matrix of truth values with the lowest bit in its first column.
        """
        words = np.zeros((count, self.word_count), np.uint64)
        for name, value in values.items():
            offset, width, _ = self.fields[name]
            array = np.asarray(value)
            if array.ndim == 2:
                bits = np.zeros((count, 64 * self.word_count), np.bool_)
                bits[:, offset : offset + width] = array
                words |= np.packbits(bits, axis=1, bitorder="little").view("<u8")
                continue
            number = array.astype(np.int64).astype(np.uint64) & np.uint64(_mask(name, width))
            word, shift = divmod(offset, 64)
            words[:, word] |= number << np.uint64(shift)
            if shift + width > 64:
                words[:, word + 1] |= number >> np.uint64(64 - shift)
        return words

    def read(self, words: Words, name: str) -> Integers:
        """One field, of at most 64 bits, from each payload."""
        offset, width, signed = self.fields[name]
        _mask(name, width)
        word, shift = divmod(offset, 64)
        number = words[:, word] >> np.uint64(shift)
        if shift + width > 64:
            number |= words[:, word + 1] << np.uint64(64 - shift)
        number <<= np.uint64(64 - width)
        if signed:
            return number.view(np.int64) >> (64 - width)
        return (number >> np.uint64(64 - width)).view(np.int64)

    def constant(self, values: Mapping[str, int]) -> Words:
        """The words of one payload, from Python integers of any size."""
        bits = 0
        for name, value in values.items():
            offset, width, _ = self.fields[name]
            bits |= value % (1 << width) << offset
        return np.frombuffer(bits.to_bytes(8 * self.word_count, "little"), "<u8")

    def mask(self, name: str) -> Words:
        """A payload with only this field's bits set."""
        return self.constant({name: -1})


def _mask(name: str, width: int) -> int:
    if width > 64:
        raise ValueError(f"field {name} has {width} bits, more than an integer array holds")
    return _ALL_ONES >> 64 - width


@dataclass(frozen=True, kw_only=True)
class Exchange:
    """Traffic for an engine to run, starting from where the last exchange ended.

    A round ends with the cycle in which every payload in `offers` has been accepted and every
    output has given its count in `expects`. The next round offers the same payloads again.

    `stalls` gives streams a schedule, which repeats and is indexed by the engine's cycle count.
    Where it is true, an output is not ready, and an input does not begin a new offer.
    """

    offers: Mapping[str, Words]
    expects: Mapping[str, int]
    stalls: Mapping[str, Flags] = field(default_factory=dict)
    rounds: int = 1
    # (output stream, field): stop after a round in which that field was 0 in every payload.
    until_zero: tuple[str, str] | None = None
    # Stop after this many cycles, even in mid-stream.
    cycle_limit: int | None = None
    # This many cycles in a row with no transfer mean that the component hangs.
    patience: int = 10_000


@dataclass(frozen=True)
class Transfers:
    """One stream's transfers: the cycle in which valid rose for each, that of its handshake, and,
    for an output, its payload."""

    appeared: Integers
    taken: Integers
    payloads: Words

    def __len__(self) -> int:
        return len(self.taken)


@dataclass(frozen=True)
class Trace:
    """What happened in the cycles from `start` up to, but not including, `end`.

    `fault` says how the component broke the stream rules, if it did: by hanging, by giving more
    than was expected, or by withdrawing or changing a payload that had not been taken.
    """

    start: int
    end: int
    rounds: int
    streams: Mapping[str, Transfers]
    fault: str | None = None
