"""Every library playing a `Stage` behind one interface, each in its quickest public way.

Only `play` is timed. It holds the whole loop, so that no wrapper is charged to a move that takes
nanoseconds. Each round gets a new mover, so all of them do the same work however many rounds run.
"""

import itertools

import numpy as np

from benchmarks.peers import require
from benchmarks.stages import BODY_SIZE, BURST, GRAVITY, STEP, TILE, make_world, wall_runs


class Mover:
    """Subclasses take a `Stage`, and have a `name`, `centers()`, and `play()` returning self."""

    @classmethod
    def timed_centers(cls, measure, subject, stage):
        """Measure the mean time of one body's move, and return where the bodies end."""
        played = measure(subject, cls.name, cls.play, setup=lambda: cls(stage), count=stage.moves)
        return played.centers()


class Batch(Mover):
    name = "`Bodies`"

    def __init__(self, stage):
        self.bodies = make_world(stage.tiles).add_bodies(stage.starts, BODY_SIZE)
        self.velocities = stage.velocities

    def play(self):
        bodies = self.bodies
        for velocities in self.velocities:
            bodies.velocities[:] = velocities
            for _ in range(BURST):
                bodies.move_and_slide(STEP, gravity=GRAVITY)
        return self

    def centers(self):
        return self.bodies.positions.copy()


class OneSpace(Mover):
    """Frictionless pymunk boxes that cannot turn. Reading their positions is not charged."""

    name = "pymunk, one space"
    space_count = 1

    def __init__(self, stage):
        self.batch = require("pymunk.batch")
        walls = wall_runs(stage.tiles)
        self.spaces, self.bodies = [], []
        for starts in np.array_split(stage.starts, self.space_count):
            space = pymunk_space(walls)
            space.gravity = 0, GRAVITY
            space.iterations = 1  # more leave these boxes no less deep in the walls
            # Quicker than the default tree, and than the other cell sizes tried.
            space.use_spatial_hash(1.5 * TILE, 4 * (len(walls) + len(starts)))
            self.spaces.append(space)
            self.bodies += [add_pymunk_box(space, start, BODY_SIZE) for start in starts.tolist()]
        self.buffers = [
            [*map(self.buffer, np.array_split(velocities, self.space_count))]
            for velocities in stage.velocities
        ]

    def buffer(self, velocities):
        buffer = self.batch.Buffer()
        # A batch covers the space's static body too, which comes last.
        buffer.set_float_buf(np.append(velocities, (0, 0)))
        return buffer

    def play(self):
        for buffers in self.buffers:
            for space, buffer in zip(self.spaces, buffers, strict=True):
                self.batch.set_space_bodies(space, self.batch.BodyFields.VELOCITY, buffer)
            for _ in range(BURST):
                for space in self.spaces:
                    space.step(STEP)
        return self

    def centers(self):
        return np.array([body.position for body in self.bodies])


class TenSpaces(OneSpace):
    """Bodies dealt among copies of the level, so that fewer pairs are found and filtered out."""

    name = "pymunk, ten spaces"
    space_count = 10  # the quickest between 1 and 100


def pymunk_space(walls):
    pymunk = require("pymunk")
    space = pymunk.Space()
    for x, y, width, height in walls:
        bounds = pymunk.BB(x, y, x + width, y + height)
        space.add(pymunk.Poly.create_box_bb(space.static_body, bounds))
    return space


def add_pymunk_box(space, center, size):
    pymunk = require("pymunk")
    body = pymunk.Body(mass=1, moment=np.inf)
    body.position = center
    box = pymunk.Poly.create_box(body, size)
    box.filter = pymunk.ShapeFilter(group=1)  # members of a group do not meet
    space.add(body, box)
    return body


class OneByOne(Mover):
    name = "`Body`"

    def __init__(self, stage):
        world = make_world(stage.tiles)
        self.bodies = [world.add_body(start, BODY_SIZE) for start in stage.starts]
        self.velocities = stage.velocities.swapaxes(0, 1).tolist()

    def play(self):
        step, pull = STEP, GRAVITY * STEP
        for body, velocities in zip(self.bodies, self.velocities, strict=True):
            for velocity in velocities:
                body.velocity = velocity
                for _ in range(BURST):
                    body.vy += pull
                    body.move_and_slide(step)
        return self

    def centers(self):
        return np.array([body.position for body in self.bodies])


class NearbyRects(Mover):
    """pygame-ce's x-then-y loop, against a list of walls made in advance for each cell."""

    name = "`FRect`, nearby walls"

    def __init__(self, stage):
        rect = require("pygame").FRect
        corners = stage.starts - np.divide(BODY_SIZE, 2)
        self.boxes = [rect(corner, BODY_SIZE) for corner in corners.tolist()]
        self.moves = (stage.velocities * STEP).swapaxes(0, 1).tolist()
        self.walls = self.walls_by_cell([*map(rect, wall_runs(stage.tiles))], *stage.tiles.shape)

    @staticmethod
    def walls_by_cell(walls, height, width):
        """[y][x]: all that a box with its top left in that cell can meet within one step."""
        cells = [[[] for _ in range(width)] for _ in range(height)]
        for wall in walls:
            edges = *wall.topleft, *wall.bottomright
            left, top, right, bottom = (int(edge) // TILE for edge in edges)
            rows = range(max(top - 2, 0), min(bottom + 1, height))
            columns = range(max(left - 2, 0), min(right + 1, width))
            for y, x in itertools.product(rows, columns):
                cells[y][x].append(wall)
        return cells

    def play(self):
        cells, tile, pull = self.walls, TILE, GRAVITY * STEP**2
        for box, moves in zip(self.boxes, self.moves, strict=True):
            for dx, dy in moves:
                for _ in range(BURST):
                    walls = cells[int(box.y) // tile][int(box.x) // tile]
                    if dx:
                        box.x += dx
                        if (hit := box.collidelist(walls)) >= 0:
                            if dx > 0:
                                box.right = walls[hit].left
                            else:
                                box.left = walls[hit].right
                            dx = 0.0
                    dy += pull
                    box.y += dy
                    if (hit := box.collidelist(walls)) >= 0:
                        if dy > 0:
                            box.bottom = walls[hit].top
                        else:
                            box.top = walls[hit].bottom
                        dy = 0.0
        return self

    def centers(self):
        return np.array([box.center for box in self.boxes])


class AllRects(NearbyRects):
    """The same loop against every wall of the level, as tutorials write it."""

    name = "`FRect`, all walls"

    @staticmethod
    def walls_by_cell(walls, height, width):
        return [[walls] * width] * height
