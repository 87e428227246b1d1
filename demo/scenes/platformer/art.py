"""The pictures. Figures face right."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from demo.scenes.platformer.game import DOWNHILL, GROUND, TILE, UPHILL
from demo.shell import palette
from demo.shell.pixels import picture


def frames(art: str) -> list[Image.Image]:
    """Pictures drawn side by side, with spaces between them."""
    rows = [line.split() for line in art.strip().splitlines()]
    return [picture("\n".join(frame)) for frame in zip(*rows, strict=True)]


# The hero, a fox in a scarf, is stacked from parts, so that growing only adds a coat.
HEAD, BACK_OF_HEAD = frames("""
    ..E....E.... ..E......E..
    .EoE..EoE... .EoE....EoE.
    .EioEEoiE... .EooEEEEooE.
    .EoooooooE.. .EooooooooE.
    .EoookookoE. .EooooooooE.
    .EwookookwwE .EooooooooE.
    .EwwwwwwwwwE .EcoooooocE.
    ..EwwwwwEEE. ..EccccccE..
    .rrrrrrrr... ..rrrrrrrr..
""")
COAT = picture("""
    rrWbbbbrB...
    r.BbbbbrbB..
    .BbBbbybbB..
    .BbBbbbbbB..
    .BbBbbybbB..
    .BooBbbbboE.
    .BooBbybboE.
    ..BbbbbbbB..
    ..EEEEyEEE..
    ..BbbbbbbB..
    ..BbbbbbbB..
""")
STAND, STEP, PASS, LEAP, SKID, CLIMB, SQUAT = frames("""
    w.BbbbbB.... w.BbbbbBo... ..BbbbbB.... woBbbbbBbo.. .oBbbbbB.... .oBbbbbbbB.. woBbbbbbB...
    woBobbbBo... woobbbbB.... woBbbobB.... woBbbbbB.... woBbbbbBo... ..BbboobbBo. wokkkBkkkk..
    ooBbbbbB.... .oBbbbbB.... woBbbbbB.... ..BbbbbBBk.. wo.BbbbbB... ..BbboobbB.. ............
    ..BB..BB.... .BBB..BBB... ...BBBB..... .BBB...BBk.. ....BB.BBB.. ..kkkwwBBB.. ............
    ..BB..BB.... kBB....BBk.. ...kBBB..... kkB......... .....BB.BBk. .......BB... ............
    ..kkk.kkk... kk......kk.. ....kkk..... k........... .....kkk.kk. .......kkk.. ............
""")
SQUAT = SQUAT.crop((0, 0, SQUAT.width, 2))
ENEMIES = {
    "beetle": frames("""
        ....nnnnn.....k. ....nnnnn....k..
        ..nnvvvvvnn..k.. ..nnvvvvvnn..k..
        .nviivvvvvvn.k.. .nviivvvvvvn.k..
        .nvivvvnvvvnnnn. .nvivvvnvvvnnnn.
        nvvvvvvvvvnllwwn nvvvvvvvvvnllwwn
        nvvnvvvvnvnllwkn nvvnvvvvnvnllwkn
        nvvvvvnvvvnlllln nvvvvvnvvvnlllln
        nWWWWWWWWWnllln. nWWWWWWWWWnllln.
        .nnnnnnnnnnnnn.. .nnnnnnnnnnnnn..
        ..k...k...k..... ...k...k...k....
        .kk..kk..kk..... ...kk..kk..kk...
    """),
    "burr": frames("""
        ...w...w...w... ....w..w..w....
        ...mw..m..wm... ....m..m..m....
        w...WWWWWWW...w ....WWWWWWW....
        .m.WrrrrrrrW.m. wm.WrrrrrrrW.mw
        ..WriirrrrrrW.. ..WriirrrrrrW..
        ..WrirkkrrkkW.. ..WrirkkrrkkW..
        wmWrrrwkrrwkWmw .mWrrrwkrrwkWm.
        ..WrrrrrrrrrW.. w.WrrrrrrrrrW.w
        ..WrrrrkkkrrW.. ..WrrrrkkkrrW..
        .m.WWrrrrrWW.m. ..mWWrrrrrWWm..
        w...WWWWWWW...w .w..WWWWWWW..w.
        ...kk.....kk... .....kk.kk.....
    """),
}
STONE, PRIZE, SPENT, LADDER = frames("""
    mmmmmmmlmmmmmmml .EEEEEEEEEEEEEE. .EEEEEEEEEEEEEE. ..ae........ae..
    mssssssnmssssssn EwwyyyyyyyyyyyoE EcccccccccccccEE ..ceaaaaaaaace..
    mssssssnmssslssn EwEyyyyyyyyyyEoE EcEeeeeeeeeeeEEE ..ceccccccccce..
    msslsssnmssssssn EyyyyyywoyyyyyoE EceeeeeeeeeeeeEE ..ceEEEEEEEEce..
    mssssssnmssssssn EyyyyyywoyyyyyoE EceeeeeeeeeeeeEE ..ce........ce..
    mssssssnmssssssn EyyyyywwwoyyyyoE EceeeeeeeeeeeeEE ..ce........ce..
    sllllllnslllllln EyyyywwwwwoyyyoE EceeeeeEEeeeeeEE ..ce........ce..
    nnnnnnnnnnnnnnnn EyywwwwwwwwwoyoE EceeeeEEEEeeeeEE ..ce........ce..
    mmmlmmmmmmmlmmmm EyyoowwwwwooyyoE EceeeeEEEEeeeeEE ..ce........ce..
    sssnmssssssnmsss EyyyyowwwoyyyyoE EceeeeeEEeeeeeEE ..ceaaaaaaaace..
    sssnmssssssnmsss EyyyyyowoyyyyyoE EceeeeeeeeeeeeEE ..ceccccccccce..
    sssnmsssslsnmsss EyyyyyywoyyyyyoE EceeeeeeeeeeeeEE ..ceEEEEEEEEce..
    slsnmssssssnmsss EyyyyyyoyyyyyyoE EceeeeeeeeeeeeEE ..ce........ce..
    sssnmssssssnmsss EyEyyyyyyyyyyEoE EcEeeeeeeeeeeEEE ..ce........ce..
    lllnsllllllnslll EooooooooooooooE EEEEEEEEEEEEEEEE ..ce........ce..
    nnnnnnnnnnnnnnnn .EEEEEEEEEEEEEE. .EEEEEEEEEEEEEE. ..ce........ce..
""")
LEDGE, RAFT = frames("""
    aaaaaaaaaaaaaaac wwwwwwwwwwwwwwwm
    cEcccccccccccEce myyyynnnnyyyynnl
    ccccceeeccccccce mnyyyynnnnyyyynl
    eeeeeeeeeeeeeeeE slllllllllllllll
    EEEEEEEEEEEEEEEE nnnnnnnnnnnnnnnn
    ......EeeE...... .....nllllln....
    .......EE....... ......SwwwS.....
""")
COIN, MUSHROOM, BLOOM, TUFT = frames("""
    ...cccc... ...BBBB... .......... ..........
    ..cyyyyc.. .BBbSSbBB. .......... ..........
    .cywwyyyc. BbbbSSbbbB .......... ..........
    .cywyyoyc. BSSbbbbSbB ....i..... ..........
    .cywyyoyc. BSSbbbbbbB ...iyi.... ..........
    .cywyyoyc. .BBBBBBBB. ....i...w. ....L.....
    .cyyyyoyc. ...awwa... ....g..wyw .L..g...L.
    .cyyyooyc. ...awwa... ..L.g...w. ..g.g..g..
    ..cyyyyc.. ..awwwwa.. ...gg...g. ..g.gLg...
    ...cccc... ..aaaaaa.. ....g...g. ...gggg...
""")
FIREBALL, HEART = frames("""
    ..rrr.. .rr.rr.
    .rooor. rirrrrr
    royyyor rrrrrrr
    roywyor rrrrrrW
    royyyor .rrrrW.
    .rooor. ..rrW..
    ..rrr.. ...W...
""")
UNLIT, LIT = frames("""
    ...n... ...n...
    .nnnnn. .nnnnn.
    nnnnnnn nnnnnnn
    .nlsln. .nywyn.
    .nllln. .nwwwn.
    .nllln. .noyon.
    .nnnnn. .nnnnn.
""")
WATER = picture("""
    ..wwww..........
    wwSSSSww......ww
    SSbbbbSSwwwwwwSS
    bbbbbbbbSSSSSSbb
    bbbbbbbbbbbbbbbb
    bbbSSSbbbbbbbbbb
    bbbbbbbbbbbbbbbb
    bbbbbbbbbbBBBbbb
    bBbBbBbBbBbBbBbB
""")
FLAG = frames("""
    rrrrrr.......... rrr......rrrr...
    rrrrrrrrrr....rr rrrrrrrrrrrrrrr.
    rrrryrrrrrrrrrr. rrrryrrrrrrrrrrr
    rrryyyrrrrrrrr.. rrryyyrrrrrrrr..
    rryywyyrrrrrr... rryywyyrrrrrr...
    rrryyyrrrrrrrr.. rrryyyrrrrrrrr..
    rrrryrrrrrrrrrr. rrrryrrrrWWWWrr.
    WWWWWWrrrrrrrrWW WWWrrrrrW....WWW
    ......WWWWWWWW.. ...WWWWW........
""")


def terrain(ids: NDArray[np.int64]) -> Image.Image:
    """All the ground as one picture, coloured by depth, so that the turf follows the slopes."""
    y, x = np.indices((TILE * ids.shape[0], TILE * ids.shape[1]))
    tile, across, down = ids[y // TILE, x // TILE], x % TILE, y % TILE
    uphill, downhill = (
        (tile == UPHILL) & (across + down >= 15),
        (tile == DOWNHILL) & (down >= across),
    )
    solid = (tile == GROUND) | uphill | downhill
    depth = solid.cumsum(axis=0)
    ragged = depth + np.array([0, 0, 1, 2, 2, 1, 0, 1])[x % 8]
    stratum = (y + 3 * np.sin(x / 13) + 2 * np.sin(x / 31)) % 26
    pebbles = np.random.default_rng(1).random(solid.shape)[y // 2, x // 3]
    pixels = np.zeros((*solid.shape, 4), np.uint8)
    for where, color in (
        (solid, palette.EARTH),
        ((stratum < 1) | (pebbles < 0.015), palette.CLAY),
        (y + 8 * ((x + y) % 2) + 6 * pebbles > len(solid) - 3, palette.BARK),
        ((pebbles > 0.96) | ~np.roll(solid, 1, axis=1) | ~np.roll(solid, -2, axis=1), palette.BARK),
        (ragged < 10, palette.PINE),
        (ragged < 8, palette.GRASS),
        (depth < 3, palette.LIME),
    ):
        pixels[where & solid] = *color, 255
    return Image.fromarray(pixels)


def _backdrop() -> list[tuple[Image.Image, float]]:
    """Strips that repeat sideways, from far to near, each with its share of the camera's speed."""
    width, height = 448, 240
    clouds, peaks, hills, woods = (Image.new("RGBA", (width, height)) for _ in range(4))
    canvas = ImageDraw.Draw(clouds)
    for x, y in (30, 48), (150, 74), (250, 36), (360, 62):
        for left, rise, size in (0, 10, 20), (12, 18, 26), (32, 12, 22):
            canvas.pieslice(
                (x + left, y - rise, x + left + size, y + rise), 180, 360, palette.CREAM
            )
        canvas.line((x + 2, y + 1, x + 52, y + 1), palette.MIST)

    canvas = ImageDraw.Draw(peaks)
    for middle, y in (60, 84), (290, 72), (170, 104), (380, 112):
        for x in middle - width, middle, middle + width:
            canvas.polygon([(x, y), (x + 160, y + 160), (x - 160, y + 160)], palette.MIST)
            canvas.polygon([(x, y), (x + 160, y + 160), (x + 30, y + 160)], palette.STONE)
            snow = (0, 0), (16, 16), (9, 13), (4, 20), (-3, 14), (-9, 19), (-15, 15)
            canvas.polygon([(x + dx, y + dy) for dx, dy in snow], palette.CREAM)

    turn = np.linspace(0, 2 * np.pi, width)
    for image, level, color in (hills, 160, palette.GRASS), (woods, 196, palette.PINE):
        canvas = ImageDraw.Draw(image)
        ridge = (level + 9 * np.sin(2 * turn + level) + 5 * np.sin(5 * turn)).round().tolist()
        canvas.polygon([*enumerate(ridge), (width, height), (0, height)], color)
        for x in np.random.default_rng(level).integers(10, width - 10, 26).tolist():
            for tier in range(3):
                top = ridge[x] - (level - 130) // 3 + 6 * tier + x % 5
                spread = 4 + 2 * tier
                canvas.polygon([(x, top), (x + spread, top + 10), (x - spread, top + 10)], color)

    def hazed(image: Image.Image, amount: float) -> Image.Image:
        sky = Image.new("RGBA", image.size, palette.SKY)
        sky.putalpha(image.getchannel("A"))
        return Image.blend(image, sky, amount)

    return [
        (clouds, 0.06),
        (hazed(peaks, 0.45), 0.12),
        (hazed(hills, 0.55), 0.25),
        (hazed(woods, 0.35), 0.45),
    ]


BACKDROP = _backdrop()
