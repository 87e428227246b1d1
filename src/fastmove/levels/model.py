"""The data that the Tiled and LDtk readers produce. Lengths are in the editor's pixels."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastmove._base import state
from fastmove._base.types import Point, Rect
from fastmove.levels import migrations
from fastmove.levels.colors import Rgba
from fastmove.levels.projection import Isometric
from fastmove.paths.grid import HexLayout

Properties: TypeAlias = dict[str, Any]
Outline: TypeAlias = Literal[
    "rect", "tile", "polygon", "polyline", "ellipse", "capsule", "point", "text"
]
Orientation: TypeAlias = Literal["orthogonal", "isometric", "hexagonal"]
Source: TypeAlias = tuple[int, int, int, int]  # a rect of an image
Frames: TypeAlias = tuple[tuple[int, int], ...]  # of an animation: each id, and its milliseconds
# A tile object as it is drawn: its id, then a `Sprite`'s rect, flip, rotation and opacity.
Picture: TypeAlias = tuple[int, Rect, int, float, float]

# The bits of a flip. The diagonal one, which swaps x and y, applies first.
FLIP_X, FLIP_Y, FLIP_DIAGONAL = 4, 2, 1


@dataclass(frozen=True, kw_only=True)
class LevelObject(state.Saved):
    """A Tiled object, or an LDtk entity. `Level.find` returns these, and they are read-only.

    The constructor takes each attribute as a keyword, and needs only `id` and `rect`.

    Attributes:
        id: Tiled's object id, or LDtk's `iid`.
        name: Its name in Tiled, or its identifier in LDtk.
        type: Its class in Tiled, or its identifier in LDtk.
        layer: The name of its layer.
        rect: Its bounds in the world as `(x, y, width, height)`, from the top left whatever its
            anchor and rotation.
        outline: `"rect"`, `"tile"`, `"polygon"`, `"polyline"`, `"ellipse"`, `"capsule"`,
            `"point"` or `"text"`.
        points: In the world, the points of a polygon or polyline, or the corners of a rotated
            box. Otherwise empty.
        rotation: In radians, clockwise.
        tile: The tile id of a tile object, or else 0.
        flip: A tile object's flips, as a sum: 4 horizontal, 2 vertical and 1 diagonal.
        visible: Whether the editor shows it.
        properties: Its custom properties, including those from its template and its tile.
    """

    __module__ = "fastmove"
    _KINDS: ClassVar = {"name": str, "type": str, "properties": Mapping}

    id: int | str
    name: str = ""
    type: str = ""
    layer: str = ""
    rect: Rect
    outline: Outline = "rect"
    points: tuple[Point, ...] = ()
    rotation: float = 0.0
    tile: int = 0
    flip: int = 0
    visible: bool = True
    properties: Properties = field(default_factory=dict)

    def _check_loaded(self) -> None:
        super()._check_loaded()
        numbers = *self.rect, self.rotation, *(each for point in self.points for each in point)
        state.require("LevelObject", all(map(math.isfinite, numbers)), "it has no place")


@dataclass(frozen=True, kw_only=True)
class TileInfo:
    """The class, properties and collision shapes of one tile id or IntGrid value."""

    type: str = ""  # Tiled's class, or the name of an IntGrid value
    properties: Properties = field(default_factory=dict)
    size: Point = (0.0, 0.0)  # of its image, whose bottom left is at the cell's bottom left
    offset: Point = (0.0, 0.0)  # how far the image is moved from there
    shapes: tuple[LevelObject, ...] = ()  # relative to the image's top left


NO_INFO = TileInfo()  # of a tile that its tileset says nothing about


class TileSheet(NamedTuple):
    """The art of a run of tile ids, which are cut from one image in rows.

    An image collection has a sheet of one tile for each of its images.
    """

    first: int  # the id of its top left tile
    stop: int  # one past its last id
    image: str  # the path of the art file
    size: tuple[int, int]  # of a tile in the image
    columns: int = 1  # 0 if the file does not say
    corner: tuple[int, int] = (0, 0)  # of the first tile in the image
    spacing: int = 0  # between tiles in the image
    offset: Point = (0.0, 0.0)  # how far a tile is drawn from its place, before any scaling
    fills_cell: bool = False  # whether a tile is scaled to its layer's cells
    keeps_aspect: bool = False  # whether it keeps its proportions when it is scaled
    transparent: Rgba | None = None  # the colour that is not drawn
    from_top: bool = False  # whether `offset` is from a cell's top left, and flips with the tile

    def placed_rect(self, flip: int, cell: Point) -> Rect:
        """Where a tile is drawn from its cell's top left, if `from_top`."""
        (x, y), (width, height) = self.offset, self.size
        x = cell[0] - width - x if flip & FLIP_X else x
        y = cell[1] - height - y if flip & FLIP_Y else y
        return x, y, width, height


class PlacedTile(NamedTuple):
    """A tile at any position, as LDtk's stacked tiles and auto-tiles are."""

    id: int  # as in the layer's sheets
    x: float  # of its top left, from the layer's origin
    y: float
    flip: int = 0
    opacity: float = 1.0


class LayerImage(NamedTuple):
    """The art of an image layer, whose top left is at the layer's origin."""

    path: str
    source: Source | None = None  # the part that is drawn; None if the file states no size
    scale: Point = (1.0, 1.0)
    repeats: tuple[bool, bool] = (False, False)  # along x and y
    transparent: Rgba | None = None  # the colour that is not drawn


@dataclass(frozen=True, kw_only=True, eq=False)
class LevelLayer(state.Saved):
    """A layer of tiles, of IntGrid values, of objects or of one image, as in `Level.layers`.

    The constructor takes each attribute as a keyword, and needs `name`, `own_name` and `kind`.

    Attributes:
        name: Its name, made unique within its level.
        own_name: Its name as the editor shows it.
        kind: `"tiles"`, `"intgrid"`, `"objects"` or `"image"`.
        type: Its class in Tiled.
        properties: Its custom properties, including those of the groups that it is in.
        visible: Whether the editor shows it.
        origin: The world position of the top left of cell (0, 0).
        tile_size: The width and height of a cell.
        ids: Each cell's tile id or IntGrid value, indexed `[y, x]`, with 0 for an empty cell.
            An object layer or an image layer has no cells.
        flips: Each cell's flips, as a sum: 4 horizontal, 2 vertical and 1 diagonal. None if no
            tile is flipped.
        tiles: By id, the `type`, `properties` and collision `shapes` of the tiles that have any.
        objects: The objects of an object layer, in the file's order.
        opacity: From 0 to 1, including that of the groups that it is in.
        tint: The `(red, green, blue, alpha)`, from 0 to 255, that its art is multiplied by,
            including the tints of its groups. None if it has none.
        parallax: How far it scrolls along x and y for each pixel that the camera moves, including
            the factors of its groups. At 1 it moves with the level, and at 0 it stays still.
        animations: By id, the frames of each animated tile, as `(id, milliseconds)`.
        placed: In LDtk, every tile as `(id, x, y, flip, opacity)`, from the back to the front,
            with its top left measured from `origin`. Several may share a cell. If there are
            any, they are drawn in place of `ids`.
        sheets: Where its tiles' art is, in order of id. `Level.sprites` reads these.
        pictures: The visible tile objects as `(id, rect, flip, rotation, opacity)`, from the back
            to the front, each as for a `Sprite`.
        turns: The rotated tiles of a hexagonal map, as `(x, y, sixths of a turn)`.
        image: An image layer's `(path, source, scale, repeats, transparent)`, or else None.
        flaw: If it uses a tileset or template that is missing, a message that says so.
    """

    __module__ = "fastmove"
    _OWN = frozenset({"ids", "flips", "tiles", "placed", "sheets", "image"})
    _MIGRATIONS = (migrations.layer_from_1, migrations.layer_from_2)
    _KINDS: ClassVar = {
        "name": str,
        "own_name": str,
        "type": str,
        "properties": Mapping,
        "animations": Mapping,
    }

    name: str
    own_name: str
    kind: Literal["tiles", "intgrid", "objects", "image"]
    type: str = ""
    properties: Properties = field(default_factory=dict)
    visible: bool = True
    origin: Point = (0.0, 0.0)
    tile_size: Point = (1.0, 1.0)
    ids: NDArray[np.int32] = field(default_factory=lambda: np.zeros((0, 0), np.int32))
    flips: NDArray[np.uint8] | None = None
    tiles: dict[int, TileInfo] = field(default_factory=dict)
    objects: tuple[LevelObject, ...] = ()
    opacity: float = 1.0
    tint: Rgba | None = None
    parallax: Point = (1.0, 1.0)
    animations: dict[int, Frames] = field(default_factory=dict)
    placed: tuple[PlacedTile, ...] = ()
    sheets: tuple[TileSheet, ...] = ()
    pictures: tuple[Picture, ...] = ()
    turns: tuple[tuple[int, int, int], ...] = ()
    image: LayerImage | None = None
    flaw: str = ""

    def _fields(self) -> state.State:
        return {
            "ids": state.packed(self.ids),
            "flips": None if self.flips is None else state.packed(self.flips),
            "tiles": packed_tiles(self.tiles),
            "placed": tuple(map(tuple, self.placed)),
            "sheets": tuple(map(tuple, self.sheets)),
            "image": self.image and tuple(self.image),
        }

    def _load(self, fields: state.State) -> None:
        vars(self).update(
            ids=state.unpacked(fields["ids"]),
            flips=fields["flips"] and state.unpacked(fields["flips"]),
            tiles=unpacked_tiles(fields["tiles"]),
            placed=tuple(map(PlacedTile._make, fields["placed"])),
            sheets=tuple(map(TileSheet._make, fields["sheets"])),
            image=fields["image"] and LayerImage._make(fields["image"]),
        )

    def _check_loaded(self) -> None:
        super()._check_loaded()
        shapes = (shape for info in self.tiles.values() for shape in info.shapes)
        are_objects = all(isinstance(each, LevelObject) for each in (*self.objects, *shapes))
        state.require("LevelLayer", are_objects, "an object is not a LevelObject")
        state.require("LevelLayer", min(self.tile_size) > 0, "its tiles have no size")
        state.require("LevelLayer", all(map(math.isfinite, self.origin)), "it has no place")
        are_named = all(isinstance(sheet.image, str) for sheet in self.sheets)
        state.require("LevelLayer", are_named, "a tileset's image has no path")

    def __setstate__(self, saved: Any) -> None:
        super().__setstate__(migrations.numbered(saved))


@dataclass(frozen=True, kw_only=True)
class LevelData:
    """A whole level, as a reader returns it."""

    source: str  # the file, for messages
    name: str
    size: tuple[int, int]  # in tiles
    tile_size: Point
    origin: Point = (0.0, 0.0)  # the world position of its top left
    pixel_size: Point | None = None  # its extent, if that may end partway through a cell
    background: Rgba | None = None
    layers: list[LevelLayer]  # from the back to the front
    tiles: dict[int, TileInfo] = field(default_factory=dict)  # by id, if ids are level-wide
    properties: Properties = field(default_factory=dict)
    # An isometric level lies in its own space, of square cells whose side is the height of a
    # diamond. A hexagonal level lies as it is drawn, and `tile_size` is the box round one hex.
    orientation: Orientation = "orthogonal"
    hex: HexLayout | None = None  # which rows or columns of its layers' `ids` are shifted
    hex_side: float = 0.0  # the length of the two sides of a hex that lie along its box
    diamond_width: float = 0.0  # of an isometric cell on the screen
    screen_origin: Point = (0.0, 0.0)  # where an isometric level's (0, 0) is on the screen
    render_order: str = "right-down"  # in which an orthogonal layer's cells are drawn
    # Tiled exports this rect of the screen, widened to hold its image layers and then by margins
    # for its offset layers: left, top, right and bottom. None stands for the level's own extent.
    drawn_cells: Rect | None = None
    margins: tuple[int, int, int, int] = (0, 0, 0, 0)
    has_art: bool = True  # False if it was saved by 0.1.0, which kept none
    lacks_project: bool = False  # whether its tiles have classes, and no Tiled project was found

    @property
    def isometric(self) -> Isometric | None:
        """The projection of an isometric level."""
        if self.orientation != "isometric":
            return None
        return Isometric(self.diamond_width, self.tile_size[1], *self.screen_origin)

    @property
    def hex_pitch(self) -> Point:
        """How far apart the columns and the rows of a hexagonal level are."""
        width, height = self.tile_size
        if self.hex in ("odd-q", "even-q"):
            return (width - self.hex_side) // 2 + self.hex_side, height
        return width, (height - self.hex_side) // 2 + self.hex_side

    @property
    def rect(self) -> Rect:
        """The extent in the world."""
        if self.pixel_size:
            return *self.origin, *self.pixel_size
        (columns, rows), (width, height) = self.size, self.tile_size
        if self.hex is None:
            return *self.origin, columns * width, rows * height
        across, down = self.hex_pitch
        if self.hex in ("odd-q", "even-q"):
            return *self.origin, (columns - 1) * across + width, (rows + (columns > 1) / 2) * down
        return *self.origin, (columns + (rows > 1) / 2) * across, (rows - 1) * down + height

    @property
    def screen_rect(self) -> Rect:
        """The box round its extent on the screen."""
        x, y, width, height = self.rect
        if (diamond := self.isometric) is None:
            return x, y, width, height
        left, right = diamond.to_screen(x, y + height)[0], diamond.to_screen(x + width, y)[0]
        return left, diamond.to_screen(x, y)[1], right - left, (width + height) / 2


def fitted(image: Point, box: Point, offset: Point, keeps_aspect: bool) -> Rect:
    """Where an image lands when it is drawn to fill a box, from that box's top left."""
    if image == box or not all(image):
        return *offset, *box
    across, down = box[0] / image[0], box[1] / image[1]
    width, height = box
    if keeps_aspect:
        across = down = min(across, down)
        width, height = image[0] * across, image[1] * down
    x = offset[0] * across + (box[0] - width) / 2
    y = offset[1] * down + (box[1] - height) / 2
    return x, y, width, height


def packed_tiles(tiles: dict[int, TileInfo]) -> dict[int, state.State]:
    """Tiles as plain data. Pickle writes each dict once, however many layers share the tile."""
    return {tile: vars(info) for tile, info in tiles.items()}


def unpacked_tiles(saved: dict[int, state.State]) -> dict[int, TileInfo]:
    tiles = {tile: TileInfo(**info) for tile, info in saved.items()}
    for info in tiles.values():
        is_whole = isinstance(info.type, str) and isinstance(info.properties, Mapping)
        state.require("tile", is_whole, "it lacks its class or its properties")
    return tiles
