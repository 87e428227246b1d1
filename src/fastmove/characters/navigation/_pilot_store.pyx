"""The pilots of some heroes: their rows and goals, and the budget of work that they share."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from fastmove._base.arrays cimport address
from fastmove.characters._hero cimport Hero
from fastmove.characters._hero_store cimport HeroStore
from fastmove.characters.navigation._fields cimport Fields, Goal
from fastmove.characters.navigation._scripts cimport FAR, FOR_EVER, TAPE_STEPS
from fastmove.characters.navigation._steering cimport Pilot, Steering
from fastmove.characters.navigation._trial_hero cimport TrialHero
from fastmove.collision.motion._body_store cimport is_active, step_height_of
from fastmove.collision.scene._fixed_point cimport half_of, to_units

import numpy as np

from fastmove._base import checks, state


cdef enum:  # the trial steps that one call may spend on new moves, which the last may overrun
    BASE_WORK = 1500
    WORK_FOR_HERO = 16

_SCRIPT_NUMBERS = "takeoff lead first_aim second_aim air_jump_speed wall_jump_speed wall_aim"
_SCRIPT_COUNTS = (
    "from_rung park_steps side late_steps hold_steps turn_step climb grab_step air_jumps "
    "wall_jumps returns"
)
_RUNNER_COUNTS = "clock air_steps heading has_run has_flown is_down"
_PILOT_COUNTS = (
    "steps_left age rolls_on wait failures stalled way_facing is_lost has_touched arrived "
    "stopped_short"
)
cdef object PILOT = np.dtype(
    [
        ("start", "f8", 2),
        *[(name, "f8") for name in _SCRIPT_NUMBERS.split()],
        *[(name, "i4") for name in _SCRIPT_COUNTS.split()],
        ("rest_x", "f8"),
        *[(name, "i4") for name in _RUNNER_COUNTS.split()],
        ("landing", "f8", 2),
        ("last_position", "f8", 2),
        *[(name, "i4") for name in _PILOT_COUNTS.split()],
        ("tape", "u1", <int>TAPE_STEPS),
    ],
    align=True,
)
assert PILOT.itemsize == sizeof(Pilot)
# Of saved fields, by name or else by kind of number.
_RANGES = {"f": (-4 * FAR, 4 * FAR), "i": (-1, FOR_EVER), "u": (0, 255)}
_RANGES |= dict.fromkeys(("side", "climb", "heading", "way_facing"), (-1, 1))
_RANGES |= dict.fromkeys(("age", "failures", "steps_left"), (0, 1 << 24))


@cython.final
@cython.no_gc_clear
cdef class PilotStore:
    cdef readonly HeroStore heroes
    cdef Py_ssize_t first  # the number of its first hero in that store
    cdef readonly Py_ssize_t count
    cdef readonly object pilot_array
    cdef Pilot* pilots
    cdef list goals        # a Goal or None each
    cdef Py_ssize_t turn   # the row that may plan first in the next step
    cdef Steering steering
    cdef bint has_steered
    cdef object tuning     # one that is known to equal the trial's

    def __cinit__(
        self, HeroStore heroes not None, Py_ssize_t first, Py_ssize_t count,
        TrialHero trial not None,
    ):
        self.heroes, self.first, self.count = heroes, first, count
        self.pilot_array = np.zeros(count, dtype=PILOT)
        self.pilots = <Pilot*>address(self.pilot_array.view(np.uint8))
        self.goals, self.steering = [None] * count, Steering(trial)

    def check_heroes(self):
        """Raise if a hero is not of the kind that the map was made for."""
        cdef Py_ssize_t row
        for row in range(self.count):
            if self.heroes.is_live(self.first + row):
                self.check_hero(row)

    cdef inline int check_hero(self, Py_ssize_t row) except -1:
        cdef Hero hero = self.heroes.live_hero(self.first + row), model = self.steering.trial.hero
        cdef double width = hero.progress.standing_size.x, height = hero.progress.standing_size.y
        cdef int64_t step = step_height_of(model.store, 0)
        cdef double slope = hero.store.options[hero.row].max_slope
        if half_of(width) != model.body.half.x or half_of(height) != model.body.half.y:
            size = model.progress.standing_size
            self.refuse(row, "size", (width, height), (size.x, size.y))
        if hero.body.mask != model.body.mask:
            self.refuse(row, "collision_mask", hero.body.mask, model.body.mask)
        if step_height_of(hero.store, hero.row) != step and not hero.progress.crouching:
            self.refuse(
                row, "step_height", to_units(step_height_of(hero.store, hero.row)), to_units(step)
            )
        if slope != model.store.options[0].max_slope:
            self.refuse(row, "max_slope", slope, model.store.options[0].max_slope)
        if hero.body.floating:
            self.refuse(row, "body.floating", True, False)
        tuning = self.heroes.source_tuning(self.first + row)
        if tuning is not self.tuning:
            wanted = self.steering.trial.heroes.source_tuning(0)._checked_fields()
            for name, value in tuning._checked_fields().items():
                if value != wanted[name] and name != "animation_speed":
                    self.refuse(row, f"tuning.{name}", value, wanted[name])
            self.tuning = tuning
        return 0

    cdef int check_dt(self) except -1:
        """Only an update that followed these pilots' inputs counts."""
        cdef double dt = self.heroes.last_dt, wanted = self.steering.abilities.dt
        if self.has_steered and dt and dt != wanted:
            self.has_steered = False
            raise ValueError(f"the last update had a dt of {dt}, and the JumpMap is for {wanted}")
        self.has_steered, self.heroes.last_dt = True, 0
        return 0

    cdef int refuse(self, Py_ssize_t row, str name, value, wanted) except -1:
        whose = "the hero" if self.count == 1 else f"the hero in row {row}"
        raise ValueError(f"{whose} has a {name} of {value}, and its JumpMap is for {wanted}")

    def send(self, const int64_t[:] rows, list places):
        """A place is a point, a rect or None. There is one for all, or one each."""
        cdef Py_ssize_t number, row
        cdef Goal old, goal = None
        for number in range(len(rows)):
            if number < len(places):
                goal = None if places[number] is None else Goal(places[number])
            row = rows[number]
            old = self.goals[row]
            if goal is None or old is None or old.place != goal.place:
                self.goals[row] = goal
                self.pilots[row].has_touched = False
                self.pilots[row].arrived = self.pilots[row].stopped_short = False

    def steer(self, Fields fields not None, bint is_edited):
        """The arrays of `move`, `jump_held` and `climb`."""
        moves, climbs = np.zeros(self.count), np.zeros(self.count)
        jumps = np.zeros(self.count, np.bool_)
        cdef Py_ssize_t place, row, first_turn = self.turn
        cdef Goal goal
        cdef Hero hero
        for goal in self.goals:  # this may be interrupted, so it comes before any change
            if goal is not None:
                goal.resolve(fields)
        self.check_heroes()
        self.check_dt()
        for row in range(self.count):
            if self.active_hero(row) is not None:
                self.heroes.check_velocity(self.first + row)
        cdef double* move = <double*>address(moves)
        cdef double* climb = <double*>address(climbs)
        cdef uint8_t* jump_held = <uint8_t*>address(jumps)
        self.steering.fields, self.steering.work = fields, BASE_WORK + WORK_FOR_HERO * self.count
        for place in range(self.count):
            row = (first_turn + place) % self.count
            if self.steering.work > 0:
                self.turn = (row + 1) % self.count
            if (goal := self.goals[row]) is not None:
                goal.resolve(fields)  # a signal's handler may have given another
            if (hero := self.active_hero(row)) is None:
                self.pilots[row].arrived = self.pilots[row].stopped_short = False
                if is_edited:
                    self.pilots[row].age = TAPE_STEPS  # so that it rehearses again when it wakes
                continue
            self.steering.steer(&self.pilots[row], hero, goal, <int32_t>row, is_edited)
            move[row], climb[row] = hero.input.move, hero.input.climb
            jump_held[row] = hero.input.jump_held
        return moves, jumps, climbs

    cdef inline Hero active_hero(self, Py_ssize_t row):
        """None if it is inactive or has been removed."""
        if not self.heroes.is_live(self.first + row):
            return None
        cdef Hero hero = self.heroes.live_hero(self.first + row)
        return hero if is_active(hero.store, hero.row) else None

    def capture(self):
        return (<char*>self.pilots)[:self.count * sizeof(Pilot)], self.goals.copy(), self.turn

    def restore(self, tuple captured):
        cdef bytes pilots = captured[0]
        memcpy(self.pilots, <char*>pilots, len(pilots))
        self.goals, self.turn = captured[1].copy(), captured[2]

    def saved(self):
        return {
            "goals": [goal and goal.place for goal in self.goals],
            "turn": self.turn,
            "pilots": {name: state.packed(self.pilot_array[name]) for name in PILOT.names},
        }

    def load(self, saved):
        places = checks.items("the saved goals", saved["goals"], self.count, "one each")
        places = [checked_place(place) for place in places]
        goals = {place: place and Goal(place) for place in places}
        turn = checks.integer("the saved turn", saved["turn"], 0, max(self.count - 1, 0))
        pilots = np.zeros(self.count, dtype=PILOT)
        for name in PILOT.names:
            pilots[name] = state.unpacked(saved["pilots"][name])
            low, high = _RANGES.get(name) or _RANGES[pilots[name].dtype.kind]
            is_in_range = ((pilots[name] >= low) & (pilots[name] <= high)).all()
            state.require("Pilots", is_in_range, f"its {name} is out of range")
        self.pilot_array[:], self.turn = pilots, turn
        self.goals = [goals[place] for place in places]


cdef tuple checked_place(place):
    if place is None:
        return None
    return (checks.rect if len(place) == 4 else checks.point)("a saved goal", place)
