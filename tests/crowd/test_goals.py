"""Goals of an agent's own, goals that move, goals out of reach, and edits on the way."""

import math

import numpy as np
import pytest

import fastmove as fm
from tests.crowd.scenes import (
    DT,
    SPEED,
    arrive,
    block,
    check_at_rest,
    play,
    room,
    scattered,
    scattered_walls,
    sent,
)


def pawns(seed, count, **options):
    """Agents among scattered walls, and a goal for each."""
    random = np.random.default_rng(seed)
    grid, cells = scattered_walls(random, 48, 0.15)
    crowd = fm.Crowd(grid, count, **options)
    ids = crowd.add(random.permutation(cells)[:count], radius=0.4, speed=SPEED)
    return crowd, ids, random.permutation(cells)[:count]


@pytest.mark.parametrize("seed", range(3))
def test_each_reaches_its_own_goal_and_rests(seed, dt):
    crowd, ids, goals = pawns(seed, 100)
    crowd.send_each(ids[::-1], goals[::-1])
    arrive(crowd, 60, dt)
    check_at_rest(crowd, 3, dt)
    assert np.median(np.linalg.norm(crowd.positions - goals, axis=1)) <= 0.4
    assert np.linalg.norm(crowd.positions - goals, axis=1).max() < 3


def test_send_each_is_a_send_for_each():
    (together, ids, goals), (singly, _, _) = pawns(0, 30), pawns(0, 30)
    together.send_each(ids, goals)
    for agent, goal in zip(ids, goals, strict=True):
        singly.send(agent, goal)
    play(together, 5), play(singly, 5)
    assert (together.positions == singly.positions).all()


def test_one_goal_may_stand_for_all():
    crowd, ids, goals = pawns(0, 20)
    crowd.send_each(ids, goals[0])
    arrive(crowd, 40)
    assert len(crowd.near(goals[0], 6)) == 20


@pytest.mark.parametrize("seed", range(3))
def test_remaining_is_about_the_length_of_the_shortest_path(seed):
    crowd, ids, goals = pawns(seed, 50)
    ends = zip(crowd.positions.astype(int), goals.astype(int), strict=True)
    costs = np.array([crowd.grid.find_path(start, goal).cost for start, goal in ends])
    crowd.send_each(ids, goals)
    crowd.update(DT)
    assert (crowd.remaining < costs + 1).all()
    assert (crowd.remaining > 0.8 * costs - 1).all()


@pytest.mark.parametrize("order", ["send", "send_each", "box"])
def test_repeating_an_order_changes_nothing(order):
    (once, ids, goals), (often, _, _) = pawns(1, 30), pawns(1, 30)

    def command(crowd):
        if order == "send_each":
            crowd.send_each(ids, goals)
        else:
            crowd.send(ids, goals[0], **({"layout": "box", "facing": 0} if order == "box" else {}))

    command(once)
    for _ in range(100):
        command(often)
        play(once, 0.25), play(often, 0.25)
        assert (once.positions == often.positions).all()
        assert (once.arrived == often.arrived).all()


@pytest.mark.parametrize("count", [1, 30])
def test_dear_ground_is_walked_round(count, dt):
    grid = room(40, 30)
    grid.set_cost(grid.cells_in((15, 0, 10, 22)), 30)
    crowd = sent(grid, block(2, 2, 5, 6)[:count], (35, 4))
    for _ in range(100):
        play(crowd, 0.25, dt)
        assert len(crowd.inside((17, 0, 6, 20))) == 0
    assert crowd.arrived[:count].all()


@pytest.mark.parametrize("count", [1, 5, 60])
@pytest.mark.parametrize("order", ["send", "send_each"])
def test_a_goal_that_moves_in_every_frame_is_followed_round_walls(count, order, dt):
    grid = room(60, 40, (20, 0, 1, 30), (40, 10, 1, 30))
    crowd = fm.Crowd(grid, count)
    ids = crowd.add(block(2, 2, 6, 10)[:count], radius=0.4, speed=SPEED)
    route = grid.find_route((12, 20), (52, 32), box=(2, 2)).points
    lengths = np.r_[0, np.linalg.norm(np.diff(route, axis=0), axis=1).cumsum()]
    for travelled in np.arange(0, lengths[-1], 2 * dt):
        target = [np.interp(travelled, lengths, axis) for axis in route.T]
        getattr(crowd, order)(ids, target)
        crowd.update(dt)
    assert len(crowd.near(target, 3)) > 0
    assert len(crowd.near(target, 14)) == count
    arrive(crowd, 10, dt)
    check_at_rest(crowd, 3, dt)


@pytest.mark.parametrize("count", [1, 20])
def test_a_goal_that_steps_over_a_wall_is_reached_by_the_long_way(count, dt):
    crowd = sent(room(30, 30, (15, 0, 1, 26)), block(2, 2, 4, 5)[:count], (14.5, 4.5))
    arrive(crowd, 10, dt)
    crowd.send(range(count), (16.4, 4.5))
    play(crowd, 1, dt)
    arrive(crowd, 30, dt)
    assert crowd.positions[:count, 0].min() > 16


def test_a_goal_on_a_wall_means_the_closest_point_that_fits():
    crowd = sent(room(20, 9, (10, 0, 10, 9)), [(2, 4.5)], (12, 4.5))
    play(crowd, 3)
    assert crowd.arrived[0]
    assert crowd.positions[0] == pytest.approx((9.6, 4.5), abs=0.01)


def sealed_base():
    grid = room(40, 30, (20, 10, 10, 10))
    grid.set_walkable(grid.cells_in((21, 11, 8, 8)), True)
    return grid


@pytest.mark.parametrize(
    ("goal", "closest"), [((27.5, 15.5), (30.5, 15.5)), ((24.5, 12.5), (24.5, 9.5))]
)
def test_a_goal_in_a_sealed_base_is_approached_until_it_opens(goal, closest, dt):
    crowd = sent(sealed_base(), [(3, 15)], goal)
    crowd.update(dt)
    assert (crowd.stuck[0], crowd.remaining[0]) == (True, math.inf)
    check_at_rest(crowd, 12, dt)
    assert math.dist(crowd.positions[0], closest) < 0.6
    assert (crowd.stuck[0], crowd.arrived[0], crowd.remaining[0]) == (True, False, math.inf)
    crowd.grid.set_walkable((20, 15), True)
    arrive(crowd, 15, dt)
    assert not crowd.stuck[0]


def test_a_goal_on_the_inner_side_of_a_sealed_base_s_wall_leaves_an_agent_stuck():
    grid = room(40, 30, (20, 10, 10, 10))
    grid.set_walkable(grid.cells_in((22, 12, 6, 6)), True)
    crowd = sent(grid, [(3, 15)], (21.5, 15.5))
    play(crowd, 8)
    assert math.dist(crowd.positions[0], (19.5, 15.5)) < 0.6
    assert (crowd.stuck[0], crowd.arrived[0]) == (True, False)


@pytest.mark.parametrize("goal", [(29.2, 15.5), (29.5, 15.5), (29.8, 15.5)])
def test_a_goal_on_the_far_wall_of_a_sealed_base_is_approached(goal, dt):
    crowd = sent(sealed_base(), [(3, 15)], goal)
    check_at_rest(crowd, 12, dt)
    assert math.dist(crowd.positions[0], (30.5, 15.5)) < 0.6
    assert crowd.arrived[0] != crowd.stuck[0]


def test_a_group_with_no_way_gathers_at_the_closest_point_and_rests(dt):
    crowd = sent(sealed_base(), block(2, 10, 5, 8), (27.5, 15.5))
    check_at_rest(crowd, 30, dt)
    assert len(crowd.near((30.5, 15.5), 8)) == crowd.stuck.sum() == 40
    assert not crowd.arrived.any()


def test_a_wide_agent_stops_at_the_mouth_of_a_narrow_corridor(dt):
    crowd = sent(room(40, 21, (20, 0, 20, 10), (20, 11, 20, 10)), [(3, 3)], (35.5, 10.5), 0.9)
    check_at_rest(crowd, 10, dt)
    assert math.dist(crowd.positions[0], (19, 10.5)) < 1.2
    assert (crowd.stuck[0], crowd.arrived[0]) == (True, False)


@pytest.mark.parametrize("seed", range(3))
def test_own_goals_are_reached_through_gates_that_open_and_shut(seed, dt):
    random, grid = np.random.default_rng(seed), room(50, 40, (25, 0, 1, 40))
    crowd = fm.Crowd(grid, 80)
    ids = crowd.add(scattered(random, block(1, 1, 20, 38), 80), radius=0.4, speed=SPEED)
    crowd.send_each(ids, scattered(random, block(30, 1, 18, 38), 80))
    for top in random.integers(0, 37, 6):
        grid.set_walkable(grid.cells_in((25, 0, 1, 40)), False)
        grid.set_walkable(grid.cells_in((25, top, 1, 3)), True)
        play(crowd, 1.5, dt)
    arrive(crowd, 60, dt)
    assert crowd.positions[:, 0].min() > 26


def test_an_edit_off_an_agents_way_does_not_change_its_walk():
    quiet, edited = (sent(room(60, 40, (30, 0, 1, 12)), [(3, 3)], (55, 3)) for _ in range(2))
    for x in range(40):
        edited.grid.set_walkable((x, 38), False)
        play(quiet, 0.25), play(edited, 0.25)
        assert (quiet.positions == edited.positions).all()


def test_a_goal_on_a_wall_that_is_sealed_in_is_out_of_reach():
    grid = sealed_base()
    grid.set_walkable((22, 15), False)
    crowd = sent(grid, [(3, 15)], (22.5, 15.5))
    play(crowd, 8)
    assert (crowd.stuck[0], crowd.arrived[0]) == (True, False)
