"""Tile ids from CSV files, as Tiled, LDtk, spreadsheets and numpy save them."""

import csv
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from fastmove._base.checks import show
from fastmove._base.limits import MAX_SIDE
from fastmove.levels.errors import LevelError, check_level_size
from fastmove.levels.files import FilePath, Line, file_name, open_text

_SEPARATOR_LINE = re.compile(r'"?sep=([,;\t|])[",;\s]*', re.IGNORECASE)
_EMPTY_ROW = re.compile(r'[",;|\s]*')
# Not 1.000, which is a thousand in much of the world.
_WHOLE_NUMBER = re.compile(r"([-+]?[0-9]{1,10})(\.(0{0,2}|0{4,}))?")
_SCIENTIFIC = re.compile(r"([-+]?[0-9])\.?([0-9]{0,30})e\+?0*([0-9])", re.IGNORECASE)

_ID_BITS = 2**28 - 1  # Tiled keeps a tile's flips in the four bits above these
_FILL_IN = "give every cell a number, such as 0 or -1 for no tile"


def load_csv(path: FilePath) -> NDArray[np.int32]:
    """Read a table of tile ids, as Tiled, LDtk, a spreadsheet or `numpy.savetxt` saves it.

    Args:
        path: A UTF-8 file of whole numbers, with commas, semicolons, tabs or spaces between them.

    Returns:
        An `int32` array indexed `[y, x]`. Tiled's flipped tiles become their plain ids. A cell
        with no tile stays as it was written: -1 by Tiled, and 0 by LDtk.

    Raises:
        LevelError: If the file is unreadable, empty or too large, its rows differ in length, or a
            cell is not a whole number.
        TypeError: If `path` is not a string or a path.
    """
    name = file_name(path)
    with open_text(name) as text:
        separator, rows = _split_rows(name, text)
    first = rows[0][0]
    width = len(_parse_row(name, rows[0], separator))
    check_level_size(name, width, len(rows))
    tiles = np.empty((len(rows), width), np.int32)
    for y, row in enumerate(rows):
        ids = _parse_row(name, row, separator)
        if len(ids) != width:
            raise LevelError(
                f"{name}, line {row[0]}: a row of {len(ids)}, but line {first} has {width}; "
                f"remove any title or totals, and {_FILL_IN}"
            )
        tiles[y] = ids
    return tiles


def _split_rows(name: str, text: TextIO) -> tuple[str, list[Line]]:
    """The separator, and the lines that hold the map."""
    # Unstripped, since a tab at the start of a line follows an empty cell.
    lines = ((number, line) for number, line in enumerate(text, 1) if line.strip(" \n"))
    first = next(lines, (1, ""))
    if declared := _SEPARATOR_LINE.fullmatch(first[1]):
        return declared[1], _filled_rows(name, lines)
    separator = next((mark for mark in ";\t, " if mark in first[1].strip()), ",")
    return separator, _filled_rows(name, chain([first], lines))


def _filled_rows(name: str, lines: Iterator[Line]) -> list[Line]:
    """Drop the rows of empty cells below the map. Dropping any other would move what follows."""
    rows: list[Line] = []
    gap = 0
    for number, line in lines:
        if _EMPTY_ROW.fullmatch(line):
            gap = gap or number
        elif gap:
            raise LevelError(f"{name}, line {gap}: a row of empty cells; remove it, or {_FILL_IN}")
        elif len(rows) == MAX_SIDE:
            raise LevelError(f"{name} has more rows than the limit of {MAX_SIDE:,}")
        else:
            rows.append((number, line))
    if not rows:
        raise LevelError(f"{name} holds no tiles")
    return rows


def _parse_row(name: str, row: Line, separator: str) -> list[int]:
    number, line = row
    line = line.rstrip(separator + " \t\n")
    if separator == " ":  # columns may be padded to line up
        line = " ".join(line.split(maxsplit=MAX_SIDE))
    if line.count(separator) >= MAX_SIDE:
        raise LevelError(f"{name}, line {number}: more columns than the limit of {MAX_SIDE:,}")
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise LevelError(f"{name}, line {number}: {show(line)} is not CSV: {error}") from None
    while cells and not cells[-1].strip():
        cells.pop()
    ids: list[int] = []
    try:
        for cell in cells:
            ids.append(_tile_id(cell))
    except ValueError as error:
        raise LevelError(f"{name}, line {number}, column {len(ids) + 1}: {error}") from None
    return ids


@lru_cache(maxsize=2**14)  # a map is a few ids, many times over
def _tile_id(cell: str) -> int:
    if not cell.strip():
        raise ValueError(f"the cell is empty; {_FILL_IN}")
    value = _whole_number(cell.strip())
    if value is None or not -(2**31) <= value < 2**32:
        raise ValueError(
            f"{show(cell)} is not a tile id; remove any headings, and write 32-bit whole numbers "
            "in plain digits, with commas, semicolons or tabs between them"
        )
    if value >= 2**31:
        value -= 2**32
    # Flip bits make a large negative number, so a small one such as -1 is kept as it is.
    return value if -(2**27) <= value < 0 else value & _ID_BITS


def _whole_number(text: str) -> int | None:
    if match := _WHOLE_NUMBER.fullmatch(text):
        return int(match[1])
    if match := _SCIENTIFIC.fullmatch(text):
        first, decimals, exponent = match[1], match[2], int(match[3])
        # numpy writes every digit. A spreadsheet's 1.61E+09 has lost some.
        if len(decimals) >= exponent and not decimals[exponent:].strip("0"):
            return int(first + decimals[:exponent])
    return None
