"""Any call gives a right result, or a documented error that changes nothing; and none leaks.

FASTMOVE_GAMES sets how many games of 500 checked calls to play, and FASTMOVE_LEAK_CALLS how many
calls to make in search of leaks. FASTMOVE_SEED gives other games.
"""

import contextlib
import copy
import gc
import os
import pickle
import sys
import tracemalloc

import numpy as np
import pytest

import fastmove as fm
from tests.hardening.arguments import write_files
from tests.hardening.player import (
    CALLS,
    CLASSES,
    CONSTANTS,
    DOCUMENTED,
    RESULTS,
    UNFINISHED,
    Player,
    perform,
)

GAMES = int(os.environ.get("FASTMOVE_GAMES", "30"))
LEAK_CALLS = int(os.environ.get("FASTMOVE_LEAK_CALLS", "12000"))
SEED = int(os.environ.get("FASTMOVE_SEED", "0"))
DUPLICATES = [copy.deepcopy, lambda things: pickle.loads(pickle.dumps(things))]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    write_files(tmp_path)
    monkeypatch.chdir(tmp_path)  # where a spoiled file name leads
    return tmp_path


def played(seed, folder, calls=500, *, checked=True):
    player = Player(seed, folder, checked=checked)
    for _ in range(calls):
        player.play()
    return player


def memory_in_use():
    """In bytes, counting what numpy and the kernels allocate."""
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
    gc.collect()
    return tracemalloc.get_traced_memory()[0]


def test_every_call_is_right_or_is_refused_cleanly(folder):
    returned, refused = set(), set()
    for seed in range(SEED, SEED + GAMES):
        try:
            player = played(seed, folder)
        except Exception as error:
            error.add_note(f"FASTMOVE_SEED={seed} FASTMOVE_GAMES=1 repeats this")
            raise
        returned |= player.returned
        refused |= player.refused
    if GAMES >= 30:
        assert {call.owner for call in returned} | CONSTANTS == set(fm.__all__)
        assert {call.owner for call in refused} >= set(fm.__all__) - CONSTANTS - RESULTS


def test_the_good_values_suit_every_call(folder):
    """Or else the games would test no more of a call than its checks."""
    failing = {call for call in CALLS if call.member != "__setstate__"}
    for seed in range(200):
        player = played(seed, folder, 0)
        for call in sorted(failing, key=lambda call: (call.member == "remove", repr(call))):
            with contextlib.suppress(*DOCUMENTED):
                subject = None if call.action == "make" else player.pick(call.owner)
                perform(call, subject, player.arguments(call, options=seed % 2 * 0.3))
                failing.remove(call)
        if not failing:
            break
    assert not failing, sorted(map(repr, failing))


def test_an_extreme_number_is_refused_or_does_no_harm_later(folder):
    player, tried = played(SEED, folder, 0), 0
    for call, name, value in player.extreme_calls():
        if player.random.random() < GAMES / 150:
            player = played(SEED + tried, folder, 0) if tried % 10 == 0 else player
            player.try_out(call, name, value)
            tried += 1
    assert tried > GAMES


def test_objects_that_skipped_their_constructor_only_raise(folder):
    player, raised = played(SEED, folder, 0), set()
    for call in CALLS:
        kind, arguments = CLASSES.get(call.owner), player.arguments(call, options=0)
        if call.action != "make" and not issubclass(kind, tuple | fm.Status):
            try:
                perform(call, kind.__new__(kind), arguments)
            except UNFINISHED:
                raised.add(call.owner)
        if call.action == "make" or player.stock[call.owner]:
            subject = None if call.action == "make" else player.pick(call.owner)
            for name, value in player.arguments(call, options=1).items():
                if type(value) in CLASSES.values():
                    bare = {name: type(value).__new__(type(value))}
                    with contextlib.suppress(*UNFINISHED):
                        perform(call, subject, arguments | bare)
    assert raised >= {"Body", "Bodies", "Crowd", "Formation", "Grid", "Path", "World"}


def test_memory_stays_level_over_many_calls(folder):
    """The same game again must cost nothing, once the first has filled every cache."""

    def memory_after(rounds):
        for _ in range(rounds):
            played(SEED, folder, 3000, checked=False)
        return memory_in_use()

    tracemalloc.start()
    try:
        before = memory_after(2)
        growth = memory_after(LEAK_CALLS // 3000 - 2) - before
    finally:
        tracemalloc.stop()
    assert growth < 20_000


def test_a_long_game_keeps_nothing_of_what_it_has_removed():
    layer = fm.TileLayer(np.eye(8, dtype=int), 16, {1: fm.SOLID})
    world = fm.World(layer, bounded=True)
    grid = world.grid()
    grid.set_link((2, 0), (0, 2), 1)
    crowd = fm.Crowd([grid, grid], 4, world=world, links=True, costs_slow=True)
    stayer = world.add_body((8, 100), 4)
    fleet = fm.Fleet(grid, 4)
    sensor = fm.Sensor([fm.Zone("hall", rect=(0, 0, 99, 99))], crowd)
    shots = fm.Projectiles(world, 4, targets=[crowd, stayer])

    def memory_after(turns):
        for turn in turns:
            place = 40 + turn / 100, 8
            moment = fm.snapshot(sensor, shots, fleet)
            things = world.add_body(place, 4, pushable=True), world.add_bodies([place] * 3, 4)
            fm.Platformers(things[1]).update(1 / 60)
            fleet.send(fleet.add((7, 0)), (turn % 8, turn // 8 % 8))
            fleet.step()
            fleet.remove(0)
            fixtures = world.add_static((*place, 4, 4)), world.add_platform((*place, 4, 4))
            layer.set_tile((1, 5), turn % 2)
            for each in *things, stayer:
                each.move_and_slide(0.1)
            fixtures[0].collision_layer = 0
            fixtures[1].follow([place, (9, 9)], speed=9)
            fixtures[1].update(1 / 60)
            ids = crowd.add(place, radius=3, speed=9, kind=turn % 2)
            crowd.knock_back(ids, (9, 0), 1)
            shots.fire(place, (9, 0), seconds=0.01)
            sensor.update(), shots.update(1 / 60)
            crowd.send(ids, (place[0], 9), layout="box")
            crowd.update(1 / 60)
            crowd.send_each(ids, (9, place[0]))
            crowd.update(1 / 60)
            crowd.hold(ids)
            crowd.remove(ids)
            for each in *things, *fixtures:
                each.remove()
            if turn % 3 == 0:
                moment.restore()
        return memory_in_use()

    tracemalloc.start()
    try:
        before = memory_after(range(100))
        growth = memory_after(range(100, 300)) - before
    finally:
        tracemalloc.stop()
    assert growth < 10_000


@pytest.mark.parametrize("duplicate", DUPLICATES)
def test_copied_handles_belong_to_the_copied_world(duplicate):
    world = fm.World(fm.TileLayer([[0, 0]], 16, {1: fm.SOLID}))
    body, bodies = world.add_body((4, 4), 2), world.add_bodies([(4, 4)], 2)
    parts = world, body, bodies, world.add_platform((0, 30, 4, 4)), world.grid()
    twin, body, bodies, platform, grid = duplicate(parts)
    assert twin is not world
    assert (body.world, bodies[0].world, twin.platforms) == (twin, twin, [platform])
    assert grid is twin.grid()


class Maze(fm.Grid):
    pass


class Ground(fm.TileLayer):
    pass


class Army(fm.Crowd):
    pass


class Game(fm.World):
    def __init__(self):
        super().__init__(Ground([[0, 1]], 16, {1: fm.SOLID}))
        self.layers[0].theme = "ice"
        self.hero = fm.Platformer(self.add_body((4, 4), 2))
        self.maze = Maze([[True, True]])
        self.maze.army = Army(self.maze, 2)
        self.maze.army.banner = "red"


@pytest.mark.parametrize("duplicate", DUPLICATES)
def test_attributes_that_a_subclass_adds_are_saved(duplicate):
    game = duplicate(Game())
    assert game.hero.body.world is game
    assert game.maze.army.grid is game.maze
    assert (game.layers[0].theme, game.maze.army.banner) == ("ice", "red")
    assert (game.layers[0].tile((1, 0)), game.maze.army.capacity) == (1, 2)


def test_plain_objects_save_none_of_their_own_attributes(folder):
    stock = played(SEED, folder, 0).stock
    for name in "Grid", "World", "TileLayer", "Crowd", "Projectiles", "Sensor", "JumpMap", "Pilots":
        assert set(vars(stock[name][0])) == CLASSES[name]._OWN


@pytest.mark.parametrize("kind", [float, np.float16, np.float32, np.longdouble])
def test_infinity_of_any_width_is_no_limit(kind):
    grid, infinity = fm.Grid([[True] * 3]), kind("inf")
    crowd = fm.Crowd(grid, 2, pass_after=infinity)
    crowd.add([(0.5, 0.5), (2.5, 0.5)], radius=0.25, speed=1)
    assert grid.field_of_view((0, 0), infinity).all()
    assert len(grid.reachable((0, 0), infinity).cells) == 3
    assert (crowd.pass_after, crowd.nearest([0], [1], within=infinity).tolist()) == (None, [1])
    assert fm.World().add_body((0, 0), 1, max_slope=infinity).max_slope == np.inf


def test_a_cell_too_small_to_count_in_is_refused():
    with pytest.raises(ValueError, match="cell_size must be at least"):
        fm.Grid([[True]], cell_size=(1, 5e-324))


def test_a_grid_whose_routes_could_leave_the_limits_is_refused():
    with pytest.raises(ValueError, match="far corner of the grid"):
        fm.Grid([[True]], origin=(0, 2**24))


def test_a_platformer_refuses_a_velocity_that_would_overflow():
    hero = fm.Platformer(fm.World().add_body((0, 0), 8))
    hero.body.vy = -1.7e308
    with pytest.raises(ValueError, match="velocity"):
        hero.update(0.25, move=-1)
    assert (hero.facing, hero.body.position) == (1, (0, 0))


def test_a_platformer_takes_the_longest_step_and_the_least_size():
    world = fm.World(fm.TileLayer([[2], [2], [1]], 16, {1: fm.SOLID, 2: fm.LADDER}))
    climber = fm.Platformer(world.add_body((8, 24), 8))
    climber.update(1e12, climb=-1)
    assert climber.body.feet == (8, 0)
    speck = fm.Platformer(world.add_body((8, 32), 1.0001 * 2**-16, anchor="feet"))
    for crouch, state in (True, "crouch"), (False, "idle"):
        speck.update(0.1, crouch=crouch)
        assert speck.state == state
