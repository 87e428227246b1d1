"""The dungeon's pictures, 16 pixels to a cell. The ground is painted from the level."""

from collections import defaultdict
from functools import cache
from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from demo.scenes.dungeon import level
from demo.shell import palette
from demo.shell.pixels import picture, strip

SIDE = 16
DARK = 14, 12, 24

HERO, GOBLIN, SKELETON, IMP, RAT = strip("""
    ...krrrk...... .............. ....kkkkkk.... ..k......k.... ..............
    ..krkkkkk...k. .............. ...kwwwwwmk... .kwk....kwk... ..............
    ..kkwmmmsk.kwk ....kkkkk..... ..kwwwwwwwmk.. .kwkkkkkkwk... ..............
    ..kwmmmmmskkwk kk.kLLLLgk.kk. ..kwkkwwkkmk.. ..krrrrrrk.... ..............
    ..kmmkkkkkkkwk kLkLLLLLLgkLk. ..kwkrwwkrmk.. .krrykrrykk... ..............
    ..kmsakaakkkwk .kLLLykLykgk.. ..kwwwwkwwmk.. .krrrrrrrWk... ..............
    ..kssaaaaakkwk ..kLLLLLLgk.kk ...kwwwwwmk... ..krrwkwWk.... .......kk.kk..
    .kkkkbbbbkkyyy ..kgLwkkwgkkmk ....kwkwkk.... k..kWWWWk..... ......kiikiik.
    kyBBykbbbbakek ...kggggkk.kmk ..kkkkmmkkkk.. rk.krrrrkkkk.. ...kkkkiskisk.
    kBwwBkbbbbkkk. ..keecceeekksk .kwkwwwwwwkwk. krkrrorrkyyykk k.ksmmssssssk.
    kBwwBkeyeek... .kLkecceekLLek .kwkkkmmkkkwk. .krrrorrrykyyy iksmssssssrsik
    .kBBkbbBbbk... ..kkEEyEEkkkk. .kmkwwwwwwkmk. ..kkrrrWkyyyky iksssssssssskk
    ..kksskkssk... ...kggkggk.... ..k.kwkkwk.k.. ...krkkWkkkk.k kikllssllkkk..
    ...kEEkkEEk... ...kEEkEEEk... ...kwwkkwwk... ..kWWkkWWk.... .kkikkkkik....
    ....kk..kk.... ....kk.kkk.... ....kk..kk.... ...kk..kk..... ...k....k.....
""")
MONSTERS = {"goblin": GOBLIN, "skeleton": SKELETON, "imp": IMP, "rat": RAT}
COIN, POTION, CROWN, KEY, HEART, BONES, SPARK = strip("""
    ........... ....kkk.... ........... ........... ........... ........... .....w.....
    ........... ...kccek... .k...k...k. ........... ..kk...kk.. ........... .w...w...w.
    ....kkk.... ...kmSmk... kwk.kwk.kyk ........... .krrk.krrk. ..mmmm..... ..y..y..y..
    ...kwyyk... ..kmSSSmk.. kyykyyykyok .kkk....... .krwrkrrrk. .mwwwwm..m. ...yywyy...
    ..kwyyyok.. .kmwrrrrmk. kyyyyyyyyok kwyyykkkkkk .krrrrrrWk. .mkwwkm.mw. ...ywwwy...
    ..kyyoyok.. .kmwrrrrmk. kybyyryybok kykkyyyyyyk ..krrrrWk.. .mwwwwm.w.. wwywwwwwyww
    ..kyyoyok.. .kmrrrrWmk. kyyyyyyyyok kyyyokkokok ...krrWk... ..mkmk.w... ...ywwwy...
    ..kyyyyok.. .kmWrrWWmk. koooooooook .kkkk..k.k. ....kWk.... ......mw... ...yywyy...
    ...koook... ..kmmmmmk.. .kkkkkkkkk. ........... .....k..... m...m.m.... ..y..y..y..
    ....kkk.... ...kkkkk... ........... ........... ........... .wwww...... .w...w...w.
    ........... ........... ........... ........... ........... m...m...... .....w.....
""")
ITEMS = {level.COIN: COIN, level.POTION: POTION, level.CROWN: CROWN}
TORCH = strip("""
    ..o.. ...o.
    .oo.. ..oo.
    .oyo. .oyo.
    oywyo oywo.
    .oyo. .oyo.
    kEEEk kEEEk
    .kek. .kek.
    .kek. .kek.
    ..k.. ..k..
""")
SHADOW = picture("""
    ..kkkkkkkk..
    kkkkkkkkkkkk
    ..kkkkkkkk..
""")
_DOOR, _GATE, _FENCE = strip("""
    kkkkkkkkkkkkkkkk k.k..k....k..k.k ................
    kmkcccccccccckmk kkmkkmkkkkmkkmkk ................
    kskceccecceccksk kmmmmmmmmmmmmmmk kk.....kk.....kk
    ksksslcecceccksk ksmkkmkyyyykmksk akkkkkkaakkkkkka
    kskceccecceyoksk ksm..mkykkykm.sk caaaaaaccaaaaaac
    kskceccecceooksk ksm..mkyykykm.sk ckkkkkkcekkkkkke
    ksksslcecceccksk ksmkkmkooookmksk ccccccccecccccce
    klkeEeeEeeEeeklk kssssssssssssssk ekkkkkkeekkkkkke
    kkkkkkkkkkkkkkkk kkskkskkkkskkskk kk.....kk.....kk
""")
_POSTS = picture("""
    kkk..........kkk
    kmk..........kmk
    ksk..........ksk
    ksk..........ksk
    ksk..........ksk
    ksk..........ksk
    ksk..........ksk
    klk..........klk
    kkk..........kkk
""")
_RAIL = picture("\n".join(2 * (".kk.", "kaak", "kcek", "kcek", *4 * (".ak.",)) + (".kk.", "kaak")))


@cache
def thin_wall(kind: str, upright: bool) -> Image.Image:
    """A "door", "gate", "fence" or "open" doorway. One between left and right is upright."""
    image = {"door": _DOOR, "gate": _GATE, "fence": _FENCE, "open": _POSTS}[kind]
    if not upright:
        return image
    return _RAIL if kind == "fence" else image.transpose(Image.Transpose.ROTATE_90)


# By floor: the ground's colour, its joints, and the bricks' light, colour and shade.
_STONES = (
    ((112, 106, 122), (88, 82, 104), palette.MIST, palette.STONE, palette.SLATE),
    ((84, 112, 116), (62, 86, 98), (176, 150, 204), (124, 98, 160), (76, 58, 110)),
)


def _blank(color: palette.Color) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGBA", (SIDE, SIDE), color)
    return image, ImageDraw.Draw(image)


@cache
def _slab(floor: int, variant: int) -> Image.Image:
    (color, joint, *_), random = _STONES[floor], Random(variant)
    image, draw = _blank(color)
    draw.line([(0, 15), (15, 15), (15, 0)], joint)
    draw.line([(0, 14), (0, 0), (14, 0)], tuple(each + 12 for each in color))
    for _ in range(variant):
        x, y = random.randrange(2, 12), random.randrange(2, 13)
        draw.line([(x, y), (x + random.randrange(3), y + random.randrange(2))], joint)
    return image


@cache
def _mud(floor: int, variant: int, joined: tuple[bool, ...]) -> Image.Image:
    """`joined` says whether there is more mud to the left, above, to the right and below."""
    image, random = _slab(floor, 0).copy(), Random(variant)
    left, top, right, bottom = (8 if each else -1 for each in joined)
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((-left, -top, 15 + right, 15 + bottom), 5, (106, 72, 56), palette.BARK)
    for _ in range(3):
        x, y = random.randrange(3, 10), random.randrange(3, 12)
        draw.line([(x, y), (x + 2, y)], (150, 102, 72))
        draw.line([(x + 1, y + 1), (x + 3, y + 1)], palette.BARK)
    return image


@cache
def _wall(floor: int, open_sides: tuple[bool, ...]) -> Image.Image:
    """Its top, with a rim on each open side, and its bricks if the side below is open."""
    *_, light, color, shade = _STONES[floor]
    image, draw = _blank(palette.NIGHT)
    rims = (0, 0, 1, 15), (0, 0, 15, 1), (14, 0, 15, 15)
    for rim, is_open in zip(rims, open_sides, strict=False):
        if is_open:
            draw.rectangle(rim, color)
    if open_sides[3]:
        draw.rectangle((0, 2, 15, 15), shade)
        draw.rectangle((0, 2, 15, 3), light)
        for row, y in enumerate((5, 9, 13)):
            for x in range(-4 * (row % 2), SIDE, 8):
                draw.rectangle((x, y, x + 6, y + 2), color)
        draw.line([(0, 15), (15, 15)], palette.NIGHT)
    return image


@cache
def _stairs(mark: str) -> Image.Image:
    """Steps that lead up the screen: into the dark, up a floor, or out to daylight."""
    shades = {
        level.DOWN: (palette.INK, palette.NIGHT, palette.SLATE, palette.STONE),
        level.UP: (palette.CREAM, palette.MIST, palette.STONE, palette.SLATE),
        level.EXIT: (palette.SKY, palette.CREAM, palette.SAND, palette.CLAY),
    }
    image, draw = _blank(palette.INK)
    for step, shade in enumerate(shades[mark]):
        inset = 4 - step if mark == level.DOWN else 1
        draw.rectangle((inset, 4 * step, 15 - inset, 4 * step + 2), shade)
    return image


@cache
def darkness() -> Image.Image:
    """Faint rock, for where the hero has not been."""
    size = level.COLUMNS * SIDE + 12, (level.ROWS + 1) * SIDE
    image, random = Image.new("RGBA", size, DARK), Random(0)
    draw = ImageDraw.Draw(image)
    for y in range(0, size[1], 8):
        for x in range(-(y % 16), size[0], 16):
            if random.random() < 0.45:
                draw.rounded_rectangle((x, y, x + 13, y + 5), 1, (19, 17, 32))
    return image


def _tile(x: int, y: int) -> Image.Image:
    floor, mark, variant = x // level.COLUMNS, level.mark_at((x, y)), Random(100 * x + y).random()
    padded = np.pad(level.TILES, 1, constant_values=level.WALL)
    around = padded[[y + 1, y, y + 1, y + 2], [x, x + 1, x + 2, x + 1]]
    if mark == level.WALL:
        return _wall(floor, tuple(around != level.WALL))
    if mark == level.MUD:
        return _mud(floor, int(2 * variant), tuple(around == level.MUD))
    if mark in (level.DOWN, level.UP, level.EXIT):
        return _stairs(mark)
    return _slab(floor, int(5 * variant))


@cache
def ground(floor: int) -> list[tuple[Image.Image, NDArray[np.int_]]]:
    """Each of a floor's tiles, with the (x, y) of the cells that show it."""
    images, cells = {}, defaultdict(list)
    for y in range(level.ROWS):
        for x in range(floor * level.COLUMNS, (floor + 1) * level.COLUMNS):
            image = _tile(x, y)
            images[id(image)] = image
            cells[id(image)].append((x, y))
    return [(image, np.array(cells[key])) for key, image in images.items()]
