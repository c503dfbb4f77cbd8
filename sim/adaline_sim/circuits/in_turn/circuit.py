"""Any circuit that learns, with entries that take turns on it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from amaranth.lib import wiring
from numpy.typing import NDArray

from adaline_hdl.cores.in_turn import InTurn
from adaline_model.choices import Choices
from adaline_model.in_turn import EntryModels, pace_in_turn
from adaline_model.layers.entries import check_entries
from adaline_model.parameters import Settings
from adaline_model.patterns import Integers
from adaline_model.tables.encoding import Encoding
from adaline_model.timing import Pace
from adaline_sim.circuits.base import Circuit, Weights
from adaline_sim.circuits.in_turn.exercises import InTurnExercises
from adaline_sim.circuits.in_turn.sheet import InTurnSheet
from adaline_sim.circuits.task import Task
from adaline_sim.circuits.variants import Variants
from adaline_sim.traffic import Access, Columns, Fields, Operation, Pattern, addressed


@dataclass(frozen=True, eq=False)
class InTurnCircuit(Circuit[EntryModels[Any]]):
    """So many entries, each of which starts as `inner`, and has its `weight_rows`.

    A `Pattern` gives its `entry` and `tag`, and an `Access` its `entry`. Rows of bare inputs all
    go to entry 0.
    """

    inner: Circuit
    count: int
    tag_bits: int

    def __post_init__(self) -> None:
        self._take_constants_of(self.inner)
        object.__setattr__(self, "NOUN", f"{self.inner.NOUN} with entries")
        check_entries(self.count, self.tag_bits, sum(map(len, self.inner.weight_rows)))
        self.inner.variants.check_turns(self.count)

    @property
    def entries(self) -> int:
        return self.count

    def gates(self) -> InTurn:
        return self.around(self.inner.gates())

    def around(self, core: wiring.Component) -> InTurn:
        beats, words = self.inner.pace.beats, self.inner.variants.swapped_words
        return InTurn(core, self.count, self.tag_bits, beats=beats, words=words)

    def model(self) -> EntryModels[Any]:
        return EntryModels(self.inner.model, self.count)

    def follow(
        self,
        model: EntryModels[Any],
        x: NDArray[Any],
        labels: NDArray[Any] | None,
        steps: Integers | None,
    ) -> Columns:
        return self.inner.follow(model[0], x, labels, steps)

    def respond(self, model: EntryModels[Any], operation: Operation) -> Fields:
        exists = operation.entry < self.count
        if isinstance(operation, Access):
            return self.inner.respond(model[operation.entry], operation) if exists else {"value": 0}
        if operation.settings:
            model.settings = operation.settings
        result = self.inner.respond(model[operation.entry], operation) if exists else self.MISFRAMED
        return result | {"tag": operation.tag % 2**self.tag_bits}

    def turns_away(self, pattern: Pattern) -> bool:
        return pattern.entry >= self.count

    @cached_property
    def pace(self) -> Pace:
        return pace_in_turn(self.inner.pace, self.count, self.inner.variants.swapped_words)

    def beats(
        self, x: NDArray[Any], labels: NDArray[Any] | None, settings: Settings | None = None
    ) -> Columns:
        return self.inner.beats(x, labels, settings)

    def beats_of(self, pattern: Pattern, settings: Settings | None = None) -> Columns:
        return addressed(self.inner.beats_of(pattern, settings), pattern, self.count)

    def pattern_from(self, beat: Mapping[str, int]) -> Pattern | None:
        pattern = self.inner.pattern_from(beat)
        return pattern and replace(pattern, entry=beat.get("entry", 0), tag=beat.get("tag", 0))

    def label_from(self, code: int) -> int:
        return self.inner.label_from(code)

    def adapted(self, steps: NDArray[Any]) -> NDArray[np.int64]:
        return self.inner.adapted(steps)

    def updates_in(self, steps: NDArray[Any]) -> int:
        return self.inner.updates_in(steps)

    @property
    def encoding(self) -> Encoding | None:
        return self.inner.encoding

    @property
    def weight_rows(self) -> tuple[tuple[int, ...], ...]:
        return self.inner.weight_rows

    def with_weights(self, weights: Weights) -> Circuit:
        return replace(self, inner=self.inner.with_weights(weights))

    def changed(self, choices: Choices) -> Circuit:
        return replace(self, inner=self.inner.changed(choices))

    @classmethod
    def load(cls, source: Path | str) -> Circuit:
        raise TypeError("what is saved is the circuit that each entry starts as")

    def save(self, folder: Path | str) -> Path:
        return self.inner.save(folder)

    @property
    def sheet(self) -> InTurnSheet:
        return InTurnSheet(self)

    @property
    def task(self) -> Task:
        return self.inner.task

    @property
    def exercises(self) -> InTurnExercises:
        return InTurnExercises(self)

    @property
    def variants(self) -> "InTurnVariants":
        return InTurnVariants(self)


@dataclass(frozen=True, eq=False)
class InTurnVariants(Variants):
    circuit: InTurnCircuit

    def zeroed(self) -> Circuit:
        return replace(self.circuit, inner=self.circuit.inner.variants.zeroed())

    def with_setting_ports(self) -> Circuit:
        return replace(self.circuit, inner=self.circuit.inner.variants.with_setting_ports())

    def gates_for_registers(self) -> InTurn:
        return self.circuit.around(self.circuit.inner.variants.gates_for_registers())
