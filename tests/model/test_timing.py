import numpy as np
import pytest

from adaline_model.parameters import Geometry
from adaline_model.timing import Presented, Timing, TimingModel
from tests.sim.random_traffic import random_geometry


def predict(geometry, updates, **traffic):
    def present(index):
        return Presented(geometry.beats, True, updates[index])

    return TimingModel(Timing(geometry)).predict(len(updates), present, **traffic)


def test_a_pipelined_update_holds_back_the_patterns_behind_it():
    schedule = predict(Geometry(inputs=4, weight_bits=4, stages=1), [True, False, False, False])
    assert schedule.taken["i"] == [0, 1, 2, 5]
    assert schedule.appeared["o"] == [3, 6, 7, 8]


def test_a_folded_core_waits_for_reset_the_decision_and_the_update():
    schedule = predict(Geometry(inputs=4, weight_bits=4, lanes=2), [False, True, False])
    assert schedule.taken["i"] == [4, 5, 8, 9, 16, 17]
    assert schedule.appeared["o"] == [8, 12, 20]


def test_back_pressure_stops_the_input_when_the_queue_is_spoken_for():
    stalls = {"o": np.arange(20) < 10}
    schedule = predict(Geometry(inputs=4, weight_bits=4), [True] * 4, stalls=stalls)
    assert schedule.taken["i"] == [0, 1, 2, 11]
    assert schedule.taken["o"] == [10, 11, 12, 13]


def test_an_access_goes_between_patterns():
    schedule = predict(Geometry(inputs=4, weight_bits=4), [True] * 2, accesses=1)
    assert (schedule.taken["i"], schedule.taken["access"]) == ([0, 3], [0])
    assert schedule.appeared["reply"] == [3]


@pytest.mark.parametrize("seed", range(40))
def test_the_closed_form_equals_the_rules(seed):
    rng = np.random.default_rng(seed)
    geometry = random_geometry(rng)
    closed, stepped = TimingModel(Timing(geometry)), TimingModel(Timing(geometry))
    for train in (True, False, True):
        updates = (rng.random((3, int(rng.integers(1, 15)))) < rng.random()) & train
        starts, results = closed.predict_epochs(updates, train=train)
        for epoch, flags in enumerate(updates):
            presented = [Presented(geometry.beats, train, flag) for flag in flags.tolist()]
            schedule = stepped.predict(len(flags), presented.__getitem__)
            assert schedule.taken["i"][:: geometry.beats] == starts[epoch].tolist()
            assert schedule.appeared["o"] == results[epoch].tolist()
        assert closed.cycle == stepped.cycle


@pytest.mark.parametrize("seed", range(20))
def test_the_stated_periods_are_those_of_a_long_stream(seed):
    geometry = random_geometry(np.random.default_rng(seed))
    timing = Timing(geometry)
    for updating, period in ((False, timing.cycles_per_training), (True, timing.cycles_per_update)):
        results = predict(geometry, [updating] * 30).appeared["o"]
        assert results[-1] - results[-2] == period
