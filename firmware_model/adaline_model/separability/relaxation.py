"""Integer programs over the weights, and their linear relaxation.

HiGHS solves the relaxation in floats. Its multipliers are then put into a bound that holds for any
multipliers at all, in exact integers, so a wrong answer from it can only weaken the bound.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import highspy
import numpy as np

from adaline_model.patterns import Floats
from adaline_model.separability.integers import Matrix, Positions, product

# Multipliers are integers in units of 2^−this.
_FRACTION_BITS = 64
# HiGHS's tolerances are absolute, so larger unknowns are scaled down to this.
_LARGEST_UNKNOWN = 2**20
_VIOLATION = 1e-6
# The work of any call of HiGHS, however small its matrix.
_CALL_WORK = 2**17


class Box(NamedTuple):
    """The least and the greatest value of each unknown: the weights, then the margin g."""

    low: tuple[int, ...]
    high: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Program:
    """Minimise `costs`·(w, g), plus Σ|wᵢ| if `absolute`, with z·w ≥ g on every row, in `box`."""

    z: Matrix
    box: Box
    costs: tuple[int, ...]
    absolute: bool = False

    def cost(self, weights: Sequence[int]) -> int | None:
        """The cost of these weights with the best g for them, or None if they are no solution."""
        low, high = self.box
        unknowns = (*weights, min(int(product(self.z, weights).min()), high[-1]))
        if not all(a <= x <= b for a, x, b in zip(low, unknowns, high, strict=True)):
            return None
        linear = sum(cost * x for cost, x in zip(self.costs, unknowns, strict=True))
        return linear + self.absolute * sum(map(abs, weights))

    def bound(self, box: Box, rows: Positions, multipliers: Sequence[int], unit: int) -> int:
        """The least of unit·cost − Σ λ·(z·w − g) in the box.

        With λ ≥ 0, no solution has a lower unit·cost. With unit 0, a positive value rules out all.
        """
        pulls = [*product(self.z[rows].T, multipliers).tolist(), -sum(multipliers)]
        tolls = [self.absolute * unit] * self.z.shape[1] + [0]
        total = 0
        for cost, pull, toll, low, high in zip(self.costs, pulls, tolls, *box, strict=True):
            slope = unit * cost - pull
            total += min(slope * x + toll * abs(x) for x in (low, high, min(max(0, low), high)))
        return total


class Relaxed(NamedTuple):
    """`empty` and `bound` are proved. If the floats failed, there is no `bound` and no `point`."""

    empty: bool = False
    bound: int | None = None
    point: Floats | None = None


class Relaxation:
    """The program with real unknowns. Rows join it when they are found violated.

    `work` is what is left to spend: each pivot and each pass over the rows costs its matrix's size.
    """

    def __init__(self, program: Program, first_rows: Positions, work: float) -> None:
        self.work = work
        self._program = program
        self._count = len(program.costs)
        self._columns = np.arange(self._count, dtype=np.int32)
        self._scale = max(1, max(map(abs, program.box.high[:-1])) // _LARGEST_UNKNOWN)
        # Its type stubs differ from release to release, and leave out the dual ray.
        self._highs = highs = cast(Any, highspy).Highs()
        # HiGHS will not run with a thread count other than the first that the process used.
        for option, value in (("output_flag", False), ("presolve", "off"), ("parallel", "off")):
            highs.setOptionValue(option, value)
        for cost in program.costs:
            highs.addCol(cost, 0, 0, 0, np.empty(0, np.int32), np.empty(0))
        for weight in range(self._count - 1 if program.absolute else 0):
            highs.addCol(1, 0, np.inf, 0, np.empty(0, np.int32), np.empty(0))
            pair = np.array([weight, self._count + weight], np.int32)
            for sign in (-1.0, 1.0):
                highs.addRow(0, np.inf, 2, pair, np.array([sign, 1.0]))
        self._other_rows = highs.getNumRow()
        self._rows = first_rows[:0]
        self._add(first_rows)

    def solve(self, box: Box, seconds: float) -> Relaxed:
        highs, z = self._highs, self._program.z
        low, high = (np.array(ends, np.float64) / self._scale for ends in box)
        highs.changeColsBounds(self._count, self._columns, low, high)
        highs.setOptionValue("time_limit", highs.getRunTime() + seconds)
        while self.work > 0:
            cells = len(self._rows) * self._count
            highs.setOptionValue("simplex_iteration_limit", int(min(self.work / cells, 2**30)))
            highs.run()
            self.work -= highs.getInfo().simplex_iteration_count * cells + z.size + _CALL_WORK
            status = highs.getModelStatus()
            if status == highspy.HighsModelStatus.kInfeasible:
                return Relaxed(empty=self._bound(box, np.array(highs.getDualRay()[2]), 0) > 0)
            if status != highspy.HighsModelStatus.kOptimal:
                return Relaxed()
            solution = highs.getSolution()
            point = np.array(solution.col_value[: self._count])
            slack = np.einsum("rn,n->r", z, point[:-1]) - point[-1]
            slack[self._rows] = 0
            violated = np.flatnonzero(slack < -_VIOLATION)
            if not len(violated):
                scaled = self._bound(box, np.array(solution.row_dual), 1 << _FRACTION_BITS)
                return Relaxed(bound=-(-scaled >> _FRACTION_BITS), point=point[:-1] * self._scale)
            self._add(violated[np.argsort(slack[violated])[: self._count]])
        return Relaxed()

    def _add(self, rows: Positions) -> None:
        count = len(rows)
        matrix = np.hstack([self._program.z[rows], np.full((count, 1), -1.0)])
        starts = np.arange(count, dtype=np.int32) * self._count
        limits = np.zeros(count), np.full(count, np.inf)
        columns = np.tile(self._columns, count)
        self._highs.addRows(count, *limits, matrix.size, starts, columns, matrix.ravel())
        self._rows = np.concatenate([self._rows, rows])

    def _bound(self, box: Box, duals: Floats, unit: int) -> int:
        duals = duals[self._other_rows :]
        used = np.flatnonzero((duals > 0) & np.isfinite(duals))
        multipliers = [int(dual) for dual in np.ldexp(duals[used], _FRACTION_BITS).tolist()]
        return self._program.bound(box, self._rows[used], multipliers, unit)
