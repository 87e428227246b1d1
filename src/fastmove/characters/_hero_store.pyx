"""The heroes of a `Platformer` or a `Platformers`: their rows, and the checks on their input."""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.string cimport memcpy

from fastmove._base._points cimport Point
from fastmove._base.arrays cimport address
from fastmove._base.checks cimport read_number
from fastmove.characters._hero cimport STATE_LETTERS, Input, Tuning
from fastmove.collision.motion._body_store cimport OUTDATED, is_active
from fastmove.collision.scene._fixed_point cimport to_units

from numbers import Integral, Real

import numpy as np

from fastmove._base import checks, limits, state
from fastmove._base.views import read_only
from fastmove.characters.tuning import PlatformerTuning
from fastmove.collision import _body

cdef double MAX_SPEED = 1e100  # far below the speed at which the sums of a step overflow
cdef double MAX_SECONDS = 1e12
cdef double MIN_SIZE = _body.MIN_SIZE
cdef object AXIS_TYPE = np.dtype(np.float64), FLAG_TYPE = np.dtype(np.bool_)

_PAIRS = "standing_size", "left_velocity", "platform_speed", "dash_velocity"
_TIMES = "lock_left", "dash_left", "since_floor", "since_wall", "since_press"
_FLAGS = (
    "left_on_floor", "jumped", "landed", "crouching", "climbing", "bouncing", "jump_was_held",
    "is_knocked",
)
cdef object PROGRESS = np.dtype(
    [
        *[(name, "f8", 2) for name in _PAIRS],
        *[(name, "f8") for name in _TIMES],
        ("air_jumps_used", "i8"),
        ("state", f"U{<int>STATE_LETTERS}"),
        ("facing", "i1"),
        ("last_wall", "i1"),
        *[(name, "?") for name in _FLAGS],
    ],
    align=True,
)
assert PROGRESS.itemsize == sizeof(Progress)


@cython.final
@cython.internal
cdef class CompiledTuning:
    cdef readonly object source
    cdef Tuning values

    def __cinit__(self, source):
        self.source = checks.instance("tuning", source, PlatformerTuning)
        fields = source._checked_fields()  # again, since it may come from a damaged save
        slide, jump = fields["wall_slide_speed"], fields["wall_jump"]
        self.values = fields | {
            "wall_slide_speed": INFINITY if slide is None else slide,
            "wall_jump": {"x": jump[0], "y": abs(jump[1])} if jump else {"x": 0, "y": 0},
            "has_wall_jump": jump is not None,
            "uses_walls": jump is not None or slide is not None,
        }


@cython.final
@cython.no_gc_clear
cdef class HeroStore:
    """Its `count` heroes drive the bodies with one serial number, in the rows from `first`.

    A method that is given a `number` acts on that hero, and raises if its body has been removed.
    """

    def __cinit__(
        self, BodyStore bodies, Py_ssize_t first, int64_t serial, Py_ssize_t count, tuning
    ):
        self.bodies, self.first, self.serial, self.count = bodies, first, serial, count
        self.tunings = [CompiledTuning(tuning)] * count
        self.progress_array = np.zeros(count, dtype=PROGRESS)
        self.progress = <Progress*>address(self.progress_array.view(np.uint8))
        self.columns = {
            name: read_only(self.progress_array[name])
            for name in ("state", "facing", "jumped", "landed")
        }
        self.own_states, self.hero = {}, Hero()
        self.hero.store = bodies

    cdef inline bint is_live(self, Py_ssize_t number) noexcept:
        cdef Py_ssize_t row = self.first + number
        return self.bodies is not None and row < self.bodies.count and (
            not self.bodies.states[row].removed and self.bodies.serials[row] == self.serial
        )

    cdef inline void point_at(self, Py_ssize_t number) noexcept:
        cdef Py_ssize_t row = self.first + number
        self.hero.row, self.hero.progress = row, &self.progress[number]
        self.hero.body, self.hero.velocity = &self.bodies.states[row], &self.bodies.velocities[row]
        self.hero.tuning = &(<CompiledTuning>self.tunings[number]).values

    cdef inline Hero live_hero(self, Py_ssize_t number):
        if not (0 <= number < self.count and self.is_live(number)):
            raise ValueError("this hero's Body has been removed from its world")
        self.point_at(number)
        return self.hero

    cdef int check_live(self, const int64_t[:] numbers) except -1:
        cdef Py_ssize_t place
        for place in range(len(numbers)):
            self.live_hero(numbers[place])
        return 0

    cdef inline int check_velocity(self, Py_ssize_t number) except -1:
        cdef Point velocity = self.bodies.velocities[self.first + number]
        if not fabs(velocity.x) + fabs(velocity.y) <= MAX_SPEED:
            whose = "the body's velocity" if self.count == 1 else f"the velocity in row {number}"
            raise ValueError(f"{whose} must be below {MAX_SPEED}, not {velocity.x, velocity.y}")
        return 0

    def take_bodies(self):
        """Start each hero at its body's present size."""
        cdef Py_ssize_t number
        for number in range(min(self.count, self.bodies.count - self.first)):
            self.point_at(number)  # a removed one too, since a snapshot may bring it back
            self.hero.progress.standing_size = Point(
                2 * to_units(self.hero.body.half.x), 2 * to_units(self.hero.body.half.y)
            )
            self.hero.renew()
            self.hero.body.floating, self.hero.body.version = False, OUTDATED

    def update_one(self, Py_ssize_t number, dt, move, jump_held, run, crouch, climb):
        cdef double seconds = read_number("dt", dt, 0, MAX_SECONDS)
        cdef Input input = Input(
            read_number("move", move, -1, 1), read_number("climb", climb, -1, 1),
            read_flag("jump_held", jump_held), read_flag("run", run), read_flag("crouch", crouch),
        )
        cdef Hero hero = self.live_hero(number)
        self.check_velocity(number)
        if seconds:
            hero.input, self.last_dt = input, seconds
            drive(hero, seconds)

    def update_all(self, dt, move, jump_held, run, crouch, climb):
        cdef double seconds = read_number("dt", dt, 0, MAX_SECONDS)
        cdef Column moves = axis_column("move", move, self.count)
        cdef Column climbs = axis_column("climb", climb, self.count)
        cdef Column jumps = flag_column("jump_held", jump_held, self.count)
        cdef Column runs = flag_column("run", run, self.count)
        cdef Column crouches = flag_column("crouch", crouch, self.count)
        cdef Hero hero = self.hero
        cdef Py_ssize_t number
        for number in range(self.count):
            if self.is_live(number) and is_active(self.bodies, self.first + number):
                self.check_velocity(number)
        if not seconds:
            return
        self.last_dt = seconds
        for number in range(self.count):
            if self.is_live(number):
                self.point_at(number)
                hero.input.move, hero.input.climb = moves.axis(number), climbs.axis(number)
                hero.input.jump_held, hero.input.run = jumps.flag(number), runs.flag(number)
                hero.input.crouch = crouches.flag(number)
                drive(hero, seconds)
            else:
                self.progress[number].jumped = self.progress[number].landed = False

    def bounce(self, Py_ssize_t number, double height):
        self.live_hero(number).bounce(height)

    def dash(self, const int64_t[:] numbers, const double[:, :] velocities, double seconds):
        cdef Py_ssize_t place
        self.check_live(numbers)
        if not seconds:
            return
        for place in range(len(numbers)):
            self.live_hero(numbers[place]).start_dash(
                Point(velocities[place, 0], velocities[place, 1]), seconds
            )

    def knock_back(self, const int64_t[:] numbers, const double[:, :] velocities, double seconds):
        cdef Py_ssize_t place
        self.check_live(numbers)
        for place in range(len(numbers)):
            self.live_hero(numbers[place]).knock_back(
                Point(velocities[place, 0], velocities[place, 1]), seconds
            )

    def resize(self, Py_ssize_t number, double width, double height):
        self.live_hero(number).set_size(Point(width, height))

    def respawn(self, const int64_t[:] numbers, const double[:, :] feet):
        cdef Py_ssize_t place
        self.check_live(numbers)
        for place in range(len(numbers)):
            self.live_hero(numbers[place]).respawn(Point(feet[place, 0], feet[place, 1]))

    def can_jump(self, Py_ssize_t number):
        cdef Hero hero = self.live_hero(number)
        return is_active(self.bodies, hero.row) and hero.can_jump()

    def wall_side(self, Py_ssize_t number):
        return self.live_hero(number).wall_side()

    def ask_all(self, question, dtype):
        """An array of the answers of `can_jump` or `wall_side`, with 0 for a removed body."""
        cdef Py_ssize_t number
        answers = [self.is_live(number) and question(number) for number in range(self.count)]
        return np.array(answers, dtype)

    def tuning_of(self, number):
        return self.source_tuning(range(self.count)[number])

    cdef object source_tuning(self, Py_ssize_t number):
        return (<CompiledTuning>self.tunings[number]).source

    def set_tuning(self, numbers, tuning):
        compiled = CompiledTuning(tuning)
        for number in numbers:
            self.tunings[range(self.count)[number]] = compiled

    def capture(self):
        progress = (<char*>self.progress)[:self.count * sizeof(Progress)]
        return progress, self.tunings.copy(), self.own_states.copy()

    def restore(self, tuple captured):
        cdef bytes progress = captured[0]
        memcpy(self.progress, <char*>progress, len(progress))
        self.tunings, self.own_states = captured[1].copy(), captured[2].copy()

    def saved(self):
        return {
            "tunings": [each.source for each in self.tunings],
            "own_states": self.own_states.copy(),
            "progress": {name: state.packed(self.progress_array[name]) for name in PROGRESS.names},
        }

    def load(self, saved):
        tunings = checks.items("the saved tunings", saved["tunings"], self.count, "one each")
        distinct = {id(each): each for each in tunings}
        compiled = {key: CompiledTuning(each) for key, each in distinct.items()}
        self.tunings = [compiled[id(each)] for each in tunings]
        progress = np.zeros(self.count, dtype=PROGRESS)
        for name, column in saved["progress"].items():
            progress[name] = state.unpacked(column)
        sizes, speeds = progress["standing_size"], [progress[name] for name in _PAIRS[2:]]
        is_in_range = (
            ((sizes >= MIN_SIZE) & (sizes <= limits.MAX_COORDINATE)).all()
            and (np.abs(speeds) <= MAX_SPEED).all()
            and all([(progress[name] >= 0).all() for name in _TIMES])
        )
        state.require("hero", is_in_range, "a size, speed or time is out of range")
        is_endless = progress["is_knocked"] & (progress["lock_left"] == 0)
        state.require("hero", not is_endless.any(), "a knock-back has no time left")
        self.progress_array[:], self.own_states = progress, dict(saved["own_states"])


cdef inline int drive(Hero hero, double dt) except -1:
    if is_active(hero.store, hero.row):
        return hero.update(dt)
    hero.progress.jumped = hero.progress.landed = False
    return 0


@cython.final
@cython.internal
cdef class Column:
    """One checked input for each hero, or one for all."""

    cdef object array
    cdef const char* start
    cdef Py_ssize_t stride
    cdef double shared_axis  # a plain value for all is kept here, with no array
    cdef char shared_flag

    cdef int point_at(self, str name, array, Py_ssize_t count) except -1:
        shape = array.shape
        if shape and shape != (count,):
            raise ValueError(f"{name} must be one value, or {count}, not shape {shape}")
        self.array, self.start = array, <const char*>address(array)
        self.stride = array.itemsize if shape else 0
        return 0

    cdef inline double axis(self, Py_ssize_t number) noexcept:
        return (<const double*>(self.start + number * self.stride))[0]

    cdef inline bint flag(self, Py_ssize_t number) noexcept:
        return self.start[number * self.stride] != 0


cdef Column axis_column(str name, value, Py_ssize_t count):
    cdef Column column = Column.__new__(Column)
    if type(value) in (int, float) and -1 <= value <= 1:
        column.shared_axis, column.start = value, <const char*>&column.shared_axis
        return column
    array = checks.array(name, value)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold numbers, not {checks.show(value)}")
    column.point_at(name, array.astype(AXIS_TYPE, "C"), count)
    cdef Py_ssize_t number
    for number in range(<Py_ssize_t>array.size):
        if not fabs(column.axis(number)) <= 1:
            checks.number(f"{name}[{number}]" if array.ndim else name, column.axis(number), -1, 1)
    return column


cdef Column flag_column(str name, value, Py_ssize_t count):
    cdef Column column = Column.__new__(Column)
    if type(value) in (bool, int):
        column.shared_flag, column.start = bool(value), &column.shared_flag
        return column
    array = checks.array(name, value)
    if array.ndim == 0:
        array = np.array(read_flag(name, array.item()))
    elif array.dtype.kind not in "biu" and (
        array.dtype.kind != "f" or not ((array == 0) | (array == 1)).all()
    ):
        raise TypeError(f"{name} must hold booleans or whole numbers, not {checks.show(value)}")
    column.point_at(name, array.astype(FLAG_TYPE, "C"), count)
    return column


cdef inline bint read_flag(str name, value) except -1:
    """Any whole number will do, as `modifiers & SHIFT` is one, and so will 0.0 and 1.0."""
    if value is True or value is False:
        return value is True
    if isinstance(value, Integral) or (isinstance(value, Real) and value in (0, 1)):
        return bool(value)
    return checks.flag(name, value)
