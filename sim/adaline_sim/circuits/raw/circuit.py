"""Any circuit behind its encoder, so that it takes the columns of a row in place of its inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from amaranth.lib import wiring
from numpy.typing import NDArray

from adaline_hdl.ports.register_port import RegisterPort
from adaline_hdl.sources.encoder import BehindEncoder
from adaline_model.errors import NoMeaning, NotBuilt, UselessResult, warn
from adaline_model.parameters import Settings
from adaline_model.patterns import Integers
from adaline_model.raw.fields import Field, inputs_of, inputs_of_rows
from adaline_model.raw.scales import fields_for
from adaline_model.tables.encoding import Encoding
from adaline_model.tables.loading import Dataset, Source, load_held_out
from adaline_model.tables.selection import Selection
from adaline_model.timing import Pace
from adaline_sim.circuits.base import Circuit, Model
from adaline_sim.circuits.raw.differences import Differences
from adaline_sim.circuits.raw.exercises import RawExercises, spread
from adaline_sim.circuits.raw.sheet import RawSheet
from adaline_sim.circuits.raw.task import RawTask
from adaline_sim.circuits.wrapper import Wrapper, WrapperVariants
from adaline_sim.traffic import Columns, Fields, Operation, Pattern

# The bench takes all rows of a file up to both limits, and else so many, evenly spread.
_MOST_ROWS, _MOST_ROW_INPUTS = 2048, 2**19


@dataclass(frozen=True, eq=False)
class RawCircuit(Wrapper[Model]):
    """A pattern is a code for each of the `fields`, and then any desired response.

    That has codes of its own only if there are `responses`. `data` has the rows that its bench
    feeds, and `differences` are over all rows of that file.
    """

    inner: Circuit[Model]
    fields: tuple[Field, ...]
    data: Dataset | None = None
    differences: Differences | None = None
    responses: tuple[Field, ...] = ()

    @classmethod
    def around(
        cls,
        inner: Circuit,
        source: Source | None = None,
        selection: Selection = Selection(),
        converters: Sequence[str] = (),
    ) -> "RawCircuit":
        """With the `converters`' scales, and else those that suit the file `source`, if any."""
        if (encoding := inner.encoding) is None:
            raise NoMeaning.of("--raw", inner.NOUN, "it was not made from the columns of a table")
        if encoding.is_real and not inner.task.sampling:
            raise NotBuilt.of("--raw", inner.NOUN, "it does not say how its numbers are scaled")
        if source is None:
            return cls(inner, fields_for(encoding, None, converters, inner.task.sampling))

        data = load_held_out(source, selection, encoding, as_written=True)
        most = min(_MOST_ROWS, _MOST_ROW_INPUTS // len(encoding.input_names))
        fields = fields_for(encoding, data, converters, inner.task.sampling)
        circuit = cls(inner, fields, data.take(spread(len(data.rows), most)))
        differences = Differences(Path(data.name).name, len(data.rows), 0)
        if not circuit.is_exact:
            differences = Differences.between(circuit, inner, data)
        if differences.are_many:
            warn(differences.words(), UselessResult)
        return replace(circuit, differences=differences)

    @property
    def is_exact(self) -> bool:
        """Whether a file's rows get the host's inputs. Cuts do, unless a converter rounds."""
        return not any(field.converter or field.ramp for field in self.fields)

    @property
    def input_bits(self) -> int:
        """Of each input that the encoder makes."""
        sampling = self.inner.task.sampling
        return sampling.bits if sampling else 1

    @property
    def every_field(self) -> tuple[Field, ...]:
        return self.fields + self.responses

    @property
    def _inputs(self) -> int:
        """How many the `fields` make."""
        return sum(len(field.column.input_names) for field in self.fields)

    def gates(self) -> BehindEncoder:
        return self._behind_encoder(self.inner.gates())

    def _behind_encoder(self, core: wiring.Component) -> BehindEncoder:
        beats = self.inner.pace.beats
        return BehindEncoder(core, self.fields, beats, self.input_bits, self.responses)

    def model(self) -> Model:
        return self.inner.model()

    def follow(
        self, model: Model, x: NDArray[Any], labels: NDArray[Any] | None, steps: Integers | None
    ) -> Columns:
        inputs = inputs_of_rows(self.every_field, x)
        if self.input_bits == 1:
            inputs = inputs.astype(np.int8)
        return self.inner.follow(model, inputs, labels, steps)

    def respond(self, model: Model, operation: Operation) -> Fields:
        if isinstance(operation, Pattern):
            operation = replace(operation, x=inputs_of(self.every_field, operation.x))
        return self.inner.respond(model, operation)

    @property
    def pace(self) -> Pace:
        own = self.inner.pace
        return replace(Pace(**vars(own)), beats=1, latency=own.latency + own.beats - 1)

    def beats(
        self, x: NDArray[Any], labels: NDArray[Any] | None, settings: Settings | None = None
    ) -> Columns:
        blank = np.ones((len(x), self._inputs), np.int8)
        patterns = np.hstack([blank, x[:, len(self.fields) :]])
        return self._as_rows(self.inner.beats(patterns, labels, settings), x)

    def beats_of(self, pattern: Pattern, settings: Settings | None = None) -> Columns:
        inputs = [1] * self._inputs
        blank = replace(pattern, x=[*inputs, *pattern.x[len(self.fields) :]])
        return self._as_rows(self.inner.beats_of(blank, settings), np.array([pattern.x]))

    def _as_rows(self, beats: Columns, x: NDArray[Any]) -> Columns:
        """What else the last beat of each pattern carries, beside the codes."""
        count = self.inner.pace.beats
        beside = {name: each[count - 1 :: count] for name, each in beats.items() if name != "last"}
        return beside | {"x": x[:, : len(self.fields)]}

    def pattern_from(self, beat: Mapping[str, int]) -> Pattern | None:
        blank = {f"x.{place}": 1 for place in range(self._inputs)}
        if not (pattern := self.inner.pattern_from({**beat, **blank})):
            return None
        codes = [beat[f"x.{place}"] for place in range(len(self.fields))]
        return replace(pattern, x=[*codes, *pattern.x[self._inputs :]])

    @cached_property
    def input_count(self) -> int:
        return len(self.fields)

    @property
    def encoding(self) -> Encoding:
        assert self.inner.encoding
        return self.inner.encoding

    @property
    def entries(self) -> int:
        return self.inner.entries

    def turns_away(self, pattern: Pattern) -> bool:
        return self.inner.turns_away(pattern)

    def peripheral(self, capacity: int | None) -> RegisterPort:
        """Rows on streams pass the encoder. For those in registers, the processor encodes."""
        port = self.inner.peripheral(capacity)
        return port.with_core(self._behind_encoder) if capacity is None else port

    @property
    def sheet(self) -> RawSheet:
        return RawSheet(self)

    @property
    def task(self) -> RawTask:
        return RawTask(self)

    @cached_property
    def exercises(self) -> RawExercises:
        return RawExercises(self)

    @property
    def variants(self) -> "RawVariants":
        return RawVariants(self)


@dataclass(frozen=True, eq=False)
class RawVariants(WrapperVariants):
    circuit: RawCircuit

    def constant(self) -> Circuit:
        return replace(self.circuit, inner=self.circuit.inner.variants.constant())
