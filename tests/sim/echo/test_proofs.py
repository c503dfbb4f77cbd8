# amaranth: UnusedElaboratable=no
"""Small filters of two paths are proved to follow their rule, and broken ones are refuted."""

from dataclasses import replace

import pytest

from adaline_hdl.blocks import referee
from adaline_model.errors import InputError
from adaline_sim.proofs.combiner import prove_filter
from tests.sim.combiner.test_proofs import tiny
from tests.sim.families.two_paths import moved_by
from tests.sim.test_proofs import assert_holds, assert_refuted


def tiny_paths(rule="lms", probation=3, lanes=1, **settings):
    one = tiny(rule, lanes=lanes)
    geometry = replace(one.geometry, paths=2, weight_bits=3, coefficient_bits=2, point=1)
    settings = replace(one.settings, probation=probation, **settings)
    return replace(one, geometry=geometry, settings=settings, weights=(3, -4))


@pytest.mark.long
@pytest.mark.parametrize(
    "configuration",
    [dict(clearance=1, leak=2), dict(rule="nlms", follows=True), dict(lanes=2, clearance=1)],
    ids=["clear", "following", "parallel"],
)
def test_two_paths_follow_their_rule_for_all_time(configuration):
    proof = prove_filter(tiny_paths(**configuration))
    assert_holds(proof, "candidate_is_kept", "candidate_promoted")


@pytest.mark.long
@pytest.mark.parametrize("lanes", [1, 2], ids=["folded", "parallel"])
def test_two_paths_that_act_on_a_draw_are_refuted(monkeypatch, lanes):
    monkeypatch.setattr(referee, "exceeds", moved_by(1))
    assert_refuted(
        prove_filter(tiny_paths(lanes=lanes)), "errors_are_counted", "weights_follow_the_rule"
    )


def test_a_probation_that_the_monitor_cannot_follow_is_refused():
    with pytest.raises(InputError, match="the proofs go up to 16"):
        prove_filter(tiny_paths(probation=17))
