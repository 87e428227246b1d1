"""A saved world loses nothing that a game has added to it or to its parts."""

import gc

import numpy as np
import pytest

import fastmove as fm
from tests.collision.scenes import duplicates


class SlottedWorld(fm.World):
    __slots__ = ("hero",)


class SlottedLayer(fm.TileLayer):
    __slots__ = ("depth",)


class Door(fm.Static):
    pass


class Lift(fm.Platform):
    pass


class Sparks(fm.Bodies):
    pass


def new_parts():
    layer = SlottedLayer([[0, 0, 1]], 16, {1: fm.SOLID})
    world = SlottedWorld(layer)
    return {
        "world": world,
        "layer": layer,
        "static": world.add_static((0, 0, 4, 4)),
        "platform": world.add_platform((0, 12, 8, 2)),
        "bodies": world.add_bodies([(24, 8)] * 2, 4),
        "grid": world.grid(),
    }


@duplicates
@pytest.mark.parametrize("first", list(new_parts()))
def test_attributes_and_slots_survive_whichever_part_is_saved(duplicate, first):
    parts = new_parts()
    for name, part in parts.items():
        part.tag, part.parts = name, parts
    parts["world"].hero, parts["layer"].depth = parts["bodies"][1], 3
    twin = duplicate(parts[first])
    twins = twin.parts
    assert twins[first] is twin
    for name, part in twins.items():
        assert (part.tag, type(part)) == (name, type(parts[name]))
        assert part is not parts[name]
    assert (twins["world"].hero, twins["layer"].depth) == (twins["bodies"][1], 3)
    assert twins["world"].platforms == [twins["platform"]]


@duplicates
def test_a_world_saved_alone_keeps_the_attributes_and_classes_of_its_parts(duplicate):
    parts = new_parts()
    for name, part in parts.items():
        part.tag = name
    for name, subclass in ("static", Door), ("platform", Lift), ("bodies", Sparks):
        parts[name].__class__ = subclass
    world = duplicate(parts["world"])
    twins = [world, *world.layers, *world._parts()]
    assert [(twin.tag, type(twin)) for twin in twins] == [
        (name, type(part)) for name, part in parts.items()
    ]


def test_a_body_refuses_attributes():
    with pytest.raises(AttributeError):
        fm.World().add_body((0, 0), 1).tag = 7


class Garbage:
    """Only the collector frees it. It then removes one handle, and leaves the rest to the next."""

    def __init__(self, handles):
        self.handles, self.cycle = handles, self

    def __del__(self):
        if self.handles:
            self.handles.pop().remove()
            Garbage(self.handles)


@duplicates
@pytest.mark.parametrize("threshold", [1, 7, 50])
@pytest.mark.parametrize(
    "add",
    [
        lambda world, x: world.add_body((x + 8, 8), 4),
        lambda world, x: world.add_bodies([(x + 8, 8)] * 2, 4),
        lambda world, x: world.add_static((x + 4, 4, 4, 4)),
        lambda world, x: world.add_platform((x + 4, 4, 4, 4)),
    ],
    ids=["body", "bodies", "static", "platform"],
)
def test_a_world_saves_while_finalizers_remove_its_parts(duplicate, threshold, add):
    world = fm.World(fm.TileLayer([[0] * 200], 16, {1: fm.SOLID}))
    hero, grid = world.add_body((2, 2), 2), world.grid()
    handles = [add(world, 16 * column) for column in range(200)]
    doomed, usual = handles.copy(), gc.get_threshold()
    gc.collect()
    Garbage(doomed)
    gc.set_threshold(threshold)
    try:
        twins, world, hero, grid = duplicate((handles, world, hero, grid))
    finally:
        left = len(doomed)
        doomed.clear()
        gc.set_threshold(*usual)
    assert left < len(handles)
    assert hero.position == (2, 2)
    assert not any(twin.removed for twin in twins[:left])
    walls = np.flatnonzero([not grid.is_walkable((x, 0)) for x in range(200)])
    assert walls.tolist() == [static.rect[0] // 16 for static in world.statics]
