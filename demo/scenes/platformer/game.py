"""A Platformer in a Tiled level: blocks, coins, enemies, a mushroom and a goal."""

import math
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import fastmove as fm
from demo.scenes.platformer.movers import Enemy, Ferry, Fireball
from demo.shell.controls import Controls

TILE = 16
EMPTY, GROUND, UPHILL, DOWNHILL, LEDGE, LADDER, STONE, PRIZE, COIN, SPENT = range(10)
SMALL, TALL = (10, 14), (10, 26)  # only a small or a crouching hero fits the tunnel
TUNING = replace(
    fm.PlatformerTuning().scaled(TILE / 32),
    walk_speed=90,
    walk_acceleration=360,
    run_acceleration=420,
    skid=560,
    friction=420,
)
EFFECT_SECONDS = 0.4


class Effect(NamedTuple):
    """Something that has just happened, for the view to show."""

    kind: str
    at: tuple[float, float]
    time: float


class Game:
    def __init__(self) -> None:
        self.level = level = fm.load_level(Path(__file__).with_name("level.tmx"))
        self.world = world = level.world(
            solid=fm.Select(ids=[GROUND, UPHILL, DOWNHILL, STONE, PRIZE, SPENT]),
            one_way=fm.Select(type="ledge"),
            ladders=fm.Select(type="ladder"),
            bounded=("left", "right"),
        )
        self.tiles = world.layer("Tiles")
        [self.checkpoint], [self.goal] = self._places("start"), self._places("goal")
        self.lanterns, self.mushrooms = self._places("lantern"), self._places("mushroom")
        self.hero = fm.Platformer(world.add_body(self.checkpoint, SMALL, anchor="feet"), TUNING)
        lines = [*level.find(type="beetle"), *level.find(type="burr")]
        self.enemies = [Enemy(world, line) for line in lines]
        self.ferries = [Ferry(world, line) for line in level.find(type="platform")]
        self.fireballs: list[Fireball] = []

        self.lives, self.tall, self.won = 5, False, False
        self.time = self.safe_until = self.stride = 0.0
        self.respawn_at: float | None = None  # set while the hero is out of play
        self.tally: Counter[str] = Counter()  # of effects, by kind
        self.effects: list[Effect] = []

    def _places(self, kind: str) -> list[tuple[float, float]]:
        return [thing.rect[:2] for thing in self.level.find(type=kind)]

    def step(self, dt: float, controls: Controls) -> None:
        self.time += dt
        self.effects = [each for each in self.effects if self.time - each.time < EFFECT_SECONDS]
        for ferry in self.ferries:  # before the bodies that they carry
            ferry.step(self.time)
        for enemy in self.enemies:
            enemy.step(dt)
        self._move_fireballs(dt)
        if self.won:
            self.hero.update(dt, jump_held=self.time % 1 < 0.15)  # hops for joy
        elif self.respawn_at is None:
            self._move_hero(dt, controls)
            self._touch_tiles()
            self._touch_things()
            self._meet_dangers(controls)
        elif self.lives and self.time >= self.respawn_at:
            self.hero.body.teleport(self.checkpoint, anchor="feet")
            self.respawn_at, self.safe_until = None, self.time + 1.5

    def _move_hero(self, dt: float, controls: Controls) -> None:
        hero, body = self.hero, self.hero.body
        hero.update(
            dt,
            move=controls.axis("left", "right"),
            climb=controls.axis("up", "down"),
            crouch=controls.held("down") and not (body.on_ladder or body.above_ladder),
            jump_held=controls.held("space"),
            run=controls.held("shift"),
        )
        self.stride += dt * hero.animation_rate
        if controls.just_pressed("x"):
            self.fireballs.append(Fireball(self.world, hero))

    def _move_fireballs(self, dt: float) -> None:
        for fireball in list(self.fireballs):
            fireball.step(dt)
            if struck := self._enemies_touching(fireball.body):
                self._defeat(struck[0], "shot")
            if struck or fireball.fuel <= 0:
                self._note("spark", fireball.body.position)
                self.fireballs.remove(fireball)
                fireball.body.remove()

    def _touch_tiles(self) -> None:
        # Contacts come nearest first, so a head under two blocks bumps the one it is more under.
        overhead = [each for each in self.hero.body.contacts if each.normal[1] > 0]
        if overhead and overhead[0].tile == PRIZE and (cell := overhead[0].cell):
            self.tiles.set_tile(cell, SPENT)
            x, y, _, _ = self.tiles.rect_of(cell)
            self._note("bump", (x, y))
            self._note("coin", (x + TILE / 2, y - TILE / 2))
        for _, cell, tile in self.world.tiles_in(self.hero.body.rect):
            if tile == COIN:
                self.tiles.set_tile(cell, EMPTY)
                self._note("coin", ((cell[0] + 0.5) * TILE, (cell[1] + 0.5) * TILE))

    def _touch_things(self) -> None:
        body = self.hero.body
        for mushroom in list(self.mushrooms):
            if math.dist(mushroom, body.feet) < 10:
                self.mushrooms.remove(mushroom)
                self._note("grow", body.position)
                self.tall = True
                self.hero.resize(TALL)  # under the tunnel's roof, this squeezes the hero out
        self.checkpoint = max([self.checkpoint, *(at for at in self.lanterns if at[0] < body.x)])
        self.won = body.x > self.goal[0]

    def _meet_dangers(self, controls: Controls) -> None:
        body = self.hero.body
        was_y = body.previous_position[1]
        for enemy in self._enemies_touching(body):
            from_above = was_y < body.y and was_y + body.size[1] / 2 < enemy.body.y
            if from_above and enemy.kind == "beetle":
                self._defeat(enemy, "stomp")
                self.hero.bounce(56 if controls.held("space") else 24)
            elif self.time >= self.safe_until:
                self._hurt(fatal=not self.tall)
        if body.rect[1] > self.level.rect[3]:
            self._hurt(fatal=True)

    def _hurt(self, *, fatal: bool) -> None:
        self._note("hurt", self.hero.body.position)
        self.hero.resize(SMALL)
        self.tall, self.safe_until = False, self.time + 1.5
        if fatal:
            self.lives -= 1
            self.respawn_at = self.time + 0.7
            self.hero.body.velocity = 0, 0
            self.hero.body.teleport(self.hero.body.position)  # leaves nothing to interpolate

    def _enemies_touching(self, body: fm.Body) -> list[Enemy]:
        return [each for each in self.enemies if fm.push_out(body.rect, each.body.rect)]

    def _defeat(self, enemy: Enemy, how: str) -> None:
        self._note(how, enemy.body.position)
        self.enemies.remove(enemy)
        enemy.body.remove()

    def _note(self, kind: str, at: tuple[float, float]) -> None:
        self.tally[kind] += 1
        self.effects.append(Effect(kind, at, self.time))
