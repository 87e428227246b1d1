"""A Formation that marches, and a TileLayer that shots wear away."""

import math
from dataclasses import dataclass
from random import Random

import numpy as np

import fastmove as fm
from demo.shell.controls import WIDTH, Controls

Rect = tuple[float, float, float, float]

COLUMNS, ROWS = 10, 5
KINDS = np.repeat([0, 0, 1, 1, 2], COLUMNS)  # of each member, from the bottom row up
POINTS = 10, 20, 30  # by kind
MEMBER_SIZE, CANNON_SIZE, UFO_SIZE = (26, 20), (26, 16), (40, 18)
LEFT, RIGHT, FLOOR, GROUND = 28, WIDTH - 28, 312, 338
CANNON_Y, UFO_Y = 330, 32
CANNON_SPEED, UFO_SPEED, SHOT_SPEED = 190, 90, 460
RELOAD_SECONDS, UFO_SECONDS, BLAST_SECONDS = 0.42, 12, 0.5
CELL, BUNKERS_AT, CRATER = 2, (104, 272), 3
BUNKER = """
    ........########........
    .....##############.....
    ...##################...
    ..####################..
    .######################.
    .######################.
    ########################
    ########################
    ########################
    ########################
    ######..###..###..######
    #####....#....#....#####
    #####..............#####
    ######............######
"""


@dataclass
class Mover:
    """Anything that goes in a straight line. It remembers its last step, for drawing."""

    x: float
    y: float
    vx: float = 0
    vy: float = 0

    def __post_init__(self) -> None:
        self.previous = self.x, self.y

    def move(self, dt: float) -> None:
        self.previous = self.x, self.y
        self.x += self.vx * dt
        self.y += self.vy * dt

    def interpolated(self, alpha: float) -> tuple[float, float]:
        x, y = self.previous
        return x + (self.x - x) * alpha, y + (self.y - y) * alpha

    def trail(self) -> Rect:
        """All that a shot crossed in its last step, so that it skips nothing."""
        return self.x - 1, min(self.y, self.previous[1]), 2, abs(self.y - self.previous[1])


@dataclass
class Blast:
    x: float
    y: float
    time: float
    radius: float
    points: int = 0


def box(x: float, y: float, size: tuple[float, float]) -> Rect:
    return x - size[0] / 2, y - size[1] / 2, *size


class Game:
    def __init__(self) -> None:
        self.random = Random(1)
        self.time, self.score, self.lives, self.level = 0.0, 0, 3, 0
        self.cannon = Mover(WIDTH / 2, CANNON_Y)
        self.blasts: list[Blast] = []
        self.loaded_at = self.shielded_until = 0.0
        self._start_level()

    def _start_level(self) -> None:
        self.wave = fm.Formation(
            COLUMNS,
            ROWS,
            pitch=(38, 26),
            origin=(149, 60),
            member_size=MEMBER_SIZE,
            drop=16,
            left=LEFT,
            right=RIGHT,
            floor=FLOOR,
            level=self.level,
            max_level=3,
            interval=1 / 60,
        )
        bunker = fm.parse_tiles(BUNKER, {".": 0, "#": 1})
        tiles = np.tile(np.pad(bunker, ((0, 0), (0, 40))), 4)
        self.bunkers = fm.TileLayer(tiles, CELL, {1: fm.SOLID}, origin=BUNKERS_AT)
        self.world = fm.World(self.bunkers)
        self.previous_positions = self.wave.positions.copy()
        self.shots: list[Mover] = []
        self.bombs: list[Mover] = []
        self.ufo: Mover | None = None
        self.starts_at = self.time + 1.2
        self._bomb_at, self._ufo_at = self.starts_at + 0.5, self.starts_at + UFO_SECONDS / 2

    @property
    def won(self) -> bool:
        """Whether a wave has been cleared. There is always another."""
        return self.level > 0

    @property
    def over(self) -> bool:
        return self.lives == 0 or self.wave.invaded

    def step(self, dt: float, controls: Controls) -> None:
        self.time += dt
        self.blasts = [blast for blast in self.blasts if self.time < blast.time + BLAST_SECONDS]
        self.previous_positions[:] = self.wave.positions
        if self.over:
            self.shots, self.bombs, self.ufo = [], [], None
            return
        self._drive(dt, controls)
        if self.time >= self.starts_at:
            self._march(dt)
            self._fly_ufo(dt)
        for each in self.shots + self.bombs:
            each.move(dt)
        self.shots = [shot for shot in self.shots if not self._shot_lands(shot)]
        self.bombs = [bomb for bomb in self.bombs if not self._bomb_lands(bomb)]
        if self.wave.count == 0 and not self.over:
            self.level += 1
            self._start_level()

    def _drive(self, dt: float, controls: Controls) -> None:
        cannon = self.cannon
        cannon.vx = CANNON_SPEED * controls.axis("left", "right")
        cannon.move(dt)
        cannon.x = min(max(cannon.x, LEFT), RIGHT)
        if controls.held("space") and self.time >= max(self.loaded_at, self.starts_at):
            self.shots.append(Mover(cannon.x, cannon.y - 10, vy=-SHOT_SPEED))
            self.loaded_at = self.time + RELOAD_SECONDS

    def _march(self, dt: float) -> None:
        self.wave.update(dt)
        shooters = self.wave.positions[self.wave.shooters()].tolist()
        for x, y in shooters:  # the lowest of each column tramples what it walks into
            for tile in self.world.tiles_in(box(x, y, MEMBER_SIZE)):
                self.bunkers.set_tile(tile.cell, 0)
        if shooters and self.time >= self._bomb_at:
            # Some bombs are aimed, so that standing still is never safe.
            nearest = min(shooters, key=lambda point: abs(point[0] - self.cannon.x))
            x, y = nearest if self.random.random() < 0.3 else self.random.choice(shooters)
            self.bombs.append(Mover(x, y + 10, vy=130 + 15 * min(self.level, 8)))
            self._bomb_at = self.time + self.random.uniform(0.3, 1) / (1 + self.level / 4)

    def _fly_ufo(self, dt: float) -> None:
        if self.time >= self._ufo_at:
            x, direction = self.random.choice([(-20, 1), (WIDTH + 20, -1)])
            self.ufo = Mover(x, UFO_Y, vx=direction * UFO_SPEED)
            self._ufo_at = self.time + UFO_SECONDS * self.random.uniform(1, 1.5)
        if self.ufo:
            self.ufo.move(dt)
            if not -20 <= self.ufo.x <= WIDTH + 20:
                self.ufo = None

    def _shot_lands(self, shot: Mover) -> bool:
        if self._erodes(shot):
            return True
        if hit := self.wave.hit(shot.trail()):
            self.wave.kill(hit)
            x, y = self.wave.positions[hit.index]
            self._explode(x, y, 22, POINTS[KINDS[hit.index]])
            return True
        if self.ufo and fm.push_out(shot.trail(), box(self.ufo.x, self.ufo.y, UFO_SIZE)):
            self._explode(self.ufo.x, self.ufo.y, 36, self.random.choice([100, 200, 300]))
            self.ufo = None
            return True
        return shot.y < 0

    def _bomb_lands(self, bomb: Mover) -> bool:
        cannon, exposed = self.cannon, self.time >= self.shielded_until
        if exposed and fm.push_out(bomb.trail(), box(cannon.x, cannon.y, CANNON_SIZE)):
            self.lives -= 1
            self.shielded_until = self.time + 2
            self._explode(cannon.x, cannon.y, 48)
            return True
        if bomb.y >= GROUND:
            self._explode(bomb.x, GROUND, 9)
            return True
        return self._erodes(bomb)

    def _erodes(self, shot: Mover) -> bool:
        """If a bunker is in the shot's way, blow a ragged crater in it."""
        hit = self.world.raycast(shot.previous, (shot.x, shot.y))
        if hit is None or hit.cell is None:
            return False
        reach = 2 * CRATER * CELL
        for tile in self.world.tiles_in(box(*hit.point, (reach, reach))):
            if math.dist(tile.cell, hit.cell) < self.random.uniform(1.5, CRATER + 1):
                self.bunkers.set_tile(tile.cell, 0)
        self._explode(*hit.point, 10)
        return True

    def _explode(self, x: float, y: float, radius: float, points: int = 0) -> None:
        self.score += points
        self.blasts.append(Blast(x, y, self.time, radius, points))
