"""Tries the candidate moves from every spot, and keeps those that lead to another floor.

Neither class changes once it is made. After an edit, new `Trials` copy each result whose box is
far from it, failures included. They are then just what a fresh build would give.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport fabs

from fastmove._base.counting_sort cimport (
    EXTRA_STARTS, claim_slot, clear_counts, count_item, sum_counts
)
from fastmove._base.vector cimport free_vector, push, reserve
from fastmove.characters.navigation._candidates cimport (
    append_script, has_same_moves, list_moves, scripts_of
)
from fastmove.characters.navigation._scripts cimport Watch, prove
from fastmove.characters.navigation._survey cimport NO_SPOT
from fastmove.characters.navigation._trial_hero cimport enclose

import numpy as np

cdef double STARTING_SECONDS = 0.1  # added to a move's time, for the speed that it may lose


@cython.final
@cython.no_gc_clear
cdef class Trials:
    def __cinit__(self, Survey survey not None, int32_t effort, Trials earlier, Edits edits):
        self.survey, self.effort = survey, effort
        cdef Survey old = None if earlier is None else earlier.survey
        cdef int32_t[::1] renumbered = np.empty(1 if old is None else old.count + 1, np.int32)
        cdef int32_t[::1] was = np.full(survey.count + 1, NO_SPOT, np.int32)
        cdef int32_t number, same
        cdef const Spot* spot
        for number in range(len(renumbered) - 1):
            spot = &old.spots[number]
            same = renumbered[number] = survey.find(spot.column, spot.at.y, spot.on_rung, 0)
            if same != NO_SPOT and has_same_moves(spot, &survey.spots[same]):
                was[same] = number
        for number in range(survey.count):
            (<int32_t*>push(&self.starts, sizeof(int32_t)))[0] = self.trials.count
            if was[number] == NO_SPOT:
                self.try_spot(number, NULL, NULL, None)
            elif edits.collect(<Extent*>earlier.covered.items + was[number]):
                self.try_spot(number, trials_from(earlier, was[number]), &renumbered[0], edits)
            else:
                copy_spot(self, earlier, was[number], &renumbered[0])
            PyErr_CheckSignals()
        (<int32_t*>push(&self.starts, sizeof(int32_t)))[0] = self.trials.count

    def __dealloc__(self):
        free_vector(&self.trials)
        free_vector(&self.starts)
        free_vector(&self.covered)
        free_vector(&self.scripts)

    cdef int try_spot(
        self, int32_t number, const Trial* earlier, const int32_t* renumbered, Edits edits
    ) except -1:
        """Add a spot's trials. If it has earlier ones, play only those that met the edits found."""
        cdef Point at = self.survey.spots[number].at
        cdef Extent covered = Extent(at, at), box
        cdef Py_ssize_t move
        cdef Trial trial
        self.list_scripts(number)
        for move in range(self.scripts.count):
            if earlier != NULL:
                trial, box = renumber(earlier[move], renumbered), covered_by(&earlier[move], at)
            if earlier == NULL or edits.any_found_meets(&box):
                trial = self.try_move(&scripts_of(&self.scripts)[move])
                box = covered_by(&trial, at)
            (<Trial*>push(&self.trials, sizeof(Trial)))[0] = trial
            enclose(&covered, box.low)
            enclose(&covered, box.high)
        (<Extent*>push(&self.covered, sizeof(Extent)))[0] = covered
        return 0

    cdef int list_scripts(self, int32_t number) except -1:
        """Put a spot's candidates in `scripts`."""
        self.scripts.count = 0
        return list_moves(
            self.survey.abilities, &self.survey.spots[number], self.effort, &self.scripts
        )

    cdef Trial try_move(self, const Script* script) except *:
        cdef const Abilities* abilities = self.survey.abilities
        cdef Outcome outcome = prove(
            self.survey.probe, script, &self.survey.bounds, Watch(NULL, NULL, NULL)
        )
        cdef Point low = outcome.covered.low, high = outcome.covered.high, start = script.start
        cdef double seconds = STARTING_SECONDS + outcome.touchdown_step * abilities.dt + (
            fabs(outcome.end.x - outcome.touchdown.x) / abilities.top_speed
        )
        return Trial(
            low.x - start.x, low.y - start.y, high.x - start.x, high.y - start.y,
            self.end_of(&outcome), <int32_t>in_ticks(seconds),
        )

    cdef int32_t end_of(self, const Outcome* outcome) except SPOT_ERROR:
        return self.survey.locate(outcome.end, outcome.on_rung) if outcome.rests else NO_SPOT


cdef inline Trial renumber(Trial trial, const int32_t* renumbered) noexcept:
    if trial.end != NO_SPOT:
        trial.end = renumbered[trial.end]
    return trial


cdef int copy_spot(
    Trials trials, Trials earlier, int32_t number, const int32_t* renumbered
) except -1:
    cdef const Trial* first = trials_from(earlier, number)
    cdef Trial trial
    for trial in first[:trials_from(earlier, number + 1) - first]:
        (<Trial*>push(&trials.trials, sizeof(Trial)))[0] = renumber(trial, renumbered)
    (<Extent*>push(&trials.covered, sizeof(Extent)))[0] = (<Extent*>earlier.covered.items)[number]
    return 0


@cython.final
@cython.no_gc_clear
cdef class JumpGraph:
    def __cinit__(self, Trials trials not None, extras=()):
        """`extras` are more moves that are known to work, each as the dict of a Script."""
        self.trials, self.survey, self.abilities = trials, trials.survey, trials.survey.abilities
        cdef int32_t number
        cdef Script script
        cdef Trial trial
        for number in range(self.survey.count):
            self.add_edges(number)
        for script in extras:
            trial = trials.try_move(&script)
            if trial.end != NO_SPOT:
                append_script(&self.extras, script)
                number = self.survey.locate(script.start, script.from_rung)
                (<Edge*>push(&self.edges, sizeof(Edge)))[0] = Edge(
                    number, trial.end, trial.cost, <int32_t>-self.extras.count
                )
        self.sort_edges()

    def __dealloc__(self):
        free_vector(&self.extras)
        free_vector(&self.edges)
        free_vector(&self.arriving)
        free_vector(&self.starts)

    def table(self):
        """A row for each edge: its start, end, cost and move."""
        cdef bytes rows = (<char*>self.edges.items)[:self.edges.count * sizeof(Edge)]
        return np.frombuffer(rows, np.int32).reshape(-1, 4)

    def trace(self, Py_ssize_t number):
        """The feet at each step of an edge."""
        cdef Script script = self.script_of(&edges_of(self)[range(self.edges.count)[number]])
        cdef Vector path = Vector(NULL, 0, 0)
        try:
            prove(self.survey.probe, &script, &self.survey.bounds, Watch(NULL, NULL, &path))
            return feet_along(&path, self.survey.probe)
        finally:
            free_vector(&path)

    cdef int add_edges(self, int32_t number) except -1:
        """For each floor that a spot leads to, keep the best move for going on each way."""
        cdef const Spot* spots = self.survey.spots
        cdef const Trial* trials = trials_from(self.trials, number)
        cdef Py_ssize_t first = self.edges.count, kept = first, pair
        cdef int32_t move, end
        cdef Edge edge
        cdef Edge* best
        cdef int way
        for move in range(trials_from(self.trials, number + 1) - trials):
            end = trials[move].end
            if end == NO_SPOT or spots[end].floor == spots[number].floor:
                continue
            edge, pair = Edge(number, end, trials[move].cost, move), first
            while pair < self.edges.count and (
                spots[edges_of(self)[pair].end].floor != spots[end].floor
            ):
                pair += 2
            if pair == self.edges.count:
                for _ in range(2):
                    (<Edge*>push(&self.edges, sizeof(Edge)))[0] = edge
            for way in range(2):
                best = &edges_of(self)[pair + way]
                if edge.cost < best.cost + self.walking_cost(&spots[best.end], spots[end].at) * (
                    1 if (end > best.end) == way else -1
                ):
                    best[0] = edge
        for pair in range(first, self.edges.count):
            edge = edges_of(self)[pair]
            if kept == first or edge.move != edges_of(self)[kept - 1].move:
                edges_of(self)[kept] = edge
                kept += 1
        self.edges.count = kept
        return 0

    cdef int sort_edges(self) except -1:
        cdef int32_t number
        reserve(&self.starts, self.survey.count + EXTRA_STARTS, sizeof(int32_t))
        reserve(&self.arriving, self.edges.count, sizeof(int32_t))
        cdef int32_t* starts = <int32_t*>self.starts.items
        clear_counts(starts, self.survey.count)
        for number in range(self.edges.count):
            count_item(starts, edges_of(self)[number].end)
        sum_counts(starts, self.survey.count)
        for number in range(self.edges.count):
            (<int32_t*>self.arriving.items)[claim_slot(starts, edges_of(self)[number].end)] = number
        return 0

    cdef Script script_of(self, const Edge* edge) except *:
        if edge.move < 0:
            return scripts_of(&self.extras)[-1 - edge.move]
        self.trials.list_scripts(edge.start)
        return scripts_of(&self.trials.scripts)[edge.move]

    cdef int64_t walking_cost(self, const Spot* spot, Point target) noexcept:
        """To a point on the same floor or ladder."""
        if spot.on_rung:
            return in_ticks(
                fabs(target.y - spot.at.y) * self.abilities.dt / self.abilities.climb_stride
            )
        return in_ticks(fabs(target.x - spot.at.x) / self.abilities.top_speed)


cdef object feet_along(const Vector* path, TrialHero trial):
    """An (n, 2) array, from a vector of centres."""
    cdef bytes centers = (<char*>path.items)[:path.count * sizeof(Point)]
    return np.frombuffer(centers).reshape(-1, 2) + (0, trial.half.y)
