"""Turns a script into inputs, step by step, and plays it on a trial hero.

Each input follows from the hero's state alone. So a real hero that starts in a trial's state, and
follows the same script, makes the very same move.
"""

from libc.math cimport INFINITY, copysign, fabs, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from fastmove._base._points cimport append_point
from fastmove.characters._hero cimport Input
from fastmove.characters.navigation._trial_hero cimport enclose, is_within, ladder_x, position_of

cdef double DEAD_ZONE = 0.31          # just over the hero's, for `climb`
cdef double SECONDS_FOR_TILE = 0.25   # more patience for each tile that a move rises or falls,
cdef double MOST_PATIENCE = 8         # up to this many times the usual
cdef double BUFFER_ROUNDING = 1e-6    # seconds


cdef Script script_from(Point start, bint from_rung) noexcept:
    """One that does nothing."""
    cdef Script script
    memset(&script, 0, sizeof(Script))
    script.start, script.from_rung, script.turn_step = start, from_rung, FOR_EVER
    script.takeoff = script.first_aim = script.second_aim = start.x
    return script


cdef inline double move_to_stop_at(const Abilities* abilities, Hero hero, double x) noexcept:
    """The `move` that brings a hero to rest exactly at an x, in nearly the least time.

    Any push against the motion skids, and stops at zero. So it asks for the speed from which one
    step and then a skid cover the distance, and it skids whenever it is faster than that.
    """
    cdef double left = x - position_of(hero).x, vx = hero.velocity.x
    if hero.progress.climbing:
        return min(max(left / abilities.climb_stride, -1.0), 1.0) if left else 0
    cdef double skid = abilities.floor_skid if hero.body.on_floor else abilities.air_skid
    cdef double change = skid * abilities.dt, room = 2 * skid * fabs(left)
    cdef double fastest = max(abilities.top_speed, fabs(vx))
    if room > fastest * (fastest + 2 * change):
        return copysign(1, left)
    cdef double speed = room / (sqrt(change * change + room) + change)
    if left and copysign(1, left) * vx <= speed + STILL:
        return copysign(min(speed / abilities.top_speed, 1.0), left)
    return -copysign(NUDGE, vx) if fabs(vx) > STILL else 0


cdef void steer_to(const Abilities* abilities, Hero hero, Point target) noexcept:
    """Set the input that walks a floor or climbs a ladder towards a point on it."""
    cdef double down = target.y - position_of(hero).y, climb = 0
    cdef bint is_cramped
    if hero.progress.climbing and down:
        climb = min(max(down / abilities.climb_stride, -1.0), 1.0)
        if fabs(climb) < DEAD_ZONE:  # too near to reach, so back off; or with no room, go past
            is_cramped = hero.body.on_floor or hero.body.on_ceiling
            climb = copysign(0.7, climb) if is_cramped else -copysign(0.5, climb)
    cdef double move = move_to_stop_at(abilities, hero, target.x)
    hero.input = Input(move, climb, False, abilities.run, False)


cdef inline bint is_at_rest(Hero hero) noexcept:
    """It is still, and no press of jump is waiting to take effect."""
    return (
        fabs(hero.velocity.x) <= STILL and hero.velocity.y == 0 and not hero.progress.jump_was_held
        and hero.progress.since_press > hero.tuning.jump_buffer + BUFFER_ROUNDING
    )


cdef bint is_parked(Hero hero, Point target) noexcept:
    cdef Point at = position_of(hero)
    return at.x == target.x and is_at_rest(hero) and (
        at.y == target.y if hero.progress.climbing else hero.body.on_floor
    )


cdef Stage advance(Runner* runner, const Abilities* abilities, Hero hero) except RAISED:
    """Set the hero's input for its next step."""
    cdef Script* script = &runner.script
    cdef bint is_airborne = not (hero.body.on_floor or hero.progress.climbing)
    runner.air_steps = min(runner.air_steps + 1, FOR_EVER) if is_airborne else 0
    hero.input = Input(0, 0, False, abilities.run, False)
    if runner.clock == NOT_YET and approaches(runner, abilities, hero):
        return MOVING
    runner.clock = min(runner.clock + 1, FOR_EVER)
    if runner.clock == 1 and script.hold_steps == DROP and hero.progress.jumped:
        return FAILED  # there was nothing to drop through
    if runner.clock and not is_airborne and has_come_down(runner, abilities, hero):
        return settle(runner, abilities, hero)
    runner.is_down = False
    runner.has_flown |= is_airborne and runner.clock > 0
    press_jump(runner, hero, is_airborne)
    hero.input.move = move_to_stop_at(abilities, hero, aim_of(runner))
    runner.heading = (hero.input.move > 0) - (hero.input.move < 0)
    if runner.clock == 0 and script.hold_steps == DROP:
        hero.input.climb = 1
    elif runner.clock >= script.grab_step:
        hero.input.climb = script.climb
    return MOVING


cdef inline double aim_of(const Runner* runner) noexcept:
    if runner.clock < runner.script.turn_step:
        return runner.script.first_aim
    return runner.script.second_aim


cdef inline bint approaches(Runner* runner, const Abilities* abilities, Hero hero) noexcept:
    """Park, and then run up. False once it is time to take off."""
    cdef Script* script = &runner.script
    if script.park_steps > 0 and not is_parked(hero, script.start):
        script.park_steps -= 1
        steer_to(abilities, hero, script.start)
        return True
    script.park_steps = 0
    cdef double beyond = position_of(hero).x - script.takeoff
    if (
        (beyond * script.side >= 0 if script.side else fabs(beyond) < abilities.gap / 4)
        or runner.air_steps > script.late_steps or (runner.has_run and hero.body.on_wall)
    ):
        return False
    runner.has_run = True
    hero.input.move = move_to_stop_at(abilities, hero, script.takeoff + script.side * script.lead)
    return True


cdef inline bint has_come_down(
    const Runner* runner, const Abilities* abilities, Hero hero
) noexcept:
    """Whether a hero on a floor or a ladder has ended its move, and is not still starting it."""
    cdef const Script* script = &runner.script
    if runner.has_flown or runner.is_down or hero.progress.climbing != script.from_rung:
        return True
    if script.hold_steps:
        return runner.clock > 1
    return runner.clock > abilities.settle_steps or (
        not script.climb and fabs(position_of(hero).x - aim_of(runner)) < abilities.gap / 16
    )


cdef inline Stage settle(Runner* runner, const Abilities* abilities, Hero hero) except RAISED:
    """Brake on a floor, or move to the rungs of a ladder."""
    if not hero.progress.climbing:
        runner.rest_x = position_of(hero).x
    elif not runner.is_down:
        runner.rest_x = ladder_x(abilities, hero)
    runner.is_down = True
    if position_of(hero).x == runner.rest_x and is_at_rest(hero):
        return RESTED
    hero.input.move = move_to_stop_at(abilities, hero, runner.rest_x)
    return MOVING


cdef inline void press_jump(Runner* runner, Hero hero, bint is_airborne) noexcept:
    """A held button must come up for a step before it can jump again."""
    cdef Script* script = &runner.script
    cdef double vy = hero.velocity.y
    cdef int way
    if runner.clock == 0:
        hero.input.jump_held = script.hold_steps != 0
        return
    cdef bint off_wall = (
        script.wall_jumps > 0 and hero.body.on_wall and vy >= script.wall_jump_speed
    )
    if not (is_airborne and (off_wall or (script.air_jumps > 0 and vy >= script.air_jump_speed))):
        hero.input.jump_held = (
            hero.progress.jump_was_held and vy < 0 and runner.clock < script.hold_steps
        )
    elif not hero.progress.jump_was_held:
        hero.input.jump_held, script.hold_steps = True, FOR_EVER
        if off_wall:
            script.wall_jumps -= 1
            way = runner.heading * (1 if script.returns >> script.wall_jumps % 16 & 1 else -1)
            script.first_aim = script.second_aim = position_of(hero).x + way * script.wall_aim
        else:
            script.air_jumps -= 1


cdef Outcome play(TrialHero trial, Runner runner, const Extent* bounds, Watch watch) except *:
    """Play on from the trial's state until it rests, is hurt, is lost or takes too long.

    One that starts in a hazard is not counted as hurt until it has left that.
    """
    cdef const Abilities* abilities = &trial.abilities
    cdef Hero hero = trial.hero
    cdef Point at = position_of(hero)
    cdef Outcome outcome = Outcome(False, False, at, at, 0, 0, NOT_YET, 0, INFINITY, Extent(at, at))
    cdef int32_t allowed = abilities.patience + min(runner.script.park_steps, abilities.patience)
    cdef Extent limits = bounds[0]
    limits.low.y = min(limits.low.y, at.y) - 2 * abilities.height - abilities.tile
    cdef bint was_down, is_unhurt, is_escaping = trial.is_hurt(at)
    cdef Stage stage
    while outcome.steps < allowed or has_earned_time(abilities, &outcome, allowed):
        record_step(&outcome, hero, &watch)
        was_down, stage = runner.is_down, advance(&runner, abilities, hero)
        if runner.is_down and not was_down:
            outcome.touchdown, outcome.touchdown_speed = at, hero.velocity.x
            outcome.touchdown_step = outcome.steps
        if stage != MOVING:
            outcome.rests, outcome.end = stage == RESTED and not is_escaping, at
            outcome.on_rung = hero.progress.climbing
            break
        is_unhurt = trial.step()
        at = position_of(hero)
        outcome.steps += 1
        enclose(&outcome.covered, at)
        is_escaping &= not is_unhurt
        if not ((is_unhurt or is_escaping) and is_within(&limits, at)):
            break
    return outcome


cdef inline bint has_earned_time(
    const Abilities* abilities, const Outcome* outcome, int32_t allowed
) noexcept:
    """A long fall, or a climb up a shaft, may take longer than usual."""
    cdef double tiles = (outcome.covered.high.y - outcome.covered.low.y) / abilities.tile
    cdef double extra = tiles * SECONDS_FOR_TILE / abilities.dt
    return outcome.steps < min(allowed + extra, MOST_PATIENCE * allowed)


cdef inline int record_step(Outcome* outcome, Hero hero, const Watch* watch) except -1:
    cdef Point at = position_of(hero)
    cdef const Extent* target = watch.target
    cdef double across, down
    if watch.tape != NULL and outcome.steps < TAPE_STEPS:
        watch.tape[outcome.steps] = fingerprint(hero)
    if watch.path != NULL:
        append_point(watch.path, at)
    if target != NULL:
        across = max(target.low.x - at.x, at.x - target.high.x, 0.0)
        down = max(target.low.y - at.y, at.y - target.high.y, 0.0)
        outcome.miss = min(outcome.miss, across * across + down * down)
        if outcome.touch_step == NOT_YET and is_within(target, at):
            outcome.touch_step = outcome.steps
    return 0


cdef uint8_t fingerprint(Hero hero) noexcept:
    """A hash of its position and velocity. What one step's hash misses, the next will catch."""
    cdef Point[2] state = [position_of(hero), hero.velocity[0]]
    cdef uint64_t[4] words
    cdef uint64_t word, mixed = 0
    memcpy(words, state, sizeof(words))
    for word in words:
        mixed = (mixed ^ mixed >> 32 ^ word) * 0x9E3779B97F4A7C15ULL
    return mixed >> 56
