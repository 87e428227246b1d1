"""Tilesets: which tiles exist, and their classes, properties and shapes. Art is never opened.

A tileset numbers its tiles from 0. A map adds that tileset's `firstgid` to make a global id (gid).
"""

from bisect import bisect_right
from dataclasses import replace
from typing import NoReturn

import numpy as np

from fastmove._base.types import IntArray, Point
from fastmove.levels import fields
from fastmove.levels.errors import Within, check_bounds
from fastmove.levels.fields import Record
from fastmove.levels.model import LevelObject, TileInfo
from fastmove.levels.tiled.documents import Documents, referenced_path
from fastmove.levels.tiled.objects import DrawStyle, ObjectReader, TileImage
from fastmove.levels.tiled.properties import read_properties
from fastmove.levels.tiled.tile_data import ID_MASK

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
    "unspecified": (0.0, 1.0),
}
_NO_INFO = TileInfo()
_BATCH_CELLS = 2**16  # cells checked at a time, which keeps temporary arrays small


class Tileset:
    """One tileset. Its ids are local, counting from 0."""

    def __init__(self, record: Record, path: str, documents: Documents, cell_size: Point) -> None:
        self._size = (
            fields.number(record, "tilewidth", None, 0),
            fields.number(record, "tileheight", None, 0),
        )
        offset = fields.child(record, "tileoffset")
        fill = fields.choice(record, "fillmode", ("stretch", "preserve-aspect-fit"), "stretch")
        self._style = DrawStyle(
            anchor=_ANCHORS[fields.choice(record, "objectalignment", _ANCHORS, "unspecified")],
            offset=(fields.number(offset, "x", 0), fields.number(offset, "y", 0)),
            keeps_aspect=fill != "stretch",
        )
        fills_cell = fields.choice(record, "tilerendersize", ("tile", "grid"), "tile") == "grid"
        self._cell_size = cell_size if fills_cell else None
        self._shapes = ObjectReader(documents, path, _refuse_tile)

        self.infos: dict[int, TileInfo] = {}
        self._sizes: dict[int, Point] = {}  # the size of each tile with a record of its own
        for tile in _tile_records(record):
            with Within("tile", tile.get("id")):
                self._read_tile(tile)
        self._sheet_count = _sheet_count(record, self._size)
        self.id_count = max(self._sheet_count, max(self._sizes, default=-1) + 1)
        self.runs = [
            range(self._sheet_count)
        ]  # of the ids that exist; a collection's may have gaps
        self.runs += [range(id, id + 1) for id in sorted(self._sizes) if id >= self._sheet_count]

    def tile(self, first: int, id: int) -> TileImage | None:
        """The tile with a level-wide `id`, where this tileset starts at `first`."""
        local = id - first
        if not 0 <= local < self._sheet_count and local not in self._sizes:
            return None
        size = self._sizes.get(local, self._size)
        return TileImage(id, self.infos.get(local, _NO_INFO), size, self._style)

    def _read_tile(self, tile: Record) -> None:
        id = fields.whole(tile, "id", None, 0, ID_MASK)
        # In a collection, each tile has its own image, or a part of one.
        self._sizes[id] = size = (
            fields.number(tile, "width", 0, 0)
            or fields.number(tile, "imagewidth", self._size[0], 0),
            fields.number(tile, "height", 0, 0)
            or fields.number(tile, "imageheight", self._size[1], 0),
        )
        class_name, properties = fields.class_of(tile), read_properties(tile)
        shapes: tuple[LevelObject, ...] = ()
        if group := fields.child(tile, "objectgroup"):
            origin = fields.number(group, "offsetx", 0), fields.number(group, "offsety", 0)
            shapes = self._shapes.read_all(group, "", origin)
        if not (class_name or properties or shapes):
            return

        box = self._cell_size or size
        x, y, width, height = self._style.fit(size, box)
        if box != size and all(size):
            shapes = tuple(_scaled(shape, width / size[0], height / size[1]) for shape in shapes)
        self.infos[id] = TileInfo(
            type=class_name,
            properties=properties,
            size=(width, height),
            offset=(x, y + (height - box[1])),
            shapes=shapes,
        )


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
    margin, spacing = fields.whole(tileset, "margin", 0), fields.whole(tileset, "spacing", 0)
    columns, rows = (
        max(fields.whole(tileset, key, 0) - margin + spacing, 0) // max(int(side) + spacing, 1)
        for key, side in zip(("imagewidth", "imageheight"), size, strict=True)
    )
    return min(max(declared, columns * rows), ID_MASK) or ID_MASK


def _scaled(shape: LevelObject, across: float, down: float) -> LevelObject:
    x, y, width, height = shape.rect
    rect = x * across, y * down, width * across, height * down
    check_bounds(rect)
    return replace(shape, rect=rect, points=tuple((x * across, y * down) for x, y in shape.points))


def _refuse_tile(id: int, template: object) -> NoReturn:
    raise ValueError("a collision shape cannot be a tile, which may be a cycle")


class TilesetTable:
    """A map's tilesets, looked up by gid."""

    def __init__(self, level: Record, path: str, documents: Documents, cell_size: Point) -> None:
        self.infos: dict[int, TileInfo] = {}
        self._documents, self._cell_size = documents, cell_size
        self._by_path: dict[str, Tileset] = {}
        self._first_gid_of: dict[Tileset, int] = {}
        self._by_first_gid: dict[int, Tileset] = {}
        for entry in fields.children(level, "tilesets"):
            with Within("tileset", entry.get("name")):
                first = fields.whole(entry, "firstgid", None, 1, ID_MASK)
                if first in self._by_first_gid:
                    raise ValueError(f"two tilesets have firstgid {first}")
                self._by_first_gid[first] = self._open(entry, path)

        self._first_gids = sorted(self._by_first_gid)
        self._next_gid = 1  # past the last id in use
        edges = [0, 1]  # where runs of valid ids start and stop, in turn; 0 is the empty cell
        for first, stop in zip(self._first_gids, [*self._first_gids, ID_MASK + 1][1:], strict=True):
            self._register(self._by_first_gid[first], first, stop)
            for run in self._by_first_gid[first].runs:
                edges += min(first + run.start, stop), min(first + run.stop, stop)
        self._run_edges = np.array(edges, np.int32)

    def check_ids(self, ids: IntArray) -> None:
        """Refuse a layer with a tile that no tileset has."""
        for start in range(0, ids.size, _BATCH_CELLS):
            batch = ids.reshape(-1)[start : start + _BATCH_CELLS]
            covered = self._run_edges.searchsorted(batch, "right") & 1
            if not covered.all():
                y, x = divmod(start + int(covered.argmin()), ids.shape[1])
                raise ValueError(f"no tileset has gid {ids[y, x]}, in cell ({x}, {y})")

    def find_tile(self, id: int, template: tuple[Record, str] | None) -> TileImage:
        tile = None
        if template:
            # A template numbers its tileset in its own way, and the map may not list it at all.
            entry, path = template
            with Within("tileset"):
                local = id - fields.whole(entry, "firstgid", None, 1, ID_MASK)
                tileset = self._open(entry, path)
            if tileset not in self._first_gid_of:
                self._register(tileset, self._next_gid, self._next_gid + tileset.id_count)
            tile = tileset.tile(self._first_gid_of[tileset], self._first_gid_of[tileset] + local)
        elif index := bisect_right(self._first_gids, id):
            first = self._first_gids[index - 1]
            tile = self._by_first_gid[first].tile(first, id)
        if not tile:
            raise ValueError(f"no tileset has gid {id}")
        return tile

    def _open(self, entry: Record, referring_path: str) -> Tileset:
        if "source" not in entry:
            return Tileset(entry, referring_path, self._documents, self._cell_size)
        path = referenced_path(entry, "source", referring_path)
        if path not in self._by_path:
            record = self._documents.read(path, "tileset")
            with Within(path):
                if "source" in record:
                    raise ValueError("a tileset cannot refer to a tileset, which may be a cycle")
                self._by_path[path] = Tileset(record, path, self._documents, self._cell_size)
        return self._by_path[path]

    def _register(self, tileset: Tileset, first: int, stop: int) -> None:
        self._documents.entries.spend(len(tileset.infos) + len(tileset.runs))
        self._first_gid_of.setdefault(tileset, first)
        self._next_gid = min(first + tileset.id_count, stop)
        self.infos |= {first + id: info for id, info in tileset.infos.items() if first + id < stop}
