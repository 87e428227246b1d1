"""What a world says that a body or a rect has met."""

from typing import Any, NamedTuple

from fastmove._base.types import Cell, Point
from fastmove.collision.tile_layer import TileLayer


class Contact(NamedTuple):
    """Something that stopped or deflected a body, from `Body.contacts`; or that a ray or shot hit.

    Attributes:
        collider: The `TileLayer`, `Static`, `Platform` or `Body`, or a target's `Crowd` or
            `Formation`. None for a bounded world's edge, or for something that has been removed.
        cell: The (x, y) of a layer's cell, or else None.
        tile: The id that the cell had at the time, or None.
        normal: A unit vector out of the shape.
    """

    collider: Any
    cell: Cell | None
    tile: int | None
    normal: Point


class Tile(NamedTuple):
    """One cell of a layer, from `World.tiles_in`.

    Attributes:
        layer: The layer that it belongs to.
        cell: Its (x, y) in that layer.
        tile: Its id.
    """

    layer: TileLayer
    cell: Cell
    tile: int


Contact.__module__ = Tile.__module__ = "fastmove"
