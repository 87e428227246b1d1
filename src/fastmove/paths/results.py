"""The results of `Grid.find_route`, `Grid.reachable` and `Grid.flow_field`."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Protocol, overload

import numpy as np
from numpy.typing import NDArray

from fastmove._base import checks, state
from fastmove._base.geometry import distance_between
from fastmove._base.limits import MAX_SIDE
from fastmove._base.types import Cell, CellLike, CellsLike, FloatArray, IntArray, Point
from fastmove._base.views import read_only
from fastmove.paths import migrations
from fastmove.paths._flow_field import FieldFlood
from fastmove.paths._navmap import NavMap
from fastmove.paths._path import Path, path_through, trace_directions
from fastmove.paths.map._cells import checked_cell, checked_cells, whole_pair
from fastmove.paths.status import Status

_POINT = np.dtype(("<f8", 2))


class Route(state.Saved):
    """Straight segments in world units, which a box can slide along. Falsy when there are none."""

    __module__ = "fastmove"
    __slots__ = ("_box", "_data", "_length", "_status")
    _OWN = frozenset(__slots__)

    def __init__(self, status: Status, data: bytes, length: float, box: Point) -> None:
        self._status = status
        self._data = data
        self._length = length if data else math.inf
        self._box = box

    @property
    def status(self) -> Status:
        """How the search ended."""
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
        return isinstance(other, Route) and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash(self._data)

    def __repr__(self) -> str:
        return f"<Route {self._status.name}: {len(self)} points, length {self._length:g}>"

    def _fields(self) -> state.State:
        return {
            "status": self._status.value,
            "points": list(self),
            "length": self._length,
            "box": self._box,
        }

    def _load(self, fields: state.State) -> None:
        data = np.array(fields["points"], dtype="<f8").tobytes()
        Route.__init__(self, Status(fields["status"]), data, fields["length"], fields["box"])


def straight_route(start: Point, goal: Point, box: Point) -> Route:
    """The route where there are no walls."""
    data = np.array([start, goal], dtype="<f8").tobytes()
    return Route(Status.FOUND, data, distance_between(start, goal), box)


class Area(state.Saved):
    """The cells within a budget of a start, cheapest first, as the grid was when asked."""

    __module__ = "fastmove"
    _OWN = frozenset({"_size", "_cells", "_costs", "_parents", "_rows"})

    def __init__(
        self, size: tuple[int, int], cells: IntArray, costs: FloatArray, parents: IntArray
    ) -> None:
        """`parents` holds the cell before each; the start's is itself."""
        self._size = size
        self._cells, self._costs, self._parents = cells, costs, parents
        cells.flags.writeable = costs.flags.writeable = False

    @property
    def cells(self) -> IntArray:
        """(n, 2) int32, read-only. The start comes first."""
        return self._cells

    @property
    def costs(self) -> FloatArray:
        """The cost of reaching each of `cells`."""
        return self._costs

    @cached_property
    def _rows(self) -> dict[Cell, int]:
        return {cell: row for row, cell in enumerate(self)}

    def __len__(self) -> int:
        return len(self._cells)

    def __iter__(self) -> Iterator[Cell]:
        return ((x, y) for x, y in self._cells.tolist())

    def __contains__(self, cell: CellLike) -> bool:
        return whole_pair("cell", cell) in self._rows

    def cost_to(self, cell: CellLike) -> float:
        """Look up one cell.

        Args:
            cell: Its (x, y).

        Returns:
            The cost of reaching it, which is infinite outside the area.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers.
        """
        row = self._rows.get(checked_cell("cell", cell, *self._size))
        return math.inf if row is None else float(self._costs[row])

    def path_to(self, cell: CellLike) -> Path:
        """Trace the cheapest path from the start.

        Args:
            cell: Where it ends.

        Returns:
            The path, which is empty for a cell outside the area.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers.
        """
        row = self._rows.get(checked_cell("cell", cell, *self._size))
        if row is None:
            return Path()
        rows = [row]
        while rows[-1]:
            x, y = self._parents[rows[-1]].tolist()
            rows.append(self._rows[x, y])
        return path_through(self._cells[rows[::-1]], self._costs[row])

    def __repr__(self) -> str:
        return f"<Area of {len(self)} cells>"

    def _fields(self) -> state.State:
        return {
            "size": self._size,
            "cells": state.packed(self._cells),
            "costs": state.packed(self._costs),
            "parents": state.packed(self._parents),
        }

    def _load(self, fields: state.State) -> None:
        arrays = [state.unpacked(fields[name]) for name in ("cells", "costs", "parents")]
        Area.__init__(self, fields["size"], *arrays)


class Mapped(Protocol):
    """A Grid, as its fields see it."""

    _nav_map: NavMap


class FlowField(state.Saved):
    """The way from every cell to the cheapest of some goals, as the grid was when last asked."""

    __module__ = "fastmove"
    _OWN = frozenset(
        {"_grid", "_goals", "_agent_size", "_version", "_distance", "_direction"}
        | {"_arrays", "_flood"}
    )
    _MIGRATIONS = (migrations.flow_field_from_1,)

    def __init__(self, grid: Mapped, goals: CellsLike, agent_size: int) -> None:
        nav_map = grid._nav_map
        cells = checked_cells("goals", goals, nav_map.width, nav_map.height).array
        agent_size = checks.integer("agent_size", agent_size, 1, MAX_SIDE)
        distance = np.empty((nav_map.height, nav_map.width))
        direction = np.empty((*distance.shape, 2), dtype=np.int8)
        flood = FieldFlood(nav_map, cells, agent_size, distance, direction)
        self._assemble(grid, cells, agent_size, flood.update(), distance, direction)
        self._flood: FieldFlood | None = flood

    def _assemble(
        self,
        grid: Mapped,
        goals: IntArray | None,
        agent_size: int,
        version: int,
        distance: FloatArray,
        direction: NDArray[np.int8],
    ) -> None:
        self._grid, self._goals, self._agent_size, self._version = grid, goals, agent_size, version
        self._arrays = distance, direction
        self._distance, self._direction = read_only(distance), read_only(direction)
        self._flood = None

    @property
    def distance(self) -> FloatArray:
        """The cost to a goal, indexed [y, x]; infinite on walls and where cut off. Read-only."""
        return self._distance

    @property
    def direction(self) -> NDArray[np.int8]:
        """The (dx, dy) to step by, indexed [y, x]; (0, 0) at a goal or with no way. Read-only."""
        return self._direction

    @property
    def stale(self) -> bool:
        """Whether the grid has been edited since the field was made or refreshed."""
        return self._grid._nav_map.version != self._version

    def refresh(self) -> None:
        """Bring a stale field up to date, in place, at the cost of what has changed.

        Raises:
            ValueError: The field was saved by release 0.1.0, which did not keep its goals.
        """
        nav_map = self._grid._nav_map
        if self._goals is None:
            raise ValueError(
                "this FlowField was saved by fastmove 0.1.0, without its goals, so it cannot be "
                "refreshed: make a new one with grid.flow_field"
            )
        if self.stale:
            if self._flood is None or self._flood.nav_map is not nav_map:
                self._flood = FieldFlood(nav_map, self._goals, self._agent_size, *self._arrays)
            self._version = self._flood.update()

    def distance_at(self, cell: CellLike) -> float:
        """Look up one cell.

        Args:
            cell: Its (x, y).

        Returns:
            The cost from it to a goal, which is infinite where there is no way.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers.
        """
        x, y = self._checked(cell)
        return float(self._distance[y, x])

    def next_cell(self, cell: CellLike) -> Cell | None:
        """Take one step towards a goal.

        Args:
            cell: Where the step starts.

        Returns:
            The cell to step to. None at a goal, and where there is no way to one.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers.
        """
        x, y = self._checked(cell)
        dx, dy = self._direction[y, x].tolist()
        return (x + dx, y + dy) if dx or dy else None

    def path_from(self, cell: CellLike) -> Path:
        """Follow the field to a goal.

        Args:
            cell: Where the path starts.

        Returns:
            The path, which is empty where there is no way to a goal.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers.
        """
        cost = self.distance_at(cell)
        if cost == math.inf:
            return Path()
        return path_through(trace_directions(self._direction, self._checked(cell)), cost)

    def _checked(self, cell: CellLike) -> Cell:
        height, width = self._distance.shape
        return checked_cell("cell", cell, width, height)

    def __repr__(self) -> str:
        height, width = self._distance.shape
        return f"<FlowField {width}x{height}{', stale' if self.stale else ''}>"

    def _fields(self) -> state.State:
        return {
            "grid": self._grid,
            "goals": None if self._goals is None else state.packed(self._goals),
            "agent_size": self._agent_size,
            "version": self._version,
            "distance": state.packed(self._distance),
            "direction": state.packed(self._direction),
        }

    def _load(self, fields: state.State) -> None:
        arrays = state.unpacked(fields["distance"]), state.unpacked(fields["direction"])
        goals = fields["goals"] and state.unpacked(fields["goals"])
        self._assemble(fields["grid"], goals, fields["agent_size"], fields["version"], *arrays)
