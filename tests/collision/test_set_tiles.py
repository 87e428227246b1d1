"""Pasting a block of tiles does what a loop of `set_tile` does."""

import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.characters import jump_levels

WIDTH, HEIGHT = 21, 18
SHAPES = {
    range(1, 3): fm.SOLID,
    3: fm.ONE_WAY,
    4: fm.Slope(0, 1),
    (4, 1): fm.Slope(1, 0),
    5: fm.Block(0, 0, 0, 1),
    (0, 2): fm.SOLID,
}
IDS = [0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, -7, 2**40]


def rows_of(random, values, width, height):
    return [random.choices(values, k=width) for _ in range(height)]


class Game:
    def __init__(self, ids, flips, size):
        self.layer = fm.TileLayer(ids, size, SHAPES, origin=(-3 * size, 0.7), flips=flips)
        self.world, self.other_world = fm.World([self.layer], bounded=True), fm.World([self.layer])
        self.grids = self.world.grid(), self.other_world.grid(cell_size=0.7 * size)
        places = [(x * size, y * size) for x in range(0, 16, 3) for y in range(1, 17, 4)]
        self.bodies = [self.world.add_body(place, 0.6 * size) for place in places]
        self.speed = size

    def move(self):
        for body in self.bodies:
            body.velocity = self.speed / 3, self.speed
            body.move_and_slide(1)

    def level(self):
        grids = [(grid.to_array().tolist(), grid.closed_steps().tolist()) for grid in self.grids]
        return pickle.dumps(self.layer), grids

    def motion(self):
        return [
            (body.position, body.embedded, [(each.cell, each.tile) for each in body.contacts])
            for body in self.bodies
        ]


@pytest.mark.parametrize("size", [16, 0.1])
@pytest.mark.parametrize("flipped", [False, True])
def test_it_equals_a_loop_of_set_tile(random, size, flipped):
    ids = rows_of(random, IDS, WIDTH, HEIGHT)
    flips = rows_of(random, [0, 1, 2] if flipped else [0], WIDTH, HEIGHT)
    pasted, looped = games = Game(ids, flips, size), Game(ids, flips, size)
    moments = []
    for turn in range(12):
        if turn > 2 and turn % 2:
            snapshots = [fm.snapshot(game.world, game.other_world) for game in games]
            moments.append((snapshots, pasted.level()))
        width, height = random.randint(1, WIDTH), random.randint(1, HEIGHT)
        left, top = random.randint(0, WIDTH - width), random.randint(0, HEIGHT - height)
        block = np.array(rows_of(random, IDS, width, height), order=random.choice("CF"))
        pasted.move(), looped.move()
        pasted.layer.set_tiles((left, top), block)
        for (y, x), id in np.ndenumerate(block):
            looped.layer.set_tile((left + x, top + y), id)
        assert pasted.level() == looped.level()
        assert pasted.motion() == looped.motion()
    for snapshots, level in random.sample(moments * 2, 2 * len(moments)):
        for game, snapshot in zip(games, snapshots, strict=True):
            snapshot.restore()
            game.move()
        assert pasted.level() == level
        assert pasted.motion() == looped.motion()


def test_a_jump_map_follows_a_paste_and_its_undoing():
    world = jump_levels.world_of(jump_levels.cave_tiles(1, 20, 13))

    def new_map():
        return fm.JumpMap(world, jump_levels.SIZE, jump_levels.DEFAULT, dt=1 / 30, effort=3)

    jumps, start = new_map(), fm.snapshot(world)
    before = jump_levels.layout(jumps)
    world.layers[0].set_tiles((2, 3), jump_levels.cave_tiles(2, 20, 13)[3:11, 2:18])
    assert before != jump_levels.layout(jumps) == jump_levels.layout(new_map())
    start.restore()
    assert jump_levels.layout(jumps) == before


def test_a_grid_newer_than_a_snapshot_follows_its_restore(random):
    layer = fm.TileLayer(np.zeros((HEIGHT, WIDTH), int), 16, {1: fm.SOLID})
    world = fm.World([layer])
    start = fm.snapshot(world)
    layer.set_tiles((0, 0), rows_of(random, [0, 1], WIDTH, HEIGHT))
    grid = world.grid()
    assert not grid.to_array().all()
    start.restore()
    assert grid.to_array().all()


@pytest.mark.parametrize("dtype", [bool, np.uint8, ">i4", np.uint64])
def test_any_whole_numbers_are_copied(dtype):
    layer, ids = fm.TileLayer([[7, 7, 7]], 16, {}), np.array([[1, 0]], dtype)
    layer.set_tiles((1, 0), ids)
    ids[:] = 0
    assert layer.to_array().tolist() == [[7, 1, 0]]


@pytest.mark.parametrize(
    ("top_left", "ids", "error", "message"),
    [
        ((-1, 0), [[1, 1]], IndexError, r"top_left \(-1, 0\) is outside"),
        ((2, 0), [[1, 1]], IndexError, r"2 wide and 1 high, so from \(2, 0\) it runs outside"),
        ((0, 1), [[1], [1]], IndexError, "which is 3 wide and 2 high"),
        ((0.5, 0), [[1]], TypeError, "top_left must be a cell"),
        ((0, 0), [[1, 0.5]], TypeError, "ids must hold whole numbers"),
        ((0, 0), [1, 1], ValueError, "ids must be rows"),
        ((0, 0), [[1, 1], [1]], ValueError, "ids"),
        ((0, 0), np.empty((0, 2), int), ValueError, "ids"),
        ((0, 0), [[1, 2**62 + 1]], ValueError, "an id in ids"),
    ],
)
def test_bad_input_changes_nothing(top_left, ids, error, message):
    layer = fm.TileLayer(np.zeros((2, 3), int), 16, SHAPES, flips=np.ones((2, 3), int))
    world = fm.World([layer])
    grid, before = world.grid(), pickle.dumps(layer)
    with pytest.raises(error, match=message):
        layer.set_tiles(top_left, ids)
    assert pickle.dumps(layer) == before
    assert grid.to_array().all()


@pytest.mark.parametrize("size", [16, 0.1])
def test_a_grid_has_no_seams_between_the_blocks_that_it_searches(random, size):
    """Ids 2 and 3 are lines along a tile's right side and its bottom."""
    shapes = {1: fm.SOLID, 2: fm.Block(1, 0, 0, 1), 3: fm.Block(0, 1, 1, 0)}
    ids = np.zeros((70, 70), int)
    layer = fm.TileLayer(ids, size, shapes)
    world = fm.World([layer])
    grid = world.grid()
    ids[3:-1, 5:-1] = rows_of(random, range(4), 64, 66)
    layer.set_tiles((5, 3), ids[3:-1, 5:-1])
    expected = fm.Grid(ids != 1)
    for id, step in (2, (1, 0)), (3, (0, 1)):
        cells = np.argwhere(id == ids.T)
        expected.set_step(cells, cells + step, False)
    for each in grid, fm.World([layer]).grid():
        assert np.array_equal(each.to_array(), expected.to_array())
        assert np.array_equal(each.closed_steps(), expected.closed_steps())


def test_flips_in_column_order_are_edited_in_the_right_cell():
    flips = np.asfortranarray([[0, 1, 1], [1, 0, 0]])
    layer = fm.TileLayer(np.full((2, 3), 4), 16, SHAPES, flips=flips)
    layer.set_tile((1, 0), 4)
    expected = fm.TileLayer(np.full((2, 3), 4), 16, SHAPES, flips=[[0, 0, 1], [1, 0, 0]])
    assert layer.__getstate__() == expected.__getstate__()
