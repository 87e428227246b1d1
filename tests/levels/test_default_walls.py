import re

import numpy as np
import pytest

import fastmove as fm
from fastmove.levels.model import LevelData, TileInfo


def tiles(name, *ids, kind="tiles", info=None):
    ids = np.array([ids], np.int32)
    return fm.levels.LevelLayer(name=name, own_name=name, kind=kind, ids=ids, tiles=info or {})


def int_grid(name, values, *ids):
    info = {id: TileInfo(type=value) for id, value in enumerate(values, 1)}
    return tiles(name, *ids, kind="intgrid", info=info)


def boxes(name, *rects, types=None):
    things = (
        fm.levels.LevelObject(id=id, rect=rect, type=types[id - 1] if types else "")
        for id, rect in enumerate(rects, 1)
    )
    return fm.levels.LevelLayer(name=name, own_name=name, kind="objects", objects=tuple(things))


def level(*layers):
    return fm.Level(LevelData(source="map", name="", size=(4, 1), tile_size=(1, 1), layers=layers))


def walls(level, solid=None):
    return "".join(".#"[not cell] for cell in level.grid(solid=solid).to_array()[0])


def suggestion(level):
    """The selector in the error, as if pasted. None if the walls are plain."""
    try:
        level.wall_rule()
    except fm.LevelError as error:
        return eval(re.findall(r"solid=(.*)\)$", str(error))[0] if "\n" in str(error) else "[]")
    return None


FLOOR = tiles("ground", 1, 2, 1, 1)
PROPS = boxes("Props", (1, 0, 1, 1), (2, 0, 1, 1), (3, 0, 1, 1), types=["Rock", "Fence", "Coin"])
SOLID = {1: TileInfo(properties={"Solid": "True"}), 2: TileInfo(properties={"Solid": "False"})}


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        ([FLOOR, tiles("water_blocking", 3, 0, 0, 0), tiles("trees_blocking", 0, 0, 4, 0)], "#.#."),
        ([tiles("walls", 1, 2, 3, 0), tiles("collision", 0, 9, 0, 0)], ".#.."),
        ([tiles("walls", 1, 2, 0, 0), tiles("TreesBlocking", 0, 0, 0, 9)], "##.#"),
        ([tiles("non_blocking", 1, 0, 0, 0), tiles("Platforms", 0, 1, 0, 0)], ".#.."),
        ([boxes("Moving Platforms", (0, 0, 1, 1)), tiles("Platforms", 0, 1, 0, 0)], ".#.."),
        ([tiles("collision", 1, 0, 0, 0), boxes("Walls", (2, 0, 1, 1))], "#.#."),
        ([tiles("Rocks", 1, 0, 0, 0), boxes("Platforms", (2, 0, 1, 1))], "#.#."),
        ([tiles("Collision map", 1, 0, 0, 0), PROPS], "###."),
        ([FLOOR], "...."),
        ([boxes("Ground", (0, 0, 4, 1))], "...."),
        ([tiles("Blocking A", 1, 1, 1, 0), tiles("Blocking B", 0, 0, 0, 1)], "###."),
        ([tiles("Ground", 1, 2, 2, 1, info=SOLID)], "#..#"),
        ([int_grid("Ladders", ["ladder"], 0, 0, 1, 0), tiles("Ground", 1, 0, 0, 0)], "#..."),
        ([int_grid("Ladders", [""], 0, 0, 1, 0)], "...."),
        ([int_grid("IntGrid", ["water"], 0, 0, 1, 0)], "...."),
        ([int_grid("Collisions", ["dirt", "ladder"], 0, 0, 2, 0)], "...."),
        ([int_grid("Collisions", ["dirt", "ladder", "stone"], 1, 2, 3, 0)], "#.#."),
        ([int_grid("Collisions", ["dirt", "ledge", "stone"], 1, 2, 3, 0)], "#.#."),
        ([int_grid("Dungeon", ["floor", "wall"], 2, 1, 1, 2)], "#..#"),
    ],
)
def test_unclear_walls_are_refused_with_a_call_that_gives_them(layers, expected):
    solid = suggestion(level(*layers))
    assert solid is not None
    assert walls(level(*layers), solid) == expected


@pytest.mark.parametrize(
    ("name", "value", "plain"),
    [
        ("IntGrid_layer", "", True),
        ("Cave", "walls", True),
        ("Ground", "dirt", True),
        ("Biome", "forest", False),
        ("OneWayPlatforms", "", False),
    ],
)
def test_an_int_grid_of_one_value_is_judged_by_its_names(name, value, plain):
    assert (suggestion(level(int_grid(name, [value], 1, 0, 0, 0))) is None) == plain


@pytest.mark.parametrize("false", ["False", "FALSE", " false ", "no", "0", "", 0, False])
@pytest.mark.parametrize("wanted", ["solid", {"solid": True}])
def test_text_that_says_false_is_not_true(false, wanted):
    info = {1: TileInfo(properties={"solid": "True"}), 2: TileInfo(properties={"solid": false})}
    ground = level(tiles("Ground", 1, 2, 0, 0, info=info))
    assert walls(ground, fm.Select(property=wanted)) == "#..."


@pytest.mark.parametrize("method", ["world", "grid"])
def test_the_suggestion_names_the_method_that_was_called(method):
    with pytest.raises(fm.LevelError, match=rf"level\.{method}\(solid='Rock'\)$"):
        getattr(level(tiles("Rock", 1, 0, 0, 0)), method)()


def named(layer, *names, tile=0):
    """A box in each cell from the left, and in the last cell for the rest."""
    things = (
        fm.levels.LevelObject(id=x + 1, rect=(min(x, 3), 0, 1, 1), name=name, tile=tile)
        for x, name in enumerate(names)
    )
    return fm.levels.LevelLayer(name=layer, own_name=layer, kind="objects", objects=tuple(things))


@pytest.mark.parametrize("layer", ["Object Layer 1", "Objects", "Platforms", "Walls", "Collision"])
def test_objects_with_no_class_go_by_their_names(layer):
    room = level(named(layer, "wall", "player", "wall"))
    assert suggestion(room) == fm.Select(name="wall")
    assert walls(room, suggestion(room)) == "#.#."
    with pytest.raises(fm.LevelError, match="3 objects: named 'wall' x2, named 'player' x1"):
        room.grid()


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        ([named("Objects", "top wall", "Spawn", "rock", "chest")], "#.#."),
        ([named("Objects", "player", "", "", *(f"wall {n}" for n in range(30)))], "...#"),
        ([named("Collision", "", "PlayerStart", "table")], "#.#."),
        ([named("Objects", "block", tile=1), tiles("Ground", 0, 0, 1, 1)], "..##"),
        ([named("Objects", "wall", "player", tile=1)], "#..."),
    ],
)
def test_the_call_suggested_for_named_objects_gives_their_walls(layers, expected):
    solid = suggestion(level(*layers))
    assert solid
    assert walls(level(*layers), solid) == expected


def test_names_that_say_which_wall_leave_a_layer_plain():
    assert walls(level(named("Walls", "top", "back door", "enemy fence"))) == "###."


def test_a_hexagonal_level_is_told_to_make_a_grid():
    shape = {"size": (4, 1), "tile_size": (2, 2), "orientation": "hexagonal", "hex": "odd-r"}
    hexes = fm.Level(LevelData(source="map", name="", layers=[tiles("Rock", 1, 0, 0, 0)], **shape))
    with pytest.raises(fm.LevelError, match=r"level\.grid\(solid='Rock'\)$"):
        hexes.grid()


def test_no_suggestion_for_a_public_level_closes_every_cell(public_data):
    suggested = 0
    for path in [*public_data.glob("levels/**/*.ldtk"), *public_data.glob("levels/tiled/**/*.tmx")]:
        try:
            loaded = fm.load_level(path)
        except fm.LevelError:
            continue
        if solid := suggestion(loaded):
            suggested += 1
            assert loaded.grid(solid=solid).to_array().any(), path
    assert suggested > 10
