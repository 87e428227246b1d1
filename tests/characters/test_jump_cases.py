"""Small levels at the edge of what a hero can do, and those that once misled its pilot."""

from dataclasses import replace

import numpy as np
import pytest

import fastmove as fm
from tests.characters.jump_levels import (
    DEFAULT,
    DT,
    SIZE,
    TILE,
    TUNINGS,
    hero_at,
    play,
    scene,
    sent,
    step,
    unhurt,
)

AIR_JUMP, WALL_JUMP = ({"tuning": TUNINGS[name]} for name in ("air jump", "wall jump"))
LONG_GAP = "S.............G ####..........#"
# A level, whether its goal is in reach, and the map's options.
CASES = {
    "long gap": (LONG_GAP, True, {}),
    "long gap, no coyote time": (LONG_GAP, False, {"tuning": replace(DEFAULT, coyote_time=0)}),
    "long gap, one wider": ("S..............G ####...........#", False, {}),
    "short run-up": ("S.........G #.........#", True, {}),
    "short run-up, one wider": ("S..........G #..........#", False, {}),
    "stepping stone": ("S......G #..#...#", True, {}),
    "wall": ("..G ..#*3 S.# ###", True, {}),
    "wall, one higher": ("..G ..#*4 S.# ###", False, {}),
    "air jump": ("..G ..#*8 S.# ###", True, AIR_JUMP),
    "air jump, one higher": ("..G ..#*9 S.# ###", False, AIR_JUMP),
    "shaft": ("...G #..#*11 #S.# ####", False, {}),
    "shaft, wall jumps": ("...G #..#*11 #S.# ####", True, WALL_JUMP),
    "drop through": ("S - . G #", True, {}),
    "no drop through": ("S # . G #", False, {}),
    "hanging ladder": (".G H#*5 .#*2 S# ##", True, {}),
    "out and back": (".G. .#. ... .S. .#.", True, {}),
    "out and back, downwards": (".S. .#. ... .G. .#.", True, {}),
    "slot of its width": ("S.. #.# #G# ###", True, {"size": (32, 30)}),
    "slot too narrow": ("S.. #.# #G# ###", False, {"size": (33, 30)}),
    "spikes": ("S.^^^.G #######", True, {}),
    "spikes under a roof": ("####### S.^^^.G #######", False, {}),
}
rates = pytest.mark.parametrize("hz", [30, 60, 144])


@rates
@pytest.mark.parametrize(("text", "is_in_reach", "options"), CASES.values(), ids=CASES)
def test_a_goal(text, is_in_reach, options, hz):
    world, start, goal, _, spikes = scene(text)
    jumps = fm.JumpMap(world, **{"size": SIZE} | options, dt=1 / hz, avoid=spikes)
    route, pilots = jumps.find_route(start, goal), sent(jumps, start, goal)
    assert jumps.can_reach(start, goal) is route.found is bool(route) is is_in_reach
    seconds = play(pilots, each_step=unhurt(jumps, pilots.heroes.body))
    assert (pilots.arrived[0], pilots.stopped_short[0]) == (is_in_reach, not is_in_reach)
    assert (pilots.heroes.body.feet == goal) is is_in_reach
    if is_in_reach:
        assert route.points[[0, -1]].tolist() == [[*start], [*goal]]
        assert route.seconds == pytest.approx((len(route.points) - 1) / hz)
        assert seconds == pytest.approx(route.seconds, abs=0.25)
    else:
        assert (route.seconds, route.points.shape) == (np.inf, (0, 2))


@rates
@pytest.mark.parametrize(("text", "is_in_reach"), [("o .*4 S #", True), ("o .*5 S #", False)])
@pytest.mark.parametrize("solid", [False, True])  # a solid hero must not block its own rehearsal
def test_a_coin(text, is_in_reach, solid, hz):
    world, start, _, [coin], _ = scene(text)
    jumps = fm.JumpMap(world, SIZE, dt=1 / hz)
    hero = hero_at(jumps, start, solid=solid)
    assert jumps.can_touch(start, [coin]).tolist() == [is_in_reach]
    pilots, sensor = fm.Pilots(jumps, hero), fm.Sensor([fm.Zone("coin", rect=coin)], hero.body)
    pilots.go_touch(0, coin)
    entries = []
    play(pilots, each_step=lambda: entries.extend(sensor.update()[0]))
    assert pilots.arrived[0] == bool(entries) == is_in_reach != pilots.stopped_short[0]
    assert hero.body.feet[1] == start[1]


def test_a_coin_that_costs_a_life_is_out_of_reach():
    world, start, _, coins, _ = scene("S.o.......... #............ ........o....*6")
    assert fm.JumpMap(world, SIZE).can_touch(start, coins).tolist() == [True] + [False] * 6


def test_both_branches_of_a_floor_that_a_one_way_ramp_forks():
    world, start, goal, _, _ = scene("S......G ########")
    world.add_static((64, start[1] - 64, 128, 64), fm.Slope(0, 1, one_way=True))
    jumps = fm.JumpMap(world, SIZE)
    places = [spot for floor in jumps.floors for spot in floor[::5].tolist()]
    assert len({y for _, y in places}) > 3
    for place in places:
        for ends in (start, place), (place, start), (goal, place), (place, goal):
            route = jumps.find_route(*ends)
            assert route.seconds < 5
            assert route.points[-1] == pytest.approx(ends[1])


def test_a_ladder_top_just_under_a_one_way_floor_is_another_floor():
    world, start, _, _, _ = scene(".H.*7 SH. ###")
    top, ledge = (48, 7 * TILE), (48, 7 * TILE - 2)
    world.add_static((0, ledge[1], 96, 1), fm.ONE_WAY)
    jumps = fm.JumpMap(world, SIZE)
    heights = [{*floor[:, 1].tolist()} for floor in jumps.floors]
    assert {top[1]} in heights
    assert {ledge[1]} in heights
    for ends in (start, ledge), (ledge, start), (top, ledge), (ledge, top), (start, top):
        play(pilots := sent(jumps, *ends))
        assert (pilots.arrived[0], pilots.heroes.body.feet) == (True, ends[1])


def test_the_longest_leap_is_made_on_the_last_step_of_coyote_time():
    world, start, goal, _, _ = scene(LONG_GAP)
    pilots, airborne = sent(fm.JumpMap(world, SIZE), start, goal), 0
    while not pilots.heroes.jumped:
        airborne = 0 if pilots.heroes.body.on_floor else airborne + 1
        step(pilots)
    assert 3 < airborne <= 6


@pytest.mark.parametrize("name", ["air jump", "shaft, wall jumps"])
def test_jump_is_released_before_each_jump_in_the_air(name):
    text, _, options = CASES[name]
    world, start, goal, _, _ = scene(text)
    pilots, held, jumped = sent(fm.JumpMap(world, SIZE, **options), start, goal), [False], []
    while not pilots.arrived[0]:
        held.append((inputs := pilots.inputs())["jump_held"])
        pilots.heroes.update(DT, **inputs)
        if pilots.heroes.jumped:
            jumped.append(held[-2:])
    assert len(jumped) > 1
    assert jumped == [[False, True]] * len(jumped)


@pytest.mark.parametrize("offset", [-0.5, -0.01, 0.3])
def test_it_parks_on_a_ladder_from_within_the_dead_zone_of_climb(offset):
    world, _, _, _, _ = scene("H*9 #")
    jumps = fm.JumpMap(world, SIZE)
    x, y = max(jumps.floors, key=len)[6]
    pilots = sent(jumps, (x, y + offset), (x, y))
    pilots.heroes.update(1e-9, climb=-1)
    assert play(pilots) < 0.5
    assert (pilots.heroes.state, pilots.heroes.body.feet) == ("climb", (x, y))


@pytest.mark.parametrize("climb_speed", [120, 400])
@pytest.mark.parametrize("obstacle", ["roof", "floor", "one-way floor"])
def test_it_parks_on_a_rung_with_no_room_to_back_off(obstacle, climb_speed):
    world = scene("H*6 #").world
    jumps = fm.JumpMap(world, SIZE, replace(DEFAULT, climb_speed=climb_speed))
    x, y = max(jumps.floors, key=len)[6]
    top, shape, start = {
        "roof": (y - SIZE[1] - 4.2, fm.SOLID, (x, y - 0.1)),
        "floor": (y + 0.2, fm.SOLID, (x, y + 0.1)),
        "one-way floor": (y - 0.2, fm.ONE_WAY, (x, y - 20)),
    }[obstacle]
    world.add_static((0, top, TILE, 4), shape)
    pilots = sent(jumps, start, (x, y))
    pilots.heroes.update(1e-9, climb=-1)
    assert play(pilots, 3) < 1
    assert (pilots.arrived[0], pilots.heroes.body.feet) == (True, (x, y))


def test_ladders_that_are_a_little_too_far_apart_are_not_one():
    world, start, _, _, _ = scene(".H*3 ..*2 .H SH ##")
    jumps = fm.JumpMap(world, (22, 50))
    ladders = [floor for floor in jumps.floors if floor[0, 0] == floor[-1, 0]]
    assert len(ladders) == 2
    assert jumps.find_route(start, ladders[0][0])


@pytest.mark.parametrize("offset", [-0.4, 0.4])
def test_it_does_not_back_off_into_a_hazard_to_park_on_a_rung(offset):
    world = scene("H*6 #").world
    x, y = max(fm.JumpMap(world, SIZE).floors, key=len)[6]
    top = y + 0.5 if offset > 0 else y - SIZE[1] - 4.5
    jumps = fm.JumpMap(world, SIZE, avoid=(0, top, TILE, 4))
    pilots = sent(jumps, (x, y + offset), (x, y))
    pilots.heroes.update(1e-9, climb=-1)
    assert play(pilots, 3, unhurt(jumps, pilots.heroes.body)) < 3


def test_a_goal_on_the_lowest_rung_is_not_taken_for_the_floor_under_it():
    world, start, _, _, _ = scene(".H*3 SH ##")
    jumps = fm.JumpMap(world, SIZE)
    rung = next(floor[-1].tolist() for floor in jumps.floors if floor[0, 0] == floor[-1, 0])
    assert start[1] - rung[1] < TILE / 2
    for goal in rung, [rung[0], start[1]]:
        assert jumps.find_route(start, goal).points[-1].tolist() == goal


@pytest.mark.parametrize("text", ["#S....G# ########", "#G....S# ########", "S./#\\.G #######"])
def test_a_wall_that_it_only_touches_is_no_reason_to_jump(text):
    world, start, goal, _, _ = scene(text)
    pilots = sent(fm.JumpMap(world, SIZE), start, goal)
    pilots.heroes.body.velocity = 600 * np.sign(start[0] - goal[0]), 0
    jumped = []
    play(pilots, each_step=lambda: jumped.append(pilots.heroes.jumped))
    assert (pilots.arrived[0], any(jumped)) == (True, False)


@pytest.mark.parametrize("left", [97, 99.5, 103])
def test_with_no_step_height_a_pit_between_two_spots_parts_the_floor(left):
    world, start, goal, _, _ = scene("S.....G ....... .......")
    world.add_static((0, start[1], left, 64))
    world.add_static((left + SIZE[0] + 4, start[1], 120, 64))
    jumps = fm.JumpMap(world, SIZE, run=False, step_height=0)
    assert len(jumps.floors) == 2
    play(pilots := sent(jumps, start, goal, step_height=0))
    assert pilots.heroes.body.feet == goal


@pytest.mark.parametrize("tuning", TUNINGS.values(), ids=TUNINGS)
@pytest.mark.parametrize("way", [-1, 1])
def test_it_stops_on_the_very_point_and_faces_the_way_it_came(tuning, way):
    world, (x, y), _, _, _ = scene("....S.... #########")
    goal = x + way * 101.375, y
    play(pilots := sent(fm.JumpMap(world, SIZE, tuning, effort=1), (x, y), goal))
    step(pilots, 5)
    assert (pilots.heroes.body.feet, pilots.heroes.facing) == (goal, way)
    assert (pilots.arrived[0], pilots.heroes.state) == (True, "idle")


@pytest.mark.parametrize("hz", [29, 30, 59.94, 500])
def test_it_parks_anywhere_at_any_rate(random, hz):
    world, start, _, _, _ = scene("S.... #####")
    jumps = fm.JumpMap(world, SIZE, dt=1 / hz, effort=1)
    assert all(jumps.find_route(start, (random.uniform(20, 140), start[1])) for _ in range(20))


def test_a_weaker_tuning_shows_which_moves_are_tight():
    weaker = replace(DEFAULT, run_speed=280, jump_speed=550)
    for name, is_easy in ("long gap", False), ("stepping stone", True):
        world, start, goal, _, _ = scene(CASES[name][0])
        assert fm.JumpMap(world, SIZE, weaker).can_reach(start, goal) is is_easy


@pytest.mark.parametrize("width", [0.5, 2, 6])
def test_a_thin_rope(width):
    world, start, goal, _, _ = scene("..G ..#*9 S.# ###")
    world.add_static((45.3, goal[1] - 8, width, 10 * TILE), fm.LADDER)
    play(pilots := sent(fm.JumpMap(world, SIZE), start, goal))
    assert pilots.heroes.body.feet == goal


def test_it_does_not_crawl():
    world, start, goal, _, _ = scene("S...G #####")
    world.add_static((64, -999, 32, 999 + start[1] - 20))
    assert not fm.JumpMap(world, SIZE).can_reach(start, goal)
