"""Filters behind the scalers of their converters."""

from adaline_hdl.sources import encoder
from adaline_sim.circuits.raw import ConvertedFilter
from tests.sim.benches import planted
from tests.sim.benches.small import nlms_filter
from tests.sim.benches.small_equalisers import references, small
from tests.sim.families.two_paths import small as two_paths

# Finer and wider than the small filters' samples, so that each of those has a code.
FINE = ["u6:0.4:-12.3", "desired=s7:0.4:0.3"]


def converted(circuit):
    return ConvertedFilter.behind(circuit, FINE if circuit.STEP else FINE[:1])


def one_step_higher(value, width, right=encoder.saturated):
    return right(value + 1, width)


KINDS = {"converted_filter": lambda: converted(nlms_filter(lanes=2, input_delay=3, lag=1))}
_SCALERS = (planted.wraps_upwards, planted.wraps_downwards, one_step_higher)
FAULTS = {
    "converted_filter": (
        ["inner.combiner.settings.dead_zone"],
        [(encoder, "saturated", fault) for fault in _SCALERS] + planted.WEIGHT_CLAMPS,
    )
}
SIZES = {
    "converted references": lambda: converted(references()),
    "converted complex filter": lambda: converted(small(complex_samples=True, lanes=2)),
    "converted fixed FIR": lambda: converted(nlms_filter(lanes=2).variants.constant()),
}
LARGE = {"converted two paths": lambda: converted(two_paths())}
