"""`Crowd`: checks its arguments, and hands the work to the rest of this package."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmove._base import checks, state
from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.types import BoolArray, FloatArray, PointLike, RectLike
from fastmove._base.views import read_only, writable
from fastmove.crowd import migrations, saving
from fastmove.crowd._agents import AgentStore
from fastmove.crowd._flow_fields import FieldCache
from fastmove.crowd._update import Updater
from fastmove.crowd.orders import Ids, Orders
from fastmove.paths.grid import Grid

Layout: TypeAlias = Literal["line", "column", "box", "wedge", "ring"] | ArrayLike

MAX_CAPACITY = 2**22
_RADII = 1 / 1024, 64  # the least and the greatest, in cells


class Crowd(state.Saved):
    """Up to `capacity` round agents that walk over a grid, round its walls and each other.

    An agent's id is its row in the views, which never move; only `speeds` is writable. An id is
    stable while its agent lives, and may be given to a new agent afterwards. Positions and
    lengths are in the grid's world units.

    Args:
        grid: The map to walk on. Later edits to it take effect at the next `update`.
        capacity: The most agents that the crowd can hold, from 1 to 2**22.
        separation: Whether agents keep apart. If false, they pass through each other.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If `capacity` is out of range.
    """

    __module__ = "fastmove"
    _OWN = frozenset(
        {"_grid", "_capacity", "_separation", "_version"}
        | {"_agent_store", "_field_cache", "_orders", "_updater", "_arrays"}
    )
    _MIGRATIONS = (migrations.crowd_from_1,)

    def __init__(self, grid: Grid, capacity: int, *, separation: bool = True) -> None:
        self._grid = checks.instance("grid", grid, Grid)
        self._capacity = checks.integer("capacity", capacity, 1, MAX_CAPACITY)
        self._separation = checks.flag("separation", separation)
        self._agent_store = AgentStore(grid._nav_map, grid.origin, grid.cell_size, self._capacity)
        self._field_cache = FieldCache(self._agent_store)
        self._orders = Orders(self._agent_store, self._field_cache)
        self._updater = Updater(self._field_cache, self._separation)
        self._arrays = self._agent_store.arrays
        self._version = grid.version  # of the grid when the agents were last tested against it

    @property
    def grid(self) -> Grid:
        """The grid that the agents walk on."""
        return self._grid

    @property
    def capacity(self) -> int:
        """The most agents that the crowd can hold, and the number of rows in each view."""
        return self._capacity

    @property
    def positions(self) -> FloatArray:
        """The agents' centres, as a read-only view of shape (capacity, 2)."""
        return read_only(self._arrays["positions"])

    @property
    def velocities(self) -> FloatArray:
        """Velocities over the last step, in units a second, as a read-only (capacity, 2) view."""
        return read_only(self._arrays["velocities"])

    @property
    def radii(self) -> FloatArray:
        """Each agent's radius, as a read-only view."""
        return read_only(self._arrays["radii"])

    @property
    def speeds(self) -> FloatArray:
        """Each agent's walking speed in units a second, as a writable view.

        Assign one number for all, or one for each row. A speed must be finite and at least 0, and
        an agent whose speed is 0 cannot be pushed.
        """
        return writable(self._arrays["speeds"])

    @speeds.setter
    def speeds(self, value: ArrayLike) -> None:
        self._arrays["speeds"][:] = checks.numbers_for("speeds", value, self._capacity, 0)

    @property
    def active(self) -> BoolArray:
        """Which rows hold an agent, as a read-only view."""
        return read_only(self._arrays["active"])

    @property
    def arrived(self) -> BoolArray:
        """Which agents have reached their goal or slot, as a read-only view.

        An agent also arrives by joining the group that stands round its goal. One that is pushed
        far away sets out again.
        """
        return read_only(self._arrays["arrived"])

    @property
    def stuck(self) -> BoolArray:
        """Which agents have no path, or have made no progress for seconds, as a read-only view."""
        return read_only(self._arrays["stuck"])

    @property
    def remaining(self) -> FloatArray:
        """The path distance that each agent still has to go, as a read-only view.

        It is 0 for an agent that has arrived or has no goal, and infinite for one with no path.
        """
        return read_only(self._arrays["remaining"])

    def interpolated(self, alpha: float) -> FloatArray:
        """Blend the positions before and after the last update, for drawing.

        Args:
            alpha: How far through the update, from 0 to 1.

        Returns:
            A new array of shape (capacity, 2).

        Raises:
            TypeError: If `alpha` is not a number.
            ValueError: If `alpha` is out of range.
        """
        previous: FloatArray = self._arrays["previous"]
        return previous + (self.positions - previous) * checks.number("alpha", alpha, 0, 1)

    def __len__(self) -> int:
        """The number of agents."""
        return int(np.count_nonzero(self._arrays["active"]))

    def add(self, positions: ArrayLike, *, radius: ArrayLike, speed: ArrayLike) -> Ids:
        """Add one agent or many. They stand until they are sent somewhere.

        Args:
            positions: One (x, y) centre, or rows of them. An agent placed in a wall walks out.
            radius: One radius for all or one each, from 1/1024 of a cell to 64 cells.
            speed: One speed for all or one each, in units a second; at least 0.

        Returns:
            The new agents' ids, in the order of `positions`.

        Raises:
            TypeError: If an argument does not hold numbers.
            ValueError: If a position is outside the grid, a value is out of range or of the wrong
                shape, or the agents would exceed `capacity`.
        """
        points = _points("positions", positions)
        cell_size, size = np.array(self._grid.cell_size), (self._grid.width, self._grid.height)
        least, most = _RADII[0] * cell_size.max(), _RADII[1] * cell_size.min()
        radii = checks.numbers_for("radius", radius, len(points), max(least, 1e-6), most)
        speeds = checks.numbers_for("speed", speed, len(points), 0, MAX_COORDINATE)
        cells = (points - self._grid.origin) / cell_size
        outside = ((cells < 0) | (cells > size)).any(axis=1)
        if outside.any():
            raise ValueError(f"position {points[outside][0].tolist()} is outside the grid")
        ids = np.flatnonzero(~self._arrays["active"])[: len(points)].astype(np.int64)
        if len(ids) < len(points):
            raise ValueError(
                f"a crowd of {len(self)} has no room for {len(points)} more: its capacity is "
                f"{self._capacity}"
            )
        new = {"positions": points, "previous": points, "radii": radii, "speeds": speeds}
        for name, value in new.items():
            self._arrays[name][ids] = value
        self._arrays["active"][ids] = True
        self._agent_store.end = max(self._agent_store.end, int(ids.max(initial=-1)) + 1)
        with self._agent_store.nav_map.lock:
            self._agent_store.refresh_wall_flags(ids)
        return ids

    def remove(self, ids: ArrayLike) -> None:
        """Remove agents, and free their ids for reuse.

        Args:
            ids: One id, several, or a boolean for each row.

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If an id is negative, or not below `capacity`.
            ValueError: If an id has no agent.
        """
        living = self._living(ids)
        self._orders.reopen_gatherings(living)
        self._orders.cancel(living)
        self._arrays["active"][living] = self._arrays["velocities"][living] = 0
        self._agent_store.end = int(np.flatnonzero(self._arrays["active"]).max(initial=-1)) + 1

    def stop(self, ids: ArrayLike) -> None:
        """Cancel some agents' orders. They stand, but can still be pushed.

        Args:
            ids: One id, several, or a boolean for each row.

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If an id is negative, or not below `capacity`.
            ValueError: If an id has no agent.
        """
        self._orders.cancel(self._living(ids))

    def send(
        self,
        ids: ArrayLike,
        goal: PointLike,
        *,
        layout: Layout | None = None,
        spacing: float | None = None,
        facing: float | PointLike | None = None,
    ) -> None:
        """Send agents to gather round a point or, with a `layout`, to take up slots there.

        Args:
            ids: One id, several, or a boolean for each row.
            goal: The (x, y) point. One on a wall or off the map moves to the closest open cell.
            layout: "line", "column", "box", "wedge", "ring", or an (x, y) offset from the goal for
                each agent. Blocked slots move to free points nearby, and agents may swap slots.
            spacing: The distance between a named layout's slots: at least the largest diameter,
                and by default 1.5 times that. For offsets, a factor that scales them.
            facing: The direction of the layout, as radians or a vector. By default a named layout
                faces from the agents towards the goal, and offsets are not rotated.

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If an id is negative, or not below `capacity`.
            ValueError: If an id has no agent, a value is out of range, `layout` is an unknown name
                or has the wrong number of offsets, or `spacing` or `facing` comes without it.
        """
        living, point = self._living(ids), checks.point("goal", goal)
        if layout is None and (spacing is not None or facing is not None):
            raise ValueError("spacing and facing need a layout")
        with self._agent_store.nav_map.lock:
            if layout is None:
                self._orders.send_to_goals(living, np.array([point]))
            elif living.size:
                self._orders.send_in_layout(living, point, layout, spacing, facing)

    def send_to_any(self, ids: ArrayLike, goals: ArrayLike) -> None:
        """Send each agent to whichever of some points is nearest by its path.

        Args:
            ids: One id, several, or a boolean for each row.
            goals: One (x, y) point, or rows of them.

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If an id is negative, or not below `capacity`.
            ValueError: If an id has no agent, or `goals` is empty, out of range or not points.
        """
        living, points = self._living(ids), _points("goals", goals).copy()
        if not len(points):
            raise ValueError("goals is empty; `stop` cancels orders")
        with self._agent_store.nav_map.lock:
            self._orders.send_to_goals(living, points)

    def update(self, dt: float) -> None:
        """Move every agent, in steps of at most half its radius.

        Args:
            dt: The seconds that have passed; at least 0.

        Raises:
            TypeError: If `dt` is not a number.
            ValueError: If `dt` or an agent's speed is negative or not finite, or `dt` needs more
                than 100,000 steps. Nobody has then moved.
        """
        seconds = checks.number("dt", dt, 0)
        if steps := self._updater.count_steps(seconds):
            with self._agent_store.nav_map.lock:
                if self._version != self._grid.version:
                    self._agent_store.refresh_wall_flags(
                        np.flatnonzero(self._arrays["active"]).astype(np.int64)
                    )
                    self._orders.refit_slots()
                    self._version = self._grid.version
                self._updater.update(seconds, steps)

    def near(self, point: PointLike, radius: float) -> Ids:
        """Find the agents whose centres are within a distance of a point.

        Args:
            point: The (x, y) point.
            radius: The greatest distance, inclusive.

        Returns:
            Their ids, closest first.

        Raises:
            TypeError: If an argument is of the wrong type.
            ValueError: If `point` is not a pair within range, or `radius` is out of range.
        """
        x, y = (self.positions[: self._agent_store.end] - checks.point("point", point)).T
        squared, reach = x * x + y * y, checks.number("radius", radius, 0, 1e150)
        ids = self._among(squared <= reach * reach)
        return ids[np.argsort(squared[ids], kind="stable")]

    def inside(self, rect: RectLike) -> Ids:
        """Find the agents whose centres are in a rect.

        Args:
            rect: (x, y, width, height). Its right and bottom edges are excluded.

        Returns:
            Their ids, in increasing order.

        Raises:
            TypeError: If `rect` is not a sequence of numbers.
            ValueError: If `rect` is not four numbers within range, or has a negative size.
        """
        left, top, width, height = checks.rect("rect", rect)
        x, y = self.positions[: self._agent_store.end].T
        return self._among((left <= x) & (x < left + width) & (top <= y) & (y < top + height))

    def _among(self, chosen: NDArray[Any]) -> Ids:
        return np.flatnonzero(chosen & self._arrays["active"][: len(chosen)]).astype(np.int64)

    def _living(self, ids: ArrayLike) -> Ids:
        rows = np.unique(checks.indices("ids", ids, self._capacity))
        if not self._arrays["active"][rows].all():
            raise ValueError(f"there is no agent with id {rows[~self._arrays['active'][rows]][0]}")
        return rows

    def __repr__(self) -> str:
        return f"<Crowd of {len(self)}, with room for {self._capacity}>"

    def _fields(self) -> state.State:
        with self._agent_store.nav_map.lock:
            return dict(
                grid=self._grid,
                capacity=self._capacity,
                separation=self._separation,
                version=self._version,
                **saving.save(self._agent_store, self._field_cache),
            )

    def _load(self, fields: state.State) -> None:
        Crowd.__init__(self, fields["grid"], fields["capacity"], separation=fields["separation"])
        self._version = fields["version"]
        with self._agent_store.nav_map.lock:
            saving.load(
                self._agent_store, self._field_cache, (self._grid.height, self._grid.width), fields
            )


def _points(name: str, value: ArrayLike) -> FloatArray:
    """One point, or rows of them."""
    array = checks.array(name, value)
    return checks.rows(name, array[None] if array.shape == (2,) else array, 2, "(x, y)")
