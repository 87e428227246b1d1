"""With `costs_slow`, dear ground slows those who cross it."""

import numpy as np
import pytest

import fastmove as fm
from tests.crowd.scenes import RADIUS, SPEED, arrive, block, play, room, worst_overlaps
from tests.crowd.test_saving import check_saves


def with_mud(width, height, rect, cost):
    grid = room(width, height)
    grid.set_cost(grid.cells_in(rect), cost)
    return grid


def seconds_until(crowd, x, dt):
    for step in range(1, round(60 / dt)):
        crowd.update(dt)
        assert not crowd.stuck.any()
        if crowd.positions[0, 0] >= x:
            return step * dt
    raise AssertionError(f"it has got only to {crowd.positions[0]}")


@pytest.mark.parametrize(
    ("cost", "costs_slow", "seconds"),
    [(4, True, 10), (4, False, 4), (0.25, True, 4), (0, True, 4), (20, True, 42)],
)
def test_four_plain_cells_and_four_others(any_dt, cost, costs_slow, seconds):
    """On the dearest, it goes many seconds without what would count as progress elsewhere."""
    crowd = fm.Crowd(with_mud(30, 1, (10, 0, 4, 1), cost), 1, costs_slow=costs_slow)
    crowd.send(crowd.add((8, 0.5), radius=RADIUS, speed=2), (25, 0.5))
    error = 0.01 if cost <= 4 else 0.02  # the step that enters the mud is at full speed
    assert seconds_until(crowd, 16, any_dt) == pytest.approx(seconds, rel=error)
    assert crowd.speeds[0] == 2


def test_each_kind_is_slowed_by_its_own_grid_as_it_now_is():
    grids = with_mud(30, 3, (0, 0, 30, 3), 2), room(30, 3)
    crowd = fm.Crowd(grids, 2, costs_slow=True)
    ids = crowd.add([(1.5, 0.5), (1.5, 2.5)], radius=RADIUS, speed=SPEED, kind=[0, 1])
    crowd.send_each(ids, [(28.5, 0.5), (28.5, 2.5)])
    play(crowd, 0.5)
    assert crowd.velocities[:, 0] == pytest.approx([2, 4])
    grids[1].set_cost(np.ones((3, 30), bool), 8)
    play(crowd, 0.1)
    assert crowd.velocities[:, 0] == pytest.approx([2, 0.5])


def test_slowed_strangers_are_not_held_up_and_so_do_not_pass_through(any_dt):
    crowd = fm.Crowd(with_mud(12, 7, (0, 0, 12, 7), 8), 2, costs_slow=True)
    ids = crowd.add([(3.5, 3.5), (8.5, 3.5)], radius=RADIUS, speed=SPEED)
    crowd.send_each(ids, crowd.positions[ids[::-1]])
    for _ in range(130):
        play(crowd, 0.1, any_dt)
        assert worst_overlaps(crowd).max() < 0.05
    assert crowd.arrived.all()


def wading():
    crowd = fm.Crowd(with_mud(30, 8, (10, 0, 4, 8), 4), 40, costs_slow=True)
    crowd.send(crowd.add(block(3, 0, 5, 8), radius=RADIUS, speed=SPEED), (24, 4))
    return crowd


def test_those_behind_do_not_hurry_a_group_through_mud(any_dt):
    crowd, speeds = wading(), []
    for _ in range(80):
        play(crowd, 0.1, any_dt)
        speeds += crowd.velocities[abs(crowd.positions[:, 0] - 12) < 2, 0].tolist()
    assert np.mean(speeds) == pytest.approx(SPEED / 4, rel=0.15)
    arrive(crowd, 15, any_dt)


def test_a_layout_forms_in_mud(any_dt):
    crowd = fm.Crowd(with_mud(12, 12, (0, 0, 12, 12), 5), 9, costs_slow=True)
    crowd.send(crowd.add(block(1, 4, 3, 3), radius=RADIUS, speed=SPEED), (8, 6), layout="box")
    arrive(crowd, 12, any_dt)
    assert crowd._arrays["squad"].all()


def test_a_saved_crowd_is_still_slowed():
    check_saves(wading(), 100)


def test_costs_slow_is_a_flag():
    with pytest.raises(TypeError, match="costs_slow"):
        fm.Crowd(room(2, 2), 1, costs_slow="yes")
