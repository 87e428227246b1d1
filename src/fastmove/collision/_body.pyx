# cython: binding=True, embedsignature=False
# The class is public, so its methods are to be inspected and weakly referenced as Python's are.
"""The handle to one body. It is compiled because games touch it many times a frame."""

cimport cython
from libc.math cimport isfinite
from libc.stdint cimport int64_t, uint32_t

from fastmove._base._points cimport Point
from fastmove._base.checks cimport read_point
from fastmove._base.naming cimport publish
from fastmove.collision.motion._body_store cimport (
    DEFAULT_STEP, OUTDATED, BodyOptions, BodyState, BodyStore, step_height_of
)
from fastmove.collision.motion._body_table cimport BodyTable
from fastmove.collision.motion._contacts cimport touches_of
from fastmove.collision.motion._operations cimport (
    drop_through, fits, is_above_ladder, resize, set_mask, set_solidity, shift, way_round,
    would_collide
)
from fastmove.collision.motion._step cimport center_for, move, place, refresh_crushed, refresh_flags
from fastmove.collision.scene._body_order cimport BodyName
from fastmove.collision.scene._fixed_point cimport FixedVec, half_of, to_fixed, to_units

import copyreg
import operator

from fastmove._base import checks
from fastmove._base.state import deep_copy
from fastmove.collision.motion import _step
from fastmove.collision.motion._body_store import BodyMovers
from fastmove.collision.options import checked_max_slope, checked_step_height
from fastmove.collision.results import Contact
from fastmove.collision.shapes import checked_bits

MIN_SIZE = 2.0 ** -16  # world units


@cython.final
@cython.no_gc_clear
cdef class Body:
    """A box that sweeps through a world, from `World.add_body` or `bodies[row]`.

    Lengths are in world units, and y points down. Two handles to one body are equal, and can key a
    dict; a body takes no attributes of your own. Once it has been removed, every member but
    `removed` and `world` raises `ValueError`.

    Raises:
        TypeError: The class is called directly.

    Example:
        >>> world = fm.World(fm.TileLayer([[0], [0], [1]], 16, {1: fm.SOLID}))
        >>> body = world.add_body((8, 8), 12)
        >>> body.vy = 100
        >>> body.move_and_slide(1)
        >>> body.feet, body.on_floor
        ((8.0, 32.0), True)
    """

    cdef object owner
    cdef BodyTable table
    cdef BodyStore store  # None after a bare __new__
    cdef Py_ssize_t row
    cdef int64_t serial  # differs from the row's once another body has taken that over
    cdef object __weakref__

    def __init__(self, *args, **kwargs):
        raise TypeError("a Body is made by world.add_body")

    cdef inline bint is_removed(self) noexcept:
        return (
            self.store is None
            or self.store.states[self.row].removed
            or self.store.serials[self.row] != self.serial
        )

    cdef inline BodyState* state(self) except NULL:
        if self.is_removed():
            raise ValueError("this Body has been removed from its world")
        return &self.store.states[self.row]

    cdef inline BodyState* current_state(self) except NULL:
        """With the flags that an edit to the world may have changed."""
        cdef BodyState* state = self.state()
        refresh_flags(self.store, self.row)
        return state

    cdef inline BodyOptions* options(self) except NULL:
        self.state()
        return &self.store.options[self.row]

    cdef int change_solidity(self, bint solid, bint pushable, uint32_t layer) except -1:
        return set_solidity(self.table, self.store, self.live_row(), solid, pushable, layer)

    cdef inline Point* center(self) except NULL:
        self.state()
        return &self.store.positions[self.row]

    cdef inline Point* velocity_pointer(self) except NULL:
        self.state()
        return &self.store.velocities[self.row]

    cdef inline Py_ssize_t live_row(self) except -1:
        self.state()
        return self.row

    @property
    def world(self):
        """The `World` that the body was added to."""
        return self.owner

    @property
    def x(self):
        """The x of the centre."""
        return self.center().x

    @property
    def y(self):
        """The y of the centre."""
        return self.center().y

    @property
    def position(self):
        """The centre, as (x, y). Change it with `teleport`, `shift` or a move."""
        return self.center().x, self.center().y

    @position.setter
    def position(self, value):
        raise AttributeError("position is read-only: use body.teleport, or set a velocity")

    @property
    def feet(self):
        """The middle of the bottom edge, as (x, y)."""
        return self.center().x, self.center().y + to_units(self.state().half.y)

    @property
    def size(self):
        """The (width, height), rounded down to fixed point. Change it with `resize`."""
        return 2 * to_units(self.state().half.x), 2 * to_units(self.state().half.y)

    @property
    def rect(self):
        """The box, as (x, y, width, height)."""
        cdef double width = to_units(self.state().half.x), height = to_units(self.state().half.y)
        return self.center().x - width, self.center().y - height, 2 * width, 2 * height

    @property
    def previous_position(self):
        """The centre at the end of the move before the last."""
        return self.state().previous.x, self.state().previous.y

    @property
    def vx(self):
        """The velocity to the right, in world units a second. Writable, and finite."""
        return self.velocity_pointer().x

    @vx.setter
    def vx(self, value):
        self.velocity_pointer().x = finite("vx", value)

    @property
    def vy(self):
        """The velocity downwards, in world units a second. Writable, and finite."""
        return self.velocity_pointer().y

    @vy.setter
    def vy(self, value):
        self.velocity_pointer().y = finite("vy", value)

    @property
    def velocity(self):
        """The pair (vx, vy). Writable."""
        return self.velocity_pointer().x, self.velocity_pointer().y

    @velocity.setter
    def velocity(self, value):
        x, y = checks.items("velocity", value, 2, "a (vx, vy) pair")
        self.velocity_pointer()[0] = Point(finite("vx", x), finite("vy", y))

    @property
    def collision_mask(self):
        """The bits of the collision layers that the body meets. Writable."""
        return self.state().mask

    @collision_mask.setter
    def collision_mask(self, value):
        value = checked_bits("collision_mask", value)
        set_mask(self.store, self.live_row(), value)

    @property
    def floating(self):
        """Whether it is top-down: it follows no floor, and slides along all slopes. Writable."""
        return <bint>self.state().floating

    @floating.setter
    def floating(self, value):
        value = checks.flag("floating", value)
        self.state().floating, self.state().version = value, OUTDATED

    @property
    def solid(self):
        """Whether it blocks other bodies and rays. Writable; False also clears `pushable`."""
        return <bint>self.options().solid

    @solid.setter
    def solid(self, value):
        cdef bint solid = checks.flag("solid", value)
        self.change_solidity(solid, solid and self.options().pushable, self.options().layer)

    @property
    def pushable(self):
        """Whether solid bodies push it out of their way. Writable; True also sets `solid`."""
        return <bint>self.options().pushable

    @pushable.setter
    def pushable(self, value):
        cdef bint pushable = checks.flag("pushable", value)
        self.change_solidity(pushable or self.options().solid, pushable, self.options().layer)

    @property
    def collision_layer(self):
        """Its layer bits. If it is solid, it stops a body whose mask shares one. Writable."""
        return self.options().layer

    @collision_layer.setter
    def collision_layer(self, value):
        layer = checked_bits("collision_layer", value)
        self.change_solidity(self.options().solid, self.options().pushable, layer)

    @property
    def step_height(self):
        """On a floor, it steps up and down by less than this. Writable; None sets the default."""
        return to_units(step_height_of(self.store, self.live_row()))

    @step_height.setter
    def step_height(self, value):
        value = checked_step_height(value)
        self.options().step_height = DEFAULT_STEP if value is None else to_fixed(value)
        self.state().version = OUTDATED

    @property
    def max_slope(self):
        """The steepest slope that it walks, as rise over run. Writable."""
        return self.options().max_slope

    @max_slope.setter
    def max_slope(self, value):
        value = checked_max_slope(value)
        self.options().max_slope = value

    @property
    def touched(self):
        """The solid `Body` that its last move began inside, pushed, hit or slid past; or None."""
        cdef BodyName name = self.options().touched
        return describe(self.owner, self.table, name.serial, name.row, 0)[0]

    @property
    def on_floor(self):
        """Whether a floor stopped the last move, and the body ended it touching one."""
        return <bint>self.state().on_floor

    @property
    def on_wall(self):
        """Whether the last move was stopped sideways, or slid along a slope or round a corner."""
        return <bint>self.state().on_wall

    @property
    def on_ceiling(self):
        """Whether the last move was stopped going up."""
        return <bint>self.state().on_ceiling

    @property
    def on_ladder(self):
        """Whether the body overlaps a ladder."""
        return <bint>self.current_state().on_ladder

    @property
    def above_ladder(self):
        """Whether the body stands on the top of a ladder."""
        return is_above_ladder(self.store, self.live_row())

    @property
    def embedded(self):
        """Whether the body is inside a solid, and so moves only by being squeezed out."""
        return <bint>self.current_state().embedded

    @property
    def crushed(self):
        """Whether it is embedded with no way out, or not free since a platform's push failed."""
        refresh_crushed(self.store, self.live_row())
        return <bint>self.state().crushed

    @property
    def removed(self):
        """Whether the body has been taken out of its world."""
        return self.is_removed()

    @property
    def contacts(self):
        """A `Contact` for each shape that stopped or deflected the last move, nearest first.

        That is by the distance from the body's centre to the shape's box: where the move ended, or
        where the body left the shape behind. It is not the order in which they were hit.
        """
        return [
            Contact(*describe(self.owner, self.table, source, index, tile), normal)
            for source, index, tile, normal in touches_of(self.store, self.live_row())
        ]

    @property
    def floor_normal(self):
        """A unit vector out of the floor, the steepest if there are several; (0, 0) in the air."""
        if not self.state().on_floor:
            return 0.0, 0.0
        normals = [touch[3] for touch in touches_of(self.store, self.row) if touch[3][1] < 0]
        return max(normals, key=operator.itemgetter(1), default=(0.0, -1.0))

    def _movers(self):
        return BodyMovers(self.store, self.live_row(), 1, self.serial)

    def interpolated(self, alpha):
        """Find where to draw the body between two steps.

        Args:
            alpha: From 0, for the start of the move, to 1, for its end.

        Returns:
            The point `alpha` of the way from `previous_position` to `position`.

        Raises:
            TypeError: `alpha` is not a number.
            ValueError: `alpha` is outside 0 to 1, or the body has been removed.
        """
        cdef double share = checks.number("alpha", alpha, 0, 1)
        cdef Point old = self.state().previous, new = self.center()[0]
        return old.x + (new.x - old.x) * share, old.y + (new.y - old.y) * share

    def move_and_slide(self, dt):
        """Move by velocity times `dt`, along x and then y.

        A blocked axis stops flush, and its velocity becomes 0. The move sets `on_floor`, `on_wall`,
        `on_ceiling` and `contacts`. An embedded body is squeezed out instead.

        Args:
            dt: The length of the step in seconds. 0 does nothing.

        Raises:
            TypeError: `dt` is not a number.
            ValueError: `dt` is negative, it or the velocity is not finite, or the body has been
                removed.
        """
        cdef double seconds = dt if type(dt) is float else -1
        if not (seconds >= 0 and isfinite(seconds)):
            seconds = checks.number("dt", dt, 0)
        cdef const Point* velocity = self.velocity_pointer()
        if not (isfinite(velocity.x) and isfinite(velocity.y)):  # set through a Bodies view
            raise ValueError(f"velocity must be finite, not {self.velocity}")
        if seconds:
            move(self.store, self.row, seconds)

    def would_collide(self, offset, *, after=(0, 0)):
        """Test a move without making it.

        Args:
            offset: The move, as (dx, dy).
            after: A move to try first, from whose end `offset` starts.

        Returns:
            True if either move would be stopped, or the body is embedded.

        Raises:
            TypeError: An argument has the wrong type.
            ValueError: An offset is not finite or is beyond 2^24, or the body has been removed.
        """
        cdef FixedVec first = fixed(read_point("after", after))
        cdef FixedVec second = fixed(read_point("offset", offset))
        return would_collide(self.store, self.live_row(), second, first)

    def way_round(self, offset, reach):
        """Find the shortest shift across a blocked move that gets it past a corner.

        Args:
            offset: The move, as (dx, 0) or (0, dy).
            reach: The shift must be shorter than this.

        Returns:
            The shift as (dx, dy), after which the move ends clear of solids. None if the move is
            not blocked, or no such shift frees it.

        Raises:
            TypeError: An argument has the wrong type.
            ValueError: `offset` is not along one axis, a number is out of range, or the body has
                been removed.
        """
        cdef Point step = read_point("offset", offset)
        cdef int64_t limit = to_fixed(checks.number("reach", reach, 0))
        if step.x and step.y:
            raise ValueError(f"offset must lie along one axis, not {checks.show(offset)}")
        cdef FixedVec push = way_round(self.store, self.live_row(), fixed(step), limit)
        return (to_units(push.x), to_units(push.y)) if push.x or push.y else None

    def shift(self, offset):
        """Sweep by an offset at once, leaving velocity and contacts as they are.

        Args:
            offset: The move, as (dx, dy).

        Returns:
            True if the body went all the way. If not, it stays where it was stopped; an embedded
            body does not move.

        Raises:
            TypeError: `offset` is not a pair of numbers.
            ValueError: `offset` is not finite or is beyond 2^24, or the body has been removed.
        """
        cdef FixedVec distance = fixed(read_point("offset", offset))
        return shift(self.store, self.live_row(), distance)

    def teleport(self, position, *, anchor="center"):
        """Jump to a place with no sweep, keeping velocity and forgetting contacts.

        Args:
            position: Where to go, as (x, y). A body put inside a solid is `embedded`.
            anchor: Which point of the box goes there: "center", "feet" or "topleft".

        Raises:
            TypeError: `position` is not a pair of numbers.
            ValueError: `position` is out of range, `anchor` is unknown, or the body has been
                removed.
        """
        cdef Point point = read_point("position", position)
        anchor = str(checks.choice("anchor", anchor, _step.ANCHORS))
        place(self.store, self.row, center_for(anchor, point.x, point.y, self.state().half))

    def drop_through(self):
        """Start to fall through the one-way floor or ladder top underfoot.

        Returns:
            False, with nothing changed, if there is no such floor or there is a solid one too.

        Raises:
            ValueError: The body has been removed.
        """
        return drop_through(self.store, self.live_row())

    def fits(self, size):
        """Test a size, with the feet where they are.

        Args:
            size: A (width, height), or one number for both; at least 2^-16.

        Returns:
            Whether the body would be clear of solids.

        Raises:
            TypeError: `size` is neither a number nor a pair.
            ValueError: `size` is out of range, or the body has been removed.
        """
        cdef FixedVec half = half_size(size)
        return fits(self.store, self.live_row(), half)

    def resize(self, size):
        """Change size, keeping the feet in place. A body that no longer fits is squeezed out.

        Args:
            size: A (width, height), or one number for both; at least 2^-16.

        Raises:
            TypeError: `size` is neither a number nor a pair.
            ValueError: `size` is out of range, or the body has been removed.
        """
        cdef FixedVec half = half_size(size)
        resize(self.store, self.live_row(), half)

    def remove(self):
        """Take the body out of its world.

        Raises:
            ValueError: It has already been removed.
        """
        cdef Py_ssize_t row = self.live_row()
        self.table.remove_body(self.store, row)

    def __eq__(self, other):
        if not isinstance(other, Body):
            return NotImplemented
        cdef Body body = other
        return self.store is body.store and self.row == body.row and self.serial == body.serial

    def __hash__(self):
        return hash((id(self.store), self.row, self.serial))

    def __repr__(self):
        return "<Body removed>" if self.removed else f"<Body at {self.position}, size {self.size}>"

    def _dependencies(self):
        return () if self.owner is None else (self.owner,)

    def __reduce__(self):
        if self.removed:
            return copyreg.__newobj__, (Body,)
        offset = self.row if self.store.is_batch else 0
        return self.owner._saved_part, ("Body", self.serial, offset)

    def __deepcopy__(self, memo):
        return deep_copy(self, memo)


publish(Body, "fastmove.Body")


def handle(world, BodyTable table not None, BodyStore store not None, Py_ssize_t row):
    cdef Body body = Body.__new__(Body)
    body.owner, body.table, body.store, body.row = world, table, store, range(store.count)[row]
    body.serial = store.serials[body.row]
    return body


def describe(world, BodyTable table not None, source, index, tile):
    """The collider, cell and tile that the kernels' numbers stand for."""
    found = table.find(source)
    if found is None:
        return table.describe(source, index, tile)
    cdef Body body = handle(world, table, found[0], found[1] + index)
    return None if body.is_removed() else body, None, None


def row_of(Body body not None):
    """A body's store, its row there and its serial number. The store may be None."""
    return body.store, body.row, body.serial


def name_of(Body body not None):
    """A body's serial number, and its row within its batch."""
    return None if body.is_removed() else (body.serial, body.row if body.store.is_batch else 0)


def checked_size(size):
    size = checks.extent("size", size)
    checks.number("size", min(size), MIN_SIZE)
    return size


cdef inline FixedVec fixed(Point offset) noexcept:
    return FixedVec(to_fixed(offset.x), to_fixed(offset.y))


cdef FixedVec half_size(size) except *:
    width, height = checked_size(size)
    return FixedVec(half_of(width), half_of(height))


cdef inline double finite(str name, object value) except? -1:
    if type(value) is float and isfinite(<double>value):
        return <double>value
    return checks.number(name, value)
