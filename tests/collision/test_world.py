"""Queries, batches, handles and bad arguments."""

import copy
import math
import pickle
import pickletools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastmove as fm
from tests.collision.oracle import snapped
from tests.collision.scenes import DT, layer_of, run, stand, world_of


def test_a_ray_reports_what_it_hits():
    world = world_of("..-. ...# /###")
    [layer] = world.layers
    assert world.raycast((0, 24), (96, 24)) == (layer, (3, 1), ord("#"), (-1, 0), (48, 24), 48, 0.5)
    assert world.raycast((4, 0), (4, 64)).point == pytest.approx((4, 44))
    assert world.raycast((40, -8), (40, 64)).point == (40, 0)
    assert world.raycast((40, 30), (40, -30)) is None
    assert world.raycast((56, 24), (0, 0))[3:] == ((0, 0), (56, 24), 0, 0)
    assert world.raycast((0, 24), (96, 24), collision_mask=2) is None


def test_a_ray_is_stopped_by_a_seam_or_a_diagonal_gap_but_not_by_grazing():
    world = world_of("...# ####")
    assert world.raycast((16, -1e7), (16, 1e7)).point == pytest.approx((16, 16))
    assert world.raycast((0, 16), (64, 16)).point == (48, 16)
    assert world.raycast((8, 16), (8, 0)) is None
    assert world_of(".# #.").raycast((0, 0), (32, 32)).point == (16, 16)


def test_tiles_in_lists_shapeless_tiles_too():
    coins = fm.TileLayer([[0, 9], [9, 0]], 16, {}, name="coins")
    world = fm.World([layer_of("#"), coins])
    assert world.tiles_in((10, 0, 22, 16), layer="coins") == [
        (coins, (0, 0), 0),
        (coins, (1, 0), 9),
    ]
    assert [tile.tile for tile in world.tiles_in((-50, -50, 55, 55))] == [ord("#"), 0]
    assert world.tiles_in((-50, 0, 50, 9)) == []


def test_the_grid_follows_the_world_and_is_saved_with_it():
    world = world_of("... .#. -H.", origin=(5, 5))
    grid = world.grid()
    assert grid is world.grid()
    assert (grid.center_of((1, 1)), grid.to_array().sum()) == ((29, 29), 8)
    with pytest.raises(TypeError, match="set_tile"):
        grid.set_walkable((0, 0), False)
    grid.set_cost((0, 0), 3)
    twin_grid, twin = pickle.loads(pickle.dumps((grid, world)))
    twin.layers[0].set_tile((1, 1), 0)
    assert (twin_grid.is_walkable((1, 1)), grid.is_walkable((1, 1))) == (True, False)
    assert twin_grid.cost_array()[0, 0] == 3


def test_layers_on_different_grids_need_a_cell_size():
    world = fm.World([layer_of("#."), layer_of(".#", origin=(8, 0))])
    with pytest.raises(ValueError, match="cell_size"):
        world.grid()
    assert world.grid(cell_size=(8, 16)).to_array().tolist() == [[False, False, True, False, False]]


def test_views_stay_put_and_only_two_are_writable():
    bodies = world_of(".. ##").add_bodies([(8, 0), (24, 0)], (12, 16))
    positions, on_floor = bodies.positions, bodies.on_floor
    bodies.active[1] = False
    bodies.velocities += (0, 1000)
    bodies.move_and_slide(DT, gravity=60)
    assert (positions.tolist(), on_floor.tolist()) == ([[8, 8], [24, 0]], [True, False])
    assert bodies.rects().tolist() == [[2, 0, 12, 16], [24, 0, 0, 0]]
    assert bodies.interpolated(0.5)[0].tolist() == [8, 4]
    bodies.teleport(~bodies.active, (24, 24))
    assert bodies.embedded.tolist() == [False, True]
    for view in positions, on_floor:
        with pytest.raises(ValueError, match="WRITEABLE"):
            view.flags.writeable = True


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_a_bad_velocity_moves_no_body(bad):
    bodies = world_of(".").add_bodies([(0, 0), (9, 9)], 2)
    bodies.velocities[:] = [(5, 5), (0, bad)]
    with pytest.raises(ValueError, match="row 1"):
        bodies.move_and_slide(DT, gravity=10)
    with pytest.raises(ValueError, match="finite"):
        bodies[1].move_and_slide(DT)
    assert (bodies.positions.tolist(), bodies[0].velocity) == ([[0, 0], [9, 9]], (5, 5))


def test_stepping_allocates_nothing():
    world = world_of("...... ..../# ######", bounded=True)
    platform, bodies = world.add_platform((0, 20, 30, 2)), world.add_bodies([(20, 8)] * 2000, 6)

    def play():
        for step in range(100):
            bodies.velocities[:, 0] = 90 if step < 50 else -90
            platform.move((0, 0.01))
            bodies.move_and_slide(DT, gravity=1200)

    play()
    tracemalloc.start()
    play()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000


def test_a_removed_handle_raises_and_never_means_a_newcomer():
    world = world_of("#")
    batch = world.add_bodies([(0, 0)] * 2, 1)
    row, kept = batch[0], batch[1]
    handles = [
        stand(world, 8, 0),
        world.add_static((0, 0, 1, 1)),
        world.add_platform((0, 0, 1, 1)),
        row,
    ]
    for handle in handles:
        handle.remove()
    stand(world, 8, 0), world.add_static((0, 0, 1, 1))
    assert list(batch) == [kept]
    batch.remove()
    handles += kept, fm.Body.__new__(fm.Body)
    for handle in *handles, *pickle.loads(pickle.dumps(handles)):
        assert handle.removed
        with pytest.raises(ValueError, match="removed"):
            _ = handle.rect
        with pytest.raises(ValueError, match="removed"):
            handle.remove()
    with pytest.raises(ValueError, match="removed"):
        pickle.loads(pickle.dumps(batch)).move_and_slide(DT)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda body: setattr(body, "vx", math.nan), "vx must be finite"),
        (lambda body: setattr(body, "velocity", (1, math.inf)), "vy must be finite"),
        (lambda body: body.move_and_slide(-1.0), "dt must be at least 0"),
        (lambda body: body.move_and_slide(math.nan), "dt must be finite"),
        (lambda body: body.resize((5, -1)), "size's height"),
        (lambda body: body.resize(1e-9), "size must be at least"),
        (lambda body: body.teleport((2**25, 0)), "16,777,216"),
        (lambda body: body.teleport((0, 0), anchor="top"), "'topleft'"),
        (lambda body: body.world.add_body((0, 0), math.inf), "size must be finite"),
        (lambda body: body.world.add_bodies([(0, 0)] * 2, [(1, 1), (1, 0)]), "row 1"),
        (lambda body: body.world.add_bodies([(0, 0), (math.nan, 0)], 1), "row 1"),
        (lambda body: body.world.add_static((0, 0, -1, 1)), "rect's width"),
        (lambda body: body.world.add_static((0, 0, 1, 1), "solid"), "fm.SOLID"),
        (lambda body: body.world.layers[0].set_tile((0, 0), 0.5), "whole number"),
        (lambda body: body.world.tiles_in((0, 0, 1, 1), layer="coins"), "no layer is named"),
        (lambda body: fm.World(body.world.layers, bounded="up"), "'bottom'"),
        (lambda _: fm.TileLayer([[0.5]], 1, {}), "whole numbers"),
        (lambda _: fm.TileLayer([[0]], 0, {}), "tile_size"),
        (lambda _: fm.TileLayer([[0, 0]], 2**24, {}), "far corner"),
        (lambda _: fm.TileLayer([[0]], 1, {range(3): None, range(2, 5): None}), "id 2"),
        (lambda _: fm.Slope(0, 16), "right must be from 0 to 1"),
        (lambda _: fm.Block(0.5, 0, 0.75, 1), "outside its tile"),
    ],
)
def test_bad_arguments_change_nothing(call, message):
    body = stand(world_of("#"), 8, 0)
    run(body, 1)
    before = pickle.dumps(body)
    with pytest.raises((TypeError, ValueError), match=message):
        call(body)
    assert pickle.dumps(body) == before


def test_pickles_name_only_public_classes():
    world = world_of("/H #-")
    parts = [
        stand(world, 8, 0),
        world.add_bodies([(0, 0)], 1),
        world.add_static((0, 0, 1, 1)),
        world.grid(),
    ]
    run(parts[0], 30)
    saved = pickle.dumps([*parts, parts[0].contacts], protocol=3)
    names = {name for code, name, _ in pickletools.genops(saved) if code.name == "GLOBAL"}
    public = {f"fastmove {name}" for name in fm.__all__}
    assert names - public == {"builtins getattr"}


lengths = st.sampled_from([0, 0.5, 1, 1, 2, 3, 40, 1e6])
places = st.one_of(st.integers(-8, 8), st.floats(-50, 50), st.sampled_from([-1e7, 1e7]))
rect_lists = st.lists(st.tuples(places, places, lengths, lengths), max_size=70)


@given(rect_lists, rect_lists)
def test_overlapping_pairs(rects, others):
    def pairs(firsts, seconds):
        return [
            [i, j]
            for i, a in enumerate(firsts)
            for j, b in enumerate(seconds)
            if all(
                snapped(max(a[k], b[k])) < snapped(min(a[k] + a[k + 2], b[k] + b[k + 2]))
                for k in (0, 1)
            )
        ]

    within, between = [[i, j] for i, j in pairs(rects, rects) if i < j], pairs(rects, others)
    for padding in [], [(0, 0, 0, 0)] * 150:  # few rects are all tested, and many are swept
        assert fm.overlapping_pairs(rects + padding).tolist() == within
        assert fm.overlapping_pairs(rects + padding, others + padding).tolist() == between


@pytest.mark.parametrize("bad", [(0, 0, -1, 1), (math.nan, 0, 1, 1), (0, 0, 1, math.inf)])
def test_a_bad_rect_is_named_by_row(bad):
    with pytest.raises(ValueError, match=r"others.*row 1"):
        fm.overlapping_pairs([], [(0, 0, 1, 1), bad])


def test_too_many_rects_are_refused_before_they_are_copied():
    rects = np.broadcast_to([0, 0, 1, 1], (2 * 10**10, 4))
    with pytest.raises(ValueError, match="there are 20,000,000,001 rects"):
        fm.overlapping_pairs([(0, 0, 1, 1)], rects)


def test_rects_that_abut_on_paper_do_not_overlap():
    assert len(fm.overlapping_pairs([(x * 0.1, 0, 0.1, 0.1) for x in range(300)])) == 0
    dx, _ = fm.push_out((0.1, 0, 0.7, 9), (0.2, 0, 1.1, 9))
    assert fm.push_out((0.1 + dx, 0, 0.7, 9), (0.2, 0, 1.1, 9)) is None


def test_push_out():
    wall = 0, 0, 10, 10
    assert fm.push_out((8, 1, 4, 4), wall) == (2, 0)
    assert fm.push_out((3, -3, 4, 4), wall) == (0, -1)
    assert fm.push_out((10, 0, 4, 4), wall) is None


def test_flip_y():
    assert fm.flip_y((1, 2), 10) == (1, 8)
    assert fm.flip_y([1, 2, 3, 4], 10) == (1, 4, 3, 4)
    assert fm.flip_y(np.array([[1, 2], [3, 4]]), 10).tolist() == [[1, 8], [3, 6]]


@pytest.mark.parametrize("first", ["world", "layer", "door", "grid"])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_what_a_game_keeps_on_a_layer_or_a_grid_is_saved(duplicate, first):
    world = fm.World([fm.TileLayer([[0, 0, 0]], 16, {1: fm.SOLID}) for _ in range(2)])
    layer, grid = world.layers[0], world.grid()
    layer.door, world.layers[1].cat = world.add_static((0, 0, 4, 4)), world.add_body((24, 8), 4)
    grid.lair = layer.door
    parts = {"world": world, "layer": layer, "door": layer.door, "grid": grid}
    _, world = duplicate((parts[first], world))
    layer, cat = world.layers[0], world.layers[1].cat
    assert world.statics == [layer.door] == [world.grid().lair] != [parts["door"]]
    assert cat.world is world
    layer.set_tile((2, 0), 1)
    assert [world.grid().is_walkable((x, 0)) for x in range(3)] == [False, True, False]


def test_a_grid_of_the_tile_size_lies_on_the_tiles():
    walls = fm.TileLayer([[1, 0]], 16, {1: fm.SOLID})
    world = fm.World([walls, fm.TileLayer([[0]], 16, {}, origin=(-5, -5))])
    assert world.grid(cell_size=16).origin == (-16, -16)


def test_a_batch_of_one_outlives_its_body():
    bodies = pickle.loads(pickle.dumps(fm.World().add_bodies([(0, 0)], 4)))
    bodies[0].remove()
    bodies.move_and_slide(1)
    assert not bodies.removed
    assert list(bodies) == []
