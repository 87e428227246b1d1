"""Reads a map of any format, as the command line describes it."""

import re
import shlex
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

from fastmove.levels import (
    Level,
    LevelError,
    Project,
    Select,
    load_csv,
    load_level,
    load_mask,
    load_movingai,
    load_project,
)
from fastmove.levels.ascii_map import decode_lines, split_lines
from fastmove.levels.files import open_text
from fastmove.levels.ldtk import is_ldtk
from fastmove.levels.project_levels import JoinedLevels, shared_wall_rule
from fastmove.levels.tiled import is_world
from fastmove.levels.walls.default_walls import CHOOSING_ADVICE
from fastmove.paths.grid import Grid

_KINDS = dict.fromkeys((".tmx", ".tmj", ".json", ".xml", ".ldtk", ".ldtkl"), "level") | {
    ".world": "level",
    ".map": ".map file",
    ".csv": "table",
    ".tsv": "table",
    ".txt": "text",
}
_IDS = re.compile(r"(-?\d+)(?:-(\d+))?")


def kind_of(arguments: Namespace) -> str:
    """The kind of map, from its suffix. Raises if an option does not apply to that kind."""
    file = arguments.map
    if file.suffix.lower() == ".scen":
        raise ValueError(f"{file} is a scenario; name the map first")
    kind = _KINDS.get(file.suffix.lower(), "image")
    if kind != "image" and (arguments.walkable != "auto" or arguments.threshold is not None):
        raise ValueError(f"--walkable and --threshold are for images, and {file} is a {kind}")
    if arguments.solid and kind in ("image", ".map file"):
        raise ValueError(f"--solid is for levels, tables and text, which {file} is not")
    if arguments.level is not None and not is_project(file):
        raise ValueError(f"--level is for .ldtk projects and .world files, which {file} is not")
    return kind


def is_project(file: Path) -> bool:
    return is_world(str(file)) or is_ldtk(str(file))


def chosen_level(arguments: Namespace, project: Project | None = None) -> Level:
    """The level that --level names. By default, all of a Tiled world or the first of LDtk's."""
    if not is_world(str(arguments.map)):
        return load_level(arguments.map, name=arguments.level)
    project = project or load_project(arguments.map)
    if arguments.level is None:
        return project._joined(0, None, None)
    return project[project._name(arguments.level)]


def load_grid(arguments: Namespace) -> Grid:
    file, solid = arguments.map, arguments.solid
    match kind_of(arguments):
        case "image":
            return load_mask(file, walkable=arguments.walkable, threshold=arguments.threshold)
        case ".map file":
            return load_movingai(file)
        case "level":
            return level_grid(chosen_level(arguments), solid)
        case "text":
            return _text_grid(str(file), solid)
    return _table_grid(file, solid)


def _table_grid(file: Path, solid: list[str] | None) -> Grid:
    tiles, ids = load_csv(file), ",".join(solid or ())
    spans = _id_ranges(ids)
    if not spans:
        found = np.unique(tiles).tolist()
        raise ValueError(
            f"say which ids of {file} are walls, as in --solid 1,4-9; it has {found[:40]}"
        )
    walls = np.any([(span.start <= tiles) & (tiles < span.stop) for span in spans], axis=0)
    if not walls.any():
        raise ValueError(f"--solid {ids} matches nothing in {file}")
    return Grid(~walls)


def _text_grid(name: str, solid: list[str] | None) -> Grid:
    with open_text(name) as file:
        lines = split_lines(name, file.read())
    filled = [line for _, line in lines if line.strip()]
    rows = [line.strip() for line in filled]
    between = set().union(*(row[1::2] for row in rows))
    if len(between) == 1 and between <= set(" \t,;"):
        raise LevelError(
            f"{name} has {between.pop()!r} between its cells; write one character to a cell "
            "with nothing between, or save a table of numbers as .csv"
        )
    characters = {character for character in set().union(*rows) if character.isprintable()}
    if len({len(line) - len(line.lstrip()) for line in filled}) > 1:
        characters.add(" ")  # an uneven margin is floor, and removing it would shift the rows
    walls = "".join(solid or "#")
    walkable = decode_lines(name, lines, {each: each not in walls for each in sorted(characters)})
    if walls and walkable.all() and (solid or len(characters) > 1):
        raise ValueError(
            f"{name} has no {walls!r}, only {''.join(sorted(characters))[:40]!r}; say which are "
            "walls with --solid, or --solid '' for none"
        )
    return Grid(walkable)


def level_grid(level: Level, solid: list[str] | None) -> Grid:
    """A level's grid with cells of size 1, since the command line works in cells."""
    if solid:
        selector = [select for text in solid for select in _selects(level, text)]
    else:
        levels = level.parts if isinstance(level, JoinedLevels) else [level._data]
        selector = [shared_wall_rule(level._data.source, levels, advise_options)]
    in_pixels = level.grid(solid=selector)
    return _same_walls(in_pixels, hex=in_pixels.hex)


def four_way(grid: Grid, file: Path) -> Grid:
    if grid.hex:
        raise ValueError(f"{file} has hexes, and a scenario is for square cells")
    return _same_walls(grid, diagonals="never")


def _same_walls(source: Grid, **options: Any) -> Grid:
    grid = Grid(source.to_array(), **options)
    steps = source.closed_steps()
    grid.set_step(steps[:, 0], steps[:, 1], False)
    return grid


def advise_options(likely: list[Select]) -> str:
    """How to choose a level's walls with --solid, with the likeliest if it can express them."""
    if not likely:
        return "No layer looks like walls. Use --solid LAYER:IDS, or go without with --solid ''"
    if any(each != Select(layer=each.layer, ids=each.ids) for each in likely):
        return f"{CHOOSING_ADVICE}, with --solid LAYER or LAYER:IDS"
    return f"{CHOOSING_ADVICE}, for example with {' '.join(map(_solid_option, likely))}"


def _solid_option(select: Select) -> str:
    ids = ":" + ",".join(map(str, select.ids)) if isinstance(select.ids, tuple) else ""
    return "--solid " + shlex.quote(f"{select.layer}{ids}")


def _selects(level: Level, text: str) -> list[Select]:
    layer, _, ids = text.rpartition(":")
    spans = _id_ranges(ids)
    if text in level.layers or (text and not spans):
        return [Select(layer=text)]
    return [Select(layer=layer or None, ids=span) for span in spans]


def _id_ranges(text: str) -> list[range]:
    """Ids such as 1,4-9; none if the text is anything else."""
    matches = [_IDS.fullmatch(part.strip()) for part in text.split(",")]
    spans = [range(int(each[1]), int(each[2] or each[1]) + 1) for each in matches if each]
    return spans if len(spans) == len(matches) else []
