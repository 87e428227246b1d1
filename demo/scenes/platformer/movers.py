"""What moves besides the hero: enemies, the wolf, fireballs, crates and platforms.

All that changes about them is in fastmove's objects, so a snapshot rewinds them.
"""

import math
from dataclasses import replace

import fastmove as fm

GRAVITY = 900
# Collision layers. Enemies and fireballs pass through the hero, and enemies board no ferry.
WALLS, HERO, FERRIES = 1, 2, 4


class Enemy:
    """Turns at walls, slopes and ledges. A "beetle" can be stomped, and a "burr" only shot."""

    def __init__(self, world: fm.World, place: fm.LevelObject) -> None:
        self.kind = place.type
        self.body = world.add_body(
            place.rect[:2], (12, 11), anchor="feet", collision_mask=WALLS, max_slope=0.5
        )
        self.body.vx = -26

    @property
    def facing(self) -> int:
        return 1 if self.body.vx > 0 else -1

    def step(self, dt: float) -> None:
        body, speed, ahead = self.body, self.body.vx, self.facing * self.body.size[0]
        body.vy += GRAVITY * dt
        body.move_and_slide(dt)
        at_ledge = body.on_floor and not body.would_collide((0, 2), after=(ahead, 0))
        body.vx = -speed if body.on_wall or at_ledge else speed


class Wolf:
    """Chases what it sees over ledges, pits and ladders, and otherwise goes home."""

    kind = "wolf"
    SIZE = 12, 11
    SIGHT = 128  # from home, that is short of the lanterns on both sides
    TUNING = replace(fm.PlatformerTuning().scaled(0.5), walk_speed=75)  # the hero can outwalk it

    def __init__(self, world: fm.World, place: fm.LevelObject) -> None:
        self.home = place.rect[:2]
        self.body = world.add_body(self.home, self.SIZE, anchor="feet", collision_mask=WALLS)
        self.character = fm.Platformer(self.body, self.TUNING)
        # Building the map takes several frames' time, so it is done before play. Taking a coin or
        # emptying a prize block changes no shape, and so costs the map nothing.
        self.jumps = fm.JumpMap(world, self.SIZE, self.TUNING, run=False, collision_mask=WALLS)
        self.pilots = fm.Pilots(self.jumps, self.character)

    def sees(self, body: fm.Body) -> bool:
        return math.dist(self.body.feet, body.feet) < self.SIGHT

    def step(self, prey: fm.Body, *, dazed: bool) -> None:
        if dazed:
            self.pilots.stop(0)
        elif not self.sees(prey):
            self.pilots.go_to(0, self.home)
        elif prey.on_floor or prey.on_ladder:  # a point in mid-air is out of reach
            self.pilots.go_to(0, prey.feet)
        self.character.update(self.jumps.dt, **self.pilots.inputs())


class Fireball:
    """Bounces along until it meets a wall or burns out."""

    def __init__(self, world: fm.World, hero: fm.Platformer, time: float) -> None:
        self.body = world.add_body(hero.body.position, (6, 6), collision_mask=WALLS | FERRIES)
        self.body.vx = 230 * hero.facing
        self.burns_until = time + 0.9

    def step(self, dt: float) -> None:
        self.body.vy = -130 if self.body.on_floor else self.body.vy + GRAVITY * dt
        self.body.move_and_slide(dt)


class Crate:
    """It only falls: the world sees to pushing it, and to carrying what is stacked on it."""

    def __init__(self, world: fm.World, place: fm.LevelObject) -> None:
        self.home = place.rect[:2]
        self.body = world.add_body(self.home, 32, anchor="feet", pushable=True)

    def step(self, dt: float) -> None:
        self.body.vy += GRAVITY * dt
        self.body.move_and_slide(dt)

    def drop_home(self) -> None:
        """Fall from the sky, so as to land on whatever stands there now."""
        self.body.teleport((self.home[0], 0), anchor="feet")
        self.body.velocity = 0, 0


def add_ferry(world: fm.World, line: fm.LevelObject) -> fm.Platform:
    """A platform that goes to and fro along its line, slowly enough to board."""
    x, y = line.points[0]
    platform = world.add_platform((x - 24, y - 4, 48, 8), one_way=True, collision_layer=FERRIES)
    platform.follow(line.points, speed=36)
    return platform
