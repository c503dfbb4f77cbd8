"""Traffic for the plain bench of a circuit with many learning elements."""

from collections.abc import Iterator, Sequence

from adaline_model.networks import stimulus
from adaline_model.parameters import Geometry, weight_range
from adaline_sim.circuits.base import Circuit
from adaline_sim.traffic import Access, Operation, Pattern


def mixed_traffic(
    circuit: Circuit, geometry: Geometry, labels: Sequence[int]
) -> Iterator[Operation]:
    """Recognition with the saved weights, then training mixed with accesses and more of it."""
    length = stimulus.bench_length(circuit.pace.cycles_per_update)
    rows, limits = circuit.weight_rows, weight_range(geometry.weight_bits)
    for turn, x in enumerate(stimulus.random_signs(geometry.inputs, length).tolist()):
        # Accesses work inwards from the first element and the last.
        element = (turn // 2 if turn % 2 else ~turn // 2) % len(rows)
        index, label = turn * 7 % len(rows[element]), labels[turn % len(labels)]
        started = turn >= length // 4
        yield Pattern(x, label if started and turn % 5 else None)
        yield Access(index, limits[turn % 2] if started and turn % 11 == 0 else None, element)
        if geometry.beats > 1 and turn % 16 == 15:
            yield Pattern(x, label, beats=geometry.beats + (-1) ** (turn // 16))
