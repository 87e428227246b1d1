"""Bad input, saves, snapshots, signals and threads."""

import contextlib
import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import pytest

import fastmove as fm
from tests.fleet.checker import check_plan
from tests.fleet.scenes import disturb, drawn, play, random_fleet, scattered, sent
from tests.memory import peak_bytes
from tests.paths.graph import open_grid
from tests.signals import interrupted, needs_timer


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda fleet: fm.Fleet(None, 1), TypeError, "grid"),
        (lambda fleet: fm.Fleet(fleet.grid, 0), ValueError, "capacity"),
        (lambda fleet: fm.Fleet(fleet.grid, 2**22 + 1), ValueError, "capacity"),
        (lambda fleet: fm.Fleet(fleet.grid, 1, seed=-1), ValueError, "seed"),
        (lambda fleet: fleet.add([(2, 2), (3, 3)]), ValueError, "wall"),
        (lambda fleet: fleet.add([(2, 2), (1, 0)]), ValueError, "agent 1"),
        (lambda fleet: fleet.add([(2, 2), (2, 2)]), ValueError, "more than once"),
        (lambda fleet: fleet.add([(0, 2), (1, 2), (2, 2)]), ValueError, "capacity"),
        (lambda fleet: fleet.add([(2, 2), (4, 0)]), IndexError, "4, 0"),
        (lambda fleet: fleet.add((0.5, 2)), TypeError, "cells"),
        (lambda fleet: fleet.remove([0, 2]), ValueError, "id 2"),
        (lambda fleet: fleet.stop([0, 4]), IndexError, "ids"),
        (lambda fleet: fleet.hold([0, -1]), IndexError, "ids"),
        (lambda fleet: fleet.send([0, 1], [(1, 1)] * 3), ValueError, "3 cells for 2 ids"),
        (lambda fleet: fleet.send([0, 0], [(1, 1), (2, 2)]), ValueError, "more than once"),
        (lambda fleet: fleet.send([0, 1], [(1, 1), (0, 9)]), IndexError, "0, 9"),
        (lambda fleet: fleet.send(0, open_grid(4, 4).flow_field((0, 0))), ValueError, "another"),
        (lambda fleet: fleet.step(blocked=[(0, 1), (9, 9)]), IndexError, "9, 9"),
        (lambda fleet: fleet.plan(max_work=-1), ValueError, "max_work"),
        (lambda fleet: fleet.plan(refine=0.5), TypeError, "refine"),
        (lambda fleet: fleet.plan(progress=1), TypeError, "progress"),
        (lambda fleet: fleet.follow(None), TypeError, "plan"),
        (lambda fleet: fleet.follow(fleet.plan(max_work=0)), ValueError, "GAVE_UP"),
    ],
)
def test_bad_input_changes_nothing(call, error, message):
    fleet = sent(open_grid(4, 4, [(3, 3)]), [(0, 0), (1, 0)], [(0, 3), (1, 3)], spare=2)
    fleet.follow(fleet.plan())
    before = pickle.dumps(fleet)
    with pytest.raises(error, match=message):
        call(fleet)
    assert pickle.dumps(fleet) == before


def test_what_cannot_be_planned_is_named():
    fleet = sent(open_grid(4, 4), [(0, 0), (1, 0)], [(2, 3), (2, 3)])
    with pytest.raises(ValueError, match=r"0 and 1 share the goal \(2, 3\)"):
        fleet.plan()
    fleet.send(1, fleet.grid.flow_field((0, 0)))
    with pytest.raises(ValueError, match="agent 1 follows a flow field"):
        fleet.plan()
    fleet.stop(1)
    fleet.grid.set_cost((0, 0), 2)
    with pytest.raises(ValueError, match="costs"):
        fleet.plan()
    fleet.grid.set_cost((0, 0), 1)
    assert fleet.plan()


def future(graph, fleet, seed, turns=12):
    random, history = Random(seed), []
    for _ in range(turns):
        fleet.step(blocked=disturb(random, graph, fleet))
        history.append((fleet.cells.tolist(), fleet.arrived.tolist(), fleet.following))
    return history


def test_saves_and_snapshots_carry_on_with_the_same_bits(random):
    for _ in range(25):
        (graph, fleet), moments = random_fleet(random), []
        for seed in range(4):
            disturb(random, graph, fleet)
            with contextlib.suppress(ValueError):
                fleet.follow(fleet.plan(max_work=2000))
            twins = pickle.loads(pickle.dumps(fleet)), copy.deepcopy(fleet)
            model, snapshot = pickle.dumps(graph), fm.snapshot(fleet)
            expected = future(graph, fleet, seed)
            assert [future(pickle.loads(model), twin, seed) for twin in twins] == [expected] * 2
            moments.append((snapshot, model, seed, expected))
        for snapshot, model, seed, expected in random.choices(moments, k=5):
            snapshot.restore()
            assert future(pickle.loads(model), fleet, seed) == expected


@pytest.mark.parametrize("state", ["in mid-plan", "with outdated tables"])
def test_a_large_fleet_carries_on_with_the_same_bits(state):
    fleet, *_ = scattered(120, 200)
    if state == "in mid-plan":
        fleet.follow(fleet.plan())
    else:
        fleet.step()
        fleet.grid.set_walkable([(60, y) for y in range(110)], False)
        fleet.hold(range(20))
    play(fleet, 2)

    def ending(each):
        for _ in range(25):
            each.step()
        return each.cells.tolist(), each.following

    snapshot, twins = fm.snapshot(fleet), [pickle.loads(pickle.dumps(fleet)), copy.copy(fleet)]
    expected = ending(fleet)
    snapshot.restore()
    assert [ending(each) for each in (*twins, fleet)] == [expected] * 3


def damaged(random, value):
    """A copy with one part changed."""
    if isinstance(value, bytes) and value:
        at, byte = random.randrange(len(value)), random.choice([0, 1, 2, 7, 127, 255])
        return value[:at] + bytes([byte]) + value[at + 1 :]
    if isinstance(value, dict) and value and random.random() < 0.95:
        key = random.choice(list(value))
        return value | {key: damaged(random, value[key])}
    if isinstance(value, list | tuple) and value and random.random() < 0.9:
        at = random.choice([len(value) - 1, random.randrange(len(value))])
        return type(value)([*value[:at], damaged(random, value[at]), *value[at + 1 :]])
    if isinstance(value, fm.Plan):
        cells = value.cells.copy()
        cells.flat[random.randrange(cells.size)] = random.choice([-1, 3, 2**30])
        return fm.Plan(value.status, random.choice([cells, cells[:, :2].copy(), cells[:0]]), 1, 1)
    return random.choice([None, -1, 0, 1, 3, 2**31 - 1, 2**70, [], [10**6], "<f8"])


@pytest.mark.parametrize("following", [False, True])
def test_a_damaged_save_is_refused_or_plays_without_collisions(random, following):
    fleet, *_ = scattered(5, 6)
    fleet.grid.set_link((0, 0), (4, 3))
    fleet.hold(5)
    if following:
        fleet.send(range(5), fleet.cells[[1, 2, 3, 4, 0]])
        fleet.follow(fleet.plan())
    else:
        fleet.send(4, fleet.grid.flow_field((0, 0)))
        fleet.step()
        fleet.grid.set_cost((2, 2), 3)
    fleet.step()
    saved, refusals = fleet.__getstate__(), 0
    for _ in range(500):
        twin, state = fm.Fleet.__new__(fm.Fleet), damaged(random, saved)
        try:
            twin.__setstate__(state)
        except (AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError):
            refusals += 1
        else:
            play(twin, 2)
            twin.remove(twin.active)
            assert len(twin) == 0
    assert 100 < refusals < 450


@needs_timer
def test_ctrl_c_stops_endless_refining():
    fleet, *_ = scattered(12, 60)
    before = pickle.dumps(fleet)
    with interrupted(0.01):
        fleet.plan(refine=2**62)
    assert pickle.dumps(fleet) == before


@needs_timer
def test_ctrl_c_stops_a_search_that_cannot_succeed():
    fleet, *_ = drawn("Ba.....bA ######### cdefghijk ......... ......... KJIHGFEDC")
    with interrupted(0.05):
        fleet.plan(max_work=2**62)
    assert fleet.plan(max_work=1000).status is fm.Status.GAVE_UP


def test_the_memory_of_a_search_that_gives_up_follows_its_budget():
    fleet, *_ = drawn("Ba.....bA ######### cdefghijk ......... ......... KJIHGFEDC")
    for work in 10**5, 10**6:
        assert work < peak_bytes(lambda work=work: fleet.plan(max_work=work)) < 16 * work


@needs_timer
def test_a_handler_cannot_reenter_a_step_and_ctrl_c_moves_nobody():
    fleet, starts, _ = scattered(300, 1000)
    refusals = []

    def interrupt_from_inside(*_):
        try:
            fleet.stop([])
        except RuntimeError as error:  # the step has begun
            refusals.append(str(error))
            raise KeyboardInterrupt from None

    with interrupted(0.002, interrupt_from_inside):
        fleet.step()
    assert "signal handler" in refusals[0]
    assert np.array_equal(fleet.cells[:1000], starts)
    fleet.remove(range(20, 1000))
    play(fleet)
    assert (fleet.cells[:20] != starts[:20]).any()


def test_the_progress_callback_may_change_the_fleet():
    fleet, starts, goals = scattered(12, 30)
    grid = copy.deepcopy(fleet.grid)

    def meddle(*_):
        fleet.step()
        fleet.plan(max_work=500)
        fleet.remove(fleet.active)
        fleet.grid.set_walkable(fleet.grid.to_array(), False)

    check_plan(grid, starts, goals, fleet.plan(refine=5000, progress=meddle))


def test_two_threads():
    fleet, _, goals = scattered(30, 100)

    def work(number):
        for turn in range(40):
            fleet.grid.set_walkable((1 + 3 * number, 1), turn % 2 == 0)
            fleet.send(range(100), np.roll(goals, turn, axis=0))
            fleet.step()
            fleet.plan(max_work=5000)
            fm.snapshot(fleet).restore()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, range(2)))
    play(fleet, 3)
    assert len(fleet) == 100
