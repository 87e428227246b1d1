"""The public face of a crowd."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmove._base import checks, state
from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.types import BoolArray, FloatArray, PointLike, RectLike
from fastmove._base.views import read_only, writable
from fastmove.crowd import saving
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
    stable while its agent lives, and may be given to a newcomer afterwards.
    """

    __module__ = "fastmove"
    _OWN = frozenset(
        {"_grid", "_capacity", "_separation", "_version"}
        | {"_herd", "_traffic", "_orders", "_steering", "_arrays"}
    )

    def __init__(self, grid: Grid, capacity: int, *, separation: bool = True) -> None:
        self._grid = checks.instance("grid", grid, Grid)
        self._capacity = checks.integer("capacity", capacity, 1, MAX_CAPACITY)
        self._separation = checks.flag("separation", separation)
        self._herd = AgentStore(grid._nav_map, grid.origin, grid.cell_size, self._capacity)
        self._traffic = FieldCache(self._herd)
        self._orders = Orders(self._herd, self._traffic)
        self._steering = Updater(self._traffic, self._separation)
        self._arrays = self._herd.arrays
        self._version = grid.version  # of the walls that the agents know

    @property
    def grid(self) -> Grid:
        return self._grid

    @property
    def capacity(self) -> int:
        return self._capacity

    @property
    def positions(self) -> FloatArray:
        return read_only(self._arrays["positions"])

    @property
    def velocities(self) -> FloatArray:
        return read_only(self._arrays["velocities"])

    @property
    def radii(self) -> FloatArray:
        return read_only(self._arrays["radii"])

    @property
    def speeds(self) -> FloatArray:
        return writable(self._arrays["speeds"])

    @speeds.setter
    def speeds(self, value: ArrayLike) -> None:
        self._arrays["speeds"][:] = checks.numbers_for("speeds", value, self._capacity, 0)

    @property
    def active(self) -> BoolArray:
        """Which rows hold an agent."""
        return read_only(self._arrays["active"])

    @property
    def arrived(self) -> BoolArray:
        return read_only(self._arrays["arrived"])

    @property
    def stuck(self) -> BoolArray:
        """Which agents have no way to their goal, or have been held up for seconds."""
        return read_only(self._arrays["stuck"])

    @property
    def remaining(self) -> FloatArray:
        """How far each still has to go; infinite with no way there."""
        return read_only(self._arrays["remaining"])

    def interpolated(self, alpha: float) -> FloatArray:
        """A new array of the positions `alpha` of the way through the last update, for drawing."""
        previous: FloatArray = self._arrays["previous"]
        return previous + (self.positions - previous) * checks.number("alpha", alpha, 0, 1)

    def __len__(self) -> int:
        return int(np.count_nonzero(self._arrays["active"]))

    def add(self, positions: ArrayLike, *, radius: ArrayLike, speed: ArrayLike) -> Ids:
        """Add one agent or many, with one radius and speed for all or one each."""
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
        self._herd.end = max(self._herd.end, int(ids.max(initial=-1)) + 1)
        with self._herd.nav_map.lock:
            self._herd.find_buried(ids)
        return ids

    def remove(self, ids: ArrayLike) -> None:
        living = self._living(ids)
        self._orders.close_ranks(living)
        self._orders.cancel(living)
        self._arrays["active"][living] = self._arrays["velocities"][living] = 0
        self._herd.end = int(np.flatnonzero(self._arrays["active"]).max(initial=-1)) + 1

    def stop(self, ids: ArrayLike) -> None:
        """Cancel some agents' orders. They stand, but can still be pushed."""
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

        A named layout has its slots `spacing` apart (by default 1.5 diameters), and looks along
        `facing`, an angle or a vector (by default, the way that the squad has come).
        """
        living, point = self._living(ids), checks.point("goal", goal)
        if layout is None and (spacing is not None or facing is not None):
            raise ValueError("spacing and facing need a layout")
        with self._herd.nav_map.lock:
            if layout is None:
                self._orders.gather(living, np.array([point]))
            elif living.size:
                self._orders.form_up(living, point, layout, spacing, facing)

    def send_to_any(self, ids: ArrayLike, goals: ArrayLike) -> None:
        """Send each agent to whichever of some points is nearest by its path."""
        living, points = self._living(ids), _points("goals", goals).copy()
        if not len(points):
            raise ValueError("goals is empty; `stop` cancels orders")
        with self._herd.nav_map.lock:
            self._orders.gather(living, points)

    def update(self, dt: float) -> None:
        """Move every agent, in steps of at most half its radius."""
        seconds = checks.number("dt", dt, 0)
        if steps := self._steering.count_steps(seconds):
            with self._herd.nav_map.lock:
                if self._version != self._grid.version:
                    self._herd.find_buried(np.flatnonzero(self._arrays["active"]).astype(np.int64))
                    self._orders.refit_slots()
                    self._version = self._grid.version
                self._steering.update(seconds, steps)

    def near(self, point: PointLike, radius: float) -> Ids:
        """The agents whose centres are within `radius` of a point, closest first."""
        x, y = (self.positions[: self._herd.end] - checks.point("point", point)).T
        squared, reach = x * x + y * y, checks.number("radius", radius, 0, 1e150)
        ids = self._among(squared <= reach * reach)
        return ids[np.argsort(squared[ids], kind="stable")]

    def inside(self, rect: RectLike) -> Ids:
        """The agents whose centres are in a rect."""
        left, top, width, height = checks.rect("rect", rect)
        x, y = self.positions[: self._herd.end].T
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
        with self._herd.nav_map.lock:
            return dict(
                grid=self._grid,
                capacity=self._capacity,
                separation=self._separation,
                version=self._version,
                **saving.save(self._herd, self._traffic),
            )

    def _load(self, fields: state.State) -> None:
        Crowd.__init__(self, fields["grid"], fields["capacity"], separation=fields["separation"])
        self._version = fields["version"]
        with self._herd.nav_map.lock:
            saving.load(self._herd, self._traffic, (self._grid.height, self._grid.width), fields)


def _points(name: str, value: ArrayLike) -> FloatArray:
    """One point, or rows of them."""
    array = checks.array(name, value)
    return checks.rows(name, array[None] if array.shape == (2,) else array, 2, "(x, y)")
