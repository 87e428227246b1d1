"""A fixed time step for physics, whatever the frame rate."""

import copy
import math
from collections.abc import Iterator
from typing import ClassVar, Self

from fastmove._base import checks
from fastmove._base.snapshots import Restorable
from fastmove.characters.buttons import Buttons

_ROUNDING = 1e-9  # of a step: six frames of 1/360 s come to a little less than 1/60
# By default a game keeps full speed down to this frame rate, and a frame may have this many steps.
_SLOWEST_FPS = 12
_LEAST_MAX_STEPS = 5


class FixedStep(Restorable):
    """Turns the time of each frame into physics steps of equal length.

    Args:
        hz: Steps a second, from 1 to 1,000,000.
        max_steps: The most steps in one frame. Time beyond that is dropped, so after a stall the
            game carries on, rather than stalling again to catch up. None is a twelfth of a second's
            worth, and at least 5.
        buttons: Buttons to advance at each step. By default, new ones.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If `hz` is out of range, or `max_steps` is below 1.
    """

    __module__ = "fastmove"
    _CHANGING = "_owed", "_count", "_paused"
    _KINDS: ClassVar = {"_max_steps": int, "_buttons": Buttons}

    def __init__(
        self, hz: float = 60, *, max_steps: int | None = None, buttons: Buttons | None = None
    ) -> None:
        self._hz = checks.number("hz", hz, 1, 10**6)
        if max_steps is None:
            max_steps = max(math.ceil(self._hz / _SLOWEST_FPS), _LEAST_MAX_STEPS)
        self._max_steps = checks.integer("max_steps", max_steps, 1)
        self._buttons = (
            Buttons() if buttons is None else checks.instance("buttons", buttons, Buttons)
        )
        self._owed = 0.0  # the part of a step that has passed and not been simulated
        self._count = 0
        self._paused = False

    @property
    def paused(self) -> bool:
        """Whether `steps` yields nothing. Setting it back to False drops the taps in between."""
        return self._paused

    @paused.setter
    def paused(self, value: bool) -> None:
        if self._paused and not value:
            self._buttons._clear_queue()  # or taps in a pause menu would be replayed now
        self._paused = bool(value)

    @property
    def buttons(self) -> Buttons:
        """The buttons that each step advances."""
        return self._buttons

    @property
    def dt(self) -> float:
        """The length of a step, in seconds."""
        return 1 / self._hz

    @property
    def alpha(self) -> float:
        """How far the frame lies between the last two steps, from 0 to 1: where to draw."""
        return max(self._owed, 0.0)

    @property
    def time(self) -> float:
        """The seconds simulated so far."""
        return self._count / self._hz

    def steps(self, frame_seconds: float) -> Iterator[float]:
        """Add a frame's time, and iterate over the steps that are now due.

        Args:
            frame_seconds: The time since the last frame.

        Yields:
            `dt`, once for each step.

        Raises:
            TypeError: If `frame_seconds` is not a number.
            ValueError: If it is negative or not finite.
        """
        seconds = checks.number("frame_seconds", frame_seconds, 0)
        if self.paused:
            return iter(())
        owed = min(self._owed + seconds * self._hz, 2.0**52)
        due = int(owed + _ROUNDING)
        self._owed = owed - due
        return self._run(min(due, self._max_steps))

    def __copy__(self) -> Self:
        """The copy has its own buttons, or its steps would use up the original's presses."""
        twin = super().__copy__()
        twin._buttons = copy.copy(self._buttons)
        return twin

    def _check_loaded(self) -> None:
        super()._check_loaded()
        checks.positive("the saved FixedStep's hz", self._hz)

    def _dependencies(self) -> tuple[Buttons]:
        return (self._buttons,)

    def _run(self, count: int) -> Iterator[float]:
        """No snapshot takes `count`, so a loop that restores one in every step still ends."""
        try:
            for _ in range(count):
                if self.paused:
                    return
                self._buttons.step()
                self._count += 1
                yield self.dt
        finally:
            self._buttons._end_step()
