"""Sprites and projections. Whole scenes are held to checksums of Tiled's own pictures."""

import json
import math
import pickle
import zlib

import numpy as np
import pytest
from PIL import Image

import fastmove as fm
from tests.levels.test_tiled import SHEET, group, json_map, things, tiles

ART = SHEET | {"image": "art.png", "imagewidth": 74, "imageheight": 38, "margin": 2, "spacing": 2}
ISOMETRIC = {"orientation": "isometric", "tilewidth": 32}
HEXAGONAL = {"orientation": "hexagonal", "hexsidelength": 8}
FLIPPED = [flip << 29 | flip + 1 for flip in range(1, 7)]


@pytest.fixture
def load(tmp_path):
    def load(*layers, **fields):
        level = json_map(*layers, **{"tilesets": [ART]} | fields)
        (tmp_path / "level.tmj").write_text(json.dumps(level))
        return fm.load_level(tmp_path / "level.tmj")

    return load


def corners(level):
    return [sprite.rect[:2] for sprite in level.sprites()]


def test_a_sprite_says_what_goes_where(load, tmp_path):
    ground = tiles([0, 0, 0, 0, 0x80000006, 0], opacity=0.5, offsety=1)
    level = load(group("Cave", ground, opacity=0.5, offsetx=3))
    art = str(tmp_path / "art.png"), (20, 20, 16, 16)
    assert level.sprites() == [fm.Sprite(*art, (19, 17, 16, 16), 4, 0, 0.25, "Ground")]
    assert [level.tile_image(id) for id in (0, 6, 9)] == [None, art, None]
    assert pickle.loads(pickle.dumps(level)).sprites() == level.sprites()


def test_a_hidden_layer_is_drawn_only_by_name(load):
    level = load(tiles([1] * 6, visible=False), things({"gid": 1, "visible": False}))
    assert (len(level.sprites()), len(level.sprites("Ground"))) == (0, 6)
    with pytest.raises(fm.LevelError, match="no layer 'Sky'"):
        level.sprites("Sky")


def test_the_render_order(load):
    level = load(tiles([1, 1, 0, 1, 0, 0]), renderorder="left-up")
    assert corners(level) == [(0, 16), (16, 0), (0, 0)]


def test_a_tile_object_rotates_about_its_anchor(load):
    crate = {"gid": 1, "x": 40, "y": 40, "width": 32, "height": 16, "rotation": 90}
    (sprite,) = load(things(crate)).sprites()
    assert (sprite.rect, sprite.rotation) == ((32, 48, 32, 16), math.pi / 2)


def test_an_isometric_level_is_square_in_its_own_space(load):
    wide = ART | {"tilewidth": 32}
    crate = things({"gid": 1, "x": 32, "y": 16})
    level = load(tiles([0, 1, 0, 0, 0, 0]), crate, tilesets=[wide], **ISOMETRIC)
    assert (level.orientation, level.rect) == ("isometric", (0, 0, 48, 32))
    assert level.to_screen([(0, 0), (48, 0), (0, 32)]).tolist() == [[32, 0], [80, 24], [0, 16]]
    assert level.from_screen((80, 24)).tolist() == [48, 0]
    assert corners(level) == [(32, 8), (32, 8)]
    assert level.find()[0].rect == (16, 0, 16, 16)
    for solid in "Ground", "Things":
        assert np.argwhere(~level.grid(solid=solid).to_array()).tolist() == [[0, 1]]


def test_hexes_are_shifted_and_turned(load):
    level = load(tiles([1, 0, 0, 0x30000001, 0, 0]), **HEXAGONAL)
    assert (corners(level), level.rect) == ([(0, 0), (8, 12)], (0, 0, 56, 28))
    assert [(each.flip, each.rotation) for each in level.sprites()] == [(0, 0), (0, math.pi)]


@pytest.mark.parametrize(("version", "place"), [("1.10.1", 500), (None, 500), ("1.10.0", 479)])
def test_hexes_of_an_odd_size_lie_as_in_the_tiled_that_saved_them(load, version, place):
    size = {"tilewidth": 28, "tileheight": 33}
    shape = {"width": 1, "height": 21}
    fields = HEXAGONAL | size | shape | {"hexsidelength": 17, "tiledversion": version}
    level = load(tiles([0] * 20 + [1], **shape), tilesets=[ART | size], **fields)
    assert corners(level) == [(0, place)]


def test_columns_of_hexes_of_an_odd_size(load):
    fields = {"tilewidth": 33, "tileheight": 29, "hexsidelength": 17, "staggeraxis": "x"}
    level = load(tiles([1, 1, 1, 1, 0, 0]), **HEXAGONAL | fields)
    assert sorted(corners(level)) == [(0, 12), (0, 40), (25, 26), (50, 12)]


def test_an_image_of_unknown_width_is_not_guessed(load):
    with pytest.raises(fm.LevelError, match="absent.png does not give its width"):
        load(tiles(), tilesets=[SHEET]).sprites()


def test_a_level_saved_by_the_first_release_says_that_it_lacks_art(load):
    saved = load()._fields()
    del saved["has_art"]
    with pytest.raises(fm.LevelError, match="lacks art"):
        fm.Level._restored(saved | {"format": 1}).sprites()


SCENES = [
    *({"renderorder": order} for order in ("right-down", "right-up", "left-down", "left-up")),
    ISOMETRIC,
    *(
        HEXAGONAL | {"staggeraxis": axis, "staggerindex": index}
        for axis in "xy"
        for index in ("odd", "even")
    ),
]


# For each scene, the CRC-32 of the RGBA pixels that Tiled 1.8.2's tmxrasterizer drew.
CHECKSUMS = [
    0x8902FC78,
    0x650232B0,
    0x7A979B5D,
    0x065377FA,
    0x2719C1DC,
    0x98785324,
    0x01060476,
    0x1B3E7BEF,
    0xD50ADC10,
]


@pytest.mark.parametrize(("scene", "checksum"), list(zip(SCENES, CHECKSUMS, strict=True)))
def test_the_picture_is_what_tiled_drew(load, tmp_path, scene, checksum):
    noise = (np.arange(38 * 74 * 3) ** 2 % 251).astype(np.uint8).reshape(38, 74, 3)
    Image.fromarray(noise).save(tmp_path / "art.png")
    Image.fromarray(noise[:24, :20]).save(tmp_path / "tree.png")
    tree = {"id": 3, "image": "tree.png", "imagewidth": 20, "imageheight": 24}
    trees = {"firstgid": 9, "name": "trees", "tilewidth": 20, "tileheight": 24, "tiles": [tree]}
    trees |= {"tileoffset": {"x": 2, "y": -4}, "objectalignment": "center"}
    turnable = 0 if scene.get("orientation") == "hexagonal" else 1 << 29  # 60 degrees is inexact
    gids = [gid & ~(1 << 29) | gid & turnable for gid in FLIPPED]
    size = {"width": 9, "height": 9, "opacity": 1, "visible": True}
    forest = np.zeros((9, 9), int)
    forest[3:5, 3:5] = [[12, 12 | turnable], [12 | 4 << 29, 12]]
    objects = things(
        {"id": 1, "gid": 12, "x": 100, "y": 104, "width": 20, "height": 24, "rotation": 90},
        {"id": 2, "gid": 2 | 4 << 29, "x": 90, "y": 100, "width": 32, "height": 32},
        {"id": 3, "gid": 3, "x": 40, "y": 80, "width": 16, "height": 16, "rotation": 180},
    )
    for thing in objects["objects"]:
        thing["visible"] = True
    inner = tiles(forest.ravel().tolist(), name="Trees", **size)
    level = load(
        tiles((gids * 14)[:81], **size),
        group("Wood", inner, offsetx=4, offsety=6, opacity=1, visible=True),
        objects | {"opacity": 1, "visible": True},
        tilesets=[ART | {"name": "art"}, trees],
        **{"width": 9, "height": 9} | scene,
    )
    assert zlib.crc32(level.picture().tobytes()) == checksum


@pytest.mark.parametrize(
    ("grid", "shape"),
    [
        ({"orientation": "isometric", "width": 32, "height": 16}, {"width": 8, "height": 16}),
        ({}, {"polygon": [{"x": x, "y": y} for x, y in [(16, 16), (24, 20), (8, 28), (0, 24)]]}),
    ],
)
def test_a_shape_on_an_isometric_tile_lies_on_the_ground(load, grid, shape):
    tile = {"id": 0, "objectgroup": things(shape)}
    tall = ART | {"tilewidth": 32, "tileheight": 32, "grid": grid, "tiles": [tile]}
    world = load(tiles([1, 0, 0, 0, 0, 0]), tilesets=[tall], **ISOMETRIC).world(solid="Ground")
    assert [world.raycast((40, y), (-8, y)).point for y in (1, 15)] == [(8, 1), (8, 15)]
