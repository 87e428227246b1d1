"""Top-down heroes that take time to start, turn and stop."""

import math

import pytest

import fastmove as fm
from tests.collision.scenes import DT, duplicates, near, world_of, world_with
from tests.hardening.test_damaged_saves import load_damaged

rates = pytest.mark.parametrize("hz", [30, 60, 144])


def skater(world=None, at=(0, 0), size=8, acceleration=2000):
    return fm.TopDown((world or fm.World()).add_body(at, size), 240, acceleration=acceleration)


def steer(hero, seconds, direction=None, hz=60):
    for _ in range(round(seconds * hz)):
        hero.update(1 / hz, direction)
    return hero.body.position


@rates
def test_starts_turns_and_stops_cover_their_exact_distances(hz):
    hero, run_up = skater(), 240**2 / 2 / 2000
    assert steer(hero, 0.5, (1, 0), hz) == near(120 - run_up, 0)
    turn = run_up * math.sqrt(2)
    assert steer(hero, 0.5, (0, 5), hz) == near(120 - run_up + turn, 120 - turn)
    assert steer(hero, 0.5, None, hz) == near(120 - run_up + turn, 120 - turn + run_up)
    assert (hero.body.velocity, hero.facing) == ((0, 0), near(0, 1))


@rates
def test_a_reversal_at_half_tilt_with_a_knock_back(hz):
    hero = skater()
    x, _ = steer(hero, 0.5, (1, 0), hz)
    hero.knock_back((0, 400), 0.3)
    assert steer(hero, 0.5, (-0.5, 0), hz) == near(x - 60 + 360**2 / 2 / 2000, 60)


@rates
def test_it_leaves_a_wall_as_from_rest(hz):
    hero = skater(world_with((24, -99, 9, 198)))
    assert steer(hero, 0.5, (1, 0), hz) == (20, 0)
    assert steer(hero, 0.5, (-1, 0), hz) == near(20 - 105.6, 0)


@rates
def test_it_slides_along_a_wall_as_in_the_open(hz):
    sliding, free = skater(world_with((4, -999, 9, 1998))), skater()
    assert steer(sliding, 0.5, (1, 1), hz) == near(0, steer(free, 0.5, (1, 1), hz)[1])


@rates
def test_it_is_eased_into_a_doorway_of_its_own_width(hz):
    hero = skater(world_of("..#... ...... ..#..."), (24, 21), 16)
    x, y = steer(hero, 0.5, (1, 0), hz)
    assert (x > 100, y) == (True, 24)


@rates
def test_routes_ignore_it(hz):
    heroes = [skater(world_of("...... ......"), (8, 8), acceleration=each) for each in (50, None)]
    heroes[0].update(1, (1, 0))
    heroes[1].body.teleport(heroes[0].body.position)
    for hero in heroes:
        hero.walk_to((88, 24))
    for _ in range(hz // 2):
        assert len({steer(hero, 1 / hz, None, hz) for hero in heroes}) == 1
    assert heroes[0].body.position == (88, 24)


def test_a_hero_that_runs_onto_ice_keeps_its_speed():
    hero = skater(acceleration=None)
    x, _ = steer(hero, 0.5, (1, 0))
    hero.acceleration = 240
    assert steer(hero, 2) == near(x + 120, 0)


@pytest.mark.parametrize("acceleration", [5e-324, 1e12])
@pytest.mark.parametrize("dt", [1e-300, 1e3])
def test_extremes_stay_finite(acceleration, dt):
    hero = skater(acceleration=acceleration)
    for direction in (1, 1), (-1, 0), None, None:
        hero.update(dt, direction)
    assert all(map(math.isfinite, hero.body.position + hero.facing))


@pytest.mark.parametrize("bad", [0, -1, math.nan, math.inf, "fast"])
def test_a_bad_acceleration_changes_nothing(bad):
    hero, body = skater(), fm.World().add_body((0, 0), 8)
    with pytest.raises((TypeError, ValueError), match="acceleration"):
        hero.acceleration = bad
    with pytest.raises((TypeError, ValueError), match="acceleration"):
        fm.TopDown(body, 1, acceleration=bad)
    assert (hero.acceleration, body.floating) == (2000, False)


@duplicates
def test_saves_and_snapshots_coast_on(duplicate):
    hero = skater()
    steer(hero, 5 * DT, (1, 2))
    twin, before = duplicate(hero), fm.snapshot(hero)
    end = steer(hero, 0.5)
    hero.acceleration = None
    before.restore()
    assert steer(twin, 0.5) == steer(hero, 0.5) == end


@pytest.mark.parametrize(
    ("key", "new"), [("_acceleration", -1.0), ("_steering", (1e300, 0.0)), ("_steering", ())]
)
def test_a_damaged_save_is_refused(key, new):
    with pytest.raises((TypeError, ValueError), match=key[1:]):
        load_damaged(skater(), (key,), new)
