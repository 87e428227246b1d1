"""Objects: merged with their templates and tiles, and placed in the world."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from fastmove._base.types import Point, Rect
from fastmove.levels import fields, outlines
from fastmove.levels.errors import Within, check_bounds
from fastmove.levels.fields import Record
from fastmove.levels.model import FLIP_X, FLIP_Y, LevelObject, Outline, Properties, TileInfo
from fastmove.levels.tiled.documents import Documents, referenced_path
from fastmove.levels.tiled.properties import read_properties
from fastmove.levels.tiled.tile_data import FLIP_SHIFT, ID_MASK, MAX_GID

_BOOLEAN_OUTLINES: tuple[Outline, ...] = ("ellipse", "capsule", "point")
_OUTLINES: tuple[Outline, ...] = ("polygon", "polyline", "text", *_BOOLEAN_OUTLINES)


class DrawStyle(NamedTuple):
    """How a tileset draws its images."""

    anchor: Point  # of a tile object, in fractions of its size
    offset: Point
    keeps_aspect: bool

    def fit(self, image: Point, box: Point) -> Rect:
        """Where an image lands when it is drawn to fill a box, from that box's top left."""
        if image == box or not all(image):
            return *self.offset, *box
        across, down = box[0] / image[0], box[1] / image[1]
        width, height = box
        if self.keeps_aspect:
            across = down = min(across, down)
            width, height = image[0] * across, image[1] * down
        x = self.offset[0] * across + (box[0] - width) / 2
        y = self.offset[1] * down + (box[1] - height) / 2
        return x, y, width, height


class TileImage(NamedTuple):
    id: int
    info: TileInfo
    size: Point  # of its image, unscaled
    style: DrawStyle


class Template(NamedTuple):
    record: Record
    properties: Properties
    tile: TileImage | None


# Finds a tile by its gid. For a gid in a template, it also takes that file's tileset and path.
FindTile: TypeAlias = Callable[[int, tuple[Record, str] | None], TileImage]


class ObjectReader:
    """Reads the objects of one file."""

    def __init__(self, documents: Documents, path: str, find_tile: FindTile) -> None:
        self.documents, self.path, self.find_tile = documents, path, find_tile
        self._templates: dict[str, Template] = {}

    def read_all(self, group: Record, layer: str, origin: Point) -> tuple[LevelObject, ...]:
        objects = []
        for record in fields.children(group, "objects"):
            with Within("object", record.get("id")):
                objects.append(self._read(record, layer, origin))
        return tuple(objects)

    def _read(self, record: Record, layer: str, origin: Point) -> LevelObject:
        properties, tile = read_properties(record), None
        if id := _gid(record) & ID_MASK:
            tile = self.find_tile(id, None)
        if "template" in record:
            template = self._template(record)
            record = _merge_template(template.record, record)
            properties, tile = template.properties | properties, tile or template.tile

        outline, class_name = _outline(record), fields.class_of(record)
        width, height = fields.number(record, "width", 0), fields.number(record, "height", 0)
        box, flip = (min(width, 0.0), min(height, 0.0), abs(width), abs(height)), 0
        points: list[Point] = []
        if tile:
            outline, class_name = "tile", class_name or tile.info.type
            properties = tile.info.properties | properties
            box = _image_box(tile, width or tile.size[0], height or tile.size[1])
            flip = (_gid(record) >> FLIP_SHIFT) ^ (FLIP_X * (width < 0) | FLIP_Y * (height < 0))
        elif outline == "point":
            box = 0.0, 0.0, 0.0, 0.0
        elif outline in ("polygon", "polyline"):
            corners = fields.children(record, outline)
            points = [(fields.number(at, "x"), fields.number(at, "y")) for at in corners]
            if not points:
                raise ValueError(f"its {outline} has no points")
        self.documents.entries.spend(len(properties) + len(points))

        x, y = origin[0] + fields.number(record, "x", 0), origin[1] + fields.number(record, "y", 0)
        degrees = fields.number(record, "rotation", 0)
        if degrees % 360 and not points and outline != "point":
            points = outlines.corners(box)
        if points:
            points = _rotate_and_move(points, x, y, degrees)
        rect = _bounds(points) if points else (x + box[0], y + box[1], box[2], box[3])
        check_bounds(rect)
        return LevelObject(
            id=fields.whole(record, "id", 0, 0, MAX_GID),
            name=fields.text(record, "name", ""),
            type=class_name,
            layer=layer,
            rect=rect,
            outline=outline,
            points=tuple(points),
            rotation=math.radians(degrees),
            tile=tile.id if tile else 0,
            flip=flip,
            visible=fields.flag(record, "visible", True),
            properties=properties,
        )

    def _template(self, instance: Record) -> Template:
        path = referenced_path(instance, "template", self.path)
        if path not in self._templates:
            document = self.documents.read(path, "template")
            with Within(path):
                if "object" not in document:
                    raise ValueError("object is missing")
                record, tile = fields.child(document, "object"), None
                if "template" in record:
                    raise ValueError("a template cannot refer to a template, which may be a cycle")
                if id := _gid(record) & ID_MASK:
                    tile = self.find_tile(id, (fields.child(document, "tileset"), path))
                self._templates[path] = Template(record, read_properties(record), tile)
        template = self._templates[path]
        self.documents.entries.spend(len(template.record))
        return template


def _gid(record: Record) -> int:
    return fields.whole(record, "gid", 0, 0, MAX_GID) if "gid" in record else 0


def _outline(record: Record) -> Outline:
    for outline in _OUTLINES:
        if outline in record and (outline not in _BOOLEAN_OUTLINES or fields.flag(record, outline)):
            return outline
    return "rect"


def _merge_template(template: Record, instance: Record) -> Record:
    """What an instance leaves out, or leaves blank, comes from its template."""
    if _outline(instance) != "rect":
        template = {key: value for key, value in template.items() if key not in _OUTLINES}
    merged = template | instance
    merged["name"] = fields.text(instance, "name", "") or fields.text(template, "name", "")
    merged["type"] = fields.class_of(instance) or fields.class_of(template)
    merged["gid"] = _gid(instance) or _gid(template)
    for side in "width", "height":
        merged[side] = fields.number(instance, side, 0) or fields.number(template, side, 0)
    return merged


def _image_box(tile: TileImage, width: float, height: float) -> Rect:
    """Where a tile object is drawn, from its anchor. A negative size reaches the other way."""
    x, y, *size = tile.style.fit(tile.size, (abs(width), abs(height)))
    x += min(width, 0) - tile.style.anchor[0] * width
    y += min(height, 0) - tile.style.anchor[1] * height
    return x, y, size[0], size[1]


def _rotate_and_move(points: list[Point], x: float, y: float, degrees: float) -> list[Point]:
    # Rounding makes quarter turns exact, and hides the last bits, in which platforms differ.
    angle = math.radians(degrees % 360)
    cosine, sine = round(math.cos(angle), 12), round(math.sin(angle), 12)
    return [
        (x + across * cosine - down * sine, y + across * sine + down * cosine)
        for across, down in points
    ]


def _bounds(points: list[Point]) -> Rect:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
