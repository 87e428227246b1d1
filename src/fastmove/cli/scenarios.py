"""Reads a scenario file as the trips of many agents, and checks them against their map."""

from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import TypeAlias

from fastmove._base.checks import show
from fastmove._base.types import Cell
from fastmove.cli.output import counted, format_point
from fastmove.levels.movingai import Scenario, scenarios_by_line
from fastmove.paths.grid import Grid

Rows: TypeAlias = dict[int, Scenario]  # by line number


def load_rows(file: Path, count: int, grid: Grid, map_file: Path) -> Rows:
    """The first `count` rows."""
    rows = scenarios_by_line(file)
    for index, (line, row) in enumerate(rows.items()):
        # Maps get renamed, so another name proves nothing, but then every row has to fit.
        is_named = PureWindowsPath(row.map_name).stem.lower() == map_file.stem.lower()
        if (index < count or not is_named) and (fault := _mismatch(row, grid, map_file)):
            hint = "" if is_named else f"; the row is for the map {show(row.map_name)}"
            raise ValueError(f"{file}, line {line}: {fault}{hint}")
    if count > len(rows):
        raise ValueError(
            f"--agents {count} is too many: {file} has {counted(len(rows), 'row')}, and each "
            "agent needs one"
        )
    rows = dict(islice(rows.items(), count))
    _check_distinct(file, rows)
    return rows


def _mismatch(row: Scenario, grid: Grid, map_file: Path) -> str | None:
    width, height = row.map_size
    if (width, height) != (grid.width, grid.height):
        return f"its map is {width}x{height}, but {map_file} is {grid.width}x{grid.height}"
    for end, cell in ("start", row.start), ("goal", row.goal):
        if not grid.is_walkable(cell):
            return f"the {end} {format_point(cell)} is on a wall of {map_file}"
    return None


def _check_distinct(file: Path, rows: Rows) -> None:
    lines: dict[tuple[str, Cell], int] = {}
    for index, (line, row) in enumerate(rows.items()):
        for end, cell in ("start", row.start), ("goal", row.goal):
            if (first := lines.setdefault((end, cell), line)) != line:
                raise ValueError(
                    f"{file}, line {line}: the {end} {format_point(cell)} is also the {end} on "
                    f"line {first}, and agents cannot share a cell; try --agents {index}"
                )
