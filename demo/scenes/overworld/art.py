"""The island's pictures. The ground is painted from the terrain layer, so it follows any map."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from demo.scenes.overworld.game import TILE, Ground, Thing, load_terrain
from demo.shell import palette
from demo.shell.pixels import picture, recolored, strip

FRONT, BACK, SIDE = strip("""
    ....kkkk.... ....kkkk.... ....kkkk....
    ...kwwwmk... ...kwwwmk... ...kwwwmk...
    .kkkrrrrkkk. .kkkrrrrkkk. .kkkrrrrkkk.
    kwwwwwwwwmmk kwwwwwwwwmmk kwwwwwwwwmmk
    .kkEEEEEEkk. .kkEEEEEEkk. .kkEEEEEEkk.
    ..kakaakak.. ..kEEEEEEk.. ..kEEaakak..
    ..kiaaaaik.. ..kaEEEEak.. ..kEaiaaak..
    ..kyyyyyyk.. ..kyyyyyyk.. .yyyyyyyyk..
    .kvvvvyvvvk. .kvecccevvk. ykeckvvvk...
    kavvvvyvvvak kavecycevvak .keckvavk...
    .kkvvvvvvkk. .kkeeeeevkk. ..kkvvvvk...
    ..knnnnnnk.. ..knnnnnnk.. ...knnnnk...
""")
LEGS = strip("""
    ..knnkknnk.. ..knnkknnk.. ..knnkknnk..
    ..knnkknnk.. ..kEEkknnk.. ..knnkkEEk..
    ..kEEkkEEk.. ...kk.kEEk.. ..kEEk.kk...
    ...kk..kk... .......kk... ...kk.......
""")
CRAB = strip("""
    .kk.kk........kk.kk. ..kkk..........kkk..
    krk.krk......krk.krk .korrk........korrk.
    korkrrk.k..k.korkrrk .korrk..k..k..korrk.
    korrrrkkwkkwkkorrrrk .krrrk.kwkkwk.krrrk.
    .krrWk.kkkkkk.krrWk. ..krWk.kkkkkk.krWk..
    ..kWkkkoooorrkkkWk.. ..kWkkkoooorrkkkWk..
    ...kWroorrrrrrrWk... ...kWroorrrrrrrWk...
    ..kkkrrrrrrrrrrkkk.. ....krrrrrrrrrrk....
    .kWWkrrrkkkkrrWkWWk. ..kkkrrrkkkkrrWkkk..
    .kk.kWrrrrrrrWWk.kk. .kWWkWrrrrrrrWWkWWk.
    ...kWkkWWWWWWkkWk... .kk..kkWWWWWWkk..kk.
    ...kk..kkkkkk..kk... .....kkkkkkkkkk.....
""")
STONE, BARREL, CHEST, OPEN_CHEST = strip("""
    ................ ....EEEEEEEE.... ................ ..kkkkkkkkkkkk..
    ................ ...EwwaaaaaaE... ................ .kyEEEEEEEEEEyk.
    .....nnnnn...... ..EwaaccccaaaE.. ..kkkkkkkkkkkk.. .kyEEEwEEEEEEyk.
    ...nnmmmmsnn.... ..EEaaaaaaaaEE.. .kyrrrrrrrrrryk. .kyEEywyEEyEEyk.
    ..nmmwmmmsssn... .EceEEEEEEEEeeE. kyyrrrrrrrrrryyk kyyyyyyywyyyyyyk
    ..nmmmmmsssslnn. .EmceEeceEeeEsE. kyyWWWWWWWWWWyyk kywyoyyyyyoywyyk
    .nmmmmssssslmssn .EcmmsssssssleE. kkkkkkyyyykkkkkk kkkkkkyyyykkkkkk
    .nsmsssssslsssln .EoceEeceEeeEEE. kyorrrykkyrrroyk kyorrrykkyrrroyk
    nsssssssllssslln .EoceEeceEeeEEE. kyorrryyyyrrroyk kyorrryyyyrrroyk
    nsssslllllnlllln .EmceEeceEeeEsE. kyorrrrrrrrrroyk kyorrrrrrrrrroyk
    nllllllllnllllln ..EmmsssssssleE. kyoWWWWWWWWWWoyk kyoWWWWWWWWWWoyk
    .nllllllllllnnn. ..EeeEeceEeEEE.. kooooooooooooook kooooooooooooook
    ..nnnnnnnnnn.... ...EEEEEEEEEE... .kkkkkkkkkkkkkk. .kkkkkkkkkkkkkk.
""")
WALL, LOCKED, DOOR = strip("""
    wmmmmmmmwmmmmmmm wmmmmmmmmmmmmmmm wmmmmmmmmmmmmmmm
    mmmmmmmsmmmmmmms mmmmmmmmmmmmmmms mmmmmmmmmmmmmmms
    mmmmmmmsmmmmmmms mmmssssssssssmms mmmssssssssssmms
    mmmmmmmsmmmmmmms mssEEEEEEEEEEsss mssnnnnnnnnnnsss
    ssssssssssssssss slEcceccceccEEls slEc..........ls
    mmmswmmmmmmswmmm sEccceccceccceEl sEcc...........l
    mmmsmmmmmmmsmmmm sEllllllllllllEl sEll...........l
    mmmsmmmmmmmsmmmm sEcccekkkkccceEl sEcc...........l
    mmmsmmmmmmmsmmmm lEccckyccykcceEl lEcc...........l
    ssssssssssssssss sEcckyyyyyykceEl sEcy...........l
    llllllllllllllll sEcckyykkyykceEl sEcc...........l
    ssssssslsssssssl sEcckyykkyokceEl sEcc...........l
    ssssssslsssssssl lEcckyyooookceEl lEcc...........l
    llllllllllllllll sEccckkkkkkcceEl sEcc...........l
    ssslssssssslssss sEllllllllllllEl sEll...........l
    ssslssssssslssss sEccceccceccceEl sEcc...........l
    llllllllllllllll lEeeeeeeeeeeeeEl lEe............l
    nnnnnnnnnnnnnnnn nEEEEEEEEEEEEEEn nE.............n
""")
WALL_TOP = WALL.copy()  # for where a wall runs on towards the viewer, and shows no face
WALL_TOP.paste(WALL.crop((0, 0, TILE, 8)), (0, 10))
KEY, COIN, HEART = strip("""
    .kkkk........ ..kkkk.. .kk...kk.
    kwyyyk....... .kwyyyk. krrk.krrk
    kykkyykkkkkk. kwyyoyok krwrkrrrk
    kykkyyyyyyyyk kyyyoyok krrrrrrWk
    kyyyookkokkok kyyyoyok .krrrrWk.
    .koook..kokok kyyyyyok ..krrWk..
    ..kkk....k.k. .kooook. ...kWk...
    ............. ..kkkk.. ....k....
""")
SHADOW = picture("""
    ...kkkkkk...
    .kkkkkkkkkk.
    kkkkkkkkkkkk
    .kkkkkkkkkk.
    ...kkkkkk...
""")
HAIR = picture("""
    ............
    ............
    ...kkkkkk...
    ..kEEEEEEk..
    ..kEEEEEEk..
""")
LOOKS = (  # of townspeople: the hair and the coat
    (palette.GOLD, palette.BLUE),
    (palette.MIST, palette.ORANGE),
    (palette.ORANGE, palette.SKY),
)


@cache
def hero(view: str, stride: int) -> Image.Image:
    image = Image.new("RGBA", (12, 16))
    image.paste({"front": FRONT, "back": BACK, "side": SIDE}[view])
    image.paste(LEGS[stride], (0, FRONT.height))
    return image


@cache
def townsperson(number: int, view: str, stride: int) -> Image.Image:
    """The hero's figure with no hat, and in other colours."""
    hair, coat = LOOKS[number % len(LOOKS)]
    pixels = np.array(hero(view, stride))
    pixels[: HAIR.height] = HAIR
    swaps = (palette.BARK, hair), (palette.VIOLET, coat), (palette.GOLD, coat)
    return recolored(Image.fromarray(pixels), *swaps)


def paint_tree() -> Image.Image:
    image = Image.new("RGBA", (26, 32))
    canvas = ImageDraw.Draw(image)
    canvas.polygon(
        [(11, 18), (15, 18), (15, 28), (17, 31), (8, 31), (10, 28)], palette.EARTH, palette.BARK
    )
    clumps = (13, 8, 7), (7, 14, 6), (18, 14, 6), (13, 17, 6)
    for x, y, radius in clumps:
        canvas.ellipse(
            (x - radius - 1, y - radius - 1, x + radius + 1, y + radius + 1), palette.NIGHT
        )
    for x, y, radius in clumps:
        for shade, color in (0, palette.PINE), (3, palette.GRASS), (radius + 3, palette.LIME):
            corner = x - radius + shade // 3, y - radius + shade // 4
            canvas.ellipse((*corner, x + radius - shade * 2 // 3, y + radius - shade), color)
    return image


def paint_house() -> Image.Image:
    image = Image.new("RGBA", (3 * TILE, 42))
    canvas = ImageDraw.Draw(image)
    canvas.rectangle((1, 20, 46, 41), palette.CREAM, palette.BARK)
    canvas.rectangle((2, 22, 45, 24), palette.STONE)
    canvas.rectangle((2, 38, 45, 40), palette.MIST)
    canvas.polygon([(4, 3), (43, 3), (47, 22), (0, 22)], palette.RED, palette.WINE)
    for y in range(7, 22, 4):
        canvas.line((3, y, 44, y), palette.WINE)
        for x in range(4 + y % 8 // 2, 43, 6):
            canvas.line((x, y - 2, x + 2, y - 2), palette.ORANGE)
    canvas.rectangle((34, 0, 39, 9), palette.STONE, palette.NIGHT)
    canvas.rectangle((17, 26, 30, 41), palette.NIGHT, palette.EARTH, 2)
    for x in 5, 34:
        canvas.rectangle((x, 27, x + 8, 34), palette.SKY, palette.EARTH)
        canvas.line((x + 4, 27, x + 4, 34), palette.EARTH)
    return image


THINGS: dict[int, Image.Image] = {
    Thing.TREE: paint_tree(),
    Thing.STONE: STONE,
    Thing.BARREL: BARREL,
    Thing.WALL: WALL,
    Thing.HOUSE: paint_house(),
    Thing.LOCKED: LOCKED,
    Thing.DOOR: DOOR,
    Thing.CHEST: CHEST,
    Thing.OPEN_CHEST: OPEN_CHEST,
    Thing.KEY: KEY,
    Thing.COIN: COIN,
}


def blurred(mask: NDArray[np.bool_], radius: float) -> NDArray[np.float64]:
    """From 0 to 1. Cutting this at a level rounds a shape off, and grows or shrinks it."""
    image = Image.fromarray(np.uint8(255) * mask).filter(ImageFilter.GaussianBlur(radius))
    return np.asarray(image, np.float64) / 255


@cache
def island() -> tuple[Image.Image, list[Image.Image]]:
    """The ground, and rings of foam from the shore outwards."""
    tiles = load_terrain().to_array().repeat(TILE, axis=0).repeat(TILE, axis=1)
    y, x = np.indices(tiles.shape)
    noise = np.random.default_rng(1).random(tiles.shape)
    ripple = 0.06 * (np.sin(x / 3.1 + y / 7) + np.sin(y / 2.7 - x / 9))
    bridge = tiles == Ground.BRIDGE
    dry = (tiles != Ground.WATER) & ~bridge
    shore = blurred(dry, 6) + ripple / 3
    land = shore > 0.4
    grass = land & (blurred(dry & (tiles != Ground.SAND), 5) + ripple > 0.55)
    earth = blurred((tiles == Ground.EARTH) | bridge, 3) + ripple > 0.5
    clay = blurred(tiles == Ground.CLAY, 2) + ripple > 0.5
    tufts = (noise < 0.004) & grass
    tufts |= np.roll(tufts, (-1, -1), (0, 1)) | np.roll(tufts, (-1, 1), (0, 1))

    pixels = np.full((*tiles.shape, 3), palette.DEEP, np.uint8)
    for where, color in (
        (blurred(dry, 12) + ripple / 4 + 0.03 * ((x + y) % 2) > 0.17, palette.BLUE),
        (np.roll(land, 2, axis=0), palette.CLAY),
        (land, palette.SAND),
        (land & (noise < 0.012), palette.CLAY),
        (np.roll(grass, 1, axis=0), palette.PINE),
        (grass, palette.GRASS),
        (tufts, palette.LIME),
        (grass & np.roll(tufts, (37, 91), (0, 1)), palette.PINE),
        (grass & (noise > 0.999), palette.CREAM),
        (land & earth, palette.EARTH),
        (land & earth & (noise < 0.04), palette.CLAY),
        (clay, palette.CLAY),
        (clay & ((y % 8 == 0) | ((x + y // 8 * 4) % 8 == 0)) & (noise < 0.6), palette.EARTH),
        (np.roll(bridge, 3, axis=0) & ~land, palette.DEEP),
        (bridge, palette.CLAY),
        (bridge & (x % 4 == 0), palette.EARTH),
        (bridge & np.isin(y % TILE, (0, 14, 15)), palette.BARK),
    ):
        pixels[where] = color
    open_water = ~(land | np.roll(land, 2, axis=0) | bridge)
    rings = [open_water & (low < shore) & (shore < high) for low, high in ((0.28, 1), (0.13, 0.17))]
    foam = [Image.fromarray(np.uint8(255) * np.dstack([ring] * 4)) for ring in rings]
    return Image.fromarray(pixels), foam
