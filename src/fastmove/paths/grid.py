"""`Grid`: a map of cells, with its edits and its queries."""

import math
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fastmove._base import checks, state
from fastmove._base.limits import MAX_SIDE, MIN_CELL_SIZE
from fastmove._base.snapshots import Restorable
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
from fastmove.paths import _batch, _distances, _edits, _queries, inputs
from fastmove.paths._navmap import NavMap
from fastmove.paths._path import Path
from fastmove.paths.fields import _range, flow_field
from fastmove.paths.fields.flow_field import FlowField
from fastmove.paths.frame import LONGEST_HEX_TIP, USUAL_HEX_TIP, Frame, HexFrame
from fastmove.paths.history import migrations, saving
from fastmove.paths.history._snapshots import MapSnapshot
from fastmove.paths.map._cells import checked_cell, whole_pair
from fastmove.paths.map._terrain import new_terrain
from fastmove.paths.map.rules import checked_rules
from fastmove.paths.results import Area, Route
from fastmove.paths.routes._router import NO_BOX, Router
from fastmove.paths.sight import _view

Diagonals: TypeAlias = Literal["clear", "graze", "always", "never"]
CostRule: TypeAlias = Literal["enter", "mean"]
Method: TypeAlias = Literal["auto", "astar"]
Ties: TypeAlias = Literal["any", "turns", "line"]
HexLayout: TypeAlias = Literal["odd-r", "even-r", "odd-q", "even-q"]


class Grid(Restorable):
    """A map of open and closed cells. Any thread may search or edit it.

    A step costs its length times the cost of the cell entered, or the mean of its two cells'.

    Args:
        walkable: Booleans indexed [y, x], true where a cell is open. They are copied.
        cost: The cost of each cell, indexed [y, x], from 0 to 1e12. It is copied, with 1 for a
            wall's if that is 0 or out of range. None makes every cost 1.
        cost_rule: Whether a step pays for the cell that it enters (`"enter"`), or the mean of that
            and the one that it leaves (`"mean"`).
        step_size: The length of a step: one number, or (along x, along y). A diagonal is then the
            hypotenuse, so it takes no `diagonal_cost` and no hexes. None makes straight steps 1.
        diagonals: What a diagonal step needs of the two cells beside it: both open (`"clear"`),
            one (`"graze"`) or none (`"always"`). `"never"` allows no diagonal steps.
        diagonal_cost: The length of a diagonal step, from 1 to 2.
        cell_size: The size of a cell in world units: one number, or (width, height).
        origin: The world position of the grid's top left corner.
        hex: None for squares. For hexes, which rows (`"odd-r"`, `"even-r"`) or columns (`"odd-q"`,
            `"even-q"`) are shifted by half a cell, as in Tiled. Each step then has a length of 1.

    Raises:
        TypeError: `walkable` does not hold booleans, or an option is of the wrong type.
        ValueError: An array has the wrong shape, the grid is too large, or a number is out of
            range.

    Example:
        >>> grid = fm.Grid(np.ones((2, 3), dtype=bool))
        >>> grid.set_walkable((1, 0), False)
        >>> path = grid.find_path((0, 0), (2, 0))
        >>> list(path), path.cost
        ([(0, 0), (0, 1), (1, 1), (2, 1), (2, 0)], 4.0)
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_nav_map", "_frame", "_router"})
    _MIGRATIONS = (migrations.grid_from_1, migrations.grid_from_2)

    def __init__(
        self,
        walkable: ArrayLike,
        *,
        cost: ArrayLike | None = None,
        cost_rule: CostRule = "enter",
        step_size: float | PointLike | None = None,
        diagonals: Diagonals = "clear",
        diagonal_cost: float = math.sqrt(2),
        cell_size: float | PointLike = 1.0,
        origin: PointLike = (0, 0),
        hex: HexLayout | None = None,
    ) -> None:
        walkable = inputs.walkable_array(walkable)
        rules = checked_rules(hex, diagonals, diagonal_cost, cost_rule, step_size)
        costs = None if cost is None else inputs.cost_array(cost, walkable)
        nav_map = NavMap(new_terrain(walkable, costs, rules))
        self._assemble(nav_map, cell_size, origin)

    def _assemble(
        self,
        nav_map: NavMap,
        cell_size: float | PointLike,
        origin: PointLike,
        hex_tip: float = USUAL_HEX_TIP,
    ) -> None:
        cell_size, origin = checks.extent("cell_size", cell_size), checks.point("origin", origin)
        checks.number("cell_size", min(cell_size), MIN_CELL_SIZE)
        place = nav_map.width, nav_map.height, cell_size, origin
        layout = nav_map.terrain.passages.hex
        frame = Frame(*place) if layout is None else HexFrame(*place, layout, hex_tip)
        checks.point("the far corner of the grid", frame.far_corner)
        self._router = Router(nav_map, origin, cell_size, frame.snap)
        self._nav_map, self._frame = nav_map, frame

    @property
    def width(self) -> int:
        """The number of columns."""
        return self._frame.width

    @property
    def height(self) -> int:
        """The number of rows."""
        return self._frame.height

    @property
    def cell_size(self) -> Point:
        """A cell's (width, height), in world units."""
        return self._frame.cell_size

    @property
    def origin(self) -> Point:
        """The world position of the top left corner."""
        return self._frame.origin

    @property
    def diagonals(self) -> str:
        """The rule for diagonal steps."""
        return self._nav_map.diagonals

    @property
    def diagonal_cost(self) -> float:
        """The length of a diagonal step."""
        return self._nav_map.terrain.costs.rules.lengths[2]

    @property
    def step_size(self) -> Point:
        """The lengths of a step along x and along y."""
        return self._nav_map.terrain.costs.rules.lengths[:2]

    @property
    def cost_rule(self) -> str:
        """Which cells a step pays for."""
        return self._nav_map.terrain.costs.rules.cost_rule

    @property
    def hex(self) -> str | None:
        """The layout of its hexes, or None for squares."""
        return self._nav_map.terrain.passages.hex

    @property
    def version(self) -> int:
        """Goes up with every edit that changes something."""
        return self._nav_map.version

    @property
    def prepared(self) -> bool:
        """Whether `prepare` has run."""
        return bool(self._nav_map.hierarchies)

    def to_array(self) -> BoolArray:
        """Copy out the walls.

        Returns:
            Booleans indexed [y, x], true where a cell is open.
        """
        with self._nav_map.lock:
            return self._nav_map.terrain.bit_grid.to_array()

    def cost_array(self) -> FloatArray:
        """Copy out the costs.

        Returns:
            The cost of entering each cell, indexed [y, x].
        """
        with self._nav_map.lock:
            costs = self._nav_map.terrain.costs.array
            return np.ones((self.height, self.width)) if costs is None else costs.copy()

    def __contains__(self, cell: CellLike) -> bool:
        """Test a cell against the grid's bounds.

        Args:
            cell: Any (x, y).

        Returns:
            Whether it lies inside the grid, open or not.

        Raises:
            TypeError: The cell is not two integers.
        """
        x, y = whole_pair("cell", cell)
        return 0 <= x < self._frame.width and 0 <= y < self._frame.height

    def is_walkable(self, cell: CellLike) -> bool:
        """Read one cell.

        Args:
            cell: Its (x, y).

        Returns:
            Whether it is open.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers.
        """
        return self._nav_map.is_walkable(cell)

    def cost_at(self, cell: CellLike) -> float:
        """Read one cell's cost.

        Args:
            cell: Its (x, y).

        Returns:
            The cost of entering it. A wall keeps its cost, for when it is opened.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers.
        """
        return self._nav_map.cost_at(cell)

    def set_walkable(self, cells: CellsLike, value: ArrayLike) -> None:
        """Open or close cells.

        Args:
            cells: One (x, y), several, or a [y, x] mask.
            value: True to open, and False to close: one for all, or one each.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers, `value` is not a boolean, or the grid is a
                world's.
            ValueError: The number of values is wrong.
        """
        _edits.set_walkable(self._nav_map, cells, value)

    def set_cost(self, cells: CellsLike, cost: ArrayLike) -> None:
        """Set the cost of entering cells.

        Args:
            cells: One (x, y), several, or a [y, x] mask.
            cost: One number for all, or one each, from 0 to 1e12.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers.
            ValueError: A cost is out of range, or their number is wrong.
        """
        _edits.set_cost(self._nav_map, cells, cost)

    def set_step(
        self, a: CellsLike, b: CellsLike, open: ArrayLike, *, both_ways: bool = True
    ) -> None:
        """Open or close the step between cells that share a side: a door, a fence or a cliff.

        Args:
            a: The cell that the step leaves, or several.
            b: The cell that it enters, or as many.
            open: True to open, and False to close: one for all, or one each.
            both_ways: Whether to set the step from `b` to `a` as well.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers, `open` is not a boolean, or the grid is a
                world's.
            ValueError: Two cells do not share a side, or the numbers of cells and values differ.
        """
        _edits.set_step(self._nav_map, a, b, open, both_ways)

    def set_link(
        self, a: CellsLike, b: CellsLike, cost: ArrayLike | None = 1, *, both_ways: bool = True
    ) -> None:
        """Join any two cells, as stairs or a portal do. The link works while both are open.

        Args:
            a: The cell that the link leaves, or several.
            b: The cell that it enters, or as many.
            cost: The hop's whole price, from 0 to 1e12: one for all, or one each. None
                removes the link.
            both_ways: Whether to set the link from `b` to `a` as well.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers, or an option is of the wrong type.
            ValueError: A cell is joined to itself, a cost is out of range, or the numbers of cells
                and costs differ.
        """
        _edits.set_link(self._nav_map, a, b, cost, both_ways)

    def closed_steps(self) -> IntArray:
        """Copy out the closed steps. One that is closed both ways is there twice.

        Returns:
            An (n, 2, 2) array: the (x, y) that each leaves, and the (x, y) that it would enter.
        """
        with self._nav_map.lock:
            return self._nav_map.terrain.passages.closed_steps()

    def links(self) -> dict[tuple[Cell, Cell], float]:
        """Copy out the links. One that goes both ways is there twice.

        Returns:
            The cost of each, by the cell that it leaves and the cell that it enters. Their order
            depends on where they are, and not on when they were set.
        """
        with self._nav_map.lock:
            return self._nav_map.terrain.passages.link_costs()

    def neighbours(self, cell: CellLike) -> list[Cell]:
        """List the cells that share a side with one, whatever walls there are.

        Args:
            cell: Its (x, y).

        Returns:
            Those inside the grid: up to four squares, or six hexes.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers.
        """
        return _queries.neighbours(self._nav_map, cell)

    def cell_at(self, point: PointLike) -> Cell:
        """Convert a point to a cell.

        Args:
            point: An (x, y) in world units.

        Returns:
            The cell under it, which may lie outside the grid: test with `cell in grid`.

        Raises:
            ValueError: The point is not finite, or is past the limit on coordinates.
        """
        return self._frame.cell_at(checks.point("point", point))

    def center_of(self, cell: CellLike) -> Point:
        """Convert a cell to a point.

        Args:
            cell: Its (x, y).

        Returns:
            Its centre, in world units.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers.
        """
        frame = self._frame
        return frame.center_of(checked_cell("cell", cell, frame.width, frame.height))

    def cells_in(self, rect: RectLike) -> IntArray:
        """List the cells that a rect overlaps.

        Args:
            rect: An (x, y, width, height) in world units.

        Returns:
            Those inside the grid, row by row, as an (n, 2) array.

        Raises:
            ValueError: The rect is not finite, or has a negative size.
        """
        return self._frame.cells_in(checks.rect("rect", rect))

    def prepare(self, *, agent_size: int = 1) -> None:
        """Measure the map, to make later searches faster.

        Paths stay the cheapest through every edit, but an edit then costs a repair: often about a
        millisecond on a large map, and now and then as long as preparing again. So do not prepare
        a map that is edited about as often as it is searched. Wide open ground gains nothing.

        Restoring a snapshot from before this call leaves the grid unprepared.

        Args:
            agent_size: The side of the square agents to prepare for, in cells. It also serves boxes
                that need as many. Call this once for each size.

        Raises:
            TypeError: `agent_size` is not an integer.
            ValueError: `agent_size` is out of range, or is above 1 on hexes.
        """
        self._nav_map.prepare(checks.integer("agent_size", agent_size, 1, MAX_SIDE))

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
        ties: Ties = "any",
    ) -> Path:
        """Find the cheapest path between two cells.

        Args:
            start: The first cell.
            goal: The last cell.
            agent_size: The side of the square agent, in cells. Its cell is its top left one.
            blocked: Cells, or a [y, x] mask, to close for this search alone. Those under the agent
                at its start or goal stay open.
            nearest: Whether a goal out of reach gives the path to the closest cell in reach.
            max_expanded: Give up after expanding this many cells. None is no limit.
            method: `"auto"` chooses the fastest algorithm, and `"astar"` forces plain A*.
            ties: Which of the cheapest paths: `"any"`, the one with the fewest `"turns"`, or one
                that keeps close to the straight `"line"`. The last two are slower.

        Returns:
            The path. It is empty, and so falsy, when there is none.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers, or an option is of the wrong type.
            ValueError: An option is out of range.
        """
        return _queries.find_path(
            self._nav_map, start, goal, agent_size, blocked, nearest, max_expanded, method, ties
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
        ties: Ties = "any",
    ) -> Path:
        """Find the path to whichever goal is cheapest, in one search.

        Args:
            start: The first cell.
            goals: One (x, y), several, or a [y, x] mask.
            agent_size: The side of the square agent, in cells. Its cell is its top left one.
            blocked: Cells, or a [y, x] mask, to close for this search alone. Those under the agent
                at its start or goal stay open.
            nearest: Whether a goal out of reach gives the path to the closest cell in reach.
            max_expanded: Give up after expanding this many cells. None is no limit.
            method: `"auto"` chooses the fastest algorithm, and `"astar"` forces plain A*.
            ties: Which of the cheapest paths: `"any"`, the one with the fewest `"turns"`, or one
                that keeps close to the straight `"line"`. The last two are slower.

        Returns:
            The path. It is empty, and so falsy, when there is none.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers, or an option is of the wrong type.
            ValueError: An option is out of range.
        """
        return _queries.find_path_to_any(
            self._nav_map, start, goals, agent_size, blocked, nearest, max_expanded, method, ties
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
        ties: Ties = "any",
    ) -> list[Path]:
        """Find many paths at once, on several threads.

        Args:
            starts: The first cell of each path, or one for all.
            goals: The last cell of each path, or one for all.
            workers: The most threads to use. None is one for each core.
            agent_size: The side of the square agent, in cells. Its cell is its top left one.
            blocked: Cells, or a [y, x] mask, to close for this search alone. Those under the agent
                at its start or goal stay open.
            nearest: Whether a goal out of reach gives the path to the closest cell in reach.
            max_expanded: Give up after expanding this many cells. None is no limit.
            method: `"auto"` chooses the fastest algorithm, and `"astar"` forces plain A*.
            ties: Which of the cheapest paths: `"any"`, the one with the fewest `"turns"`, or one
                that keeps close to the straight `"line"`. The last two are slower.

        Returns:
            What `find_path` gives for each pair, whatever the number of workers.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers, or an option is of the wrong type.
            ValueError: An option is out of range, or the starts and goals differ in number.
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
            ties,
        )

    def distances(
        self,
        starts: CellsLike,
        goals: CellsLike | None = None,
        *,
        agent_size: int = 1,
        blocked: CellsLike = (),
        workers: int | None = None,
    ) -> FloatArray:
        """Find the cost of the cheapest path from each start to each goal.

        Args:
            starts: One (x, y), several, or a [y, x] mask.
            goals: Likewise. None is the same cells as `starts`.
            agent_size: The side of the square agent, in cells. Its cell is its top left one.
            blocked: Cells, or a [y, x] mask, to close for this call alone. For each pair, those
                under the agent at its own start or goal stay open, as in `find_path`.
            workers: The most threads to use. None is one for each core.

        Returns:
            An array with a row for each start and a column for each goal. Each entry is the cost
            that `find_path` gives, to the precision of a field's distances, or `inf` where there
            is no path. It is the same whatever the number of workers.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers, or an option is of the wrong type.
            ValueError: An option is out of range, or there are more than 134,217,728 pairs.
        """
        return _distances.distances(self._nav_map, starts, goals, agent_size, blocked, workers)

    def find_route(
        self, start: PointLike, goal: PointLike, *, box: PointLike = NO_BOX, nearest: bool = False
    ) -> Route:
        """Find straight segments between two points that a box can slide along.

        A route takes no links.

        Args:
            start: The centre of the box at first, in world units.
            goal: Its centre at last.
            box: Its (width, height), in world units.
            nearest: Whether an end where the box does not fit moves to the closest point where it
                does, and a goal out of reach to the closest point in reach.

        Returns:
            The route. It is empty, and so falsy, when there is none.

        Raises:
            TypeError: A point or the box is not two numbers.
            ValueError: A number is not finite, or is out of range.
        """
        return self._router.find(start, goal, box, nearest)

    def reachable(
        self, start: CellLike, max_cost: float, *, agent_size: int = 1, blocked: CellsLike = ()
    ) -> Area:
        """Find the cells within a budget. The rest of the map is not touched.

        Args:
            start: The cell to measure from.
            max_cost: The most that a path may cost, which may be infinite.
            agent_size: The side of the square agent, in cells. Its cell is its top left one.
            blocked: Cells, or a [y, x] mask, to close for this search alone.

        Returns:
            The cells, with the cost of each and the path to it.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers, or an option is of the wrong type.
            ValueError: An option is out of range.
        """
        return _range.reachable(self._nav_map, start, max_cost, agent_size, blocked)

    def flow_field(
        self,
        goals: CellsLike,
        *,
        values: ArrayLike | None = None,
        blocked: CellsLike = (),
        agent_size: int = 1,
        outward: bool = False,
    ) -> FlowField:
        """Find the way from every cell to the cheapest of some goals, or from those to every cell.

        Args:
            goals: One (x, y), several, or a [y, x] mask.
            values: A starting distance, which may be negative: one for all goals, one each, or a
                [y, x] array. A goal that a better one undercuts leads on to that. None is 0.
            blocked: Cells, or a [y, x] mask, that can be left but not entered. To a diagonal step
                past its corner, each is a wall.
            agent_size: The side of the square agent, in cells. Its cell is its top left one.
            outward: Whether the ways start at the goals. Directions still lead back to them. A
                blocked cell can then be entered but not left, unless it is a goal.

        Returns:
            The distance and the next step for each cell.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers, or an option is of the wrong type.
            ValueError: An option is out of range.
        """
        shape = self.height, self.width
        question = flow_field.checked_question(shape, goals, values, blocked, agent_size, outward)
        if shape != (self.height, self.width):
            raise ValueError("the grid changed its size while the arguments were being read")
        return FlowField(self, question)

    def connected(self, a: CellLike, b: CellLike, *, agent_size: int = 1) -> bool:
        """Test for a path without finding one.

        Args:
            a: The cell to start from.
            b: The cell to reach.
            agent_size: The side of the square agent, in cells. Its cell is its top left one.

        Returns:
            Whether any path leads from `a` to `b`.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers, or an option is of the wrong type.
            ValueError: An option is out of range.
        """
        return _queries.connected(self._nav_map, a, b, agent_size)

    def nearest_walkable(self, cell: CellLike) -> Cell | None:
        """Find the closest open cell, in a straight line.

        Args:
            cell: The cell to measure from, which may be open itself.

        Returns:
            That cell, or None if the grid has no open one.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers.
        """
        return _queries.nearest_walkable(self._nav_map, cell)

    def line_of_sight(self, a: CellLike, b: CellLike) -> bool:
        """Test the line between two cells' centres.

        Args:
            a: One cell.
            b: The other.

        Returns:
            Whether the line enters no wall, passes between no two that touch, and crosses no side
            that is closed both ways.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers.
        """
        return _queries.line_of_sight(self._nav_map, a, b)

    def field_of_view(
        self, cell: CellsLike, radius: ArrayLike | None = None, *, out: BoolArray | None = None
    ) -> BoolArray:
        """Find all that can be seen from a cell, or from any of several.

        Args:
            cell: The viewer's (x, y), several, or a [y, x] mask. Each counts as open in its own
                view, even if it is a wall.
            radius: How far they see, in cells and inclusive; on hexes, in steps. One for all, or
                one each, which for a mask go row by row. Infinity, or None for all, is no limit.
            out: A [y, x] array of booleans in which to set the cells seen. It is not cleared.

        Returns:
            `out`, or a new [y, x] mask: the open cells in `line_of_sight`, and the walls that
            face them.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers, `radius` is not a number, `out` is not an array
                of booleans, or the viewers are a dict, or a set with several radii.
            ValueError: A radius is negative, their number is wrong, or `out` has the wrong shape
                or is read-only.
        """
        return _view.field_of_view(self._nav_map, cell, radius, out)

    def is_valid(
        self, path: CellsLike, *, agent_size: int = 1, box: PointLike | None = None
    ) -> bool:
        """Test a path or a route against the grid as it is now.

        Args:
            path: A `Path`, a `Route` or a list of cells. With `box`, a list of points, such as
                the rest of a route.
            agent_size: The side of the square agent, in cells. Its cell is its top left one.
            box: The (width, height) of the box that follows points. A route has its own.

        Returns:
            Whether it can still be walked. An empty one cannot.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers, or an option is of the wrong type.
            ValueError: An option is out of range, or `agent_size` is given with points.
        """
        if isinstance(path, Route):
            box = path.box if box is None else box
            path = path.points
        if box is None:
            cells = path.cells if isinstance(path, Path) else path
            return _queries.is_valid(self._nav_map, cells, agent_size)
        if checks.integer("agent_size", agent_size) != 1:
            raise ValueError("agent_size is for cells; a route or a list of points takes a box")
        return self._router.is_clear(checks.rows("path", path, 2, "(x, y)"), box)

    def would_disconnect(self, cells: CellsLike, starts: CellsLike, goals: CellsLike) -> bool:
        """Test an edit without making it.

        Args:
            cells: The cells that would close: one, several, or a [y, x] mask.
            starts: The cells that must keep a path to a goal.
            goals: The cells that they may go to.

        Returns:
            Whether a start that can reach some goal now could then reach none.

        Raises:
            IndexError: A cell is outside the grid.
            TypeError: A cell is not two integers.
        """
        return _queries.would_disconnect(self._nav_map, cells, starts, goals)

    def _repr_png_(self) -> bytes:
        """The picture that a notebook shows."""
        from fastmove.paths import picture  # Pillow is slow to load

        cells = picture.ground(self.to_array(), self.cost_array())
        return picture.as_png(picture.GridCanvas(self, cells).finished())

    def __repr__(self) -> str:
        moves = f"hex={self.hex!r}" if self.hex else f"diagonals={self.diagonals!r}"
        return f"<Grid {self.width}x{self.height}, {moves}>"

    def _fields(self) -> state.State:
        return dict(
            **saving.save_nav_map(self._nav_map),
            cell_size=self.cell_size,
            origin=self.origin,
            hex_tip=self._frame.tip if isinstance(self._frame, HexFrame) else USUAL_HEX_TIP,
        )

    def _load(self, fields: state.State) -> None:
        tip = checks.number("the saved hex_tip", fields["hex_tip"], 0, LONGEST_HEX_TIP)
        self._assemble(saving.load_nav_map(fields), fields["cell_size"], fields["origin"], tip)

    def _capture(self) -> Any:
        nav_map = self._nav_map
        with nav_map.lock:
            return nav_map, self._frame, self._router, MapSnapshot(nav_map)

    def _restore(self, captured: Any) -> None:
        nav_map, frame, router, map_snapshot = captured
        with nav_map.lock:
            map_snapshot.restore()
        self._nav_map, self._frame, self._router = nav_map, frame, router
