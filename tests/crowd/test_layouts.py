"""Squads take up slots, and keep them."""

import numpy as np
import pytest

import fastmove as fm
from tests.crowd.scenes import (
    arrive,
    block,
    check_at_rest,
    play,
    room,
    scattered_walls,
    sent,
)


@pytest.mark.parametrize("layout", ["line", "column", "box", "wedge", "ring"])
@pytest.mark.parametrize("count", [1, 2, 21])
def test_layouts(layout, count):
    crowd = sent(room(60, 60), block(3, 25, 3, 7)[:count], (40, 30), layout=layout, facing=0)
    play(crowd, 20)
    assert crowd.arrived[:count].all()
    check_at_rest(crowd)
    offsets = crowd.positions[:count] - (40, 30)
    if count == 21:
        spans = {"line": (0, 24), "column": (24, 0), "box": (4.8, 4.8), "wedge": (6, 6)}
        assert np.ptp(offsets, axis=0) == pytest.approx(spans.get(layout, (8, 8)), abs=0.05)
    if layout == "wedge":
        assert offsets[offsets[:, 0].argmax(), 1] == pytest.approx(0, abs=0.01)


def test_a_custom_layout_turns_with_facing():
    crowd = sent(room(20, 20), [(2, 2), (4, 2)], (10, 10), layout=[(3, 0), (0, 1)], facing=(0, 5))
    play(crowd, 6)
    assert sorted(crowd.positions[:2].round(1).tolist()) == [[9, 10], [10, 13]]


def test_a_squad_lets_others_through_and_closes_up_again():
    crowd = sent(room(40, 8), block(18, 1, 3, 6), (20, 4), layout="box", spacing=1)
    play(crowd, 5)
    formed = np.sort(crowd.positions[:18], axis=0)
    crowd.send(crowd.add(block(2, 1, 4, 6), radius=0.4, speed=4), (36, 4))
    play(crowd, 30)
    assert crowd.arrived[crowd.active].all()
    assert np.sort(crowd.positions[:18], axis=0) == pytest.approx(formed, abs=0.01)


@pytest.mark.parametrize("layout", ["line", "box", "ring"])
def test_squads_share_a_small_room_and_are_built_over(layout):
    grid = room(40, 20, (26, 0, 1, 8), (26, 12, 1, 8))
    crowd = sent(grid, block(2, 2, 6, 6), (33, 10), layout=layout)
    crowd.send(crowd.add(block(2, 12, 5, 4), radius=0.4, speed=4), (33, 10), layout=layout)
    play(crowd, 30)
    grid.set_walkable(grid.cells_in((35, 8, 2, 3)), False)
    play(crowd, 20)
    assert crowd.arrived[crowd.active].all()
    check_at_rest(crowd)


@pytest.mark.parametrize("layout", ["line", "column", "box", "wedge", "ring"])
@pytest.mark.parametrize(
    "radius", [0.3, 0.75, [0.75] + [0.3] * 29], ids=["small", "large", "mixed"]
)
def test_a_squad_that_is_too_large_for_a_room_settles(layout, radius):
    grid = room(60, 40, (39, 14, 12, 12))
    grid.set_walkable([*grid.cells_in((40, 15, 10, 10)), (39, 19), (39, 20)], True)
    crowd = sent(grid, block(2, 9, 6, 5) * 1.7, (45, 20), radius, layout=layout)
    play(crowd, 70)
    assert crowd.arrived[:30].all()


@pytest.mark.parametrize("seed", range(30))
def test_a_box_among_scattered_walls_comes_to_a_complete_rest(seed, dt):
    random = np.random.default_rng(seed)
    grid, cells = scattered_walls(random, 40, 0.2)
    *starts, goal = random.permutation(cells)[:61]
    crowd = sent(grid, starts, goal, layout="box")
    arrive(crowd, 90, dt)
    check_at_rest(crowd, 10, dt)


def test_squads_of_two_sizes_keep_their_own_slots_round_one_goal():
    crowd = sent(room(60, 60), block(3, 25, 5, 8), (40, 30), 0.2, layout="ring", spacing=1.6)
    large = crowd.add(block(10, 25, 2, 6), radius=0.45, speed=4)
    crowd.send(large, (40, 30), layout="box")
    arrive(crowd, 30)
    assert set(crowd.near((40, 30), 5)) == set(large)


def test_large_agents_reach_their_slots_inside_a_squad_of_small_ones():
    crowd = fm.Crowd(room(60, 60), 1000)
    large = crowd.add(block(48, 27, 6, 6), radius=0.42, speed=6)
    crowd.send(large, (30, 30), layout="box", spacing=1, facing=0)
    small = crowd.add(block(-15, -15, 30, 30) / 2 + 30, radius=0.2, speed=4)
    crowd.send(small, (30, 30), layout="box", spacing=0.5, facing=0)
    arrive(crowd, 40)
    assert abs(crowd.positions[large] - 30).max() < 3.5
