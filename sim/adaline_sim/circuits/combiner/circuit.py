"""The linear combiner: an adaptive filter, or an element on the numbers of a table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adaline_hdl.cores.combiner import CombinerCore
from adaline_model.choices import Choices
from adaline_model.combiner.combiner import Combiner
from adaline_model.combiner.golden import CombinerModel
from adaline_model.combiner.parameters import CombinerSettings, Towards
from adaline_model.combiner.timing import pace_of
from adaline_model.combiner.two_paths import model_of
from adaline_model.errors import InputError, NotBuilt
from adaline_model.limits import MAX_WEIGHTS
from adaline_model.patterns import Integers
from adaline_model.storage.saved import COMBINER
from adaline_model.tables.encoding import Encoding
from adaline_model.timing import Pace
from adaline_sim.circuits.base import Circuit, Weights
from adaline_sim.circuits.combiner.exercises import CombinerExercises
from adaline_sim.circuits.combiner.sheet import CombinerSheet
from adaline_sim.circuits.combiner.task import CombinerTask
from adaline_sim.circuits.constant_combiner import ConstantCombinerCircuit
from adaline_sim.circuits.variants import Variants
from adaline_sim.traffic import Columns, Pattern

_PORTED = ("dead_zone", "shift")
_WORDS_WHEN_FOLDED = 4


@dataclass(frozen=True, eq=False)
class CombinerCircuit(Circuit[CombinerModel]):
    """A pattern's `x` ends with its desired response, and its label is one of `Towards`.

    A complex number is two columns, I and then Q, in patterns and in results.
    With `setting_ports`, each pattern brings its shift and its dead zone.
    """

    FORMAT = COMBINER
    NOUN = "combiner"
    STEP = "delta"

    combiner: Combiner
    setting_ports: bool = False

    def gates(self) -> CombinerCore:
        own = self.combiner
        return CombinerCore(
            own.geometry, own.settings, own.weights, setting_ports=self.setting_ports
        )

    def model(self) -> CombinerModel:
        return model_of(self.combiner.geometry, self.combiner.settings, self.combiner.weights)

    def follow(
        self,
        model: CombinerModel,
        x: NDArray[Any],
        labels: NDArray[Any] | None,
        steps: Integers | None,
    ) -> Columns:
        return dict(model.follow(x, labels)._asdict())

    @property
    def pace(self) -> Pace:
        return pace_of(self.combiner.geometry)

    def beats(self, x: NDArray[Any], labels: NDArray[Any] | None, settings: Any = None) -> Columns:
        towards = np.zeros(len(x), np.int64) if labels is None else labels
        geometry = self.combiner.geometry
        beats = {
            "x": x[:, : geometry.beat_inputs],
            "desired": x[:, -2:] if geometry.complex_samples else x[:, -1],
            "train": towards != 0,
            "by_verdict": towards == Towards.VERDICT,
        }
        if geometry.blind:
            beats["by_modulus"] = towards == Towards.MODULUS
        now: CombinerSettings = settings or self.combiner.settings
        for name in _PORTED if self.setting_ports else ():
            beats[f"settings.{name}"] = np.full(len(x), getattr(now, name))
        return beats

    def pattern_from(self, beat: Mapping[str, int]) -> Pattern:
        geometry = self.combiner.geometry
        x = [beat[f"x.{place}"] for place in range(geometry.beat_inputs)]
        desired = ("desired.0", "desired.1") if geometry.complex_samples else ("desired",)
        x += [beat[name] for name in desired]
        towards = Towards.VERDICT if beat.get("by_verdict") else Towards.DESIRED
        if beat.get("by_modulus"):
            towards = Towards.MODULUS
        ported = {name: beat[f"settings.{name}"] for name in _PORTED if self.setting_ports}
        settings = replace(self.combiner.settings, **ported) if ported else None  # type: ignore[arg-type]
        return Pattern(x, towards if beat.get("train", 1) else None, settings)

    def adapted(self, steps: NDArray[Any]) -> Integers:
        """Both parts of a complex step make one update."""
        return np.minimum(super().adapted(steps), 1)

    @property
    def encoding(self) -> Encoding | None:
        return self.combiner.encoding

    @property
    def weight_rows(self) -> tuple[tuple[int, ...], ...]:
        return (self.combiner.weights,)

    def with_weights(self, weights: Weights) -> Circuit:
        return replace(self, combiner=replace(self.combiner, weights=weights))

    def changed(self, choices: Choices) -> Circuit:
        return replace(self, combiner=self.combiner.changed(choices))

    @classmethod
    def load(cls, source: Path | str) -> Circuit:
        return cls(Combiner.load(source))

    def save(self, folder: Path | str) -> Path:
        return self.combiner.save(folder, self.record)

    @property
    def sheet(self) -> CombinerSheet:
        return CombinerSheet(self)

    @property
    def task(self) -> CombinerTask:
        return CombinerTask(self)

    @property
    def exercises(self) -> CombinerExercises:
        return CombinerExercises(self)

    @property
    def variants(self) -> "CombinerVariants":
        return CombinerVariants(self)


@dataclass(frozen=True, eq=False)
class CombinerVariants(Variants):
    circuit: CombinerCircuit

    def zeroed(self) -> Circuit:
        return self.circuit.with_weights(self.circuit.combiner.untrained_weights)

    def for_training(self) -> Circuit:
        return self.zeroed()

    def with_setting_ports(self) -> Circuit:
        return replace(self.circuit, setting_ports=True)

    def constant(self) -> Circuit:
        return ConstantCombinerCircuit(replace(self.circuit, setting_ports=False))

    def check_turns(self, entries: int) -> None:
        geometry = self.circuit.combiner.geometry
        if geometry.delay:
            raise NotBuilt(
                "--entries is not built with a delay: they take turns, one sample at a time, so a "
                "delay would gain nothing; give --delay 0"
            )
        held_back = geometry.input_delay * geometry.beat_inputs + geometry.lag * geometry.parts
        if entries * held_back > MAX_WEIGHTS:
            raise InputError(
                f"{entries:,} entries would hold back {entries * held_back:,} samples, which is "
                f"past the limit of {MAX_WEIGHTS:,} (2^21); lower --entries"
            )

    @property
    def swapped_words(self) -> int:
        """A folded filter has clocks to spare, and spends a few on a narrower RAM."""
        geometry = self.circuit.combiner.geometry
        if not geometry.folded:
            return 1
        return _WORDS_WHEN_FOLDED if geometry.tapped else 0

    def gates_for_registers(self) -> CombinerCore:
        return replace(self.circuit, setting_ports=True).gates()
