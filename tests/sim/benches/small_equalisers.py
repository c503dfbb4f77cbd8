"""Makers of small filters with several lines, complex samples and symbols."""

from adaline_model.combiner.parameters import CombinerSettings
from tests.sim.benches.small import combiner


def small(rule="nlms", *, target=5, modulus=0, **shape):
    step = {"shift": 5, "gain": 7, "floor": 3} if rule == "nlms" else {"shift": 8, "gain": 5}
    levels = {"dead_zone": 2, "target": target, "modulus": modulus, "leak": 4}
    settings = CombinerSettings(rule=rule, **step, **levels)
    return combiner(settings, **{"inputs": 2, "tapped": True, "blind": modulus > 0} | shape)


def references(**shape):
    lines = {"references": 2, "powers": (1, 3), "input_point": 2}
    return small(**lines, **{"lanes": 3, "input_delay": 2, "lag": 1} | shape)


def grid(**shape):
    symbols = {"constellation": "qam16", "target": 3, "modulus": 80, "samples_per_symbol": 2}
    return small(complex_samples=True, **symbols | {"inputs": 3, "lanes": 6, "delay": 5} | shape)


def ring(**shape):
    symbols = {"constellation": "psk8", "target": 11}
    return small("lms", complex_samples=True, **symbols, **{"lanes": 2, "feedback_taps": 1} | shape)


def narrow(**shape):
    """So that a model checker can decide its mutants."""
    symbols = {"constellation": "qam16", "target": 3, "modulus": 80}
    return small(
        "lms", complex_samples=True, **symbols, lanes=4, input_bits=3, coefficient_bits=4, **shape
    )
