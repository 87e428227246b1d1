"""A Platformer in a Tiled level: coins, enemies, a chaser, crates, and a key that rewinds."""

from collections import Counter, deque
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import fastmove as fm
from demo.scenes.platformer.movers import HERO, Crate, Enemy, Fireball, Wolf, add_ferry
from demo.shell.controls import Controls

TILE = 16
EMPTY, UPHILL, DOWNHILL, LEDGE, LADDER, PRIZE, COIN, SPENT = 0, 2, 3, 4, 5, 7, 8, 9  # tile ids
SMALL, TALL = (10, 14), (10, 26)  # only a small or a crouching hero fits the tunnels
TUNING = replace(
    fm.PlatformerTuning().scaled(TILE / 32),
    walk_speed=90,
    walk_acceleration=360,
    run_acceleration=420,
    skid=560,
    friction=420,
    crawl_speed=45,
    wall_slide_speed=50,
    wall_jump=(170, 260),
    air_control=0.7,  # with more, the hero could steer back to one wall and climb it alone
)
PUSH_SPEED = 50
EFFECT_SECONDS, DAZE_SECONDS = 0.4, 3
REWIND_STEPS = 60 * 60  # a minute


class Effect(NamedTuple):
    """Something that has just happened, for the view to show."""

    kind: str
    at: tuple[float, float]
    time: float


@dataclass
class State:
    """All that changes outside fastmove's objects.

    A field is replaced and never edited in place, so a shallow copy is enough for rewinding.
    """

    checkpoint: tuple[float, float]
    enemies: list[Enemy]
    fireballs: list[Fireball] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    tally: Counter[str] = field(default_factory=Counter)  # of effects, by kind
    lives: int = 5
    tall: bool = False  # from a mushroom: the hero can crouch
    fiery: bool = False  # from a flower: the hero can throw fire
    won: bool = False
    time: float = 0
    safe_until: float = 0
    wolf_dazed_until: float = 0
    respawn_at: float | None = None  # set while the hero is out of play
    stride: float = 0  # the phase of the walk cycle


class Game:
    def __init__(self) -> None:
        self.level = level = fm.load_level(Path(__file__).with_name("level.tmx"))
        self.world = world = level.world(
            solid=[fm.Select(type="ground"), fm.Select(type="block")],
            one_way=fm.Select(type="ledge"),
            ladders=fm.Select(type="ladder"),
            bounded=("left", "right"),
        )
        self.items = world.layer("Items")
        [start], [self.goal] = self._places("start"), self._places("goal")
        self.lanterns = self._places("lantern")
        body = world.add_body(start, SMALL, anchor="feet", solid=True, collision_layer=HERO)
        self.hero = fm.Platformer(body, TUNING)
        self.crates = [Crate(world, place) for place in level.find(type="crate")]
        self.ferries = [add_ferry(world, line) for line in level.find(type="platform")]
        self.wolf = Wolf(world, *level.find(type="wolf"))
        power_ups = level.zones([fm.Select(type="mushroom"), fm.Select(type="flower")])
        self.power_ups = fm.Sensor(power_ups, body)
        enemies = [*level.find(type="beetle"), *level.find(type="burr")]
        self.state = State(start, [Enemy(world, place) for place in enemies])
        self.history: deque[tuple[fm.Snapshot, State]] = deque(maxlen=REWIND_STEPS)
        self.rewinding = False

    def _places(self, kind: str) -> list[tuple[float, float]]:
        return [thing.rect[:2] for thing in self.level.find(type=kind)]

    @property
    def won(self) -> bool:
        return self.state.won

    @property
    def wolf_dazed(self) -> bool:
        return self.state.time < self.state.wolf_dazed_until

    def step(self, dt: float, controls: Controls) -> None:
        self.rewinding = controls.held("z")
        if self.rewinding:
            self._rewind(4 if controls.held("shift") else 1)
            return
        if self.state.lives and not self.won:  # so a rewind skips the wait on the last screen
            snapshot = fm.snapshot(self.hero, self.wolf.pilots, self.power_ups)
            self.history.append((snapshot, replace(self.state)))
        self._advance(dt, controls)

    def _rewind(self, steps: int) -> None:
        for _ in range(min(steps, len(self.history))):
            snapshot, self.state = self.history.pop()
            snapshot.restore()  # those and the whole world, with its tiles and removed bodies

    def _advance(self, dt: float, controls: Controls) -> None:
        state = self.state
        state.time += dt
        state.effects = [each for each in state.effects if state.time - each.time < EFFECT_SECONDS]
        for ferry in self.ferries:  # before the bodies that they carry
            ferry.update(dt)
        for enemy in state.enemies:
            enemy.step(dt)
        self.wolf.step(self.hero.body, dazed=self.wolf_dazed)
        if self._has_sunk(self.wolf.body):
            self.wolf.character.reset(self.wolf.home)
        self._move_crates(dt)
        self._move_fireballs(dt)
        if state.won:
            self.hero.update(dt, jump_held=state.time % 1 < 0.15)  # hops for joy
        elif state.respawn_at is None:
            self._move_hero(dt, controls)
            self._touch_tiles()
            self._touch_things()
            self._meet_dangers(controls)
        elif state.lives and state.time >= state.respawn_at:
            self.hero.reset(state.checkpoint)
            self.wolf.character.reset(self.wolf.home)
            state.respawn_at, state.safe_until = None, state.time + 1.5

    @property
    def pushing(self) -> bool:
        """Whether the hero's last move met the side of a crate."""
        body, crate = self.hero.body, self.hero.body.touched
        return crate is not None and body.on_floor and crate.rect[1] < body.y < crate.feet[1]

    def _move_hero(self, dt: float, controls: Controls) -> None:
        state, hero, body = self.state, self.hero, self.hero.body
        move = controls.axis("left", "right")
        if self.pushing:  # bodies have no mass, so the game makes crates feel heavy
            body.vx = min(max(body.vx, -PUSH_SPEED), PUSH_SPEED)
        if hero.state == "crouch" and move and abs(body.vx) < TUNING.crawl_speed:
            body.vx = move * TUNING.crawl_speed  # in the open too, to enter a tunnel from rest
        hero.update(
            dt,
            move=move,
            climb=controls.axis("up", "down"),
            crouch=state.tall
            and controls.held("down")
            and not (body.on_ladder or body.above_ladder),
            jump_held=controls.held("space"),
            run=controls.held("shift"),
        )
        state.stride += dt * hero.animation_rate
        if state.fiery and controls.just_pressed("x"):
            state.fireballs = [*state.fireballs, Fireball(self.world, hero, state.time)]

    def _move_crates(self, dt: float) -> None:
        for crate in self.crates:
            crate.step(dt)
            if self._has_sunk(crate.body):
                crate.drop_home()

    def _move_fireballs(self, dt: float) -> None:
        state = self.state
        for fireball in state.fireballs:
            fireball.step(dt)
            if struck := self._enemies_touching(fireball.body):
                self._strike(struck[0], "shot", fireball.body)
            if struck or fireball.body.on_wall or state.time > fireball.burns_until:
                self._note("spark", fireball.body.position)
                fireball.body.remove()
        state.fireballs = [each for each in state.fireballs if not each.body.removed]

    def _touch_tiles(self) -> None:
        # Contacts come nearest first, so a head under two blocks bumps the one it is more under.
        overhead = [each for each in self.hero.body.contacts if each.normal[1] > 0]
        if overhead and overhead[0].tile == PRIZE and (cell := overhead[0].cell):
            self.items.set_tile(cell, SPENT)
            x, y, _, _ = self.items.rect_of(cell)
            self._note("bump", (x, y))
            self._note("coin", (x + TILE / 2, y - TILE / 2))
        for _, cell, tile in self.world.tiles_in(self.hero.body.rect, layer=self.items):
            if tile == COIN:
                self.items.set_tile(cell, EMPTY)
                self._note("coin", ((cell[0] + 0.5) * TILE, (cell[1] + 0.5) * TILE))

    def _touch_things(self) -> None:
        state, body = self.state, self.hero.body
        entered, _ = self.power_ups.update()
        for _, number in entered:
            self.power_ups.enabled[number] = False
            kind = self.power_ups.zones[number].source.type
            self._note(kind, body.position)
            if kind == "flower":
                state.fiery = True
            else:
                state.tall = True
                self.hero.resize(TALL)  # under the tunnel's roof, this squeezes the hero out
        state.checkpoint = max([state.checkpoint, *(at for at in self.lanterns if at[0] < body.x)])
        state.won = body.x > self.goal[0]

    def _meet_dangers(self, controls: Controls) -> None:
        body = self.hero.body
        was_y = body.previous_position[1]
        for enemy in self._enemies_touching(body):
            from_above = was_y < body.y and was_y + body.size[1] / 2 < enemy.body.y
            if from_above and enemy.kind != "burr":
                self._strike(enemy, "stomp", body)
                self.hero.bounce(56 if controls.held("space") else 24)
            elif self.state.time >= self.state.safe_until:
                self._hurt(fatal=not (self.state.tall or self.state.fiery))
        if self._has_sunk(body):
            self._hurt(fatal=True)

    def _hurt(self, *, fatal: bool) -> None:
        """Take the hero's power-ups and, if it is fatal, a life."""
        state, body = self.state, self.hero.body
        self._note("hurt", body.position)
        self.hero.resize(SMALL)
        state.tall, state.fiery, state.safe_until = False, False, state.time + 1.5
        if fatal:
            state.lives -= 1
            state.respawn_at = state.time + 0.7
            body.teleport(body.position)  # leaves nothing to interpolate

    def _has_sunk(self, body: fm.Body) -> bool:
        return body.rect[1] > self.level.rect[3]

    def _enemies_touching(self, body: fm.Body) -> list[Enemy | Wolf]:
        enemies: list[Enemy | Wolf] = [*self.state.enemies]
        if not self.wolf_dazed:
            enemies.append(self.wolf)
        return [each for each in enemies if fm.push_out(body.rect, each.body.rect)]

    def _strike(self, enemy: Enemy | Wolf, how: str, by: fm.Body) -> None:
        state = self.state
        self._note(how, enemy.body.position)
        if isinstance(enemy, Wolf):
            enemy.character.knock_back((120 if by.x < enemy.body.x else -120, -140), 0.4)
            state.wolf_dazed_until = state.time + DAZE_SECONDS
        else:
            state.enemies = [each for each in state.enemies if each is not enemy]
            enemy.body.remove()

    def _note(self, kind: str, at: tuple[float, float]) -> None:
        state = self.state
        state.tally = state.tally + Counter([kind])
        state.effects = [*state.effects, Effect(kind, at, state.time)]
