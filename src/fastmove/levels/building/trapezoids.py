"""Cuts a polygon or polyline into trapezoids with upright sides, by a sweep from left to right."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from fastmove._base.types import Point, Rect
from fastmove.levels.building.outlines import Figure, bounds
from fastmove.levels.errors import LevelError, check_bounds

ROUNDING = 1e-9  # pixels
MAX_PIECES = 500_000  # for one world or grid; a plain rect or ramp is not counted
_SWEEP_COST = 0.1  # of passing an edge in the sweep, in pieces

_Edge: TypeAlias = tuple[Point, Point]  # from left to right


class PieceBudget:
    """Bounds the work on a level's outlines, since a short file can describe a great deal."""

    def __init__(self) -> None:
        self._left: float = MAX_PIECES

    def spend(self, pieces: float) -> None:
        self._left -= pieces
        if self._left < 0:
            raise LevelError(
                f"the chosen outlines pass the limit of {MAX_PIECES:,} pieces here; "
                "simplify them, or choose fewer"
            )


class Trapezoid(NamedTuple):
    """The area between two edges. Of a line, the two are the same, or else `left` is `right`."""

    left: float
    right: float
    tops: Point  # the upper edge's y at each side
    bottoms: Point

    @property
    def rect(self) -> Rect:
        top = min(self.tops)
        return self.left, top, self.right - self.left, max(max(self.bottoms) - top, 0)

    @property
    def is_rect(self) -> bool:
        return self.tops[0] == self.tops[1] and self.bottoms[0] == self.bottoms[1]

    def moved(self, x: float, y: float) -> "Trapezoid":
        left, right, tops, bottoms = self
        return Trapezoid(
            left + x, right + x, (tops[0] + y, tops[1] + y), (bottoms[0] + y, bottoms[1] + y)
        )

    def part(self, left: float, right: float) -> "Trapezoid":
        upper, lower = (
            ((self.left, first), (self.right, last)) for first, last in (self.tops, self.bottoms)
        )
        return _between(upper, lower, left, right)


def trapezoids(figure: Figure, budget: PieceBudget) -> list[Trapezoid]:
    """Exactly the figure. A polygon that crosses itself is filled by the even-odd rule."""
    # A tile's shapes are stretched with the object that shows it, which can take them anywhere.
    check_bounds(rect := bounds(figure.points))
    if figure.curved:
        budget.spend(len(figure.points))
    if figure.closed and rect[2]:
        return list(_sweep(figure.points, budget))
    return [
        Trapezoid(left, right, (first, last), (first, last))
        if left < right
        else Trapezoid(left, right, (first, first), (last, last))
        for (left, first), (right, last) in dict.fromkeys(_edges(figure.points))
    ]


def _edges(points: Sequence[Point]) -> list[_Edge]:
    return [(min(pair), max(pair)) for pair in pairwise(points) if pair[0] != pair[1]]


def _sweep(points: Sequence[Point], budget: PieceBudget) -> Iterator[Trapezoid]:
    """A trapezoid runs on for as long as the same two edges bound it, so ramps stay whole."""
    waiting = sorted(_edges([*points, points[0]]), reverse=True)
    active: list[_Edge] = []
    starts: dict[tuple[_Edge, _Edge], float] = {}  # the left side of each unfinished trapezoid
    xs = sorted({x for x, _ in points})
    for left, right in pairwise(xs):
        while waiting and waiting[-1][0][0] <= left:
            active.append(waiting.pop())
        active = [edge for edge in active if edge[1][0] > left]
        for first, last in pairwise([left, *_crossings(active, left, right, budget), right]):
            budget.spend(_SWEEP_COST * (len(active) - 2))
            active.sort(key=lambda edge: _y_at(edge, first) + _y_at(edge, last))
            pairs = zip(active[::2], active[1::2], strict=True)
            earlier, starts = starts, {pair: starts.get(pair, first) for pair in pairs}
            for pair, start in earlier.items():
                if pair not in starts:
                    yield _between(*pair, start, first)
    for pair, start in starts.items():
        yield _between(*pair, start, xs[-1])


def _crossings(edges: list[_Edge], left: float, right: float, budget: PieceBudget) -> list[float]:
    """Each x at which edges cross. An insertion sort swaps exactly the pairs that do."""
    ends = sorted((_y_at(edge, left), _y_at(edge, right)) for edge in edges)
    found = set()
    for newest in range(1, len(ends)):
        for i in range(newest, 0, -1):
            upper, lower = ends[i - 1], ends[i]
            gap, overshoot = lower[0] - upper[0], upper[1] - lower[1]
            if overshoot <= ROUNDING:
                break
            budget.spend(1)
            found.add(left + (right - left) * gap / (gap + overshoot))
            ends[i - 1], ends[i] = lower, upper
    return sorted(x for x in found if left + ROUNDING < x < right - ROUNDING)


def _between(upper: _Edge, lower: _Edge, left: float, right: float) -> Trapezoid:
    tops = _y_at(upper, left), _y_at(upper, right)
    bottoms = max(_y_at(lower, left), tops[0]), max(_y_at(lower, right), tops[1])
    return Trapezoid(left, right, tops, bottoms)


def _y_at(edge: _Edge, x: float) -> float:
    first, last = edge
    if x == last[0]:
        return last[1]
    return first[1] + (last[1] - first[1]) * (x - first[0]) / (last[0] - first[0])
