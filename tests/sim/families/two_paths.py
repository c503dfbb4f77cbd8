"""Filters of two paths."""

from dataclasses import replace

import numpy as np

from adaline_hdl.blocks import referee
from adaline_hdl.schedules import folded_two_paths
from adaline_model.choices import Choices
from adaline_model.combiner.parameters import CombinerSettings
from adaline_model.sizing.filters.untrained import untrained_filter
from adaline_sim.circuits.combiner import CombinerCircuit
from tests.sim.benches import planted
from tests.sim.benches.small import combiner


def small(*, follows=False, leak=4, shift=5, **shape):
    levels = {"dead_zone": 2, "target": 5, "reject_band": 1, "leak": leak, "clearance": 2}
    settings = CombinerSettings(
        rule="nlms", shift=shift, gain=3, floor=3, probation=5, follows=follows, **levels
    )
    return combiner(settings, **{"inputs": 3, "tapped": True, "lanes": 2, "paths": 2} | shape)


def stereo():
    return small(follows=True, leak=0, shift=4, inputs=2, references=2, lanes=1, input_delay=2)


KINDS = {
    "two_paths": small,
    "stereo_two_paths": stereo,
    "delayed_two_paths": lambda: small(lanes=3, delay=2),
}


def moved_by(by):
    def mistaken(value, bound, right=referee.exceeds):
        return right(value + by, bound)

    mistaken.__qualname__ = f"moved by {by:+}"
    return mistaken


def leaks_half_as_fast(level, smoothing, right=referee.leaked):
    return right(level, smoothing + 1)


LEVELS = ("dead_zone", "target", "shift", "gain", "floor", "reject_band", "leak")
LEVELS += ("probation", "clearance")
MISTAKES = [
    *planted.WEIGHT_CLAMPS,
    *planted.SAMPLE_CLAMPS,
    *planted.ROUNDINGS,
    (folded_two_paths, "saturated", planted.wraps_upwards),
    (folded_two_paths, "saturated", planted.wraps_downwards),
    (folded_two_paths, "rounded", planted.rounds_a_half_down),
    *((referee, "exceeds", moved_by(by)) for by in (-1, 1)),
    (referee, "leaked", leaks_half_as_fast),
]
FAULTS = dict.fromkeys(KINDS, ([f"combiner.settings.{name}" for name in LEVELS], MISTAKES))
LONG = dict.fromkeys(KINDS, "each fault must be taken through several probations")


def untrained(references=1, follows=False, **choices):
    made = untrained_filter(Choices(paths=2, **choices), references)
    return CombinerCircuit(replace(made, settings=replace(made.settings, follows=follows)))


SIZES = {
    "two paths": lambda: untrained(taps=16),
    "parallel two paths": lambda: untrained(taps=4, lanes=4),
}
LARGE = {
    "two pipelined paths": lambda: untrained(taps=16, delay=17),
    "two long paths": lambda: untrained(taps=1024, input_delay=500),
    "two paths in stereo": lambda: untrained(2, follows=True, taps=32),
    "two paths with ports": lambda: untrained(taps=5, rule="lms").variants.with_setting_ports(),
}
ON_A_BUS = {"two paths": small, "two delayed paths": KINDS["delayed_two_paths"]}


def _write_far_end(name):
    np.savetxt(name, _FAR, "%d")


def _write_microphone(name):
    np.savetxt(name, np.convolve(_FAR, [0.5, -0.3])[: len(_FAR)], "%d")


_FAR = np.random.default_rng(0).integers(-999, 999, 2048)
DATA_FILES = {"far.csv": _write_far_end, "microphone.csv": _write_microphone}
FEATURE_ROWS = {
    "Filter of two paths": (
        "echo.md",
        "filter",
        "--taps 4 --paths 2",
        "--input far.csv --desired microphone.csv",
    )
}
