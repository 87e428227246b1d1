"""The island, with everything that stands on it drawn from back to front."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

import fastmove as fm
from demo.scenes.overworld import art
from demo.scenes.overworld.game import FOOTPRINTS, HEAD_START, HEARTS, TILE, Game, Thing
from demo.shell import palette
from demo.shell.controls import HEIGHT, WIDTH
from demo.shell.pen import CENTER, FEET, WHITE, Pen

KEYS = {"arrows/wasd": "walk", "click": "walk there", "space": "switch footprint"}
ICON = art.CRAB[0]
SHADE = palette.faded(WHITE, 0.28)


class Sprite(NamedTuple):
    depth: float
    image: Image.Image
    feet: tuple[float, float]
    scale_x: float = 1
    lift: float = 0  # above its shadow
    angle: float = 0


def things(game: Game, time: float) -> Iterator[Sprite]:
    tiles = game.objects.to_array()
    for row, column in np.argwhere(np.isin(tiles, list(art.THINGS))).tolist():
        thing, x, y = tiles[row, column], (column + 0.5) * TILE, (row + 1) * TILE
        image, phase = art.THINGS[thing], 3 * time + column
        if thing == Thing.HOUSE:  # sorted by the back of its porch, so the hero shows in there
            yield Sprite(y - TILE, image, (x + TILE, y))
        elif thing == Thing.WALL and tiles[row + 1, column] == Thing.WALL:
            yield Sprite(y, art.WALL_TOP, (x, y))
        elif thing == Thing.TREE:
            yield Sprite(y, image, (x, y - 2), angle=0.03 * math.sin(phase / 2))
        elif thing in (Thing.KEY, Thing.COIN):
            spin = max(abs(math.cos(phase)), 0.3) if thing == Thing.COIN else 1
            yield Sprite(y - 4, image, (x, y - 4), spin, lift=2 + 1.5 * math.sin(phase))
        else:
            yield Sprite(y, image, (x, y))


def pose(character: fm.TopDown, time: float) -> tuple[str, int, float]:
    """The side that shows, the frame of the stride, and -1 to mirror them or else 1."""
    across, down = character.facing
    side = "side" if abs(across) > abs(down) else "back" if down < 0 else "front"
    stride = (1, 0, 2, 0)[int(time * 12) % 4] if any(character.body.velocity) else 0
    return side, stride, math.copysign(1, across)


def hero_sprite(game: Game, alpha: float, time: float) -> Sprite:
    left, top = FOOTPRINTS[game.footprint].sprite_topleft(game.hero.body.interpolated(alpha))
    side, stride, mirror = pose(game.hero, time)
    return Sprite(top + 16, art.hero(side, stride), (left + 6, top + 16), mirror, min(stride, 1))


def others(game: Game, alpha: float, time: float) -> Iterator[Sprite]:
    x, y = game.chaser.body.interpolated(alpha)
    snap = int(time * game.chaser.speed / 7) % 2
    yield Sprite(y + 4, art.CRAB[snap], (x, y + 4), lift=snap)
    for number, person in enumerate(game.townspeople):
        x, y = person.character.body.interpolated(alpha)
        side, stride, mirror = pose(person.character, time / 2)
        yield Sprite(y + 4, art.townsperson(number, side, stride), (x, y + 4), mirror)


def draw_sprite(pen: Pen, sprite: Sprite, tint: palette.Color = WHITE) -> None:
    _, image, (x, y), scale_x, lift, angle = sprite
    pen.image(image, (x, y - lift), anchor=FEET, scale=(scale_x, 1), angle=angle, tint=tint)


def draw(pen: Pen, game: Game, alpha: float) -> None:
    time = game.time if game.over else game.time + (alpha - 1) / 60
    ground, foam = art.island()
    pen.image(ground, (0, 0))
    for index, ring in enumerate(foam):
        pen.image(
            ring,
            (0, 0),
            tint=palette.faded(
                palette.CREAM, (0.6 + 0.35 * math.sin(2 * time - 2 * index)) / (1 + index)
            ),
        )
    if game.hero.waypoints:
        x, y = game.hero.waypoints[-1]
        pen.frame((x - 3, y - 2, 6, 4), palette.GOLD)

    hero = hero_sprite(game, alpha, time)
    sprites = [*things(game, time), *others(game, alpha, time), hero]
    if game.key_from:
        sprites.append(Sprite(hero.depth, art.KEY, hero.feet, lift=18))
    sprites.sort(key=lambda sprite: sprite.depth)
    for _, image, (x, y), *_ in sprites:
        spread = image.width / art.SHADOW.width
        pen.image(art.SHADOW, (x + 1, y), anchor=CENTER, scale=(spread, 1.3), tint=SHADE)
    for sprite in sprites:
        draw_sprite(pen, sprite)
    draw_sprite(pen, hero, palette.faded(WHITE, 0.45))  # so that the hero shows through trees
    if game.time < max(game.caught_at, 0) + 2 and not game.over:
        pen.text("You", (hero.feet[0], hero.feet[1] - 28), align=0.5)
    if game.time < game.switched_at + 1.5:
        (x, y), (width, height) = game.hero.body.interpolated(alpha), game.hero.body.size
        pen.frame((x - width / 2, y - height / 2, width, height), palette.SKY)
    draw_status(pen, game)


def draw_status(pen: Pen, game: Game) -> None:
    goal = "Fetch the key from the ruin"
    if game.unlocked or game.key_from:
        goal = "Open the chest" if game.unlocked else "Run to the locked door!"
    if not game.over and (since := game.time - game.caught_at) < HEAD_START:
        goal = "Pinched!"
        pen.rect((0, 0, WIDTH, HEIGHT), palette.faded(palette.RED, 0.3 * (1 - since / HEAD_START)))
    for index in range(HEARTS):
        tint = WHITE if index < game.hearts else palette.NIGHT
        pen.image(art.HEART, (6 + 16 * index, 5), scale=(1.5, 1.5), tint=tint)
    pen.image(art.COIN, (62, 5), scale=(1.5, 1.5))
    total = game.coins + np.count_nonzero(game.objects.to_array() == Thing.COIN)
    pen.text(f"{game.coins}/{total}", (78, 7))
    pen.text(f"footprint: {game.footprint}", (WIDTH - 6, 7), palette.SKY, align=1)
    if not game.over:
        pen.text(goal, (WIDTH / 2, 6), palette.GOLD, size=2, align=0.5)
        return
    title = "The treasure is yours!" if game.won else "The crab wins"
    score = f"{game.coins} of {total} coins in {game.time:.1f} seconds   R to play again"
    pen.rect((0, 146, WIDTH, 62), palette.faded(palette.INK, 0.8))
    pen.text(title, (WIDTH / 2, 157), palette.GOLD, size=4, align=0.5)
    pen.text(score, (WIDTH / 2, 189), align=0.5)


def overlay(pen: Pen, game: Game) -> None:
    """The walls as routes have them, and each character's route, box and contacts."""
    walls = np.argwhere(~game.world.grid().to_array().T) * TILE
    pen.rects(walls, (TILE - 1, TILE - 1), palette.faded(palette.RED, 0.35))
    townspeople = [(person.character, palette.PINK) for person in game.townspeople]
    for character, color in *townspeople, (game.hero, palette.CREAM), (game.chaser, palette.GOLD):
        body = character.body
        pen.line([body.position, *character.waypoints], color)
        pen.frame(body.rect, color)
        for collider, cell, _, (across, down) in body.contacts:
            if collider in (game.terrain, game.objects) and cell:
                pen.frame(game.terrain.rect_of(cell), palette.SKY)
            pen.line([body.position, (body.x + 12 * across, body.y + 12 * down)], palette.SKY)
