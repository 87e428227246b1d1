"""Objects: merged with their templates and tiles, and placed in the world."""

import math
import os
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from fastmove._base.types import Point, Rect
from fastmove.levels import fields
from fastmove.levels.building import outlines
from fastmove.levels.errors import Within, check_bounds
from fastmove.levels.fields import Record
from fastmove.levels.model import (
    FLIP_X,
    FLIP_Y,
    LevelObject,
    Outline,
    Picture,
    Properties,
    TileInfo,
    fitted,
)
from fastmove.levels.projection import Isometric
from fastmove.levels.tiled.classes import Classes
from fastmove.levels.tiled.documents import Documents, referenced_path
from fastmove.levels.tiled.tile_data import FLIP_SHIFT, ID_MASK, MAX_GID

_BOOLEAN_OUTLINES: tuple[Outline, ...] = ("ellipse", "capsule", "point")
_OUTLINES: tuple[Outline, ...] = ("polygon", "polyline", "text", *_BOOLEAN_OUTLINES)


class DrawStyle(NamedTuple):
    """How a tileset draws its images."""

    anchor: Point  # of a tile object, in fractions of its size
    offset: Point
    keeps_aspect: bool


class TileImage(NamedTuple):
    id: int
    info: TileInfo
    properties: Properties  # its own, without the defaults of its class
    size: Point  # of its image, unscaled
    style: DrawStyle
    flaw: str = ""  # why its tileset is missing


class Template(NamedTuple):
    record: Record
    properties: Properties
    tile: TileImage | None
    flaw: str = ""  # why it is missing


class ObjectGroup(NamedTuple):
    objects: tuple[LevelObject, ...]
    pictures: tuple[Picture, ...]
    flaw: str  # about the first missing file that its objects use


# Finds a tile by its gid. For a gid in a template, it also takes that file's tileset and path.
FindTile: TypeAlias = Callable[[int, tuple[Record, str] | None], TileImage]


class ObjectReader:
    """Reads the objects of one file."""

    def __init__(
        self,
        documents: Documents,
        classes: Classes,
        path: str,
        find_tile: FindTile,
        isometric: Isometric | None = None,
    ) -> None:
        self.documents, self.classes, self.path = documents, classes, path
        self.find_tile, self.isometric = find_tile, isometric
        self._templates: dict[str, Template] = {}

    def read_all(self, group: Record, layer: str, origin: Point) -> ObjectGroup:
        objects, first_flaw = [], ""
        drawn: list[tuple[float, Picture]] = []
        for record in fields.children(group, "objects"):
            with Within("object", record.get("id")):
                thing, picture, flaw = self._read(record, layer, origin)
            objects.append(thing)
            first_flaw = first_flaw or flaw
            if picture and thing.visible:
                drawn.append(picture)
        if group.get("draworder") != "index":
            drawn.sort(key=lambda each: each[0])
        return ObjectGroup(tuple(objects), tuple(picture for _, picture in drawn), first_flaw)

    def _read(
        self, record: Record, layer: str, origin: Point
    ) -> tuple[LevelObject, tuple[float, Picture] | None, str]:
        """An object; if it is a tile, its anchor's y on the screen and its picture; any flaw."""
        properties = self.classes.properties(record, self.path)
        tile, picture, flaw = None, None, ""
        if id := _gid(record) & ID_MASK:
            tile = self.find_tile(id, None)
        if "template" in record:
            template = self._template(record)
            record = _merge_template(template.record, record)
            properties, tile = template.properties | properties, tile or template.tile
            flaw = template.flaw

        outline, class_name = _outline(record), fields.class_of(record)
        width, height = fields.number(record, "width", 0), fields.number(record, "height", 0)
        box, flip = (min(width, 0.0), min(height, 0.0), abs(width), abs(height)), 0
        points: list[Point] = []
        if tile:
            outline, class_name = "tile", class_name or tile.info.type
            properties, flaw = tile.properties | properties, flaw or tile.flaw
            box = _image_box(tile, width or tile.size[0], height or tile.size[1])
            flip = (_gid(record) >> FLIP_SHIFT) ^ (FLIP_X * (width < 0) | FLIP_Y * (height < 0))
        elif outline == "point":
            box = 0.0, 0.0, 0.0, 0.0
        elif outline in ("polygon", "polyline"):
            corners = fields.children(record, outline)
            points = [(fields.number(at, "x"), fields.number(at, "y")) for at in corners]
            if not points:
                raise ValueError(f"its {outline} has no points")
        if class_name:
            properties = self.classes.defaults(class_name, "object") | properties
        self.documents.entries.spend(len(properties) + len(points))

        x, y = origin[0] + fields.number(record, "x", 0), origin[1] + fields.number(record, "y", 0)
        degrees = fields.number(record, "rotation", 0)
        rotation = math.radians(degrees)
        if tile:
            anchor = self.isometric.to_screen(x, y) if self.isometric else (x, y)
            drawn = _rect_to_rotate(box, anchor, degrees)
            picture = anchor[1], (tile.id, drawn, flip, rotation, fields.opacity(record))
            if self.isometric:
                box, degrees = _footprint(tile, box, self.isometric), 0
        if degrees % 360 and not points and outline != "point":
            points = outlines.corners(box)
        if points and self.isometric and degrees % 360:  # Tiled rotates it on the screen
            diamond = self.isometric.unmoved()
            points = [diamond.to_screen(*point) for point in points]
            points = _rotate_and_move(points, *diamond.to_screen(x, y), degrees)
            points = [diamond.from_screen(*point) for point in points]
        elif points:
            points = _rotate_and_move(points, x, y, degrees)
        rect = outlines.bounds(points) if points else (x + box[0], y + box[1], box[2], box[3])
        check_bounds(rect)
        thing = LevelObject(
            id=fields.whole(record, "id", 0, 0, MAX_GID),
            name=fields.text(record, "name", ""),
            type=class_name,
            layer=layer,
            rect=rect,
            outline=outline,
            points=tuple(points),
            rotation=rotation,
            tile=tile.id if tile else 0,
            flip=flip,
            visible=fields.flag(record, "visible", True),
            properties=properties,
        )
        return thing, picture, flaw

    def _template(self, instance: Record) -> Template:
        path = referenced_path(instance, "template", self.path)
        if path not in self._templates and not os.path.exists(path):
            self._templates[path] = Template({}, {}, None, f"the template {path} is missing")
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
                properties = self.classes.properties(record, path)
                self._templates[path] = Template(record, properties, tile)
        template = self._templates[path]
        self.documents.entries.spend(len(template.record))
        return template


def top_id(group: Record) -> int:
    """The highest tile id among the objects of a layer."""
    top = 0
    for record in fields.children(group, "objects"):
        if "gid" in record:
            with Within("object", record.get("id")):
                top = max(top, _gid(record) & ID_MASK)
    return top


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
    box = abs(width), abs(height)
    x, y, *size = fitted(tile.size, box, tile.style.offset, tile.style.keeps_aspect)
    x += min(width, 0) - tile.style.anchor[0] * width
    y += min(height, 0) - tile.style.anchor[1] * height
    return x, y, size[0], size[1]


def _rect_to_rotate(box: Rect, anchor: Point, degrees: float) -> Rect:
    """The rect that, rotated about its centre, lands where a box rotated about its anchor does."""
    left, top, width, height = box
    if not degrees % 360:
        return anchor[0] + left, anchor[1] + top, width, height
    [(x, y)] = _rotate_and_move([(left + width / 2, top + height / 2)], *anchor, degrees)
    return x - width / 2, y - height / 2, width, height


def _footprint(tile: TileImage, box: Rect, diamond: Isometric) -> Rect:
    """The cell that an isometric tile object stands on, scaled as it is, from its anchor."""
    left, top, width, height = box
    scale = width / tile.size[0] if tile.size[0] else 1.0
    x = left + (diamond.width / 2 - tile.style.offset[0]) * scale
    y = top + height - (diamond.height + tile.style.offset[1]) * scale
    return *diamond.unmoved().from_screen(x, y), diamond.height * scale, diamond.height * scale


def _rotate_and_move(points: list[Point], x: float, y: float, degrees: float) -> list[Point]:
    # Rounding makes quarter turns exact, and hides the last bits, in which platforms differ.
    angle = math.radians(degrees % 360)
    cosine, sine = round(math.cos(angle), 12), round(math.sin(angle), 12)
    return [
        (x + across * cosine - down * sine, y + across * sine + down * cosine)
        for across, down in points
    ]
