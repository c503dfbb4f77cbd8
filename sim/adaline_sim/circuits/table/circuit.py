"""A table of weight vectors behind one datapath; each pattern names its entry."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from adaline_hdl.cores.table import TableCore
from adaline_model.choices import Choices
from adaline_model.golden import Step
from adaline_model.layers.entries import EntryTable, TableModel
from adaline_model.parameters import Settings
from adaline_model.patterns import Integers
from adaline_model.storage.saved import TABLE
from adaline_model.tables.encoding import Encoding
from adaline_model.timing import Pace
from adaline_sim.circuits.base import Circuit, Weights
from adaline_sim.circuits.element.circuit import ElementCircuit
from adaline_sim.circuits.table.exercises import TableExercises
from adaline_sim.circuits.table.sheet import TableSheet
from adaline_sim.circuits.table.task import TableTask
from adaline_sim.circuits.variants import Variants
from adaline_sim.traffic import Access, Columns, Fields, Operation, Pattern, addressed


@dataclass(frozen=True, eq=False)
class TableCircuit(Circuit[TableModel]):
    """A `Pattern` gives its `entry` and `tag`. Rows of bare inputs all go to entry 0."""

    FORMAT = TABLE
    NOUN = "table"
    STEP = "delta"

    table: EntryTable
    setting_ports: bool = False

    @property
    def entries(self) -> int:
        return self.table.entries

    @property
    def first(self) -> ElementCircuit:
        return ElementCircuit(self.table.element(0), self.setting_ports)

    def gates(self) -> TableCore:
        return TableCore(self.table, setting_ports=self.setting_ports)

    def model(self) -> TableModel:
        return TableModel(self.table)

    def follow(
        self,
        model: TableModel,
        x: NDArray[Any],
        labels: NDArray[Any] | None,
        steps: Integers | None,
    ) -> Columns:
        return self.first.follow(model.elements[0], x, labels, steps)

    def respond(self, model: TableModel, operation: Operation) -> Fields:
        if isinstance(operation, Access):
            return super().respond(model, operation)
        if operation.settings:
            model.settings = operation.settings
        tag = {"tag": operation.tag % 2**self.table.tag_bits}
        if operation.beats not in (None, self.pace.beats) or operation.entry >= self.table.entries:
            model.pass_over(1)
            return self.MISFRAMED | tag
        step: Step = model.elements[operation.entry].step(operation.x, operation.label)
        return step._asdict() | tag

    @property
    def pace(self) -> Pace:
        return self.table.pace

    def beats(
        self, x: NDArray[Any], labels: NDArray[Any] | None, settings: Settings | None = None
    ) -> Columns:
        return self.first.beats(x, labels, settings)

    def beats_of(self, pattern: Pattern, settings: Settings | None = None) -> Columns:
        return addressed(super().beats_of(pattern, settings), pattern, self.entries)

    def label_from(self, code: int) -> int:
        return 2 * code - 1

    @property
    def encoding(self) -> Encoding | None:
        return self.table.encoding

    @property
    def weight_rows(self) -> tuple[tuple[int, ...], ...]:
        return self.table.weights

    def with_weights(self, weights: Weights) -> Circuit:
        return replace(self, table=replace(self.table, weights=weights))

    def changed(self, choices: Choices) -> Circuit:
        return replace(self, table=self.table.changed(choices))

    @classmethod
    def load(cls, source: Path | str) -> Circuit:
        return cls(EntryTable.load(source))

    def save(self, folder: Path | str) -> Path:
        return self.table.save(folder, self.record)

    @property
    def sheet(self) -> TableSheet:
        return TableSheet(self)

    @property
    def task(self) -> TableTask:
        return TableTask(self)

    @property
    def exercises(self) -> TableExercises:
        return TableExercises(self)

    @property
    def variants(self) -> "TableVariants":
        return TableVariants(self)


@dataclass(frozen=True, eq=False)
class TableVariants(Variants):
    circuit: TableCircuit

    def with_setting_ports(self) -> Circuit:
        geometry = self.circuit.first.variants.with_setting_ports().element.geometry
        return TableCircuit(replace(self.circuit.table, geometry=geometry), setting_ports=True)
