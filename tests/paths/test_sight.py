"""Lines of sight and fields of view, against lines traced one at a time."""

import copy
import math
import tracemalloc
from itertools import pairwise

import numpy as np
import pytest

import fastmove as fm
from tests.paths.graph import LAYOUTS, cells_of, evolving_graphs, open_grid
from tests.paths.worlds import random_cell

seeds = pytest.mark.parametrize("seed", range(4))


def test_a_room_shows_whole_from_anywhere_in_it():
    floor = np.pad(np.ones((5, 10), bool), 1)
    grid = fm.Grid(floor)
    assert {grid.field_of_view(cell).sum() for cell in cells_of(floor)} == {84}


def test_a_radius_makes_a_disc():
    view = open_grid(21, 21).field_of_view((10, 10), 10)
    assert (view.dtype, view.shape, view.sum()) == (bool, (21, 21), 317)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_radius_counts_steps_on_hexes(layout):
    grid = open_grid(9, 9, hex=layout)
    assert cells_of(grid.field_of_view((4, 4), 3.9)) == set(grid.reachable((4, 4), 3))


@pytest.mark.parametrize("layout", [None, *LAYOUTS])
def test_a_viewer_sees_out_of_a_closed_cell(layout):
    grid = open_grid(9, 9, [(4, 4)], hex=layout)
    assert grid.field_of_view((4, 4)).sum() == 81
    assert not grid.line_of_sight((4, 4), (5, 4))


def test_the_shadow_of_a_pillar():
    view = open_grid(5, 5, [(2, 2)]).field_of_view((0, 2))
    assert cells_of(~view) == {(3, 2), (4, 1), (4, 2), (4, 3)}


def test_nothing_shows_between_walls_that_touch():
    view = open_grid(3, 3, [(1, 0), (0, 1)]).field_of_view((0, 0))
    assert cells_of(view) == {(0, 0), (1, 0), (0, 1)}


def test_the_shadow_of_a_thin_wall_and_none_of_a_cliff():
    grid = open_grid(3, 3, walls=[((0, 1), (1, 1))])
    assert cells_of(~grid.field_of_view((0, 1))) == {(1, 1), (2, 0), (2, 1), (2, 2)}
    grid.set_step((1, 1), (0, 1), True, both_ways=False)
    assert grid.field_of_view((0, 1)).all()


def has_no_opaque_side(graph, *cells):
    return not any({(a, b), (b, a)} <= graph.closed for a, b in pairwise(cells))


def is_clear(graph, *cells):
    return graph.open.issuperset(cells) and has_no_opaque_side(graph, *cells)


def ways_between(a, b):
    """The one way across a side, or the two round a corner."""
    if a[0] == b[0] or a[1] == b[1]:
        return [(a, b)]
    return [(a, (a[0], b[1]), b), (a, (b[0], a[1]), b)]


def sign(number):
    return (number > 0) - (number < 0)


def sees_on_squares(graph, a, b):
    dx, dy = b[0] - a[0], b[1] - a[1]
    # When the line meets each border. Equal fractions of small integers round to equal floats.
    across, down = (
        {(2 * i + 1) / (2 * count) for i in range(count)} for count in (abs(dx), abs(dy))
    )
    cells = [a]
    for time in sorted(across | down):
        x, y = cells[-1]
        cells.append((x + sign(dx) * (time in across), y + sign(dy) * (time in down)))
    return all(
        any(is_clear(graph, *way) for way in ways_between(*pair)) for pair in pairwise(cells)
    )


def sees_on_hexes(graph, a, b):
    (q, r), (dq, dr), count = graph.axial(a), graph.offset(a, b), graph.gap(a, b)

    def cell_at(time, nudge):
        exact = [q + dq * time + nudge, r + dr * time + 2 * nudge]
        exact.append(-sum(exact))
        cube = [round(each) for each in exact]
        cube[max(range(3), key=lambda axis: abs(cube[axis] - exact[axis]))] -= sum(cube)
        return graph.from_axial(*cube[:2])

    return any(
        is_clear(graph, a, *(cell_at(step / count, nudge) for step in range(1, count + 1)))
        for nudge in (1e-6, -1e-6)
    )


def sees(graph, a, b):
    return a in graph.open and (sees_on_hexes if graph.hex else sees_on_squares)(graph, a, b)


def wall_shows(graph, viewer, wall, seen):
    if graph.hex:
        gap = graph.gap(viewer, wall)
        ways = [(cell, wall) for cell in graph.beside(wall) if graph.gap(viewer, cell) < gap]
    else:
        (x, y), (dx, dy) = wall, map(sign, graph.offset(wall, viewer))
        nearer = (x + dx, y), (x, y + dy), (x + dx, y + dy)
        ways = [way for cell in nearer for way in ways_between(cell, wall)]
    return any(way[0] in seen and has_no_opaque_side(graph, *way) for way in ways)


@seeds
def test_lines_of_sight(random, seed):
    for graph, grid in evolving_graphs(random, 20, rounds=3):
        viewer = random_cell(random, graph)
        for cell in random.choices(graph.cells(), k=40):
            expected = sees(graph, viewer, cell)
            assert grid.line_of_sight(viewer, cell) == grid.line_of_sight(cell, viewer) == expected


@seeds
def test_a_view_is_its_lines_of_sight_and_the_walls_they_touch(random, seed):
    for graph, grid in evolving_graphs(random, 30, rounds=3, largest=24):
        for radius in None, random.choice([0, 1, 1.5, 2.9, 5, 10, 1e6]):
            viewer, limit = random_cell(random, graph), math.inf if radius is None else radius
            in_range = {cell for cell in graph.cells() if graph.gap(viewer, cell) <= limit}
            view = cells_of(grid.field_of_view(viewer, radius))
            assert cells_of(grid.to_array()) == graph.open
            opened, floor = copy.copy(grid), graph.open | {viewer}
            opened.set_walkable(viewer, True)
            seen = {cell for cell in in_range & floor if opened.line_of_sight(viewer, cell)}
            assert view & floor == seen
            walls = in_range - floor
            assert view - seen == {wall for wall in walls if wall_shows(graph, viewer, wall, seen)}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("wall_share", [0.01, 0.06])
def test_long_shadows_on_hexes_match_the_lines(layout, wall_share):
    random = np.random.default_rng(7)
    floor = random.random((37, 42)) >= wall_share
    grid, cells = fm.Grid(floor, hex=layout), sorted(cells_of(floor))
    for cell in random.choice(cells, 60):
        grid.set_step(cell, random.choice(grid.neighbours(cell)), False)
    for viewer in map(tuple, random.choice(cells, 4).tolist()):
        expected = {cell for cell in cells if grid.line_of_sight(viewer, cell)}
        assert cells_of(grid.field_of_view(viewer) & floor) == expected


@seeds
def test_many_viewers_see_the_union_of_their_views(random, seed):
    for graph, grid in evolving_graphs(random, 10, rounds=2):
        viewers = [random_cell(random, graph) for _ in range(random.randrange(5))]
        radii = random.choices([0, 1.5, 3, 1e30, math.inf], k=len(viewers))
        for radius, each in (radii, radii), (2, [2] * len(viewers)):
            views = map(grid.field_of_view, viewers, each)
            expected = set().union(*map(cells_of, views))
            assert cells_of(grid.field_of_view(viewers, radius)) == expected


def test_viewers_as_a_mask_take_their_radii_row_by_row():
    grid, mask = open_grid(9, 9), np.zeros((9, 9), bool)
    mask[1, 7] = mask[7, 1] = True
    expected = grid.field_of_view([(7, 1), (1, 7)], [0, 3])
    assert grid.field_of_view(mask, np.uint8([0, 3]), out=mask) is mask
    np.testing.assert_array_equal(mask, expected)


@pytest.mark.parametrize("layout", [None, "odd-r"])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("part", [np.s_[:5, :7], np.s_[9::-2, 1:15:2]])
def test_out_gains_the_view_and_keeps_the_rest(layout, order, part):
    grid, whole = open_grid(7, 5, [(2, 2)], hex=layout), np.zeros((10, 15), bool, order)
    out = whole[part]
    out[4, 6] = True
    assert grid.field_of_view((1, 2), 3, out=out) is out
    assert cells_of(out) == cells_of(grid.field_of_view((1, 2), 3)) | {(6, 4)}
    assert whole.sum() == out.sum()


def test_a_view_into_out_makes_nothing_of_the_size_of_the_map():
    grid, out = open_grid(512, 512), np.zeros((512, 512), bool)
    tracemalloc.start()
    grid.field_of_view([(5, 5), (300, 300)], 4, out=out)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < out.nbytes / 10


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"cell": [(0, 0), (4, 0)]}, IndexError, "outside the grid"),
        ({"cell": np.uint64([(0, 0), (2**63, 0)])}, IndexError, "outside the grid"),
        ({"cell": np.int64([(0, 0), (2**32, 0)])}, IndexError, "outside the grid"),
        ({"radius": [1, 2, 3]}, ValueError, "radius must be one number, or 2"),
        ({"radius": [1, -1]}, ValueError, "radius must be at least 0"),
        ({"radius": [1, math.nan]}, ValueError, "radius must be finite"),
        ({"radius": [1, None]}, TypeError, "radius must hold numbers"),
        ({"out": [[False] * 4] * 3}, TypeError, "out must be a numpy array"),
        ({"out": np.zeros((3, 4), np.uint8)}, TypeError, "out must hold booleans"),
        ({"out": np.zeros((4, 3), bool)}, ValueError, r"out has shape \(4, 3\)"),
        ({"out": np.broadcast_to(False, (3, 4))}, ValueError, "out is read-only"),
    ],
)
def test_a_refused_view_writes_nothing(arguments, error, message):
    arguments = {"cell": [(0, 0), (1, 1)], "out": np.zeros((3, 4), bool)} | arguments
    with pytest.raises(error, match=message):
        open_grid(4, 3).field_of_view(**arguments)
    assert not np.any(arguments["out"])


@pytest.mark.parametrize("wall_share", [0.003, 0.03])
def test_views_over_open_ground_match_the_lines(wall_share):
    random = np.random.default_rng(8)
    floor = random.random((45, 75)) >= wall_share
    grid, cells = fm.Grid(floor), sorted(cells_of(floor))
    for viewer, radius in zip(random.choice(cells, 6).tolist(), [7, 19.5, 99] * 2, strict=True):
        in_range = [cell for cell in cells if math.dist(viewer, cell) <= radius]
        expected = {cell for cell in in_range if grid.line_of_sight(viewer, cell)}
        assert cells_of(grid.field_of_view(viewer, radius) & floor) == expected


@pytest.mark.parametrize(("cells", "radius"), [({(0, 0), (4, 4)}, [0, 2]), ({(1, 1): 1}, None)])
def test_viewers_whose_radii_would_be_mixed_up_or_lost_are_refused(cells, radius):
    with pytest.raises(TypeError, match="pass a list of the viewers"):
        fm.Grid(np.ones((8, 8), bool)).field_of_view(cells, radius)


def test_a_viewer_may_be_a_pair_of_any_whole_numbers():
    grid = fm.Grid(np.ones((8, 8), bool))
    assert grid.field_of_view((np.array(2), np.array(3)), 2).sum() == 13
