"""One box among wall tiles, in every library, behind one interface.

Each is built from the tiles and the box's size. `track(start, speed, gravity, steps)` holds the
box's horizontal speed, as a held key does, and returns its centre after each step. Lengths are in
pixels and time is in steps.
"""

from benchmarks.movers import add_pymunk_box, pymunk_space
from benchmarks.peers import require
from benchmarks.stages import STEP, make_world, wall_runs, wall_tiles


class FastmoveBox:
    def __init__(self, tiles, size):
        self.world, self.size = make_world(tiles), size

    def track(self, start, speed, gravity, steps):
        body = self.world.add_body(start, self.size)
        centers = []
        for _ in range(steps):
            body.velocity = speed, body.vy + gravity
            body.move_and_slide(1)
            centers.append(body.position)
        body.remove()
        return centers


class RectBox:
    """The usual pygame loop: move along x, back out of any wall, then the same along y."""

    def __init__(self, tiles, size):
        self.rect = require("pygame").FRect
        self.walls, self.size = [*map(self.rect, wall_tiles(tiles))], size

    def track(self, start, speed, gravity, steps):
        box = self.rect((0, 0), self.size)
        box.center = start
        centers, fall = [], 0
        for _ in range(steps):
            box.x += speed
            for wall in box.collideobjectsall(self.walls):
                if speed > 0:
                    box.right = wall.left
                elif speed < 0:
                    box.left = wall.right
            fall += gravity
            box.y += fall
            for wall in box.collideobjectsall(self.walls):
                box.bottom, fall = wall.top, 0  # nothing here jumps
            centers.append(box.center)
        return centers


class PymunkBox:
    """pymunk at its default settings, with a shape for each tile."""

    rects = staticmethod(wall_tiles)

    def __init__(self, tiles, size):
        self.walls, self.size = self.rects(tiles), size

    def track(self, start, speed, gravity, steps):
        # Set between steps, the speed would bypass the solver and drive the box through walls.
        def steer(body, _gravity, _damping, _dt):
            body.velocity = speed / STEP, body.velocity.y + gravity / STEP

        space = pymunk_space(self.walls)
        body = add_pymunk_box(space, start, self.size)
        body.velocity_func = steer
        space.step(STEP)  # a step moves first and steers afterwards, so this one only steers
        centers = []
        for _ in range(steps):
            space.step(STEP)
            centers.append(tuple(body.position))
        return centers


class MergedPymunkBox(PymunkBox):
    """The usual cure for seams: a shape for each run of tiles."""

    rects = staticmethod(wall_runs)


def arcade_box(interpreter, tiles, size):
    return interpreter.build("benchmarks.arcade_box:ArcadeBox", wall_tiles(tiles), size)
