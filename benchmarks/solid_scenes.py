"""Rooms full of boxes that block and push each other, and each library playing them.

Lengths are in pixels. A room's tiles are a wall one tile thick round an empty inside. Boxes start
apart, and are numbered row by row from the bottom left.
"""

import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np

from benchmarks.movers import add_pymunk_box, pymunk_space
from benchmarks.peers import require
from benchmarks.stages import BURST, EMPTY, GRAVITY, STEP, TILE, WALL, make_world

SMALLEST, LARGEST = 12, 20  # a box's width or height
PILE_ROWS = 20
PILE_PITCH = LARGEST + 2  # between centres; the gaps are too narrow for a box to fall through
MILLING_PITCH = 32  # boxes then cover a quarter of the floor
WALK_SPEED = 100  # pixels per second
RUN_SPEED = round(10 / STEP)  # 10 pixels a step: too fast for a body's neighbours to be cached
SETTLING_BURSTS = 3  # untimed; a pile comes to rest in the first two
TIMED_BURSTS = 2
BURSTS = SETTLING_BURSTS + TIMED_BURSTS


@dataclass(frozen=True)
class Scene:
    tiles: np.ndarray  # ids, [y, x]
    starts: np.ndarray  # centres, [body, axis]
    sizes: np.ndarray  # [body, axis]
    gravity: float  # 0 in a top-down scene
    steered: tuple  # an index into [body, axis]: the velocities that are set on every step
    speeds: np.ndarray  # what they are set to, [burst, ...]

    @property
    def moves(self):
        return TIMED_BURSTS * BURST * len(self.starts)

    @property
    def far_corner(self):
        """Of the room's inside, whose near corner is (TILE, TILE)."""
        return (np.array(self.tiles.shape[::-1]) - 1) * TILE


def filled_room(bodies, rows, pitch, random):
    """Tiles, starts and sizes. Each row is shifted at random, so that boxes lie like bricks."""
    columns = math.ceil(bodies / rows)
    width, height = math.ceil((columns + 1) * pitch / TILE), math.ceil(rows * pitch / TILE)
    tiles = np.pad(np.full((height, width), EMPTY), 1, constant_values=WALL)
    row, column = np.divmod(np.arange(bodies), columns)
    x = TILE + (column + 0.5) * pitch + random.integers(0, pitch, rows)[row]
    y = (height + 1) * TILE - (row + 0.5) * pitch
    sizes = random.integers(SMALLEST, LARGEST, (bodies, 2), endpoint=True)
    return tiles, np.column_stack([x, y]), sizes.astype(float)


@functools.cache
def pile(bodies):
    room = filled_room(bodies, PILE_ROWS, PILE_PITCH, np.random.default_rng(0))
    return Scene(*room, GRAVITY, np.s_[:0, 0], np.empty((BURSTS, 0)))


@functools.cache
def pile_with_walkers(bodies):
    random = np.random.default_rng(0)
    room = filled_room(bodies, PILE_ROWS, PILE_PITCH, random)
    walkers = np.sort(random.choice(bodies, bodies // 10, replace=False))
    speeds = random.choice([-WALK_SPEED, WALK_SPEED], (BURSTS, len(walkers))).astype(float)
    return Scene(*room, GRAVITY, np.s_[walkers, 0], speeds)


@functools.cache
def milling(bodies, speed=WALK_SPEED):
    random = np.random.default_rng(0)
    room = filled_room(bodies, math.isqrt(bodies), MILLING_PITCH, random)
    speeds = random.integers(-speed, speed, (BURSTS, bodies, 2), endpoint=True)
    return Scene(*room, 0, np.s_[:, :], speeds.astype(float))


def running(bodies):
    return milling(bodies, RUN_SPEED)


class Player:
    """Subclasses take a `Scene`, and have a `name`, `step(speeds)` and `centers()`."""

    @classmethod
    def settled(cls, scene):
        player = cls(scene)
        player.run(scene.speeds[:SETTLING_BURSTS])
        player.settled_centers = player.centers()
        return player

    def run(self, bursts):
        for speeds in bursts:
            for _ in range(BURST):
                self.step(speeds)

    def play(self):
        self.run(self.scene.speeds[SETTLING_BURSTS:])
        return self


class SolidBatch(Player):
    name = "`Bodies`, pushable"

    def __init__(self, scene):
        self.scene, self.world = scene, make_world(scene.tiles)
        self.bodies = self.world.add_bodies(
            scene.starts, scene.sizes, pushable=True, floating=not scene.gravity
        )

    def step(self, speeds):
        self.bodies.velocities[self.scene.steered] = speeds
        self.bodies.move_and_slide(STEP, gravity=self.scene.gravity)

    def centers(self):
        return self.bodies.positions.copy()


class SolidSpace(Player):
    """Frictionless pymunk boxes that cannot turn, with its default solver."""

    name = "pymunk, rotation locked"

    def __init__(self, scene):
        pymunk, self.batch = require("pymunk"), require("pymunk.batch")
        width, height = scene.far_corner.tolist()
        thickness = 4 * TILE  # so that no box is pressed out through a wall
        walls = [
            (TILE - thickness, TILE, thickness, height),
            (width, TILE, thickness, height),
            (0, TILE - thickness, width + TILE, thickness),
            (0, height, width + TILE, thickness),
        ]
        self.scene, self.space = scene, pymunk_space(walls)
        self.space.gravity = 0, scene.gravity
        self.space.use_spatial_hash(1.5 * LARGEST, 10 * len(scene.starts))
        self.bodies = [
            add_pymunk_box(self.space, start, size)
            for start, size in zip(scene.starts.tolist(), scene.sizes.tolist(), strict=True)
        ]
        for shape in self.space.shapes:
            shape.filter = pymunk.ShapeFilter()
        # A batch covers the space's static body too, which comes last.
        self.forces = np.zeros((len(self.bodies) + 1, 2))
        self.force_buffer, self.velocity_buffer = self.batch.Buffer(), self.batch.Buffer()
        self.force_buffer.set_float_buf(self.forces.ravel())

    def step(self, speeds):
        if speeds.size:
            self.steer(speeds)
        self.space.step(STEP)

    def steer(self, speeds):
        """By forces: a velocity set between steps would bypass the solver, and deepen overlaps."""
        batch, steered = self.batch, self.scene.steered
        self.velocity_buffer.clear()
        batch.get_space_bodies(self.space, batch.BodyFields.VELOCITY, self.velocity_buffer)
        velocities = np.frombuffer(self.velocity_buffer.float_buf()).reshape(-1, 2)
        self.forces[:-1][steered] = (speeds - velocities[:-1][steered]) / STEP
        batch.set_space_bodies(self.space, batch.BodyFields.FORCE, self.force_buffer)

    def centers(self):
        return np.array([body.position for body in self.bodies])


def deepest_overlap(scene, centers):
    """The furthest that any box reaches into another, or into the room's walls."""
    low, high = centers - scene.sizes / 2, centers + scene.sizes / 2
    deepest = max(0, (TILE - low).max(), (high - scene.far_corner).max())
    order = np.argsort(low[:, 0])
    low, high = low[order], high[order]
    for apart in itertools.count(1):  # in that order
        depths = np.minimum(high[:-apart], high[apart:]) - np.maximum(low[:-apart], low[apart:])
        if not (depths[:, 0] > 0).any():
            return deepest
        deepest = max(deepest, np.minimum(*depths.T).max())


def check_played(player):
    """Whatever its overlaps, a library must have done the scene's work."""
    scene, centers = player.scene, player.centers()
    assert ((centers > 0) & (centers < scene.far_corner + TILE)).all(), "a box left the room"
    if scene.gravity:
        assert (centers - scene.starts)[:, 1].mean() > SMALLEST, "the pile did not fall"
        depth = scene.far_corner[1] - centers[:, 1].min()
        assert depth > PILE_ROWS * SMALLEST / 2, "the boxes fell through each other"
    if scene.speeds.size:
        moved = (centers - player.settled_centers)[scene.steered].ravel()
        wanted = scene.speeds[SETTLING_BURSTS:].sum(axis=0).ravel()
        assert np.corrcoef(moved, wanted)[0, 1] > 0.3, "the boxes did not go where they were sent"
