"""A bank of learning elements, one for each class: as users keep it, and its golden model."""

from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np

from adaline_model.element import Element
from adaline_model.errors import InputError
from adaline_model.golden import GoldenModel
from adaline_model.limits import whole_number
from adaline_model.networks.answers import Contest
from adaline_model.parameters import Choices, Geometry, Settings, ceil_log2
from adaline_model.patterns import Integers, Signs
from adaline_model.saved import BANK, Saveable
from adaline_model.tables.encoding import Encoding
from adaline_model.tables.labels import MAX_CLASSES
from adaline_model.timing import Pace, Timing


@dataclass(frozen=True, kw_only=True)
class Bank(Saveable):
    """Elements with one geometry and the same settings. `weights` has a row for each class."""

    FORMAT = BANK

    geometry: Geometry
    settings: Settings
    weights: tuple[tuple[int, ...], ...]
    encoding: Encoding | None = None

    def __post_init__(self) -> None:
        whole_number("the number of classes", self.classes, 2, MAX_CLASSES)
        elements = [self.element(place) for place in range(self.classes)]
        object.__setattr__(self, "geometry", elements[0].geometry)
        object.__setattr__(self, "weights", tuple(element.weights for element in elements))
        if self.geometry.stages and not self.geometry.folded:
            # Each would stop to sum again after its own updates, and they would drift apart.
            raise InputError(
                "the elements of a bank take --stages only when they are folded; "
                f"give --lanes below {self.geometry.terms}, or --stages 0"
            )
        if self.encoding and len(self.encoding.class_names) != self.classes:
            raise InputError(
                f"the encoding has {len(self.encoding.class_names)} classes, "
                f"but there are weights for {self.classes}"
            )

    @property
    def classes(self) -> int:
        return len(self.weights)

    @property
    def settling(self) -> int:
        """Registers in the largest-wins stage: as many as fit between two patterns' results."""
        spare = self.geometry.folds - self.geometry.stages - 3
        return min(ceil_log2(self.classes), max(spare, 0))

    @property
    def pace(self) -> Pace:
        """A pattern takes as long as in the slowest element."""
        core = Pace(**asdict(Timing(self.geometry)))
        return replace(core, latency=core.latency + self.settling, settling=self.settling)

    def element(self, place: int) -> Element:
        """The element of one class, which sets it against the rest."""
        try:
            return Element(
                geometry=self.geometry,
                settings=self.settings,
                weights=self.weights[place],
                encoding=self.encoding,
            )
        except InputError as error:
            raise InputError(f"element {place + 1}: {error}") from error

    def changed(self, choices: Choices) -> "Bank":
        """The same weights and encoding under the parameters that `choices` fixes."""
        first = self.element(0).changed(replace(choices, by_sign=False))
        return replace(self, geometry=first.geometry, settings=first.settings)


class BankSteps(NamedTuple):
    """A `Contest` on the sums from before each pattern's updates, and each element's V and δ."""

    sums: Integers
    winner: Integers
    tie: Integers
    verdicts: Integers
    deltas: Integers


class BankModel:
    """A golden model for each element. The element of a pattern's class takes it as +1."""

    def __init__(self, bank: Bank) -> None:
        self.elements = [GoldenModel(bank.geometry, bank.settings, row) for row in bank.weights]

    @property
    def weights(self) -> tuple[tuple[int, ...], ...]:
        return tuple(element.weights for element in self.elements)

    def access(self, index: int, value: int | None = None, element: int = 0) -> int:
        """As `GoldenModel.access`. Past the last element lies 0."""
        return self.elements[element].access(index, value) if element < len(self.elements) else 0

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
