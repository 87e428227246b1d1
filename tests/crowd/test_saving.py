"""A saved crowd goes on exactly as the original does."""

import copy
import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.crowd import jams
from tests.crowd.scenes import (
    DT,
    arrive,
    block,
    check_at_rest,
    play,
    room,
    scattered,
    sent,
)
from tests.saves import write

VIEWS = "positions", "velocities", "arrived", "stuck", "remaining", "held", "teams"


def check_saves(crowd, frames, direct=lambda crowd, frame: None):
    """A twin that is saved and loaded again every few frames must keep in step."""
    twin = crowd
    for frame in range(frames):
        direct(crowd, frame)
        if twin is not crowd:
            direct(twin, frame)
        if frame % 7 == 0:
            twin = pickle.loads(pickle.dumps(twin))
        crowd.update(DT), twin.update(DT)
        for name in VIEWS:
            assert (getattr(crowd, name) == getattr(twin, name)).all(), (name, frame)


@pytest.mark.parametrize("name", ["aisles", "stairs", "10v10 w1 l5", "giants"])
def test_own_goals_and_passing_through(name):
    check_saves(jams.build(name, 0).crowd()[0], 400)


@pytest.mark.parametrize("count", [3, 60])
def test_a_moving_goal(count):
    crowd = sent(room(60, 40, (20, 0, 1, 30), (40, 10, 1, 30)), block(2, 2, 6, 10)[:count], (9, 9))
    check_saves(crowd, 400, lambda each, frame: each.send(range(count), (9 + frame / 8, 20)))


def test_held_buried_and_shut_out_agents():
    crowd = sent(room(40, 20, (30, 0, 1, 20)), block(2, 5, 6, 10), (35, 10))
    crowd.pass_after, crowd.teams[:20] = 0.3, 4

    def direct(each, frame):
        if frame == 14:
            each.hold(range(50, 58))
        if frame == 35:
            each.grid.set_walkable(each.grid.cells_in((3, 4, 6, 6)), False)
        if frame == 210:
            each.grid.set_walkable((30, 2), True)

    check_saves(crowd, 400, direct)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("own_goals", [False, True])
def test_plans_that_wait_their_turn_after_an_edit(weighted, own_goals):
    random, grid = np.random.default_rng(0), room(200, 200, (100, 0, 1, 200))
    if weighted:
        grid = fm.Grid(grid.to_array(), cost=random.integers(1, 4, (200, 200)))
    crowd = sent(grid, scattered(random, block(0, 0, 90, 200), 300), (190, 100))
    if own_goals:
        crowd.send_each(range(300), scattered(random, block(110, 0, 90, 200), 300))

    def move_the_gate(each, frame):
        if frame % 14 == 0:
            each.grid.set_walkable(each.grid.cells_in((100, 0, 1, 200)), False)
            each.grid.set_walkable((100, frame * 5 % 200), True)

    check_saves(crowd, 60, move_the_gate)


@pytest.mark.parametrize("seed", range(8))
def test_a_crowd_saved_in_flight_goes_on_the_same(random, seed):
    crowd = sent(room(40, 30, (20, 5, 1, 20)), block(2, 5, 6, 10), (35, 15))
    for _ in range(25):
        twin, chosen = pickle.loads(pickle.dumps(crowd)), np.flatnonzero(crowd.active)[::3]
        point = random.uniform(0, 40), random.uniform(0, 30)
        action = random.choice(
            [
                lambda each, ids, at: each.send(ids, at),
                lambda each, ids, at: each.send(ids, at, layout="wedge"),
                lambda each, ids, at: each.remove(ids[0]),
                lambda each, ids, at: each.add(at, radius=0.7, speed=3),
                lambda each, ids, at: each.grid.set_walkable(each.grid.cell_at(at), False),
                lambda each, ids, at: each.send_each(ids, each.positions[ids[::-1]]),
                lambda each, ids, at: each.hold(ids[:4]),
                lambda each, ids, at: each.push(ids, (1.5, -0.5)),
                lambda each, ids, at: each.teleport(ids[0], at),
                lambda each, ids, at: None,
            ]
        )
        action(crowd, chosen, point), action(twin, chosen, point)
        if random.random() < 0.5:
            twin = pickle.loads(pickle.dumps(twin))
        seconds = random.choice([0.1, 0.7])
        play(crowd, seconds), play(twin, seconds)
        for name in "positions", "arrived", "stuck", "remaining":
            assert (getattr(crowd, name) == getattr(twin, name)).all()


def test_a_crowd_saved_just_after_an_edit_goes_on_the_same():
    crowd = sent(room(30, 20), block(2, 5, 8, 10), (20, 10))
    for row in range(17):
        play(crowd, 0.5)
        crowd.grid.set_walkable((29, row), False)
        twin = pickle.loads(pickle.dumps(crowd))
        play(crowd, 0.1), play(twin, 0.1)
        assert (crowd.positions == twin.positions).all()


@pytest.mark.parametrize("removed", [[0], [2], [0, 1, 2]])
def test_rows_that_are_not_in_use_load_as_they_were(removed):
    crowd = fm.Crowd(room(10, 10), 6)
    crowd.send(crowd.add([(2, 2), (4, 4), (6, 6)], radius=0.4, speed=2, team=1), (8, 2))
    crowd.update(DT)
    crowd.remove(removed)
    crowd.speeds[4] = 7
    loaded = pickle.loads(pickle.dumps(crowd))
    moment = fm.snapshot(loaded)
    loaded.add([(3, 3)] * 4, radius=0.2, speed=1)
    moment.restore()
    for name in *VIEWS, "radii", "speeds", "pushable", "active":
        assert (getattr(loaded, name) == getattr(crowd, name)).all(), name


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: {"subgroups": []},
        lambda saved: {"subgroups": saved["subgroups"] * 2},
        lambda saved: {"subgroups": [saved["subgroups"][0] | {"goals": b""}]},
        lambda saved: {"subgroups": [saved["subgroups"][0] | {"size": (0, 1)}]},
        lambda saved: {"subgroups": [saved["subgroups"][0] | {"radius": np.nan}]},
        lambda saved: {"unused": [0]},
        lambda saved: {"end": 0, "routes": []},
        lambda saved: {"routes": saved["routes"][1:]},
        lambda saved: {"obstacles": b"abc"},
        lambda saved: {"crowding": [("<i4", (1,), b"\xff" * 4), ("<f4", (1,), b"\x3f" * 4)]},
    ],
)
def test_a_damaged_save_is_refused(damage):
    crowd = sent(room(10, 10), [(2, 2)], (8, 8))
    crowd.update(DT)
    saved = crowd.__getstate__()
    with pytest.raises(ValueError, match="damaged"):
        fm.Crowd.__new__(fm.Crowd).__setstate__(saved | damage(saved))


class Army(fm.Crowd):
    __slots__ = ("banner",)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda crowd: pickle.loads(pickle.dumps(crowd))]
)
def test_a_copy_of_a_subclass_keeps_its_additions_and_plays_alone(duplicate):
    army = Army(room(30, 20), 20)
    army.send(army.add(block(2, 5, 4, 5), radius=0.4, speed=4), (20, 10), layout="box")
    army.banner, army.gold = "red", 7
    play(army, 0.5)
    before, twin = pickle.dumps(army), duplicate(army)
    assert (type(twin), twin.banner, twin.gold) == (Army, "red", 7)
    play(twin, 2)
    later = twin.positions.copy()
    twin.remove(0)
    twin.send(1, (3, 3))
    assert pickle.dumps(army) == before
    play(army, 2)
    assert (army.positions == later).all()


def test_a_march_saved_by_the_first_release_goes_on_without_passing_through(dt):
    army = pickle.loads((write.HERE / "0.1.0" / "crowd.pickle").read_bytes())["army"]
    assert (army.pass_after, army.teams.any(), army.held.any()) == (None, False, False)
    before = army.remaining.copy()
    play(army, 1, dt)
    assert (before - army.remaining)[army.active].min() > 1
    arrive(army, 15, dt)
    check_at_rest(army, 2, dt)
    assert sorted(army.near((34, 4), 3)) == [1, 2, 3, 4, 5]
    assert sorted(army.positions[6:8].round().tolist()) == [[32, 14], [32, 18]]
