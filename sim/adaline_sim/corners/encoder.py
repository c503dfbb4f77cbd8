"""The corners of the encoder's comparators and scalers, with those of the circuit behind it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from adaline_model.raw.fields import Field, inputs_of
from adaline_sim.corners.notions import Corner, Corners, Quantities, Span, comparison, exactly
from adaline_sim.traffic import Pattern


def field_corners(code: str, field: Field) -> Iterator[Corner]:
    """They are all values of the field's `code`."""
    codes = Span(field.lowest, field.highest)
    yield exactly(f"{code} at its lowest code", code, field.lowest)
    yield exactly(f"{code} at its highest code", code, field.highest)
    if field.ramp:
        first, last = field.ramp.unclamped
        yield from comparison(code, first, "its least value that is not clamped", codes)
        yield from comparison(code, last, "its greatest value that is not clamped", codes)
        yield from comparison(code, field.ramp.first_code_to(0), "its centre", codes)
    for test in dict.fromkeys(field.tests):
        if test.and_above:
            yield from comparison(code, test.code, f"its cut at {test.code}", codes)
        elif field.lowest < test.code < field.highest:
            yield exactly(f"{code} at the category {test.code}", code, test.code)


@dataclass(frozen=True)
class EncoderCorners(Corners):
    fields: tuple[Field, ...]
    responses: tuple[Field, ...]
    inner: Corners

    @cached_property
    def _by_name(self) -> dict[str, Field]:
        inputs = {f"x.{place}": field for place, field in enumerate(self.fields)}
        return inputs | {f"desired.{part}": field for part, field in enumerate(self.responses)}

    def declared(self) -> Iterator[Corner]:
        for name, field in self._by_name.items():
            yield from field_corners(name, field)
        yield from self.inner.declared()

    def measured(self, model: Any, pattern: Pattern) -> Quantities:
        codes = {name: [code] for name, code in zip(self._by_name, pattern.x, strict=False)}
        encoded = replace(pattern, x=inputs_of(self.fields + self.responses, pattern.x))
        return codes | self.inner.measured(model, encoded)
