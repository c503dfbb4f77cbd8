"""The corners of entries that take turns, and the stimulus that reaches them."""

from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING

from adaline_sim.circuits.exercises import Exercises
from adaline_sim.circuits.in_turn.stimulus import InTurnStimulus
from adaline_sim.circuits.input_space import InputSpace
from adaline_sim.corners.in_turn import InTurnCorners

if TYPE_CHECKING:
    from adaline_sim.circuits.in_turn.circuit import InTurnCircuit


@dataclass(frozen=True, eq=False)
class InTurnExercises(Exercises):
    circuit: "InTurnCircuit"

    def corners(self) -> InTurnCorners:
        return InTurnCorners(self.circuit.inner.exercises.corners())

    def stimulus(
        self, rng: Random, lacks: frozenset[str] = frozenset(), space: InputSpace | None = None
    ) -> InTurnStimulus:
        return InTurnStimulus(self.circuit, rng, lacks, space)
