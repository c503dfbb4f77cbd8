"""What two paths change in a filter's parameters, whether or not there is a recording."""

from dataclasses import replace

from adaline_model.choices import Choices
from adaline_model.combiner.parameters import CombinerGeometry
from adaline_model.parameters import ceil_log2

# A probation must outlast a chance likeness of two voices. It is about so many to a second.
_PROBATIONS_A_SECOND, _SHORTEST_PROBATION = 32, 256
# No near end is heard while the error is 30 dB below the microphone.
CLEARANCE = 5


def probation_for(rate: int | None) -> int:
    return max(1 << ceil_log2(max((rate or 0) // _PROBATIONS_A_SECOND, 1)), _SHORTEST_PROBATION)


def in_two_paths(geometry: CombinerGeometry, choices: Choices) -> CombinerGeometry:
    """A lane for each tap takes twice the multipliers of one path, so a user must ask for that."""
    lanes = geometry.lanes
    if not (choices.lanes or choices.delay):
        lanes = min(lanes, -(-geometry.terms // 2))
    return replace(geometry, lanes=lanes, paths=2)
