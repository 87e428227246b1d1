"""A group walks to one goal, gathers round it and comes to rest."""

import math

import numpy as np
import pytest

import fastmove as fm
from tests.crowd.scenes import (
    DT,
    SCENES,
    SPEED,
    arrive,
    block,
    check_at_rest,
    city,
    in_walls,
    plan,
    play,
    room,
    scattered_walls,
    sent,
    worst_overlaps,
)


@pytest.mark.parametrize("name", SCENES)
@pytest.mark.parametrize("jitter", [0, 1])
def test_scenes(name, jitter):
    scene, random = SCENES[name](), np.random.default_rng(jitter)
    scene.parties = [
        (starts + bool(jitter) * random.uniform(-0.05, 0.05, np.shape(starts)), goal)
        for starts, goal in scene.parties
    ]
    crowd = scene.crowd()
    for step in scene.steps(crowd, scene.time * scene.free_walk()):
        if not (scene.new_wall and 120 <= step < 175):  # the buried are not pushed apart
            assert worst_overlaps(crowd).max() <= scene.overlap
            assert not in_walls(crowd).any()
    assert crowd.arrived.all()
    assert not crowd.stuck.any()
    check_at_rest(crowd)
    for starts, goal in scene.parties:
        assert len(crowd.near(goal, 14)) == len(starts)


def test_the_city(public_data):
    scene = city(fm.load_movingai(public_data / "movingai" / "Berlin_0_256.map"), count=3000)
    crowd, overlaps = scene.crowd(), []
    for step in scene.steps(crowd, scene.time * scene.free_walk()):
        if step % 120 == 0:
            overlaps.append(worst_overlaps(crowd))
            assert not in_walls(crowd).any()
    assert crowd.arrived.all()
    assert np.mean(np.greater(overlaps, scene.overlap)) < 0.01
    assert np.max(overlaps) < 0.65  # a wedged agent may overlap by half, but nobody stacks
    check_at_rest(crowd, within=5)


def test_a_gathering_ends_though_the_floor_past_a_door_stays_empty():
    crowd = sent(room(100, 10, (60, 1, 1, 9)), block(1, 0, 30, 10), (58, 5))
    play(crowd, 45)
    assert len(crowd.near((58, 5), 20)) == crowd.arrived.sum() == 300
    check_at_rest(crowd)


def test_a_gathering_closes_up():
    crowd = sent(room(30, 30), block(2, 5, 10, 10), (20, 15))
    play(crowd, 15)
    crowd.remove(crowd.near((20, 15), 3))
    play(crowd, 3)
    assert len(crowd.near((20, 15), 1)) > 0
    assert crowd.arrived[crowd.active].all()


def test_a_wide_agent_takes_only_the_gap_that_it_fits():
    grid = room(40, 30, (20, 0, 1, 5), (20, 6, 1, 18), (20, 27, 1, 3))
    crowd = sent(grid, [(5, 5), (10, 5), (5, 15)], (32.5, 5.5), radius=[0.4, 1.4, 1.6])
    lowest = np.zeros(3)
    for _ in range(1200):
        crowd.update(DT)
        lowest = np.maximum(lowest, crowd.positions[:3, 1])
        assert not in_walls(crowd).any()
    assert lowest[0] < 9 < 24 < lowest[1]
    assert (crowd.arrived[:3].tolist(), crowd.stuck[:3].tolist()) == ([1, 1, 0], [0, 0, 1])
    assert crowd.remaining[2] == math.inf
    grid.set_walkable((20, 23), True)
    play(crowd, 15)
    assert crowd.arrived[:3].all()


@pytest.mark.parametrize("seed", range(6))
def test_mixed_sizes_cross_a_cluttered_map(seed):
    random = np.random.default_rng(seed)
    walls = [(x, y, *random.integers(1, 4, 2)) for x in (24, 33, 42) for y in range(2, 40, 8)]
    radii = random.choice([0.2, 0.4, 0.4, 0.7, 1.2], 48)
    crowd = sent(room(70, 40, *walls), block(1, 3, 6, 8) * 2.5, (60, 20), radii)
    for _ in range(45 * 6):
        play(crowd, 1 / 6)
        assert worst_overlaps(crowd).max() < 0.25
        assert not in_walls(crowd).any()
    assert crowd.arrived[:48].all()
    check_at_rest(crowd)


def test_each_goes_to_its_nearest_goal_round_dear_ground():
    grid = fm.Grid(np.ones((20, 40), dtype=bool), cell_size=(16, 12), origin=(-100, 50))
    grid.set_cost(grid.cells_in((0, 50, 64, 200)), 50)
    crowd = fm.Crowd(grid, 2, separation=False)
    goals = np.array([(-90, 60), (530, 60)])
    crowd.send_to_any(crowd.add([(100, 60), (450, 200)], radius=5, speed=200), goals)
    lowest = 0
    while not crowd.arrived.all():
        crowd.update(0.05)
        lowest = max(lowest, crowd.positions[0, 1])
    assert np.linalg.norm(crowd.positions[:, None] - goals, axis=2).min(axis=1).max() <= 5
    assert lowest > 250 or crowd.positions[0, 0] > 500


def test_a_clear_way_is_walked_straight():
    crowd = sent(room(60, 40), [(3, 3)], (53, 23))
    play(crowd, 6)
    assert crowd.positions[0, 1] - 3 == pytest.approx(0.4 * (crowd.positions[0, 0] - 3))


@pytest.mark.parametrize("seed", range(24))
def test_early_arrivals_do_not_plug_a_gap_near_the_goal(seed, dt):
    random = np.random.default_rng(seed)
    grid, cells = scattered_walls(random, 30, 0.3)
    *starts, goal = random.permutation(cells)[:61]
    arrive(sent(grid, starts, goal, radius=0.45), 120, dt)


@pytest.mark.parametrize("count", [50, 51, 5000])
def test_a_goal_in_plain_view_is_headed_straight_for(count, dt):
    reach = max(count / 6, 20)  # which leaves a cell for each
    angles = np.linspace(0, math.tau, count, endpoint=False)
    spokes = np.column_stack([np.cos(angles), np.sin(angles)])
    middle = int(reach) + 3
    crowd = sent(room(2 * middle, 2 * middle), middle + reach * spokes, (middle, middle))
    plan(crowd, dt)
    play(crowd, 0.6, dt)
    inward = -(crowd.velocities[:count] * spokes).sum(axis=1)
    assert inward.min() > SPEED * math.cos(math.radians(2))


def test_agents_on_one_spot_spread_out():
    crowd = fm.Crowd(room(32, 32), 50)
    crowd.add([(16.5, 16.5)] * 50, radius=0.4, speed=4)
    check_at_rest(crowd)


@pytest.mark.parametrize("goal", [None, (35, 20)])
def test_agents_spawned_on_one_point_are_not_flung_out(goal, dt):
    crowd = fm.Crowd(room(40, 40), 600)
    for _ in range(60):
        ids = crowd.add([(20, 20)] * 10, radius=0.4, speed=SPEED)
        if goal:
            crowd.send(ids, goal)
        before = crowd.positions.copy()
        crowd.update(dt)
        assert np.linalg.norm(crowd.positions - before, axis=1).max() <= 3.0001 * SPEED * dt
    play(crowd, 8, dt)
    assert len(crowd.near((20, 20), 2)) < 40


def test_a_heap_of_mixed_sizes_spreads_out():
    crowd = fm.Crowd(room(80, 80), 500)
    radii = np.random.default_rng(0).choice([0.1, 0.4, 1.2], 500, p=[0.5, 0.45, 0.05])
    crowd.add([(40, 40)] * 500, radius=radii, speed=SPEED)
    play(crowd, 15)
    assert worst_overlaps(crowd).max() < 0.1


@pytest.mark.parametrize("count", [1, 6, 20])
@pytest.mark.parametrize("radius", [0.4, 1.4])
def test_agents_sent_to_a_held_one_gather_round_it(count, radius, dt):
    crowd = fm.Crowd(room(40, 20), count + 1)
    ids = crowd.add(block(2, 2, 4, 5)[:count], radius=0.4, speed=SPEED)
    guard = crowd.add((20, 10), radius=radius, speed=1)
    crowd.hold(guard)
    crowd.send_each(ids, crowd.positions[guard])
    play(crowd, 30, dt)
    assert crowd.arrived[ids].all()
    assert not crowd.velocities.any()


def test_a_goal_is_taken_up_when_its_wall_goes(dt):
    crowd = sent(room(40, 20, (28, 8, 5, 5)), [(2.5, 5.5)], (30.5, 10.5))
    arrive(crowd, 20, dt)
    crowd.grid.set_walkable(crowd.grid.cells_in((28, 8, 5, 5)), True)
    play(crowd, 3, dt)
    assert crowd.near((30.5, 10.5), 0.4).tolist() == [0]


@pytest.mark.parametrize("stride", [0.2, 1, 30])
def test_a_push_stops_at_a_held_line(stride, dt):
    crowd = fm.Crowd(room(40, 20), 21)
    crowd.hold(crowd.add(block(20, 0, 1, 20), radius=0.5, speed=1, team=1))
    pushed = crowd.add((19.4, 10.2), radius=0.4, speed=SPEED)
    for _ in range(30):
        crowd.push(pushed, (stride, 0))
        crowd.update(dt)
    assert crowd.positions[20, 0] < 20
