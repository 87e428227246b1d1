"""The work that every collision benchmark shares: a level, its bodies and their velocities.

Lengths are in pixels. Each move is a whole number of 64ths of one, which even a 32-bit float
holds exactly, so two libraries that follow the same rule must agree to the last bit.
"""

import functools
from dataclasses import dataclass

import numpy as np

import fastmove as fm

TILE = 16
BODY_SIZE = (12, 16)
STEP = 1 / 64  # seconds
GRAVITY = 1280  # pixels per second squared
TOP_SPEED = 200  # pixels per second on each axis; with gravity, under 10 pixels a step
BURST = 20  # steps between one random velocity and the next

LEVEL_SIZE = (256, 64)  # tiles
SOLID_SHARE = 0.2
LONGEST_LEDGE = 8  # tiles

EMPTY, WALL, RAMP_UP, RAMP_DOWN = range(4)
HEIGHTS = np.array([(0, 0), (1, 1), (0, 1), (1, 0)])  # of each id's left and right side, in tiles


@dataclass(frozen=True)
class Stage:
    tiles: np.ndarray  # ids, [y, x]
    starts: np.ndarray  # centres, [body, axis]
    velocities: np.ndarray  # [burst, body, axis]

    @property
    def moves(self):
        bursts, bodies, _ = self.velocities.shape
        return bursts * BURST * bodies

    def first(self, bodies):
        return Stage(self.tiles, self.starts[:bodies], self.velocities[:, :bodies])


@functools.cache
def make_stage(bodies, *, level_size=LEVEL_SIZE, ramps=0, bursts=5):
    random = np.random.default_rng(0)
    tiles = ledges(*level_size, random)
    floors = np.argwhere((tiles[:-1] == EMPTY) & (tiles[1:] == WALL))
    rows, columns = random.choice(floors, ramps, replace=False).T
    tiles[rows, columns] = random.choice([RAMP_UP, RAMP_DOWN], ramps)
    cells = random.choice(np.argwhere(tiles == EMPTY), bodies)[:, ::-1]
    velocities = random.integers(-TOP_SPEED, TOP_SPEED, (bursts, bodies, 2), endpoint=True)
    return Stage(tiles, (cells + 0.5) * TILE, velocities.astype(float))


def ledges(width, height, random):
    """A walled level in which each row is cut into short pieces, some of them solid."""
    lengths = random.integers(1, LONGEST_LEDGE, width * height, endpoint=True)
    inner_width, inner_height = width - 2, height - 2
    inner_area = inner_width * inner_height
    inner_share = 1 - (1 - SOLID_SHARE) * width * height / inner_area  # the border counts too
    solid = np.repeat(random.random(len(lengths)) < inner_share, lengths)[:inner_area]
    inside = np.where(solid, WALL, EMPTY).reshape(inner_height, inner_width)
    return np.pad(inside, 1, constant_values=WALL)


def make_world(tiles):
    shapes = {WALL: fm.SOLID, RAMP_UP: fm.Slope(0, 1), RAMP_DOWN: fm.Slope(1, 0)}
    present = {tile: shape for tile, shape in shapes.items() if tile in tiles}
    return fm.World([fm.TileLayer(tiles, TILE, present)])


def wall_tiles(tiles):
    """One rect for each wall tile."""
    return [(x * TILE, y * TILE, TILE, TILE) for y, x in np.argwhere(tiles == WALL).tolist()]


def wall_runs(tiles):
    """One rect for each horizontal run of wall tiles."""
    edges = np.argwhere(np.diff(tiles == WALL, prepend=False, append=False)) * TILE
    return [
        (left, y, right - left, TILE) for (y, left), (_, right) in edges.reshape(-1, 2, 2).tolist()
    ]


def depth_in_walls(tiles, centers):
    """For each body, how far it reaches into a wall or ramp: zero when it is clear."""
    low, high = centers - np.divide(BODY_SIZE, 2), centers + np.divide(BODY_SIZE, 2)
    assert (low >= 0).all(), "a body left the level"
    assert (high <= np.multiply(tiles.shape[::-1], TILE)).all(), "a body left the level"
    # A body is no larger than a tile, so its corners are in all the cells that it overlaps.
    first, last = (low // TILE).astype(int), np.ceil(high / TILE).astype(int) - 1
    deepest = np.zeros(len(centers))
    for column in (first[:, 0], last[:, 0]):
        span = np.clip([low[:, 0] - column * TILE, high[:, 0] - column * TILE], 0, TILE)
        for row in (first[:, 1], last[:, 1]):
            left, right = HEIGHTS[tiles[row, column]].T
            peak = (left * TILE + (right - left) * span).max(axis=0)
            bottom = (row + 1) * TILE
            below_peak = np.minimum(high[:, 1], bottom) - np.maximum(low[:, 1], bottom - peak)
            deepest = np.maximum(deepest, np.minimum(below_peak, span[1] - span[0]))
    return deepest


def check_clear(stage, centers):
    assert not depth_in_walls(stage.tiles, centers).any(), "a body ended inside a wall"
    assert (centers != stage.starts).any(axis=1).mean() > 0.9, "the bodies stood still"
