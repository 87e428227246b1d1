"""Small platformer levels from text, random caves, and heroes that are piloted through them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

import fastmove as fm

TILE, SIZE, DT = 32, (22, 30), 1 / 60
WALL, ONE_WAY, LADDER, RAMP_UP, RAMP_DOWN = range(1, 6)
SHAPES = {
    WALL: fm.SOLID,
    ONE_WAY: fm.ONE_WAY,
    LADDER: fm.LADDER,
    RAMP_UP: fm.Slope(0, 1),
    RAMP_DOWN: fm.Slope(1, 0),
}
LEGEND = {"#": WALL, "-": ONE_WAY, "H": LADDER, "/": RAMP_UP, "\\": RAMP_DOWN}
DEFAULT = fm.PlatformerTuning()
TUNINGS = {
    "default": DEFAULT,
    "air jump": replace(DEFAULT, air_jumps=1),
    "wall jump": replace(DEFAULT, wall_jump=(260, 520), wall_slide_speed=120),
    "ice": replace(DEFAULT, skid=120, friction=30, run_acceleration=200),
    "stiff": replace(DEFAULT, air_control=0.2, coyote_time=0),
    "snappy": replace(DEFAULT.with_jump(80, 0.3), run_acceleration=4000, skid=5000),
}


class Scene(NamedTuple):
    world: fm.World
    start: tuple | None
    goal: tuple | None
    coins: list
    spikes: list


def world_of(tiles, bounded=("left", "right")):
    return fm.World(fm.TileLayer(tiles, TILE, SHAPES), bounded=bounded)


def scene(text):
    """Spaces part rows, and `*n` repeats one. Seven empty rows are added above.

    `S` is the start, `G` the goal, `o` a coin and `^` a cell to avoid.
    """
    rows = []
    for word in text.split():
        row, _, count = word.partition("*")
        rows += [row] * int(count or 1)
    cells = np.array([list(row) for row in ["." * len(rows[0])] * 7 + rows])
    tiles = np.vectorize(lambda letter: LEGEND.get(letter, 0))(cells)

    def rects(letter):
        return [(x * TILE, y * TILE, TILE, TILE) for y, x in np.argwhere(cells == letter).tolist()]

    start, goal = (
        next(((x + TILE / 2, y + TILE) for x, y, _, _ in rects(letter)), None) for letter in "SG"
    )
    return Scene(world_of(tiles), start, goal, rects("o"), rects("^"))


def cave_tiles(seed, width=40, height=24):
    """Smoothed noise with walls all round, and a few one-way floors, ladders and ramps."""
    random = np.random.default_rng(seed)
    solid = random.random((height, width)) < 0.43
    for _ in range(3):
        padded = np.pad(solid, 1, constant_values=True)
        solid = sum(padded[y : y + height, x : x + width] * 1 for y, x in np.ndindex(3, 3)) >= 5
    solid[[0, -1]] = solid[:, [0, -1]] = True
    tiles = solid * WALL
    for y, x in np.argwhere(~solid):
        chance = random.random()
        if solid[y + 1, x] and solid[y, x - 1] != solid[y, x + 1] and chance < 0.25:
            tiles[y, x] = RAMP_UP if solid[y, x + 1] else RAMP_DOWN
        elif chance < 0.012:
            tiles[y, x : x + 3][tiles[y, x : x + 3] == 0] = ONE_WAY
        elif chance < 0.017:
            tiles[y : y + 4, x][tiles[y : y + 4, x] == 0] = LADDER
    return tiles


def heroes_at(jumps, feet, **options):
    bodies = jumps.world.add_bodies(np.reshape(feet, (-1, 2)), jumps.size, anchor="feet", **options)
    return fm.Platformers(bodies, jumps.tuning)


def feet_of(heroes):
    return heroes.bodies.positions + np.array([0, heroes.bodies[0].size[1] / 2])


def play(pilots, seconds=30, each_step=lambda: None):
    """Until all have arrived or stopped short. Gives the time taken."""
    dt = pilots.jumps.dt
    for step in range(round(seconds / dt)):
        inputs = pilots.inputs()
        if (pilots.arrived | pilots.stopped_short).all():
            return step * dt
        pilots.heroes.update(dt, **inputs)
        each_step()
    return seconds


def hero_at(jumps, feet, **options):
    body = jumps.world.add_body(feet, jumps.size, anchor="feet", **options)
    return fm.Platformer(body, jumps.tuning)


def sent(jumps, start, goal, **options):
    """The pilot of a new hero."""
    pilots = fm.Pilots(jumps, hero_at(jumps, start, **options))
    pilots.go_to(0, goal)
    return pilots


def step(pilots, count=1):
    for _ in range(count):
        pilots.heroes.update(pilots.jumps.dt, **pilots.inputs())


def unhurt(jumps, bodies):
    """An `each_step` that fails if a body has met what the map avoids."""
    sensor = fm.Sensor(jumps.avoid, bodies)

    def check():
        assert not len(sensor.update()[0])

    return check


def layout(jumps):
    return [floor.tolist() for floor in jumps.floors], jumps.moves.tolist()


def spots_of(jumps):
    return [tuple(spot) for floor in jumps.floors for spot in floor.tolist()]


def small_cave(random):
    return world_of(cave_tiles(random.getrandbits(32), 20, 13), bounded=True)
