"""What games do beyond plain play: they keep loose results, add attributes and write subclasses."""

from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

import numpy as np

import fastmove as fm

ROOT = Path(__file__).parents[2]


def open_grid(kind=fm.Grid):
    return kind(np.ones((3, 4), bool))


def floor(kind=fm.TileLayer):
    return kind([[0, 0, 0], [1, 1, 1]], 16, {1: fm.SOLID}, name="floor")


def body():
    return fm.World(floor()).add_body((8, 16), 4, anchor="feet")


def bodies():
    return fm.World(floor()).add_bodies([(8, 16), (24, 16)], 4, anchor="feet")


def jump_map(kind=fm.JumpMap):
    return kind(fm.World(floor()), 4, effort=1)


def pilots(kind=fm.Pilots):
    jumps = jump_map()
    return kind(jumps, fm.Platformer(jumps.world.add_body((8, 16), 4, anchor="feet")))


def in_game_folder(load, name):
    # A level remembers its path and those of its images, and a fixture should not name a machine's.
    with chdir(ROOT), patch("os.getcwd", return_value="/game"):
        return load(f"docs/examples/{name}")


def cave():
    return in_game_folder(fm.load_level, "cave.tmx")


# How to make each class that has a public constructor, or a subclass of it.
MAKERS = {
    fm.Block: lambda kind: kind(0, 0.5, 1, 0.5),
    fm.Buttons: lambda kind: kind(),
    fm.Crowd: lambda kind: kind(open_grid(), 3),
    fm.FixedStep: lambda kind: kind(8),
    fm.Fleet: lambda kind: kind(open_grid(), 3),
    fm.Footprint: lambda kind: kind((16, 32), "feet"),
    fm.Formation: lambda kind: kind(3, 2),
    fm.Gait: lambda kind: kind(rate=3),
    fm.Grid: open_grid,
    fm.JumpMap: jump_map,
    fm.Ladder: lambda kind: kind(),
    fm.LevelError: lambda kind: kind("no such layer"),
    fm.LevelObject: lambda kind: kind(id=4, rect=(1, 2, 3, 4)),
    fm.Perspective: lambda kind: kind(0, 10, 0.5, 1),
    fm.Pilots: pilots,
    fm.Platformer: lambda kind: kind(body()),
    fm.Platformers: lambda kind: kind(bodies()),
    fm.PlatformerTuning: lambda kind: kind(gravity=900),
    fm.Projectiles: lambda kind: kind(fm.World(floor()), 3),
    fm.Select: lambda kind: kind(type="ledge"),
    fm.Sensor: lambda kind: kind([fm.Zone("mat", rect=(5, 0, 20, 10))], body()),
    fm.Slope: lambda kind: kind(0, 0.5),
    fm.TileLayer: floor,
    fm.TopDown: lambda kind: kind(body(), 30),
    fm.Walker: lambda kind: kind(open_grid(), (1, 2)),
    fm.World: lambda kind: kind(floor()),
    fm.Zone: lambda kind: kind("mat", rect=(5, 0, 20, 10)),
}


def subclass(base, prefix, **namespace):
    """A game's subclass, such as `GameWorld`, which pickle finds in this module."""
    name = prefix + base.__name__
    if name not in globals():
        globals()[name] = type(name, (base,), {"__module__": __name__, **namespace})
    return globals()[name]


def overriding(base):
    """A subclass that wraps its base's state in one of its own."""

    def __getstate__(self):
        return base.__getstate__(self), self.score

    def __setstate__(self, saved):
        base.__setstate__(self, saved[0])
        self.score = saved[1]
        self.reloaded = True

    return subclass(base, "Overriding", __getstate__=__getstate__, __setstate__=__setstate__)


GAME_CLASSES = [subclass(base, "Game") for base in MAKERS]
OVERRIDING_CLASSES = [overriding(base) for base in MAKERS if base is not fm.LevelError]


def level_parts():
    level = cave()
    return {"layers": level.layers, "ground": level.layers["Ground"]}


def records():
    return {
        "error": fm.LevelError("cave.tmx has no layer 'Sky'"),
        "scenario": fm.levels.Scenario(1, "yard.map", (3, 2), (0, 0), (2, 0), 4.5),
        "hit": fm.Hit(4, 1, 1),
        "pose": fm.Pose(1, 0.5, True, 2, 0.25, 0.125, -0.125),
        "event": fm.WalkEvent("arrived", None, (3, 4)),
        "statuses": {status.name: status for status in fm.Status},
        "shapes": [fm.SOLID, fm.ONE_WAY, fm.LADDER, fm.Slope(0, 0.5)],
        "zone": fm.Zone("yard", polygon=[(0, 0), (4, 0), (0, 4)]),
    }


def empty_results():
    grid = fm.Grid([[True, False, True]])
    return {
        "path": grid.find_path((0, 0), (2, 0)),
        "route": grid.find_route((0.5, 0.5), (2.5, 0.5)),
    }


def removed_handles():
    world = fm.World(floor())
    handles = {
        "post": world.add_static((0, 0, 4, 4)),
        "lift": world.add_platform((8, 0, 4, 4)),
        "ball": world.add_body((20, 4), 2),
        "sparks": world.add_bodies([(30, 4)], 2),
    }
    for handle in handles.values():
        handle.remove()
    swarm = world.add_bodies([(30, 4), (40, 4)], 2)
    return {"world": world, "row": swarm[1], "swarm": swarm, **handles}


def added_attributes():
    world = fm.World(floor())
    world.hero = fm.Platformer(world.add_body((8, 16), 4, anchor="feet"))
    world.hero.lives = 3
    world.layers[0].door = world.add_platform((32, 0, 4, 16))
    world.grid().danger = {(1, 0): 2}
    world.grid(cell_size=8).owner = world
    grid = open_grid()
    grid.army = fm.Crowd(grid, 3)
    grid.army.add((1.5, 1.5), radius=0.25, speed=1)
    grid.army.team = "red"
    return {"world": world, "grid": grid}


def _scored(classes):
    things = {kind.__base__.__name__: MAKERS[kind.__base__](kind) for kind in classes}
    for thing in things.values():
        thing.score = 7
    return things


def subclasses():
    return _scored(GAME_CLASSES)


def overriding_subclasses():
    return _scored(OVERRIDING_CLASSES)


def platformers():
    heroes = fm.Platformers(bodies(), fm.PlatformerTuning(air_jumps=1))
    heroes.update(1 / 60)
    heroes[1].dash((60, 0), 0.25)
    heroes.update(1 / 60, jump_held=[True, False])
    return {"heroes": heroes, "row": heroes[1]}


def ray_hits():
    return {"hits": fm.World(floor()).raycasts([(8, 0), (8, 0)], [(8, 32), (40, 0)])}


def fleet():
    robots = fm.Fleet(open_grid(), 3)
    robots.send(robots.add([(0, 0), (3, 0)]), [(3, 2), (0, 2)])
    robots.follow(plan := robots.plan())
    robots.step()
    return {"robots": robots, "plan": plan}


def uniform_grid():
    walkable = np.ones((5, 7), bool)
    walkable[:4, 3] = False
    grid = fm.Grid(walkable)
    grid.prepare()
    return {"grid": grid}


EXTRAS = (
    level_parts,
    records,
    empty_results,
    removed_handles,
    added_attributes,
    subclasses,
    overriding_subclasses,
    uniform_grid,
    platformers,
    ray_hits,
    fleet,
)
