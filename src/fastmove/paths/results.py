"""The results of `Grid.find_route` and `Grid.reachable`."""

import math
import struct
from collections.abc import Iterator
from functools import cached_property
from typing import overload

import numpy as np

from fastmove._base import checks, state
from fastmove._base.geometry import distance_between
from fastmove._base.limits import check_size
from fastmove._base.types import Cell, CellLike, FloatArray, IntArray, Point
from fastmove.paths._path import Path, path_through
from fastmove.paths.history import migrations
from fastmove.paths.map._cells import checked_cell, whole_pair
from fastmove.paths.status import Status

_POINT, _PAIR = np.dtype(("<f8", 2)), struct.Struct("<2d")  # for arrays, and for tuples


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
            return list(self)[index]
        count, index = len(self), checks.integer("a route's index", index)
        if not -count <= index < count:
            raise IndexError(f"index {index} is outside a route of {count} points")
        return _PAIR.unpack_from(self._data, index % count * _PAIR.size)

    def __iter__(self) -> Iterator[Point]:
        return _PAIR.iter_unpack(self._data)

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
        data = np.array(fields["points"], dtype="<f8").reshape(-1, 2).tobytes()
        Route.__init__(self, Status(fields["status"]), data, fields["length"], fields["box"])


def straight_route(start: Point, goal: Point, box: Point) -> Route:
    """The route where there are no walls."""
    data = np.array([start, goal], dtype="<f8").tobytes()
    return Route(Status.FOUND, data, distance_between(start, goal), box)


class Area(state.Saved):
    """The cells within a budget of a start, cheapest first, as the grid was when asked."""

    __module__ = "fastmove"
    _OWN = frozenset({"_size", "_cells", "_costs", "_parents", "_hops", "_rows"})
    _MIGRATIONS = (migrations.area_from_1,)

    def __init__(
        self,
        size: tuple[int, int],
        cells: IntArray,
        costs: FloatArray,
        parents: IntArray,
        hops: frozenset[int],
    ) -> None:
        """`parents` holds the index, y * width + x, of the cell before each.

        The start's is its own. `hops` holds the rows that are reached from there by a link.
        """
        self._size, self._hops = size, hops
        self._cells, self._costs, self._parents = cells, costs, parents
        cells.flags.writeable = costs.flags.writeable = False

    @property
    def cells(self) -> IntArray:
        """(n, 2) int32, read-only. The start comes first."""
        return self._cells

    @property
    def costs(self) -> FloatArray:
        """The cost of reaching each of `cells`, rounded as searches round it."""
        return self._costs

    @cached_property
    def _rows(self) -> dict[Cell, int]:
        return {cell: row for row, cell in enumerate(self)}

    def __len__(self) -> int:
        return len(self._cells)

    def __iter__(self) -> Iterator[Cell]:
        return zip(*self._cells.T.tolist(), strict=True)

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
        (x, y), width = self._cells[row].tolist(), self._size[0]
        rows, indices = [row], [y * width + x]
        while rows[-1]:
            indices.append(self._parents.item(rows[-1]))
            parent = self._rows.get((indices[-1] % width, indices[-1] // width))
            if parent is None or len(rows) == len(self._cells):
                raise ValueError("this Area is damaged: its steps do not lead back to its start")
            rows.append(parent)
        hops = {number for number, each in enumerate(reversed(rows)) if each in self._hops}
        return path_through(indices[::-1], width, self._costs.item(row), hops)

    def __repr__(self) -> str:
        return f"<Area of {len(self)} cells>"

    def _fields(self) -> state.State:
        return {
            "size": self._size,
            "cells": state.packed(self._cells),
            "costs": state.packed(self._costs),
            "parents": state.packed(np.stack(np.divmod(self._parents, self._size[0])[::-1], 1)),
            "hops": sorted(self._hops),
        }

    def _load(self, fields: state.State) -> None:
        cells, costs, parents = (
            state.unpacked(fields[name]) for name in ("cells", "costs", "parents")
        )
        check_size("the saved Area is damaged: it", *fields["size"])
        parents = parents @ np.array([1, fields["size"][0]], np.int32)
        Area.__init__(self, fields["size"], cells, costs, parents, frozenset(fields["hops"]))
