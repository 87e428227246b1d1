"""Random moves on random levels with every shape, against exact geometry."""

import copy
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

import fastmove as fm
from tests.collision.oracle import EVERY_SHAPE, PASSABLE, PLAIN, SOLIDS, STEP, Level, snapped

DT = 1 / 60
seeds = pytest.mark.parametrize("seed", range(8))


def flags(body):
    return body.position, body.velocity, body.on_floor, body.on_wall, body.on_ceiling


def contacts(body):
    return [contact[1:] for contact in body.contacts]


def wander(random, level, *bodies):
    """Gravity, and now and then a new velocity, a jump or a drop."""
    velocity = np.add(bodies[0].velocity, (0, 75 * level.tile * DT))
    if random.random() < 0.15:
        velocity = level.random_velocity(random)
    drops = random.random() < 0.03
    for body in bodies:
        if drops:
            body.drop_through()
        body.velocity = velocity
        body.move_and_slide(DT)


@seeds
def test_no_overlap_no_escape_and_no_false_flags(random, seed):
    for _ in range(8):
        level = Level.random(random).with_steep_faces(random)
        options = level.random_options(random)
        body = level.clear_body(random, level.world(), floating=random.random() < 0.3, **options)
        for _ in range(80):
            wander(random, level, body)
            assert not level.overlaps(body.rect)
            assert not body.embedded
            assert level.holds(body.rect)
            if body.on_floor:
                # A wedged body is within a lattice step of each face sideways.
                drop = level.drop(body.rect)
                assert drop < STEP or (len(body.contacts) > 1 and drop < STEP * level.steepest())
                assert body.vy == 0
                assert body.floor_normal[1] < 0
            assert bool(body.contacts) >= (body.on_floor or body.on_wall or body.on_ceiling)


@seeds
def test_a_vertical_move_stops_at_the_first_surface(random, seed):
    for _ in range(10):
        level = Level.random(random, [*PLAIN, *SOLIDS, *PASSABLE[:3], *PASSABLE[4:]])
        world = level.world()
        for _ in range(10):
            body = level.clear_body(random, world, max_slope=math.inf)
            (x, y), distance = body.position, level.random_velocity(random)[1] * DT
            room = level.drop(body.rect) if distance > 0 else level.headroom(body.rect)
            body.vy = distance
            body.move_and_slide(1)
            assert body.x == x
            assert 0 <= min(room, abs(snapped(distance))) - abs(Fraction(body.y - y)) < STEP
            assert (body.on_floor or body.on_ceiling) == (abs(snapped(distance)) > room)


@seeds
def test_a_long_sideways_move_misses_nothing_that_short_ones_meet(random, seed):
    for _ in range(20):
        level = Level.random(random)
        world = level.world()
        long = level.clear_body(random, world)
        long.vy = random.choice([0, 1e9])
        long.move_and_slide(1)
        # Only a move that starts `on_floor` takes steps, and a teleport clears that.
        long.teleport(long.position)
        short = world.add_body(long.position, long.size)
        stride = random.choice([-1, 1]) * float(snapped(level.tile / 37))
        long.velocity = 200 * stride, 0
        long.move_and_slide(1)
        for _ in range(200):
            short.teleport(short.position)
            short.velocity = stride, 0
            short.move_and_slide(1)
        assert long.position == short.position


@seeds
def test_a_body_at_rest_stays_there(random, seed):
    for _ in range(30):
        level = Level.random(random)
        body = level.clear_body(random, level.world())
        body.vy = 1e6
        body.move_and_slide(DT)
        rest = body.position
        for _ in range(5):
            body.vy += 1200 * DT
            body.move_and_slide(random.choice([DT, 1e-12, 3]))
            assert (body.position, body.on_floor) == (rest, True)


@seeds
def test_every_squeeze_ends(random, seed):
    for _ in range(30):
        level = Level.random(random)
        body = level.clear_body(random, level.world())
        body.resize(np.multiply(body.size, random.choices([1, 1.5, 3], k=2)))
        assert body.embedded == level.overlaps(body.rect)
        if random.random() < 0.3:
            body.teleport(level.random_point(random))
        for _ in range(8 * 60 + 1):  # 32 tiles, at 4 a second
            if body.crushed or not body.embedded:
                break
            before = body.position
            body.velocity = level.random_velocity(random)
            body.move_and_slide(DT)
            assert 0 < abs(np.subtract(body.position, before)).sum() < 4.001 * level.tile * DT
        assert level.overlaps(body.rect) == body.crushed


@seeds
def test_the_quick_sweep_agrees_with_the_general_one(random, seed):
    for _ in range(25):
        level = Level.random(random, random.choice([PLAIN, PLAIN * 3 + EVERY_SHAPE]), statics=0)
        options = level.random_options(random) | {"floating": random.random() < 0.2}
        quick = level.clear_body(random, level.world(), **options)
        general = level.world(doubled=True).add_body(quick.position, quick.size, **options)
        for _ in range(200):
            wander(random, level, quick, general)
            assert (flags(quick), contacts(quick)) == (flags(general), contacts(general))


@seeds
def test_tiles_agree_with_the_same_shapes_as_statics(random, seed):
    # Ladders are left out, since only the top tile of one is a floor.
    shapes = [shape for shape in EVERY_SHAPE if shape != fm.LADDER]
    for _ in range(25):
        level = Level.random(random, random.choice([PLAIN, PLAIN * 3 + shapes]), statics=0)
        options = level.random_options(random) | {"floating": random.random() < 0.3}
        tiled = level.clear_body(random, level.world(), **options)
        loose = level.world_of_statics().add_body(tiled.position, tiled.size, **options)
        for step in range(200):
            if step % 10 == 0:
                speed = level.tile * random.choice([3, 15, 59])
                vx, vy = (random.uniform(-speed, speed) for _ in "xy")
            elif not tiled.floating:
                vy = min(tiled.vy + 150 * level.tile * DT, 59 * level.tile)
            # A move that is longer than the body keeps to its line among statics.
            fastest = np.multiply(tiled.size, 0.99 / DT)
            for body in tiled, loose:
                body.velocity = np.clip((vx, vy), -fastest, fastest)
                body.move_and_slide(DT)
            assert flags(tiled) == flags(loose)


@seeds
def test_a_batch_moves_as_its_bodies_would_alone(random, seed):
    level = Level.random(random)
    world = level.world()
    places, sizes = (
        [make(random) for _ in range(20)] for make in (level.random_point, level.random_size)
    )
    batch, singles = world.add_bodies(places, sizes), list(map(world.add_body, places, sizes))
    for step in range(60):
        if step % 10 == 0:
            batch.velocities[:] = [level.random_velocity(random) for _ in singles]
        for single, velocity in zip(singles, batch.velocities, strict=True):
            single.velocity = velocity + np.array([0, 900 * DT])
            single.move_and_slide(DT)
        batch.move_and_slide(DT, gravity=900)
        assert list(map(flags, batch)) == list(map(flags, singles))
        assert batch.on_floor.tolist() == [single.on_floor for single in singles]


@seeds
def test_a_platform_leaves_a_body_clear_or_says_otherwise(random, seed):
    for _ in range(10):
        level = Level.random(random)
        world = level.world()
        body = level.clear_body(random, world, floating=random.random() < 0.5)
        platform = world.add_platform((*level.random_point(random), 4 * level.tile, level.tile))
        for _ in range(60):
            was_clear, toward = not body.embedded, np.subtract(body.position, platform.rect[:2])
            platform.move(toward * [random.uniform(-0.1, 0.4) for _ in "xy"])
            if was_clear:
                assert not level.overlaps(body.rect)
                assert (fm.push_out(body.rect, platform.rect) is not None) <= body.crushed
            wander(random, level, body)


@seeds
def test_a_world_saved_in_mid_play_goes_on_the_same(random, seed):
    level = Level.random(random)
    world = level.world()
    body = level.clear_body(random, world)
    platform = world.add_platform((*level.random_point(random), 3 * level.tile, 0), one_way=True)
    for _ in range(15):
        duplicate = random.choice([copy.deepcopy, lambda parts: pickle.loads(pickle.dumps(parts))])
        twin, twin_platform = duplicate((body, platform))
        assert twin.world.platforms == [twin_platform]
        for _ in range(10):
            assert (flags(twin), contacts(twin)) == (flags(body), contacts(body))
            assert (twin.crushed, twin.interpolated(0.5)) == (body.crushed, body.interpolated(0.5))
            offset, size = np.multiply(level.random_size(random), 0.1), level.random_size(random)
            resizes, cell = random.random() < 0.1, (random.randrange(12), random.randrange(10))
            for each, its_platform in (body, platform), (twin, twin_platform):
                its_platform.move(offset)
                each.world.layers[0].set_tile(cell, sum(cell) % 30)
                if resizes:
                    each.resize(size)
            wander(random, level, body, twin)


@seeds
def test_rays_stop_where_a_speck_first_overlaps(random, seed):
    for _ in range(4):
        level = Level.random(random, [fm.SOLID, *SOLIDS])
        world, speck = level.world(), level.tile / 500
        for _ in range(8):
            start, end = level.random_point(random), level.random_point(random)
            hit = world.raycast(start, end)
            if hit:
                assert level.overlaps((*np.subtract(hit.point, speck), 2 * speck, 2 * speck))
                assert np.dot(hit.normal, end - start) < 0 or hit.normal == (0, 0)
            for share in np.linspace(0, hit.fraction if hit else 1, 30)[: -1 if hit else None]:
                point = start + share * (end - start)
                assert not level.overlaps((*point, 1e-9, 1e-9)) or hit.normal == (0, 0)


@seeds
def test_the_grid_opens_the_cells_that_no_solid_overlaps(random, seed):
    level = Level.random(random)
    level.tile, level.origin, level.statics = 16, (-32, 8), []
    world = level.world()
    size = random.choice([16, 8, 12])
    grid = world.grid(cell_size=size)
    for _ in range(12):
        x, y = random.randrange(12), random.randrange(10)
        level.tiles[y, x] = random.randrange(-1, len(level.shapes))
        world.layers[0].set_tile((x, y), level.tiles[y, x])
        rect = (*level.random_point(random), random.uniform(1, 40), random.uniform(1, 40))
        level.statics.append((rect, random.choice(EVERY_SHAPE)))
        world.add_static(*level.statics[-1])
    for static in world.statics[:6]:
        static.remove()
    del level.statics[:6]
    for (y, x), walkable in np.ndenumerate(grid.to_array()):
        assert walkable != level.overlaps((-32 + x * size, 8 + y * size, size, size))


def test_thousands_of_statics_coming_and_going(random):
    world, rects = fm.World(), {}
    for round_ in range(40):
        for _ in range(random.choice([1, 5, 200])):
            rect = [random.randrange(3000) for _ in "xy"] + [random.randint(1, 60) for _ in "xy"]
            rects[world.add_static(rect)] = rect
        for static in random.sample(list(rects), len(rects) // (2 if round_ % 9 == 8 else 50)):
            static.remove()
            del rects[static]
        probes = np.array([[random.randrange(3000) for _ in "xy"] + [20, 20] for _ in range(50)])
        bodies = world.add_bodies(probes[:, :2], 20, anchor="topleft")
        hits = fm.overlapping_pairs(probes, list(rects.values()))[:, 0]
        assert np.flatnonzero(bodies.embedded).tolist() == sorted(set(hits))
        bodies.remove()
