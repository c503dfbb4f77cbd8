"""Proving that a small filter of two paths compares and copies its weights as the rule says."""

from dataclasses import replace

from adaline_hdl.cores.combiner import CombinerCore
from adaline_model.combiner.combiner import Combiner
from adaline_model.combiner.timing import pace_of
from adaline_model.support.progress import Progress
from adaline_sim.proofs.monitor import Monitor, check_size
from adaline_sim.proofs.symbiyosys import Proof, prove_between_rests, prove_flowing

_LONGEST_PROBATION, _MOST_CLEARANCE = 16, 2
# These come only after several samples.
_DISTANT = (
    "candidate_promoted",
    "candidate_turned_down",
    "background_falls_back",
    "background_followed",
)


def prove_two_paths(combiner: Combiner, bits: int, progress: Progress) -> Proof:
    """Nothing that the monitor works out for the background needs more `bits`."""
    geometry, settings, pace = combiner.geometry, combiner.settings, pace_of(combiner.geometry)
    check_size("the number of references", geometry.entering, 1)
    check_size("with two paths, the delay", geometry.delay, 0)
    check_size("the probation", settings.probation, _LONGEST_PROBATION)
    check_size("the clearance", settings.clearance, _MOST_CLEARANCE)
    # The monitor allows the time of an update after every result, and asks for no exact cycles.
    second_pass = pace.cycles_per_training - pace.cycles_per_recognition
    monitor = Monitor.of(
        CombinerCore(geometry, settings, combiner.weights),
        "two_paths.sv.j2",
        pace=replace(pace, update_penalty=second_pass),
        weights=[combiner.weights],
        geometry=geometry,
        settings=settings,
        # A score is up to twice the sum of a probation's errors.
        bits=max(bits, geometry.output_bits + settings.probation.bit_length() + 2),
    )
    if not geometry.folded:
        return prove_flowing(monitor, pace.latency + pace.access_latency + 2, progress)
    distant = [name for name in monitor.covers if name in _DISTANT]
    return prove_between_rests(monitor, progress, distant=distant)
