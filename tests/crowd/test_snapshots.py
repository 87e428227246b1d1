"""A restored crowd walks exactly as it did the first time, while walls and orders change."""

import pickle
import random

import numpy as np
import pytest

import fastmove as fm

SIDE, CAPACITY = 40, 120
VIEWS = "positions", "velocities", "radii", "speeds", "teams", "held", "active", "arrived", "stuck"


def any_point(rng):
    return rng.uniform(1, SIDE - 1), rng.uniform(1, SIDE - 1)


def act(crowd, rng):
    grid, living = crowd.grid, np.flatnonzero(crowd.active).tolist()
    some = rng.sample(living, min(len(living), rng.choice([1, 4, 30])))
    cells = [grid.cell_at(any_point(rng)) for _ in range(rng.choice([1, 30]))]
    match rng.randrange(13):
        case 0 if len(crowd) <= CAPACITY - 15:
            points = [any_point(rng) for _ in range(15)]
            crowd.add(points, radius=rng.choice([0.3, 0.7]), speed=5, team=rng.randrange(2))
        case 1:
            crowd.remove(some[:5] + living[-2:])
        case 2 | 3:
            crowd.send(some, any_point(rng), layout=rng.choice([None, None, "box"]))
        case 4:
            crowd.send_each(some, [any_point(rng) for _ in some] or (1, 1))
        case 5:
            crowd.hold(some[:3])
        case 6:
            grid.set_walkable(cells, rng.random() < 0.6)
        case 7:
            for id in some[:2]:
                grid.set_walkable(np.minimum(grid.cell_at(crowd.positions[id]), SIDE - 1), False)
        case 8:
            grid.set_cost(cells, rng.choice([1, 3, 0.4]))
        case 9:
            grid.set_step(cells[0], grid.neighbours(cells[0])[0], False)
        case 10:
            grid.prepare()
        case 11:
            crowd.speeds[rng.randrange(CAPACITY)] = 3
            crowd.pass_after = rng.choice([None, 0.2])
        case 12:
            crowd.teleport(some[:1], any_point(rng))


def read(crowd, rows=slice(None)):
    return [getattr(crowd, name)[rows].tobytes() for name in (*VIEWS, "remaining")]


def play(crowd, seed):
    """What the living did, and what all the rows held. It may end with edits not yet taken in."""
    rng, living, whole = random.Random(seed), [], [read(crowd)]
    for _ in range(6):
        crowd.update(rng.choice([1 / 60, 0.3]))
        living.append(read(crowd, crowd.active))
        whole.append(read(crowd))
        act(crowd, rng)
    return living, whole


def new_crowd(seed):
    rng = np.random.default_rng(seed)
    crowd = fm.Crowd(fm.Grid(rng.random((SIDE, SIDE)) < 0.9), CAPACITY)
    crowd.send(crowd.add(rng.uniform(1, 15, (60, 2)), radius=0.3, speed=4), (35, 35))
    return crowd


@pytest.mark.parametrize("seed", range(6))
def test_snapshots_replay_in_any_order(seed):
    rng, crowd, moments = random.Random(seed), new_crowd(seed), []
    positions = crowd.positions
    for script in range(seed * 100, seed * 100 + 12):
        twin = pickle.loads(pickle.dumps(crowd))
        snapshot, seen = fm.snapshot(crowd), play(crowd, script)
        assert play(twin, script)[0] == seen[0]
        moments.append((snapshot, script, seen))
        for snapshot, earlier, seen in rng.choices(moments, k=rng.randrange(3)):
            rng.choice(moments)[0].restore()
            snapshot.restore()
            assert positions.tobytes() == seen[1][0][0]
            assert play(crowd, earlier) == seen


def test_edits_on_both_sides_of_a_snapshot_count_together():
    """Past 4,096 edited cells a crowd takes the whole map to have changed."""
    crowd = fm.Crowd(fm.Grid(np.ones((200, 200), bool)), 10)
    crowd.send(crowd.add([(3, 150 + y) for y in range(10)], radius=0.3, speed=4), (20, 190))
    crowd.update(0.5)
    far_away = crowd.grid.cells_in((0, 0, 200, 15))
    crowd.grid.set_walkable(far_away, False)
    snapshot, ends = fm.snapshot(crowd), []
    for _ in range(2):
        crowd.grid.set_walkable(far_away, True)
        crowd.update(2)
        ends.append(crowd._fields() | {"grids": None})
        snapshot.restore()
    assert ends[0] == ends[1]


def test_a_crowd_outside_the_snapshot_sees_an_edit():
    grid = fm.Grid(np.ones((5, 12), bool))
    grid.set_walkable(grid.cells_in((6, 0, 1, 4)), False)
    snapshot = fm.snapshot(grid)
    grid.set_walkable(grid.cells_in((6, 0, 1, 4)), True)
    crowd = fm.Crowd(grid, 1)
    crowd.send(crowd.add((0.5, 0.5), radius=0.3, speed=4), (11.5, 0.5))
    crowd.update(0.1)
    straight = crowd.remaining[0]
    snapshot.restore()
    crowd.update(0.1)
    assert crowd.remaining[0] > straight + 1


def test_snapshots_share_a_field_that_has_not_changed():
    crowd = new_crowd(0)
    crowd.update(0.1)
    first, second = (crowd._capture()[-1]["subgroups"][0]["field"]["cells"] for _ in range(2))
    assert len(first) > 0
    assert first is second


def test_a_crowd_and_grid_that_were_made_again_come_back():
    crowd = new_crowd(1)
    snapshot, seen = fm.snapshot(crowd), play(crowd, 1)
    crowd.grid.__init__(np.ones((2, 2), bool))
    crowd.__init__(fm.Grid(np.ones((3, 3), bool)), 2)
    snapshot.restore()
    assert play(crowd, 1) == seen


@pytest.mark.parametrize("seed", range(3))
def test_a_crowd_brings_the_world_of_its_grid(seed):
    arrays = np.random.default_rng(seed)
    layer = fm.TileLayer((arrays.random((SIDE, SIDE)) < 0.1).astype(int), 1, {1: fm.SOLID})
    world = fm.World(layer)
    before_grid, grid = fm.snapshot(world), world.grid()
    crowd, new = fm.Crowd(grid, 40), grid._fields()
    crowd.send(crowd.add(arrays.uniform(1, 15, (40, 2)), radius=0.3, speed=4), (35, 35))
    grid.prepare()

    def build(script):
        rng, seen = random.Random(script), []
        for _ in range(4):
            crowd.update(0.2)
            seen += read(crowd), grid._fields() | {"version": None}
            for _ in range(10):
                layer.set_tile(grid.cell_at(any_point(rng)), rng.randrange(2))
            world.add_static((*grid.cell_at(any_point(rng)), rng.randrange(2), 1))
            grid.set_cost(grid.cell_at(any_point(rng)), 0.5)
        return seen

    moments = [(fm.snapshot(crowd), script, build(script)) for script in range(4)]
    before_grid.restore()
    assert grid._fields() | {"version": new["version"]} == new
    for snapshot, script, seen in random.Random(seed).sample(moments * 2, 8):
        snapshot.restore()
        assert build(script) == seen
