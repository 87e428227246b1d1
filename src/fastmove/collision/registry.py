"""What a world holds, by serial number. Handles reach their world's contents through this."""

from typing import Any

from fastmove._base.types import Cell, Rect
from fastmove.collision.motion._body_store import BodyStore, record_contacts
from fastmove.collision.scene._scene import Scene
from fastmove.collision.tile_layer import TileLayer
from fastmove.collision.world_grid import Follower


class Registry:
    def __init__(self, layers: tuple[TileLayer, ...], sides: tuple[str, ...]) -> None:
        self.layers = layers  # their serials are their places here
        self.sides = sides
        self.scene = Scene([layer._tiles for layer in layers], sides)
        self.fixtures: dict[int, Any] = {}  # the handles of statics and platforms
        self.stores: dict[int, BodyStore] = {}
        self.followers: list[Follower] = []
        self.next_serial = len(layers)  # never reused, so no handle refers to a newcomer
        for layer in layers:
            layer._watchers.add(self)

    def new_serial(self) -> int:
        self.next_serial += 1
        return self.next_serial - 1

    def before_edit(self) -> None:
        record_contacts(self.scene, self.stores.values())

    def after_edit(self, rect: Rect) -> None:
        """Shapes within `rect` have come or gone."""
        self.scene.version += 1
        for follower in self.followers:
            follower.follow(rect)

    def describe(self, source: int, index: int, tile: int) -> tuple[Any, Cell | None, int | None]:
        """The collider, cell and tile that the kernels' numbers stand for."""
        if 0 <= source < len(self.layers):
            y, x = divmod(index, self.layers[source].width)
            return self.layers[source], (x, y), tile
        return self.fixtures.get(source), None, None
