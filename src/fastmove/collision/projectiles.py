"""A pool of shots that fly straight, and say what they hit."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmove._base import checks, state
from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.snapshots import Restorable
from fastmove._base.types import BoolArray, FloatArray
from fastmove._base.views import read_only, writable
from fastmove.collision._shots import Shots
from fastmove.collision.hits import ProjectileHits
from fastmove.collision.shapes import ALL, checked_bits
from fastmove.collision.targets import (
    NO_NAME,
    Ignored,
    Target,
    checked_targets,
    compile_targets,
    ignored_rows,
)
from fastmove.collision.world import World

MAX_CAPACITY = 2**22  # at 65 bytes each
MAX_BOUNCES = 2**62  # they are counted in 64 bits
_NOBODY = np.array([NO_NAME], np.int64)

_FARTHEST = 1e100  # world units; a formation can march past the limit on coordinates
_require = partial(state.require, "Projectiles")


class Projectiles(Restorable):
    """Up to `capacity` shots that fly straight, until they hit something or their time runs out.

    Against the level a shot is a ray, which stops or bounces. Against a target it is a disc, and
    hits however fast either moves. A shot is a row in the views, which never move and so can be
    kept. `len` counts the shots in flight.

    Args:
        world: The level. Its solid bodies count as walls, unless they are targets.
        capacity: The most shots in flight at once, from 1 to 2**22.
        radius: That of every shot, against targets; at least 0.
        targets: One or several of `Body`, `Bodies`, `Crowd` and `Formation`. They are hit whatever
            their layers, solid or not. One that has been removed is not hit.
        collision_mask: The bits of the collision layers that count as walls.
        bounces: How many times a shot bounces off walls. The next wall stops it.

    Raises:
        TypeError: An argument has the wrong type.
        ValueError: A number is out of range, or a target is a body of another world.

    Example:
        >>> world = fm.World(fm.TileLayer([[0, 0, 1]], 16, {1: fm.SOLID}))
        >>> shots = fm.Projectiles(world, 100)
        >>> rows = shots.fire((8, 8), (400, 0))
        >>> shots.update(0.1).points.tolist()
        [[32.0, 8.0]]
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_world", "_targets", "_settings", "_shots", "_seen", "_arrays"})

    def __init__(
        self,
        world: World,
        capacity: int,
        *,
        radius: float = 0.0,
        targets: Target | Iterable[Target] = (),
        collision_mask: int = ALL,
        bounces: int = 0,
    ) -> None:
        checks.instance("world", world, World)
        settings: dict[str, Any] = {
            "capacity": checks.integer("capacity", capacity, 1, MAX_CAPACITY),
            "radius": checks.number("radius", radius, 0, MAX_COORDINATE),
            "collision_mask": checked_bits("collision_mask", collision_mask),
            "bounces": checks.integer("bounces", bounces, 0, MAX_BOUNCES),
        }
        listed = checked_targets(targets, world)
        shots = Shots(settings["capacity"], settings["radius"], settings["collision_mask"])
        self._seen = compile_targets(listed)
        self._world, self._targets, self._settings = world, listed, settings
        self._shots, self._arrays = shots, shots.arrays

    @property
    def world(self) -> World:
        """The world that the shots fly through."""
        return self._world

    @property
    def targets(self) -> tuple[Target, ...]:
        """The targets, in the order given."""
        return self._targets

    @property
    def capacity(self) -> int:
        """The most shots in flight at once, and the number of rows in each view."""
        return int(self._settings["capacity"])

    @property
    def radius(self) -> float:
        """The radius of every shot."""
        return float(self._settings["radius"])

    @property
    def positions(self) -> FloatArray:
        """The centres, as a read-only (capacity, 2) view. A shot stays where it ended."""
        return read_only(self._arrays["positions"])

    @property
    def velocities(self) -> FloatArray:
        """Each (vx, vy) in world units a second, as a writable (capacity, 2) view.

        A shot that has ended keeps its last velocity.
        """
        return writable(self._arrays["velocities"])

    @velocities.setter
    def velocities(self, value: ArrayLike) -> None:
        self._assign("velocities", checks.numbers("velocities", value))

    @property
    def active(self) -> BoolArray:
        """Which rows are in flight, as a writable view. Clear one to end its shot with no hit."""
        return writable(self._arrays["active"])

    @active.setter
    def active(self, value: ArrayLike) -> None:
        self._assign("active", checks.booleans("active", value))

    def _assign(self, name: str, values: NDArray[Any]) -> None:
        array = self._arrays[name]
        if values.shape not in ((), array.shape[1:], array.shape):
            raise ValueError(
                f"{name} must be one value for all, or have shape {array.shape}, not {values.shape}"
            )
        array[:] = values

    def fire(
        self,
        starts: ArrayLike,
        velocities: ArrayLike,
        *,
        seconds: ArrayLike = math.inf,
        ignore: Ignored | None = None,
    ) -> NDArray[np.int64]:
        """Add one shot or many. They first move, and can first hit, in the next `update`.

        Args:
            starts: One (x, y) for all, or one each.
            velocities: One (vx, vy) for all, or one each, in world units a second.
            seconds: How long they last: one number for all, or one each. By default they fly until
                they hit something.
            ignore: The shooter, which they never hit. It is a `Body`, or a pair of a crowd,
                formation or batch and rows of it: one row for all, one each, or a mask of as many.

        Returns:
            The rows of the new shots, which are the lowest that were free.

        Raises:
            TypeError: An argument has the wrong type.
            IndexError: A row of `ignore` is out of range.
            ValueError: A number is out of range, the lengths do not match, `ignore` is another
                world's, or the pool has no room for them all. None has then been fired.
        """
        places, speeds = checks.numbers("starts", starts), checks.numbers("velocities", velocities)
        several = speeds if _is_one_pair(places) else places
        count = 1 if _is_one_pair(several) else len(several)
        new = (
            _pairs_for("starts", places, count),
            _pairs_for("velocities", speeds, count),
            _lifetimes(seconds, count),
            self._ignored_names(ignore, count),
        )
        return self._shots.fire(count, *new, self._settings["bounces"])

    def _ignored_names(self, ignore: Any, count: int) -> NDArray[np.int64]:
        """One name for all of some shots, or one each."""
        if ignore is None:
            return _NOBODY
        source, rows = ignored_rows(ignore, self._targets, self._world)
        if len(rows) == 1:
            return np.array([(source, rows[0])], np.int64)
        if len(rows) != count:
            raise ValueError(f"ignore must have one row, or {count}, not {len(rows)}")
        return np.column_stack([np.full_like(rows, source), rows])

    def update(self, dt: float) -> ProjectileHits:
        """Move every shot. Call it on every step, after the targets have moved.

        Each target is taken to have come in a straight line from where the last update saw it,
        unless it has been added or teleported since.

        Args:
            dt: The length of the step in seconds. 0 does nothing.

        Returns:
            The shots that a wall or a target stopped, which are no longer active. Bounces are not
            hits, and nor is running out of time.

        Raises:
            TypeError: `dt` is not a number.
            ValueError: `dt` is negative, or it or an active shot's velocity is not finite. No shot
                has then moved.
        """
        seconds, world = checks.number("dt", dt, 0), self._world
        found = self._shots.update(world._registry.collector, self._seen, seconds)
        return ProjectileHits._named(found[:3], world, self._targets, found[3])

    def __len__(self) -> int:
        """The number of shots in flight."""
        return int(np.count_nonzero(self._arrays["active"]))

    def __repr__(self) -> str:
        return f"<Projectiles: {len(self)} in flight, with room for {self.capacity}>"

    def _fields(self) -> state.State:
        return {
            "world": self._world,
            "targets": self._targets,
            "settings": dict(self._settings),
            "shots": {name: state.packed(array) for name, array in self._arrays.items()},
            "seen": [state.packed(array) for array in self._seen.last_seen()],
        }

    def _load(self, fields: state.State) -> None:
        loaded = Projectiles(fields["world"], targets=fields["targets"], **fields["settings"])
        arrays = loaded._arrays
        for name, array in arrays.items():
            saved = state.unpacked(fields["shots"][name])
            fits = (saved.dtype, saved.shape) == (array.dtype, array.shape)
            _require(fits, f"its array of {name} has the wrong type or shape")
            array[:] = saved
        halved = arrays["positions"] / 2  # rounding may put a shot just past the limit
        _require((abs(halved) <= MAX_COORDINATE).all(), "a shot's position is out of range")
        _require((arrays["seconds"] >= 0).all(), "a shot's lifetime is out of range")
        bounces, most = arrays["bounces"], loaded._settings["bounces"]
        _require(((bounces >= 0) & (bounces <= most)).all(), "a shot's bounces are out of range")
        seen = [state.unpacked(each) for each in fields["seen"]]
        types = [each.dtype for each in loaded._seen.last_seen()]
        _require([each.dtype for each in seen] == types, "its targets' arrays have the wrong types")
        _require((abs(seen[1]) <= _FARTHEST).all(), "a target's position is out of range")
        try:
            loaded._seen.recall(*seen)
        except ValueError as error:
            raise state.damaged("Projectiles", str(error)) from error
        vars(self).update(vars(loaded))

    def _dependencies(self) -> tuple[Any, ...]:
        return self._world, *self._targets

    def _capture(self) -> Any:
        parts = {name: vars(self)[name] for name in Projectiles._OWN}
        return parts, [array.copy() for array in self._arrays.values()], self._seen.last_seen()

    def _restore(self, captured: Any) -> None:
        parts, copies, seen = captured
        vars(self).update(parts)
        for array, copy in zip(self._arrays.values(), copies, strict=True):
            array[:] = copy
        self._seen.recall(*seen)


def _is_one_pair(array: NDArray[Any]) -> bool:
    """One for all may be a single row, as `positions[ids]` gives for one shooter."""
    return array.shape in ((), (2,), (1, 2))


def _pairs_for(name: str, array: NDArray[Any], count: int) -> FloatArray:
    """One row, or `count`, in a new array: the caller's may be a view of the pool."""
    if _is_one_pair(array):
        point = checks.point(name, (array[0] if array.ndim == 2 else array).tolist())
        return checks.points_for(name, point, 1)
    return checks.points_for(name, array, count).copy()


def _lifetimes(value: ArrayLike, count: int) -> FloatArray:
    seconds = checks.numbers("seconds", value).astype(np.float64)
    if seconds.shape not in ((), (count,)):
        raise ValueError(f"seconds must be one number, or {count}, not shape {seconds.shape}")
    seconds = seconds.reshape(-1)
    if seconds.size and not (least := seconds.item(seconds.argmin())) >= 0:  # a NaN comes first
        raise ValueError(f"seconds must be at least 0, not {least}")
    return seconds
