"""Whatever takes a move off its straight line is reported."""

import math

import numpy as np
import pytest

import fastmove as fm
from tests.collision.oracle import EVERY_SHAPE, PLAIN, STEP, Level, snapped
from tests.collision.scenes import DT, near, run, stand, world_with

TARGET = 992, 992, 32, 32
FLOOR = -500, 0, 1000, 50
kinds = pytest.mark.parametrize("kind", ["tile", "static", "platform", "body"])


def world_with_target(kind):
    """Tiles of 16, and one thing that fills TARGET."""
    tiles = np.zeros((80, 80), int)
    tiles[62:64, 62:64] = kind == "tile"
    world = fm.World(fm.TileLayer(tiles, 16, {1: fm.SOLID}))
    if kind == "body":
        return world, world.add_body((1008, 1008), 32, solid=True, floating=True)
    if kind == "tile":
        return world, world.layers[0]
    return world, (world.add_static if kind == "static" else world.add_platform)(TARGET)


def colliders(body):
    return {contact.collider for contact in body.contacts}


@kinds
def test_a_shot_beside_a_corner_hits_the_face_on_its_line(kind):
    world, target = world_with_target(kind)
    shot = world.add_body((983, 984), 4, floating=True)
    shot.velocity = 3000, 3000
    shot.move_and_slide(DT)
    assert shot.position == (990, 1034)
    assert {(each.collider, each.normal) for each in shot.contacts} == {(target, (-1, 0))}
    assert shot.touched == (target if kind == "body" else None)


@kinds
def test_a_shot_that_is_bent_round_a_corner_reports_it(kind):
    world, target = world_with_target(kind)
    shot = world.add_body((984, 983), 4, floating=True)
    shot.velocity = 3000, 3000
    shot.move_and_slide(DT)
    assert shot.position == (1034, 1002.5)
    assert {(each.collider, each.normal) for each in shot.contacts} == {(target, (0, -1))}
    assert (shot.on_wall, shot.velocity) == (True, (3000, 3000))
    assert shot.touched == (target if kind == "body" else None)
    shot.move_and_slide(DT)
    assert (shot.contacts, shot.on_wall, shot.touched) == ([], False, None)


@kinds
@pytest.mark.parametrize("floating", [False, True])
def test_a_shot_that_slides_into_an_opening_reports_the_wall(kind, floating):
    world, target = world_with_target(kind)
    world.add_static((992, 1044, 32, 32))
    shot = world.add_body((989, 1000), 4, floating=floating)
    shot.velocity = 600, 2700
    shot.move_and_slide(DT)
    assert shot.x > 990
    assert (target, (-1, 0)) in {(each.collider, each.normal) for each in shot.contacts}
    assert (shot.on_wall, shot.vx) == (True, 600)
    assert shot.touched == (target if kind == "body" else None)


@kinds
def test_a_shot_that_is_bent_and_then_stopped_reports_both(kind):
    world, target = world_with_target(kind)
    wall = world.add_body((1040, 1000), (16, 200), solid=True)
    shot = world.add_body((984, 983), 4, floating=True)
    shot.velocity = 3000, 3000
    shot.move_and_slide(DT)
    assert (shot.x, colliders(shot)) == (1030, {target, wall})
    assert shot.touched == (target if kind == "body" else wall)


@pytest.mark.parametrize("floating", [False, True])
def test_a_shot_that_slides_off_a_body_onto_a_floor_has_touched_it(floating):
    world = world_with((32, 0, 500, 32))
    crate = world.add_body((16, 16), 32, solid=True)
    shot = world.add_body((0, -6), 4, floating=floating)
    shot.velocity = 6000, 3000
    shot.move_and_slide(DT)
    assert (shot.position, shot.touched) == ((100, -2), crate)
    assert colliders(shot) == {crate, world.statics[0]}


def test_a_shot_that_glances_off_a_slope_into_a_wall_reports_both():
    world = world_with(((20, 0, 8, 8), fm.Slope(0, 1)), (60, -50, 8, 100))
    for size in 2, 100:  # the move is in pieces of the body's size
        shot = world.add_body((10 - size / 2, 4 - size / 2), size, floating=True)
        shot.vx = 5400
        shot.move_and_slide(DT)
        assert colliders(shot) == set(world.statics)


@pytest.mark.parametrize(("height", "shape"), [(8, fm.Slope(0, 1)), (3, fm.SOLID)])
def test_a_walker_that_is_lifted_and_ends_in_the_air_reports_what_lifted_it(height, shape):
    world = world_with((-99, 0, 119, 9), ((20, -height, 8, height), shape))
    body = stand(world, 0, 0, (32, 16))
    assert run(body, 1)
    run(body, 1, 2820, gravity=0)
    assert body.feet == near(47, -height)
    assert (body.on_floor, colliders(body)) == (False, {world.statics[1]})


def test_a_walker_passes_under_a_one_way_lip_that_it_cannot_step_onto():
    world = world_with(
        FLOOR, ((20, -2, 16, 0), fm.ONE_WAY), ((20, -66, 16, 64), fm.Slope(0, 1, one_way=True))
    )
    body = stand(world, 0, 0)
    assert run(body, 60, 60)
    assert body.feet == (60, 0)


def test_a_body_that_stops_a_jump_is_reported_though_it_is_then_carried_off():
    world = world_with((-50, -48, 500, 16))
    jumper = stand(world, 0, 0, 16, solid=True)
    rider = stand(world, 0, -16, 16, solid=True)
    assert run(rider, 1)
    jumper.velocity = 6000, -3000
    jumper.move_and_slide(DT)
    assert (jumper.position, rider.position) == ((100, -8), (100, -24))
    assert (jumper.on_ceiling, colliders(jumper)) == (True, {rider})


def test_no_shot_of_a_batch_is_bent_by_a_target_that_it_has_not_touched(random):
    world = fm.World(fm.TileLayer(np.zeros((80, 80), int), 16, {1: fm.SOLID}))
    targets = world.add_bodies([(640, 640)], 16, solid=True, floating=True)
    angles = np.array([random.uniform(0, math.tau) for _ in range(500)])
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    starts = 640 - ways * [[random.uniform(16, 45)] for _ in angles]
    shots = world.add_bodies(starts, 4, floating=True)
    shots.velocities[:] = 3000 * ways
    shots.move_and_slide(DT)
    assert (shots.touched_by(targets) == 0).all()


def check_reported(body, start, velocity):
    """Whether a move was deflected. A floor's edge lowers a body by a lattice step unreported."""
    misses = [
        abs(snapped(end) - snapped(begin) - snapped(speed * DT))
        for begin, end, speed in zip(start, body.position, velocity, strict=True)
    ]
    is_deflected = misses[0] > 0 or misses[1] > STEP
    if is_deflected:
        assert body.contacts, (start, velocity, body.position)
        assert body.on_wall or body.on_ceiling or not body.floating or body.vy == 0
    if body.touched is None:
        assert not any(isinstance(collider, fm.Body) for collider in colliders(body))
    return is_deflected


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("floating", [False, True])
@pytest.mark.parametrize("batched", [False, True])
def test_a_move_that_does_not_end_where_free_flight_would_has_a_contact(
    random, seed, floating, batched
):
    deflections = 0
    for _ in range(6):
        level = Level.random(random, random.choice([PLAIN, EVERY_SHAPE, EVERY_SHAPE]))
        if random.random() < 0.5:
            level.with_steep_faces(random)
        world = level.world()
        for _ in range(random.choice([0, 4, 12])):
            place, size = level.random_point(random), level.random_size(random)
            if random.random() < 0.2:
                world.add_platform((*place, *size), one_way=random.random() < 0.5)
            else:
                world.add_body(place, size, solid=True, pushable=random.random() < 0.5)
        # A solid row could be moved by the next one, so only a single body is solid.
        options = level.random_options(random) | {
            "floating": floating,
            "solid": not batched and random.random() < 0.5,
        }
        places, sizes = (
            [make(random) for _ in range(8)] for make in (level.random_point, level.random_size)
        )
        if batched:
            movers = [world.add_bodies(places, sizes, **options)]
        else:
            movers = [world.add_body(*each, **options) for each in zip(places, sizes, strict=True)]
        for _ in range(30):
            for mover in movers:
                bodies = [body for body in (mover if batched else [mover]) if not body.embedded]
                for body in bodies:
                    if random.random() < 0.3:
                        body.velocity = level.random_velocity(random)
                    elif not floating:
                        body.vy += 75 * level.tile * DT
                before = [(body, body.position, body.velocity) for body in bodies]
                mover.move_and_slide(DT)
                deflections += sum(check_reported(*each) for each in before)
    assert deflections > 50
