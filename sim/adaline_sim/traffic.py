"""Transactions for the core, and their payloads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from adaline_model.parameters import Geometry, Settings
from adaline_model.patterns import Flags, Signs
from adaline_sim.engines.transactions import StreamPort, Words


@dataclass(frozen=True)
class Pattern:
    """±1 inputs to train on, or with no `label` to recognise.

    `settings` apply from this pattern on. `beats` misframes it, by sending that many.
    """

    x: Sequence[int]
    label: int | None = None
    settings: Settings | None = None
    beats: int | None = None


@dataclass(frozen=True)
class Access:
    """A read of weight `index`, or a write of `value`."""

    index: int
    value: int | None = None


@dataclass(frozen=True, kw_only=True)
class Traffic:
    """Patterns and accesses, offered side by side.

    `stalls` and `cycle_limit` are as in `Exchange`; the streams are i, o, access and reply.
    """

    patterns: Sequence[Pattern] = ()
    accesses: Sequence[Access] = ()
    stalls: Mapping[str, Flags] = field(default_factory=dict)
    cycle_limit: int | None = None


def pack_patterns(
    port: StreamPort, geometry: Geometry, x: Signs, labels: ArrayLike | None, settings: Settings
) -> Words:
    """The beats of each row of `x`. With no `labels` they are for recognition."""
    beats = geometry.beats
    # Padding with ones shows up a core that counts the lanes past the last input.
    bits = np.ones((len(x), beats * geometry.beat_bits), np.bool_)
    bits[:, : geometry.inputs] = x > 0
    fields: dict[str, int] = {"train": labels is not None}
    if "settings" in port.fields:
        fields |= {
            "settings.rule": settings.rule.code,
            "settings.dead_zone": settings.dead_zone,
            "settings.target": settings.target,
            "settings.shift": settings.shift,
        }
    words = port.pack(len(x) * beats, {"x": bits.reshape(-1, geometry.beat_bits)})
    words |= port.constant(fields)
    words[beats - 1 :: beats] |= port.mask("last")
    if labels is not None:
        words[np.repeat(np.asarray(labels) > 0, beats)] |= port.mask("label")
    return words


def misframe(port: StreamPort, words: Words, beats: int) -> Words:
    """One pattern's `words`, cut or stretched to that many beats."""
    return np.concatenate(
        [np.resize(words & ~port.mask("last"), (beats - 1, port.word_count)), words[-1:]]
    )


def pack_accesses(port: StreamPort, accesses: Sequence[Access]) -> Words:
    return port.pack(
        len(accesses),
        {
            "index": [access.index for access in accesses],
            "write": [access.value is not None for access in accesses],
            "value": [access.value or 0 for access in accesses],
        },
    )
