"""Pictures, and what they add to tiles: animation, image layers, backgrounds and colours."""

import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import fastmove as fm
from tests.levels import test_ldtk as ldtk
from tests.levels.test_tiled import chunked, group, json_map, things, tiles, xml_map

RED, BLUE, GREEN = (192, 48, 32, 255), (0, 0, 255, 255), (0, 160, 0, 255)
SKY, CLEAR = (128, 192, 255, 255), (0, 0, 0, 0)
SIZED = 'width="48" height="16"'
SKY_LAYER = '<imagelayer name="sky"><image source="sky.png" width="32" height="16"/></imagelayer>'
FRAMES = '<frame tileid="1" duration="100"/><frame tileid="0" duration="300"/>'
ANIMATION = f'<tile id="0"><animation>{FRAMES}</animation></tile>'
ART = {"firstgid": 1, "tilewidth": 16, "tileheight": 16, "image": "tiles.png", "columns": 3}
PLACE = {"topLeftPx": [0, 0], "scale": [1, 1], "cropRect": [0, 0, 32, 16]}


@pytest.fixture
def load(tmp_path):
    """Beside the level are a sky and three tiles: red, blue, and a green square on magenta."""
    art = Image.new("RGBA", (48, 16), "magenta")
    for colour, box in (RED, (0, 0, 16, 16)), (BLUE, (16, 0, 32, 16)), (GREEN, (36, 4, 44, 12)):
        art.paste(colour, box)
    art.convert("RGB").save(tmp_path / "tiles.png")
    Image.new("RGBA", (32, 16), SKY).save(tmp_path / "sky.png")

    def load(level, name="level.tmx"):
        (tmp_path / name).write_text(level if isinstance(level, str) else json.dumps(level))
        return fm.load_level(tmp_path / name)

    return load


def row(data="1,0", attributes=""):
    cells = f'<data encoding="csv">{data}</data>'
    return f'<layer name="ground" width="2" height="1" {attributes}>{cells}</layer>'


def tmx(body, image=SIZED, inside="", **fields):
    sheet = f'<image source="tiles.png" {image}/>{inside}'
    tileset = f'<tileset firstgid="1" tilewidth="16" tileheight="16">{sheet}</tileset>'
    return xml_map(body, tileset, width=2, height=1, **fields)


def tmj(*layers, **fields):
    return json_map(*layers, **{"tilesets": [ART]} | fields)


def image_layer(**fields):
    return {"type": "imagelayer", "name": "sky", "image": "sky.png"} | fields


def ldtk_project(*placed, image="tiles.png", size=16, definition=(), **fields):
    sheet = {"uid": 2, "relPath": image, "tileGridSize": size, "pxWid": 48, "pxHei": 16}
    layer = ldtk.layer("Walls", "Tiles", gridTiles=placed, layerDefUid=1, __tilesetDefUid=2)
    level = ldtk.level("West", layer | {"__cWid": 6, "__cHei": 6}) | {"pxWid": 96, "pxHei": 96}
    definitions = {"layers": [{"uid": 1, **dict(definition)}], "tilesets": [sheet]}
    return {"defs": definitions, "levels": [level | fields]}


def pixels(picture, *places):
    return [picture.getpixel(place) for place in places]


def drawn(level, **options):
    return [(Path(each.image).name, each.source, each.rect) for each in level.sprites(**options)]


@pytest.mark.parametrize(
    ("time", "x"), [(0, 16), (0.099, 16), (0.1, 0), (0.399, 0), (0.4, 16), (4.1, 0), (-0.1, 0)]
)
def test_animation(load, time, x):
    thing = '<objectgroup><object gid="1" x="16" y="16"/></objectgroup>'
    level = load(tmx(row() + thing, inside=ANIMATION))
    assert [sprite.source for sprite in level.sprites(time=time)] == [(x, 0, 16, 16)] * 2
    assert pixels(level.picture(time=time), (0, 0), (16, 0)) == [BLUE if x else RED] * 2


def test_an_animation_stops_at_a_frame_of_no_duration(load):
    frames = [{"tileid": id, "duration": each} for id, each in enumerate([100, 0, 100])]
    second = ART | {"firstgid": 9, "tiles": [{"id": 0, "animation": frames}]}
    level = load(tmj(tiles([9, 0, 0, 0, 0, 0]), tilesets=[ART, second]))
    assert [level.sprites(time=time)[0].source[0] for time in (0, 0.15, 1e308)] == [0, 16, 16]


@pytest.mark.parametrize("method", ["sprites", "picture"])
@pytest.mark.parametrize(("time", "error"), [("1", TypeError), (float("nan"), ValueError)])
def test_a_bad_time(load, method, time, error):
    with pytest.raises(error, match="time"):
        getattr(load(tmx(row())), method)(time=time)


def test_an_image_lies_behind_the_tiles_in_both_editors(load):
    project = ldtk_project(ldtk.tile(0, 0, 0), bgRelPath="sky.png", __bgPos=PLACE)
    for level in load(tmx(SKY_LAYER + row())), load(project, "game.ldtk"):
        sky, tile = (0, 0, 32, 16), (0, 0, 16, 16)
        assert drawn(level) == [("sky.png", sky, sky), ("tiles.png", tile, tile)]
        assert pixels(level.picture(), (0, 0), (16, 0)) == [RED, SKY]
        assert all(len(sprite) == 7 for sprite in level.sprites())


@pytest.mark.parametrize("along", ["x", "y", "xy"])
def test_a_repeating_image_fills_the_picture(load, tmp_path, along):
    noise = np.random.default_rng(0).integers(1, 256, (7, 10, 4), np.uint8)
    Image.fromarray(noise).save(tmp_path / "sky.png")
    level = load(tmj(image_layer(offsetx=13, offsety=9, **{f"repeat{x}": True for x in along})))
    y, x = np.mgrid[-9:23, -13:35]
    inside = ((x // 10 == 0) | ("x" in along)) & ((y // 7 == 0) | ("y" in along))
    assert np.array_equal(level.picture(), noise[y % 7, x % 10] * inside[..., None])


def test_an_image_layer_is_never_a_wall_and_renames_none(load):
    level = load(tmj(image_layer(name="Ground"), image_layer(), tiles([1, 0, 0, 0, 0, 0])))
    assert list(level.layers) == ["Ground (2)", "sky", "Ground"]
    assert (~level.grid(solid="Ground").to_array()).sum() == 1
    with pytest.raises(fm.LevelError, match="'sky', an image"):
        level.grid(solid="sky")


def test_the_picture_holds_offset_layers_and_images(load):
    level = load(tmj(image_layer(offsety=-20), tiles([1] * 6, offsetx=-3, offsety=2)))
    for picture in level.picture(), level.picture("Ground"):
        assert (picture.info["origin"], picture.size) == ((-3, -20), (51, 54))
        assert pixels(picture, (0, 21), (0, 22)) == [CLEAR, RED]


def test_the_picture_of_an_infinite_map_covers_its_painted_chunks(load):
    picture = load(tmj(chunked((-2, 17)), things({"x": 900}), infinite=True)).picture()
    assert (picture.info["origin"], picture.size) == ((-256, 256), (256, 256))
    assert pixels(picture, (224, 16), (240, 16)) == [RED, BLUE]


def test_an_isometric_map_does_not_skew_an_image(load):
    level = load(tmj(image_layer(offsetx=5, offsety=3), orientation="isometric", tilewidth=48))
    assert level.sprites()[0].rect == (5, 3, 32, 16)


@pytest.mark.parametrize(
    ("text", "colour"),
    [("#80c0ff", SKY), ("#4080C0FF", (128, 192, 255, 64)), ("", None), ("#12", None)],
)
def test_the_background_colour(load, text, colour):
    level = load(tmx(row(), backgroundcolor=text))
    assert level.background == colour
    assert pixels(level.picture(), (0, 0), (16, 0)) == [RED, colour or CLEAR]
    assert pixels(level.picture("ground"), (16, 0)) == [CLEAR]


def test_a_transparent_colour(load):
    level = load(tmx(row("2,2") + row("3,0"), f'{SIZED} trans="ff00ff"'))
    assert pixels(level.picture(), (0, 0), (8, 8)) == [BLUE, GREEN]


def test_a_transparent_colour_belongs_to_its_tileset_or_layer(load):
    keyed = {"transparentcolor": "#ff00ff"}
    layers = tiles([3, 11, 0, 0, 0, 0]), image_layer(image="tiles.png", offsety=16, **keyed)
    picture = load(tmj(*layers, tilesets=[ART, ART | keyed | {"firstgid": 9}])).picture()
    assert pixels(picture, (0, 0), (16, 0), (32, 16)) == [(255, 0, 255, 255), CLEAR, CLEAR]


def test_a_tint_and_parallax(load):
    level = load(tmx(row(attributes='tintcolor="#808080" parallaxx="0.5" parallaxy="0.25"')))
    layer = level.layers["ground"]
    assert (layer.tint, layer.parallax) == ((128, 128, 128, 255), (0.5, 0.25))
    assert pixels(level.picture(), (0, 0)) == [(96, 24, 16, 255)]


def test_groups_multiply_tints_and_parallax(load):
    style = {"tintcolor": "#8080ffff", "parallaxx": 0.5}
    level = load(tmj(group("Far", tiles([1] * 6, opacity=0.5, **style), **style)))
    assert level.layers["Ground"].parallax == (0.25, 1)
    assert pixels(level.picture(), (0, 0)) == [(48, 48, 32, 32)]


FRACTIONAL = '<objectgroup><object gid="1" x="4.75" y="16" width="16" height="16"/></objectgroup>'


def test_an_object_is_drawn_at_the_nearest_pixel(load):
    assert load(tmx(FRACTIONAL)).picture().getbbox() == (5, 0, 21, 16)


def run_recipe(library, level):
    page = (Path(__file__).parents[2] / "docs/art.md").read_text("utf-8")
    name = library.__name__
    names = {name: library, "level": level}
    exec(re.search(rf"^With {name}.*?```py\n(.*?)```", page, re.M | re.S)[1], names)
    return names


def test_the_manuals_pygame_recipe(load):
    surface = run_recipe(pytest.importorskip("pygame"), load(tmx(FRACTIONAL)))["surface"]
    assert tuple(surface.get_bounding_rect()) == (5, 0, 16, 16)


def test_the_manuals_pyglet_recipe(load, monkeypatch):
    pyglet = pytest.importorskip("pyglet")
    monkeypatch.setattr(pyglet.options, "shadow_window", False)
    pytest.importorskip("pyglet.image", exc_type=ImportError)  # which needs OpenGL's library
    level = load(tmx(FRACTIONAL.replace('y="16"', 'y="12"')))
    upwards = run_recipe(pyglet, level)["image"].get_bytes("RGBA", 4 * 32)
    assert Image.frombytes("RGBA", (32, 16), upwards).getbbox() == (5, 4, 21, 16)


def test_an_image_of_unstated_width_is_measured(load, tmp_path):
    level = load(tmx(row("1,2"), image=""))
    assert [each.source for each in level.sprites()] == [(0, 0, 16, 16), (16, 0, 16, 16)]
    Image.new("RGB", (16, 480)).save(tmp_path / "tiles.png")
    assert level.tile_image(2)[1] == (0, 16, 16, 16)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        ("tiles.Aseprite", "must be exported as PNG"),
        ("lost.png", "lost.png cannot be read"),
        ("game.ldtk", "is not an image"),
        ("a\0.png", "is not a file name"),
    ],
)
def test_art_that_cannot_be_read_stops_only_the_picture(load, image, cause):
    level = load(ldtk_project(ldtk.tile(0, 0, 0), image=image), "game.ldtk")
    assert len(level.sprites()) == 1
    with pytest.raises(fm.LevelError, match=f"game.ldtk: .*{cause}"):
        level.picture()


def test_too_much_to_draw_is_refused(load):
    with pytest.raises(fm.LevelError, match="would be 16000x16000; the limit"):
        load(tmj(width=1000, height=1000)).picture()
    vast = {"width": 512, "height": 512}
    covers = things(*[{"gid": 1, "y": 8192, "width": 8192, "height": 8192}] * 33)
    with pytest.raises(fm.LevelError, match="sprites cover .* the limit"):
        load(tmj(covers, **vast)).picture()
    dot = image_layer(imagewidth=1, imageheight=1, repeatx=True, repeaty=True)
    with pytest.raises(fm.LevelError, match="images repeat 67,108,864 times"):
        load(tmj(dot, **vast)).sprites()


def test_a_vast_object_costs_only_the_pixels_that_show(load):
    level = load(tmj(things({"gid": 2, "y": 10**6, "width": 10**6, "height": 10**6})))
    assert level.picture().getcolors() == [(48 * 32, BLUE)]


def test_ldtk_colours_and_parallax(load):
    project = ldtk_project(definition={"parallaxFactorX": 0.25}, __bgColor="#80C0FF", pxWid=90)
    level = load(project, "game.ldtk")
    assert (level.background, level.layers["Walls"].parallax) == (SKY, (0.75, 1))
    assert level.picture().getcolors() == [(90 * 96, SKY)]


def test_an_ldtk_background_is_cropped_and_scaled(load):
    place = {"topLeftPx": [0, 0], "scale": [6, 6], "cropRect": [8.5, 0, 16, 16]}
    picture = load(ldtk_project(bgRelPath="tiles.png", __bgPos=place), "game.ldtk").picture()
    assert (picture.size, pixels(picture, (44, 95), (45, 95))) == ((96, 96), [RED, BLUE])


def test_an_ldtk_background_repeats_from_its_pivot(load):
    fields = {"bgPos": "Repeat", "bgPivotX": 1, "bgPivotY": 0, "pxWid": 40, "pxHei": 16}
    level = load(ldtk_project(bgRelPath="sky.png", __bgPos=PLACE, **fields), "game.ldtk")
    assert [each[1:] for each in drawn(level)] == [
        ((24, 0, 8, 16), (0, 0, 8, 16)),
        ((0, 0, 32, 16), (8, 0, 32, 16)),
    ]


@pytest.mark.parametrize(
    ("size", "pivot", "flip", "rect", "cells"),
    [
        (32, 0, 0, (32, 32, 32, 32), 4),
        (32, 0, 1, (16, 32, 32, 32), 4),
        (32, 0, 2, (32, 16, 32, 32), 4),
        (32, 1, 0, (16, 16, 32, 32), 4),
        (8, 0.5, 0, (36, 36, 8, 8), 1),
        (8, 0, 3, (40, 40, 8, 8), 1),
    ],
)
@pytest.mark.parametrize("covered", [False, True])
def test_the_wall_of_an_ldtk_tile_is_where_it_is_drawn(
    load, size, pivot, flip, rect, cells, covered
):
    placed = [ldtk.tile(32, 32, 0, flip)] + [ldtk.tile(32, 32, 1)] * covered
    definition = {"tilePivotX": pivot, "tilePivotY": pivot}
    level = load(ldtk_project(*placed, size=size, definition=definition), "game.ldtk")
    assert level.sprites()[0].rect == rect
    world, (x, y, width, height) = level.world(solid=fm.Select(ids=1)), rect
    across, down = [(0, 42), (96, 42)], [(42, 0), (42, 96)]
    hits = [world.raycast(*ray).point for ray in (across, across[::-1], down, down[::-1])]
    assert hits == [(x, 42), (x + width, 42), (42, y), (42, y + height)]
    assert (~level.grid(solid=fm.Select(ids=1)).to_array()).sum() == cells


def test_a_saved_level_draws_the_same_picture(load):
    body = SKY_LAYER + row("1,3", 'tintcolor="#808080" parallaxx="2" offsety="-3"')
    level = load(tmx(body, f'{SIZED} trans="ff00ff"', ANIMATION, backgroundcolor="#123456"))
    saved = pickle.dumps(level)
    twin = pickle.loads(saved)
    assert (twin.picture(), twin.layers["ground"].parallax) == (level.picture(), (2, 1))
    assert b"LayerImage" not in saved


def test_a_level_saved_in_format_2_is_drawn(load):
    level = load(ldtk_project(ldtk.tile(32, 32, 0, 1), size=32), "game.ldtk")
    saved = level._fields() | {"format": 2}
    for key in "pixel_size", "background", "drawn_cells", "margins":
        del saved[key]
    for layer in saved["layers"]:
        layer.update(format=2, sheets=[sheet[:10] for sheet in layer["sheets"]])
        del layer["image"]
        for key in "tint", "parallax", "animations":
            del layer["attributes"][key]
    old = fm.Level._restored(saved)
    assert (old.picture(), old.background) == (level.picture(), None)
    assert old.grid(solid="Walls").to_array().sum() == 32
