# amaranth: UnusedElaboratable=no
"""What every command needs to know of a circuit."""

import gc
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Generic,
    Protocol,
    TypeVar,
    cast,
)

import numpy as np
from amaranth.hdl import UnusedElaboratable
from amaranth.lib import wiring
from numpy.typing import NDArray

from adaline_hdl.export.axi_stream import CORE_PLACEMENTS, describe, wrap_core
from adaline_hdl.export.bundle import Bundle
from adaline_hdl.export.interface import Interface
from adaline_hdl.export.names import checked_name
from adaline_hdl.export.verilog import to_verilog
from adaline_hdl.ports.payloads import described, described_fixed
from adaline_hdl.ports.register_port import RegisterPort
from adaline_model.choices import Choices
from adaline_model.errors import NoMeaning
from adaline_model.parameters import Settings
from adaline_model.patterns import Integers
from adaline_model.storage.saved import NO_RECORD, Record, SavedFormat
from adaline_model.storage.seals import write_sealed
from adaline_model.tables.encoding import Encoding
from adaline_model.timing import Pace, Presented
from adaline_sim.circuits.exercises import Exercises
from adaline_sim.circuits.sheet import Sheet
from adaline_sim.circuits.task import Task
from adaline_sim.circuits.variants import Variants
from adaline_sim.traffic import (
    Access,
    Columns,
    Fields,
    Operation,
    Pattern,
    transfers,
)

DEFAULT_NAME = "adaline"

# One tuple of weights, w₀ first; or where a circuit has several elements, one for each.
Weights = tuple[Any, ...]

# Each kind names the class of its golden model. A bare `Circuit` is one of any kind.
if TYPE_CHECKING:
    import typing_extensions

    Model = typing_extensions.TypeVar("Model", default=Any)
else:
    Model = TypeVar("Model")


class LearningModel(Protocol):
    """What the model of every circuit that learns has."""

    @property
    def weights(self) -> Weights: ...

    def access(self, index: int, value: int | None, *element: int) -> int: ...


@dataclass(frozen=True, eq=False)
class Circuit(ABC, Generic[Model]):
    """A component whose ports are streams, with its golden model and its timing.

    Patterns go in on `i`, and each gives a result on `o`. A circuit that learns also has `access`
    and `reply`, for its weights. docs/architecture.md says how to add a kind.
    """

    FORMAT: ClassVar[SavedFormat]
    # What a message calls it.
    NOUN: ClassVar[str]
    # The field of a result that is 0 unless the pattern made an update; None if nothing learns.
    STEP: ClassVar[str | None] = None
    # The result of a pattern whose `last` came on the wrong beat.
    MISFRAMED: ClassVar[Fields] = {"misframed": 1}
    # Fields of a result that are there only to be checked, and are not kept.
    PROBES: ClassVar[tuple[str, ...]] = ()

    record: Record = field(default=NO_RECORD, kw_only=True)

    # What every kind must give.

    @abstractmethod
    def gates(self) -> wiring.Component:
        """A new component."""

    @abstractmethod
    def model(self) -> Model:
        """A new golden model, as after reset. One that learns is a `LearningModel`."""

    @abstractmethod
    def follow(
        self, model: Model, x: NDArray[Any], labels: NDArray[Any] | None, steps: Integers | None
    ) -> Columns:
        """The model's result for each pattern in turn. With no `labels` they are only recognised.

        `steps`, if known, are the hardware's `STEP`s, which the model may take to be quick.
        """

    @property
    @abstractmethod
    def pace(self) -> Pace: ...

    @abstractmethod
    def beats(
        self, x: NDArray[Any], labels: NDArray[Any] | None, settings: Settings | None = None
    ) -> Columns:
        """What goes in on `i` for these patterns."""

    @property
    @abstractmethod
    def encoding(self) -> Encoding | None:
        """How the columns of a file become its inputs, if it was trained on one."""

    @abstractmethod
    def changed(self, choices: Choices) -> "Circuit":
        """The same weights under the parameters that `choices` fixes."""

    @classmethod
    @abstractmethod
    def load(cls, source: Path | str) -> "Circuit": ...

    @abstractmethod
    def save(self, folder: Path | str) -> Path: ...

    # Its other sides, each an object of its own.

    @property
    @abstractmethod
    def task(self) -> Task: ...

    @property
    @abstractmethod
    def exercises(self) -> Exercises: ...

    @property
    @abstractmethod
    def sheet(self) -> Sheet: ...

    @property
    def variants(self) -> Variants:
        return Variants(self)

    # What a kind that learns adds.

    @property
    def weight_rows(self) -> tuple[tuple[int, ...], ...]:
        """The weights of each element that learns."""
        return ()

    def with_weights(self, weights: Weights) -> "Circuit":
        raise NoMeaning.of("loading weights", self.NOUN, "it does not learn")

    # What a kind with entries adds.

    @property
    def entries(self) -> int:
        return 1

    def turns_away(self, pattern: Pattern) -> bool:
        """Whether the pattern is answered at once, and never reaches the datapath."""
        return False

    # The rest follows from those. Few kinds override any of it.

    @property
    def patience(self) -> int:
        """So many clocks with no transfer mean that it hangs."""
        pace = self.pace
        return 10_000 + pace.reset_cycles + pace.cycles_per_recognition + pace.cycles_per_update

    def respond(self, model: Model, operation: Operation) -> Fields:
        """What the model answers, on `o` or on `reply`. Fields left out are 0."""
        if isinstance(operation, Access):
            place = (operation.element,) if operation.element else ()
            learner = cast(LearningModel, model)
            return {"value": learner.access(operation.index, operation.value, *place)}
        if operation.settings:
            model.settings = operation.settings  # type: ignore[attr-defined]
        if operation.beats not in (None, self.pace.beats):
            return dict(self.MISFRAMED)
        return transfers(self.follow(model, *_as_arrays(operation), None))[0]

    def beats_of(self, pattern: Pattern, settings: Settings | None = None) -> Columns:
        """`beats` for one pattern, cut or stretched if it is to be misframed."""
        beats = self.beats(*_as_arrays(pattern), pattern.settings or settings)
        if not pattern.beats:
            return beats
        order = [*np.arange(pattern.beats - 1) % self.pace.beats, -1]
        last = np.arange(pattern.beats) == pattern.beats - 1
        return {name: column[order] for name, column in beats.items()} | {"last": last}

    @cached_property
    def interface(self) -> Interface:
        """The ports of its `verilog`."""
        with warnings.catch_warnings(action="ignore", category=UnusedElaboratable):
            interface = describe(self.gates().signature, CORE_PLACEMENTS)
            # The gates warn that they went unused when they are collected.
            gc.collect()
        return interface

    @cached_property
    def input_count(self) -> int:
        return int(self.sheet.facts()["inputs"])

    def label_from(self, code: int) -> int:
        """The label that `beats` puts on the wire as `code`."""
        return code

    def pattern_from(self, beat: Mapping[str, int]) -> Pattern | None:
        """The pattern in one beat, where its fields are not the usual `x`, `label` and `train`."""
        return None

    def adapted(self, steps: NDArray[Any]) -> Integers:
        """How many elements each pattern adapted, from its `STEP`."""
        return np.count_nonzero(steps.reshape(len(steps), -1), axis=1)  # type: ignore[no-any-return]

    def updates_in(self, steps: NDArray[Any]) -> int:
        """The updates that a run reports for these patterns."""
        return int(self.adapted(steps).sum()) if len(steps) else 0

    def adapted_by(self, result: Fields) -> int:
        """The same for one result."""
        steps = [result[name] for name in result if name.split(".")[0] == self.STEP]
        return int(self.adapted(np.array([steps or [0]]))[0])

    def presented(self, pattern: Pattern, result: Fields) -> Presented:
        """What the timing of a pattern with this `result` depends on."""
        beats, trains = pattern.beats or self.pace.beats, pattern.label is not None
        return Presented(beats, trains, self.adapted_by(result), self.turns_away(pattern))

    def has_weight(self, access: Access) -> bool:
        rows = self.weight_rows
        exists = access.entry < self.entries and access.element < len(rows)
        return exists and access.index < len(rows[access.element])

    @property
    def weights(self) -> Weights:
        return self.weights_from(weight for row in self.weight_rows for weight in row)

    def weights_from(self, values: Iterable[int]) -> Weights:
        """All weights in a row, arranged as `weights` is."""
        each = iter(values)
        rows = tuple(tuple(islice(each, len(row))) for row in self.weight_rows)
        return rows[0] if len(rows) == 1 else rows

    def peripheral(self, capacity: int | None) -> RegisterPort:
        """Behind registers, with a memory for so many patterns. None leaves those on streams.

        A circuit that does not learn gets no memory.
        """
        if not self.STEP:
            fixed = self.gates()
            inputs, on_streams = self.input_count, capacity is None
            return RegisterPort(fixed, described_fixed(fixed, inputs, on_streams=on_streams), {})
        core, facts = self.variants.gates_for_registers(), self.sheet.facts()
        parameters = {"inputs": facts["inputs"], "entries": self.entries, **facts["parameters"]}
        weight_counts = [len(row) for row in self.weight_rows]
        return RegisterPort(core, described(core, parameters, weight_counts, capacity), parameters)

    def verilog(self, name: str = DEFAULT_NAME) -> str:
        """One module, with AXI4-Stream ports."""
        return to_verilog(wrap_core(self.gates()), checked_name(name))

    def files(self, name: str = DEFAULT_NAME) -> dict[str, str]:
        """The module, its datasheet, a self-checking bench and a FuseSoC core, by file name."""
        return self.bundle().files(checked_name(name)) | self.sheet.host_files(name)

    def bundle(self) -> Bundle:
        return Bundle(
            component=self.gates(),
            placements=CORE_PLACEMENTS,
            title=self.sheet.title,
            cautions=self.record.cautions,
            figures=self.sheet.figures(),
            meanings=self.sheet.meanings,
            sections=self.sheet.sections(),
            vectors=self.exercises.vectors(),
            patience=10 * self.patience,
        )

    def export(self, folder: Path | str, name: str = DEFAULT_NAME) -> tuple[Path, ...]:
        """Write the `files`. They replace only an earlier export that has not been edited."""
        return write_sealed(Path(folder), self.files(name), name)


def _as_arrays(pattern: Pattern) -> tuple[NDArray[Any], NDArray[Any] | None]:
    return np.array([pattern.x]), None if pattern.label is None else np.array([pattern.label])
