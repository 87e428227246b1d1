"""The result of `Grid.find_route`."""

import math
from collections.abc import Iterator
from typing import overload

import numpy as np

from fastmove._base import checks, state
from fastmove._base.types import FloatArray, Point
from fastmove._base.vectors import distance_between
from fastmove.paths.status import Status

_POINT = np.dtype(("<f8", 2))


class Route:
    """Straight segments in world units, which a box can slide along. Falsy when there are none."""

    __module__ = "fastmove"
    __slots__ = ("_box", "_data", "_length", "_status")

    def __init__(self, status: Status, data: bytes, length: float, box: Point) -> None:
        self._status = status
        self._data = data
        self._length = length if data else math.inf
        self._box = box

    @property
    def status(self) -> Status:
        return self._status

    @property
    def found(self) -> bool:
        """Whether the route ends at the goal."""
        return self._status is Status.FOUND

    @property
    def points(self) -> FloatArray:
        """The start, each bend and the end: (n, 2) float64, read-only."""
        return np.frombuffer(self._data, _POINT)

    @property
    def length(self) -> float:
        """In world units; infinite when there is no route."""
        return self._length

    @property
    def box(self) -> Point:
        """The size of the box that it was found for."""
        return self._box

    def __len__(self) -> int:
        return len(self._data) // _POINT.itemsize

    @overload
    def __getitem__(self, index: int) -> Point: ...
    @overload
    def __getitem__(self, index: slice) -> list[Point]: ...
    def __getitem__(self, index: int | slice) -> Point | list[Point]:
        if isinstance(index, slice):
            return [(x, y) for x, y in self.points[index].tolist()]
        points, index = self.points, checks.integer("a route's index", index)
        if not -len(points) <= index < len(points):
            raise IndexError(f"index {index} is outside a route of {len(points)} points")
        return tuple(points[index].tolist())

    def __iter__(self) -> Iterator[Point]:
        return ((x, y) for x, y in self.points.tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Route) and self.__getstate__() == other.__getstate__()

    def __hash__(self) -> int:
        return hash(self._data)

    def __repr__(self) -> str:
        return f"<Route {self._status.name}: {len(self)} points, length {self._length:g}>"

    def __getstate__(self) -> state.State:
        return state.stamped(
            status=self._status.value, points=list(self), length=self._length, box=self._box
        )

    def __setstate__(self, saved: state.State) -> None:
        fields = state.opened("Route", saved)
        data = np.array(fields["points"], dtype="<f8").tobytes()
        Route.__init__(self, Status(fields["status"]), data, fields["length"], fields["box"])


def straight_route(start: Point, goal: Point, box: Point) -> Route:
    """The route where there are no walls."""
    data = np.array([start, goal], dtype="<f8").tobytes()
    return Route(Status.FOUND, data, distance_between(start, goal), box)
