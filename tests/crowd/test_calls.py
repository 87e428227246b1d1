"""Ids, views, hold, push, teleport and nearest, and what a bad call does."""

import math
import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.crowd.scenes import (
    DT,
    arrive,
    block,
    check_at_rest,
    plan,
    play,
    room,
    sent,
)
from tests.signals import interrupted, needs_timer


def test_ids_speeds_and_queries():
    crowd = fm.Crowd(room(20, 20), 3)
    assert crowd.add([(2, 2), (5, 2), (9, 2)], radius=0.4, speed=[4, 4, 0]).tolist() == [0, 1, 2]
    crowd.send([0, 1, 2], (9, 18))
    crowd.remove(1)
    assert (len(crowd), crowd.near((8, 2), 7).tolist()) == (2, [2, 0])
    assert crowd.add((15, 2), radius=1, speed=1).tolist() == [1]
    crowd.speeds[0] = 2
    crowd.update(1)
    assert np.linalg.norm(crowd.velocities, axis=1) == pytest.approx([2, 0, 0])
    assert crowd.inside((9, 0, 7, 3)).tolist() == [1, 2]
    assert crowd.interpolated(0)[0].tolist() == [2, 2]
    crowd.stop(crowd.active)
    check_at_rest(crowd, within=0)


def test_a_reused_id_inherits_nothing():
    crowd = fm.Crowd(room(20, 20), 2)
    crowd.add([(2, 2), (5, 5)], radius=0.4, speed=4, team=[-3, 7])
    assert (crowd.teams.tolist(), crowd.teams.dtype, crowd.pass_after) == ([-3, 7], np.int32, 1)
    crowd.hold(0)
    crowd.send(1, (18, 18))
    play(crowd, 1)
    crowd.remove([0, 1])
    crowd.add([(2, 2), (5, 5)], radius=0.4, speed=4)
    play(crowd, 1)
    assert (crowd.teams.tolist(), crowd.held.tolist()) == ([0, 0], [False, False])
    assert crowd.positions.tolist() == [[2, 2], [5, 5]]


@pytest.mark.parametrize(
    "release",
    [
        lambda crowd: crowd.stop(0),
        lambda crowd: crowd.send(0, (9, 9)),
        lambda crowd: crowd.send(0, (18, 2)),
        lambda crowd: crowd.send(0, (9, 9), layout="box"),
        lambda crowd: crowd.send_each(0, (9, 9)),
        lambda crowd: crowd.send_to_any(0, [(9, 9), (1, 18)]),
    ],
)
def test_a_held_agent_stands_until_its_next_order(release):
    crowd = sent(room(20, 20), [(2, 2)], (18, 2))
    play(crowd, 1)
    crowd.hold(0)
    place = crowd.positions[0].copy()
    crowd.add(np.add(place, (0.1, 0)), radius=1, speed=4)
    crowd.push(0, (0, 3))
    play(crowd, 6)
    assert (crowd.positions[0] == place).all()
    assert (crowd.held[0], crowd.stuck[0], crowd.remaining[0]) == (True, False, 0)
    release(crowd)
    crowd.push(0, (0, 3))
    assert not crowd.held[0]
    assert crowd.positions[0] == pytest.approx(np.add(place, (0, 3)))


def test_held_is_read_only():
    with pytest.raises(ValueError, match="read-only"):
        fm.Crowd(room(4, 4), 1).held[0] = True


def test_a_push_moves_each_by_its_offset_in_the_order_of_the_ids():
    crowd = fm.Crowd(room(20, 20), 3)
    crowd.add([(2, 2), (6, 2), (10, 2)], radius=0.4, speed=[4, 0, 4])
    crowd.push([1, 0], [(0, 7), (1, 0)])
    crowd.push(crowd.active, (0, 1))
    assert crowd.positions == pytest.approx(np.array([(3, 3), (6, 10), (10, 3)]))


@pytest.mark.parametrize(
    ("offset", "end"), [((8, 0), (9.6, 5)), ((8, 6), (9.6, 11)), ((-1e6, 1e6), (0.4, 19.6))]
)
def test_a_push_slides_along_walls(offset, end):
    crowd = fm.Crowd(room(20, 20, (10, 0, 1, 20)), 1)
    crowd.push(crowd.add((5, 5), radius=0.4, speed=4), offset)
    assert crowd.positions[0] == pytest.approx(end, abs=0.01)


def test_a_push_does_not_move_an_agent_that_is_in_a_wall():
    crowd = fm.Crowd(room(20, 20), 1)
    crowd.add((5.5, 5.5), radius=0.4, speed=4)
    crowd.grid.set_walkable((5, 5), False)
    crowd.push(0, (3, 0))
    assert crowd.positions[0].tolist() == [5.5, 5.5]


@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize("delay", [1, 20], ids=["on the way", "after arriving"])
@pytest.mark.parametrize("move", ["push", "teleport"])
def test_an_agent_that_is_moved_keeps_its_order(count, delay, move, dt):
    grid = room(90, 60, (0, 10, 50, 1))
    crowd = sent(grid, block(52, 2, 4, 5)[:count], (70, 5))
    play(crowd, delay, dt)
    if move == "push":
        crowd.push(0, (0, 40))
        crowd.push(0, (-45, 0))
    else:
        crowd.teleport(0, (5, 45))
    play(crowd, 1, dt)
    assert not crowd.arrived[0]
    arrive(crowd, 30, dt)
    assert len(crowd.near((70, 5), 5)) == count


def test_a_teleport_is_seen_at_once_and_is_not_drawn_as_a_walk():
    crowd = fm.Crowd(room(20, 20, (10, 0, 1, 20)), 2)
    crowd.add([(2, 2), (4, 4)], radius=0.4, speed=4)
    crowd.hold(1)
    crowd.update(DT)
    crowd.teleport([1, 0], [(15, 3), (17, 9)])
    assert crowd.positions.tolist() == crowd.interpolated(0.5).tolist() == [[17, 9], [15, 3]]
    assert (crowd.near((15, 3), 1).tolist(), crowd.held.tolist()) == ([1], [False, True])
    crowd.update(DT)
    assert not crowd.velocities.any()


def nearest_by_trying_all(positions, agent, among, within):
    squares = [(((positions[other] - positions[agent]) ** 2).sum(), other) for other in among]
    close = [(square, other) for square, other in squares if other != agent and square <= within**2]
    return min(close, default=(0, -1))[1]


@pytest.mark.parametrize("seed", range(24))
def test_nearest_agrees_with_trying_all(seed):
    random, count = np.random.default_rng(seed), 90
    crowd = fm.Crowd(fm.Grid(np.ones((50, 200), bool), cell_size=(2, 3), origin=(-8, 5)), count)
    spans = [(400, 150), (12, 12), (400, 1), (1, 1)][seed % 4]
    # Whole numbers give ties, and distances of exactly `within`.
    points = random.integers(0, spans, (count, 2)) + (seed % 3 == 0) * random.random((count, 2))
    crowd.add(np.add(points, (-8, 5)), radius=0.4, speed=4)
    crowd.remove(random.permutation(count)[:10])
    living = np.flatnonzero(crowd.active)
    for within in 0, 1, 5, 60, math.inf:
        ids, among = random.choice(living, 40), random.choice(living, random.choice([1, 3, 70]))
        expected = [nearest_by_trying_all(crowd.positions, each, among, within) for each in ids]
        assert crowd.nearest(ids, among, within=within).tolist() == expected


@pytest.mark.parametrize("seed", range(4))
def test_near_and_inside_agree_with_trying_all(seed):
    random, crowd = np.random.default_rng(seed), fm.Crowd(fm.Grid(np.ones((12, 12), bool)), 99)
    crowd.add(random.integers(0, 12, (90, 2)), radius=0.4, speed=4)  # whole numbers give ties
    crowd.remove(random.permutation(90)[:20])
    living = [(id, *crowd.positions[id]) for id in np.flatnonzero(crowd.active)]
    for left, top, size in random.integers(0, 8, (10, 3)).tolist():
        by_distance = sorted(((x - left) ** 2 + (y - top) ** 2, id) for id, x, y in living)
        near = [id for squared, id in by_distance if squared <= size**2]
        inside = [id for id, x, y in living if 0 <= x - left < size and 0 <= y - top < 3]
        assert crowd.near((left, top), size).tolist() == near
        assert crowd.inside((left, top, size, 3)).tolist() == inside


def test_nearest_takes_masks_and_nobody():
    crowd = fm.Crowd(room(20, 20), 3)
    crowd.add([(2, 2), (3, 2), (9, 2)], radius=0.4, speed=4, team=[0, 0, 1])
    assert crowd.nearest(crowd.teams == 0, crowd.teams == 1).tolist() == [2, 2]
    assert crowd.nearest([2, 0], []).tolist() == [-1, -1]
    assert crowd.nearest([], crowd.active).tolist() == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda crowd: crowd.add([(1, 1)] * 61, radius=1, speed=1), "capacity is 62"),
        (lambda crowd: crowd.add((11, 1), radius=1, speed=1), "outside the grid"),
        (lambda crowd: crowd.add((1, 1), radius=0, speed=1), "radius"),
        (lambda crowd: crowd.add((1, 1), radius=1, speed=math.nan), "speed"),
        (lambda crowd: crowd.remove([0, 5]), "no agent with id 5"),
        (lambda crowd: crowd.send([0, 1], (1, 1), layout="phalanx"), "'wedge'"),
        (lambda crowd: crowd.send([0, 1], (1, 1), layout="box", spacing=0.5), "spacing"),
        (lambda crowd: crowd.send([0, 1], (1, 1), layout=[(0, 0)]), "1 offsets for 2"),
        (lambda crowd: crowd.send([0, 1], (1, 1), facing=0), "need a layout"),
        (lambda crowd: crowd.send_to_any(0, []), "empty"),
        (lambda crowd: crowd.add((1, 1), radius=1, speed=1, team=2**31), "team"),
        (lambda crowd: crowd.add([(1, 1)] * 3, radius=1, speed=1, team=[0, 1]), "team"),
        (lambda crowd: crowd.send_each([0, 1], [(1, 1)] * 3), "goals"),
        (lambda crowd: crowd.send_each([0, 1], [(1, 1), (math.nan, 1)]), "goals"),
        (lambda crowd: crowd.send_each([0, 0], [(1, 1), (2, 2)]), "ids?"),
        (lambda crowd: crowd.send_each([0, 5], (1, 1)), "no agent with id 5"),
        (lambda crowd: crowd.hold([0, 5]), "no agent with id 5"),
        (lambda crowd: crowd.push([0, 5], (1, 1)), "no agent with id 5"),
        (lambda crowd: crowd.push([0, 1], [(1, 1)] * 3), "offsets"),
        (lambda crowd: crowd.push([0, 1], [(1, 1), (math.inf, 0)]), "offsets"),
        (lambda crowd: crowd.teleport([0, 1], [(1, 1), (11, 1)]), "outside the grid"),
        (lambda crowd: crowd.teleport([0, 1], [(1, 1)] * 3), "positions"),
        (lambda crowd: crowd.teleport([1, 1], [(1, 1), (2, 2)]), "ids?"),
        (lambda crowd: crowd.nearest(0, [1, 5]), "no agent with id 5"),
        (lambda crowd: crowd.nearest(0, 1, within=-1), "within"),
        (lambda crowd: crowd.nearest(0, 1, within=math.nan), "within"),
        (lambda crowd: setattr(crowd, "pass_after", -1), "pass_after"),
        (lambda crowd: setattr(crowd, "pass_after", math.nan), "pass_after"),
        (lambda crowd: fm.Crowd(crowd.grid, 1, pass_after=-1), "pass_after"),
        (lambda crowd: crowd.update(1e9), "100,000"),
    ],
)
def test_bad_arguments_change_nothing(call, message):
    crowd = sent(room(10, 10), [(2, 2), (4, 4)], (8, 8))
    before = pickle.dumps(crowd)
    with pytest.raises(ValueError, match=message):
        call(crowd)
    assert pickle.dumps(crowd) == before


@pytest.mark.parametrize("team", [0.5, "red", None])
def test_a_team_is_a_whole_number(team):
    with pytest.raises((TypeError, ValueError), match="team"):
        fm.Crowd(room(4, 4), 1).add((1, 1), radius=0.4, speed=4, team=team)


def test_the_shortest_step_keeps_velocities_finite():
    crowd = sent(room(10, 10), [(2, 2), (2.1, 2)], (8, 8))
    crowd.update(5e-324)
    assert np.isfinite(crowd.velocities).all()


def test_a_bad_speed_moves_nobody():
    crowd = sent(room(10, 10), [(2, 2), (4, 4)], (8, 8))
    crowd.speeds[1] = -1
    with pytest.raises(ValueError, match="id 1"):
        crowd.update(DT)
    assert crowd.positions[0].tolist() == [2, 2]


@needs_timer
def test_ctrl_c_leaves_the_crowd_at_the_end_of_a_step():
    """Agents that walk in parallel go equally far only if each has had as many steps."""
    starts = block(0, 0, 1, 2000) * (1, 2)
    crowd = fm.Crowd(room(2000, 4000), 2000)
    crowd.send_each(crowd.add(starts, radius=0.4, speed=4), np.add(starts, (1990, 0)))
    plan(crowd)
    before = crowd.positions[:, 0].copy()
    with interrupted(0.03):
        crowd.update(490)
    walked = crowd.positions[:, 0] - before
    assert 0.03 < walked[0] < 1900
    assert np.ptp(walked) < 1e-3
    twin = pickle.loads(pickle.dumps(crowd))
    play(crowd, 0.2), play(twin, 0.2)
    assert (crowd.positions == twin.positions).all()
