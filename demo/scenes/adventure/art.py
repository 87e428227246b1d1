"""The keeper, and the things that she can walk behind. Each stands on its bottom edge."""

from PIL import Image

from demo.scenes.adventure.game import FOLDER, ZONES
from demo.shell.pixels import picture

BACKDROPS = {room: Image.open(FOLDER / f"{room}.png").convert("RGBA") for room in ZONES}
BODY = picture("""
    .....kkkkkk.....
    ....kyywwyyk....
    ...kyyyyyyyyk...
    ..kkooooooookkk.
    .kyyyyyyyyyyyyyk
    kyookkkkkkkkkkk.
    .kkWWWaaaaaak...
    ..kWWaaakaakak..
    .kWWWaaakaakak..
    .kWWkaaiaaaaak..
    kWWk.kaaaccak...
    .kk.krrrrrrrk...
    ..krrWrrrrrrrk..
    .krrkyyyyyrWk...
    ..kkoyyoyyrWyk..
    ...koyyoyyyyyk..
    ...koyyoyyEyyk..
    ..kooyyoyyyyyyk.
    ..kooaaoyyEyyyk.
    ..koyooyyyyyyyk.
    ..koooooooooook.
    ...kkkkkkkkkkk..
""")
LEG = picture("""
    .kBBk..
    .kBBk..
    .kBBk..
    .kBBk..
    .krrk..
    .krrkk.
    .krrrrk
    .kkkkkk
""")
SHADOW = picture("""
    ..kkkkkkkkkk..
    kkkkkkkkkkkkkk
    ..kkkkkkkkkk..
""")
LANTERN = picture("""
    ..kkk..
    .k...k.
    ..kkk..
    .keeek.
    koyyyok
    kyywyyk
    kywwwyk
    koywyok
    .keeek.
""")
FLAME = picture("""
    .....r......
    .....rr.....
    ....ror...r.
    .r..roor....
    ...rooor.r..
    ..rroyoorr..
    ..rooyyoorr.
    .rooyyyyoor.
    .royywwyyorr
    rroywwwwyoor
    rooywwwwyyor
    .royywwyyor.
""")
BEACON = picture("""
    k...eE..Ee...k
    kk.EceEeceE.kk
    klkkkkkkkkkklk
    .klslllllllnk.
    ..kklllllnkk..
    ....kkkkkk....
    ....kmsslk....
    ....kmsslk....
    ...kmslsllk...
    ...klllnnnk...
    ...kmmsslsk...
    ..kmsssslslk..
    ..klllnllnnk..
    .kmmslmssslsk.
    .kmsslsssslgk.
    kgglnnlllnggGk
""")
PINE = picture("""
    ..........k..........
    .........kLk.........
    .........kgk.........
    ........kLgGk........
    .......kLggGGk.......
    ......kLggGGGnk......
    .....kLgGgGGnGnk.....
    ......kknnnnnkk......
    ......kLggGGGnk......
    .....kLgggGGGGnk.....
    ....kLggGggGGGGnk....
    ...kLgggggGGGnGGnk...
    ..kLgGggGGGnGGnnnnk..
    ...kkknnGnnnnnnkkk...
    ....kLgggnGGGnGnk....
    ...kLggggGGGGGGGnk...
    ..kLggGgggGGGnGGGnk..
    .kLgggggGGgGGGGnGGnk.
    kLgGggGgGGGGnGGnnGnnk
    .kkGnkGGnnGnnnnnknkk.
    ...kk.kkkEEEkkkk.k...
    ........keEEk........
    ........kceEk........
    ........kceEk........
    ........kceEk........
    .......kceeEEk.......
""")
TABLE = picture("""
    ..kkkkkkkkkkkkkkkkkkkk..
    .kcawwwmaccccccccBBBcck.
    kccwwwwmcccccccccmmmccck
    keeeeeeeeeeeeeeeeeeeeeek
    .kEEEEEEEEEEEEEEEEEEEEk.
    .kcek..............kcek.
    .kcekkkkkkkkkkkkkkkkcek.
    .kceEEEEEEEEEEEEEEEEcek.
    .kcek..............kcek.
    .kkkk..............kkkk.
""")
_CAP = "kkkkkkkkkkkk\nkwmmmmsssslk\nkmssssslllnk\n.kkkkkkkkkk.\n"
_DRUM = "..kmmssslk..\n" * 9 + "..kslllnnk..\n"
PILLAR = picture(_DRUM * 9 + _CAP)

PROPS = {  # a picture, where it stands, and its zoom; the masks have a hole under each
    "shore": ((BEACON, (130, 258), 3), (PINE, (372, 296), 5)),
    "hall": ((TABLE, (500, 266), 3), (PILLAR, (320, 296), 4)),
}
