"""`Platformers`: many side-view characters, which update in one call."""

import copy
import operator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmove._base import checks
from fastmove._base.snapshots import Restorable
from fastmove._base.state import Call, State
from fastmove._base.types import BoolArray
from fastmove.characters._hero_store import HeroStore
from fastmove.characters.platformer import DEFAULT_TUNING, MAX_MOVE_SECONDS, Platformer
from fastmove.characters.tuning import PlatformerTuning
from fastmove.collision._body import Body
from fastmove.collision.bodies import Bodies


class Platformers(Restorable):
    """A hero for each row of some bodies. They move exactly as so many `Platformer`s would.

    `heroes[row]` is the `Platformer` of one row, for a bounce or a tuning of its own, and `len`
    counts the rows. `states`, `facing`, `jumped` and `landed` are read-only views that never move.
    A row whose body is inactive or removed stands still.

    Args:
        bodies: The bodies to drive. Their present sizes are the standing sizes, and they stop
            floating.
        tuning: The speeds, accelerations and timings of all.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If the bodies have been removed.

    Example:
        >>> world = fm.World(fm.TileLayer([[0] * 8, [0] * 8, [1] * 8], 32, {1: fm.SOLID}))
        >>> heroes = fm.Platformers(world.add_bodies([(16, 64), (80, 64)], 20, anchor="feet"))
        >>> heroes.update(1 / 60, move=1, jump_held=[False, True])
        >>> heroes.states.tolist()
        ['walk', 'jump']
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_bodies", "_tuning", "_store", "_rows"})

    def __init__(self, bodies: Bodies, tuning: PlatformerTuning = DEFAULT_TUNING) -> None:
        checks.instance("bodies", bodies, Bodies)._check_live()
        self._store = _new_store(bodies, len(bodies), tuning)
        self._bodies, self._tuning = bodies, tuning
        self._rows: dict[int, _Row] = {}
        self._store.take_bodies()

    @property
    def bodies(self) -> Bodies:
        """The bodies that it drives."""
        return self._bodies

    @property
    def tuning(self) -> PlatformerTuning:
        """The tuning that was last given to all. Setting it replaces every row's."""
        return self._tuning

    @tuning.setter
    def tuning(self, value: PlatformerTuning) -> None:
        self._store.set_tuning(range(len(self)), value)
        self._tuning = value

    @property
    def states(self) -> NDArray[np.str_]:
        """Each row's `Platformer.state`, so that `heroes.states == "jump"` is a mask.

        A state that your game has set shows here as "".
        """
        return self._store.columns["state"][:]

    @property
    def facing(self) -> NDArray[np.int8]:
        """Each row's `Platformer.facing`."""
        return self._store.columns["facing"][:]

    @property
    def jumped(self) -> BoolArray:
        """Which rows jumped in the last update."""
        return self._store.columns["jumped"][:]

    @property
    def landed(self) -> BoolArray:
        """Which rows landed in the last update."""
        return self._store.columns["landed"][:]

    @property
    def can_jump(self) -> BoolArray:
        """Each row's `Platformer.can_jump`, in a new array."""
        return self._store.ask_all(self._store.can_jump, np.bool_)

    @property
    def wall_side(self) -> NDArray[np.int8]:
        """Each row's `Platformer.wall_side`, in a new array."""
        return self._store.ask_all(self._store.wall_side, np.int8)

    def update(
        self,
        dt: float,
        *,
        move: ArrayLike = 0,
        jump_held: ArrayLike = False,
        run: ArrayLike = False,
        crouch: ArrayLike = False,
        climb: ArrayLike = 0,
    ) -> None:
        """Update each hero in row order. Every input is one value for all, or one each.

        Args:
            dt: Seconds to advance. With 0, nothing happens.
            move: From -1 (left) to 1 (right).
            jump_held: Whether the jump button is down.
            run: Whether to use the running speed and acceleration.
            crouch: Whether the crouch button is down.
            climb: From -1 (up) to 1 (down), for ladders.

        Raises:
            TypeError: If an argument is of the wrong type.
            ValueError: If an input has the wrong length, a number or a body's velocity is out of
                range, or the bodies have been removed. No hero has then moved.
        """
        self._bodies._check_live()
        self._store.update_all(dt, move, jump_held, run, crouch, climb)

    def dash(self, rows: ArrayLike, velocities: ArrayLike, seconds: float) -> None:
        """Start some heroes' dashes, as `Platformer.dash` would.

        Args:
            rows: One index, several, or a boolean for each row.
            velocities: One (vx, vy) for all of them, or one each.
            seconds: How long the dashes last.

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If a row is outside the batch.
            ValueError: If a number is out of range, the velocities do not match the rows, or one of
                the bodies has been removed.
        """
        chosen = checks.indices("rows", rows, len(self))
        listed = checks.points_for("velocities", velocities, len(chosen))
        self._store.dash(chosen, listed, checks.number("seconds", seconds, 0, MAX_MOVE_SECONDS))

    def knock_back(self, rows: ArrayLike, velocities: ArrayLike, seconds: float) -> None:
        """Knock some heroes back, as `Platformer.knock_back` would.

        Args:
            rows: One index, several, or a boolean for each row.
            velocities: One (vx, vy) for all of them, or one each.
            seconds: How long their sideways speeds take to fade.

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If a row is outside the batch.
            ValueError: If a number is out of range, the velocities do not match the rows, or one of
                the bodies has been removed.
        """
        chosen = checks.indices("rows", rows, len(self))
        listed = checks.points_for("velocities", velocities, len(chosen))
        seconds = checks.number("seconds", seconds, 0, MAX_MOVE_SECONDS)
        self._store.knock_back(chosen, listed, seconds)

    def reset(self, rows: ArrayLike, feet: ArrayLike) -> None:
        """Respawn some heroes, as `Platformer.reset` would.

        Args:
            rows: One index, several, or a boolean for each row.
            feet: One (x, y) for all of them, or one each.

        Raises:
            TypeError: If an argument is of the wrong type.
            IndexError: If a row is outside the batch.
            ValueError: If the points are out of range or do not match the rows, or one of the
                bodies has been removed.
        """
        chosen = checks.indices("rows", rows, len(self))
        self._store.respawn(chosen, checks.points_for("feet", feet, len(chosen)))

    def __len__(self) -> int:
        return self._store.count

    def __getitem__(self, row: int) -> Platformer:
        if not -len(self) <= (row := checks.integer("row", row)) < len(self):
            raise IndexError(f"row {row} is outside {len(self)} heroes")
        row %= len(self)
        if row not in self._rows:
            self._rows[row] = _Row(self, row)
        return self._rows[row]

    def __repr__(self) -> str:
        return f"<Platformers {len(self)}>"

    def _dependencies(self) -> tuple[Bodies]:
        return (self._bodies,)

    def _capture(self) -> tuple[HeroStore, Any, PlatformerTuning]:
        return self._store, self._store.capture(), self._tuning

    def _restore(self, captured: tuple[HeroStore, Any, PlatformerTuning]) -> None:
        store, progress, self._tuning = captured
        store.restore(progress)

    def _fields(self) -> State:
        own = {"bodies": self._bodies, "tuning": self._tuning, "rows": list(self._rows)}
        return own | self._store.saved()

    def _load(self, fields: State) -> None:
        self._load_store(checks.instance("the saved bodies", fields["bodies"], Bodies), fields)
        self._rows = {row: _Row(self, range(len(self))[row]) for row in fields["rows"]}

    def _load_store(self, bodies: Bodies, fields: State) -> None:
        store = _new_store(bodies, len(fields["tunings"]), fields["tuning"])
        store.load(fields)
        self._bodies, self._tuning, self._store = bodies, fields["tuning"], store

    def _parts(self) -> list[Any]:
        return list(self._rows.values())

    def __copy__(self) -> Self:
        """The copy drives its own bodies, in a shallow copy of the world."""
        twin, world = super().__copy__(), copy.copy(self._bodies._world)
        twin._load_store(world._saved_part("Bodies", self._bodies._serial), self._fields())
        return twin


def _new_store(bodies: Bodies, count: int, tuning: PlatformerTuning) -> HeroStore:
    return HeroStore(bodies._own_store, 0, bodies._serial, count, tuning)


class _Row(Platformer):
    """One hero of a batch, which is saved and snapshotted with the batch."""

    _OWN = frozenset({"_batch", "_number"})

    def __init__(self, batch: Platformers, row: int) -> None:
        self._batch, self._number = batch, row

    @property
    def _store(self) -> HeroStore:  # type: ignore[override]
        return self._batch._store

    @property
    def _body(self) -> Body:  # type: ignore[override]
        bodies = self._batch.bodies
        body: Body = bodies._world._saved_part("Body", bodies._serial, self._number)
        return body

    def _dependencies(self) -> tuple[Platformers]:
        return (self._batch,)

    def _capture(self) -> Any:
        return None

    def _restore(self, captured: Any) -> None:
        pass

    def _fields(self) -> State:
        return {}

    def _constructor(self, fields: State) -> Call:
        return operator.getitem, (self._batch, self._number)

    def __copy__(self) -> Self:
        return self
