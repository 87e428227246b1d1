"""A world's shapes and bodies as an image."""

import math
from collections.abc import Iterable, Sequence
from itertools import cycle

from PIL import Image

from fastmove._base.checks import show
from fastmove._base.geometry import between, length, part_way, times
from fastmove._base.types import Point
from fastmove.collision.scene._queries import outlines_in
from fastmove.collision.world import World
from fastmove.levels import outlines
from fastmove.paths import picture
from fastmove.paths.picture import COLORS, Canvas, Color
from fastmove.paths.results import Route

_SHAPE_COLORS = (picture.WALL, (32, 122, 214), (214, 170, 96))  # solid, one-way, ladder
_ONE_WAY = 1  # its kind, as `outlines_in` numbers them
_PLATFORM_COLOR = (150, 82, 204)
_SOLID_BODY_FILL = (238, 160, 163)
_TOOTH_HEIGHT, _TOOTH_SPACING = 9, 16  # pixels


def draw_world(world: World, routes: Sequence[object]) -> Image.Image:
    left, top, width, height = extent = world.rect
    longest = max(width, height) or 1
    unit = max(min(world.tile_size or [longest / 32]), longest / 2048)  # stands for a cell
    size = max(math.ceil(width / unit), 1), max(math.ceil(height / unit), 1)
    canvas = Canvas(Image.new("RGB", size, picture.GROUND))

    def placed(points: Iterable[Point]) -> list[Point]:
        return [((x - left) / unit, (y - top) / unit) for x, y in points]

    for corners, kind, moving in outlines_in(world._registry.scene, *extent):
        points, color = placed(corners), _PLATFORM_COLOR if moving else _SHAPE_COLORS[kind]
        if kind == _ONE_WAY:  # only one face is there
            _draw_face(canvas, points[0], points[1], color)
        else:
            canvas.polygon(points, color)
        if len(set(points)) < 3:
            canvas.line(points, color, thin=True)
    for body in world._bodies():
        outline = placed(outlines.corners(body.rect))
        if body.solid:
            canvas.polygon(outline, _SOLID_BODY_FILL)
        canvas.line([*outline, outline[0]], COLORS[0], thin=True)
    for route, color in zip(routes, cycle(COLORS)):
        if not isinstance(route, Route):
            raise TypeError(f"a World is drawn with routes only, not {show(route)}")
        if route:
            canvas.path_line(placed(route), color)
    return canvas.finished()


def _draw_face(canvas: Canvas, start: Point, end: Point, color: Color) -> None:
    """A line with teeth on the side that it blocks. It runs clockwise round its shape."""
    canvas.line([start, end], color)
    along = between(start, end)
    if pixels := length(along) * canvas.zoom:
        outwards = times((along[1], -along[0]), _TOOTH_HEIGHT / pixels)
        count = max(round(pixels / _TOOTH_SPACING), 1)
        for tooth in range(count):
            canvas.arrowhead(part_way(start, end, (tooth + 0.5) / count), outwards, color)
