"""Forms up the reserves, builds a wall, and sends the rest over the bridge to the banner."""

from collections.abc import Iterator

import numpy as np

from demo.scenes.army.game import BANNER, Game
from demo.shell.controls import Controls, wait


def drag(controls: Controls, start: tuple[int, int], end: tuple[int, int]) -> Iterator[None]:
    controls.press_at("click", start)
    for x, y in np.linspace(start, end, 20):
        controls.drag_to((x, y))
        yield
    yield
    controls.release("click")
    yield


def play(game: Game, controls: Controls) -> Iterator[None]:
    for corners, layout, goal in (
        (((134, 28), (222, 118)), "2", (250, 70)),
        (((134, 246), (222, 334)), "3", (250, 300)),
        (((20, 136), (306, 242)), "6", BANNER),
    ):
        yield from drag(controls, *corners)
        controls.tap(layout)
        controls.tap("right_click", at=goal)
        yield from wait(0.1)
    controls.hold("shift")
    yield from drag(controls, (348, 172), (348, 204))
    controls.hold()
