"""A platformer's knock-back, and the steering lock after a wall jump."""

import math
from dataclasses import replace
from random import Random

import numpy as np
import pytest

import fastmove as fm
from fastmove._base.state import packed
from tests.characters.heroes import EVERY_MOVE, playground, random_input, random_spot, seen
from tests.characters.test_moves import FLOOR, hero_among, play, standing
from tests.collision.scenes import DT, duplicates, near
from tests.hardening.test_damaged_saves import load_damaged

rates = pytest.mark.parametrize("hz", [30, 60, 144])
INSTANT = dict.fromkeys(("walk_acceleration", "skid", "friction"), 1e9)
WALL = -42, -5000, 32, 10000  # touches the left side of a hero at x = 0


@rates
@pytest.mark.parametrize("vy", [0, -300])
def test_a_knock_back_of_400_for_three_tenths_covers_60(hz, vy):
    hero = standing(**INSTANT)
    hero.knock_back((-400, vy), 0.3)
    play(hero, 1, hz)
    assert (hero.body.feet, hero.body.vx) == (near(-60, 0), 0)


@rates
def test_steering_returns_at_the_moment_that_it_ends(hz):
    hero = standing(**INSTANT)
    hero.knock_back((400, 0), 0.31)
    play(hero, 1 / 6, hz, move=-1)
    assert (hero.facing, hero.state) == (1, "run")
    assert hero.body.vx == near(400 * (1 - 1 / 6 / 0.31))
    play(hero, 5 / 6, hz, move=-1)
    assert (hero.body.x, hero.facing) == (near(62 - 155 * 0.69), -1)


@rates
@pytest.mark.parametrize("jump_held", [False, True])
def test_gravity_acts_in_full(hz, jump_held):
    hero = hero_among()
    hero.knock_back((0, -600), 0.3)
    play(hero, 0.5, hz, jump_held=jump_held)
    assert hero.body.feet[1] == near(-600 * 0.5 + 2300 * 0.5**2 / 2)


@rates
def test_a_wall_stops_it_and_the_hero_still_cannot_steer(hz):
    hero = standing((20, -99, 9, 99), **INSTANT)
    hero.knock_back((400, 0), 0.5)
    play(hero, 0.5, hz, move=-1)
    assert hero.body.x == 10


def test_it_throws_a_hero_off_a_ladder_although_up_is_held():
    hero = standing(((-200, -999, 400, 999), fm.LADDER))
    play(hero, 1, climb=-1)
    hero.knock_back((400, 0), 0.2)
    play(hero, 0.2, climb=-1)
    assert (hero.body.x, hero.state) == (near(40), "fall")
    hero.update(DT, climb=-1)
    assert hero.state == "climb"


@pytest.mark.parametrize(
    "end",
    [
        lambda hero: hero.knock_back((9, 9), 0),
        lambda hero: hero.bounce(5),
        lambda hero: hero.dash((0, 0), DT),
        lambda hero: hero.reset((0, 0)),
        lambda hero: setattr(hero.body, "vx", 1),
    ],
)
def test_other_moves_end_it(end):
    hero = standing(**INSTANT)
    hero.knock_back((400, 0), 9)
    end(hero)
    play(hero, 0.1, move=-1)
    assert hero.body.vx == -155


def test_it_replaces_a_dash_or_a_knock_back_and_no_time_only_cancels():
    hero = standing()
    hero.dash((900, 0), 9)
    hero.knock_back((1, 1), 0)
    assert hero.body.velocity == (900, 0)
    hero.knock_back((700, 0), 9)
    hero.knock_back((-400, 0), 0.3)
    play(hero, 1)
    assert hero.body.x == near(-60)
    hero.knock_back((700, 0), 9)
    hero.knock_back((1, 1), 0)
    assert hero.body.velocity == (0, 0)


@pytest.mark.parametrize(
    "bad", [((math.nan, 0), 1), ((1, 2, 3), 1), ((1, 0), -1), ((1, 0), math.inf), ((1, 0), "1")]
)
def test_bad_input_changes_nothing(bad):
    hero = standing()
    with pytest.raises((TypeError, ValueError), match="velocity|seconds"):
        hero.knock_back(*bad)
    assert hero.body.velocity == (0, 0)


def test_a_batch_with_a_removed_row_is_left_alone():
    heroes = fm.Platformers(fm.World().add_bodies([(0, 0), (50, 0)], 8))
    heroes.bodies[1].remove()
    with pytest.raises(ValueError, match="removed"):
        heroes.knock_back([0, 1], (5, 5), 1)
    with pytest.raises(IndexError):
        heroes.knock_back([0, 2], (5, 5), 1)
    assert heroes[0].body.velocity == (0, 0)


def wall_jumper(lock, *statics, up=520):
    return hero_among(WALL, *statics, wall_jump=(200, up), wall_jump_lock=lock, **INSTANT)


@rates
@pytest.mark.parametrize(("lock", "reach"), [(0.4, 80), (0.41, 82), (0, 0)])
def test_a_locked_wall_jump_leaves_the_wall(hz, lock, reach):
    hero = wall_jumper(lock)
    assert play(hero, 1 / 3, hz, move=-1, jump_held=True) == 1
    assert hero.facing == (1 if lock else -1)
    play(hero, 1 / 6, hz, move=-1, jump_held=True)
    assert hero.body.x == near(max(reach - 155 * (0.5 - lock), 0))


@rates
def test_a_floor_or_a_ladder_ends_the_lock(hz):
    for static, climb in ((0, 20, 999, 9), 0), (((30, -999, 999, 1999), fm.LADDER), -1):
        hero = wall_jumper(9, static, up=100)
        hero.update(1 / hz, jump_held=True)
        play(hero, 0.5, hz, climb=climb)
        x = hero.body.x
        play(hero, 0.1, hz, move=-1)
        assert hero.body.x < x < 60


def test_the_lock_is_a_checked_time():
    assert fm.PlatformerTuning(wall_jump_lock=0.2).scaled(3).wall_jump_lock == 0.2
    with pytest.raises(ValueError, match="wall_jump_lock"):
        fm.PlatformerTuning(wall_jump_lock=-1)


@duplicates
def test_a_batch_single_heroes_saves_and_snapshots_agree(duplicate):
    random, tuning = Random(0), replace(EVERY_MOVE, wall_jump_lock=0.23)
    spots = [random_spot(random) for _ in range(4)]
    batch = fm.Platformers(playground()[0].add_bodies(spots, (20, 30)), tuning)
    singles = [fm.Platformer(playground()[0].add_body(spot, (20, 30)), tuning) for spot in spots]
    for _ in range(40):
        rows, seconds = random.sample(range(4), random.randrange(3)), random.choice([0, 0.1, 0.47])
        velocities = [(random.uniform(-500, 500), random.uniform(-500, 99)) for _ in rows]
        batch.knock_back(rows, velocities, seconds)
        for row, velocity in zip(rows, velocities, strict=True):
            singles[row].knock_back(velocity, seconds)
        singles[0], before = duplicate(singles[0]), fm.snapshot(batch)
        batch.knock_back(range(4), (99, -99), 5)
        before.restore()
        controls, dt = random_input(random), 1 / random.choice([30, 60, 144])
        for each in batch, *singles:
            for _ in range(8):
                each.update(dt, **controls)
        assert [seen(batch[row]) for row in range(4)] == [seen(hero) for hero in singles]


@pytest.mark.parametrize("seconds", [-1, math.nan, 0])
def test_a_damaged_timer_is_refused(seconds):
    hero = hero_among(FLOOR)
    hero.knock_back((9, 0), 1)
    with pytest.raises(ValueError, match="damaged"):
        load_damaged(hero, ("lock_left",), packed(np.array([seconds], float)))
