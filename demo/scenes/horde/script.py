"""Shoots the closest monster in sight, backs away from it, and walks on when none is near."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from demo.scenes.horde.game import HEARTS, ROOMS, WALLS, ZOMBIE, Game, center_of
from demo.shell.controls import Controls

SHOOT, STAND, RETREAT, BLAST = 170, 80, 45, 24  # how close a monster is when it does each
STOPS = (  # a room, and the class of an object in it
    ("yard", "gem"),
    ("marsh", "gem"),
    ("marsh", "heart"),
    ("crypt", "stairs"),
    ("crypt", "gem"),
    ("crypt", "heart"),
    ("crypt", "key"),
    ("yard", "heart"),
    ("yard", "lock"),
    ("chapel", "bell"),
)


def keys_along(offset: ArrayLike) -> list[str]:
    x, y = np.asarray(offset)
    wanted = {"left": x < -1, "right": x > 1, "up": y < -1, "down": y > 1}
    return [name for name in wanted if wanted[name]]


def keys_towards(game: Game, goal: tuple[float, float]) -> list[str]:
    here, grid = game.hero.body.position, game.monsters.grids[ZOMBIE]  # which has the stairs
    cells = grid.find_path(grid.cell_at(here), grid.cell_at(goal), nearest=True)
    return keys_along(np.subtract(grid.center_of(cells[1]) if len(cells) > 1 else goal, here))


def act(game: Game, controls: Controls, goal: tuple[float, float]) -> None:
    body = game.hero.body
    places = game.monsters.positions[game.monsters.near(body.position, SHOOT)]
    hidden = game.world.raycasts(body.position, places, collision_mask=WALLS, ignore=body).hit
    if hidden.all():
        controls.hold(*keys_towards(game, goal))
        return
    closest = places[~hidden][0]
    distance = math.dist(closest, body.position)
    controls.pointer = tuple(closest - game.camera())
    if distance < BLAST:
        controls.tap("space")
    if distance < RETREAT:
        controls.hold("click", *keys_along((body.position - closest) / 8))
    elif distance < STAND:
        controls.hold("click")
    else:
        controls.hold("click", *keys_towards(game, goal))


def play(game: Game, controls: Controls) -> Iterator[None]:
    for room, name in STOPS:
        if name == "heart" and game.hearts == HEARTS:
            continue
        goal = center_of(ROOMS.find(type=name, levels=[room])[0])
        while math.dist(goal, game.hero.body.position) > 6 and not game.over:
            act(game, controls, goal)
            yield
    controls.hold()
