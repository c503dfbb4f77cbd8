"""Random solutions, as the paper offers them: by choosing the y_k.

The y_k of p independent rows, with the N − p weights that those rows leave free, are coordinates
of the solution set. A walk redraws one at a time from the interval that the others leave to it.
The walk is in floats; a point counts only after it has been rounded and checked in integers.
"""

from collections.abc import Sequence

import numpy as np
import scipy

from adaline_model.parameters import weight_range
from adaline_model.patterns import Floats
from adaline_model.separability.integers import Matrix, least_margin, product

# Coordinates redrawn between two offers, and offers made for each solution that is wanted.
_STEPS = 32
_OFFERS = 20
_NOISE = 1e-9


def draw_solutions(
    z: Matrix, dead_zone: int, weight_bits: int, start: Sequence[int], count: int, seed: int
) -> list[tuple[int, ...]]:
    """Up to `count` different solutions of this width, on a walk from the solution `start`."""
    random = np.random.default_rng(seed)
    low, high = weight_range(weight_bits)
    margins = product(z, start)
    axes = _axes(z[np.argsort(margins)[: 4 * len(start)]].astype(np.float64))
    # Rounding moves a margin by about √N/3, so the walk keeps some way clear of the dead zone.
    least = int(margins.min())
    level = min(dead_zone + len(start) ** 0.5, (dead_zone + least) / 2)
    # In a corner of the range every axis may be blocked, so the walk begins further in.
    point = np.array(start, np.float64) * (1 + level / least) / 2
    found: dict[tuple[int, ...], None] = {}
    for _ in range(_OFFERS * count):
        room = np.concatenate([np.einsum("rn,n->r", z, point) - level, point - low, high - point])
        for axis in random.choice(axes, _STEPS):
            rates = np.concatenate([np.einsum("rn,n->r", z, axis), axis, -axis])
            back, forth = (
                (np.maximum(room[side], 0) / np.abs(rates[side])).min()
                for side in (rates > _NOISE, rates < -_NOISE)
            )
            move = random.uniform(-back, forth)
            point, room = point + move * axis, room + move * rates
        weights = tuple(min(max(round(x), low), high) for x in point.tolist())
        if least_margin(z, weights) > dead_zone:
            found[weights] = None
        if len(found) == count:
            break
    return _with_neighbours(z, dead_zone, weight_bits, list(found or [tuple(start)]), count)


def _with_neighbours(
    z: Matrix, dead_zone: int, weight_bits: int, found: list[tuple[int, ...]], count: int
) -> list[tuple[int, ...]]:
    """Rounding misses the solutions of a thin set. Steps of 1 in one weight reach more of them."""
    low, high = weight_range(weight_bits)
    for weights in found:
        if len(found) >= count:
            break
        tight = z[product(z, weights) == dead_zone + 1]
        for step in (-1, 1):
            for index in np.flatnonzero((tight == step).all(axis=0)).tolist():
                moved = (*weights[:index], weights[index] + step, *weights[index + 1 :])
                if low <= moved[index] <= high and moved not in found:
                    found.append(moved)
    return found[:count]


def _axes(rows: Floats) -> Floats:
    """Directions that each change one independent row's y_k alone, or none of them."""
    _, order = scipy.linalg.qr(rows.T, mode="r", pivoting=True)
    basis = rows[order[: np.linalg.matrix_rank(rows)]]
    axes = np.hstack([np.linalg.pinv(basis), scipy.linalg.null_space(basis)]).T
    return axes / np.abs(axes).max(axis=1, keepdims=True)  # type: ignore[no-any-return]
