"""How data goes into a combiner, and what its results say."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from adaline_model.combiner.parameters import Towards
from adaline_model.errors import InputError
from adaline_model.golden import limiter
from adaline_model.raw.ramps import Sampling
from adaline_model.raw.signals import Signals
from adaline_model.sizing.samples.floats import desired_of
from adaline_model.tables.encoding import Encoding
from adaline_model.tables.loading import Dataset
from adaline_sim.circuits.base import Weights
from adaline_sim.circuits.combiner import ranges
from adaline_sim.circuits.element.task import places_of
from adaline_sim.circuits.task import Answers, Task
from adaline_sim.traffic import Columns, Fields, TrainingSet

if TYPE_CHECKING:
    from adaline_sim.circuits.combiner.circuit import CombinerCircuit


@dataclass(frozen=True, eq=False)
class CombinerTask(Task):
    circuit: "CombinerCircuit"

    @property
    def has_one_output(self) -> bool:
        return True

    @property
    def is_scaled(self) -> bool:
        return True

    @property
    def has_classes(self) -> bool:
        return bool(self.known_encoding().class_names)

    def known_encoding(self) -> Encoding:
        if self.circuit.combiner.geometry.tapped:
            raise InputError("what is saved is a filter; give it to `adaline filter --from`")
        return super().known_encoding()

    @property
    def sampling(self) -> Sampling:
        combiner = self.circuit.combiner
        return Sampling(combiner.geometry.input_bits, combiner.input_scales)

    @property
    def signals(self) -> Signals | None:
        combiner = self.circuit.combiner
        return Signals(combiner) if combiner.geometry.tapped else None

    def inputs(self, data: Dataset) -> tuple[NDArray[Any], tuple[str, ...]]:
        codes, _ = self.circuit.combiner.patterns(data.x, desired_of(data))
        return codes, ranges.notes(self.circuit.combiner, data)

    def failure_on(self, data: Dataset, results: Columns) -> str | None:
        if self.circuit.combiner.geometry.tapped:
            return None
        return ranges.failure(self.circuit.combiner, data, results["output"])

    def answers(self, results: Columns, names: tuple[str, ...], *, training: bool) -> Answers:
        outputs, settings = results["output"], self.circuit.combiner.settings
        if not names:
            values = self.circuit.combiner.output_scale.values(outputs)
            return Answers(np.zeros_like(outputs), names, values=values)
        band = settings.dead_zone if training and settings.rule.is_gated else settings.reject_band
        scores = np.column_stack([np.zeros_like(outputs), outputs])
        return Answers(places_of(limiter(outputs, band)), names, scores, band, settings.target)

    def training_set(self, data: Dataset) -> TrainingSet:
        return TrainingSet(
            self.inputs(data)[0], np.full(len(data.rows), Towards.DESIRED), data.rows
        )

    @property
    def error_name(self) -> str:
        return super().error_name if self._classes else "sum of squared errors"

    def errors(self, results: Columns, labels: NDArray[Any]) -> NDArray[Any]:
        if not self._classes:
            return np.square(results["error"] / self.circuit.combiner.output_scale.factor)
        places = self.answers(results, self._classes, training=True).places
        return np.not_equal(places, results["output"] + results["error"] > 0)

    def traced(
        self, x: tuple[int, ...], result: Fields, weights: Weights
    ) -> dict[str, list[float]]:
        own = replace(self.circuit.combiner, weights=weights)
        error = result["error"] / own.output_scale.factor
        return {
            "inputs": [
                float(each.values(code)) for each, code in zip(own.input_scales, x, strict=False)
            ],
            "target": [float(own.output_scale.values(x[-1]))],
            "sum": [float(own.output_scale.values(result["output"]))],
            "error": [error],
            "error²": [error**2],
            "weights": list(own.real_weights),
        }

    @property
    def _classes(self) -> tuple[str, ...]:
        return self.circuit.encoding.class_names if self.circuit.encoding else ()
