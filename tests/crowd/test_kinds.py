"""One crowd on several grids: each agent meets the walls and costs of its own."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fastmove as fm
from tests.crowd.scenes import DT, RADIUS, SPEED, arrive, block, in_walls, play, room, scattered
from tests.crowd.test_saving import check_saves

WALL = 20, 0, 1, 21


def with_doors(*rows):
    """A grid for each row, with a door three cells wide there."""
    grids = [room(41, 21, WALL) for _ in rows]
    for grid, row in zip(grids, rows, strict=True):
        grid.set_walkable(grid.cells_in((20, row - 1, 1, 3)), True)
    return grids


def add(crowd, positions, **options):
    return crowd.add(positions, radius=RADIUS, speed=SPEED, **options)


def test_a_press_of_one_kind_never_shoves_another_through_its_door(any_dt):
    crowd = fm.Crowd([*with_doors(10), room(41, 21, WALL)], 162)
    walkers, carts = add(crowd, block(2, 3, 10, 15)), add(crowd, block(16, 9, 4, 3), kind=1)
    crowd.send(walkers, (33, 10))
    for _ in range(round(40 / any_dt)):
        crowd.update(any_dt)
        assert crowd.positions[carts, 0].max() <= 20 - RADIUS + 1e-6
        if crowd.arrived[walkers].all():
            break
    assert crowd.arrived[walkers].all()


@pytest.mark.parametrize("count", [2, 20], ids=["routes", "fields"])
def test_one_order_takes_each_kind_through_its_own_door(any_dt, count):
    crowd = fm.Crowd(with_doors(3, 17), 2 * count)
    ids = add(crowd, block(4, 6, 5, 8)[: 2 * count], kind=[0, 1] * count)
    crowd.send(ids, (33, 10))
    for _ in range(200):
        play(crowd, 0.1, any_dt)
        x, y = crowd.positions.T
        assert (abs(y - (3.5 + 14 * crowd.kinds))[abs(x - 20.5) < 0.5] < 1.5).all()
    assert crowd.arrived.all()
    assert (crowd.positions[:, 0] > 27).all()


def test_each_kind_has_its_own_costs():
    grids = room(30, 11), room(30, 11)
    grids[1].set_cost(grids[1].cells_in((12, 2, 6, 9)), 50)
    crowd = fm.Crowd(grids, 2, separation=False)
    crowd.send(add(crowd, [(2.5, 8.5)] * 2, kind=[0, 1]), (27.5, 8.5))
    play(crowd, 3.4)
    assert crowd.positions[0, 1] == 8.5
    assert crowd.positions[1, 1] < 2


def test_an_edit_moves_only_the_agents_of_that_grid():
    shared = room(12, 12)
    crowd = fm.Crowd([shared, room(12, 12), shared], 3)
    starts = block(3, 5, 3, 1)
    add(crowd, starts, kind=[0, 1, 2])
    shared.set_walkable(starts.astype(int), False)
    play(crowd, 1)
    assert (crowd.positions != starts).any(axis=1).tolist() == [True, False, True]
    assert not in_walls(crowd).any()


def test_a_push_stops_at_the_agents_own_walls():
    crowd = fm.Crowd([room(41, 21), room(41, 21, WALL)], 2)
    crowd.push(add(crowd, [(18, 5), (18, 9)], kind=[0, 1]), (5, 0))
    assert crowd.positions[:, 0] == pytest.approx([23, 20 - RADIUS])


def test_every_kind_plans_round_held_agents():
    grid = room(41, 21, (20, 1, 1, 9), (20, 11, 1, 10))
    crowd = fm.Crowd([room(41, 21), grid], 2)
    crowd.hold(add(crowd, (20.5, 10.5)))
    crowd.send(cart := add(crowd, (15, 10.5), kind=1), (25, 10.5))
    arrive(crowd, 8, ids=cart)


def test_a_goal_on_one_kinds_wall_is_reached_by_the_other():
    crowd = fm.Crowd([room(41, 21), room(41, 21, (20, 0, 21, 21))], 2)
    crowd.send(add(crowd, [(5, 5), (5, 15)], kind=[0, 1]), (30, 10))
    arrive(crowd, 8)
    assert crowd.positions[:, 0] == pytest.approx([30, 20 - RADIUS], abs=RADIUS)


def test_the_slots_of_a_mixed_squad_suit_all_its_kinds():
    grids = room(41, 21, (29, 6, 3, 2)), room(41, 21, (29, 13, 3, 2))
    crowd = fm.Crowd(grids, 10)
    crowd.send(add(crowd, block(5, 5, 1, 10), kind=[0, 1] * 5), (30.5, 10.5), layout="line")
    arrive(crowd, 12)
    grids[1].set_walkable(np.add(crowd.positions[4], (0, -1)).astype(int), False)
    play(crowd, 6)
    assert crowd.arrived.all()
    assert not in_walls(crowd).any()


@pytest.mark.parametrize("seed", range(4))
def test_nobody_enters_a_wall_of_its_own_kind_through_edits(any_dt, seed):
    """Only an agent that has just been built over may overlap a wall, until it is out."""
    random = np.random.default_rng(seed)
    grids = [fm.Grid(random.random((16, 16)) > 0.15) for _ in range(2)]
    crowd = fm.Crowd([*grids, grids[0]], 60)
    ids = crowd.add(
        scattered(random, block(0, 0, 16, 16), 60),
        radius=random.choice([0.25, 0.4, 0.7], 60, p=[0.3, 0.6, 0.1]),
        speed=SPEED,
        team=random.integers(2, size=60),
        kind=random.integers(3, size=60),
    )
    for _ in range(12):
        crowd.send(random.choice(ids, 30), random.uniform(0, 16, 2))
        for grid in grids:
            grid.set_walkable(random.integers(16, size=(6, 2)), random.random() < 0.6)
        excused = in_walls(crowd)
        crowd.push(random.choice(ids, 10), random.uniform(-3, 3, (10, 2)))
        for _ in range(round(0.25 / any_dt)):
            crowd.update(any_dt)
            overlapping = in_walls(crowd)
            assert not (overlapping & ~excused).any()
            excused = overlapping


def two_kinds():
    crowd = fm.Crowd(with_doors(3, 17), 40)
    crowd.send(add(crowd, block(12, 6, 5, 8), kind=[0, 1] * 20), (33, 10))
    return crowd


def test_a_save_keeps_each_kinds_pending_edits():
    def build(crowd, frame):
        if frame % 21 == 0:
            crowd.grids[frame % 2].set_walkable(crowd.positions[:4].astype(int), False)

    check_saves(two_kinds(), 150, build)


def test_a_snapshot_takes_every_grid():
    crowd = two_kinds()
    play(crowd, 0.5)
    snapshot, ends = fm.snapshot(crowd), []
    for _ in range(2):
        assert crowd.grids[1].is_walkable((20, 17))
        play(crowd, 1)
        crowd.grids[1].set_walkable((20, 17), False)
        crowd.remove(1)
        add(crowd, (3, 3))
        play(crowd, 1)
        ends.append(crowd.positions.tobytes())
        snapshot.restore()
        assert crowd.kinds[1] == 1
    assert ends[0] == ends[1]


def test_a_grid_that_serves_two_kinds_is_saved_once():
    grid = room(5, 5)
    twin = pickle.loads(pickle.dumps(fm.Crowd([grid, grid], 1)))
    assert twin.grids[0] is twin.grids[1] is twin.grid


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: {"grids": saved["grids"][:1]},
        lambda saved: {"trackers": saved["trackers"][:1]},
        lambda saved: {"subgroups": [each | {"kind": 2} for each in saved["subgroups"]]},
        lambda saved: {"subgroups": saved["subgroups"][::-1]},
        lambda saved: {"agents": saved["agents"] | {"kinds": ("<i4", (1,), b"\xff" * 4)}},
    ],
)
def test_a_damaged_save_is_refused(damage):
    saved = two_kinds().__getstate__()
    with pytest.raises(ValueError, match="damaged"):
        fm.Crowd.__new__(fm.Crowd).__setstate__(saved | damage(saved))


def test_crowds_that_list_their_grids_in_opposite_orders_do_not_deadlock():
    grids = with_doors(3, 17)

    def run(crowd):
        crowd.send(add(crowd, [(5, 5), (5, 9)], kind=[0, 1]), (33, 10))
        for _ in range(300):
            crowd.update(DT)
            crowd.grid.find_path((1, 1), (39, 19))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, [fm.Crowd(grids, 2), fm.Crowd(grids[::-1], 2)], timeout=30))


@pytest.mark.parametrize(
    ("others", "error", "message"),
    [
        ([None], TypeError, r"grid\[1\] must be a Grid"),
        ([room(5, 4)], ValueError, "same width"),
        ([room(4, 5)], ValueError, "same height"),
        ([fm.Grid(np.ones((4, 4), bool), cell_size=2)], ValueError, "same cell_size"),
        ([fm.Grid(np.ones((4, 4), bool), origin=(1, 0))], ValueError, "same origin"),
        ([room(4, 4)] * 256, ValueError, "from 1 to 256 grids"),
    ],
)
def test_grids_must_match(others, error, message):
    with pytest.raises(error, match=message):
        fm.Crowd([room(4, 4), *others], 1)


def test_a_crowd_needs_a_grid():
    with pytest.raises(ValueError, match="not 0"):
        fm.Crowd([], 1)


@pytest.mark.parametrize("kind", [-1, 2, [0, 2], [0, 1, 0], 0.5, None])
def test_a_bad_kind_adds_nobody(kind):
    crowd = fm.Crowd(with_doors(3, 17), 4)
    with pytest.raises((TypeError, ValueError), match="kind"):
        add(crowd, [(1, 1), (2, 2)], kind=kind)
    assert len(crowd) == 0
    assert not crowd.kinds.flags.writeable
