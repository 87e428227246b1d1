"""What moves besides the hero: enemies, fireballs and platforms."""

import math

import fastmove as fm

GRAVITY = 900


class Enemy:
    """Paces along its line in the level. A "beetle" can be stomped, and a "burr" only shot."""

    def __init__(self, world: fm.World, line: fm.LevelObject) -> None:
        self.kind, self.facing = line.type, -1
        (self._left, _), (self._right, y) = line.points
        self.body = world.add_body((self._right, y), (12, 11), anchor="feet")

    def step(self, dt: float) -> None:
        if not self._left < self.body.x < self._right:
            self.facing = 1 if self.body.x <= self._left else -1
        self.body.velocity = 26 * self.facing, self.body.vy + GRAVITY * dt
        self.body.move_and_slide(dt)


class Fireball:
    """Bounces along until it meets a wall or burns out."""

    def __init__(self, world: fm.World, hero: fm.Platformer) -> None:
        self.body = world.add_body(hero.body.position, (6, 6))
        self.body.vx = 230 * hero.facing
        self.fuel = 0.9  # seconds

    def step(self, dt: float) -> None:
        self.body.vy = -130 if self.body.on_floor else self.body.vy + GRAVITY * dt
        self.body.move_and_slide(dt)
        self.fuel = 0 if self.body.on_wall else self.fuel - dt


class Ferry:
    """A platform that eases to and fro along its line, slowly enough at the ends to board."""

    PERIOD = 6  # seconds

    def __init__(self, world: fm.World, line: fm.LevelObject) -> None:
        self.start, self.end = line.points
        self.platform = world.add_platform((*self.start, 48, 8), one_way=True)

    def step(self, time: float) -> None:
        part = (1 - math.cos(math.tau * time / self.PERIOD)) / 2
        x, y = (a + (b - a) * part for a, b in zip(self.start, self.end, strict=True))
        self.platform.move((x - self.platform.rect[0], y - self.platform.rect[1]))
