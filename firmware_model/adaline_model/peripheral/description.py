"""What a peripheral is: the one parameter object behind its gates, its model and its driver."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from adaline_model import limits
from adaline_model.parameters import Geometry
from adaline_model.peripheral import registers as reg
from adaline_model.peripheral.bus import DeviceError
from adaline_model.peripheral.registers import WORD_BITS, Action, Feature, Register
from adaline_model.rules import sign_rules

_OF_A_GEOMETRY = (*reg.SIZES.fields, *reg.WIDTHS.fields)
_COUNTS = (reg.WEIGHT_COUNT, reg.CAPACITY, reg.ELEMENTS, reg.HIDDEN, reg.REGIONS, reg.ENTRIES)
# No core takes more clocks than this for each word of its weights, and for all its pipelines.
_MOST_CLOCKS_A_WORD = 8
_MOST_PIPELINE_CLOCKS = 4 * limits.MAX_STAGES + limits.MAX_DELAY + 64
# No register tells how deep a fixed circuit is.
_MOST_CLOCKS_WHEN_FIXED = 2**20


@dataclass(frozen=True, kw_only=True)
class Description:
    """The values of the read-only registers, under their names.

    `inputs` counts the numbers of one pattern, so a plain filter has 1, and `weight_count` taps.
    Only a board has a `design`.
    """

    features: Feature
    inputs: int
    lanes: int
    weight_bits: int
    level_bits: int
    weight_count: int
    capacity: int
    stages: int = 0
    quadratic: bool = False
    answers_by_sign: bool = False
    elements: int = 1
    hidden: int = 0
    regions: int = 1
    entries: int = 1
    input_bits: int = 0
    output_bits: int = 0
    design: int | None = None

    @classmethod
    def of(cls, geometry: Geometry, *, features: Feature, sum_bits: int = 0, **rest: Any) -> Self:
        """For elements of this geometry. `sum_bits` is the width of SUM, if it is not theirs."""
        shared = {name: getattr(geometry, name) for name in _OF_A_GEOMETRY}
        if geometry.input_bits:
            features |= Feature.SAMPLES
            shared |= {
                "input_bits": geometry.input_bits,
                "output_bits": sum_bits or geometry.sum_bits,
            }
        return cls(**shared, features=features, weight_count=geometry.weight_count, **rest)

    @classmethod
    def read(cls, word_at: Callable[[Register], int]) -> Self:
        """Ask a peripheral, and read no register that it lacks. That leaves out DESIGN."""
        features = _features_of(word_at)
        values: dict[str, Any] = {}
        for register in (reg.SIZES, reg.WIDTHS, reg.SAMPLES):
            if register.goes_with(features):
                values |= register.unpack(word_at(register))
        for register in _COUNTS:
            if register.goes_with(features):
                values[register.key] = word_at(register)
        for flag in ("quadratic", "answers_by_sign"):
            values[flag] = bool(values[flag])
        return cls(features=features, **values)

    def constants(self) -> dict[Register, int]:
        """What `read` finds."""
        values = {
            reg.ID: reg.IDENTITY,
            reg.VERSION: self.version,
            reg.FEATURES: self.features.value,
            reg.DESIGN: self.design or 0,
        }
        for register in (reg.SIZES, reg.WIDTHS, reg.SAMPLES):
            fields = {name: getattr(self, name) for name in register.fields}
            values[register] = register.pack(**fields)
        for register in _COUNTS:
            values[register] = getattr(self, register.key)
        return values

    def has(self, feature: Feature) -> bool:
        return feature in self.features

    @property
    def version(self) -> int:
        versions = {features: version for version, features in reg.FEATURES_OF_VERSION.items()}
        return versions.get(self.features, reg.FEATURES_MAP_VERSION)

    @cached_property
    def registers(self) -> tuple[Register, ...]:
        """Those that are mapped."""
        optional = {
            reg.FEATURES: self.version == reg.FEATURES_MAP_VERSION,
            reg.DESIGN: self.design is not None,
        }
        return tuple(
            register
            for register in reg.REGISTERS
            if register.goes_with(self.features) and optional.get(register, True)
        )

    @property
    def settings(self) -> tuple[Register, ...]:
        """The settings that are registers. The others are built in."""
        return tuple(register for register in reg.SETTINGS if register.goes_with(self.features))

    @property
    def actions(self) -> tuple[Action, ...]:
        if self.has(Feature.STREAMS):
            return reg.ACTIONS_ON_STREAMS
        return tuple(Action) if self.has(Feature.MEMORY) else reg.ACTIONS_WHEN_FIXED

    @cached_property
    def geometry(self) -> Geometry:
        """Of elements on ±1 inputs. No register tells of a delay."""
        return Geometry(**{name: getattr(self, name) for name in _OF_A_GEOMETRY})

    @property
    def classes(self) -> int:
        return self.elements - self.hidden if self.has(Feature.CLASSES) else 0

    @property
    def verdicts(self) -> int:
        """How many the hidden elements give."""
        return self.hidden * self.regions

    def weights_of(self, element: int) -> int:
        """How many weights that element has."""
        is_output_layer = 0 < self.hidden <= element
        return self.verdicts + 1 if is_output_layer else self.weight_count

    @property
    def all_weights(self) -> int:
        return sum(map(self.weights_of, range(self.elements)))

    @property
    def parts(self) -> int:
        """How many numbers a desired response is, if there is one."""
        return self.has(Feature.DESIRED) + self.has(Feature.COMPLEX)

    def showing(self, register: Register) -> tuple[Register, ...]:
        """The registers that show a field of a result: this one, and any for its Q part."""
        return (register, reg.Q_PARTS[register]) if self.has(Feature.COMPLEX) else (register,)

    @property
    def command_mask(self) -> int:
        """The bits of COMMAND that may be 1."""
        used = {"action": True, "label": not self.classes, "blind": self.has(Feature.BLIND)}
        return sum(part.mask for name, part in reg.COMMAND.fields.items() if used[name])

    @property
    def pattern_words(self) -> int:
        """How many words of PATTERN are mapped."""
        if not self.has(Feature.SAMPLES):
            return reg.words_for(self.inputs)
        return self.inputs + self.parts * reg.DESIRED_WORDS

    @property
    def pattern_bits(self) -> int:
        """How many bits of those words count."""
        return self.inputs * (self.input_bits or 1) + self.parts * self.output_bits

    @cached_property
    def highest(self) -> dict[Register, int]:
        """The most that may be written to each register that counts up from 0."""
        level = (1 << self.level_bits) - 1
        most = {
            reg.RULE: len(sign_rules()) - 1,
            reg.SHIFT: limits.MAX_SHIFT,
            reg.DEAD_ZONE: level,
            reg.TARGET: level,
            reg.EPOCH_LIMIT: reg.WORD_MASK,
            reg.WEIGHT_INDEX: max(self.weight_count - 1, self.verdicts),
            reg.UPPER: reg.WORD_MASK,
            reg.INTERRUPT_ENABLE: 1,
            reg.INTERRUPT_PENDING: 1,
            reg.ELEMENT: self.elements - 1,
            reg.ENTRY: self.entries - 1,
            reg.LABEL: self.classes - 1,
            reg.FLOW: reg.FLOW.pack(hold=1, freeze=1),
        }
        return {register: most[register] for register in most if register in self.registers}

    @cached_property
    def two_words(self) -> frozenset[Register]:
        """The registers whose values may have more than 32 bits."""
        bits = {
            reg.DEAD_ZONE: self.level_bits,
            reg.TARGET: self.level_bits,
            reg.WEIGHT: self.weight_bits,
        }
        # Where no register gives a width, both words are read.
        unknown = 2 * WORD_BITS
        if self.has(Feature.SAMPLES):
            bits[reg.SUM] = self.output_bits
            bits[reg.ERROR] = self.output_bits + 1
            bits[reg.DELTA] = unknown
        elif self.has(Feature.FIXED):
            bits[reg.SUM] = unknown
        else:
            bits[reg.SUM] = unknown if self.hidden else self.geometry.sum_bits
            bits[reg.DELTA] = self.geometry.delta_bits
        if self.has(Feature.COMPLEX):
            bits |= {q: bits[i] for i, q in reg.Q_PARTS.items() if i in bits}
        return frozenset(register for register in bits if bits[register] > WORD_BITS)

    @property
    def longest_pattern(self) -> int:
        """No pattern takes more clocks than this, even just after a reset."""
        if self.has(Feature.FIXED):
            return _MOST_CLOCKS_WHEN_FIXED
        folds = -(-self.weight_count // self.lanes)
        words = self.elements * folds + self.classes * self.verdicts
        if self.has(Feature.KERNELS):
            # No register counts the patches, but each ends at an input of its own.
            words += self.inputs * (self.hidden * folds + self.stages)
        return self.entries * (_MOST_CLOCKS_A_WORD * words + _MOST_PIPELINE_CLOCKS)


def setting_words(
    settings: Mapping[str, Any], registers: tuple[Register, ...]
) -> dict[Register, int]:
    """What these `registers` hold for the `settings` of their names."""
    words = {register: settings[register.key] for register in registers}
    if reg.RULE in words:
        words[reg.RULE] = sign_rules().index(words[reg.RULE])
    return words


def _features_of(word_at: Callable[[Register], int]) -> Feature:
    if (identity := word_at(reg.ID)) != reg.IDENTITY:
        raise DeviceError(f"this is no ADALINE peripheral: its ID reads 0x{identity:08X}")
    version = word_at(reg.VERSION)
    if version in reg.FEATURES_OF_VERSION:
        return reg.FEATURES_OF_VERSION[version]
    if version != reg.FEATURES_MAP_VERSION:
        raise DeviceError(
            f"the peripheral has register map {version}, and this driver is for maps "
            f"{reg.MAP_VERSION} to {reg.FEATURES_MAP_VERSION}; build it again with this release"
        )
    if (word := word_at(reg.FEATURES)) > (~reg.NO_FEATURES).value:
        raise DeviceError(
            f"the peripheral has features that this driver does not know (0x{word:X}); build it "
            "again with this release"
        )
    return Feature(word)
