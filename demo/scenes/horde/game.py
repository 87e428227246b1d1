"""A TopDown hero, a Crowd of two kinds, Projectiles and a Sensor, in one world of four rooms."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

import fastmove as fm
from demo.shell.controls import HEIGHT, WIDTH, Controls

ROOMS = fm.load_project(Path(__file__).parent / "rooms" / "abbey.world")
WALLS, WATER = 1, 2  # collision layers


class Kind(NamedTuple):
    name: str  # the class of its areas in the editor
    stopped_by: int
    speed: float
    health: int


KINDS = Kind("zombie", WALLS | WATER, speed=36, health=2), Kind("ghost", WALLS, speed=48, health=1)
ZOMBIE, GHOST = range(len(KINDS))
RADIUS, BITE_REACH = 4, 11  # the reach is from centre to centre

HEARTS, SPEED = 5, 90
SAFE_SECONDS = 1.2  # after a bite or a climb
SHOT_SPEED, SHOT_SECONDS, RELOAD_SECONDS = 300, 0.6, 0.14
SHOTS_PER_GEM, FAN_ANGLE = 2, 0.11  # the radians between two shots
BLAST_REACH, BLAST_SPEED, BLAST_SECONDS = 64, 320, 4  # the seconds are between blasts
KNOCK_SECONDS = 0.3
PEAL_SPEED = 300  # of the ring that spreads from the bell


def center_of(thing: fm.LevelObject) -> tuple[float, float]:
    x, y, width, height = thing.rect
    return x + width / 2, y + height / 2


def far_end(stairs: fm.LevelObject) -> fm.LevelObject:
    return ROOMS.find(name=stairs.properties["to"])[0]


def scaled_to(length: float, vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors * length / np.maximum(lengths, 1e-9))


class Game:
    def __init__(self) -> None:
        self.world = ROOMS.world(
            solid=["Walls", "Water", "Doors"], collision_layers={"Water": WATER}
        )
        [self.door] = self.world.statics
        [start] = ROOMS.find(name="start")
        self.hero = fm.TopDown(self.world.add_body(center_of(start), 8, solid=True), SPEED)
        self.sensor = fm.Sensor(ROOMS.zones("Things"), self.hero.body)
        self._add_monsters()
        self.shots = fm.Projectiles(
            self.world, 64, radius=2, targets=self.monsters, collision_mask=WALLS, bounces=1
        )
        self.hearts, self.fan, self.time = HEARTS, 3, 0.0
        self.has_key = self.won = False
        self.fired_at = self.blasted_at = self.bitten_at = self.rung_at = -math.inf
        self.safe_until = 0.0
        self._landing: fm.LevelObject | None = None  # the stairs that the hero is coming out of

    def _add_monsters(self) -> None:
        grids = [self.world.grid(collision_mask=kind.stopped_by) for kind in KINDS]
        for stairs in ROOMS.find(type="stairs"):
            for grid in grids:
                ends = grid.cell_at(center_of(stairs)), grid.cell_at(center_of(far_end(stairs)))
                grid.set_link(*ends, cost=3)
        total = sum(area.properties["count"] for area in ROOMS.find(layer="Monsters"))
        self.monsters = fm.Crowd(grids, total, world=self.world, links=True)

        # A monster's id is its row in these arrays, as in the crowd's own.
        self.health, self.woken_by = np.zeros(total, int), np.empty(total, object)
        self.awake, self.hit_at = np.zeros(total, bool), np.full(total, -math.inf)
        random = np.random.default_rng(1)
        for number, kind in enumerate(KINDS):
            for area in ROOMS.find(type=kind.name):
                count = area.properties["count"]
                places = random.random((count, 2)) * area.rect[2:] + area.rect[:2]
                speeds = kind.speed * random.uniform(0.8, 1.2, count)
                ids = self.monsters.add(places, radius=RADIUS, speed=speeds, kind=number)
                self.health[ids], self.woken_by[ids] = kind.health, area.properties["woken_by"]

    @property
    def over(self) -> bool:
        return self.won or self.hearts == 0

    @property
    def room(self) -> str | None:
        return ROOMS.level_at(self.hero.body.position)

    def camera(self, alpha: float = 1) -> tuple[float, float]:
        """The point of the world at the top left of the screen."""
        x, y = self.hero.body.interpolated(alpha)
        grid = self.monsters.grid
        right, bottom = np.multiply(grid.cell_size, (grid.width, grid.height)) - (WIDTH, HEIGHT)
        return min(max(x - WIDTH / 2, 0), right), min(max(y - HEIGHT / 2, 0), bottom)

    def step(self, dt: float, controls: Controls) -> None:
        self.time += dt
        direction = controls.axis("left", "right"), controls.axis("up", "down")
        self.hero.update(dt, None if self.over else direction)
        self.awake |= self.woken_by == self.room
        self.monsters.send(self.monsters.active & self.awake, self.hero.body.position)
        self.monsters.update(dt)
        if self.won:
            reach = PEAL_SPEED * (self.time - self.rung_at)
            self._hurt(self.monsters.near(self.hero.body.position, reach))
        elif self.hearts:
            self._attack(controls)
            self._get_bitten()
            for _, number in self.sensor.update()[0]:
                self._enter(number)
        self._move_shots(dt)

    def _attack(self, controls: Controls) -> None:
        body = self.hero.body
        firing = controls.held("click") or controls.just_pressed("click")
        if firing and self.time >= self.fired_at + RELOAD_SECONDS:
            self.fired_at = self.time
            x, y = np.subtract(controls.pointer, body.position) + self.camera()
            angles = math.atan2(y, x) + FAN_ANGLE * (np.arange(self.fan) - (self.fan - 1) / 2)
            velocities = SHOT_SPEED * np.column_stack([np.cos(angles), np.sin(angles)])
            self.shots.fire(body.position, velocities, seconds=SHOT_SECONDS, ignore=body)
        if controls.just_pressed("space") and self.time >= self.blasted_at + BLAST_SECONDS:
            self.blasted_at = self.time
            self._hurt(self._throw_back(BLAST_REACH, BLAST_SPEED))

    def _throw_back(self, reach: float, speed: float) -> np.ndarray:
        """Knock the monsters near the hero away from it, and return their ids."""
        ids = self.monsters.near(self.hero.body.position, reach)
        away = self.monsters.positions[ids] - self.hero.body.position
        self.monsters.knock_back(ids, scaled_to(speed, away), KNOCK_SECONDS)
        return ids

    def _get_bitten(self) -> None:
        biters = self.monsters.near(self.hero.body.position, BITE_REACH)
        if len(biters) and self.time >= self.safe_until:
            self.hearts -= 1
            self.bitten_at, self.safe_until = self.time, self.time + SAFE_SECONDS
            away = self.hero.body.position - self.monsters.positions[biters[0]]
            self.hero.knock_back(scaled_to(2 * SPEED, away), KNOCK_SECONDS)
            self._throw_back(BLAST_REACH / 2, BLAST_SPEED / 2)  # or there might be no way out

    def _move_shots(self, dt: float) -> None:
        hits = self.shots.update(dt)
        ids = hits.rows_in(self.monsters)  # -1 for a wall
        shots, ids = hits.shots[ids >= 0], ids[ids >= 0]
        self.monsters.knock_back(ids, self.shots.velocities[shots] / 4, KNOCK_SECONDS)
        self._hurt(ids)

    def _hurt(self, ids: np.ndarray) -> None:
        np.subtract.at(self.health, ids, 1)  # which counts a repeated id each time
        self.awake[ids], self.hit_at[ids] = True, self.time
        self.monsters.remove(self.monsters.active & (self.health <= 0))

    def _enter(self, number: int) -> None:
        thing = self.sensor.zones[number].source
        match thing.type:
            case "gem":
                self.fan += SHOTS_PER_GEM
            case "heart" if self.hearts < HEARTS:
                self.hearts = HEARTS
            case "key":
                self.has_key = True
            case "lock" if self.has_key:
                self.door.collision_layer = 0  # open, for shots and the monsters' grids too
                self.awake |= self.woken_by == "door"
            case "bell":
                self.won, self.rung_at = True, self.time
            case "stairs":
                self._climb(thing)
                return
            case _:
                return
        self.sensor.enabled[number] = False  # it is used up

    def _climb(self, stairs: fm.LevelObject) -> None:
        """Coming out at the far end is an entry too, which must not send the hero back."""
        if self._landing and self._landing.name == stairs.name:
            self._landing = None
            return
        self._landing, self.safe_until = far_end(stairs), self.time + SAFE_SECONDS
        self.hero.body.teleport(center_of(self._landing))
