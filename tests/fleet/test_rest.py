"""Agents that can get no closer come to rest, however their orders were given."""

import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.fleet.scenes import arrives, drawn, history, sent

seeds = pytest.mark.parametrize("seed", range(3))
DOOR = "a..#..A b.....B c..#..C"


def is_at_rest(fleet, blocked, turns=300):
    """Whether nobody moves in 70 turns that follow so many. That spans two checks for barriers."""
    for _ in range(turns):
        fleet.step(blocked=blocked)
    cells = fleet.cells.copy()
    for _ in range(70):
        fleet.step(blocked=blocked)
        if not np.array_equal(fleet.cells, cells):
            return False
    return True


@pytest.mark.parametrize("goals", [[(4, 4)], [(4, 4), (8, 8)]])
def test_an_equal_field_repeats_the_order(goals):
    grid = fm.Grid(np.ones((9, 9), bool))
    once, anew = fm.Fleet(grid, 27), fm.Fleet(grid, 27)
    for fleet in once, anew:
        fleet.send(fleet.add(grid.cells_in((0, 0, 3, 9))), grid.flow_field(goals))
    for _ in range(60):
        anew.send(anew.active, grid.flow_field(goals))
        for fleet in once, anew:
            fleet.step(blocked=goals)
        assert np.array_equal(anew.cells, once.cells)


@pytest.mark.parametrize("change", [{"values": [9, 0]}, {"blocked": (1, 0)}])
def test_a_field_with_other_arguments_is_a_new_order(change):
    fleet, *_ = drawn("..a...")
    ends = [(0, 0), (5, 0)]
    fleet.send(0, fleet.grid.flow_field(ends))
    fleet.send(0, fleet.grid.flow_field(ends, **change))
    assert history(fleet, 3)[-1] == [[5, 0]]


@pytest.mark.parametrize("kind", ["one goal", "two goals", "cell"])
def test_equal_fields_and_their_goal_cell_make_companions(kind):
    fleet, starts, _ = drawn("abcd..#.")
    goals = [(0, 0), (7, 0)] if kind == "two goals" else (0, 0)
    for agent in range(4):
        fleet.send(agent, goals if kind == "cell" and agent % 2 else fleet.grid.flow_field(goals))
    for each in fleet, pickle.loads(pickle.dumps(fleet)):
        assert np.array_equal(history(each, 40), [starts] * 40)


@seeds
def test_companions_on_a_field_and_a_table_do_not_block_each_other_head_on(seed):
    """From the top of a ring, the way to the left has fewer moves but is the longer."""
    walkable = np.zeros((13, 20), bool)
    walkable[[0, -1], 6:] = walkable[:, -1] = True
    walkable[range(13), abs(np.arange(13) - 6)] = True
    grid, goal = fm.Grid(walkable, diagonals="always"), (12, 12)
    for x in range(6, 16):
        fleet = sent(grid, [(x, 0), (x + 1, 0)], [goal, goal], seed=seed)
        fleet.send(0, grid.flow_field(goal))
        assert all(y > 6 for _, y in history(fleet, 30)[-1])


@seeds
@pytest.mark.parametrize("by_field", [False, True])
@pytest.mark.parametrize("is_held", [False, True])
def test_agents_rest_at_a_shut_door_and_go_on_when_it_opens(is_held, by_field, seed):
    door, (drawing, starts, goals) = (3, 1), drawn(DOOR)
    fleet = sent(drawing.grid, starts, goals, spare=1, seed=seed)
    if by_field:
        for agent, goal in enumerate(goals):
            fleet.send(agent, fleet.grid.flow_field(goal))
    if is_held:
        fleet.hold(fleet.add(door))
    assert is_at_rest(fleet, [] if is_held else [door])
    if is_held:
        fleet.remove(3)
    assert arrives(fleet, [0, 1, 2], 12)


@seeds
@pytest.mark.parametrize("art", ["ABa.b.. #####..", ".ABa..b ##.##..", "A.B.b.a #######"])
def test_one_that_waits_for_a_blocked_cell_leaves_another_its_goal(art, seed):
    fleet, _, goals = drawn(art, seed=seed)
    assert is_at_rest(fleet, [(goals[1][0] - 1, 0)])
    assert fleet.arrived[1]


@pytest.mark.parametrize("seed", range(20))
def test_agents_with_their_own_goals_rest_behind_a_blocked_wall(seed):
    random, grid = np.random.default_rng(seed), fm.Grid(np.ones((5, 9), bool), diagonals="never")
    starts = random.permutation(grid.cells_in((0, 0, 4, 5)))[:10]
    goals = random.permutation(grid.cells_in((0, 0, 9, 5)))[:10]
    fleet = sent(grid, starts, goals, seed=seed)
    assert is_at_rest(fleet, grid.cells_in((4, 0, 1, 5)))
    assert np.array_equal(fleet.arrived, goals[:, 0] < 4)


def test_barriers_are_saved_and_checked():
    fleet, *_ = drawn(DOOR)
    assert is_at_rest(fleet, [(3, 1)])
    assert is_at_rest(pickle.loads(pickle.dumps(fleet)), [(3, 1)], turns=0)
    fleet._store.arrays["barriers"][0] = 1000
    with pytest.raises(ValueError, match="a barrier is off its grid"):
        pickle.loads(pickle.dumps(fleet))


def test_too_many_goals_for_one_id():
    with pytest.raises(ValueError, match="2 cells for 1 id:"):
        drawn("a..")[0].send(0, [(1, 0), (2, 0)])
