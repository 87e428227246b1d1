"""Editors' polygons and lines as exact collision shapes, or an error where there are none."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.types import Point, Rect
from fastmove.collision.shapes import ONE_WAY, SOLID, Block, Face, Shape, Slope
from fastmove.levels.model import FLIP_DIAGONAL, FLIP_X, FLIP_Y, LevelObject, TileInfo

_SNAP_DISTANCE = (
    0.5  # pixels: a corner drawn by hand this close to a tile's edge is meant to be on it
)
_ROUNDING = 1e-9
_MAX_CORNERS = 2000  # cutting a polygon up takes time in the square of this
_FACE_MIDDLES: dict[Face, Point] = {
    "top": (1, 0),
    "bottom": (1, 2),
    "left": (0, 1),
    "right": (2, 1),
}


class UnsupportedShapeError(Exception):
    """The message says what the shape is, as in "an ellipse"."""


class Figure(NamedTuple):
    """A polygon or, if it is not closed, a polyline."""

    points: Sequence[Point]
    closed: bool = True

    def mapped(self, move: Callable[[Point], Point]) -> "Figure":
        return Figure([move(point) for point in self.points], self.closed)


class Piece(NamedTuple):
    """A plain block or a slope, stretched over a rect."""

    rect: Rect
    shape: Block | Slope


def corners(rect: Rect) -> list[Point]:
    x, y, width, height = rect
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]


def figure_of(thing: LevelObject) -> Figure:
    if thing.outline in ("rect", "tile") and (thing.rect[2] or thing.rect[3]):
        return Figure(thing.points or corners(thing.rect))
    if thing.outline in ("polygon", "polyline"):
        return Figure(thing.points, thing.outline == "polygon")
    kinds = {"ellipse": "an ellipse", "capsule": "a capsule", "text": "text"}
    raise UnsupportedShapeError(kinds.get(thing.outline, "a point"))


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


def tile_figures(info: TileInfo, flip: int, cell: Point) -> list[Figure]:
    """A tile's collision shapes, in fractions of the cell that it stands in."""
    size = info.size if all(info.size) else cell
    lift = size[0 if flip & FLIP_DIAGONAL else 1] - cell[1]

    def share(place: float, length: float) -> float:
        return (
            0
            if abs(place) <= _SNAP_DISTANCE
            else 1
            if abs(place - length) <= _SNAP_DISTANCE
            else place / length
        )

    def move(point: Point) -> Point:
        x, y = flipped(point, flip, size)
        return share(x + info.offset[0], cell[0]), share(y + info.offset[1] - lift, cell[1])

    return [figure_of(shape).mapped(move) for shape in info.shapes]


def object_figures(thing: LevelObject, info: TileInfo | None) -> list[Figure]:
    """An object's outline or, for a tile with collision shapes, those; in the world."""
    outline = figure_of(thing)
    if info is None or not info.shapes or not all(info.size):
        return [outline]
    origin, right, _, bottom = outline.points

    def move(point: Point) -> Point:
        across, down = flipped(
            (point[0] / info.size[0], point[1] / info.size[1]), thing.flip, (1, 1)
        )
        x, y = (
            origin[i] + across * (right[i] - origin[i]) + down * (bottom[i] - origin[i])
            for i in (0, 1)
        )
        return x, y

    return [figure_of(shape).mapped(move) for shape in info.shapes]


def pieces(figure: Figure, one_way: bool) -> Iterator[Piece]:
    """Blocks and slopes that together are exactly the figure; if one-way, exactly its floors."""
    if len(figure.points) > _MAX_CORNERS:
        raise UnsupportedShapeError(f"an outline of more than {_MAX_CORNERS:,} points")
    # A tile's shapes are stretched with the object that shows it, which can take them anywhere.
    if not all(abs(place) <= MAX_COORDINATE for point in figure.points for place in point):
        raise UnsupportedShapeError(f"a shape past the limit of {MAX_COORDINATE:,} on coordinates")
    if not figure.closed or len({x for x, _ in figure.points}) == 1:
        for first, last in dict.fromkeys(tuple(sorted(pair)) for pair in pairwise(figure.points)):
            if not one_way and first[0] != last[0] and first[1] != last[1]:
                raise UnsupportedShapeError("a slanted line, which can only be one_way")
            floor = first[1], last[1]
            yield _stretched(first[0], last[0], floor, max(floor), one_way)
        return
    for left, right, tops, bottoms in _trapezoids(figure.points):
        highest_bottom = min(bottoms)
        if one_way:
            yield _stretched(left, right, tops, max(*tops, highest_bottom), True)
        elif max(tops) > highest_bottom + _ROUNDING:
            raise UnsupportedShapeError(
                "a polygon with a part that is slanted both above and below"
            )
        elif bottoms[0] == bottoms[1]:
            yield _stretched(left, right, tops, highest_bottom, False)
        elif tops[0] == tops[1]:
            yield _stretched(left, right, bottoms, tops[0], False)
        else:
            yield _stretched(left, right, tops, highest_bottom, False)
            yield _stretched(left, right, bottoms, highest_bottom, False)


def _stretched(left: float, right: float, face: Point, base: float, one_way: bool) -> Piece:
    """The piece between a level `base` and a `face`, which is a y at each side."""
    top, height = min(*face, base), max(*face, base) - min(*face, base)
    rect = left, top, right - left, height
    if face[0] == face[1] or left == right:
        return Piece(rect, ONE_WAY if one_way else SOLID)
    left_share, right_share = (min(abs(base - y) / height, 1) for y in face)
    return Piece(
        rect, Slope(left_share, right_share, one_way=one_way, ceiling=base < max(face) - _ROUNDING)
    )


def _trapezoids(points: Sequence[Point]) -> Iterator[tuple[float, float, Point, Point]]:
    """Cut a polygon at the x of each corner, into trapezoids: (left, right, tops, bottoms)."""
    edges = [sorted(pair) for pair in pairwise([*points, points[0]])]
    for left, right in pairwise(sorted({x for x, _ in points})):
        crossing = sorted(
            (_y_at(first, last, left), _y_at(first, last, right))
            for first, last in edges
            if first[0] <= left and right <= last[0]
        )
        if any(upper[1] > lower[1] + _ROUNDING for upper, lower in pairwise(crossing)):
            raise UnsupportedShapeError("a polygon that crosses itself")
        for tops, bottoms in zip(crossing[::2], crossing[1::2], strict=True):
            yield left, right, tops, bottoms


def _y_at(first: Point, last: Point, x: float) -> float:
    if x == last[0]:
        return last[1]
    return first[1] + (last[1] - first[1]) * (x - first[0]) / (last[0] - first[0])


def in_tile(piece: Piece) -> Shape:
    """A piece whose rect is in fractions of a tile, as the shape of that tile."""
    (x, y, width, height), shape = piece
    if min(x, y) < 0 or max(x + width, y + height) > 1 + _ROUNDING:
        raise UnsupportedShapeError("a shape that reaches outside its cell")
    if isinstance(shape, Block):
        return Block(x, y, width, height, one_way=shape.one_way)
    beyond = y if shape.ceiling else 1 - y - height
    if width < 1 or (beyond > _ROUNDING and not shape.one_way):
        raise UnsupportedShapeError("a slope that does not span its tile from a side to a side")
    left, right = (min(max(beyond + side * height, 0), 1) for side in (shape.left, shape.right))
    return replace(shape, left=left, right=right)
