"""A level's tilesets, laid end to end in one range of ids."""

from bisect import bisect_right

import numpy as np

from fastmove._base.types import IntArray, Point
from fastmove.levels.model import TileInfo
from fastmove.levels.tiled import fields
from fastmove.levels.tiled.cells import ID_MASK
from fastmove.levels.tiled.documents import Documents, reference
from fastmove.levels.tiled.fields import Record, Within
from fastmove.levels.tiled.objects import Tile
from fastmove.levels.tiled.tileset import Tileset

_BAND = 2**16  # cells checked at a time, which keeps the scratch small


class Catalog:
    def __init__(self, level: Record, path: str, documents: Documents, cell_size: Point) -> None:
        self.infos: dict[int, TileInfo] = {}
        self._documents, self._cell_size = documents, cell_size
        self._by_path: dict[str, Tileset] = {}
        self._first_of: dict[Tileset, int] = {}
        self._by_first: dict[int, Tileset] = {}
        for entry in fields.children(level, "tilesets"):
            with Within("tileset", entry.get("name")):
                first = fields.whole(entry, "firstgid", None, 1, ID_MASK)
                if first in self._by_first:
                    raise ValueError(f"two tilesets have firstgid {first}")
                self._by_first[first] = self._open(entry, path)

        self._firsts = sorted(self._by_first)
        self._end = 1  # past the last id in use
        edges = [0, 1]  # where runs of valid ids start and stop, in turn; 0 is the empty cell
        for first, stop in zip(self._firsts, [*self._firsts, ID_MASK + 1][1:], strict=True):
            self._register(self._by_first[first], first, stop)
            for run in self._by_first[first].runs:
                edges += min(first + run.start, stop), min(first + run.stop, stop)
        self._edges = np.array(edges, np.int32)

    def check(self, ids: IntArray) -> None:
        """Refuse a layer with a tile that no tileset has."""
        for start in range(0, ids.size, _BAND):
            band = ids.reshape(-1)[start : start + _BAND]
            covered = self._edges.searchsorted(band, "right") & 1
            if not covered.all():
                y, x = divmod(start + int(covered.argmin()), ids.shape[1])
                raise ValueError(f"no tileset has gid {ids[y, x]}, in cell ({x}, {y})")

    def find_tile(self, id: int, template: tuple[Record, str] | None) -> Tile:
        tile = None
        if template:
            # A template numbers its tileset in its own way, and the map may not list it at all.
            entry, path = template
            with Within("tileset"):
                local = id - fields.whole(entry, "firstgid", None, 1, ID_MASK)
                tileset = self._open(entry, path)
            if tileset not in self._first_of:
                self._register(tileset, self._end, self._end + tileset.span)
            tile = tileset.tile(self._first_of[tileset], self._first_of[tileset] + local)
        elif index := bisect_right(self._firsts, id):
            first = self._firsts[index - 1]
            tile = self._by_first[first].tile(first, id)
        if not tile:
            raise ValueError(f"no tileset has gid {id}")
        return tile

    def _open(self, entry: Record, referrer: str) -> Tileset:
        if "source" not in entry:
            return Tileset(entry, referrer, self._documents, self._cell_size)
        path = reference(entry, "source", referrer)
        if path not in self._by_path:
            record = self._documents.read(path, "tileset")
            with Within(path):
                if "source" in record:
                    raise ValueError("a tileset cannot refer to a tileset, which may be a cycle")
                self._by_path[path] = Tileset(record, path, self._documents, self._cell_size)
        return self._by_path[path]

    def _register(self, tileset: Tileset, first: int, stop: int) -> None:
        self._documents.entries.spend(len(tileset.infos) + len(tileset.runs))
        self._first_of.setdefault(tileset, first)
        self._end = min(first + tileset.span, stop)
        self.infos |= {first + id: info for id, info in tileset.infos.items() if first + id < stop}
