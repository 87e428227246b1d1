"""The sources and collision layers of a level's world, and its zones."""

import json
import pickle

import pytest

import fastmove as fm

TILES = [
    {"id": 1, "type": "water"},
    {"id": 2, "objectgroup": {"objects": [{"id": 1, "x": 0, "y": -8, "width": 8, "height": 24}]}},
]


def thing(name, width=16, height=16, **fields):
    return {"name": name, "x": 32, "y": 16, "width": width, "height": height, **fields}


def corners(*points):
    return [{"x": x, "y": y} for x, y in points]


DIAMOND = thing("diamond", polygon=corners((0, 0), (9, 9), (0, 20), (-7, 12)))


@pytest.fixture
def load(tmp_path):
    """A Tiled map of one row. Each layer is four gids, or objects."""

    def load(**contents):
        layers, size = [], {"width": 4, "height": 1}
        for name, held in contents.items():
            if held and isinstance(held[0], int):
                layers.append({"name": name, "type": "tilelayer", "data": held, **size})
            else:
                objects = [{"id": id, **each} for id, each in enumerate(held, 10 * len(layers) + 1)]
                layers.append({"name": name, "type": "objectgroup", "objects": objects})
        sides = {"tilewidth": 16, "tileheight": 16}
        sheet = {"firstgid": 1, "name": "t", "image": "t.png", "tilecount": 4, "columns": 2}
        document = {"type": "map", "orientation": "orthogonal", "layers": layers, **sides, **size}
        document["tilesets"] = [sheet | sides | {"tiles": TILES}]
        (tmp_path / "level.tmj").write_text(json.dumps(document))
        return fm.load_level(tmp_path / "level.tmj")

    return load


def test_every_static_of_an_object_has_it_as_source_even_after_a_save(load):
    level = load(Doors=[DIAMOND])
    world = level.world(solid="Doors", collision_layers={"Doors": 2})
    for each_level, each_world in (level, world), pickle.loads(pickle.dumps((level, world))):
        [door] = each_level.find()
        assert len(each_world.statics) > 1
        assert all(each.source is door for each in each_world.statics)
        assert {each.collision_layer for each in each_world.statics} == {2}


def test_the_last_key_that_matches_wins_whatever_the_role_or_shape(load):
    level = load(Doors=[thing("oak"), thing("gold")], Other=[thing("rope"), thing("shelf")])
    gold, rope = fm.Select(name="gold"), fm.Select(name="rope")
    world = level.world(
        solid="Doors",
        one_way="Other",
        ladders=rope,
        shapes={gold: fm.Slope(0, 1)},
        collision_layers={"Doors": 2, (gold, rope): 0},
    )
    found = {each.source.name: each.collision_layer for each in world.statics}
    assert found == {"oak": 2, "gold": 0, "rope": 0, "shelf": 1}


def test_a_tile_layer_and_its_overhangs_take_the_bits(load):
    level = load(Walls=[1, 0, 0, 0], Trees=[0, 1, 3, 0])
    world = level.world(solid=["Walls", "Trees"], collision_layers={"Trees": 4})
    assert [layer.collision_layer for layer in world.layers] == [1, 4]
    assert [(each.collision_layer, each.source) for each in world.statics] == [(4, None)]
    assert world.grid(collision_mask=4).to_array().tolist() == [[True, False, False, True]]


def test_part_of_a_tile_layer_is_refused_unless_it_is_all_that_is_chosen(load):
    level, water = load(Ground=[1, 2, 0, 0]), fm.Select(type="water")
    with pytest.raises(fm.LevelError, match="'Ground'.* 1 to tile 1 and 2 to tile 2"):
        level.world(solid="Ground", collision_layers={water: 2})
    assert level.world(solid=water, collision_layers={water: 2}).layers[0].collision_layer == 2


def test_a_key_may_name_an_empty_layer(load):
    level = load(Later=[0, 0, 0, 0], Doors=[])
    world = level.world(solid=["Later", "Doors"], collision_layers={"Later": 8, "Doors": 2})
    assert world.layer("Later").collision_layer == 8
    assert level.zones("Doors") == level.zones([]) == []


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        ({"Dors": 2}, fm.LevelError, "matches nothing"),
        ({"Doors": 2}, fm.LevelError, "nothing that is chosen"),
        ({"Walls": -1}, ValueError, "collision layer for"),
        ({"Walls": 1.5}, TypeError, "collision layer for"),
        ({1: 2}, TypeError, "a key of collision_layers"),
        (["Walls"], TypeError, "must be a dict"),
    ],
)
def test_bad_collision_layers(load, given, error, message):
    with pytest.raises(error, match=message):
        load(Walls=[1, 0, 0, 0], Doors=[thing("oak")]).world(solid="Walls", collision_layers=given)


def test_zones_have_their_objects_names_and_outlines(load):
    level = load(
        Items=[
            thing("box"),
            thing("tile", gid=3),
            thing("disc", ellipse=True),
            thing("oval", 40, ellipse=True),
            thing("turned", rotation=45),
            thing("bow", polygon=corners((0, 0), (8, 8), (8, 0), (0, 8))),
        ]
    )
    box, tile, disc, oval, turned, bow = zones = level.zones(["Items", fm.Select(name="box")])
    assert [(zone.name, zone.source) for zone in zones] == [(it.name, it) for it in level.find()]
    assert (box.rect, tile.rect) == ((32, 16, 16, 16), (32, 0, 16, 16))
    assert (disc.center, disc.radius) == ((40, 24), 8)
    assert [oval.contains(point) for point in [(33, 24), (35, 18)]] == [True, False]
    assert [turned.contains(point) for point in [(32, 36), (40, 18)]] == [True, False]
    assert bow.contains((33, 20))
    assert len(set(zones)) == 6
    assert [zone.source for zone in pickle.loads(pickle.dumps(zones))] == level.find()


def test_objects_with_no_area_make_no_zones(load):
    flat = [
        thing("point", 0, 0, point=True),
        thing("label", text={"text": "hello"}),
        thing("line", 0),
        thing("turned line", 0, rotation=30),
        thing("flat oval", 0, ellipse=True, rotation=30),
        thing("fence", polyline=corners((0, 0), (8, 0), (8, 8), (0, 0))),
        thing("sliver", polygon=corners((0, 0), (0.1, 0.3), (0.3, 0.9))),
    ]
    assert load(Items=flat).zones("Items") == []


def test_a_selector_of_zones_must_match_an_object(load):
    level = load(Walls=[1, 0, 0, 0], Items=[thing("box")])
    for selector in "Walls", "Itms", fm.Select(type="key"):
        with pytest.raises(fm.LevelError, match="matches no object"):
            level.zones(selector)
    for selector in None, 3:
        with pytest.raises(TypeError, match="selector"):
            level.zones(selector)
