"""The list of scenes."""

from importlib import import_module

from demo.scenes import BLURBS
from demo.shell import palette
from demo.shell.controls import HEIGHT, WIDTH
from demo.shell.pen import CENTER, Pair, Pen

NAMES = list(BLURBS)
KEYS = {f"1-{len(NAMES)}, click or enter": "play", "up, down": "choose"}
_CARDS = [(140, 82 + 39 * number, 360, 36) for number in range(len(NAMES))]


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
        pen.text(f"{number + 1}  {name}", (x + 58, y + 5), color, size=2.5)
        pen.text(BLURBS[name], (x + 58, y + 23), palette.MIST)
