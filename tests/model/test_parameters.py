from dataclasses import replace

import pytest

from adaline_model.parameters import Geometry, Settings


@pytest.mark.parametrize("lanes", [0, 4, 9])
def test_a_parallel_geometry_stays_parallel_when_it_grows(lanes):
    grown = replace(Geometry(inputs=4, weight_bits=8, lanes=lanes), inputs=16, weight_bits=12)
    assert grown == Geometry(inputs=16, weight_bits=12)
    assert (grown.lanes, grown.level_bits, grown.folded) == (16, 17, False)


def test_what_was_chosen_is_kept_when_a_geometry_grows():
    settings = Settings(rule="lms", dead_zone=0, target=2**30, shift=0)
    grown = replace(Geometry(inputs=4, weight_bits=8, lanes=2).holding(settings), inputs=16)
    assert (grown.lanes, grown.level_bits) == (2, 31)
