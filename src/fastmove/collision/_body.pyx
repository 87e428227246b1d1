"""The handle to one body. It is compiled because games touch it many times a frame."""

cimport cython
from libc.math cimport isfinite
from libc.stdint cimport int64_t

from fastmove._base._points cimport Point, read_point
from fastmove._base.naming cimport publish
from fastmove.collision.motion._body_store cimport (
    BodyStore, State, load, put, record_row, touches_of
)
from fastmove.collision.motion._step cimport center_for, is_embedded, look_around, move, place
from fastmove.collision.motion._sweep cimport Stops, sweep, way_round
from fastmove.collision.scene._fixed_point cimport (
    FixedVec, half_of, swept, to_lattice, to_units, within_limits
)
from fastmove.collision.scene._scene cimport NOTHING, Found, Mover, obstacles
from fastmove.collision.scene._shape cimport LADDER, Shape, can_recede, room_before

import copyreg
import operator

from fastmove._base import checks
from fastmove._base.state import deep_copy
from fastmove.collision.motion import _step
from fastmove.collision.results import Contact
from fastmove.collision.shapes import checked_bits

MIN_SIZE = 2.0 ** -16  # world units


@cython.final
@cython.no_gc_clear
cdef class Body:
    """A box that sweeps through a world, from `World.add_body` or `bodies[row]`."""

    cdef readonly object world
    cdef BodyStore store  # None after a bare __new__
    cdef Py_ssize_t row
    cdef object __weakref__

    def __init__(self, *args, **kwargs):
        raise TypeError("a Body is made by world.add_body")

    cdef inline State* state(self) except NULL:
        if self.store is None or self.store.states[self.row].removed:
            raise ValueError("this Body has been removed from its world")
        return &self.store.states[self.row]

    cdef inline State* current_state(self) except NULL:
        """With the flags that an edit to the world may have changed."""
        cdef State* state = self.state()
        look_around(self.store, self.row)
        return state

    cdef inline Point* center(self) except NULL:
        self.state()
        return &self.store.positions[self.row]

    cdef inline Point* speed(self) except NULL:
        self.state()
        return &self.store.velocities[self.row]

    cdef inline Mover mover(self) except *:
        cdef Mover mover
        self.state()
        load(&mover, self.store, self.row)
        return mover

    @property
    def x(self):
        return self.center().x

    @property
    def y(self):
        return self.center().y

    @property
    def position(self):
        """The centre."""
        return self.center().x, self.center().y

    @position.setter
    def position(self, value):
        raise AttributeError("position is read-only: use body.teleport, or set a velocity")

    @property
    def feet(self):
        """The middle of the bottom edge."""
        return self.center().x, self.center().y + to_units(self.state().half.y)

    @property
    def size(self):
        return 2 * to_units(self.state().half.x), 2 * to_units(self.state().half.y)

    @property
    def rect(self):
        cdef double width = to_units(self.state().half.x), height = to_units(self.state().half.y)
        return self.center().x - width, self.center().y - height, 2 * width, 2 * height

    @property
    def previous_position(self):
        """The centre at the end of the move before the last."""
        return self.state().previous.x, self.state().previous.y

    @property
    def vx(self):
        return self.speed().x

    @vx.setter
    def vx(self, value):
        self.speed().x = finite("vx", value)

    @property
    def vy(self):
        return self.speed().y

    @vy.setter
    def vy(self, value):
        self.speed().y = finite("vy", value)

    @property
    def velocity(self):
        return self.speed().x, self.speed().y

    @velocity.setter
    def velocity(self, value):
        x, y = checks.items("velocity", value, 2, "a (vx, vy) pair")
        self.speed()[0] = Point(finite("vx", x), finite("vy", y))

    @property
    def collision_mask(self):
        return self.state().mask

    @collision_mask.setter
    def collision_mask(self, value):
        value = checked_bits("collision_mask", value)
        self.before_change().mask = value

    @property
    def floating(self):
        return <bint>self.state().floating

    @floating.setter
    def floating(self, value):
        self.state().floating = checks.flag("floating", value)

    @property
    def on_floor(self):
        """Whether a floor stopped the last move, and the body ended it touching one."""
        return <bint>self.state().on_floor

    @property
    def on_wall(self):
        return <bint>self.state().on_wall

    @property
    def on_ceiling(self):
        return <bint>self.state().on_ceiling

    @property
    def on_ladder(self):
        """Whether the body overlaps a ladder."""
        return <bint>self.current_state().on_ladder

    @property
    def above_ladder(self):
        """Whether the body stands on the top of a ladder."""
        cdef Mover mover = self.mover()
        cdef Found found = obstacles(self.store.scene, &mover, swept(mover.at, 0, 1))
        cdef const Shape* shape
        for shape in found.shapes[:found.count]:
            if shape.kind == LADDER and room_before(shape, mover.at, 1) == 0:
                return True
        return False

    @property
    def embedded(self):
        """Whether the body is inside a solid, and so moves only by being squeezed out."""
        return <bint>self.current_state().embedded

    @property
    def crushed(self):
        """Whether it is embedded with no way out, or a platform has failed to push it."""
        return <bint>self.current_state().crushed

    @property
    def removed(self):
        return self.store is None or <bint>self.store.states[self.row].removed

    @property
    def contacts(self):
        """What stopped the last move, nearest the body's centre first."""
        self.state()
        stage = self.world._registry
        return [
            Contact(*stage.describe(source, index, tile), normal)
            for source, index, tile, normal in touches_of(self.store, self.row)
        ]

    @property
    def floor_normal(self):
        """A unit vector out of the floor, the steepest if there are several; (0, 0) in the air."""
        if not self.state().on_floor:
            return 0.0, 0.0
        normals = [touch[3] for touch in touches_of(self.store, self.row) if touch[3][1] < 0]
        return max(normals, key=operator.itemgetter(1), default=(0.0, -1.0))

    def interpolated(self, alpha):
        """The centre `alpha` of the way from `previous_position` to `position`, for drawing."""
        cdef double share = checks.number("alpha", alpha, 0, 1)
        cdef Point old = self.state().previous, new = self.center()[0]
        return old.x + (new.x - old.x) * share, old.y + (new.y - old.y) * share

    def move_and_slide(self, dt):
        """Move by velocity times `dt`. A blocked axis stops flush, and its velocity becomes 0."""
        cdef double seconds = dt if type(dt) is float else -1
        if not (seconds >= 0 and isfinite(seconds)):
            seconds = checks.number("dt", dt, 0)
        cdef const Point* velocity = self.speed()
        if not (isfinite(velocity.x) and isfinite(velocity.y)):  # set through a Bodies view
            raise ValueError(f"velocity must be finite, not {self.velocity}")
        if seconds:
            move(self.store, self.row, seconds)

    def would_collide(self, offset, *, after=(0, 0)):
        """Whether a move by `offset` would be stopped; or the move by `after` that precedes it."""
        cdef Point first = read_point("after", after), second = read_point("offset", offset)
        cdef Mover mover = self.mover()
        return (
            <bint>self.current_state().embedded
            or is_blocked(self.glide(&mover, first))
            or is_blocked(self.glide(&mover, second))
        )

    def way_round(self, offset, reach):
        """The shortest shift, of less than `reach`, that lets a blocked move along one axis end
        clear of solids. None if the move is not blocked, or no such shift frees it."""
        cdef Point step = read_point("offset", offset)
        cdef int64_t most = to_lattice(checks.number("reach", reach, 0))
        cdef Mover mover = self.mover()
        if step.x and step.y:
            raise ValueError(f"offset must lie along one axis, not {checks.show(offset)}")
        if not self.would_collide(offset):
            return None
        cdef FixedVec push = way_round(
            self.store.scene, &mover, FixedVec(to_lattice(step.x), to_lattice(step.y)), most
        )
        return (to_units(push.x), to_units(push.y)) if push.x or push.y else None

    def shift(self, offset):
        """Sweep by `offset` at once, leaving velocity and contacts. True if it went all the way."""
        cdef Point distance = read_point("offset", offset)
        cdef Mover mover = self.mover()
        if self.current_state().embedded:
            return False
        cdef Stops stops = self.glide(&mover, distance)
        put(self.store, self.row, mover.at)
        self.state().version = 0
        return not (is_blocked(stops) or stops.x.glanced or stops.y.glanced)

    cdef Stops glide(self, Mover* mover, Point distance) except *:
        cdef FixedVec offset = FixedVec(to_lattice(distance.x), to_lattice(distance.y))
        cdef Stops stops
        sweep(self.store.scene, mover, within_limits(mover.at, offset), False, &stops)
        return stops

    def teleport(self, position, *, anchor="center"):
        """Jump to a place, keeping velocity. A body that lands in a solid is embedded."""
        cdef Point point = read_point("position", position)
        anchor = str(checks.choice("anchor", anchor, _step.ANCHORS))
        place(self.store, self.row, center_for(anchor, point.x, point.y, self.state().half))

    def drop_through(self):
        """Fall through the one-way floor underfoot. False if there is none, or a solid one too."""
        cdef Mover mover = self.mover()
        cdef Found found = obstacles(self.store.scene, &mover, swept(mover.at, 0, 1))
        cdef const Shape* shape
        cdef bint supported = False, recedes = False
        for shape in found.shapes[:found.count]:
            if room_before(shape, mover.at, 1) == 0:
                supported = True
                recedes |= can_recede(shape)
        mover.at.y += 1  # one step of the lattice is enough for a floor that stays put
        if not supported or is_embedded(self.store.scene, &mover):
            return False
        cdef State* state = self.before_change()
        put(self.store, self.row, mover.at)
        state.dropping, state.on_floor, state.carrier = recedes, False, NOTHING
        return True

    def fits(self, size):
        """Whether the body would be clear of solids at this size, with its feet where they are."""
        cdef Mover mover = resized(self.mover(), size)
        return not is_embedded(self.store.scene, &mover)

    def resize(self, size):
        """Change size, keeping the feet in place. A body that no longer fits is squeezed out."""
        cdef Mover old = self.mover(), new = resized(old, size)
        self.current_state()
        cdef State* state = self.before_change()
        state.half = new.half
        self.store.widest = max(self.store.widest, new.half.x)
        state.core = FixedVec(min(state.core.x, new.half.x), min(state.core.y, new.half.y))
        state.previous.y += to_units(new.at.y - old.at.y)
        state.rested.y += to_units(new.at.y - old.at.y)
        put(self.store, self.row, new.at)
        look_around(self.store, self.row)

    cdef State* before_change(self) except NULL:
        """The body is about to meet other shapes than its last move did."""
        cdef State* state = self.state()
        record_row(self.store, self.row)
        state.version = 0
        return state

    def remove(self):
        """Take the body out of its world. Using it afterwards raises."""
        cdef State* state = self.state()
        state.removed, state.unrecorded, state.touch_count = True, False, 0
        self.store.active[self.row] = False
        if self.store.lone:
            del self.world._registry.stores[self.store.serial]

    def __eq__(self, other):
        if not isinstance(other, Body):
            return NotImplemented
        return self.store is (<Body>other).store and self.row == (<Body>other).row

    def __hash__(self):
        return hash((id(self.store), self.row))

    def __repr__(self):
        return "<Body removed>" if self.removed else f"<Body at {self.position}, size {self.size}>"

    def __reduce__(self):
        if self.removed:
            return copyreg.__newobj__, (Body,)
        return self.world._saved_part, ("Body", self.store.serial, self.row)

    def __deepcopy__(self, memo):
        return deep_copy(self, memo)


publish(Body, "fastmove.Body")


def handle(world, BodyStore store not None, Py_ssize_t row):
    cdef Body body = Body.__new__(Body)
    body.world, body.store, body.row = world, store, range(store.count)[row]
    return body


def checked_size(size):
    size = checks.extent("size", size)
    checks.number("size", min(size), MIN_SIZE)
    return size


cdef inline bint is_blocked(Stops stops) noexcept:
    return stops.x.direction != 0 or stops.y.direction != 0


cdef Mover resized(Mover mover, size) except *:
    cdef double width, height
    width, height = checked_size(size)
    mover.at.y += mover.half.y - half_of(height)
    mover.half = FixedVec(half_of(width), half_of(height))
    return mover


cdef inline double finite(str name, object value) except? -1:
    if type(value) is float and isfinite(<double>value):
        return <double>value
    return checks.number(name, value)
