"""Ways that avoid oncoming agents."""

import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.fleet.checker import lower_bound
from tests.fleet.scenes import arrives, deliveries, history, play, scattered, sent


@pytest.mark.parametrize("diagonals", ["never", "clear"])
def test_a_lone_agent_takes_a_shortest_path(random, diagonals):
    walkable = np.array([[random.random() > 0.2 for _ in range(70)] for _ in range(70)])
    walkable[:3, :3] = walkable[0] = True
    grid = fm.Grid(walkable, diagonals=diagonals)
    for goal in random.sample(grid.reachable((0, 0), 1000).cells[1:].tolist(), 10):
        fewest = round(lower_bound(grid, [(0, 0)], [goal]))
        assert arrives(sent(grid, [(0, 0)], [goal]), [0], fewest)


def test_one_wide_aisles_carry_more_than_by_shortest_paths():
    shelf = np.pad(np.zeros((2, 8), bool), (0, 1), constant_values=True)
    walkable = np.pad(np.tile(shelf, (8, 5)), ((1, 0), (6, 5)), constant_values=True)
    assert deliveries(walkable, 150, 500).sum() >= 1400  # by shortest paths, about 1,150


def test_an_edit_that_opens_a_shorter_path_is_used_at_once():
    walkable = np.ones((3, 30), bool)
    walkable[1, :29] = False
    fleet = sent(fm.Grid(walkable, diagonals="never"), [(0, 0)], [(0, 2)])
    play(fleet, 8)
    fleet.grid.set_walkable((7, 1), True)
    assert arrives(fleet, [0], 10)


def test_ways_are_saved_and_restored():
    fleet, *_ = scattered(50, 300)
    play(fleet, 18)
    assert sum(way is not None for way in fleet._store.traffic.ways) > 200
    snapshot, twin = fm.snapshot(fleet), pickle.loads(pickle.dumps(fleet))
    expected = history(fleet, 40)
    snapshot.restore()
    assert history(twin, 40) == history(fleet, 40) == expected


@pytest.mark.parametrize("legs", [[], [0], [25, 0], [-1, 0], [0, 9]])
def test_a_saved_way_that_is_off_the_grid_is_refused(legs):
    saved = scattered(5, 1)[0].__getstate__()
    saved["ways"][0] = np.array(legs, np.int32).tobytes()
    with pytest.raises(ValueError, match="a way is"):
        fm.Fleet.__new__(fm.Fleet).__setstate__(saved)
