"""The player's input, as a game sees it."""

from collections.abc import Iterator

import fastmove as fm

WIDTH, HEIGHT = 640, 360  # of every scene, in its own pixels, whatever the window's size
BINDINGS = {
    "left": ("left", "a"),
    "right": ("right", "d"),
    "up": ("up", "w"),
    "down": ("down", "s"),
    "shift": ("lshift", "rshift"),
}


class Controls(fm.Buttons):
    """Arrows and WASD are "left", "right", "up" and "down"; the mouse has "click" and
    "right_click"; other keys go by their names, such as "space", "shift", "x" and "1"."""

    def __init__(self) -> None:
        super().__init__(BINDINGS)
        self.pointer = WIDTH / 2, HEIGHT / 2
        self.pressed_at = self.pointer  # where a mouse button last went down
        self.dragged_to = self.pointer  # and how far it was dragged before it came up
        self._scripted: tuple[str, ...] = ()

    def press_at(self, name: str | None, point: tuple[float, float]) -> None:
        self.pointer = self.pressed_at = self.dragged_to = point
        self.press(name)

    def drag_to(self, point: tuple[float, float]) -> None:
        self.pointer = self.dragged_to = point

    # The rest is for scripts that play a scene.

    def hold(self, *names: str) -> None:
        """Press these buttons, and release the others that the last call pressed."""
        for name in *self._scripted, *names:
            (self.press if name in names else self.release)(name)
        self._scripted = names

    def tap(self, name: str, at: tuple[float, float] | None = None) -> None:
        if at is None:
            self.press(name)
        else:
            self.press_at(name, at)
        self.release(name)


def wait(seconds: float) -> Iterator[None]:
    """For a script to `yield from`."""
    for _ in range(round(seconds * 60)):
        yield
