"""The Moving AI problems for many agents, each with all its agents, on four-way moves."""

import pytest

import fastmove as fm
from fastmove.levels import load_scenarios
from tests.fleet.checker import check_plan
from tests.fleet.scenes import sent

MAPS = [
    *("den520d", "maze-32-32-2", "random-32-32-20", "room-64-64-8"),
    *("warehouse-10-20-10-2-1", "warehouse-20-40-10-2-2"),
]
PROBLEMS = [
    *(f"{name}-random-{number}" for name in MAPS for number in (1, 2)),
    "warehouse-20-40-10-2-2-10000agents-1",
]
LACAM0 = {  # the cost over the lower bound that Okumura's own C++ reaches
    "den520d-random-1": 1.35,
    "random-32-32-20-random-1": 3.12,
    "room-64-64-8-random-1": 5.54,
    "warehouse-20-40-10-2-2-random-1": 1.37,
    "warehouse-20-40-10-2-2-10000agents-1": 2.09,
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_every_scenario(public_data, name):
    trips = load_scenarios(public_data / "mapf" / f"{name}.scen")
    walkable = fm.load_movingai(public_data / "mapf" / trips[0].map_name).to_array()
    grid = fm.Grid(walkable, diagonals="never")
    starts, goals = [trip.start for trip in trips], [trip.goal for trip in trips]
    plan = sent(grid, starts, goals).plan()
    check_plan(grid, starts, goals, plan)
    if name in LACAM0:
        assert plan.cost / plan.lower_bound <= 1.05 * LACAM0[name]
