"""A bank of learning elements, one for each class: as users keep it, and its golden model."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from adaline_model.errors import InputError
from adaline_model.limits import whole_number
from adaline_model.networks.answers import Contest
from adaline_model.networks.entries import ElementModels, LikeElements, learning_pace, scanning_pace
from adaline_model.patterns import Integers, Signs
from adaline_model.saved import BANK
from adaline_model.tables.labels import MAX_CLASSES
from adaline_model.timing import Pace


@dataclass(frozen=True, kw_only=True)
class Bank(LikeElements):
    """`weights` has a row for each class, whose element sets it against the rest."""

    FORMAT = BANK

    def __post_init__(self) -> None:
        whole_number("the number of classes", self.classes, 2, MAX_CLASSES)
        super().__post_init__()
        if self.encoding and len(self.encoding.class_names) != self.classes:
            raise InputError(
                f"the encoding has {len(self.encoding.class_names)} classes, "
                f"but there are weights for {self.classes}"
            )

    @property
    def classes(self) -> int:
        return len(self.weights)

    @property
    def pace(self) -> Pace:
        geometry, classes = self.geometry, self.classes
        summing = scanning_pace(geometry, classes * geometry.folds + geometry.stages + 4)
        return learning_pace(summing, geometry.folds, classes)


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
