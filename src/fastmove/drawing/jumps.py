"""The overlay of a jump map's floors and moves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from fastmove._base.types import FloatArray, Rect
from fastmove.characters.navigation.jump_map import JumpMap, JumpRoute
from fastmove.drawing.placing import Placement
from fastmove.paths.picture import Canvas, Color

_END_RADIUS, _ARROW_LENGTH = 3.5, 9  # pixels


def jump_extents(things: Iterable[object]) -> Iterator[Rect]:
    """A rect round each route and move that is drawn, since a jump may leave its world's rect."""
    for thing in things:
        if isinstance(thing, JumpMap):
            yield from map(_rect_round, _chosen_moves(thing))
        elif isinstance(thing, JumpRoute) and thing:
            yield _rect_round(thing.points)


def _rect_round(points: FloatArray) -> Rect:
    (left, top), (width, height) = points.min(axis=0).tolist(), np.ptp(points, axis=0).tolist()
    return left, top, width, height


def draw_floors_and_moves(
    canvas: Canvas, placement: Placement, jumps: JumpMap, color: Color
) -> None:
    for spots in jumps.floors:
        points = placement.points(spots).tolist()
        canvas.line([points[0], *points], color)
        for end in points[0], points[-1]:  # a floor may be a single spot
            canvas.ellipse(end, (_END_RADIUS / canvas.zoom,) * 2, color)
    for feet in _chosen_moves(jumps):
        _draw_arrow(canvas, placement.points(feet), color)


def _chosen_moves(jumps: JumpMap) -> Iterator[FloatArray]:
    """The feet along enough moves to show what leads where. All of them would hide the level.

    Each is the quickest from one floor to another, unless two quicker ones lead there by a third.
    """
    graph = jumps._current().graph
    moves, floors = graph.table(), graph.survey.table()[1]
    by_cost = np.argsort(moves[:, 2], kind="stable")
    pairs = floors[moves[:, :2]]
    _, firsts = np.unique(pairs[by_cost], axis=0, return_index=True)
    onward, backward = defaultdict[int, set[int]](set), defaultdict[int, set[int]](set)
    for number in by_cost[np.sort(firsts)].tolist():
        start, end = pairs[number].tolist()
        if onward[start].isdisjoint(backward[end]):
            yield graph.trace(number)
        onward[start].add(end)
        backward[end].add(start)


def _draw_arrow(canvas: Canvas, points: FloatArray, color: Color) -> None:
    """The head is half way along, since many moves end together, and on a floor's own line."""
    canvas.line(points.tolist(), color, thin=True)
    steps = np.diff(points, axis=0)
    lengths = np.hypot(*steps.T)
    if lengths.any():
        middle = np.searchsorted(lengths.cumsum(), lengths.sum() / 2)
        head = steps[middle] / lengths[middle] * _ARROW_LENGTH / canvas.zoom
        canvas.arrowhead(points[middle].tolist(), head.tolist(), color)
