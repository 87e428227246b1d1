"""Memory grows with agents and their ways, and not with goals times cells."""

import math
import pickle
import tracemalloc

import numpy as np
import pytest

import fastmove as fm
from tests.crowd.scenes import (
    DT,
    SPEED,
    arrive,
    block,
    play,
    room,
    scattered,
    sent,
)
from tests.memory import peak_bytes


def warmed_up(side, count):
    """Agents on a map with a long wall, whose scratch for searches and edits is allocated."""
    crowd = fm.Crowd(room(side, side, (side // 2, 8, 1, side - 16)), count)
    starts = scattered(np.random.default_rng(0), block(2, 2, 100, 100) * 2, count)
    ids = crowd.add(starts, radius=0.4, speed=SPEED)
    crowd.send(0, (side - 9, side / 2))
    crowd.update(DT)
    crowd.grid.set_walkable((side - 1, 0), False)
    crowd.update(DT)
    return crowd, ids, starts


@pytest.mark.parametrize("count", [100, 800])
def test_own_goals_take_memory_for_each_agent(count):
    crowd, ids, starts = warmed_up(512, count)

    def march():
        crowd.send_each(ids, np.add(starts, (290, 100)))
        play(crowd, 0.5)

    assert peak_bytes(march) < 100_000 + 1000 * count
    assert np.isfinite(crowd.remaining).all()
    assert len(pickle.dumps(crowd)) - len(pickle.dumps(crowd.grid)) < 5000 + 1000 * count


def test_short_walks_and_a_distant_edit_flood_nothing():
    crowd, ids, starts = warmed_up(1024, 100)

    def march():
        for agent, start in zip(ids, starts, strict=True):
            crowd.send(agent, np.add(start, (2, 0)))
        crowd.update(DT)
        crowd.grid.set_walkable((1000, 1000), False)
        arrive(crowd, 5)

    assert peak_bytes(march) < 2 * 1024**2  # an edit copies the walls, at a byte for each cell


def test_a_groups_field_covers_only_the_ground_that_it_needs():
    crowd = sent(room(1024, 1024, (30, 0, 1, 30)), block(10, 10, 10, 10), (45, 15))
    twin = sent(crowd.grid, block(10, 10, 10, 10), (45, 15))
    twin.update(DT)  # allocates the scratch that the grid keeps
    # Crowding takes 4 bytes for each cell of the map, and a field of all of it would take 16.
    assert peak_bytes(lambda: arrive(crowd, 40)) < 5 * 1024**2


def test_a_moving_goal_leaves_nothing_behind():
    crowd = sent(room(64, 64, (30, 10, 1, 44)), block(2, 2, 8, 5), (9, 9))

    def chase(laps):
        for angle in np.linspace(0, laps * math.tau, laps * 300):
            goal = 32 + 28 * math.cos(angle), 32 + 28 * math.sin(angle)
            crowd.send(range(30), goal)
            crowd.send_each(range(30, 40), np.add(goal, block(0, 0, 10, 1) / 5))
            crowd.update(DT)
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        early, late = chase(1), chase(4)
    finally:
        tracemalloc.stop()
    assert late - early < 100_000


def test_memory_does_not_grow_with_orders(random):
    crowd = sent(room(64, 64), block(2, 2, 5, 4), (9, 9))

    def command(times):
        for _ in range(times):
            goal = random.uniform(0, 64), random.uniform(0, 64)
            crowd.send(range(20), goal, layout=random.choice([None, "box"]))
            crowd.update(DT)
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    early, late = command(50), command(300)
    tracemalloc.stop()
    assert late - early < 100_000  # a field of the whole map is 65,000


def test_a_warm_step_among_bodies_and_links_allocates_nothing_for_each_agent():
    world, grids = fm.World(), [room(90, 60), room(90, 60)]
    grids[1].set_link((2, 2), (80, 50), 9)
    crowd = fm.Crowd(grids, 2000, world=world, links=True, costs_slow=True)
    kinds = np.arange(2000) % 2
    ids = crowd.add(block(2, 2, 50, 40), radius=0.4, speed=SPEED, kind=kinds, pushable=True)
    hero = world.add_body((1, 20), 1, solid=True, floating=True)
    crowd.send(ids[:8], (85, 50))
    crowd.knock_back(ids[8:], (0.1, 0), 9)

    def step():
        hero.velocity = SPEED, 0
        hero.move_and_slide(DT)
        crowd.update(DT)

    for _ in range(30):
        step()
    assert crowd.on_link.any()
    assert peak_bytes(step) < 2000  # bytes: less than one for each agent
