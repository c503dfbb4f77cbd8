"""Patterns and accesses as the fields of the exported core's streams."""

import random
from collections.abc import Iterable, Mapping, Sequence

from adaline_model.parameters import Geometry, Rule, Settings
from adaline_sim.traffic import Access, Fields, Pattern

_LEVELS = ("dead_zone", "target", "shift")


def pattern_beats(
    pattern: Pattern, geometry: Geometry, settings: Settings, noise: random.Random | None = None
) -> list[Fields]:
    """With `noise`, every bit that the core must ignore is random."""
    width, count = geometry.beat_bits, pattern.beats or geometry.beats
    x = bits_of(pattern.x) | _junk(noise, width * count) << geometry.inputs
    side = {
        "label": _junk(noise, 1) if pattern.label is None else int(pattern.label > 0),
        "train": int(pattern.label is not None),
        "settings.rule": settings.rule.code,
        **{f"settings.{name}": getattr(settings, name) for name in _LEVELS},
    }
    beats = [{**{name: _junk(noise, 64) for name in side}, "last": 0} for _ in range(count - 1)]
    beats.append({**side, "last": 1 ^ _junk(noise, geometry.beats == 1)})
    for number, beat in enumerate(beats):
        beat["x"] = _padded(x >> number * width, width, noise)
    return beats


def access_beat(access: Access, geometry: Geometry, noise: random.Random | None = None) -> Fields:
    value = _junk(noise, geometry.weight_bits) if access.value is None else access.value
    return {
        "value": _padded(value, geometry.weight_bits, noise),
        "index": _padded(access.index, geometry.index_bits, noise),
        "write": int(access.value is not None),
    }


def pattern_from(beats: Sequence[Mapping[str, int]], geometry: Geometry) -> Pattern:
    """The pattern that these beats make. Its `beats` is None if it is framed as it should be."""
    width, last = geometry.beat_bits, beats[-1]
    x = sum(beat["x"] % (1 << width) << number * width for number, beat in enumerate(beats))
    settings = None
    if "settings.rule" in last:
        levels = {name: last[f"settings.{name}"] for name in _LEVELS}
        rules = {rule.code: rule for rule in Rule}
        code = last["settings.rule"]
        settings = Settings(rule=rules.get(code) or Rule(str(code)), **levels)
    return Pattern(
        signs_of(x, geometry.inputs),
        2 * last["label"] - 1 if last["train"] else None,
        settings,
        None if len(beats) == geometry.beats else len(beats),
    )


def access_from(beat: Mapping[str, int], geometry: Geometry) -> Access:
    half = 1 << geometry.weight_bits - 1
    value = (beat["value"] + half) % (2 * half) - half
    return Access(beat["index"] % (1 << geometry.index_bits), value if beat["write"] else None)


def bits_of(signs: Iterable[int]) -> int:
    return sum(1 << place for place, sign in enumerate(signs) if sign > 0)


def signs_of(bits: int, count: int) -> list[int]:
    return [2 * (bits >> place & 1) - 1 for place in range(count)]


def _padded(value: int, width: int, noise: random.Random | None) -> int:
    return value % (1 << width) | _junk(noise, 7) << width


def _junk(noise: random.Random | None, bits: int) -> int:
    return noise.getrandbits(bits) if noise else 0
