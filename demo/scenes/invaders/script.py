"""Dodges bombs, and otherwise leads a low member that no bunker hides, and fires."""

from collections.abc import Iterator

import numpy as np

from demo.scenes.invaders.game import CANNON_SPEED, CANNON_Y, LEFT, RIGHT, SHOT_SPEED, Game
from demo.shell.controls import Controls

BUTTONS = {-1: ["left"], 0: [], 1: ["right"]}
SOON = np.linspace(0.02, 0.3, 12)  # the moments to look ahead to, in seconds


def danger(game: Game, direction: int) -> int:
    """How often a bomb would be close to a cannon that kept going this way."""
    x = np.clip(game.cannon.x + direction * CANNON_SPEED * SOON, LEFT, RIGHT)
    bombs = game.bombs
    starts, speeds = bombs.positions[bombs.active], bombs.velocities[bombs.active, 1:]
    across, down = starts[:, :1] - x, starts[:, 1:] + speeds * SOON - CANNON_Y
    return int(np.sum((abs(across) < 20) & (abs(down) < 14)))


def play(game: Game, controls: Controls) -> Iterator[None]:
    while not game.over:
        wave = game.wave
        # One member moves in each step, and they take turns, so all average this speed.
        speed = 60 * (wave.positions - game.previous_positions)[:, 0].sum() / wave.count
        x, y = wave.positions[wave.shooters()].T
        aims = np.clip(x + speed * (CANNON_Y - 20 - y) / SHOT_SPEED, LEFT, RIGHT)
        hidden = np.array([bool(game.world.raycast((aim, CANNON_Y), (aim, 0))) for aim in aims])
        offset = aims[np.argmin(abs(aims - game.cannon.x) - y + 200 * hidden)] - game.cannon.x
        wanted = int(np.sign(offset)) if abs(offset) > 3 else 0
        direction = min((wanted, 0, -1, 1), key=lambda way: danger(game, way))
        controls.hold(*BUTTONS[direction], *(["space"] if abs(offset) < 6 else []))
        yield
    controls.hold()
