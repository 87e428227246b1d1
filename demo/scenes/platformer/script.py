"""Plays the level through, by watching the game as a player would. Places are in tiles."""

from collections.abc import Callable, Iterator

from demo.scenes.platformer.game import TILE, Game
from demo.shell.controls import Controls, wait


def play(game: Game, controls: Controls) -> Iterator[None]:
    body = game.hero.body
    ferry, lift = game.ferries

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

    def shoot_all_before(column: float, row: float) -> Iterator[None]:
        for enemy in game.state.enemies:
            if enemy.body.x < column * TILE and enemy.body.feet[1] == row * TILE:
                while not enemy.body.removed:
                    controls.tap("x")
                    yield from wait(0.25)

    def fend_off_wolf(until: Callable[[], bool]) -> Iterator[None]:
        """Stand, and throw fire at it whenever it comes near."""
        wolf = game.wolf.body
        while not until():
            in_range = wolf.feet[1] == body.feet[1] and abs(wolf.x - body.x) < 4 * TILE
            if in_range and not game.wolf_dazed:
                controls.hold("left" if wolf.x < body.x else "right")
                controls.tap("x")
                yield
                controls.hold()
                yield from wait(0.1)
            yield

    for column in 7.8, 9.8:  # the prize blocks
        yield from go(column)
        yield from land()
        yield from hold("space", lambda: body.on_ceiling)
        yield from land()

    beetle = game.state.enemies[0]
    yield from go(12.4)
    yield from hold("space", lambda: body.vy > -150)
    yield from go(13.1)
    yield from land()
    yield from hold("", lambda: beetle.facing < 0 and beetle.body.x < 15.6 * TILE)
    yield from go(14.2)
    yield from hold("", lambda: beetle.body.removed)
    yield from go(17.5)
    yield from go(20, "space")

    yield from hold("right", lambda: game.state.respawn_at is not None)  # into the pit
    yield from hold("z", lambda: body.x < 27 * TILE)
    yield from go(30, "shift")  # and this time across it, to a ledge
    yield from go(34, "shift space")
    yield from land()
    yield from wait(0.1)
    controls.hold("down", "space")
    yield from wait(0.1)
    yield from land()
    yield from fend_off_wolf(lambda: game.wolf_dazed)
    yield from shoot_all_before(46, 12)

    yield from go(45.6, "shift")  # past the wolf before it wakes
    yield from hold("up", lambda: body.above_ladder)
    yield from go(51.5)
    yield from fend_off_wolf(lambda: ferry.rect[0] < 53.5 * TILE)
    yield from go(52.6)
    yield from go(54.5, "space")
    yield from hold("", lambda: ferry.rect[0] > 61 * TILE)
    yield from go(65.5, "space")

    yield from go(72)
    yield from shoot_all_before(78, 12)
    yield from go(77)
    yield from go(78, "space")
    yield from hold("right", lambda: body.embedded)  # the mushroom in the first tunnel
    yield from hold("", lambda: not body.embedded)
    yield from go(88.4)
    yield from go(92.4, "down")  # too tall now to walk through the second
    yield from shoot_all_before(100, 12)

    yield from go(98.8)
    yield from hold("", lambda: lift.rect[1] > 11.9 * TILE)
    yield from go(100.3, "space")
    yield from go(101.2)
    yield from hold("", lambda: lift.rect[1] < 7.3 * TILE)
    yield from shoot_all_before(110, 7)
    yield from go(104.3, "space")
    yield from go(116, "shift")
    yield from go(120, "shift space")
    yield from land()

    upper, lower = (each.body for each in game.crates)
    yield from hold("space", lambda: body.feet[1] < 10 * TILE)
    yield from hold("right", lambda: upper.x > lower.x - 3)  # off the ledge, onto the other
    yield from land()
    yield from hold("left", lambda: body.x < 128 * TILE)
    yield from land()
    yield from hold("down space", lambda: body.feet[1] > 11 * TILE)
    yield from hold("right", lambda: lower.x > 138.5 * TILE)  # the stack, to the water's edge
    yield from land()
    yield from hold("space", lambda: body.feet[1] < upper.rect[1])
    yield from hold("right", lambda: body.on_floor)
    yield from go(138.8)
    yield from go(143, "space")

    yield from go(154.5)  # under the pillar, and up between it and the last cliff
    yield from hold("right space", lambda: body.vy > 0)
    while not body.on_floor:
        yield  # with the button up, so that the next press counts
        keys = "left space" if game.hero.wall_side > 0 else "right space"
        yield from hold(keys, lambda: body.on_wall or body.on_floor)
    yield from hold("right shift", lambda: game.won)
