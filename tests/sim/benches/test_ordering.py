"""The benches' judging and coverage, with a model in place of a simulator."""

import random
from dataclasses import replace

import numpy as np
import pytest

from adaline_model.element import Element
from adaline_model.errors import InputError
from adaline_model.golden import GoldenModel
from adaline_model.parameters import Choices
from adaline_sim.benches.coverage import bins
from adaline_sim.benches.ordering import Ordering
from adaline_sim.benches.payloads import access_beat, pattern_beats
from adaline_sim.benches.pins import PortNames
from adaline_sim.circuits.stimulus import Stimulus
from adaline_sim.traffic import Access, Pattern
from tests.sim.random_traffic import random_geometry, random_settings, random_weights

FOLDED = replace(Element.untrained(2, Choices(lanes=1, rule="increment")), weights=(5, 0, 0))
DIRECTED = ("dead_zone_edges", "step_rounding", "saturation", "weight_access", "extreme_sums")
# These need the streams' timing, which only a simulation has.
STATES = ("stalled", "offered", "reset", "gap")


def result(total, verdict, delta):
    return {"sum": total, "verdict": verdict, "delta": delta, "misframed": 0}


def write_w0_during_a_pattern():
    ordering = Ordering(FOLDED)
    first, last = pattern_beats(Pattern([1, 1], -1), FOLDED.geometry, FOLDED.settings)
    ordering.transfer("i", first)
    ordering.transfer("access", access_beat(Access(0, 100), FOLDED.geometry))
    ordering.transfer("i", last)
    return ordering


@pytest.mark.parametrize(("old_weight", "total", "mismatches"), [(4, 5, 0), (5, 100, 2)])
def test_a_pattern_counts_from_its_first_beat_whichever_answer_comes_first(
    old_weight, total, mismatches
):
    ordering = write_w0_during_a_pattern()
    ordering.transfer("reply", {"value": old_weight})
    ordering.transfer("o", result(total, 1, 1))
    assert ordering.scoreboard.mismatches == mismatches


@pytest.mark.parametrize(("old_weight", "mismatches"), [(4, 0), (5, 1)])
def test_a_reply_is_judged_even_if_reset_drops_the_result_before_it(old_weight, mismatches):
    ordering = write_w0_during_a_pattern()
    ordering.transfer("reply", {"value": old_weight})
    ordering.reset()
    assert ordering.scoreboard.mismatches == mismatches
    assert ordering.scoreboard.model.weights == FOLDED.weights


def test_an_answer_to_nothing_is_a_fault():
    ordering = Ordering(FOLDED)
    ordering.transfer("o", result(0, 0, 0), cycle=7)
    assert str(*ordering.scoreboard.earliest) == "cycle 7: a result that nothing asked for"


def play(ordering, element, operations, noise):
    model = GoldenModel(element.geometry, element.settings, element.weights)
    ordering.reset()
    for operation in operations:
        if isinstance(operation, Access):
            ordering.transfer("access", access_beat(operation, element.geometry, noise))
            ordering.transfer("reply", {"value": model.access(operation.index, operation.value)})
            continue
        model.settings = operation.settings or model.settings
        for beat in pattern_beats(operation, element.geometry, model.settings, noise):
            ordering.transfer("i", beat)
        answer = (0, 0, 0) if operation.beats else model.step(operation.x, operation.label)
        ordering.transfer("o", result(*answer) | {"misframed": int(bool(operation.beats))})


@pytest.mark.parametrize("seeds", [range(25), pytest.param(range(25, 600), marks=pytest.mark.long)])
def test_directed_tests_fill_every_bin_said_to_be_within_reach(seeds):
    for seed in seeds:
        rng, setting_ports = np.random.default_rng(seed), seed % 4 == 0
        geometry = random_geometry(rng)
        settings, weights = random_settings(rng, geometry), random_weights(rng, geometry)
        element = Element(geometry=geometry, settings=settings, weights=weights)
        ordering, noise = Ordering(element), random.Random(seed)
        for name in DIRECTED + ("framing",) * (geometry.beats > 1):
            stimulus = Stimulus(element, noise, setting_ports=setting_ports)
            play(ordering, element, getattr(stimulus, name)(), noise)
        ordering.scoreboard.assert_clean()
        empty = [
            name
            for name, reachable in bins(element, setting_ports=setting_ports).items()
            if reachable and not ordering.coverage.hits[name]
            if not any(state in name for state in STATES)
        ]
        assert not empty, element


@pytest.mark.parametrize("rule", ["lms", "gated"])
@pytest.mark.parametrize("inputs", [2, 16, 4096])
def test_default_cores_can_reach_the_edges_the_limits_and_the_rounding(rule, inputs):
    reachable = bins(Element.untrained(inputs, Choices(rule=rule)), setting_ports=False)
    wanted = [name for name in reachable if name.startswith(("sum", "weight", "step"))]
    assert len(wanted) == 10
    assert all(reachable[name] for name in wanted)


def test_port_prefixes():
    names = PortNames(prefixes={"s_axis": "in_", "cfg": ""})
    ours = ("s_axis_tdata", "s_axis_weight_tdata", "cfg_rule")
    assert [names.of(port) for port in ours] == ["in_tdata", "s_axis_weight_tdata", "rule"]
    with pytest.raises(InputError, match="no port prefix"):
        PortNames(prefixes={"axis": "in"})
