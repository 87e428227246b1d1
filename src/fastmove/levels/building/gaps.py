"""The ground between a project's levels, in a grid over all of them."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from fastmove._base.limits import MAX_CELLS, MAX_SIDE
from fastmove._base.types import BoolArray, Point, Rect
from fastmove.levels.errors import LevelError
from fastmove.levels.model import LevelData

_SMALL_GRID = 2**22  # cells; a grid up to this size is allowed however much of it is gaps
_MAX_SPREAD = 64  # how many times its levels' own cells a larger one may have
_DIGITS = 6  # of a position in cells; a smaller gap is only rounding


def check_spread(whole: LevelData, levels: Sequence[LevelData], cell: Point) -> None:
    """Refuse a grid that is too large or nearly all gaps, and name the levels that stretch it."""
    width, height = (math.ceil(whole.rect[2 + axis] / cell[axis]) for axis in (0, 1))
    own = sum(level.rect[2] * level.rect[3] for level in levels) / math.prod(cell)
    limit = min(max(_SMALL_GRID, _MAX_SPREAD * own), MAX_CELLS)
    if width * height <= limit and max(width, height) <= MAX_SIDE:
        return
    axis = int(height > width)
    first = min(levels, key=lambda level: level.rect[axis])
    last = max(levels, key=lambda level: level.rect[axis] + level.rect[2 + axis])
    raise LevelError(
        f"{whole.source}: a grid from {first.name!r} to {last.name!r} would be "
        f"{width:,}x{height:,} cells, of which the levels cover {own:,.0f}; choose fewer or "
        "nearer ones with levels=, or a larger cell_size"
    )


def close_gaps(walkable: BoolArray, rects: Sequence[Rect], origin: Point, cell: Point) -> None:
    """Close each cell that the rects do not wholly cover, a band between two edges at a time."""
    height, width = walkable.shape
    boxes = np.array(sorted(rects), float)
    boxes[:, 2:] += boxes[:, :2]
    lefts, tops, rights, bottoms = ((boxes - origin * 2) / (cell * 2)).round(_DIGITS).T
    for top, bottom in pairwise(np.unique([0, height, *tops, *bottoms]).tolist()):
        in_band = (tops <= top) & (bottom <= bottoms)
        starts = np.append(0, np.maximum.accumulate(rights[in_band]))
        stops = np.append(lefts[in_band], width)
        is_gap = starts < stops
        changes = np.zeros(width + 2, np.int32)  # gaps that begin at a column, less those that end
        np.add.at(changes, np.floor(starts[is_gap]).astype(int), 1)
        np.add.at(changes, np.ceil(stops[is_gap]).astype(int), -1)
        walkable[math.floor(top) : math.ceil(bottom)] &= changes.cumsum()[:width] == 0
