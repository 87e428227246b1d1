"""Button presses, queued so that each physics step sees its own."""

from collections.abc import Hashable, Iterable, Mapping
from enum import Enum
from typing import Any

from fastmove._base import checks
from fastmove._base.snapshots import Restorable
from fastmove.characters import migrations

# Queued changes of one button. Beyond this, a press and its release are dropped together, so that
# input does not pile up while no steps run.
_MAX_QUEUED = 32


class Buttons(Restorable):
    """Named buttons, which a game's event handlers press and release, and its steps read.

    Each step sees at most one change of a button, so a press is `just_pressed` in exactly one step
    at any frame rate, and a tap between two steps is held for one.

    Args:
        bindings: The keys of each action: one, or a list, tuple or set of them. An action is a
            button that is held while any of its keys is down. A key may serve several actions.

    Raises:
        TypeError: If `bindings` is not a mapping, or a key is not hashable.
    """

    __module__ = "fastmove"
    _MIGRATIONS = (migrations.buttons_from_1,)
    _CHANGING = "_pressed", "_down", "_waiting", "_changed", "_in_step"
    _KINDS = dict.fromkeys(("_buttons_of", "_pressed", "_down", "_waiting", "_changed"), dict)

    def __init__(self, bindings: Mapping[Any, object] | None = None) -> None:
        self._buttons_of = {} if bindings is None else _buttons_by_key(bindings)
        # Dicts serve as ordered sets, so that the same input gives the same saved bytes.
        self._pressed: dict[Hashable, None] = {}  # the names given to `press`, until released
        self._down: dict[Hashable, int] = {}  # how many of those hold each button that is down
        self._waiting: dict[Hashable, int] = {}  # how many changes no step has seen yet
        self._changed: dict[Hashable, None] = {}  # the buttons that changed in this step
        self._in_step = False

    def press(self, name: Hashable) -> None:
        """Record a press. Pressing a button that is down, as key repeat does, changes nothing.

        Args:
            name: The key or button: any hashable value.
        """
        if name not in self._pressed:
            self._pressed[name] = None
            for button in self._buttons_of.get(name, (name,)):
                self._down[button] = self._down.get(button, 0) + 1
                if self._down[button] == 1:
                    self._queue_change(button)

    def release(self, name: Hashable) -> None:
        """Record a release. Releasing a button that is up changes nothing.

        Args:
            name: The key or button: any hashable value.
        """
        if name in self._pressed:
            del self._pressed[name]
            for button in self._buttons_of.get(name, (name,)):
                self._down[button] -= 1
                if not self._down[button]:
                    del self._down[button]
                    self._queue_change(button)

    def release_all(self) -> None:
        """Release every button, as when the window loses focus and gets no more key events."""
        for button in self._down:
            self._queue_change(button)
        self._pressed, self._down = {}, {}

    def _queue_change(self, name: Hashable) -> None:
        waiting = self._waiting.get(name, 0) + 1
        self._waiting[name] = waiting if waiting <= _MAX_QUEUED else waiting - 2

    def held(self, name: Hashable) -> bool:
        """Test whether a button is down.

        Args:
            name: The button: any hashable value.

        Returns:
            Whether it is down in this step or, between steps, right now.
        """
        unseen = self._waiting.get(name, 0) if self._in_step else 0
        return (name in self._down) != (unseen % 2 == 1)

    def just_pressed(self, name: Hashable) -> bool:
        """Test for a new press.

        Args:
            name: The button: any hashable value.

        Returns:
            Whether it went down in this step.
        """
        return name in self._changed and self.held(name)

    def just_released(self, name: Hashable) -> bool:
        """Test for a new release.

        Args:
            name: The button: any hashable value.

        Returns:
            Whether it came up in this step.
        """
        return name in self._changed and not self.held(name)

    def axis(self, negative: Hashable, positive: Hashable) -> int:
        """Read two opposite buttons as one number.

        Args:
            negative: The button for -1, such as left.
            positive: The button for 1, such as right.

        Returns:
            -1 or 1 if only that button is held, and otherwise 0.
        """
        return self.held(positive) - self.held(negative)

    def step(self) -> None:
        """Begin a step. A `FixedStep` that has these buttons calls this itself."""
        self._changed, self._in_step = {}, True
        if waiting := self._waiting:
            self._changed = dict.fromkeys(waiting)
            self._waiting = {name: count - 1 for name, count in waiting.items() if count > 1}

    def _end_step(self) -> None:
        self._changed, self._in_step = {}, False

    def _clear_queue(self) -> None:
        self._waiting = {}


def _buttons_by_key(bindings: Mapping[Any, Any]) -> dict[Hashable, tuple[Hashable, ...]]:
    """The buttons that each key holds: its actions, and itself unless an action has its name."""
    if not isinstance(bindings, Mapping):
        raise TypeError(f"bindings must be a dict of actions and keys, not {checks.show(bindings)}")
    buttons: dict[Hashable, dict[Hashable, None]] = {}
    for action, keys in bindings.items():
        is_several = isinstance(keys, Iterable) and not isinstance(keys, str | bytes | Enum)
        for key in keys if is_several else [keys]:
            try:
                held = buttons.setdefault(key, {} if key in bindings else {key: None})
            except TypeError:
                raise TypeError(
                    f"bindings gives {checks.show(action)} a key that is not hashable: "
                    f"{checks.show(key)}"
                ) from None
            held[action] = None
    return {key: tuple(held) for key, held in buttons.items()}
