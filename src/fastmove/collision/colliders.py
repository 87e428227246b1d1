"""Shapes off the grid: statics, and platforms that move."""

from typing import Any, ClassVar, Self, TypeAlias

from numpy.typing import ArrayLike

from fastmove._base import checks
from fastmove._base.geometry import part_way
from fastmove._base.snapshots import Restorable
from fastmove._base.state import Call, State
from fastmove._base.types import PointLike, Rect
from fastmove.collision.motion._platforms import move_platform
from fastmove.collision.registry import Owner, Registry
from fastmove.collision.shapes import ONE_WAY, Shape, checked_bits, checked_shape
from fastmove.collision.tracks import MAX_SECONDS, Track, load_track

# All that can change: the rect, previous rect, layer bits, track and distance along it.
_Moment: TypeAlias = tuple[Rect, Rect, int, Track | None, float]


class _Collider(Restorable):
    _OWN = frozenset(
        {"_world", "_serial", "_rect", "_previous_rect", "_shape", "_collision_layer"}
        | {"_track", "_distance"}
    )
    _KIND: ClassVar[str]  # its name in a save
    _MOVING: ClassVar[bool]

    def __init__(
        self,
        world: Owner,
        serial: int,
        rect: Rect,
        shape: Shape,
        collision_layer: int,
        source: Any = None,
    ) -> None:
        self._world, self._serial = world, serial
        self._rect = self._previous_rect = rect
        self._shape, self._collision_layer = shape, collision_layer
        self._track: Track | None = None  # only a platform ever has one
        self._distance = 0.0
        if source is not None:
            # It may lead back to the world, so it is saved like an attribute that a game has added:
            # once the world is whole.
            vars(self)["source"] = source

    @property
    def removed(self) -> bool:
        """Whether it has been taken out of its world."""
        # A world that is constructed again may give this serial to the other kind of collider.
        return type(self._world._registry.colliders.get(self._serial)) is not type(self)

    @property
    def rect(self) -> Rect:
        """Where it is, as (x, y, width, height)."""
        self._live_registry()
        return self._rect

    @property
    def collision_layer(self) -> int:
        """Its layer bits. A body meets it if the body's mask shares one of them. Writable.

        With 0 nothing meets it, as for an open door. The world's grids follow a static's change.
        """
        self._live_registry()
        return self._collision_layer

    @collision_layer.setter
    def collision_layer(self, value: int) -> None:
        self._set_collision_layer(checked_bits("collision_layer", value))

    def _set_collision_layer(self, bits: int) -> None:
        registry = self._live_registry()
        if bits != self._collision_layer:
            registry.before_edit()
            registry.record_collider(self._serial)
            registry.scene.set_layers(self._serial, bits, self._MOVING)
            self._collision_layer = bits
            registry.after_edit(self._rect, self._MOVING)

    def remove(self) -> None:
        """Take it out of its world.

        Raises:
            ValueError: It has already been removed.
        """
        registry = self._live_registry()
        registry.before_edit()
        registry.record_collider(self._serial)
        registry.scene.remove(self._serial, self._MOVING)
        del registry.colliders[self._serial]
        registry.after_edit(self._rect, self._MOVING)

    def _register(self) -> None:
        registry = self._world._registry
        registry.before_edit()
        registry.record_collider(self._serial)
        registry.scene.add(
            self._serial, self._rect, self._shape.outline(), self._collision_layer, self._MOVING
        )
        registry.colliders[self._serial] = self
        registry.after_edit(self._rect, self._MOVING)

    def _moment(self) -> _Moment:
        return self._rect, self._previous_rect, self._collision_layer, self._track, self._distance

    def _put_back(self, moment: _Moment) -> None:
        """Be as a snapshot found it, pushing no body on the way."""
        registry = self._world._registry
        registry.record_collider(self._serial)
        self._rect, self._previous_rect, bits, self._track, self._distance = moment
        if self.removed:
            self._collision_layer = bits
            self._register()
            return
        if self._MOVING:
            registry.scene.place_platform(self._serial, self._rect)
        self._set_collision_layer(bits)

    def _saved(self) -> State:
        return {
            "class": type(self),
            "serial": self._serial,
            "rect": self._rect,
            "previous_rect": self._previous_rect,
            "shape": self._shape,
            "collision_layer": self._collision_layer,
        }

    @classmethod
    def _register_saved(cls, world: Owner, saved: State) -> Self:
        rect = checks.bounded_rect("a saved rect", saved["rect"])
        bits = checked_bits("a saved collision layer", saved["collision_layer"])
        shape, collider = checked_shape("a saved shape", saved["shape"]), object.__new__(cls)
        _Collider.__init__(collider, world, saved["serial"], rect, shape, bits)
        collider._previous_rect = saved["previous_rect"]
        collider._register()
        return collider

    def _live_registry(self) -> Registry:
        if self.removed:
            raise ValueError(f"this {type(self).__name__} has been removed from its world")
        return self._world._registry

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {'removed' if self.removed else self._rect}>"

    def _dependencies(self) -> tuple[Any, ...]:
        return (self._world,)

    def _constructor(self, fields: State) -> Call:
        return self._world._saved_part, (self._KIND, self._serial)


class Static(_Collider):
    """A shape at any place and size, from `World.add_static`.

    After `remove`, every member but `removed` raises `ValueError`.
    """

    __module__ = "fastmove"
    _KIND = "Static"
    _MOVING = False

    @property
    def shape(self) -> Shape:
        """The shape that is stretched over `rect`."""
        self._live_registry()
        return self._shape

    @property
    def source(self) -> Any:
        """What it stands for: the `source` given to `World.add_static`, or None.

        In a world from `Level.world`, it is the `LevelObject` that the static was made from.
        """
        self._live_registry()
        return vars(self).get("source")


class Platform(_Collider):
    """A box that the game moves, or that follows a path, from `World.add_platform`.

    After `remove`, every member but `removed` raises `ValueError`.
    """

    __module__ = "fastmove"
    _KIND = "Platform"
    _MOVING = True

    @property
    def one_way(self) -> bool:
        """Whether it is only a floor, which bodies pass through from below and the sides."""
        self._live_registry()
        return self._shape == ONE_WAY

    def move(self, offset: PointLike) -> None:
        """Move along x, then y, carrying riders and pushing bodies.

        Nothing stops a platform: a body that cannot give way is `crushed`. Call this on every step,
        before moving the bodies. It ends any path from `follow`.

        Args:
            offset: The move, as (dx, dy).

        Raises:
            TypeError: `offset` is not a pair of numbers.
            ValueError: The platform would end beyond 2^24 of zero, or has been removed.
        """
        dx, dy = checks.point("offset", offset)
        registry, (x, y, width, height) = self._live_registry(), self._rect
        checks.bounded_rect("the moved platform", (x + dx, y + dy, width, height))
        registry.record_collider(self._serial)
        moved = move_platform(registry.bodies, self._serial, dx, dy)
        self._previous_rect, self._rect, self._track = self._rect, moved, None

    def follow(self, points: ArrayLike, *, speed: float, loop: bool = False) -> None:
        """Set a path for `update` to move along, in place of any earlier one.

        The platform first goes straight to the first point, if it is not there. With only one
        point, it then stays.

        Args:
            points: The (x, y) that the platform's centre passes through, at least one.
            speed: World units a second.
            loop: Whether the last point joins the first. If not, it goes back and forth.

        Raises:
            TypeError: An argument has the wrong type.
            ValueError: There are no points, `speed` is not from 0 to 1e12, the platform would
                reach beyond 2^24 of zero, or it has been removed.
        """
        x, y, width, height = self.rect
        track = Track((x + width / 2, y + height / 2), points, speed, loop)
        for pick in min, max:
            center_x, center_y = map(pick, zip(*track.points, strict=True))
            reached = center_x - width / 2, center_y - height / 2, width, height
            checks.bounded_rect("the platform on its path", reached)
        self._live_registry().record_collider(self._serial)
        self._track, self._distance = track, track.start_distance

    def update(self, dt: float) -> None:
        """Move along the path from `follow`, carrying riders and pushing bodies as `move` does.

        Call this on every step, before moving the bodies. With no path, it stands still.

        Args:
            dt: Seconds to advance. With 0, nothing happens.

        Raises:
            TypeError: `dt` is not a number.
            ValueError: `dt` is not from 0 to 1e12, or the platform has been removed.
        """
        dt = checks.number("dt", dt, 0, MAX_SECONDS)
        registry = self._live_registry()
        if dt == 0:
            return
        registry.record_collider(self._serial)
        self._previous_rect = self._rect
        if self._track is None:
            return
        self._distance, centers = self._track.advance(self._distance, dt)
        for center_x, center_y in centers:
            x, y, width, height = self._rect
            dx, dy = center_x - width / 2 - x, center_y - height / 2 - y
            self._rect = move_platform(registry.bodies, self._serial, dx, dy)

    def interpolated(self, alpha: float) -> Rect:
        """Find where to draw the platform between two steps.

        Args:
            alpha: From 0, for the start of the move, to 1, for its end.

        Returns:
            Its (x, y, width, height), `alpha` of the way through its last move.

        Raises:
            TypeError: `alpha` is not a number.
            ValueError: `alpha` is outside 0 to 1, or the platform has been removed.
        """
        alpha = checks.number("alpha", alpha, 0, 1)
        (x, y, width, height), (old_x, old_y, _, _) = self.rect, self._previous_rect
        return *part_way((old_x, old_y), (x, y), alpha), width, height

    def _saved(self) -> State:
        track = None if self._track is None else self._track.saved(self._distance)
        return super()._saved() | {"track": track}

    @classmethod
    def _register_saved(cls, world: Owner, saved: State) -> Self:
        platform = super()._register_saved(world, saved)
        if saved["track"] is not None:
            platform._track, platform._distance = load_track(saved["track"])
        return platform


COLLIDER_CLASSES: dict[str, type[_Collider]] = {"Static": Static, "Platform": Platform}
