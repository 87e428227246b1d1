"""One tileset: its tiles' classes, properties, shapes and art. Images are never opened."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import NoReturn, TypeAlias

from fastmove._base.types import Point
from fastmove.levels import fields
from fastmove.levels.building import outlines
from fastmove.levels.colors import Rgba, parsed_color
from fastmove.levels.errors import Within, check_bounds
from fastmove.levels.fields import Record
from fastmove.levels.model import (
    NO_INFO,
    Frames,
    LevelData,
    LevelObject,
    Properties,
    TileInfo,
    TileSheet,
    fitted,
)
from fastmove.levels.projection import Isometric
from fastmove.levels.tiled.classes import Classes
from fastmove.levels.tiled.documents import Documents, referenced_path
from fastmove.levels.tiled.objects import DrawStyle, ObjectReader, TileImage
from fastmove.levels.tiled.tile_data import ID_MASK

_Pixels: TypeAlias = tuple[int, int]

_ANCHORS = {
    "topleft": (0.0, 0.0),
    "top": (0.5, 0.0),
    "topright": (1.0, 0.0),
    "left": (0.0, 0.5),
    "center": (0.5, 0.5),
    "right": (1.0, 0.5),
    "bottomleft": (0.0, 1.0),
    "bottom": (0.5, 1.0),
    "bottomright": (1.0, 1.0),
}
_MAX_DURATION = 2**31 - 1  # milliseconds, as in Tiled
_PART_KEYS = frozenset({"x", "y", "width", "height"})
_INFO_KEYS = frozenset({"type", "class", "properties", "objectgroup"})


class Tileset:
    """One tileset. Its ids are local, counting from 0."""

    def __init__(
        self, record: Record, path: str, documents: Documents, classes: Classes, level: LevelData
    ) -> None:
        self._path, self._classes, diamond = path, classes, level.isometric
        self._size = (
            fields.number(record, "tilewidth", None, 0),
            fields.number(record, "tileheight", None, 0),
        )
        offset = fields.child(record, "tileoffset")
        fill = fields.choice(record, "fillmode", ("stretch", "preserve-aspect-fit"), "stretch")
        anchor = fields.choice(record, "objectalignment", (*_ANCHORS, "unspecified"), "unspecified")
        self._style = DrawStyle(
            anchor=_ANCHORS.get(anchor) or _ANCHORS["bottom" if diamond else "bottomleft"],
            offset=(fields.number(offset, "x", 0), fields.number(offset, "y", 0)),
            keeps_aspect=fill != "stretch",
        )
        fills_cell = fields.choice(record, "tilerendersize", ("tile", "grid"), "tile") == "grid"
        cell_size = diamond[:2] if diamond else level.tile_size
        self._cell_size = cell_size if fills_cell else None
        self._shape_grid = _shape_grid(fields.child(record, "grid"))
        self._shapes = ObjectReader(documents, classes, path, _refuse_tile, self._shape_grid)

        self.infos: dict[int, TileInfo] = {}
        self._animations: dict[int, Frames] = {}
        self._sizes: dict[int, Point] = {}  # the size of each tile with a record of its own
        self._properties: dict[int, Properties] = {}  # without the defaults of classes
        self._images: dict[int, tuple[str, _Pixels, _Pixels]] = {}  # path, size and corner
        self._folders: dict[str, str] = {}  # absolute, by how the file spells them
        for tile in _tile_records(record):
            with Within("tile", tile.get("id")):
                self._read_tile(tile)
        self._sheet = self._read_sheet(record) if record.get("image") else None
        self._transparent = transparent_color(record)
        self.id_count = max(_sheet_count(record, self._size), max(self._sizes, default=-1) + 1)
        self.entries = len(self._sizes) + sum(map(len, self._animations.values())) + 1

    def tile(self, first: int, id: int) -> TileImage:
        """The tile with a level-wide `id`, where this tileset starts at `first`."""
        local = id - first
        info, size = self.infos.get(local, NO_INFO), self._sizes.get(local, self._size)
        return TileImage(id, info, self._properties.get(local, {}), size, self._style)

    def sheets(self, first: int, stop: int) -> list[TileSheet]:
        """Its art, where it has the level-wide ids from `first` up to `stop`."""
        style = self._style.offset, self._cell_size is not None, self._style.keeps_aspect
        if self._sheet:
            return [TileSheet(first, stop, *self._sheet, *style, self._transparent)]
        return [
            TileSheet(first + id, first + id + 1, image, size, 1, corner, 0, *style)
            for id, (image, size, corner) in sorted(self._images.items())
            if first + id < stop
        ]

    def animations(self, first: int, stop: int) -> dict[int, Frames]:
        """By level-wide id, as for `sheets`. A frame past `stop` is empty."""
        return {
            first + id: tuple(
                (first + frame if first + frame < stop else 0, duration)
                for frame, duration in frames
            )
            for id, frames in self._animations.items()
            if first + id < stop
        }

    def _image_path(self, record: Record) -> str:
        folder, slash, name = fields.text(record, "image").rpartition("/")
        if (folder := folder + slash) not in self._folders:  # a collection's images share a few
            path = referenced_path({"image": folder}, "image", self._path)
            self._folders[folder] = os.path.join(path, "")
        return self._folders[folder] + name

    def _read_sheet(self, record: Record) -> tuple[str, _Pixels, int, _Pixels, int]:
        """A `TileSheet`'s image, size, columns, corner and spacing."""
        margin, spacing = fields.whole(record, "margin", 0), fields.whole(record, "spacing", 0)
        columns = _tiles_along(record, "imagewidth", self._size[0])
        columns = columns or fields.whole(record, "columns", 0)
        size = int(self._size[0]), int(self._size[1])
        return self._image_path(record), size, columns, (margin, margin), spacing

    def _read_tile(self, tile: Record) -> None:
        id = fields.whole(tile, "id", None, 0, ID_MASK)
        # In a collection, each tile has its own image, or a part of one.
        width = fields.number(tile, "imagewidth", self._size[0], 0)
        height = fields.number(tile, "imageheight", self._size[1], 0)
        corner = 0, 0
        if not _PART_KEYS.isdisjoint(tile):
            corner = fields.whole(tile, "x", 0), fields.whole(tile, "y", 0)
            width = fields.number(tile, "width", 0, 0) or width
            height = fields.number(tile, "height", 0, 0) or height
        self._sizes[id] = size = width, height
        if tile.get("image"):
            self._images[id] = self._image_path(tile), (int(width), int(height)), corner
        if "animation" in tile:
            self._animations[id] = tuple(map(_frame, fields.children(tile, "animation")))
        if _INFO_KEYS.isdisjoint(tile):
            return

        class_name, properties = fields.class_of(tile), self._classes.properties(tile, self._path)
        shapes: tuple[LevelObject, ...] = ()
        if group := fields.child(tile, "objectgroup"):
            # Old files keep a tile's properties here.
            properties = self._classes.properties(group, self._path) | properties
            shapes = self._read_shapes(group, size)
        if not (class_name or properties or shapes):
            return

        self._properties[id] = properties
        box = self._cell_size or size
        x, y, width, height = fitted(size, box, self._style.offset, self._style.keeps_aspect)
        if box != size and all(size):
            shapes = tuple(_scaled(shape, width / size[0], height / size[1]) for shape in shapes)
        self.infos[id] = TileInfo(
            type=class_name,
            properties=self._classes.defaults(class_name, "tile") | properties,
            size=(width, height),
            offset=(x, y + (height - box[1])),
            shapes=shapes,
        )

    def _read_shapes(self, group: Record, size: Point) -> tuple[LevelObject, ...]:
        """A tile's collision shapes, from the top left of its image."""
        x, y = fields.number(group, "offsetx", 0), fields.number(group, "offsety", 0)
        grid = self._shape_grid
        shapes, _, flaw = self._shapes.read_all(group, "", (0.0, 0.0) if grid else (x, y))
        if flaw:
            raise ValueError(flaw)
        if grid is None:
            return shapes
        grid = grid._replace(left=x + grid.width / 2, top=y + size[1] - grid.height)
        return tuple(_projected(shape, grid.to_screen) for shape in shapes)


def transparent_color(record: Record) -> Rgba | None:
    """Of the image of a tileset or a layer, which JSON and XML name differently."""
    return parsed_color(record.get("transparentcolor", record.get("imagetrans")))


def _frame(frame: Record) -> tuple[int, int]:
    with Within("animation"):
        id = fields.whole(frame, "tileid", None, 0, ID_MASK)
        return id, fields.whole(frame, "duration", 0, 0, _MAX_DURATION)


def _shape_grid(grid: Record) -> Isometric | None:
    """The projection of a tileset whose collision shapes are drawn on a diamond."""
    if grid.get("orientation") != "isometric":
        return None
    return Isometric(fields.number(grid, "width", None, 1), fields.number(grid, "height", None, 1))


def _projected(shape: LevelObject, project: Callable[[float, float], Point]) -> LevelObject:
    points = [project(x, y) for x, y in shape.points or outlines.corners(shape.rect)]
    rect = outlines.bounds(points)
    check_bounds(rect)
    return replace(shape, rect=rect, points=() if shape.outline == "point" else tuple(points))


def _tile_records(tileset: Record) -> list[Record]:
    if not isinstance(tileset.get("tiles"), dict) and "tileproperties" not in tileset:
        return fields.children(tileset, "tiles")
    # Before Tiled 1.2, JSON kept three tables by id.
    tiles, properties, types = (
        fields.child(tileset, key) for key in ("tiles", "tileproperties", "tilepropertytypes")
    )
    return [
        {"properties": fields.child(properties, id), "propertytypes": fields.child(types, id)}
        | fields.child(tiles, id)
        | {"id": id}
        for id in tiles | properties
    ]


def _sheet_count(tileset: Record, size: Point) -> int:
    """How many tiles are cut from the tileset's image. If the file does not say, any id passes."""
    if "image" not in tileset and tileset.get("tiles"):
        return 0
    declared = fields.whole(tileset, "tilecount", 0, 0, ID_MASK)
    columns = _tiles_along(tileset, "imagewidth", size[0])
    rows = _tiles_along(tileset, "imageheight", size[1])
    return min(max(declared, columns * rows), ID_MASK) or ID_MASK


def _tiles_along(tileset: Record, image_side: str, tile_side: float) -> int:
    margin, spacing = fields.whole(tileset, "margin", 0), fields.whole(tileset, "spacing", 0)
    room = fields.whole(tileset, image_side, 0) - margin + spacing
    return max(room, 0) // max(int(tile_side) + spacing, 1)


def _scaled(shape: LevelObject, across: float, down: float) -> LevelObject:
    x, y, width, height = shape.rect
    rect = x * across, y * down, width * across, height * down
    check_bounds(rect)
    return replace(shape, rect=rect, points=tuple((x * across, y * down) for x, y in shape.points))


def _refuse_tile(id: int, template: object) -> NoReturn:
    raise ValueError("a collision shape cannot be a tile, which may be a cycle")
