"""A few agents that pushing alone never gets past each other."""

import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.fleet.scenes import arrives, drawn, history, play, sent

DEADLOCK = "cAbaC## ##B####"


def in_mid_script():
    fleet, *_ = drawn(DEADLOCK)
    for _ in range(300):
        fleet.step()
        if (script := fleet._store.deadlocks.script) is not None and len(script) > 8:
            return fleet
    raise AssertionError("no script began")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("art", "turns"), [("B#b## CAa## #c###", 60), (DEADLOCK, 300)])
def test_all_arrive(art, turns, seed):
    fleet, *_ = drawn(art, seed=seed)
    assert arrives(fleet, slice(None), turns)


def test_small_puzzles_that_have_a_plan_are_finished(random):
    finished = []
    while len(finished) < 200:
        walkable = np.array([[random.random() > 0.3 for _ in range(5)] for _ in range(3)])
        grid, cells = fm.Grid(walkable, diagonals="never"), np.argwhere(walkable.T).tolist()
        count = len(cells) // 2
        fleet = sent(grid, random.sample(cells, count), random.sample(cells, count))
        if fleet.plan(max_work=20_000).found:
            finished.append(arrives(fleet, slice(None), 3000))
    assert sum(finished) >= 198


def test_a_deadlock_with_no_solution_has_no_conflict():
    fleet, *_ = drawn("Ba..bA")
    assert not arrives(fleet, [0, 1], 600)
    assert fleet._store.arrays["drops_tried"].max() >= 16


def test_a_script_is_saved_and_restored():
    fleet = in_mid_script()
    snapshot, twin = fm.snapshot(fleet), pickle.loads(pickle.dumps(fleet))
    expected = history(fleet, 40)
    snapshot.restore()
    assert history(twin, 40) == history(fleet, 40) == expected


@pytest.mark.parametrize("id", range(3))
@pytest.mark.parametrize("call", [fm.Fleet.hold, fm.Fleet.stop, fm.Fleet.remove])
def test_an_agent_with_a_new_order_leaves_its_script(call, id):
    fleet = in_mid_script()
    call(fleet, id)
    assert sorted(fleet._store.deadlocks.script[0]) == sorted({0, 1, 2} - {id})
    play(pickle.loads(pickle.dumps(fleet)), 30)


def test_a_script_ends_when_one_of_its_moves_is_blocked():
    fleet = in_mid_script()
    play(fleet, 4, blocked=[(x, y) for x in range(7) for y in range(2)])
    assert fleet._store.deadlocks.script is None
    assert arrives(fleet, slice(None), 1000)


def test_a_saved_script_for_an_absent_agent_is_refused():
    saved = in_mid_script().__getstate__()
    saved["script"] = "<i4", (2, 1), np.array([3, 0], "<i4").tobytes()
    with pytest.raises(ValueError, match="script"):
        fm.Fleet.__new__(fm.Fleet).__setstate__(saved)
