"""The `fastmove` command."""

import argparse
import json
import os.path
import pathlib
import re
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from PIL import Image

from fastmove._base.checks import show
from fastmove._base.types import Cell, Point
from fastmove.draw import draw
from fastmove.levels import load_mask, load_movingai
from fastmove.paths._path import Path
from fastmove.paths.grid import Grid
from fastmove.paths.route import Route

_PATH, _NO_PATH, _BAD_INPUT = 0, 1, 2  # exit codes


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit code."""
    words = sys.argv[1:] if argv is None else argv
    # Without the space, argparse takes the cell -1,0 for an option and reports a missing value.
    words = [f" {word}" if re.match(r"-\d+,", word) else word for word in words]
    try:
        with warnings.catch_warnings():
            # Pillow warns of an image that is about to be refused, which would be a second message.
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            return _find_path(_parser().parse_args(words))
    except ValueError as error:
        print("fastmove:", *str(error).splitlines(), file=sys.stderr)
        return _BAD_INPUT


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def _parser() -> _Parser:
    parser = _Parser(prog="fastmove", description="Movement for 2D games and simulations.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    add = commands.add_parser(
        "path",
        help="find the shortest path across a map",
        description="Find the shortest path across a map. Cell 0,0 is at the top left.",
        epilog="Exits with 0 if there is a path, 1 if there is none, and 2 for bad input.",
    ).add_argument
    add("map", metavar="MAP", type=pathlib.Path, help="a walk mask image, or a Moving AI .map file")
    add("--from", dest="start", metavar="X,Y", type=_cell, required=True, help="the start cell")
    add("--to", dest="goal", metavar="X,Y", type=_cell, required=True, help="the goal cell")
    add(
        "--walkable",
        metavar="RULE",
        type=_rule,
        default="auto",
        help="a mask's open pixels: auto (the default), alpha, transparent, green, light, dark, "
        "or a colour as a name, '#rrggbb' or R,G,B",
    )
    add("--threshold", metavar="LEVEL", type=float, help="the rule's cut-off, from 0 to 1")
    add("--nearest", action="store_true", help="if the goal is out of reach, get close to it")
    add("--smooth", action="store_true", help="pull the path taut, into straight segments")
    add("--draw", metavar="OUT.png", type=pathlib.Path, help="save a picture of the result")
    add("--json", action="store_true", help="print the result as JSON, with every cell or point")
    return parser


def _cell(text: str) -> Cell:
    match = re.fullmatch(r"[\s(\[]*(-?\d+)\s*[,\s]\s*(-?\d+)[\s)\]]*", text)
    if not match:
        raise argparse.ArgumentTypeError(f"expected whole numbers such as 12,40, not {show(text)}")
    return int(match[1]), int(match[2])


def _rule(text: str) -> str:
    return f"rgb({text.strip()})" if re.fullmatch(r"\s*\d+(\s*,\s*\d+){2}\s*", text) else text


def _find_path(arguments: argparse.Namespace) -> int:
    start, goal = arguments.start, arguments.goal
    if arguments.draw:
        _check_output(arguments.draw, arguments.map)
    grid = _load(arguments.map, arguments.walkable, arguments.threshold)
    for option, (x, y) in ("--from", start), ("--to", goal):
        if (x, y) not in grid:
            raise ValueError(
                f"{option} {x},{y} is outside {arguments.map}, whose cells run from 0,0 to "
                f"{grid.width - 1},{grid.height - 1}"
            )

    path: Path | Route
    if arguments.smooth:
        # As without --smooth, a start on a wall has no path.
        nearest = arguments.nearest and grid.is_walkable(start)
        path = grid.find_route(grid.center_of(start), grid.center_of(goal), nearest=nearest)
    else:
        path = grid.find_path(start, goal, nearest=arguments.nearest)
    reason = None if path.found else _why_not(grid, start, goal)
    if arguments.draw:
        _save(draw(grid, path), arguments.draw)
    print(_as_json(path, reason) if arguments.json else _as_text(path, reason))
    return _PATH if path else _NO_PATH


def _load(file: pathlib.Path, walkable: str, threshold: float | None) -> Grid:
    if file.suffix.lower() != ".map":
        return load_mask(file, walkable=walkable, threshold=threshold)
    if walkable != "auto" or threshold is not None:
        raise ValueError(f"--walkable and --threshold are for images, and {file} is a .map file")
    return load_movingai(file)


def _check_output(output: pathlib.Path, source: pathlib.Path) -> None:
    if output.suffix.lower() != ".png":
        raise ValueError(f"--draw {output} must end in .png")
    if not os.path.exists(output):
        return
    if not output.is_file():
        raise ValueError(f"--draw {output} is not a regular file")
    if os.path.exists(source) and output.samefile(source):
        raise ValueError(f"--draw {output} would overwrite the map; choose another name")


def _save(picture: Image.Image, output: pathlib.Path) -> None:
    try:
        picture.save(output, "PNG")
    except OSError as error:
        raise ValueError(f"--draw {output} cannot be written: {error.strerror or error}") from None


def _why_not(grid: Grid, start: Cell, goal: Cell) -> str:
    if not grid.is_walkable(start):
        return f"the start {_spelled(start)} is on a wall"
    if not grid.is_walkable(goal):
        return f"the goal {_spelled(goal)} is on a wall"
    return f"walls cut the goal {_spelled(goal)} off from the start {_spelled(start)}"


def _as_text(path: Path | Route, reason: str | None) -> str:
    if not path:
        return f"No path: {reason}"
    count, points = len(path) - 1, list(path)
    if isinstance(path, Route):
        noun, part, total = "route", "segment", f"length {path.length:.2f}"
    else:
        noun, part, total = "path", "step", f"cost {path.cost:.2f}"
    summary = (
        f"{noun} from {_spelled(points[0])} to {_spelled(points[-1])}: "
        f"{count} {part}{'' if count == 1 else 's'}, {total}"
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


def _spelled(point: Point) -> str:
    return f"{round(point[0], 2):.7g},{round(point[1], 2):.7g}"
