"""Solid lines on cell borders are thin walls in a world's grid."""

import copy
import pickle
from itertools import pairwise

import numpy as np
import pytest

import fastmove as fm
from tests.saves.write import HERE

LEFT_FENCE, TOP_FENCE = 1, 2
SHAPES = {LEFT_FENCE: fm.Block(0, 0, 0, 1), TOP_FENCE: fm.Block(0, 0, 1, 0), 3: fm.SOLID}


def empty_world(width=4, height=3, size=16, origin=(0, 0)):
    return fm.World(fm.TileLayer(np.zeros((height, width), int), size, SHAPES, origin=origin))


def closed(grid):
    return {(tuple(a), tuple(b)) for a, b in grid.closed_steps().tolist()}


def both_ways(*steps):
    return {*steps, *(step[::-1] for step in steps)}


@pytest.mark.parametrize(
    ("rect", "steps", "walls"),
    [
        ((16, 0, 0, 32), [((0, 0), (1, 0)), ((0, 1), (1, 1))], []),
        ((20, 32, 2, 0), [((1, 1), (1, 2))], []),  # part of a border
        ((0, 0, 64, 0), [], []),  # the grid's own edges
        ((64, 0, 0, 48), [], []),
        ((17, 0, 0, 16), [], [(1, 0)]),
        ((16, 0, 0.01, 16), [], [(1, 0)]),
        ((16, 16, 0, 0), [], [(1, 1)]),  # a point
    ],
)
def test_what_a_line_closes(rect, steps, walls):
    world = empty_world()
    world.add_static(rect)
    assert closed(world.grid()) == both_ways(*steps)
    assert [(x, y) for y, x in np.argwhere(~world.grid().to_array())] == walls


def test_one_way_lines_platforms_and_other_layers_close_nothing():
    world = empty_world()
    world.add_static((0, 16, 64, 0), fm.ONE_WAY)
    world.add_platform((16, 0, 0, 48))
    world.add_static((32, 0, 0, 48), collision_layer=2)
    grid = world.grid(collision_mask=1)
    assert grid.to_array().all()
    assert not closed(grid)


@pytest.mark.parametrize(("size", "origin"), [(16, (0, 0)), (0.1, (0.3, -0.7)), (1 / 3, (1e5, 7))])
def test_the_grid_follows_edits_and_agrees_with_rays(size, origin, random):
    world = empty_world(6, 5, size, origin)
    grid, (layer,), statics = world.grid(), world.layers, []
    cells = [(x, y) for x in range(6) for y in range(5)]
    steps = [((x, y), end) for x, y in cells for end in [(x + 1, y), (x, y + 1)] if end in grid]
    for _ in range(80):
        (x, y), choice = random.choice(cells), random.random()
        if choice < 0.4:
            layer.set_tile((x, y), random.randrange(4))
        elif choice < 0.7 or not statics:
            extent = random.sample([0, random.randint(1, 3) * size], 2)
            statics.append(world.add_static((origin[0] + x * size, origin[1] + y * size, *extent)))
        else:
            statics.pop(random.randrange(len(statics))).remove()
        assert (grid.to_array() == (layer.to_array() != 3)).all()
        on_floor = both_ways(*(step for step in steps if all(map(grid.is_walkable, step))))
        stopped = {step for step in on_floor if world.raycast(*map(grid.center_of, step))}
        assert closed(grid) & on_floor == stopped


def test_an_edit_that_changes_no_wall_leaves_fields_fresh():
    world = empty_world()
    field = world.grid().flow_field((0, 0))
    world.add_static((0, 16, 64, 0), fm.ONE_WAY)
    assert not field.stale


def test_a_worlds_grid_takes_links_but_not_steps():
    world = empty_world()
    grid = world.grid()
    with pytest.raises(TypeError, match="follows its walls"):
        grid.set_step((0, 0), (1, 0), False)
    grid.set_link((0, 0), (3, 2), 2)
    world.add_static((16, 0, 0, 48))
    assert grid.find_path((0, 0), (3, 1)).cost == 3


@pytest.mark.parametrize("twin", [copy.deepcopy, lambda grid: pickle.loads(pickle.dumps(grid))])
def test_a_saved_grid_keeps_following(twin):
    world = empty_world()
    fence = world.add_static((16, 0, 0, 48))
    world.grid().set_link((0, 0), (3, 2), 9)
    grid, fence = twin((world.grid(), fence))
    assert (closed(grid), grid.links()) == (closed(world.grid()), world.grid().links())
    assert grid.find_path((0, 0), (3, 0)).cost == 11
    fence.remove()
    assert grid.find_path((0, 0), (3, 0)).cost == 3


def test_a_grid_saved_by_the_first_release_gets_its_floor_back():
    """The save is a 4x3 world of 16-unit tiles, as (its grid, a static at (16, 0, 0, 32))."""
    grid, fence = pickle.loads((HERE / "wall_line_0.1.0.pickle").read_bytes())
    assert grid.to_array().all()
    assert closed(grid) == both_ways(((0, 0), (1, 0)), ((0, 1), (1, 1)))
    fence.remove()
    assert not closed(grid)


@pytest.mark.parametrize("size", [4, 12, 16])
def test_a_top_down_character_walks_round_a_fence(size):
    world = empty_world()
    world.add_static((32, 0, 0, 32))
    hero = fm.TopDown(world.add_body((32 - size / 2, 8), size, floating=True), speed=60)
    assert hero.walk_to((40, 8)).found
    for _ in range(200):
        hero.update(1 / 60)
    assert hero.body.position == pytest.approx((40, 8), abs=0.01)


def test_a_walker_goes_round_a_fence_that_appears():
    world = empty_world()
    walker = fm.Walker(world.grid(), (8, 8), speed=60)
    walker.walk_to((56, 8))
    world.add_static((32, 0, 0, 32))
    walker.update(1 / 60)
    assert not any(world.raycast(*leg) for leg in pairwise([walker.position, *walker.waypoints]))
    walker.update(3)
    assert walker.position == (56, 8)
