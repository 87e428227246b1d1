"""The result of `Grid.flow_field`."""

import math
import weakref
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from fastmove._base import checks, state
from fastmove._base.limits import MAX_SIDE
from fastmove._base.snapshots import NO_VERSION, Restorable
from fastmove._base.types import Cell, CellLike, FloatArray, IntArray
from fastmove._base.views import read_only
from fastmove.paths import inputs
from fastmove.paths._navmap import NavMap
from fastmove.paths._path import Path, path_through, trace_directions
from fastmove.paths.fields._flow_field import FieldFlood
from fastmove.paths.fields._goal_index import label_by_goal
from fastmove.paths.history import migrations
from fastmove.paths.map._cells import CellList, checked_cell, checked_cells


class Question(NamedTuple):
    """What a field was asked for, checked."""

    goals: CellList
    values: FloatArray | None
    blocked: CellList
    agent_size: int
    outward: bool


class FieldGrid(Protocol):
    """A Grid, as its fields see it."""

    _nav_map: NavMap


class _CapturedArrays:
    """A field's arrays as snapshots took them. They are copied only before they are overwritten."""

    def __init__(self, *arrays: NDArray[Any]) -> None:
        self.arrays = arrays
        self.copies: list[NDArray[Any]] = []

    def preserve(self) -> None:
        self.copies = self.copies or [array.copy() for array in self.arrays]

    def put_back(self) -> None:
        for array, copy in zip(self.arrays, self.copies, strict=True):
            array[...] = copy


class FlowField(Restorable):
    """The way between every cell and the cheapest of some goals, as the grid was when asked.

    Get one from `Grid.flow_field`.

    Example:
        >>> grid = fm.Grid(np.ones((3, 5), dtype=bool))
        >>> field = grid.flow_field([(0, 1), (4, 1)])
        >>> field.next_cell((3, 1)), field.distance_at((3, 1))
        ((4, 1), 1.0)
    """

    __module__ = "fastmove"
    _OWN = frozenset(
        {"_grid", "_question", "_version", "_hops", "_flood", "_captured"}
        | {"_distance", "_direction", "_goal_index"}
    )
    _MIGRATIONS = (migrations.flow_field_from_1, migrations.flow_field_from_2)
    _flood: FieldFlood | None
    _distance: FloatArray
    _direction: NDArray[Any]
    _hops: frozenset[int]  # the indices of the cells whose directions are links
    _goal_index: IntArray | None = None  # until it is asked for
    _captured: weakref.ref[_CapturedArrays] | None = None  # if a snapshot shares the arrays

    def __init__(self, grid: FieldGrid, question: Question) -> None:
        self._before_writing()
        self._grid, self._flood, self._goal_index = grid, None, None
        self._question: Question | None = question
        self._distance, self._direction = np.empty(0), np.empty(0, np.int8)
        self._update(question)

    def _update(self, question: Question) -> None:
        nav_map = self._grid._nav_map
        if self._distance.size and self._distance.shape != (nav_map.height, nav_map.width):
            raise ValueError("this flow field does not match its grid")
        self._before_writing()
        if not self._distance.size:
            self._distance = np.empty((nav_map.height, nav_map.width))
            self._direction = np.empty((*self._distance.shape, 2), dtype=np.int8)
        if self._flood is None or self._flood.nav_map is not nav_map:
            self._flood = FieldFlood(nav_map, *question, self._distance, self._direction)
        self._version = self._flood.update()
        self._direction, self._hops = self._flood.direction, frozenset(self._flood.hops)
        self._update_goal_index()

    def _update_goal_index(self) -> None:
        if self._goal_index is not None:
            self._label_by_goal(self._goal_index)

    def _label_by_goal(self, goal_index: IntArray) -> IntArray:
        goals, values, *_ = self._require_question("has no goal_index")
        label_by_goal(self._distance, self._direction, goals, values, goal_index)
        return goal_index

    def _require_question(self, consequence: str) -> Question:
        if self._question is None:
            raise ValueError(
                "this FlowField was saved by fastmove 0.1.0, without its goals, so it "
                f"{consequence}: make a new one with grid.flow_field"
            )
        return self._question

    def _before_writing(self) -> None:
        """Give any snapshot that shares the arrays its own copy of them."""
        if self._captured and (contents := self._captured()):
            contents.preserve()
        self._captured = None

    @property
    def distance(self) -> FloatArray:
        """The cost to a goal, indexed [y, x]; infinite on walls and where cut off. Read-only.

        In an outward field it is the cost from a goal. It is rounded as searches round costs.
        """
        return read_only(self._distance)

    @property
    def direction(self) -> NDArray[np.int8 | np.int16]:
        """The (dx, dy) to step by, indexed [y, x]; (0, 0) at a goal or with no way. Read-only.

        It is int8, or int16 on a grid with links.
        """
        return read_only(self._direction)

    @property
    def goal_index(self) -> IntArray:
        """Which goal each cell's directions lead to, indexed [y, x]; -1 for none. Read-only.

        Goals count in the order given, or row by row for a mask. It is worked out on first use,
        and from then on by every `refresh`. A field saved by release 0.1.0 has none.
        """
        if self._goal_index is None:
            self._goal_index = self._label_by_goal(np.empty(self._distance.shape, np.int32))
        return read_only(self._goal_index)

    @property
    def outward(self) -> bool:
        """Whether its ways start at the goals."""
        return self._question is not None and self._question.outward

    @property
    def stale(self) -> bool:
        """Whether the grid has been edited since the field was made or refreshed."""
        return self._grid._nav_map.version != self._version

    def refresh(self) -> None:
        """Bring a stale field up to date, in place, at the cost of what has changed.

        A grid's first link needs a new `direction` array.

        Raises:
            ValueError: The field was saved by release 0.1.0, which did not keep its goals.
        """
        question = self._require_question("cannot be refreshed")
        if self.stale:
            self._update(question)

    def distance_at(self, cell: CellLike) -> float:
        """Look up one cell.

        Args:
            cell: Its (x, y).

        Returns:
            Its `distance`, which is infinite where there is no way.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers.
        """
        x, y = self._checked_cell(cell)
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
        x, y = self._checked_cell(cell)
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
            ValueError: The field is outward.
        """
        if self.outward:
            raise ValueError("the ways of an outward field start at its goals: use path_to")
        return self._path(cell)

    def path_to(self, cell: CellLike) -> Path:
        """Find the way from a goal of an outward field.

        Args:
            cell: Where the path ends.

        Returns:
            The path, which is empty where there is no way from a goal.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers.
            ValueError: The field is not outward.
        """
        if not self.outward:
            raise ValueError("path_to needs a field made with outward=True: use path_from")
        return self._path(cell)

    def _path(self, cell: CellLike) -> Path:
        cell = self._checked_cell(cell)
        cost = self.distance_at(cell)
        if cost == math.inf:
            return Path()
        indices = trace_directions(self._direction, cell)
        hops = {number + 1 for number, index in enumerate(indices) if index in self._hops}
        cost -= self._distance.item(indices[-1])
        if self.outward:
            indices, hops = indices[::-1], {len(indices) - number for number in hops}
        return path_through(indices, self._distance.shape[1], cost, hops)

    def _checked_cell(self, cell: CellLike) -> Cell:
        height, width = self._distance.shape
        return checked_cell("cell", cell, width, height)

    def __repr__(self) -> str:
        height, width = self._distance.shape
        return f"<FlowField {width}x{height}{', stale' if self.stale else ''}>"

    def _fields(self) -> state.State:
        return {
            "grid": self._grid,
            "question": self._question and _packed(self._question),
            "outward": self.outward,
            "hops": sorted(self._hops),
            "version": self._version,
            "distance": state.packed(self._distance),
            "direction": state.packed(self._direction),
        }

    def _load(self, fields: state.State) -> None:
        self._before_writing()
        self._grid, self._version, self._flood = fields["grid"], fields["version"], None
        state.require("FlowField", isinstance(self._grid, Restorable), "it has no grid")
        self._distance = state.unpacked(fields["distance"])
        self._direction, self._hops = state.unpacked(fields["direction"]), frozenset(fields["hops"])
        self._question = fields["question"] and _unpacked(fields, self._distance.shape)
        self._goal_index = None

    def _dependencies(self) -> Iterable[Restorable]:
        return (cast(Restorable, self._grid),)

    def _capture(self) -> Any:
        shared = self._captured and self._captured()
        contents = shared or _CapturedArrays(self._distance, self._direction)
        self._captured = weakref.ref(contents)
        return self._grid, self._question, self._hops, contents, self.stale

    def _restore(self, captured: Any) -> None:
        self._grid, self._question, self._hops, contents, was_stale = captured
        if not (self._captured and self._captured() is contents):
            self._before_writing()
            contents.put_back()
            self._distance, self._direction = contents.arrays
            self._captured, self._flood = weakref.ref(contents), None
            self._update_goal_index()
        self._version = NO_VERSION if was_stale else self._grid._nav_map.version


def checked_question(
    shape: tuple[int, ...], goals: Any, values: Any, blocked: Any, agent_size: Any, outward: Any
) -> Question:
    """Check the arguments of a field over a grid of this (height, width)."""
    if isinstance(goals, Mapping):
        raise TypeError("goals must be cells, not a dict: give each one's number in `values`")
    listed = checked_cells("goals", goals, shape[1], shape[0])
    return Question(
        listed,
        None if values is None else inputs.values_for(listed.array, values, shape),
        checked_cells("blocked", blocked, shape[1], shape[0]),
        checks.integer("agent_size", agent_size, 1, MAX_SIDE),
        checks.flag("outward", outward),
    )


def _packed(question: Question) -> state.State:
    return {
        "goals": state.packed(question.goals.array),
        "values": None if question.values is None else state.packed(question.values),
        "blocked": state.packed(question.blocked.array),
        "agent_size": question.agent_size,
    }


def _unpacked(fields: state.State, shape: tuple[int, ...]) -> Question:
    saved = fields["question"]
    goals, blocked = state.unpacked(saved["goals"]), state.unpacked(saved["blocked"])
    values = saved["values"] and state.unpacked(saved["values"])
    return checked_question(shape, goals, values, blocked, saved["agent_size"], fields["outward"])
