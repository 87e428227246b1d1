"""The parts of tiles that a TileLayer cannot hold: those that overhang, or lie under another."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fastmove.collision.shapes import Slope
from fastmove.levels.building.merging import ByIdAndFlip
from fastmove.levels.building.pieces import Piece
from fastmove.levels.building.shaping import Part
from fastmove.levels.building.trapezoids import PieceBudget
from fastmove.levels.contents import stacked_tiles
from fastmove.levels.model import LevelLayer

FLIP_COUNT = 8  # a flip has three bits


def covered_tiles(layer: LevelLayer, placed: ByIdAndFlip) -> Iterator[Part]:
    """The shapes of tiles that lie under another in their cell, which holds only one."""
    width, height = layer.tile_size
    for tile in stacked_tiles(layer):
        if not any(own := placed[tile.id, tile.flip]):
            continue
        x, y = int(tile.x // width), int(tile.y // height)
        if 0 <= y < layer.ids.shape[0] and 0 <= x < layer.ids.shape[1]:
            flip = 0 if layer.flips is None else int(layer.flips[y, x])
            top = placed.get((int(layer.ids[y, x]), flip))
            if top != own:
                rect = layer.origin[0] + x * width, layer.origin[1] + y * height, width, height
                yield from (Piece(rect, shape) for shape in own.inside)
                yield from (part.moved(*rect[:2]) for part in own.outside)


def cell_codes(layer: LevelLayer) -> NDArray[np.int64]:
    """Each cell's id and flip, as id * FLIP_COUNT + flip."""
    return layer.ids.astype(np.int64) * FLIP_COUNT + (0 if layer.flips is None else layer.flips)


def overhangs(layer: LevelLayer, placed: ByIdAndFlip, budget: PieceBudget) -> Iterator[Part]:
    """The parts of tiles that reach outside their cells, at each cell that has such a tile."""
    parts = {
        tile * FLIP_COUNT + flip: own.outside for (tile, flip), own in placed.items() if own.outside
    }
    if not parts:
        return
    (width, height), (left, top), codes = layer.tile_size, layer.origin, cell_codes(layer)
    # Blocks that meet along a row are joined, so the unit is a run of equal cells.
    chosen, changes = np.isin(codes, list(parts)), codes[:, 1:] != codes[:, :-1]
    firsts = chosen & np.pad(changes, ((0, 0), (1, 0)), constant_values=True)
    lasts = chosen & np.pad(changes, ((0, 0), (0, 1)), constant_values=True)
    budget.spend(int(firsts.sum()))
    rows, starts = np.nonzero(firsts)
    runs = np.column_stack([codes[firsts], rows, starts, np.nonzero(lasts)[1] + 1]).tolist()
    apart = {code: sum(not _joins_in_a_row(part, width) for part in parts[code]) for code in parts}
    budget.spend(
        sum(
            len(parts[code]) - 1 + apart[code] * (stop - start - 1) for code, _, start, stop in runs
        )
    )
    for code, row, start, stop in runs:
        for part in parts[code]:
            first = part.moved(left + start * width, top + row * height)
            if isinstance(first, Piece) and _joins_in_a_row(part, width):
                x, y, across, down = first.rect
                yield Piece((x, y, across + (stop - start - 1) * width, down), first.shape)
            else:
                yield from (first.moved(step * width, 0) for step in range(stop - start))


def _joins_in_a_row(part: Part, pitch: float) -> bool:
    """Whether copies of a part, `pitch` apart along a row, make one long block."""
    return isinstance(part, Piece) and not isinstance(part.shape, Slope) and part.rect[2] >= pitch
