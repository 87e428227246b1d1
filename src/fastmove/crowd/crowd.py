"""`Crowd`: the public calls, which hand the work to the rest of this package."""

import copy
import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmove._base import checks, state
from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.snapshots import Restorable
from fastmove._base.types import BoolArray, FloatArray, PointLike, RectLike
from fastmove._base.views import read_only, writable
from fastmove.collision.shapes import checked_bits
from fastmove.collision.world import World
from fastmove.crowd import arguments, migrations, saving
from fastmove.crowd._agents import AgentStore, is_increasing
from fastmove.crowd._nearest import find_inside, find_near, find_nearest
from fastmove.crowd._solids import Solids
from fastmove.crowd.planning import layouts
from fastmove.crowd.planning._groups import GroupTable
from fastmove.crowd.planning._planner import Planner
from fastmove.crowd.planning.orders import Ids, Orders
from fastmove.crowd.steering._agent_movers import AgentMovers
from fastmove.crowd.steering._update import Updater
from fastmove.paths.grid import Grid
from fastmove.paths.history._snapshots import MapSnapshot

Layout: TypeAlias = Literal["line", "column", "box", "wedge", "ring"] | ArrayLike

MAX_CAPACITY = 2**22
_MAX_KNOCK_SECONDS = 1e12
_OPTIONS = "separation", "pass_after", "world", "collision_layer", "links", "costs_slow"


class Crowd(Restorable):
    """Up to `capacity` round agents that walk over a grid, round its walls and each other.

    An agent's id is its row in the views, which never move; only `speeds`, `teams` and `pushable`
    are writable. An id is stable while its agent lives, and may be given to a new agent afterwards.
    Positions and lengths are in the grid's world units.

    Args:
        grid: The map to walk on, or a list with one for each `kind` of agent. Those must have the
            same size, origin and cell size. Later edits take effect at the next `update`.
        capacity: The most agents that the crowd can hold, from 1 to 2**22.
        separation: Whether agents keep apart. If false, they pass through each other.
        pass_after: The seconds for which an agent is held up before it slips through members of its
            own team who are going elsewhere. None is never.
        world: A world whose solid bodies and platforms the agents keep out of, and whose solid,
            floating bodies they block. None meets neither.
        collision_layer: 32 bits. A body meets the agents if its mask shares one of them, unless
            its own layer is 0.
        links: Whether agents that fit in one cell take their grid's links, queuing if need be.
        costs_slow: Whether an agent's speed is divided by the cost of the cell under its centre,
            where that is above 1.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If a number is out of range, a grid is of hexes, or the grids do not match.

    Example:
        >>> crowd = fm.Crowd(fm.Grid(np.ones((20, 20), bool)), capacity=100)
        >>> ids = crowd.add([(2, 2), (2, 4)], radius=0.4, speed=5)
        >>> crowd.send(ids, (15, 15))
        >>> crowd.update(5)
        >>> crowd.arrived[ids].tolist()
        [True, True]
    """

    __module__ = "fastmove"
    _OWN = frozenset(
        {"_grids", "_capacity", "_separation", "_world", "_collision_layer"}
        | {"_agent_store", "_planner", "_orders", "_updater", "_arrays", "_agent_movers"}
    )
    _MIGRATIONS = (migrations.crowd_from_1, migrations.crowd_from_2)

    def __init__(
        self,
        grid: Grid | Sequence[Grid],
        capacity: int,
        *,
        separation: bool = True,
        pass_after: float | None = 1.0,
        world: World | None = None,
        collision_layer: int = 1,
        links: bool = False,
        costs_slow: bool = False,
    ) -> None:
        self._grids = arguments.checked_grids(grid)
        self._capacity = checks.integer("capacity", capacity, 1, MAX_CAPACITY)
        self._separation = checks.flag("separation", separation)
        self._world = checks.optional("world", world, World)
        self._collision_layer = checked_bits("collision_layer", collision_layer)
        links, costs_slow = checks.flag("links", links), checks.flag("costs_slow", costs_slow)
        kinds = arguments.kinds_of(self._grids, links)
        self._agent_store = AgentStore(kinds, self._capacity, costs_slow)
        with self._agent_store.lock:
            self._planner = Planner(GroupTable(self._agent_store), self._separation)
        self._orders = Orders(self._agent_store, self._planner.table)
        self._updater = Updater(self._planner)
        self._arrays = self._agent_store.arrays
        self.pass_after = pass_after
        self._agent_movers = AgentMovers(self._updater.pusher, self._collision_layer)
        if world is not None:
            masks = arguments.platform_masks(self._grids)
            self._agent_store.solids = Solids(world._registry.scene, self._collision_layer, masks)
            world._registry.collector.finder.join(self._agent_movers)

    @property
    def world(self) -> World | None:
        """The world whose solid bodies and platforms the agents meet, if any."""
        return self._world

    @property
    def collision_layer(self) -> int:
        """Its layer bits. A body meets the agents if its mask shares one of them."""
        return self._collision_layer

    @property
    def grid(self) -> Grid:
        """The grid that the agents walk on; the first, if there are several."""
        return self._grids[0]

    @property
    def grids(self) -> tuple[Grid, ...]:
        """The grid of each kind of agent."""
        return self._grids

    @property
    def capacity(self) -> int:
        """The most agents that the crowd can hold, and the number of rows in each view."""
        return self._capacity

    @property
    def pass_after(self) -> float | None:
        """The seconds held up before an agent slips through its own team, or None. Writable."""
        return None if self._updater.pass_after == math.inf else self._updater.pass_after

    @pass_after.setter
    def pass_after(self, value: float | None) -> None:
        never = value is None or checks.is_infinite(value)
        self._updater.pass_after = math.inf if never else checks.number("pass_after", value, 0)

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
        an agent whose speed is 0 is not pushed by others, who go round it.
        """
        return writable(self._arrays["speeds"])

    @speeds.setter
    def speeds(self, value: ArrayLike) -> None:
        self._arrays["speeds"][:] = checks.numbers_for("speeds", value, self._capacity, 0)

    @property
    def teams(self) -> NDArray[np.int32]:
        """Each agent's team, as a writable view. Assign one whole number for all, or one each."""
        return writable(self._arrays["teams"])

    @teams.setter
    def teams(self, value: ArrayLike) -> None:
        self._arrays["teams"][:] = arguments.teams_for("teams", value, self._capacity)

    @property
    def pushable(self) -> BoolArray:
        """Which agents a body can push, as a writable view. Assign one for all, or one each."""
        return writable(self._arrays["pushable"])

    @pushable.setter
    def pushable(self, value: ArrayLike) -> None:
        self._arrays["pushable"][:] = checks.flags_for("pushable", value, self._capacity, "row")

    @property
    def kinds(self) -> NDArray[np.int32]:
        """Each agent's kind, which is an index into `grids`, as a read-only view."""
        return read_only(self._arrays["kinds"])

    @property
    def held(self) -> BoolArray:
        """Which agents hold their positions, as a read-only view."""
        return read_only(self._arrays["held"])

    @property
    def active(self) -> BoolArray:
        """Which rows hold an agent, as a read-only view."""
        return read_only(self._arrays["active"])

    @property
    def arrived(self) -> BoolArray:
        """Which agents have reached their goal or slot, as a read-only view.

        An agent also arrives by joining the group that stands round its goal. One that is pushed
        far away, built over or cut off from its goal sets out again.
        """
        return read_only(self._arrays["arrived"])

    @property
    def stuck(self) -> BoolArray:
        """Which agents have no path, or have made no progress for seconds, as a read-only view.

        One with no path walks to the closest point that it can reach.
        """
        return read_only(self._arrays["stuck"])

    @property
    def on_link(self) -> BoolArray:
        """Which agents are crossing a link, as a read-only view.

        Such an agent touches nothing, and `near`, `inside` and `nearest` do not find it. Its
        position stays where it entered until it comes out.
        """
        return read_only(self._arrays["on_link"])

    @property
    def remaining(self) -> FloatArray:
        """The path distance that each agent still has to go, as a read-only view.

        It is 0 for an agent that has arrived or has no goal, and infinite for one with no path.
        Until an agent's new order is planned, it is the straight distance.
        """
        return read_only(self._arrays["remaining"])

    def interpolated(self, alpha: float) -> FloatArray:
        """Blend the positions before and after the last update, for drawing.

        A `push` counts as part of the update that follows it.

        Args:
            alpha: How far through the update, from 0 to 1.

        Returns:
            A new array of shape (capacity, 2).

        Raises:
            TypeError: If `alpha` is not a number.
            ValueError: If `alpha` is out of range.
        """
        previous: FloatArray = self._arrays["previous"]
        positions: FloatArray = self._arrays["positions"]
        return previous + (positions - previous) * checks.number("alpha", alpha, 0, 1)

    def __len__(self) -> int:
        """The number of agents."""
        return int(np.count_nonzero(self._arrays["active"]))

    def add(
        self,
        positions: ArrayLike,
        *,
        radius: ArrayLike,
        speed: ArrayLike,
        team: ArrayLike = 0,
        kind: ArrayLike = 0,
        pushable: ArrayLike = False,
    ) -> Ids:
        """Add one agent or many. They stand until they are sent somewhere.

        Args:
            positions: One (x, y) centre, or rows of them. An agent placed in a wall walks out.
            radius: One radius for all or one each, from 1/1024 of a cell to 64 cells.
            speed: One speed for all or one each, in units a second; at least 0.
            team: One whole number for all or one each. Other teams are always solid to an agent.
            kind: One index into `grids` for all, or one each. An agent meets the walls and costs of
                that grid alone.
            pushable: One flag for all or one each: whether a solid body pushes it aside.

        Returns:
            The new agents' ids, in the order of `positions`.

        Raises:
            TypeError: If an argument does not hold numbers.
            ValueError: If a position is outside the grid, a value is out of range or of the wrong
                shape, or the agents would exceed `capacity`.
        """
        radius, speed = arguments.read("radius", radius), arguments.read("speed", speed)
        team, kind = arguments.read("team", team, (int,)), arguments.read("kind", kind, (int,))
        pushable = arguments.read("pushable", pushable, (bool,))
        points = arguments.points("positions", positions)
        store, grid = self._agent_store, self._grids[0]
        arguments.check_on_grid(points, store, grid)
        teams = arguments.teams_for("team", team, len(points))
        radii = arguments.radii_for(radius, len(points), grid)
        speeds = checks.numbers_for("speed", speed, len(points), 0, MAX_COORDINATE)
        kinds = arguments.whole_numbers_for("kind", kind, len(points), 0, len(self._grids) - 1)
        pushable = checks.flags_for("pushable", pushable, len(points), "agent")
        if (ids := store.free_ids(len(points))) is None:
            raise ValueError(
                f"a crowd of {len(self)} has no room for {len(points)} more: its capacity is "
                f"{self._capacity}"
            )
        with store.lock:
            self._catch_up()
            store.add(ids, radii, speeds, teams, kinds, pushable)
            self._planner.place(ids, points, is_new=True)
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
        rows = self._sorted_rows(ids)
        self._planner.remove(rows)

    def stop(self, ids: ArrayLike) -> None:
        """Cancel some agents' orders, or their `hold`. They stand, but can still be pushed.

        Args:
            ids: One id, several, or a boolean for each row.

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If an id is negative, or not below `capacity`.
            ValueError: If an id has no agent.
        """
        rows = self._sorted_rows(ids)
        self._planner.table.cancel(rows, held=False)

    def hold(self, ids: ArrayLike) -> None:
        """Have agents stand until their next order. Nobody pushes or passes them: all go round.

        Args:
            ids: One id, several, or a boolean for each row.

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If an id is negative, or not below `capacity`.
            ValueError: If an id has no agent.
        """
        rows = self._sorted_rows(ids)
        self._planner.table.cancel(rows, held=True)

    def push(self, ids: ArrayLike, offsets: ArrayLike) -> None:
        """Move agents at once, sliding along walls and solid bodies, for direct steering.

        They move one at a time, and keep their orders. Each stops at a held agent and, unless
        `separation` is off, at one of another team. One that is held, in a wall or on a link does
        not move.

        Args:
            ids: One id, several, or a boolean for each row.
            offsets: One (dx, dy) for all, or one for each id.

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If an id is negative, or not below `capacity`.
            ValueError: If an id has no agent, or `offsets` is out of range or of the wrong shape.
        """
        offsets = arguments.read_points("offsets", offsets)
        rows = self._rows("ids", ids)
        moves = arguments.points_for("offsets", offsets, len(rows))
        with self._agent_store.lock:
            self._catch_up()
            self._updater.pusher.push(rows, moves)

    def knock_back(self, ids: ArrayLike, velocities: ArrayLike, seconds: ArrayLike) -> None:
        """Throw agents, on top of their walking. This replaces any earlier knock-back.

        The velocity fades evenly, so an agent goes `velocity * seconds / 2`. It stops as in `push`.
        An agent on a link is not thrown, and entering a link ends a knock-back.

        Args:
            ids: One id, several, or a boolean for each row.
            velocities: One (vx, vy) for all, or one for each id, in units a second.
            seconds: How long it lasts: one number for all, or one each; at least 0.

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If an id is negative, or not below `capacity`.
            ValueError: If an id has no agent, or a value is out of range or of the wrong shape.
        """
        velocities = arguments.read_points("velocities", velocities)
        seconds = arguments.read("seconds", seconds)
        rows = self._rows("ids", ids)
        knocks = arguments.points_for("velocities", velocities, len(rows))
        times = checks.numbers_for("seconds", seconds, len(rows), 0, _MAX_KNOCK_SECONDS)
        self._agent_store.knock_back(rows, knocks, times)

    def teleport(self, ids: ArrayLike, positions: ArrayLike) -> None:
        """Put agents somewhere else. They keep their orders, and set out from there.

        Args:
            ids: One id, several, or a boolean for each row.
            positions: One (x, y) for all, or one for each id. An agent put in a wall walks out.

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If an id is negative, or not below `capacity`.
            ValueError: If an id has no agent or is repeated, or a position is outside the grid or
                of the wrong shape.
        """
        positions = arguments.read_points("positions", positions)
        rows = self._distinct_rows(ids)
        points = arguments.points_for("positions", positions, len(rows))
        arguments.check_on_grid(points, self._agent_store, self._grids[0])
        with self._agent_store.lock:
            self._catch_up()
            self._planner.place(rows, points, is_new=False)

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

        Repeating an order changes nothing, and a goal may move a little in every frame.

        Args:
            ids: One id, several, or a boolean for each row.
            goal: The (x, y) point. For one on a wall or off the map, each agent goes to the closest
                point to it that it can reach.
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
        point = checks.point("goal", goal)
        if layout is not None and not isinstance(layout, str):
            layout = checks.rows("layout", layout, 2, "(x, y)")
        spacing = None if spacing is None else checks.number("spacing", spacing)
        heading = None if facing is None else layouts.checked_facing(facing)
        rows = self._sorted_rows(ids)
        if layout is None and (spacing is not None or facing is not None):
            raise ValueError("spacing and facing need a layout")
        if layout is None:
            self._planner.table.send(rows, *point)
        elif rows.size:
            with self._agent_store.lock:
                self._orders.send_in_layout(rows, point, layout, spacing, heading)

    def send_each(self, ids: ArrayLike, goals: ArrayLike) -> None:
        """Send each agent to a goal of its own. This is cheap enough to call in every frame.

        Args:
            ids: One id, several, or a boolean for each row.
            goals: An (x, y) for each id, in the same order; or one for all.

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If an id is negative, or not below `capacity`.
            ValueError: If an id has no agent or is repeated, or `goals` is out of range or of the
                wrong shape.
        """
        goals = arguments.read_points("goals", goals)
        rows = self._distinct_rows(ids)
        self._planner.table.send_each(rows, arguments.points_for("goals", goals, len(rows)))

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
        points, rows = arguments.points("goals", goals), self._sorted_rows(ids)
        if not len(points):
            raise ValueError("goals is empty; `stop` cancels orders")
        self._planner.table.send_to_any(rows, points)

    def update(self, dt: float) -> None:
        """Move every agent, in steps of at most half its radius.

        Ctrl-C leaves the crowd at the end of a whole step.

        Args:
            dt: The seconds that have passed; at least 0.

        Raises:
            TypeError: If `dt` is not a number.
            ValueError: If `dt` or an agent's speed is negative or not finite, or `dt` needs more
                than 100,000 steps. Nobody has then moved.
        """
        seconds = checks.number("dt", dt, 0)
        if steps := self._updater.count_steps(seconds):
            with self._agent_store.lock:
                self._catch_up()
                self._updater.update(seconds, steps)

    def nearest(self, ids: ArrayLike, among: ArrayLike, *, within: float = math.inf) -> Ids:
        """Find each agent's closest other agent, by the straight line between their centres.

        Args:
            ids: The agents to ask about: one id, several, or a boolean for each row.
            among: The agents to choose from, in the same forms.
            within: The greatest distance, inclusive.

        Returns:
            An id for each of `ids`, or -1 where there is none. Ties go to the lowest id.

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If an id is negative, or not below `capacity`.
            ValueError: If an id has no agent, or `within` is negative.
        """
        reach = math.inf if checks.is_infinite(within) else checks.number("within", within, 0)
        among = checks.array("among", among)
        askers, candidates = self._rows("ids", ids), self._sorted_rows(among, "among")
        candidates = candidates[~self._arrays["on_link"][candidates]]
        return find_nearest(self._arrays["positions"], askers, candidates, reach)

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
        x, y = checks.point("point", point)
        reach = checks.number("radius", radius, 0, 1e150)
        return find_near(self._agent_store, x, y, reach)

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
        return find_inside(self._agent_store, left, top, width, height)

    def _rows(self, name: str, ids: ArrayLike) -> Ids:
        """Call this last: reading another argument may run a game's code, and remove agents."""
        rows = checks.indices(name, ids, self._capacity)
        if (missing := self._agent_store.first_missing(rows)) is not None:
            hint = "; a mask needs `& crowd.active`" if np.asarray(ids).dtype == np.bool_ else ""
            raise ValueError(f"there is no agent with id {missing}{hint}")
        return rows

    def _sorted_rows(self, ids: ArrayLike, name: str = "ids") -> Ids:
        rows = self._rows(name, ids)
        return rows if len(rows) == 1 or is_increasing(rows) else np.unique(rows)

    def _distinct_rows(self, ids: ArrayLike) -> Ids:
        rows = self._rows("ids", ids)
        if len(rows) > 1 and not is_increasing(rows):
            ordered = np.sort(rows)
            if (repeated := ordered[1:][ordered[1:] == ordered[:-1]]).size:
                raise ValueError(f"ids has {repeated[0]} more than once")
        return rows

    def _catch_up(self) -> None:
        """Take in any edits to the grids, whose locks the caller holds."""
        if self._planner.catch_up():
            self._orders.refit_slots()

    def _movers(self) -> AgentMovers:
        return self._agent_movers

    def __repr__(self) -> str:
        return f"<Crowd of {len(self)}, with room for {self._capacity}>"

    def __copy__(self) -> Self:
        """The copy is in a shallow copy of the world, or its agents would block the real bodies."""
        twin = super().__copy__()
        if self._world is not None:
            twin._load(self._fields() | {"world": copy.copy(self._world)})
        return twin

    def _fields(self) -> state.State:
        with self._agent_store.lock:
            return dict(
                grids=self._grids,
                capacity=self._capacity,
                separation=self._separation,
                pass_after=self.pass_after,
                world=self._world,
                collision_layer=self._collision_layer,
                links=self._agent_store.all_kinds[0].takes_links,
                costs_slow=self._agent_store.costs_slow,
                **saving.save(self._planner),
            )

    def _load(self, fields: state.State) -> None:
        options = {name: fields[name] for name in _OPTIONS}
        Crowd.__init__(self, fields["grids"], fields["capacity"], **options)
        with self._agent_store.lock:
            saving.load(self._planner, fields)
        arguments.radii_for(self.radii[self.active], len(self), self.grid)

    def _dependencies(self) -> Iterable[Restorable]:
        return self._grids if self._world is None else (*self._grids, self._world)

    def _capture(self) -> Any:
        # The maps are taken again under the same locks, in case another thread has just edited one.
        parts = {name: vars(self)[name] for name in Crowd._OWN}
        with self._agent_store.lock:
            map_snapshots = [MapSnapshot(kind.nav_map) for kind in self._agent_store.all_kinds]
            return parts, self.pass_after, map_snapshots, saving.capture(self._planner)

    def _restore(self, captured: Any) -> None:
        parts, pass_after, map_snapshots, plans = captured
        vars(self).update(parts)
        self.pass_after = pass_after
        with self._agent_store.lock:
            for map_snapshot in map_snapshots:
                map_snapshot.restore()
            saving.restore(self._planner, plans)
