# amaranth: UnusedElaboratable=no
"""Small combiners are proved to follow their arithmetic, and broken ones are refuted."""

from dataclasses import replace

import pytest

from adaline_hdl.blocks import sample_adaptation_unit as adaptation_unit
from adaline_hdl.blocks.update_delay import UpdateDelay
from adaline_hdl.schedules import late_moves
from adaline_hdl.sources import rows
from adaline_model.combiner.combiner import Combiner, Scale
from adaline_model.combiner.parameters import CombinerGeometry, CombinerSettings
from adaline_model.errors import InputError
from adaline_sim.proofs.combiner import prove_filter
from tests.sim.test_proofs import assert_holds, assert_refuted

long = pytest.mark.long

WIDTHS = dict(input_bits=2, output_bits=2, weight_bits=4, coefficient_bits=3, step_bits=3)


def tiny(rule="nlms", lanes=2, delay=0, input_delay=0, lag=0, **settings):
    geometry = CombinerGeometry(
        inputs=2, tapped=True, point=2, step_point=1, lanes=lanes, delay=delay, **WIDTHS
    )
    return Combiner(
        geometry=replace(geometry, input_delay=input_delay, lag=lag),
        settings=CombinerSettings(rule=rule, shift=0, floor=1, **settings),
        weights=(7, -8),
        input_scales=(Scale(1),),
        output_scale=Scale(1),
    )


def delayed(rule, delay):
    """Narrower still, since the solver must follow each update through its wait."""
    base = tiny(rule, delay=delay)
    geometry = replace(base.geometry, weight_bits=3, coefficient_bits=2, step_bits=2, point=1)
    return replace(base, geometry=geometry, weights=(3, -4))


def row(rule="lms", lanes=3, quadratic=False, **settings):
    """An element on one sample, and with `quadratic` on its square too."""
    base = tiny(rule, **settings)
    geometry = replace(
        base.geometry, tapped=False, inputs=1, input_point=1, lanes=lanes, quadratic=quadratic
    )
    return replace(base, geometry=geometry, weights=(7, 3, -8) if quadratic else (7, -8))


@pytest.mark.parametrize(
    "configuration",
    [
        pytest.param({}, id="parallel"),
        pytest.param(dict(rule="sign-error", leak=3, dead_zone=1), id="leaky", marks=long),
        pytest.param(dict(rule="sign-data", gain=3), id="sign-data", marks=long),
        pytest.param(dict(lanes=1), id="folded", marks=long),
        pytest.param(dict(rule="lms", input_delay=5, lag=1), id="held-back", marks=long),
    ],
)
def test_a_filter_follows_its_arithmetic_and_reaches_its_limits(configuration):
    assert_holds(prove_filter(tiny(**configuration)), "result_is_exact", "weight_held_at_top")


@long
@pytest.mark.parametrize(("rule", "delay"), [("nlms", 1), ("lms", 2), ("sign-error", 3)])
def test_a_delayed_filter_with_accesses_follows_its_arithmetic_for_all_time(rule, delay):
    proof = prove_filter(delayed(rule, delay))
    assert_holds(proof, "reply_is_the_old_weight", "access_that_settles_every_place")


@long
@pytest.mark.parametrize(
    "configuration",
    [
        pytest.param(dict(rule="gated", reject_band=1), id="gated"),
        pytest.param(dict(rule="increment", dead_zone=1), id="increment"),
        pytest.param(dict(quadratic=True, lanes=2), id="folded-quadratic"),
    ],
)
def test_a_row_of_samples_follows_its_arithmetic_for_all_time(configuration):
    assert_holds(prove_filter(row(**configuration)), "result_is_exact", "weight_held_at_top")


@long
def test_a_filter_that_wraps_is_refuted(monkeypatch):
    monkeypatch.setattr(adaptation_unit, "saturated", lambda value, bits: value[:bits].as_signed())
    assert_refuted(prove_filter(tiny()), "result_is_exact", "weights_follow_the_rule")


@long
def test_a_delayed_filter_whose_access_passes_a_waiting_update_is_refuted(monkeypatch):
    class Hasty(UpdateDelay):
        """It waits for a sample's result, but not for its update."""

        def elaborate(self, platform):
            m = super().elaborate(platform)
            m.d.comb += self.empty.eq(~self.decided)
            return m

    monkeypatch.setattr(late_moves, "UpdateDelay", Hasty)
    proof = prove_filter(delayed("lms", 2))
    assert_refuted(proof, "reply_is_the_old_weight", "line_is_kept")


@long
def test_a_row_whose_products_are_truncated_is_refuted(monkeypatch):
    monkeypatch.setattr(rows, "rounded", lambda value, bits: value.shift_right(bits))
    assert_refuted(prove_filter(row(quadratic=True)), "result_is_exact", "weights_follow_the_rule")


@pytest.mark.parametrize("size", [dict(delay=9), dict(lag=9), dict(gain=2**20)])
def test_a_filter_that_the_monitor_cannot_follow_is_refused(size):
    with pytest.raises(InputError, match="the proofs go up to"):
        prove_filter(tiny(**size))
