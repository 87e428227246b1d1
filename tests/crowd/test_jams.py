"""Agents get past their own team, and never through another or through one that holds."""

import math

import numpy as np
import pytest

import fastmove as fm
from tests.crowd import jams
from tests.crowd.scenes import (
    SPEED,
    arrive,
    block,
    check_at_rest,
    play,
    room,
    scattered,
    sent,
)

SAMPLE = [
    *("1v1 w1 l20", "10v10 w1 l5 r0.5", "10v10 w2 l5", "50v50 w1 l20", "50v50 w3 l20"),
    *("crossing 4x20 w1", "circle 100x1", "rooms 300 door1", "closets 20x10", "stairs"),
    *("dead end", "dead end, idle", "giants", *jams.UNTUNED),
]


@pytest.mark.parametrize("name", SAMPLE)
@pytest.mark.parametrize("seed", range(2))
def test_everyone_arrives(name, seed, dt):
    assert jams.build(name, seed).play(dt).seconds < math.inf


@pytest.mark.parametrize(("radius", "seed"), [(0.4, 0), (0.5, 1)])
def test_a_large_group_passes_a_door_of_one_cell(radius, seed, dt):
    grid = room(70, 50, (36, 0, 1, 25), (36, 26, 1, 24))
    starts = scattered(np.random.default_rng(seed), block(8, 12, 22, 26), 400)
    crowd = sent(grid, starts, (56.5, 25.5), radius)
    arrive(crowd, 500, dt)  # an exact fit passes about one a second
    assert crowd.positions[:400, 0].min() > 37


@pytest.mark.parametrize(("count", "seed"), [(150, 0), (150, 1), (300, 2)])
def test_armies_cross_on_a_bridge(count, seed, dt):
    random, grid = np.random.default_rng(seed), room(92, 40, (40, 0, 12, 19), (40, 22, 12, 18))
    west, east = (scattered(random, block(x, 10, 18, 20), count) for x in (18, 56))
    crowd, _ = jams.Jam(grid, [jams.Party(west, (78, 20)), jams.Party(east, (14, 20))]).crowd()
    arrive(crowd, count, dt)
    check_at_rest(crowd, 5, dt)


def head_on(teams=0, **options):
    """Two agents that swap the ends of a corridor one cell wide. They meet after 3 seconds."""
    crowd = fm.Crowd(room(30, 1), 2, **options)
    ids = crowd.add([(2.5, 0.5), (27.5, 0.5)], radius=0.4, speed=SPEED, team=teams)
    crowd.send_each(ids, [(27.5, 0.5), (2.5, 0.5)])
    return crowd


def check_blocked(crowd, dt, all_stuck=True):
    for _ in range(round(15 / dt)):
        crowd.update(dt)
        assert crowd.positions[1, 0] - crowd.positions[0, 0] > 0.5
    assert crowd.stuck.all() if all_stuck else crowd.stuck.any()
    assert not crowd.arrived.any()


def test_two_teams_block_each_other_until_they_are_one(dt):
    crowd = head_on(teams=[0, 1])
    check_blocked(crowd, dt)
    crowd.teams[1] = 0
    arrive(crowd, 10, dt)
    assert not crowd.stuck.any()


def test_nobody_passes_through_while_pass_after_is_none(dt):
    crowd = head_on(pass_after=None)
    check_blocked(crowd, dt, all_stuck=False)  # the one nearer its goal slowly shoves the other
    crowd.pass_after = 0.5
    arrive(crowd, 10, dt)


@pytest.mark.parametrize("wait", [0, 1, 3])
def test_pass_after_is_the_wait_before_passing(wait, dt):
    crowd, seconds = head_on(pass_after=wait), 0
    while crowd.positions[0, 0] < crowd.positions[1, 0] and seconds < 10:
        crowd.update(dt)
        seconds += dt
    assert 2.8 + wait < seconds < 4 + wait


def test_those_who_pass_through_part_gently(dt):
    crowd = head_on()
    for _ in range(round(10 / dt)):
        crowd.update(dt)
        assert np.linalg.norm(crowd.velocities, axis=1).max() <= 1.51 * SPEED
    assert crowd.arrived.all()


def test_repeating_an_order_does_not_hide_that_an_agent_is_stuck(dt):
    crowd = head_on(teams=[0, 1])
    for second in range(12):
        crowd.send(0, (27.5, 0.5))
        play(crowd, 1, dt)
        if not 5 <= second <= 7:
            assert crowd.stuck[0] == (second > 7)


def post(crowd, positions, how):
    """Add agents that stand their ground."""
    ids = crowd.add(positions, radius=0.4, speed=SPEED if how == "held" else 0)
    if how == "held":
        crowd.hold(ids)
    return ids


standing = pytest.mark.parametrize("how", ["held", "no speed"])


@standing
@pytest.mark.parametrize("count", [1, 40])
@pytest.mark.parametrize("seed", range(2))
def test_a_line_that_stands_is_walked_round(how, count, seed, dt):
    starts = scattered(np.random.default_rng(seed), block(5, 16, 8, 8), count)
    crowd, line = sent(room(60, 40), starts, (50, 20)), block(30, 12, 1, 15)
    guards = post(crowd, line, how)
    arrive(crowd, 30, dt, np.arange(count))
    assert (crowd.positions[guards] == line).all()


@standing
@pytest.mark.parametrize("count", [1, 40])
@pytest.mark.parametrize("delay", [0, 1.5])
def test_the_other_bridge_is_taken_when_one_is_held(how, count, delay, dt):
    grid = room(60, 40, (27, 0, 6, 9), (27, 12, 6, 18), (27, 33, 6, 7))
    crowd = sent(grid, block(5, 6, 5, 8)[:count], (50, 10))
    play(crowd, delay, dt)
    guards = post(crowd, block(30, 9, 1, 3), how)
    arrive(crowd, 50, dt, np.arange(count))
    assert (crowd.positions[guards] == block(30, 9, 1, 3)).all()


@standing
@pytest.mark.parametrize("count", [1, 10])
def test_agents_queue_behind_one_that_shuts_the_only_way(how, count, dt):
    crowd = sent(room(40, 1), block(1, 0, count, 1), (35.5, 0.5))
    guard = post(crowd, (20.5, 0.5), how)
    play(crowd, 15, dt)
    assert 18.5 < crowd.positions[:count, 0].max() < 20
    assert crowd.stuck[:count].all()
    crowd.remove(guard)
    arrive(crowd, 15, dt)


def test_an_agent_with_no_speed_holds_its_ground():
    crowd = sent(room(60, 20), block(2, 5, 8, 10), (52, 10))
    [turret] = crowd.add((25, 10), radius=1.2, speed=0)
    play(crowd, 25)
    assert crowd.arrived[:80].all()
    assert crowd.positions[turret].tolist() == [25, 10]


@pytest.mark.parametrize("y", [0.4, 0.5, 9.5, 9.6])
@pytest.mark.parametrize("team", [0, 1])
def test_one_who_stands_by_a_wall_is_passed_on_the_open_side(y, team, dt):
    crowd = sent(room(40, 10), [(2, y)], (38, y))
    [bystander] = crowd.add((10, y), radius=0.4, speed=SPEED, team=team)
    arrive(crowd, 13, dt, np.arange(1))
    assert math.dist(crowd.positions[bystander], (10, y)) < 3
