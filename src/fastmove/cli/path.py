"""`fastmove path`: finds a path across a map, and prints or draws it."""

import argparse
import json

from fastmove._base.types import Cell
from fastmove.cli.maps import chosen_level, load_grid
from fastmove.cli.output import check_output, counted, format_point, save
from fastmove.drawing import draw
from fastmove.levels.ldtk import is_ldtk
from fastmove.paths._path import Path
from fastmove.paths.grid import Grid
from fastmove.paths.picture import as_png
from fastmove.paths.results import Route


def run(arguments: argparse.Namespace) -> int:
    start, goal = arguments.start, arguments.goal
    if arguments.draw:
        check_output(arguments.draw, ".png", map=arguments.map)
    grid = load_grid(arguments)
    for option, (x, y) in ("--from", start), ("--to", goal):
        if (x, y) not in grid:
            raise ValueError(f"{option} {x},{y} is outside {_extent(arguments, grid)}")

    path: Path | Route
    if arguments.smooth:
        # As without --smooth, a start on a wall has no path.
        nearest = arguments.nearest and grid.is_walkable(start)
        path = grid.find_route(grid.center_of(start), grid.center_of(goal), nearest=nearest)
    else:
        path = grid.find_path(start, goal, nearest=arguments.nearest)
    reason = None if path.found else _failure_reason(grid, start, goal)
    if arguments.draw:
        save(as_png(draw(grid, path)), arguments.draw)
    print(_as_json(path, reason) if arguments.json else _as_text(path, reason))
    return 0 if path else 1


def _extent(arguments: argparse.Namespace, grid: Grid) -> str:
    """The map and its cells, with the level if only one of a project's was read."""
    cells = f"{arguments.map}, whose cells run from 0,0 to {grid.width - 1},{grid.height - 1}"
    if arguments.level is None and not is_ldtk(str(arguments.map)):
        return cells
    return f"level {chosen_level(arguments).name!r} of {cells}; --level NAME chooses another"


def _failure_reason(grid: Grid, start: Cell, goal: Cell) -> str:
    if not grid.is_walkable(start):
        return f"the start {format_point(start)} is on a wall"
    if not grid.is_walkable(goal):
        return f"the goal {format_point(goal)} is on a wall"
    return f"walls cut the goal {format_point(goal)} off from the start {format_point(start)}"


def _as_text(path: Path | Route, reason: str | None) -> str:
    if not path:
        return f"No path: {reason}"
    count, points = len(path) - 1, list(path)
    if isinstance(path, Route):
        noun, part, total = "route", "segment", f"length {path.length:.2f}"
    else:
        noun, part, total = "path", "step", f"cost {path.cost:.2f}"
    summary = (
        f"{noun} from {format_point(points[0])} to {format_point(points[-1])}: "
        f"{counted(count, part)}, {total}"
    )
    return f"Nearest {summary} ({reason})" if reason else summary.capitalize()


def _as_json(path: Path | Route, reason: str | None) -> str:
    # JSON has no infinity, so no path has a null cost or length.
    result: dict[str, object] = {"status": path.status.value, "reason": reason}
    if isinstance(path, Route):
        result |= {"length": path.length if path else None, "points": list(path)}
    else:
        cost = path.cost if path else None
        result |= {"cost": cost, "expanded": path.expanded, "cells": list(path)}
    return json.dumps(result)
