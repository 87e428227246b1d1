"""Turns the chosen tiles and objects of a level into a Grid."""

from dataclasses import replace
from typing import Any

from fastmove.collision.tile_layer import checked_tile_size
from fastmove.collision.world_grid import close_steps, rasterize
from fastmove.levels.build_world import WorldBuilder
from fastmove.levels.errors import Within
from fastmove.paths.grid import Grid


def build_grid(builder: WorldBuilder, options: dict[str, Any]) -> Grid:
    level = builder.level
    if options.get("hex") is not None:
        raise ValueError(
            "a level's cells are rectangles, so its grid takes no hex; to read a layer as "
            "hexes, use fm.Grid(level.layers[name].ids == 0, hex=...)"
        )
    world = replace(builder, whole_tiles=True).world(False)
    frames = {(layer.rect, layer.tile_size) for layer in world.layers if layer.has_shapes}
    extent, size = (
        frames.pop() if len(frames) == 1 and not world.statics else (level.rect, level.tile_size)
    )
    size = checked_tile_size("cell_size", options.pop("cell_size", size))
    with Within(level.source):
        walkable, left, above = rasterize(world._registry.scene, 1, extent, size)
    options.setdefault("origin", extent[:2])
    grid = Grid(walkable, cell_size=size, **options)
    close_steps(grid, left, above)
    return grid
