"""MADALINE: the circuit that learns in both layers, and the one with constant weights."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adaline_hdl.cores.madaline import MadalineCore
from adaline_model.choices import Choices
from adaline_model.layers.entries import refuse_delay
from adaline_model.layers.madaline import Madaline, MadalineModel, MadalineSteps
from adaline_model.layers.pooling import signatures
from adaline_model.parameters import Settings
from adaline_model.patterns import Integers
from adaline_model.sizing import madaline as madaline_sizing
from adaline_model.sizing.narrow_madaline import narrowest_madaline
from adaline_model.storage.saved import MADALINE
from adaline_model.tables.encoding import Encoding
from adaline_model.tables.loading import Dataset
from adaline_model.timing import Pace
from adaline_sim.circuits.bank.samples import layer_beats, with_margin
from adaline_sim.circuits.bank.task import ClassesTask
from adaline_sim.circuits.base import Circuit, Weights
from adaline_sim.circuits.madaline.exercises import ConstantMadalineExercises, MadalineExercises
from adaline_sim.circuits.madaline.sheet import ConstantMadalineSheet, MadalineSheet
from adaline_sim.circuits.variants import Variants
from adaline_sim.traffic import Columns

_OF_ELEMENTS = ("hidden_sums", "hidden_verdicts", "hidden_steps")


@dataclass(frozen=True, eq=False)
class TwoLayers(Circuit[MadalineModel]):
    """With `probes`, each result also has the sum, verdict and step of every hidden element, or
    for kernels their signatures."""

    FORMAT = MADALINE
    MISFRAMED = {"misframed": 1, "tie": 1}
    PROBES = (*_OF_ELEMENTS, "patch_signature", "verdict_signature", "step_signature")

    madaline: Madaline
    probes: bool = False
    setting_ports: bool = False

    def gates(self) -> MadalineCore:
        return MadalineCore(
            self.madaline,
            learns=bool(self.STEP),
            probes=self.probes,
            setting_ports=self.setting_ports,
        )

    def model(self) -> MadalineModel:
        return MadalineModel(self.madaline)

    def follow(
        self,
        model: MadalineModel,
        x: NDArray[Any],
        labels: NDArray[Any] | None,
        steps: Integers | None,
    ) -> Columns:
        given = model.follow(x, labels)
        shown = ["sums", "winner", "tie", *(["adapted"] if self.STEP else [])]
        results = {name: getattr(given, name) for name in shown}
        return self._probed(given) | results if self.probes else results

    def _probed(self, given: MadalineSteps) -> Columns:
        if not self.madaline.sliding:
            return {name: getattr(given, name) for name in _OF_ELEMENTS}
        return {
            "patch_signature": given.patch_signature,
            "verdict_signature": signatures(4 * given.hidden_sums + given.hidden_verdicts % 4),
            "step_signature": signatures(given.hidden_steps),
        }

    def beats(
        self, x: NDArray[Any], labels: NDArray[Any] | None, settings: Settings | None = None
    ) -> Columns:
        beats = layer_beats(self.madaline.geometry, x, labels)
        if not self.setting_ports:
            return beats
        return with_margin(beats, settings.target if settings else self.madaline.rule.margin)

    @property
    def encoding(self) -> Encoding | None:
        return self.madaline.encoding

    def changed(self, choices: Choices) -> Circuit:
        self.check_choices(choices)
        return replace(self, madaline=madaline_sizing.changed(self.madaline, choices))

    @classmethod
    def check_choices(cls, choices: Choices) -> None:
        if cls.STEP:
            refuse_delay(choices.delay, cls.NOUN)
        taken = ["weight_bits", "dead_zone", "lanes", "stages", "input_bits", "headroom"]
        taken += ["kernel", "stride", "pool"]
        choices.takes_only([*taken, "target"] if cls.STEP else taken, f"this {cls.NOUN}")

    @classmethod
    def load(cls, source: Path | str) -> Circuit:
        return MadalineCircuit(Madaline.load(source))

    def save(self, folder: Path | str) -> Path:
        return self.madaline.save(folder, self.record)

    @property
    def task(self) -> ClassesTask:
        return ClassesTask(self, self.madaline, self.madaline.rule.margin)


@dataclass(frozen=True, eq=False)
class MadalineCircuit(TwoLayers):
    NOUN = "MADALINE"
    STEP = "adapted"

    @cached_property
    def pace(self) -> Pace:
        return self.madaline.pace

    def adapted(self, steps: NDArray[Any]) -> Integers:
        return steps.ravel()

    def updates_in(self, steps: NDArray[Any]) -> int:
        """Its elements adapt together, in one update."""
        return int(np.count_nonzero(steps))

    @property
    def weight_rows(self) -> tuple[tuple[int, ...], ...]:
        return self.madaline.weights

    def with_weights(self, weights: Weights) -> Circuit:
        return replace(self, madaline=replace(self.madaline, weights=weights))

    @property
    def sheet(self) -> MadalineSheet:
        return MadalineSheet(self)

    @property
    def exercises(self) -> MadalineExercises:
        return MadalineExercises(self)

    @property
    def variants(self) -> "MadalineVariants":
        return MadalineVariants(self)


@dataclass(frozen=True, eq=False)
class ConstantMadalineCircuit(TwoLayers):
    NOUN = "MADALINE with constant weights"

    # For so many patterns, if its weights are narrower than those that were saved.
    shrunk_for: int | None = None

    @property
    def pace(self) -> Pace:
        return self.madaline.constant_pace

    @property
    def sheet(self) -> ConstantMadalineSheet:
        return ConstantMadalineSheet(self)

    @property
    def exercises(self) -> ConstantMadalineExercises:
        return ConstantMadalineExercises(self)

    @property
    def variants(self) -> "ConstantMadalineVariants":
        return ConstantMadalineVariants(self)


@dataclass(frozen=True, eq=False)
class ConstantMadalineVariants(Variants):
    circuit: ConstantMadalineCircuit

    def shrunk(self, read: Callable[[], Dataset]) -> Circuit:
        circuit = self.circuit
        narrow, patterns = narrowest_madaline(circuit.madaline, circuit.task.inputs(read())[0])
        return replace(circuit, madaline=narrow, shrunk_for=patterns)


@dataclass(frozen=True, eq=False)
class MadalineVariants(Variants):
    circuit: MadalineCircuit

    def zeroed(self) -> Circuit:
        """From zero every hidden element would learn the same, so this is its start."""
        return self.circuit.with_weights(())

    def for_training(self) -> Circuit:
        return replace(self.circuit, probes=True).variants.zeroed()

    def with_setting_ports(self) -> Circuit:
        """The margin. The dead zone is part of what it has learned, and the window goes with it."""
        return replace(self.circuit, setting_ports=True)

    def constant(self) -> Circuit:
        return ConstantMadalineCircuit(self.circuit.madaline)
