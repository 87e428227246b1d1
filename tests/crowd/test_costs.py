"""Free ground, extreme costs, the mean rule and step sizes, by routes and by a shared field."""

import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.crowd.scenes import arrive, block, play, sent

parties = pytest.mark.parametrize("side", [1, 4], ids=["route", "field"])


def walked_cells(crowd):
    """Indexed [moment, agent]. Everyone must arrive."""
    cells = []
    while not crowd.arrived[crowd.active].all():
        play(crowd, 0.1)
        cells.append(crowd.positions[crowd.active].astype(int))
        assert len(cells) < 600
    return np.array(cells)


@parties
@pytest.mark.parametrize("cost_rule", ["enter", "mean"])
@pytest.mark.parametrize(("road", "rest"), [(0, 1), (0.01, 1e6), (0, 1e12), (1e9, 1e12)])
def test_a_cheap_road_is_taken(side, cost_rule, road, rest):
    cost = np.full((20, 30), float(road))
    cost[:12, 8:22] = rest
    grid = fm.Grid(np.ones(cost.shape, bool), cost=cost, cost_rule=cost_rule)
    cells = walked_cells(sent(grid, block(1, 1, side, side), (26.5, 3.5)))
    assert cells[cells[..., 0] == 15][:, 1].min() >= 11


@parties
@pytest.mark.parametrize(("step_size", "goes_east"), [((1, 8), True), ((8, 1), False)])
def test_the_step_size_chooses_the_way_round_a_wall(side, step_size, goes_east):
    walkable = np.ones((32, 44), bool)
    walkable[10, 8:34] = walkable[4:24, 8] = walkable[10:24, 12] = False
    # The east end is far along x. The west end is near, but its way doubles back along y.
    crowd = sent(fm.Grid(walkable, step_size=step_size), block(14, 5, side, side), (16.5, 14.5))
    assert (walked_cells(crowd)[..., 0].max(axis=0) >= 33).mean() == goes_east


@parties
def test_the_dearest_ground_is_crossed_alike_after_a_save(side):
    cost = np.ones((12, 30))
    cost[:, 10:20] = 1e12
    grid = fm.Grid(np.ones(cost.shape, bool), cost=cost, cost_rule="mean", step_size=(2, 3))
    crowd = sent(grid, block(1, 1, side, side), (26.5, 6.5))
    play(crowd, 0.5)
    twin = pickle.loads(pickle.dumps(crowd))
    for each in crowd, twin:
        arrive(each, 60)
    assert np.array_equal(crowd.positions, twin.positions)


@pytest.mark.parametrize("options", [{"step_size": (1, 9)}, {"cost": np.zeros((20, 30))}])
def test_even_ground_is_crossed_in_a_straight_line(options):
    crowd = sent(fm.Grid(np.ones((20, 30), bool), **options), [(1.5, 1.5)], (25.5, 13.5))
    play(crowd, 1)
    dx, dy = crowd.positions[0] - 1.5
    assert dx == pytest.approx(2 * dy, abs=0.01)
    assert dx > 1
