"""The fields that bring a filter's signals from their converters to its own samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from adaline_model.combiner.combiner import Combiner, Scale
from adaline_model.errors import InputError
from adaline_model.raw.converters import Converter, converters_for
from adaline_model.raw.fields import Field
from adaline_model.raw.ramps import Ramp
from adaline_model.tables.encoding import ColumnCode, ColumnKind

DESIRED = "desired"
# A filter's samples leave up to 30 dB above a signal, so a coarser step than this share of their
# range cannot be meant.
_COARSEST = Fraction(1, 32)


class _Wire(NamedTuple):
    """One number of a pattern: a part of the signal `name`, as a sample of so many `bits`."""

    name: str
    scale: Scale
    bits: int


@dataclass(frozen=True)
class Signals:
    """Those of a filter. One with constant weights takes no desired signal."""

    combiner: Combiner
    takes_desired: bool = True

    @property
    def held_back(self) -> int:
        """For so many patterns the gates may hold a sample before they use it."""
        return max(self.combiner.geometry.input_delay, self.combiner.geometry.lag)

    def fields(self, given: Sequence[str]) -> tuple[tuple[Field, ...], tuple[Field, ...]]:
        """Those of `x`, and those of `desired`. A signal with no converter keeps its own codes."""
        inputs, responses = self._inputs(), self._responses()
        # An equaliser's desired signal is its symbols, which no converter gives.
        sampled = inputs if self._has_symbols else inputs + responses
        names = list(dict.fromkeys(wire.name for wire in sampled))
        found = converters_for(list(map(_column, names)), given, "the filter's signals")
        converters = dict(zip(names, found, strict=True))
        fields = tuple(_field(wire, converters.get(wire.name)) for wire in inputs + responses)
        return fields[: len(inputs)], fields[len(inputs) :]

    @property
    def _has_symbols(self) -> bool:
        geometry, drive = self.combiner.geometry, self.combiner.drive
        return bool(geometry.slicer or geometry.blind or (drive and drive.known))

    def _inputs(self) -> list[_Wire]:
        geometry, wires = self.combiner.geometry, []
        for place, scale in enumerate(self.combiner.input_scales):
            reference = place // geometry.parts % geometry.references
            name = f"input{reference + 1}" if geometry.references > 1 else "input"
            wires.append(_Wire(name, scale, geometry.input_bits))
        return wires

    def _responses(self) -> list[_Wire]:
        geometry, on_i = self.combiner.geometry, self.combiner.output_scale
        scales = [on_i, replace(on_i, centre=self.combiner.q_centre)]
        parts = geometry.parts if self.takes_desired else 0
        return [_Wire(DESIRED, scale, geometry.output_bits) for scale in scales[:parts]]


def _column(name: str) -> ColumnCode:
    return ColumnCode(name=name, place=0, kind=ColumnKind.VALUE)


def _field(wire: _Wire, converter: Converter | None) -> Field:
    own = Converter(wire.bits, True, 1 / Fraction(wire.scale.factor), Fraction(wire.scale.centre))
    used = converter or own
    field = Field(_column(wire.name), used.bits, converter=used)
    if converter:
        _check_units(field, own)
    codes = field.lowest, field.highest
    return replace(field, ramp=Ramp.fitted(wire.scale, wire.bits, used.step, used.zero, codes))


def _check_units(field: Field, own: Converter) -> None:
    """Beside the filter's `own` codes, a mistake of units or a forgotten zero shows."""
    low, high = field.value(field.lowest), field.value(field.highest)
    half_range = own.step * 2 ** (own.bits - 1)
    is_too_coarse = field.step > max(half_range * _COARSEST, 2 * own.step)
    is_too_narrow = min(high - own.zero, own.zero - low) < half_range * _COARSEST**2
    if is_too_coarse or is_too_narrow:
        raise InputError(
            f"the converter of `{field.column.name}` goes from {float(low):.6g} to "
            f"{float(high):.6g} in steps of {float(field.step):.6g}, and cannot carry a signal "
            f"that swings about {float(own.zero):.6g} by up to {float(half_range):.6g}; give STEP "
            "and ZERO in the recording's units"
        )
