"""Batches, threads and interruptions."""

import signal
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fastmove as fm
from tests.paths.oracle import ascii_grid
from tests.paths.worlds import evolving, random_cell, random_cells


@pytest.mark.parametrize("seed", range(5))
def test_a_batch_equals_single_searches_for_any_number_of_workers(random, seed):
    for _ in range(6):
        for model, grid in evolving(random):
            starts = random_cells(random, model, 30)
            goals = [random_cell(random, model) for _ in starts]
            options = {
                "agent_size": random.choice([1, 1, 2]),
                "blocked": random.choice([(), starts]),
                "nearest": random.random() < 0.5,
                "max_expanded": random.choice([None, 6]),
            }
            batches = [grid.find_paths(starts, goals, workers=n, **options) for n in (3, 1, None)]
            singles = [grid.find_path(*ends, **options) for ends in zip(starts, goals, strict=True)]
            for paths in batches:
                assert paths == singles
                assert [path.expanded for path in paths] == [path.expanded for path in singles]


def test_one_end_serves_for_all():
    grid = ascii_grid("...")
    assert [path.cost for path in grid.find_paths([(0, 0), (1, 0)], (2, 0))] == [2, 1]
    assert grid.find_paths((0, 0), []) == []
    with pytest.raises(ValueError, match="starts has 2 cells and goals has 3"):
        grid.find_paths([(0, 0)] * 2, [(1, 0)] * 3)
    with pytest.raises(ValueError, match="workers"):
        grid.find_paths((0, 0), (1, 0), workers=0)


@pytest.mark.parametrize("allowed", [0, 1])
def test_a_batch_makes_do_with_the_threads_that_start(monkeypatch, allowed):
    start, asked = threading.Thread.start, []

    def start_or_refuse(thread):
        asked.append(thread)
        if len(asked) > allowed:
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", start_or_refuse)
    paths = ascii_grid("....").find_paths([(x, 0) for x in range(4)], (0, 0), workers=4)
    assert [path.cost for path in paths] == [0, 1, 2, 3]
    assert len(asked) == allowed + 1


OUTLIVING_THREAD = """
import threading

def search():
    threading.main_thread().join()
    import fastmove as fm
    paths = fm.Grid([[True] * 3]).find_paths([(0, 0), (1, 0)], (2, 0), workers=2)
    print([len(path) for path in paths])

threading.Thread(target=search).start()
"""


@pytest.mark.parametrize("opening", ["", "import fastmove"], ids=["first import", "imported"])
def test_a_thread_may_outlive_the_main_script(opening):
    command = [sys.executable, "-c", opening + OUTLIVING_THREAD]
    process = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert process.stdout == "[3, 2]\n", process.stderr


def test_scratch_stays_within_its_budget():
    grid = fm.Grid(np.ones((2048, 2048), dtype=bool))
    tracemalloc.start()
    paths = grid.find_paths([(0, 0)] * 64, (9, 9), workers=64)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(paths) == 64
    assert peak <= 256 * 2**20


def test_searches_beside_edits_see_the_door_open_or_shut():
    walkable = np.random.default_rng(2).random((400, 400)) > 0.1
    walkable[:, 200], walkable[399, 199:202], walkable[0] = False, True, True
    door, ends = (200, 0), ((0, 0), (399, 0))
    grid = fm.Grid(walkable)
    grid.set_walkable(door, False)
    costs = {399, round(grid.find_path(*ends).cost, 3)}
    questions = [
        lambda: grid.find_path(*ends).cost,
        lambda: grid.find_path(*ends, method="astar", blocked=[(5, 399)]).cost,
        lambda: grid.find_paths([ends[0]] * 4, ends[1], workers=2)[3].cost,
        lambda: grid.flow_field(ends[1]).distance_at(ends[0]),
    ]
    with ThreadPoolExecutor(4) as pool:
        answers = [pool.submit(question) for question in questions * 25]
        while not all(answer.done() for answer in answers):
            grid.set_walkable(door, not grid.is_walkable(door))
    assert {round(answer.result(), 3) for answer in answers} <= costs


LONG_WORK = {
    "search": lambda grid: grid.find_path((0, 0), (1499, 1499), blocked=[(1, 1)]),
    "batch": lambda grid: grid.find_paths([(0, 0)] * 10_000, (1499, 1499), workers=2),
    "distances": lambda grid: grid.distances([(x, x) for x in range(1500)], workers=2),
    "range": lambda grid: grid.reachable((0, 0), np.inf, blocked=[(1, 1)]),
    "field": lambda grid: grid.flow_field((0, 0)),
    "outward field": lambda grid: grid.flow_field((0, 0), outward=True),
    "prepare": fm.Grid.prepare,
}
WIDE_FLOODS = ["search", "range", "field", "outward field"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs setitimer")
@pytest.mark.parametrize(
    ("work", "dearest"),
    [*((work, 200) for work in LONG_WORK), *((work, 10**9) for work in WIDE_FLOODS)],
)
def test_long_work_answers_signals_and_leaves_the_grid_whole(work, dearest):
    cost = np.random.default_rng(3).integers(1, dearest, (1500, 1500))
    cost[0, 1] = 1  # beside costs of a billion, it needs wide labels
    grid = fm.Grid(cost > 0, cost=cost)

    def interrupt_from_inside(*_):
        try:
            grid.is_walkable((0, 0))
        except RuntimeError:  # the grid is busy, so the work has begun and not ended
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt from None

    previous = signal.signal(signal.SIGALRM, interrupt_from_inside)
    signal.setitimer(signal.ITIMER_REAL, 0.002, 0.002)
    try:
        with pytest.raises(KeyboardInterrupt):
            LONG_WORK[work](grid)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert grid.to_array().all()
    assert not grid.prepared
    assert grid.find_paths([(0, 0)] * 2, (1, 0), workers=2) == [grid.find_path((0, 0), (1, 0))] * 2
