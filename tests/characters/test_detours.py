"""`TopDown.walk_to` among solid bodies."""

import math

import numpy as np
import pytest

import fastmove as fm
from tests.collision.scenes import DT, world_of

START, END = (8, 40), (232, 40)
step_lengths = pytest.mark.parametrize("dt", [1 / 240, DT, 0.3, 10])


def street(rows=5):
    return world_of(" ".join(["." * 15] * rows), bounded=True)


def setting_out(world, start=START, end=END, size=12, **options):
    hero = fm.TopDown(world.add_body(start, size, **options), 120)
    hero.walk_to(end)
    return hero


def finish(hero, dt=DT, each_step=lambda: None):
    """The points that it passes through."""
    trail = [hero.body.position]
    while hero.waypoints:
        each_step()
        hero.update(dt)
        trail.append(hero.body.position)
        assert len(trail) * dt < 60
    return trail


def assert_arrives(hero, end=END, dt=DT):
    trail = finish(hero, dt)
    assert (trail[-1], hero.stuck) == (pytest.approx(end, abs=1e-6), False)
    return trail


@step_lengths
@pytest.mark.parametrize("solid", [False, True])
@pytest.mark.parametrize("kind", ["solid", "pushable"])
def test_one_body_in_an_open_street(dt, solid, kind):
    world = street()
    other = world.add_body((120, 41), 14, **{kind: True})
    hero, version = setting_out(world, solid=solid), world.grid().version
    trail = assert_arrives(hero, dt=dt)
    assert (len(trail) - 2) * dt * hero.speed < 1.05 * 224
    assert (other.position, world.grid().version) == ((120, 41), version)


def test_bodies_that_would_not_stop_it_are_ignored():
    world = street()
    world.add_body((40, 40), 14)
    world.add_body((70, 40), 14, solid=True, collision_layer=2)
    world.add_body((100, 40), 14, solid=True, collision_mask=2)
    world.add_bodies([(130, 40)], 14, solid=True).active[0] = False
    world.add_body((10, 40), 14, solid=True)  # it starts inside this one
    trail = assert_arrives(setting_out(world, solid=True, collision_mask=1))
    assert {y for _, y in trail} == {40}


@pytest.mark.parametrize("gap", [0, 0.3, 20])
def test_a_body_that_steps_into_the_way(gap):
    world = street()
    other, hero = world.add_body((120, 8), 13.1, solid=True), setting_out(world)
    for _ in range(30):
        hero.update(DT)
    other.teleport((hero.body.x + 12.55 + gap, 40))
    assert_arrives(hero)


@step_lengths
def test_a_walk_ends_against_a_body_on_the_target(dt):
    world = street()
    crate = world.add_body(END, 14, pushable=True)
    assert_arrives(setting_out(world, solid=True), (219, 40), dt)
    assert crate.position == END


def test_a_body_that_leaves_the_target_in_time_is_forgotten():
    world = street()
    other, hero = world.add_body(END, 14, solid=True), setting_out(world)
    while hero.body.x < 210:
        hero.update(DT)
    other.remove()
    assert_arrives(hero)


@pytest.mark.parametrize("dt", [1 / 144, DT, 0.1])
@pytest.mark.parametrize("solid", [False, True])
@pytest.mark.parametrize("speed", [15, 60, 120])
@pytest.mark.parametrize("driven_by", ["walk", "direction", "shift"])
def test_a_body_that_passes_over_the_target_does_not_end_the_walk(dt, solid, speed, driven_by):
    world, end = street(), (120, 40)
    passer = fm.TopDown(world.add_body((120, 30), 12, solid=True), speed)
    hero = setting_out(world, (100, 40), end, solid=solid)
    passer.walk_to((120, 72))
    moves = {
        "walk": lambda: passer.update(dt),
        "direction": lambda: passer.update(dt, (0, 1)),
        "shift": lambda: passer.body.shift((0, speed * dt)),
    }
    assert finish(hero, dt, moves[driven_by])[-1] == pytest.approx(end, abs=1e-6)
    assert not hero.stuck


def test_a_body_that_has_stood_on_the_target_is_not_waited_for():
    world = street()
    world.add_body(END, 14, solid=True)
    assert len(finish(setting_out(world, solid=True))) == 1 + math.ceil((219 - 8) / 2)


def test_a_large_body_on_a_distant_target_ends_the_walk_soon():
    world = street()
    world.add_body(END, 400, solid=True)
    trail = finish(setting_out(world, solid=True))
    assert trail[-1] == (26, 40)
    assert len(trail) * DT < 0.5


@pytest.mark.parametrize(("moves_for", "seconds"), [(1, 1.25), (60, 5)])
def test_a_body_that_stays_on_the_target_ends_the_walk(moves_for, seconds):
    world = street()
    other, hero = world.add_body(END, 14, solid=True), setting_out(world, (218, 40), solid=True)
    shifts = iter([(0, 1), (0, -1)] * 30 * moves_for)
    trail = finish(hero, DT, lambda: other.shift(next(shifts, (0, 0))))
    assert (trail[-1], hero.stuck) == ((219, 40), False)
    assert len(trail) * DT == pytest.approx(seconds, abs=0.1)


@step_lengths
def test_a_body_beside_the_target(dt):
    world = street()
    world.add_body((219.2, 40), 13.3, solid=True)
    assert_arrives(setting_out(world), dt=dt)


@step_lengths
def test_rows_of_crates_with_gaps_of_exactly_its_size(dt):
    world = street()
    rows = [
        (x, y) for x, gap in ((72, 8), (104, 72), (168, 8)) for y in {8, 24, 40, 56, 72} - {gap}
    ]
    world.add_bodies(rows, 16, solid=True)
    assert_arrives(setting_out(world, size=16), dt=dt)


@pytest.mark.parametrize("leaves", [False, True])
def test_it_waits_in_a_blocked_corridor(leaves):
    world = street(1)
    other, hero = world.add_body((120, 8), 14, solid=True), setting_out(world, (8, 8), (232, 8))
    for _ in range(100):
        hero.update(DT)
    assert (hero.body.position, hero.stuck) == ((107, 8), False)
    if leaves:
        other.remove()
    assert (finish(hero)[-1], hero.stuck) == ((232 if leaves else 107, 8), not leaves)


@pytest.mark.parametrize("edits", [False, True])
def test_it_takes_the_next_corridor_even_while_the_map_is_edited(edits):
    world = world_of("............. .###########. ............. #############", bounded=True)
    world.add_body((104, 8), 14, solid=True)
    hero, layer = setting_out(world, (8, 8), (200, 8)), world.layers[0]
    marks = iter(b".#" * 4000 if edits else b"#" * 8000)
    assert finish(hero, DT, lambda: layer.set_tile((6, 3), next(marks)))[-1] == (200, 8)


@pytest.mark.parametrize("bar", ["fence", "cost"])
def test_a_detour_heeds_thin_walls_and_costs(bar):
    world = street()
    world.add_body((120, 38), (14, 20), solid=True)  # the shorter way is below it
    if bar == "fence":
        world.add_static((128, 48, 0, 32))
    else:
        world.grid().set_cost([(x, y) for x in range(15) for y in (3, 4)], 50)
    assert max(y for _, y in assert_arrives(setting_out(world))) < 45


@pytest.mark.parametrize(("road", "rest"), [(0, 1), (0, 1e12), (1, 1e12)])
def test_a_detour_heeds_free_ground_and_the_dearest(road, rest):
    world = street()
    world.add_body((120, 38), (14, 20), solid=True)  # the shorter way is below it
    grid = world.grid()
    grid.set_cost([(x, y) for x in range(15) for y in (0, 1, 2)], road)
    grid.set_cost([(x, y) for x in range(15) for y in (3, 4)], rest)
    assert max(y for _, y in assert_arrives(setting_out(world))) < 48


def test_a_detour_that_a_platform_bars_is_given_up():
    world = world_of("............. .###########. .............", bounded=True)
    world.add_body((104, 8), 14, solid=True)
    world.add_platform((100, 32, 8, 16))
    hero = setting_out(world, (8, 8), (200, 8))
    finish(hero)
    assert hero.stuck


@pytest.mark.parametrize("offset", [0, 1, -5])
def test_two_heroes_pass_each_other(offset):
    world, end = street(), (8, 40 + offset)
    one, other = setting_out(world, solid=True), setting_out(world, END, end, solid=True)
    for _ in range(180):
        one.update(DT)
        other.update(DT)
    assert (one.body.position, other.body.position) == (END, pytest.approx(end))


@step_lengths
def test_it_gets_through_any_scatter_that_leaves_room(random, dt):
    """The oracle is a route for a larger box, on a fine grid of both the walls and the bodies."""
    walks = 0
    while walks < 15:
        walls = np.array([[random.random() < 0.1 for _ in range(12)] for _ in range(12)])
        world = fm.World(fm.TileLayer(walls.astype(int), 16, {1: fm.SOLID}), bounded=True)
        oracle = fm.Grid(~walls.repeat(16, 0).repeat(16, 1))
        for _ in range(20):
            place = random.uniform(0, 192), random.uniform(0, 192)
            other = world.add_body(
                place, (random.uniform(2, 24), random.uniform(2, 24)), solid=True
            )
            oracle.set_walkable(oracle.cells_in(other.rect), False)
        start, end = [(random.uniform(0, 192), random.uniform(0, 192)) for _ in range(2)]
        size = random.uniform(2, 11)
        if math.dist(start, end) > 80 and oracle.find_route(start, end, box=(size + 4, size + 4)):
            assert_arrives(setting_out(world, start, end, size, solid=walks % 2 == 0), end, dt)
            walks += 1


@pytest.mark.parametrize("dt", [1 / 30, DT, 1 / 144])
@pytest.mark.parametrize("y", [120, 126])
def test_two_heroes_that_meet_at_a_door_take_turns(dt, y):
    tiles = np.zeros((10, 24), int)
    tiles[:, 15] = np.arange(10) != 5
    world = fm.World(fm.TileLayer(tiles, 32, {1: fm.SOLID}))
    heroes = [fm.TopDown(world.add_body(at, 20, solid=True), 90) for at in [(400, y), (400, 226)]]
    ends = [(700, 60), (748, 60)]
    for hero, end in zip(heroes, ends, strict=True):
        hero.walk_to(end)
    for _ in range(round(8 / dt)):
        for hero in heroes:
            hero.update(dt)
    assert [hero.body.position for hero in heroes] == ends
