"""Steps, steep faces and one-way faces, for bare bodies."""

import math

import numpy as np
import pytest

import fastmove as fm
from tests.collision.oracle import FACES, walk_over_columns
from tests.collision.scenes import (
    DT,
    HERO,
    layer_of,
    near,
    rates,
    run,
    stand,
    steps,
    world_of,
    world_with,
)

FLOOR = -500, 0, 1000, 50
seeds = pytest.mark.parametrize("seed", range(4))


def test_a_shot_that_meets_a_ramp_has_a_contact():
    world = world_with(((64, 0, 64, 64), fm.Slope(0, 1)))
    shot = world.add_body((10, 52), 4)
    assert [shot.on_floor for _ in steps(shot, 7, 600, gravity=0)] == [False] * 6 + [True]
    assert (shot.position, shot.contacts[0].collider) == (near(80, 44), world.statics[0])


def test_a_platform_does_not_carry_a_floating_body():
    world = fm.World()
    platform, body = world.add_platform((80, 106, 40, 8)), world.add_body((100, 100), 12)
    body.floating, body.vy = True, 60
    body.move_and_slide(DT)
    assert body.contacts[0].collider is platform
    for offset in (5, 0), (0, 10):
        platform.move(offset)
        assert body.position == (100, 100)


@pytest.mark.parametrize("tiled", [False, True])
@pytest.mark.parametrize("face", FACES)
@pytest.mark.parametrize(
    ("side", "start", "way", "stopped", "passed"),
    [
        ("left", (-50, 16), (1, 0), (-8, 16), (50, 16)),
        ("right", (90, 16), (-1, 0), (40, 16), (-10, 16)),
        ("top", (16, -50), (0, 1), (16, -8), (16, 50)),
        ("bottom", (16, 90), (0, -1), (16, 40), (16, -10)),
    ],
)
def test_a_one_way_face_blocks_from_its_own_side(tiled, face, side, start, way, stopped, passed):
    shape = fm.Block(0, 0, 1, 1, one_way=face)
    world = fm.World(fm.TileLayer([[1]], 32, {1: shape}) if tiled else [])
    if not tiled:
        world.add_static((0, 0, 32, 32), shape)
    assert bool(world.raycast(start, passed)) == (face == side)
    body = world.add_body(start, 16, floating=True)
    for _ in range(60):
        body.velocity = np.multiply(way, 100)
        body.move_and_slide(DT)
        assert not body.embedded
    assert body.position == near(*(stopped if face == side else passed))
    assert [contact.normal for contact in body.contacts] == [(-way[0], -way[1])] * (face == side)


def test_a_one_way_face_lets_go_of_a_body_that_is_past_it():
    world = world_with(((0, 0, 32, 32), fm.Block(0, 0, 1, 1, one_way="left")))
    assert not world.add_body((-8, 16), 16).shift((50, 0))
    assert world.add_body((-7.999, 16), 16).shift((50, 0))


@pytest.mark.parametrize("face", ["up", "", 2, None, ("left",)])
def test_an_unknown_face_is_refused(face):
    with pytest.raises((TypeError, ValueError), match="one_way"):
        fm.Block(0, 0, 1, 1, one_way=face)


def test_one_body_over_a_field_of_ladders():
    world = fm.World(fm.TileLayer(np.ones((200, 200), int), 1, {1: fm.LADDER}))
    body = world.add_body((100, 100), 198)
    body.velocity = 30, 30
    body.move_and_slide(DT)
    assert (body.position, body.on_ladder, body.on_floor) == ((100.5, 100.5), True, False)


@pytest.mark.parametrize(("height", "lip"), [(8, 2), (16, 4), (64, 4)])
def test_the_default_step_is_a_quarter_of_the_lesser_of_height_and_tile(height, lip):
    for top, climbs in (lip - 0.001, True), (lip, False):
        world = world_of("######")
        world.add_static((40, -top, 50, top))
        assert run(stand(world, 20, 0, (12, height)), 40, 60) == climbs


def test_a_body_in_the_air_takes_no_step():
    body = stand(world_with(FLOOR, (10, -3, 50, 3)), 0, -1)
    run(body, 10, 60, gravity=0)
    assert (body.feet, body.on_wall) == ((4, -1), True)


def pit_in(kind):
    """Floors at y 0, with a pit from x 100 to 125."""
    if kind == "statics":
        return world_with((0, 0, 100, 32), (125, 0, 200, 32))
    if kind == "tiles":
        return world_of("####.####", 25)
    return fm.World([layer_of("##", 50), layer_of("###", 50, origin=(125, 0))])


@pytest.mark.parametrize("hz", [5, 20, 30, 60, 240])
@pytest.mark.parametrize("kind", ["statics", "tiles", "two layers"])
@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(
    ("step_height", "width", "crosses"),
    [(0, 22, False), (0, 25, False), (0, 26, True), (None, 22, False), (None, 23, True)],
)
def test_whether_a_pit_is_crossed_does_not_depend_on_the_rate(
    hz, kind, way, step_height, width, crosses
):
    world = pit_in(kind)
    for start in np.arange(32.5, 42, 0.7):
        body = stand(world, 112.5 - way * start, 0, (width, 30), step_height=step_height)
        assert run(body, 1)
        for _ in range(round(0.6 * hz)):
            body.velocity = 150 * way, body.vy + 1200 / hz
            body.move_and_slide(1 / hz)
        assert (body.feet[1] == 0) == crosses, start


@rates
def test_with_no_step_height_a_pushed_crate_falls_into_a_narrow_pit(hz):
    world = pit_in("statics")
    crate = stand(world, 80, 0, HERO, step_height=0, pushable=True)
    pusher = stand(world, 39, 0, (60, 30), solid=True)
    for _ in range(hz // 2):
        for body, vx in (crate, 0), (pusher, 150):
            body.velocity = vx, body.vy + 1200 / hz
            body.move_and_slide(1 / hz)
    assert crate.feet[1] > 0


def test_with_no_limit_every_slope_is_walked():
    world = world_with(FLOOR, ((10, -400, 4, 400), fm.Slope(0, 1)))
    body = stand(world, 0, 0, max_slope=math.inf)
    assert run(body, 6, 60)
    assert body.feet == near(6, -200)


def test_the_foot_of_a_steep_one_way_ramp_is_a_contact():
    world = world_with(FLOOR, ((10, -64, 16, 64), fm.Slope(0, 1, one_way=True)))
    body = stand(world, 0, 0)
    run(body, 10, 60)
    assert (body.feet, body.on_wall) == (near(4, 0), True)
    assert {contact.collider for contact in body.contacts} == set(world.statics)


def test_a_steep_overhang_is_a_wall():
    world = world_with(((10, -100, 10, 100), fm.Slope(0, 1, ceiling=True)))
    body = world.add_body((0, -42), (12, 16))
    run(body, 30, 60, gravity=0)
    assert (body.position, body.on_wall) == (near(9, -42), True)
    assert body.would_collide((1, 0))
    body.velocity = 0, -20
    body.move_and_slide(1)
    assert body.position == near(7, -62)


@seeds
def test_a_ramp_is_climbed_unless_it_is_both_steep_and_high(random, seed):
    for _ in range(60):
        width, height = random.randint(1, 12), random.randint(1, 24)
        max_slope, step_height = random.choice([0.5, 1, 3, 8]), random.choice([0, 4, 9])
        way, speed = random.choice([1, -1]), random.choice([30, 120, 900])
        ramp = (min(0, way * width), -height, width, height), fm.Slope(way < 0, way > 0)
        world = world_with(FLOOR, ramp, (width if way > 0 else -width - 99, -height, 99, height))
        body = stand(world, -20 * way, 0, max_slope=max_slope, step_height=step_height)
        climbs = height <= max_slope * width or height < step_height
        assert run(body, 1)
        assert run(body, 3600 // speed, way * speed) == climbs
        assert body.feet == (near(40 * way, -height) if climbs else near(-6 * way, 0))


@seeds
def test_a_walk_over_uneven_ground_ends_where_the_oracle_says(random, seed):
    for _ in range(60):
        size, step_height = (random.randint(2, 6), 10), random.randint(1, 5)
        tops = [0] * 8
        while len(tops) < 60:
            # Each stretch is wider than the body, so that none is a pit.
            tops += [tops[-1] + random.randint(-3, 3)] * random.randint(7, 12)
        roofs = [-99] * 8 + [top - random.choice([13, 12, *[40] * 30]) for top in tops[8:]]
        left, feet, outcome = walk_over_columns(tops, roofs, size, step_height)
        world = world_with(
            *[(x, top, 1, 99) for x, top in enumerate(tops)],
            *[(x, roof - 99, 1, 99) for x, roof in enumerate(roofs)],
        )
        body = stand(world, size[0] / 2, 0, size, step_height=step_height)
        assert run(body, 1)
        count = random.choice([1, 4, 64])
        assert run(body, count, (left - 0.5) * 60 / count)
        assert body.feet[1] == feet or outcome == "wall"
        run(body, 1, 60)
        assert body.on_floor == (outcome != "fall")
        if outcome == "wall":
            assert (body.feet, body.on_wall) == (near(left + size[0] / 2, feet), True)
        elif outcome == "end":
            assert (body.rect[0], body.on_wall) == (near(left + 0.5), False)
