"""What networks and classifiers answer, with a row for each pattern. The names are the ports'."""

from typing import NamedTuple

import numpy as np

from adaline_model.patterns import Integers


class Outputs(NamedTuple):
    """S and V of a network's last layer, with a column for each element."""

    sums: Integers
    verdicts: Integers


class Contest(NamedTuple):
    """The class with the largest sum. Where `tie` is 1 it is the first of several such."""

    sums: Integers
    winner: Integers
    tie: Integers

    @classmethod
    def of(cls, sums: Integers) -> "Contest":
        """A single column is the second class's sum less the first's."""
        rivals = np.hstack([np.zeros_like(sums), sums]) if sums.shape[1] == 1 else sums
        leaders = rivals == rivals.max(axis=1, keepdims=True)
        return cls(sums, leaders.argmax(axis=1), (leaders.sum(axis=1) > 1).astype(np.int64))

    @property
    def classes(self) -> Integers:
        """The winners, with −1 for a pattern that a tie leaves unidentified."""
        return np.where(self.tie, -1, self.winner)
