"""A horde that chases a solid hero, against the same horde chasing a point."""

import math

import numpy as np
import pytest

import fastmove as fm
from benchmarks.maps import SEED
from benchmarks.report import Table, Target, duration, ratio

COUNT, RADIUS, HERO, CELL, SIDE = 1000, 12, 32, 32, 80
DT, FRAMES = 1 / 60, 600
CENTER = np.array([SIDE * CELL / 2] * 2)
CIRCLE = 300  # the radius of the hero's round, in world units
SPEEDS = {"standing": 0, "running": 240}
WAYS = "point", "solid", "pushing"


class Chase:
    def __init__(self, way, speed):
        random = np.random.default_rng(SEED)
        tiles = np.pad(np.zeros((SIDE - 2, SIDE - 2), int), 1, constant_values=1)
        tiles[4::8, 4::8] = 1
        world = fm.World(fm.TileLayer(tiles, CELL, {1: fm.SOLID}))
        self.hero = world.add_body(CENTER, HERO, solid=way != "point", floating=True)
        self.crowd = fm.Crowd(world.grid(), COUNT, world=None if way == "point" else world)
        spots = (np.argwhere(tiles == 0)[:, ::-1] + 0.5) * CELL
        spots = random.permutation(spots[np.hypot(*(spots - CENTER).T) > 2 * HERO])[:COUNT]
        self.ids = self.crowd.add(spots, radius=RADIUS, speed=120, pushable=way == "pushing")
        self.speed = speed

    def play(self):
        for frame in range(FRAMES):
            angle = frame * DT * self.speed / CIRCLE
            self.hero.velocity = self.speed * math.cos(angle), self.speed * math.sin(angle)
            self.hero.move_and_slide(DT)
            self.crowd.send(self.ids, self.hero.position)
            self.crowd.update(DT)
        return self


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("hero", SPEEDS)
def test_chase(measure, hero, way):
    chase = measure(hero, way, lambda: Chase(way, SPEEDS[hero]).play(), count=FRAMES)
    beyond = np.maximum(abs(chase.crowd.positions - chase.hero.position) - HERO / 2, 0)
    closest = np.hypot(*beyond.T).min()
    assert closest < 2 * RADIUS
    assert way == "point" or closest > 0.99 * RADIUS


def report(figures):
    def cost(hero, way):
        return figures[hero, way] / figures[hero, "point"]

    yield Table(
        f"{COUNT:,} chasers and a hero",
        ["Hero", "A point", "A solid body", "One that pushes"],
        [
            [hero, duration(figures[hero, "point"]), *(ratio(cost(hero, way)) for way in WAYS[1:])]
            for hero in figures.subjects(*WAYS)
        ],
        f"The mean of {FRAMES} frames, each with the hero's move, a `send` and an `update`. "
        "Agents stop a solid hero that runs, so those games differ.",
    )
    yield Target(
        "Chasers with a solid hero, over the same with none, worst",
        [cost(hero, "solid") for hero in SPEEDS],
        at_most=1.1,
    )
