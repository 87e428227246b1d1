"""What Tiled opens, we load: classes, old habits, stale sizes and missing files."""

import base64
import gzip
import json
import zlib

import numpy as np
import pytest

import fastmove as fm
from fastmove.levels.tiled.tile_data import zstd
from tests.levels.test_tiled import SHEET, chunked, json_map, things, tiles

SOLID = [{"name": "solid", "type": "bool", "value": True}]
CLASSED = SHEET | {"tiles": [{"id": 0, "properties": SOLID}, {"id": 1, "type": "Wall"}]}
LOST = {"firstgid": 9, "source": "lost.tsx"}


@pytest.fixture
def load(tmp_path):
    def load(*layers, classes=None, **fields):
        if classes:
            (tmp_path / "game.tiled-project").write_text(json.dumps({"propertyTypes": classes}))
        (path := tmp_path / "maps/level.tmj").parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(json_map(*layers, **{"height": 1} | fields)))
        return fm.load_level(path)

    return load


def row(*gids, name="Ground"):
    return tiles(gids, height=1, name=name)


def walls(level, **options):
    return np.flatnonzero(~level.grid(**options).to_array()).tolist()


def test_a_class_gives_its_defaults(load):
    wall = {"name": "Wall", "members": SOLID, "useAs": ["tile"]}
    level = load(row(1, 2, 3), tilesets=[CLASSED], classes=[wall])
    assert walls(level) == [0, 1]


def test_a_class_with_no_project_is_named(load):
    level = load(row(1, 2, 3), tilesets=[CLASSED], version="1.10")
    with pytest.raises(fm.LevelError, match="'Wall'.*tiled-project"):
        level.grid()
    assert walls(level, solid=fm.Select(property="solid")) == [0]


def test_what_is_set_beats_a_default_at_any_depth(load):
    def loot(**value):
        return [{"name": "loot", "type": "class", "propertyType": "Loot", "value": value}]

    coins = [{"name": name, "type": "int", "value": 1} for name in ("gold", "gems")]
    chest = {"name": "Chest", "members": loot(gems=2), "useAs": ["object"]}
    classes = [{"name": "Loot", "members": coins}, chest]
    chests = things({"type": "Chest"}, {"properties": loot(gold=5)})
    assert [each.properties["loot"] for each in load(chests, classes=classes).find()] == [
        {"gold": 1, "gems": 2},
        {"gold": 5, "gems": 1},
    ]


def test_a_class_that_holds_itself(load):
    member = {"name": "next", "type": "class", "propertyType": "Ring", "value": {}}
    ring = {"name": "Ring", "members": [member], "useAs": ["object"]}
    with pytest.raises(fm.LevelError, match="game.tiled-project.*nested too deeply"):
        load(things({"type": "Ring"}), classes=[ring])


def test_properties_on_the_object_group_of_a_tile(load):
    old = SHEET | {"tiles": [{"id": 1, "objectgroup": things(properties=SOLID)}]}
    assert walls(load(row(1, 2, 0), tilesets=[old])) == [1]


def test_an_infinite_map_reaches_its_objects(load):
    wall = things({"x": 64, "y": 0, "width": 16, "height": 16})
    assert walls(load(chunked((0, 0)), wall, infinite=True), solid="Things") == [4]


def test_a_gid_past_the_stated_size(load):
    level = load(row(0, 10, 0), things({"gid": 11}), tilesets=[SHEET | {"columns": 4}])
    assert walls(level, solid="Ground") == [1]
    assert [sprite.source[:2] for sprite in level.sprites()] == [(16, 32), (32, 32)]


def test_the_later_of_two_tilesets_with_one_firstgid_wins(load):
    assert walls(load(row(1, 0, 0), tilesets=[SHEET, CLASSED])) == [0]


@pytest.mark.parametrize(
    "decor",
    [row(9, 0, 0, name="Things"), things({"gid": 9}), things({"template": "lost.tx"})],
)
def test_a_missing_file_stops_only_what_needs_it(load, decor):
    level = load(row(0, 1, 0), decor, tilesets=[CLASSED, LOST])
    assert walls(level, solid="Ground") == [1]
    assert len(level.sprites("Ground")) == 1
    for call in level.sprites, level.grid, lambda: level.world(solid=[], one_way="Things"):
        with pytest.raises(fm.LevelError, match="layer 'Things'.*lost.* is missing"):
            call()


def test_gids_may_be_written_with_a_point(load):
    layer = row(1, 0, 2) | {"data": [1.0, 0.0, 2.0 + 2**31]}
    ground = load(layer).layers["Ground"]
    assert (ground.ids.tolist(), ground.flips.tolist()) == ([[1, 0, 2]], [[0, 0, 4]])
    with pytest.raises(fm.LevelError, match=r"whole number .* not 1\.5"):
        load(layer | {"data": [1.0, 1.5, 2]})


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf\r\n"])
def test_an_empty_tileset_file_is_called_empty(load, tmp_path, content):
    (tmp_path / "set.tsx").write_bytes(content)
    with pytest.raises(fm.LevelError, match=r"set\.tsx: it is empty"):
        load(row(1, 0, 0), tilesets=[{"firstgid": 1, "source": "../set.tsx"}])


CELLS = np.array([1, 0, 2], "<u4").tobytes()
SKIPPED_FRAME = b"\x50\x2a\x4d\x18\2\0\0\0hi"


def packed_row(compression, packed):
    data = base64.b64encode(packed).decode()
    return tiles(data, height=1, encoding="base64", compression=compression)


def frames(*parts):
    return b"".join(map(zstd.compress, parts))


@pytest.mark.parametrize(
    ("label", "packed"),
    [
        ("zlib", gzip.compress(CELLS)),
        ("gzip", zlib.compress(CELLS)),
        ("zstd", frames(CELLS[:5], b"", CELLS[5:])),
        ("zstd", SKIPPED_FRAME + frames(CELLS) + SKIPPED_FRAME),
    ],
    ids=["gzip as zlib", "zlib as gzip", "frames", "skipped frames"],
)
def test_compressed_data_that_tiled_reads(load, label, packed):
    assert load(packed_row(label, packed)).layers["Ground"].ids.tolist() == [[1, 0, 2]]


@pytest.mark.parametrize(
    ("packed", "cause"),
    [
        (frames(CELLS[:4], bytes(2**22)), "runs past the 12 bytes"),
        (frames(CELLS[:4], CELLS[4:])[:-1], "is truncated"),
        (frames(CELLS) + b"no frame at all", "cannot be decompressed"),
    ],
    ids=["excess", "cut", "junk"],
)
def test_a_fault_in_a_later_zstd_frame(load, packed, cause):
    with pytest.raises(fm.LevelError, match=f"zstd data {cause}"):
        load(packed_row("zstd", packed))
