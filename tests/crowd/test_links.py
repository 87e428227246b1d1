"""With `links`, agents queue for a grid's links and cross them."""

import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.crowd.scenes import DT, RADIUS, SPEED, arrive, block, in_walls, play, room, scattered
from tests.crowd.test_saving import check_saves

FOOT, HEAD = (15, 10), (27, 10)  # of the stairs
WEST, EAST = (5.5, 10.5), (37.5, 10.5)
guides = pytest.mark.parametrize("count", [1, 20], ids=["route", "field"])


def two_floors(cost=2, *, passages=False, **options):
    """With `passages`, each end of the stairs is at the back of one that is a cell wide."""
    grid = room(43, 21, (13, 0, 17, 21) if passages else (21, 0, 1, 21))
    grid.set_walkable(np.vstack([block(13, 10, 3, 1), block(27, 10, 3, 1)]).astype(int), True)
    grid.set_link(FOOT, HEAD, cost, **options)
    return grid


def send(crowd, positions, goal, **options):
    ids = crowd.add(positions, **{"radius": RADIUS, "speed": SPEED} | options)
    crowd.send(ids, goal)
    return ids


def going_east(grid, count, goal=EAST, **options):
    crowd = fm.Crowd(grid, count + 50, links=True, **options)
    send(crowd, block(1, 4, 9, 12)[::-1][:count], goal)
    return crowd


def until_on_link(crowd, dt=DT):
    for _ in range(round(10 / dt)):
        crowd.update(dt)
        if crowd.on_link.any():
            return np.flatnonzero(crowd.on_link)[0]
    raise AssertionError("nobody has entered a link")


def is_east(crowd):
    return crowd.positions[crowd.active, 0] > 21


@pytest.mark.parametrize("passages", [False, True])
def test_fifty_each_way_all_arrive(any_dt, passages):
    crowd = going_east(two_floors(passages=passages), 50)
    send(crowd, (43, 21) - crowd.positions[:50], WEST)
    arrive(crowd, 80, any_dt)
    assert is_east(crowd).tolist() == [True] * 50 + [False] * 50


def test_agents_with_goals_of_their_own_cross_both_ways(any_dt):
    crowd = fm.Crowd(two_floors(), 30, links=True)
    starts = np.vstack([block(4, 5, 3, 5), block(36, 5, 3, 5)])
    crowd.send_each(crowd.add(starts, radius=RADIUS, speed=SPEED), starts[::-1])
    arrive(crowd, 25, any_dt)
    assert is_east(crowd).tolist() == [True] * 15 + [False] * 15


@pytest.mark.parametrize("cost", [0, 2, 10])
def test_a_crossing_takes_as_long_as_a_walk_of_that_cost(any_dt, cost):
    crowd = fm.Crowd(two_floors(cost), 1, links=True)
    send(crowd, (10.5, 10.5), EAST)
    crowd.update(any_dt)
    assert crowd.remaining[0] == pytest.approx(5 + cost + 10)
    until_on_link(crowd, any_dt)
    entered, teleports, steps = crowd.positions.copy(), crowd._arrays["teleports"][0], 0
    assert 15.5 - entered[0, 0] <= 0.5 + RADIUS
    while crowd.on_link[0]:
        assert (crowd.positions == entered).all()
        assert not crowd.velocities.any()
        assert 10 - 1e-6 <= crowd.remaining[0] <= 10.2 + cost
        crowd.update(any_dt)
        steps += 1
    assert steps == max(round(cost / SPEED / any_dt), 1)
    assert crowd.interpolated(0)[0].tolist() == [27.5, 10.5]
    assert crowd._arrays["teleports"][0] == teleports + 1


def test_a_links_length_is_in_cells_of_any_size():
    grid = fm.Grid([[True, False, True]], cell_size=32, step_size=5)
    grid.set_link((0, 0), (2, 0), 15)
    crowd = fm.Crowd(grid, 1, links=True)
    send(crowd, (16, 16), (80, 16), radius=12, speed=96)
    until_on_link(crowd)
    play(crowd, 0.95)
    assert crowd.on_link[0]
    play(crowd, 0.1)
    assert crowd.arrived[0]


@pytest.mark.parametrize(("cost", "most"), [(0.1, 1), (2.4, 3), (40, 30)])
def test_one_enters_for_each_diameter_walked_while_there_is_room(any_dt, cost, most):
    crowd, entries, loads = going_east(two_floors(cost), 30), {}, []
    for step in range(round(9 / any_dt)):
        crowd.update(any_dt)
        entries = dict.fromkeys(np.flatnonzero(crowd.on_link), step * any_dt) | entries
        loads.append(crowd.on_link.sum())
    assert max(loads) == most
    gaps = np.diff(sorted(entries.values()))
    assert gaps.min() >= 2 * RADIUS / SPEED - any_dt - 1e-9
    assert np.median(gaps) == pytest.approx(2 * RADIUS / SPEED, rel=0.01)


def test_a_plugged_exit_fills_the_link_and_heaps_up_nobody(any_dt):
    crowd = going_east(two_floors(passages=True), 20)
    crowd.hold(guard := crowd.add((29.5, 10.5), radius=RADIUS, speed=SPEED, team=1))
    play(crowd, 10, any_dt)
    assert is_east(crowd)[:20].sum() <= 3
    assert crowd.stuck[crowd.on_link].tolist() == [True, True]
    crowd.remove(guard)
    arrive(crowd, 20, any_dt)


@pytest.mark.parametrize("goal", [(27.5, 10.5), (28.5, 10.5)])
@pytest.mark.parametrize("cost", [0, 2])
def test_nobody_arrives_short_of_a_link_whose_exit_is_the_goal(goal, cost):
    crowd = going_east(two_floors(cost), 30, goal)
    arrive(crowd, 15)
    assert is_east(crowd).all()


def test_one_that_stands_on_an_exit_is_pushed_aside_unless_it_is_held():
    crowd = going_east(two_floors(), 1)
    crowd.hold(idler := crowd.add((27.5, 10.5), radius=RADIUS, speed=SPEED))
    play(crowd, 5)
    assert crowd.on_link[0]
    crowd.stop(idler)
    arrive(crowd, 4, ids=np.array([0]))


def test_three_floors_whose_traffic_goes_round_do_not_deadlock():
    grid, lifts = room(32, 11, (10, 0, 1, 11), (21, 0, 1, 11)), [(5, 1), (16, 1), (27, 1)]
    grid.set_link(lifts, np.roll(lifts, 1, axis=0), 1)
    crowd = fm.Crowd(grid, 60, links=True)
    for floor in range(3):
        send(crowd, block(11 * floor + 3, 3, 5, 4), (11 * ((floor + 1) % 3) + 5, 9))
    arrive(crowd, 30)


def test_a_slow_link_backs_up_the_one_that_leads_to_it():
    grid = room(43, 21, (16, 0, 11, 21))
    grid.set_walkable((21, 10), True)
    grid.set_link([FOOT, (21, 10)], [(21, 10), HEAD], [1, 4])
    crowd = going_east(grid, 20)
    crowd.hold(guard := crowd.add((27.5, 10.5), radius=RADIUS, speed=SPEED))
    play(crowd, 8)
    assert len(crowd.near((21.5, 10.5), 1)) == 1
    crowd.remove(guard)
    arrive(crowd, 15)


@guides
@pytest.mark.parametrize(("cost", "is_taken"), [(2, True), (13, False)])
def test_a_link_is_taken_if_it_beats_a_goal_in_sight(count, cost, is_taken):
    grid = room(43, 21)
    grid.set_link(FOOT, HEAD, cost)
    crowd = going_east(grid, count)
    arrive(crowd, 15)
    crossed = crowd._arrays["teleports"][:count] > 1
    assert crossed.mean() > 0.7 if is_taken else not crossed.any()


@guides
@pytest.mark.parametrize("diagonals", ["clear", "always", "never"])
def test_links_lead_through_thin_walls_and_nothing_else_does(count, diagonals):
    grid = fm.Grid(np.ones((21, 43), bool), diagonals=diagonals)
    grid.set_step(block(20, 0, 1, 21).astype(int), block(21, 0, 1, 21).astype(int), False)
    grid.set_link((21, 10), (40, 2))  # its entry is just behind the wall
    crowd = going_east(grid, count)
    play(crowd, 5)
    assert crowd.stuck[:count].all()
    grid.set_link((3, 3), (30, 3))
    arrive(crowd, 20)
    assert is_east(crowd).all()


@guides
def test_who_cannot_take_a_link_is_stuck(count):
    crowds = [fm.Crowd(two_floors(), 20), *(fm.Crowd(two_floors(), 20, links=True) for _ in "ab")]
    crowds[2].grid.set_link(FOOT, HEAD, None, both_ways=False)
    for crowd, radius in zip(crowds, [RADIUS, 0.6, RADIUS], strict=True):
        ids = send(crowd, 2 * block(1, 1, 4, 5)[:count], EAST, radius=radius)
        play(crowd, 5)
        assert crowd.stuck[ids].all()
        assert not is_east(crowd).any()


def test_each_kind_takes_the_links_of_its_own_grid():
    crowd = fm.Crowd([room(43, 21, (21, 0, 1, 21)), two_floors()], 2, links=True)
    send(crowd, [(12, 9), (12, 11)], EAST, kind=[0, 1])
    play(crowd, 6)
    assert (crowd.stuck.tolist(), crowd.arrived.tolist()) == ([True, False], [False, True])


@pytest.mark.parametrize("count", [4, 20], ids=["routes", "field"])
def test_those_on_a_removed_link_finish_and_the_rest_take_another(any_dt, count):
    crowd = going_east(two_floors(8), count)
    first = until_on_link(crowd, any_dt)
    crowd.grid.set_link(FOOT, HEAD, None)
    play(crowd, 3, any_dt)
    assert np.flatnonzero(is_east(crowd)).tolist() == [first]
    assert crowd.stuck.sum() == count - 1
    crowd.grid.set_link((18, 2), (24, 2))
    arrive(crowd, 20, any_dt)
    assert is_east(crowd).all()


def test_one_whose_exit_is_built_over_walks_out_of_the_wall():
    crowd = going_east(two_floors(), 1)
    until_on_link(crowd)
    crowd.grid.set_walkable([FOOT, HEAD], False)
    arrive(crowd, 5)
    assert not in_walls(crowd).any()


def test_a_layout_forms_beyond_a_link():
    crowd = going_east(two_floors(), 12)
    crowd.send(range(12), EAST, layout="box")
    arrive(crowd, 15)
    assert is_east(crowd).all()
    assert crowd._arrays["squad"][:12].all()


def test_an_agent_on_a_link_touches_nothing():
    crowd = going_east(two_floors(40), 1)
    until_on_link(crowd)
    crowd.hold(0)
    spot = crowd.positions[0].copy()
    other = crowd.add(spot - (2, 0), radius=RADIUS, speed=SPEED, team=1)
    crowd.push([0, *other], (2, 0))
    play(crowd, 0.2)
    assert crowd.positions[:2] == pytest.approx(np.array([spot, spot]))
    assert crowd.near(spot, 1).tolist() == crowd.inside((0, 0, 43, 21)).tolist() == [1]
    assert crowd.nearest(other, [0]).tolist() == [-1]
    play(crowd, 10)
    assert (crowd.positions[0].tolist(), crowd.held[0]) == ([27.5, 10.5], True)


def test_a_new_order_waits_for_the_end_of_the_link():
    crowd = going_east(two_floors(), 1)
    until_on_link(crowd)
    crowd.send(0, WEST)
    arrive(crowd, 6)
    assert crowd._arrays["teleports"][0] == 3


@pytest.mark.parametrize("leave", [fm.Crowd.remove, lambda crowd, id: crowd.teleport(id, (3, 3))])
def test_removing_or_teleporting_takes_an_agent_off_its_link(leave):
    crowd = going_east(two_floors(), 2)
    leave(crowd, until_on_link(crowd))
    assert not crowd.on_link.any()
    arrive(crowd, 12)


def tangled(random):
    """Two kinds among walls, costs and links at random."""
    grids = [fm.Grid(random.random((16, 16)) > 0.25) for _ in range(2)]
    grids[1].set_cost(random.integers(16, size=(20, 2)), 3)
    crowd = fm.Crowd(grids, 50, links=True, costs_slow=True)
    starts, kinds = scattered(random, block(0, 0, 16, 16), 50), random.integers(2, size=50)
    send(crowd, starts, (8, 8), kind=kinds)
    return crowd


def stir(crowd, seed):
    random = np.random.default_rng(seed)
    for grid in crowd.grids:
        entries = random.integers(16, size=(5, 2))
        exits = (entries + random.integers(1, 16, size=(5, 2))) % 16
        grid.set_link(entries, exits, random.choice([0, 1, 3]), both_ways=seed % 2 == 0)
        grid.set_link(*list(grid.links())[seed % 5], None)
    crowd.send(random.choice(50, 30), random.uniform(0, 16, 2))
    crowd.send_each(random.permutation(50)[:5], random.uniform(0, 16, (5, 2)))
    crowd.hold(random.integers(50))


@pytest.mark.parametrize("seed", range(3))
def test_links_lead_nobody_into_a_wall(any_dt, seed):
    crowd = tangled(np.random.default_rng(seed))
    excused = in_walls(crowd)
    for turn in range(8):
        stir(crowd, 10 * seed + turn)
        for _ in range(10):
            play(crowd, 0.07, any_dt)
            overlapping = in_walls(crowd)
            assert not (overlapping & ~excused).any()
            assert not (crowd.arrived & crowd.on_link).any()
            excused = overlapping
    assert crowd._arrays["teleports"].sum() > 60


def test_a_saved_crowd_goes_on_the_same():
    crowd = tangled(np.random.default_rng(0))
    check_saves(crowd, 200, lambda each, frame: frame % 35 or stir(each, frame))


def test_a_snapshot_brings_back_queues_and_crossings():
    crowd = going_east(two_floors(), 20)
    play(crowd, 2.1)
    snapshot, on_link, ends = fm.snapshot(crowd), crowd.on_link.copy(), []
    assert on_link.any()
    for _ in range(2):
        play(crowd, 1.05)
        crowd.grid.set_link(FOOT, (30, 3), 0)
        play(crowd, 1)
        ends.append(crowd.positions.tobytes())
        snapshot.restore()
        assert (crowd.on_link == on_link).all()
    assert ends[0] == ends[1]


def with_array(saved, name, value):
    return {"agents": saved["agents"] | {name: ("<f8", (1,), np.float64(value).tobytes())}}


def with_exits(saved, exits):
    [subgroup] = saved["subgroups"]
    return {"subgroups": [subgroup | {"field": subgroup["field"] | {"exits": exits}}]}


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: {"links": False},
        lambda saved: {"link_waits": [((0, 1), "soon")]},
        lambda saved: with_array(saved, "link_ends", 43 * 21),
        lambda saved: with_array(saved, "to_exit", np.nan),
        lambda saved: with_array(saved, "past_entry", -1),
        lambda saved: with_exits(saved, b""),
        lambda saved: with_exits(saved, np.array([10 * 43 + 15, 43 * 21], "<i4").tobytes()),
    ],
)
def test_a_damaged_save_is_refused(damage):
    crowd = going_east(two_floors(), 20)
    until_on_link(crowd)
    saved = pickle.loads(pickle.dumps(crowd)).__getstate__()
    with pytest.raises(ValueError, match="damaged"):
        fm.Crowd.__new__(fm.Crowd).__setstate__(saved | damage(saved))


def test_links_is_a_flag():
    with pytest.raises(TypeError, match="links"):
        fm.Crowd(room(2, 2), 1, links=[])
