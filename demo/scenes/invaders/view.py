"""The wave, straight from the formation's arrays, and the bunkers from their tiles."""

import numpy as np

import fastmove as fm
from demo.scenes.invaders import art
from demo.scenes.invaders.game import (
    BLAST_SECONDS,
    BUNKERS_AT,
    CELL,
    FLOOR,
    GROUND,
    KINDS,
    LEFT,
    MEMBER_SIZE,
    RIGHT,
    Blast,
    Game,
    box,
)
from demo.shell import palette
from demo.shell.controls import HEIGHT, WIDTH
from demo.shell.pen import CENTER, Pen

KEYS = {"left, right": "move", "space": "fire"}
ICON = art.MOTH[0]
ZOOM = 2, 2

_random = np.random.default_rng(2)
STARS = _random.integers(0, (WIDTH, GROUND), (6, 32, 2))  # in groups that twinkle together
SPARKS = _random.normal(0, 0.7, (22, 2))


def draw(pen: Pen, game: Game, alpha: float) -> None:
    draw_backdrop(pen, game.time)
    draw_bunkers(pen, game)
    positions = game.previous_positions + alpha * (game.wave.positions - game.previous_positions)
    for kind, frames in enumerate(art.MEMBERS):
        places = positions[game.wave.alive & (kind == KINDS)]
        pen.images(frames[game.wave.passes % 2], places, anchor=CENTER, scale=ZOOM)

    flicker = int(game.time * 8) % 2
    pen.image(art.UFO[flicker], game.ufo.interpolated(alpha), anchor=CENTER, scale=ZOOM)
    pen.images(art.BOMB[flicker], in_flight(game.bombs, alpha), anchor=(0.5, 1), scale=ZOOM)
    shots = in_flight(game.shots, alpha)
    pen.rects(shots - (2, 0), (4, 16), palette.faded(palette.SKY, 0.35))
    pen.rects(shots - (1, 0), (2, 10), palette.CREAM)
    if not game.over and (flicker or game.time >= game.shielded_until):
        treads = art.CANNON[int(game.cannon.x / 6) % 2]
        pen.image(treads, game.cannon.interpolated(alpha), anchor=CENTER, scale=ZOOM)
    for blast in game.blasts:
        draw_blast(pen, blast, (game.time - blast.time + alpha / 60) / BLAST_SECONDS)
    draw_status(pen, game)


def in_flight(pool: fm.Projectiles, alpha: float) -> np.ndarray:
    """Where its shots were, this far through the last step."""
    return np.asarray((pool.positions - pool.velocities * (1 - alpha) / 60)[pool.active])


def draw_backdrop(pen: Pen, time: float) -> None:
    pen.image(art.sky(), (0, 0), scale=ZOOM)
    for group, stars in enumerate(STARS):
        color, size = (palette.SKY, (2, 2)) if group == 0 else (palette.CREAM, (1, 1))
        pen.rects(stars, size, palette.faded(color, 0.5 + 0.3 * np.sin(2 * time + group)))
    pen.image(art.land(), (0, 0), scale=ZOOM)


def draw_bunkers(pen: Pen, game: Game) -> None:
    """Lit from above, so that craters get a rim."""
    solid = game.bunkers.to_array() > 0
    padded = np.pad(solid, ((1, 1), (0, 0)))
    tops, bottoms = solid & ~padded[:-2], solid & ~padded[2:]
    for cells, color in (solid, palette.GRASS), (bottoms, palette.PINE), (tops, palette.LIME):
        pen.rects(np.argwhere(cells.T) * CELL + BUNKERS_AT, (CELL, CELL), color)


def draw_blast(pen: Pen, blast: Blast, progress: float) -> None:
    at, left = (blast.x, blast.y), max(0, 1 - progress)
    sparks = at + SPARKS[: int(blast.radius)] * blast.radius * (1 - left**2)
    pen.rects(sparks, (2, 2), palette.faded(palette.GOLD, left))
    if progress < 0.5:
        scale = blast.radius / 10
        pen.image(art.FLASH[progress > 0.25], at, anchor=CENTER, scale=(scale, scale))
    elif blast.points:
        pen.text(str(blast.points), (blast.x, blast.y - 10 * progress), align=0.5)


def draw_status(pen: Pen, game: Game) -> None:
    end = pen.text("Score ", (8, 7), palette.STONE, size=2)
    pen.text(f"{game.score:05}", (end, 7), palette.GOLD, size=2)
    pen.text(f"Level {game.level + 1}", (WIDTH / 2, 7), palette.MIST, size=2, align=0.5)
    for life in range(game.lives):
        pen.image(art.CANNON[0], (WIDTH - 28 - 24 * life, 5), scale=(1.5, 1.5))
    if game.over:
        pen.rect((0, 0, WIDTH, HEIGHT), palette.faded(palette.INK, 0.6))
        pen.text("Game over", (WIDTH / 2, 140), palette.RED, size=6, align=0.5)
        pen.text(f"{game.score:,} points. R to play again", (WIDTH / 2, 186), size=2, align=0.5)
    elif game.time < game.starts_at:
        pen.text("Wave cleared!" if game.won else "Get ready", (WIDTH / 2, 28), size=3, align=0.5)


def overlay(pen: Pen, game: Game) -> None:
    """The bounds of the march, everything's box with the shooters' in gold, and the shots' rays."""
    pen.line([(LEFT, 20), (LEFT, FLOOR), (RIGHT, FLOOR), (RIGHT, 20)], palette.RED)
    shooters = game.wave.shooters()
    for index in np.flatnonzero(game.wave.alive):
        x, y = game.wave.positions[index]
        pen.frame(box(x, y, MEMBER_SIZE), palette.GOLD if index in shooters else palette.BLUE)
    for body in game.cannon, game.ufo:
        pen.frame(body.rect, palette.LIME)
    for pool, last_y in (game.shots, 0), (game.bombs, GROUND):
        for x, y in pool.positions[pool.active]:
            hit = game.world.raycast((x, y), (x, last_y))
            pen.line([(x, y), hit.point if hit else (x, last_y)], palette.faded(palette.PINK, 0.6))
