"""What the readers of editors' files make of them. Lengths are in the editor's pixels."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastmove._base.state import Saved
from fastmove._base.types import Point, Rect

Properties: TypeAlias = dict[str, Any]
Outline: TypeAlias = Literal[
    "rect", "tile", "polygon", "polyline", "ellipse", "capsule", "point", "text"
]

# The bits of a flip. The diagonal one, which swaps x and y, applies first.
FLIP_X, FLIP_Y, FLIP_DIAGONAL = 4, 2, 1


@dataclass(frozen=True, kw_only=True)
class LevelObject(Saved):
    """A Tiled object, or an LDtk entity."""

    __module__ = "fastmove"

    id: int | str
    name: str = ""
    type: str = ""  # Tiled's class, or LDtk's identifier
    layer: str = ""
    rect: Rect  # its bounds in the world, from the top left, whatever its anchor and rotation
    outline: Outline = "rect"
    points: tuple[Point, ...] = ()  # in the world: a polygon's, a line's, or a turned rect's
    rotation: float = 0.0  # radians, clockwise
    tile: int = 0  # the id of a tile object
    flip: int = 0
    visible: bool = True
    properties: Properties = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class TileInfo:
    """What a tileset, or an IntGrid's definition, says of one id."""

    type: str = ""  # Tiled's class, or the name of an IntGrid value
    properties: Properties = field(default_factory=dict)
    size: Point = (0.0, 0.0)  # of its picture, which stands on the bottom left of its cell
    offset: Point = (0.0, 0.0)  # by which that picture is moved
    shapes: tuple[LevelObject, ...] = ()  # from the picture's top left


@dataclass(frozen=True, kw_only=True, eq=False)
class LevelLayer:
    """A layer of tiles, of IntGrid values or of objects."""

    __module__ = "fastmove"

    name: str  # unique within its level
    own_name: str  # as the editor shows it
    kind: Literal["tiles", "intgrid", "objects"]
    type: str = ""
    properties: Properties = field(default_factory=dict)
    visible: bool = True
    origin: Point = (0.0, 0.0)  # in the world, of the corner of cell (0, 0)
    tile_size: Point = (1.0, 1.0)
    # Both are indexed [y, x]. Id 0 is empty, and `flips` is None if no tile is flipped.
    ids: NDArray[np.int32] = field(default_factory=lambda: np.zeros((0, 0), np.int32))
    flips: NDArray[np.uint8] | None = None
    tiles: dict[int, TileInfo] = field(default_factory=dict)  # for the ids with something to say
    objects: tuple[LevelObject, ...] = ()


@dataclass(frozen=True, kw_only=True)
class LevelData:
    source: str  # the file, for messages
    name: str
    size: tuple[int, int]  # in tiles
    tile_size: Point
    origin: Point = (0.0, 0.0)  # in the world, of that area's top left
    layers: list[LevelLayer]  # from the back to the front
    tiles: dict[int, TileInfo] = field(default_factory=dict)  # by id, if ids are level-wide
    properties: Properties = field(default_factory=dict)
