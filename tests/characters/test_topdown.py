import math
import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.collision.oracle import Level
from tests.collision.scenes import DT, rates, world_of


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


@pytest.mark.parametrize("tiles", [0.3, 1, 1.7, 5, 100])
def test_long_steps_keep_to_the_route(random, tiles):
    for _ in range(100):
        tile = random.choice([16, 20.3])
        walls = [[int(random.random() < 0.25) for _ in range(12)] for _ in range(12)]
        walls[5][5] = 0
        world = fm.World(fm.TileLayer(walls, tile, {1: fm.SOLID}), bounded=True)
        size = tile * random.choice([0.1, 0.75, 0.97, 1])
        hero = hero_in(world, (5.5 * tile, 5.5 * tile), size, tiles * tile / DT)
        route = hero.walk_to((random.uniform(0, 12 * tile), random.uniform(0, 12 * tile)))
        along = np.cumsum([0, *np.hypot(*np.diff(route.points, axis=0).T)])
        for step in range(1, 2 + int(route.length / tiles / tile)):
            expected = [np.interp(step * tiles * tile, along, axis) for axis in route.points.T]
            assert push(hero, None, 1) == pytest.approx(expected, abs=1e-3)
        assert push(hero, None, 1) == pytest.approx(route[-1], abs=1e-6)
        assert (hero.waypoints, hero.stuck) == ([], False)


@pytest.mark.parametrize("off", [-(2**-24), 2**-24])
def test_a_corridor_of_its_own_width_is_entered_from_a_rounding_error_away(off):
    hero = hero_in(world_of("... #.# #.#"), (24 + off, 8), 16)
    hero.walk_to((24, 40))
    assert push(hero, None, 10) == (24, 40)


def test_a_fast_walk_shows_its_whole_velocity():
    hero = hero_in(world_of("." * 9), (8, 8), 8, 2000)
    hero.walk_to((136, 8))
    hero.update(DT)
    assert hero.body.velocity == (2000, 0)


@pytest.mark.parametrize("corner", [-(2**24), 2**24])
def test_a_walk_from_the_limit_on_coordinates(corner):
    world = world_of("..", origin=(-corner / 2, 0))
    hero = hero_in(world, (corner, corner), 8, 1e12)
    hero.walk_to((8 - corner / 2, 8))
    assert push(hero, None, 3) == (8 - corner / 2, 8)


@rates
@pytest.mark.parametrize(("direction", "end"), [(None, (-75, 25)), ((1, 0), (165, 25))])
def test_a_knock_back_adds_the_same_distance_at_any_rate(hz, direction, end):
    hero = hero_in(fm.World(), (0, 0), 10)
    hero.knock_back((-600, 200), 0.25)
    for _ in range(hz):
        hero.update(1 / hz, direction)
    assert hero.body.position == pytest.approx(end, abs=1e-4)
    assert hero.facing == (direction or (0, 1))


def test_a_knock_back_fades_evenly_and_a_new_one_replaces_it():
    hero = hero_in(fm.World(), (0, 0), 10)
    hero.knock_back((80, 0), 1)
    for speed in 70, 50, 30:
        hero.update(0.25)
        assert hero.body.vx == pytest.approx(speed)
    hero.knock_back((0, 80), 0)
    assert push(hero, None) == (37.5, 0)


@rates
def test_a_walk_carries_on_after_a_knock_back(hz):
    hero = hero_in(world_of("." * 20), (100, 8), 8, 60)
    hero.walk_to((200, 8))
    hero.knock_back((-600, 0), 0.25)
    for x in 85, 145, 200:
        for _ in range(hz):
            hero.update(1 / hz)
        assert hero.body.position == pytest.approx((x, 8), abs=1e-4)


@pytest.mark.parametrize("velocity", [(0, 300), (-300, 0), (300, 300)])
def test_a_knock_back_neither_ends_a_walk_nor_makes_it_stuck(velocity):
    hero = hero_in(world_of("..... .###. .....", bounded=True), (8, 8), 8, 60)
    hero.walk_to((9, 8))
    hero.knock_back(velocity, 3)
    assert push(hero, None, 400) == (9, 8)
    assert (hero.waypoints, hero.stuck) == ([], False)


def test_a_call_that_raises_leaves_a_knock_back_as_it_was():
    hero = hero_in(world_of("....."), (8, 8), 8)
    hero.walk_to((72, 8))
    hero.knock_back((9, 9), 1)
    hero.body.remove()
    before = pickle.dumps(hero)
    with pytest.raises(ValueError, match="seconds"):
        hero.knock_back((1, 1), -1)
    for direction in None, (1, 0):
        with pytest.raises(ValueError, match="removed"):
            hero.update(DT, direction)
    assert pickle.dumps(hero) == before


def test_a_body_past_the_limit_on_coordinates_cannot_walk_and_nothing_changes():
    world = fm.World(fm.TileLayer([[0, 0]], 16, {1: fm.SOLID}))
    hero = fm.TopDown(world.add_body((8, -(2**24)), 4), 60)
    hero.walk_to((8, 8))
    hero.body.resize(12)
    hero.body.collision_mask = 2  # which needs a new grid
    before = pickle.dumps(hero)
    for call in lambda: hero.update(0.1), lambda: hero.walk_to((8, 8)):
        with pytest.raises(ValueError, match="the y of the body must be from"):
            call()
    assert pickle.dumps(hero) == before


def test_a_walk_is_given_up_inside_a_solid_with_no_way_out():
    world = world_of("##### ##### ##### ##### ##### #...#", bounded=True)
    hero = fm.TopDown(world.add_body((40, 24), 12), 60)
    hero.walk_to((40, 88))
    for _ in range(70):
        hero.update(DT)
    assert (hero.body.position, hero.waypoints, hero.stuck) == ((40, 24), [], True)
