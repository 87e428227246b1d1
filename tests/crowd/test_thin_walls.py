"""Agents meet a step that is closed either way as a wall, and take no link."""

import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.crowd.scenes import DT, SPEED, arrive, block, check_at_rest, play, room, sent
from tests.paths.graph import Graph, directed, random_steps


def fence(grid, x, rows, **options):
    """Close the left side of these cells of a column."""
    grid.set_step([(x - 1, y) for y in rows], [(x, y) for y in rows], False, **options)
    return grid


def wall_gaps(crowd):
    """From each agent's centre to the closest thin wall."""
    sides, points = crowd.grid.closed_steps(), crowd.positions[crowd.active][:, None]
    closest = np.clip(points, sides.max(axis=1), sides.min(axis=1) + 1)
    return np.linalg.norm(closest - points, axis=2).min(axis=1)


def walk_clear(crowd, seconds, dt=DT):
    """Where each agent arrives. No disc may meet a thin wall, nor move far enough to skip it."""
    radii, arrivals = crowd.radii[crowd.active], crowd.positions.copy()
    for _ in range(round(seconds / dt)):
        before, walking = crowd.positions[crowd.active], ~crowd.arrived
        crowd.update(dt)
        arrivals[walking] = crowd.positions[walking]
        assert (wall_gaps(crowd) >= radii - 1e-3).all()
        assert (np.linalg.norm(crowd.positions[crowd.active] - before, axis=1) < 2 * radii).all()
        if crowd.arrived[crowd.active].all():
            return arrivals
    raise AssertionError(f"late: {crowd.positions[crowd.active & ~crowd.arrived].tolist()}")


@pytest.mark.parametrize("radius", [0.1, 0.4, 0.9])
def test_an_agent_walks_round_a_fence(radius, dt):
    crowd = sent(fence(room(12, 10), 6, range(7)), [(4.5, 1.5)], (7.5, 1.5), radius)
    walk_clear(crowd, 6, dt)
    assert crowd.positions[0] == pytest.approx((7.5, 1.5), abs=radius + 0.01)


def test_a_group_files_through_a_gate(dt):
    grid = fence(room(24, 12), 12, [*range(5), *range(7, 12)])
    crowd = sent(grid, block(3, 2, 5, 8), (19.5, 3.5))
    walk_clear(crowd, 25, dt)
    assert (crowd.positions[:40, 0] > 12).all()
    check_at_rest(crowd, 2, dt)


def test_a_large_agent_passes_by_the_gate_that_is_too_narrow():
    grid = fence(room(14, 14), 7, [0, 1, *range(3, 10)])
    crowd = sent(grid, [(3, 2.5)], (11, 2.5), 0.9)
    walk_clear(crowd, 10)
    assert crowd.positions[0, 0] > 10


@pytest.mark.parametrize("layout", [None, "box"])
def test_a_group_sent_beside_a_fence_gathers_on_that_side(layout):
    crowd = sent(fence(room(20, 16), 10, range(13)), block(3, 3, 3, 4), (10.5, 4.5), layout=layout)
    walk_clear(crowd, 25)
    assert (crowd.positions[:12, 0] > 10).all()


@pytest.mark.parametrize("seed", range(12))
def test_agents_find_their_own_goals_in_a_maze(random, seed):
    graph = Graph(12, 12, set(), diagonals=random.choice(["clear", "graze", "always", "never"]))
    graph.open = {cell for cell in graph.cells() if random.random() > 0.05}
    steps = random_steps(random, graph, 70)
    graph.closed = set(steps)
    grid = graph.grid()
    graph.closed, graph.diagonals = set(directed(steps, True)), "never"
    region = max((graph.distances(cell) for cell in random.sample(sorted(graph.open), 4)), key=len)
    starts, goals = np.reshape(random.sample(sorted(region), 8), (2, 4, 2)) + 0.5
    crowd = fm.Crowd(grid, 4)
    crowd.send_each(crowd.add(starts, radius=0.3, speed=SPEED), goals)
    assert np.linalg.norm(walk_clear(crowd, 30) - goals, axis=1).max() < 0.7


@pytest.mark.parametrize("side", [-1, 1])
def test_no_link_cliff_or_push_gets_a_crowd_past_a_fence(side, dt):
    grid = fence(room(16, 8), 8, range(8), both_ways=False)
    grid.set_link((6, 4), (9, 4))
    crowd = sent(grid, block(0, 0, 5, 8) * (side, 1) + (8 + side, 0), (8 - 3 * side, 4))
    for step in range(round(4 / dt)):
        if step % 20 == 19:
            crowd.push(np.arange(40), (-5 * side, 0.7))
        crowd.update(dt)
        assert ((crowd.positions[:40, 0] - 8) * side > 0).all()


def test_a_heap_spawned_against_thin_walls_stays_in_its_pen(dt):
    grid = fence(fence(room(9, 9), 3, range(3, 6)), 6, range(3, 6))
    for y in 3, 6:
        grid.set_step([(x, y - 1) for x in range(3, 6)], [(x, y) for x in range(3, 6)], False)
    crowd = sent(grid, [(3.001, 3.001), (5.999, 4)] * 10, (0.5, 0.5))
    for _ in range(round(3 / dt)):
        crowd.update(dt)
        assert (abs(crowd.positions[:20] - 4.5) < 1.5).all()


def test_a_fence_built_and_opened_on_the_way():
    grid = room(20, 8)
    crowd = sent(grid, block(1, 1, 2, 2), (17.5, 1.5))
    play(crowd, 0.5)
    fence(grid, 10, range(8))
    play(crowd, 4)
    assert (crowd.positions[:4, 0] < 10).all()
    grid.set_step([(9, 6), (9, 7)], [(10, 6), (10, 7)], True)
    twin = pickle.loads(pickle.dumps(crowd))
    for each in crowd, twin:
        play(each, 1)
        arrive(each, 10)
    assert (crowd.positions[:4, 0] > 15).all()
    assert (twin.positions[:4] == crowd.positions[:4]).all()
