"""Narrower weights with which a MADALINE names the same classes for a set of patterns."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adaline_model.errors import InputError
from adaline_model.layers.madaline import Madaline, MadalineModel
from adaline_model.limits import MIN_WEIGHT_BITS
from adaline_model.parameters import weight_range
from adaline_model.patterns import Integers, with_threshold_input

# If the class of more than this share is changed, the mended network would be another one.
_MOST_MENDED = 0.01
# Passes over the patterns in which the classes' weights must be mended.
_PASSES = 50
# Patterns that go through the model at once, which bounds the memory for their hidden sums.
_BLOCK = 4096


def narrowest_madaline(madaline: Madaline, x: NDArray[Any]) -> tuple[Madaline, int]:
    """Also returns how many of the patterns `x` count. Those with a tie do not."""
    terms = _class_terms(madaline, x)
    sums = _sums(terms, np.array(madaline.weights[madaline.hidden :]))
    decided = (sums == sums.max(axis=1, keepdims=True)).sum(axis=1) == 1
    if not decided.any():
        raise InputError("the MADALINE names no class for any of these patterns; train it further")
    x, winners = x[decided], sums[decided].argmax(axis=1)
    # A weight must be as wide as a sample.
    least = max(madaline.geometry.input_bits, MIN_WEIGHT_BITS)
    for bits in range(least, madaline.geometry.weight_bits):
        # Most widths already fail on a part of many patterns.
        is_worth_trying = len(x) <= _BLOCK or _in_bits(madaline, bits, x[:_BLOCK], winners[:_BLOCK])
        if is_worth_trying and (narrow := _in_bits(madaline, bits, x, winners)):
            return narrow, len(x)
    return madaline, len(x)


def _in_bits(madaline: Madaline, bits: int, x: NDArray[Any], winners: Integers) -> Madaline | None:
    """Each layer is scaled down until it fits, and the hidden one takes its dead zone along."""
    hidden = np.array(madaline.weights[: madaline.hidden])
    classes = np.array(madaline.weights[madaline.hidden :])
    # Adding the same to a term's weight in every class changes no winner.
    classes -= (classes.max(axis=0) + classes.min(axis=0) + 1) // 2
    (hidden, scale), (classes, _) = _scaled_down(hidden, bits), _scaled_down(classes, bits)

    def with_classes(rows: Integers) -> Madaline:
        return replace(
            madaline,
            geometry=replace(madaline.geometry, weight_bits=bits),
            rule=replace(madaline.rule, dead_zone=round(madaline.rule.dead_zone * scale)),
            weights=(*hidden.tolist(), *rows.tolist()),
        )

    mended = _mended(classes, _class_terms(with_classes(classes), x), winners, bits)
    return None if mended is None else with_classes(mended)


def _scaled_down(weights: Integers, bits: int) -> tuple[Integers, float]:
    low, high = weight_range(bits)
    scale = 1 / max(weights.max() / high, weights.min() / low, 1)
    return np.rint(weights * scale).astype(np.int64), scale


def _mended(
    weights: Integers, terms: NDArray[Any], winners: Integers, bits: int
) -> Integers | None:
    """The rule of a contest, with no margin, on the patterns whose class has changed."""
    weights, limits = weights.copy(), weight_range(bits)
    for _ in range(_PASSES):
        changed = np.flatnonzero(_rivals(terms, weights, winners) >= 0)
        if not len(changed):
            return weights
        if len(changed) > _MOST_MENDED * len(terms):
            break
        for row in changed:
            if (rival := _rivals(terms[[row]], weights, winners[[row]])[0]) >= 0:
                weights[winners[row]] = np.clip(weights[winners[row]] + terms[row], *limits)
                weights[rival] = np.clip(weights[rival] - terms[row], *limits)
    return None


def _rivals(terms: NDArray[Any], weights: Integers, winners: Integers) -> Integers:
    """For each pattern, the class that reaches its winner's sum, or −1."""
    sums, rows = _sums(terms, weights), np.arange(len(terms))
    own = sums[rows, winners]
    sums[rows, winners] = -np.inf
    return np.where(sums.max(axis=1) >= own, sums.argmax(axis=1), -1)


def _sums(terms: NDArray[Any], weights: Integers) -> NDArray[np.float64]:
    """Doubles are far quicker than integers here, and hold every such sum exactly."""
    blocks = np.array_split(terms, range(_BLOCK, len(terms), _BLOCK))
    return np.vstack([block @ weights.T.astype(np.float64) for block in blocks])


def _class_terms(madaline: Madaline, x: NDArray[Any]) -> NDArray[Any]:
    model, blocks = MadalineModel(madaline), np.array_split(x, range(_BLOCK, len(x), _BLOCK))
    verdicts = [model.follow(block, None).hidden_verdicts.astype(np.int8) for block in blocks]
    return with_threshold_input(np.vstack(verdicts))
