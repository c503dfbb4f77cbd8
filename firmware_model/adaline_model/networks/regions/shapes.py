"""Regions as users describe them, and which points they hold. No network takes part."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor

import numpy as np

from adaline_model.errors import InputError
from adaline_model.patterns import Flags, Integers
from adaline_model.separability.integers import whole_multiples

MAX_DIMENSIONS = 64
MAX_SIDES = 2048

Point = tuple[Fraction, Fraction]
Ring = tuple[Point, ...]


@dataclass(frozen=True)
class HalfSpace:
    """w₀ + w₁x₁ + … ≥ 0, or > 0 if it is `strict`. Weights past the last are zero."""

    weights: tuple[Fraction, ...]
    strict: bool = False

    def on_codes(self, one: int, dimensions: int) -> list[int]:
        """Whole weights whose sum on the codes of the coordinates is ≥ 0 exactly inside."""
        threshold, *rest = whole_multiples([self.weights[0] * one, *self.weights[1:]])
        return [threshold - self.strict, *rest, *[0] * (dimensions - len(rest))]


@dataclass(frozen=True)
class Convex:
    """The points in all the `half_spaces`. `name` says where the part was described."""

    half_spaces: tuple[HalfSpace, ...]
    name: str = "the part"

    def __post_init__(self) -> None:
        if not self.half_spaces or not all(any(half.weights[1:]) for half in self.half_spaces):
            raise InputError(f"{self.name}: every inequality must depend on a coordinate")

    @property
    def sides(self) -> int:
        return len(self.half_spaces)

    def contains(self, codes: Integers, one: int) -> Flags:
        inside = np.ones(len(codes), np.bool_)
        for half in self.half_spaces:
            threshold, *weights = whole_multiples(half.weights)
            heights = codes[inside, : len(weights)] @ np.array(weights, object) + threshold * one
            inside[inside] = heights > 0 if half.strict else heights >= 0
        return inside


@dataclass(frozen=True)
class Polygon:
    """An outline and then its holes, each in either direction. The edges belong to the polygon."""

    rings: tuple[Ring, ...]
    name: str = "the polygon"

    @property
    def sides(self) -> int:
        return sum(map(len, self.rings))

    def contains(self, codes: Integers, one: int) -> Flags:
        """By counting the edges to the right of each point."""
        odd, on_edge = np.zeros((2, len(codes)), np.bool_)
        for edge in self._boundary():
            (y0, x0), (y1, x1) = sorted((y * one, x * one) for x, y in edge)
            near = ((codes[:, 1] >= ceil(y0)) & (codes[:, 1] <= floor(y1))).nonzero()[0]
            x, y = codes[near].astype(object).T
            offset, for_x, for_y = whole_multiples([x0 * y1 - x1 * y0, y0 - y1, x1 - x0])
            left = offset + for_x * x + for_y * y
            between = (x >= ceil(min(x0, x1))) & (x <= floor(max(x0, x1)))
            on_edge[near] |= (left == 0) & between
            odd[near] ^= (left > 0) & (y < ceil(y1))
        return odd | on_edge

    def _boundary(self) -> Iterator[tuple[Point, Point]]:
        """The edges, less the stretches that two of them share: those bound no area."""
        ends: dict[tuple[Fraction, ...], set[Point]] = defaultdict(set)
        for ring in self.rings:
            for (x0, y0), (x1, y1) in edges_of(ring):
                run = x1 - x0
                line = ((y1 - y0) / run, (y0 * x1 - y1 * x0) / run) if run else (x0,)
                ends[line] ^= {(x0, y0), (x1, y1)}
        for along in map(sorted, ends.values()):
            yield from zip(along[::2], along[1::2], strict=True)


@dataclass(frozen=True)
class Region:
    """The union of its `parts`."""

    parts: tuple[Convex | Polygon, ...]

    def __post_init__(self) -> None:
        if not self.parts:
            raise InputError("there is no polygon and no inequality")
        check_sides(sum(part.sides for part in self.parts))
        for part in self.parts:
            if isinstance(part, Polygon) and self.dimensions > 2:
                raise InputError(
                    f"{part.name}: a polygon is flat, and the inequalities have "
                    f"{self.dimensions} coordinates; describe it by inequalities too"
                )

    @property
    def dimensions(self) -> int:
        """At least two."""
        convex = (part for part in self.parts if isinstance(part, Convex))
        return max([2, *(len(half.weights) - 1 for part in convex for half in part.half_spaces)])

    def contains(self, codes: Integers, one: int) -> Flags:
        """Whether each row of `codes` / `one` is in the region."""
        inside = np.zeros(len(codes), np.bool_)
        for part in self.parts:
            inside[~inside] = part.contains(codes[~inside], one)
        return inside


def edges_of(ring: Ring) -> Iterator[tuple[Point, Point]]:
    return ((a, b) for a, b in zip(ring, ring[1:] + ring[:1], strict=True) if a != b)


def check_sides(count: int) -> None:
    if count > MAX_SIDES:
        raise InputError(
            f"{count:,} corners and inequalities are past the limit of {MAX_SIDES:,}; "
            "simplify the region"
        )
