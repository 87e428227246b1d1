"""Shots stop or bounce at walls, and hit their targets however fast either moves."""

import math

import numpy as np
import pytest

import fastmove as fm
from tests.collision.scenes import world_of, world_with
from tests.memory import peak_bytes

rates = pytest.mark.parametrize("hz", [30, 60, 144])
ROOM = "######## " + "#......# " * 6 + "########"


def crowd_at(*places, capacity=4):
    crowd = fm.Crowd(fm.Grid(np.ones((32, 32), bool), cell_size=32), capacity)
    crowd.add(places, radius=12, speed=100)
    return crowd


def play(pool, hz, seconds, before=lambda dt: None):
    """What each shot hit, as {shot: (collider, point, normal)}."""
    found = {}
    for _ in range(math.ceil(seconds * hz)):
        before(1 / hz)
        hits = pool.update(1 / hz)
        for index, shot in enumerate(hits.shots.tolist()):
            found[shot] = hits.contact(index).collider, *(each[index].tolist() for each in hits[1:])
    return found


def ring(count):
    angles = np.random.default_rng(0).uniform(0, math.tau, count)
    return np.column_stack([np.cos(angles), np.sin(angles)])


@rates
@pytest.mark.parametrize("solid", [False, True])
def test_fast_shots_all_hit_a_box_as_fast(hz, solid):
    world = fm.World()
    box = world.add_body((-300, 0), 16, floating=True, solid=solid)
    box.vx = 3000
    pool = fm.Projectiles(world, 200, radius=2, targets=box)
    pool.fire(-300 * ring(200), 3000 * ring(200))
    found = play(pool, hz, 0.2, box.move_and_slide)
    assert [hit[0] for hit in found.values()] == [box] * 200


@rates
def test_a_solid_target_is_no_wall_where_it_ends_its_step(hz):
    world = fm.World()
    boxes = world.add_bodies([(10, -100), (500, 500)], 4, floating=True, solid=True)
    pool = fm.Projectiles(world, 1, targets=boxes)
    pool.fire((0, 0), (100 * hz, 0))
    boxes[0].shift((0, 100))
    assert play(pool, hz, 0.02) == {}


@rates
@pytest.mark.parametrize("how", ["reuse", "teleport", "body", "wake"])
def test_a_placed_target_is_not_swept(hz, how):
    world, crowd = fm.World(), crowd_at((100, 500))
    bodies = world.add_bodies([(100, 500)], 24, floating=True)
    pool = fm.Projectiles(world, 2, targets=[crowd, bodies])
    pool.fire([(500, 500), (900, 500)], (0, 60))
    if how == "reuse":
        crowd.remove(0)
        crowd.add((900, 500), radius=12, speed=100)
    elif how == "teleport":
        crowd.teleport(0, (900, 500))
    elif how == "body":
        bodies.teleport(0, (900, 500))
    else:
        bodies.active = False
        pool.update(1 / hz)
        bodies.active = True
        bodies[0].shift((800, 0))
    assert list(play(pool, hz, 0.02)) == [1]


def test_a_body_that_has_stopped_is_not_swept_again():
    world = fm.World()
    body = world.add_body((0, 0), 8, floating=True)
    pool = fm.Projectiles(world, 1, targets=body)
    body.vx = 100
    body.move_and_slide(1)
    pool.update(1)
    pool.fire((50, 0), (0, 0))
    assert play(pool, 60, 0.1) == {}


@rates
@pytest.mark.parametrize("radius", [0, 3])
@pytest.mark.parametrize("kind", ["agent", "body"])
def test_no_shot_reaches_through_a_wall_line(hz, radius, kind):
    world = world_with((888, 0, 0, 1000))
    target = crowd_at((900, 500)) if kind == "agent" else world.add_body((900, 500), 24)
    pool = fm.Projectiles(world, 52, radius=radius, targets=target)
    pool.fire((887, 400), (0, 900))
    pool.fire((888, 500) - 50 * abs(ring(50)), 700 * abs(ring(50)))
    pool.fire((880, 500), (3000, 0))
    found = play(pool, hz, 0.3)
    assert {shot: hit[0] for shot, hit in found.items()} == dict.fromkeys(
        range(1, 52), world.statics[0]
    )


@rates
def test_a_target_that_sticks_out_from_cover_is_hit(hz):
    world, crowd = world_with((95, 0, 0, 95)), crowd_at((100, 100))
    pool = fm.Projectiles(world, 1, radius=20, targets=crowd)
    pool.fire((94, 0), (0, 6000))
    assert play(pool, hz, 0.1)[0][0] is crowd


@rates
def test_hits_name_every_kind_of_thing(hz):
    world = world_of("... ... ... ... ... ... ... ..#", 64, bounded="right")
    crowd, wave = crowd_at((20, 900), (140, 288)), fm.Formation(1, 2, origin=(144, 352), pitch=500)
    things = [
        world.add_static((128, 0, 8, 64)),
        world.add_platform((128, 64, 8, 64)),
        world.add_body((136, 160), 16, solid=True),
        (batch := world.add_bodies([(0, 0), (136, 224)], 16))[1],
        *(crowd, wave, None, world.layers[0]),
    ]
    pool = fm.Projectiles(world, 8, radius=3, targets=[batch, crowd, wave])
    pool.fire([(10, 32 + 64 * row) for row in range(8)], (200 * hz, 0))
    hits = pool.update(1 / hz)
    assert hits.shots.tolist() == list(range(8))
    assert len(pool) == 0
    assert [hits.contact(index).collider for index in range(8)] == things
    assert hits.contact(-1) == (world.layers[0], (2, 7), ord("#"), (-1, 0))
    assert hits.contact(4) == (crowd, None, None, (pytest.approx(-1), 0))
    assert hits.points[:, 0] == pytest.approx([128] * 6 + [192, 128])
    assert pool.positions[:, 0] == pytest.approx([128] * 3 + [125] * 3 + [192, 128], abs=1e-4)
    for thing, index, row in (things[2], 2, 0), (batch, 3, 1), (crowd, 4, 1), (wave, 5, 1):
        assert hits.rows_in(thing).tolist() == [row if each == index else -1 for each in range(8)]
    assert (hits.rows_in(crowd_at((140, 288))) == -1).all()


def test_the_mask_is_for_walls_only_and_ties_go_to_the_oldest():
    world, crowd = world_with((50, 0, 8, 200)), crowd_at((100, 100), (100, 100))
    old, new = (world.add_body((100, 100), 24, solid=True) for _ in range(2))
    pool = fm.Projectiles(world, 1, targets=[crowd, new, old], collision_mask=2)
    for expected in old, new, crowd:
        pool.fire((0, 100), (128, 0))
        hits = pool.update(1)
        assert hits.contact(0).collider == expected
        if expected is not crowd:
            expected.remove()
    assert hits.rows_in(crowd).tolist() == [0]


@rates
def test_a_formation_is_swept_along_its_line_but_not_round_a_drop(hz):
    wave = fm.Formation(1, 1, origin=(400, 0), member_size=2, drop=100, left=0, interval=1)
    pool = fm.Projectiles(fm.World(), 2, targets=wave)
    pool.fire([(202, 0), (200, 50)], (0, 0))
    assert list(play(pool, hz, 1e-3, lambda dt: wave.advance(90))) == [0]
    pool.fire((100, 50), (0, 0))  # halfway between (40, 0) and (160, 100)
    assert play(pool, hz, 1e-3, lambda dt: wave.advance(51)) == {}
    assert wave.positions.tolist() == [[160, 100]]


@rates
def test_shots_hit_the_lowest_living_members(hz):
    wave = fm.Formation(step=0.01)
    wave.kill([0, 8, 1])
    pool = fm.Projectiles(fm.World(), 8, radius=2, targets=wave)
    pool.fire(np.add(wave.positions[:8], (0, 300)), (0, -500 * hz))
    wave.update(1 / hz)
    assert pool.update(1 / hz).rows_in(wave).tolist() == [16, 9, 2, 3, 4, 5, 6, 7]


@rates
@pytest.mark.parametrize("is_target", [False, True])
def test_a_shot_ignores_only_its_own_shooter(hz, is_target):
    world, crowd = fm.World(), crowd_at((100, 100), (200, 100))
    batch = world.add_bodies([(100, 300), (200, 300)], 16, solid=True)
    hero = world.add_body((100, 500), 16, solid=True)
    pool = fm.Projectiles(world, 7, radius=3, targets=[crowd] + [batch, hero] * is_target)
    pool.fire(crowd.positions[:2], (900, 0), ignore=(crowd, crowd.active))
    pool.fire(batch.positions, (900, 0), ignore=(batch, [0, 1]))
    pool.fire(batch[0].position, (900, 0), ignore=batch[0])
    pool.fire(hero.position, (900, 0), ignore=hero)
    pool.fire(hero.position, (900, 0), ignore=(fm.Formation(), 0))
    found = play(pool, hz, 0.2)
    assert {shot: hit[:2] for shot, hit in found.items()} == {
        0: (crowd, pytest.approx([188, 100])),
        2: (batch[1], pytest.approx([192, 300])),
        4: (batch[1], pytest.approx([192, 300])),
        6: (hero, [100, 500]),
    }
    assert found[6][2] == [0, 0]


@rates
def test_a_shot_flies_for_exactly_its_lifetime(hz):
    pool = fm.Projectiles(world_with((101, -5, 4, 10)), 4)
    pool.fire((0, 0), [(100, 0)] * 4, seconds=[1, 0.123, 0, math.inf])
    assert play(pool, hz, 1) == {}
    assert pool.active.tolist() == [False, False, False, True]
    assert pool.positions[:, 0] == pytest.approx([100, 12.3, 0, 100])
    assert pool.fire([(0, 0)] * 2, (1, 1)).tolist() == [0, 1]


@pytest.mark.parametrize(("speed", "dt"), [(1e7, 2), (1e150, 1e300)])
def test_a_shot_ends_at_the_limit_on_coordinates(speed, dt):
    pool = fm.Projectiles(fm.World(), 1)
    pool.fire((0, 0), (0, 0))
    pool.velocities = speed, -speed / 2
    assert len(pool.update(dt).shots) == len(pool) == 0
    assert pool.positions[0] == pytest.approx([2**24, -(2**23)])


@rates
def test_a_shot_bounces_so_often_and_then_stops(hz):
    pool = fm.Projectiles(world_of(ROOM), 1, bounces=3)
    pool.fire((64, 20), (960, 96))
    [(_, point, normal)] = play(pool, hz, 0.5).values()
    assert (point, normal) == (pytest.approx([16, 53.6], abs=1e-3), [1, 0])
    assert pool.velocities.tolist() == [[-960, 96]]


@rates
@pytest.mark.parametrize("way", [(1, 1), (1, -1), (-1, 1), (-1, -1)])
@pytest.mark.parametrize("start", [(32, 0), (0, 32), (32, 32)], ids=["side", "end", "corner"])
def test_a_bounce_on_the_seam_of_two_tiles_is_off_their_face(hz, way, start):
    pool = fm.Projectiles(world_of(ROOM), 1, bounces=2)
    pool.fire(64 + np.multiply(start, way), np.multiply(way, 32 * hz))
    pool.update(1 / hz)
    assert pool.velocities[0].tolist() == (np.where(start, -32, 32) * way * hz).tolist()


@rates
def test_a_target_is_swept_through_a_bounce_and_ends_the_shot(hz):
    world = world_with((100, -500, 8, 1000))
    body = world.add_body((50, -300), 4, floating=True)
    pool = fm.Projectiles(world, 1, targets=body, bounces=5)
    pool.fire((0, 0), (200 * hz, 0))
    body.shift((0, 400))
    assert play(pool, hz, 1e-3)[0][0] == body


def test_a_shot_waits_after_eight_bounces_in_one_update():
    pool = fm.Projectiles(world_with((0, 0, 0, 900), (10, 0, 0, 900)), 1, bounces=100)
    pool.fire((5, 1), (1000, 1000))
    pool.update(1)
    assert pool.active[0]
    assert pool.positions[0] == pytest.approx([0, 76], abs=1e-3)


@rates
def test_no_bouncing_shot_escapes_or_ends_in_a_slope(hz):
    world = world_of("######## #v.....# #......# #../L..# #..##..# #......# #L.ab./# ########")
    pool = fm.Projectiles(world, 1000, bounces=10**6)
    pool.fire((40, 40), 2000 * ring(996))
    pool.fire((40, 40), [(900, 900), (900, -900), (0, 900), (900, 0)])
    speeds = np.hypot(*pool.velocities.T)
    assert play(pool, hz, 1) == {}
    assert (abs(pool.positions - 64) <= 48).all()
    assert np.hypot(*pool.velocities.T) == pytest.approx(speeds)


def test_a_shot_that_starts_in_a_wall_stops_there():
    world, crowd = world_of(ROOM), crowd_at((8, 8))
    pool = fm.Projectiles(world, 1, bounces=3, targets=crowd)
    pool.fire((8, 8), (100, 0))
    assert play(pool, 60, 0.1) == {0: (world.layers[0], [8, 8], [0, 0])}


def test_views_can_be_kept_and_written():
    pool = fm.Projectiles(fm.World(), 3)
    positions, velocities, active = pool.positions, pool.velocities, pool.active
    pool.fire([(0, 0)] * 3, (1, 0))
    velocities[0], active[1] = (0, 5), False
    pool.velocities += (0, 1)
    pool.update(0)
    pool.update(2)
    assert positions.tolist() == [[0, 12], [0, 0], [2, 2]]
    assert not positions.flags.writeable
    assert repr(pool) == "<Projectiles: 2 in flight, with room for 3>"
    assert pool.fire([], (1, 0)).tolist() == []


def test_a_warm_update_allocates_only_its_results():
    world = fm.World()
    targets = world.add_bodies(5000 * ring(2000), 8, solid=True)
    pool = fm.Projectiles(world, 2000, radius=1, targets=targets)
    pool.fire(4950 * ring(2000), ring(2000))
    for _ in range(2):
        pool.update(0.01)
    assert peak_bytes(lambda: pool.update(0.01)) < 2000  # bytes: less than one for each row


def gaps(points, centers, halves, radii):
    """The distances from points to rounded boxes; negative inside."""
    beyond = abs(points - centers) - halves
    return np.linalg.norm(beyond.clip(0), axis=-1) + beyond.max(axis=-1).clip(None, 0) - radii


@rates
@pytest.mark.parametrize("radius", [0, 3, 40])
def test_shots_agree_with_sampling(hz, radius):
    random, world = np.random.default_rng([hz, radius]), fm.World()
    sizes = random.integers(1, 40, (12, 2)) * np.array([[8]] + [[1]] * 11)
    boxes = world.add_bodies(random.uniform(200, 800, (12, 2)), sizes, floating=True)
    crowd = fm.Crowd(fm.Grid(np.ones((32, 32), bool), cell_size=32), 12, separation=False)
    ids = crowd.add(random.uniform(200, 800, (12, 2)), radius=random.uniform(1, 30, 12), speed=1)
    pool = fm.Projectiles(world, 100, radius=radius, targets=[boxes, crowd])
    starts, moves = random.uniform(200, 800, (100, 2)), random.normal(0, 9000 / hz, (100, 2))
    moves[:10, 0] = moves[5:15, 1] = 0
    pool.fire(starts, moves * hz)
    before = np.vstack([boxes.positions, crowd.positions])
    boxes.velocities = random.normal(0, 3000, (12, 2))
    boxes.move_and_slide(1 / hz)
    crowd.push(ids, random.normal(0, 2000 / hz, (12, 2)))
    travel = np.vstack([boxes.positions, crowd.positions]) - before
    shapes = np.vstack([sizes / 2, np.zeros((12, 2))]), np.append(np.zeros(12), crowd.radii)

    hits = pool.update(1 / hz)
    rows = np.where(hits.rows_in(boxes) >= 0, hits.rows_in(boxes), 12 + hits.rows_in(crowd))
    assert len(rows) > 5
    for shot, (start, move) in enumerate(zip(starts, moves, strict=True)):
        times = np.linspace(0, 1, 100)[:, None, None]
        if move.any():
            times = times * (end := (pool.positions[shot] - start) @ move / (move @ move))
        elif shot in hits.shots:
            continue  # where it stands does not say when it was hit
        sampled = gaps(start + times * move, before + times * travel, *shapes) - radius
        if shot not in hits.shots:
            assert sampled.min() > -1e-6
            assert times.max() == pytest.approx(1)
            continue
        [index] = np.flatnonzero(hits.shots == shot)
        row, point, normal = rows[index], hits.points[index], hits.normals[index]
        assert sampled[-1, row] < 1e-6
        assert end == 0 or sampled.min() > -1e-6
        if normal.any():
            assert gaps(point, before + end * travel, *shapes)[row] == pytest.approx(0, abs=1e-6)
            outside = gaps(point + normal, before + end * travel, *shapes)[row]
            assert outside == pytest.approx(1)


def test_shots_may_be_fired_from_views_of_their_own_pool():
    pool = fm.Projectiles(fm.World(), 2)
    pool.fire([(1, 2), (3, 4)], [(5, 6), (7, 8)])
    pool.active = False
    pool.fire(pool.velocities, pool.positions)
    assert pool.positions.tolist() == [[5, 6], [7, 8]]
    assert pool.velocities.tolist() == [[1, 2], [3, 4]]
