"""The small calls that games make most, each with its limit in microseconds."""

import numpy as np

import fastmove as fm
from benchmarks.calls.characters import CREEP
from benchmarks.calls.collision import floored
from benchmarks.calls.table import Call, spread, there_and_back


def scene():
    layer = floored(64)
    world, grid = fm.World(layer, bounded=True), fm.Grid(np.ones((64, 64), bool))
    cells = spread(70, 64)
    rects = np.hstack([cells * 16.0, np.full((70, 2), 24.0)])
    bodies = world.add_bodies([(40 + 32 * n, 63 * 16) for n in range(10)], 12, anchor="feet")
    heroes, hero = fm.Platformers(bodies), fm.TopDown(world.add_body((24, 24), 12), CREEP)
    zones = [fm.Zone("door", center=cell, radius=0.5) for cell in cells[:20]]
    walker = fm.Walker(grid, (0.5, 0.5), speed=CREEP, zones=zones)
    crowd = fm.Crowd(grid, 100)
    crowd.add(cells + 0.5, radius=0.4, speed=4)
    return locals()


LIVE = "live = world.grid()"
SET_TILE = "layer.set_tile((5, 5), {})", 1, 0
LIMITS = {
    Call(
        "`overlapping_pairs`, one rect against 70",
        "fm.overlapping_pairs([(40, 40, 16, 16)], rects)",
    ): 3,
    Call("`push_out`", "fm.push_out((8, 4, 4, 4), (0, 0, 10, 10))"): 0.5,
    Call("`Bodies.rects` of 10", "bodies.rects()"): 2,
    Call("`Bodies.teleport` of one", "bodies.teleport(3, (40, 40))"): 2,
    there_and_back("`set_tile`", *SET_TILE): 1,
    there_and_back("`set_tile`, once `world.grid()` exists", *SET_TILE, setup=LIVE): 3,
    Call(
        "`add_static` and `remove`, with a grid",
        "world.add_static((80, 80, 16, 16)).remove()",
        LIVE,
    ): 10,
    there_and_back("`set_walkable` of one cell", "grid.set_walkable((5, 5), {})", False, True): 1,
    there_and_back("`set_cost` of one cell", "grid.set_cost((5, 5), {})", 2, 3): 1,
    there_and_back("`set_step` of one cell", "grid.set_step((5, 5), (6, 5), {})", False, True): 1,
    there_and_back(
        "`set_walkable` of a list of one", "grid.set_walkable([(5, 5)], {})", False, True
    ): 1,
    there_and_back("`set_cost` of a list of one", "grid.set_cost([(5, 5)], {})", 2, 3): 1,
    there_and_back(
        "`set_step` of a list of one", "grid.set_step([(5, 5)], [(6, 5)], {})", False, True
    ): 1,
    Call("`cells_in` of 3x3", "grid.cells_in((4, 4, 3, 3))"): 3,
    Call("`cell_at`", "grid.cell_at((4.5, 4.5))"): 0.3,
    Call("`TopDown.update`, steered", "hero.update(DT, (1, 0))"): 1,
    Call(
        "`TopDown.update`, on a route",
        "hero.update(DT)",
        "hero.walk_to((900, 500))",
        check="hero.waypoints",
    ): 3,
    Call(
        "`Walker.update` with 20 zones",
        "walker.update(DT)",
        "walker.walk_to((60, 50))",
        check="walker.moving",
    ): 5,
    Call(
        "`Crowd.add` and `remove` of one", "crowd.remove(crowd.add((40, 40), radius=0.4, speed=4))"
    ): 10,
    there_and_back("`Crowd.push` of one", "crowd.push(3, ({}, 0))", 0.1, -0.1): 3,
    Call("`Crowd.near`", "crowd.near((6, 6), 3)"): 3,
    there_and_back("`Crowd.send` of one", "crowd.send(3, ({}, 40))", 40, 50): 3,
    there_and_back("`Platformers.update` of 10", "heroes.update(DT, move={})", 1, -1): 3,
}
