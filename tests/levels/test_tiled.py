import base64
import copy
import gzip
import json
import math
import os
import re
import tracemalloc
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest

from fastmove.levels import LevelError
from fastmove.levels.model import FLIP_DIAGONAL, FLIP_X, FLIP_Y
from fastmove.levels.tiled import documents, read_tiled
from fastmove.levels.tiled.tile_data import zstd

GIDS = [0, 7, 0x80000007, 0x40000001, 0x20000002, 0x10000003]
COMPRESSORS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}
SHEET = {"firstgid": 1, "tilewidth": 16, "tileheight": 16, "tilecount": 8, "image": "absent.png"}
SHEET_XML = '<tileset firstgid="1" tilewidth="16" tileheight="16" tilecount="8"><image/></tileset>'
HEADER = {"orientation": "orthogonal", "width": 3, "height": 2, "tilewidth": 16, "tileheight": 16}


def json_map(*layers, **fields):
    return HEADER | {"tilesets": [SHEET], "layers": list(layers)} | fields


def xml_map(body, tilesets=SHEET_XML, **fields):
    attributes = " ".join(f'{key}="{value}"' for key, value in (HEADER | fields).items())
    return f"<map {attributes}>{tilesets}{body}</map>"


def tiles(data=GIDS, **fields):
    return {"type": "tilelayer", "name": "Ground", "width": 3, "height": 2, "data": data} | fields


def chunked(*places, name="Ground"):
    chunks = [{"x": x, "y": y, "width": 2, "height": 1, "data": [1, 2]} for x, y in places]
    return {"type": "tilelayer", "name": name, "chunks": chunks}


def things(*objects, **fields):
    return {"type": "objectgroup", "name": "Things", "objects": list(objects)} | fields


def group(name, *layers, **fields):
    return {"type": "group", "name": name, "layers": list(layers)} | fields


def encoded(compression, gids=GIDS, damage=bytes):
    packed = damage(COMPRESSORS[compression](np.array(gids, "<u4").tobytes()))
    data = base64.b64encode(packed).decode()
    return tiles(data, encoding="base64", compression=compression)


@pytest.fixture
def load(tmp_path):
    """Writes a map and the files beside it, none named for its format, and reads it."""

    def load(level, files=(), encoding="utf-8"):
        for name, content in {"level.map": level, **dict(files)}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            text = content if isinstance(content, str) else json.dumps(content)
            (tmp_path / name).write_text(text, encoding)
        return read_tiled(str(tmp_path / "level.map"))

    return load


def every_encoding():
    def in_xml(attributes, data):
        return xml_map(f'<layer width="3" height="2"><data {attributes}>{data}</data></layer>')

    yield json_map(tiles())
    yield in_xml('encoding="csv"', "\n" + ",\n".join(map(str, GIDS)) + "\n")
    yield in_xml("", "<tile/>" + "".join(f'<tile gid="{gid}"/>' for gid in GIDS[1:]))
    for name in COMPRESSORS:
        yield json_map(encoded(name))
        yield in_xml(f'encoding="base64" compression="{name}"', f"\n  {encoded(name)['data']}\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_encoding_gives_the_same_ids_and_flips(load, encoding):
    for level in every_encoding():
        (layer,) = load(level, encoding=encoding).layers
        assert layer.ids.dtype == np.int32
        assert layer.ids.tolist() == [[0, 7, 7], [1, 2, 3]]
        assert layer.flips.tolist() == [[0, 0, FLIP_X], [FLIP_Y, FLIP_DIAGONAL, 0]]


def test_a_plain_map(load):
    level = load(json_map(tiles([1] * 6, x=2, **{"class": "Rock"}), {"type": "imagelayer"}))
    layer, blank = level.layers
    assert (blank.kind, blank.image) == ("image", None)
    assert (level.name, level.size, level.tile_size) == ("level", (3, 2), (16, 16))
    assert (layer.kind, layer.type, layer.origin, layer.flips) == ("tiles", "Rock", (32, 0), None)
    assert layer.tiles is level.tiles


def test_groups_pass_down_offsets_visibility_and_properties(load):
    inner = group("B", tiles(offsetx=1, properties={"b": 3}), things({"x": 5}), offsety=20)
    outer = group("A", inner, offsetx=300, visible=False, properties={"a": 1, "b": 2})
    ground, objects = load(json_map(outer)).layers
    assert (ground.name, ground.origin, ground.visible) == ("Ground", (301, 20), False)
    assert ground.properties == {"a": 1, "b": 3}
    assert objects.objects[0].rect == (305, 20, 0, 0)


def test_only_names_that_clash_are_changed(load):
    level = json_map(
        tiles(), tiles(), tiles(name="Ground (2)"), group("Cave", things({}, name="Ground"))
    )
    layers = load(level).layers
    assert [layer.name for layer in layers] == ["Ground", "Ground (3)", "Ground (2)", "Cave/Ground"]
    assert (layers[3].own_name, layers[3].objects[0].layer) == ("Ground", "Cave/Ground")


def test_the_layers_of_an_infinite_map_share_the_bounds_of_all_chunks(load):
    chunk = '<chunk x="{}" y="{}" width="2" height="1">1,2</chunk>'.format
    layer = '<layer name="{}"><data encoding="csv">{}</data></layer>'.format
    for source in (
        json_map(chunked((-2, -1), name="A"), chunked((0, 0), name="B"), chunked(name="C")),
        xml_map(layer("A", chunk(-2, -1)) + layer("B", chunk(0, 0)) + layer("C", " "), infinite=1),
    ):
        level = load(source)
        assert (level.size, level.origin) == ((4, 2), (-32, -16))
        assert [layer.origin for layer in level.layers] == [(-32, -16)] * 3
        assert [layer.ids.tolist() for layer in level.layers] == [
            [[1, 2, 0, 0], [0, 0, 0, 0]],
            [[0, 0, 0, 0], [0, 0, 1, 2]],
            [[0, 0, 0, 0], [0, 0, 0, 0]],
        ]


def test_properties_keep_their_types(load):
    in_xml = """<properties>
      <property name="a" type="bool" value="false"/><property name="b" type="int" value="-3"/>
      <property name="c" type="float" value="2"/><property name="d">1\n2</property>
      <property name="e" type="class">
        <properties><property name="f" type="object" value="9"/></properties></property>
      <property name="g" type="list"><item value="7"/></property>
    </properties>"""
    in_json = [
        {"name": "a", "type": "bool", "value": False},
        {"name": "b", "type": "int", "value": -3},
        {"name": "c", "type": "float", "value": 2},
        {"name": "d", "type": "string", "value": "1\n2"},
        {"name": "e", "type": "class", "value": {"f": 9}},
        {"name": "g", "type": "list", "value": [{"type": "string", "value": "7"}]},
    ]
    expected = {"a": False, "b": -3, "c": 2.0, "d": "1\n2", "e": {"f": 9}, "g": ["7"]}
    for level in xml_map(in_xml), json_map(properties=in_json):
        assert repr(load(level).properties) == repr(expected)


def test_old_json_keeps_tiles_in_tables(load):
    old = SHEET | {"tiles": {"1": {"type": "Ice"}}, "tileproperties": {"2": {"solid": True}}}
    infos = load(json_map(tilesets=[old])).tiles
    assert (infos[2].type, infos[3].properties) == ("Ice", {"solid": True})


def test_outlines(load):
    body = """<objectgroup offsetx="100">
      <object id="4" name="door" class="Exit" x="1" y="2" width="3" height="4" visible="0"/>
      <object x="8" y="8"><polygon points="0,0 4,-2 4,0"/></object>
      <object><polyline points="0,0 5,0"/></object><object><ellipse/></object>
      <object><capsule/></object><object><point/></object><object><text>Hi</text></object>
    </objectgroup>"""
    door, ramp, *others = load(xml_map(body)).layers[0].objects
    assert (door.id, door.name, door.type, door.visible) == (4, "door", "Exit", False)
    assert (door.outline, door.rect, door.points) == ("rect", (101, 2, 3, 4), ())
    assert (ramp.rect, ramp.points) == ((108, 6, 4, 2), ((108, 8), (112, 6), (112, 8)))
    assert [one.outline for one in others] == ["polyline", "ellipse", "capsule", "point", "text"]


def test_rotation_is_clockwise_about_the_anchor(load):
    box = {"x": 10, "y": 20, "width": 4, "height": 2}
    turns = things(
        box | {"rotation": 90}, box | {"rotation": -90, "gid": 1}, box | {"rotation": 30}
    )
    rect, tile, tilted = load(json_map(turns)).layers[0].objects
    assert (rect.outline, rect.rect, rect.rotation) == ("rect", (8, 20, 2, 4), math.pi / 2)
    assert rect.points == ((10, 20), (10, 24), (8, 24), (8, 20))
    assert (tile.outline, tile.points) == ("tile", ((8, 20), (8, 16), (10, 16), (10, 20)))
    assert tilted.rect == pytest.approx((9, 20, 1 + 2 * 3**0.5, 2 + 3**0.5))


@pytest.mark.parametrize(
    ("style", "size", "rect"),
    [
        ({}, {}, (0, -16, 16, 16)),
        ({}, {"width": -16}, (-16, -16, 16, 16)),
        ({"objectalignment": "center"}, {"width": 32, "height": 8}, (-16, -4, 32, 8)),
        ({"tileoffset": {"x": 1, "y": 2}}, {"width": 32, "height": 8}, (2, -7, 32, 8)),
        ({"fillmode": "preserve-aspect-fit"}, {"width": 32, "height": 8}, (12, -8, 8, 8)),
        ({"tiles": [{"id": 0, "imagewidth": 99, "width": 5, "imageheight": 7}]}, {}, (0, -7, 5, 7)),
    ],
)
def test_a_tile_object_is_where_its_picture_is_drawn(load, style, size, rect):
    level = load(json_map(things({"gid": 1} | size), tilesets=[SHEET | style]))
    assert level.layers[0].objects[0].rect == rect


@pytest.mark.parametrize(
    ("style", "size", "offset", "rect"),
    [
        ("", (32, 64), (4, 8), (0, 32, 32, 32)),
        ('tilerendersize="grid"', (16, 16), (2, 2), (0, 8, 16, 8)),
        ('tilerendersize="grid" fillmode="preserve-aspect-fit"', (8, 16), (5, 2), (0, 8, 8, 8)),
    ],
)
def test_collision_shapes_follow_the_picture(load, style, size, offset, rect):
    tileset = f"""<tileset tilewidth="32" tileheight="64" {style}><tileoffset x="4" y="8"/><image/>
      <tile id="2"><objectgroup><object y="32" width="32" height="32"/></objectgroup></tile>
    </tileset>"""
    level = load(json_map(tilesets=[{"firstgid": 5, "source": "art/set"}]), {"art/set": tileset})
    info = level.tiles[7]
    assert (info.size, info.offset, info.shapes[0].rect) == (size, offset, rect)


@pytest.mark.parametrize(("listed", "id"), [([{"firstgid": 20, "source": "set"}], 21), ([], 10)])
def test_an_instance_overrides_its_template_which_overrides_its_tile(load, listed, id):
    coin = {"id": 1, "type": "Coin", "properties": {"a": "tile", "b": "tile", "c": "tile"}}
    template = """<template><tileset firstgid="3" source="../set"/>
      <object name="gold" gid="2147483652" width="8" height="8"><properties>
        <property name="b" value="template"/><property name="c" value="template"/>
      </properties></object></template>"""
    instances = things(
        {"template": "kit/coin", "name": "", "y": 8, "properties": {"c": "own"}},
        {"template": "kit/coin", "gid": 2, "type": "Key", "width": 4},
    )
    files = {"kit/coin": template, "set": SHEET | {"tiles": [coin]}}
    level = load(json_map(instances, tilesets=[SHEET, *listed]), files)
    first, second = level.layers[0].objects
    assert (first.name, first.type, first.rect) == ("gold", "Coin", (0, 0, 8, 8))
    assert (first.tile, first.flip, level.tiles[id].type) == (id, FLIP_X, "Coin")
    assert first.properties == {"a": "tile", "b": "template", "c": "own"}
    assert (second.tile, second.flip, second.type, second.rect) == (2, 0, "Key", (0, -8, 4, 8))


def test_an_instance_may_change_its_outline(load):
    template = {"object": {"polygon": [{"x": 0, "y": 0}]}}
    instances = things({"template": "shape"}, {"template": "shape", "ellipse": True})
    objects = load(json_map(instances), {"shape": template}).layers[0].objects
    assert [one.outline for one in objects] == ["polygon", "ellipse"]


def nested(depth, wrap, core):
    for _ in range(depth):
        core = wrap(core)
    return core


def using(source):
    return json_map(tilesets=[{"firstgid": 1, "source": source}])


SIDE_FILES = {
    "loop.set": '<tileset source="loop.set"/>',
    "loop.kit": '<template><object template="loop.kit"/></template>',
    "ring.set": SHEET | {"tiles": [{"id": 0, "objectgroup": things({"template": "ring.kit"})}]},
    "ring.kit": {"tileset": {"firstgid": 1, "source": "ring.set"}, "object": {"gid": 1}},
}
FAULTS = [
    ("", "it is empty"),
    ("{", "neither XML nor valid JSON"),
    ("[]", "not a Tiled map"),
    ("<tileset/>", "'tileset', not a Tiled map"),
    (xml_map("")[:-3], "its XML cannot be parsed"),
    ('<?xml version="1.0" encoding="x"?><map/>', "unknown encoding"),
    ('<!DOCTYPE map [<!ENTITY a "b">]><map>&a;</map>', "declares entities"),
    ("[" * 200_000, "nested too deeply"),
    (xml_map("<group>" * 50_000 + "</group>" * 50_000), "nested too deeply"),
    (json_map(nested(70, lambda core: group("G", core), tiles())), "nested too deeply"),
    (json_map(properties=nested(70, lambda core: {"a": core}, 1)), "nested too deeply"),
    (json_map(orientation="staggered"), "'staggered'; only orthogonal"),
    (json_map(tilewidth=0), "tilewidth must be a number from 1"),
    (json_map(width=2.5), "width must be a whole number"),
    (json_map(tilewidth=2**24), "limit on coordinates"),
    (json_map(tiles(type="tiles")), "layer 'Ground': type must be"),
    (json_map(tiles([1] * 5)), "holds 5 tiles, and 3x2 needs 6"),
    (json_map(tiles("1,2,x,4,5,6")), "not numbers and commas near '1,2,x"),
    *((json_map(tiles([gid] * 6)), f"not {gid}") for gid in (-1, 2**32, 1.5, True, None)),
    (json_map(tiles([0, 0, 0, 0, 9, 0]), tilesets=[]), "no tileset has gid 9, in cell (1, 1)"),
    (json_map(tiles([1, 3, 2] * 2), tilesets=[SHEET | {"firstgid": 2}]), "no tileset has gid 1"),
    (json_map(things({"id": 3, "gid": 9}), tilesets=[]), "object 3: no tileset has gid 9"),
    (json_map(things({"x": math.nan})), "x must be a number"),
    (json_map(things({"polygon": []})), "no points"),
    (json_map(tiles("!", encoding="base64")), "not valid base64"),
    (json_map(encoded("", damage=lambda data: data[:-1])), "is 23 bytes"),
    (json_map(tiles(compression="lzma")), "not 'lzma'"),
    (using("."), "not a regular file"),
    (using("a\0b"), "not a file name"),
    (using("loop.kit"), "not a Tiled tileset"),
    (using("loop.set"), "cycle"),
    (using("ring.set"), "cycle"),
    (json_map(things({"template": "loop.kit"})), "cycle"),
]
for name in "zlib", "gzip", "zstd":
    FAULTS += [
        (json_map(encoded(name, damage=lambda data: data[:-2])), f"{name} data is truncated"),
        (json_map(encoded(name, damage=lambda data: data[::-1])), f"{name} data cannot be"),
        (json_map(encoded(name, damage=lambda data: data * 2)), f"{name} data runs past"),
    ]


@pytest.mark.parametrize(("level", "cause"), FAULTS, ids=[cause for _, cause in FAULTS])
def test_a_fault_is_named_with_its_file(load, level, cause):
    with pytest.raises(LevelError, match=f"level.map.*{re.escape(cause)}"):
        load(level, SIDE_FILES)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for(load, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(LevelError, match="pipe is not a regular file"):
        load(json_map(things({"template": "pipe"})))


def test_what_is_too_large_is_refused_before_it_is_allocated(load):
    bomb = np.zeros(2**22, np.uint32)
    cases = [
        (json_map(encoded("zlib", bomb)), "runs past the 24 bytes"),
        (json_map(encoded("zstd", bomb)), "runs past the 24 bytes"),
        (json_map(chunked((0, 0), (20_000, 20_000))), "chunks span is 20002x20001"),
        (json_map(*[chunked((0, 0), (6000, 6000))] * 2), "cells in all its layers"),
        (json_map(tiles(width=40_000)), "32,767 cells a side"),
    ]
    tracemalloc.start()
    try:
        for level, cause in cases:
            with pytest.raises(LevelError, match=cause):
                load(level)
        assert tracemalloc.get_traced_memory()[1] < 2**22
    finally:
        tracemalloc.stop()


def test_files_and_copies_count_towards_the_whole_level(load, monkeypatch):
    files = {"kit": {"object": {"properties": dict.fromkeys("abcdefgh", "x" * 100)}}}
    level = json_map(things(*[{"template": "kit"}] * 20))
    monkeypatch.setattr(documents, "MAX_ENTRIES", 100)
    with pytest.raises(LevelError, match="properties; the limit is 100"):
        load(level, files)
    monkeypatch.setattr(documents, "MAX_LEVEL_BYTES", 1000)
    with pytest.raises(LevelError, match="kit.*bytes of files; the limit is 1,000"):
        load(level, files)


def test_any_field_may_be_missing_or_wrong(load):
    shape = {"id": 1, "x": 1, "rotation": 5, "polygon": [{"x": 0, "y": 0}], "visible": True}
    tile = {"id": 0, "type": "A", "width": 4, "objectgroup": things(shape), "properties": {"a": 1}}
    style = {"tileoffset": {"x": 1}, "tilerendersize": "grid", "margin": 0, "imagewidth": 64}
    level = json_map(
        group("G", encoded("zlib"), chunked((0, 0)), offsetx=1),
        things({"gid": 1, "width": 2, "template": "kit", "name": "n", "point": False}),
        tilesets=[SHEET | style | {"tiles": [tile]}],
        properties=[{"name": "p", "type": "list", "value": [{"type": "int", "value": 1}]}],
    )
    wrong = [None, True, -1, 0, 5e-324, math.nan, 10**400, "", "\ud800", [], [[]], {}, {"a": []}]

    def spoiled(value):
        yield from wrong
        if isinstance(value, dict | list):
            for key in value if isinstance(value, dict) else range(len(value)):
                changed = copy.copy(value)
                for part in spoiled(value[key]):
                    changed[key] = part
                    yield changed
                del changed[key]
                yield changed

    assert len(load(level, {"kit": {"object": {}}}).layers) == 3
    messages = []
    for variant in spoiled(level):
        try:
            load(json.dumps(variant))
        except LevelError as error:
            messages.append(str(error))
    assert len(messages) > 500
    assert all("level.map" in message for message in messages)


def parsed(path):
    """The top of a Tiled file, and its tilesets, without the reader's help."""
    if path.suffix in (".tmx", ".tsx"):
        root = ElementTree.parse(path).getroot()
        return root.attrib, [tileset.attrib for tileset in root.findall("tileset")]
    root = json.loads(path.read_bytes())
    return root, root.get("tilesets", [])


def as_exported(layer, tilesets):
    """Tiled's CSV holds local ids with their flips, and -1 for an empty cell."""
    firsts = np.array([1, *sorted(int(tileset["firstgid"]) for tileset in tilesets)])
    local = layer.ids - firsts[np.searchsorted(firsts, layer.ids, "right") - 1]
    flips = 0 if layer.flips is None else layer.flips.astype(np.int64) << 29
    return np.where(layer.ids, local | flips, -1).astype(np.int32)


def trimmed(cells):
    rows, columns = np.nonzero(cells != -1)
    return cells[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def test_the_public_maps_equal_the_exports_of_tiled(public_data):
    loaded = refused = compared = 0
    for path in sorted((public_data / "levels").rglob("*")):
        if path.suffix not in (".tmx", ".tmj", ".json"):
            continue
        header, tilesets = parsed(path)
        if "orientation" not in header:
            continue
        if header["orientation"] in ("staggered", "oblique"):
            with pytest.raises(LevelError, match=header["orientation"]):
                read_tiled(str(path))
            refused += 1
            continue

        layers = [layer for layer in read_tiled(str(path)).layers if layer.kind == "tiles"]
        loaded += 1
        if header["orientation"] == "hexagonal":  # its exports hold rotations in place of flips
            continue
        folder = public_data / "tiled-csv" / path.relative_to(public_data / "levels")
        for export in folder.glob("*.csv"):
            (layer,) = (
                layer
                for layer in layers
                if len(layers) == 1 or export.stem.endswith(f"_{layer.own_name}")
            )
            ours = as_exported(layer, tilesets)
            theirs = np.loadtxt(export, np.int32, delimiter=",", ndmin=2)
            if header.get("infinite") in (True, "1"):  # each layer is exported at its own size
                ours, theirs = trimmed(ours), trimmed(theirs)
            assert np.array_equal(ours, theirs), export
            compared += 1
    assert (loaded, refused, compared) == (108, 3, 129)


def file_property(value):
    return [{"name": "sound", "type": "file", "value": value}]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("a.ogg", "parts/a.ogg"),
        ("../a.ogg", "a.ogg"),
        *((same, same) for same in ("", "/a.ogg", "C:/a.ogg", "qrc:/a.ogg")),
    ],
)
def test_a_file_from_another_folder_is_relative_to_the_map(load, written, read):
    properties = file_property(written)
    files = {
        "parts/door.tj": {"object": {"properties": properties}},
        "parts/art.tsj": SHEET | {"tiles": [{"id": 0, "properties": properties}]},
    }
    objects = things({"template": "parts/door.tj"}, {"gid": 1}, {"properties": properties})
    level = load(json_map(objects, tilesets=[{"firstgid": 1, "source": "parts/art.tsj"}]), files)
    sounds = [thing.properties["sound"] for thing in level.layers[0].objects]
    assert sounds == [read, read, written]


def test_a_file_within_a_class_is_relative_to_the_map(load):
    noise = {"name": "noise", "type": "class", "propertytype": "Noise", "value": {"sound": "a.ogg"}}
    files = {
        "game.tiled-project": {"propertyTypes": [{"name": "Noise", "members": file_property("")}]},
        "parts/door.tj": {"object": {"properties": [noise]}},
    }
    (door,) = load(json_map(things({"template": "parts/door.tj"})), files).layers[0].objects
    assert door.properties == {"noise": {"sound": "parts/a.ogg"}}


@pytest.mark.parametrize("uses", [["tile"], ["object"], ["tile", "object"], [], None])
def test_a_class_gives_defaults_only_to_what_it_is_for(load, uses):
    crate = {"name": "Crate", "members": file_property("a.ogg")}
    project = {"propertyTypes": [crate if uses is None else crate | {"useAs": uses}]}
    sheet = SHEET | {"tiles": [{"id": 0, "type": "Crate"}]}
    level = load(json_map(things({"gid": 1}), tilesets=[sheet]), {"game.tiled-project": project})
    holders = {"tile": level.tiles[1], "object": level.layers[0].objects[0]}
    assert [use for use, each in holders.items() if each.properties] == (uses or [])
