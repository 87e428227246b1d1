"""TopDown characters over two tile layers: a hero, a chaser, and townspeople in their way."""

import math
from enum import IntEnum
from itertools import cycle
from pathlib import Path

import fastmove as fm
from demo.shell.controls import Controls

Ground = IntEnum("Ground", "WATER SAND CLAY EARTH GRASS BRIDGE", start=0)
Thing = IntEnum(
    "Thing",
    "NOTHING TREE STONE BARREL WALL HOUSE ROOF LOCKED CHEST DOOR PORCH KEY COIN OPEN_CHEST",
    start=0,
)
SOLIDS = *range(Thing.TREE, Thing.CHEST + 1), Thing.OPEN_CHEST

TILE = 16
START, DEN = (136, 280), (536, 296)
HEARTS = 3
SPEED, CHASER_SPEED, ANGRY_SPEED = 72, 40, 58
PACE: dict[int, float] = {Ground.SAND: 0.75, Ground.EARTH: 1.2, Ground.BRIDGE: 1.2}
REACH = 12  # from the hero's centre, for locks and chests
RETHINK, HEAD_START = 0.25, 1.5  # seconds between the chaser's routes, and before its first
STROLL_SPEED, REST_SECONDS = 22, 2
ROUNDS = (  # the cells that each townsperson visits in turn; one cell is a place to stand
    ((8, 12),),
    ((16, 13),),
    ((10, 10), (15, 10)),
    ((15, 16), (10, 17), (12, 15)),
    ((14, 8), (16, 9), (17, 6)),
    ((26, 11), (31, 11)),
)
# Collision layers. The hero has one that the chaser does not meet, so that it can catch the hero.
SCENERY_LAYER, HERO_LAYER = 1, 2
FOOTPRINTS = {
    "feet": fm.Footprint((12, 16), "feet", inset=(1, 0, 1, 0)),
    "box": fm.Footprint((12, 16), "box"),
    "center": fm.Footprint((12, 16), "center"),
}


def load_layer(name: str, marks: str, solids: tuple[int, ...]) -> fm.TileLayer:
    """A tile's id is the place of its mark in `marks`."""
    text = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8")
    tiles = fm.parse_tiles(text, {mark: tile for tile, mark in enumerate(marks)})
    return fm.TileLayer(tiles, TILE, dict.fromkeys(solids, fm.SOLID), name=name)


def load_terrain() -> fm.TileLayer:
    return load_layer("terrain", "~:ce.=", (Ground.WATER,))


class Townsperson:
    """A solid body, which others bump into and `walk_to` goes round."""

    def __init__(self, world: fm.World, cells: tuple[tuple[int, int], ...]) -> None:
        self._stops = cycle([((x + 0.5) * TILE, (y + 0.5) * TILE) for x, y in cells])
        body = world.add_body(next(self._stops), (10, 8), solid=True)
        self.character = fm.TopDown(body, STROLL_SPEED)
        self._rested = 0.0

    def step(self, dt: float) -> None:
        if not self.character.waypoints:
            self._rested += dt
        if self._rested >= REST_SECONDS:
            self.character.walk_to(next(self._stops))
            self._rested = 0
        self.character.update(dt)


class Game:
    def __init__(self) -> None:
        self.terrain = load_terrain()
        self.objects = load_layer("objects", ".TSB#HhLCDdKo", SOLIDS)
        self.world = fm.World([self.terrain, self.objects], bounded=True)
        self._footprints = cycle(FOOTPRINTS)
        self.footprint = next(self._footprints)
        size = FOOTPRINTS[self.footprint].size
        hero = self.world.add_body(START, size, solid=True, collision_layer=HERO_LAYER)
        chaser = self.world.add_body(DEN, (12, 8), solid=True, collision_mask=SCENERY_LAYER)
        self.hero, self.chaser = fm.TopDown(hero, SPEED), fm.TopDown(chaser, CHASER_SPEED)
        # Of two walkers who block each other the newer gives way, so these are added last.
        self.townspeople = [Townsperson(self.world, cells) for cells in ROUNDS]
        self.hearts, self.coins, self.time = HEARTS, 0, 0.0
        self.unlocked = self.won = False
        self.key_from: tuple[int, int] | None = None  # the key's cell, while the hero has it
        self.caught_at = self.switched_at = -math.inf
        self._next_route_at = HEAD_START

    @property
    def over(self) -> bool:
        return self.won or self.hearts == 0

    def step(self, dt: float, controls: Controls) -> None:
        for person in self.townspeople:
            person.step(dt)
        if self.over:
            # Standing still for a step is what brings the interpolation to rest.
            for character in self.hero, self.chaser:
                character.stop()
                character.update(dt)
            return
        self.time += dt
        self._walk(dt, controls)
        self._touch_things()
        self._chase(dt)

    def _walk(self, dt: float, controls: Controls) -> None:
        if controls.just_pressed("space"):
            self._switch_footprint()
        if controls.held("click"):
            self.hero.walk_to(controls.pointer)
        ground = self.terrain.tile(self.terrain.cell_at(self.hero.body.position))
        self.hero.speed = SPEED * PACE.get(ground, 1)
        self.hero.update(dt, (controls.axis("left", "right"), controls.axis("up", "down")))

    def _switch_footprint(self) -> None:
        body = self.hero.body
        left, top = FOOTPRINTS[self.footprint].sprite_topleft(body.position)
        self.footprint, self.switched_at = next(self._footprints), self.time
        body.resize(FOOTPRINTS[self.footprint].size)
        # Keep the figure where it was. A shift, unlike a teleport, cannot cross a wall.
        new_left, new_top = FOOTPRINTS[self.footprint].sprite_topleft(body.position)
        body.shift((left - new_left, top - new_top))

    def _touch_things(self) -> None:
        x, y = self.hero.body.position
        around = x - REACH, y - REACH, 2 * REACH, 2 * REACH
        for _, cell, thing in self.world.tiles_in(around, layer=self.objects):
            if thing == Thing.COIN:
                self.objects.set_tile(cell, Thing.NOTHING)
                self.coins += 1
            elif thing == Thing.KEY:
                self.objects.set_tile(cell, Thing.NOTHING)
                self.key_from = cell
            elif thing == Thing.LOCKED and self.key_from:
                self.objects.set_tile(cell, Thing.DOOR)  # routes follow the edit by themselves
                self.key_from, self.unlocked = None, True
            elif thing == Thing.CHEST:
                self.objects.set_tile(cell, Thing.OPEN_CHEST)
                self.won = True

    def _chase(self, dt: float) -> None:
        self.chaser.speed = ANGRY_SPEED if self.key_from else CHASER_SPEED
        if self.time >= self._next_route_at:
            self.chaser.walk_to(self.hero.body.position)
            self._next_route_at = self.time + RETHINK
        self.chaser.update(dt)
        if not self.won and fm.push_out(self.hero.body.rect, self.chaser.body.rect):
            self._lose_heart()

    def _lose_heart(self) -> None:
        self.hearts -= 1
        self.caught_at, self._next_route_at = self.time, self.time + HEAD_START
        if self.key_from:
            self.objects.set_tile(self.key_from, Thing.KEY)
            self.key_from = None
        if self.hearts:
            for character, home in (self.hero, START), (self.chaser, DEN):
                character.stop()
                character.body.teleport(home)
