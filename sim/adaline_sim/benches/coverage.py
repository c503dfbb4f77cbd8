"""Functional coverage: what the traffic must make happen."""

from adaline_sim.benches.port_map import SINKS, STREAM_WORDS, can_fill
from adaline_sim.circuits.base import Circuit
from adaline_sim.circuits.corners import can_misframe


def bins(circuit: Circuit, lacks: frozenset[str] = frozenset()) -> dict[str, bool]:
    """Every bin, and whether it can be filled on a design that `lacks` some ports.

    One that can be must be.
    """
    folded = circuit.pace.beats > 1
    misframes = folded and can_misframe(lacks)
    fills = {source: can_fill(source, lacks) for source in SINKS}
    of_patterns = {
        **circuit.corners(lacks),
        "recognition": "i.train" not in lacks or "i.label" in lacks,
        "pattern too short": misframes,
        "pattern too long": misframes,
        **{f"{STREAM_WORDS[name]} stalled": fills["i"] for name in ("i", "o")},
        "gap inside a pattern": folded,
        "reset inside a pattern": folded and fills["i"],
        "reset while a result is due": fills["i"],
    }
    if not circuit.weight_rows:
        return of_patterns
    indices = 1 << circuit.interface["access"].widths["index"]
    return of_patterns | {
        "weight read": "weights" not in lacks,
        "weight written": "weights" not in lacks,
        "access past the last weight": "access" not in lacks
        and min(map(len, circuit.weight_rows)) < indices,
        **{f"{STREAM_WORDS[name]} stalled": fills["access"] for name in ("access", "reply")},
        "pattern and access offered together": all(fills.values()),
        "access offered while a result is due": all(fills.values()),
        "reset while a reply is due": fills["access"],
    }
