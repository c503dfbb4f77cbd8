"""The pace of a combiner, stated apart from its gates."""

from adaline_model.combiner.constant import Digits
from adaline_model.combiner.parameters import CombinerGeometry
from adaline_model.parameters import ceil_log2
from adaline_model.timing import Pace


def pace_of(geometry: CombinerGeometry) -> Pace:
    return _folded_pace(geometry) if geometry.folded else _parallel_pace(geometry)


def _parallel_pace(geometry: CombinerGeometry) -> Pace:
    delay, raising = geometry.delay, _raising(geometry)
    ahead = raising + 1 if raising else 0
    places = ceil_log2(geometry.lanes) + 5 + _slicing(geometry) + geometry.complex_samples
    # Two paths take the magnitudes of their errors behind the step.
    places += 2 * (geometry.paths == 2)
    latency = ahead + 2 + (delay > 1) + min(max(delay - 3, 0), places)
    # The weights of a pipelined complex filter turn round once for each access.
    turning = geometry.terms + 1 if geometry.complex_samples and delay else 0
    return Pace(
        latency=latency,
        capacity=latency + 1,
        cycles_per_training=1,
        access_latency=2 + (ahead if delay else 0) + turning,
        delay=delay,
    )


def _folded_pace(geometry: CombinerGeometry) -> Pace:
    levels, folds = ceil_log2(geometry.lanes // geometry.parts), geometry.folds
    # Each term that enters a line takes a clock to be counted into the energy. The first is free.
    entering = geometry.entering + (geometry.parts if geometry.feedback_taps else 0)
    ahead = _raising(geometry) + entering - 1
    joining = int(geometry.complex_samples)
    latency = ahead + folds + joining + (levels + 1) // 2 + _slicing(geometry) + 10
    training, penalty = latency + 1, folds + 1 + joining
    if geometry.paths == 2:
        # Every sample that trains has a second pass, in which the candidate is summed and judged.
        training, penalty = latency + folds + (levels + 1) // 2 + 6, 0
    return Pace(
        latency=latency,
        capacity=1,
        cycles_per_recognition=latency + 1,
        cycles_per_training=training,
        update_penalty=penalty,
        access_latency=5,
        reset_cycles=folds + 2,
    )


def _raising(geometry: CombinerGeometry) -> int:
    """The clocks that its powers take."""
    highest = geometry.powers[-1]
    return highest + 1 if highest > 1 else 0


def _slicing(geometry: CombinerGeometry) -> int:
    """The stages between its output and its error."""
    if geometry.blind or geometry.constellation == "psk8":
        return 3
    return 1 if geometry.constellation else 0


def constant_pace(digits: Digits) -> Pace:
    """With constant weights: the digits, the adders' stages, the accumulator and the queue."""
    latency = digits.count + digits.stages + 2
    capacity = 1 + -(-latency // digits.count)
    return Pace(latency=latency, capacity=capacity, cycles_per_recognition=digits.count)
