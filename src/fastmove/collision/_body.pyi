from typing import Any, Literal, final

from fastmove._base.types import Point, PointLike, Rect
from fastmove.collision.motion._body_store import BodyStore
from fastmove.collision.motion._body_table import BodyTable
from fastmove.collision.results import Contact
from fastmove.collision.scene._movers import Movers

MIN_SIZE: float

@final
class Body:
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

    def __init__(self, *args: Any, **kwargs: Any) -> None: ...
    @property
    def vx(self) -> float:
        """The velocity to the right, in world units a second. Writable, and finite."""
    @vx.setter
    def vx(self, value: float) -> None: ...
    @property
    def vy(self) -> float:
        """The velocity downwards, in world units a second. Writable, and finite."""
    @vy.setter
    def vy(self, value: float) -> None: ...
    @property
    def collision_mask(self) -> int:
        """The bits of the collision layers that the body meets. Writable."""
    @collision_mask.setter
    def collision_mask(self, value: int) -> None: ...
    @property
    def floating(self) -> bool:
        """Whether it is top-down: it follows no floor, and slides along all slopes. Writable."""
    @floating.setter
    def floating(self, value: bool) -> None: ...
    @property
    def velocity(self) -> Point:
        """The pair (vx, vy). Writable."""
    @velocity.setter
    def velocity(self, value: PointLike) -> None: ...
    @property
    def world(self) -> Any:
        """The `World` that the body was added to."""
    @property
    def x(self) -> float:
        """The x of the centre."""
    @property
    def y(self) -> float:
        """The y of the centre."""
    @property
    def position(self) -> Point:
        """The centre, as (x, y). Change it with `teleport`, `shift` or a move."""
    @property
    def feet(self) -> Point:
        """The middle of the bottom edge, as (x, y)."""
    @property
    def size(self) -> Point:
        """The (width, height), rounded down to fixed point. Change it with `resize`."""
    @property
    def rect(self) -> Rect:
        """The box, as (x, y, width, height)."""
    @property
    def previous_position(self) -> Point:
        """The centre at the end of the move before the last."""
    @property
    def solid(self) -> bool:
        """Whether it blocks other bodies and rays. Writable; False also clears `pushable`."""
    @solid.setter
    def solid(self, value: bool) -> None: ...
    @property
    def pushable(self) -> bool:
        """Whether solid bodies push it out of their way. Writable; True also sets `solid`."""
    @pushable.setter
    def pushable(self, value: bool) -> None: ...
    @property
    def collision_layer(self) -> int:
        """Its layer bits. If it is solid, it stops a body whose mask shares one. Writable."""
    @collision_layer.setter
    def collision_layer(self, value: int) -> None: ...
    @property
    def step_height(self) -> float:
        """On a floor, it steps up and down by less than this. Writable; None sets the default."""
    @step_height.setter
    def step_height(self, value: float | None) -> None: ...
    @property
    def max_slope(self) -> float:
        """The steepest slope that it walks, as rise over run. Writable."""
    @max_slope.setter
    def max_slope(self, value: float) -> None: ...
    @property
    def touched(self) -> Body | None:
        """The solid `Body` that its last move began inside, pushed, hit or slid past; or None."""
    @property
    def on_floor(self) -> bool:
        """Whether a floor stopped the last move, and the body ended it touching one."""
    @property
    def on_wall(self) -> bool:
        """Whether the last move was stopped sideways, or slid along a slope or round a corner."""
    @property
    def on_ceiling(self) -> bool:
        """Whether the last move was stopped going up."""
    @property
    def on_ladder(self) -> bool:
        """Whether the body overlaps a ladder."""
    @property
    def above_ladder(self) -> bool:
        """Whether the body stands on the top of a ladder."""
    @property
    def embedded(self) -> bool:
        """Whether the body is inside a solid, and so moves only by being squeezed out."""
    @property
    def crushed(self) -> bool:
        """Whether it is embedded with no way out, or not free since a platform's push failed."""
    @property
    def removed(self) -> bool:
        """Whether the body has been taken out of its world."""
    @property
    def contacts(self) -> list[Contact]:
        """A `Contact` for each shape that stopped or deflected the last move, nearest first.

        That is by the distance from the body's centre to the shape's box: where the move ended, or
        where the body left the shape behind. It is not the order in which they were hit.
        """
    @property
    def floor_normal(self) -> Point:
        """A unit vector out of the floor, the steepest if there are several; (0, 0) in the air."""
    def _movers(self) -> Movers: ...
    def interpolated(self, alpha: float) -> Point:
        """Find where to draw the body between two steps.

        Args:
            alpha: From 0, for the start of the move, to 1, for its end.

        Returns:
            The point `alpha` of the way from `previous_position` to `position`.

        Raises:
            TypeError: `alpha` is not a number.
            ValueError: `alpha` is outside 0 to 1, or the body has been removed.
        """
    def move_and_slide(self, dt: float) -> None:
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
    def would_collide(self, offset: PointLike, *, after: PointLike = (0, 0)) -> bool:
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
    def way_round(self, offset: PointLike, reach: float) -> Point | None:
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
    def shift(self, offset: PointLike) -> bool:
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
    def teleport(
        self, position: PointLike, *, anchor: Literal["center", "feet", "topleft"] = "center"
    ) -> None:
        """Jump to a place with no sweep, keeping velocity and forgetting contacts.

        Args:
            position: Where to go, as (x, y). A body put inside a solid is `embedded`.
            anchor: Which point of the box goes there: "center", "feet" or "topleft".

        Raises:
            TypeError: `position` is not a pair of numbers.
            ValueError: `position` is out of range, `anchor` is unknown, or the body has been
                removed.
        """
    def drop_through(self) -> bool:
        """Start to fall through the one-way floor or ladder top underfoot.

        Returns:
            False, with nothing changed, if there is no such floor or there is a solid one too.

        Raises:
            ValueError: The body has been removed.
        """
    def fits(self, size: float | PointLike) -> bool:
        """Test a size, with the feet where they are.

        Args:
            size: A (width, height), or one number for both; at least 2^-16.

        Returns:
            Whether the body would be clear of solids.

        Raises:
            TypeError: `size` is neither a number nor a pair.
            ValueError: `size` is out of range, or the body has been removed.
        """
    def resize(self, size: float | PointLike) -> None:
        """Change size, keeping the feet in place. A body that no longer fits is squeezed out.

        Args:
            size: A (width, height), or one number for both; at least 2^-16.

        Raises:
            TypeError: `size` is neither a number nor a pair.
            ValueError: `size` is out of range, or the body has been removed.
        """
    def remove(self) -> None:
        """Take the body out of its world.

        Raises:
            ValueError: It has already been removed.
        """
    def _dependencies(self) -> tuple[Any, ...]: ...
    def __deepcopy__(self, memo: dict[int, Any]) -> Body: ...

def handle(world: Any, table: BodyTable, store: BodyStore, row: int) -> Body: ...
def describe(
    world: Any, table: BodyTable, source: int, index: int, tile: int
) -> tuple[Any, tuple[int, int] | None, int | None]: ...
def row_of(body: Body) -> tuple[BodyStore | None, int, int]: ...
def name_of(body: Body) -> tuple[int, int] | None: ...
def checked_size(size: float | PointLike) -> Point: ...
