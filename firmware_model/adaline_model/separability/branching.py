"""Branch and bound, in which a branch is given up only on an exact proof."""

import heapq
import itertools
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from adaline_model.patterns import Floats
from adaline_model.separability.integers import product
from adaline_model.separability.relaxation import Box, Program, Relaxation

# Past this many weights a single relaxation outlasts any sensible limit.
_MOST_WEIGHTS = 600
_WHOLE = 1e-6


class Bounds(NamedTuple):
    """A proved range for a number that the search may not have pinned down."""

    at_least: int
    at_most: int

    @property
    def exact(self) -> bool:
        return self.at_least == self.at_most

    def __neg__(self) -> "Bounds":
        return Bounds(-self.at_most, -self.at_least)


@dataclass(frozen=True)
class Effort:
    """A search stops after this much processor time, this many branches, or this much work.

    Work counts the matrix entries that its relaxations go through; the usual amount is some ten
    seconds' worth. With infinite `seconds`, no result depends on the speed of the machine.
    """

    seconds: float = math.inf
    branches: int | None = None
    work: float = 2**32

    @classmethod
    def within(cls, seconds: float | None) -> "Effort":
        """As much as fits in `seconds`, or with None the usual work."""
        return cls() if seconds is None else cls(seconds, work=math.inf)

    def shared(self, searches: int, since: float | None = None) -> "Effort":
        """An equal share of the work, and of the time left since the processor time `since`."""
        spent = 0 if since is None else time.process_time() - since
        return replace(self, seconds=(self.seconds - spent) / searches, work=self.work / searches)


USUAL_EFFORT = Effort()


class Optimum(NamedTuple):
    """The best weights found, and bounds on the best value that any weights have."""

    weights: tuple[int, ...]
    bounds: Bounds


def minimise(
    program: Program,
    start: Sequence[int],
    floor: int,
    effort: Effort,
    settled: Callable[[Bounds], bool] = lambda bounds: False,
) -> Optimum:
    """Improve on the solution `start` and the proved `floor` until they meet or are `settled`."""
    search = _Search(program, tuple(start), floor)
    if len(start) <= _MOST_WEIGHTS:
        search.run(effort, settled)
    return Optimum(search.weights, search.bounds())


class _Search:
    def __init__(self, program: Program, start: tuple[int, ...], floor: int) -> None:
        cost = program.cost(start)
        if cost is None:
            raise ValueError("the search must start from a solution")
        self.program, self.weights, self.cost = program, start, cost
        self._order = itertools.count(step=-1)
        # Boxes yet to search, lowest bound first, and the lowest bound of any that floats fail on.
        self._open = [(floor, next(self._order), program.box)]
        self._unresolved = cost

    def bounds(self) -> Bounds:
        waiting = self._open[0][0] if self._open else self.cost
        return Bounds(min(waiting, self._unresolved, self.cost), self.cost)

    def run(self, effort: Effort, settled: Callable[[Bounds], bool]) -> None:
        def wanted(bound: int) -> bool:
            return bound < self.cost and not settled(Bounds(bound, self.cost))

        if effort.seconds <= 0 or not wanted(self._open[0][0]):
            return
        deadline = time.process_time() + effort.seconds
        closest = np.argsort(product(self.program.z, self.weights))[: 2 * len(self.weights) + 16]
        relaxation = Relaxation(self.program, closest, effort.work)
        diving = None
        for _ in itertools.islice(itertools.count(), effort.branches):
            seconds = deadline - time.process_time()
            if min(seconds, relaxation.work) <= 0:
                break
            if not (diving or (self._open and wanted(self._open[0][0]))):
                break
            bound, _, box = diving or heapq.heappop(self._open)
            diving = None
            relaxed = relaxation.solve(box, seconds)
            if relaxed.empty:
                continue
            if relaxed.bound is None or relaxed.point is None:
                self._unresolved = min(self._unresolved, bound)
                continue
            bound = max(bound, relaxed.bound)
            self._offer(relaxed.point, box)
            if bound >= self.cost:
                continue
            halves = [(bound, next(self._order), half) for half in _split(box, relaxed.point)]
            if not halves and box.low[:-1] != box.high[:-1]:
                self._unresolved = min(self._unresolved, bound)
            # Following the nearer half to the bottom is what finds good solutions early.
            if halves and wanted(bound):
                diving = halves.pop()
            for half in halves:
                heapq.heappush(self._open, half)
        if diving:
            heapq.heappush(self._open, diving)

    def _offer(self, point: Floats, box: Box) -> None:
        weights = tuple(
            min(max(round(x), low), high)
            for x, low, high in zip(point.tolist(), *box, strict=False)
        )
        cost = self.program.cost(weights)
        if cost is not None and cost < self.cost:
            self.weights, self.cost = weights, cost


def _split(box: Box, point: Floats) -> list[Box]:
    """The box cut at a weight that is not whole, with the half nearer to `point` last."""
    distances = np.abs(point - np.rint(point))
    index = int(distances.argmax())
    cut = int(np.floor(point[index]))
    if distances[index] < _WHOLE or not box.low[index] <= cut < box.high[index]:
        return []
    below = Box(box.low, (*box.high[:index], cut, *box.high[index + 1 :]))
    above = Box((*box.low[:index], cut + 1, *box.low[index + 1 :]), box.high)
    return [below, above] if point[index] - cut > 0.5 else [above, below]
