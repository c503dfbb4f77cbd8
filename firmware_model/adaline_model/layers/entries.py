"""A table of weight vectors behind one datapath: as users keep it, and its golden model."""

from dataclasses import dataclass, replace
from typing import Self

from adaline_model.choices import Choices
from adaline_model.element import Element
from adaline_model.errors import InputError, NoMeaning
from adaline_model.golden import GoldenModel, Steps
from adaline_model.limits import (
    MAX_ENTRIES,
    MAX_MEMORY_WORD_BITS,
    MAX_STAGES,
    MAX_TAG_BITS,
    check_weight_count,
    whole_number,
)
from adaline_model.parameters import Geometry, Settings, ceil_log2
from adaline_model.patterns import Integers, Signs
from adaline_model.storage.saved import TABLE, Saveable
from adaline_model.tables.encoding import Encoding
from adaline_model.timing import Pace, Timing

ACCESS_LATENCY = 6
DEFAULT_TAG_BITS = 8

_IN_TURN = (
    "a delay is for an update in every clock, and elements that take turns on one datapath need "
    "many clocks for each"
)


def restoring_cycles(words: int) -> int:
    return 2 * words + 4


def full_stages(geometry: Geometry) -> int:
    """One behind the memory, one behind any multipliers, and one behind each level of adders."""
    return 1 + bool(geometry.input_bits) + max(ceil_log2(geometry.lanes), 1)


def is_fully_staged(geometry: Geometry) -> bool:
    """With fewer stages, the memory goes without."""
    return geometry.stages >= full_stages(geometry)


def check_entries(entries: int, tag_bits: int, weights_of_one: int) -> None:
    whole_number("--entries", entries, 2, MAX_ENTRIES)
    whole_number("--tag-bits", tag_bits, 1, MAX_TAG_BITS)
    check_weight_count(entries * weights_of_one, "--entries")


def refuse_delay(delay: int | None, noun: str) -> None:
    if delay:
        raise NoMeaning.of("--delay", noun, _IN_TURN)


def reshaped(geometry: Geometry, choices: Choices) -> Geometry:
    """With the width, the lanes and the stages that `choices` fixes."""
    given = {name: getattr(choices, name) for name in ("weight_bits", "lanes", "stages")}
    return replace(geometry, **{name: n for name, n in given.items() if n is not None})


def with_full_stages(geometry: Geometry, choices: Choices) -> Geometry:
    """Unless `choices` fixes them. They add a few clocks to the hundreds that a pattern takes."""
    usual = min(full_stages(geometry), MAX_STAGES)
    return replace(geometry, stages=usual if choices.stages is None else choices.stages)


def scanning_pace(geometry: Geometry, latency: int) -> Pace:
    """The pace of a circuit that has one pattern inside at a time, and does not learn."""
    beats = geometry.beats
    return Pace(latency=latency, capacity=1, beats=beats, cycles_per_recognition=beats + latency)


def learning_pace(pace: Pace, folds: int, scanned: int) -> Pace:
    """The same if an update scans a table of `scanned` elements of so many `folds`."""
    return replace(
        pace,
        cycles_per_training=pace.cycles_per_recognition,
        update_penalty=2 * folds * scanned,
        elements=scanned,
        saved_per_skip=2 * (folds - 1),
        answers_last=True,
        access_latency=ACCESS_LATENCY,
        reset_cycles=restoring_cycles(folds * scanned),
    )


@dataclass(frozen=True, kw_only=True)
class LikeElements(Saveable):
    """Elements with one geometry and the same settings. `weights` has a row for each."""

    geometry: Geometry
    settings: Settings
    weights: tuple[tuple[int, ...], ...]
    encoding: Encoding | None = None

    def __post_init__(self) -> None:
        elements = [self.element(place) for place in range(len(self.weights))]
        object.__setattr__(self, "geometry", elements[0].geometry)
        object.__setattr__(self, "weights", tuple(element.weights for element in elements))

    def element(self, place: int) -> Element:
        try:
            return Element(
                geometry=self.geometry,
                settings=self.settings,
                weights=self.weights[place],
                encoding=self.encoding,
            )
        except InputError as error:
            raise InputError(f"element {place + 1}: {error.message}") from error

    def changed(self, choices: Choices) -> Self:
        """The same weights and encoding under the parameters that `choices` fixes."""
        first = self.element(0).changed(choices)
        return replace(self, geometry=first.geometry, settings=first.settings)


@dataclass(frozen=True, kw_only=True)
class EntryTable(LikeElements):
    """Each pattern names the entry that is to take it, and carries a tag of `tag_bits`."""

    FORMAT = TABLE

    tag_bits: int = DEFAULT_TAG_BITS

    def __post_init__(self) -> None:
        check_entries(self.entries, self.tag_bits, self.geometry.weight_count)
        super().__post_init__()
        if (geometry := self.geometry).beats != geometry.folds:
            raise InputError(
                f"a table takes quadratic terms only all at once; give --lanes {geometry.terms}"
            )
        lanes = geometry.weight_count if geometry.delay else geometry.lanes
        if lanes * geometry.weight_bits > MAX_MEMORY_WORD_BITS:
            raise InputError(
                f"{lanes:,} weights of {geometry.weight_bits} bits are past the limit of "
                f"{MAX_MEMORY_WORD_BITS:,} bits in a word of RAM; lower --lanes, with no --delay"
            )

    @classmethod
    def of(cls, element: Element, entries: int, tag_bits: int) -> "EntryTable":
        """A table whose every entry starts as `element`."""
        check_entries(entries, tag_bits, len(element.weights))
        return cls(
            geometry=element.geometry,
            settings=element.settings,
            weights=(element.weights,) * entries,
            encoding=element.encoding,
            tag_bits=tag_bits,
        )

    @property
    def entries(self) -> int:
        return len(self.weights)

    @property
    def pace(self) -> Pace:
        if self.geometry.delay:
            of_one = Pace(**vars(Timing(self.geometry)))
            return replace(of_one, access_latency=3, reset_cycles=self.entries + 3)
        folds, stages = self.geometry.folds, self.geometry.stages
        return Pace(
            latency=stages + 3,
            capacity=1 + -(-(stages + 3) // folds),
            beats=folds,
            cycles_per_recognition=folds,
            cycles_per_training=folds + stages + 2,
            update_penalty=2 * folds + 2,
            access_latency=ACCESS_LATENCY,
            reset_cycles=restoring_cycles(self.entries * folds),
        )


class ElementModels:
    """A golden model for each of some elements."""

    def __init__(self, like: LikeElements) -> None:
        self.elements = [self._element(like, row) for row in like.weights]

    def _element(self, like: LikeElements, weights: tuple[int, ...]) -> GoldenModel:
        return GoldenModel(like.geometry, like.settings, weights)

    @property
    def settings(self) -> Settings:
        """All share them. They may be set between patterns."""
        return self.elements[0].settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        for element in self.elements:
            element.settings = settings

    @property
    def weights(self) -> tuple[tuple[int, ...], ...]:
        return tuple(element.weights for element in self.elements)

    def access(self, index: int, value: int | None = None, element: int = 0) -> int:
        """As `GoldenModel.access`. Past the last element lies 0."""
        return self.elements[element].access(index, value) if element < len(self.elements) else 0


class TableModel(ElementModels):
    """A delay counts the patterns of every entry, and an access to any entry ends it for all."""

    def __init__(self, table: EntryTable) -> None:
        self._delay = table.geometry.delay
        # The entries that may have an update which is not yet seen.
        self._owed: set[GoldenModel] = set()
        super().__init__(table)

    def _element(self, like: LikeElements, weights: tuple[int, ...]) -> GoldenModel:
        return _Entry(self, like.geometry, like.settings, weights)

    def __getitem__(self, entry: int) -> GoldenModel:
        return self.elements[entry]

    def pass_over(self, patterns: int, *, taken_by: GoldenModel | None = None) -> None:
        """So many go by for every entry but the one that they are `taken_by`."""
        for element in self._owed - {taken_by}:
            element.pass_over(patterns)
        self._owed = {element for element in self._owed if element.at_rest < 0}
        if taken_by and self._delay:
            self._owed.add(taken_by)

    def settle(self) -> None:
        self.pass_over(self._delay)

    def access(self, index: int, value: int | None = None, element: int = 0) -> int:
        self.settle()
        return super().access(index, value, element)


class _Entry(GoldenModel):
    """It tells its `table` of all that it takes."""

    def __init__(
        self, table: TableModel, geometry: Geometry, settings: Settings, weights: tuple[int, ...]
    ) -> None:
        super().__init__(geometry, settings, weights)
        self._table = table

    def follow(self, terms: Signs, labels: Signs | None, deltas: Integers | None = None) -> Steps:
        self._table.pass_over(len(terms), taken_by=self)
        return super().follow(terms, labels, deltas)

    def access(self, index: int, value: int | None = None) -> int:
        self._table.settle()
        return super().access(index, value)
