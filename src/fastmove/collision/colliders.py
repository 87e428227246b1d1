"""Shapes off the grid: statics, and platforms that move."""

from typing import Any, ClassVar

from fastmove._base import checks
from fastmove._base.snapshots import Restorable
from fastmove._base.state import Call, State
from fastmove._base.types import PointLike, Rect
from fastmove.collision.motion._platforms import move_platform
from fastmove.collision.registry import Owner, Registry
from fastmove.collision.shapes import ONE_WAY, Shape, checked_shape


class _Collider(Restorable):
    _OWN = frozenset(
        {"_world", "_serial", "_rect", "_previous_rect", "_shape", "_collision_layer", "_source"}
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
        self._source = source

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
        """Its layer bits. A body meets it if the body's mask shares one of them."""
        self._live_registry()
        return self._collision_layer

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
        registry.after_edit(self._rect)

    def _register(self) -> None:
        registry = self._world._registry
        registry.before_edit()
        registry.record_collider(self._serial)
        registry.scene.add(
            self._serial, self._rect, self._shape.outline(), self._collision_layer, self._MOVING
        )
        registry.colliders[self._serial] = self
        registry.after_edit(self._rect)

    def _put_back(self, rect: Rect, previous_rect: Rect) -> None:
        """Be where a snapshot found it, pushing no body on the way."""
        if self.removed:
            self._rect, self._previous_rect = rect, previous_rect
            self._register()
        elif self._MOVING:
            self._world._registry.record_collider(self._serial)
            self._world._registry.scene.place_platform(self._serial, rect)
            self._rect, self._previous_rect = rect, previous_rect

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
    def _register_saved(cls, world: Owner, saved: State) -> None:
        rect = checks.bounded_rect("a saved rect", saved["rect"])
        shape, collider = checked_shape("a saved shape", saved["shape"]), object.__new__(cls)
        _Collider.__init__(collider, world, saved["serial"], rect, shape, saved["collision_layer"])
        collider._previous_rect = saved["previous_rect"]
        collider._register()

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


class Platform(_Collider):
    """A box that the game moves, from `World.add_platform`.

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
        before moving the bodies.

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
        self._previous_rect, self._rect = self._rect, moved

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
        return old_x + (x - old_x) * alpha, old_y + (y - old_y) * alpha, width, height


COLLIDER_CLASSES: dict[str, type[_Collider]] = {"Static": Static, "Platform": Platform}
