"""The colours of all the art. In a picture drawn as text, each has a letter, and "." is clear."""

from typing import TypeAlias

Color: TypeAlias = tuple[int, int, int] | tuple[int, int, int, int]

INK = 24, 22, 38
NIGHT = 43, 48, 74
SLATE = 78, 88, 120
STONE = 136, 146, 170
MIST = 196, 204, 216
CREAM = 248, 243, 228
WINE = 124, 44, 72
RED = 222, 70, 78
ORANGE = 240, 140, 66
GOLD = 252, 208, 92
SAND = 230, 204, 150
CLAY = 192, 122, 84
EARTH = 128, 84, 62
BARK = 78, 52, 52
PINE = 36, 92, 80
GRASS = 76, 152, 86
LIME = 150, 204, 98
DEEP = 40, 84, 150
BLUE = 66, 140, 212
SKY = 144, 208, 236
VIOLET = 134, 92, 184
PINK = 242, 160, 168

LETTERS = {
    **{"k": INK, "n": NIGHT, "l": SLATE, "s": STONE, "m": MIST, "w": CREAM},
    **{"W": WINE, "r": RED, "o": ORANGE, "y": GOLD, "i": PINK, "v": VIOLET},
    **{"a": SAND, "c": CLAY, "e": EARTH, "E": BARK},
    **{"G": PINE, "g": GRASS, "L": LIME, "B": DEEP, "b": BLUE, "S": SKY},
}


def faded(color: Color, opacity: float) -> Color:
    return *color[:3], round(255 * opacity)
