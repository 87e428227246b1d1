"""`Fleet`: many agents on the cells of a grid."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmove._base import checks, state
from fastmove._base._lock import Lock
from fastmove._base.snapshots import Restorable
from fastmove._base.types import BoolArray, CellsLike, IntArray
from fastmove._base.views import read_only
from fastmove.fleet import migrations, saving
from fastmove.fleet._map_reader import graph_of
from fastmove.fleet.plan import Plan
from fastmove.fleet.plans.planning import NO_CELL, Planner, Progress
from fastmove.fleet.turns._turns import FleetStore
from fastmove.paths.fields.flow_field import FlowField
from fastmove.paths.grid import Grid
from fastmove.paths.map._cells import CellList, checked_cells

Ids: TypeAlias = NDArray[np.int64]

MAX_CAPACITY = 2**22
_MAX_WORK = 2**62
_FEW_VALUES = 64  # up to this many, a set finds repeats faster than numpy's sort


class Fleet(Restorable):
    """Up to `capacity` agents that each move a cell a turn, and never collide.

    No two share a cell, swap cells, or cross on diagonals. Every move or wait takes one turn.
    An agent's id is its row in the views, which are read-only and never move. An id is stable while
    its agent lives, and may be given to a new agent afterwards. `len` counts the agents.

    Args:
        grid: The map to move on. Later edits to it take effect at the next `step`.
        capacity: The most agents that the fleet can hold, from 1 to 2**22.
        seed: For the choices among equal moves, from 0 to 2**64 - 1.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If `capacity` or `seed` is out of range.

    Example:
        >>> fleet = fm.Fleet(fm.Grid(np.ones((2, 3), dtype=bool)), capacity=2)
        >>> fleet.send(fleet.add([(0, 0), (2, 0)]), [(2, 0), (0, 0)])
        >>> while not fleet.arrived.all():
        ...     fleet.step()
        >>> fleet.cells.tolist()
        [[2, 0], [0, 0]]
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_grid", "_seed", "_store", "_lock"})
    _MIGRATIONS = migrations.fleet_from_1, migrations.fleet_from_2

    def __init__(self, grid: Grid, capacity: int, *, seed: int = 0) -> None:
        checks.instance("grid", grid, Grid)
        capacity = checks.integer("capacity", capacity, 1, MAX_CAPACITY)
        seed = checks.integer("seed", seed, 0, 2**64 - 1)
        self._store = FleetStore(grid._nav_map, capacity, seed)
        self._grid, self._seed, self._lock = grid, seed, Lock()

    @property
    def grid(self) -> Grid:
        """The grid that the agents move on."""
        return self._grid

    @property
    def capacity(self) -> int:
        """The most agents that the fleet can hold, and the number of rows in each view."""
        return len(self._store.arrays["active"])

    @property
    def cells(self) -> IntArray:
        """Each agent's (x, y), as a view of shape (capacity, 2); (-1, -1) in a row with none."""
        return read_only(self._store.arrays["cells"])

    @property
    def active(self) -> BoolArray:
        """Which rows hold an agent, as a view."""
        return read_only(self._store.arrays["active"])

    @property
    def arrived(self) -> BoolArray:
        """Which agents are on their goals, or where their flow fields end, as a view."""
        return read_only(self._store.arrays["arrived"])

    @property
    def held(self) -> BoolArray:
        """Which agents hold their cells, as a view."""
        return read_only(self._store.arrays["held"])

    @property
    def goals(self) -> IntArray:
        """Each agent's goal as (x, y), in a new array; (-1, -1) if it has none, or a flow field."""
        return self._store.goal_cells()

    @property
    def following(self) -> bool:
        """Whether it has turns of a plan still to play. An edit ends that at the next `step`."""
        return self._store.plan is not None

    def __len__(self) -> int:
        return self._store.count

    def add(self, cells: CellsLike) -> Ids:
        """Add one agent or many. They have no goals.

        Args:
            cells: One (x, y), or several.

        Returns:
            The new agents' ids, in the order of `cells`.

        Raises:
            TypeError: If a cell is not two integers.
            IndexError: If a cell is outside the grid.
            ValueError: If a cell is a wall, is taken or is repeated, or the agents would exceed
                `capacity`.
        """
        store = self._store
        listed = _checked_cells(store, "cells", cells)
        if (repeat := _find_repeat(listed.array.view(np.int64).ravel())) is not None:
            cell = tuple(listed.array[repeat[0]].tolist())
            raise ValueError(f"cells has {cell} more than once, and two agents cannot share a cell")
        with self._lock:
            ids = (~store.arrays["active"]).nonzero()[0][: len(listed.array)].astype(np.int64)
            if len(ids) < len(listed.array):
                raise ValueError(
                    f"the fleet has room for {len(ids)} more, not {len(listed.array)}: its "
                    f"capacity is {self.capacity}"
                )
            store.add(ids, listed)
        return ids

    def remove(self, ids: ArrayLike) -> None:
        """Remove agents, and free their ids for reuse.

        Args:
            ids: One id, several, or a boolean for each row.

        Raises:
            TypeError: If `ids` is of the wrong type.
            IndexError: If an id is negative, or not below `capacity`.
            ValueError: If an id has no agent.
        """
        store = self._store
        rows = _checked_ids(store, ids)
        with self._lock:
            store.remove(_living(store, rows))

    def send(self, ids: ArrayLike, goals: CellsLike | FlowField) -> None:
        """Give agents their goals. Repeating an order changes nothing.

        A new flow field that was made with the same arguments counts as the same order.

        Args:
            ids: One id, several, or a boolean for each row.
            goals: One (x, y) for all, or one each. Or a flow field of the fleet's grid to descend,
                as for chasing or fleeing, which the fleet refreshes after any edit.

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If an id or a cell is out of range.
            ValueError: If an id has no agent or has two goals, the goals do not match the ids, or
                the field is outward or another grid's.
        """
        store = self._store
        rows = _checked_ids(store, ids)
        if isinstance(goals, FlowField):
            if goals._grid._nav_map is not store.nav_map:
                raise ValueError("goals is a flow field of another grid than the fleet's")
            if goals.outward:
                raise ValueError(
                    "goals is an outward flow field, whose ways start at its goals: to send agents "
                    "to them, make the field without outward=True"
                )
            with self._lock:
                return store.send_down(_living(store, rows), goals)
        listed = _checked_cells(store, "goals", goals)
        cells = listed.array
        with self._lock:
            living = _living(store, rows)
            if len(cells) not in (1, len(living)):
                noun = "id" if len(living) == 1 else "ids"
                raise ValueError(
                    f"goals has {len(cells)} cells for {len(living)} {noun}: give one, or one each"
                )
            if len(cells) > 1 and (repeat := _find_repeat(living)) is not None:
                raise ValueError(f"ids has {living[repeat[0]]} more than once")
            store.send(living, listed)

    def stop(self, ids: ArrayLike) -> None:
        """Cancel some agents' goals, or their `hold`. They stand, but step aside when pushed.

        Args:
            ids: One id, several, or a boolean for each row.

        Raises:
            TypeError: If `ids` is of the wrong type.
            IndexError: If an id is negative, or not below `capacity`.
            ValueError: If an id has no agent.
        """
        store = self._store
        rows = _checked_ids(store, ids)
        with self._lock:
            store.cancel(_living(store, rows), False)

    def hold(self, ids: ArrayLike) -> None:
        """Cancel some agents' goals, and have them stand until their next order. Others go round.

        Args:
            ids: One id, several, or a boolean for each row.

        Raises:
            TypeError: If `ids` is of the wrong type.
            IndexError: If an id is negative, or not below `capacity`.
            ValueError: If an id has no agent.
        """
        store = self._store
        rows = _checked_ids(store, ids)
        with self._lock:
            store.cancel(_living(store, rows), True)

    def step(self, *, blocked: CellsLike = ()) -> None:
        """Move every agent one turn, by the plan that it follows or else towards its goal.

        Without a plan nobody collides, but in a crowd or a narrow corridor some may never arrive.

        Args:
            blocked: Cells that nobody may enter in this turn, such as the player's.

        Raises:
            TypeError: If a cell is not two integers.
            IndexError: If a cell is outside the grid.
        """
        store = self._store
        listed = _checked_cells(store, "blocked", blocked)
        with self._lock:
            store.step(listed)

    def plan(
        self, *, max_work: int | None = None, refine: int = 0, progress: Progress | None = None
    ) -> Plan:
        """Find whole trips that take every agent to its goal. The fleet does not change.

        Work is counted and never timed, so the result is the same on every machine. A plan counts
        turns, so it ignores the grid's `step_size`.

        Args:
            max_work: When to give up. A unit is one cell's distance to a goal, or one agent's move
                in one turn. None is a bound from the size of the problem.
            refine: The work to spend on shortening the trips. Try some millions.
            progress: Called now and then with the stage, "distances", "search" or "refine", and how
                much of it is done, from 0 to 1.

        Returns:
            The plan, whose `status` says whether it was found.

        Raises:
            TypeError: If an argument is of the wrong type.
            ValueError: If a number is negative, two agents share a goal, one follows a flow field,
                or the grid has costs.
        """
        if max_work is not None:
            max_work = checks.integer("max_work", max_work, 0, _MAX_WORK)
        refine = checks.integer("refine", refine, 0, _MAX_WORK)
        if progress is not None and not callable(progress):
            raise TypeError(f"progress must be a function, not {checks.show(progress)}")
        store = self._store
        with self._lock:
            graph = graph_of(store.nav_map, counts_turns=True)
            _check_plannable(store, graph.costs is not None)
            planner = Planner(graph, store.arrays, self._seed, progress or (lambda *_: None))
        return planner.plan(max_work, refine)

    def follow(self, plan: Plan) -> None:
        """Have `step` play a plan.

        It is dropped at an edit to the grid, at any new order, `add` or `remove`, and when
        `blocked` stops one of its moves. The agents then make for their goals turn by turn.

        Args:
            plan: A plan that starts from the agents' present cells.

        Raises:
            TypeError: If `plan` is not a `Plan`.
            ValueError: If it was not found, starts or ends elsewhere than the agents and their
                goals, or has a move that is now impossible; or if an agent follows a flow field.
        """
        if not checks.instance("plan", plan, Plan).found:
            raise ValueError(f"a plan whose status is {plan.status.name} cannot be followed")
        store = self._store
        with self._lock:
            if not np.array_equal(plan.cells[:1], store.arrays["cells"][None]):
                raise ValueError("the plan does not start from the agents' present cells")
            goals = self.goals
            if len(missed := np.flatnonzero((goals != plan.cells[-1]).any(1) & (goals[:, 0] >= 0))):
                raise ValueError(f"agent {missed[0]} has been given another goal since the plan")
            _check_no_fields(store)
            store.follow(plan)

    def __repr__(self) -> str:
        return f"<Fleet of {len(self)} agents, {np.count_nonzero(self.arrived)} arrived>"

    def _dependencies(self) -> Iterable[Restorable]:
        sources = self._store.guides.sources
        return self._grid, *(each for each in sources if isinstance(each, FlowField))

    def _capture(self) -> Any:
        store = self._store
        with self._lock:
            return store, saving.capture(store)

    def _restore(self, captured: Any) -> None:
        with self._lock:
            saving.restore(*captured)

    def _fields(self) -> state.State:
        with self._lock:
            settings = {"grid": self._grid, "capacity": self.capacity, "seed": self._seed}
            return settings | saving.save(self._store)

    def _load(self, fields: state.State) -> None:
        Fleet.__init__(self, fields["grid"], fields["capacity"], seed=fields["seed"])
        saving.load(self._store, fields)


def _checked_cells(store: FleetStore, name: str, cells: Any) -> CellList:
    return checked_cells(name, cells, store.nav_map.width, store.nav_map.height)


def _checked_ids(store: FleetStore, ids: ArrayLike) -> Ids:
    """Call this before taking the lock: reading `ids` may run code that uses the fleet."""
    return checks.indices("ids", ids, len(store.arrays["active"]))


def _living(store: FleetStore, rows: Ids) -> Ids:
    store.check_living(rows)
    return rows


def _find_repeat(values: NDArray[Any]) -> NDArray[np.intp] | None:
    """Two places that hold the same value, if there are any."""
    if len(values) <= _FEW_VALUES and len(set(values.tolist())) == len(values):
        return None
    order = values.argsort(kind="stable")
    (same,) = (values[order[1:]] == values[order[:-1]]).nonzero()
    return order[same[0] : same[0] + 2] if same.size else None


def _check_plannable(store: FleetStore, has_costs: bool) -> None:
    if has_costs:
        raise ValueError("a plan counts turns, and this grid has costs; `step` can use them")
    _check_no_fields(store)
    goals = store.arrays["goals"]
    sent = np.flatnonzero(goals != NO_CELL)
    if (repeat := _find_repeat(goals[sent])) is not None:
        first, second = sent[repeat].tolist()
        y, x = divmod(int(goals[first]), store.nav_map.width)
        raise ValueError(
            f"agents {first} and {second} share the goal {x, y}, and a plan needs one each"
        )


def _check_no_fields(store: FleetStore) -> None:
    for id in np.flatnonzero(store.arrays["active"] & (store.arrays["goals"] == NO_CELL)).tolist():
        if store.guides.sources[id] is not None:
            raise ValueError(
                f"agent {id} follows a flow field, and a plan needs a cell as its goal"
            )
