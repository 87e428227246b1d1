"""What a world holds, by serial number. Handles reach their world's contents through this."""

from functools import partial
from itertools import zip_longest
from typing import Any, Protocol, TypeAlias

from fastmove._base.types import Cell
from fastmove._base.undo import Changes, Mark, UndoLog
from fastmove.collision._edits import EditListener
from fastmove.collision.claims import BodyName, Claim
from fastmove.collision.motion._body_table import BodyTable
from fastmove.collision.motion._snapshots import BodySnapshot
from fastmove.collision.scene._collector import Collector
from fastmove.collision.scene._scene import Scene
from fastmove.collision.tile_layer import TileLayer

Captured: TypeAlias = tuple[Mark, BodySnapshot, dict[int, Any], list[Any], dict[BodyName, Claim]]


class Registry(EditListener):
    def __init__(self, layers: tuple[TileLayer, ...], sides: tuple[str, ...]) -> None:
        self.layers = layers  # their serials are their indices here
        self.sides = sides
        scene = Scene([layer._tiles for layer in layers], sides)
        self.collector = Collector(scene)
        self.colliders: dict[int, Any] = {}  # each Static and Platform
        self.undo = UndoLog()  # of those, by serial: (collider, its `_moment()`), or None
        self.batches: dict[int, Any] = {}  # each Bodies
        # Not a method, which would make a cycle and leave the layers to the garbage collector.
        bodies = BodyTable(self.collector, partial(_describe, layers, self.colliders))
        super().__init__(scene, bodies)
        self.claims: dict[BodyName, Claim] = {}  # of the walkers that have a solid body near
        self.grids: dict[object, Any] = {}  # by the checked arguments of `World.grid`
        self.next_serial = len(layers)  # never reused, so an old handle never finds a new object
        for layer in layers:
            layer._editor.listeners.add(self)

    def new_serial(self) -> int:
        self.next_serial += 1
        return self.next_serial - 1

    def record_collider(self, serial: int) -> None:
        """Call this before a static or a platform is added, changed or removed."""
        if self.undo.latest() is not None:
            each = self.colliders.get(serial)
            self.undo.record(serial, each and (each, each._moment()))

    def capture(self) -> Captured:
        """All but the layers. `next_serial` stays out, since a serial is never reused."""
        grids = [updater.capture() for updater in self.grid_updaters]
        batches, claims = self.batches.copy(), self.claims.copy()
        return self.undo.mark(), BodySnapshot(self.bodies), batches, grids, claims

    def restore(self, captured: Captured) -> None:
        """The layers must have been restored."""
        mark, bodies, batches, grids, claims = captured
        self.undo.rewind(mark, self._put_colliders_back)
        bodies.restore()
        self.batches, self.claims = batches.copy(), claims.copy()
        for updater, grid in zip_longest(self.grid_updaters, grids):
            updater.restore(grid)

    def _put_colliders_back(self, changes: Changes) -> None:
        for serial, earlier in changes.items():
            if earlier is not None:
                collider, moment = earlier
                collider._put_back(moment)
            elif serial in self.colliders:
                self.colliders[serial].remove()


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
