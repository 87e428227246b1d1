"""Sound files of every format, which between them use each field that the readers know.

A sample is a dict of files by name, the first being the one to load. JSON is left as Python data.
"""

from io import BytesIO
from pathlib import Path

from PIL import ExifTags, Image

from tests.levels import test_ldtk as ldtk
from tests.levels import test_tiled as tiled

DOCS = Path(__file__).parents[2] / "docs"

RAMP = [{"x": 0, "y": 16}, {"x": 16, "y": 0}, {"x": 16, "y": 16}]
PROPERTIES = [
    {"name": "solid", "type": "bool", "value": True},
    {"name": "life", "type": "int", "value": 3},
    {"name": "loot", "type": "class", "value": {"weight": 0.5, "name": "key"}},
    {"name": "route", "type": "list", "value": [{"type": "float", "value": 1.5}]},
]
TILESET_XML = """<tileset tilewidth="16" tileheight="16" tilecount="8" margin="0" spacing="0"
 objectalignment="center" tilerendersize="grid" fillmode="preserve-aspect-fit">
<tileoffset x="0" y="0"/><image source="absent.png" width="64" height="32"/>
<tile id="0" type="ramp"><properties><property name="solid" type="bool" value="true"/>
<property name="loot" type="class"><properties><property name="note">key</property></properties>
</property></properties><objectgroup offsetx="0" offsety="0">
<object id="1" x="0" y="0"><polygon points="0,16 16,0 16,16"/></object></objectgroup></tile>
</tileset>"""
TEMPLATE_XML = """<template><tileset firstgid="1" source="set.tsx"/>
<object name="crate" gid="1" width="16" height="16" rotation="0"/></template>"""
LAYERS_XML = """<group name="Cave" offsetx="4" offsety="2" visible="1">
<layer name="Walls"><data encoding="csv"><chunk x="-2" y="0" width="2" height="1">1,2147483649
</chunk><chunk x="0" y="1" width="2" height="1">0,1</chunk></data></layer></group>
<objectgroup name="Things"><object id="1" template="crate.tx" x="8" y="8"/>
<object id="2" x="1" y="2" width="8" height="4" rotation="90"/>
<object id="3" x="0" y="0"><polyline points="0,0 9,0 9,7"/></object></objectgroup>"""

ART_SET_XML = """<tileset firstgid="1" tilewidth="16" tileheight="16" tilecount="8" columns="4">
<image source="art.png" trans="ff00ff" width="64" height="32"/><tile id="0"><animation>
<frame tileid="0" duration="100"/><frame tileid="5" duration="50"/></animation></tile></tileset>"""
ART_XML = """<imagelayer name="Sky" offsetx="3" repeatx="1" repeaty="1" parallaxx="0.5">
<image source="art.png" trans="ff00ff" width="64" height="32"/></imagelayer>
<layer name="Walls" width="3" height="2" tintcolor="#80ff8000" opacity="0.5">
<data encoding="csv">1,0,2,2147483649,1,0</data></layer>"""


def tiled_maps():
    for level in tiled.every_encoding():
        yield {"level.tmx": level}
    yield {"level.tmx": (DOCS / "examples/cave.tmx").read_text("utf-8")}
    yield {
        "level.tmx": tiled.xml_map(
            LAYERS_XML, '<tileset firstgid="1" source="set.tsx"/>', infinite=1
        ),
        "set.tsx": TILESET_XML,
        "crate.tx": TEMPLATE_XML,
    }


def tiled_objects():
    def shaped(id, **outline):
        shapes = tiled.things({"id": 1, "x": 0, "y": 0} | outline)
        return {"id": id, "imagewidth": 16, "imageheight": 16, "objectgroup": shapes}

    sheet = tiled.SHEET | {"tileoffset": {"x": 0, "y": 0}, "tilerendersize": "grid"}
    sheet["tiles"] = [
        shaped(0, polygon=RAMP) | {"properties": PROPERTIES},
        shaped(6, width=16, height=8),
    ]
    objects = tiled.things(
        {"id": 1, "x": 4, "y": 4, "width": 8, "height": 2, "rotation": 0, "type": "ledge"},
        {"id": 2, "x": 0, "y": 0, "polygon": RAMP, "rotation": 90, "properties": PROPERTIES},
        {"id": 3, "x": 16, "y": 32, "gid": 0x80000001, "width": 32, "height": 16},
        {"id": 4, "x": 2, "y": 9, "template": "rail.tj", "visible": False},
        offsetx=1,
        offsety=2,
    )
    rail = {"type": "template", "object": {"name": "rail", "polyline": RAMP[1:]}}
    for ground in tiled.tiles(name="Walls", x=0, offsety=0), tiled.chunked((-2, -1), (0, 0)):
        level = tiled.json_map(tiled.group("Cave", ground, offsetx=0), objects, tilesets=[sheet])
        yield {"level.tmj": level, "rail.tj": rail}
    art = sheet | {"columns": 4, "grid": {"orientation": "isometric", "width": 16, "height": 8}}
    hexes = {"orientation": "hexagonal", "hexsidelength": 8, "staggeraxis": "x"}
    for layout in {"orientation": "isometric"}, hexes, {"infinite": True, "renderorder": "left-up"}:
        level = tiled.json_map(tiled.tiles(opacity=0.5), objects, tilesets=[art], **layout)
        yield {"level.tmj": level, "rail.tj": rail}
    project = {"propertyTypes": [{"name": "ledge", "useAs": ["object"], "members": PROPERTIES}]}
    yield {"level.tmj": level, "rail.tj": rail, "game.tiled-project": project}
    old_sheet = tiled.SHEET | {"tiles": {"0": {}}, "tileproperties": {"0": {"solid": True}}}
    yield {"level.tmj": tiled.json_map(objects, tilesets=[old_sheet]), "rail.tj": rail}


def art_file():
    picture = Image.new("RGB", (64, 32), "magenta")
    picture.paste("green", (4, 4, 60, 12))
    picture.save(file := BytesIO(), "PNG")
    return {"art.png": file.getvalue()}


def pictures():
    """Levels whose images exist."""
    yield {"level.tmx": tiled.xml_map(ART_XML, ART_SET_XML, backgroundcolor="#102030")} | art_file()
    frames = [{"tileid": 0, "duration": 100}, {"tileid": 5, "duration": 50}]
    image = {"image": "art.png", "imagewidth": 64, "imageheight": 32, "transparentcolor": "#ff00ff"}
    sheet = tiled.SHEET | image | {"columns": 4, "tiles": [{"id": 0, "animation": frames}]}
    sky = {"type": "imagelayer", "name": "Sky", "repeatx": True, "repeaty": False, "offsetx": 3}
    crate = {"id": 1, "x": 16, "y": 32, "gid": 1, "width": 20, "height": 9, "rotation": 30}
    ground = tiled.tiles(name="Walls", opacity=0.5, tintcolor="#80ff8000")
    back = tiled.group("Back", sky | image, parallaxx=0.5, parallaxy=2, tintcolor="#808080")
    layers = back, ground, tiled.things(crate)
    level = tiled.json_map(*layers, tilesets=[sheet], backgroundcolor="#80102030")
    yield {"level.tmj": level} | art_file()

    project = ldtk.sample_project() | {"defaultLevelBgColor": "#102030"}
    project["defs"]["tilesets"][0]["relPath"] = "art.png"
    project["defs"]["layers"][0] |= {"parallaxFactorX": 0.5, "parallaxFactorY": -0.25}
    place = {"cropRect": [0.5, 0, 40, 30], "topLeftPx": [2, 1], "scale": [1.5, 1]}
    for mode in "Cover", "Repeat":
        background = {"bgRelPath": "art.png", "__bgPos": place, "bgPos": mode, "bgPivotX": 0.5}
        cave = project["levels"][0] | background | {"__bgColor": "#405060", "pxWid": 48}
        yield {"game.ldtk": project | {"levels": [cave | {"pxHei": 32}]}} | art_file()


def ldtk_projects():
    project = ldtk.sample_project()
    yield {"game.ldtk": project}
    cave = project["levels"][0]
    stub = cave | {"layerInstances": None, "externalRelPath": "cave.ldtkl"}
    world = {"identifier": "World", "worldLayout": "LinearVertical", "levels": [stub]}
    yield {"game.ldtk": project | {"worlds": [world]}, "cave.ldtkl": cave}
    guard = {"__identifier": "Guard", "defUid": 3, "px": [8, 8]}
    old = ldtk.level(
        "Old",
        ldtk.layer("Actors", "Entities", entityInstances=[guard]),
        ldtk.layer("Walls", "IntGrid", layerDefUid=1, intGrid=[{"coordId": 4, "v": 0}]),
    )
    yield {"game.ldtk": project | {"levels": [old]}}


def projects():
    yield from ldtk_projects()
    project = ldtk.sample_project()
    cave = project["levels"][0]
    cellar = cave | {"identifier": "Cellar", "iid": "cellar", "worldDepth": 1}
    annex = cave | {"identifier": "Annex", "iid": "annex", "worldX": cave["worldX"] + 48}
    yield {"game.ldtk": project | {"levels": [cave, cellar, annex]}}
    room = tiled.json_map(
        tiled.tiles(name="Walls"), tiled.things({"id": 1, "x": 2, "y": 2, "polygon": RAMP})
    )
    maps = [{"fileName": "hall.tmj", "x": -48, "y": 0, "width": 48, "height": 32}]
    pattern = {"regexp": r"m(\d+)_(\d+)", "multiplierX": 48, "multiplierY": 32, "offsetX": 0}
    for world in {"maps": maps}, {"patterns": [pattern]}, {"maps": maps, "patterns": [pattern]}:
        yield {"game.world": world, "hall.tmj": room, "m0_0.tmj": room, "m1_1.tmj": room}


def masks():
    picture = Image.new("RGBA", (24, 16))
    picture.paste("white", (4, 4, 20, 12))
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    turned[ExifTags.Base.Software] = "a paint program"
    turned[ExifTags.Base.XResolution] = 72.0
    for format, modes, options in [
        ("PNG", ["1", "L", "P", "LA", "RGBA", "I;16"], {}),
        ("PNG", ["L", "P"], {"transparency": 0, "exif": turned}),
        ("JPEG", ["L", "RGB", "CMYK"], {"exif": turned}),
        ("GIF", ["P"], {"transparency": 0}),
        ("BMP", ["1", "P", "RGB"], {}),
        ("TIFF", ["1", "P", "RGBA", "I;16"], {}),
        ("TIFF", ["L"], {"compression": "tiff_lzw"}),
        ("WEBP", ["RGB", "RGBA"], {"exif": turned}),
        ("PPM", ["1", "L", "RGB"], {}),
        ("PCX", ["P", "RGB"], {}),
        ("TGA", ["P", "RGBA"], {"compression": "tga_rle"}),
    ]:
        for mode in modes:
            image = picture.convert("L") if mode == "I;16" else picture
            image.convert(mode).save(file := BytesIO(), format, **options)
            yield {f"mask.{format.lower()}": file.getvalue()}


def texts(name, *contents):
    return [{name: content} for content in contents]


SAMPLES = {
    "tiled": [*tiled_maps()],
    "tiled objects": [*tiled_objects()],
    "ldtk": [*ldtk_projects()],
    "picture": [*pictures()],
    "project": [*projects()],
    "mask": [*masks()],
    "csv": texts("tiles.csv", "1,-1,3\n0,-2147483641,2,\n", 'sep=;\r\n"1";2.0\r\n3;4\r\n;\r\n'),
    "map": texts("yard.map", "type octile\nheight 2\nwidth 3\nmap\n.T.\nG@S\n"),
    "scen": texts("yard.scen", "version 1\n1 yard.map 3 2 0 0 2 0 4\n0,a b,3,2,0,1,1,1,1.5\n"),
    "art": texts("art.txt", "\n    .~~.\n    .##.\n    ....\n", "#..#\r\n~..~\r\n"),
}
