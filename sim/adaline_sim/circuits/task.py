"""How rows of data become patterns, and results become answers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adaline_model.errors import InputError, NoMeaning
from adaline_model.patterns import Integers
from adaline_model.raw.ramps import Sampling
from adaline_model.raw.signals import Signals
from adaline_model.tables.encoding import Encoding
from adaline_model.tables.loading import Dataset, Source, load_held_out
from adaline_model.tables.selection import Selection
from adaline_sim.traffic import (
    Columns,
    Fields,
    Labelled,
)

if TYPE_CHECKING:
    from adaline_sim.circuits.base import Circuit, Weights


class Answers(NamedTuple):
    """`places` among the `names`, with −1 for unidentified.

    `scores` has a column for each class, and the largest wins; None if the circuit gives none.
    A winner must lead by more than `dead_zone`, and training aims at a lead of `target`.
    Where the label is a number, there are no classes, and the answers are `values`.
    """

    places: Integers
    names: tuple[str, ...]
    scores: Integers | None = None
    dead_zone: int = 0
    target: int | None = None
    values: NDArray[np.float64] | None = None


@dataclass(frozen=True, eq=False)
class Task(ABC):
    """What a circuit is asked to do with data. One that learns adds `training_set` and `errors`."""

    circuit: "Circuit"

    # Recognition.

    @property
    def has_one_output(self) -> bool:
        """Whether the answer comes from one sum, and from no contest of classes."""
        return False

    @property
    def is_scaled(self) -> bool:
        """Whether the target and the shift set the scale of its sums, whatever the rule."""
        return False

    @property
    def has_classes(self) -> bool:
        """False where the answers are numbers."""
        return True

    def known_encoding(self) -> Encoding:
        if self.circuit.encoding is None:
            raise InputError(
                f"the saved {self.circuit.NOUN} has no encoding; save one with `adaline run --out`"
            )
        return self.circuit.encoding

    def read(self, source: Source, selection: Selection) -> Dataset:
        """A later file, which need not have labels."""
        return load_held_out(source, selection, self.known_encoding())

    @property
    def sampling(self) -> Sampling | None:
        """How `inputs` makes samples of a row's values, so that `--raw` can do so in gates."""
        return None

    @property
    def signals(self) -> Signals | None:
        """What a filter takes in place of rows, so that `--converter` can scale it in gates."""
        return None

    def inputs(self, data: Dataset) -> tuple[NDArray[Any], tuple[str, ...]]:
        """The patterns that `data` gives, and notes on what that changed."""
        return data.x, ()

    @abstractmethod
    def answers(self, results: Columns, names: tuple[str, ...], *, training: bool) -> Answers:
        """The class that each result stands for. A `training` row must clear the margin."""

    def failure_on(self, data: Dataset, results: Columns) -> str | None:
        """The cause and the remedy, if the circuit's ranges have spoiled these `results`."""
        return None

    # Training.

    def training_set(self, data: Dataset) -> Labelled:
        """The patterns that `data` gives, each with its label as the circuit takes it."""
        raise NoMeaning.of("training", self.circuit.NOUN, "it does not learn from a table")

    def errors(self, results: Columns, labels: NDArray[Any]) -> NDArray[Any]:
        """What each training pattern adds to the error of its epoch."""
        raise NoMeaning.of("training", self.circuit.NOUN, "it does not learn from a table")

    @property
    def error_name(self) -> str:
        return "rows not right"

    def traced(
        self, x: tuple[int, ...], result: Fields, weights: "Weights"
    ) -> dict[str, list[float]]:
        """A training step in the data's own units, by column; empty if its codes are those."""
        return {}
