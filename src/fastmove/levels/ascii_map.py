"""Maps written as text, one character to a tile."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmove._base.checks import show
from fastmove._base.limits import MAX_LEVEL_BYTES, MAX_SIDE
from fastmove.levels.errors import LevelError, check_level_size
from fastmove.levels.files import Line

_LINE_BREAK = re.compile("[\n\v\f\x1c-\x1e\x85\u2028\u2029]|\r\n?")  # those of `splitlines`
_MOST_LINES = 4 * MAX_SIDE  # blank ones too; each costs 100 bytes or more to hold


def parse_tiles(text: str, legend: Mapping[str, bool | int | float]) -> NDArray[Any]:
    """Turn ASCII art into an array.

    Indentation and blank lines are ignored. If the legend makes the space a tile, all that is
    ignored is the margin common to the rows of a text that opens with a line break, as a
    triple-quoted string does.

    Args:
        text: The map, with a line for each row and a character for each tile.
        legend: The value of each character, a bool or a number.

    Returns:
        The values, indexed `[y, x]`, in a dtype that holds all of the legend's.

    Raises:
        LevelError: If the text is empty or too large, its rows differ in length, or a character
            is not in the legend.
        TypeError: If `text` is not a string, or `legend` is not a dict of bools or numbers.
        ValueError: If `legend` is empty, or a key is not a single character.
    """
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {show(text)}")
    _check_legend(legend)
    return decode_lines("the text", split_lines("the text", text), legend)


def split_lines(name: str, text: str) -> list[Line]:
    if len(text) > MAX_LEVEL_BYTES:
        raise LevelError(f"{name} has {len(text):,} characters; the limit is {MAX_LEVEL_BYTES:,}")
    lines = _LINE_BREAK.split(text.removeprefix("\ufeff"), maxsplit=_MOST_LINES)
    if len(lines) > _MOST_LINES:
        raise LevelError(f"{name} has over {_MOST_LINES:,} lines; the limit is {MAX_SIDE:,} rows")
    return list(enumerate(lines, 1))


def decode_lines(name: str, lines: list[Line], legend: Mapping[str, Any]) -> NDArray[Any]:
    """The tiles in some lines, once their margins are removed."""
    if " " in legend:
        rows = _rows_with_spaces(lines)
    else:
        rows = [(number, line.strip()) for number, line in lines if line.strip()]
    width = len(rows[0][1]) if rows else 0
    check_level_size(name, width, len(rows))
    return decode_rows(name, rows, width, legend)


def decode_rows(
    name: str, rows: Sequence[Line], width: int, legend: Mapping[str, Any]
) -> NDArray[Any]:
    """Look each character of `rows` up in `legend`. Errors call their source `name`."""
    characters = sorted(legend)
    codes = np.array([ord(character) for character in characters], np.uint32)
    values = np.array([legend[character] for character in characters])

    tiles = np.empty((len(rows), width), values.dtype)
    for y, (number, row) in enumerate(rows):
        if unknown := set(row).difference(legend):
            x = min(map(row.index, unknown))
            raise LevelError(
                f"{name}, line {number}: unknown character {row[x]!r} at cell ({x}, {y}); "
                f"the known ones are {''.join(legend)!r}"
            )
        if len(row) != width:
            raise LevelError(f"{name}, line {number}: the row is {len(row)} wide, not {width}")
        tiles[y] = values[codes.searchsorted(np.array([row]).view(np.uint32))]
    return tiles


def _rows_with_spaces(lines: list[Line]) -> list[Line]:
    """The rows of a text in which the space is a tile, so that a line of spaces is a row."""
    if lines and not lines[0][1]:
        indents = [len(line) - len(line.lstrip()) for _, line in lines if line.strip()]
        margin = min(indents, default=0)
        lines = [(number, line[margin:]) for number, line in lines]
    filled = [index for index, (_, line) in enumerate(lines) if line]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def _check_legend(legend: Any) -> None:
    if not isinstance(legend, Mapping):
        raise TypeError(f"legend must be a dict from characters to values, not {show(legend)}")
    if not legend:
        raise ValueError("legend is empty; it needs a value for each character of the text")
    for character, value in legend.items():
        if not isinstance(character, str) or len(character) != 1:
            raise ValueError(f"legend's keys must be single characters, not {show(character)}")
        if not np.isscalar(value) or np.asarray(value).dtype.kind not in "biuf":
            raise TypeError(f"legend[{character!r}] must be a bool or a number, not {show(value)}")
