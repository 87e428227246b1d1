"""Agents that share a goal let out the one who is leaving it, and each gets its turn."""

import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.fleet.scenes import arrives, deliveries, drawn, history, play

seeds = pytest.mark.parametrize("seed", range(3))


@seeds
@pytest.mark.parametrize(
    ("art", "turns"),
    [("ooo... aoo..A ooo...", 15), ("####o...... aooooo....A ####o......", 11)],
    ids=["by a wall", "in a dead end"],
)
def test_a_queue_lets_out_the_one_on_its_station(art, turns, seed):
    marks = np.array([list(row) for row in art.split()]).T
    [station], [goal], queue = (np.argwhere(marks == mark) for mark in "aAo")
    fleet = fm.Fleet(fm.Grid(marks.T != "#", diagonals="never"), 1 + len(queue), seed=seed)
    fleet.send(fleet.add([station, *queue]), station)
    play(fleet)
    fleet.send(0, goal)
    assert arrives(fleet, [0], turns)


def test_a_station_in_an_open_room_serves_everyone():
    tasks = deliveries(np.ones((20, 20), bool), 60, 2000, station=(0, 10))
    assert tasks.sum() >= 3500
    assert tasks.sum(axis=0).min() >= 20


@seeds
@pytest.mark.parametrize("depth", [1, 4])
def test_nobody_starves_at_a_station_in_a_dead_end(depth, seed):
    walkable = np.ones((12, 12 + depth), bool)
    walkable[:, :depth], walkable[6] = False, True
    tasks = deliveries(walkable, 30, 4000, station=(0, 6), seed=seed)
    assert tasks.reshape(2, 2000, 30).sum(axis=1).min() >= 2  # so each reaches the station


@seeds
@pytest.mark.parametrize("by_field", [False, True])
@pytest.mark.parametrize("is_blocked", [False, True])
@pytest.mark.parametrize("diagonals", ["never", "clear"])
def test_a_crowd_comes_to_rest_round_its_goal(diagonals, is_blocked, by_field, seed):
    grid, goal = fm.Grid(np.ones((21, 21), bool), diagonals=diagonals), (12, 9)
    fleet = fm.Fleet(grid, 42, seed=seed)
    ids = fleet.add(grid.cells_in((0, 0, 2, 21)))
    fleet.send(ids, grid.flow_field(goal) if by_field else goal)
    play(fleet, 200, blocked=[goal] * is_blocked)
    rest = fleet.cells.copy()
    assert (abs(rest - goal).sum(axis=1) == 1).sum() == 4
    for _ in range(20):
        fleet.step(blocked=[goal] * is_blocked)
        assert np.array_equal(fleet.cells, rest)


def restless_chasers(seed, held, by_field, **options):
    """A pack on its way to (8, 8), among some agents that are held."""
    random = np.random.default_rng(seed)
    grid = fm.Grid(np.ones((16, 16), bool), **options)
    cells = [cell for cell in random.permutation(grid.cells_in((0, 0, 16, 16))) if any(cell != 8)]
    fleet = fm.Fleet(grid, 50, seed=seed)
    ids = fleet.add(cells[:50])
    fleet.send(ids, grid.flow_field((8, 8)) if by_field else (8, 8))
    fleet.hold(ids[:held])
    return fleet


@pytest.mark.parametrize(
    ("seed", "held", "by_field", "diagonals"),
    [
        (4, 0, True, "clear"),
        (4, 0, True, "always"),
        (300, 8, True, "never"),
        (6, 8, True, "clear"),
        (125, 8, False, "never"),
    ],
)
def test_chasers_whose_detours_undo_each_other_come_to_rest(seed, held, by_field, diagonals):
    fleet = restless_chasers(seed, held, by_field, diagonals=diagonals)
    history(fleet, 20)
    twin = pickle.loads(pickle.dumps(fleet))
    turns = history(fleet, 400)
    assert turns[-50:] == [turns[-1]] * 50
    assert history(twin, 400) == turns


@pytest.mark.parametrize("change", ["removal", "edit", "order"])
def test_a_chaser_that_has_given_up_tries_again_after_a_change(change):
    grid = fm.Grid(np.ones((2, 5), bool), diagonals="never")
    fleet = fm.Fleet(grid, 4)
    fleet.send(fleet.add([(2, 0), (1, 0), (0, 0), (4, 1)])[:3], grid.flow_field((2, 0)))
    fleet.step()
    fleet._store.arrays["attempts"][:] = 100  # and its closest distance is 0
    assert history(fleet, 20)[-1][2] == [0, 0]
    if change == "removal":
        fleet.remove(3)
    elif change == "edit":
        grid.set_walkable((4, 0), False)
    else:
        fleet.send([0, 1, 2], grid.flow_field([(2, 0), (4, 0)], values=[0, 10]))
    assert history(fleet, 20)[-1][2] == [2, 1]


def test_a_chaser_does_not_push_back_the_one_ahead():
    fleet, starts, _ = drawn("..abc")
    fleet.send([0, 1, 2], (2, 0))
    for _ in range(40):
        play(fleet)
        assert np.array_equal(fleet.cells, starts)
