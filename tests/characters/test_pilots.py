"""Pilots take orders, recover, stay out of the game's sight, and repeat exactly."""

import copy
import pickle
from dataclasses import replace
from random import Random

import numpy as np
import pytest

import fastmove as fm
from tests.characters.heroes import seen
from tests.characters.jump_levels import (
    DEFAULT,
    DT,
    SIZE,
    TILE,
    TUNINGS,
    WALL,
    feet_of,
    hero_at,
    heroes_at,
    play,
    scene,
    sent,
    small_cave,
    spots_of,
    step,
    unhurt,
)

YARD = """
    .............G
    .........H####
    ...---...H....
    .........H....
    S.....#..H....
    ##############
"""


def mapped(text=YARD, tuning=DEFAULT, **options):
    world, start, goal, _, spikes = scene(text)
    return fm.JumpMap(world, SIZE, tuning, avoid=spikes, **{"effort": 4} | options), start, goal


def step_until(pilots, condition):
    for _ in range(600):
        step(pilots)
        if condition():
            return
    pytest.fail("it never happened")


def in_mid_jump(text=YARD, **options):
    jumps, start, goal = mapped(text, **options)
    pilots = sent(jumps, start, goal)
    step_until(pilots, lambda: pilots.heroes.jumped)
    step(pilots, 4)
    return pilots, goal


def test_an_unreachable_goal_gives_the_closest_spot_until_a_way_opens():
    jumps, start, goal = mapped("......### S...#.#G# #########")
    play(pilots := sent(jumps, start, goal))
    assert (pilots.arrived[0], pilots.stopped_short[0]) == (False, True)
    assert pilots.heroes.body.feet == (goal[0], goal[1] - 2 * TILE)
    jumps.world.layers[0].set_tile((7, 7), 0)
    play(pilots)
    assert (pilots.arrived[0], pilots.stopped_short[0]) == (True, False)


@pytest.mark.parametrize("name", ["default", "ice"])
def test_heroes_come_as_close_as_any_spot_in_their_reach(random, name):
    jumps = fm.JumpMap(small_cave(random), SIZE, TUNINGS[name], effort=4)
    spots = spots_of(jumps)
    start, goals = random.choice(spots), [(x * 83, y * 450) for x in range(8) for y in (0, 1)]
    reached = np.array([spot for spot in spots if jumps.can_reach(start, spot)])
    pilots = fm.Pilots(jumps, heroes := heroes_at(jumps, [start] * len(goals)))
    pilots.go_to(slice(None), goals)
    play(pilots, 60)
    assert pilots.stopped_short.all()
    least = np.linalg.norm(reached[:, None] - goals, axis=2).min(axis=0)
    assert (np.linalg.norm(feet_of(heroes) - goals, axis=1) <= least + TILE).all()


@pytest.mark.parametrize("tuning", TUNINGS.values(), ids=TUNINGS)
def test_heroes_recover_from_whatever_the_game_does_to_them(random, tuning):
    jumps, start, goal = mapped(tuning=tuning)
    pilots = fm.Pilots(jumps, heroes := heroes_at(jumps, [start] * 20))
    pilots.go_to(slice(None), goal)
    for _ in range(60):
        step(pilots, 3)
        hero, place = (
            heroes[random.randrange(20)],
            (random.uniform(12, 430), random.uniform(0, 220)),
        )
        velocity = random.uniform(-500, 500), random.uniform(-500, 200)
        match random.randrange(6):
            case 0:
                hero.knock_back(velocity, 0.4)
            case 1:
                hero.dash(velocity, 0.2)
            case 2:
                hero.bounce(120)
            case 3:
                hero.body.teleport(place, anchor="feet")
            case 4:
                hero.reset(place)
            case 5:
                hero.update(DT, crouch=True)
    play(pilots)
    assert feet_of(heroes).tolist() == [[*goal]] * 20


def test_a_hero_that_is_knocked_over_a_pit_steers_back():
    jumps, start, _ = mapped("...S...... ####......")
    pilots = sent(jumps, start, start)
    pilots.heroes.knock_back((200, -700), 0.3)
    play(pilots)
    assert pilots.heroes.body.feet == start


def test_a_jump_changes_course_if_its_landing_is_taken_away():
    pilots, _ = in_mid_jump("S....G.... #...######", effort=12)
    step_until(twin := copy.deepcopy(pilots), lambda: twin.heroes.landed)
    for x in -1, 0, 1:
        pilots.jumps.world.layers[0].set_tile((int(twin.heroes.body.x // TILE) + x, 8), 0)
    step_until(pilots, lambda: pilots.heroes.landed)
    assert abs(pilots.heroes.body.x - twin.heroes.body.x) > TILE / 2


@pytest.mark.parametrize("order", ["stop", "turn back"])
def test_a_new_order_waits_for_the_end_of_a_jump(order):
    pilots, goal = in_mid_jump("S......G ##....##")
    pilots.stop(0) if order == "stop" else pilots.go_to(0, (16, goal[1]))
    step_until(pilots, lambda: pilots.heroes.body.on_floor)
    assert pilots.heroes.body.x > 5 * TILE
    step(pilots, 300)
    assert (pilots.heroes.state, pilots.arrived[0]) == ("idle", order == "turn back")


@pytest.mark.parametrize("tuning", TUNINGS.values(), ids=TUNINGS)
def test_a_hero_that_is_stopped_or_turned_back_at_any_moment_is_unhurt(tuning):
    jumps, start, goal = mapped("S....^^.....G ########..###", tuning)
    pilots = fm.Pilots(jumps, heroes := heroes_at(jumps, [start] * 60))
    pilots.go_to(slice(None), goal)
    check = unhurt(jumps, heroes.bodies)
    for turn in range(500):
        if turn % 4 == 0 and (row := turn // 4) < 60:
            pilots.stop(row) if row % 2 else pilots.go_to(row, start)
        step(pilots)
        check()
    assert heroes.bodies.on_floor.all()


def test_a_hero_that_is_put_on_its_coin_in_the_air_arrives_when_it_has_landed():
    world, start, _, [coin], _ = scene(".o. ... S.. #..")
    jumps = fm.JumpMap(world, SIZE)
    pilots = fm.Pilots(jumps, hero := hero_at(jumps, (coin[0] + 13, coin[1] + 20)))
    pilots.go_touch(0, coin)
    play(pilots)
    assert (pilots.arrived[0], hero.body.on_floor, hero.body.feet[1]) == (True, True, start[1])


def test_repeating_an_order_changes_nothing():
    jumps, start, goal = mapped()
    once, often = sent(jumps, start, goal), sent(jumps, start, goal)
    for _ in range(300):
        often.go_to(0, goal)
        step(once), step(often)
        assert seen(once.heroes) == seen(often.heroes)
    often.go_to(0, goal)
    assert often.arrived[0]


def test_chasers_catch_a_player_who_has_stopped():
    jumps, start, goal = mapped()
    player = sent(jumps, start, goal)
    pilots = fm.Pilots(jumps, heroes := heroes_at(jumps, [(x, start[1]) for x in (20, 150, 400)]))
    for _ in range(700):
        step(player)
        pilots.go_to(slice(None), player.heroes.body.feet)
        step(pilots)
    assert feet_of(heroes).tolist() == [[*goal]] * 3


@pytest.mark.parametrize("options", [{"solid": True}, {"pushable": True}], ids=str)
@pytest.mark.parametrize("solid", [False, True])
def test_it_gets_past_a_crate(solid, options):
    jumps, start, goal = mapped("S.......G... ############")
    jumps.world.add_body((140, start[1]), 30, anchor="feet", **options)
    play(pilots := sent(jumps, start, goal, solid=solid))
    assert pilots.heroes.body.feet == goal


def test_two_solid_heroes_pass_each_other():
    jumps, start, goal = mapped("S.......G #########")
    pilots = fm.Pilots(jumps, heroes := heroes_at(jumps, [start, goal], solid=True))
    pilots.go_to([0, 1], [goal, start])
    play(pilots)
    assert feet_of(heroes).tolist() == [[*goal], [*start]]


def test_a_crate_that_fills_the_way_stops_it_short_until_it_goes():
    jumps, start, goal = mapped("####### S.....G #######")
    crate = jumps.world.add_body((100, start[1]), 30, anchor="feet", solid=True)
    play(pilots := sent(jumps, start, goal))
    assert pilots.stopped_short[0]
    crate.remove()
    step(pilots, 200)
    assert pilots.arrived[0]


@pytest.mark.parametrize("speed", [0.001, 40, 120])
def test_it_leaves_a_moving_platform(speed):
    jumps, _, goal = mapped("..........G ........###")
    lift = jumps.world.add_platform((100, goal[1], 64, 8))
    lift.follow([(132, goal[1] + 4), (40, goal[1] + 4)], speed=speed, loop=True)
    play(pilots := sent(jumps, (132, goal[1]), goal), each_step=lambda: lift.update(DT))
    assert pilots.heroes.body.feet == goal


class Chase:
    """Solid heroes among crates and a lift."""

    def __init__(self, count=6, solid=True):
        jumps, (_, y), self.goal = mapped()
        self.world, feet = jumps.world, [(12 + x * 150 / count, y) for x in range(count)]
        self.heroes = heroes_at(jumps, feet, solid=solid)
        self.crates = self.world.add_bodies([(250, y - 9), (350, y - 9)], 18, pushable=True)
        self.lift = self.world.add_platform((200, y - 120, 50, 6))
        self.lift.follow([(225, y - 117), (100, y - 150)], speed=50, loop=True)
        self.sensor = fm.Sensor([fm.Zone("hall", rect=(150, 0, 99, 999))], self.heroes.bodies)
        self.pilots = fm.Pilots(jumps, self.heroes)
        self.pilots.go_to(slice(None), self.goal)

    def apply(self, inputs):
        self.lift.update(DT)
        self.heroes.update(DT, **inputs)
        self.crates.move_and_slide(DT, gravity=900)
        bodies = *self.heroes.bodies, *self.crates
        return (
            [seen(hero) for hero in self.heroes],
            [
                (body.rect, len(body.contacts), body.touched and body.touched.rect)
                for body in bodies
            ],
            [events.tolist() for events in self.sensor.update()],
        )

    def play(self, seed, steps):
        random, trace = Random(seed), []
        for _ in range(steps):
            trace.append((self.apply(self.pilots.inputs()), self.pilots.arrived.tolist()))
            row, chance = random.randrange(len(self.heroes)), random.random()
            if chance < 0.03:
                cell = random.randrange(14), random.randrange(6, 10)
                self.world.layers[0].set_tile(cell, random.choice([0, WALL]))
            elif chance < 0.06:
                self.pilots.go_touch(row, (random.uniform(0, 400), 200, 8, 8))
            elif chance < 0.09:
                self.heroes.bodies.active[row] ^= True
        return trace


def test_the_game_plays_the_same_without_the_rehearsals():
    game = Chase()
    twin = copy.deepcopy(game)
    for turn in range(240):
        watched = game.world, game.heroes, game.sensor
        before = turn % 10 or pickle.dumps(watched)
        inputs = game.pilots.inputs()
        assert before == (turn % 10 or pickle.dumps(watched))
        assert game.apply(inputs) == twin.apply(inputs)
    assert feet_of(game.heroes)[:, 0].max() > 250


def test_questions_leave_the_world_and_the_pilots_as_they_were():
    game, twin = Chase(), Chase()
    for seed in range(6):
        assert game.pilots.jumps.find_route((16, 300), game.goal).points.shape[1] == 2
        game.pilots.jumps.can_touch((16, 300), [(x, 200, 8, 8) for x in (50, 150, 250)])
        assert game.play(seed, 15) == twin.play(seed, 15)


def test_many_heroes_share_the_budget_fairly_and_repeat_exactly():
    jumps, start, goal = mapped("S..G #..#")
    traces = []
    for _ in range(2):
        pilots, trace = fm.Pilots(jumps, heroes := heroes_at(jumps, [start] * 300)), []
        pilots.go_to(slice(None), goal)
        play(pilots, each_step=lambda: trace.append(feet_of(heroes)))  # noqa: B023
        assert pilots.arrived.all()
        traces.append(np.array(trace))
    assert np.array_equal(*traces)
    take_offs = (traces[0][:, :, 1] < start[1]).argmax(axis=0)
    assert 1 < len(set(take_offs)) < 100


def restored(game):
    moment = fm.snapshot(game.pilots, game.sensor)
    game.play(99, 30)
    moment.restore()
    return game


@pytest.mark.parametrize(
    "duplicate", [lambda game: pickle.loads(pickle.dumps(game)), copy.deepcopy, restored]
)
@pytest.mark.parametrize("solid", [False, True])
def test_a_saved_game_plays_on_bit_for_bit(duplicate, solid):
    game, twin, airborne = Chase(solid=solid), Chase(solid=solid), 0
    for seed in range(6):
        assert game.play(seed, 25) == twin.play(seed, 25)
        airborne += (twin.heroes.states == "jump").sum()
        twin = duplicate(twin)
    assert airborne > 2


def test_rows_that_are_inactive_or_removed_get_no_input_and_have_not_arrived():
    jumps, start, goal = mapped("S.G ###")
    pilots = fm.Pilots(jumps, heroes := heroes_at(jumps, [start] * 3))
    pilots.go_to(slice(None), goal)
    heroes.bodies.active[0] = False
    heroes.bodies[1].remove()
    assert np.sign(pilots.inputs()["move"]).tolist() == [0, 0, 1]
    step(pilots, 90)
    assert pilots.arrived.tolist() == [False, False, True]
    heroes.bodies.remove()
    assert not pilots.inputs()["move"].any()
    assert not pilots.arrived.any()
    assert len(pickle.loads(pickle.dumps(pilots))) == 3


def test_one_row_of_a_batch_and_an_empty_batch():
    jumps, start, goal = mapped("S.G #.#")
    heroes = heroes_at(jumps, [start] * 3)
    pilots = fm.Pilots(jumps, heroes[1])
    pilots.go_to(0, goal)
    play(pilots := pickle.loads(pickle.dumps(pilots)))
    assert pilots.heroes.body.feet == goal
    nobody = fm.Pilots(jumps, heroes_at(jumps, []))
    nobody.go_to([], goal)
    step(nobody)
    assert len(copy.deepcopy(nobody)) == len(nobody.arrived) == 0


@pytest.mark.parametrize("part", ["jumps", "heroes"])
def test_it_follows_a_part_whose_state_is_put_back_in_place(part):
    jumps, start, goal = mapped()
    pilots = sent(jumps, start, goal)
    thing = getattr(pilots, part)
    saved = thing.__getstate__()
    jumps.can_reach(start, goal, thorough=True)
    step(pilots, 60)
    thing.__setstate__(saved)
    jumps.world.add_static((0, 0, 8, 8))
    play(pilots)
    assert pilots.heroes.body.feet == goal


MISMATCHES = {
    "size": lambda hero: hero.resize((22, 31)),
    "tuning.skid": lambda hero: setattr(hero, "tuning", replace(DEFAULT, skid=9)),
    "collision_mask": lambda hero: setattr(hero.body, "collision_mask", 1),
    "step_height": lambda hero: setattr(hero.body, "step_height", 1),
    "max_slope": lambda hero: setattr(hero.body, "max_slope", 1),
    "body.floating": lambda hero: setattr(hero.body, "floating", True),
}


@pytest.mark.parametrize("name", MISMATCHES)
def test_a_hero_that_does_not_match_is_refused_by_name(name):
    jumps, start, _ = mapped("S #")
    pilots = fm.Pilots(jumps, heroes := heroes_at(jumps, [start] * 3))
    MISMATCHES[name](heroes[2])
    for call in pilots.inputs, lambda: fm.Pilots(jumps, heroes):
        with pytest.raises(ValueError, match=f"row 2 has a {name} of"):
            call()


def test_other_heroes_are_refused():
    (jumps, start, _), (other, _, _) = mapped("S #"), mapped("S #")
    hero = hero_at(jumps, start)
    hero.tuning = replace(DEFAULT, animation_speed=1)  # which does not move it
    assert len(fm.Pilots(jumps, hero)) == 1
    with pytest.raises(ValueError, match="another world"):
        fm.Pilots(other, hero)
    for name, arguments in ("heroes", (jumps, hero.body)), ("jumps", (hero, jumps)):
        with pytest.raises(TypeError, match=name):
            fm.Pilots(*arguments)
    hero.body.remove()
    with pytest.raises(ValueError, match="removed"):
        fm.Pilots(jumps, hero)


@pytest.mark.parametrize(
    ("method", "arguments", "error", "name"),
    [
        ("go_to", ([0, 2], (0, 0)), IndexError, "rows"),
        ("go_to", (0.5, (0, 0)), TypeError, "rows"),
        ("go_to", ([0, 1], [(0, 0), (np.nan, 0)]), ValueError, "goals"),
        ("go_to", ([0, 1], [(0, 0)] * 3), ValueError, "goals"),
        ("go_to", (0, None), TypeError, "goals"),
        ("go_touch", (0, (0, 0, -1, 1)), ValueError, "rect"),
        ("go_touch", (-1, (0, 0, 1, 1)), IndexError, "rows"),
        ("stop", ([True],), TypeError, "rows"),
        ("inputs", (), ValueError, "velocity"),
    ],
)
def test_a_bad_call_is_refused_and_changes_nothing(method, arguments, error, name):
    jumps, start, goal = mapped("S.G #.#")
    pilots = fm.Pilots(jumps, heroes_at(jumps, [start] * 2))
    pilots.go_to([0, 1], goal)
    pilots.heroes.bodies.velocities[1] = 1e300
    before = pickle.dumps(pilots)
    with pytest.raises(error, match=name):
        getattr(pilots, method)(*arguments)
    assert pickle.dumps(pilots) == before


@pytest.mark.parametrize("x", [100, 200, 330, 410])
def test_a_hero_that_stands_in_a_hazard_leaves_it(x):
    level = scene("...^^^^^^^^^^..G ################")
    jumps = fm.JumpMap(level.world, SIZE, avoid=level.spikes)
    pilots = fm.Pilots(jumps, heroes_at(jumps, (x, level.goal[1])))
    pilots.go_to(0, level.goal)
    play(pilots)
    assert not 3 * TILE - 11 < feet_of(pilots.heroes)[0, 0] < 13 * TILE + 11


@pytest.mark.parametrize("solid", [False, True])
@pytest.mark.parametrize("height", [24, 64, 100])
@pytest.mark.parametrize("perch", ["crate", "platform"])
def test_a_hero_hops_up_to_a_goal_on_a_crate_or_a_platform(perch, height, solid):
    level = scene("S........G... #############")
    x, y = level.goal
    if perch == "crate":
        level.world.add_body(level.goal, (64, height), anchor="feet", solid=True)
    else:
        level.world.add_platform((x - 32, y - height, 64, 8))
    jumps = fm.JumpMap(level.world, SIZE)
    pilots = fm.Pilots(jumps, heroes_at(jumps, level.start, solid=solid))
    pilots.go_to(0, (x, y - height))
    for _ in range(300):
        pilots.heroes.update(DT, **pilots.inputs())
    assert pilots.arrived[0]
    assert feet_of(pilots.heroes).tolist() == [[x, y - height]]


def test_a_hero_leans_out_from_a_ladder_to_jump_past_its_ceiling():
    level = scene("..G. ##-- #H..*5 #S.. ####")
    assert fm.JumpMap(level.world, SIZE).find_route(level.start, level.goal)


def test_an_update_with_another_dt_is_refused_by_name():
    level = scene("S..G ####")
    jumps = fm.JumpMap(level.world, SIZE)
    pilots = fm.Pilots(jumps, heroes_at(jumps, level.start))
    pilots.heroes.update(1 / 30)
    pilots.heroes.update(1 / 144, **pilots.inputs())
    with pytest.raises(ValueError, match="last update had a dt of 0.00694.*is for 0.0166"):
        pilots.inputs()
