"""Platformer levels for jump maps, and random play on them as the measure of what is possible."""

import os
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.spatial import cKDTree

import fastmove as fm
from tests.characters import jump_levels
from tests.characters.jump_levels import DT, TUNINGS, feet_of, heroes_at

ARCADE, LDTK = "arcade/arcade/resources/assets/tiled_maps", "ldtk/app/extraFiles/samples"
BODY = np.array(jump_levels.SIZE) / jump_levels.TILE  # in tiles
CAVE_COUNT = 8


def ldtk_walls(layer, solid, ladders=None):
    walls = {"solid": fm.Select(layer=layer, ids=solid)}
    return walls | ({"ladders": fm.Select(layer=layer, ids=ladders)} if ladders else {})


# File, the names of its levels, and their walls.
PUBLIC = [
    *(
        (f"{ARCADE}/{name}.json", [None], {"solid": "Platforms"})
        for name in ("level_1", "level_2", "map", "map2_level_1", "map2_level_2", "test_map_7")
    ),
    *(
        (f"{ARCADE}/{name}.json", [None], {"solid": "Platforms", "ladders": "Ladders"})
        for name in ("map_with_ladders", "pymunk_test_map")
    ),
    (f"{LDTK}/AutoLayers_1_basic.ldtk", [None], ldtk_walls("IntGrid_layer", [1])),
    (f"{LDTK}/AutoLayers_5_Advanced.ldtk", [None], ldtk_walls("IntGrid_layer", [1], [3])),
    (f"{LDTK}/Typical_2D_platformer_example.ldtk", [None], ldtk_walls("Collisions", [1, 3], [2])),
    (
        f"{LDTK}/WorldMap_Free_layout.ldtk",
        ["Entrance", "Top", "Large_room", "Cliff_cave", "Pit", "Cliff"],
        ldtk_walls("Collisions", [1]),
    ),
    ("melonjs/platformer/data/map/map1.tmx", [None], {"solid": "Collision"}),
    ("tiled/examples/sticker-knight/map/sandbox.tmx", [None], {"solid": "ground"}),
]


def public_world(file, name, walls):
    level = fm.load_level(Path(os.environ["FASTMOVE_DATA"], "levels", file), name=name)
    return level.world(**walls, bounded=("left", "right"))


def cave_world(seed, *size):
    return jump_levels.world_of(jump_levels.cave_tiles(seed, *size))


# What makes each world, by the kind of level.
WORLDS = {"Caves": [partial(cave_world, seed) for seed in range(CAVE_COUNT)]}
if os.environ.get("FASTMOVE_DATA"):
    WORLDS["Public levels"] = [
        partial(public_world, file, name, walls) for file, names, walls in PUBLIC for name in names
    ]


def tile_of(world):
    return (world.tile_size or (jump_levels.TILE,))[0]


def new_map(world, tuning="default", **options):
    """For a hero that is scaled to the world's tiles."""
    tile = tile_of(world)
    return fm.JumpMap(world, BODY * tile, TUNINGS[tuning].scaled(tile / 32), DT, **options)


@cache
def maps_of(kind, tuning):
    return [new_map(make(), tuning) for make in WORLDS[kind]]


class Floors:
    """A map's spots, and the number of each one's floor. Ladders are left out."""

    def __init__(self, jumps):
        self.all = jumps.floors
        walked = [
            (number, floor)
            for number, floor in enumerate(self.all)
            if len(floor) > 1 and floor[0, 0] != floor[-1, 0]
        ]
        self.spots = np.concatenate([floor for _, floor in walked])
        self.numbers = np.concatenate([[number] * len(floor) for number, floor in walked])
        self.tile = tile_of(jumps.world)
        self.tree = cKDTree(self.spots)

    @property
    def length(self):
        """In tiles."""
        return sum(np.ptp(floor[:, 0]) / self.tile + 0.25 for floor in self.all)

    def under(self, heroes):
        """The spot that each hero stands by, or -1."""
        spots = np.full(len(heroes), -1)
        standing = np.flatnonzero(heroes.bodies.on_floor)
        distances, nearest = self.tree.query(feet_of(heroes)[standing], p=np.inf)
        spots[standing] = np.where(distances <= self.tile / 8, nearest, -1)
        return spots


def random_play(jumps, floors, starts, seconds, random):
    """Yield the spot of each hero at each step. Each holds its inputs for a random while."""
    heroes, count = heroes_at(jumps, starts), len(starts)
    move, jump, climb = np.zeros(count), np.zeros(count, bool), np.zeros(count)
    for _ in range(round(seconds / DT)):
        chances = random.random((3, count))
        move = np.where(chances[0] < 0.05, random.choice([-1, -1, 0, 1, 1], count), move)
        jump ^= chances[1] < 0.05
        climb = np.where(chances[2] < 0.03, random.choice([-1, 0, 0, 1], count), climb)
        heroes.update(DT, move=move, jump_held=jump, climb=climb, run=True)
        yield floors.under(heroes)
    heroes.bodies.remove()
