"""The corners of a circuit behind its encoder, and the stimulus that reaches them."""

from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from adaline_sim.circuits.exercises import Exercises
from adaline_sim.circuits.input_space import InputSpace
from adaline_sim.circuits.raw.stimulus import RawStimulus, Rows
from adaline_sim.corners.encoder import EncoderCorners
from adaline_sim.traffic import Pattern

if TYPE_CHECKING:
    from adaline_sim.circuits.raw.circuit import RawCircuit

_TRAINING_ROWS = 32


@dataclass(frozen=True, eq=False)
class RawExercises(Exercises):
    circuit: "RawCircuit"

    def corners(self) -> EncoderCorners:
        circuit = self.circuit
        return EncoderCorners(circuit.fields, circuit.responses, circuit.inner.exercises.corners())

    def stimulus(
        self, rng: Random, lacks: frozenset[str] = frozenset(), space: InputSpace | None = None
    ) -> RawStimulus:
        rows, recognised, training = self._rows, *self._from_the_file
        inner = self.circuit.inner.exercises.stimulus(rng, lacks, rows.space)
        return RawStimulus(inner, rows, recognised=recognised, training=training)

    @cached_property
    def _rows(self) -> Rows:
        return Rows(self.circuit.fields)

    @cached_property
    def _from_the_file(self) -> tuple[list[Pattern], list[Pattern]]:
        """Its rows to recognise, and some to train on."""
        if not (data := self.circuit.data):
            return [], []
        recognised = list(map(Pattern, self.circuit.task.inputs(data)[0].tolist()))
        if (data.classes is None and data.targets is None) or not self.circuit.STEP:
            return recognised, []
        training_set = self.circuit.task.training_set(
            data.take(spread(len(recognised), _TRAINING_ROWS))
        )
        return recognised, list(map(Pattern, training_set.x.tolist(), training_set.labels.tolist()))


def spread(count: int, most: int) -> NDArray[np.bool_]:
    """Which of `count` rows to take, for at most `most`."""
    return np.isin(np.arange(count), np.linspace(0, count - 1, min(count, most)).round())
