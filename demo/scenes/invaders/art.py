"""The pictures. Each figure is symmetrical, so only its left half is written out."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from demo.scenes.invaders.game import GROUND
from demo.shell import palette
from demo.shell.controls import HEIGHT, WIDTH
from demo.shell.pixels import picture


def frames(art: str) -> list[Image.Image]:
    """Halves that stand side by side, each mirrored about its last column."""
    rows = [line.split() for line in art.strip().splitlines()]
    halves = zip(*rows, strict=True)
    return [picture("\n".join(row + row[-2::-1] for row in half)) for half in halves]


JELLY = frames("""
    ....SSS  .......
    ..SSwSS  ...SSSS
    .SSwSSS  .SSwwSS
    .SSwwSS  SSSwwSS
    .bSwkSS  bSSwkSS
    .bbbbbb  bbbbbbb
    ..BiBBi  .BiBBBi
    ..i.i..  .i..i..
    ...i.i.  i..i..i
    ..i..i.  ...i...
""")
MOTH = frames("""
    vv..y..  ...y...
    viv..y.  ....yy.
    viivvii  ....iii
    vwiiwwi  ..vvwwi
    viiiwki  .viiwki
    .vvviii  viiviii
    ..vvWyy  vwivWyy
    .viv.WW  viiv.WW
    .vv..yy  vvv..yy
    ......W  v.....W
""")
WATCHER = frames("""
    .y....y  ..y...y
    .oy..yy  .yo..yy
    ..ooooo  ..ooooo
    .oyowww  .oyowww
    yoowwwb  .oowwww
    .oowwbk  yoowwwb
    .rowwwb  .rowwbk
    ..rrwww  ..rrwwb
    .r.WrrW  ...WrrW
    r...r..  ..rr...
""")
MEMBERS = JELLY, MOTH, WATCHER  # by kind
UFO = frames("""
    ........SSS  ........SSS
    .......SwSL  .......SwSL
    ......SwSLk  ......SwSLk
    ......SSSLL  ......SSSLL
    ...mmwwwwww  ...mmwwwwww
    .mmmmmmmmmm  .mmmmmmmmmm
    ssyysrrsyys  ssrrsyysrrs
    ..lllllllll  ..lllllllll
    .....oo...o  .......oo..
""")
CANNON = frames("""
    ......w  ......w
    .....sw  .....sw
    .r...sm  .r...sm
    .m..mww  .m..mww
    .mmmwbS  .mmmwbS
    mwwwwbb  mwwwwbb
    sssssss  sssssss
    .lnlnln  .nlnlnl
""")
BOMB = frames("""
    r..  .r.
    .r.  r.r
    ..o  ..o
    .oy  .oy
    oyw  oyw
    .oy  .oy
""")
FLASH = frames("""
    ......y  ..o...o
    ..y...y  .o..o..
    ...y.yw  o..r...
    ....yww  ..r....
    .yyywww  oo.....
    ....yww  ..r....
    ...y.yw  o..r...
    ..y...y  .o..o..
    ......y  ..o...o
""")


@cache
def sky() -> Image.Image:
    """At half size, so that its pixels are as big as the figures'."""
    y, x = np.mgrid[: HEIGHT // 2, : WIDTH // 2]
    dither = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) / 16
    glow = (y - 112) / 36 > dither[y % 4, x % 4]
    return Image.fromarray(np.where(glow[..., None], palette.NIGHT, palette.INK).astype(np.uint8))


@cache
def land() -> Image.Image:
    """A moon, hills and the ground: what hides the stars. Also at half size."""
    width, height, ground = WIDTH // 2, HEIGHT // 2, GROUND // 2
    image = Image.new("RGBA", (width, height))
    canvas, random = ImageDraw.Draw(image), np.random.default_rng(4)
    canvas.ellipse((274, 84, 308, 118), palette.SLATE)
    canvas.ellipse((279, 87, 308, 118), palette.NIGHT)
    for left, top, size in (284, 96, 5), (296, 104, 6), (287, 109, 3), (297, 93, 2):
        canvas.ellipse((left, top, left + size, top + size), palette.INK)
    peaks = [(x, ground - int(random.integers(3, 20))) for x in range(0, width + 1, 16)]
    canvas.polygon([(0, ground), *peaks, (width, ground)], palette.INK)
    canvas.line(peaks, palette.SLATE)
    canvas.rectangle((0, ground, width, height), palette.BARK)
    canvas.line((0, ground, width, ground), palette.CLAY)
    for x, y in random.integers((0, ground + 3), (width, height), (60, 2)).tolist():
        canvas.line((x, y, x + 2, y), palette.EARTH)
    return image
