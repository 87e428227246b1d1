"""`draw`: a grid or a world, with an overlay for each thing on it."""

import math
from itertools import cycle, pairwise

import numpy as np
from PIL import Image

from fastmove._base.checks import show
from fastmove._base.geometry import between, length, times
from fastmove._base.types import BoolArray, FloatArray, IntArray
from fastmove.characters.navigation.jump_map import JumpMap, JumpRoute
from fastmove.collision.hits import ProjectileHits, RayHit, RayHits
from fastmove.collision.projectiles import Projectiles
from fastmove.collision.sensor import Sensor
from fastmove.collision.world import World
from fastmove.crowd.crowd import Crowd
from fastmove.drawing.agents import draw_fleet, draw_plan
from fastmove.drawing.continuous import Continuous, draw_continuous
from fastmove.drawing.placing import Placement, cell_centers
from fastmove.drawing.worlds import draw_world
from fastmove.fleet.fleet import Fleet
from fastmove.fleet.plan import Plan
from fastmove.levels import Level, Project
from fastmove.paths import picture
from fastmove.paths._path import Path
from fastmove.paths.fields.flow_field import FlowField
from fastmove.paths.grid import Grid
from fastmove.paths.picture import COLORS, Color, GridCanvas
from fastmove.paths.results import Area, Route

_ARROW_SPACING = 20  # pixels, at least
_MASK_OPACITY = 110  # of 255
_TINT_OPACITY, _TINT_FADE = 150, 115  # of 255: at the cheapest cell, and lost by the costliest


def draw(
    grid: Grid | World | Crowd | Fleet,
    *things: Path
    | Route
    | JumpRoute
    | JumpMap
    | Area
    | FlowField
    | Crowd
    | Fleet
    | Plan
    | Sensor
    | Projectiles
    | ProjectileHits
    | RayHit
    | RayHits
    | BoolArray,
) -> Image.Image:
    """Draw a grid, a world, a crowd or a fleet, with each thing found on it in its own colour.

    Walls are dark, and costlier ground is browner. A thin wall is a dark line, a one-way step an
    arrowhead that points the open way, and a link a dashed arrow. A path or route runs from a ring
    to a dot, and is dashed where it takes a link. A mask is a flat tint. A range or a field is a
    tint that fades with cost, and a field has arrows. A crowd's agents are discs in the colour of
    their team, with a dark square if held and a cross if stuck. Each kind but the first has a rim
    of its own colour, and an agent on a link is hollow. A fleet's agents are discs coloured by id,
    with the same square, and a plan is a thin line for each, from a ring to a dot.

    A sensor's zones are outlines: bold if occupied, and grey if disabled. A shot is a dot with a
    tail, and a hit is a cross with a line along its normal. A world shows its platforms' paths.

    A jump map's floors and ladders are bold lines, and what it avoids has a yellow outline. A thin
    arrow follows the hero's feet along the quickest move from one floor to another, unless two
    quicker moves lead there.

    Args:
        grid: A `Grid`; a `World`, whose shapes and bodies are shown; or a `Crowd` or a `Fleet`,
            on its grid.
        *things: Routes, jump maps, crowds, sensors, pools of projectiles, and the hits of a pool or
            of rays, to draw over it. A grid also takes paths, ranges, flow fields,
            fleets, plans and boolean [y, x] masks.

    Returns:
        An RGB Pillow image, with no side longer than 2,048 pixels.

    Raises:
        TypeError: If `grid` or a thing is of any other type.
        ValueError: If a path, range, field, fleet, plan or mask does not fit the grid.
    """
    if isinstance(grid, World):
        return draw_world(grid, things)
    if isinstance(grid, Crowd | Fleet):
        return draw(grid.grid, *things, grid)
    if not isinstance(grid, Grid):
        advice = ""
        if isinstance(grid, Level | Project):
            advice = "; pass its world() or grid(), or use level.picture() for the art"
        elif isinstance(grid, JumpMap):
            advice = "; use draw(jump_map.world, jump_map)"
        raise TypeError(
            f"grid must be a Grid, a World, a Crowd or a Fleet, not {show(grid)}{advice}"
        )
    colored = list(zip(things, cycle(COLORS)))
    cells = picture.ground(grid.to_array(), grid.cost_array())
    for thing, color in colored:
        if isinstance(thing, Area | FlowField):
            cells.paste(color, mask=_tint(grid, thing))
        elif isinstance(thing, np.ndarray):
            cells.paste(color, mask=_flat_tint(grid, thing))
        elif not isinstance(thing, Path | Fleet | Plan | Continuous):
            raise TypeError(
                "draw takes a grid and then crowds, fleets, plans, sensors, projectiles, hits, "
                f"jump maps, masks, paths, routes, ranges or fields, not {show(thing)}"
            )
    canvas = GridCanvas(grid, cells)
    (width, height), (across, down) = grid.cell_size, canvas.frame.cell_size
    placement = Placement(grid.origin, (width / across, height / down))
    for thing, color in colored:
        if isinstance(thing, FlowField):
            _draw_arrows(canvas, thing, color)
        elif isinstance(thing, Path) and thing:
            _check_inside(grid, "path", thing.corners)
            _draw_path(canvas, thing, color)
        elif isinstance(thing, Continuous):
            draw_continuous(canvas, placement, thing, color)
        elif isinstance(thing, Fleet):
            _check_inside(grid, "fleet", thing.cells)
            draw_fleet(canvas, thing)
        elif isinstance(thing, Plan) and thing:
            _check_inside(grid, "plan", thing.cells.max(axis=0))
            draw_plan(canvas, grid, thing)
    return canvas.finished()


def _draw_path(canvas: GridCanvas, path: Path, color: Color) -> None:
    walks = [
        _bends(cell_centers(canvas, cells)).tolist()
        for cells in np.split(path.cells, [index + 1 for index in path.links])
    ]
    for walk in walks:
        canvas.line([walk[0], *walk], color)
    for before, after in pairwise(walks):
        canvas.dashes(before[-1], after[0], color)
    canvas.path_ends(walks[0][0], walks[-1][-1], color)


def _bends(points: FloatArray) -> FloatArray:
    """The ends of a line of equal steps, and the points where it bends."""
    keep = np.ones(len(points), dtype=bool)
    keep[1:-1] = ~np.isclose(np.diff(points, 2, axis=0), 0).all(axis=1)
    return points[keep]


def _check_inside(grid: Grid, kind: str, cells: IntArray) -> None:
    far_x, far_y = cells.max(axis=0, initial=0)
    if far_x >= grid.width or far_y >= grid.height:
        raise ValueError(
            f"a {kind} reaches x {far_x} and y {far_y}, outside the {grid.width}x{grid.height} grid"
        )


def _tint(grid: Grid, thing: Area | FlowField) -> Image.Image:
    """How strongly to colour each cell: most where it is cheapest, and not at all out of reach."""
    if isinstance(thing, Area):
        _check_inside(grid, "range", thing.cells)
        costs = np.full((grid.height, grid.width), np.inf)
        costs[thing.cells[:, 1], thing.cells[:, 0]] = thing.costs
    else:
        costs = thing.distance
        if costs.shape != (grid.height, grid.width):
            raise ValueError(f"{thing} does not match the {grid.width}x{grid.height} grid")
    reached = np.isfinite(costs)
    opacity = np.zeros(costs.shape, dtype=np.uint8)
    excess = costs[reached] - costs.min()  # a field with starting values may go below zero
    opacity[reached] = _TINT_OPACITY - _TINT_FADE * excess / (excess.max(initial=0) or 1)
    return Image.fromarray(opacity)


def _flat_tint(grid: Grid, mask: BoolArray) -> Image.Image:
    if mask.dtype != np.bool_:
        raise TypeError(f"a mask must hold booleans, not {mask.dtype}")
    if mask.shape != (grid.height, grid.width):
        raise ValueError(
            f"a mask of the {grid.width}x{grid.height} grid is indexed [y, x], so its shape must "
            f"be {grid.height, grid.width}, not {mask.shape}"
        )
    return Image.fromarray(mask * np.uint8(_MASK_OPACITY))


def _draw_arrows(canvas: GridCanvas, field: FlowField, color: Color) -> None:
    stride = math.ceil(_ARROW_SPACING / canvas.zoom)  # in cells
    middle = stride // 2
    shown = field.direction[middle::stride, middle::stride]
    for row, column in (np.argwhere(shown.any(axis=2)) * stride + middle).tolist():
        across, down = field.direction[row, column].tolist()
        x, y = center = canvas.frame.center_of((column, row))
        step = between(center, canvas.frame.center_of((column + across, row + down)))
        dx, dy = times(step, 0.3 * stride / length(step))
        tip = x + dx, y + dy
        barbs = [(x + 0.2 * dx + side * dy, y + 0.2 * dy - side * dx) for side in (-0.5, 0.5)]
        canvas.line([(x - dx, y - dy), tip], color, thin=True)
        canvas.line([barbs[0], tip, barbs[1]], color, thin=True)
