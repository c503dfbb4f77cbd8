"""A combiner whose weights are in the gates: a fixed FIR filter, or a fixed element on samples."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from adaline_hdl.cores.constant.combiner import ConstantCombiner
from adaline_hdl.cores.constant.shrinking_banks import against_zero
from adaline_model.choices import Choices
from adaline_model.combiner.combiner import Combiner
from adaline_model.combiner.constant import Digits, coefficients, further_clocks
from adaline_model.combiner.golden import CombinerModel, row_terms
from adaline_model.combiner.timing import constant_pace
from adaline_model.errors import InputError, NoMeaning, NotBuilt
from adaline_model.limits import MIN_WEIGHT_BITS
from adaline_model.patterns import Integers
from adaline_model.raw.ramps import Sampling
from adaline_model.raw.signals import Signals
from adaline_model.separability.margins import bits_for
from adaline_model.storage.saved import COMBINER
from adaline_model.tables.encoding import Encoding
from adaline_model.tables.loading import Dataset
from adaline_model.timing import Pace
from adaline_sim.circuits.base import Circuit
from adaline_sim.circuits.constant_combiner.exercises import ConstantCombinerExercises
from adaline_sim.circuits.constant_combiner.sheet import ConstantCombinerSheet
from adaline_sim.circuits.task import Answers, Task
from adaline_sim.circuits.variants import Variants
from adaline_sim.traffic import Columns, Pattern

if TYPE_CHECKING:
    from adaline_sim.circuits.combiner import CombinerCircuit

# The others are those of learning.
_PARAMETERS = ("lanes", "stages", "taps", "input_bits", "weight_bits", "quadratic", "input_delay")


@dataclass(frozen=True, eq=False)
class ConstantCombinerCircuit(Circuit[CombinerModel]):
    """It gives what the `learner` gives when frozen. A pattern has no desired response."""

    FORMAT = COMBINER
    NOUN = "combiner with constant weights"

    learner: "CombinerCircuit"
    stages: int | None = None
    # For so many patterns, if the `learner` has cheaper weights than those that were saved.
    shrunk_for: int | None = None

    @property
    def combiner(self) -> Combiner:
        return self.learner.combiner

    @property
    def coefficients(self) -> tuple[int, ...]:
        return coefficients(self.combiner.geometry, self.combiner.weights)

    @property
    def digits(self) -> Digits:
        return Digits.of(self.combiner.geometry, self.stages)

    def gates(self) -> ConstantCombiner:
        geometry, settings = self.combiner.geometry, self.combiner.settings
        levels = {"reject_band": settings.reject_band, "target": settings.target}
        return ConstantCombiner(geometry, self.coefficients, self.digits, **levels)

    def model(self) -> CombinerModel:
        return self.learner.model()

    def follow(
        self,
        model: CombinerModel,
        x: NDArray[Any],
        labels: NDArray[Any] | None,
        steps: Integers | None,
    ) -> Columns:
        desired = np.zeros((len(x), self.combiner.geometry.parts), np.int64)
        results = model.follow(np.column_stack([x, desired]), None)
        return {"output": results.output, "verdict": results.verdict}

    @property
    def pace(self) -> Pace:
        stages = self.digits.stages + further_clocks(self.combiner.geometry)
        return constant_pace(replace(self.digits, stages=stages))

    def beats(self, x: NDArray[Any], labels: NDArray[Any] | None, settings: Any = None) -> Columns:
        return {"x": x}

    def pattern_from(self, beat: Mapping[str, int]) -> Pattern:
        return Pattern([beat[f"x.{place}"] for place in range(self.combiner.geometry.beat_inputs)])

    @property
    def encoding(self) -> Encoding | None:
        return self.combiner.encoding

    @property
    def classifies(self) -> bool:
        return bool(self.encoding and self.encoding.class_names)

    def changed(self, choices: Choices) -> Circuit:
        if choices.lag:
            raise NoMeaning.of("--lag", self.NOUN, "it takes no desired response")
        # Only the limiter of a classifier reads the dead zone.
        of_the_limiter = ("dead_zone", "by_sign") if self.classifies else ()
        choices.takes_only([*_PARAMETERS, *of_the_limiter], f"this {self.NOUN}")
        combiner = self.combiner.changed(replace(choices, stages=None))
        stages = self.stages if choices.stages is None else choices.stages
        Digits.of(combiner.geometry, stages)
        return replace(self, learner=replace(self.learner, combiner=combiner), stages=stages)

    @classmethod
    def load(cls, source: Path | str) -> Circuit:
        raise TypeError("what is saved is the learner")

    def save(self, folder: Path | str) -> Path:
        return self.combiner.save(folder, self.record)

    @property
    def sheet(self) -> ConstantCombinerSheet:
        return ConstantCombinerSheet(self)

    @property
    def task(self) -> "ConstantCombinerTask":
        return ConstantCombinerTask(self)

    @property
    def exercises(self) -> ConstantCombinerExercises:
        return ConstantCombinerExercises(self)

    @property
    def variants(self) -> "ConstantCombinerVariants":
        return ConstantCombinerVariants(self)


@dataclass(frozen=True, eq=False)
class ConstantCombinerVariants(Variants):
    circuit: ConstantCombinerCircuit

    def check_turns(self, entries: int) -> None:
        if self.circuit.combiner.geometry.tapped:
            raise NotBuilt.of("--entries", self.circuit.NOUN, "it has only one line of samples")
        super().check_turns(entries)

    def shrunk(self, read: Callable[[], Dataset]) -> Circuit:
        if not self.circuit.classifies:
            because = "its answers are numbers, which any other weights would change"
            raise NoMeaning.of("--shrink", self.circuit.NOUN, because)
        circuit, combiner = self.circuit, self.circuit.combiner
        x = circuit.task.inputs(read())[0]
        decided = x[circuit.follow(circuit.model(), x, None, None)["verdict"] != 0]
        if not len(decided):
            raise InputError("the element leaves all these patterns unidentified; train it further")
        terms = row_terms(combiner.geometry, decided)
        weights = against_zero(np.array(circuit.coefficients), terms).tolist()
        # With no fraction bits the output is the whole sum, and rounding cannot hide its sign.
        bits = max(bits_for(weights), MIN_WEIGHT_BITS)
        shrunk = replace(
            combiner,
            geometry=replace(combiner.geometry, weight_bits=bits, coefficient_bits=bits, point=0),
            settings=replace(combiner.settings, reject_band=0, leak=0),
            weights=tuple(weights),
        )
        learner = replace(circuit.learner, combiner=shrunk)
        return replace(circuit, learner=learner, shrunk_for=len(decided))


@dataclass(frozen=True, eq=False)
class ConstantCombinerTask(Task):
    """The learner's, less the desired response."""

    circuit: ConstantCombinerCircuit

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
        return self.circuit.learner.task.known_encoding()

    @property
    def sampling(self) -> Sampling:
        return self.circuit.learner.task.sampling

    @property
    def signals(self) -> Signals | None:
        signals = self.circuit.learner.task.signals
        return signals and replace(signals, takes_desired=False)

    def inputs(self, data: Dataset) -> tuple[NDArray[Any], tuple[str, ...]]:
        patterns, notes = self.circuit.learner.task.inputs(data)
        return patterns[:, :-1], notes

    def answers(self, results: Columns, names: tuple[str, ...], *, training: bool) -> Answers:
        return self.circuit.learner.task.answers(results, names, training=training)

    def failure_on(self, data: Dataset, results: Columns) -> str | None:
        return self.circuit.learner.task.failure_on(data, results)
