"""Platforms that follow a path."""

import math
from random import Random

import numpy as np
import pytest

import fastmove as fm
from tests.collision.scenes import duplicates, near, stand
from tests.hardening.test_damaged_saves import load_damaged

rates = pytest.mark.parametrize("hz", [30, 60, 144])
TRIANGLE = (0, 0), (400, 0), (400, -300)  # its sides add up to 1200


def lift_on(points, **options):
    world = fm.World()
    lift = world.add_platform((-32, -4, 64, 8))
    lift.follow(points, **options)
    return world, lift


def center(lift):
    x, y, width, height = lift.rect
    return x + width / 2, y + height / 2


@rates
@pytest.mark.parametrize(("loop", "lap"), [(True, 1200), (False, 1400)])
def test_laps_bring_a_platform_and_its_rider_back(hz, loop, lap):
    world, lift = lift_on(TRIANGLE, speed=lap / 2, loop=loop)
    rider = stand(world, 0, -4)
    for step in range(6 * hz + 1):
        if step:
            lift.update(1 / hz)
        rider.vy += 1200 / hz
        rider.move_and_slide(1 / hz)
        assert rider.on_floor
    assert (center(lift), rider.feet) == ((0, 0), (0, -4))


@pytest.mark.parametrize("seed", range(20))
def test_the_place_is_that_of_the_total_distance(seed):
    random = Random(seed)
    spots = [(random.uniform(-99, 99), random.uniform(-99, 99)) for _ in range(4)] + [(0, 0)]
    points, loop = random.choices(spots, k=random.randint(1, 5)), random.random() < 0.5
    _, lift = lift_on(points, speed=70, loop=loop)
    lap = points[1:] + (points[:1] if loop else points[-2::-1])
    line = np.array([(0, 0), points[0], *lap * 200])
    distances = np.cumsum([0, *np.hypot(*np.diff(line, axis=0).T)])
    seconds = 0
    for dt in random.choices([0, 1 / 144, 1 / 30, 0.7, 9], k=30):
        lift.update(dt)
        seconds += dt
        assert center(lift) == near(*(np.interp(70 * seconds, distances, axis) for axis in line.T))


@rates
def test_it_pushes_right_up_to_a_turn_in_mid_step(hz):
    world, lift = lift_on([(0, 0), (101, 0)], speed=170)
    crate = world.add_body((60, 0), 8, floating=True)
    for _ in range(hz):
        lift.update(1 / hz)
    assert crate.x == 101 + 32 + 4


def test_a_step_round_a_corner_is_drawn_as_one_move():
    _, lift = lift_on(TRIANGLE, speed=500)
    lift.update(1)
    lift.update(0)
    assert [lift.interpolated(alpha)[:2] for alpha in (0, 1)] == [(-32, -4), (368, -104)]


def test_a_move_ends_the_path():
    _, lift = lift_on(TRIANGLE, speed=10)
    lift.move((0, 5))
    lift.update(1)
    assert (center(lift), lift.interpolated(0)) == ((0, 5), lift.rect)


def test_any_speed_and_step_end_on_the_path():
    _, lift = lift_on([(0, 0), (1e-9, 0), (3, 0)], speed=1e12)
    lift.update(1e12)
    assert 0 <= center(lift)[0] <= 3


def test_the_points_are_copied():
    points = np.array([(0.0, 0.0), (50.0, 0.0)])
    _, lift = lift_on(points, speed=10)
    points[:] = 7
    lift.update(1)
    assert center(lift) == (10, 0)


@pytest.mark.parametrize(
    "bad",
    [
        {"points": []},
        {"points": (1, 2)},
        {"points": [(0, math.nan)]},
        {"points": [(0, 0), (2**24, 0)]},
        {"points": [(0, -(2**24)), (0, 0)]},
        {"speed": -1},
        {"speed": math.inf},
        {"loop": 1},
    ],
)
def test_bad_input_keeps_the_old_path(bad):
    _, lift = lift_on(TRIANGLE, speed=10)
    with pytest.raises((TypeError, ValueError), match="points|path|speed|loop"):
        lift.follow(**{"points": [(9, 9)], "speed": 1} | bad)
    with pytest.raises(ValueError, match="dt"):
        lift.update(-1)
    lift.update(1)
    assert center(lift) == (10, 0)


def test_a_removed_platform_refuses():
    _, lift = lift_on(TRIANGLE, speed=10)
    lift.remove()
    for call in lambda: lift.update(0), lambda: lift.follow(TRIANGLE, speed=1):
        with pytest.raises(ValueError, match="removed"):
            call()


def ride(lift):
    return [lift.update(0.37) or lift.rect for _ in range(12)]


@duplicates
@pytest.mark.parametrize("seconds", [0.1, 3], ids=["lead-in", "lap"])
def test_saves_and_snapshots_play_on(duplicate, seconds):
    world, lift = lift_on(TRIANGLE[::-1], speed=333, loop=True)
    lift.update(seconds)
    twin, before = duplicate(lift), fm.snapshot(world)
    expected = ride(lift)
    assert ride(twin) == expected
    for spoil in lambda: lift.follow([(5, 5)], speed=1), lambda: lift.move((1, 1)), lift.remove:
        before.restore()
        spoil()
        before.restore()
        assert ride(lift) == expected


@pytest.mark.parametrize(
    ("key", "new"), [("distance", -1.0), ("distance", 1e9), ("points", ()), ("speed", math.nan)]
)
def test_a_damaged_track_is_refused(key, new):
    with pytest.raises(ValueError, match=key):
        load_damaged(lift_on(TRIANGLE, speed=10)[0], ("track", key), new)
