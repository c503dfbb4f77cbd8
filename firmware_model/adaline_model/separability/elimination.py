"""The procedure of the paper's section 4, in exact rationals, with its equation numbers.

It shares no search with the fast verdict, so it is a second opinion on it. The dead zone d stays a
symbol until the y_k are chosen: every constant in the procedure is a multiple of it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from adaline_model.errors import InputError
from adaline_model.separability.fourier_motzkin import (
    Choice,
    Inequality,
    Round,
    choose,
    eliminate_all,
)
from adaline_model.separability.integers import lowest_terms, whole_multiples
from adaline_model.separability.verdict import Inequalities, Verdict, check_certificate

MAX_ELIMINATION_ROWS = 256
MAX_ELIMINATION_INPUTS = 64

_KEPT_IN_ORDER = 16
# Real values make determinants of about so many bits, which are slow to work with and unreadable.
_MOST_BITS = 512


class TooLargeToEliminate(InputError):
    """The paper's procedure would take too long on this set."""


class Equation(NamedTuple):
    """Σ weights[i]·wᵢ + Σ slacks[k]·y_k = constant·d, by the rows' positions k; no zeros."""

    weights: Mapping[int, Fraction]
    slacks: Mapping[int, Fraction]
    constant: Fraction


@dataclass(frozen=True, kw_only=True)
class Elimination:
    """Every step of the procedure. Rows are known by their position in the set.

    `solved` gives p weights, by index, in terms of the y_k of the p independent rows in `basis`
    and of the free weights. `remaining` is (21): one equation for each other row. `inequalities` is
    (23), less those that (19) implies; `rounds` eliminate their unknowns in turn. If the procedure
    stops early, `contradiction` is the inequality at which it does; if not, there are `choices` of
    the y_k, and the `weights` that follow from them.
    """

    dead_zone: int
    basis: tuple[int, ...]
    solved: Mapping[int, Equation]
    remaining: Mapping[int, Equation]
    inequalities: tuple[Inequality, ...]
    rounds: tuple[Round, ...]
    contradiction: Inequality | None
    choices: tuple[Choice, ...]
    weights: tuple[Fraction, ...] | None
    verdict: Verdict

    @property
    def rank(self) -> int:
        """p."""
        return len(self.basis)


def eliminate(patterns: Inequalities, dead_zone: int = 1) -> Elimination:
    """Follow the paper to a checked verdict, or soon raise `TooLargeToEliminate`."""
    count, width = patterns.z.shape
    if count > MAX_ELIMINATION_ROWS or width - 1 > MAX_ELIMINATION_INPUTS:
        raise TooLargeToEliminate(
            f"the paper's procedure takes up to {MAX_ELIMINATION_ROWS} rows of "
            f"{MAX_ELIMINATION_INPUTS} inputs, and this set has {count:,} of {width - 1:,}"
        )
    if width * int(np.abs(patterns.z).max()).bit_length() > _MOST_BITS:
        raise TooLargeToEliminate(
            "the fractions of the paper's procedure grow too long on this set"
        )
    solved, remaining = _eliminate_weights(patterns.z.tolist(), _order(patterns))
    basis = tuple(row for row in range(count) if row not in remaining)
    expressed = (_negative(row, equation, basis) for row, equation in remaining.items())
    inequalities = tuple(inequality for inequality in expressed if not inequality.always_holds)
    signs = [Inequality(tuple(int(row == other) for other in basis), 0, {row: 1}) for row in basis]
    outcome = eliminate_all([*inequalities, *signs], count)
    if outcome is None:
        raise TooLargeToEliminate(
            "the inequalities of the paper's procedure multiply too fast on this set"
        )
    rounds, contradiction = outcome
    choices: tuple[Choice, ...] = ()
    weights = None
    if contradiction is None:
        choices = choose(rounds, dead_zone)
        slacks = {basis[choice.unknown]: choice.value for choice in choices}
        weights = tuple(_weight(solved.get(index), slacks, dead_zone) for index in range(width))
        verdict = Verdict(separable=True, weights=tuple(whole_multiples(weights)))
    else:
        verdict = Verdict(separable=False, multipliers=_multipliers(patterns, contradiction, basis))
    check_certificate(patterns, verdict)
    return Elimination(
        dead_zone=dead_zone,
        basis=basis,
        solved=solved,
        remaining=remaining,
        inequalities=inequalities,
        rounds=rounds,
        contradiction=contradiction,
        choices=choices,
        weights=weights,
        verdict=verdict,
    )


def _order(patterns: Inequalities) -> list[int]:
    """The paper lets rows be renumbered. Small sets keep their order, to be easy to follow. Others
    start with the rows nearest to the other class, which leaves far fewer inequalities."""
    z = patterns.z.astype(object)
    if len(z) <= _KEPT_IN_ORDER:
        return list(range(len(z)))
    return np.argsort(z @ z.sum(axis=0), kind="stable").tolist()  # type: ignore[no-any-return]


def _eliminate_weights(
    z: list[list[int]], order: list[int]
) -> tuple[dict[int, Equation], dict[int, Equation]]:
    """Gauss–Jordan elimination on the matrix (18), a row at a time.

    A row is kept as integers: its weights' coefficients, then those of the y_k. Its constant is
    the sum of the latter, because every equation of (17) has one y_k and one d.
    """
    width = len(z[0])
    pivots: dict[int, list[int]] = {}
    remaining = {}
    for position in order:
        row = [*z[position], *(int(other == position) for other in range(len(z)))]
        for index, pivot in pivots.items():
            row = _cancel(row, pivot, index)
        lead = next((index for index in range(width) if row[index]), None)
        if lead is None:
            remaining[position] = _equation(row, width, width + position)
            continue
        pivots = {index: _cancel(pivot, row, lead) for index, pivot in pivots.items()}
        pivots[lead] = row
    solved = {index: _equation(pivots[index], width, index) for index in sorted(pivots)}
    return solved, dict(sorted(remaining.items()))


def _cancel(row: list[int], pivot: list[int], index: int) -> list[int]:
    if not row[index]:
        return row
    keep, take = pivot[index], row[index]
    return lowest_terms(keep * a - take * b for a, b in zip(row, pivot, strict=True))


def _equation(row: list[int], width: int, lead: int) -> Equation:
    weights, slacks = (
        {index: Fraction(value, row[lead]) for index, value in enumerate(part) if value}
        for part in (row[:width], row[width:])
    )
    return Equation(weights, slacks, Fraction(sum(row[width:]), row[lead]))


def _negative(row: int, equation: Equation, basis: tuple[int, ...]) -> Inequality:
    """(23): the right side of (22), which is this row's y_k, must be negative."""
    terms = [*(-equation.slacks.get(other, Fraction(0)) for other in basis), equation.constant]
    *coefficients, constant, unit = whole_multiples([*terms, Fraction(1)])
    return Inequality(tuple(coefficients), constant, {row: unit})


def _weight(equation: Equation | None, slacks: Mapping[int, Fraction], dead_zone: int) -> Fraction:
    if equation is None:
        return Fraction(0)
    return equation.constant * dead_zone - sum(a * slacks[k] for k, a in equation.slacks.items())


def _multipliers(
    patterns: Inequalities, contradiction: Inequality, basis: tuple[int, ...]
) -> dict[int, int]:
    """With every y_k on one side, the contradiction is an equation of the kind in Remark 1."""
    total = dict(contradiction.sources)
    for row, coefficient in zip(basis, contradiction.coefficients, strict=True):
        total[row] = total.get(row, 0) - coefficient
    rows = sorted(row for row, value in total.items() if value)
    values = lowest_terms(total[row] for row in rows)
    return dict(zip(patterns.rows[rows].tolist(), values, strict=True))
