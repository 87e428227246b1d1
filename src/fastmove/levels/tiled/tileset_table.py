"""Finds the tile that a map's global id (gid) means.

A tileset numbers its tiles from 0, and a map adds that tileset's `firstgid`. As in Tiled, a gid
belongs to the last tileset that starts at or below it, whatever size that one states: its image may
have grown since.
"""

import os
from bisect import bisect_right

import numpy as np

from fastmove._base.types import IntArray
from fastmove.levels import fields
from fastmove.levels.errors import Within
from fastmove.levels.fields import Record
from fastmove.levels.model import (
    NO_INFO,
    Frames,
    LevelData,
    TileInfo,
    TileSheet,
)
from fastmove.levels.tiled.classes import Classes
from fastmove.levels.tiled.documents import Documents, referenced_path
from fastmove.levels.tiled.objects import DrawStyle, TileImage
from fastmove.levels.tiled.tile_data import ID_MASK
from fastmove.levels.tiled.tilesets import Tileset

_PLAIN_STYLE = DrawStyle(anchor=(0.0, 1.0), offset=(0.0, 0.0), keeps_aspect=False)


class TilesetTable:
    """A map's tilesets, looked up by gid. A missing file's entry is a message that says so."""

    def __init__(
        self, record: Record, level: LevelData, documents: Documents, classes: Classes, top_id: int
    ) -> None:
        """`top_id` is the highest id that the map's cells and objects use."""
        self.infos: dict[int, TileInfo] = {}
        self.sheets: list[TileSheet] = []
        self.animations: dict[int, Frames] = {}
        self._level, self._documents, self._classes = level, documents, classes
        self._by_path: dict[str, Tileset] = {}
        self._first_gid_of: dict[Tileset, int] = {}
        self._by_first_gid: dict[int, Tileset | str] = {}
        for entry in fields.children(record, "tilesets"):
            with Within("tileset", entry.get("name")):
                first = fields.whole(entry, "firstgid", None, 1, ID_MASK)
                self._by_first_gid[first] = self._open(entry, level.source)  # the later one wins

        self._first_gids = sorted(self._by_first_gid)
        self._next_gid = top_id + 1  # past the last id in use
        self._any_missing = str in map(type, self._by_first_gid.values())
        for index, first in enumerate(self._first_gids):
            tileset = self._by_first_gid[first]
            if index + 1 < len(self._first_gids):
                stop = self._first_gids[index + 1]
            else:
                count = 1 if isinstance(tileset, str) else tileset.id_count
                stop = max(first + count, top_id + 1)
            if isinstance(tileset, Tileset):
                self._register(tileset, first, stop)
            self._next_gid = stop

    def check_ids(self, ids: IntArray) -> str:
        """Refuse a gid below every tileset. If one is in a missing tileset, return its message."""
        lowest = self._first_gids[0] if self._first_gids else ID_MASK + 1
        if lowest > 1 and (stray := (ids > 0) & (ids < lowest)).any():
            y, x = divmod(int(stray.argmax()), ids.shape[1])
            raise ValueError(f"no tileset has gid {ids[y, x]}, in cell ({x}, {y})")
        if not self._any_missing:
            return ""
        for id in np.unique(ids).tolist():
            if id and (flaw := self.find_tile(id, None).flaw):
                return flaw
        return ""

    def find_tile(self, id: int, template: tuple[Record, str] | None) -> TileImage:
        if template:
            # A template numbers its tileset in its own way, and the map may not list it at all.
            entry, path = template
            with Within("tileset"):
                first = fields.whole(entry, "firstgid", None, 1, ID_MASK)
                tileset = self._open(entry, path)
            if id >= first and isinstance(tileset, Tileset):
                if tileset not in self._first_gid_of:
                    count = max(tileset.id_count, id - first + 1)
                    self._register(tileset, self._next_gid, self._next_gid + count)
                    self._next_gid += count
                id, first = id - first + self._first_gid_of[tileset], self._first_gid_of[tileset]
        elif index := bisect_right(self._first_gids, id):
            first = self._first_gids[index - 1]
            tileset = self._by_first_gid[first]
        else:
            raise ValueError(f"no tileset has gid {id}")
        if id < first:
            raise ValueError(f"no tileset has gid {id}")
        if isinstance(tileset, str):
            return TileImage(id, NO_INFO, {}, self._level.tile_size, _PLAIN_STYLE, tileset)
        return tileset.tile(first, id)

    def _open(self, entry: Record, referring_path: str) -> Tileset | str:
        context = self._documents, self._classes, self._level
        if "source" not in entry:
            return Tileset(entry, referring_path, *context)
        path = referenced_path(entry, "source", referring_path)
        if path not in self._by_path:
            if not os.path.exists(path):
                return f"the tileset {path} is missing"
            record = self._documents.read(path, "tileset")
            with Within(path):
                if "source" in record:
                    raise ValueError("a tileset cannot refer to a tileset, which may be a cycle")
                self._by_path[path] = Tileset(record, path, *context)
        return self._by_path[path]

    def _register(self, tileset: Tileset, first: int, stop: int) -> None:
        self._documents.entries.spend(tileset.entries)
        self._first_gid_of.setdefault(tileset, first)
        self.infos |= {first + id: info for id, info in tileset.infos.items() if first + id < stop}
        self.animations |= tileset.animations(first, stop)
        self.sheets += tileset.sheets(first, stop)
