import json
import os
from functools import reduce
from operator import getitem

import pytest

import fastmove as fm
from fastmove._base.checks import show
from fastmove.levels import LevelError
from fastmove.levels.csv_map import load_csv
from fastmove.levels.ldtk import read_ldtk
from fastmove.levels.model import FLIP_X, FLIP_Y


def layer(name, kind, grid=16, offset=(0, 0), **contents):
    return {
        "__identifier": name,
        "__type": kind,
        "__gridSize": grid,
        "__cWid": 48 // grid,
        "__cHei": 32 // grid,
        "__pxTotalOffsetX": offset[0],
        "__pxTotalOffsetY": offset[1],
    } | contents


def fields(**values):
    return [{"__identifier": name, "__value": value} for name, value in values.items()]


def tile(x, y, number, flip=0):
    return {"px": [x, y], "t": number, "f": flip}


def level(name, *layers):
    place = {"worldX": 96, "worldY": -32, "pxWid": 48, "pxHei": 32}
    return {"identifier": name, "layerInstances": list(layers), **place}


def sample_project():
    guard = {
        "__identifier": "Guard",
        "iid": "first-guard",
        "px": [24, 32],
        "__pivot": [0.5, 1],
        "width": 10,
        "height": 20,
        "defUid": 3,
        "__tile": {"tilesetUid": 2, "x": 100, "y": 200, "w": 8, "h": 8},
        "fieldInstances": fields(life=3, loot=None, patrol=[{"cx": 2, "cy": 1}], key={"to": "a"}),
    }
    props = [tile(0, 0, 9, 3), tile(0, 0, 0), tile(16, 0, 4, 1), tile(32, 16, 4, 2)]
    moss = [tile(7, -2, 1), tile(-8, 0, 2), tile(48, 0, 2)]
    cave = level(
        "Cave",
        layer("Actors", "Entities", offset=(1, 2), entityInstances=[guard]),
        layer("Props", "Tiles", gridTiles=props, layerDefUid=1, __tilesetDefUid=2),
        layer("Ground", "IntGrid", layerDefUid=1, intGridCsv=[0, 0, 5, 1, 1, 0]),
        layer("Moss", "AutoLayer", 8, (4, -4), autoLayerTiles=moss, visible=False),
    )
    values = [{"value": 5, "identifier": "water"}, {"value": 1, "identifier": None}]
    values.append({"value": 2, "identifier": "unused"})
    tags = [{"enumValueId": "solid", "tileIds": [0, 4]}, {"enumValueId": "icy", "tileIds": [4]}]
    sheet = {"tileGridSize": 16, "padding": 3, "spacing": 2, "pxWid": 76, "pxHei": 58}
    return {
        "defaultGridSize": 32,
        "worldLayout": "Free",
        "defs": {
            "layers": [{"uid": 1, "intGridValues": values}],
            "tilesets": [{"uid": 2, "enumTags": tags, "relPath": "art/cave.png", **sheet}],
            "entities": [{"uid": 3, "width": 8, "height": 4, "pivotX": 1, "pivotY": 0.5}],
        },
        "levels": [cave | {"fieldInstances": fields(music="drips")}, level("Empty")],
    }


@pytest.fixture
def project():
    return sample_project()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.ldtk"


@pytest.fixture
def read(path):
    def read(project, name=None):
        path.write_text(json.dumps(project))
        return read_ldtk(str(path), name)

    return read


LAYERS = ("levels", 0, "layerInstances")
GUARD = (*LAYERS, 0, "entityInstances", 0)


def at(project, place):
    return reduce(getitem, place, project)


def test_the_level(read, project, path):
    cave = read(project)
    assert (cave.source, cave.name, cave.origin) == (str(path), "Cave", (0, 0))
    assert (cave.size, cave.tile_size) == ((3, 2), (16, 16))
    assert cave.properties == {"world_position": (96, -32), "music": "drips"}
    assert [layer.name for layer in cave.layers] == ["Moss", "Ground", "Props", "Actors"]
    assert [layer.kind for layer in cave.layers] == ["tiles", "intgrid", "tiles", "objects"]


def test_a_level_without_tiles_takes_the_default_grid(read, project):
    empty = read(project, "Empty")
    assert (empty.size, empty.tile_size, empty.layers) == ((2, 1), (32, 32), [])


def test_an_int_grid_names_every_defined_value(read, project):
    ground = read(project).layers[1]
    assert ground.ids.tolist() == [[0, 0, 5], [1, 1, 0]]
    names = {value: info.type for value, info in ground.tiles.items()}
    assert names == {1: "", 2: "unused", 5: "water"}


def test_tiles_keep_the_top_of_a_stack_with_its_flip_and_tags(read, project):
    props = read(project).layers[2]
    assert props.ids.tolist() == [[1, 5, 0], [0, 0, 5]]
    assert props.flips.tolist() == [[0, FLIP_X, 0], [0, 0, FLIP_Y]]
    tags = {number: info.properties for number, info in props.tiles.items()}
    assert tags == {1: {"solid": True}, 5: {"solid": True, "icy": True}}


def test_auto_tiles_go_to_the_nearest_cell_of_their_own_grid(read, project):
    moss = read(project).layers[0]
    assert (moss.tile_size, moss.origin, moss.visible, moss.flips) == ((8, 8), (4, -4), False, None)
    assert moss.ids.tolist() == [[0, 2, 0, 0, 0, 0]] + [[0] * 6] * 3


def test_an_entity(read, project):
    (guard,) = read(project).layers[3].objects
    assert (guard.id, guard.layer) == ("first-guard", "Actors")
    assert guard.name == guard.type == "Guard"
    assert guard.rect == (20, 14, 10, 20)
    assert guard.properties == {"life": 3, "loot": None, "patrol": [(2, 1)], "key": {"to": "a"}}


@pytest.fixture
def load(path):
    def load(project):
        path.write_text(json.dumps(project))
        return fm.load_level(path)

    return load


@pytest.mark.parametrize("name", ["project.json", "PROJECT.JSON", "project.LDTK"])
def test_a_project_is_known_by_its_ending_or_its_content(project, tmp_path, name):
    (tmp_path / name).write_text(json.dumps(project, sort_keys=True), "utf-8-sig")
    assert fm.load_level(tmp_path / name).name == "Cave"
    assert fm.load_level(tmp_path / name, name="Empty").name == "Empty"


def test_a_decoration_erases_no_wall(load, project):
    stack = [tile(0, 0, 0), tile(16, 0, 0), tile(16, 0, 1), tile(16, 16, 4), tile(16, 16, 7)]
    at(project, LAYERS)[1]["gridTiles"] = stack
    cave = load(project)
    assert cave.tile_properties(1) == {"solid": True}
    for select, expected in [
        (fm.Select(property="solid"), [[1, 1, 0], [0, 1, 0]]),
        (fm.Select(property="icy"), [[0, 0, 0], [0, 1, 0]]),
    ]:
        assert (~cave.grid(solid=select).to_array()).tolist() == expected
        assert cave.world(solid=select).raycast((0, 24), (48, 24)).point == (16, 24)


def test_a_covered_wall_is_suggested(load, project):
    at(project, LAYERS)[1]["gridTiles"] = [tile(0, 0, 0), tile(0, 0, 1)]
    with pytest.raises(LevelError, match=r"solid=.*Select\(property='solid'\)"):
        load(project).grid()


def test_the_sprites_of_stacked_tiles(load, project, tmp_path):
    props = at(project, LAYERS)[1]
    props |= {"__opacity": 0.5, "__pxTotalOffsetX": 5}
    props["gridTiles"][1]["a"] = 0.5
    cave, image = load(project), str(tmp_path / "art/cave.png")
    assert cave.sprites("Props")[:3] == [
        (image, (21, 39, 16, 16), (5, 0, 16, 16), FLIP_X | FLIP_Y, 0, 0.5, "Props"),
        (image, (3, 3, 16, 16), (5, 0, 16, 16), 0, 0, 0.25, "Props"),
        (image, (3, 21, 16, 16), (21, 0, 16, 16), FLIP_X, 0, 0.5, "Props"),
    ]
    assert cave.tile_image(4) == (image, (57, 3, 16, 16))
    assert cave.tile_image(13) is None


def test_an_int_grid_is_drawn_with_its_auto_tiles(load, project):
    at(project, LAYERS)[2] |= {"autoLayerTiles": [tile(3, -2, 1)], "__tilesetDefUid": 2}
    cave = load(project)
    assert [each.layer for each in cave.sprites()] == ["Ground", *["Props"] * 4, "Actors"]
    assert cave.sprites()[0][1:3] == ((21, 3, 16, 16), (3, -2, 16, 16))
    assert cave.layers["Ground"].ids.tolist() == [[0, 0, 5], [1, 1, 0]]


@pytest.mark.parametrize(
    ("mode", "count", "source", "rect"),
    [  # of the last piece, for a tile of 8x8 in the box (20, 14, 10, 20) with pivot (1, 0.5)
        ("Stretch", 1, (100, 200, 8, 8), (20, 14, 10, 20)),
        ("FitInside", 1, (100, 200, 8, 8), (20, 19, 10, 10)),
        ("Cover", 1, (104, 200, 4, 8), (20, 14, 10, 20)),
        ("FullSizeUncropped", 1, (100, 200, 8, 8), (22, 20, 8, 8)),
        ("FullSizeCropped", 1, (100, 200, 8, 8), (22, 20, 8, 8)),
        ("Repeat", 2 * 3, (100, 200, 2, 4), (28, 30, 2, 4)),
        ("NineSlice", 4 * 6, (106, 205, 2, 3), (28, 31, 2, 3)),
    ],
)
def test_an_entitys_tile_is_fitted_to_its_box(load, project, mode, count, source, rect):
    definition = {"tileRenderMode": mode, "nineSliceBorders": [1, 2, 3, 4], "tileOpacity": 0.5}
    project["defs"]["entities"][0] |= definition
    sprites = load(project).sprites("Actors")
    assert len(sprites) == count
    assert (sprites[-1].source, sprites[-1].rect, sprites[-1].opacity) == (source, rect, 0.5)
    if count > 1:
        assert sum(each.rect[2] * each.rect[3] for each in sprites) == 10 * 20


def test_a_tile_repeated_over_a_vast_box_is_stretched(load, project):
    project["defs"]["entities"][0]["tileRenderMode"] = "Repeat"
    at(project, GUARD).update(width=10**6, height=10**6)
    assert len(load(project).sprites("Actors")) == 1


def test_public_sprites_are_cut_where_the_editor_says(public_data):
    compared = 0
    for path in public_data.glob("levels/**/*.ldtk"):
        for saved in json.loads(path.read_bytes())["levels"][:1]:
            loaded = fm.load_level(path)
            for instance in saved["layerInstances"] or ():
                tiles = instance["gridTiles"] + instance["autoLayerTiles"]
                if tiles and instance.get("__tilesetRelPath"):
                    sprites = loaded.sprites(instance["__identifier"])
                    assert [[*each.source[:2]] for each in sprites] == [t["src"] for t in tiles]
                    compared += len(tiles)
    assert compared > 10_000


def test_an_old_project(read, project):
    project["defs"]["layers"][0]["intGridValues"] = [{"identifier": "wall"}, {"identifier": "lava"}]
    cells = [{"coordId": 1, "v": 0}, {"coordId": 5, "v": 1}]
    entities = [{"__identifier": "Coin", "defUid": 3, "px": [16, 16]}]
    at(project, LAYERS)[:] = [
        layer("Actors", "Entities", entityInstances=entities),
        layer("Ground", "IntGrid", layerDefUid=1, intGrid=cells),
    ]
    ground, actors = read(project).layers
    assert ground.ids.tolist() == [[0, 1, 0], [0, 0, 2]]
    assert (ground.tiles[1].type, ground.tiles[2].type) == ("wall", "lava")
    assert (actors.objects[0].id, actors.objects[0].rect) == ("Actors/0", (8, 14, 8, 4))


def test_a_level_in_its_own_file(read, project, tmp_path):
    (tmp_path / "game").mkdir()
    (tmp_path / "game/Cave.ldtkl").write_text(json.dumps(project["levels"][0]))
    project["levels"][0] |= {"layerInstances": None, "externalRelPath": "game/Cave.ldtkl"}
    assert read(project).layers[1].ids.tolist() == [[0, 0, 5], [1, 1, 0]]
    with pytest.raises(LevelError, match="Cave.ldtkl is not an LDtk project.*pass name="):
        read_ldtk(str(tmp_path / "game/Cave.ldtkl"), None)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("absent", "absent cannot be read"),
        (".", "is not a regular file"),
        ("pipe", "pipe is not a regular file"),
        ("game.ldtk", "game.ldtk: level 'Cave': layerInstances is missing"),
        ("a\0b", "cannot be read"),
    ],
)
def test_a_bad_reference_to_a_level_file(read, project, tmp_path, target, message):
    getattr(os, "mkfifo", os.mkdir)(tmp_path / "pipe")
    project["levels"][0] |= {"layerInstances": None, "externalRelPath": target}
    with pytest.raises(LevelError, match=message):
        read(project)


def test_several_worlds(read, project, path):
    project["levels"] = []
    project["worlds"] = [
        {"identifier": name, "worldLayout": layout, "levels": [level("Start"), level(last)]}
        for name, layout, last in [("A", "LinearHorizontal", "Sea"), ("B", "LinearVertical", "Pit")]
    ]
    assert read(project).name == "A/Start"
    assert list(fm.load_project(path)) == ["A/Start", "A/Sea", "B/Start", "B/Pit"]
    for name, position in {"B/Start": (0, 0), "Sea": (48, 0), "Pit": (0, 32)}.items():
        assert read(project, name).properties["world_position"] == position
    with pytest.raises(LevelError, match="several levels named 'Start'.* 'A/Start', 'B/Start'$"):
        read(project, "Start")
    with pytest.raises(LevelError, match="no level named 'Sky'; pass one of 'A/Start', 'A/Sea'"):
        read(project, "Sky")


@pytest.mark.parametrize(
    ("place", "change", "message"),
    [
        ((), {"levels": []}, "has no levels"),
        ((), {"levels": {}}, "levels must be a list of objects, not {}"),
        (("levels", 0), {"pxWid": 2**24}, "is 1048576x2; the limit"),
        ((*LAYERS, 1), {"__cWid": 40_000}, "is 40000x2; the limit"),
        ((*LAYERS, 1), {"__cWid": 8192, "__cHei": 8192}, "cells in its layers; the limit"),
        ((*LAYERS, 1), {"__identifier": "Moss"}, "2 layers named 'Moss'"),
        ((*LAYERS, 1), {"__type": "Sound"}, "__type must be 'IntGrid' or .* not 'Sound'"),
        ((*LAYERS, 1), {"__gridSize": 0}, "__gridSize must be a whole number from 1"),
        ((*LAYERS, 1), {"__tilesetDefUid": 9}, "the uid of one of defs.tilesets, not 9"),
        ((*LAYERS, 2), {"intGridCsv": None}, "intGridCsv is missing"),
        ((*LAYERS, 2), {"intGridCsv": [1]}, "has 1 values, but its layer is 3x2"),
        ((*LAYERS, 2), {"intGridCsv": [0, 1.5] * 3}, r"intGridCsv\[1\] must be .* not 1.5"),
        (GUARD, {"px": [1]}, r"px must be \[x, y\]"),
        (GUARD, {"px": [2**24, 0]}, "reaches past the limit"),
        (GUARD, {"px": [float("nan"), 0]}, "must be finite, not nan"),
        (GUARD, {"fieldInstances": fields(deep=[[1]])}, "none nested in it"),
    ],
)
def test_a_bad_value_is_named(read, project, place, change, message):
    at(project, place).update(change)
    with pytest.raises(LevelError, match=f"game.ldtk.*{message}"):
        read(project)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"defs": {', "cannot be read as JSON: .*line 1"),
        (b'"\xff"', "cannot be read as JSON"),
        (b"[]", "the top level must be an object"),
        pytest.param(b"[" * 1_000_000, "is nested too deeply", id="deep"),
    ],
)
def test_a_file_that_is_no_project(path, data, message):
    path.write_bytes(data)
    with pytest.raises(LevelError, match=f"game.ldtk.*{message}"):
        fm.load_project(path)


def slots(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


@pytest.mark.parametrize("wrong", [None, True, -1, 0.5, 10**400, "", [], [[]], {}], ids=show)
def test_any_wrong_value_loads_or_gives_a_level_error(read, project, wrong):
    messages = []
    for owner, key in slots(project):
        right, owner[key] = owner[key], wrong
        try:
            read(project)
        except LevelError as error:
            messages.append(str(error))
        owner[key] = right
    assert len(messages) > 50
    assert all("game.ldtk" in message for message in messages)


def test_every_public_level_loads(public_data):
    paths = [str(path) for path in public_data.glob("levels/**/*.ldtk")]
    assert len(paths) == 22
    for path in paths:
        names = list(fm.load_project(path))
        assert names
        for name in names:
            loaded = read_ldtk(path, name)
            assert loaded.name == name
            for grid in (layer for layer in loaded.layers if layer.kind == "intgrid"):
                assert set(grid.ids.flat) <= {0, *grid.tiles}, (path, name)


def test_an_int_grid_equals_the_editors_export(public_data):
    assets = public_data / "levels/flame_ldtk/example/assets"
    layers = read_ldtk(str(assets / "world-simplified.ldtk"), "Level_0").layers
    (collisions,) = (layer for layer in layers if layer.name == "Collisions")
    exported = load_csv(assets / "world-simplified/simplified/Level_0/Collisions.csv")
    assert collisions.ids.tolist() == exported.tolist()
