"""Turns trapezoids into blocks and slopes, for statics and for tiles."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from fastmove._base.geometry import length
from fastmove._base.types import Point, Rect
from fastmove.collision.shapes import ONE_WAY, SOLID, Block, Outline, Shape, Slope
from fastmove.levels.building.outlines import TOLERANCE
from fastmove.levels.building.trapezoids import ROUNDING, PieceBudget, Trapezoid

_CLEARANCE = 2**-12  # pixels: far above rounding, so a body meets the outer of two faces first


class Piece(NamedTuple):
    """A shape stretched over a rect."""

    rect: Rect
    shape: Shape

    def moved(self, x: float, y: float) -> "Piece":
        return Piece((self.rect[0] + x, self.rect[1] + y, *self.rect[2:]), self.shape)


@dataclass(frozen=True, kw_only=True)
class InsetSlope(Slope):
    """A slope over a part of its tile. Saves refer to this class by name."""

    part: Rect  # in fractions of the tile

    def outline(self) -> Outline:
        (x, y, width, height), whole = self.part, super().outline()
        top, bottom, cut_y = (
            min(y + share * height, 1) for share in (whole.top, whole.bottom, whole.cut_y)
        )
        return whole._replace(left=x, top=top, right=min(x + width, 1), bottom=bottom, cut_y=cut_y)


def pieces(trapezoid: Trapezoid, one_way: bool, budget: PieceBudget) -> Iterator[Piece]:
    """Blocks and slopes that together are the trapezoid; if one-way, its floor."""
    left, right, tops, bottoms = trapezoid
    if one_way:
        yield _stretched(left, right, tops, max(*tops, min(bottoms)), True)
    elif max(tops) <= min(bottoms) + ROUNDING:
        yield from _floor_and_ceiling(trapezoid)
    else:
        for part in _short_parts(trapezoid, budget):
            yield from _floor_and_ceiling(part)
        if abs(tops[1] - tops[0]) > right - left:
            # A body takes a steep slope that is lower than its step for a step, and would climb
            # the short parts. One floor over them all makes the band the wall that it looks.
            shift = _CLEARANCE if tops[0] < tops[1] else -_CLEARANCE
            yield _stretched(left + shift, right + shift, tops, max(tops), True)


def _floor_and_ceiling(trapezoid: Trapezoid) -> Iterator[Piece]:
    """A trapezoid that a level line can cross from side to side, as the parts above and below."""
    left, right, tops, bottoms = trapezoid
    if bottoms[0] == bottoms[1]:
        yield _stretched(left, right, tops, bottoms[0], False)
    elif tops[0] == tops[1]:
        yield _stretched(left, right, bottoms, tops[0], False)
    else:
        yield _stretched(left, right, tops, min(bottoms), False)
        yield _stretched(left, right, bottoms, min(bottoms), False)


def _short_parts(trapezoid: Trapezoid, budget: PieceBudget) -> Iterator[Trapezoid]:
    """Cut a slanted band, from its high end down, into parts that a level line can cross.

    The thinner the band, the shorter the parts. So where it is thinner than the tolerance, it is
    thickened downwards: the floor stays exact, and neither side gets steps.
    """
    left, right, tops, bottoms = trapezoid
    order = 1 if tops[0] < tops[1] else -1
    (start, end), (top, last_top) = (left, right)[::order], tops[::order]
    bottom, last_bottom = bottoms[::order]
    drop, lower_drop, width = last_top - top, last_bottom - bottom, right - left
    if width <= ROUNDING:
        yield Trapezoid(left, right, (top, top), (last_bottom, last_bottom))
        return
    least_depth = TOLERANCE * length((width, min(drop, lower_drop))) / width

    def side(y: float) -> tuple[float, float, float]:
        """The x, top and bottom of the band where its floor is at y."""
        if y >= last_top - ROUNDING:
            return end, last_top, last_bottom
        share = (y - top) / drop
        thickened = min(y + least_depth, last_top)
        return start + share * (end - start), y, max(bottom + share * lower_drop, thickened)

    sides = [side(top)]
    while sides[-1][1] < last_top:
        budget.spend(2)
        sides.append(side(sides[-1][2]))
    for pair in pairwise(sides):
        xs, part_tops, part_bottoms = zip(*pair[::order], strict=True)
        yield Trapezoid(xs[0], xs[1], part_tops, part_bottoms)


def _stretched(left: float, right: float, face: Point, base: float, one_way: bool) -> Piece:
    """The piece between a level `base` and a `face`, which is a y at each side."""
    top, height = min(*face, base), max(*face, base) - min(*face, base)
    rect = left, top, max(right - left, 0), height
    if face[0] == face[1] or left == right:
        return Piece(rect, ONE_WAY if one_way else SOLID)
    left_share, right_share = (min(abs(base - y) / height, 1) for y in face)
    ceiling = not one_way and base < (face[0] + face[1]) / 2
    return Piece(rect, Slope(left_share, right_share, one_way=one_way, ceiling=ceiling))


def fits(rect: Rect, cell: Point) -> bool:
    """Whether a rect, given from a cell's top left, lies within that cell."""
    x, y, width, height = rect
    return max(-x, -y, x + width - cell[0], y + height - cell[1]) <= ROUNDING


def in_tile(piece: Piece, cell: Point) -> Shape:
    """A piece that fits its cell, as a shape of that tile."""
    rect, shape = piece
    x, y, width, height = (min(max(rect[i] / cell[i % 2], 0), 1) for i in range(4))
    width, height = min(width, 1 - x), min(height, 1 - y)
    if isinstance(shape, Block):
        return Block(x, y, width, height, one_way=shape.one_way)
    if not isinstance(shape, Slope):
        return shape
    beyond = y if shape.ceiling else 1 - y - height
    if width < 1 or (beyond > ROUNDING and not shape.one_way):
        return InsetSlope(
            shape.left,
            shape.right,
            one_way=shape.one_way,
            ceiling=shape.ceiling,
            part=(x, y, width, height),
        )
    left, right = (min(max(beyond + side * height, 0), 1) for side in (shape.left, shape.right))
    return replace(shape, left=left, right=right)
