"""Rows that march from edge to edge and drop, as the invaders of the arcade do."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastmove._base import checks, state
from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.snapshots import Restorable
from fastmove._base.types import BoolArray, FloatArray, IntArray, PointLike, RectLike
from fastmove._base.views import read_only
from fastmove.formation import migrations
from fastmove.formation._march import MAX_MEMBERS, MAX_TICKS, March, MemberMovers

_ROUNDING = 1e-9  # of a tick: 0.58 s divided by 0.02 s is a little less than 29


class Hit(NamedTuple):
    """A member of a `Formation`, as `Formation.hit` finds it.

    Attributes:
        index: Its row in `positions` and `alive`: `column + row * columns`.
        row: Its row in the formation, from 0 at the bottom.
        column: Its column, from 0 at the left.
    """

    index: int  # type: ignore[assignment]  # hides tuple.index
    row: int
    column: int


Hit.__module__ = "fastmove"


class Formation(Restorable):
    """`columns` x `rows` members, numbered `column + row * columns` from the bottom left.

    A pass moves each living member once. When a centre reaches `left` or `right`, that pass
    finishes, the next drops everyone, and the march reverses. It stops when a centre reaches
    `floor`. The options cannot be changed afterwards.

    Args:
        columns: The members in each row. `columns * rows` is at most 2**24.
        rows: The members in each column.
        pitch: The distance from one centre to the next: an (x, y) pair, or one number for both.
        origin: The centre of the top-left member at level 0.
        member_size: The box that `hit`, shots and rays test: (width, height), or one number.
        step: The length of a sideways move.
        drop: The length of a downward move; by default, half the vertical pitch.
        direction: The way that the march starts: -1 for left, or 1 for right.
        left: The x at which a leftward march turns.
        right: The x at which a rightward march turns.
        floor: The y at which the march stops and `invaded` becomes true.
        level: Each level, up to `max_level`, starts the formation one row lower.
        max_level: The last level that starts lower than the one before.
        interval: The seconds per tick.
        ripple: If true, a tick moves one living member, so the march speeds up as they die. If
            false, a tick moves them all.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If an argument is out of range, `left` is not below `right`, or there are too
            many members.

    Example:
        >>> invaders = fm.Formation(columns=8, rows=5)
        >>> invaders.kill(invaders.hit((60, 195, 2, 8)))
        >>> invaders.update(0.1), invaders.count
        (5, 39)
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_march", "_settings", "_remainder"})
    _MIGRATIONS = (migrations.formation_from_1,)
    # With no __dict__, an attempt to set an option raises.
    __slots__ = ("__weakref__", "_march", "_remainder", "_settings")

    def __init__(
        self,
        columns: int = 8,
        rows: int = 5,
        *,
        pitch: float | PointLike = (48, 48),
        origin: PointLike = (64, 200),
        member_size: float | PointLike = (32, 32),
        step: float = 4,
        drop: float | None = None,
        direction: int = -1,
        left: float = 48,
        right: float = 452,
        floor: float = 620,
        level: int = 0,
        max_level: int = 4,
        interval: float = 0.02,
        ripple: bool = True,
    ) -> None:
        pitch = checks.extent("pitch", pitch)
        drop = pitch[1] / 2 if drop is None else drop
        settings = {
            "columns": checks.integer("columns", columns, 1, MAX_MEMBERS),
            "rows": checks.integer("rows", rows, 1, MAX_MEMBERS),
            "pitch": pitch,
            "origin": checks.point("origin", origin),
            "member_size": checks.extent("member_size", member_size),
            "step": checks.positive("step", step),
            "drop": checks.number("drop", drop, 0, MAX_COORDINATE),
            "direction": checks.integer("direction", direction),
            "left": checks.coordinate("left", left),
            "right": checks.coordinate("right", right),
            "floor": checks.coordinate("floor", floor),
            "level": checks.integer("level", level, 0),
            "max_level": checks.integer("max_level", max_level, 0, MAX_COORDINATE),
            "interval": checks.positive("interval", interval),
            "ripple": checks.flag("ripple", ripple),
        }
        self._march = _new_march(settings)
        self._settings: dict[str, Any] = settings
        self._remainder = 0.0  # the part of a tick that has passed and not been run

    @property
    def positions(self) -> FloatArray:
        """Centres, as a read-only view that never moves. The dead stay where they died."""
        return read_only(self._march.position_array)

    @property
    def alive(self) -> BoolArray:
        """Which members are alive, as a read-only view that never moves."""
        return read_only(self._march.alive_array)

    @property
    def count(self) -> int:
        """How many are alive."""
        return self._march.count

    @property
    def ticks(self) -> int:
        """How many ticks have moved someone."""
        return self._march.ticks

    @property
    def passes(self) -> int:
        """How many times all of the living have moved, drops included."""
        return self._march.passes

    @property
    def invaded(self) -> bool:
        """Whether a member has reached `floor`, which stops the march."""
        return self._march.invaded

    def update(self, dt: float) -> int:
        """Run the ticks that are due, and carry the rest of the time over to the next call.

        Args:
            dt: The seconds that have passed; at least 0.

        Returns:
            How many ticks ran: fewer on invasion, and none with nobody alive.

        Raises:
            TypeError: If `dt` is not a number.
            ValueError: If `dt` is negative or not finite.
        """
        elapsed: float = checks.number("dt", dt, 0) / self._settings["interval"]
        remainder = min(self._remainder + elapsed, float(MAX_TICKS))
        due = int(remainder + _ROUNDING)
        ran = self._march.advance(due)
        self._remainder = remainder - due
        return ran

    def advance(self, ticks: int = 1) -> int:
        """Run a number of ticks, whatever the time.

        Args:
            ticks: How many to run; at least 0.

        Returns:
            How many ticks ran: fewer on invasion, and none with nobody alive.

        Raises:
            TypeError: If `ticks` is not a whole number.
            ValueError: If `ticks` is negative.
        """
        return self._march.advance(checks.integer("ticks", ticks, 0))

    def kill(self, indices: ArrayLike | Hit) -> None:
        """Kill members. Those already dead are ignored.

        Args:
            indices: One index, several, a boolean for each member, or a `Hit`.

        Raises:
            TypeError: If `indices` is none of those.
            IndexError: If an index is negative, or not below the number of members.
        """
        # Read as a plain tuple, a Hit would kill its row and column numbers too.
        chosen = indices.index if isinstance(indices, Hit) else indices
        self._march.kill(checks.indices("indices", chosen, len(self._march.alive_array)))

    def hit(self, rect: RectLike) -> Hit | None:
        """Find a living member that overlaps a rect by more than touching. It is not killed.

        Args:
            rect: (x, y, width, height). One with no area hits nothing.

        Returns:
            The overlapping member of lowest index, or None.

        Raises:
            TypeError: If `rect` is not a sequence of numbers.
            ValueError: If `rect` is not four numbers within range, or has a negative size.
        """
        index = self._march.hit(*checks.rect("rect", rect))
        return None if index is None else Hit(index, *divmod(index, self._settings["columns"]))

    def shooters(self) -> IntArray:
        """Find the lowest living member of each column that has one.

        Returns:
            A new array of their indices, from left to right.
        """
        return self._march.shooters()

    def _movers(self) -> MemberMovers:
        return MemberMovers(self._march)

    def __repr__(self) -> str:
        size = f"{self._settings['columns']}x{self._settings['rows']}"
        return f"<Formation {size}, {self.count} alive{', invaded' if self.invaded else ''}>"

    def _fields(self) -> state.State:
        dead = np.flatnonzero(~self.alive).astype(np.int32)
        return {
            "settings": dict(self._settings),
            "progress": self._march.progress(),
            "dead": state.packed(dead),
            "dead_positions": state.packed(self.positions[dead]),
            "remainder": self._remainder,
        }

    def _load(self, fields: state.State) -> None:
        dead = state.unpacked(fields["dead"])
        restored = Formation(**fields["settings"])
        restored.kill(dead)
        restored._march.position_array[dead] = state.unpacked(fields["dead_positions"])
        restored._march.resume(fields["progress"])
        remainder = checks.number("remainder", fields["remainder"], -1, 1)
        self._march, self._settings = restored._march, restored._settings
        self._remainder = remainder

    def _capture(self) -> Any:
        return self._march, self._settings, self._remainder, self._march.capture()

    def _restore(self, captured: Any) -> None:
        self._march, self._settings, self._remainder, progress = captured
        self._march.restore(progress)


def _new_march(settings: dict[str, Any]) -> March:
    """A new march, from settings that have been checked one by one but not against each other."""
    left, right, direction = settings["left"], settings["right"], settings["direction"]
    if direction not in (-1, 1):
        raise ValueError(f"direction must be -1 (left) or 1 (right), not {checks.show(direction)}")
    if left >= right:
        raise ValueError(f"left must be below right, which is {right}, not {left}")
    columns, rows = settings["columns"], settings["rows"]
    (x, y), (pitch_x, pitch_y) = settings["origin"], settings["pitch"]
    (width, height), step, drop = settings["member_size"], settings["step"], settings["drop"]
    y += min(settings["level"], settings["max_level"]) * pitch_y
    checks.point("the bottom-right member", (x + (columns - 1) * pitch_x, y + (rows - 1) * pitch_y))
    return March(
        {"lines": columns, "origin": x, "pitch": pitch_x, "stride": step, "size": width},
        {"lines": rows, "origin": y, "pitch": pitch_y, "stride": drop, "size": height},
        left,
        right,
        settings["floor"],
        direction,
        settings["ripple"],
    )
