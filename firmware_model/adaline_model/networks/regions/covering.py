"""Covering a polygon with convex pieces that use only the half-planes of its own edges.

A straight path from a point inside to one outside leaves through an edge that faces the first. So
the edges that face a point cut out a convex piece around it that lies wholly inside. Such pieces
overlap and need no cutting line of their own, so there is no seam that could show.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import hypot
from typing import Any, NamedTuple

from flint import fmpq

from adaline_model.errors import InputError
from adaline_model.networks.regions.shapes import Convex, HalfSpace, Polygon, edges_of
from adaline_model.progress import Progress, silent

# Exact rationals, several times faster than `Fraction`.
_Number = Any
_Point = tuple[_Number, _Number]


class _Line(NamedTuple):
    """offset + a·x + b·y, which is positive on the inner side."""

    offset: _Number
    a: _Number
    b: _Number

    def at(self, point: _Point) -> _Number:
        return self.offset + self.a * point[0] + self.b * point[1]

    def reversed(self) -> "_Line":
        return _Line(-self.offset, -self.a, -self.b)


class _Edge(NamedTuple):
    """The inside is on its left."""

    start: _Point
    end: _Point
    line: _Line

    def height_at(self, x: _Number) -> _Number:
        return -(self.line.offset + self.line.a * x) / self.line.b


class _Cell:
    """A convex polygon with an area. `sides` has the line, if any, from each corner to the next."""

    def __init__(self, corners: Sequence[_Point], sides: Sequence[_Line | None] = ()) -> None:
        self.corners, self.sides = corners, sides or [None] * len(corners)

    @cached_property
    def box(self) -> tuple[_Number, _Number, _Number, _Number]:
        xs, ys = zip(*self.corners, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    @cached_property
    def area(self) -> _Number:
        return abs(_twice_area(self.corners))

    @property
    def middle(self) -> _Point:
        xs, ys = zip(*self.corners, strict=True)
        return sum(xs) / len(xs), sum(ys) / len(ys)

    def clipped(self, line: _Line) -> "_Cell | None":
        """What is on the inner side of `line`, if that has an area."""
        heights = [line.at(corner) for corner in self.corners]
        if max(heights) <= 0:
            return None
        if min(heights) >= 0:
            return self
        ring = list(zip(self.corners, heights, self.sides, strict=True))
        kept = []
        for (p, here, side), (q, there, _) in pairwise(ring + ring[:1]):
            if here >= 0:
                kept.append((p, side if here or there >= 0 else line))
            if here * there < 0:
                share = here / (here - there)
                crossing = p[0] + share * (q[0] - p[0]), p[1] + share * (q[1] - p[1])
                kept.append((crossing, line if here > 0 else side))
        return _Cell(*zip(*kept, strict=True))


class _Piece(NamedTuple):
    lines: list[_Line]
    cell: _Cell

    def taken_from(self, cell: _Cell) -> list[_Cell]:
        """What is left of `cell` outside this piece."""
        mine, other = self.cell.box, cell.box
        if mine[0] >= other[2] or other[0] >= mine[2] or mine[1] >= other[3] or other[1] >= mine[3]:
            return [cell]
        depths = []
        for line in self.lines:
            depths.append([line.at(corner) for corner in cell.corners])
            if max(depths[-1]) <= 0:
                return [cell]
        # The lines that cut off most go first, which leaves the others less to splinter.
        cutting = sorted(
            (min(heights) / (max(heights) - min(heights)), index)
            for index, heights in enumerate(depths)
            if min(heights) < 0
        )
        outside, rest = [], cell
        for line in (self.lines[index] for _, index in cutting):
            outside.append(rest.clipped(line.reversed()))
            if (inside := rest.clipped(line)) is None:
                return [cell]
            rest = inside
        return [part for part in outside if part]


def cover(polygon: Polygon, progress: Progress = silent) -> list[Convex]:
    """Closed convex pieces whose union is exactly the polygon. None of them can be spared."""
    edges = list(_edges(polygon))
    bare = list(_trapezoids(edges, polygon.name))
    if not bare:
        raise InputError(f"{polygon.name}: the holes leave nothing of it")
    low = min(min(cell.box[:2]) for cell in bare) - 1
    high = max(max(cell.box[2:]) for cell in bare) + 1
    frame = _Cell([(low, low), (high, low), (high, high), (low, high)])
    pieces: list[_Piece] = []
    while bare:
        progress(f"Covering {polygon.name}: {len(pieces):,} pieces, {len(bare):,} gaps left")
        pieces.append(piece := _around(max(bare, key=lambda cell: cell.area).middle, edges, frame))
        bare = [rest for cell in bare for rest in piece.taken_from(cell)]
    for piece in sorted(pieces, key=lambda piece: piece.cell.area):
        progress(f"Dropping the pieces that others cover: {len(pieces):,} left")
        others = [other for other in pieces if other is not piece]
        pieces = others if _is_covered(piece.cell, others) else pieces
    return [Convex(tuple(map(_half_space, piece.lines)), polygon.name) for piece in pieces]


def _is_covered(cell: _Cell, pieces: Sequence[_Piece]) -> bool:
    bare = [cell]
    while bare:
        middle = (cell := bare.pop()).middle
        holder = next((p for p in pieces if all(line.at(middle) >= 0 for line in p.lines)), None)
        if holder is None:
            return False
        bare += holder.taken_from(cell)
    return True


def _exact(number: Fraction) -> _Number:
    return fmpq(*number.as_integer_ratio())


def _half_space(line: _Line) -> HalfSpace:
    return HalfSpace(tuple(Fraction(int(number.p), int(number.q)) for number in line))


def _around(point: _Point, edges: Sequence[_Edge], frame: _Cell) -> _Piece:
    """Cut `frame` down by each edge that faces `point` and is still in it, the nearest first."""
    facing = [edge for edge in edges if edge.line.at(point) > 0]
    lines: list[_Line] = []
    cell = frame
    for edge in sorted(facing, key=lambda edge: _distance(point, edge)):
        if _passes_through(edge, lines):
            cell = cell.clipped(edge.line) or cell
            lines = list(filter(None, cell.sides))
    return _Piece(lines, cell)


def _passes_through(edge: _Edge, lines: Sequence[_Line]) -> bool:
    """Whether some of the edge is strictly on the inner side of all the lines."""
    first, last = fmpq(0), fmpq(1)
    for line in lines:
        here, there = line.at(edge.start), line.at(edge.end)
        if here <= 0 and there <= 0:
            return False
        if here < 0:
            first = max(first, here / (here - there))
        elif there < 0:
            last = min(last, here / (here - there))
    return first < last


def _distance(point: _Point, edge: _Edge) -> float:
    """Only an order of trial hangs on it, so floats will do."""
    x, y = float(point[0] - edge.start[0]), float(point[1] - edge.start[1])
    dx, dy = float(edge.line.b), float(-edge.line.a)
    share = min(max((x * dx + y * dy) / (dx * dx + dy * dy or 1), 0), 1)
    return hypot(x - share * dx, y - share * dy)


def _twice_area(corners: Sequence[_Point]) -> _Number:
    return sum(p[0] * q[1] - q[0] * p[1] for p, q in pairwise([*corners, *corners[:1]]))


def _edges(polygon: Polygon) -> Iterator[_Edge]:
    for index, ring in enumerate(polygon.rings):
        corners = [(_exact(x), _exact(y)) for (x, y), _ in edges_of(ring)]
        area = _twice_area(corners)
        if not area:
            raise InputError(
                f"{polygon.name}: {f'hole {index}' if index else 'the outline'} has no area, or "
                "crosses itself; list three or more corners in order around it"
            )
        if (area > 0) == bool(index):
            corners.reverse()
        for p, q in pairwise(corners + corners[:1]):
            yield _Edge(p, q, _Line(p[0] * q[1] - q[0] * p[1], p[1] - q[1], q[0] - p[0]))


def _trapezoids(edges: Sequence[_Edge], name: str) -> Iterator[_Cell]:
    """The polygon, cut at the x of its corners. The same sweep finds out if it is not one."""
    begun: dict[tuple[int, int], _Number] = {}
    stops = sorted({edge.start[0] for edge in edges})
    for left, right in pairwise([*stops, stops[-1] + 1]):
        spanning = sorted(
            (edge.height_at(left), edge.height_at(right), index)
            for index, edge in enumerate(edges)
            if min(edge.start[0], edge.end[0]) <= left < max(edge.start[0], edge.end[0])
        )
        winding, inside = 0, {}
        for (low_left, low_right, low), (high_left, high_right, high) in pairwise(spanning):
            winding += 1 if edges[low].line.b > 0 else -1
            if low_right > high_right:
                raise InputError(
                    f"{name}: the edges {_shown(edges[low])} and {_shown(edges[high])} cross; "
                    "list the corners in order, and keep holes apart and inside the outline"
                )
            if (low_left, low_right) == (high_left, high_right):
                continue
            if winding not in (0, 1):
                raise InputError(
                    f"{name}: beside the edge {_shown(edges[low])}, the outline crosses itself, "
                    "or a hole lies outside it or in another; give separate areas as polygons of "
                    "their own"
                )
            if winding:
                inside[low, high] = begun.pop((low, high), left)
        for (low, high), start in begun.items():
            sides = ((start, low), (left, low), (left, high), (start, high))
            yield _Cell(list(dict.fromkeys((x, edges[index].height_at(x)) for x, index in sides)))
        begun = inside


def _shown(edge: _Edge) -> str:
    return " to ".join(f"({float(x):.10g}, {float(y):.10g})" for x, y in (edge.start, edge.end))
