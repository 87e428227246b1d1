"""The army, straight from the crowd's arrays."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from demo.scenes.army.game import CELL, LAKES, Game
from demo.shell import palette
from demo.shell.controls import HEIGHT, WIDTH
from demo.shell.pen import CENTER, FEET, Pen
from demo.shell.pixels import picture

KEYS = {
    "drag": "select",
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
COLORS = np.array([palette.ORANGE, palette.SKY, palette.CREAM])  # by kind


@cache
def field() -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), palette.PINE)
    canvas, random = ImageDraw.Draw(image), np.random.default_rng(1)
    for x, y in random.integers(0, (WIDTH, HEIGHT), (260, 2)).tolist():
        canvas.point([(x, y), (x - 1, y - 1), (x + 1, y - 1)], palette.GRASS)
    for grow, color in (4, palette.SAND), (0, palette.BLUE), (-8, palette.DEEP):
        for x, y, across, down in LAKES:
            canvas.ellipse(
                (x - across - grow, y - down - grow, x + across + grow, y + down + grow), color
            )
    return image


def draw(pen: Pen, game: Game, alpha: float) -> None:
    pen.image(field(), (0, 0))
    pen.images(WALL, np.argwhere((~game.grid.to_array() & ~game.water).T) * CELL)
    positions, tints = game.crowd.interpolated(alpha), COLORS[game.kinds]
    tints[game.selected] = palette.GOLD
    for radius in np.unique(game.crowd.radii):
        alike, scale = game.crowd.radii == radius, 2.8 * radius / UNIT.width
        pen.images(UNIT, positions[alike], tints=tints[alike], anchor=CENTER, scale=(scale, scale))
    if game.flag:
        pen.image(FLAG, game.flag, anchor=(0, FEET[1]), scale=(1.5, 1.5))
    if game.drag:
        pen.rect(game.drag, palette.faded(palette.GOLD, 0.15))
        pen.frame(game.drag, palette.GOLD)
    arrived = np.count_nonzero(game.crowd.arrived[game.squad])
    status = f"{len(game.selected):,} of {len(game.crowd):,} selected   {game.layout or 'gather'}"
    pen.rect((0, 0, WIDTH, 16), palette.faded(palette.INK, 0.6))
    pen.text(status + (f"   {arrived:,} in place" if len(game.squad) else ""), (6, 4))


def overlay(pen: Pen, game: Game) -> None:
    """The walls as the crowd has them, the way to the flag, and who is stuck."""
    pen.rects(
        np.argwhere(~game.grid.to_array().T) * CELL, (CELL, CELL), palette.faded(palette.RED, 0.5)
    )
    if game.flag and len(game.squad):
        route = game.grid.find_route(game.crowd.positions[game.squad[0]], game.flag, nearest=True)
        pen.line(route, palette.CREAM)
    pen.rects(game.crowd.positions + game.crowd.velocities / 10 - 0.5, (1, 1), palette.LIME)
    pen.rects(game.crowd.positions[game.crowd.stuck] - 1, (2, 2), palette.VIOLET)
