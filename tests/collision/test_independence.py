"""Twin games, of which one is also read or edited far away. They must play and report the same."""

import inspect
import pickle
from collections import Counter
from functools import cache
from random import Random

import numpy as np
import pytest

import fastmove as fm
from tests.collision.oracle import Level
from tests.collision.scenes import DT

SEEDS = range(20)
FAR = 1000  # tiles


@cache
def properties_of(kind):
    members = inspect.getmembers(kind, inspect.isdatadescriptor)
    return [name for name, _ in members if not name.startswith("_")]


class Game:
    """Single bodies, a batch and each kind of controller, among platforms that hunt them."""

    def __init__(self, seed):
        self.random = random = Random(seed)
        self.level = level = Level.random(random).with_steep_faces(random)
        if random.random() < 0.6:  # leaves room for piles and rows
            level.tiles[: random.choice([6, 10])] = -1
        self.world = world = level.world()
        self.singles = [world.add_body(*self.box(), **self.options()) for _ in range(8)]
        self.batch, runners = (
            world.add_bodies(*zip(*[self.box() for _ in range(3)], strict=True), **self.options())
            for _ in range(2)
        )
        tuning = fm.PlatformerTuning(wall_jump=(200, 400), inherit_speed=True)
        tuning = tuning.scaled(level.tile / 32)
        self.hero = fm.Platformer(world.add_body(*self.box(), **self.options()), tuning)
        self.heroes = fm.Platformers(runners, tuning)
        self.walker = fm.TopDown(world.add_body(*self.box(), **self.options()), 5 * level.tile)
        self.bodies = [*self.singles, *self.batch, *runners, self.hero.body, self.walker.body]
        self.platforms = [
            world.add_platform((*self.box()[0], 3 * level.tile, level.tile / 2), one_way=one_way)
            for one_way in (False, False, True)
        ]
        self.parts = [*self.bodies, self.batch, runners, self.hero, self.heroes, self.walker]

    def box(self):
        return self.level.random_point(self.random), self.level.random_size(self.random)

    def options(self):
        kind = self.random.choice([{}, {"solid": True}, {"pushable": True}, {"pushable": True}])
        return self.level.random_options(self.random) | kind

    def offset(self):
        return [self.level.tile * self.random.choice([0, 0, -0.05, 0.05, -0.6, 0.6]) for _ in "xy"]

    def edits(self):
        """Yields after each change to a body or to the shapes round it."""
        random, body = self.random, self.random.choice(self.bodies)
        action = random.randrange(8)
        if action == 0:
            body.resize(self.box()[1])
        elif action == 1:
            body.teleport(random.choice([self.box()[0], random.choice(self.bodies).position]))
        elif action == 2:
            body.drop_through()
        elif action == 3:
            cell = random.randrange(12), random.randrange(10)
            self.world.layers[0].set_tile(cell, random.randrange(-9, len(self.level.shapes)))
        elif action == 4:  # a roof comes and goes as the body grows into it
            x, y, width, height = body.rect
            body.resize((width, min(2 * height, 3 * self.level.tile)))
            for _ in range(2):
                yield
                roof = self.world.add_static((x - width, y - height, 3 * width, height))
                yield
                if random.random() < 0.5:
                    body.move_and_slide(DT)
                roof.remove()
        for _ in range(random.randrange(3)):
            yield
            body.shift(self.offset())
        yield

    def step(self):
        """Yields after each call that changes anything."""
        random, level = self.random, self.level
        yield from self.edits()
        for platform in self.platforms:
            toward = np.subtract(random.choice(self.bodies).position, platform.rect[:2])
            platform.move(toward * [random.choice([0, 0.01, 0.05]) for _ in "xy"])
            yield
        for body in (*self.singles, *self.batch):
            if random.random() < 0.08:
                body.velocity = np.clip(level.random_velocity(random), -50 * level.tile, level.tile)
                body.vx *= random.choice([-1, 1])
            body.vy += 150 * level.tile * DT
        for mover in (*self.singles, self.batch):
            mover.move_and_slide(DT)
            yield
        for controller in self.hero, self.heroes:
            buttons = {name: random.random() < 0.2 for name in ("jump_held", "crouch", "climb")}
            controller.update(DT, move=random.choice([-1, 0, 1, 1]), **buttons)
            yield
        if random.random() < 0.1:
            self.walker.walk_to(self.box()[0])
        self.walker.update(DT)
        yield

    def plain(self, value):
        """A value that can be compared with the twin's."""
        if isinstance(value, np.ndarray):
            return value.tolist()
        if isinstance(value, list | tuple):
            return [self.plain(each) for each in value]
        if isinstance(value, fm.Body | fm.Bodies):
            return self.parts.index(value)
        is_scenery = isinstance(value, fm.World | fm.TileLayer | fm.Static | fm.Platform)
        return type(value) if is_scenery else value

    def report(self):
        return {
            (number, name): self.plain(getattr(part, name))
            for number, part in enumerate(self.parts)
            for name in properties_of(type(part))
        }


def play_twins(seed, disturb):
    """Reports are rare, since they are reads too, and both twins make them."""
    game, twin, random, seen = Game(seed), Game(seed), Random(-seed), Counter()
    for _ in range(60):
        for _ in zip(game.step(), twin.step(), strict=True):
            if random.random() < 0.5:
                disturb(twin, random)
            if random.random() < 0.02:
                report = game.report()
                assert twin.report() == report
                seen.update(name for (_, name), value in report.items() if value is True)
    assert twin.report() == game.report()
    assert seen["embedded"], "the game must reach the flags that are worked out on demand"


def read(game, random):
    for part in random.sample(game.parts, 8):
        names = properties_of(type(part))
        for name in random.sample(names, len(names)):
            getattr(part, name)


def ask(game, random):
    body, offset = random.choice(game.bodies), (0, game.level.tile * random.uniform(-1, 1))
    body.would_collide(offset)
    body.way_round(offset, game.level.tile)
    body.fits(game.level.tile)
    game.world.raycast(body.position, np.add(body.position, offset), ignore=body)
    if random.random() < 0.05:
        pickle.dumps(game.world)
        fm.snapshot(game.world).restore()


def edit_far_away(game, random):
    world, tile = game.world, game.level.tile
    place = np.add(game.level.origin, FAR * tile)
    action = random.randrange(4)
    if action == 0:
        world.add_body(place, tile * random.choice([0.1, 9]), solid=True).remove()
    elif action == 1:
        platform = world.add_platform((*place, tile, tile))
        platform.move((tile, -tile * random.uniform(0, 9)))
        platform.remove()
    else:
        world.add_static((*place, tile, tile)).remove()


@pytest.mark.parametrize("seed", SEEDS)
def test_reading_a_property_never_changes_play(seed):
    play_twins(seed, read)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_question_or_a_save_never_changes_play(seed):
    play_twins(1000 + seed, ask)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_far_edit_never_changes_what_a_body_does_or_reports(seed):
    play_twins(2000 + seed, edit_far_away)
