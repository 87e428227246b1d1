"""From a level to a world or a grid."""

import io
import json
import pickle
import shlex
from pathlib import Path

import numpy as np
import pytest

import fastmove as fm
from fastmove.cli import main
from tests.characters.test_platformer import play

FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29


def polygon(*points, kind="polygon", **fields):
    return {"id": 1, "x": 0, "y": 0, kind: [{"x": x, "y": y} for x, y in points], **fields}


def shaped(*objects):
    return {"objectgroup": {"type": "objectgroup", "objects": list(objects)}}


def flag(name):
    return {"properties": [{"name": name, "type": "bool", "value": True}]}


RAMP = shaped(polygon((0, 16), (16, 0), (16, 16)))


@pytest.fixture
def level(tmp_path, monkeypatch):
    """A Tiled map of 4x1 tiles of 16, from layers by name: lists of gids or of objects."""
    monkeypatch.chdir(tmp_path)

    def level(tiles=(), **layers):
        def layer(name, content):
            if isinstance(content[0], dict):
                return {"name": name, "type": "objectgroup", "objects": content}
            return {"name": name, "type": "tilelayer", "width": 4, "height": 1, "data": content}

        size = {"tilewidth": 16, "tileheight": 16}
        infos = [{"id": gid - 1, **info} for gid, info in dict(tiles).items()]
        document = {"type": "map", "orientation": "orthogonal", "width": 4, "height": 1, **size}
        document["tilesets"] = [
            {"firstgid": 1, "name": "t", "image": "t.png", **size, "tiles": infos}
        ]
        document["layers"] = [layer(*each) for each in layers.items()]
        Path("level.tmj").write_text(json.dumps(document))
        return fm.load_level("level.tmj")

    return level


def floor_at(world, x):
    hit = world.raycast((x, -99), (x, 99))
    return hit and hit.point[1]


def walls(grid):
    return np.flatnonzero(~grid.to_array()).tolist()


@pytest.mark.parametrize("name", ["Collision", "collisions", "WALLS", "solid"])
def test_a_layer_named_for_walls_is_taken(level, name):
    assert walls(level(Ground=[1, 1, 1, 1], **{name: [0, 2, 2, 0]}).grid()) == [1, 2]


@pytest.mark.parametrize("name", ["collides", "solid"])
def test_a_tile_property_is_taken(level, name):
    assert walls(level({2: flag(name)}, Ground=[1, 2, 1, 2]).grid()) == [1, 3]


@pytest.mark.parametrize(
    "contents",
    [
        {"decorative_nonblocking": [0, 1, 0, 0], "Stuff": [1, 0, 0, 0]},
        {"Wallside": [1, 1, 0, 0]},
        {"Collision": [1, 2, 0, 0]},
        {"Walls": [1, 0, 0, 0], "Solid": [0, 1, 0, 0]},
        {"Walls": [1, 0, 0, 0], "Ground": [2, 2, 0, 0], "tiles": {2: flag("collides")}},
    ],
)
def test_anything_less_plain_is_a_question_with_an_answer_to_paste(level, contents):
    level = level(**contents)
    with pytest.raises(fm.LevelError, match=next(iter(contents))) as question:
        level.world()
    call = str(question.value).rpartition(" with ")[2]
    assert floor_at(eval(call, {"level": level, "fm": fm}), 8) == 0


def test_selectors(level):
    level = level({2: {"type": "ledge"}, 3: flag("climb")}, Ground=[1, 2, 3, 4], Coins=[0, 0, 0, 9])
    world = level.world(
        solid=fm.Select(layer="Ground", exclude_ids=[4]),
        one_way=fm.Select(type="ledge"),
        ladders=[fm.Select(property="climb")],
    )
    bodies = world.add_bodies([(x, 8) for x in (8, 24, 40, 56)], 4)
    assert (bodies.embedded.tolist(), bodies.on_ladder.tolist()) == ([1, 0, 0, 0], [0, 0, 1, 0])
    assert [floor_at(world, x) for x in (24, 56)] == [0, None]
    assert world.tiles_in((50, 0, 1, 1), layer="Coins")[0].tile == 9
    world.layer("Ground").set_tile((3, 0), 77)
    assert floor_at(world, 56) == 0
    for selector in "ground", fm.Select(layer="Coins", ids=range(9)):
        with pytest.raises(fm.LevelError, match="matches nothing"):
            level.world(solid=selector)


@pytest.mark.parametrize("options", [{}, {"shapes": {7: fm.Slope(0, 1)}}])
def test_a_flipped_ramp_keeps_its_id_and_is_mirrored(level, options):
    gids = [7, 7 | FLIP_X, 7 | FLIP_Y, 7 | FLIP_DIAGONAL | FLIP_X]
    level = level({} if options else {7: RAMP}, Walls=gids)
    world = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(level)).world(**options)))
    assert level.layers["Walls"].ids.tolist() == world.layers[0].to_array().tolist() == [[7] * 4]
    assert [floor_at(world, x) for x in (4, 20, 36, 52)] == [12, 4, 0, 4]
    assert world.raycast((36, 99), (36, 0)).point == (36, 4)


@pytest.mark.parametrize(
    ("shape", "floor"),
    [
        ({"id": 1, "x": 0, "y": 0, "width": 16, "height": 16, "ellipse": True}, 0),
        ({"id": 1, "x": 0, "y": -8, "width": 16, "height": 16}, -8),
        (polygon((8, 0), (16, 8), (8, 16), (0, 8)), 0),
        (polygon((0, 16), (16, 0), kind="polyline"), 8),
    ],
)
def test_any_tile_shape_blocks_and_can_be_replaced(level, shape, floor):
    level = level({5: shaped(shape)}, Walls=[5, 0, 0, 0])
    assert floor_at(level.world(), 8) == pytest.approx(floor)
    assert floor_at(level.world(shapes={5: fm.Block(0, 0.5, 1, 0.5)}), 8) == 8
    assert floor_at(level.world(shapes={5: None}), 8) is None
    assert walls(level.grid()) == [0]


def test_a_given_shape_keeps_its_role_and_an_id_beats_a_range(level):
    shapes = {range(1, 4): None, 2: fm.Block(0, 0.5, 1, 0.5)}
    world = level(Walls=[1, 2, 3, 4]).world(one_way=fm.Select(ids=2), shapes=shapes)
    assert [floor_at(world, x) for x in (8, 24, 40, 56)] == [None, 8, None, 0]
    assert walls(world.grid()) == [3]


def test_a_tile_shape_drawn_by_hand_in_several_parts(level):
    step = polygon((-0.2, 8), (8, 8), (8, 0.3), (16.4, 0.3), (16.4, 16), (-0.2, 16))
    world = level({1: shaped(step)}, Walls=[1, 0, 0, 0]).world()
    assert [floor_at(world, x) for x in (0.1, 7, 9, 15.9)] == [8, 8, 0, 0]


@pytest.mark.parametrize("seed", range(20))
def test_a_polygon_object_is_solid_exactly_inside(level, random, seed):
    xs = sorted(random.sample(range(60), 6))
    points = [(x, random.randint(-30, -1)) for x in xs]
    points += [
        (x, random.randint(0, 30)) for x in (xs[-1], random.randint(xs[0] + 1, xs[-1] - 1), xs[0])
    ]
    world, zone = level(Collision=[polygon(*points)]).world(), fm.Zone("", polygon=points)
    probes = [(random.uniform(-5, 65), random.uniform(-35, 35)) for _ in range(300)]
    assert world.add_bodies(probes, 1e-4).embedded.tolist() == list(map(zone.contains, probes))


def test_objects_become_statics(level):
    things = [
        {"id": 1, "x": 0, "y": 5, "width": 10, "height": 3},
        polygon((12, 9), (20, 9), (30, 4), kind="polyline", id=2, type="platform"),
        {"id": 3, "x": 32, "y": 16, "width": 32, "height": 16, "gid": 7 | FLIP_X},
        {"id": 4, "x": 70, "y": 0, "point": True, "name": "start"},
    ]
    level = level({7: RAMP}, Things=things)
    choice = {"solid": "Things", "one_way": fm.Select(type="platform")}
    world = level.world(**choice, bounded=True)
    assert [world.raycast((x, 1), (x, 99)).point[1] for x in (5, 15, 25, 40)] == [5, 9, 6.5, 4]
    assert [thing.rect for thing in level.find(layer="Things", name="start")] == [(70, 0, 0, 0)]
    assert fm.draw(world).getpixel((10, 13)) == fm.draw(fm.Grid([[False]])).getpixel((0, 0))


def test_the_command_line_takes_levels_tables_and_text(level, capsys):
    level(Ground=[1, 1, 2, 1])
    Path("table.csv").write_text("1;1;2;1\n")
    Path("art.txt").write_text("..#.\n")
    for options in "level.tmj --solid Ground:2", "table.csv --solid 2-5", "art.txt":
        assert main(f"path {options} --from 0,0 --to 1,0".split()) == 0
        assert main(f"path {options} --from 0,0 --to 3,0".split()) == 1
    for file in "level.tmj", "table.csv":
        assert main(f"path {file} --from 0,0 --to 1,0".split()) == 2
        assert "--solid" in capsys.readouterr().err
    assert main(["info", "level.tmj"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "Size: 4x1 tiles of 16x16",
        "Layer 'Ground': 4 tiles: id 1 x3, id 2 x1",
        "Walls: not plain. No layer looks like walls. Use --solid LAYER:IDS, "
        "or go without with --solid ''",
    ]


@pytest.mark.parametrize(
    ("layers", "options", "code"),
    [
        (
            {"Stone walls": [0, 0, 1, 0], "Rocks": [0, 0, 0, 3]},
            "--solid 'Stone walls' --solid Rocks",
            1,
        ),
        ({"Ground": [1, 1, 2, 1]}, "--solid Ground:2", 1),
        ({"Ground": [1, 1, 1, 1]}, "--solid ''", 0),
        ({"for example with level.world": [1, 1, 1, 1]}, "--solid ''", 0),
    ],
)
def test_the_command_line_suggests_its_own_options(level, capsys, layers, options, code):
    level({2: {"type": "Wall"}}, **layers)
    command = ["path", "level.tmj", "--from", "0,0", "--to", "3,0"]
    assert main(command) == 2
    message = capsys.readouterr().err
    assert message.endswith(f" with {options}\n")
    assert all(f"layer {name!r}" in message for name in layers)
    assert main(command + shlex.split(options)) == code


def test_the_command_line_escapes_a_name_that_its_output_cannot_encode(level, monkeypatch):
    level(**{"Caf\xe9": [1, 0, 0, 0]})
    monkeypatch.setattr("sys.stdout", output := io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert main(["info", "level.tmj"]) == 0
    output.seek(0)
    assert r"Layer 'Caf\xe9'" in output.read()


def test_an_id_that_no_tileset_has_keeps_its_shape_for_the_game_to_place():
    level = fm.load_level(Path(__file__).parents[2] / "docs/examples/cave.tmx")
    world = level.world(solid="Ground", shapes={9999: fm.Block(0, 0.5, 1, 0.5)})
    (ground,) = (layer for layer in world.layers if layer.name == "Ground")
    ground.set_tile((4, 1), 9999)
    assert world.raycast((66, 17), (66, 112)).point == (66, 24)


def public_level(public_data, name):
    return fm.load_level(next((public_data / "levels").rglob(name)))


def test_a_hero_runs_arcades_ramps_and_climbs_its_ladder(public_data):
    level = public_level(public_data, "map_with_ladders.json")
    world = level.world(solid=fm.Select(layer="Platforms", exclude_ids=[209]), ladders="Ladders")
    tuning = fm.PlatformerTuning().scaled(4)
    y, x = np.argwhere(level.layers["Platforms"].ids == 16)[-1] * 128
    hero = fm.Platformer(world.add_body((x - 60, y + 128), (60, 100), anchor="feet"), tuning)
    trace = play(hero, 0.7, move=1)
    assert trace[-1][0] <= y
    assert {state for _, state in trace} == {"walk"}

    ladder = np.argwhere(level.layers["Ladders"].ids) * 128
    hero.body.teleport((ladder[-1, 1] + 64, ladder[-1, 0] + 128), anchor="feet")
    hero.body.velocity = 0, 0
    assert play(hero, 3, climb=-1)[-1] == (ladder[0, 0], "idle")


def test_melonjs_rects_lines_and_slopes_hold_a_hero(public_data):
    level = public_level(public_data, "map1.tmx")
    with pytest.raises(fm.LevelError, match="'platform'"):
        level.world()
    world = level.world(solid="Collision", one_way=fm.Select(type="platform"))
    hero = fm.Platformer(world.add_body((1200, 980), (30, 60), anchor="feet"))
    assert {state for _, state in play(hero, 6, move=1)} == {"walk", "idle"}
    assert hero.body.feet == (1875, 910)
    hero.body.teleport((1790, 850))
    play(hero, 1)
    assert play(hero, 2, jump_held=True)[-1][0] == 770


def test_an_intgrid_of_several_values_is_not_guessed(public_data):
    level = public_level(public_data, "Typical_2D_platformer_example.ldtk")
    with pytest.raises(fm.LevelError, match="id 2 'ladder'"):
        level.world()
    world = level.world(solid=fm.Select(name="dirt"), ladders=fm.Select(name="ladder"))
    assert (world.grid().to_array() == (level.layers["Collisions"].ids != 1)).all()


def test_every_public_layer_builds_or_says_why_not(public_data):
    built = 0
    for file in (public_data / "levels").rglob("*.tmx"):
        try:
            level = fm.load_level(file)
            built += len(level.world(solid=fm.Select()).layers) > 0
        except fm.LevelError:
            continue
    assert built > 30


def test_a_path_of_cells_is_not_taken_for_points(tmp_path):
    file = tmp_path / "empty.tmx"
    sizes = 'width="4" height="4" tilewidth="8" tileheight="4"'
    file.write_text(f'<map orientation="isometric" {sizes}/>')
    level = fm.load_level(file)
    with pytest.raises(TypeError, match="center_of"):
        level.to_screen(level.grid(solid=[]).find_path((0, 0), (3, 0)))
