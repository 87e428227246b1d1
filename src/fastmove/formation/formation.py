"""Ranks that march from edge to edge and drop, as the invaders of the arcade do."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastmove._base import checks, state
from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.types import BoolArray, FloatArray, IntArray, PointLike, RectLike
from fastmove._base.views import read_only
from fastmove.formation._march import MAX_MEMBERS, MAX_TICKS, March

_ROUNDING = 1e-9  # of a tick: 0.58 s divided by 0.02 s is a little less than 29


class Hit(NamedTuple):
    """A member of a `Formation`. Row 0 is the bottom one."""

    index: int  # type: ignore[assignment]  # hides tuple.index
    row: int
    column: int


Hit.__module__ = "fastmove"


class Formation(state.Saved):
    """`columns` x `rows` members, numbered `column + row * columns` from the bottom left.

    With `ripple` a tick moves one living member, so the march speeds up as they die; without, it
    moves them all. When a centre reaches `left` or `right`, that pass finishes, the next drops
    everyone, and the march reverses. It stops when a centre reaches `floor`.

    `origin` is the centre of the top-left member, and each `level` up to `max_level` starts a row
    lower. `drop` is half the vertical pitch unless given, and `interval` is the seconds per tick.
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_march", "_settings", "_owed"})
    __slots__ = ("__weakref__", "_march", "_owed", "_settings")  # so that setting an option raises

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
        self._march = _lined_up(settings)
        self._settings: dict[str, Any] = settings
        self._owed = 0.0  # the part of a tick that has passed and not been run

    @property
    def positions(self) -> FloatArray:
        """Centres, as a read-only view that never moves. The dead stay where they died."""
        return read_only(self._march.position_array)

    @property
    def alive(self) -> BoolArray:
        """A read-only view that never moves."""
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
        return self._march.invaded

    def update(self, dt: float) -> int:
        """Run the ticks that `dt` seconds make due, and return how many ran."""
        elapsed: float = checks.number("dt", dt, 0) / self._settings["interval"]
        owed = min(self._owed + elapsed, float(MAX_TICKS))
        due = int(owed + _ROUNDING)
        ran = self._march.advance(due)
        self._owed = owed - due
        return ran

    def advance(self, ticks: int = 1) -> int:
        """Run `ticks` ticks and return how many ran: fewer on invasion, or with nobody alive."""
        return self._march.advance(checks.integer("ticks", ticks, 0))

    def kill(self, indices: ArrayLike | Hit) -> None:
        """Kill one member, several, or those marked by a boolean each. The dead stay dead."""
        # Read as a plain tuple, a Hit would kill its row and column numbers too.
        chosen = indices.index if isinstance(indices, Hit) else indices
        self._march.kill(checks.indices("indices", chosen, len(self._march.alive_array)))

    def hit(self, rect: RectLike) -> Hit | None:
        """The living member of lowest index that overlaps `rect` by more than touching."""
        index = self._march.hit(*checks.rect("rect", rect))
        return None if index is None else Hit(index, *divmod(index, self._settings["columns"]))

    def shooters(self) -> IntArray:
        """The lowest living member of each column that has one, from left to right."""
        return self._march.shooters()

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
            "owed": self._owed,
        }

    def _load(self, fields: state.State) -> None:
        dead = state.unpacked(fields["dead"])
        restored = Formation(**fields["settings"])
        restored.kill(dead)
        restored._march.position_array[dead] = state.unpacked(fields["dead_positions"])
        restored._march.resume(fields["progress"])
        restored._owed = checks.number("owed", fields["owed"], -1, 1)
        self._march, self._settings, self._owed = (
            restored._march,
            restored._settings,
            restored._owed,
        )


def _lined_up(settings: dict[str, Any]) -> March:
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
        {"slots": columns, "origin": x, "pitch": pitch_x, "stride": step, "size": width},
        {"slots": rows, "origin": y, "pitch": pitch_y, "stride": drop, "size": height},
        left,
        right,
        settings["floor"],
        direction,
        settings["ripple"],
    )
