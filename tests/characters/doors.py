"""Solid walkers that cross between two rooms, by doors of several kinds."""

import math
from random import Random

import numpy as np

import fastmove as fm

# The open cells of the wall between the rooms, which takes up the columns that they lie in.
DOORS = {
    "door": [(15, 7)],
    "passage": [(14, 7), (15, 7), (16, 7)],
    "corner door": [(15, 0)],
    "wide door": [(15, 6), (15, 7)],
    "two doors": [(15, 5), (15, 9)],
    "bend": [(14, 5), (15, 5), (15, 6), (15, 7), (15, 8), (16, 8)],
    "corridor": [(x, 10) for x in range(12, 19)],
}


def two_rooms(door="door", tile=32):
    tiles = np.zeros((15, 31), int)
    columns, rows = zip(*DOORS[door], strict=True)
    tiles[:, columns], tiles[rows, columns] = 1, 0
    return fm.World(fm.TileLayer(tiles, tile, {1: fm.SOLID}), bounded=True)


def sent(world, trips, size=22, speed=120):
    walkers = [fm.TopDown(world.add_body(start, size, solid=True), speed) for start, _ in trips]
    for walker, (_, goal) in zip(walkers, trips, strict=True):
        walker.walk_to(goal)
    return walkers


def random_trips(seed, count, tile=32, both_ways=True):
    random, spots = Random(seed), [(x, y) for x in range(2, 11, 2) for y in range(1, 14, 2)]
    west = [((x + 0.5) * tile, (y + 0.5) * tile) for x, y in random.sample(spots, count)]
    east = [((30.5 - x) * tile, (y + 0.5) * tile) for x, y in random.sample(spots, count)]
    trips = list(zip(west, east, strict=True))
    return [trip[::-1] if both_ways and number % 2 else trip for number, trip in enumerate(trips)]


def play(walkers, hz=60, seconds=90):
    """The time until every walk was over, or else infinity."""
    for step in range(round(seconds * hz)):
        if not any(walker.waypoints for walker in walkers):
            return step / hz
        for walker in walkers:
            walker.update(1 / hz)
    return math.inf


def have_arrived(walkers, trips):
    return all(
        math.dist(walker.body.position, goal) < 1e-6 and not walker.stuck
        for walker, (_, goal) in zip(walkers, trips, strict=True)
    )
