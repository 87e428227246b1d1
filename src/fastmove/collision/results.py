"""What a world says that a body, a ray or a rect has met."""

from typing import Any, NamedTuple

import numpy as np

from fastmove._base import state
from fastmove._base.types import BoolArray, Cell, FloatArray, Point
from fastmove.collision.tile_layer import TileLayer


class Contact(NamedTuple):
    """Something that stopped or deflected a body, from `Body.contacts`.

    Attributes:
        collider: The `TileLayer`, `Static`, `Platform` or `Body`. None for a bounded world's edge,
            or for something that has been removed.
        cell: The (x, y) of a layer's cell, or else None.
        tile: The id that the cell had at the time, or None.
        normal: A unit vector out of the shape.
    """

    collider: Any
    cell: Cell | None
    tile: int | None
    normal: Point


class RayHit(NamedTuple):
    """The first shape on a segment, from `World.raycast`.

    Attributes:
        collider: The `TileLayer`, `Static`, `Platform` or `Body`. None for a bounded world's edge,
            or for something that has been removed.
        cell: The (x, y) of a layer's cell, or else None.
        tile: The id that the cell had at the time, or None.
        normal: A unit vector out of the shape; (0, 0) if the ray starts inside it.
        point: Where the ray hits, as (x, y).
        distance: From the ray's start to `point`, in world units.
        fraction: That distance as a part of the ray's length, from 0 to 1.
    """

    collider: Any
    cell: Cell | None
    tile: int | None
    normal: Point
    point: Point
    distance: float
    fraction: float


class RayHits(NamedTuple):
    """What each ray of a batch hits first, from `World.raycasts`.

    The arrays are new. They have shape (n,) or (n, k), and the last two a further axis for (x, y).

    Attributes:
        hit: Whether the ray hits anything.
        fractions: How far it gets, as a part of its length from 0 to 1; 1 for a miss.
        points: Where it hits; its end for a miss.
        normals: A unit vector out of the shape; (0, 0) for a miss, or a ray that starts inside.
    """

    hit: BoolArray
    fractions: FloatArray
    points: FloatArray
    normals: FloatArray

    def __reduce__(self) -> tuple[Any, ...]:
        saved = state.stamped(arrays=[state.packed(np.asarray(each)) for each in self])
        return self._restored, (saved,), getattr(self, "__dict__", None)

    @classmethod
    def _restored(cls, saved: state.State) -> "RayHits":
        """This method's name is part of the saved format."""
        with state.loading("RayHits"):
            return cls._make(map(state.unpacked, state.upgraded(cls, saved)["arrays"]))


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


Contact.__module__ = RayHit.__module__ = RayHits.__module__ = Tile.__module__ = "fastmove"
