"""A range of a world's body table, read and written through numpy views."""

from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmove._base import checks, state
from fastmove._base.snapshots import Restorable
from fastmove._base.types import BoolArray, FloatArray
from fastmove._base.views import read_only, writable
from fastmove.collision._body import MIN_SIZE, Body, checked_size, handle
from fastmove.collision.motion import _step
from fastmove.collision.motion._body_store import BodyMovers, BodyStore
from fastmove.collision.registry import Owner

Anchor: TypeAlias = Literal["center", "feet", "topleft"]

# What a `Body` lets a game set. Set on a batch, these would be kept and silently do nothing.
_ROW_SETTINGS = frozenset(
    {"solid", "pushable", "floating", "collision_mask", "collision_layer", "step_height"}
    | {"max_slope", "velocity", "vx", "vy"}
)


class Bodies(Restorable):
    """Bodies that move in one call, from `World.add_bodies`. Solid ones move in row order.

    `bodies[row]` is a `Body`, `len` counts the rows, and iterating skips removed ones. The array
    properties are views with a row per body, which never move and so can be kept. Only `velocities`
    and `active` are writable. After `remove`, every member but `removed` and `len` raises
    `ValueError`.
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_world", "_serial", "_own_store"})

    def __init__(self, world: Owner, serial: int, store: BodyStore) -> None:
        self._world, self._serial, self._own_store = world, serial, store

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _ROW_SETTINGS and not hasattr(type(self), name):
            raise AttributeError(
                f"a batch has no {name}: set it on a row, as in bodies[0].{name}"
                + (", or write to bodies.velocities" if name.startswith("v") else "")
            )
        super().__setattr__(name, value)

    def _check_live(self) -> None:
        if self.removed:
            raise ValueError("these Bodies have been removed from their world")

    @property
    def _store(self) -> BodyStore:
        self._check_live()
        return self._own_store

    @property
    def removed(self) -> bool:
        """Whether the whole batch has been taken out of its world."""
        return self._serial not in self._world._registry.batches

    @property
    def positions(self) -> FloatArray:
        """The centres, as a read-only (n, 2) view."""
        return read_only(self._store.position_array)

    @property
    def previous_positions(self) -> FloatArray:
        """The centres at the end of the move before the last, as a read-only (n, 2) view."""
        return read_only(self._store.state_array["previous"])

    @property
    def velocities(self) -> FloatArray:
        """Each (vx, vy) in world units a second, as a writable (n, 2) view."""
        return writable(self._store.velocity_array)

    @velocities.setter
    def velocities(self, value: ArrayLike) -> None:
        self._store.velocity_array[:] = checks.numbers("velocities", value)

    @property
    def active(self) -> BoolArray:
        """Which rows take part, as a writable view. The others stand still, and stop nothing."""
        return writable(self._store.active_array)

    @active.setter
    def active(self, value: ArrayLike) -> None:
        self._store.active_array[:] = checks.booleans("active", value)

    @property
    def on_floor(self) -> BoolArray:
        """Each row's `Body.on_floor`, as a read-only view."""
        return read_only(self._store.state_array["on_floor"])

    @property
    def on_wall(self) -> BoolArray:
        """Each row's `Body.on_wall`, as a read-only view."""
        return read_only(self._store.state_array["on_wall"])

    @property
    def on_ceiling(self) -> BoolArray:
        """Each row's `Body.on_ceiling`, as a read-only view."""
        return read_only(self._store.state_array["on_ceiling"])

    @property
    def on_ladder(self) -> BoolArray:
        """Each row's `Body.on_ladder`. A kept view shows a level's edits after the next move."""
        return self._current("on_ladder")

    @property
    def embedded(self) -> BoolArray:
        """Each row's `Body.embedded`. A kept view shows a level's edits after the next move."""
        return self._current("embedded")

    @property
    def crushed(self) -> BoolArray:
        """Each row's `Body.crushed`. A kept view shows a level's edits after the next move."""
        return self._current("crushed")

    def _current(self, flag: str) -> BoolArray:
        _step.refresh_rows(self._store, 0, len(self))
        return read_only(self._store.state_array[flag])

    def rects(self) -> FloatArray:
        """List the boxes, ready for `overlapping_pairs`.

        Returns:
            A new (n, 4) array of (x, y, width, height). A removed or inactive row has no size.

        Raises:
            ValueError: The bodies have been removed.
        """
        return self._store.rects()

    def touched_by(self, others: "Bodies") -> NDArray[np.int64]:
        """Find which of some solid bodies each of these touched, as `Body.touched` would.

        Args:
            others: A batch of the same world, which may be this one.

        Returns:
            A new array with, for each row, the row of `others` that its last move touched, or -1.

        Raises:
            TypeError: `others` is not a `Bodies`.
            ValueError: It is another world's, or either batch has been removed.
        """
        if checks.instance("others", others, Bodies)._world is not self._world:
            raise ValueError("others must be bodies of the same world")
        return self._store.touched_rows(others._store, others._serial)

    def interpolated(self, alpha: float) -> FloatArray:
        """Find where to draw the bodies between two steps.

        Args:
            alpha: From 0, for the start of the move, to 1, for its end.

        Returns:
            A new (n, 2) array of the centres `alpha` of the way through the last move.

        Raises:
            TypeError: `alpha` is not a number.
            ValueError: `alpha` is outside 0 to 1, or the bodies have been removed.
        """
        return self._store.interpolated(checks.number("alpha", alpha, 0, 1))

    def move_and_slide(self, dt: float, *, gravity: float = 0.0) -> None:
        """Move each active body as `Body.move_and_slide` would.

        Args:
            dt: The length of the step in seconds. 0 does nothing.
            gravity: In world units a second squared. `gravity * dt` is first added to each active
                body's vy.

        Raises:
            TypeError: An argument has the wrong type.
            ValueError: `dt` is negative, an argument or an active row's velocity is not finite, or
                the bodies have been removed. No body has then moved.
        """
        _step.move_all(self._store, checks.number("dt", dt, 0), checks.number("gravity", gravity))

    def teleport(self, rows: ArrayLike, positions: ArrayLike, *, anchor: Anchor = "center") -> None:
        """Put some bodies somewhere new, as `Body.teleport` would.

        Args:
            rows: One index, several, or a boolean for each row.
            positions: One (x, y) for all of them, or one each.
            anchor: Which point of the box goes there: "center", "feet" or "topleft".

        Raises:
            TypeError: An argument has the wrong type.
            IndexError: A row is outside the batch.
            ValueError: The positions are out of range or do not match the rows, `anchor` is
                unknown, or one of the bodies has been removed.
        """
        store = self._store
        chosen = checks.indices("rows", rows, store.count)
        places = checks.points_for("positions", positions, len(chosen))
        anchor_name = checks.choice("anchor", anchor, _step.ANCHORS)
        gone = chosen[store.state_array["removed"][chosen]]
        if gone.size:
            raise ValueError(f"the body in row {gone[0]} has been removed from its world")
        _step.place_all(store, chosen, places, anchor_name)

    def remove(self) -> None:
        """Take all of the bodies out of their world. Kept views hold their last values.

        Raises:
            ValueError: They have already been removed.
        """
        self._check_live()
        registry = self._world._registry
        registry.bodies.remove_batch(self._serial)
        del registry.batches[self._serial]

    def __len__(self) -> int:
        return self._own_store.count

    def __getitem__(self, row: int) -> Body:
        if not -len(self) <= checks.integer("row", row) < len(self):
            raise IndexError(f"row {row} is outside {len(self)} bodies")
        return handle(self._world, self._world._registry.bodies, self._store, row)

    def __iter__(self) -> Iterator[Body]:
        """The bodies that have not been removed."""
        return (body for row in range(len(self)) if not (body := self[row]).removed)

    def __repr__(self) -> str:
        return f"<Bodies {'removed' if self.removed else len(self)}>"

    def _movers(self) -> BodyMovers:
        return BodyMovers(self._store, 0, len(self), self._serial)

    def _dependencies(self) -> tuple[Any, ...]:
        return (self._world,)

    def _constructor(self, fields: state.State) -> state.Call:
        return self._world._saved_part, ("Bodies", self._serial)


def checked_sizes(size: Any, count: int) -> FloatArray:
    """A (count, 2) array, from one size for all or a (width, height) each."""
    if checks.array("size", size).ndim < 2:
        return np.broadcast_to(checked_size(size), (count, 2))
    sizes = checks.points_for("size", size, count)
    if sizes.min(initial=1) < MIN_SIZE:
        row = np.argmax((sizes < MIN_SIZE).any(axis=1))
        raise ValueError(
            f"size must be at least {MIN_SIZE}, and row {row} is {sizes[row].tolist()}"
        )
    return sizes
