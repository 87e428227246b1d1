"""Finds moves that touch a rect, such as a coin in mid-air, and end unhurt."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t

from fastmove._base._points cimport Point, distance_between
from fastmove._base.open_list cimport INDEX_MASK, heap_pop, heap_push
from fastmove._base.vector cimport free_vector, push
from fastmove.characters.navigation._candidates cimport scripts_of
from fastmove.characters.navigation._graph cimport Trial, covered_by, trials_from
from fastmove.characters.navigation._scripts cimport (
    FOR_EVER, NOT_YET, Outcome, Watch, prove, script_from
)
from fastmove.characters.navigation._survey cimport NO_SPOT, Spot, Survey
from fastmove.characters.navigation._trial_hero cimport is_within, middle_of, widened
from fastmove.collision.scene._movers cimport extents_meet

import numpy as np


cdef Extent target_of(Trials trials, rect) except *:
    """The centres from which a hero overlaps a rect."""
    cdef double x, y, width, height
    cdef Point half = trials.survey.probe.half
    x, y, width, height = rect
    return widened(Extent(Point(x, y), Point(x + width, y + height)), half.x, half.y)


cdef int find_touches(
    Trials trials, const Extent* target, const uint8_t* allowed, Vector* touches
) except -1:
    """Add the nearest way from each floor; or, given a flag for each spot, just one from those."""
    cdef Survey survey = trials.survey
    cdef double tile = survey.abilities.tile
    cdef Extent near = widened(target[0], tile, tile)
    cdef uint8_t[::1] has_touch = np.zeros(survey.count, np.uint8)  # by floor
    cdef Vector heap = Vector(NULL, 0, 0)
    cdef const Spot* spot
    cdef int32_t number
    cdef double distance
    cdef Touch touch
    try:
        for number in range(survey.count):
            if (allowed == NULL or allowed[number]) and extents_meet(
                <Extent*>trials.covered.items + number, &near
            ):
                spot = &survey.spots[number]
                distance = 1 + distance_between(spot.at, middle_of(target)) / survey.abilities.gap
                if is_within(target, spot.at):
                    distance = 0
                heap_push(&heap, <int64_t>min(distance, 1e9), number)
        while heap.count and not (allowed != NULL and touches.count):
            touch.spot = heap_pop(&heap) & INDEX_MASK
            spot = &survey.spots[touch.spot]
            touch.script, touch.steps = script_from(spot.at, spot.on_rung), 0
            if is_within(target, spot.at) or (
                not has_touch[spot.floor] and try_from_spot(trials, target, &touch)
            ):
                (<Touch*>push(touches, sizeof(Touch)))[0], has_touch[spot.floor] = touch, True
            PyErr_CheckSignals()
    finally:
        free_vector(&heap)
    return 0


cdef bint try_from_spot(Trials trials, const Extent* target, Touch* touch) except -1:
    """Try a plain jump at it, and then the spot's moves that came near, as they are and aimed."""
    cdef double tile = trials.survey.abilities.tile, aim = middle_of(target).x
    cdef Extent near = widened(target[0], tile, tile), covered
    cdef const Trial* earlier = trials_from(trials, touch.spot)
    cdef Py_ssize_t move
    cdef int variant
    touch.script.hold_steps, touch.script.first_aim = FOR_EVER, aim
    touch.script.air_jumps = trials.survey.abilities.air_jumps
    if touches_and_lives(trials, target, touch):
        return True
    trials.list_scripts(touch.spot)
    for move in range(trials.scripts.count):
        covered = covered_by(&earlier[move], touch.script.start)
        if not extents_meet(&covered, &near):
            continue
        for variant in range(0 if earlier[move].end != NO_SPOT else 1, 3):
            touch.script = scripts_of(&trials.scripts)[move]
            if variant == 1:
                touch.script.first_aim = aim
            elif variant == 2:
                touch.script.second_aim = aim
            if (variant < 2 or touch.script.turn_step != FOR_EVER) and (
                touches_and_lives(trials, target, touch)
            ):
                return True
    return False


cdef inline bint touches_and_lives(Trials trials, const Extent* target, Touch* touch) except -1:
    cdef Survey survey = trials.survey
    cdef Outcome outcome = prove(
        survey.probe, &touch.script, &survey.bounds, Watch(target, NULL, NULL)
    )
    touch.steps = outcome.touch_step
    return touch.steps != NOT_YET and trials.end_of(&outcome) != NO_SPOT
