"""Characters on steps, steep faces, openings and pits, with one outcome at any step rate."""

import numpy as np
import pytest

import fastmove as fm
from tests.collision.scenes import HERO, near, rates, stand, world_of, world_with

FLOOR = -1000, 0, 3000, 50
STARTS = [number * 0.7919 for number in range(40)]  # spread over the longest step of any test


def hero_in(world, x, feet=0, size=HERO, **tuning):
    hero = fm.Platformer(stand(world, x, feet, size), fm.PlatformerTuning(**tuning))
    hero.update(1 / 60)
    return hero


def play(hero, seconds, hz, **controls):
    """Yields the body after each step."""
    for _ in range(round(seconds * hz)):
        hero.update(1 / hz, **controls)
        yield hero.body


def airborne_steps(hero, seconds, hz, **controls):
    return sum(not body.on_floor or hero.landed for body in play(hero, seconds, hz, **controls))


@rates
@pytest.mark.parametrize(
    ("lip", "roof", "end"),
    [
        (0.01, 99, (242.458, -0.01)),
        (7.49, 99, (242.458, -7.49)),
        (7.5, 99, (89, 0)),
        (4, 33, (89, 0)),
        (4, 34, (242.458, -4)),
    ],
)
def test_a_lip_is_a_step_if_it_is_low_and_has_headroom(hz, lip, roof, end):
    hero = hero_in(world_with(FLOOR, (100, -lip, 500, lip), (0, -roof - 9, 600, 9)), 50)
    assert airborne_steps(hero, 1.5, hz, move=1) == 0
    assert hero.body.feet == near(*end)


@rates
def test_stairs_are_walked_down_and_up(hz):
    stairs = [(0, -4 * number, 260 - 16 * number, 4) for number in range(1, 11)]
    hero = hero_in(world_with(FLOOR, (-500, -40, 500, 40), *stairs), 50, -40)
    assert airborne_steps(hero, 2, hz, move=1) == 0
    assert hero.body.feet[1] == 0
    assert airborne_steps(hero, 3, hz, move=-1) == 0
    assert hero.body.feet[1] == -40


@rates
@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize(("start", "move", "end"), [((60, 24), 1, 0), ((180, 0), -1, 24)])
def test_ramp_tiles_with_lips_of_a_pixel(hz, one_way, start, move, end):
    ramps = [fm.Slope(*heights, one_way=one_way) for heights in [(1 / 24, 12 / 24), (13 / 24, 1)]]
    tiles = [[0, 0, 0, 0, 2, 3, 1, 1, 1, 1], [1] * 10]
    world = fm.World(fm.TileLayer(tiles, 24, dict(enumerate([fm.SOLID, *ramps], 1))))
    hero = hero_in(world, *start, (14, 20))
    assert airborne_steps(hero, 1, hz, move=move) == 0
    assert hero.body.feet == near(start[0] + move * 114.958, end)


@rates
@pytest.mark.parametrize(("ledge", "end"), [(154, -154), (155, 0)])
def test_stepping_adds_no_reach_to_a_jump(hz, ledge, end):
    hero = hero_in(world_with(FLOOR, (100, -ledge, 900, ledge)), 89)
    airborne_steps(hero, 2, hz, move=1, jump_held=True)
    assert (hero.body.feet[1], hero.body.on_floor) == (end, True)


@rates
def test_a_cliff_that_is_not_quite_upright_is_a_wall(hz):
    hero = hero_in(world_with((0, 608, 400, 9), ((200, 208, 1, 400), fm.Slope(0, 1))), 150, 608)
    assert airborne_steps(hero, 1, hz, move=1) == 0
    assert (hero.body.feet, hero.body.on_wall) == (near(189, 608), True)
    heights = [
        608 - body.feet[1]
        for seconds, held in [(0.6, True), (0.1, False)] * 8
        for body in play(hero, seconds, hz, move=1, jump_held=held)
    ]
    assert 154 < max(heights) < 154.35
    airborne_steps(hero, 1.5, hz, move=1)
    assert (hero.body.feet, hero.body.on_wall) == (near(189, 608), True)


@rates
def test_an_idle_hero_slides_down_a_steep_face(hz):
    hero = hero_in(world_with((-99, 128, 300, 9), ((0, 0, 32, 128), fm.Slope(0, 1))), 5, 32)
    assert all(body.feet[1] == 128 for body in play(hero, 2, hz) if body.on_floor)
    assert (hero.body.feet, hero.body.on_floor) == (near(-11, 128), True)


@rates
def test_wedged_between_steep_faces_is_on_the_floor(hz):
    world = world_with(((-32, 0, 32, 128), fm.Slope(1, 0)), ((0, 0, 32, 128), fm.Slope(0, 1)))
    hero = hero_in(world, 9)
    airborne_steps(hero, 1, hz)
    assert airborne_steps(hero, 1, hz) == 0
    assert hero.body.feet == near(0, 84)


@rates
@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(("gradient", "clearance"), [(0.5, 82.8), (1, 33.4), (2, 33.4), (3, 33.4)])
def test_a_running_jump_clears_the_slope_ahead(hz, way, gradient, clearance):
    ramp = fm.Slope(0, 1) if way > 0 else fm.Slope(1, 0)
    rect = min(0, 1024 * way), -1024 * gradient, 1024, 1024 * gradient
    hero = hero_in(world_with(FLOOR, (rect, ramp)), -200 * way)
    assert airborne_steps(hero, 1, hz, move=way, run=True) == 0
    assert hero.body.vx == 310 * way
    jump = play(hero, 1, hz, move=way, run=True, jump_held=True)
    gaps = [-gradient * (way * body.x + 11) - body.feet[1] for body in jump]
    assert max(gaps) == pytest.approx(clearance, abs=0.1)


@rates
def test_a_pushed_hero_follows_the_floor(hz):
    world = world_with(((0, 0, 400, 400), fm.Slope(1, 0)))
    hero, pusher = hero_in(world, 50, 39), world.add_platform((29, -100, 10, 600))
    for _ in range(hz):
        pusher.move((120 / hz, 0))
        assert airborne_steps(hero, 1 / hz, hz) == 0
    assert hero.body.feet == near(170, 159)


@rates
@pytest.mark.parametrize("size", [30, 32])
@pytest.mark.parametrize("axis", [0, 1], ids=["upright wall", "level wall"])
@pytest.mark.parametrize("way", [1, -1])
def test_a_diagonal_walk_enters_a_doorway(hz, size, axis, way):
    wall = np.array([[1] * 10 + [0] + [1] * 10])
    order = slice(None, None, -1 if axis else 1)
    layer = fm.TileLayer(wall if axis else wall.T, 32, {1: fm.SOLID}, origin=(-16, -336)[order])
    world = fm.World(layer)
    for start in STARTS:
        hero = fm.TopDown(world.add_body((-40 * way, (-70 - start) * way)[order], size), 240)
        for _ in range(hz):
            hero.update(1 / hz, (way, way))
        assert hero.body.position[axis] * way > 32, start


@rates
@pytest.mark.parametrize(("height", "entries"), [(30, 40), (32, 40), (32.01, 0)])
def test_a_fall_along_a_wall_enters_an_opening_that_fits(hz, height, entries):
    world = world_of("#### " * 8 + "...# " + "#### " * 40, 32)
    heroes = [hero_in(world, -11, 100 + start, (22, height)) for start in STARTS]
    for hero in heroes:
        airborne_steps(hero, 1, hz, move=1)
    assert sum(hero.body.x > -11 and hero.body.feet[1] == 288 for hero in heroes) == entries


@rates
@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(
    ("width", "speed", "crossings"),
    [
        *[(32, 120, 40), (30, 155, 40), (28, 310, 40), (22, 900, 40)],
        *[(30, 60, 0), (26, 310, 0), (22, 310, 0)],
    ],
)
def test_a_pit_is_crossed_by_the_wide_or_the_fast(hz, way, width, speed, crossings):
    world, crossed = world_of(("#" * 40 + "." + "#" * 40 + " ") * 4, 32, origin=(-1296, 0)), 0
    for start in STARTS:
        hero = hero_in(world, -way * (20 + start), 0, (width, 30), walk_speed=speed, run_speed=900)
        hero.body.vx = way * speed
        airborne_steps(hero, 100 / speed, hz, move=way)
        crossed += hero.body.x * way > 16 and hero.body.feet[1] == 0
    assert crossed == crossings


@rates
def test_a_lift_that_stops_a_hair_short_is_walked_off(hz):
    world = world_with((64, -100, 500, 200))
    lift, hero = world.add_platform((0, 0, 64, 8)), hero_in(world, 32)
    for _ in range(120):
        lift.move((0, -50 / 60))
        hero.update(1 / hz)
    assert 0 < hero.body.feet[1] + 100 < 1e-5
    assert airborne_steps(hero, 1, hz, move=1) == 0
    assert hero.body.feet == (near(146.958), -100)


@rates
@pytest.mark.parametrize("crate_first", [False, True])
def test_a_hero_catches_a_crate_and_jumps_with_it(hz, crate_first):
    world = world_of("####", 32, origin=(-64, 0))
    hero = fm.Platformer(stand(world, 0, 0, HERO, solid=True))
    crate = stand(world, 5, -300, 32, pushable=True)

    def drop_crate():
        crate.vy += 2300 / hz
        crate.move_and_slide(1 / hz)

    def heights(seconds, **controls):
        for _ in range(seconds * hz):
            if crate_first:
                drop_crate()
            hero.update(1 / hz, **controls)
            if not crate_first:
                drop_crate()
            assert (hero.body.crushed, crate.crushed) == (False, False)
            yield -hero.body.feet[1]

    assert (max(heights(1)), crate.feet) == (0, near(5, -30))
    assert max(heights(2, jump_held=True)) == pytest.approx(154.2, abs=0.2)
    assert (hero.body.feet, crate.feet) == ((0, 0), near(5, -30))
