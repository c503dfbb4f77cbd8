"""Proving that a small filter follows its arithmetic, so that nothing in it ever wraps."""

from adaline_hdl.combiner.sequencers import FoldedSamples, ParallelSamples
from adaline_model.combiner.combiner import Combiner
from adaline_model.combiner.timing import pace_of
from adaline_model.errors import InputError
from adaline_model.progress import Progress, silent
from adaline_sim.proofs.symbiyosys import TEMPLATES, Proof, checking

# Past this the solver would not end, and shifts would overflow the monitor's own numbers.
_WIDEST = 20


def prove_filter(combiner: Combiner, progress: Progress = silent) -> Proof:
    """For all time; but with a delay, only until the first updates have shown."""
    geometry, settings, pace = combiner.geometry, combiner.settings, pace_of(combiner.geometry)
    up = geometry.point + geometry.step_point - settings.shift - settings.floor
    bits = 2 + max(
        geometry.sum_bits + abs(geometry.sum_point),
        2 * geometry.input_bits + geometry.inputs.bit_length() + abs(up),
        geometry.output_bits + settings.gain.bit_length() + abs(up),
        max(geometry.step_bits + geometry.input_bits, geometry.weight_bits, geometry.step_point),
        settings.leak,
    )
    plain = geometry.tapped and not (settings.rule.is_gated or settings.reject_band)
    if not plain or bits > _WIDEST or geometry.folds > 8:
        raise InputError("the proofs take only filters of a few taps and a few bits")
    kind = FoldedSamples if geometry.folded else ParallelSamples
    properties = TEMPLATES.get_template("combiner.sv.j2").render(
        geometry=geometry, settings=settings, initial=combiner.weights, pace=pace, bits=bits
    )
    gates = kind(geometry, settings, combiner.weights, with_settings=False)
    depth = pace.cycles_per_update + pace.latency // 2 + 1
    reach = pace.reset_cycles + pace.cycles_per_update + geometry.delay + pace.latency + 2
    with checking(gates, properties, progress) as check:
        log = check.log_of("bmc", reach) if geometry.delay else check.log_of("prove", depth)
        return check.proof(log, refute=reach, cover=4 * reach)
