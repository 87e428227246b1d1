"""Closed steps, links and hexes: worked examples, edits and bad input."""

import math
import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.paths.graph import LAYOUTS, open_grid
from tests.paths.oracle import FLOOD_PRECISION, RULES, close_to


@pytest.mark.parametrize("rule", RULES)
def test_a_thin_wall_closes_the_diagonal_past_its_end(rule):
    grid = open_grid(2, 2, walls=[((0, 0), (1, 0))], diagonals=rule)
    path = grid.find_path((0, 0), (1, 1))
    assert (list(path), path.cost, path.links) == ([(0, 0), (0, 1), (1, 1)], 2, ())


def test_a_path_goes_round_a_thin_wall():
    path = open_grid(2, 2, walls=[((0, 0), (1, 0))], diagonals="never").find_path((0, 0), (1, 0))
    assert (list(path), path.cost) == ([(0, 0), (0, 1), (1, 1), (1, 0)], 3)


@pytest.mark.parametrize("rule", ["graze", "always"])
def test_nothing_leaks_where_a_thin_wall_meets_a_pillar(rule):
    grid = open_grid(2, 3, [(0, 1)], [((0, 0), (1, 0)), ((0, 2), (1, 2))], diagonals=rule)
    assert grid.find_path((0, 0), (1, 1)).status == fm.Status.UNREACHABLE
    assert not grid.connected((0, 0), (1, 1))


def test_a_cliff():
    grid = open_grid(3, 2)
    grid.set_step([(0, 1), (1, 1)], [(0, 0), (1, 0)], False, both_ways=False)
    assert (grid.find_path((0, 0), (0, 1)).cost, grid.find_path((0, 1), (0, 0)).cost) == (1, 5)
    assert grid.find_path((0, 0), (1, 1)).cost == close_to(math.sqrt(2))
    assert grid.flow_field((0, 0)).distance_at((0, 1)) == 5
    assert grid.would_disconnect((2, 0), (0, 1), (0, 0))
    assert not grid.would_disconnect((2, 0), (0, 0), (0, 1))


def test_a_link_between_the_ends_of_a_row():
    grid = open_grid(20, 1)
    grid.set_link((0, 0), (19, 0))
    path, field = grid.find_path((2, 0), (17, 0)), grid.flow_field((17, 0))
    assert ([x for x, _ in path], path.cost, path.links) == ([2, 1, 0, 19, 18, 17], 5, (2,))
    assert path.corners[:, 0].tolist() == [2, 0, 19, 17]
    assert (field.distance_at((0, 0)), field.next_cell((0, 0))) == (3, (19, 0))
    assert field.direction.dtype == np.int16
    assert field.path_from((2, 0)) == path
    assert sorted(x for x, _ in grid.reachable((1, 0), 2)) == [0, 1, 2, 3, 19]


def test_a_one_way_link():
    grid = open_grid(7, 1, [(2, 0), (5, 0)])
    grid.set_link((1, 0), (3, 0), 2.5, both_ways=False)
    path = grid.find_path((0, 0), (4, 0))
    assert (path.cost, path.links) == (4.5, (1,))
    assert (grid.connected((0, 0), (4, 0)), grid.connected((4, 0), (0, 0))) == (True, False)
    assert grid.find_path((0, 0), (6, 0), nearest=True)[-1] == (4, 0)


def test_a_field_follows_the_longest_link_added_after_it_was_made():
    grid = fm.Grid(np.ones((1, 32_767), bool))
    field = grid.flow_field((32_766, 0))
    grid.set_link((0, 0), (32_766, 0))
    field.refresh()
    assert field.direction[0, 0].tolist() == [32_766, 0]
    assert list(field.path_from((1, 0))) == [(1, 0), (0, 0), (32_766, 0)]


def test_a_long_chain_of_the_dearest_links():
    grid = fm.Grid([np.arange(4001) % 2 == 0])
    stops = [(x, 0) for x in range(0, 4001, 2)]
    grid.set_link(stops[:-1], stops[1:], 10_000)
    assert grid.find_path(stops[0], stops[-1]).cost == 2e7
    assert grid.flow_field(stops[-1]).distance_at(stops[0]) == close_to(2e7, FLOOD_PRECISION)
    assert grid.reachable(stops[0], math.inf).cost_to(stops[-1]) == close_to(2e7, FLOOD_PRECISION)


@pytest.mark.parametrize(
    ("layout", "slanted", "costs"),
    [
        ("odd-r", {(1, 1), (1, 3)}, [5, 6]),
        ("even-r", {(3, 1), (3, 3)}, [4, 5]),
        ("odd-q", {(1, 1), (3, 1)}, [5, 5]),
        ("even-q", {(1, 3), (3, 3)}, [4, 5]),
    ],
)
def test_hex_layouts(layout, slanted, costs):
    grid = open_grid(6, 6, hex=layout)
    assert (grid.hex, grid.diagonals, grid.diagonal_cost) == (layout, "always", 1)
    assert set(grid.reachable((2, 2), 1)) == {(2, 2), (1, 2), (3, 2), (2, 1), (2, 3), *slanted}
    assert len(grid.reachable((2, 2), 2)) == 19
    assert [grid.find_path((0, 0), goal).cost for goal in [(3, 3), (5, 1)]] == costs


def test_one_value_for_each_pair():
    grid = open_grid(4, 1)
    assert (grid.hex, grid.closed_steps().shape, grid.links()) == (None, (0, 2, 2), {})
    grid.set_step([(0, 0), (1, 0)], [(1, 0), (2, 0)], [True, False], both_ways=False)
    grid.set_link([(0, 0), (1, 0)], [(3, 0), (3, 0)], [2, 0.5], both_ways=False)
    assert grid.closed_steps().tolist() == [[[1, 0], [2, 0]]]
    assert grid.links() == {((0, 0), (3, 0)): 2, ((1, 0), (3, 0)): 0.5}
    grid.links().clear()
    assert len(grid.links()) == 2


def test_only_an_edit_that_changes_something_makes_a_field_stale():
    grid, ends = open_grid(4, 1), [(0, 0), (1, 0)]
    field = grid.flow_field((3, 0))
    for edit, value, changes in [
        (grid.set_step, True, False),
        (grid.set_link, None, False),
        (grid.set_step, False, True),
        (grid.set_step, False, False),
        (grid.set_link, 2, True),
        (grid.set_link, 2, False),
        (grid.set_link, 3, True),
        (grid.set_link, None, True),
        (grid.set_step, True, True),
    ]:
        edit(*ends, value)
        assert field.stale == changes
        field.refresh()


A, B, FAR = (0, 0), (1, 0), (3, 3)
BAD_CALLS = {
    "a diagonal step": (ValueError, "side", lambda grid: grid.set_step(A, (1, 1), False)),
    "a step in place": (ValueError, "side", lambda grid: grid.set_step(A, A, False)),
    "a late bad step": (ValueError, "side", lambda grid: grid.set_step([A, A], [B, FAR], False)),
    "a step outside": (IndexError, "outside", lambda grid: grid.set_step(A, (-1, 0), False)),
    "unequal steps": (ValueError, "2|3", lambda grid: grid.set_step([A] * 2, [B] * 3, False)),
    "open as text": (TypeError, "open", lambda grid: grid.set_step(A, B, "no")),
    "too many opens": (ValueError, "open", lambda grid: grid.set_step(A, B, [False] * 2)),
    "both_ways": (TypeError, "both_ways", lambda grid: grid.set_step(A, B, False, both_ways="no")),
    "a link in place": (ValueError, "itself", lambda grid: grid.set_link([A, B], [FAR, B])),
    "a link outside": (IndexError, "outside", lambda grid: grid.set_link(A, (4, 0))),
    "half a cell": (TypeError, "two ints", lambda grid: grid.set_link(A, (0.5, 2))),
    "unequal links": (ValueError, "2|3", lambda grid: grid.set_link([A] * 2, [B] * 3)),
    "a link that pays": (ValueError, "cost", lambda grid: grid.set_link(A, FAR, -1)),
    "a dear link": (ValueError, "cost", lambda grid: grid.set_link(A, FAR, 2e12)),
    "a late NaN": (ValueError, "cost", lambda grid: grid.set_link([A, B], [B, A], [1, math.nan])),
    "too many costs": (ValueError, "cost", lambda grid: grid.set_link(A, FAR, [1, 2])),
    "ties": (ValueError, "ties", lambda grid: grid.find_path(A, B, ties="straight")),
    "ties, to any": (ValueError, "ties", lambda grid: grid.find_path_to_any(A, B, ties="")),
    "ties, batch": (ValueError, "ties", lambda grid: grid.find_paths(A, B, ties="")),
    "a negative radius": (ValueError, "radius", lambda grid: grid.field_of_view(A, -1)),
    "a NaN radius": (ValueError, "radius", lambda grid: grid.field_of_view(A, math.nan)),
    "a view outside": (IndexError, "outside", lambda grid: grid.field_of_view((4, 0))),
    "goals as a dict": (TypeError, "values", lambda grid: grid.flow_field({A: 1, B: 2})),
    "too many values": (ValueError, "values", lambda grid: grid.flow_field(A, values=[1, 2])),
    "a NaN value": (ValueError, "values", lambda grid: grid.flow_field(A, values=math.nan)),
    "minus infinity": (ValueError, "values", lambda grid: grid.flow_field(A, values=-math.inf)),
    "a vast value": (ValueError, "values", lambda grid: grid.flow_field(A, values=2e9)),
    "a small table": (ValueError, "values", lambda grid: grid.flow_field(A, values=np.eye(3))),
    "blocked outside": (IndexError, "outside", lambda grid: grid.flow_field(A, blocked=(4, 0))),
}


@pytest.mark.parametrize("name", BAD_CALLS)
def test_bad_input_changes_nothing(name):
    (error, message, call), grid = BAD_CALLS[name], open_grid(4, 4)
    before = pickle.dumps(grid)
    with pytest.raises(error, match=message):
        call(grid)
    assert pickle.dumps(grid) == before


@pytest.mark.parametrize(
    "options", [{"hex": "odd"}, {"diagonals": "never"}, {"diagonal_cost": 1.5}], ids=str
)
def test_bad_hex_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        open_grid(2, 2, **{"hex": "odd-r"} | options)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_hexes_refuse(layout):
    grid = open_grid(4, 4, hex=layout)
    for call in (
        lambda: grid.find_route((0.5, 0.5), (2, 2)),
        lambda: grid.is_valid([(0.5, 0.5), (2, 2)], box=(0, 0)),
        lambda: grid.find_path(A, B, agent_size=2),
        lambda: grid.find_path_to_any(A, B, agent_size=2),
        lambda: grid.find_paths(A, B, agent_size=2),
        lambda: grid.reachable(A, 3, agent_size=2),
        lambda: grid.flow_field(A, agent_size=2),
        lambda: grid.connected(A, B, agent_size=2),
        lambda: grid.is_valid([A, B], agent_size=2),
        lambda: fm.Crowd(grid, 1),
    ):
        with pytest.raises(ValueError, match="hex"):
            call()
    with pytest.raises(ValueError, match="side"):
        grid.set_step((2, 2), (3, 3) if layout.startswith("odd") else (1, 1), False)


@pytest.mark.parametrize("layout", [None, "odd-r", "even-r", "odd-q", "even-q"])
def test_neighbours_are_the_cells_one_straight_step_away(layout):
    grid = fm.Grid(np.ones((4, 5), dtype=bool), hex=layout)
    for cell in np.ndindex(5, 4):
        assert sorted(grid.neighbours(cell)) == sorted(set(grid.reachable(cell, 1)) - {cell})
