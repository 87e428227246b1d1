"""Which moves to try. Each list follows from its arguments alone, so none need be stored."""

from libc.math cimport ceil, copysign, fabs, floor
from libc.stdint cimport int64_t

from fastmove.characters.navigation._scripts cimport DROP, FAR, FOR_EVER, script_from
from fastmove.characters.navigation._survey cimport BACK, FORTH


cdef enum:
    END_EFFORT = 4        # times as many random moves are tried near the end of a floor
    MANY_WALL_JUMPS = 12
    MOST_WALL_JUMPS = 48
    ALL_RETURNS = 0xFFFF
    ESCAPE_LENGTHS = 7

cdef double[11] RESCUE_AIMS = [0, -0.12, 0.12, -0.25, 0.25, -0.4, 0.4, -0.6, 0.6, -4, 4]  # reaches


cdef int list_moves(
    const Abilities* abilities, const Spot* spot, int32_t effort, Vector* scripts
) except -1:
    """Add the extreme moves from a spot, and a scatter of others."""
    cdef int32_t room = min(spot.room[<int>BACK], spot.room[<int>FORTH]), number
    cdef uint64_t seed = seed_of(abilities, spot)
    cdef int side
    for side in range(-1, 2, 2):
        if spot.on_rung:
            list_ladder_exits(abilities, spot, side, scripts)
        else:
            list_leaps(abilities, spot, side, scripts)
            list_steps_off(abilities, spot, side, scripts)
        if spot.by_ladder:
            new_move(scripts, spot).climb = side
    if not spot.on_rung and (room == 0 or spot.column & 1):
        new_move(scripts, spot).hold_steps = DROP
    if not spot.on_rung and (room == 0 or spot.column & 3 == 2):
        new_jump(abilities, scripts, spot)
    for number in range(effort * END_EFFORT if room <= 1 else effort):
        append_script(scripts, random_move(abilities, spot, 2 * (number & 1) - 1, &seed))
    return 0


cdef bint has_same_moves(const Spot* first, const Spot* second) noexcept:
    """Whether two spots in one place get the same list."""
    return first.by_ladder == second.by_ladder and (
        first.room[0] == second.room[0] and first.room[1] == second.room[1]
    )


cdef uint64_t seed_of(const Abilities* abilities, const Spot* spot) noexcept:
    cdef int64_t row = <int64_t>floor((spot.at.y - abilities.origin.y) / abilities.gap)
    cdef uint64_t seed = <uint64_t>spot.column * 0x100000001B3ULL + <uint64_t>row
    return <uint64_t>(draw(&seed) * (1ULL << 53))


cdef inline Script* new_move(Vector* scripts, const Spot* spot) except NULL:
    return append_script(scripts, script_from(spot.at, spot.on_rung))


cdef Script* new_jump(const Abilities* abilities, Vector* scripts, const Spot* spot) except NULL:
    """The highest: each air jump is made at a peak."""
    cdef Script* script = new_move(scripts, spot)
    script.hold_steps, script.air_jumps = FOR_EVER, abilities.air_jumps
    return script


cdef int list_leaps(
    const Abilities* abilities, const Spot* spot, int side, Vector* scripts
) except -1:
    """The longest moves off one end of a floor, if this spot starts the run-up for them."""
    cdef double ahead = spot.room[<int>(side > 0)] * abilities.gap
    cdef bint has_room_behind = spot.room[<int>(side < 0)] > 0
    cdef Script* script
    cdef int timing, takeoff
    if ahead >= abilities.run_up + abilities.gap or (ahead < abilities.run_up and has_room_behind):
        return 0
    for timing in range(3 if abilities.air_jumps else 1):
        for takeoff in range(4):  # on the last spot; just off the ledge; as late as can be; no jump
            script = new_jump(abilities, scripts, spot)
            script.side, script.lead, script.climb, script.grab_step = side, FAR, -1, 2
            script.takeoff += side * (ahead if takeoff == 0 else FAR)
            script.late_steps = abilities.coyote_steps if takeoff == 2 else 0
            script.hold_steps = 0 if takeoff == 3 else FOR_EVER
            script.first_aim = side * FAR
            script.air_jump_speed = abilities.fall_speed * (0.6 if timing == 1 else timing // 2)
    return 0


cdef int list_steps_off(
    const Abilities* abilities, const Spot* spot, int side, Vector* scripts
) except -1:
    """The shortest moves off one end of a floor, if this spot is that end."""
    cdef Script* script
    cdef int number
    if spot.room[<int>(side > 0)]:
        return 0
    for number in range(4):  # one gap out; two; and then back under the floor, at once or later
        script = new_move(scripts, spot)
        script.takeoff += side * abilities.gap * (2 if number == 1 else 1)
        script.side, script.first_aim, script.second_aim = side, script.takeoff, -side * FAR
        if number >= 2:
            script.turn_step = 2 if number == 2 else 2 + abilities.rise_steps // 3
    script = new_move(scripts, spot)  # into a slot of the body's width, which a walker would skip
    script.hold_steps, script.first_aim = FOR_EVER, spot.at.x + side * abilities.gap
    return 0


cdef int list_ladder_exits(
    const Abilities* abilities, const Spot* spot, int side, Vector* scripts
) except -1:
    new_move(scripts, spot).first_aim += side * abilities.tile
    if not spot.room[<int>(side > 0)]:
        new_move(scripts, spot).climb = side
    return 0


cdef Script random_move(
    const Abilities* abilities, const Spot* spot, int side, uint64_t* seed
) noexcept:
    """Each setting is often one of its extremes, and otherwise anything between."""
    cdef Script script = script_from(spot.at, spot.on_rung)
    cdef double choice = draw(seed), amount = draw(seed), run_up = 0
    if choice >= 0.35 and not spot.on_rung:
        run_up = abilities.run_up * (amount if choice < 0.75 else 1)
        script.side, script.takeoff = side, spot.at.x + side * run_up
        script.lead = run_up * abilities.acceleration / abilities.floor_skid + abilities.gap
    elif choice >= 0.6:  # it leans out from its ladder, which may clear a ceiling
        script.side, script.takeoff = side, spot.at.x + side * amount * abilities.tile
        script.lead = FAR
    script.late_steps = abilities.coyote_steps if draw(seed) < 0.5 else 0

    choice, amount = draw(seed), draw(seed)
    script.hold_steps = DROP if choice < 0.1 else FOR_EVER
    if 0.1 <= choice < 0.25 and spot.room[<int>(side > 0)] * abilities.gap < run_up + abilities.gap:
        script.hold_steps = 0
    elif 0.25 <= choice < 0.55:
        script.hold_steps = <int32_t>ceil(0.7 * amount * abilities.rise_steps)

    choice, amount = draw(seed), draw(seed)
    cdef double distance = FAR if choice < 0.35 else amount * amount * abilities.reach
    script.first_aim = script.takeoff + side * distance
    choice, amount = draw(seed), draw(seed)
    if choice < 0.5:
        script.turn_step = <int32_t>(amount * abilities.rise_steps * (1 + abilities.air_jumps))
    choice, amount = draw(seed), draw(seed) - 0.5
    script.second_aim = script.takeoff + (
        copysign(FAR, amount) if choice < 0.5 else amount * abilities.reach
    )

    choice, amount = draw(seed), draw(seed)
    script.air_jumps = abilities.air_jumps if choice < 0.75 else 0
    script.air_jump_speed = 0 if choice < 0.3 else 1.3 * amount * abilities.fall_speed
    choice, amount = draw(seed), draw(seed)
    script.climb = -1 if choice < 0.5 else 0
    script.grab_step = 2 + <int32_t>(amount * abilities.rise_steps)
    if abilities.has_wall_jump:
        choose_wall_jumps(&script, seed)
    return script


cdef inline void choose_wall_jumps(Script* script, uint64_t* seed) noexcept:
    cdef double choice = draw(seed)
    script.wall_jumps = (
        0 if choice < 0.2 else 1 if choice < 0.4 else 2 if choice < 0.55
        else MANY_WALL_JUMPS if choice < 0.95 else MOST_WALL_JUMPS
    )
    script.wall_jump_speed = -FAR if draw(seed) < 0.5 else 0
    script.wall_aim = FAR if draw(seed) < 0.7 else min(fabs(script.first_aim - script.start.x), FAR)
    choice = draw(seed)
    script.returns = 0 if choice < 0.5 else ALL_RETURNS
    if choice >= 0.65:
        script.returns = <int32_t>(draw(seed) * ALL_RETURNS)


cdef int list_shortcuts(
    const Abilities* abilities, const Script* proven, double x, double end_x, Vector* scripts
) except -1:
    """Add ways to make a move from an x near its start without parking first."""
    cdef Script* script
    cdef int number
    if proven.from_rung:
        return 0
    for number in range(5):  # as it is; at full speed; at once. The last two, also straight there
        script = append_script(scripts, proven[0])
        if number in (1, 2):
            script.lead, script.side = FAR, proven.side or (1 if proven.takeoff > x else -1)
        elif number > 2:
            script.takeoff, script.side = x, 0
        if number in (2, 4):
            script.first_aim, script.turn_step = end_x, FOR_EVER
    return 0


cdef int list_rescues(
    const Abilities* abilities, Point at, bint on_rung, Vector* scripts
) except -1:
    """Add ways to steer and jump at once, for a hero that is off its map or blocked."""
    cdef Script script = script_from(at, on_rung)
    cdef Script* jump
    cdef double aim
    append_script(scripts, script).climb = -1
    for aim in RESCUE_AIMS:
        script.first_aim = at.x + aim * abilities.reach
        append_script(scripts, script)
        jump = append_script(scripts, script)
        jump.hold_steps, jump.air_jumps = FOR_EVER, abilities.air_jumps
        jump.wall_jumps, jump.wall_aim = abilities.has_wall_jump * MANY_WALL_JUMPS, FAR
        jump.climb, jump.grab_step = -1, 1
    return 0


cdef int list_escapes(const Abilities* abilities, Point at, Vector* scripts) except -1:
    """Add runs of growing length each way, for a hero that stands in a hazard."""
    cdef Script* script
    cdef int doublings, side
    for doublings in range(ESCAPE_LENGTHS):
        for side in range(-1, 2, 2):
            script = append_script(scripts, script_from(at, False))
            script.side, script.lead = side, abilities.gap
            script.takeoff = script.first_aim = at.x + side * abilities.gap * (2 << doublings)
    return 0


cdef int list_hops(const Abilities* abilities, Point at, double x, Vector* scripts) except -1:
    """Add jumps that land at an x: straight there, or rising clear of an edge first."""
    cdef Script* script
    cdef int number
    for number in range(3):
        script = append_script(scripts, script_from(at, False))
        script.hold_steps, script.air_jumps = FOR_EVER, abilities.air_jumps
        script.second_aim, script.turn_step = x, number * abilities.rise_steps // 2
        if number == 2:
            script.first_aim = at.x + copysign(abilities.tile, at.x - x)
    return 0
