"""The pictures that are not in the tileset. Figures face right."""

from PIL import Image, ImageDraw

from demo.shell import palette
from demo.shell.pixels import picture, recolored, strip

# The hero, a fox in a scarf, is stacked from parts, so that growing only adds a coat.
HEAD, BACK_OF_HEAD = strip("""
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
STAND, STEP, PASS, LEAP, SKID, CLIMB, SQUAT = strip("""
    w.BbbbbB.... w.BbbbbBo... ..BbbbbB.... woBbbbbBbo.. .oBbbbbB.... .oBbbbbbbB.. woBbbbbbB...
    woBobbbBo... woobbbbB.... woBbbobB.... woBbbbbB.... woBbbbbBo... ..BbboobbBo. wokkkBkkkk..
    ooBbbbbB.... .oBbbbbB.... woBbbbbB.... ..BbbbbBBk.. wo.BbbbbB... ..BbboobbB.. ............
    ..BB..BB.... .BBB..BBB... ...BBBB..... .BBB...BBk.. ....BB.BBB.. ..kkkwwBBB.. ............
    ..BB..BB.... kBB....BBk.. ...kBBB..... kkB......... .....BB.BBk. .......BB... ............
    ..kkk.kkk... kk......kk.. ....kkk..... k........... .....kkk.kk. .......kkk.. ............
""")
SQUAT = SQUAT.crop((0, 0, SQUAT.width, 2))
ENEMIES = {
    "beetle": strip("""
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
    "burr": strip("""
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
WOLF = strip("""
    ..........n..n.... ..........n..n....
    .........nsnnsn... nn.......nsnnsn...
    nn.......nssssn... nmn......nssssn...
    nmn.nnnnnsssyksnn. nssnnnnnnsssyksnn.
    nssnllllssssssssmk .nsnllllssssssssmk
    .nsssssssssmmwnwn. ..nssssssssmmwnwn.
    ..nsssssssmmmnnn.. ..nsssssssmmmnnn..
    ..nssmmmmssmn..... ..nssmmmmssmn.....
    .nssnnnnnnssn..... ...nssnnnssn......
    nsnn......nnsn.... ....nsn.nsn.......
    nn..........nn.... ....nnn.nnn.......
""")
RAFT = picture("""
    wwwwwwwwwwwwwwwm
    myyyynnnnyyyynnl
    mnyyyynnnnyyyynl
    slllllllllllllll
    nnnnnnnnnnnnnnnn
    .....nllllln....
    ......SwwwS.....
""")
COIN, MUSHROOM, FLOWER = strip("""
    ...cccc... ...BBBB... ..r.rr.r..
    ..cyyyyc.. .BBbSSbBB. .rrroorrr.
    .cywwyyyc. BbbbSSbbbB rrooyyoorr
    .cywyyoyc. BSSbbbbSbB rroywwyorr
    .cywyyoyc. BSSbbbbbbB .rooyyoor.
    .cywyyoyc. .BBBBBBBB. ..WrrrrW..
    .cyyyyoyc. ...awwa... LL..GG..LL
    .cyyyooyc. ...awwa... GgL.GG.LgG
    ..cyyyyc.. ..awwwwa.. .GggGGggG.
    ...cccc... ..aaaaaa.. ...GGGG...
""")
FIREBALL, HEART = strip("""
    ..rrr.. .rr.rr.
    .rooor. rirrrrr
    royyyor rrrrrrr
    roywyor rrrrrrW
    royyyor .rrrrW.
    .rooor. ..rrW..
    ..rrr.. ...W...
""")
UNLIT, LIT = strip("""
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
FLAG = strip("""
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


def _crate() -> Image.Image:
    image = Image.new("RGBA", (32, 32), palette.CLAY)
    canvas = ImageDraw.Draw(image)
    for x in range(4, 28, 6):
        canvas.line((x, 0, x, 31), palette.EARTH)
    for color, width in (palette.BARK, 6), (palette.SAND, 4):
        canvas.line((3, 28, 28, 3), color, width)
    for color, width in (palette.BARK, 5), (palette.SAND, 4), (palette.BARK, 1):
        canvas.rectangle((0, 0, 31, 31), outline=color, width=width)
    canvas.point([(2, 2), (29, 2), (2, 29), (29, 29)], palette.EARTH)
    return image


CRATE = _crate()
CLOTHES = {
    "coat": COAT,
    "stand": STAND,
    "step": STEP,
    "pass": PASS,
    "leap": LEAP,
    "skid": SKID,
    "climb": CLIMB,
    "squat": SQUAT,
}
_FIERY = (palette.BLUE, palette.CREAM), (palette.DEEP, palette.RED)
FIERY_CLOTHES = {name: recolored(part, *_FIERY) for name, part in CLOTHES.items()}
