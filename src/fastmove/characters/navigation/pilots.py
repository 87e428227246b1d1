"""`Pilots`: the inputs that take platformer heroes to their goals."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastmove._base import checks, state
from fastmove._base.snapshots import NO_VERSION, Restorable
from fastmove._base.types import BoolArray, RectLike
from fastmove._base.views import read_only
from fastmove.characters.navigation._pilot_store import PilotStore
from fastmove.characters.navigation.jump_map import JumpMap
from fastmove.characters.platformer import Platformer
from fastmove.characters.platformers import Platformers


class Pilots(Restorable):
    """Gives the inputs that take heroes to their goals, or as close as they can get.

    On every step, call `heroes.update(jumps.dt, **pilots.inputs())`. A row is an index into the
    batch, or 0 for a single hero.

    Args:
        jumps: The map for this kind of hero. Any number of `Pilots` can share one.
        heroes: A `Platformers`, or one `Platformer`.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If the heroes have been removed, or differ from the map in their world, size,
            tuning, `collision_mask`, `step_height` or `max_slope`, or are floating.

    Example:
        >>> world = fm.World(fm.TileLayer([[0] * 8, [0] * 8, [1] * 8], 32, {1: fm.SOLID}))
        >>> hero = fm.Platformer(world.add_body((16, 64), 20, anchor="feet"))
        >>> pilots = fm.Pilots(fm.JumpMap(world, 20), hero)
        >>> pilots.go_to(0, (200, 64))
        >>> while not pilots.arrived[0]:
        ...     hero.update(1 / 60, **pilots.inputs())
        >>> hero.body.feet
        (200.0, 64.0)
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_jumps", "_heroes", "_mapper", "_store", "_edit_count"})

    def __init__(self, jumps: JumpMap, heroes: Platformers | Platformer) -> None:
        store = _new_store(jumps, heroes)
        if _bodies_of(heroes).removed:
            raise ValueError("these heroes have been removed from their world")
        store.check_heroes()
        self._jumps, self._heroes, self._mapper, self._store = jumps, heroes, jumps._mapper, store
        self._edit_count = self._mapper.edit_count  # when the moves were last checked

    @property
    def jumps(self) -> JumpMap:
        """The map that they follow."""
        return self._jumps

    @property
    def heroes(self) -> Platformers | Platformer:
        """What they steer."""
        return self._heroes

    @property
    def arrived(self) -> BoolArray:
        """Which rows stood on their goal, or had touched it and landed, at the last `inputs`."""
        return read_only(self._store.pilot_array["arrived"].astype(np.bool_))

    @property
    def stopped_short(self) -> BoolArray:
        """Which rows could get no closer at the last `inputs`. They go on if a way opens."""
        return read_only(self._store.pilot_array["stopped_short"].astype(np.bool_))

    def go_to(self, rows: ArrayLike | slice, goals: ArrayLike) -> None:
        """Send heroes to stand at a point. One that is making a move finishes that first.

        Repeating an order changes nothing, and a goal that moves is cheap to follow.

        Args:
            rows: One index, several, a slice, or a boolean for each row.
            goals: The (x, y) of the feet: one for all, or one each.

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If a row is outside the batch.
            ValueError: If a coordinate is out of range, or the goals do not match the rows.
        """
        store, chosen = self._chosen(rows)
        if checks.is_pair("goals", goals):
            store.send(chosen, [checks.point("goals", goals)])
        else:
            listed = checks.points_for("goals", goals, len(chosen)).tolist()
            store.send(chosen, [tuple(each) for each in listed])

    def go_touch(self, rows: ArrayLike | slice, rect: RectLike) -> None:
        """Send heroes to touch a rect, such as a coin in mid-air, and then to stop unhurt.

        Args:
            rows: One index, several, a slice, or a boolean for each row.
            rect: The (x, y, width, height).

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If a row is outside the batch.
            ValueError: If a number is out of range, or the rect has a negative size.
        """
        store, chosen = self._chosen(rows)
        store.send(chosen, [checks.rect("rect", rect)])

    def stop(self, rows: ArrayLike | slice) -> None:
        """Take heroes' goals away. Each finishes any move that it is making, and brakes.

        Args:
            rows: One index, several, a slice, or a boolean for each row.

        Raises:
            TypeError: If `rows` is of the wrong type.
            IndexError: If a row is outside the batch.
        """
        store, chosen = self._chosen(rows)
        store.send(chosen, [None])

    def inputs(self) -> dict[str, Any]:
        """Choose the inputs for one step. Call it once before each update of the heroes.

        Returns:
            The `move`, `jump_held`, `climb` and `run` for `update`. For a batch the first three are
            new arrays, which you may change. An inactive or removed row gets no input.

        Raises:
            ValueError: If a hero no longer matches the map, its velocity is out of range, or its
                last update had another `dt`.
        """
        fields = self._jumps._current()
        if self._mapper is not self._jumps._mapper or self._store.heroes is not self._heroes._store:
            self._load(self._fields() | {"is_checked": False})  # a state was loaded into either
        edit_count = self._mapper.edit_count
        columns: Any = self._store.steer(fields, edit_count != self._edit_count)
        self._edit_count = edit_count
        if isinstance(self._heroes, Platformer):
            columns = [column.item() for column in columns]
        move, jump_held, climb = columns
        return {
            "move": move,
            "jump_held": jump_held,
            "climb": climb,
            "run": self._jumps._settings["run"],
        }

    def __len__(self) -> int:
        return self._store.count

    def __repr__(self) -> str:
        return f"<Pilots {len(self)}>"

    def _chosen(self, rows: ArrayLike | slice) -> tuple[PilotStore, Any]:
        """The rows, and the store that they fit: an argument's own code may bring in another."""
        store = self._store
        listed = range(store.count)[rows] if isinstance(rows, slice) else rows
        return store, checks.indices("rows", listed, store.count)

    def _is_checked(self) -> bool:
        return self._edit_count == self._mapper.edit_count

    def _set_checked(self, is_checked: bool) -> None:
        self._edit_count = self._mapper.edit_count if is_checked else NO_VERSION

    def _fields(self) -> state.State:
        parts = {"jumps": self._jumps, "heroes": self._heroes, "is_checked": self._is_checked()}
        return parts | self._store.saved()

    def _load(self, fields: state.State) -> None:
        jumps, heroes = fields["jumps"], fields["heroes"]
        is_checked, store = (
            checks.flag("is_checked", fields["is_checked"]),
            _new_store(jumps, heroes),
        )
        store.load(fields)
        self._jumps, self._heroes, self._mapper, self._store = jumps, heroes, jumps._mapper, store
        self._set_checked(is_checked)

    def _dependencies(self) -> tuple[Restorable, ...]:
        return self._jumps, self._heroes

    def _capture(self) -> tuple[state.State, Any, bool]:
        parts = {name: vars(self)[name] for name in Pilots._OWN}
        return parts, self._store.capture(), self._is_checked()

    def _restore(self, captured: tuple[state.State, Any, bool]) -> None:
        parts, progress, is_checked = captured
        vars(self).update(parts)
        self._store.restore(progress)
        self._set_checked(is_checked)


def _bodies_of(heroes: Platformers | Platformer) -> Any:
    return heroes.bodies if isinstance(heroes, Platformers) else heroes.body


def _world_of(heroes: Platformers | Platformer) -> object:
    return heroes.bodies._world if isinstance(heroes, Platformers) else heroes.body.world


def _new_store(jumps: JumpMap, heroes: Platformers | Platformer) -> PilotStore:
    checks.instance("jumps", jumps, JumpMap)
    if not isinstance(heroes, Platformers | Platformer):
        raise TypeError(f"heroes must be a Platformers or a Platformer, not {checks.show(heroes)}")
    if not _bodies_of(heroes).removed and _world_of(heroes) is not jumps.world:
        raise ValueError("the heroes are in another world than their JumpMap")
    first, count = (0, len(heroes)) if isinstance(heroes, Platformers) else (heroes._number, 1)
    trial = jumps._live_mapper().new_trial(sees_moving=True)
    return PilotStore(heroes._store, first, count, trial)
