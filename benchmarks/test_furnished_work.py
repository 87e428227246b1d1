"""Work in proportion to the question: fields, ranges, short paths, and calls after an edit."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pytest

from benchmarks import oracle
from benchmarks.furnishings import (
    BARE,
    CELLS_PER_UNIT,
    UNIT_COUNT,
    Furnishing,
    cells_of,
    load_furnished,
    random_links,
    random_units,
)
from benchmarks.maps import MAP_NAMES, SEED, cell_to_edit, load_map
from benchmarks.report import Comparison, compare
from benchmarks.terrain import LINK_COST, PRECISION

VALUES = (0, -7.5, 12, 30)  # one for each goal of a field
PATH_STEPS, SHORT_QUERY_COUNT = 3, 10
LINK_COUNT = 50_000
NEAR = 5  # cells: to go farther from its start costs more than a whole short path
ROUTE_BOX = (0.8, 0.8)  # in cells, so it fits the narrowest maze

each_map = pytest.mark.parametrize("name", MAP_NAMES)


def away_from(walkable, cells):
    """The open cells that are not near any of these."""
    free = walkable.copy()
    for x, y in cells:
        free[max(0, y - NEAR) : y + NEAR + 1, max(0, x - NEAR) : x + NEAR + 1] = False
    return free


# Fields and ranges


@lru_cache(1)
def field_case(name):
    """A terrain, some goals on it, and the distances to each."""
    terrain = load_furnished(name, BARE)
    goals = [goal for _, goal in terrain.ends[-len(VALUES) :]]
    return terrain, goals, np.array([terrain.distances_to(goal) for goal in goals])


@pytest.mark.parametrize("kind", ["goals", "values", "one_goal", "blocked", "range"])
@each_map
def test_floods(measure, name, kind):
    terrain, goals, distances = field_case(name)
    grid, goal = terrain.grid(), goals[0]

    def time_field(goals, **options):
        return measure(name, f"flood {kind}", lambda: grid.flow_field(goals, **options).distance)

    match kind:
        case "goals":
            found, expected = time_field(goals), distances.min(axis=0)
        case "values":
            # Counted from the least value, so that no distance is a small difference of large ones.
            found = time_field(goals, values=VALUES) - min(VALUES)
            expected = (distances.T + VALUES).T.min(axis=0) - min(VALUES)
        case "one_goal":
            found, expected = time_field(goal), distances[0]
        case "blocked":
            free = away_from(terrain.walkable, [goal])
            units = random_units(free, terrain.walkable, np.random.default_rng(SEED))
            found = time_field(goal, blocked=units)[~units]
            expected = replace(terrain, walkable=terrain.walkable & ~units).distances_to(goal)[
                ~units
            ]
        case "range":
            area = measure(name, f"flood {kind}", lambda: grid.reachable(goal, math.inf))
            found = np.full(terrain.walkable.shape, np.inf)
            found[area.cells[:, 1], area.cells[:, 0]] = area.costs
            expected = distances[0]  # with equal costs, the way there is as long as the way back
    np.testing.assert_allclose(found, expected, rtol=PRECISION)


# Short paths


@lru_cache(1)
def short_queries(name):
    return load_map(name).queries_of_length(PATH_STEPS + 1)[:SHORT_QUERY_COUNT]


@pytest.mark.parametrize("kind", ["alone", "links", "units"])
@each_map
def test_short_paths(measure, name, kind):
    walkable, queries = load_map(name).walkable, short_queries(name)
    grid, random, blocked = load_furnished(name, BARE).grid(), np.random.default_rng(SEED), ()
    elsewhere = away_from(walkable, [query.start for query in queries])
    if kind == "links":
        links = random_links(cells_of(elsewhere), LINK_COUNT, random)
        grid.set_link(links[:, 0], links[:, 1], LINK_COST, both_ways=False)
    elif kind == "units":
        blocked = random_units(elsewhere, walkable, random)

    def search():
        return [grid.find_path(start, goal, blocked=blocked).cells for start, goal, _ in queries]

    search()  # builds whatever is lazy, which would leave the timing too few calls a round
    paths = measure(name, f"short {kind}", search, count=len(queries))
    oracle.check_paths(walkable, queries, paths)


# After an edit


def time_after_edits(measure, name, figure, grid, edit, ask):
    """Each edit is made and then undone, so that it is a real change in every round."""

    def edit_and_ask():
        answers = []
        for is_open in False, True:
            edit(is_open)
            answers.append(ask())
        return answers

    edit_and_ask()  # builds whatever is lazy
    version = grid.version
    answers = measure(name, figure, edit_and_ask, count=2)
    assert grid.version > version
    return answers


@pytest.mark.parametrize("fences", [0, 1])
@each_map
def test_cut_off_goal(measure, name, fences):
    terrain = load_furnished(name, Furnishing(fences=fences))
    grid, (start, goal) = terrain.grid(), terrain.ends[-1]
    # A ring of walls round the goal, which leaves it an island of up to 3x3 cells.
    floor = cells_of(terrain.walkable)
    grid.set_walkable(floor[np.abs(floor - goal).max(axis=1) == 2], False)
    cell = cell_to_edit(grid.to_array(), start)
    paths = time_after_edits(
        measure,
        name,
        f"cut off with {fences} fences",
        grid,
        lambda is_open: grid.set_walkable(cell, is_open),
        lambda: grid.find_path(start, goal),
    )
    assert grid.is_walkable(goal)
    assert [len(path) for path in paths] == [0, 0]


@pytest.mark.parametrize("kind", ["wall", "step"])
@each_map
def test_route_after_an_edit(measure, name, kind):
    terrain, query = load_furnished(name, BARE), short_queries(name)[0]
    grid, cell = terrain.grid(), cell_to_edit(terrain.walkable, query.start)
    beside = next(filter(grid.is_walkable, grid.neighbours(cell)))
    ends = grid.center_of(query.start), grid.center_of(query.goal)
    edits = {
        "wall": lambda is_open: grid.set_walkable(cell, is_open),
        "step": lambda is_open: grid.set_step(cell, beside, is_open),
    }
    routes = time_after_edits(
        measure,
        name,
        f"route after {kind}",
        grid,
        edits[kind],
        lambda: grid.find_route(*ends, box=ROUTE_BOX),
    )
    for route in routes:
        assert (route[0], route[-1]) == ends
        assert grid.is_valid(route)
        assert oracle.length_of(route.points) <= query.cost + oracle.COST_TOLERANCE


def report(figures):
    short = f"A {PATH_STEPS}-step path"
    yield from compare(
        "Work in proportion to the question",
        figures,
        MAP_NAMES,
        [
            Comparison("A field with `values`, over none", "flood values", "flood goals", 1.3),
            Comparison("A field with `blocked`, over none", "flood blocked", "flood one_goal", 1.3),
            Comparison("`reachable(inf)`, over a field", "flood range", "flood one_goal", 2),
            Comparison(
                f"{short}: {LINK_COUNT:,} links elsewhere, over none",
                "short links",
                "short alone",
                3,
            ),
            Comparison(
                f"{short}: a `blocked` mask of units, over none", "short units", "short alone", 5
            ),
            Comparison(
                "A cut-off goal after an edit: a fence, over none",
                "cut off with 1 fences",
                "cut off with 0 fences",
                2,
            ),
            Comparison(
                "A route after `set_step`, over one after a wall edit",
                "route after step",
                "route after wall",
                3,
            ),
        ],
        f"Geometric means over the maps. There are {UNIT_COUNT:,} units, or one for each "
        f"{CELLS_PER_UNIT} open cells if that is fewer. The time after an edit includes the edit.",
    )
