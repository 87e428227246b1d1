"""The cells of tile layers, in every encoding."""

import json
import sys
import zlib
from array import array
from base64 import b64decode
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastmove._base.checks import show
from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.types import IntArray
from fastmove.levels import fields
from fastmove.levels.errors import check_level_size
from fastmove.levels.fields import Record

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_GID = 2**32 - 1
ID_MASK = 2**28 - 1  # the next bit turns hexagons, and may linger in other maps
FLIP_SHIFT = 29

_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "zlib": zlib.decompressobj,
    "gzip": lambda: zlib.decompressobj(wbits=16 + zlib.MAX_WBITS),
    "zstd": zstd.ZstdDecompressor,
}


class Area(NamedTuple):
    """A rectangle of cells."""

    x: int
    y: int
    width: int
    height: int

    @property
    def size(self) -> int:
        return self.width * self.height


class Chunk(NamedTuple):
    area: Area
    data: object  # still encoded


def area_of(record: Record, x: int = 0, y: int = 0) -> Area:
    width, height = fields.whole(record, "width"), fields.whole(record, "height")
    check_level_size("it", width, height)
    return Area(x, y, width, height)


def enclosing(areas: list[Area]) -> Area:
    left, top = min(area.x for area in areas), min(area.y for area in areas)
    width = max(area.x + area.width for area in areas) - left
    height = max(area.y + area.height for area in areas) - top
    check_level_size("the area that its chunks span", width, height)
    return Area(left, top, width, height)


def find_chunks(layer: Record, infinite: bool) -> list[Chunk]:
    """The pieces of a layer. That of a finite map has one."""
    data = layer.get("data", "")
    blank = isinstance(data, str) and not data.strip()
    if "chunks" not in layer and not (infinite and blank):
        return [Chunk(area_of(layer), data)]
    chunks = []
    for chunk in fields.children(layer, "chunks"):
        x, y = (fields.whole(chunk, axis, None, -MAX_COORDINATE) for axis in "xy")
        chunks.append(Chunk(area_of(chunk, x, y), chunk.get("data", "")))
    return chunks


def read_cells(
    layer: Record, chunks: list[Chunk], bounds: Area
) -> tuple[IntArray, NDArray[np.uint8] | None]:
    """The ids and the flips within `bounds`."""
    encoding = fields.choice(layer, "encoding", ("csv", "base64"), "csv")
    compression = fields.choice(layer, "compression", ("", *_DECOMPRESSORS), "")
    gids = np.zeros((bounds.height, bounds.width), np.uint32)
    for area, data in chunks:
        if encoding == "base64" and isinstance(data, str):
            cells = _unpack(data, compression, area.size)
        else:
            cells = _listed(data)
        if cells.size != area.size:
            raise ValueError(
                f"its data holds {cells.size:,} tiles, and {area.width}x{area.height} "
                f"needs {area.size:,}"
            )
        x, y = area.x - bounds.x, area.y - bounds.y
        gids[y : y + area.height, x : x + area.width] = cells.reshape(area.height, area.width)

    flips = (gids >> FLIP_SHIFT).astype(np.uint8) if gids.max() >> FLIP_SHIFT else None
    gids &= ID_MASK
    return gids.view(np.int32), flips


def _listed(data: object) -> NDArray[np.uint32]:
    if isinstance(data, str):
        try:
            data = json.loads(f"[{data.rstrip().removesuffix(',')}]")  # strict, and quick
        except json.JSONDecodeError as error:
            near = error.doc[max(error.pos - 10, 1) : -1][:20]
            raise ValueError(f"its data is not numbers and commas near {near!r}") from None
    if not isinstance(data, list):
        raise ValueError(f"data must be a list or text, not {show(data)}")
    try:
        if bool not in set(map(type, data)):
            return np.frombuffer(array("I", data), np.uint32)
    except (TypeError, OverflowError):
        pass
    stray = next(gid for gid in data if type(gid) is not int or not 0 <= gid <= MAX_GID)
    raise ValueError(f"a gid must be a whole number from 0 to {MAX_GID:,}, not {show(stray)}")


def _unpack(data: str, compression: str, count: int) -> NDArray[np.uint32]:
    try:
        packed = b64decode("".join(data.split()), validate=True)
    except ValueError as error:
        raise ValueError(f"its data is not valid base64: {error}") from None
    if compression:
        packed = _decompress(packed, compression, 4 * count)
    if len(packed) % 4:
        raise ValueError(f"its data is {len(packed):,} bytes, and its tiles need {4 * count:,}")
    return np.frombuffer(packed, "<u4")


def _decompress(packed: bytes, compression: str, size: int) -> bytes:
    stream = _DECOMPRESSORS[compression]()
    try:
        unpacked: bytes = stream.decompress(packed, size + 1)  # one byte too many tells a bomb
    except (zlib.error, zstd.ZstdError) as error:
        if str(error).startswith("Error -4 ") or "not enough memory" in str(error):
            raise MemoryError(str(error)) from None  # neither library has a class for it
        raise ValueError(f"its {compression} data is corrupt: {error}") from None
    if len(unpacked) > size or stream.unused_data:
        raise ValueError(f"its {compression} data runs past the {size:,} bytes of its tiles")
    if not stream.eof:
        raise ValueError(f"its {compression} data is truncated")
    return unpacked
