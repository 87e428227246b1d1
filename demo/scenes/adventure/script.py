"""Goes in by the door, takes the lantern, comes out by the screen's edge and lights the beacon."""

from collections.abc import Iterator

from demo.scenes.adventure.game import Game
from demo.shell.controls import Controls, wait

CLICKS = (300, 250), (490, 190), (500, 216), (440, 335), (6, 320), (330, 330), (130, 230)


def play(game: Game, controls: Controls) -> Iterator[None]:
    for point in CLICKS:
        controls.tap("click", at=point)
        yield from wait(0.4)
        while game.walker.moving:
            yield
        yield from wait(0.3)
