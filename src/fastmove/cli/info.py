"""`fastmove info`: prints what a map holds."""

from argparse import Namespace
from collections.abc import Iterator

import numpy as np

from fastmove.cli import maps
from fastmove.cli.output import escaped
from fastmove.levels import LevelError, load_csv, load_level
from fastmove.levels.contents import describe
from fastmove.levels.ldtk import is_ldtk, level_names
from fastmove.levels.walls.default_walls import plain_rule
from fastmove.levels.walls.suggestion import likely_walls
from fastmove.paths.grid import Grid


def run(arguments: Namespace) -> int:
    kind = maps.kind_of(arguments)
    if kind == "level":
        lines = list(_about_level(arguments))
    elif kind == "table" and not arguments.solid:
        tiles = load_csv(arguments.map)
        counts = zip(*np.unique(tiles, return_counts=True), strict=True)
        lines = [
            f"Size: {tiles.shape[1]}x{tiles.shape[0]} cells",
            "Tiles: " + ", ".join(f"id {id} x{count:,}" for id, count in counts),
            "Walls: a table does not say; choose them with --solid IDS",
        ]
    else:
        grid = maps.load_grid(arguments)
        lines = [f"Size: {grid.width}x{grid.height} cells", f"Walls: {_wall_count(grid)}"]
    print(*map(escaped, lines), sep="\n")
    return 0


def _about_level(arguments: Namespace) -> Iterator[str]:
    level = load_level(arguments.map, name=arguments.level)
    if is_ldtk(str(arguments.map)):
        yield f"Level: {level.name!r}, of {', '.join(map(repr, level_names(str(arguments.map))))}"
    yield "Size: {}x{} tiles of {:g}x{:g}".format(*level.size, *level.tile_size)
    if (data := level._data).orientation != "orthogonal":
        yield f"Orientation: {data.orientation}{f', {data.hex}' if data.hex else ''}"
    for layer in level.layers.values():
        yield f"Layer {layer.name!r}{'' if layer.visible else ' (hidden)'}: {describe(layer)}"
    if arguments.solid:
        yield f"Walls: {_wall_count(maps.level_grid(level, arguments.solid))}"
        return
    try:
        rule = plain_rule(data)
    except LevelError as error:
        yield f"Walls: not plain. {error}"
        return
    if rule:
        yield f"Walls: fm.{rule}"
    else:
        yield f"Walls: not plain. {maps.advise_options(likely_walls(data))}"


def _wall_count(grid: Grid) -> str:
    cells = f"{np.count_nonzero(~grid.to_array()):,} of {grid.width * grid.height:,} cells"
    thin = len(grid.closed_steps()) // 2  # each is closed both ways
    return f"{cells}, and {thin:,} thin between cells" if thin else cells
