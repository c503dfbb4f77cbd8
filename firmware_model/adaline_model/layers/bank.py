"""A bank of learning elements, one for each class: as users keep it, and its golden model."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from adaline_model.choices import Choices
from adaline_model.combiner.combiner import Scale
from adaline_model.errors import InputError, NotBuilt
from adaline_model.layers.contest import (
    NO_CLASS,
    LayerWeights,
    Margin,
    Words,
    add_terms,
    class_numbers,
    rival_to_beat,
    sum_rows,
    terms_of,
)
from adaline_model.layers.entries import (
    ElementModels,
    LikeElements,
    learning_pace,
    refuse_delay,
    reshaped,
    scanning_pace,
)
from adaline_model.layers.inputs import check_same_inputs, check_scales
from adaline_model.limits import MAX_LAYER_WEIGHT_BITS, MIN_WEIGHT_BITS, whole_number
from adaline_model.networks.answers import Contest
from adaline_model.parameters import Settings
from adaline_model.patterns import Integers, Signs
from adaline_model.rules import Rule
from adaline_model.storage.saved import BANK
from adaline_model.support.hot_loops import HotLoop
from adaline_model.tables.labels import MAX_CLASSES
from adaline_model.timing import Pace

# The options that a contest takes. Its step is always 1, and it has no limiter.
_CONTEST_OPTIONS = ("weight_bits", "target", "lanes", "stages", "input_bits", "headroom", "by_sign")


def check_contest_choices(choices: Choices) -> None:
    refuse_delay(choices.delay, "bank")
    if choices.rule is not None:
        raise NotBuilt.of("--rule", "bank", "on samples its classes learn by contest")
    if choices.quadratic:
        raise NotBuilt.of("--quadratic", "bank", "only one element takes products of samples")
    choices.takes_only(_CONTEST_OPTIONS, "a bank whose classes learn by contest")


def contest_settings(margin: int) -> Settings:
    return Settings(rule=Rule.INCREMENT, dead_zone=0, target=margin, shift=0)


@dataclass(frozen=True, kw_only=True)
class Bank(LikeElements):
    """`weights` has a row for each class, whose element sets it against the rest.

    In a `contest` the classes learn from each other instead, and of the `settings` only the target
    counts: it is the margin. Samples always learn so, and each has one of the `input_scales`.
    """

    FORMAT = BANK

    contest: bool = False
    input_scales: tuple[Scale, ...] = ()

    def __post_init__(self) -> None:
        whole_number("the number of classes", self.classes, 2, MAX_CLASSES)
        check_scales(self.geometry, self.input_scales)
        if self.contest:
            self._check_contest()
        else:
            refuse_delay(self.geometry.delay, "bank")
            super().__post_init__()
        if self.encoding and len(self.encoding.class_names) != self.classes:
            raise InputError(
                f"the encoding has {len(self.encoding.class_names)} classes, "
                f"but there are weights for {self.classes}"
            )

    def _check_contest(self) -> None:
        geometry, encoding = self.geometry, self.encoding
        whole_number("--weight-bits", geometry.weight_bits, MIN_WEIGHT_BITS, MAX_LAYER_WEIGHT_BITS)
        if geometry.delay or self.settings != contest_settings(self.settings.target):
            raise InputError("a contest has no delay, dead zone or shift, and rule increment")
        if encoding and len(encoding.input_names) != geometry.inputs:
            raise InputError(f"the encoding is not of {geometry.inputs} inputs")
        object.__setattr__(self, "weights", tuple(map(geometry.checked_weights, self.weights)))

    def changed(self, choices: Choices) -> Self:
        check_same_inputs(self.geometry, choices, "bank")
        if not self.contest:
            return super().changed(choices)
        check_contest_choices(choices)
        return replace(
            self,
            geometry=reshaped(self.geometry, choices),
            settings=contest_settings(choices.target or self.settings.target),
        )

    @property
    def classes(self) -> int:
        return len(self.weights)

    @property
    def rom_pace(self) -> Pace:
        geometry = self.geometry
        return scanning_pace(geometry, self.classes * geometry.folds + geometry.stages + 4)

    @property
    def pace(self) -> Pace:
        return learning_pace(self.rom_pace, self.geometry.folds, self.classes)


class BankSteps(NamedTuple):
    """A `Contest` on the sums from before each pattern's updates, and each element's V and δ."""

    sums: Integers
    winner: Integers
    tie: Integers
    verdicts: Integers
    deltas: Integers


class BankModel(ElementModels):
    """The element of a pattern's class takes it as +1."""

    def follow(
        self, x: Signs, classes: Integers | None, deltas: Integers | None = None
    ) -> BankSteps:
        """As `GoldenModel.follow`, with a column of `deltas` for each element."""
        terms = self.elements[0].terms(x)
        steps = [
            element.follow(
                terms,
                None if classes is None else np.where(classes == place, 1, -1).astype(np.int8),
                None if deltas is None else deltas[:, place],
            )
            for place, element in enumerate(self.elements)
        ]
        sums, verdicts, wanted = np.array(steps).transpose(1, 2, 0)
        return BankSteps(*Contest.of(sums), verdicts, wanted)


class ContestSteps(NamedTuple):
    """A `Contest` from before each pattern's update, and δ: 1 for its class and its rival."""

    sums: Integers
    winner: Integers
    tie: Integers
    deltas: Integers


class ContestModel(LayerWeights):
    """A bank whose classes learn from each other."""

    def __init__(self, bank: Bank) -> None:
        super().__init__([bank.weights], bank.geometry.weight_bits)
        self.bank, self.settings = bank, Margin(bank.settings.target)

    def follow(self, x: NDArray[Any], classes: Integers | None) -> ContestSteps:
        """Train on each row of `x` in turn, or with no `classes` only recognise them."""
        terms, margin = terms_of(self.bank.geometry, x), self.settings.target
        sums, deltas = np.zeros((2, len(x), self.bank.classes), np.int64)
        present = _CONTESTS.for_turns(self._turns(len(x)))
        own = class_numbers(classes, len(x))
        present(self._layers[0], terms, own, margin, self._limits, sums, deltas)
        return ContestSteps(*Contest.of(sums), deltas)


def _contests(
    weights: Words,
    terms: Words,
    classes: Integers,
    margin: int,
    limits: tuple[int, int],
    sums: Integers,
    deltas: Integers,
) -> None:
    for row in range(len(terms)):
        sum_rows(weights, terms[row], sums[row])
        own = classes[row]
        rival = rival_to_beat(sums[row], own, margin)
        if rival != NO_CLASS:
            add_terms(weights[own], terms[row], 1, limits)
            add_terms(weights[rival], terms[row], -1, limits)
            deltas[row, own] = deltas[row, rival] = 1


_CONTESTS = HotLoop(_contests)
