"""Searches for one tight move, by changing the moves that came nearest to it."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint64_t

from fastmove._base._points cimport Point, distance_between
from fastmove.characters.navigation._candidates cimport draw, random_move, seed_of
from fastmove.characters.navigation._graph cimport Trials
from fastmove.characters.navigation._scripts cimport FAR, FOR_EVER, Outcome, Script, Watch, prove
from fastmove.characters.navigation._survey cimport BACK, FORTH, NO_SPOT, Spot, Survey
from fastmove.characters.navigation._trial_hero cimport (
    Abilities, column_at, enclose, is_within, widened
)
from fastmove.collision.scene._movers cimport Extent


cdef enum:
    FIRST_TRIES = 96     # of random moves
    MUTATIONS = 288
    KEPT = 6             # of the nearest misses
    LANDING_SPOTS = 64   # a move succeeds if it rests within so many of the target, on its floor
    SETTINGS = 10        # that `mutate` can change


cdef struct Miss:
    Script script
    int32_t spot
    double distance  # squared


def near_ends(Trials trials not None, const int32_t[::1] components not None):
    """Pairs of spots: a floor's end, and the nearest spot of another component that came near it.

    There is one pair for each such end and floor. `components` has a number for each spot.
    """
    cdef Survey survey = trials.survey
    cdef const Spot* spots = survey.spots
    cdef double tile = survey.abilities.tile
    cdef int32_t start, end
    cdef Extent near
    cdef dict nearest = {}
    for start in range(survey.count):
        near = widened((<Extent*>trials.covered.items)[start], tile, tile)
        for end in range(
            survey.first_in(column_at(survey.abilities, near.low.x)),
            survey.first_in(column_at(survey.abilities, near.high.x) + 1),
        ):
            if components[end] != components[start] and is_within(&near, spots[end].at) and (
                min(spots[end].room[<int>BACK], spots[end].room[<int>FORTH]) == 0
            ):
                key = spots[start].floor, end
                pair = distance_between(spots[start].at, spots[end].at), start, end
                nearest[key] = min(nearest.get(key, pair), pair)
        PyErr_CheckSignals()
    return [pair[1:] for pair in sorted(nearest.values())]


def search(Trials trials not None, int32_t start, int32_t end):
    """A Script from near one spot to near another, or None; and the Extent that it depended on."""
    cdef Survey survey = trials.survey
    cdef const Abilities* abilities = survey.abilities
    cdef const Spot* spots = survey.spots
    cdef Point goal = spots[range(survey.count)[end]].at
    cdef Extent target = Extent(Point(goal.x, goal.y - abilities.gap), goal), covered = target
    cdef uint64_t seed = seed_of(abilities, &spots[range(survey.count)[start]])
    cdef double radius = abilities.run_up + abilities.reach / 2
    cdef int32_t spread = <int32_t>min(radius / abilities.gap, 1e4)
    cdef int32_t first = walk_along(spots, end, -LANDING_SPOTS, &covered), number, landed
    cdef int32_t last = walk_along(spots, end, LANDING_SPOTS, &covered)
    cdef Miss[KEPT] kept
    cdef Miss tried
    cdef Outcome outcome
    for number in range(KEPT):
        kept[number].distance = INFINITY
    for number in range(FIRST_TRIES + MUTATIONS):
        if number < FIRST_TRIES:
            tried.spot = walk_along(spots, start, <int32_t>(spread * jitter(&seed)), &covered)
            tried.script = random_move(abilities, &spots[tried.spot], 2 * (number & 1) - 1, &seed)
            if number & 2:
                tried.script.second_aim = goal.x
                tried.script.turn_step = <int32_t>(draw(&seed) * 1.5 * abilities.rise_steps)
        else:
            tried = kept[<int>(KEPT * draw(&seed) * draw(&seed))]
            if tried.distance == INFINITY:  # misses that tie share a place, so some may be empty
                tried = kept[0]
            mutate(survey, &tried, goal.x, &seed, &covered)
            while draw(&seed) < 0.5:
                mutate(survey, &tried, goal.x, &seed, &covered)
        outcome = prove(survey.probe, &tried.script, &survey.bounds, Watch(&target, NULL, NULL))
        enclose(&covered, outcome.covered.low)
        enclose(&covered, outcome.covered.high)
        landed = trials.end_of(&outcome)
        if first <= landed <= last and spots[landed].floor == spots[end].floor:
            return tried.script, covered
        tried.distance = outcome.miss
        keep(kept, tried)
    return None, covered


cdef inline double jitter(uint64_t* seed) noexcept:
    """From -1 to 1, and mostly small."""
    cdef double size = draw(seed)
    return size * (2 * draw(seed) - 1)


cdef int32_t walk_along(const Spot* spots, int32_t spot, int32_t count, Extent* covered) noexcept:
    """Go up to so many spots along a floor, backwards if that is negative."""
    for _ in range(abs(count)):
        enclose(covered, spots[spot].at)
        if spots[spot].next[<int>(count > 0)] == NO_SPOT:
            break
        spot = spots[spot].next[<int>(count > 0)]
    enclose(covered, spots[spot].at)
    return spot


cdef void keep(Miss* kept, Miss tried) noexcept:
    """They stay in order. One that ties replaces its equal, so that the search drifts on."""
    cdef int place
    for place in range(KEPT):
        if tried.distance == kept[place].distance:
            kept[place] = tried
            return
        if tried.distance < kept[place].distance:
            kept[place], tried = tried, kept[place]


cdef void mutate(Survey survey, Miss* miss, double aim, uint64_t* seed, Extent* covered) noexcept:
    """Change one setting a little, or take it from a new random move."""
    cdef const Abilities* abilities = survey.abilities
    cdef Script* script = &miss.script
    cdef int side = script.side or (1 if aim > script.start.x else -1)
    cdef Script other = random_move(abilities, &survey.spots[miss.spot], side, seed)
    cdef int setting = <int>(SETTINGS * draw(seed))
    cdef bint is_small = draw(seed) < 0.6
    cdef double change = jitter(seed), shift = change * abilities.tile
    cdef int32_t steps = <int32_t>(change * abilities.rise_steps / 3) or (1 if change > 0 else -1)
    if setting == 0:
        miss.spot = walk_along(survey.spots, miss.spot, <int32_t>(8 * change) or 1, covered)
        script.start = survey.spots[miss.spot].at
    elif setting == 1:
        script.takeoff = script.takeoff + shift if is_small else other.takeoff
        script.side, script.lead = 1 if script.takeoff > script.start.x else -1, other.lead or FAR
    elif setting == 2:
        script.late_steps = <int32_t>(draw(seed) * (abilities.coyote_steps + 1))
    elif setting == 3:
        script.hold_steps = near_count(script.hold_steps, steps, other.hold_steps, is_small)
    elif setting == 4:
        script.first_aim = script.first_aim + shift if is_small else other.first_aim
    elif setting == 5:
        script.second_aim = aim + shift if is_small else other.second_aim
    elif setting == 6:
        script.turn_step = near_count(script.turn_step, steps, other.turn_step, is_small)
    elif setting == 7:
        script.air_jumps = other.air_jumps
        script.air_jump_speed = (
            script.air_jump_speed + change * abilities.fall_speed if is_small
            else other.air_jump_speed
        )
    elif setting == 8:
        script.climb, script.grab_step = other.climb, other.grab_step
    else:
        script.wall_jumps, script.wall_jump_speed = other.wall_jumps, other.wall_jump_speed
        script.wall_aim, script.returns = other.wall_aim, other.returns


cdef inline int32_t near_count(
    int32_t count, int32_t change, int32_t other, bint is_small
) noexcept:
    return max(count + change, 1) if is_small and 0 < count < FOR_EVER else other
