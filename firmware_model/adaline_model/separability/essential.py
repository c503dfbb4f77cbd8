"""The patterns that matter: the rows whose inequalities no others imply."""

import time
from typing import NamedTuple

import numpy as np

from adaline_model.patterns import Flags, PatternSet
from adaline_model.separability.branching import Effort
from adaline_model.separability.short_conflicts import distinct_rows
from adaline_model.separability.verdict import decide

_CODE_BITS = 62
# The work of any verdict, however small its set.
_VERDICT_WORK = 2**19


class EssentialRows(NamedTuple):
    """Data row numbers. The two groups imply all other rows; of equal rows the first is kept.

    Each of `rows` is proved to be needed. The search ended before the `undecided` were tested.
    """

    rows: tuple[int, ...]
    undecided: tuple[int, ...] = ()


def essential_rows(patterns: PatternSet, effort: Effort) -> EssentialRows:
    """The irredundant rows of a separable set. They are the same for every dead zone.

    A row is implied by the others exactly when giving it the other label ends separability.
    """
    deadline, work = time.process_time() + effort.seconds, effort.work
    distinct = patterns.take(distinct_rows(patterns.z))
    kept = ~_shadowed(distinct)
    tested = np.zeros(len(distinct), np.bool_)
    for position in np.flatnonzero(kept).tolist():
        if time.process_time() >= deadline or work <= 0:
            break
        work -= _VERDICT_WORK + int(kept.sum()) * (patterns.inputs + 1) ** 2
        kept[position] = _can_change_class(distinct, kept, position)
        tested[position] = True
    needed, undecided = (distinct.rows[kept & mask].tolist() for mask in (tested, ~tested))
    return EssentialRows(tuple(needed), tuple(undecided))


def _can_change_class(patterns: PatternSet, kept: Flags, position: int) -> bool:
    """Whether the `kept` rows stay separable when the one at `position` gets the other label."""
    labels = patterns.labels.copy()
    labels[position] *= -1
    return decide(PatternSet(patterns.x[kept], labels[kept])).separable


def _shadowed(patterns: PatternSet) -> Flags:
    """Rows that a neighbour implies, which in a full truth table is nearly all of them.

    Two rows of opposite labels that differ in one input fix the sign of its weight. Of two rows
    with one label that differ in that input, one then has the wider margin under all solutions.
    """
    shadowed = np.zeros(len(patterns), np.bool_)
    if patterns.inputs > _CODE_BITS:
        return shadowed
    bits = 1 << np.arange(patterns.inputs)
    codes = np.einsum("rn,n->r", patterns.x > 0, bits)
    order = np.argsort(codes)
    for column, bit in enumerate(bits):
        neighbours = order.take(codes.searchsorted(codes ^ bit, sorter=order), mode="clip")
        present = codes[neighbours] == codes ^ bit
        alike = patterns.labels[neighbours] == patterns.labels
        pull = patterns.z[:, column + 1]
        if len(signs := pull[present & ~alike]):
            shadowed |= present & alike & (pull == signs[0])
    return shadowed
