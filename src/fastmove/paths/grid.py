"""The public face of a map."""

import math
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fastmove._base import checks, state
from fastmove._base.limits import MIN_CELL_SIZE
from fastmove._base.types import (
    BoolArray,
    Cell,
    CellLike,
    CellsLike,
    FloatArray,
    IntArray,
    Point,
    PointLike,
    RectLike,
)
from fastmove.paths import _batch, _queries, inputs, picture, saving
from fastmove.paths._navmap import NavMap
from fastmove.paths._path import Path
from fastmove.paths.frame import Frame
from fastmove.paths.map._bitgrid import BitGrid
from fastmove.paths.map._cells import checked_cell, checked_cells, whole_pair
from fastmove.paths.map._costs import MAX_COST, Costs
from fastmove.paths.map._moves import RULES
from fastmove.paths.results import Area, FlowField, Route
from fastmove.paths.routes._router import NO_BOX, Router

Diagonals: TypeAlias = Literal["clear", "graze", "always", "never"]
Method: TypeAlias = Literal["auto", "astar"]


class Grid(state.Saved):
    """A map of open and closed cells. Any thread may search or edit it.

    `walkable` holds booleans and `cost` the price of entering each cell, both indexed [y, x] and
    both copied. A step costs its length, 1 or `diagonal_cost`, times the price of the cell entered.
    A diagonal step needs both cells beside it open ("clear"), one ("graze") or none ("always"),
    or is "never" allowed. `cell_size` and `origin` place the cells in the world.
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_nav_map", "_frame", "_router"})

    def __init__(
        self,
        walkable: ArrayLike,
        *,
        cost: ArrayLike | None = None,
        diagonals: Diagonals = "clear",
        diagonal_cost: float = math.sqrt(2),
        cell_size: float | PointLike = 1.0,
        origin: PointLike = (0, 0),
    ) -> None:
        walkable = inputs.walkable_array(walkable)
        checks.choice("diagonals", diagonals, RULES)
        diagonal_cost = checks.number("diagonal_cost", diagonal_cost, 1, 2)
        prices = None if cost is None else inputs.cost_array(cost, walkable)
        least = 1 if prices is None else prices.min(where=walkable, initial=MAX_COST)
        nav_map = NavMap(BitGrid(walkable, diagonals), Costs(prices, least, diagonal_cost))
        self._assemble(nav_map, cell_size, origin)

    def _assemble(self, nav_map: NavMap, cell_size: float | PointLike, origin: PointLike) -> None:
        cell_size, origin = checks.extent("cell_size", cell_size), checks.point("origin", origin)
        checks.number("cell_size", min(cell_size), MIN_CELL_SIZE)
        size = nav_map.width * cell_size[0], nav_map.height * cell_size[1]
        checks.point("the far corner of the grid", (origin[0] + size[0], origin[1] + size[1]))
        self._router = Router(nav_map, origin, cell_size)
        self._nav_map, self._frame = (
            nav_map,
            Frame(nav_map.width, nav_map.height, cell_size, origin),
        )

    @property
    def width(self) -> int:
        return self._frame.width

    @property
    def height(self) -> int:
        return self._frame.height

    @property
    def cell_size(self) -> Point:
        return self._frame.cell_size

    @property
    def origin(self) -> Point:
        return self._frame.origin

    @property
    def diagonals(self) -> str:
        return self._nav_map.diagonals

    @property
    def diagonal_cost(self) -> float:
        return self._nav_map.costs.diagonal_cost

    @property
    def version(self) -> int:
        """Goes up with every edit that changes something."""
        return self._nav_map.version

    @property
    def prepared(self) -> bool:
        """Whether `prepare` has run, and no edit has undone its work."""
        return self._nav_map.landmarks is not None

    def to_array(self) -> BoolArray:
        """A copy of the walkable cells, indexed [y, x]."""
        with self._nav_map.lock:
            return self._nav_map.base_map.bit_grid.to_array()

    def cost_array(self) -> FloatArray:
        """A copy of the costs, indexed [y, x]."""
        with self._nav_map.lock:
            prices = self._nav_map.costs.array
            return np.ones((self.height, self.width)) if prices is None else prices.copy()

    def __contains__(self, cell: CellLike) -> bool:
        """Whether `cell` lies inside the grid, open or not."""
        x, y = whole_pair("cell", cell)
        return 0 <= x < self.width and 0 <= y < self.height

    def is_walkable(self, cell: CellLike) -> bool:
        return self._nav_map.is_walkable(cell)

    def set_walkable(self, cells: CellsLike, value: bool) -> None:
        """Open or close one cell, or many."""
        self._nav_map.set_walkable(cells, value)

    def set_cost(self, cells: CellsLike, cost: ArrayLike) -> None:
        """Set the price of entering one cell or many: one for all, or one each."""
        listed = checked_cells("cells", cells, self.width, self.height)
        self._nav_map.set_cost(listed, inputs.costs_for(listed.array, cost))

    def cell_at(self, point: PointLike) -> Cell:
        """The cell under a point. It may lie outside the grid: test with `cell in grid`."""
        return self._frame.cell_at(checks.point("point", point))

    def center_of(self, cell: CellLike) -> Point:
        return self._frame.center_of(checked_cell("cell", cell, self.width, self.height))

    def cells_in(self, rect: RectLike) -> IntArray:
        """The cells of the grid that a rect overlaps, row by row, as an (n, 2) array."""
        return self._frame.cells_in(checks.rect("rect", rect))

    def prepare(self) -> None:
        """Measure the map, to make later searches faster.

        Closing cells, raising costs and undoing either keep the gain. Any other opening or
        cheapening discards it, as does making every cost 1, and searches stay optimal.
        """
        self._nav_map.prepare()

    def find_path(
        self,
        start: CellLike,
        goal: CellLike,
        *,
        agent_size: int = 1,
        blocked: CellsLike = (),
        nearest: bool = False,
        max_expanded: int | None = None,
        method: Method = "auto",
    ) -> Path:
        """The cheapest path from `start` to `goal`.

        The agent is `agent_size` cells square, and named by its top-left cell. `blocked` cells are
        closed for this search alone, unless under the agent at its start or goal. With `nearest`,
        a goal out of reach gives the way to the closest cell in reach. The search gives up after
        `max_expanded` cells. `method="astar"` turns jump point search off.
        """
        return _queries.find_path(
            self._nav_map, start, goal, agent_size, blocked, nearest, max_expanded, method
        )

    def find_path_to_any(
        self,
        start: CellLike,
        goals: CellsLike,
        *,
        agent_size: int = 1,
        blocked: CellsLike = (),
        nearest: bool = False,
        max_expanded: int | None = None,
        method: Method = "auto",
    ) -> Path:
        """The path to whichever goal is cheapest, in one search. Options are `find_path`'s."""
        return _queries.find_path_to_any(
            self._nav_map, start, goals, agent_size, blocked, nearest, max_expanded, method
        )

    def find_paths(
        self,
        starts: CellsLike,
        goals: CellsLike,
        *,
        workers: int | None = None,
        agent_size: int = 1,
        blocked: CellsLike = (),
        nearest: bool = False,
        max_expanded: int | None = None,
        method: Method = "auto",
    ) -> list[Path]:
        """`find_path` for each start and goal, on up to `workers` threads (default: one a core).

        A single start or goal serves for all. The paths do not depend on the number of workers.
        """
        return _batch.find_paths(
            self._nav_map,
            starts,
            goals,
            workers,
            agent_size,
            blocked,
            nearest,
            max_expanded,
            method,
        )

    def find_route(
        self, start: PointLike, goal: PointLike, *, box: PointLike = NO_BOX, nearest: bool = False
    ) -> Route:
        """A taut route between two points, for a `box` centred on them, all in world units.

        With `nearest`, an end where the box does not fit moves to the closest point where it does,
        and a goal out of reach to the closest point in reach.
        """
        return self._router.find(start, goal, box, nearest)

    def reachable(
        self, start: CellLike, max_cost: float, *, agent_size: int = 1, blocked: CellsLike = ()
    ) -> Area:
        """The cells that cost at most `max_cost` to reach. The rest of the map is not touched."""
        return _queries.reachable(self._nav_map, start, max_cost, agent_size, blocked)

    def flow_field(self, goals: CellsLike, *, agent_size: int = 1) -> FlowField:
        """The way from every cell to the cheapest of one or more goals."""
        return FlowField(self, *_queries.flow_from(self._nav_map, goals, agent_size))

    def connected(self, a: CellLike, b: CellLike, *, agent_size: int = 1) -> bool:
        """Whether any path joins two cells."""
        return _queries.connected(self._nav_map, a, b, agent_size)

    def nearest_walkable(self, cell: CellLike) -> Cell | None:
        """The closest open cell as the crow flies, or None if the grid has none."""
        return _queries.nearest_walkable(self._nav_map, cell)

    def line_of_sight(self, a: CellLike, b: CellLike) -> bool:
        """Whether the line between two cells' centres enters no wall, nor passes between two."""
        return _queries.line_of_sight(self._nav_map, a, b)

    def is_valid(
        self, path: CellsLike, *, agent_size: int = 1, box: PointLike | None = None
    ) -> bool:
        """Whether a path, a route or a list of cells can still be walked. An empty one cannot.

        With a `box`, a list is one of points, such as the rest of a route.
        """
        if isinstance(path, Route) and box is None:
            box = path.box
        if box is None:
            cells = path.cells if isinstance(path, Path) else path
            return _queries.is_valid(self._nav_map, cells, agent_size)
        if checks.integer("agent_size", agent_size) != 1:
            raise ValueError("agent_size is for cells; a route or a list of points takes a box")
        return self._router.is_clear(checks.rows("path", path, 2, "(x, y)"), box)

    def would_disconnect(self, cells: CellsLike, starts: CellsLike, goals: CellsLike) -> bool:
        """Whether closing `cells` would leave a start that can reach a goal with none."""
        return _queries.would_disconnect(self._nav_map, cells, starts, goals)

    def _repr_png_(self) -> bytes:
        """The picture that a notebook shows."""
        return picture.as_png(picture.ground(self.to_array(), self.cost_array()))

    def __repr__(self) -> str:
        return f"<Grid {self.width}x{self.height}, diagonals={self.diagonals!r}>"

    def _fields(self) -> state.State:
        return dict(
            **saving.save_nav_map(self._nav_map), cell_size=self.cell_size, origin=self.origin
        )

    def _load(self, fields: state.State) -> None:
        self._assemble(saving.load_nav_map(fields), fields["cell_size"], fields["origin"])
