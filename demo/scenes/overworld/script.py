"""Draws the crab over the south bridge, takes the key by the north one, and slips back past it."""

from collections.abc import Iterator

from demo.scenes.overworld.game import TILE, Game
from demo.shell.controls import Controls, wait


def walk(game: Game, controls: Controls, *cells: tuple[int, int]) -> Iterator[None]:
    for column, row in cells:
        controls.tap("click", at=((column + 0.5) * TILE, (row + 0.5) * TILE))
        yield
        while game.hero.waypoints:
            yield


def play(game: Game, controls: Controls) -> Iterator[None]:
    controls.hold("up")
    yield from wait(0.25)
    controls.hold()
    yield from walk(game, controls, (8, 10), (12, 10), (16, 12))
    while game.chaser.body.x > 19 * TILE:
        yield
    yield from walk(game, controls, (16, 7), (25, 7), (32, 3), (32, 7), (32, 11), (33, 15))
    yield from walk(game, controls, (25, 16), (16, 16), (16, 10), (8, 10), (8, 8), (8, 6))
