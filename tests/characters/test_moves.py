"""Air jumps, wall moves, dashes, inherited speed and respawning."""

import copy
import math
import pickle
from dataclasses import asdict, replace

import numpy as np
import pytest

import fastmove as fm
from tests.characters.heroes import EVERY_MOVE, playground, random_input, random_spot, seen
from tests.collision.scenes import DT, near, rates, stand, world_of, world_with

FLOOR = -5000, 0, 10000, 32
SHAFT = (-82, -5000, 32, 5000), (50, -5000, 32, 5000)
WALL_JUMP = 250, 500


def hero_among(*statics, feet=(0, 0), **tuning):
    return fm.Platformer(
        stand(world_with(*statics), *feet, (20, 30)), fm.PlatformerTuning(**tuning)
    )


def standing(*statics, **tuning):
    hero = hero_among(FLOOR, *statics, **tuning)
    hero.update(DT)
    return hero


def play(hero, seconds, hz=60, **controls):
    """The number of jumps made."""
    jumps = 0
    for _ in range(round(seconds * hz)):
        hero.update(1 / hz, **controls)
        jumps += hero.jumped
    return jumps


def press(hero, **controls):
    """Let go of jump for a step, and press it for one."""
    hero.update(DT, **controls)
    hero.update(DT, jump_held=True, **controls)
    return hero.jumped


def height(hero):
    return -hero.body.feet[1]


@pytest.mark.parametrize("air_jumps", [0, 1, 3])
def test_air_jumps_are_counted_and_come_back_on_landing(air_jumps):
    hero = standing(air_jumps=air_jumps)
    for _ in range(2):
        assert [press(hero) for _ in range(5)] == [number <= air_jumps for number in range(5)]
        assert play(hero, 2) == 0
        assert hero.body.on_floor


@pytest.mark.parametrize(("late", "jumps"), [(0.05, 2), (0.2, 1)])
def test_a_press_in_coyote_time_spends_no_air_jump(late, jumps):
    hero = hero_among((-32, 0, 40, 32), air_jumps=1)
    hero.update(DT)
    while hero.body.on_floor:
        hero.update(DT, move=1)
    play(hero, late, move=1)
    assert sum(press(hero) for _ in range(4)) == jumps


def test_a_ladder_gives_air_jumps_back():
    hero = standing(((-16, -900, 32, 900), fm.LADDER), air_jumps=1)
    assert [press(hero) for _ in range(3)] == [True, True, False]
    play(hero, 0.3, climb=-1)
    assert hero.state == "climb"
    assert [press(hero) for _ in range(3)] == [True, True, False]


def test_an_air_jump_is_as_high_from_any_fall():
    hero = hero_among(air_jumps=1)
    play(hero, 1)
    start = height(hero)
    play(hero, 32 / 60, jump_held=True)
    assert height(hero) - start == pytest.approx(hero.tuning.jump_height, abs=0.01)


def at_each_rate(scene):
    """Check that a scene gives the same figures at 30, 60 and 240 Hz, and return them."""
    finest = scene(240)
    for hz in 30, 60:
        assert scene(hz) == pytest.approx(finest, rel=0.01)
    return finest


@pytest.mark.parametrize("pause", [1, 4, 7])
def test_a_double_jump_at_any_rate(pause):
    def scene(hz):
        hero = standing(air_jumps=1)
        jumps = play(hero, 0.3, hz, move=1, jump_held=True) + play(hero, pause / 30, hz, move=1)
        jumps += play(hero, 16 / 30, hz, move=1, jump_held=True)
        return jumps, height(hero), hero.body.x

    jumps, peak, _ = at_each_rate(scene)
    assert jumps == 2
    assert peak > 1.5 * 154.3


@pytest.mark.parametrize("early", [1, 2], ids=["late press", "early press"])
@pytest.mark.parametrize("away", [237, 250, 291.5])
@pytest.mark.parametrize("slide", [None, 40])
def test_wall_jumps_up_a_shaft_at_any_rate(early, away, slide):
    """Each press is buffered, so the jump starts when the wall is met, in the middle of a step."""

    def scene(hz):
        hero = hero_among(*SHAFT, feet=(40, -100), wall_jump=(away, 500), wall_slide_speed=slide)
        hero.tuning = replace(hero.tuning, friction=0)
        crossing = 80 / away * 30  # in thirtieths of a second
        presses = [0, *(math.ceil(number * crossing) - early for number in range(1, 7))]
        jumps = 0
        for tick in range(presses[-1] + 5):
            jumps += play(hero, 1 / 30, hz, jump_held=tick + 1 not in presses)
        return jumps, height(hero), 50 + hero.body.x

    jumps, climbed, _ = at_each_rate(scene)
    assert jumps == 7
    assert climbed > 600


@pytest.mark.parametrize("period", [13, 16, 20])
def test_wall_jumps_with_a_slide_before_each_at_any_rate(period):
    def scene(hz):
        hero = hero_among(*SHAFT, feet=(40, -100), wall_jump=WALL_JUMP, wall_slide_speed=40)
        jumps = 0
        for side in [-1, 1] * 3:
            jumps += play(hero, (period - 1) / 30, hz, move=side, jump_held=True)
            play(hero, 1 / 30, hz, move=side)
        return jumps, height(hero)

    jumps, climbed = at_each_rate(scene)
    assert jumps == 6
    assert climbed > 600


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("up", [500, -500])
def test_a_wall_jump_goes_away_and_up(side, up):
    hero = hero_among(*SHAFT, feet=(40 * side, -100), wall_jump=(250, up), air_jumps=1)
    hero.update(1e-6, jump_held=True)
    assert hero.body.velocity == pytest.approx((-250 * side, -500), abs=0.01)
    assert (hero.jumped, hero.facing, hero.state) == (True, -side, "jump")
    assert [press(hero), press(hero)] == [True, False]  # the air jump was not spent


def test_a_jump_from_the_floor_beside_a_wall_goes_straight_up():
    hero = standing((10, -500, 32, 500), wall_jump=WALL_JUMP)
    assert press(hero, move=1)
    assert hero.body.velocity == pytest.approx((0, -580 + 1090 * DT))


PLACINGS = {
    "new": lambda hero: None,
    "reset": lambda hero: (play(hero, 0.2, jump_held=True), hero.reset((40, 0))),
    "teleported": lambda hero: (play(hero, 0.2), hero.body.teleport((40, -15))),
}


@pytest.mark.parametrize("floor", [FLOOR, (FLOOR, fm.ONE_WAY)])
@pytest.mark.parametrize("placing", PLACINGS)
def test_a_hero_who_is_put_on_a_floor_jumps_from_it(placing, floor):
    hero = hero_among(floor, *SHAFT, feet=(40, 0), air_jumps=1, wall_jump=WALL_JUMP)
    PLACINGS[placing](hero)
    hero.update(DT, jump_held=True)
    assert (hero.jumped, hero.body.vx) == (True, 0)
    hero.tuning = replace(hero.tuning, wall_jump=None)
    assert (press(hero), press(hero)) == (1, 0)


def test_a_hero_who_is_put_on_a_floor_by_a_wall_does_not_cling_to_it():
    hero = hero_among(FLOOR, *SHAFT, feet=(40, 0), wall_slide_speed=0)
    assert hero.can_jump
    hero.update(DT, move=1)
    assert (hero.state, hero.body.on_floor, hero.landed) == ("idle", True, True)


def test_a_hero_who_is_put_on_a_steep_face_cannot_jump():
    world = world_with(((0, -400, 100, 400), fm.Slope(0, 1)))
    body = stand(world, 40, -500, (20, 30))
    body.max_slope = 10
    body.velocity = 0, 1000
    body.move_and_slide(1)
    assert body.on_floor
    hero = fm.Platformer(body)
    hero.reset(body.feet)
    assert hero.can_jump
    body.max_slope = 1
    assert not hero.can_jump


@pytest.mark.parametrize(("late", "jumps"), [(0.05, 1), (0.2, 0)])
def test_a_wall_jump_has_coyote_time(late, jumps):
    hero = hero_among(*SHAFT, feet=(40, -1000), wall_jump=WALL_JUMP)
    play(hero, late, move=-1)
    assert hero.wall_side == 0
    assert press(hero) == jumps


def on_a_wall(is_batched):
    """A hero in the air with a wall on its right, what updates it, and the batch of its body."""
    bodies = world_with(*SHAFT).add_bodies([(40, -1000)], (20, 30))
    tuning = fm.PlatformerTuning(wall_jump=WALL_JUMP)
    driver = fm.Platformers(bodies, tuning) if is_batched else fm.Platformer(bodies[0], tuning)
    driver.update(DT, move=1)
    return driver[0] if is_batched else driver, driver, bodies


LAUNCHES = {
    "velocity": lambda hero, bodies: setattr(hero.body, "velocity", (-900, 0)),
    "vx": lambda hero, bodies: setattr(hero.body, "vx", -900),
    "array": lambda hero, bodies: np.copyto(bodies.velocities, (-900, 0)),
}


@rates
@pytest.mark.parametrize("is_batched", [False, True])
@pytest.mark.parametrize("launch", LAUNCHES)
@pytest.mark.parametrize("steps", [0, 1])
def test_a_launch_off_a_wall_is_not_lost_to_a_wall_jump(hz, is_batched, launch, steps):
    hero, driver, bodies = on_a_wall(is_batched)
    assert hero.can_jump
    LAUNCHES[launch](hero, bodies)
    for _ in range(steps):
        driver.update(1 / hz)
    assert not hero.can_jump
    driver.update(1 / hz, jump_held=True)
    assert not hero.jumped
    assert hero.body.vx == pytest.approx(-900, rel=0.05)


@pytest.mark.parametrize("is_batched", [False, True])
@pytest.mark.parametrize(
    ("has_left", "launch"),
    [
        (False, lambda hero: setattr(hero.body, "vx", -100)),
        (False, lambda hero: hero.dash((-200, 0), DT)),
        (True, lambda hero: hero.dash((0, -200), DT)),
        (True, lambda hero: hero.bounce(50)),
        (True, lambda hero: setattr(hero.body, "vy", 5)),
    ],
)
def test_any_launch_ends_a_walls_coyote_time(is_batched, has_left, launch):
    hero, driver, _ = on_a_wall(is_batched)
    if has_left:
        driver.update(DT, move=-1)
    assert hero.can_jump
    launch(hero)
    driver.update(DT)
    assert (hero.wall_side, hero.can_jump) == (0, False)


@pytest.mark.parametrize("wind", [-1, 1])
def test_a_hero_in_a_wind_jumps_off_a_wall_that_it_touches(wind):
    hero, *_ = on_a_wall(False)
    hero.body.vx += wind
    hero.update(DT, move=1, jump_held=True)
    assert hero.jumped


def test_a_wall_gives_no_air_jump_back():
    hero = hero_among(*SHAFT, feet=(35, -1000), air_jumps=1, wall_slide_speed=60)
    assert press(hero)
    play(hero, 1, move=1)
    assert (hero.state, hero.can_jump) == ("wall_slide", False)


def test_wall_moves_are_off_by_default():
    hero, free = hero_among(*SHAFT, feet=(40, -2000)), hero_among(feet=(40, -2000))
    assert not press(hero, move=1)
    play(hero, 0.5, move=1), play(free, 0.5 + 2 * DT)
    assert (hero.state, height(hero)) == ("fall", height(free))


@rates
@pytest.mark.parametrize("speed", [0, 60])
def test_a_wall_slide_lasts_while_it_pushes(hz, speed):
    hero = hero_among(*SHAFT, feet=(40, -2000), wall_slide_speed=speed)
    play(hero, 0.3, hz)
    assert (hero.state, hero.body.vy) == ("fall", pytest.approx(690))
    start = height(hero)
    play(hero, 1, hz, move=1)
    assert (hero.state, hero.body.vy, start - height(hero)) == ("wall_slide", speed, near(speed))
    play(hero, 0.1, hz)
    assert (hero.state, hero.body.vy) == ("fall", pytest.approx(speed + 230))


def test_a_wall_slide_does_not_slow_a_rise():
    hero = standing((10, -500, 32, 500), wall_slide_speed=10)
    play(hero, 32 / 60, move=1, jump_held=True)
    assert height(hero) == pytest.approx(154.3, abs=0.1)


@pytest.mark.parametrize("control", [0, 0.25, 1, 2])
@pytest.mark.parametrize(
    ("start", "controls", "rate"),
    [
        (0, {"move": 1}, 300),
        (0, {"move": 1, "run": True}, 550),
        (150, {}, -300),
        (150, {"move": -1}, -590),
    ],
)
def test_air_control_multiplies_each_rate_in_the_air_only(control, start, controls, rate):
    for hero, factor in (
        (hero_among(air_control=control), control),
        (standing(air_control=control), 1),
    ):
        hero.body.vx = start
        play(hero, 0.1, **controls)
        assert hero.body.vx == pytest.approx(start + factor * rate * 0.1)


@rates
@pytest.mark.parametrize("seconds", [0.004, 0.137, 0.2])
@pytest.mark.parametrize("velocity", [(700, 0), (-500, -300), (0, 400)])
def test_a_dash_covers_its_exact_length_and_then_falls(hz, seconds, velocity):
    hero = hero_among()
    hero.dash(velocity, seconds)
    play(hero, 0.3, hz)
    left = 0.3 - seconds
    fall = max(velocity[1], 0) * left + 2300 * left**2 / 2
    assert hero.body.feet == near(velocity[0] * seconds, velocity[1] * seconds + fall)


@pytest.mark.parametrize("seconds", [0.05, 0.137])
def test_a_dash_along_the_floor_and_a_run_at_any_rate(seconds):
    def scene(hz):
        hero = standing()
        hero.dash((700, 0), seconds)
        for _ in range(hz // 2):
            hero.update(1 / hz, move=1)
            assert (hero.body.on_floor, hero.landed) == (True, False)
        return hero.body.x

    assert at_each_rate(scene) == near(700 * seconds + 155 * (0.5 - seconds))


def test_a_dash_ignores_steering_and_jumping():
    hero = standing(air_jumps=1)
    hero.dash((-600, 0), 0.5)
    assert not hero.can_jump
    assert play(hero, 0.25, move=1, jump_held=True) == 0
    assert (hero.state, hero.facing, hero.body.feet) == ("dash", -1, near(-150, 0))


@pytest.mark.parametrize(
    "interrupt",
    [lambda hero: hero.bounce(50), lambda hero: setattr(hero.body, "velocity", (0, -100))],
    ids=["bounce", "velocity"],
)
def test_a_dash_can_be_ended_early(interrupt):
    hero = hero_among()
    hero.dash((600, 0), 1)
    hero.update(DT)
    interrupt(hero)
    hero.update(DT)
    assert hero.state == "jump"


@pytest.mark.parametrize("make", [hero_among, standing])
def test_a_dash_carries_on_after_a_teleport(make):
    hero = make()
    hero.dash((600, 0), 0.5)
    play(hero, 0.25)
    hero.body.teleport((0, -500))
    play(hero, 0.25)
    assert (hero.body.position, hero.body.vx) == (near(150, -500), 0)


def test_a_dash_of_no_time_does_nothing():
    hero = standing()
    before = pickle.dumps(hero)
    hero.dash((-600, -600), 0)
    assert pickle.dumps(hero) == before


class Ride:
    """A hero on a platform that moves at a steady velocity."""

    def __init__(self, velocity, *statics, hz=60, one_way=False, **tuning):
        self.hero, self.velocity, self.hz = hero_among(*statics, **tuning), velocity, hz
        self.platform = self.hero.body.world.add_platform((-32, 0, 64, 8), one_way=one_way)
        self.hero.update(1 / hz)
        self.play(0.1)

    def play(self, seconds, **controls):
        """Where the feet are on the platform, as (right, up), after each step."""
        trace = []
        for _ in range(max(round(seconds * self.hz), 1)):
            self.platform.move([speed / self.hz for speed in self.velocity])
            self.hero.update(1 / self.hz, **controls)
            (x, y), (left, top, width, _) = self.hero.body.feet, self.platform.rect
            trace.append((x - left - width / 2, top - y))
        return trace


@pytest.mark.parametrize("hz", [4, 7, 15, 25, 30, 60, 240])
@pytest.mark.parametrize("inherit", [True, False])
def test_a_straight_jump_from_a_platform_that_goes_sideways(hz, inherit):
    ride = Ride((120, 0), hz=hz, inherit_speed=inherit)
    spot = ride.play(1.5, jump_held=True)[-1]
    assert ride.hero.body.on_floor == inherit
    assert spot == near(0, 0) if inherit else spot[0] < -100


@pytest.mark.parametrize(
    ("hz", "inherit", "clearance"),
    [(60, True, 154.3), (60, False, 57), (30, True, 154.3), (240, True, 154.3)],
)
def test_a_jump_from_a_rising_lift(hz, inherit, clearance):
    trace = Ride((0, -240), hz=hz, inherit_speed=inherit).play(1, jump_held=True)
    assert max(up for _, up in trace) == pytest.approx(clearance, rel=0.01)


def test_a_sinking_lift_takes_nothing_from_a_jump():
    ride = Ride((0, 100), inherit_speed=True)
    ride.play(DT, jump_held=True)
    assert ride.hero.body.vy == pytest.approx(-580 + 1090 * DT)


def test_a_platform_that_has_stopped_adds_nothing():
    ride = Ride((120, -240), inherit_speed=True)
    ride.velocity = 0, 0
    assert ride.play(32 / 60, jump_held=True)[-1] == pytest.approx((0, 154.3), abs=0.1)


@pytest.mark.parametrize(
    "change",
    [
        lambda hero: hero.body.shift((5, 0)),
        lambda hero: hero.body.teleport((5, 0), anchor="feet"),
        lambda hero: hero.resize((20, 60)),
    ],
    ids=["shift", "teleport", "resize"],
)
def test_what_the_game_does_to_a_body_is_not_platform_speed(change):
    ride = Ride((0, 0), inherit_speed=True)
    change(ride.hero)
    x = ride.hero.body.x
    assert ride.play(32 / 60, jump_held=True)[-1] == pytest.approx((x, 154.3), abs=0.2)


@pytest.mark.parametrize("velocity", [(120, 0), (-120, 0)])
@pytest.mark.parametrize("jump", [False, True], ids=["falling", "coyote jump"])
def test_walking_off_a_platform_is_as_if_it_stood_still(velocity, jump):
    def scene(velocity):
        ride = Ride(velocity, one_way=True, inherit_speed=True)  # which has no side to push with
        while ride.hero.body.on_floor:
            ride.play(DT, move=1)
        return np.array(ride.play(0.05, move=1) + ride.play(0.5, move=1, jump_held=jump))

    assert scene(velocity) == pytest.approx(scene((0, 0)), abs=1e-3)


def test_a_coyote_jump_gains_the_speed_of_a_lift():
    ride = Ride((0, -240), inherit_speed=True)
    while ride.hero.body.on_floor:
        ride.play(DT, move=1)
    ride.play(DT, move=1, jump_held=True)
    assert ride.hero.body.vy == pytest.approx(-580 - 240 + 1090 * DT)


def test_a_wall_ends_the_drift():
    ride = Ride((120, 0), (40, -120, 8, 110), inherit_speed=True)
    ride.play(0.6, jump_held=True)
    assert height(ride.hero) > 130  # above the wall, with nothing in its way
    assert ride.hero.body.x == 30


def test_a_dash_ends_the_drift():
    ride = Ride((120, 0), inherit_speed=True)
    ride.play(0.1, jump_held=True)
    x = ride.hero.body.x
    ride.hero.dash((0, -600), 0.1)
    ride.play(0.3)
    assert ride.hero.body.x == x > 0


def test_a_ladder_ends_the_drift():
    ride = Ride((120, 0), ((0, -500, 200, 400), fm.LADDER), inherit_speed=True)
    ride.play(0.5, jump_held=True, climb=-1)
    assert ride.hero.state == "climb"
    x = ride.hero.body.x
    ride.play(DT)
    ride.play(0.3, jump_held=True)
    assert (ride.hero.state, ride.hero.body.x) == ("jump", x)


def test_a_floor_ends_the_drift():
    ride = Ride((120, 0), ((-500, -100, 1000, 4), fm.ONE_WAY), inherit_speed=True)
    ride.play(1, jump_held=True)
    x, y = ride.hero.body.feet
    assert (x > 60, y) == (True, -100)
    assert press(ride.hero)
    ride.play(1)
    assert ride.hero.body.feet == (x, y)


@rates
@pytest.mark.parametrize(("rise", "seconds"), [(96, 0.4), (20, 0.1), (500, 1.5)])
def test_a_jump_set_by_its_arc(hz, rise, seconds):
    hero = standing()
    hero.tuning = hero.tuning.with_jump(rise, seconds)
    assert hero.tuning.jump_height == pytest.approx(rise)
    assert hero.tuning.gravity / hero.tuning.jump_gravity == pytest.approx(2300 / 1090)
    play(hero, seconds, hz, jump_held=True)
    assert (height(hero), hero.body.vy) == near(rise, 0)


@pytest.mark.parametrize("name", ["gravity", "jump_gravity"])
def test_an_arc_gives_gravity_to_a_tuning_with_none(name):
    tuning = fm.PlatformerTuning(**{name: 0}).with_jump(100, 0.5)
    assert (tuning.jump_speed, tuning.jump_gravity, tuning.gravity) == (400, 800, 800)


def test_with_no_friction_it_coasts():
    hero = standing(friction=0, crouch_friction=0)
    hero.body.vx = 400
    play(hero, 1), play(hero, 1, move=1), play(hero, 1, crouch=True)
    assert (hero.body.vx, hero.body.x) == (400, near(1200))


def test_with_no_gravity_it_hangs_or_rises_for_ever():
    hero = hero_among(FLOOR, feet=(0, -50), gravity=0, jump_gravity=0, air_jumps=1)
    play(hero, 1)
    assert (height(hero), hero.tuning.jump_height) == (50, math.inf)
    play(hero, 1, jump_held=True), play(hero, 1)
    assert (height(hero), hero.body.vy) == (near(50 + 2 * 580), -580)
    with pytest.raises(ValueError, match="gravity of 0"):
        hero.bounce(10)


def test_with_no_gravity_it_keeps_its_floor():
    hero = standing()
    hero.tuning = fm.PlatformerTuning(gravity=0)
    play(hero, 1, move=1)
    assert (hero.state, hero.body.vy) == ("walk", 0)
    assert press(hero)


@pytest.mark.parametrize("name", ["jump_held", "run", "crouch"])
@pytest.mark.parametrize("value", [0, 1, 2, 256, -1, 1 << 32, 1 << 70, np.uint16(4096), np.True_])
def test_a_flag_is_any_integer(name, value):
    hero, twin = standing(), standing()
    play(hero, 0.1, move=1, **{name: value}), play(twin, 0.1, move=1, **{name: bool(value)})
    assert seen(hero) == seen(twin)


@pytest.mark.parametrize("seed", range(4))
def test_can_jump_says_what_a_press_does(random, seed):
    world, lift = playground()
    tuning = replace(EVERY_MOVE, air_jumps=seed % 2, jump_buffer=0)
    hero = fm.Platformer(world.add_body(random_spot(random), (20, 30)), tuning)
    answers = set()
    for step in range(1500):
        if step % 8 == 0:
            controls = random_input(random)
        if step % 100 == 0:
            hero.reset(random_spot(random))
        lift.move((math.copysign(1, math.sin(step / 30)), 0))
        hero.update(DT, **controls)
        if random.random() < 0.02:
            hero.dash((random.uniform(-600, 600), random.uniform(-300, 300)), 0.11)
        if random.random() < 0.02:
            hero.body.vy = random.uniform(-300, 300)
        if not controls["jump_held"]:
            moment, answer = fm.snapshot(hero), hero.can_jump
            hero.update(1e-7, jump_held=True)
            assert hero.jumped == answer
            moment.restore()
            answers.add(answer)
    assert answers == {False, True}


def test_asking_changes_nothing(random):
    hero = fm.Platformer(playground()[0].add_body((48, 48), (20, 30)), EVERY_MOVE)
    twin = copy.deepcopy(hero)
    for _ in range(150):
        controls = random_input(random)
        for _ in range(6):
            _ = hero.can_jump, hero.wall_side
            hero.update(DT, **controls), twin.update(DT, **controls)
    assert seen(hero) == seen(twin)


@pytest.mark.parametrize(("x", "side"), [(-40, -1), (-39.99, 0), (0, 0), (39.99, 0), (40, 1)])
@pytest.mark.parametrize("y", [0, -100])
def test_wall_side(x, side, y):
    hero = hero_among(FLOOR, *SHAFT, feet=(x, y))
    assert hero.wall_side == side
    hero.update(DT)
    assert hero.wall_side == side


def test_slopes_ladders_and_one_way_floors_are_not_walls():
    hero = fm.Platformer(stand(world_of("....../H--. ....ab#H... ########### ", 32), 16, 64, 20))
    while hero.body.x < 320:
        hero.update(DT, move=1)
        assert hero.wall_side == 0


@pytest.mark.parametrize("seed", range(30))
def test_a_reset_hero_is_a_new_one(random, seed):
    world, _ = playground()
    hero = fm.Platformer(world.add_body(random_spot(random), (20, 30)), EVERY_MOVE)
    for _ in range(6):
        play(hero, 0.2, **random_input(random))
    if seed % 3 == 0:
        hero.dash((-400, 0), 1)
    if seed % 5 == 0:
        hero.state = "dead"
    feet = random_spot(random)
    hero.reset(feet)
    new = fm.Platformer(stand(world, *feet, (20, 30)), EVERY_MOVE)
    for _ in range(10):
        controls = random_input(random)
        for _ in range(5):
            assert seen(hero) == seen(new)
            hero.update(DT, **controls), new.update(DT, **controls)


def test_scaled_multiplies_the_wall_moves_and_leaves_counts_and_ratios():
    scaled = asdict(EVERY_MOVE.scaled(0.5))
    times = "coyote_time", "jump_buffer"
    same = *times, "crouch_height", "air_jumps", "air_control", "inherit_speed"
    for name, value in asdict(EVERY_MOVE).items():
        assert np.array_equal(scaled[name], np.multiply(value, 1 if name in same else 0.5)), name
    plain = fm.PlatformerTuning().scaled(2)
    assert (plain.wall_jump, plain.wall_slide_speed) == (None, None)


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("air_jumps", -1, ValueError),
        ("air_jumps", 1.5, TypeError),
        ("air_control", -0.1, ValueError),
        ("air_control", math.nan, ValueError),
        ("wall_slide_speed", -1, ValueError),
        ("wall_slide_speed", "slow", TypeError),
        ("wall_jump", 300, TypeError),
        ("wall_jump", (-1, 300), ValueError),
        ("wall_jump", (1, math.inf), ValueError),
        ("inherit_speed", "yes", TypeError),
        ("gravity", -1, ValueError),
    ],
)
def test_bad_tuning_is_named(name, value, error):
    with pytest.raises(error, match=name):
        fm.PlatformerTuning(**{name: value})


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda hero: hero.dash(600, 1), TypeError, "velocity"),
        (lambda hero: hero.dash((math.nan, 0), 1), ValueError, "velocity"),
        (lambda hero: hero.dash((1, 2e9), 1), ValueError, "velocity"),
        (lambda hero: hero.dash((600, 0), -1), ValueError, "seconds"),
        (lambda hero: hero.dash((600, 0), None), TypeError, "seconds"),
        (lambda hero: hero.reset(None), TypeError, "feet"),
        (lambda hero: hero.reset((0, math.inf)), ValueError, "feet"),
        (lambda hero: hero.reset((1e12, 0)), ValueError, "feet"),
        (lambda hero: hero.update(-DT, jump_held=True), ValueError, "dt"),
        (lambda hero: hero.update(DT, move=1.5), ValueError, "move"),
        (lambda hero: hero.update(DT, climb=math.nan), ValueError, "climb"),
        (lambda hero: hero.update(DT, move=-1, run=0.5), TypeError, "run"),
        (lambda hero: hero.update(DT, jump_held="no"), TypeError, "jump_held"),
        (lambda hero: setattr(hero, "tuning", None), TypeError, "tuning"),
        (lambda hero: setattr(hero, "facing", "left"), TypeError, "facing"),
        (lambda hero: hero.tuning.with_jump(0, 1), ValueError, "height"),
        (lambda hero: hero.tuning.with_jump(1, -1), ValueError, "seconds"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, error, cause):
    hero = standing()
    play(hero, 0.1, move=1), play(hero, 0.05, crouch=True)
    before = pickle.dumps(hero)
    with pytest.raises(error, match=cause):
        call(hero)
    assert pickle.dumps(hero) == before
