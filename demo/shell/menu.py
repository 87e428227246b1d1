"""The list of scenes."""

from importlib import import_module

from demo.scenes import BLURBS
from demo.shell import palette
from demo.shell.controls import HEIGHT, WIDTH
from demo.shell.pen import CENTER, Pair, Pen

KEYS = {"1-6, click or enter": "play", "up, down": "choose"}
NAMES = list(BLURBS)
_CARDS = [(140, 88 + 45 * number, 360, 41) for number in range(len(NAMES))]


def card_at(point: Pair) -> int | None:
    for number, (x, y, width, height) in enumerate(_CARDS):
        if x <= point[0] < x + width and y <= point[1] < y + height:
            return number
    return None


def draw(pen: Pen, chosen: int) -> None:
    pen.rect((0, 0, WIDTH, HEIGHT), palette.NIGHT)
    pen.text("fastmove", (WIDTH / 2, 20), palette.GOLD, size=7, align=0.5)
    pen.text("The movement engine for 2D games in Python", (WIDTH / 2, 66), palette.MIST, align=0.5)
    for number, (name, card) in enumerate(zip(NAMES, _CARDS, strict=True)):
        x, y, _, height = card
        pen.rect(card, palette.SLATE if number == chosen else palette.faded(palette.INK, 0.5))
        icon = import_module(f"demo.scenes.{name}.view").ICON
        zoom = 32 // max(icon.size) or 32 / max(icon.size)
        pen.image(icon, (x + 28, y + height / 2), anchor=CENTER, scale=(zoom, zoom))
        color = palette.GOLD if number == chosen else palette.CREAM
        pen.text(f"{number + 1}  {name}", (x + 58, y + 7), color, size=2.5)
        pen.text(BLURBS[name], (x + 58, y + 26), palette.MIST)
