# amaranth: UnusedElaboratable=no
"""Small filters are proved to follow their arithmetic, and broken ones are refuted."""

import pytest

from adaline_hdl.combiner import adaptation_unit
from adaline_model.combiner.combiner import Combiner, Scale
from adaline_model.combiner.parameters import CombinerGeometry, CombinerSettings
from adaline_sim.proofs.combiner import prove_filter

long = pytest.mark.long


def tiny(rule="nlms", lanes=2, delay=0, **settings):
    widths = dict(input_bits=2, output_bits=2, weight_bits=4, coefficient_bits=3, step_bits=3)
    geometry = CombinerGeometry(
        inputs=2, tapped=True, point=2, step_point=1, lanes=lanes, delay=delay, **widths
    )
    return Combiner(
        geometry=geometry,
        settings=CombinerSettings(rule=rule, shift=0, floor=1, **settings),
        weights=(7, -8),
        input_scales=(Scale(1),),
        output_scale=Scale(1),
    )


@pytest.mark.parametrize(
    "configuration",
    [
        pytest.param({}, id="parallel"),
        pytest.param(dict(rule="sign-error", leak=3, dead_zone=1), id="leaky", marks=long),
        pytest.param(dict(rule="sign-data", gain=3), id="sign-data", marks=long),
        pytest.param(dict(lanes=1), id="folded", marks=long),
        pytest.param(dict(rule="lms", delay=2), id="delayed", marks=long),
    ],
)
def test_a_filter_follows_its_arithmetic_and_reaches_its_limits(configuration):
    proof = prove_filter(tiny(**configuration))
    assert (proof.failed, proof.unreached) == ((), ())
    assert {"result_is_exact", "weight_held_at_top"} <= {*proof.assertions, *proof.covers}


@long
def test_a_filter_that_wraps_is_refuted(monkeypatch):
    monkeypatch.setattr(adaptation_unit, "saturated", lambda value, bits: value[:bits].as_signed())
    proof = prove_filter(tiny())
    assert proof.refuted
    assert "result_is_exact" in proof.failed
