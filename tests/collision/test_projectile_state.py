"""A pool refuses bad input unchanged, and comes back whole from saves and snapshots."""

import copy
import math
import pickle

import numpy as np
import pytest

import fastmove as fm
from fastmove._base import state
from tests.collision.scenes import duplicates, world_of
from tests.collision.test_projectiles import ROOM, crowd_at, ring

STRANGER = fm.World().add_body((0, 0), 4)


def battle():
    world, crowd = world_of(ROOM, 64), crowd_at((100, 100), (300, 100))
    batch, hero = world.add_bodies([(100, 300), (400, 400)], 30), world.add_body((256, 256), 20)
    wave = fm.Formation(2, 2, origin=(300, 300))
    pool = fm.Projectiles(world, 64, radius=2, targets=[crowd, batch, hero, wave], bounces=2)
    pool.fire(hero.position, 900 * ring(60), seconds=np.linspace(0.1, 1, 60), ignore=hero)
    crowd.send([0, 1], (400, 200))
    batch.velocities = 300, -100
    return pool


def move_targets(pool):
    crowd, batch, _, wave = pool.targets
    crowd.update(0.05)
    wave.update(0.05)
    if not batch.removed:
        batch.move_and_slide(0.05)


def history(pool, steps=12):
    found = []
    for _ in range(steps):
        hits = pool.update(0.05)
        arrays = *hits, *map(hits.rows_in, pool.targets), pool.positions, pool.active
        found.append([array.tolist() for array in arrays])
        move_targets(pool)
    return found


@duplicates
@pytest.mark.parametrize("removed", [False, True])
def test_a_copy_plays_on_as_the_original_does(duplicate, removed):
    pool = battle()
    history(pool, 3)
    if removed:
        pool.targets[0].remove(1)
        pool.targets[1].remove()
        pool.targets[2].remove()
    twin = duplicate(pool)
    assert twin.world is not pool.world
    assert history(twin) == history(pool)


def test_hits_are_true_only_if_something_was_hit():
    pool = battle()
    assert not pool.update(0)
    assert pool.update(1)


def test_a_shallow_copy_shares_only_the_world_and_targets():
    pool = battle()
    twin = copy.copy(pool)
    twin.update(5)
    assert (twin.world, twin.targets, len(twin), len(pool)) == (pool.world, pool.targets, 0, 60)


@duplicates
@pytest.mark.parametrize("root", range(3))
def test_cycles_are_saved_from_any_root(duplicate, root):
    pool = battle()
    parts = pool, pool.world, pool.targets[0]
    hits = pool.update(0.2)
    for part in parts:
        part.pool, part.hits = pool, hits
    twin = duplicate(parts[root]).pool
    assert twin.world.pool is twin.targets[0].pool is twin
    assert twin.hits.rows_in(twin.targets[3]).tolist() == hits.rows_in(pool.targets[3]).tolist()
    assert history(twin) == history(pool)


def test_a_snapshot_takes_the_targets_and_brings_removed_ones_back():
    pool = battle()
    history(pool, 3)
    moment, positions = fm.snapshot(pool), pool.positions
    expected = history(pool)
    pool.targets[1].remove()
    pool.targets[2].remove()
    pool.active = False
    pool.fire((256, 256), (0, 0))
    assert len(pool.update(0.05).shots) == 0
    late = fm.Projectiles(pool.world, 1, targets=pool.targets[2])
    moment.restore()
    assert history(pool) == expected
    assert positions.tolist() == expected[-1][-2]
    late.fire((256, 256), (0, 0))
    assert len(late.update(0.05).shots) == 1


def test_a_new_body_in_a_removed_targets_row_is_not_hit():
    world = fm.World()
    pool = fm.Projectiles(world, 1, targets=world.add_body((0, 0), 8))
    pool.targets[0].remove()
    world.add_body((0, 0), 8)
    pool.fire((0, 0), (0, 0))
    assert len(pool.update(1).shots) == 0


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"world": None}, TypeError, "world must be a World"),
        ({"capacity": 0}, ValueError, "capacity must be from 1"),
        ({"radius": -1}, ValueError, "radius must be from 0"),
        ({"bounces": 0.5}, TypeError, "bounces must be a whole number"),
        ({"collision_mask": -1}, ValueError, "collision_mask must be from 0"),
        ({"targets": None}, TypeError, "targets must be a Body, Bodies, a Crowd or a Formation"),
        ({"targets": [fm.Crowd]}, TypeError, "targets must be a Body"),
        ({"targets": [STRANGER]}, ValueError, "must belong to this world"),
    ],
)
def test_bad_options(options, error, text):
    with pytest.raises(error, match=text):
        fm.Projectiles(**{"world": fm.World(), "capacity": 4} | options)


def firing(starts=(1, 1), velocities=(1, 1), **options):
    return lambda pool: pool.fire(starts, velocities, **options)


def ignoring(rows):
    return lambda pool: pool.fire((1, 1), (1, 1), ignore=(pool.targets[0], rows))


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (firing([(1, 1)] * 5), ValueError, "60 shots in flight has no room for 5 more"),
        (firing((1, math.nan)), ValueError, "the y of starts must be finite"),
        (firing(3), TypeError, "starts must be an .x, y. pair"),
        (firing((1, 2, 3)), ValueError, "starts must be rows"),
        (firing(velocities="up"), TypeError, "velocities must hold numbers"),
        (firing([(1, 1)] * 2, [(1, 1)] * 3), ValueError, "one for each of 2, not 3"),
        (firing(seconds=math.nan), ValueError, "seconds must be at least 0"),
        (firing(seconds=[1, 2]), ValueError, "seconds must be one number, or 1"),
        (firing(ignore=3), TypeError, "ignore must be a Body, a pair"),
        (firing(ignore=(3, 4)), TypeError, "the first of ignore must be"),
        (firing(ignore=STRANGER), ValueError, "must belong to this world"),
        (ignoring(4), IndexError, "below 4, not 4"),
        (ignoring([0, 1]), ValueError, "ignore must have one row"),
        (lambda pool: pool.update(-1), ValueError, "dt must be at least 0"),
        (lambda pool: setattr(pool, "active", 0.5), TypeError, "must hold booleans"),
        (lambda pool: setattr(pool, "velocities", [1, 2, 3]), ValueError, "have shape"),
    ],
)
def test_a_bad_call_changes_nothing(call, error, text):
    pool = battle()
    before = pool._fields()
    with pytest.raises(error, match=text):
        call(pool)
    assert pool._fields() == before


def test_a_bad_velocity_stops_the_whole_update_unless_its_row_is_free():
    pool = battle()
    move_targets(pool)
    pool.velocities[59] = math.inf
    before = pool._fields()
    with pytest.raises(ValueError, match="velocities must be finite.*row 59"):
        pool.update(0.1)
    assert pool._fields() == before
    pool.active[59] = False
    pickle.loads(pickle.dumps(pool)).update(0.1)


@pytest.mark.parametrize(
    ("part", "key", "change"),
    [
        ("shots", "positions", lambda array: array * math.nan),
        ("shots", "velocities", lambda array: array[:1]),
        ("shots", "seconds", lambda array: array - 5),
        ("shots", "bounces", lambda array: array - 5),
        ("shots", "ignored", lambda array: array / 2),
        ("seen", 0, lambda array: array + 1),
        ("seen", 0, lambda array: np.add(array, [-9, 9, 0, 0])),
        ("seen", 1, lambda array: array + math.inf),
        ("seen", 1, lambda array: array.ravel()),
        ("seen", 2, lambda array: array[1:]),
        ("seen", 3, lambda array: array / 2),
    ],
)
def test_a_damaged_save_is_refused(part, key, change):
    pool = battle()
    saved, before = pool.__getstate__(), pool._fields()
    saved[part][key] = state.packed(change(state.unpacked(saved[part][key])))
    with pytest.raises(ValueError, match="the saved Projectiles is damaged"):
        pool.__setstate__(saved)
    assert pool._fields() == before
