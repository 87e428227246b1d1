"""Plays the level through, by watching the game as a player would. Places are in tiles."""

from collections.abc import Callable, Iterator

from demo.scenes.platformer.game import TILE, Game
from demo.shell.controls import Controls, wait


def play(game: Game, controls: Controls) -> Iterator[None]:
    body = game.hero.body
    ferry, lift = (each.platform for each in game.ferries)

    def hold(keys: str, until: Callable[[], bool]) -> Iterator[None]:
        controls.hold(*keys.split())
        yield
        while not until():
            yield
        controls.hold()

    def go(column: float, keys: str = "") -> Iterator[None]:
        yield from hold(f"right {keys}", lambda: body.x > column * TILE)

    def land() -> Iterator[None]:
        yield from hold("", lambda: body.on_floor and not body.vx)

    def shoot(times: int) -> Iterator[None]:
        for _ in range(times):
            controls.tap("x")
            yield from wait(0.25)

    for column in 7.8, 9.8:  # the prize blocks
        yield from go(column)
        yield from land()
        yield from hold("space", lambda: body.on_ceiling)
        yield from land()

    beetle = game.enemies[0]
    yield from go(16.2)
    yield from hold("", lambda: beetle.facing < 0 and beetle.body.x - body.x < 22)
    yield from hold("space", lambda: body.vy > 0)
    yield from land()

    yield from go(30, "shift")  # over the hill, and across the pit to a ledge
    yield from go(34.5, "shift space")
    yield from land()
    yield from wait(0.1)
    controls.hold("down", "space")
    yield from wait(0.1)
    yield from land()
    yield from shoot(5)

    yield from go(45.8)
    yield from hold("up", lambda: body.above_ladder)
    yield from go(51.5)
    yield from hold("", lambda: ferry.rect[0] < 53.1 * TILE)
    yield from go(54)
    yield from hold("", lambda: ferry.rect[0] > 61.8 * TILE)

    yield from go(70)
    yield from shoot(4)
    yield from hold("right", lambda: body.embedded)  # the mushroom in the tunnel
    yield from hold("", lambda: not body.embedded)
    yield from go(88)
    yield from shoot(3)

    yield from go(94.8)
    yield from hold("", lambda: lift.rect[1] > 11.9 * TILE)
    yield from go(96, "space")
    yield from go(97.4)
    yield from hold("", lambda: lift.rect[1] < 7.3 * TILE)
    yield from go(100.3, "space")
    yield from land()
    yield from shoot(3)
    yield from hold("right shift", lambda: game.won)
