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
from fastmove.collision.world_grid import union
from fastmove.drawing.continuous import DISABLED, Continuous, draw_continuous
from fastmove.drawing.jumps import jump_extents
from fastmove.drawing.placing import Placement
from fastmove.levels.building import outlines
from fastmove.paths import picture
from fastmove.paths.picture import COLORS, Canvas, Color

_SHAPE_COLORS = (picture.WALL, (32, 122, 214), (214, 170, 96))  # solid, one-way, ladder
_ONE_WAY = 1  # its kind, as `outlines_in` numbers them
_PLATFORM_COLOR = (150, 82, 204)
_SOLID_BODY_FILL = (238, 160, 163)
_STOP_RADIUS = 4  # pixels: the dot at each point of a platform's path
_TOOTH_HEIGHT, _TOOTH_SPACING = 9, 16  # pixels


def draw_world(world: World, things: Sequence[object]) -> Image.Image:
    left, top, width, height = extent = union([world.rect, *jump_extents(things)])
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
    for collider in *world.statics, *world.platforms:
        if not collider.collision_layer:
            outline = placed(outlines.corners(collider.rect))
            canvas.line([*outline, outline[0]], DISABLED, thin=True)
    for platform in world.platforms:
        if track := platform._track:
            stops = placed(track.points)
            canvas.line([stops[-1 if track.loop else 0], *stops], _PLATFORM_COLOR, thin=True)
            for stop in stops:
                canvas.ellipse(stop, (_STOP_RADIUS / canvas.zoom,) * 2, _PLATFORM_COLOR)
    for body in world._bodies():
        outline = placed(outlines.corners(body.rect))
        if body.solid:
            canvas.polygon(outline, _SOLID_BODY_FILL)
        canvas.line([*outline, outline[0]], COLORS[0], thin=True)
    for thing, color in zip(things, cycle(COLORS)):
        if not isinstance(thing, Continuous):
            raise TypeError(
                "a World is drawn with jump maps, crowds, sensors, projectiles, hits and routes "
                f"only, not {show(thing)}"
            )
        draw_continuous(canvas, Placement((left, top), (unit, unit)), thing, color)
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
