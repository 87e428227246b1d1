"""An agent that an edit cuts off from its goal is stuck, even if it had arrived."""

import math

import numpy as np
import pytest
from scipy import ndimage

from tests.crowd.scenes import DT, arrive, block, play, room, scattered_walls, sent


@pytest.mark.parametrize("layout", [None, "box", "line"])
def test_those_walled_off_after_arriving_are_stuck_until_the_wall_goes(layout):
    crowd = sent(room(30, 50), block(2, 20, 6, 6), (20.5, 22.5), layout=layout)
    arrive(crowd, 20)
    wall = crowd.grid.cells_in((0, 23, 30, 1))
    crowd.grid.set_walkable(wall, False)
    play(crowd, 3)
    cut_off = crowd.positions[:, 1] > 24
    assert cut_off.sum() > 5
    assert crowd.stuck[cut_off].all()
    assert not crowd.arrived[cut_off].any()
    crowd.grid.set_walkable(wall, True)
    arrive(crowd, 30)


def test_a_distant_gate_cuts_off_an_arrived_agent_at_once():
    crowd = sent(room(60, 9), block(2, 1, 7, 7), (5.5, 2.5))
    arrive(crowd, 20)
    crowd.grid.set_step([(x, 3) for x in range(59)], [(x, 4) for x in range(59)], False)
    arrive(crowd, 60)
    cut_off = crowd.positions[:, 1] > 4
    assert cut_off.any()
    crowd.grid.set_walkable((59, 4), False)
    crowd.update(DT)
    assert (crowd.stuck == cut_off).all()
    assert (crowd.remaining[cut_off] == math.inf).all()
    assert (crowd.arrived == crowd.active & ~cut_off).all()


@pytest.mark.parametrize("layout", [None, "box"])
def test_all_that_random_edits_cut_off_are_stuck(layout):
    checked = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        grid, cells = scattered_walls(random, 24, 0.15)
        *starts, goal = random.permutation(cells)[:31]
        crowd, (x, y) = sent(grid, starts, goal, layout=layout), goal.astype(int)
        for _ in range(8):
            play(crowd, 1.5)
            walls = (random.integers(-5, 6, (6, 2)) + np.array([x, y])).clip(0, 23)
            grid.set_walkable(walls[(walls != (x, y)).any(axis=1)], False)
        play(crowd, 2)
        regions = ndimage.label(grid.to_array())[0]
        cut_off = regions[tuple(crowd.positions[:30].astype(int).T[::-1])] != regions[y, x]
        assert crowd.stuck[:30][cut_off].all(), seed
        assert not crowd.arrived[:30][cut_off].any(), seed
        checked += cut_off.sum()
    assert checked > 213
