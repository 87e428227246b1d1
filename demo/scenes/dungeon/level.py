"""The two floors, read from text and put side by side, so that one grid can hold both.

A cell's mark is at an even column of an even line. A mark between two cells is a thin wall.
"""

from pathlib import Path
from typing import TypeAlias

import numpy as np

import fastmove as fm

Cell: TypeAlias = tuple[int, int]
Edge: TypeAlias = tuple[Cell, Cell]  # the left or upper cell comes first

FLOORS = "cellar", "crypt"
COLUMNS, ROWS = 26, 14  # of one floor
TILE, ORIGIN = 24, (8, 24)  # in pixels

WALL, FLOOR, MUD, START, EXIT, DOWN, UP, GRAVE = "#.~@E><x"
COIN, POTION, CROWN = "o!C"
RAT, GOBLIN, IMP = "rgi"
DOOR, GATE, FENCES = "+", "L", "|-"
_MARKS = " #.~@E><xo!Crgi+L|-"


def _read(floor: str) -> np.ndarray:
    text = Path(__file__).with_name(f"{floor}.txt").read_text(encoding="utf-8")
    codes = fm.parse_tiles(text, {mark: code for code, mark in enumerate(_MARKS)})
    marks = np.array(list(_MARKS))[codes]
    return np.pad(marks, ((0, 0), (0, 1)), constant_values=WALL)  # the edge to the next floor


_PLAN = np.hstack([_read(floor) for floor in FLOORS])
TILES = _PLAN[::2, ::2]  # each cell's mark, by [y, x]


def cells(marks: str) -> list[Cell]:
    """The cells that have any of these marks."""
    return [(x, y) for y, x in np.argwhere(np.isin(TILES, list(marks))).tolist()]


def edges(marks: str) -> list[Edge]:
    """The pairs of cells that have any of these marks between them."""
    places = np.argwhere(np.isin(_PLAN, list(marks))).tolist()
    return [((x // 2, y // 2), ((x + 1) // 2, (y + 1) // 2)) for y, x in places]


def mark_at(cell: Cell) -> str:
    return str(TILES[cell[1], cell[0]])
