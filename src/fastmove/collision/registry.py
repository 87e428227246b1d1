"""What a world holds, by serial number. Handles reach their world's contents through this."""

from functools import partial
from typing import Any, Protocol

from fastmove._base.types import Cell, Rect
from fastmove.collision.motion._body_table import BodyTable
from fastmove.collision.scene._collector import Collector
from fastmove.collision.scene._scene import Scene
from fastmove.collision.tile_layer import TileLayer
from fastmove.collision.world_grid import GridUpdater


class Registry:
    def __init__(self, layers: tuple[TileLayer, ...], sides: tuple[str, ...]) -> None:
        self.layers = layers  # their serials are their indices here
        self.sides = sides
        self.scene = Scene([layer._tiles for layer in layers], sides)
        self.collector = Collector(self.scene)
        self.colliders: dict[int, Any] = {}  # each Static and Platform
        self.batches: dict[int, Any] = {}  # each Bodies
        # Not a method, which would make a cycle and leave the layers to the garbage collector.
        self.bodies = BodyTable(self.collector, partial(_describe, layers, self.colliders))
        self.grid_updaters: list[GridUpdater] = []
        self.next_serial = len(layers)  # never reused, so an old handle never finds a new object
        for layer in layers:
            layer._listeners.add(self)

    def new_serial(self) -> int:
        self.next_serial += 1
        return self.next_serial - 1

    def before_edit(self) -> None:
        self.bodies.record_contacts()

    def after_edit(self, rect: Rect) -> None:
        """Shapes within `rect` have been added or removed."""
        self.scene.version += 1
        for updater in self.grid_updaters:
            updater.update(rect)


class Owner(Protocol):
    """The World, as its handles see it."""

    _registry: Registry

    def _saved_part(self, kind: str, *key: Any) -> Any: ...


def _describe(
    layers: tuple[TileLayer, ...], colliders: dict[int, Any], source: int, index: int, tile: int
) -> tuple[Any, Cell | None, int | None]:
    """The collider, cell and tile that the kernels' numbers stand for."""
    if 0 <= source < len(layers):
        y, x = divmod(index, layers[source].width)
        return layers[source], (x, y), tile
    return colliders.get(source), None, None
