"""Filters with several lines, complex samples and symbols."""

import numpy as np

from adaline_hdl.blocks import slicer
from adaline_hdl.cores.constant import combiner as constant_gates
from adaline_hdl.cores.constant import feedback
from adaline_hdl.sources import powers
from adaline_hdl.terms import products
from adaline_hdl.terms.products import ComplexProducts
from adaline_model.choices import Choices
from adaline_model.sizing.filters.untrained import untrained_filter
from adaline_sim.circuits.combiner import CombinerCircuit
from tests.sim.benches import planted
from tests.sim.benches.small_equalisers import grid, narrow, references, ring, small

KINDS = {
    "references": references,
    "equaliser": grid,
    "feedback_equaliser": ring,
    "constant_equaliser": lambda: grid(powers=(1, 3), input_point=2, delay=0).variants.constant(),
    "constant_feedback": lambda: ring(lanes=8, feedback_taps=2).variants.constant(),
}

MUTATED = {"equaliser": narrow, "delayed_equaliser": lambda: narrow(delay=2)}


def _in(module, name, *faults):
    return [(module, name, fault) for fault in faults]


def _clamps_and_roundings(module):
    clamps = _in(module, "saturated", planted.wraps_upwards, planted.wraps_downwards)
    return clamps + _in(module, "rounded", planted.rounds_a_half_down)


def no_conjugate(products, parts):
    return parts


def conjugate_in_the_sum(products, m, weights, name, right=ComplexProducts.of_weights):
    parts = [-part if at % 2 and name == "c" else part for at, part in enumerate(weights)]
    return right(products, m, parts, name)


def sum_of_the_parts_wraps(m, value, name, right=slicer.named):
    is_a_factor = name.endswith(("_sum", "_gap"))
    return right(m, value[:-1].as_signed() if is_a_factor else value, name)


def _slope(by):
    def mistaken(size, slope, right=slicer.times):
        return right(size, slope + by)

    mistaken.__qualname__ = f"slope {by:+}"
    return mistaken


def misses_the_latest_symbol(decided, new, old):
    return old


LEVELS = [f"combiner.settings.{name}" for name in ("dead_zone", "shift", "gain", "floor", "leak")]
TARGET, MODULUS = "combiner.settings.target", "combiner.settings.modulus"
OF_SAMPLES = planted.WEIGHT_CLAMPS + planted.SAMPLE_CLAMPS + planted.ROUNDINGS
BORDERS = _in(
    slicer, "at_least", *(f(slicer.at_least) for f in (planted.one_higher, planted.one_lower))
)
# A gap is never above the modulus, so it has no upper limit to meet.
GAPS = [
    (slicer, "saturated", planted.wraps_downwards),
    (slicer, "rounded", planted.rounds_a_half_down),
]
CONJUGATES = [
    (ComplexProducts, "for_update", no_conjugate),
    (ComplexProducts, "of_weights", conjugate_in_the_sum),
    (products, "named", sum_of_the_parts_wraps),
]
FAULTS = {
    "references": ([*LEVELS, TARGET], OF_SAMPLES + _clamps_and_roundings(powers)),
    "equaliser": (
        [*LEVELS, TARGET, MODULUS],
        OF_SAMPLES + CONJUGATES + BORDERS + GAPS,
    ),
    "feedback_equaliser": (
        [*LEVELS, TARGET],
        OF_SAMPLES + CONJUGATES + _in(slicer, "times", _slope(-4), _slope(4)),
    ),
    "constant_equaliser": (
        [],
        BORDERS
        + _clamps_and_roundings(powers)
        + _in(constant_gates, "saturated", planted.wraps_upwards, planted.wraps_downwards),
    ),
    "constant_feedback": (
        [],
        [
            *_in(constant_gates, "saturated", planted.wraps_upwards, planted.wraps_downwards),
            (feedback, "Mux", misses_the_latest_symbol),
        ],
    ),
}
LONG = {name: "`equaliser` has most of their stimulus" for name in KINDS if name != "equaliser"}


def untrained(references=1, complex_samples=False, **choices):
    return CombinerCircuit(untrained_filter(Choices(**choices), references, complex_samples))


def constant(**choices):
    """With a large first tap, as a trained one has."""
    circuit = untrained(**choices)
    geometry = circuit.combiner.geometry
    drawn = np.random.default_rng(0).normal(size=geometry.terms) / 4
    drawn[0] += 1
    return circuit.with_weights(
        np.rint(drawn * 2**geometry.point).astype(int).tolist()
    ).variants.constant()


SIZES = {
    "three references": lambda: untrained(3, taps=8),
    "qam64 equaliser": lambda: untrained(taps=7, constellation="qam64", feedback_taps=2),
    "blind psk8 equaliser": lambda: untrained(
        taps=5, constellation="psk8", blind=True, samples_per_symbol=2, delay=6
    ),
    "amplifier": lambda: untrained(1, True, taps=3, powers=(1, 3), rule="lms"),
    "constant qam16 equaliser": lambda: constant(taps=5, constellation="qam16"),
    "constant feedback": lambda: constant(taps=5, constellation="qam16", feedback_taps=3),
}
LARGE = {
    "long equaliser": lambda: untrained(taps=128, constellation="qam16", feedback_taps=16),
    "sixteen references": lambda: untrained(16, taps=16, input_delay=3, lag=2),
    "blind pam4 equaliser": lambda: untrained(taps=9, constellation="pam4", blind=True),
    "sign-data equaliser": lambda: untrained(taps=4, constellation="qpsk", rule="sign-data"),
    "constant psk8 equaliser": lambda: constant(taps=5, constellation="psk8"),
    "long constant feedback": lambda: constant(
        taps=24, constellation="qam64", feedback_taps=8, samples_per_symbol=2, input_delay=3
    ),
    "constant real feedback": lambda: constant(taps=6, constellation="pam4", feedback_taps=4),
    "constant amplifier": lambda: constant(taps=3, powers=(1, 3)),
}
ON_A_BUS = {
    "references": references,
    "blind equaliser": grid,
    "equaliser with feedback": ring,
    "complex filter with a wide output": lambda: small(
        complex_samples=True, lanes=2, output_bits=40
    ),
}
