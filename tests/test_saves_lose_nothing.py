"""Whatever a game adds to fastmove's objects survives pickling and copying."""

import copy
import pickle
from functools import partial

import numpy as np
import pytest

import fastmove as fm
from fastmove._base.state import Saved
from tests.saves import extras
from tests.saves.extras import MAKERS, floor, open_grid, overriding, subclass
from tests.saves.write import DT, GAMES


def pickled(thing, protocol=4):
    return pickle.loads(pickle.dumps(thing, protocol))


DEEP = {f"protocol {n}": partial(pickled, protocol=n) for n in range(pickle.HIGHEST_PROTOCOL + 1)}
DEEP["deepcopy"] = copy.deepcopy
deep_ways = pytest.mark.parametrize("clone", DEEP.values(), ids=DEEP)
all_ways = pytest.mark.parametrize("clone", [*DEEP.values(), copy.copy], ids=[*DEEP, "copy"])

CLASSES = {
    thing
    for module in (fm, fm.levels)
    for name in module.__all__
    if isinstance(thing := getattr(module, name), type)
} - {fm.Snapshot}
RECORDS = {kind for kind in CLASSES if issubclass(kind, tuple)}


def each(kinds):
    ordered = sorted(kinds, key=lambda kind: kind.__name__)
    return pytest.mark.parametrize("kind", ordered, ids=lambda kind: kind.__name__)


def example(kind):
    """A new object of a class: from its constructor, or else from one of the games."""
    if kind in MAKERS:
        return MAKERS[kind](kind)
    games = extras.records, extras.level_parts, extras.ray_hits, extras.fleet, *GAMES
    return next(part for game in games for part in game().values() if type(part) is kind)


def contents(thing):
    """What fastmove keeps in an object, in a form that can be compared."""
    if isinstance(thing, tuple):
        return [contents(part) for part in thing]
    if isinstance(thing, np.ndarray):
        return thing.tolist()
    if isinstance(thing, fm.LevelError):
        return thing.args
    if isinstance(thing, fm.LevelLayer):
        return thing.name, thing.ids.tolist(), thing.objects
    if isinstance(thing, fm.Body | fm.Static | fm.Platform):
        return thing.rect
    if isinstance(thing, fm.Bodies):
        return thing.positions.tolist()
    if isinstance(thing, fm.Path):
        return list(thing), thing.cost
    if isinstance(thing, Saved):
        own = {key: value for key, value in getattr(thing, "__dict__", {}).items() if key[0] == "_"}
        return contents(tuple((thing._fields() if thing._OWN else own).values()))
    return thing


def add(thing, **attributes):
    """Set attributes, even on a frozen dataclass, as its subclass's `__post_init__` would."""
    for name, value in attributes.items():
        object.__setattr__(thing, name, value)
    return thing


# These have no `__dict__`, so a game learns at once that it cannot add to them.
CLOSED = RECORDS | {fm.Body, fm.Formation, fm.Path, fm.Route}
OPEN = CLASSES - CLOSED - {fm.Status}


@each(CLASSES)
@all_ways
def test_every_class_survives(kind, clone):
    thing = example(kind)
    twin = clone(thing)
    assert type(twin) is kind
    assert contents(twin) == contents(thing)


@all_ways
def test_a_snapshot_refuses_to_be_saved(clone):
    with pytest.raises(TypeError, match="Snapshot cannot be pickled or copied"):
        clone(fm.snapshot(fm.World(floor())))


@each(CLOSED)
def test_the_rest_refuse_attributes(kind):
    with pytest.raises(AttributeError):
        example(kind).tag = 7


@each(OPEN)
@all_ways
def test_added_attributes(kind, clone):
    twin = clone(add(example(kind), tag=7, _notes=["a"]))
    assert (twin.tag, twin._notes) == (7, ["a"])


@each(OPEN)
@deep_ways
def test_attributes_that_point_back_at_their_holder(kind, clone):
    thing = example(kind)
    twin = clone(add(thing, me=thing, family=[{"parent": thing}]))
    assert twin is not thing
    assert twin.me is twin.family[0]["parent"] is twin


SUBCLASSES = {
    "attributes": partial(subclass, prefix="Game"),
    "slots": partial(subclass, prefix="Slotted", __slots__=("score", "me", "unset")),
}


@each(MAKERS)
@all_ways
@pytest.mark.parametrize("derive", SUBCLASSES.values(), ids=SUBCLASSES)
def test_subclasses(kind, clone, derive):
    thing = MAKERS[kind](derive(kind))
    twin = clone(add(thing, score=7, me=thing))
    assert (type(twin), twin.score, contents(twin)) == (type(thing), 7, contents(thing))
    assert twin.me is (thing if clone is copy.copy else twin)
    assert not hasattr(twin, "unset")


@each(RECORDS)
@all_ways
def test_subclasses_of_named_tuples(kind, clone):
    twin = clone(add(subclass(kind, "Game")(*range(len(kind._fields))), score=7))
    assert (type(twin).__base__, twin.score, twin[1]) == (kind, 7, 1)


@each(MAKERS)
@all_ways
def test_subclasses_that_override_their_state(kind, clone):
    thing = MAKERS[kind](overriding(kind))
    twin = clone(add(thing, score=[thing], tag=7))
    assert (twin.reloaded, twin.tag, contents(twin)) == (True, 7, contents(thing))
    assert twin.score[0] is (thing if clone is copy.copy else twin)


class Room(fm.World):
    """Leaves out of its save something that cannot be pickled, and makes it again."""

    def __getstate__(self):
        saved = super().__getstate__()
        del saved["attributes"]["on_enter"]
        return saved | {"visits": 3}

    def __setstate__(self, saved):
        self.visits = saved.pop("visits")
        super().__setstate__(saved)
        self.on_enter = lambda: self.hero.position


@deep_ways
def test_a_subclass_can_edit_its_state(clone):
    room = Room(floor())
    room.hero, room.on_enter = room.add_body((8, 4), 2), lambda: None
    twin = clone(room)
    assert (twin.visits, twin.on_enter()) == (3, (8, 4))


class Arena(fm.Grid):
    def __init__(self, side):
        super().__init__([[True] * side])

    def __reduce__(self):
        return Arena, (self.width + 1,)


@all_ways
def test_a_subclass_can_override_reduce(clone):
    assert clone(Arena(2)).width == 3


def test_a_state_can_be_put_back_in_place():
    grid = open_grid()
    saved = grid.__getstate__()
    grid.set_walkable((1, 1), False)
    grid.__setstate__(saved)
    assert grid.is_walkable((1, 1))


def tangle(world_class, layer_class):
    """A game in which everything points at everything else."""
    ramp = subclass(fm.Slope, "Game")(0, 0.5)
    layer = layer_class([[0, 0, 2], [1, 1, 1]], 16, {1: fm.SOLID, 2: ramp})
    world = world_class(layer)
    lift, door = world.add_platform((0, 8, 16, 2)), world.add_static((20, 0, 4, 16))
    rider = world.add_body((8, 8), 4, anchor="feet")
    hero, sparks, grid = fm.Platformer(rider), world.add_bodies([(30, 2)], 1), world.grid()
    hero.update(DT)
    crowd = fm.Crowd(grid, 2)
    crowd.add((8, 8), radius=2, speed=60)
    parts = {"world": world, "layer": layer, "lift": lift, "door": door, "hero": hero}
    parts |= {"sparks": sparks, "grid": grid, "crowd": crowd, "ramp": ramp}
    parts["field"] = grid.flow_field((0, 0))
    for part in parts.values():
        add(part, rider=rider, score=7, **{f"the_{name}": other for name, other in parts.items()})
    return parts | {"rider": rider}


@deep_ways
@pytest.mark.parametrize("root", tangle(fm.World, fm.TileLayer))
@pytest.mark.parametrize("derive", [lambda kind: kind, overriding], ids=["plain", "overriding"])
def test_cycles_from_any_root(clone, root, derive):
    parts = tangle(derive(fm.World), derive(fm.TileLayer))
    twin = clone(parts[root])
    world = twin.world if root == "rider" else twin.the_world
    twins = {name: getattr(world, f"the_{name}") for name in parts if name != "rider"}
    for name, part in twins.items():
        assert part is not parts[name]
        assert all(getattr(part, f"the_{key}") is other for key, other in twins.items())
    assert twin == (twins | {"rider": world.rider})[root]
    assert (world.layers, world.platforms) == ((twins["layer"],), [twins["lift"]])
    assert world.grid() is twins["grid"]
    assert world.raycast((47, -8), (47, 32)).point == (47, 8.5)  # the ramp
    twins["lift"].move((3, 0))
    assert twins["lift"].rider.feet == twins["hero"].body.feet == (11, 8)
    assert parts["rider"].feet == (8, 8)
    twins["door"].remove()
    assert (twins["grid"].is_walkable((1, 0)), twins["field"].stale) == (True, True)


@deep_ways
def test_a_frozen_object_can_be_in_a_set_that_it_holds(clone):
    zone = MAKERS[fm.Zone](subclass(fm.Zone, "Game"))
    zone.group = {zone}
    twin = clone(zone)
    assert twin in twin.group


@all_ways
def test_a_world_keeps_what_was_added_to_parts_that_only_it_holds(clone):
    world = fm.World(floor())
    world.add_platform((0, 0, 4, 4)).tag = 1
    world.add_static((8, 0, 4, 4)).tag = 2
    world.grid().tag = 3
    twin = clone(world)
    assert twin.platforms[0] is not world.platforms[0]
    assert (twin.platforms[0].tag, twin.statics[0].tag, twin.grid().tag) == (1, 2, 3)


def tap(buttons):
    buttons.press("jump")
    buttons.step()
    buttons.release_all()


def walk(hero):
    for _ in range(200):
        hero.update(0.05)


def crouch_and_run(hero):
    for step in range(90):
        hero.update(DT, move=0.2, crouch=step > 60)


def stir(world):
    world.platforms[0].move((3, 0))
    world.statics[0].remove()
    world.add_body((4, 4), 2)


def build(grid):
    grid.set_walkable((0, 0), False)
    grid.set_cost((1, 0), 9)
    grid.set_step((1, 0), (2, 0), False)
    grid.set_link((1, 0), (3, 0), 2)


PLAYS = {
    fm.Buttons: tap,
    fm.Crowd: lambda crowd: crowd.update(1),
    fm.FixedStep: lambda clock: list(clock.steps(0.3)),
    fm.Fleet: fm.Fleet.step,
    fm.Formation: lambda wave: (wave.kill(0), wave.update(2)),
    fm.Grid: build,
    fm.JumpMap: lambda jumps: jumps.can_reach((0, 0), (0, 0), thorough=True),
    fm.Pilots: lambda pilots: (pilots.go_to(1, (8, 16)), pilots.inputs()),
    fm.Platformer: crouch_and_run,
    fm.Platformers: crouch_and_run,
    fm.Projectiles: lambda shots: shots.update(1),
    fm.Sensor: lambda sensor: (setattr(sensor, "enabled", False), sensor.update()),
    fm.TileLayer: lambda layer: layer.set_tile((0, 0), 1),
    fm.TopDown: walk,
    fm.Walker: walk,
    fm.World: stir,
}


@each(PLAYS)
def test_playing_a_shallow_copy_leaves_the_original_alone(kind):
    games = extras.platformers, extras.fleet, *GAMES
    thing = next(part for game in games for part in game().values() if type(part) is kind)
    before, twin = pickle.dumps(thing), copy.copy(thing)
    PLAYS[kind](twin)
    assert pickle.dumps(thing) == before
    played = contents(twin)
    assert played != contents(thing)
    PLAYS[kind](thing)
    assert contents(thing) == played


def test_a_copied_clock_has_its_own_buttons():
    clock = fm.FixedStep(8)
    clock.buttons.press("fire")
    for each_clock in copy.copy(clock), clock:
        presses = [each_clock.buttons.just_pressed("fire") for _ in each_clock.steps(0.25)]
        assert presses == [True, False]


@each([fm.Platformer, fm.TopDown])
def test_a_copied_controller_has_its_own_body_among_the_same_layers(kind):
    hero = example(kind)
    ghost = copy.copy(hero)
    assert ghost.body.world is not hero.body.world
    assert ghost.body.world.layers == hero.body.world.layers
    hero.body.remove()
    assert ghost.body.feet == (8, 16)
    assert copy.copy(hero).body.removed


@each([fm.Bodies, fm.Body, fm.Platform, fm.Static])
def test_a_shallow_copy_of_a_handle_is_the_same_part(kind):
    handle = example(kind)
    copy.copy(handle).remove()
    assert handle.removed


@deep_ways
def test_what_a_game_keeps_in_a_projects_levels(clone):
    project = example(fm.Project)
    add(project["cave"], project=project).properties["next"] = project["keep"]
    twin = clone(project)
    assert (twin["cave"].project, twin["cave"].properties["next"]) == (twin, twin["keep"])


@deep_ways
def test_what_a_game_keeps_in_a_levels_properties(clone):
    level = extras.cave()
    [start] = level.find(name="start")
    start.properties["hero"] = level.properties["hero"] = add(example(fm.Walker), level=level)
    level.properties["next"] = level
    twin = clone(level)
    assert twin.properties["hero"].level is twin.properties["next"] is twin
    assert twin.find(name="start")[0].properties["hero"] is twin.properties["hero"]


class Sparing(fm.World):
    __slots__ = ("sprite",)

    def __getstate__(self):
        saved = super().__getstate__()
        saved["attributes"].pop("sprite", None)
        return saved


def test_a_subclass_can_leave_out_a_slot_whether_it_is_set_or_not():
    room = Sparing()
    assert not hasattr(pickle.loads(pickle.dumps(room)), "sprite")
    room.sprite, room.name = lambda: None, "hall"
    twin = pickle.loads(pickle.dumps(room))
    assert (hasattr(twin, "sprite"), twin.name) == (False, "hall")
