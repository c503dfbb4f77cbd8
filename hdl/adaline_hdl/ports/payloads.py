"""What the fields of a core's streams mean to the registers.

This is all that the peripheral knows of a core. A field goes by its name:

    i.x, i.desired       PATTERN
    i.label              LABEL if the result has a `winner`, else COMMAND's `label`
    i.by_verdict         the opposite of COMMAND's `label`
    i.by_modulus         COMMAND's `blind`
    i.entry              ENTRY
    i.settings.shift, …  SHIFT, and so on
    o.…                  as `registers.RESULT_FIELDS` says
    access, reply        WEIGHT_INDEX, ELEMENT, ENTRY and WEIGHT
"""

from collections.abc import Mapping, Sequence
from typing import Any

from amaranth.hdl import Const, Value
from amaranth.lib import data, wiring

from adaline_model import limits
from adaline_model.peripheral import registers as reg
from adaline_model.peripheral.description import Description
from adaline_model.peripheral.registers import Feature, Register

# The fields of a beat that PATTERN fills, and those that a whole pattern is stored with.
_INPUT_FIELDS = ("x", "desired")
_LESSON_FIELDS = ("label", "by_verdict", "by_modulus", "entry")


def has_field(payload: data.View, name: str) -> bool:
    return name in payload.shape().members


def entry_field(access: data.View) -> str:
    """In a table of single elements, an access names its entry as its `element`."""
    return "entry" if has_field(access, "entry") else "element"


def inputs_in_beat(beat: data.View, input_bits: int) -> int:
    """Inputs of ±1 have no `input_bits`, and take one bit each."""
    return len(Value.cast(beat.x)) // (input_bits or 1)


def desired_parts(beat: data.View) -> int:
    """A complex desired response is two numbers."""
    if not has_field(beat, "desired"):
        return 0
    return len(beat.desired) if isinstance(beat.desired, data.View) else 1


def inputs_layout(beat: data.View) -> data.StructLayout:
    return _some_fields(beat, _INPUT_FIELDS)


def lesson_layout(beat: data.View) -> data.StructLayout:
    return _some_fields(beat, _LESSON_FIELDS)


def settings_layout(beat: data.View) -> data.StructLayout:
    return beat.settings.shape() if has_field(beat, "settings") else data.StructLayout({})


def without_settings(beat: data.View) -> data.StructLayout:
    return _some_fields(beat, [name for name in beat.shape().members if name != "settings"])


def shown_in(register: Register, result: data.View) -> list[Value]:
    """The value that `register` shows of each element in a result, or one that stands for all.

    Of a complex result it gives both parts.
    """
    for name in result.shape().members:
        if reg.RESULT_FIELDS.get(name) is register:
            field = result[name]
            return list(field) if isinstance(field, data.View) else [field]
    return [Const(0)]


def described(
    core: wiring.Component,
    parameters: Mapping[str, Any],
    weight_counts: Sequence[int],
    capacity: int | None,
) -> Description:
    """The peripheral around `core`. With no `capacity`, its patterns stay on streams.

    A signature does not tell the `weight_counts` of the elements, nor some `parameters`:
    `inputs`, `lanes`, any `entries`, `input_bits` or `kernel`, and those in WIDTHS that it has.
    """
    beat, result = core.i.payload, core.o.payload
    sums = shown_in(reg.SUM, result)
    if has_field(beat, "entry") and entry_field(core.access.payload) == "element":
        weight_counts = weight_counts[:1]
    hidden = len(weight_counts) - len(sums) if has_field(result, "winner") else 0
    weight_bits = len(core.reply.payload.value)
    input_bits = parameters.get("input_bits", 0)
    is_one_beat = not has_field(beat, "last")

    settings = settings_layout(beat)
    level_bits = parameters.get("level_bits", len(sums[0]))
    if "dead_zone" in settings.members:
        level_bits = settings["dead_zone"].width
    elif hidden:
        # As wide as the sum of a hidden element.
        level_bits = weight_bits + max(input_bits - 1, 0) + weight_counts[0].bit_length()

    present = {
        Feature.MEMORY: capacity is not None,
        Feature.STREAMS: capacity is None,
        Feature.CLASSES: has_field(result, "winner"),
        Feature.HIDDEN: hidden > 0,
        Feature.ENTRIES: has_field(beat, "entry"),
        Feature.SAMPLES: input_bits > 0,
        Feature.DESIRED: has_field(beat, "desired"),
        Feature.COMPLEX: desired_parts(beat) == 2,
        Feature.BLIND: has_field(beat, "by_modulus"),
        Feature.KERNELS: "kernel" in parameters,
    }
    for register in reg.SETTINGS:
        present[register.needs] = register.key in settings.members

    return Description(
        features=Feature(sum(feature.value for feature in present if present[feature])),
        inputs=inputs_in_beat(beat, input_bits) if is_one_beat else parameters["inputs"],
        lanes=parameters["lanes"],
        weight_bits=weight_bits,
        level_bits=min(level_bits, limits.MAX_LEVEL_BITS),
        weight_count=weight_counts[0],
        capacity=capacity or 0,
        stages=parameters.get("stages", 0),
        quadratic=parameters.get("quadratic", False),
        answers_by_sign=parameters.get("answers_by_sign", False),
        elements=len(weight_counts),
        entries=parameters.get("entries", 1),
        hidden=hidden,
        regions=(weight_counts[-1] - 1) // hidden if hidden else 1,
        input_bits=input_bits,
        output_bits=len(sums[0]) if input_bits else 0,
    )


def described_fixed(core: wiring.Component, inputs: int, *, on_streams: bool) -> Description:
    """The peripheral around a `core` that has no `access` to its weights."""
    beat, result = core.i.payload, core.o.payload
    sums = shown_in(reg.SUM, result)
    input_bits = len(beat.x[0]) if isinstance(beat.x, data.View) else 0
    present = {
        Feature.FIXED: True,
        Feature.STREAMS: on_streams,
        Feature.CLASSES: has_field(result, "winner"),
        Feature.SAMPLES: input_bits > 0,
    }
    lanes = inputs_in_beat(beat, input_bits)
    return Description(
        features=Feature(sum(feature.value for feature in present if present[feature])),
        inputs=inputs if has_field(beat, "last") else lanes,
        lanes=lanes,
        weight_bits=0,
        level_bits=0,
        weight_count=0,
        capacity=0,
        elements=len(sums),
        input_bits=input_bits,
        output_bits=len(sums[0]) if input_bits else 0,
    )


def _some_fields(payload: data.View, names: Sequence[str]) -> data.StructLayout:
    members = payload.shape().members
    return data.StructLayout({name: members[name] for name in names if name in members})
