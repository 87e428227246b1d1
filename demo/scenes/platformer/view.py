"""The level through a camera that follows the hero."""

import math
from functools import lru_cache

import numpy as np
from PIL import Image

from demo.scenes.platformer import art
from demo.scenes.platformer import game as rules
from demo.scenes.platformer.game import EFFECT_SECONDS, TILE, Game
from demo.shell import palette
from demo.shell.controls import HEIGHT, WIDTH
from demo.shell.pen import CENTER, FEET, TOP_LEFT, Pair, Pen

KEYS = {
    "arrows": "move, climb",
    "down": "crouch",
    "space": "jump",
    "down+space": "drop",
    "shift": "run",
    "x": "fireball",
}
ICON = art.HEAD
ZOOM = 1.5  # the level's height fills the scene
TILES = {
    rules.LEDGE: art.LEDGE,
    rules.LADDER: art.LADDER,
    rules.STONE: art.STONE,
    rules.PRIZE: art.PRIZE,
    rules.SPENT: art.SPENT,
}
LEGS = {
    "idle": art.STAND,
    "jump": art.LEAP,
    "fall": art.STEP,
    "skid": art.SKID,
    "crouch": art.SQUAT,
}
BURSTS = {"stomp": palette.VIOLET, "hurt": palette.RED, "grow": palette.CREAM}


def zoomed(values: Pair) -> list[float]:
    return [ZOOM * value for value in values]


def put(pen: Pen, image: Image.Image, at: Pair, anchor: Pair = FEET, facing: float = 1) -> None:
    pen.image(image, zoomed(at), anchor=anchor, scale=(ZOOM * facing, ZOOM))


@lru_cache(maxsize=1)
def ground(game: Game) -> Image.Image:
    return art.terrain(game.tiles.to_array())


def draw(pen: Pen, game: Game, alpha: float) -> None:
    x, y = game.hero.body.interpolated(alpha)
    enemies = [each.body.interpolated(alpha) for each in game.enemies]
    fireballs = [each.body.interpolated(alpha) for each in game.fireballs]
    rafts = [each.platform.interpolated(alpha) for each in game.ferries]
    # Half pixels are the window's own at its first size, so the tiles do not shimmer.
    scroll = round(2 * min(max(ZOOM * x - 0.42 * WIDTH, 0), ZOOM * game.level.rect[2] - WIDTH)) / 2
    _draw_backdrop(pen, scroll, game.time)
    pen.camera = scroll, 0
    _draw_things(pen, game)
    _draw_tiles(pen, game)
    for left, top, width, _ in rafts:
        for along in range(0, round(width), TILE):
            put(pen, art.RAFT, (left + along, top), TOP_LEFT)
    for enemy, at in zip(game.enemies, enemies, strict=True):
        put(pen, art.ENEMIES[enemy.kind][int(6 * game.time) % 2], at, CENTER, enemy.facing)
    blinking = game.time < game.safe_until and game.time % 0.16 < 0.06
    if game.respawn_at is None and not blinking:
        _draw_hero(pen, game, x, y + game.hero.body.size[1] / 2)
    for at in fireballs:
        pen.image(art.FIREBALL, zoomed(at), anchor=CENTER, scale=(ZOOM, ZOOM), angle=20 * game.time)
    _draw_effects(pen, game)
    pen.camera = 0, 0
    _draw_status(pen, game)
    pen.camera = scroll, 0  # for the overlay


def _draw_backdrop(pen: Pen, scroll: float, time: float) -> None:
    pen.rect((0, 0, WIDTH, HEIGHT), palette.SKY)
    for band in range(1, 7):
        pen.rect((0, 0, WIDTH, 22 * band), palette.faded(palette.BLUE, 0.11))
    for strip, share in art.BACKDROP:
        left = -(scroll * share / ZOOM % strip.width)
        for x in left, left + strip.width:
            put(pen, strip, (x, 0), TOP_LEFT)
    pen.rect((0, HEIGHT - 16, WIDTH, 16), palette.DEEP)
    wave = ZOOM * art.WATER.width
    for x in np.arange(-((scroll + 12 * time) % wave), WIDTH, wave):
        pen.image(art.WATER, (x, HEIGHT - 15), anchor=(0, 1), scale=(ZOOM, ZOOM))


def _draw_things(pen: Pen, game: Game) -> None:
    for x, y in game.lanterns:
        pen.rect(zoomed((x - 0.5, y - 18, 1, 18)), palette.NIGHT)
        put(pen, art.LIT if x <= game.checkpoint[0] else art.UNLIT, (x, y - 18))
    for at in game.mushrooms:
        put(pen, art.MUSHROOM, at)
    x, y = game.goal
    pen.rect(zoomed((x - 1, y - 56, 2, 56)), palette.CREAM)
    put(pen, art.FLAG[int(4 * game.time) % 2], (x + 1, y - 55), TOP_LEFT)


def _draw_tiles(pen: Pen, game: Game) -> None:
    put(pen, ground(game), (0, 0), TOP_LEFT)
    tiles = game.world.tiles_in((pen.camera[0] / ZOOM, 0, WIDTH / ZOOM, HEIGHT / ZOOM))
    ids = {cell: tile for _, cell, tile in tiles}
    bumps = {each.at: game.time - each.time for each in game.effects if each.kind == "bump"}
    for (column, row), tile in ids.items():
        x, y = column * TILE, row * TILE
        if tile in TILES:
            hop = 5 * max(math.sin(math.tau * bumps.get((x, y), 0) / EFFECT_SECONDS), 0)
            put(pen, TILES[tile], (x, y - hop), TOP_LEFT)
        elif tile == rules.COIN:
            spin = 0.3 + 0.7 * abs(math.cos(3 * game.time + column / 2))
            put(pen, art.COIN, (x + TILE / 2, y + TILE / 2), CENTER, spin)
        elif (
            tile == rules.GROUND
            and ids.get((column, row - 1)) == rules.EMPTY
            and column % 5 % 3 == 1
        ):
            put(pen, art.TUFT if column % 3 else art.BLOOM, (x + TILE / 2, y))


def _draw_hero(pen: Pen, game: Game, x: float, y: float) -> None:
    state, facing, head = game.hero.state, game.hero.facing, art.HEAD
    legs = LEGS.get(state) or (art.STEP, art.PASS)[int(4 * game.stride) % 2]
    if state == "climb":  # hand over hand, by mirroring
        legs, head, facing = art.CLIMB, art.BACK_OF_HEAD, 1 if y % 16 < 8 else -1
    coat = [art.COAT] if game.tall and state != "crouch" else []
    for part in legs, *coat, head:
        put(pen, part, (x, y), FEET, facing)
        y -= part.height


def _draw_effects(pen: Pen, game: Game) -> None:
    turns = np.arange(8) * math.tau / 8
    ring = np.column_stack([np.cos(turns), np.sin(turns)])
    for kind, (x, y), time in game.effects:
        part = (game.time - time) / EFFECT_SECONDS
        if kind == "coin":
            put(pen, art.COIN, (x, y - 18 * math.sqrt(part)), CENTER, 1 - part)
        elif kind != "bump":
            reach, size = (6 if kind == "spark" else 16) * math.sqrt(part), 5 * (1 - part)
            corners = ZOOM * (ring * reach + (x, y)) - size / 2
            pen.rects(corners, (size, size), BURSTS.get(kind, palette.GOLD))


def _draw_status(pen: Pen, game: Game) -> None:
    for life in range(game.lives):
        pen.image(art.HEART, (8 + 16 * life, 8), scale=(2, 2))
    pen.image(art.COIN, (96, 7), scale=(ZOOM, ZOOM))
    pen.text(str(game.tally["coin"]), (115, 10), size=2)
    pen.text("Reach the flag", (WIDTH - 6, 10), align=1)
    if game.won or not game.lives:
        title = "You made it!" if game.won else "Out of lives"
        pen.rect((0, 190, WIDTH, 72), palette.faded(palette.INK, 0.75))
        pen.text(title, (WIDTH / 2, 202), palette.GOLD, size=5, align=0.5)
        pen.text(f"{game.tally['coin']} coins   R plays again", (WIDTH / 2, 240), size=2, align=0.5)


def overlay(pen: Pen, game: Game) -> None:
    """Tiles' shapes, platforms' lines, every box, and the hero's contacts with their normals."""
    body = game.hero.body
    tiles = game.world.tiles_in((pen.camera[0] / ZOOM, 0, WIDTH / ZOOM, HEIGHT / ZOOM))
    for _, cell, tile in tiles:
        x, y, size, _ = rect = zoomed(game.tiles.rect_of(cell))
        if tile in (rules.UPHILL, rules.DOWNHILL):
            peak = x + size * (tile == rules.UPHILL), y
            pen.line([peak, (x, y + size), (x + size, y + size), peak], palette.CREAM)
        elif tile == rules.LEDGE:
            pen.line([(x, y), (x + size, y)], palette.VIOLET, 2)
        elif tile not in (rules.EMPTY, rules.COIN):
            pen.frame(
                rect, palette.GOLD if tile == rules.LADDER else palette.faded(palette.CREAM, 0.5)
            )
    for ferry in game.ferries:
        pen.line([zoomed(ferry.start), zoomed(ferry.end)], palette.DEEP)
        pen.frame(zoomed(ferry.platform.rect), palette.VIOLET)
    for each in [enemy.body for enemy in game.enemies] + [ball.body for ball in game.fireballs]:
        pen.frame(zoomed(each.rect), palette.RED)
    pen.frame(zoomed(body.rect), palette.RED if body.embedded else palette.INK)
    for contact in body.contacts:
        if contact.cell:
            pen.frame(zoomed(game.tiles.rect_of(contact.cell)), palette.RED, 2)
        touch = np.subtract(body.position, np.sign(contact.normal) * body.size / 2)
        pen.line(ZOOM * (touch + np.outer((0, 12), contact.normal)), palette.RED, 2)
    label = "squeezed" if body.embedded else game.hero.state
    pen.text(label, zoomed((body.x, body.rect[1] - 10)), align=0.5)
