import math
import pickle

import pytest

import fastmove as fm
from tests.collision.oracle import Level
from tests.collision.scenes import DT, stand, world_of


def hero_on(art="#" * 99, x=48, feet=0, size=(22, 60), **tuning):
    hero = fm.Platformer(stand(world_of(art, 32), x, feet, size), fm.PlatformerTuning(**tuning))
    hero.update(DT)
    return hero


def play(hero, seconds, hz=60, **controls):
    """The feet's y, and the state, after each step."""
    trace = []
    for _ in range(round(seconds * hz)):
        hero.update(1 / hz, **controls)
        trace.append((hero.body.feet[1], hero.state))
    return trace


def peak(trace):
    return -min(trace)[0]


@pytest.mark.parametrize("hz", [30, 60, 144])
def test_a_held_jump_peaks_the_same_at_any_rate_and_happens_once(hz):
    hero = hero_on()
    trace = play(hero, 2, hz, jump_held=True)
    assert peak(trace) == pytest.approx(154.3, rel=0.01) == hero.tuning.jump_height
    states = [state for _, state in trace]
    assert list(dict.fromkeys(states)) == ["jump", "fall", "idle"]
    assert set(states[hz:]) == {"idle"}


def test_a_tapped_jump_is_lower():
    hero = hero_on()
    hero.update(DT, jump_held=True)
    assert hero.jumped
    assert 70 < peak(play(hero, 1)) < 82


@pytest.mark.parametrize("hz", [25, 50, 200])
def test_running_easing_and_stopping(hz):
    hero = hero_on()
    play(hero, 0.56, hz, move=1, run=True)
    assert hero.body.vx == pytest.approx(308)
    play(hero, 0.44, hz, move=1, run=True)
    assert (hero.body.vx, hero.state, hero.animation_rate) == (310, "run", 4.1)
    assert hero.body.x == pytest.approx(48 + 310 - 310**2 / 1100)
    play(hero, 1, hz, move=1)
    assert (hero.body.vx, hero.state) == (155, "walk")
    play(hero, 1, hz)
    assert (hero.body.vx, hero.state) == (0, "idle")


def test_a_skid():
    hero = hero_on()
    hero.body.vx = 310
    play(hero, 0.5, move=-1)
    assert (hero.state, hero.facing, hero.body.vx) == ("skid", -1, pytest.approx(15))


def test_the_fall_speed_is_capped():
    hero = hero_on(x=-50)
    play(hero, 2)
    assert hero.body.vy == 1200


@pytest.mark.parametrize(("late", "jumps"), [(5, True), (6, False)])
def test_coyote_time(late, jumps):
    hero = hero_on("##")
    while hero.body.on_floor:
        hero.update(DT, move=1)
    play(hero, late * DT, move=1)
    hero.update(DT, jump_held=True)
    assert hero.jumped == jumps


@pytest.mark.parametrize(("height", "jumps"), [(10, True), (40, False)])
def test_jump_buffering(height, jumps):
    states = [state for _, state in play(hero_on(feet=-height), 0.5, jump_held=True)]
    assert ("jump" in states) == jumps


@pytest.mark.parametrize(("clipped", "passes"), [(5, True), (7, False)])
def test_a_corner_nudge(clipped, passes):
    hero = hero_on("#.. ... ... ... ###", x=43 - clipped, feet=128)
    trace = play(hero, 0.5, jump_held=True)
    assert (min(trace)[0] < 60, hero.body.x) == (passes, 43 if passes else 43 - clipped)


def test_a_low_roof_keeps_a_hero_crouched_until_it_crawls_out():
    hero = hero_on("..##.... ........ ########", x=40, feet=64)
    hero.body.vx = 220
    play(hero, 1, crouch=True)
    feet = hero.body.feet
    play(hero, 0.5)
    assert (hero.state, hero.body.feet, hero.body.size) == ("crouch", feet, (22, 30))
    play(hero, 1.5, move=1)
    assert (hero.state, hero.body.size) == ("walk", (22, 60))


def test_growing_in_a_tunnel_and_shrinking_while_crouched():
    hero = hero_on("..##.... ........ ########", x=100, feet=64, size=(22, 32))
    hero.resize((22, 60))
    assert {feet for feet, _ in play(hero, 0.5, jump_held=True)} == {64}
    assert hero.body.x == 139
    hero.update(DT, crouch=True)
    hero.resize((22, 32))
    assert hero.body.size == (22, 16)


def test_up_and_down_a_ladder():
    hero = hero_on("-H- .H. .H. .H. ###", feet=128)
    assert play(hero, 0.5, climb=-1)[-1] == (68, "climb")
    assert play(hero, 0.5)[-1] == (68, "climb")
    assert play(hero, 1, climb=-1)[-1] == (0, "idle")
    assert play(hero, 1.5, climb=1)[-1] == (128, "idle")
    play(hero, 0.2, climb=-1)
    assert play(hero, 0.1, climb=-1, jump_held=True)[-1][1] == "jump"


def test_dropping_through_a_one_way_floor():
    hero = hero_on("--- ... ... ---")
    assert play(hero, 1, crouch=True, jump_held=True)[-1] == (96, "crouch")


@pytest.mark.parametrize("held", [False, True])
def test_a_bounce_reaches_its_height(held):
    hero = hero_on()
    hero.bounce(80)
    assert peak(play(hero, 0.4, jump_held=held)) == pytest.approx(80, rel=0.01)


def test_landing_is_reported_once():
    hero, landings = hero_on(feet=-50), 0
    for _ in range(60):
        hero.update(DT)
        landings += hero.landed
    assert landings == 1


def test_scaled_tuning_keeps_the_timing():
    half = fm.PlatformerTuning().scaled(0.5)
    assert (half.run_speed, half.coyote_time) == (155, 0.1)
    assert half.jump_height == pytest.approx(154.3 / 2, rel=0.001)


@pytest.mark.parametrize(
    "change", [{"gravity": -1}, {"skid": math.nan}, {"coyote_time": -1}, {"run_speed": 100}]
)
def test_bad_tuning_is_named(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        fm.PlatformerTuning(**change)


@pytest.mark.parametrize("seed", range(10))
def test_random_play_stays_clear_and_replays(random, seed):
    level = Level.random(random)
    tuning = fm.PlatformerTuning().scaled(level.tile / 32)
    hero = fm.Platformer(level.clear_body(random, level.world()), tuning)
    for _ in range(60):
        twin = pickle.loads(pickle.dumps(hero))
        controls = {name: random.choice([-1, 0, 0, 0.4, 1]) for name in ("move", "climb")}
        controls |= {name: random.random() < 0.4 for name in ("jump_held", "run", "crouch")}
        if random.random() < 0.05:
            size = level.random_size(random)
            hero.resize(size), twin.resize(size)
        for _ in range(4):
            was_embedded, dt = hero.body.embedded, random.choice([0, 1e-4, DT, DT, 0.25])
            hero.update(dt, **controls), twin.update(dt, **controls)
            assert (hero.body.rect, hero.state) == (twin.body.rect, twin.state)
            assert level.overlaps(hero.body.rect) == hero.body.embedded <= was_embedded


def test_a_launch_or_a_teleport_ends_coyote_time():
    launched, moved = hero_on(), hero_on()
    launched.body.vy = -900
    moved.body.teleport((48, -500))
    for hero in launched, moved:
        hero.update(DT, jump_held=True)
        assert not hero.jumped


@pytest.mark.parametrize("hz", [60, 144])
def test_a_ladder_through_a_hatch_is_climbed_off_centre(hz):
    hero = hero_on("##H## ..H.. ..H.. ..H.. #####", x=72, feet=128)
    assert {state for _, state in play(hero, 1.5, hz, climb=-1)} == {"climb", "idle"}
    assert hero.body.feet == (75, 0)
    hero.body.shift((12, 0))
    play(hero, 1.5, hz, climb=1)
    assert hero.body.feet == (85, 128)


@pytest.mark.parametrize("knocked", [False, True])
def test_letting_go_of_a_ladder(knocked):
    hero = hero_on(".H. .H. .H. .H. ###", feet=70)
    assert play(hero, 0.1, climb=-0.1)[-1][1] == "fall"
    assert play(hero, 0.1, climb=-1)[-1][1] == "climb"
    if knocked:
        hero.body.vx = 100
    assert play(hero, 0.1, climb=0 if knocked else 1, jump_held=not knocked)[-1][1] == "fall"
