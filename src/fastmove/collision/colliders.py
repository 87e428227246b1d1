"""Shapes off the grid: statics, and platforms that move."""

from typing import Any, ClassVar, Protocol

from fastmove._base import checks
from fastmove._base.state import Call, Saved, State
from fastmove._base.types import PointLike, Rect
from fastmove.collision.motion._step import move_platform
from fastmove.collision.registry import Registry
from fastmove.collision.shapes import ONE_WAY, Shape


class Owner(Protocol):
    """The World, as its handles see it."""

    _registry: Registry

    def _saved_part(self, kind: str, *key: Any) -> Any: ...


class _Fixture(Saved):
    _OWN = frozenset({"_world", "_serial", "_rect", "_previous_rect", "_shape", "_collision_layer"})
    _MOVING: ClassVar[bool]

    def __init__(
        self, world: Owner, serial: int, rect: Rect, shape: Shape, collision_layer: int
    ) -> None:
        self._world, self._serial = world, serial
        self._rect = self._previous_rect = rect
        self._shape, self._collision_layer = shape, collision_layer

    @property
    def removed(self) -> bool:
        return self._serial not in self._world._registry.fixtures

    @property
    def rect(self) -> Rect:
        self._registry()
        return self._rect

    @property
    def collision_layer(self) -> int:
        self._registry()
        return self._collision_layer

    def remove(self) -> None:
        stage = self._registry()
        stage.before_edit()
        stage.scene.remove(self._serial, self._MOVING)
        del stage.fixtures[self._serial]
        stage.after_edit(self._rect)

    def _enter(self) -> None:
        stage = self._world._registry
        stage.before_edit()
        stage.scene.add(
            self._serial, self._rect, self._shape.outline(), self._collision_layer, self._MOVING
        )
        stage.fixtures[self._serial] = self
        stage.after_edit(self._rect)

    def _saved(self) -> State:
        return {
            "kind": type(self).__name__,
            "serial": self._serial,
            "rect": self._rect,
            "previous_rect": self._previous_rect,
            "shape": self._shape,
            "collision_layer": self._collision_layer,
        }

    @classmethod
    def _enter_saved(cls, world: Owner, saved: State) -> None:
        rect = checks.bounded_rect("a saved rect", saved["rect"])
        fixture = cls(world, saved["serial"], rect, saved["shape"], saved["collision_layer"])
        fixture._previous_rect = saved["previous_rect"]
        fixture._enter()

    def _registry(self) -> Registry:
        if self.removed:
            raise ValueError(f"this {type(self).__name__} has been removed from its world")
        return self._world._registry

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {'removed' if self.removed else self._rect}>"

    def _constructor(self, fields: State) -> Call:
        return self._world._saved_part, (type(self).__name__, self._serial)


class Static(_Fixture):
    """A shape at any place and size, from `World.add_static`."""

    __module__ = "fastmove"
    _MOVING = False

    @property
    def shape(self) -> Shape:
        self._registry()
        return self._shape


class Platform(_Fixture):
    """A box that the game moves, from `World.add_platform`."""

    __module__ = "fastmove"
    _MOVING = True

    @property
    def one_way(self) -> bool:
        self._registry()
        return self._shape == ONE_WAY

    def move(self, offset: PointLike) -> None:
        """Move along x, then y, carrying riders and pushing bodies. Nothing stops a platform."""
        stage, (x, y, width, height) = self._registry(), self._rect
        dx, dy = checks.point("offset", offset)
        checks.bounded_rect("the moved platform", (x + dx, y + dy, width, height))
        stage.before_edit()
        moved = move_platform(stage.scene, stage.stores.values(), self._serial, dx, dy)
        self._previous_rect, self._rect = self._rect, moved

    def interpolated(self, alpha: float) -> Rect:
        """The rect `alpha` of the way through its last move, for drawing."""
        alpha = checks.number("alpha", alpha, 0, 1)
        (x, y, width, height), (old_x, old_y, _, _) = self.rect, self._previous_rect
        return old_x + (x - old_x) * alpha, old_y + (y - old_y) * alpha, width, height
