"""Whole LDtk projects and Tiled worlds, checked against their levels taken one at a time."""

import json
import pickle
from itertools import product

import numpy as np
import pytest

import fastmove as fm
from fastmove.levels import project_data
from fastmove.levels.building import trapezoids
from fastmove.levels.ldtk import reader
from fastmove.levels.tiled import documents, world_patterns
from tests.levels import test_ldtk as ldtk
from tests.levels import test_tiled as tiled

RAMP = [{"x": 0, "y": 16}, {"x": 16, "y": 0}, {"x": 16, "y": 16}]
OUTLINES = [{"polygon": RAMP}, {"y": 8, "width": 16, "height": 8}, {"width": 16, "height": 16}]


def room(rows, *more, name="walls", **fields):
    size = {"width": len(rows[0]), "height": len(rows)}
    walls = tiled.tiles([id for row in rows for id in row], name=name, **size)
    return tiled.json_map(walls, *more, **size | fields)


def shaped_tiles(*outlines):
    shapes = [tiled.things({"id": 1, "x": 0, "y": 0} | each) for each in outlines]
    return [tiled.SHEET | {"tiles": [{"id": i, "objectgroup": s} for i, s in enumerate(shapes)]}]


@pytest.fixture
def load(tmp_path):
    """Writes some files, and loads the first."""

    def load(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            text = content if isinstance(content, str) else json.dumps(content)
            (tmp_path / name).write_text(text, "utf-8")
        return fm.load_project(tmp_path / next(iter(files)))

    return load


@pytest.fixture
def world_of(load):
    """Loads a world of maps, each given as (x, y, map)."""

    def world_of(**maps):
        listed = [{"fileName": f"{key}.tmj", "x": x, "y": y} for key, (x, y, _) in maps.items()]
        files = {f"{key}.tmj": each[2] for key, each in maps.items()}
        return load({"game.world": {"type": "world", "maps": listed}} | files)

    return world_of


def ldtk_level(name, cells, x=0, y=0, *entities, **fields):
    walls = ldtk.layer("Walls", "IntGrid", layerDefUid=1, intGridCsv=cells)
    walls |= {"__cWid": len(cells), "__cHei": 1}
    actors = ldtk.layer("Actors", "Entities", entityInstances=list(entities))
    place = {"worldX": x, "worldY": y, "pxWid": 16 * len(cells), "pxHei": 16}
    return ldtk.level(name, actors, walls) | place | {"iid": name.lower() + "-iid"} | fields


def ldtk_project(*levels, **fields):
    layers = [{"uid": 1, "intGridValues": [{"value": 1, "identifier": "wall"}]}]
    project = {"defs": {"layers": layers}, "levels": list(levels), "worldLayout": "Free"}
    return {"game.ldtk": project | {"defaultGridSize": 16} | fields}


def door(iid, level, target):
    box = {"px": [4, 0], "__pivot": [0, 0], "width": 8, "height": 16}
    to = {"entityIid": target, "levelIid": level, "layerIid": "any", "worldIid": "any"}
    return {"__identifier": "Door", "iid": iid, "fieldInstances": ldtk.fields(to=to)} | box


def test_two_rooms(world_of):
    project = world_of(room_a=(0, 0, room([[1, 0]])), room_b=(32, 0, room([[0, 1]])))
    assert (list(project), len(project)) == (["room_a", "room_b"], 2)
    assert ("room_b" in project, "room_c" in project, [] in project) == (True, False, False)
    assert [*map(project.rect_of, project)] == [(0, 0, 32, 16), (32, 0, 32, 16)]
    assert project["room_b"].rect == (0, 0, 32, 16)
    assert project["room_b"].properties["world_position"] == (32, 0)
    assert project.grid().to_array().tolist() == [[False, True, True, False]]
    assert [layer.to_array().tolist() for layer in project.world().layers] == [[[1, 0, 0, 1]]]
    points = (0, 0), (32, 15.9), (64, 0), (0, 16)
    assert [*map(project.level_at, points)] == ["room_a", "room_b", None, None]
    with pytest.raises(KeyError, match="game.world has no level 'attic', only .'room_a'"):
        project["attic"]


@pytest.mark.parametrize(
    ("layout", "east"),
    [
        ("Free", (32, 0)),
        ("GridVania", (32, 0)),
        ("LinearHorizontal", (32, 0)),
        ("LinearVertical", (0, 16)),
        (None, (32, 0)),
    ],
)
def test_ldtk_layouts(load, tmp_path, layout, east):
    levels = [ldtk_level("West", [1, 0]), ldtk_level("East", [0, 1], 32)]
    if layout not in ("Free", "GridVania"):
        levels = [each | dict.fromkeys(("worldX", "worldY"), layout and -1) for each in levels]
    project = load(ldtk_project(*levels, worldLayout=layout))
    assert (list(project), project.rect_of("East")) == (["West", "East"], (*east, 32, 16))
    assert [*map(project.neighbours, project)] == [["East"], ["West"]]
    assert project["east-iid"] is project["East"]
    assert fm.load_level(tmp_path / "game.ldtk", name="east-iid").name == "East"
    assert fm.load_level(tmp_path / "game.ldtk").grid().to_array().tolist() == [[False, True]]


def test_the_file_is_parsed_once(load, monkeypatch):
    paths, read_json = [], reader.read_json
    monkeypatch.setattr(reader, "read_json", lambda path: paths.append(path) or read_json(path))
    east = ldtk_level("East", [0, 1], 32)
    stub = east | {"layerInstances": None, "externalRelPath": "game/East.ldtkl"}
    project = load(ldtk_project(ldtk_level("West", [1, 0]), stub) | {"game/East.ldtkl": east})
    assert project.grid().to_array().tolist() == [[False, True, True, False]]
    assert [path.rpartition(".")[2] for path in paths] == ["ldtk", "ldtkl"]


def test_depths_and_doors(load):
    project = load(
        ldtk_project(
            ldtk_level("Hall", [1, 0], 32, 0, door("up", "loft-iid", "down")),
            ldtk_level("Corner", [0], 64, 16),
            ldtk_level("Away", [0], 81, 16),
            ldtk_level("Loft", [0, 1], 48, 0, door("down", "hall-iid", "gone"), worldDepth=1),
        )
    )
    assert [*map(project.neighbours, project)] == [["Corner"], ["Hall"], [], []]
    assert [project.level_at((50, 8), depth) for depth in (0, 1, 2)] == ["Hall", "Loft", None]
    [up], [down] = project.find(type="Door"), project.find(type="Door", depth=1)
    assert project.find(depth=None) == [up, down]
    assert project.follow(up.properties["to"]) is down
    assert (down.rect, project["Loft"].find()[0].rect) == ((52, 0, 8, 16), (4, 0, 8, 16))
    assert (project.level_of(down), project.depth_of("Loft")) == ("Loft", 1)
    assert project.level_of(pickle.loads(pickle.dumps(up))) == "Hall"
    assert project.world(solid="Actors").statics[0].source is up
    assert [zone.source for zone in project.zones("Actors", levels=["Loft"])] == [down]
    assert project.grid(depth=1).to_array().tolist() == [[True, False]]
    with pytest.raises(fm.LevelError, match="level 'Hall' has no entity 'gone'"):
        project.follow(down.properties["to"])
    with pytest.raises(TypeError, match="EntityRef field, not None"):
        project.follow(None)
    with pytest.raises(fm.LevelError, match="is not from .*game.ldtk.*project.find"):
        project.level_of(project["Loft"].find()[0])
    with pytest.raises(fm.LevelError, match=r"no level at depth 2, only at \[0, 1\]"):
        project.world(depth=2)


def test_worlds_do_not_mix(load):
    worlds = [
        {"identifier": "A", "levels": [ldtk_level("Start", [1, 0]), ldtk_level("Sea", [0], 32)]},
        {"identifier": "B", "levels": [ldtk_level("Start", [0, 1], iid="other")]},
    ]
    project = load(ldtk_project(worlds=worlds))
    assert list(project) == ["A/Start", "A/Sea", "B/Start"]
    assert ("Sea" in project, "Start" in project) == (True, False)
    assert (project.neighbours("Sea"), project.neighbours("other")) == (["A/Start"], [])
    assert project.level_at((0, 0), in_world="B") == "B/Start"
    assert project.grid().to_array().tolist() == [[False, True, True]]
    assert project.grid(in_world="B").to_array().tolist() == [[True, False]]
    with pytest.raises(fm.LevelError, match=r"no world 'C', only \['A', 'B'\]"):
        project.find(in_world="C")


def test_a_level_may_end_within_a_cell(load):
    project = load(ldtk_project(ldtk_level("Odd", [1] + [0] * 7, pxWid=120, pxHei=12)))
    level = project["Odd"]
    assert (level.size, level.rect, project.rect_of("Odd")) == ((8, 1), *[(0, 0, 120, 12)] * 2)
    for source in level, project:
        body = source.world(bounded=True).add_body((40, 4), 4, collision_mask=2, floating=True)
        body.velocity = 500, 500
        body.move_and_slide(1)
        assert body.rect == (116, 8, 4, 4)
        assert source.world(bounded="left").statics == source.world().statics == []


@pytest.mark.parametrize("seed", range(12))
def test_a_joined_world_blocks_as_its_levels_do(world_of, random, seed):
    """Maps overlap, lie off the grid, flip their tiles, and give one id several shapes."""
    random.seed(seed)
    maps = {}
    for name in "abcde":
        gids = [0, 0, 0, 1, 2, 3, 0x80000001, 0x40000002]
        rows = [random.choices(gids, k=3) for _ in range(2)]
        x, y = (
            48 * random.randint(-2, 1) + random.choice([0, 0, 0, 16, 5]),
            32 * random.randint(-1, 1),
        )
        post = tiled.things({"id": 1, "x": 3, "y": 3, "polygon": RAMP})
        maps[name] = x, y, room(rows, post, tilesets=shaped_tiles(*random.sample(OUTLINES, 3)))
    project, solid = world_of(**maps), ["walls", fm.Select(layer="Things")][: 1 + seed % 2]
    whole = project.world(solid=solid)
    if seed % 3:  # stream every level out and in again, after a save
        whole = pickle.loads(pickle.dumps(whole))
        for layer in whole.layers:
            layer.set_tiles((0, 0), 0 * layer.to_array())
        for name in random.sample([*project], len(project)):
            project.paste(whole, name)
    alone = [(project[name].world(solid=solid), np.array(maps[name][:2])) for name in project]
    for _ in range(60):
        start, end = np.array([[random.uniform(-110, 110), random.uniform(-40, 70)] for _ in "ab"])
        hits = [(world.raycast(start - at, end - at), at) for world, at in alone]
        distances = [np.hypot(*(hit.point + at - start)) for hit, at in hits if hit]
        hit = whole.raycast(start, end)
        found = np.hypot(*(hit.point - start)) if hit else None
        assert found == pytest.approx(min(distances, default=None), abs=1e-4)


@pytest.mark.parametrize("seed", range(12))
def test_ground_outside_every_level_is_closed(world_of, random, seed):
    random.seed(seed)
    places = [(8 * random.randint(-6, 6), 8 * random.randint(-4, 4)) for _ in range(6)]
    project = world_of(**{f"m{i}": (*at, room([[0] * 3] * 2)) for i, at in enumerate(places)})
    grid = project.grid(solid=[])
    for cell in product(range(grid.width), range(grid.height)):
        quarters = np.add(grid.center_of(cell), [*product((-4, 4), repeat=2)])
        assert grid.is_walkable(cell) == all(map(project.level_at, quarters))


def test_an_id_with_other_shapes_keeps_its_low_bits(world_of):
    ramp, slab = (room([[1, 2]], tilesets=shaped_tiles(each)) for each in OUTLINES[:2])
    [layer] = world_of(a=(0, 0, ramp), b=(32, 0, slab), c=(64, 0, ramp)).world().layers
    assert layer.to_array().tolist() == [[1, 2, 1 + 2**32, 2, 1, 2]]


def test_an_empty_layer_joins_its_namesakes(world_of):
    project = world_of(a=(0, 0, room([[0]])), b=(16, 0, room([[1]])))
    [layer] = project.world(collision_layers={"walls": 2}).layers
    assert (layer.collision_layer, layer.rect) == (2, (0, 0, 32, 16))


def test_a_level_without_tiles_is_still_ground(world_of):
    project = world_of(a=(0, 0, room([[1], [0]])), b=(16, 0, tiled.json_map()))
    assert project.world().rect == (0, 0, 64, 32)
    assert project.grid().to_array().sum() == 7


def test_far_flung_levels(world_of):
    near = {f"m{i}": (16 * i, 0, room([[1]])) for i in range(4)}
    project = world_of(**near, moon=(160_000, 150_000, room([[1]])))
    world = project.world()
    assert [(layer.width, layer.height) for layer in world.layers] == [(4, 1), (1, 1)]
    assert world.raycast((160_008, 0), (160_008, 160_000)).point == (160_008, 150_000)
    with pytest.raises(fm.LevelError, match="from 'm0' to 'moon' would be 10,001x9,376 cells"):
        project.grid()
    assert project.grid(levels=near).width == 4


def test_a_selector_need_match_in_only_one_level(world_of):
    pool = tiled.things({"id": 1, "type": "water", "x": 0, "y": 0, "width": 4, "height": 4})
    project = world_of(a=(0, 0, room([[1]], tiled.things())), b=(16, 0, room([[1]], pool)))
    assert [zone.source.rect for zone in project.zones(fm.Select(type="water"))] == [(16, 0, 4, 4)]
    with pytest.raises(fm.LevelError, match="matches nothing in .*game.world"):
        project.world(solid=fm.Select(layer="Things", type="watter"))


def test_an_optional_select(world_of):
    level = world_of(a=(0, 0, room([[1]])))["a"]
    water = fm.Select(type="water", optional=True)
    assert repr(water) == "Select(type='water', optional=True)"
    assert level.zones(water) == []
    options = {"one_way": water, "shapes": {water: None}, "collision_layers": {water: 2}}
    assert level.world(**options).raycast((8, -8), (8, 8)).point == (8, 0)
    with pytest.raises(TypeError, match="optional must be True or False"):
        fm.Select(optional="yes")


def test_default_walls_must_be_plain_in_every_level(world_of):
    with pytest.raises(fm.LevelError, match=r"(?s)level 'b' does not say.*project.grid\(solid="):
        world_of(a=(0, 0, room([[1]])), b=(16, 0, room([[1, 0]], name="Rock"))).grid()
    with pytest.raises(fm.LevelError, match="mark their walls differently: 'a' as .* 'b' as"):
        world_of(a=(0, 0, room([[1]])), b=(16, 0, room([[1]], name="solid"))).world()


def test_isometric_maps_are_listed_but_not_joined(world_of):
    project = world_of(a=(10, 20, room([[1, 0, 0]], orientation="isometric", tilewidth=32)))
    assert project.rect_of("a") == (10, 20, 64, 32)
    with pytest.raises(fm.LevelError, match="level 'a' is isometric"):
        project.world()


def test_an_infinite_map_is_placed_by_its_zero(world_of):
    project = world_of(a=(160, 0, tiled.json_map(tiled.chunked((-2, -1)), infinite=True)))
    assert project.rect_of("a") == project.world(solid="Ground").rect == (128, -16, 32, 16)


def test_maps_with_one_stem(load):
    files = {name: room([[1]]) for name in ("a/room.tmj", "b/room.tmj", "b/hall.tmj")}
    project = load({"game.world": {"maps": [{"fileName": name} for name in files]}} | files)
    assert [project[name].name for name in project] == ["a/room.tmj", "b/room.tmj", "hall"]


@pytest.mark.parametrize(
    "regexp",
    [r"ow_(-?\d+)_0*(\d+)\.tmj", r"(?i)^OW_(?<x>[-0-9]{1,3})_(?<y>\d+)", r".*(?:w|z)_(.+)_(\d+).*"],
)
def test_patterns(load, regexp):
    pattern = {"regexp": regexp, "multiplierX": 32, "multiplierY": -16, "offsetX": 5}
    world = {"maps": [{"fileName": "ow_9_9.tmj", "x": 1}], "patterns": [pattern]}
    maps = {f"{name}.tmj": room([[1, 0]]) for name in ("ow_2_01", "ow_-1_0", "ow_9_9", "title")}
    project = load({"game.world": world, "ow_3_3.tmj.bak": "", "._ow_3_3.tmj": ""} | maps)
    places = [(name, project.rect_of(name)[:2]) for name in project]
    assert places == [("ow_9_9", (1, 0)), ("ow_-1_0", (-27, 0)), ("ow_2_01", (69, -16))]


def by_pattern(regexp, **fields):
    return {"patterns": [{"regexp": regexp} | fields]}


@pytest.mark.parametrize(
    ("world", "message"),
    [
        ("", "cannot be read as JSON"),
        ([], "must be an object"),
        ({}, "it lists no maps"),
        ({"maps": [{}]}, r"maps\[0\]: fileName is missing"),
        ({"maps": [{"fileName": "gone.tmx"}]}, "gone.tmx cannot be read"),
        ({"maps": [{"fileName": "game.world"}]}, "not a Tiled map"),
        ({"maps": [{"fileName": "m_1_2.tmj", "x": 2**24}]}, "'m_1_2': it reaches past the limit"),
        (by_pattern(r"z(\d)(\d)"), "no map in its folder matches"),
        (by_pattern(r"(\d)"), "must capture 2 groups, x and y, not 1"),
        (by_pattern(r"(\d)_(\d"), "is not valid"),
        (by_pattern(r"(m)_(\d)"), "m_1_2.tmj: x must be a whole number"),
        (by_pattern(r"(\d)_(\d)", multiplierY=0), "multiplierY must not be 0"),
        (by_pattern(r"(a+)+(b)"), "repeated groups"),
        (by_pattern(r"(a|a){30}(b)"), "repeated groups"),
        (by_pattern(r"(?x)(a+) +(b)"), "are not read"),
        (by_pattern("a*" * 12 + "(b)(c)"), "could take too long"),
        (by_pattern("a?" * 40 + "(b)(c)"), "could take too long"),
        (by_pattern("(?:a|a)" * 40 + "(b)(c)"), "could take too long"),
        (by_pattern("a" * 501), "the limit is 500"),
    ],
)
def test_a_bad_world(load, world, message):
    with pytest.raises(fm.LevelError, match=f"game.world.*{message}"):
        load({"game.world": world, "m_1_2.tmj": room([[1]]), "a" * 60 + ".tmj": ""})


def test_patterns_share_a_limit_on_time(load, monkeypatch):
    monkeypatch.setattr(world_patterns, "_MAX_SECONDS", -1)
    with pytest.raises(fm.LevelError, match="the patterns take over"):
        load({"game.world": by_pattern(r"(\d)_(\d)"), "m_1_2.tmj": room([[1]])})


def test_other_bad_projects(load):
    with pytest.raises(fm.LevelError, match="game.world is a Tiled world.* load_project"):
        fm.load_level("game.world")
    with pytest.raises(fm.LevelError, match="room.tmj is neither .* use load_level"):
        load({"room.tmj": room([[1]])})
    with pytest.raises(fm.LevelError, match="game.ldtk has two levels named 'Hall'"):
        load(ldtk_project(*[ldtk_level("Hall", [1])] * 2))
    with pytest.raises(fm.LevelError, match="game.ldtk: level 'Pit': .*intGridCsv"):
        load(ldtk_project(ldtk_level("Hall", [1]), ldtk_level("Pit", [-1])))


def test_limits_apply_to_the_whole(load, world_of, monkeypatch):
    def fails(module, limit, value, message, make):
        with monkeypatch.context() as patch:
            patch.setattr(module, limit, value)
            make(1)
            with pytest.raises(fm.LevelError, match=message):
                make(9)

    def rooms(count):
        ball = tiled.things({"id": 1, "x": 0, "y": 0, "width": 9, "height": 9, "ellipse": True})
        return world_of(**{f"m{i}": (32 * i, 0, room([[1, 0]], ball)) for i in range(count)})

    def separate_files(count):
        stub = {"layerInstances": None, "externalRelPath": "one.ldtkl"}
        stubs = [ldtk_level(f"L{i}", [1]) | stub for i in range(count)]
        return load(ldtk_project(*stubs) | {"one.ldtkl": ldtk_level("L", [1], pad=" " * 2000)})

    fails(project_data, "MAX_CELLS", 5, "'m2': it brings the project to 6 cells", rooms)
    fails(documents, "MAX_LEVEL_BYTES", 1500, "bytes of files", rooms)
    fails(reader, "MAX_LEVEL_BYTES", 8000, "bytes of files", separate_files)
    fails(trapezoids, "MAX_PIECES", 20, "pieces", lambda n: rooms(n).world(solid="Things"))


def test_public_projects(public_data):
    for path in public_data.glob("levels/ldtk/app/**/*.ldtk"):
        project = fm.load_project(path)
        records = json.loads(path.read_bytes())
        for record in records["levels"] if "Linear" not in records["worldLayout"] else ():
            listed = [each for each in record["__neighbours"] if each["dir"] not in "<>"]
            names = {project[each["levelIid"]].name for each in listed}
            assert set(project.neighbours(record["iid"])) == names
        for thing in project.find(depth=None):
            for value in thing.properties.values():
                if isinstance(value, dict) and "entityIid" in value:
                    assert project.follow(value).id == value["entityIid"]


def test_a_pasted_level_has_its_own_shapes(world_of):
    half, whole = (room([[1]], tilesets=shaped_tiles(each)) for each in OUTLINES[1:])
    project = world_of(a=(0, 0, whole), b=(16, 0, half))
    world = project.world()
    world.layer("walls").set_tile((1, 0), 0)
    grid, saved = world.grid(), fm.snapshot(world)
    project.paste(world, "b")
    hit = world.raycast((24, -8), (24, 16))
    assert (hit.point, hit.tile % 2**32, grid.is_walkable((1, 0))) == ((24, 8), 1, False)
    saved.restore()
    assert world.raycast((24, -8), (24, 16)) is None
    for other in project.world(levels=["a"]), project["b"].world():
        with pytest.raises(fm.LevelError, match="level 'b': this world has no place for"):
            project.paste(other, "b")


def test_a_map_listed_at_two_places_is_refused(load):
    def listed(x):
        maps = [{"fileName": "a.tmj"}, {"fileName": "./a.tmj", "x": x}]
        return load({"game.world": {"maps": maps}, "a.tmj": room([[1]])})

    assert list(listed(0)) == ["a"]
    with pytest.raises(fm.LevelError, match=r"maps\[1\]: './a.tmj' is listed twice"):
        listed(16)


def test_layers_that_stay_apart_have_distinct_names(world_of):
    world = world_of(a=(0, 0, room([[1]])), b=(16, 5, room([[1]]))).world()
    assert [world.layer(name).origin for name in ("walls", "walls (2)")] == [(0, 0), (16, 5)]


def test_a_layer_in_another_letter_case_is_refused(world_of):
    project = world_of(a=(0, 0, room([[1]], name="Walls")), b=(16, 0, room([[1]])))
    both = ["Walls", "walls"]
    for call in (
        lambda: project.world(solid="Walls"),
        lambda: project.grid(solid=fm.Select(layer="Walls", ids=1)),
        lambda: project.world(solid=both, collision_layers={"Walls": 2}),
        lambda: project.find(layer="Walls"),
    ):
        with pytest.raises(fm.LevelError, match="'b' has a layer 'walls', .* from 'Walls' only"):
            call()
    assert not project.grid(solid=both).to_array().any()


def test_a_mistaken_selector_gets_one_list_and_a_hint(load):
    levels = [ldtk_level(f"L{i}", [1], 16 * i, 0, door(f"d{i}", "", "")) for i in range(3)]
    project = load(ldtk_project(*levels))
    with pytest.raises(fm.LevelError) as caught:
        project.world(solid="typo")
    assert str(caught.value).splitlines()[1:] == [
        "  layer 'Walls', 3 cells: id 1 'wall' x3",
        "  layer 'Actors', 3 objects: 'Door' x3",
    ]
    with pytest.raises(fm.LevelError, match=r"pass fm.Select\(type='Door'\)$"):
        project.zones("Door")


def test_suggested_walls_come_from_every_level(world_of):
    names = "Ground", "Platforms", "Xyz", "Ground"
    rooms = {f"m{i}": (32 * i, 0, room([[1, 0]], name=name)) for i, name in enumerate(names)}
    with pytest.raises(fm.LevelError, match=r"solid=\['Ground', 'Platforms'\]\)$"):
        world_of(**rooms).world()


def test_draw_says_what_to_pass(world_of):
    project = world_of(a=(0, 0, room([[0], [1]])))
    for thing in project, project["a"]:
        with pytest.raises(TypeError, match=r"pass its world\(\) or grid\(\)"):
            fm.draw(thing)
    with pytest.raises(TypeError, match=r"draw\(jump_map.world, jump_map\)"):
        fm.draw(fm.JumpMap(project.world(), (8, 8)))
