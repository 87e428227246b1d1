"""Where the outlines of tiles and objects lie, as polygons and polylines."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from fastmove._base.geometry import distance_between, length
from fastmove._base.types import Point, Rect
from fastmove.collision.shapes import Block, Face, Slope
from fastmove.levels.model import FLIP_DIAGONAL, FLIP_X, FLIP_Y, LevelObject, TileInfo

TOLERANCE = 0.45  # pixels from the true outline; with rounding, still under the promised half
_SNAP_DISTANCE = 0.5  # pixels: a corner drawn this close to a cell's edge is meant to be on it
_MAX_ARC_POINTS = 2**13  # enough for a quarter circle as large as coordinates allow
_FACE_MIDDLES: dict[Face, Point] = {  # in a tile of 2x2
    "top": (1, 0),
    "bottom": (1, 2),
    "left": (0, 1),
    "right": (2, 1),
}


class Figure(NamedTuple):
    """A polygon or, if it is not closed, a polyline."""

    points: Sequence[Point]
    closed: bool = True
    curved: bool = False  # whether the points were sampled from a curve, and not drawn by hand

    def mapped(self, move: Callable[[Point], Point]) -> "Figure":
        return self._replace(points=[move(point) for point in self.points])


def corners(rect: Rect) -> list[Point]:
    x, y, width, height = rect
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]


def bounds(points: Sequence[Point]) -> Rect:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def has_extent(thing: LevelObject) -> bool:
    """Whether it can be a wall, which a point, a label or a stray click cannot."""
    return thing.outline not in ("point", "text") and any(thing.rect[2:])


def figure_of(thing: LevelObject, zoom: float = 1) -> Figure:
    """An object's outline. Its curves stay within tolerance when enlarged by `zoom`."""
    points = thing.points or corners(thing.rect)
    if thing.outline not in ("ellipse", "capsule"):
        return Figure(points, thing.outline != "polyline")
    width, height = (distance_between(points[0], points[i]) for i in (1, 3))
    if not (width and height):
        return Figure(points)
    # Both are a box with rounded corners, whose radii are here in fractions of its sides.
    radius = (max if thing.outline == "ellipse" else min)(width, height) / 2
    across, down = min(radius / width, 0.5), min(radius / height, 0.5)
    arc = [(across * (1 - x), down * (1 - y)) for x, y in _quarter_circle(radius * zoom)]
    upper = arc + [(1 - x, y) for x, y in reversed(arc)]
    ring = upper + [(x, 1 - y) for x, y in reversed(upper)]
    return Figure([_in_box(points, share) for share in dict.fromkeys(ring)], curved=True)


def _quarter_circle(radius: float) -> list[Point]:
    """Unit vectors from (1, 0) to (0, 1). Halving needs no sine, in which platforms differ."""
    arc: list[Point] = [(1, 0), (0, 1)]
    while len(arc) < _MAX_ARC_POINTS:
        middles = [((a[0] + b[0]) / 2, (a[1] + b[1]) / 2) for a, b in pairwise(arc)]
        reach = length(middles[0])
        if radius * (1 - reach) <= TOLERANCE:
            break
        halves = zip(arc, ((x / reach, y / reach) for x, y in middles), strict=False)
        arc = [*(point for pair in halves for point in pair), arc[-1]]
    return arc


def _in_box(box: Sequence[Point], share: Point) -> Point:
    """A point given in fractions of a box's sides. The box is four corners, and may be turned."""
    origin, right, _, bottom = box
    x, y = (
        origin[i] + share[0] * (right[i] - origin[i]) + share[1] * (bottom[i] - origin[i])
        for i in (0, 1)
    )
    return x, y


def figure_of_shape(shape: Block | Slope) -> Figure:
    """In fractions of a tile."""
    if isinstance(shape, Block):
        return Figure(corners((shape.x, shape.y, shape.width, shape.height)))
    if shape.ceiling:
        return Figure([(0, 0), (1, 0), (1, shape.right), (0, shape.left)])
    return Figure([(0, 1 - shape.left), (1, 1 - shape.right), (1, 1), (0, 1)])


def flipped(point: Point, flip: int, size: Point) -> Point:
    """A point of a picture of `size`, once the picture is flipped."""
    (x, y), (width, height) = (point[::-1], size[::-1]) if flip & FLIP_DIAGONAL else (point, size)
    return width - x if flip & FLIP_X else x, height - y if flip & FLIP_Y else y


def flipped_face(face: Face, flip: int) -> Face:
    """The side of a tile that a face is on, once the tile is flipped."""
    middle = flipped(_FACE_MIDDLES[face], flip, (2, 2))
    return next(name for name, point in _FACE_MIDDLES.items() if point == middle)


def image_rect(info: TileInfo, flip: int, cell: Point) -> Rect:
    """Where a tile's image is drawn, from its cell's top left. A large one extends up and right."""
    size = info.size if all(info.size) else cell
    width, height = size[::-1] if flip & FLIP_DIAGONAL else size
    return info.offset[0], info.offset[1] + cell[1] - height, width, height


def tile_figures(info: TileInfo, flip: int, cell: Point, zoom: float = 1) -> list[Figure]:
    """A tile's collision shapes, in pixels from its cell's top left."""
    size = info.size if all(info.size) else cell
    left, top, _, _ = image_rect(info, flip, cell)

    def move(point: Point) -> Point:
        x, y = flipped(point, flip, size)
        return left + x, top + y

    return [figure.mapped(move) for figure in _collision_figures(info, zoom)]


def snapped(figure: Figure, cell: Point) -> Figure:
    """A tile's figure, with the corners that nearly lie on the edge of a cell put on it."""

    def snap(place: float, side: float) -> float:
        edge = math.floor(place / side + 0.5) * side
        return edge if abs(place - edge) <= _SNAP_DISTANCE else place

    if figure.curved:
        return figure
    return figure.mapped(lambda point: (snap(point[0], cell[0]), snap(point[1], cell[1])))


def object_figures(thing: LevelObject, info: TileInfo | None) -> list[Figure]:
    """An object's outline or, for a tile with collision shapes, those; in the world."""
    if not has_extent(thing):
        return []
    outline = figure_of(thing)
    if info is None or not all(info.size):
        return [outline]
    width, height = info.size

    def move(point: Point) -> Point:
        share = flipped((point[0] / width, point[1] / height), thing.flip, (1, 1))
        return _in_box(outline.points, share)

    zoom = length(thing.rect[2:]) / min(width, height)
    return [figure.mapped(move) for figure in _collision_figures(info, zoom)] or [outline]


def _collision_figures(info: TileInfo, zoom: float) -> list[Figure]:
    """On a tile, a polyline that ends where it began is filled: nothing could walk inside it."""
    figures = [figure_of(shape, zoom) for shape in info.shapes if has_extent(shape)]
    return [
        each._replace(closed=True) if each.points[0] == each.points[-1] else each
        for each in figures
    ]
