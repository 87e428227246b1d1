"""A Formation that marches, and Projectiles that wear a TileLayer away."""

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
CANNON_Y, MUZZLE_Y, UFO_Y = 330, 320, 32
UFO_MARGIN = 24  # it waits this far off the screen
POOL = 32  # far more shots or bombs than are ever in flight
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
        bunker = fm.parse_tiles(BUNKER, {".": 0, "#": 1})
        self._whole_bunkers = np.tile(np.pad(bunker, ((0, 0), (0, 40))), 4)
        self.bunkers = fm.TileLayer(self._whole_bunkers, CELL, {1: fm.SOLID}, origin=BUNKERS_AT)
        self.world = world = fm.World(self.bunkers)
        world.add_static((0, GROUND, WIDTH, 8))
        self.cannon = world.add_body((WIDTH / 2, CANNON_Y), CANNON_SIZE, floating=True)
        self.ufo = world.add_body((-UFO_MARGIN, UFO_Y), UFO_SIZE, floating=True)
        self.bombs = fm.Projectiles(world, POOL, radius=1, targets=self.cannon)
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
        self.previous_positions = self.wave.positions.copy()
        self.bunkers.set_tiles((0, 0), self._whole_bunkers)
        self.shots = fm.Projectiles(self.world, POOL, radius=1, targets=[self.wave, self.ufo])
        self._clear_sky()
        self.starts_at = self.time + 1.2
        self._bomb_at, self._ufo_at = self.starts_at + 0.5, self.starts_at + UFO_SECONDS / 2

    def _clear_sky(self) -> None:
        self.shots.active = self.bombs.active = False
        self._park_ufo()

    def _park_ufo(self) -> None:
        self.ufo.teleport((-UFO_MARGIN, UFO_Y))
        self.ufo.vx = 0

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
            self._clear_sky()
            return
        self._drive(dt, controls)
        if self.time >= self.starts_at:
            self._march(dt)
            self._fly_ufo(dt)
        self._move_shots(dt)
        self._move_bombs(dt)
        if self.wave.count == 0 and not self.over:
            self.level += 1
            self._start_level()

    def _drive(self, dt: float, controls: Controls) -> None:
        cannon = self.cannon
        x = cannon.x + CANNON_SPEED * controls.axis("left", "right") * dt
        cannon.vx = (min(max(x, LEFT), RIGHT) - cannon.x) / dt
        cannon.move_and_slide(dt)
        if controls.held("space") and self.time >= max(self.loaded_at, self.starts_at):
            self.shots.fire((cannon.x, MUZZLE_Y), (0, -SHOT_SPEED), seconds=MUZZLE_Y / SHOT_SPEED)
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
            self.bombs.fire((x, y + 10), (0, 130 + 15 * min(self.level, 8)))
            self._bomb_at = self.time + self.random.uniform(0.3, 1) / (1 + self.level / 4)

    def _fly_ufo(self, dt: float) -> None:
        if self.time >= self._ufo_at:
            x, direction = self.random.choice([(-UFO_MARGIN, 1), (WIDTH + UFO_MARGIN, -1)])
            self.ufo.teleport((x, UFO_Y))
            self.ufo.vx = direction * UFO_SPEED
            self._ufo_at = self.time + UFO_SECONDS * self.random.uniform(1, 1.5)
        self.ufo.move_and_slide(dt)
        if not -UFO_MARGIN <= self.ufo.x <= WIDTH + UFO_MARGIN:
            self._park_ufo()

    def _move_shots(self, dt: float) -> None:
        hits = self.shots.update(dt)
        members, ufo_rows = hits.rows_in(self.wave), hits.rows_in(self.ufo)
        for point, member, ufo_row in zip(hits.points, members, ufo_rows, strict=True):
            if member >= 0:
                self.wave.kill(member)
                x, y = self.wave.positions[member]
                self._explode(x, y, 22, POINTS[KINDS[member]])
            elif ufo_row >= 0:
                self._explode(*self.ufo.position, 36, self.random.choice([100, 200, 300]))
                self._park_ufo()
            else:
                self._erode(*point)

    def _move_bombs(self, dt: float) -> None:
        hits = self.bombs.update(dt)
        for point, row in zip(hits.points, hits.rows_in(self.cannon), strict=True):
            if row >= 0 and self.time >= self.shielded_until:
                self.lives -= 1
                self.shielded_until = self.time + 2
                self._explode(*self.cannon.position, 48)
            else:
                self._erode(*point)

    def _erode(self, x: float, y: float) -> None:
        """Blow a ragged crater in any bunker at this point."""
        reach, middle = 2 * CRATER * CELL, self.bunkers.cell_at((x, y))
        for tile in self.world.tiles_in(box(x, y, (reach, reach))):
            if math.dist(tile.cell, middle) < self.random.uniform(1.5, CRATER + 1):
                self.bunkers.set_tile(tile.cell, 0)
        self._explode(x, y, 10)

    def _explode(self, x: float, y: float, radius: float, points: int = 0) -> None:
        self.score += points
        self.blasts.append(Blast(x, y, self.time, radius, points))
