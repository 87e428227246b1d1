"""The sizes past which input is refused."""

import numpy as np

MAX_SIDE = 32_767  # cells; a coordinate fits 16 bits
MAX_CELLS = 2**26  # a cell's index fits 26 bits of a heap key
MAX_COST = 1e12  # of a cell or a link
MAX_COORDINATE = 2**24  # world units
MIN_CELL_SIZE = 2**-24  # world units; any distance, in cells, then fits 64 bits
MAX_RECTS = 500_000_000  # in a search for pairs, which counts their entries in 31 bits
MAX_DISTANCES = 2**27  # in a matrix, which then takes 1 GB
MAX_LEVEL_BYTES = 256 * 2**20  # once decompressed


def check_size(name: str, width: int, height: int) -> None:
    """Refuse a map of `width` x `height` cells that is empty or too large."""
    if width < 1 or height < 1:
        raise ValueError(f"{name} is {width}x{height}; it needs at least one cell")
    if max(width, height) > MAX_SIDE or width * height > MAX_CELLS:
        raise ValueError(
            f"{name} is {width}x{height}; the limit is {MAX_SIDE:,} cells a side "
            f"and {MAX_CELLS:,} in all"
        )


def check_listed_size(name: str, rows: object) -> None:
    """Refuse a list of rows that is too large, before numpy copies it: `[row] * n` costs little."""
    if isinstance(rows, list | tuple) and rows:
        row = rows[0]
        if isinstance(row, list | tuple | range) or (isinstance(row, np.ndarray) and row.ndim):
            check_size(name, len(row), len(rows))
