"""An argument's own code may replace, rewind or remove things in mid-call, and nothing crashes.

A write out of bounds seldom crashes at once, so this finds most under the sanitizers.
FASTMOVE_TRIALS sets how many calls to try, and FASTMOVE_SEED gives others.
"""

import copy
import pickle
import warnings
from contextlib import suppress
from functools import partial

import numpy as np
import pytest

import fastmove as fm
from tests.hardening.arguments import RESTORABLE, write_files
from tests.hardening.isolation import SEED, failures, needs_fork, sample
from tests.hardening.player import CALLS, CLASSES, DOCUMENTED, Player, perform
from tests.saves import extras, write

ROUNDS = 6  # of other arguments, for each parameter and each way to meddle
GAMES = (
    *(write.tactics, write.crates, write.acrobats, write.townspeople, write.skirmish),
    *(write.traffic, write.collision, write.walker, write.formation, write.clock, extras.fleet),
    *(write.dungeon, write.small_moves, write.chase),
)


class Meddler:
    """Stands for a value, and calls `meddle` when it is read for the nth time."""

    def __init__(self, value, meddle, reads):
        self.value, self.meddle, self.reads = value, meddle, reads

    def read(self):
        self.reads -= 1
        if self.reads == 0:
            with suppress(*DOCUMENTED):
                self.meddle()
        return self.value

    def __reduce__(self):
        """An object that keeps this as a name must still pickle, which `meddle` would not."""
        return copy.copy, (self.value,)

    def __array__(self, dtype=None, copy=None):
        return np.array(self.read(), dtype)


class Number(Meddler):
    def __index__(self):
        return self.read().__index__()

    def __float__(self):
        return float(self.read())


class Items(Meddler):
    def __len__(self):
        return len(self.value)

    def __iter__(self):
        return iter(self.read())


def disguised(value, meddle, reads):
    if callable(value):
        return lambda *_: meddle()
    return (Number if np.isscalar(value) else Items)(value, meddle, reads)


def tiny_arguments(thing):
    """For a constructor, so that whatever was checked against the thing is out of bounds."""
    grid, world = fm.Grid([[True]]), fm.World(fm.TileLayer([[0]], 1, {}))
    body = world.add_body((0, 0), 1)
    if isinstance(thing, fm.Pilots):
        return fm.JumpMap(world, 1), fm.Platformers(world.add_bodies(np.zeros((0, 2)), 1))
    arguments = {
        fm.Grid: ([[True]],),
        fm.TileLayer: ([[0]], 1, {}),
        fm.World: (world.layers,),
        fm.Crowd | fm.Fleet: (grid, 1),
        fm.Formation: (1, 1),
        fm.JumpMap | fm.Projectiles: (world, 1),
        fm.Sensor: ([], body),
        fm.Walker: (grid, (0, 0)),
        fm.TopDown: (body, 1),
        fm.Platformer: (body,),
        fm.Platformers: (world.add_bodies(np.zeros((0, 2)), 1),),
    }
    return next((each for kinds, each in arguments.items() if isinstance(thing, kinds)), ())


def construct(thing):
    return lambda: thing.__init__(*tiny_arguments(thing))


def load(thing):
    if isinstance(thing, fm.Body):  # which has no state of its own
        return lambda: None
    return lambda: thing.__setstate__(type(thing)(*tiny_arguments(thing)).__getstate__())


def remove(thing):
    if isinstance(thing, fm.Crowd | fm.Fleet):
        return lambda: thing.remove(thing.active)
    return getattr(thing, "remove", lambda: None)


def rewind(thing):
    """To a moment when it was tiny, or had been removed."""
    present = fm.snapshot(thing)
    with suppress(*DOCUMENTED):
        (remove if hasattr(thing, "remove") else construct)(thing)()
    other = fm.snapshot(thing)
    present.restore()
    return other.restore


WAYS = construct, load, remove, rewind


def with_dependencies(things):
    found = [each for each in things if hasattr(each, "_dependencies")]
    return found + [other for each in found for other in with_dependencies(each._dependencies())]


def meddle_in_call(player, saves, trial):
    call, name, way, _ = trial
    random = player.random
    random.seed(f"{SEED} {call} {name} {way.__name__} {trial[3]}")
    parts = with_dependencies(pickle.loads(random.choice(saves[call.owner])))
    subject = random.choice([each for each in parts if isinstance(each, CLASSES[call.owner])])
    arguments = player.arguments(call, options=0.1) | player.arguments(call, only=name)
    meddle = way(random.choice([subject, *with_dependencies([subject])]))
    arguments[name] = disguised(arguments[name], meddle, random.choice([1, 1, 2]))
    with warnings.catch_warnings(action="ignore"):
        with suppress(*DOCUMENTED):
            perform(call, subject, arguments)
        player.use_fully(with_dependencies([subject]))


@needs_fork
def test_no_meddling_crashes_hangs_or_raises_an_undocumented_error(tmp_path):
    write_files(tmp_path)
    saves = {name: [] for name in RESTORABLE}
    for game in GAMES:
        parts = list(game().values())
        for name in saves:
            if any(isinstance(each, CLASSES[name]) for each in with_dependencies(parts)):
                saves[name].append(pickle.dumps(parts))
    assert all(saves.values())
    trials = [
        (call, name, way, number)
        for call in CALLS
        if call.owner in saves and call.action in ("call", "set") and call.member != "__setstate__"
        for name in call.required + call.optional
        for way in WAYS
        for number in range(ROUNDS)
    ]
    player = Player(SEED, tmp_path, checked=False)
    assert failures(partial(meddle_in_call, player, saves), sample(trials, 200)) == []


@pytest.mark.parametrize("method", ["remove", "stop", "hold"])
def test_a_fleet_refuses_ids_that_remove_their_own_agents(method):
    fleet = fm.Fleet(fm.Grid([[True]]), 1)
    ids = Items(fleet.add((0, 0)), remove(fleet), 1)
    with pytest.raises(ValueError, match="no agent with id 0"):
        getattr(fleet, method)(ids)


def test_set_cost_edits_the_map_that_its_cells_were_checked_against():
    grid = fm.Grid(np.ones((300, 300), bool))
    grid.set_cost((299, 299), Number(5, construct(grid), 1))
    assert grid.cost_array().tolist() == [[1]]


def test_an_order_goes_to_the_pilots_that_its_rows_were_checked_against():
    pilots = write.chase()["pilots"]
    pilots.go_to(Items([0, 1], construct(pilots), 1), (8, 16))
    assert len(pilots) == 0


def test_a_flow_field_is_refused_if_its_grid_shrinks():
    grid = fm.Grid(np.ones((300, 300), bool))
    with pytest.raises(ValueError, match="changed its size"):
        grid.flow_field((299, 299), values=Number(1, construct(grid), 1))


@pytest.mark.parametrize("method", ["push", "teleport", "send", "send_each", "send_to_any"])
def test_an_order_for_agents_that_its_argument_removes_is_refused(method):
    crowd = write.skirmish()["army"]
    with pytest.raises(ValueError, match="no agent with id 11"):
        getattr(crowd, method)(11, Items((8, 8), remove(crowd), 1))
