"""Decodes the data of tile layers: CSV or base64, compressed or not, whole or in chunks."""

import json
import sys
import zlib
from array import array
from base64 import b64decode
from io import BytesIO
from typing import NamedTuple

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
ID_MASK = 2**28 - 1  # bit 28 rotates hexagonal tiles, and may be left set in other maps
FLIP_SHIFT = 29  # a gid's top three bits are its flips
_TURN_60, _TURN_120 = 2**29, 2**28  # in a hexagonal map, which has no diagonal flip

_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS  # as in Tiled, the data's own header says which


class CellRect(NamedTuple):
    """A rectangle of cells."""

    x: int
    y: int
    width: int
    height: int

    @property
    def size(self) -> int:
        return self.width * self.height


class Chunk(NamedTuple):
    rect: CellRect
    data: object  # still encoded


def rect_of(record: Record, x: int = 0, y: int = 0) -> CellRect:
    width, height = fields.whole(record, "width"), fields.whole(record, "height")
    check_level_size("it", width, height)
    return CellRect(x, y, width, height)


def enclosing(rects: list[CellRect]) -> CellRect:
    left, top = min(rect.x for rect in rects), min(rect.y for rect in rects)
    width = max(rect.x + rect.width for rect in rects) - left
    height = max(rect.y + rect.height for rect in rects) - top
    check_level_size("the area that its chunks span", width, height)
    return CellRect(left, top, width, height)


def find_chunks(layer: Record, infinite: bool) -> list[Chunk]:
    """A layer's chunks. In a finite map, the whole layer is one chunk."""
    data = layer.get("data", "")
    blank = isinstance(data, str) and not data.strip()
    if "chunks" not in layer and not (infinite and blank):
        return [Chunk(rect_of(layer), data)]
    chunks = []
    for chunk in fields.children(layer, "chunks"):
        x, y = (fields.whole(chunk, axis, None, -MAX_COORDINATE) for axis in "xy")
        chunks.append(Chunk(rect_of(chunk, x, y), chunk.get("data", "")))
    return chunks


def decode_layer(layer: Record, chunks: list[Chunk], bounds: CellRect) -> NDArray[np.uint32]:
    """The gids within `bounds`."""
    encoding = fields.choice(layer, "encoding", ("csv", "base64"), "csv")
    compression = fields.choice(layer, "compression", ("", "zlib", "gzip", "zstd"), "")
    gids = np.zeros((bounds.height, bounds.width), np.uint32)
    for rect, data in chunks:
        if encoding == "base64" and isinstance(data, str):
            cells = _decode_base64(data, compression, rect.size)
        else:
            cells = _decode_csv(data)
        if cells.size != rect.size:
            raise ValueError(
                f"its data holds {cells.size:,} tiles, and {rect.width}x{rect.height} "
                f"needs {rect.size:,}"
            )
        x, y = rect.x - bounds.x, rect.y - bounds.y
        gids[y : y + rect.height, x : x + rect.width] = cells.reshape(rect.height, rect.width)
    return gids


def take_rotations(gids: NDArray[np.uint32]) -> tuple[tuple[int, int, int], ...]:
    """Clear the bits that rotate hexes, and return them as (x, y, sixths of a turn)."""
    rows, columns = np.nonzero(gids & (_TURN_60 | _TURN_120))
    turned = gids[rows, columns]
    sixths = (turned & _TURN_60 > 0) + 2 * (turned & _TURN_120 > 0)
    gids &= MAX_GID ^ (_TURN_60 | _TURN_120)
    return tuple(zip(columns.tolist(), rows.tolist(), sixths.tolist(), strict=True))


def split_flips(gids: NDArray[np.uint32]) -> tuple[IntArray, NDArray[np.uint8] | None]:
    """The ids, which take over the array, and the flips."""
    flips = (gids >> FLIP_SHIFT).astype(np.uint8) if gids.max() >> FLIP_SHIFT else None
    gids &= ID_MASK
    return gids.view(np.int32), flips


def _decode_csv(data: object) -> NDArray[np.uint32]:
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
    for gid in data:  # a script may have written 1.0 for 1
        if type(gid) not in (int, float) or not 0 <= gid <= MAX_GID or gid % 1:
            raise ValueError(f"a gid must be a whole number from 0 to {MAX_GID:,}, not {show(gid)}")
    return np.array(data, np.uint32)


def _decode_base64(data: str, compression: str, count: int) -> NDArray[np.uint32]:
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
    read = _read_zstd if compression == "zstd" else _read_deflated
    try:
        unpacked, left_over = read(packed, size + 1)  # an extra byte reveals excess data
    except EOFError:
        raise ValueError(f"its {compression} data is truncated") from None
    except (zlib.error, zstd.ZstdError) as error:
        raise ValueError(f"its {compression} data cannot be decompressed: {error}") from None
    if len(unpacked) > size or left_over:
        raise ValueError(f"its {compression} data runs past the {size:,} bytes of its tiles")
    return unpacked


def _read_zstd(packed: bytes, limit: int) -> tuple[bytes, bytes]:
    """Up to `limit` bytes. Nothing is left over, since what follows a frame is read as another."""
    with zstd.ZstdFile(BytesIO(packed)) as file:
        return file.read(limit), b""


def _read_deflated(packed: bytes, limit: int) -> tuple[bytes, bytes]:
    """Up to `limit` bytes, and whatever follows the end of the stream."""
    stream = zlib.decompressobj(_ZLIB_OR_GZIP)
    unpacked = stream.decompress(packed, limit)
    if len(unpacked) < limit and not stream.eof:
        raise EOFError
    return unpacked, stream.unused_data
