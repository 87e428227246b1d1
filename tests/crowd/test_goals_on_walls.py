"""For a goal on a wall, each agent goes to the closest point to it that it can reach."""

import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.crowd.scenes import (
    DT,
    RADIUS,
    SPEED,
    arrive,
    block,
    check_at_rest,
    play,
    room,
    scattered_walls,
    sent,
)

ORDERS = {
    "send": lambda crowd, ids, goal: crowd.send(ids, goal),
    "send_each": lambda crowd, ids, goal: crowd.send_each(ids, [goal] * len(ids)),
    "send_to_any": lambda crowd, ids, goal: crowd.send_to_any(ids, [goal, (0.5, 0.5)]),
    "box": lambda crowd, ids, goal: crowd.send(ids, goal, layout="box"),
    "ring": lambda crowd, ids, goal: crowd.send(ids, goal, layout="ring"),
}


def divided(wall_height=20):
    return room(21, 21, (10, 0, 1, wall_height))


def route_end(grid, start, click, radius):
    return grid.find_route(start, click, box=(2 * radius, 2 * radius), nearest=True).points[-1]


@pytest.mark.parametrize("order", ORDERS)
def test_a_click_on_the_near_face_of_a_wall_is_walked_up_to(order, dt):
    crowd = fm.Crowd(divided(), 1)
    ORDERS[order](crowd, crowd.add((13.5, 2.5), radius=RADIUS, speed=SPEED), (10.95, 2.5))
    arrive(crowd, 1, dt)
    assert crowd.positions[0] == pytest.approx((11.4, 2.5), abs=0.01)


def test_300_clicks_on_a_wall_end_where_a_route_does():
    random, grid = np.random.default_rng(0), divided()
    starts = random.permutation([*block(0, 0, 10, 21), *block(11, 0, 10, 21)])[:300]
    clicks = random.uniform((10, 0), (11, 20), (300, 2))
    crowd = fm.Crowd(grid, 300, separation=False)
    crowd.send_each(crowd.add(starts, radius=RADIUS, speed=SPEED), clicks)
    arrive(crowd, 15)
    ends = [route_end(grid, *pair, RADIUS) for pair in zip(starts, clicks, strict=True)]
    assert crowd.positions == pytest.approx(np.array(ends), abs=0.01)


@pytest.mark.parametrize(("radius", "share"), [(0.1, 0.35), (0.4, 0.35), (0.5, 0.3), (0.8, 0.12)])
@pytest.mark.parametrize("seed", range(4))
def test_clicks_on_scattered_walls_and_off_the_map_end_as_close_as_a_route(seed, radius, share):
    random = np.random.default_rng(seed)
    walkable = scattered_walls(random, 24, share)[0].to_array()
    cell_size, origin = np.array([(1, 1), (16, 12)][seed % 2]), np.array([-7.5, 3]) * seed
    grid = fm.Grid(walkable, cell_size=tuple(cell_size), origin=tuple(origin))
    radius *= cell_size.min()
    walls = np.argwhere(~np.pad(walkable, 1).T) - 1
    clicks = random.permutation(walls)[:100] + random.uniform(0.01, 0.99, (100, 2))
    clicks[::4] = np.floor(clicks[::4]) + 0.5
    clicks, points = origin + clicks * cell_size, origin + random.random((100, 2)) * 24 * cell_size
    starts = [route_end(grid, point, point, radius) for point in points]
    crowd = fm.Crowd(grid, 100, separation=False)
    crowd.send_each(crowd.add(starts, radius=radius, speed=SPEED * cell_size.min()), clicks)
    play(crowd, 30)
    ends = [route_end(grid, *pair, radius) for pair in zip(starts, clicks, strict=True)]
    found, closest = (np.linalg.norm(each - clicks, axis=1) for each in (crowd.positions, ends))
    assert found == pytest.approx(closest, abs=radius)
    assert (abs(found - closest) < 0.02 * radius).sum() >= 95
    assert (crowd.arrived != crowd.stuck).all()


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("count", [3, 40], ids=["routes", "a field"])
@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("depth", [0.05, 0.5], ids=["near face", "middle"])
def test_a_squad_stays_on_its_side_of_the_wall(order, count, side, depth):
    crowd = fm.Crowd(divided(), count)
    starts = (block(2, 0, 5, 8)[:count] + np.array([0.5, 0])) * (side, 1) + (10.5, 4)
    goal = 10.5 + side * (0.5 - depth), 8.5
    ids = crowd.add(starts, radius=RADIUS, speed=SPEED)
    if order == "send_to_any":
        crowd.send_to_any(ids, [goal, (10.5 - side * 9, 0.5)])
    else:
        ORDERS[order](crowd, ids, goal)
    arrive(crowd, 15)
    check_at_rest(crowd, 4)
    assert ((crowd.positions[:, 0] - 10.5) * side > 0).all()


@pytest.mark.parametrize("order", ["send", "send_each", "box"])
@pytest.mark.parametrize("count", [2, 20], ids=["routes", "a field"])
@pytest.mark.parametrize("wall_height", [20, 21], ids=["open", "sealed"])
def test_agents_on_both_sides_of_a_click_on_the_middle_keep_to_them(order, count, wall_height):
    crowd = fm.Crowd(divided(wall_height), 2 * count)
    starts = [*block(3, 2, 4, 5)[:count], *block(14, 2, 4, 5)[:count]]
    ORDERS[order](crowd, crowd.add(starts, radius=RADIUS, speed=SPEED), (10.5, 4.5))
    arrive(crowd, 15)
    assert (crowd.positions[:, 0] > 10.5).tolist() == [False] * count + [True] * count


def test_a_layout_forms_on_the_side_that_is_nearer_by_path():
    grid = room(30, 21, (10, 0, 1, 18), (0, 10, 10, 1))
    grid.set_walkable((10, 0), True)
    crowd = sent(grid, block(2, 13, 1, 3), (10.5, 5.5), layout=[(0, -2), (0, 0), (0, 2)])
    arrive(crowd, 15)
    assert np.sort(crowd.positions[:3], axis=0) == pytest.approx(
        np.array([(11.4, 3.5), (11.4, 5.5), (11.4, 7.5)]), abs=0.01
    )


@pytest.mark.parametrize("count", [1, 20])
def test_a_second_click_on_the_other_face_is_walked_round_to(count):
    crowd = sent(divided(18), block(13, 2, 4, 5)[:count], (10.6, 4.5))
    arrive(crowd, 10)
    crowd.send(range(count), (10.4, 4.5))
    arrive(crowd, 30)
    assert crowd.positions[:count, 0].max() < 10


def test_a_saved_group_keeps_the_place_of_a_larger_member_that_has_left():
    grid = room(9, 9, (0, 0, 9, 5))
    grid.set_walkable([(2, 2), (2, 3), (2, 4)], True)
    crowd = sent(grid, [(6.5, 7.5), (8.5, 8.5)], (3.5, 1.5), [0.1, 0.45])
    crowd.update(DT)
    crowd.remove(1)
    twin = pickle.loads(pickle.dumps(crowd))
    arrive(crowd, 5), arrive(twin, 5)
    assert twin.positions[0].tolist() == crowd.positions[0].tolist()
