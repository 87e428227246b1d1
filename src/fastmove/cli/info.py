"""`fastmove info`: prints what a map holds."""

from argparse import Namespace
from collections.abc import Iterator

import numpy as np

from fastmove.cli import maps
from fastmove.cli.output import escaped
from fastmove.levels import Level, LevelError, Project, load_csv, load_project
from fastmove.levels.contents import describe
from fastmove.levels.errors import lines_of
from fastmove.levels.project_levels import shared_wall_rule
from fastmove.levels.tiled import is_world
from fastmove.levels.walls.default_walls import plain_rule
from fastmove.levels.walls.suggestion import likely_walls
from fastmove.paths.grid import Grid


def run(arguments: Namespace) -> int:
    kind = maps.kind_of(arguments)
    if kind == "level":
        lines = list(_about_file(arguments))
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


def _about_file(arguments: Namespace) -> Iterator[str]:
    if is_world(str(arguments.map)):
        project = load_project(arguments.map)
        yield from _about_project(project)
        if arguments.level is None:
            first, *rest = _world_walls(project, arguments)
            yield from (f"Walls: {first}", *rest)
            return
        level = maps.chosen_level(arguments, project)
    else:
        level = maps.chosen_level(arguments)
        if not maps.is_project(arguments.map):
            yield from _about_level(level, arguments)
            return
        try:
            yield from _about_project(load_project(arguments.map))
        except LevelError as error:  # one bad level does not hide the others
            yield f"Levels: not listed. {error}"
    yield f"Level: {level.name!r}"
    yield from _about_level(level, arguments)


def _about_project(project: Project) -> Iterator[str]:
    yield f"Levels: {len(project):,}"
    for name in project:
        place = "at {:.10g},{:.10g}, {:.10g}x{:.10g} pixels".format(*project.rect_of(name))
        depth = project.depth_of(name)
        yield f"  {name!r} {place}{f', depth {depth}' if depth else ''}"


def _world_walls(project: Project, arguments: Namespace) -> list[str]:
    if arguments.solid:
        level = maps.chosen_level(arguments, project)
        return [_wall_count(maps.level_grid(level, arguments.solid))]
    levels = [project[name]._data for name in project]
    try:
        return [f"fm.{shared_wall_rule(str(arguments.map), levels, maps.advise_options)}"]
    except LevelError as error:
        first, *rest = lines_of(error)
        return [f"not plain. {first}", *rest]


def _about_level(level: Level, arguments: Namespace) -> Iterator[str]:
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
