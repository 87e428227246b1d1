"""Answers whether a hero can reach a point or touch a rect, and plays its way there."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint8_t
from libc.string cimport memset

from fastmove._base._points cimport Point, append_point
from fastmove._base.vector cimport Vector, append_int, free_vector, pop_int
from fastmove.characters.navigation._fields cimport Fields, Goal
from fastmove.characters.navigation._graph cimport TICKS, JumpGraph, edges_of, feet_along
from fastmove.characters.navigation._scripts cimport (
    Outcome, Script, Watch, play, runner_of, script_from
)
from fastmove.characters.navigation._steering cimport Pilot, Steering
from fastmove.characters.navigation._survey cimport NO_SPOT, SPOT_ERROR, Spot
from fastmove.characters.navigation._touches cimport find_touches, target_of
from fastmove.characters.navigation._trial_hero cimport TrialHero, position_of
from fastmove.collision.scene._movers cimport Extent

import numpy as np

cdef double MOST_DELAY = 20  # a route is given up at this many times its estimate, and a move's


def can_reach(Fields fields not None, tuple start, tuple feet):
    cdef Goal goal = Goal(feet)
    cdef int32_t spot = come_to_rest(fields.graph, fields.graph.survey.probe, start, NULL)
    goal.resolve(fields)
    return spot != NO_SPOT and goal.field.reaches_from(spot)


def can_touch(JumpGraph graph not None, tuple start, list rects):
    cdef int32_t spot = come_to_rest(graph, graph.survey.probe, start, NULL)
    cdef Vector touches = Vector(NULL, 0, 0)
    cdef Extent target
    answers = np.zeros(len(rects), np.bool_)
    if spot == NO_SPOT:
        return answers
    cdef const uint8_t[::1] reached = spots_in_reach(graph, spot)
    try:
        for number, rect in enumerate(rects):
            target, touches.count = target_of(graph.trials, rect), 0
            find_touches(graph.trials, &target, &reached[0], &touches)
            answers[number] = touches.count > 0
    finally:
        free_vector(&touches)
    return answers


def play_route(
    Fields fields not None, TrialHero runner not None, TrialHero trial not None, tuple start,
    tuple feet
):
    """The feet at each step of a piloted hero, or None if it does not arrive."""
    cdef Goal goal = Goal(feet)
    cdef Steering steering = Steering(trial)
    cdef Vector path = Vector(NULL, 0, 0)
    cdef Pilot pilot
    cdef int32_t spot
    cdef double estimate
    goal.resolve(fields)
    memset(&pilot, 0, sizeof(Pilot))
    steering.fields, steering.work = fields, INT64_MAX
    try:
        spot = come_to_rest(fields.graph, runner, start, &path)
        if spot == NO_SPOT or not goal.field.reaches_from(spot):
            return None
        estimate = goal.field.ways[spot].cost / (TICKS * runner.abilities.dt)
        while path.count < MOST_DELAY * (estimate + runner.abilities.patience):
            steering.steer(&pilot, runner.hero, goal, 0, False)
            if pilot.arrived:
                return feet_along(&path, runner)
            if not runner.step():
                break
            append_point(&path, position_of(runner.hero))
            PyErr_CheckSignals()
        return None
    finally:
        free_vector(&path)


cdef int32_t come_to_rest(
    JumpGraph graph, TrialHero trial, tuple feet, Vector* path
) except SPOT_ERROR:
    """The spot where a hero that is put somewhere rests, if it does no more than hold a ladder."""
    cdef Point at = Point(feet[0], feet[1] - trial.half.y)
    cdef bint stands = trial.drop(at, 0)
    trial.put(at)
    cdef Script script = script_from(position_of(trial.hero), False)
    if trial.hero.body.on_ladder and trial.abilities.climb_stride and not stands:
        script.climb = -1
    cdef Watch watch = Watch(NULL, NULL, path)
    cdef Outcome outcome = play(trial, runner_of(&script), &graph.survey.bounds, watch)
    return graph.trials.end_of(&outcome)


cdef object spots_in_reach(JumpGraph graph, int32_t start):
    """A flag for each spot."""
    cdef const Spot* spots = graph.survey.spots
    cdef uint8_t[::1] reached = np.zeros(graph.survey.count, np.uint8)
    cdef int32_t[::1] last_edges = np.full(graph.survey.count, -1, np.int32)  # by floor
    cdef int32_t[::1] earlier_edges = np.empty(graph.edges.count, np.int32)   # from the same one
    cdef Vector floors = Vector(NULL, 0, 0)
    cdef int32_t number, floor
    for number in range(graph.edges.count):
        floor = spots[edges_of(graph)[number].start].floor
        earlier_edges[number], last_edges[floor] = last_edges[floor], number
    try:
        reached[spots[start].floor] = True
        append_int(&floors, spots[start].floor)
        while floors.count:
            number = last_edges[<int64_t>pop_int(&floors)]
            while number >= 0:
                floor, number = spots[edges_of(graph)[number].end].floor, earlier_edges[number]
                if not reached[floor]:
                    reached[floor] = True
                    append_int(&floors, floor)
    finally:
        free_vector(&floors)
    for number in range(graph.survey.count):
        reached[number] = reached[spots[number].floor]
    return reached
