"""The rules in floating point, at many sizes of step side by side. Sizing tries them here."""

from collections import deque

import numpy as np
import scipy

from adaline_model.combiner.parameters import SampleRule
from adaline_model.patterns import Floats


class Floating:
    """`weights` has a row for each of `count` trials, which all begin at `start`.

    `largest` is the greatest magnitude seen in each row. A trial that diverges ends as NaN.
    """

    def __init__(
        self,
        rule: SampleRule,
        count: int,
        start: Floats,
        *,
        delay: int = 0,
        leak: int = 0,
        dead_zone: float = 0,
    ) -> None:
        self._rule, self._delay, self._leak, self._dead_zone = rule, delay, leak, dead_zone
        self._pending: deque[tuple[Floats, Floats]] = deque()
        self.weights = np.asfortranarray(np.tile(start, (count, 1)), np.float64)
        self.largest = np.abs(self.weights).max(axis=1)

    def errors(self, terms: Floats, desired: Floats, rates: Floats, symbol: float = 0) -> Floats:
        """Train on each row of `terms`. `rates`, like the result, has a column for each trial.

        Given the size of a `symbol`, the desired response is the one nearest to the output.
        """
        weights, pending, signed = self.weights, self._pending, self._rule is SampleRule.SIGN_ERROR
        terms, errors = np.ascontiguousarray(terms, np.float64), np.empty(rates.shape)
        directions = np.sign(terms) if self._rule is SampleRule.SIGN_DATA else terms
        with np.errstate(all="ignore"):
            for row, wanted, rate, direction, error in zip(
                terms, desired.tolist(), rates, directions, errors, strict=True
            ):
                output = weights.dot(row)
                np.subtract(np.sign(output) * symbol if symbol else wanted, output, error)
                step = (np.sign(error) if signed else error) * rate
                if self._dead_zone:
                    step *= np.abs(error) > self._dead_zone
                if self._delay:
                    pending.append((step, direction))
                    if len(pending) <= self._delay:
                        continue
                    step, direction = pending.popleft()
                if self._leak:
                    weights *= (1 - (step != 0) / 2**self._leak)[:, None]
                scipy.linalg.blas.dger(1.0, step, direction, 1, 1, weights, 1, 1, 1)
            self.largest = np.maximum(self.largest, np.abs(weights).max(axis=1))
        return errors


def least(scores: Floats) -> int:
    """The first of the lowest. They are rounded, so that a tie goes the same way on any machine."""
    with np.errstate(all="ignore"):
        return int(np.argmin(np.nan_to_num(np.log(scores).round(6), nan=np.inf)))
