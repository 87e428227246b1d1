"""What moves besides the hero: enemies, fireballs, crates and platforms.

All that changes about them is in their bodies, so a snapshot of the world rewinds them.
"""

import math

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


class Ferry:
    """A platform that eases to and fro along its line, slowly enough at the ends to board."""

    PERIOD = 6  # seconds

    def __init__(self, world: fm.World, line: fm.LevelObject) -> None:
        self.start, self.end = line.points
        self.platform = world.add_platform(
            (*self.start, 48, 8), one_way=True, collision_layer=FERRIES
        )

    def step(self, time: float) -> None:
        part = (1 - math.cos(math.tau * time / self.PERIOD)) / 2
        x, y = (a + (b - a) * part for a, b in zip(self.start, self.end, strict=True))
        self.platform.move((x - self.platform.rect[0], y - self.platform.rect[1]))
