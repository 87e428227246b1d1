"""A static's source, and changes of a static's or a platform's collision layer."""

import copy
import pickle
from random import Random
from types import SimpleNamespace

import pytest

import fastmove as fm
from tests.collision.scenes import duplicates, stand, world_of
from tests.hardening.test_damaged_saves import load_damaged

rates = pytest.mark.parametrize("hz", [30, 60, 144])
DOORWAY = 32, 0, 16, 16


def hall(source=None):
    world = world_of("..... #####")
    return world, world.add_static(DOORWAY, source=source)


def push_right(body, hz):
    for _ in range(hz):
        body.velocity = 60, 10
        body.move_and_slide(1 / hz)


@rates
def test_a_door_opens_and_a_snapshot_shuts_it(hz):
    world, door = hall("gate")
    grid, body, shut = world.grid(), stand(world, 8, 16), fm.snapshot(world)
    for _ in range(2):
        push_right(body, hz)
        assert (body.x, grid.is_walkable((2, 0))) == (26, False)
        door.collision_layer = 0
        assert "gate" in [getattr(each.collider, "source", None) for each in body.contacts]
        assert grid.find_path((0, 0), (4, 0)).found
        assert world.raycast((1, 8), (79, 8)) is None
        push_right(body, hz // 2)
        assert body.x > 48
        shut.restore()
        assert door.collision_layer == 1


def test_flags_follow_at_once():
    world, door = hall()
    body = stand(world, 40, 16)
    for bits in 0, 1, 0, 6:
        door.collision_layer = bits
        assert body.embedded == bool(bits)


def test_each_grid_follows_its_own_mask_and_thin_doors_open():
    world, door = hall()
    curtain = world.add_static((64, 0, 0, 16), collision_layer=2)
    grids = [world.grid(collision_mask=mask) for mask in (1, 2)]
    door.collision_layer, curtain.collision_layer = 2, 1
    assert [grid.is_walkable((2, 0)) for grid in grids] == [True, False]
    assert [grid.find_path((3, 0), (4, 0)).found for grid in grids] == [False, True]


@rates
def test_a_platform_in_no_layer_drops_its_rider_and_pushes_nothing(hz):
    world = fm.World()
    lift, rider = world.add_platform((0, 0, 64, 8)), stand(world, 32, 0)
    bystander = world.add_body((70, 4), 4)
    rider.vy = 10
    rider.move_and_slide(1 / hz)
    lift.collision_layer = 0
    lift.move((10, 0))
    rider.vy = 10
    rider.move_and_slide(1 / hz)
    assert (rider.x, rider.on_floor, bystander.x) == (32, False, 70)


@pytest.mark.parametrize("bad", [-1, 2**32, 1.0, None, "1"])
def test_bad_bits_change_nothing(bad):
    world, door = hall()
    with pytest.raises((TypeError, ValueError), match="collision_layer"):
        door.collision_layer = bad
    assert door.collision_layer == 1
    assert world.raycast((1, 8), (79, 8)).collider is door


def test_a_removed_door_refuses_and_comes_back_as_it_was():
    world, door = hall("gate")
    shut = fm.snapshot(door)
    door.collision_layer = 0
    door.remove()
    with pytest.raises(ValueError, match="removed"):
        door.collision_layer = 1
    with pytest.raises(ValueError, match="removed"):
        _ = door.source
    shut.restore()
    assert (door.source, door.collision_layer, world.statics) == ("gate", 1, [door])


@pytest.mark.parametrize("seed", range(3))
def test_edits_and_snapshots_in_any_order_match_a_list_of_layers(seed):
    """There are enough doors for an R-tree."""
    random, world = Random(seed), world_of("." * 40)
    doors = [world.add_static((16 * x, 0, 16, 16)) for x in range(40)]
    grid, layers, moments = world.grid(collision_mask=1), [1] * 40, []
    for _ in range(60):
        x, roll = random.randrange(40), random.random()
        if roll < 0.2:
            moments.append((fm.snapshot(world), layers.copy()))
        elif roll < 0.4 and moments:
            moment, earlier = random.choice(moments)
            moment.restore()
            layers = earlier.copy()
        elif roll < 0.5 and layers[x] is not None:
            doors[x].remove()
            layers[x] = None
        elif layers[x] is not None:
            doors[x].collision_layer = layers[x] = random.randrange(4)
        assert [None if door.removed else door.collision_layer for door in doors] == layers
        is_shut = [bits in (1, 3) for bits in layers]
        assert (~grid.to_array()[0]).tolist() == is_shut
        starts, ends = ([(16 * x + 8, y) for x in range(40)] for y in (-8, 8))
        assert world.raycasts(starts, ends, collision_mask=1).hit.tolist() == is_shut


@duplicates
@pytest.mark.parametrize("root", ["world", "door", "source", "body"])
def test_a_source_that_leads_back_to_its_world_is_saved(duplicate, root):
    source = SimpleNamespace()
    world, door = hall(source)
    world.add_static((0, -9, 1, 1), source=source)
    vars(source).update(world=world, door=door, source=source, body=stand(world, 8, 16))
    door.collision_layer = 4
    twin = duplicate(getattr(source, root))
    twin_world = twin if root == "world" else (twin.source if root == "door" else twin).world
    first, second = twin_world.statics
    assert first.source is second.source is not source
    assert (first.source.world, first.source.door, first.collision_layer) == (twin_world, first, 4)


@duplicates
def test_a_source_may_be_the_world_or_false_or_absent(duplicate):
    world = fm.World()
    for source in world, 0, None:
        world.add_static(DOORWAY, source=source)
    twin = duplicate(world)
    assert [each.source for each in twin.statics] == [twin, 0, None]


def test_a_source_that_a_game_added_in_an_earlier_release_is_kept():
    _, door = hall()
    door.__setstate__({"format": 2, "attributes": {"source": "gate"}})
    assert door.source == "gate"


def test_a_shallow_copy_shares_sources_but_not_doors():
    world, door = hall([])
    [twin] = copy.copy(world).statics
    twin.collision_layer = 0
    assert (twin.source is door.source, door.collision_layer) == (True, 1)


def test_an_open_door_is_saved_open():
    world, door = hall()
    world.grid()
    door.collision_layer = 0
    twin = pickle.loads(pickle.dumps(world))
    assert twin.grid().is_walkable((2, 0))
    twin.statics[0].collision_layer = 1
    assert not twin.grid().is_walkable((2, 0))


def test_damaged_bits_are_refused():
    with pytest.raises(ValueError, match="saved collision layer"):
        load_damaged(hall()[0], ("colliders", 0, "collision_layer"), -1)
