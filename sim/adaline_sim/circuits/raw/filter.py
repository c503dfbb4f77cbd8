"""A filter behind a scaler for each of its signals, so that converters can drive it directly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

from adaline_hdl.export.markdown import table
from adaline_hdl.ports.register_port import RegisterPort
from adaline_model.errors import InputError
from adaline_model.raw.fields import Field
from adaline_model.raw.signals import Signals
from adaline_model.tables.encoding import Encoding
from adaline_sim.circuits.base import Circuit, Model
from adaline_sim.circuits.input_space import InputSpace
from adaline_sim.circuits.raw.circuit import RawCircuit
from adaline_sim.circuits.raw.exercises import RawExercises
from adaline_sim.circuits.raw.sheet import RawSheet, converter_cells, field_facts, ways_of
from adaline_sim.circuits.raw.stimulus import RawStimulus, SignalRows
from adaline_sim.circuits.sheet import Sheet

_WIRING = (
    "Wire each converter straight to its field. A code stands for zero + code × step. The gates "
    "take away any offset, and scale it to the filter's own sample, rounded down and clamped. No "
    "register stands between a field and its scaler."
)


@dataclass(frozen=True, eq=False)
class ConvertedFilter(RawCircuit[Model]):
    """A pattern is a code for each of the `fields`, and then for each of the `responses`."""

    @classmethod
    def behind(cls, inner: Circuit, converters: Sequence[str]) -> "ConvertedFilter":
        assert inner.task.signals
        fields, responses = inner.task.signals.fields(converters)
        return cls(inner, fields, responses=responses)

    @property
    def signals(self) -> Signals:
        assert self.inner.task.signals
        return self.inner.task.signals

    @property
    def encoding(self) -> Encoding | None:  # type: ignore[override]
        return None

    def peripheral(self, capacity: int | None) -> RegisterPort:
        if capacity is not None:
            raise InputError("a filter's --converter drives its streams; add --keep-streams")
        return super().peripheral(capacity)

    @property
    def sheet(self) -> "ConvertedSheet":
        return ConvertedSheet(self)

    @cached_property
    def exercises(self) -> "ConvertedExercises":
        return ConvertedExercises(self)


@dataclass(frozen=True, eq=False)
class ConvertedExercises(RawExercises):
    circuit: ConvertedFilter

    def stimulus(
        self, rng: Random, lacks: frozenset[str] = frozenset(), space: InputSpace | None = None
    ) -> RawStimulus:
        rows = SignalRows(self.circuit.every_field)
        inner = self.circuit.inner.exercises.stimulus(rng, lacks, rows.space)
        return RawStimulus(inner, rows, held_back=self.circuit.signals.held_back)


@dataclass(frozen=True, eq=False)
class ConvertedSheet(RawSheet):
    circuit: ConvertedFilter

    @property
    def meanings(self) -> Mapping[str, str]:
        return self._inner.meanings

    def words(self) -> list[str]:
        return [*self._inner.words(), "It takes its converters' codes, and scales them itself."]

    def facts(self) -> dict[str, Any]:
        return self._inner.facts() | {"raw": list(map(field_facts, self.circuit.every_field))}

    def figures(self) -> dict[str, object]:
        return self._inner.figures()

    def sections(self) -> dict[str, str]:
        return {
            **self._inner.sections(),
            "Timing": Sheet.sections(self)["Timing"],
            "Inputs": self._inputs(),
        }

    def host_sections(self) -> dict[str, str]:
        return self._inner.host_sections()

    def host_files(self, name: str) -> dict[str, str]:
        return {}

    def remedy(self, resource: str, share: float) -> str:
        return self._inner.remedy(resource, share)

    def _inputs(self) -> str:
        headings = "Field", "Signal", "Codes", "Step", "Zero", "Not clamped for", "Sample"
        rows = (
            (port, field.column.name, *converter_cells(field), *ways_of(port, field))
            for port, field in self._ports().items()
        )
        return "\n\n".join([_WIRING, table(headings, rows), self._results()])

    def _ports(self) -> dict[str, Field]:
        responses = self.circuit.responses
        names = [f"`x.{at}`" for at in range(len(self.circuit.fields))]
        names += ["`desired.0`", "`desired.1`"] if len(responses) == 2 else ["`desired`"]
        return dict(zip(names, self.circuit.every_field, strict=False))

    def _results(self) -> str:
        own = self.circuit.signals.combiner
        factor, centre = own.output_scale.factor, own.output_scale.centre
        on_q = f", and on Q + {own.q_centre:.15g}" if own.geometry.complex_samples else ""
        error = f" One of `error` stands for code / {factor:.15g}." if self.circuit.STEP else ""
        return (
            "Results are in the filter's own codes. A code of `output` stands for code / "
            f"{factor:.15g} + {centre:.15g}{on_q}.{error}"
        )
