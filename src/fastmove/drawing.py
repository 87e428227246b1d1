"""Pictures for debugging and docs: a grid, and one overlay for each thing found on it."""

import math
from collections.abc import Iterable, Sequence
from itertools import cycle

import numpy as np
from PIL import Image, ImageDraw

from fastmove._base.checks import show
from fastmove._base.types import IntArray, Point
from fastmove.collision.scene._queries import outlines_in
from fastmove.collision.world import World
from fastmove.crowd.crowd import Crowd
from fastmove.levels import outlines
from fastmove.levels.mask.images import Color
from fastmove.paths import picture
from fastmove.paths._path import Path
from fastmove.paths.flow_field import FlowField
from fastmove.paths.grid import Grid
from fastmove.paths.results import Area, Route

_COLORS = ((226, 61, 76), (32, 122, 214), (24, 150, 100), (150, 82, 204), (236, 136, 24))
_SHAPE_COLORS = (picture.WALL, (32, 122, 214), (214, 170, 96))  # solid, one-way, ladder
_PLATFORM_COLOR = (150, 82, 204)
_OVERSAMPLING = 2  # Pillow's lines are jagged, so they are drawn larger and scaled down
_MARK_CORNERS = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))  # in an agent's radii
_ARROW_SPACING = 20  # pixels, at least


def draw(
    grid: Grid | World | Crowd, *things: Path | Route | Area | FlowField | Crowd
) -> Image.Image:
    """Draw a grid, a world or a crowd, with each thing found on it in its own colour.

    Walls are dark, and costlier ground is browner. A path or route runs from a ring to a dot. A
    range or a field is a tint that fades with cost, and a field has arrows. A crowd's agents are
    discs in the colour of their team, with a dark square if held and a pale cross if stuck.

    Args:
        grid: A `Grid`; a `World`, whose shapes and bodies are shown; or a `Crowd`, on its grid.
        *things: Paths, routes, ranges, flow fields and crowds to draw over it. A world takes only
            routes.

    Returns:
        An RGB Pillow image, with no side longer than 2,048 pixels.

    Raises:
        TypeError: If `grid` or a thing is of any other type.
        ValueError: If a path, range or field does not fit the grid.
    """
    if isinstance(grid, World):
        return _draw_world(grid, things)
    if isinstance(grid, Crowd):
        return draw(grid.grid, *things, grid)
    if not isinstance(grid, Grid):
        raise TypeError(f"grid must be a Grid, a World or a Crowd, not {show(grid)}")
    colored = list(zip(things, cycle(_COLORS)))
    cells = picture.ground(grid.to_array(), grid.cost_array())
    for thing, color in colored:
        if isinstance(thing, Area | FlowField):
            cells.paste(color, mask=_tint(grid, thing))
        elif not isinstance(thing, Path | Route | Crowd):
            raise TypeError(
                "draw takes a grid and then crowds, paths, routes, ranges or fields, "
                f"not {show(thing)}"
            )
    canvas = _Canvas(cells)
    for thing, color in colored:
        if isinstance(thing, FlowField):
            _draw_arrows(canvas, thing, color)
        elif isinstance(thing, Path) and thing:
            _check_inside(grid, "path", thing.corners)
            canvas.path_line([(x + 0.5, y + 0.5) for x, y in thing.corners.tolist()], color)
        elif isinstance(thing, Route) and thing:
            canvas.path_line(((thing.points - grid.origin) / grid.cell_size).tolist(), color)
        elif isinstance(thing, Crowd):
            _draw_agents(canvas, grid, thing)
    return canvas.image.reduce(_OVERSAMPLING)


class _Canvas:
    """A picture to draw on in cell units: cell (0, 0) spans (0, 0) to (1, 1)."""

    def __init__(self, cells: Image.Image) -> None:
        self.zoom = picture.pixels_per_cell(cells.size)
        self.image = picture.enlarged(cells, _OVERSAMPLING)
        self._pen = ImageDraw.Draw(self.image)
        self._scale = self.zoom * _OVERSAMPLING
        self._stroke = max(int(self.zoom) // 5, 3) * _OVERSAMPLING  # pixels

    def line(self, points: Sequence[Point], color: Color, *, thin: bool = False) -> None:
        pixels = [(x * self._scale, y * self._scale) for x, y in points]
        self._pen.line(pixels, color, _OVERSAMPLING + 1 if thin else self._stroke, joint="curve")

    def polygon(self, points: Sequence[Point], color: Color) -> None:
        pixels = [(x * self._scale, y * self._scale) for x, y in points]
        self._pen.polygon(pixels, color)

    def ellipse(self, center: Point, radii: Point, color: Color) -> None:
        """At least a pixel wide in the finished picture, however small."""
        x, y = (value * self._scale for value in center)
        half_width, half_height = (max(radius * self._scale, _OVERSAMPLING) for radius in radii)
        self._pen.ellipse((x - half_width, y - half_height, x + half_width, y + half_height), color)

    def path_line(self, points: Sequence[Point], color: Color) -> None:
        self.line([points[0], *points], color)
        radius = 2.25 * self._stroke
        for point, fill in (points[0], picture.GROUND), (points[-1], color):
            x, y = point[0] * self._scale, point[1] * self._scale
            box = x - radius, y - radius, x + radius, y + radius
            self._pen.ellipse(box, fill, color, self._stroke)


def _draw_world(world: World, routes: Sequence[object]) -> Image.Image:
    left, top, width, height = extent = world.rect
    longest = max(width, height) or 1
    unit = max(min(world.tile_size or [longest / 32]), longest / 2048)  # stands for a cell
    size = max(math.ceil(width / unit), 1), max(math.ceil(height / unit), 1)
    canvas = _Canvas(Image.new("RGB", size, picture.GROUND))

    def placed(points: Iterable[Point]) -> list[Point]:
        return [((x - left) / unit, (y - top) / unit) for x, y in points]

    for corners, kind, moving in outlines_in(world._registry.scene, *extent):
        points, color = placed(corners), _PLATFORM_COLOR if moving else _SHAPE_COLORS[kind]
        if kind == 1:  # only one face is there
            canvas.line(points, color)
        else:
            canvas.polygon(points, color)
        if len(set(points)) < 3:
            canvas.line(points, color, thin=True)
    for body in world._bodies():
        outline = placed(outlines.corners(body.rect))
        canvas.line([*outline, outline[0]], _COLORS[0], thin=True)
    for route, color in zip(routes, cycle(_COLORS)):
        if not isinstance(route, Route):
            raise TypeError(f"a World is drawn with routes only, not {show(route)}")
        if route:
            canvas.path_line(placed(route), color)
    return canvas.image.reduce(_OVERSAMPLING)


def _draw_agents(canvas: _Canvas, grid: Grid, crowd: Crowd) -> None:
    ids = np.flatnonzero(crowd.active)
    centers = (crowd.positions[ids] - grid.origin) / grid.cell_size
    radii = crowd.radii[ids, None] / grid.cell_size
    for team, center, radius in zip(crowd.teams[ids], centers, radii, strict=True):
        canvas.ellipse(center, radius, _COLORS[team % len(_COLORS)])
    # Marks come last, so that no disc hides one.
    squares = centers[:, None] + radii[:, None] * _MARK_CORNERS
    for square in squares[crowd.held[ids]].tolist():
        canvas.polygon(square, picture.WALL)
    for square in squares[crowd.stuck[ids]].tolist():
        canvas.line(square[::2], picture.GROUND, thin=True)
        canvas.line(square[1::2], picture.GROUND, thin=True)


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
    opacity[reached] = 150 - 115 * costs[reached] / (costs[reached].max(initial=0) or 1)
    return Image.fromarray(opacity)


def _draw_arrows(canvas: _Canvas, field: FlowField, color: Color) -> None:
    stride = math.ceil(_ARROW_SPACING / canvas.zoom)  # in cells
    middle = stride // 2
    shown = field.direction[middle::stride, middle::stride]
    for row, column in np.argwhere(shown.any(axis=2)).tolist():
        dx, dy = (0.3 * stride * shown[row, column] / math.hypot(*shown[row, column])).tolist()
        x, y = column * stride + middle + 0.5, row * stride + middle + 0.5
        tip = x + dx, y + dy
        barbs = [(x + 0.2 * dx + side * dy, y + 0.2 * dy - side * dx) for side in (-0.5, 0.5)]
        canvas.line([(x - dx, y - dy), tip], color, thin=True)
        canvas.line([barbs[0], tip, barbs[1]], color, thin=True)
