"""A jump map keeps its promise in caves, follows edits, and refuses what it cannot map."""

import gc
import pickle
import weakref
from dataclasses import replace

import numpy as np
import pytest

import fastmove as fm
from tests.characters.jump_levels import (
    DEFAULT,
    SHAPES,
    SIZE,
    TILE,
    TUNINGS,
    WALL,
    cave_tiles,
    feet_of,
    heroes_at,
    layout,
    play,
    scene,
    sent,
    small_cave,
    spots_of,
    unhurt,
    world_of,
)
from tests.signals import interrupted, needs_timer

tunings = pytest.mark.parametrize("tuning", TUNINGS.values(), ids=TUNINGS)


def spiked_map(random, tuning):
    world = small_cave(random)
    spikes = [(random.uniform(0, 600), random.uniform(0, 400), 24, 12) for _ in range(5)]
    spikes.append(fm.Zone("saw", center=(random.uniform(0, 600), 200), radius=20))
    dt, run = random.choice([1 / 30, 1 / 60, 1 / 60]), random.random() < 0.8
    return fm.JumpMap(world, SIZE, tuning, dt, avoid=spikes, run=run)


@tunings
def test_real_heroes_complete_every_route_unhurt(random, tuning):
    jumps = spiked_map(random, tuning)
    spots = spots_of(jumps)
    pairs = [random.sample(spots, 2) for _ in range(60)]
    found = [jumps.find_route(*pair).found for pair in pairs]
    assert found == [jumps.can_reach(*pair) for pair in pairs]
    starts, goals = np.array(pairs)[found].transpose(1, 0, 2)
    assert len(starts) > 3
    pilots = fm.Pilots(jumps, heroes := heroes_at(jumps, starts))
    pilots.go_to(slice(None), goals)
    play(pilots, 60, unhurt(jumps, heroes.bodies))
    assert pilots.arrived.all()
    assert feet_of(heroes) == pytest.approx(goals)
    for start, goal in zip(starts[:3], goals, strict=False):
        pilots = sent(jumps, start, goal)
        play(pilots, 60, unhurt(jumps, pilots.heroes.body))
        assert pilots.heroes.body.feet == pytest.approx(goal)


@tunings
def test_real_heroes_touch_every_rect_that_can_be_touched(random, tuning):
    jumps = spiked_map(random, tuning)
    start = max(jumps.floors, key=len)[1]
    coins = np.array([(random.uniform(32, 600), random.uniform(32, 380), 8, 8) for _ in range(30)])
    coins = coins[jumps.can_touch(start, coins)]
    pilots = fm.Pilots(jumps, heroes := heroes_at(jumps, [start] * len(coins)))
    for row, coin in enumerate(coins):
        pilots.go_touch(row, coin)
    sensor = fm.Sensor([fm.Zone("coin", rect=coin) for coin in coins], heroes.bodies)
    check, touched = unhurt(jumps, heroes.bodies), set()

    def watch():
        check()
        touched.update(row for row, coin in sensor.update()[0].tolist() if row == coin)

    play(pilots, 60, watch)
    assert pilots.arrived.all()
    for _ in range(90):  # and it stays safe
        heroes.update(jumps.dt, **pilots.inputs())
        watch()
    assert touched == {*range(len(coins))} != set()
    assert set(heroes.states) <= {"idle", "climb"}


def edit(random, world, moments):
    """Statics may lie outside the layer, and so change the world's extent."""
    rect = random.uniform(-90, 700), random.uniform(-90, 480), *random.choices([9, 32, 70.5], k=2)
    match random.randrange(8):
        case 0 | 1:
            world.add_static(rect, random.choice([*SHAPES.values()]))
        case 2 if world.statics:
            random.choice(world.statics).remove()
        case 3 if world.statics:
            random.choice(world.statics).collision_layer ^= 3
        case 4:
            moments.append(fm.snapshot(world))
        case 5:
            random.choice(moments).restore()
        case _:
            cell = random.randrange(14), random.randrange(10)
            world.layers[0].set_tile(cell, random.choice([0, 0, *SHAPES]))


@tunings
@pytest.mark.parametrize("thorough", [False, True])
def test_after_edits_it_equals_a_fresh_map(random, tuning, thorough):
    tiles = cave_tiles(random.getrandbits(32), 20, 13)[2:-1, 3:-3]  # with open sides
    world = world_of(tiles, bounded=random.choice([False, ("left", "right")]))
    options = {"dt": 1 / 30, "effort": 3, "thorough": thorough, "collision_mask": 1}
    jumps, moments = fm.JumpMap(world, SIZE, tuning, **options), [fm.snapshot(world)]
    for _ in range(2 if thorough else 8):
        for _ in range(random.choice([1, 2, 6])):
            edit(random, world, moments)
        assert layout(jumps) == layout(fm.JumpMap(world, SIZE, tuning, **options))


def test_a_tie_between_two_ladders_does_not_depend_on_their_order():
    rects, layouts = [(387, 111.4, 70.5, 32), (358.2, 76.7, 32, 9)], []
    for order in rects, rects[::-1]:
        world = fm.World()
        for rect in order:
            world.add_static(rect, fm.LADDER)
        layouts.append(layout(fm.JumpMap(world, SIZE, dt=1 / 30)))
    assert layouts[0] == layouts[1]


def test_a_door_opens_and_shuts():
    world, start, goal, _, _ = scene("##### S...G #####")
    jumps, door = fm.JumpMap(world, SIZE), world.add_static((64, start[1] - TILE, 8, TILE))
    shut, answers = fm.snapshot(jumps), []
    for change in int, lambda: setattr(door, "collision_layer", 0), shut.restore, door.remove:
        change()
        answers.append(jumps.can_reach(start, goal))
    assert answers == [False, True, False, True]


def test_platforms_and_bodies_are_left_out():
    world, start, goal, _, _ = scene("##### S...G #####")
    before = layout(jumps := fm.JumpMap(world, SIZE))
    world.add_platform((64, start[1] - TILE, 8, TILE))
    world.add_body((100, start[1]), 30, anchor="feet", solid=True)
    assert layout(jumps) == layout(fm.JumpMap(world, SIZE)) == before
    assert jumps.find_route(start, goal)


def test_a_world_of_statics_alone_and_an_empty_one():
    jumps = fm.JumpMap(world := fm.World(), SIZE)
    assert (jumps.floors, jumps.moves.shape) == ([], (0, 2, 2))
    assert not jumps.can_reach((0, 0), (0, 0))
    assert not jumps.find_route((0, 0), (0, 0), thorough=True)
    assert jumps.can_touch((0, 0), (0, 0, 9, 9)).tolist() == [False]
    world.add_static((-500.3, 40.7, 60, 9)), world.add_static((-300.9, 0.2, 60, 9))
    assert jumps.find_route((-480, 40.7), (-270, 0.2))
    assert jumps.can_touch((-480, 40.7), []).shape == (0,)


def test_it_follows_a_world_whose_state_is_put_back_in_place():
    world, start, goal, _, _ = scene("##### S...G #####")
    jumps, saved = fm.JumpMap(world, SIZE), world.__getstate__()
    world.add_static((64, start[1] - TILE, 8, TILE))
    shut = fm.snapshot(jumps)
    assert not jumps.can_reach(start, goal)
    world.__setstate__(saved)
    assert jumps.can_reach(start, goal)
    assert jumps.find_route(start, goal)
    shut.restore()
    assert not jumps.find_route(start, goal)


def test_a_world_does_not_keep_its_maps_alive():
    world = scene("S #").world
    alive = weakref.ref(fm.JumpMap(world, SIZE)._mapper)
    gc.collect(0)
    assert alive() is None


def test_thorough_keeps_every_move_and_finds_more_that_work():
    gained = []
    for seed in range(40):
        jumps = fm.JumpMap(world_of(cave_tiles(seed)), SIZE, dt=1 / 30, effort=1)
        usual, moment = jumps.moves.tolist(), fm.snapshot(jumps)
        jumps.can_reach((0, 0), (0, 0), thorough=True)
        moves = jumps.moves.tolist()
        assert jumps.thorough
        assert moves[: len(usual)] == usual
        for start, goal in moves[len(usual) :]:
            play(pilots := sent(jumps, start, goal))
            assert pilots.heroes.body.feet == pytest.approx(goal)
            gained.append(goal)
        moment.restore()
        assert (jumps.thorough, jumps.moves.tolist()) == (False, usual)
        if len(gained) > 1:
            return
    pytest.fail("it found too few")


def test_a_thorough_search_whose_misses_tie_reads_no_unset_move():
    world, options = world_of(cave_tiles(32, 20, 13)), {"dt": 1 / 30, "effort": 1, "thorough": True}
    assert layout(fm.JumpMap(world, SIZE, **options)) == layout(fm.JumpMap(world, SIZE, **options))


def test_a_start_in_the_air_falls_and_a_goal_may_be_a_little_off_its_floor():
    world, (x, y), goal, _, _ = scene("S..G ##.#")
    jumps = fm.JumpMap(world, SIZE)
    answers = [jumps.can_reach((x, y - 99), (goal[0], y + off)) for off in (-17, -15, 15, 17)]
    assert answers == [False, True, True, False]
    assert jumps.find_route((x, y - 99), goal).points[0].tolist() == [x, y - 99]
    assert not jumps.can_reach((80, y - 99), goal)  # over the pit


def test_results_are_read_only():
    world, start, goal, _, _ = scene("S.G #.#")
    jumps = fm.JumpMap(world, SIZE)
    arrays = *jumps.floors, jumps.moves, jumps.find_route(start, goal).points
    assert [array.flags.writeable for array in arrays] == [False] * 4


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("world", None, TypeError),
        ("size", (22, 0), ValueError),
        ("size", "big", TypeError),
        ("tuning", {}, TypeError),
        ("tuning", replace(DEFAULT, gravity=0), ValueError),
        ("tuning", replace(DEFAULT, gravity=1e-3), ValueError),
        *[("dt", dt, ValueError) for dt in (0, 1e-9, 1 / 28, np.nan)],
        *[("avoid", each, TypeError) for each in (None, "spikes", [None], np.array(1))],
        *[("avoid", each, ValueError) for each in (3, [(0, 0, -1, 1)], (0, 0, np.inf, 1))],
        ("run", "yes", TypeError),
        *[("effort", effort, ValueError) for effort in (0, 257)],
        ("effort", 1.5, TypeError),
        ("thorough", None, TypeError),
        ("collision_mask", -1, ValueError),
        ("step_height", -1, ValueError),
        ("max_slope", np.nan, ValueError),
    ],
)
def test_a_bad_option_is_refused_by_name(name, value, error):
    with pytest.raises(error, match=name):
        fm.JumpMap(**{"world": fm.World(), "size": SIZE, name: value})


@pytest.mark.parametrize(
    ("method", "arguments", "error", "name"),
    [
        ("can_reach", (None, (0, 0)), TypeError, "start"),
        ("can_reach", ((0, 0), (np.nan, 0)), ValueError, "goal"),
        ("find_route", ((1e30, 0), (0, 0)), ValueError, "start"),
        ("find_route", ((0, 0), "exit"), TypeError, "goal"),
        ("can_touch", ((0, 0), [(0, 0, 1)]), ValueError, "rects"),
        ("can_touch", ((0, 0), [(0, 0, -1, 1)]), ValueError, "rects"),
        ("can_touch", ((0, 0), "coins"), TypeError, "rects"),
    ],
)
def test_a_bad_question_is_refused_and_changes_nothing(method, arguments, error, name):
    jumps = fm.JumpMap(scene("S #").world, SIZE)
    with pytest.raises(error, match=name):
        getattr(jumps, method)(*arguments, thorough=True)
    assert not jumps.thorough


@pytest.mark.parametrize("start", [(0, 2**24), (0, -(2**24)), (2**24, 0), (-(2**24), -(2**24))])
def test_a_start_at_the_end_of_the_coordinates_has_no_route(start):
    world, _, goal, _, _ = scene("G #")
    jumps = fm.JumpMap(fm.World(world.layers), SIZE)
    assert not jumps.can_reach(start, goal, thorough=True)
    assert not jumps.find_route(goal, start)


def test_avoid_takes_one_or_many_of_either_kind():
    zone, rect = fm.Zone("lava", rect=(1, 2, 3, 4)), (1, 2, 3, 4)
    for avoid in zone, rect, [rect], np.array(rect), np.array([rect]), iter([zone]), iter(rect):
        [kept] = fm.JumpMap(fm.World(), SIZE, avoid=avoid).avoid
        assert (kept.contains((2, 3)), kept.contains((5, 3))) == (True, False)


def test_an_edit_that_makes_the_world_too_large_is_reported_until_it_is_undone():
    world, start, goal, _, _ = scene("S.G #.#")
    jumps, far = fm.JumpMap(world, SIZE), world.add_static((1e6, 1e6, 8, 8))
    for ask in lambda: jumps.can_reach(start, goal, thorough=True), lambda: fm.JumpMap(world, SIZE):
        with pytest.raises(ValueError, match="too large to survey.*4,194,304"):
            ask()
    assert not pickle.loads(pickle.dumps(jumps)).thorough
    far.remove()
    assert jumps.can_reach(start, goal)


def test_a_world_with_too_many_floors_is_refused_before_any_move_is_tried():
    with pytest.raises(ValueError, match="too large to survey.*12,288 spots"):
        fm.JumpMap(world_of(np.tile([[0], [WALL]], (50, 100))), SIZE, effort=256)


@needs_timer
def test_ctrl_c_stops_a_long_build():
    world = world_of(np.tile([[0], [0], [WALL]], (30, 60)))  # which would take a minute
    with interrupted(0.03):
        fm.JumpMap(world, SIZE, dt=1 / 500, effort=200)


@needs_timer
@pytest.mark.parametrize("thorough", [False, True])
def test_a_map_is_right_after_interruptions_that_edit_its_world(random, thorough):
    layer = fm.TileLayer(np.zeros((13, 20), int), TILE, SHAPES)
    jumps, signals = fm.JumpMap(world := fm.World(layer), SIZE, dt=1 / 30), []
    for cell, tile in np.ndenumerate(cave_tiles(1, 20, 13).T):
        layer.set_tile(cell, tile)

    def handle(*_):
        signals.append(world.add_static((random.uniform(0, 600), random.uniform(0, 400), 40, 4)))
        if len(signals) % 2 == 0:
            raise KeyboardInterrupt

    for _ in range(2):
        with interrupted(0.004, handle):
            while True:
                jumps.can_reach((0, 0), (0, 0), thorough=thorough)
    jumps.can_reach((0, 0), (0, 0), thorough=thorough)
    assert layout(jumps) == layout(fm.JumpMap(world, SIZE, dt=1 / 30, thorough=thorough))
