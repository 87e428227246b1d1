"""Snapshots: the state of live objects, kept in memory and put back in place.

Unlike a pickle, a snapshot replaces no object, so handles and views stay good. Small state is
copied. Large state that changes little, such as a map, keeps an `UndoLog` instead.
"""

from collections.abc import Iterable
from typing import Any, ClassVar, NoReturn

from fastmove._base import checks
from fastmove._base.state import Saved, require

# Restoring a grid gives it a new version. Whatever was stale when the snapshot was taken gets this
# one, which no grid has, and so stays stale.
NO_VERSION = -1


class Restorable(Saved):
    """The base of everything that a snapshot takes.

    By default it takes the attributes named in `_CHANGING`, and copies those that are lists or
    dicts. A class that holds anything else writes `_capture` and `_restore`.
    """

    __slots__ = ()
    _CHANGING: ClassVar[tuple[str, ...]] = ()

    def _check_loaded(self) -> None:
        super()._check_loaded()
        for name in self._CHANGING:
            require(type(self).__name__, hasattr(self, name), f"it has no {name}")

    def _dependencies(self) -> Iterable["Restorable"]:
        """What a snapshot takes along with this object, and restores before it."""
        return ()

    def _capture(self) -> Any:
        """The present state. Taking it must not change what the object does next."""
        return [_unshared(getattr(self, name)) for name in self._CHANGING]

    def _restore(self, captured: Any) -> None:
        """Go back to what `_capture` gave, which may be used again and so must not be changed."""
        for name, value in zip(self._CHANGING, captured, strict=True):
            setattr(self, name, _unshared(value))


class Snapshot:
    """A moment that some objects can go back to, from `snapshot`.

    It lives in memory only. For a save game, pickle the objects themselves.
    """

    __module__ = "fastmove"
    __slots__ = ("_captures",)

    def __init__(self, captures: list[tuple[Restorable, Any]]) -> None:
        self._captures = captures

    def restore(self) -> None:
        """Put the objects back as they were, in place.

        What was added since is removed, and what was removed comes back under its old handles.
        Snapshots can be restored any number of times, in any order.
        """
        for thing, captured in self._captures:
            thing._restore(captured)

    def __repr__(self) -> str:
        return f"<Snapshot of {len(self._captures)} objects>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Snapshot cannot be pickled or copied; pickle the objects that it took")


def snapshot(*things: object) -> Snapshot:
    """Take the state of some objects, to go back to later.

    An object brings what it depends on: a controller its world, a world its layers and grids, a
    crowd its grids and world, a sensor its target, projectiles their world and targets, pilots
    their heroes and jump map, and a clock its buttons. Attributes that a game has added are not
    taken.

    Args:
        things: Worlds, layers, grids, flow fields, controllers, crowds, fleets, formations,
            sensors, projectiles, jump maps, pilots, clocks and buttons. A body, batch, static or
            platform stands for its world.

    Returns:
        The snapshot. While it lives, maps keep a log of their edits.

    Raises:
        TypeError: One of the things is of another kind.

    Example:
        >>> grid = fm.Grid(np.ones((3, 3), dtype=bool))
        >>> before = fm.snapshot(grid)
        >>> grid.set_walkable((1, 1), False)
        >>> before.restore()
        >>> grid.is_walkable((1, 1))
        True
    """
    found: dict[int, Restorable] = {}
    for thing in things:
        if not hasattr(type(thing), "_dependencies"):
            raise TypeError(
                f"this {type(thing).__name__} cannot be snapshotted: {checks.show(thing)}. Give "
                "worlds, grids, controllers, crowds, fleets, formations, sensors, projectiles, "
                "jump maps, pilots or clocks, one by one"
            )
        _gather(thing, found)
    return Snapshot([(thing, thing._capture()) for thing in found.values()])


def _gather(thing: Any, found: dict[int, Restorable]) -> None:
    """Add an object after all that it depends on."""
    if id(thing) not in found:
        for dependency in thing._dependencies():
            _gather(dependency, found)
        if isinstance(thing, Restorable):  # a Body only stands for its world
            found[id(thing)] = thing


def _unshared(value: Any) -> Any:
    return value.copy() if type(value) in (list, dict) else value
