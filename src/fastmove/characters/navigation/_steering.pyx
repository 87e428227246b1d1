"""Chooses one hero's input for one step.

A hero walks towards its gate, always slowly enough to stop there. Near it, a trial hero takes on
its exact state and rehearses the proven move, sooner and faster. If none of those works it parks,
and the proven move then must. A move counts only if it ends at a lower cost than its gate, so a
hero cannot go round in circles.
"""

cimport cython
from libc.math cimport copysign, fabs
from libc.stdint cimport INT64_MAX
from libc.string cimport memcpy, memmove

from fastmove._base._points cimport distance_between
from fastmove._base.vector cimport free_vector
from fastmove.characters.navigation._candidates cimport (
    append_script, list_escapes, list_hops, list_moves, list_rescues, list_shortcuts, scripts_of
)
from fastmove.characters.navigation._fields cimport NO_MOVE, Field
from fastmove.characters.navigation._graph cimport in_ticks
from fastmove.characters.navigation._scripts cimport (
    FOR_EVER, NOT_YET, NUDGE, STILL, Script, Watch, advance, fingerprint, is_parked, play,
    runner_of, steer_to
)
from fastmove.characters.navigation._survey cimport NO_SPOT, Spot
from fastmove.characters.navigation._trial_hero cimport is_within, position_of


cdef enum:
    BLOCKED_STEPS = 3
    STAGGER = 4       # of so many heroes in a row, each waits longer, so that two who meet differ
    GIVING_UP = 3     # after so many failures it has stopped short, though it goes on trying
    MAX_FAILURES = 1000  # then the count goes round
    RETRIES = 8       # of its spot's other moves, in each plan after a failure

cdef double PARKING_SECONDS = 0.25  # a shortcut that loses more than this may be worse than parking
cdef int64_t NO_GAIN = INT64_MAX


@cython.final
@cython.no_gc_clear
cdef class Steering:
    def __cinit__(self, TrialHero trial not None):
        self.trial, self.abilities = trial, &trial.abilities

    def __dealloc__(self):
        free_vector(&self.scripts)

    cdef int steer(
        self, Pilot* pilot, Hero hero, Goal goal, int32_t number, bint is_edited
    ) except -1:
        """Set `hero.input`. The goal is None, or has been resolved on `fields`."""
        self.survey = self.fields.graph.survey
        if fabs(hero.velocity.x) > STILL:
            pilot.way_facing = 1 if hero.velocity.x > 0 else -1
        if goal is not None and goal.is_rect and is_within(&goal.target, position_of(hero)):
            pilot.has_touched = True
        pilot.arrived = pilot.stopped_short = False
        if pilot.steps_left <= 0 or not self.keeps_moving(pilot, hero, is_edited):
            pilot.steps_left = 0
            self.walk(pilot, hero, goal, number)
        if pilot.steps_left:
            advance(&pilot.runner, self.abilities, hero)
            pilot.steps_left, pilot.age = pilot.steps_left - 1, pilot.age + 1
        pilot.last_position = position_of(hero)
        return 0

    cdef bint keeps_moving(self, Pilot* pilot, Hero hero, bint is_edited) except -1:
        """If the hero has left its rehearsal, the rest of the move must still lead to its place."""
        if not is_edited and pilot.age < TAPE_STEPS and pilot.tape[pilot.age] == fingerprint(hero):
            return True
        cdef Outcome outcome = self.rehearse(hero, pilot.runner, None)
        if not outcome.rests or distance_between(outcome.end, pilot.landing) > self.abilities.tile:
            return False
        self.record(pilot, &outcome)
        return pilot.steps_left > 0

    cdef int walk(self, Pilot* pilot, Hero hero, Goal goal, int32_t number) except -1:
        """Head for the gate or the goal, and start a move if it is time for one."""
        cdef Point at = position_of(hero)
        cdef bint is_held_up = hero.body.on_floor or hero.progress.climbing
        cdef Situation now = Situation(NO_SPOT, Way(0, 0, 0), at, False, False, False)
        if goal is None or (pilot.has_touched and is_held_up):
            pilot.arrived = pilot.has_touched
            return stop_at(self.abilities, pilot, hero, at)
        cdef Boarding boarding = self.boarding_of(hero, goal)
        if boarding == BY_WALKING:
            pilot.arrived, pilot.failures = is_parked(hero, goal.point), 0
            return stop_at(self.abilities, pilot, hero, goal.point)
        now.is_boarding = boarding == BY_JUMPING
        if is_held_up or hero.velocity.y == 0:  # a new hero has not met its floor yet
            now.spot = self.survey.locate(at, hero.progress.climbing)
        if pilot.is_lost != (now.spot == NO_SPOT):
            pilot.is_lost, pilot.wait, pilot.failures = now.spot == NO_SPOT, 0, 0
        if not pilot.is_lost:
            now.way = goal.field.way_from(now.spot)[0]
            now.target = goal.target_from(&now.way)
            now.is_leaving = (
                now.way.move != NO_MOVE and is_held_up and self.is_near_gate(hero, now.target)
            )
            now.is_blocked = count_stall(pilot, hero, now.target) >= BLOCKED_STEPS * (
                1 + number % STAGGER
            )
        if not (pilot.is_lost or now.is_leaving or now.is_blocked or now.is_boarding):
            pilot.wait = pilot.failures = 0
        elif pilot.wait > 0:
            pilot.wait -= 1
        elif self.work > 0:
            self.plan(pilot, hero, goal, &now)
        stop_at(self.abilities, pilot, hero, now.target)
        pilot.stopped_short = pilot.failures >= GIVING_UP
        if pilot.is_lost and not is_held_up:  # keep its speed until a rescue is found
            hero.input.move = min(max(hero.velocity.x / self.abilities.top_speed, -1.0), 1.0)
        elif not pilot.is_lost and now.way.move == NO_MOVE and is_parked(hero, now.target):
            pilot.arrived = goal.field.reaches_from(now.spot)
            pilot.stopped_short = not (pilot.arrived or pilot.steps_left)
        return 0

    cdef Boarding boarding_of(self, Hero hero, Goal goal) except *:
        """The map has no floor for such a goal, so this looks at the world as it is."""
        cdef Point at = position_of(hero)
        cdef bint is_level = fabs(goal.point.y - at.y) <= self.abilities.gap
        if goal.is_rect or goal.field.floor != NO_SPOT or not hero.body.on_floor or (
            fabs(goal.point.x - at.x) > self.abilities.reach / 2
            or fabs(goal.point.y - at.y) > self.abilities.height
        ):
            return NO_BOARDING
        self.trial.imitate(hero)
        hero.store.active[hero.row] = False
        try:
            if is_level and self.trial.walk(at, goal.point.x):
                return BY_WALKING
            return BY_JUMPING if self.trial.drop(goal.point, self.abilities.gap) else NO_BOARDING
        finally:
            hero.store.active[hero.row] = True

    cdef inline bint is_near_gate(self, Hero hero, Point gate) noexcept:
        """Whether it may soon have to brake."""
        cdef double top_speed = self.abilities.top_speed, tile = self.abilities.tile
        if hero.progress.climbing:
            return fabs(gate.y - position_of(hero).y) < tile
        return fabs(gate.x - position_of(hero).x) < (
            tile + top_speed * top_speed / (2 * self.abilities.floor_skid)
        )

    cdef int plan(self, Pilot* pilot, Hero hero, Goal goal, const Situation* now) except -1:
        """Rehearse moves, the likeliest first, and start the best."""
        cdef const Abilities* abilities = self.abilities
        cdef Point at = position_of(hero)
        cdef int32_t first
        cdef double end_x
        cdef Script proven
        self.best_cost, self.scripts.count = NO_GAIN, 0
        if now.is_boarding:
            list_hops(abilities, at, goal.point.x, &self.scripts)
        if pilot.is_lost and hero.body.on_floor and not self.trial.is_safe_at(at):
            list_escapes(abilities, at, &self.scripts)
        if now.is_leaving:
            proven = goal.field.script_of(now.way.move, &end_x)
            list_shortcuts(abilities, &proven, at.x, end_x, &self.scripts)
        self.rehearse_all(pilot, hero, goal, now)
        if now.is_leaving and self.best_cost > now.way.cost + in_ticks(PARKING_SECONDS):
            if not proven.from_rung:
                append_script(&self.scripts, proven).park_steps = abilities.rise_steps // 3
                append_script(&self.scripts, proven).park_steps = abilities.rise_steps
            append_script(&self.scripts, proven).park_steps = abilities.patience
            self.rehearse_all(pilot, hero, goal, now)
        if self.best_cost == NO_GAIN and (pilot.is_lost or now.is_blocked or pilot.failures):
            list_rescues(abilities, at, hero.progress.climbing, &self.scripts)
            self.rehearse_all(pilot, hero, goal, now)
        if self.best_cost == NO_GAIN and pilot.failures and not pilot.is_lost:
            list_moves(abilities, &self.survey.spots[now.spot], 2 * RETRIES, &self.scripts)
            first = pilot.failures % (self.scripts.count // RETRIES) * RETRIES
            memmove(self.scripts.items, scripts_of(&self.scripts) + first, RETRIES * sizeof(Script))
            self.scripts.count = RETRIES
            self.rehearse_all(pilot, hero, goal, now)
        if self.best_cost == NO_GAIN:
            pilot.failures = GIVING_UP if pilot.failures >= MAX_FAILURES else pilot.failures + 1
            pilot.wait = min(pilot.failures, GIVING_UP) * (1 + abilities.rise_steps // 4)
        else:
            pilot.failures = pilot.stalled = 0
        return 0

    cdef int rehearse_all(self, Pilot* pilot, Hero hero, Goal goal, const Situation* now) except -1:
        """Use up `scripts`. Each that is the best so far becomes the pilot's move."""
        cdef const Script* script
        cdef Outcome outcome
        cdef int64_t cost
        cdef bint rolls_on
        for script in scripts_of(&self.scripts)[:self.scripts.count]:
            outcome = self.rehearse(hero, runner_of(script), goal)
            cost = self.cost_after(&outcome, goal, now, &rolls_on)
            if cost < self.best_cost:
                self.best_cost, pilot.runner, pilot.rolls_on = cost, runner_of(script), rolls_on
                pilot.landing = outcome.end
                self.record(pilot, &outcome)
        self.scripts.count = 0
        return 0

    cdef Outcome rehearse(self, Hero hero, Runner runner, Goal goal) except *:
        """A solid hero is made inactive meanwhile, or its trial would run into it."""
        cdef Watch watch = Watch(NULL, &self.tape[0], NULL)
        cdef Outcome outcome
        if goal is not None and goal.is_rect:
            watch.target = &goal.target
        self.trial.imitate(hero)
        hero.store.active[hero.row] = False
        try:
            outcome = play(self.trial, runner, &self.survey.bounds, watch)
        finally:
            hero.store.active[hero.row] = True
        self.work -= outcome.steps + 1
        return outcome

    cdef int64_t cost_after(
        self, const Outcome* outcome, Goal goal, const Situation* now, bint* rolls_on
    ) except -1:
        """The estimated cost of getting to the goal by a rehearsed move, or NO_GAIN."""
        cdef const Abilities* abilities = self.abilities
        cdef const Spot* spots = self.survey.spots
        cdef Field field = goal.field
        cdef int32_t end = self.fields.graph.trials.end_of(outcome), down = NO_SPOT
        cdef int64_t time = in_ticks(outcome.steps * abilities.dt)
        rolls_on[0] = False
        if outcome.rests and outcome.touch_step != NOT_YET:
            return in_ticks(outcome.touch_step * abilities.dt)
        if outcome.rests and now.is_boarding and (
            distance_between(outcome.end, goal.point) <= 2 * abilities.gap
        ):
            return time
        if end == NO_SPOT:
            return NO_GAIN
        if now.spot != NO_SPOT and spots[end].floor == spots[now.spot].floor:
            if not now.is_blocked or distance_between(outcome.end, now.target) >= (
                distance_between(spots[now.spot].at, now.target) - 2 * abilities.gap
            ):
                return NO_GAIN
            time += self.fields.graph.walking_cost(&spots[end], now.target)
            return time + field.ways[now.way.gate].cost
        if now.spot != NO_SPOT and field.ways[end].cost >= (
            now.way.cost if now.is_blocked else field.ways[now.way.gate].cost
        ):
            return NO_GAIN
        cdef const Way* way = field.way_from(end)
        if not outcome.on_rung:
            down = self.survey.locate(outcome.touchdown, False)
        cdef double speed = 0  # towards its next gate
        if down != NO_SPOT and spots[down].floor == spots[end].floor and (
            field.ways[down].gate == way.gate
        ):
            rolls_on[0], way = True, &field.ways[down]
            time = in_ticks(outcome.touchdown_step * abilities.dt)
            speed = copysign(1, goal.target_from(way).x - outcome.touchdown.x)
            speed *= outcome.touchdown_speed
        cdef double lacking = max(abilities.top_speed - speed, 0.0)
        return way.cost + time + in_ticks(
            lacking * lacking / (2 * abilities.acceleration * abilities.top_speed)
        )

    cdef void record(self, Pilot* pilot, const Outcome* outcome) noexcept:
        """Have a pilot follow the latest rehearsal."""
        pilot.age, pilot.steps_left = 0, outcome.touchdown_step if pilot.rolls_on else outcome.steps
        memcpy(pilot.tape, self.tape, min(pilot.steps_left, TAPE_STEPS))


cdef inline int32_t count_stall(Pilot* pilot, Hero hero, Point target) noexcept:
    cdef Point at = position_of(hero), last = pilot.last_position
    cdef bint is_stalled = (
        (hero.body.on_wall or hero.progress.climbing) and at.x == last.x and at.y == last.y
        and not is_parked(hero, target)
    )
    pilot.stalled = min(pilot.stalled + 1, FOR_EVER) if is_stalled else 0
    return pilot.stalled


cdef inline int stop_at(
    const Abilities* abilities, const Pilot* pilot, Hero hero, Point target
) noexcept:
    """Braking turns a hero round, so one that has stopped is turned back."""
    steer_to(abilities, hero, target)
    if hero.input.move == 0 and pilot.way_facing * hero.progress.facing < 0:
        hero.input.move = copysign(NUDGE, pilot.way_facing)
    return 0
