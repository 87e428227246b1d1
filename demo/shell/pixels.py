"""Pictures drawn as text, and a font made of them."""

from functools import cache

import numpy as np
from PIL import Image

import fastmove as fm
from demo.shell.palette import LETTERS, Color

_GLYPHS = """
A .##. #..# #### #..# #..#    B ###. #..# ###. #..# ###.    C .### #... #... #... .###
D ###. #..# #..# #..# ###.    E #### #... ###. #... ####    F #### #... ###. #... #...
G .### #... #.## #..# .###    H #..# #..# #### #..# #..#    I ### .#. .#. .#. ###
J ...# ...# ...# #..# .##.    K #..# #.#. ##.. #.#. #..#    L #... #... #... #... ####
M #...# ##.## #.#.# #...# #...#    N #..# ##.# #.## #..# #..#    O .##. #..# #..# #..# .##.
P ###. #..# ###. #... #...    Q .##. #..# #..# #.#. .#.#    R ###. #..# ###. #.#. #..#
S .### #... .##. ...# ###.    T ##### ..#.. ..#.. ..#.. ..#..    U #..# #..# #..# #..# .##.
V #...# #...# .#.#. .#.#. ..#..    W #...# #...# #.#.# ##.## #...#
X #...# .#.#. ..#.. .#.#. #...#    Y #...# .#.#. ..#.. ..#.. ..#..    Z #### ...# .##. #... ####
0 .##. #.## #..# ##.# .##.    1 .#. ##. .#. .#. ###    2 ###. ...# .##. #... ####
3 ###. ...# .##. ...# ###.    4 #..# #..# #### ...# ...#    5 #### #... ###. ...# ###.
6 .##. #... ###. #..# .##.    7 #### ...# ..#. .#.. .#..    8 .##. #..# .##. #..# .##.
9 .##. #..# .### ...# .##.    . . . . . #    , .. .. .. .# #.    : . # . # .    ! # # # . #
' # # . . .    - ... ... ### ... ...    + ... .#. ### .#. ...    / ..# ..# .#. #.. #..
? ###. ...# .##. .... .#..    ( .# #. #. #. .#    ) #. .# .# .# #.    _ .. .. .. .. ..
"""


@cache
def picture(art: str) -> Image.Image:
    """An image from rows of the palette's letters."""
    codes = fm.parse_tiles(art, {letter: code for code, letter in enumerate([".", *LETTERS])})
    colors = np.array([(0, 0, 0, 0), *((*color, 255) for color in LETTERS.values())], np.uint8)
    return Image.fromarray(colors[codes])


def strip(art: str) -> list[Image.Image]:
    """Pictures that stand side by side, with spaces between them."""
    rows = [line.split() for line in art.strip().splitlines()]
    return [picture("\n".join(column)) for column in zip(*rows, strict=True)]


def recolored(image: Image.Image, *swaps: tuple[Color, Color]) -> Image.Image:
    """A copy in which the first colour of each pair is replaced by the second."""
    old, new = np.array(image), np.array(image)
    for color, replacement in swaps:
        new[(old[..., :3] == color).all(axis=-1), :3] = replacement
    return Image.fromarray(new)


@cache
def glyph(character: str) -> Image.Image:
    """A white capital, five pixels high. Anything that the font lacks is a space."""
    words = _GLYPHS.split()
    names = words[::6]
    first = 6 * names.index(character.upper() if character.upper() in names else "_") + 1
    lit = np.array([[mark == "#" for mark in row] for row in words[first : first + 5]])
    return Image.fromarray(np.uint8(255) * np.dstack([lit] * 4))
