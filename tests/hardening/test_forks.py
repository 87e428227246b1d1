"""A child that is forked while other threads work gets grids and fleets that are whole."""

import os
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest

import fastmove as fm
from tests.fleet.checker import check_turn
from tests.hardening.isolation import failures, needs_fork

pytestmark = needs_fork

SIDE = 201
END = SIDE - 1, SIDE - 1
NEAR_END = SIDE - 2, SIDE - 1


def corridor():
    walkable = np.ones((SIDE, SIDE), bool)
    walkable[1::4, :-1] = walkable[3::4, 1:] = False
    return walkable


@contextmanager
def repeating(*jobs):
    """Run each job over and over, on a thread of its own."""
    done = threading.Event()

    def repeat(job):
        while not done.is_set():
            job()

    threads = [threading.Thread(target=repeat, args=[job], daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in threads:
            thread.join()


def forked(check, times=4):
    return [failure for _ in range(times) for failure in failures(lambda _: check(), ["child"])]


JOBS = {
    "search": lambda grid: grid.find_path((0, 0), END, blocked=NEAR_END, nearest=True),
    "range": lambda grid: grid.reachable((0, 0), 10**6, blocked=NEAR_END),
    "batch": lambda grid: grid.find_paths([(0, 0)] * 4, END, blocked=NEAR_END, workers=2),
    "distances": lambda grid: grid.distances([(0, 0)] * 4, [END] * 9, blocked=NEAR_END, workers=2),
    "field": lambda grid: grid.flow_field(END),
}


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_a_grid_that_others_search_and_wait_for(job):
    walkable = corridor()
    grid = fm.Grid(walkable)

    def check():
        assert np.array_equal(grid.to_array(), walkable)
        costs = [path.cost for path in grid.find_paths([(0, 0)] * 2, END, workers=2)]
        assert costs == [walkable.sum() - 1] * 2

    with repeating(*[lambda: job(grid)] * 3):
        assert forked(check) == []


def test_a_fleet_whose_thread_needs_the_grid_too():
    grid = fm.Grid(corridor())
    fleet = fm.Fleet(grid, 2)
    fleet.send(fleet.add([(0, 0), (1, 0)]), grid.flow_field(END))

    def play():
        grid.set_walkable((0, 1), not grid.is_walkable((0, 1)))
        fleet.step()

    def check():
        before = fleet.cells.copy()
        fleet.step()
        check_turn(grid, before, fleet.cells)
        assert (fleet.cells != before).any()

    with repeating(play, lambda: JOBS["range"](grid)):
        assert forked(check) == []


def test_a_fork_waits_for_a_call_to_end():
    grid, began, is_forking = fm.Grid([[True]]), threading.Event(), threading.Event()
    os.register_at_fork(before=is_forking.set)  # the newest hook runs first
    steps = []

    def work():
        with grid._nav_map.lock:
            began.set()
            is_forking.wait()
            time.sleep(0.05)
            steps.append("ended")

    def check():
        assert (steps, grid.is_walkable((0, 0))) == (["ended"], True)

    threading.Thread(target=work).start()
    began.wait()
    assert forked(check, 1) == []


def test_a_fork_in_mid_call_does_not_wait_for_itself():
    with fm.Grid([[True]])._nav_map.lock:
        assert forked(lambda: fm.Grid([[True]]).to_array(), 1) == []
