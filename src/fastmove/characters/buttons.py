"""Input events, dealt out to physics steps."""

from collections.abc import Hashable

from fastmove._base.state import Saved

_MOST_WAITING = 32  # changes of one button; more can only be input that nobody is stepping through


class Buttons(Saved):
    """Named buttons. The game's event handlers press and release them, and its steps ask.

    Each step sees at most one change of a button, so a press is `just_pressed` in exactly one step
    at any frame rate, and a tap between two steps is held for one.
    """

    __module__ = "fastmove"

    def __init__(self) -> None:
        self._down: set[Hashable] = set()  # right now
        self._waiting: dict[Hashable, int] = {}  # how many changes no step has seen yet
        self._changed: set[Hashable] = set()  # in this step
        self._in_step = False

    def press(self, name: Hashable) -> None:
        """Pressing a button that is down, as key repeat does, changes nothing."""
        if name not in self._down:
            self._toggle(name)

    def release(self, name: Hashable) -> None:
        if name in self._down:
            self._toggle(name)

    def release_all(self) -> None:
        """For when the window loses focus, and will not hear of releases."""
        for name in list(self._down):
            self._toggle(name)

    def _toggle(self, name: Hashable) -> None:
        self._down ^= {name}
        waiting = self._waiting.get(name, 0) + 1
        self._waiting[name] = waiting if waiting <= _MOST_WAITING else waiting - 2

    def held(self, name: Hashable) -> bool:
        """Whether a button is down in this step or, between steps, right now."""
        unseen = self._waiting.get(name, 0) if self._in_step else 0
        return (name in self._down) != (unseen % 2 == 1)

    def just_pressed(self, name: Hashable) -> bool:
        return name in self._changed and self.held(name)

    def just_released(self, name: Hashable) -> bool:
        return name in self._changed and not self.held(name)

    def axis(self, negative: Hashable, positive: Hashable) -> int:
        """-1, 0 or 1."""
        return self.held(positive) - self.held(negative)

    def step(self) -> None:
        """Begin a step. A `FixedStep` that has these buttons calls this itself."""
        self._changed, self._in_step = set(self._waiting), True
        self._waiting = {name: count - 1 for name, count in self._waiting.items() if count > 1}

    def _end_step(self) -> None:
        self._changed, self._in_step = set(), False

    def _forget(self) -> None:
        self._waiting = {}
