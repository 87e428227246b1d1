"""Batches of heroes, and the saves and copies of heroes of both kinds."""

import copy
import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

import fastmove as fm
from fastmove._base import state
from tests.characters.heroes import EVERY_MOVE, playground, random_input, random_spot, seen
from tests.collision.scenes import DT, duplicates, world_with
from tests.saves.write import HERE

SIZE = 20, 30
STATES = {"idle", "walk", "run", "skid", "jump", "fall", "crouch", "climb", "wall_slide", "dash"}


def standing(count=3, tuning=EVERY_MOVE):
    feet = [(50 * row, 0) for row in range(count)]
    bodies = world_with((-999, 0, 1998, 32)).add_bodies(feet, SIZE, anchor="feet")
    heroes = fm.Platformers(bodies, tuning)
    heroes.update(DT)
    return heroes


def columns(inputs):
    return {name: np.array([each[name] for each in inputs]) for name in inputs[0]}


def rows_of(heroes):
    return [heroes[row] for row in range(len(heroes))]


def all_seen(heroes):
    return [seen(hero) for hero in rows_of(heroes)]


@pytest.mark.parametrize(("count", "solid"), [(1000, False), (25, True)])
def test_a_batch_gives_the_bits_of_single_heroes(random, count, solid):
    spots = [random_spot(random) for _ in range(count)]
    (world, lift), (other, other_lift) = playground(), playground()
    crates = [(100, 40), (300, 100), (420, 200)]
    for each in world, other:
        each.add_bodies(crates, 24, pushable=True)
    heroes = fm.Platformers(world.add_bodies(spots, SIZE, solid=solid), EVERY_MOVE)
    singles = [fm.Platformer(other.add_body(spot, SIZE, solid=solid), EVERY_MOVE) for spot in spots]
    states = set()
    for turn in range(12):
        inputs = [random_input(random) for _ in spots]
        batched, dt = columns(inputs), random.choice([DT, DT, 1 / 144, 0.05])
        for row in random.sample(range(count), count // 10):
            velocity = random.uniform(-600, 600), random.uniform(-300, 300)
            heroes[row].dash(velocity, 0.11), singles[row].dash(velocity, 0.11)
        for _ in range(10):
            for each in lift, other_lift:
                each.move((1.5, -0.5) if turn % 2 else (-1.5, 0.5))
            heroes.update(dt, **batched)
            for hero, controls in zip(singles, inputs, strict=True):
                hero.update(dt, **controls)
            states.update(heroes.states.tolist())
        assert repr(all_seen(heroes)) == repr([seen(hero) for hero in singles])  # -0.0 too
    assert solid or states == STATES


def test_the_views_are_live_and_read_only():
    heroes = standing()
    views = heroes.states, heroes.facing, heroes.jumped, heroes.landed
    assert heroes.landed.all()
    heroes.update(DT, move=[-1, 0, 1], jump_held=[0, 256, 0])
    assert [view.tolist() for view in views] == [
        ["walk", "jump", "walk"],
        [-1, 1, 1],
        [False, True, False],
        [False] * 3,
    ]
    for view in views:
        with pytest.raises(ValueError, match="read-only"):
            view[0] = view[1]
        with pytest.raises(ValueError, match="WRITEABLE"):
            view.flags.writeable = True
    del heroes
    assert (views[0] == "jump").tolist() == [False, True, False]


@pytest.mark.parametrize(
    "make",
    [
        *(list, tuple, np.float32, np.int8),
        lambda values: np.repeat(values, 2)[::2],
        lambda values: np.array(values, ">i4"),
        lambda values: np.array(values[::-1])[::-1],
    ],
)
def test_inputs_of_any_layout(make):
    heroes = standing()
    heroes.update(DT, move=make([-1, 0, 1]), jump_held=make([1, 0, 0]))
    assert np.sign(heroes.bodies.velocities).tolist() == [[-1, -1], [0, 0], [1, 0]]


def test_rows():
    heroes = standing()
    assert (len(heroes), heroes[-1], list(heroes)) == (3, heroes[2], rows_of(heroes))
    assert isinstance(heroes[np.int64(1)], fm.Platformer)
    assert heroes[1].body == heroes.bodies[1]
    heroes[1].update(DT, move=-1, jump_held=True)
    assert heroes.states.tolist() == ["idle", "jump", "idle"]
    heroes[2].facing = -1
    assert heroes.facing.tolist() == [1, -1, -1]
    for row, error in (3, IndexError), (-4, IndexError), (1.5, TypeError):
        with pytest.raises(error, match="row"):
            heroes[row]


def test_an_empty_batch():
    heroes = fm.Platformers(fm.World().add_bodies(np.empty((0, 2)), SIZE))
    heroes.update(DT, move=[], jump_held=[])
    heroes.reset([], (0, 0))
    assert len(pickle.loads(pickle.dumps(heroes))) == len(heroes.states) == 0


def test_each_row_stands_at_its_own_size_and_stops_floating():
    sizes = [(20, 30), (10, 50)]
    world = world_with((-99, 0, 198, 32))
    heroes = fm.Platformers(world.add_bodies([(0, 0)] * 2, sizes, anchor="feet", floating=True))
    heroes.update(DT), heroes.update(DT, crouch=True)
    assert [body.size for body in heroes.bodies] == [(20, 15), (10, 25)]
    heroes.update(DT)
    assert [(body.size, body.floating) for body in heroes.bodies] == [(s, False) for s in sizes]


def test_a_row_has_its_own_tuning_until_all_are_given_one():
    heroes, weak = standing(), replace(EVERY_MOVE, jump_speed=100)
    heroes[1].tuning = weak
    assert [hero.tuning for hero in (heroes, *heroes)] == [EVERY_MOVE, EVERY_MOVE, weak, EVERY_MOVE]
    heroes.update(1e-6, jump_held=True)
    assert heroes.bodies.velocities[:, 1].round().tolist() == [-580, -100, -580]
    heroes.tuning = plain = fm.PlatformerTuning()
    assert all(hero.tuning is plain for hero in (heroes, *heroes))


@pytest.mark.parametrize("rows", [[0, 2], np.array([True, False, True])])
def test_resetting_some_rows(rows):
    heroes = standing()
    heroes.update(DT, move=-1, crouch=True)
    singles = [copy.deepcopy(hero) for hero in heroes]
    heroes.reset(rows, [(5, -40), (7, -60)])
    singles[0].reset((5, -40)), singles[2].reset((7, -60))
    assert all_seen(heroes) == [seen(hero) for hero in singles]
    heroes.reset(rows, (1, -2))
    assert heroes[0].body.feet == heroes[2].body.feet == (1, -2)


def test_inactive_and_removed_rows_stand_still():
    heroes, twin = standing(), standing()
    for each in heroes, twin:
        each.update(DT, move=1, jump_held=True)
    heroes.bodies.active[0] = False
    heroes.bodies[1].remove()
    places = heroes.bodies.positions.copy()
    heroes.update(DT, move=-1), twin.update(DT, move=-1)
    assert (heroes.bodies.positions == places).all(axis=1).tolist() == [True, True, False]
    assert not heroes.jumped.any()
    heroes.bodies.active[0] = True
    heroes[0].update(DT, move=-1)
    assert all(seen(heroes[row]) == seen(twin[row]) for row in (0, 2))
    with pytest.raises(ValueError, match="removed"):
        heroes[1].update(DT)
    with pytest.raises(ValueError, match="removed"):
        heroes.reset([0, 1], (0, 0))
    assert seen(heroes[0]) == seen(twin[0])


def test_an_inactive_row_cannot_jump():
    heroes = standing()
    heroes.bodies.active[0] = False
    answers = [hero.can_jump for hero in heroes]
    heroes.update(DT, jump_held=True)
    assert answers == heroes.jumped.tolist() == [False, True, True]


def test_a_row_that_was_removed_beforehand_has_a_state_and_a_facing():
    bodies = standing().bodies
    bodies[1].remove()
    heroes = fm.Platformers(bodies)
    assert (heroes.states.tolist(), heroes.facing.tolist()) == (["idle"] * 3, [1] * 3)


@duplicates
def test_a_removed_batch(duplicate):
    heroes = standing()
    heroes.bodies.remove()
    for each in heroes, duplicate(heroes):
        assert (len(each), each[0].body.removed) == (3, True)
        with pytest.raises(ValueError, match="removed"):
            each.update(DT)
        with pytest.raises(ValueError, match="removed"):
            each.reset(0, (0, 0))
        with pytest.raises(ValueError, match="removed"):
            fm.Platformers(each.bodies)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda heroes: heroes.update(math.nan), ValueError, "dt"),
        (lambda heroes: heroes.update(DT, move=[1, 1]), ValueError, "move"),
        (lambda heroes: heroes.update(DT, move=[[1], [1], [1]]), ValueError, "move"),
        (lambda heroes: heroes.update(DT, move=[1, 1, 2]), ValueError, r"move\[2\]"),
        (lambda heroes: heroes.update(DT, climb=[0, math.nan, 0]), ValueError, r"climb\[1\]"),
        (lambda heroes: heroes.update(DT, move="left"), TypeError, "move"),
        (lambda heroes: heroes.update(DT, move=None), TypeError, "move"),
        (lambda heroes: heroes.update(DT, run=[0, 0.5, 1]), TypeError, "run"),
        (lambda heroes: heroes.update(DT, crouch=[True] * 4), ValueError, "crouch"),
        (lambda heroes: heroes.update(DT, jump_held=None), TypeError, "jump_held"),
        (lambda heroes: heroes.reset([0, 3], (0, 0)), IndexError, "row"),
        (lambda heroes: heroes.reset([0, 1], [(0, 0)] * 3), ValueError, "feet"),
        (lambda heroes: heroes.reset([0, 1], [(0, 0), (1e12, 0)]), ValueError, "feet"),
        (lambda heroes: heroes.reset([0, 1], [(0, 0), (math.nan, 0)]), ValueError, "feet"),
        (lambda heroes: setattr(heroes, "tuning", 3), TypeError, "tuning"),
        (lambda heroes: fm.Platformers(heroes.bodies[0]), TypeError, "bodies"),
        (lambda heroes: fm.Platformers(heroes.bodies, None), TypeError, "tuning"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, error, cause):
    heroes = standing()
    heroes.update(DT, move=1), heroes.update(DT, crouch=True)
    before = pickle.dumps(heroes)
    with pytest.raises(error, match=cause):
        call(heroes)
    assert pickle.dumps(heroes) == before


@pytest.mark.parametrize("speed", [math.nan, math.inf, 1e200])
def test_one_bad_velocity_moves_no_hero(speed):
    heroes = standing()
    heroes.bodies.velocities[2, 0] = speed
    with pytest.raises(ValueError, match="row 2"):
        heroes.update(DT, jump_held=True)
    assert heroes.states.tolist() == ["idle"] * 3
    heroes.bodies.active[2] = False
    heroes.update(DT, jump_held=True)
    assert heroes.jumped.tolist() == [True, True, False]


@pytest.mark.parametrize("kind", ["batch", "row", "single"])
@pytest.mark.parametrize(
    "duplicate",
    [copy.copy, copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))],
    ids=["copy", "deepcopy", "pickle"],
)
def test_a_duplicate_made_in_mid_move_plays_the_same(random, kind, duplicate):
    world, _ = playground()
    heroes = fm.Platformers(world.add_bodies([random_spot(random) for _ in range(8)], SIZE))
    heroes.tuning, heroes[3].tuning = EVERY_MOVE, replace(EVERY_MOVE, air_jumps=3)
    single = fm.Platformer(world.add_body((210, 100), SIZE), EVERY_MOVE)
    original = {"batch": heroes, "row": heroes[3], "single": single}[kind]
    if (kind, duplicate) == ("row", copy.copy):
        assert duplicate(original) is original  # as for any handle
        return

    def play(thing, inputs):
        members = rows_of(thing) if kind == "batch" else [thing]
        trace = []
        for step in range(7):
            members[0].body.world.platforms[0].move((inputs[0]["move"], 0))
            thing.update(DT, **(columns(inputs) if kind == "batch" else inputs[0]))
            if step == 4 and inputs[1]["crouch"]:
                members[0].dash((400, -100), 0.11)
            trace.append([seen(hero) for hero in members])
        return trace

    for _ in range(40):
        twin, inputs = duplicate(original), [random_input(random) for _ in range(8)]
        assert play(twin, inputs) == play(original, inputs)


@duplicates
def test_rows_are_saved_with_their_batch(duplicate):
    heroes = standing()
    heroes[1].lives, heroes[1].state, heroes[1].team = 3, "hurt", heroes
    row, batch = duplicate((heroes[1], heroes))
    assert row is batch[1] is row.team[1]
    alone = duplicate(heroes)[1]
    assert (alone.lives, alone.state) == (3, "hurt")


def test_a_copied_batch_has_its_own_rows_and_shares_the_rest():
    heroes = fm.Platformers(playground()[0].add_bodies([(48, 48)], SIZE))
    heroes.sprites, heroes[0].sprite = [], []
    twin = copy.copy(heroes)
    assert twin[0] is not heroes[0]
    assert twin[0].body.world.layers == heroes[0].body.world.layers
    assert twin.sprites is heroes.sprites
    assert twin[0].sprite is heroes[0].sprite


@pytest.mark.parametrize("single", [False, True])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("standing_size", 0),
        ("standing_size", math.nan),
        ("standing_size", 1e300),
        ("dash_velocity", math.inf),
        ("platform_speed", math.nan),
        ("dash_left", -1),
        ("since_floor", math.nan),
    ],
)
def test_a_damaged_save_is_refused(single, name, value):
    heroes = standing()
    thing = fm.Platformer(heroes.bodies[0]) if single else heroes
    saved = thing.__getstate__()
    column = state.unpacked(saved["progress"][name])
    column[-1] = value
    saved["progress"][name] = state.packed(column)
    with pytest.raises(ValueError, match="damaged"):
        type(thing).__new__(type(thing)).__setstate__(saved)


def test_a_save_with_a_damaged_tuning_is_refused():
    heroes = standing(tuning=fm.PlatformerTuning())
    object.__setattr__(heroes.tuning, "gravity", math.nan)
    with pytest.raises(ValueError, match="gravity"):
        pickle.loads(pickle.dumps(heroes))


class Knight(fm.Platformer):
    def __init__(self, body):
        super().__init__(body)
        self.facing, self.state, self.hurt = -1, "asleep", False

    def update(self, dt, **controls):
        super().update(dt, **controls)
        if self.hurt:
            self.state = "hurt and blinking"


@duplicates
def test_a_subclass_sets_its_state_and_facing(duplicate):
    knight = duplicate(Knight(standing().bodies[0]))
    assert (knight.state, knight.facing) == ("asleep", -1)
    knight.update(DT)
    assert (knight.state, knight.facing) == ("idle", -1)
    knight.hurt = True
    knight.update(DT, move=1)
    knight = duplicate(knight)
    assert (knight.state, knight.facing) == ("hurt and blinking", 1)
    knight.hurt = False
    knight.update(DT, move=1)
    assert knight.state == "walk"


@pytest.mark.parametrize("move", ["crouch", "climb", "jump"])
def test_a_hero_saved_by_the_first_release_plays_on_as_it_did_there(move):
    """The file has a save for each move, and what 0.1.0 showed after every ten further steps."""
    save, trace = pickle.loads((HERE / "heroes_0.1.0.pickle").read_bytes())[move]
    hero = pickle.loads(save)
    assert (hero.state, hero.tuning) == (move, fm.PlatformerTuning())
    for controls, expected in trace:
        for _ in range(10):
            hero.update(DT, **controls)
        assert (hero.state, hero.facing, hero.body.rect, hero.body.velocity) == expected


def test_a_batch_dashes_and_senses_as_its_rows_do():
    world = fm.World(fm.TileLayer([[1, 0, 0, 0, 1], [1] * 5], 16, {1: fm.SOLID}))
    heroes = fm.Platformers(world.add_bodies([(40, 16)] * 4, 8, anchor="feet"))
    heroes.update(DT)
    heroes.bodies[3].remove()
    with pytest.raises(ValueError, match="removed"):
        heroes.dash([2, 3], (600, 0), 1)
    heroes.dash([0, 1], [(-600, 0), (600, 0)], 1)
    heroes.update(0.1)
    assert heroes.wall_side.tolist() == [-1, 1, 0, 0]
    assert heroes.can_jump.tolist() == [False, False, True, False]


def test_false_is_not_a_wall_slide_speed():
    with pytest.raises(TypeError, match="None for no slide"):
        fm.PlatformerTuning(wall_slide_speed=False)
