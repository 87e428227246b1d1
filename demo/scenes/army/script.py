"""Sends three squads through the ramparts, and builds a wall in their way."""

from collections.abc import Iterator

import numpy as np

from demo.scenes.army.game import Game
from demo.shell.controls import Controls, wait


def drag(controls: Controls, start: tuple[int, int], end: tuple[int, int]) -> Iterator[None]:
    controls.pointer = controls.pressed_at = start
    controls.press("click")
    for x, y in np.linspace(start, end, 20):
        controls.pointer = x, y
        yield
    yield
    controls.release("click")
    yield


def play(game: Game, controls: Controls) -> Iterator[None]:
    for corners, layout, goal in (
        (((226, 244), (262, 358)), "3", (572, 296)),
        (((124, 24), (222, 124)), "1", (560, 134)),
        (((124, 244), (222, 344)), "2", (420, 226)),
    ):
        yield from drag(controls, *corners)
        controls.tap(layout)
        controls.tap("right_click", at=goal)
        yield from wait(0.5)
    controls.hold("shift")
    yield from drag(controls, (324, 60), (324, 110))
    controls.hold()
