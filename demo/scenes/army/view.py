"""The armies, straight from the crowd's arrays."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from demo.scenes.army.game import (
    BANNER,
    BRIDGE,
    CELL,
    ENEMY,
    KINDS,
    PLAYER,
    ROUND_SECONDS,
    Game,
    river_cells,
)
from demo.shell import palette
from demo.shell.controls import HEIGHT, WIDTH
from demo.shell.pen import CENTER, FEET, Pen
from demo.shell.pixels import picture

KEYS = {
    "click, drag": "select",
    "space": "all",
    "right click": "send",
    "1-6": "layout",
    "shift+drag": "build",
    "x+drag": "raze",
}
ICON = FLAG = picture("""
    Errrr....
    Errrrrrr.
    Erryrrrrr
    ErrrrrrW.
    EWWWW....
    E........
    E........
    E........
    E........
    E........
""")
OWN_FLAG = picture("""
    wSSSS....
    wSSSSSSS.
    wSSwSSSSS
    wSSSSSSb.
    wbbbb....
    w........
    w........
    w........
    w........
    w........
""")
UNIT = picture("""
    ..nnnn..
    .nwwwwn.
    nwwwwwmn
    nwwwwwmn
    nwwwwwmn
    nwwwwmmn
    .nmmmmn.
    ..nnnn..
""")
WALL = picture("""
    mmmmmmms
    mssssssl
    mssmsssl
    mssssssl
    mssssmsl
    mssssssl
    slllllll
    nnnnnnnn
""")
COLORS = np.array([palette.SKY, palette.LIME, palette.CREAM, palette.RED])  # by kind


@cache
def field() -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), palette.PINE)
    canvas, random = ImageDraw.Draw(image), np.random.default_rng(1)
    for x, y in random.integers(0, (WIDTH, HEIGHT), (260, 2)).tolist():
        canvas.point([(x, y), (x - 1, y - 1), (x + 1, y - 1)], palette.GRASS)
    river = Image.fromarray(np.uint8(255) * river_cells()).resize(image.size)
    depth = np.asarray(river.filter(ImageFilter.GaussianBlur(6)))
    for level, color in (80, palette.SAND), (140, palette.BLUE), (235, palette.DEEP):
        image.paste(color, mask=Image.fromarray(depth > level))
    left, top, width, height = BRIDGE
    canvas.rectangle((left, top - 2, left + width, top + height + 1), palette.BARK)
    for x in range(left, left + width, 4):
        canvas.rectangle((x + 1, top, x + 3, top + height - 1), palette.EARTH)
    return image


def draw(pen: Pen, game: Game, alpha: float) -> None:
    pen.image(field(), (0, 0))
    pen.images(WALL, np.argwhere((~game.grid.to_array() & ~game.water).T) * CELL)
    positions, tints = game.crowd.interpolated(alpha), COLORS[game.kinds]
    tints[game.selected] = palette.GOLD
    for number, kind in enumerate(KINDS):
        alike, scale = game.crowd.active & (game.kinds == number), 2.8 * kind.radius / UNIT.width
        pen.images(UNIT, positions[alike], tints=tints[alike], anchor=CENTER, scale=(scale, scale))
    attackers, targets = positions[game.blows.T]
    sparks = attackers + (targets - attackers) * game.since_round / ROUND_SECONDS
    pen.rects(sparks - 0.75, (1.5, 1.5), palette.CREAM)

    pen.image(OWN_FLAG if game.won else FLAG, BANNER, anchor=(0, FEET[1]), scale=(2.5, 2.5))
    if game.flag and game.flag != BANNER:
        pen.image(OWN_FLAG, game.flag, anchor=(0, FEET[1]), scale=(1.5, 1.5))
    if game.drag:
        pen.rect(game.drag, palette.faded(palette.GOLD, 0.15))
        pen.frame(game.drag, palette.GOLD)
    draw_status(pen, game)


def draw_status(pen: Pen, game: Game) -> None:
    own, guards = len(game.units(PLAYER)), len(game.units(ENEMY))
    pen.rect((0, 0, WIDTH, 16), palette.faded(palette.INK, 0.6))
    pen.text(f"{len(game.selected):,} of {own:,} selected   {game.layout or 'gather'}", (6, 4))
    pen.text(f"guards: {guards}", (WIDTH - 6, 4), palette.PINK, align=1)
    if game.won or not own:
        words = "The banner is yours!" if game.won else "Your army has fallen"
        pen.rect((0, HEIGHT - 36, WIDTH, 36), palette.faded(palette.INK, 0.7))
        pen.text(words, (WIDTH / 2, HEIGHT - 28), palette.GOLD, size=4, align=0.5)
    else:
        pen.text("Take the red banner", (WIDTH / 2, 4), palette.GOLD, align=0.5)


def overlay(pen: Pen, game: Game) -> None:
    """The walls as the crowd has them, the way to the flag, velocities, and who is stuck."""
    crowd, walls = game.crowd, np.argwhere(~game.grid.to_array().T) * CELL
    pen.rects(walls, (CELL, CELL), palette.faded(palette.RED, 0.5))
    if game.flag and len(game.selected):
        route = game.grid.find_route(crowd.positions[game.selected[0]], game.flag, nearest=True)
        pen.line(route, palette.CREAM)
    pen.rects((crowd.positions + crowd.velocities / 10)[crowd.active] - 0.5, (1, 1), palette.LIME)
    pen.rects(crowd.positions[crowd.stuck & crowd.active] - 1, (2, 2), palette.VIOLET)
