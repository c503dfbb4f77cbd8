"""Any circuit that learns, with entries that take turns on it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from amaranth.lib import wiring
from numpy.typing import NDArray

from adaline_hdl.cores.in_turn import InTurn
from adaline_model.in_turn import EntryModels, pace_in_turn
from adaline_model.layers.entries import check_entries
from adaline_model.parameters import Settings
from adaline_model.patterns import Integers
from adaline_model.tables.encoding import Encoding
from adaline_model.timing import Pace
from adaline_sim.circuits.in_turn.exercises import InTurnExercises
from adaline_sim.circuits.in_turn.sheet import InTurnSheet
from adaline_sim.circuits.task import Task
from adaline_sim.circuits.wrapper import Wrapper, WrapperVariants
from adaline_sim.traffic import Access, Columns, Fields, Operation, Pattern, addressed


@dataclass(frozen=True, eq=False)
class InTurnCircuit(Wrapper[EntryModels[Any]]):
    """So many entries, each of which starts as `inner`, and has its `weight_rows`.

    A `Pattern` gives its `entry` and `tag`, and an `Access` its `entry`. Rows of bare inputs all
    go to entry 0.
    """

    count: int
    tag_bits: int

    def __post_init__(self) -> None:
        super().__post_init__()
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

    @property
    def encoding(self) -> Encoding | None:
        return self.inner.encoding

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
class InTurnVariants(WrapperVariants):
    circuit: InTurnCircuit

    def gates_for_registers(self) -> InTurn:
        return self.circuit.around(self.circuit.inner.variants.gates_for_registers())
