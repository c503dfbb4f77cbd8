"""Guesses at the states that a design and its mutant never reach, for induction to sift."""

from typing import NamedTuple

import numpy as np

# So many clocks are counted at a time, which bounds the memory.
_CLOCKS = 2**14


class Fact(NamedTuple):
    """That the two registers of a `pair` `differ`, or do not. The second may be the constant 0."""

    pair: tuple[int, int]
    differ: bool


def never_together(miter, number, parted):
    """Each two facts that both occur under the benches' traffic, but never in one clock.

    They are about the design's registers, and the mutant's that have `parted` from those.
    """
    apart = sorted(miter.twins & parted)
    registers = sorted({theirs for _, theirs in miter.twins} | {ours for ours, _ in apart})
    pairs = [(register, 0) for register in registers] + apart
    facts = [Fact(pair, differ) for differ in (True, False) for pair in pairs]
    history, together = miter.history(number, pairs), np.zeros((len(facts),) * 2)
    for start in range(0, len(history), _CLOCKS):
        differ = history[start : start + _CLOCKS]
        holds = np.hstack([differ, ~differ]).astype(np.float32)
        together += holds.T @ holds
    occurs = together.diagonal() > 0
    found = np.argwhere(np.triu((together == 0) & np.outer(occurs, occurs)))
    return [(facts[a], facts[b]) for a, b in found if facts[a].pair != facts[b].pair]
