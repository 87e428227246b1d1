import math
import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.collision.oracle import Level
from tests.collision.scenes import DT, world_of


def hero_in(world, position, size, speed=240, **options):
    return fm.TopDown(world.add_body(position, size), speed, **options)


def push(hero, direction, count=60):
    for _ in range(count):
        hero.update(DT, direction)
    return hero.body.position


@pytest.mark.parametrize(
    ("terrain", "thing", "passes"),
    [(0, 0, False), (4, 0, True), (2, 1, False), (2, 4, False), (2, 5, True)],
)
def test_water_and_objects_block_and_doors_do_not(terrain, thing, passes):
    ground = fm.TileLayer([[1, terrain, 1]], 64, {0: fm.SOLID})
    objects = fm.TileLayer([[0, thing, 0]], 64, {range(1, 5): fm.SOLID})
    hero = hero_in(fm.World([ground, objects], bounded=True), (32, 32), 64)
    assert push(hero, (1, 0)) == (160 if passes else 32, 32)


def test_an_exact_corridor_is_passed_and_a_wall_is_met_flush():
    hero = hero_in(world_of("### #.# #.# #.#", 64), (96, 227), 64)
    assert push(hero, (0, -1)) == (96, 96)


@pytest.mark.parametrize(
    ("direction", "distance"), [((1, 0), 240), ((1, -1), 240), ((0, 0.5), 120)]
)
def test_diagonals_are_no_faster_and_a_stick_is_analogue(direction, distance):
    hero = hero_in(fm.World(), (0, 0), 10)
    assert math.hypot(*push(hero, direction)) == pytest.approx(distance)
    assert hero.facing == pytest.approx(np.divide(direction, math.hypot(*direction)))


def test_sliding_along_a_wall():
    assert push(hero_in(world_of("####", 64), (0, 69), 10), (1, -1)) == pytest.approx(
        (169.7056, 69)
    )


@pytest.mark.parametrize(("clipped", "passes"), [(15.9, True), (-9, True), (16, False)])
@pytest.mark.parametrize("axis", [0, 1])
def test_corner_assist_finds_an_exact_doorway(clipped, passes, axis):
    world = world_of(".#. ... .#." if axis == 0 else "... #.# ...", 64)
    order = -1 if axis else 1
    hero = hero_in(world, (10, 96 + clipped)[::order], 64)
    along, across = push(hero, (1, 0)[::order])[::order]
    assert (along > 200, across) == (passes, 96 if passes else 96 + clipped)


def test_walking_replans_when_a_door_shuts():
    world = world_of("..... ..#.. ..#.. .....")
    hero = hero_in(world, (8, 8), 16, 60)
    assert hero.walk_to((72, 8)).found
    push(hero, None, 5)
    world.layers[0].set_tile((2, 0), ord("#"))
    assert push(hero, (0, 0), 200) == (72, 8)
    assert hero.waypoints == []


def test_a_direction_cancels_the_route():
    hero = hero_in(world_of("....."), (8, 8), 8, 60)
    hero.walk_to((72, 8))
    push(hero, (0, 1), 1)
    assert push(hero, None) == (8, 9)


@pytest.mark.parametrize("seed", range(10))
def test_every_route_is_walked_to_its_end(random, seed):
    for _ in range(10):
        level = Level.random(random, [fm.SOLID], statics=0)
        hero = fm.TopDown(level.clear_body(random, level.world()), 8 * level.tile)
        route, dt = hero.walk_to(level.random_point(random)), random.choice([DT, 0.11, 1])
        for _ in range(3 + int(1.1 * route.length / hero.speed / dt) if route else 0):
            hero.update(dt)
        assert hero.waypoints == []
        assert not route or math.dist(hero.body.position, route[-1]) < 1e-6


@pytest.mark.parametrize("seed", range(5))
def test_random_play_stays_clear_and_replays(random, seed):
    level = Level.random(random)
    hero = fm.TopDown(level.clear_body(random, level.world()), 8 * level.tile)
    for turn in range(40):
        twin, click = pickle.loads(pickle.dumps(hero)), level.random_point(random)
        direction = random.choice([None, None, (1, 0), (0, -1), (random.uniform(-1, 1), 0.5)])
        dt = random.choice([0, DT, 0.2, 3])
        for each in hero, twin:
            if turn % 4 == 0:
                each.walk_to(click)
            for _ in range(5):
                each.update(dt, direction)
        assert hero.body.position == twin.body.position
        assert not level.overlaps(hero.body.rect)


@pytest.mark.parametrize(
    ("kind", "size", "topleft"),
    [("box", (24, 40), (-16, -28)), ("feet", (24, 10), (-16, -43)), ("center", (3, 5), (-16, -28))],
)
def test_footprints(kind, size, topleft):
    footprint = fm.Footprint((32, 48), kind, inset=(4, 8, 4, 0))
    assert (footprint.size, footprint.sprite_topleft((0, 0))) == (size, topleft)
    with pytest.raises(ValueError, match="leaves nothing"):
        fm.Footprint(32, kind, inset=(16, 0, 16, 0))


def test_corner_assist_works_with_a_stick_that_leans_the_other_way():
    assert push(hero_in(world_of("... #.# ...", 32), (53, 10), 32), (0.02, 1))[1] > 200


def test_a_walk_from_a_slope_tile_does_not_lead_through_the_slope():
    hero = hero_in(world_of("... #v# ...", 32), (38, 47), (12, 6))
    assert not hero.walk_to((16, 16)).found
    assert push(hero, None) == pytest.approx((16, 67), abs=0.01)


def test_a_walk_that_a_platform_bars_is_given_up():
    world = world_of(".....")
    world.add_platform((32, 0, 8, 16))
    hero = hero_in(world, (8, 8), 16)
    hero.walk_to((72, 8))
    assert (push(hero, None, 70), hero.stuck, hero.waypoints) == ((24, 8), True, [])
