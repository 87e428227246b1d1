"""Rows of the body table are reused, and old handles and views never notice."""

import gc
import pickle
import random
import tracemalloc

import numpy as np
import pytest

import fastmove as fm


def new_world():
    return fm.World(fm.TileLayer([[0] * 8, [0] * 8, [1] * 8], 16, {1: fm.SOLID}), bounded=True)


def facts(body):
    contacts = [contact[1:] for contact in body.contacts]
    return body.rect, body.velocity, body.previous_position, body.on_floor, body.floating, contacts


def test_a_removed_body_stays_removed_when_its_row_is_reused():
    world = new_world()
    old = world.add_body((8, 8), 4, floating=True)
    old.vy = 900
    old.move_and_slide(1)
    names = {old: "old"}
    old.remove()
    new = world.add_body((40, 8), 6)
    assert (old.removed, new.removed, names[old]) == (True, False, "old")
    assert old != new
    for use in old.remove, old.drop_through, lambda: old.resize(2), lambda: setattr(old, "vx", 1):
        with pytest.raises(ValueError, match="removed"):
            use()
    assert facts(new) == facts(new_world().add_body((40, 8), 6))
    assert [body.removed for body in pickle.loads(pickle.dumps((old, new)))] == [True, False]


def test_views_of_a_removed_batch_reach_no_other_body():
    world = new_world()
    old = world.add_bodies([(8, 8)] * 3, 4)
    positions, velocities, first = old.positions, old.velocities, old[0]
    old.remove()
    new, single = world.add_bodies([(40, 8)] * 3, 4), world.add_body((60, 8), 4)
    velocities[:] = 99
    assert positions.tolist() == [[8, 8]] * 3
    assert (new.velocities.any(), single.velocity, first.removed) == (False, (0, 0), True)


def test_views_stay_in_place_as_the_table_grows():
    world = new_world()
    bodies = world.add_bodies([(8, 8)] * 3000, 4)
    positions = bodies.positions
    for _ in range(3000):
        world.add_body((8, 8), 4)
    bodies.move_and_slide(1, gravity=1)
    assert positions.flags.c_contiguous
    assert np.array_equal(positions, [(8, 9)] * 3000)


def test_memory_does_not_grow_with_churn():
    world = new_world()

    def churn():
        for _ in range(1000):
            body, batch = world.add_body((8, 8), 4), world.add_bodies([(8, 8)] * 5, 4)
            body.vy = 900
            body.move_and_slide(1)
            world.layers[0].set_tile((7, 0), 0)  # which records the contact
            body.remove()
            batch.remove()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        first, second = churn(), churn()
    finally:
        tracemalloc.stop()
    assert second - first < 4000


def test_bodies_that_share_a_table_move_as_each_would_alone():
    def enter(world, x):
        return world.add_body((x, 8), 4)

    rng, world, pairs = random.Random(1), new_world(), []
    for step in range(400):
        x = rng.uniform(4, 120)
        pairs.append((enter(world, x), enter(new_world(), x)))
        if rng.random() < 0.8:
            pairs.pop(rng.randrange(len(pairs)))[0].remove()
        for pair in pairs:
            velocity = rng.uniform(-300, 300), rng.uniform(-100, 300)
            for body in pair:
                body.velocity = velocity
                body.move_and_slide(0.1)
        world.layers[0].set_tile((7, 0), 0)
        if step % 100 == 99:
            world, pairs = pickle.loads(pickle.dumps((world, pairs)))
        assert [facts(shared) for shared, _ in pairs] == [facts(alone) for _, alone in pairs]
    assert len(pairs) > 50


def test_a_platform_carries_bodies_in_every_chunk():
    world = fm.World()
    lift = world.add_platform((0, 0, 100, 4))
    gone = world.add_bodies([(50, -2)], 4)
    riders = [*(world.add_body((50, -2), 4) for _ in range(40)), *world.add_bodies([(50, -2)], 4)]
    gone.remove()
    lift.move((0, -5))
    assert {rider.feet for rider in riders} == {(50, -5)}
