"""What a world says that a body, a ray or a rect has met."""

from typing import Any, NamedTuple

from fastmove._base.types import Cell, Point
from fastmove.collision.tile_layer import TileLayer


class Contact(NamedTuple):
    """Something that stopped a body."""

    collider: Any  # a TileLayer, Static or Platform; None for a bounded edge
    cell: Cell | None  # of a layer
    tile: int | None  # the id that the cell had
    normal: Point  # a unit vector, out of the shape


class RayHit(NamedTuple):
    collider: Any
    cell: Cell | None
    tile: int | None
    normal: Point  # (0, 0) if the ray starts inside
    point: Point
    distance: float
    fraction: float  # of the way from start to end


class Tile(NamedTuple):
    layer: TileLayer
    cell: Cell
    tile: int


Contact.__module__ = RayHit.__module__ = Tile.__module__ = "fastmove"
