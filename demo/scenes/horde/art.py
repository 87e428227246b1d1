"""The figures and pickups. The rooms are drawn as Tiled draws them, from `rooms/tiles.png`."""

from functools import cache

from PIL import Image, ImageDraw

from demo.scenes.horde.game import ROOMS
from demo.shell import palette
from demo.shell.pixels import picture, strip

_FRAMES, _FRAME_SECONDS = 4, 0.2  # of every animated tile in the tileset

HERO = strip("""
    .....kk..... .....kk.....
    ....krrk.... ....krrk....
    ...krrrWk... ...krrrWk...
    ...kyyyyk... ...kyyyyk...
    .kkrrrrrWkk. .kkrrrrrWkk.
    krrrrrrrrWWk krrrrrrrrWWk
    .kkakaakakk. .kkakaakakk.
    ..kaaaaaak.. ..kaaaaaak..
    .krwwwwwwrk. .krwwwwwwrk.
    karrwwwwrWak karrwwwwrWak
    .krrrwwrrWk. .krrrwwrrWk.
    .krrrrrrWWk. .krrrrrrWWk.
    ..kEEkkkkk.. ..kkkkkEEk..
    ...kk....... .......kk...
""")
ZOMBIE = strip("""
    ..kkkkk.. ..kkkkk..
    .kLLLLgk. .kLLLLgk.
    .kLkLkgk. .kLkLkgk.
    .kLLLLgk. .kLLLLgk.
    kkgWWggk. .kgWWggkk
    Lkvvvvvkk kkvvvvvkL
    kvvvvvvvL Lvvvvvvvk
    .kvvvvvkk kkvvvvvk.
    .knnknnk. .knnknnk.
    .kggkkk.. ..kkkggk.
""")
GHOST = strip("""
    ..BBBBB.. ..BBBBB..
    .BwwwwSB. .BwwwwSB.
    BwwwwwwSB BwwwwwwSB
    BwkwwkwSB BwkwwkwSB
    BwkwwkwSB BwkwwkwSB
    BwwwwwwSB BwwwwwwSB
    BwwkkwSSB BwwkkwSSB
    BSwwwSSSB BSwwwSSSB
    BSBSSBSB. .BSBSSBSB
    .B.BB.B.. ..B.BB.B.
""")
MONSTERS = ZOMBIE, GHOST  # by kind
GEM, HEART, KEY, BELL = strip("""
    ..kkkkk.. .kkk.kkk. ..kkkkk.. ...kkk...
    .kwSSSbk. kiirkrrrk .kywyyok. ..kywok..
    kwSSSSSbk kirrrrrrk .kykkkok. .kywyyok.
    kSSwwSbbk krrrrrrWk .kyyyook. .kywyyok.
    kbSSSSbBk krrrrrrWk ..kkykk.. .kyyyyok.
    .kbSSbBk. .krrrrWk. ...kyyok. kyyyyyook
    ..kbSBk.. ..krrWk.. ...kykk.. koooooook
    ...kbk... ...kWk... ...kyyok. .kkkckkk.
    ....k.... ....k.... ...kkkkk. ....k....
""")
PICKUPS = {"gem": GEM, "heart": HEART, "key": KEY, "bell": BELL}
SPARK = picture("""
    .ooo.
    oywyo
    owwwo
    oywyo
    .ooo.
""")


@cache
def _room_frame(name: str, frame: int) -> Image.Image:
    return ROOMS[name].picture(time=(frame + 0.5) * _FRAME_SECONDS)


def room(name: str, time: float) -> Image.Image:
    return _room_frame(name, int(time / _FRAME_SECONDS) % _FRAMES)


@cache
def door(width: int, height: int) -> Image.Image:
    image = Image.new("RGBA", (width, height), palette.BARK)
    canvas = ImageDraw.Draw(image)
    for x in range(0, width, 4):
        canvas.rectangle((x + 1, 1, x + 3, height - 2), palette.CLAY)
    for y in 3, height - 4:
        canvas.line((0, y, width, y), palette.NIGHT)
    image.alpha_composite(KEY, ((width - KEY.width) // 2, (height - KEY.height) // 2))
    return image
