"""Patterns and accesses as the fields of a circuit's streams, and back."""

import random
from collections.abc import Mapping, Sequence

from adaline_model.layers.contest import Margin
from adaline_model.parameters import Settings
from adaline_model.rules import Rule, sign_rules
from adaline_sim.circuits.base import Circuit
from adaline_sim.traffic import Access, Fields, Pattern, requests, transfers

_LEVELS = ("dead_zone", "target", "shift")


def pattern_beats(circuit: Circuit, pattern: Pattern, noise: random.Random) -> list[Fields]:
    """Every bit that the circuit must ignore is `noise`."""
    beats = transfers(circuit.beats_of(pattern))
    for beat in beats:
        ignored = set[str]()
        if beat is not beats[-1]:
            ignored = {name for name in beat if name != "last" and name.partition(".")[0] != "x"}
        elif pattern.label is None:
            ignored = {"label", "by_verdict", "by_modulus"}
        elif beat.get("by_modulus"):
            ignored = {"by_verdict"}
        # A table reads the entry with the first beat alone.
        ignored = ignored - {"entry"} if beat is beats[0] else ignored | {"entry"}
        if circuit.pace.beats == 1:
            ignored.add("last")
        widths = circuit.interface["i"].widths
        beat |= {name: noise.getrandbits(widths[name]) for name in widths if name in ignored}
    if width := widths.get("x"):
        used = len(pattern.x) - width * (circuit.pace.beats - 1)
        beats[-1]["x"] ^= noise.getrandbits(width - used) << used
    return beats


def access_beat(access: Access, noise: random.Random) -> Fields:
    (beat,) = transfers(requests([access]))
    return beat if beat["write"] else beat | {"value": noise.getrandbits(64)}


def pattern_from(circuit: Circuit, beats: Sequence[Mapping[str, int]]) -> Pattern:
    """The pattern that these beats make. Its `beats` is None if it is framed as it should be."""
    if own := circuit.pattern_from(last := beats[-1]):
        return own
    if width := circuit.interface["i"].widths.get("x"):
        x = [2 * (beat["x"] >> place & 1) - 1 for beat in beats for place in range(width)]
    else:
        members = [name for name in circuit.interface["i"].widths if name.startswith("x.")]
        x = [beat[name] for beat in beats for name in members]
    settings: Settings | Margin | None = None
    if "settings.rule" in last:
        levels = {name: last[f"settings.{name}"] for name in _LEVELS}
        rules = {rule.code: rule for rule in sign_rules()}
        code = last["settings.rule"]
        settings = Settings(rule=rules.get(code) or Rule(str(code)), **levels)
    elif "settings.target" in last:
        settings = Margin(last["settings.target"])
    # A design with a label and no `train` trains on every pattern.
    trains = last.get("train", "label" in last)
    return Pattern(
        x[: circuit.input_count],
        circuit.label_from(last["label"]) if trains else None,
        settings,
        None if len(beats) == circuit.pace.beats else len(beats),
        beats[0].get("entry", 0),
        last.get("tag", 0),
    )


def access_from(beat: Mapping[str, int]) -> Access:
    value = beat["value"] if beat["write"] else None
    return Access(beat["index"], value, beat.get("element", 0), beat.get("entry", 0))
