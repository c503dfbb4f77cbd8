"""Two paths in floating point. `combiner/two_paths.py` gives the rule."""

from functools import cache
from typing import NamedTuple

import numpy as np

from adaline_model.combiner.parameters import CombinerSettings
from adaline_model.combiner.two_paths import (
    BETTER,
    FALL_BACK,
    NO_COPY,
    NOMINATE,
    PROMOTE,
    WORSE,
    is_ahead,
)
from adaline_model.patterns import Floats, Integers
from adaline_model.rules import Rule
from adaline_model.sizing.floating import Descent, Outputs
from adaline_model.support.hot_loops import HotLoop


class _Levels(NamedTuple):
    """A running level keeps the share `remembered`, and a weight that is updated `kept`."""

    dead_zone: float
    kept: float
    remembered: float
    probation: int
    clearance: int
    follows: bool


class TwoPathDescent(Descent):
    """The `held` outputs are the candidate's, and `largest` is of the weights that give outputs."""

    def __init__(
        self, settings: CombinerSettings, start: Floats, delay: int, dead_zone: float
    ) -> None:
        super().__init__(settings.rule, start, delay=delay, leak=settings.leak, dead_zone=dead_zone)
        self._waiting_copies = np.zeros(delay, np.int64)
        self._paths, self._counts = np.tile(self.weights, (3, 1)), np.zeros(5)
        remembered = 1 - 2.0**-settings.smoothing
        self._given = _Levels(
            self._levels.dead_zone,
            self._levels.kept,
            remembered,
            settings.probation,
            settings.clearance,
            settings.follows,
        )

    def train(
        self,
        values: Floats,
        stride: int,
        desired: Floats,
        rates: Floats,
        *,
        block: int,
        symbol: float = 0,
    ) -> Outputs:
        """A row whose rate is 0 does not train."""
        outputs = Outputs(*np.empty((2, len(desired))))
        directions = np.asarray(self._rule.direction.of(values), np.float64)
        descend = _descent_loop(self._rule).for_turns(2 * len(desired) * len(self.weights))
        steps = np.append(self._waiting, np.zeros(len(desired)))
        copies = np.append(self._waiting_copies, np.zeros(len(desired), np.int64))
        largest = descend(
            self._paths,
            self._counts,
            values,
            directions,
            stride,
            desired,
            rates,
            steps,
            copies,
            self._given,
            outputs,
        )
        self._waiting, self._waiting_copies = steps[len(desired) :], copies[len(desired) :]
        self.weights, self.largest = self._paths[1], max(self.largest, largest)
        return outputs


@cache
def _descent_loop(rule: Rule) -> HotLoop[..., float]:
    error_of = rule.error.of

    def descend_twice(
        paths: Floats,
        counts: Floats,
        values: Floats,
        directions: Floats,
        stride: int,
        desired: Floats,
        rates: Floats,
        steps: Floats,
        copies: Integers,
        given: _Levels,
        outputs: Outputs,
    ) -> float:
        """The `steps` and `copies` begin with those that a delay holds back."""
        background, foreground, candidate = paths[0], paths[1], paths[2]
        levels, score, age, largest = counts[:3], counts[3], counts[4], 0.0
        delay = len(steps) - len(desired)
        for row in range(len(desired)):
            terms, direction = values[(row + delay) * stride :], directions[row * stride :]
            own = held = tried = 0.0
            for at in range(len(background)):
                own += background[at] * terms[at]
                held += foreground[at] * terms[at]
                tried += candidate[at] * terms[at]
            output = own if is_ahead(levels, given.clearance, given.follows) else held
            outputs.adapting[row], outputs.held[row] = output, tried

            if rates[row] and not levels[0] <= WORSE * levels[1]:
                copies[row + delay] = FALL_BACK
                levels[0] = levels[1] = levels[2] = score = age = 0.0
            elif rates[row]:
                error = desired[row] - own
                if abs(error) > given.dead_zone:
                    steps[row + delay] = error_of(error) * rates[row]
                for at, left in enumerate((error, desired[row] - held, desired[row])):
                    levels[at] = given.remembered * levels[at] + abs(left)
                score += abs(desired[row] - held) - BETTER * abs(desired[row] - tried)
                age += 1
                if age == given.probation:
                    copies[row + delay] = PROMOTE if score > 0 else NOMINATE
                    score = age = 0.0

            step = steps[row]
            if step:
                for at in range(len(background)):
                    background[at] = given.kept * background[at] + step * direction[at]
            if copies[row] == PROMOTE:
                largest = max(largest, _copy(candidate, foreground))
            if copies[row] == FALL_BACK:
                _copy(foreground, background)
            if copies[row] != NO_COPY:
                _copy(background, candidate)
        counts[3], counts[4] = score, age
        return largest

    return HotLoop(descend_twice, reorder=True)


def _copy(source: Floats, target: Floats) -> float:
    """Returns the greatest magnitude among them."""
    largest = 0.0
    for at in range(len(source)):
        target[at] = source[at]
        largest = max(largest, abs(source[at]))
    return largest
