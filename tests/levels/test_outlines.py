"""Any outline becomes shapes within half a pixel, and a wall is where the editor draws it."""

import json
import math
import pickle
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import fastmove as fm
from fastmove.cli import main
from tests.characters.test_platformer import play
from tests.levels.test_level import FLIP_DIAGONAL, FLIP_X, floor_at, polygon, shaped

SIDE = 64  # of the tile, or the part of a map, that holds a random outline


@pytest.fixture
def load(tmp_path):
    """A Tiled map whose layer "Walls" has rows of gids, or objects."""

    def load(walls, tileset=(), tile=None, cell=16, size=(4, 4), **fields):
        layer = {"type": "objectgroup", "objects": walls}
        if walls and isinstance(walls[0], list):
            size = len(walls[0]), len(walls)
            layer = {"type": "tilelayer", "width": size[0], "height": size[1]}
            layer["data"] = np.ravel(walls).tolist()
        sides = {"tilewidth": cell, "tileheight": cell}
        tiles = [{"id": 0, **tile}] if tile else []
        document = {"type": "map", "orientation": "orthogonal", **sides, **fields}
        document |= {"width": size[0], "height": size[1], "layers": [{"name": "Walls", **layer}]}
        sheet = {"firstgid": 1, "name": "t", "image": "t.png", "tilecount": 4, "columns": 2}
        document["tilesets"] = [sheet | sides | {"tiles": tiles} | dict(tileset)]
        (tmp_path / "level.tmj").write_text(json.dumps(document))
        return fm.load_level(tmp_path / "level.tmj")

    return load


def closed(grid):
    return (~grid.to_array()).astype(int).tolist()


def box(x, y, width, height, **fields):
    return {"id": 1, "x": x, "y": y, "width": width, "height": height, **fields}


def random_outline(random, kind):
    """A Tiled object, and its border as a polyline that is exact to a hundredth of a pixel."""
    if kind in ("polygon", "polyline"):
        draw = random.choice([random.uniform, lambda *_: 4 + 8 * random.randint(0, 7)])
        points = [(draw(1, 63), draw(1, 63)) for _ in range(random.randint(3, 9))]
        points = list(dict.fromkeys(points))
        return polygon(*points, kind=kind), points + points[:1] * (kind == "polygon")
    width, height = random.uniform(0.1, 22), random.uniform(0.1, 22)
    degrees = random.choice([0, 90, random.uniform(0, 360), random.uniform(0, 360)])
    radius = {"rect": 0, "capsule": min(width, height) / 2}.get(kind)
    across, down = (width / 2, height / 2) if radius is None else (radius, radius)
    border, turn = [], complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    for angle in np.arange(0.25, 360, 0.5) * math.pi / 180:
        x = (width - across if math.cos(angle) > 0 else across) + across * math.cos(angle)
        y = (height - down if math.sin(angle) > 0 else down) + down * math.sin(angle)
        point = complex(x, y) * turn
        border.append((32 + point.real, 32 + point.imag))
    border = list(dict.fromkeys(border))
    return box(32, 32, width, height, rotation=degrees, **{kind: True}), border + border[:1]


def oracle(border, probes, filled):
    """For each probe, whether it is inside by the even-odd rule, and how far the border is."""
    points = np.array(probes)[:, None]
    first, last = np.array(border[:-1], float), np.array(border[1:], float)
    along = last - first
    share = np.clip(((points - first) * along).sum(2) / (along**2).sum(1), 0, 1)
    distance = np.linalg.norm(points - first - share[..., None] * along, axis=2).min(1)
    x, y = points[..., 0], points[..., 1]
    with np.errstate(all="ignore"):
        left_of = x < first[:, 0] + (y - first[:, 1]) / along[:, 1] * along[:, 0]
    crossings = (((first[:, 1] > y) != (last[:, 1] > y)) & left_of).sum(1)
    return (crossings % 2 == 1) & filled, distance


KINDS = ["polygon", "polyline", "rect", "ellipse", "capsule"]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("on_tile", [False, True])
def test_a_world_is_solid_within_half_a_pixel_of_an_outline(load, random, seed, kind, on_tile):
    thing, border = random_outline(random, kind)
    level = load([[1]], tile=shaped(thing), cell=SIDE) if on_tile else load([thing])
    world = pickle.loads(pickle.dumps(level.world(solid="Walls")))
    on_border = [
        np.add(first, np.subtract(last, first) * random.random())
        for first, last in random.choices(list(pairwise(border)), k=150)
    ]
    probes = [(x + random.uniform(-1, 1), y + random.uniform(-1, 1)) for x, y in on_border]
    probes += [(random.uniform(0, SIDE), random.uniform(0, SIDE)) for _ in range(150)]
    inside, distance = oracle(border, probes, kind != "polyline")
    wrong = world.add_bodies(probes, 1e-3).embedded != inside
    assert (distance[wrong] <= 0.5).all()
    assert world.add_bodies(on_border, 1).embedded.all()


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", KINDS)
def test_a_grid_closes_the_cells_that_an_outline_overlaps(load, random, seed, kind):
    thing, border = random_outline(random, kind)
    grid = load([thing]).grid(solid="Walls", cell_size=3.7)
    cells = [(x, y) for y in range(grid.height) for x in range(grid.width)]
    inside, distance = oracle(border, [grid.center_of(cell) for cell in cells], kind != "polyline")
    walls = ~grid.to_array().ravel()
    assert walls[inside | (distance < 3.7 / 2 - 0.5)].all()
    assert not walls[~inside & (distance > 3.7 / 2 * math.sqrt(2))].any()


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("kind", ["polygon", "polyline", "rect", "ellipse", "tile"])
@pytest.mark.parametrize("move", [1, -1])
def test_a_hero_runs_over_an_outline_without_snagging(load, random, seed, kind, move):
    hills = [(0, 100)]
    while hills[-1][0] < 300:
        run = random.uniform(3, 40)
        hills.append((hills[-1][0] + run, hills[-1][1] + run * random.uniform(-1, 1)))
    if kind == "tile":
        thing = polygon(*hills, kind="polyline")
        level = load([[1]], tile=shaped(thing), cell=400)
    elif kind == "rect":
        level = load([box(0, 100, 450, random.uniform(0.1, 9), rotation=random.uniform(-45, 45))])
    elif kind == "ellipse":
        turn = random.uniform(-15, 15)
        level = load([box(-100, 100, 520, random.uniform(1, 150), rotation=turn, ellipse=True)])
    else:
        under = [(x, y + random.uniform(0, 5)) for x, y in reversed(hills)]
        level = load([polygon(*hills, *under * (kind == "polygon"), kind=kind)])
    world = level.world(solid="Walls")
    body = world.add_body((160 - 120 * move, -300), (12, 16), anchor="feet", step_height=0.01)
    hero = fm.Platformer(body)
    play(hero, 3)
    for _ in range(300):
        hero.update(1 / 60, move=move)
        assert body.on_floor
        assert not body.on_wall
        if (body.feet[0] - 160) * move > 110:
            return
    pytest.fail(f"the hero stopped at {body.feet}")


def test_a_bevelled_tile_is_exact_and_goes_with_its_id(load):
    bevel = polygon((0, 64), (0, 13), (10, 0), (64, 0), (64, 64))
    world = load([[1, 1 | FLIP_X]], tile=shaped(bevel), cell=64).world()
    assert [floor_at(world, x) for x in (5, 30, 123)] == pytest.approx([6.5, 0, 6.5])
    world.layer("Walls").set_tile((0, 0), 0)
    assert [floor_at(world, x) for x in (5, 30)] == [None, None]


def test_a_closed_polyline_fills_a_tile_and_fences_a_room(load):
    ramp = polygon((0, 16), (16, 0), (16, 16), (0, 16), kind="polyline")
    world = load([[1]], tile=shaped(ramp)).world()
    assert floor_at(world, 4) == 12
    assert world.add_body((12, 12), 1).embedded
    world = load([ramp]).world()
    assert floor_at(world, 4) == pytest.approx(12)
    assert not world.add_body((12, 12), 1).embedded


def test_a_large_tile_extends_up_and_right(load):
    large = {"tilewidth": 48, "tileheight": 16}
    level = load([[1, 0, 0, 0]], large)
    assert closed(level.grid()) == [[1, 1, 1, 0]]
    assert [floor_at(level.world(), x) for x in (8, 47, 49)] == [0, 0, None]
    assert closed(level.grid(shapes={1: fm.SOLID})) == [[1, 0, 0, 0]]
    assert closed(load([[1, 1, 0, 0, 0]], large).grid()) == [[1, 1, 1, 1, 0]]
    turned = load([[0, 0], [0, 0], [0, 0], [1 | FLIP_DIAGONAL, 0]], large)
    assert closed(turned.grid()) == [[0, 0], [1, 0], [1, 0], [1, 0]]


def test_a_large_tile_with_shapes_blocks_only_under_them(load):
    trunk = shaped(box(18, 20, 12, 12))
    level = load([[0, 0, 0], [1, 0, 0]], {"tilewidth": 48, "tileheight": 32}, trunk)
    assert closed(level.grid()) == closed(level.world().grid()) == [[0, 0, 0], [0, 1, 0]]


def test_an_offset_tile_and_an_overhanging_shape(load):
    level = load([[1, 0, 0]], {"tileoffset": {"x": 16, "y": 0}})
    assert closed(level.grid()) == closed(level.world().grid()) == [[0, 1, 0]]
    level = load([[1, 0, 0]], tile=shaped(box(-0.8, 4, 17.5, 12)))
    assert closed(level.grid()) == [[1, 1, 0]]
    assert [floor_at(level.world(), x) for x in (-0.7, 16.6, 16.8)] == [4, 4, None]


def test_an_ellipse_closes_only_its_own_cell(load):
    grid = load([box(16, 16, 16, 16, ellipse=True)], size=(3, 3)).grid()
    assert closed(grid) == [[0, 0, 0], [0, 1, 0], [0, 0, 0]]


def test_a_stray_click_is_no_wall(load):
    level = load([box(0, 0, 16, 16), box(40, 8, 0, 0)], size=(3, 1))
    assert closed(level.grid()) == [[1, 0, 0]]
    assert len(level.world().statics) == 1
    assert floor_at(load([[1]], tile=shaped(box(8, 8, 0, 0))).world(), 2) == 0


@pytest.mark.parametrize("walls", [[], [[0, 0]]])
def test_a_layer_may_be_empty(load, walls):
    level = load(walls)
    assert level.grid(solid="Walls").to_array().all()
    assert floor_at(level.world(solid=[], one_way="Walls"), 8) is None


def test_too_many_pieces_are_refused_only_where_they_are_needed(load):
    endless = polygon((0, 0), (1e7, 1e7), kind="polyline")
    level = load([endless])
    with pytest.raises(fm.LevelError, match="'Walls': object 1: .* limit of 500,000 pieces"):
        level.world()
    assert closed(level.grid()) == np.eye(4).tolist()
    assert floor_at(load([[2]], tile=shaped(endless)).world(), 8) == 0


def test_an_isometric_map_is_square_in_its_own_space(load):
    isometric = {"orientation": "isometric", "tilewidth": 32}
    tall = {"tilewidth": 32, "tileheight": 48}
    level = load([[0, 0], [0, 1]], tall, **isometric)
    assert closed(level.grid()) == closed(level.world().grid()) == [[0, 0], [0, 1]]
    assert level.grid().cell_size == (16, 16)
    half = shaped(polygon((16, 32), (24, 36), (8, 44), (0, 40)))
    world = load([[1]], tall, half, **isometric).world()
    assert [floor_at(world, x) for x in (0.1, 7.9, 8.1)] == [0, 0, None]
    mirrored = load([[1 | FLIP_X]], tall, half, **isometric).world()
    assert mirrored.add_bodies([(12, 4), (4, 12)], 1).embedded.tolist() == [True, False]


@pytest.mark.parametrize("side", [6, 8])
@pytest.mark.parametrize("axis", "xy")
@pytest.mark.parametrize("index", ["odd", "even"])
def test_a_hexagonal_map_gives_a_grid_of_hexes(load, tmp_path, capsys, side, axis, index):
    hexes = {"orientation": "hexagonal", "hexsidelength": side}
    hexes |= {"staggeraxis": axis, "staggerindex": index}
    walls = [[0, 0, 0], [0, 1, 0], [0, 0, 0]]
    center = (8 + side / 2 + 8, 24 + 8 * (index == "odd"))[:: 1 if axis == "x" else -1]
    stone = box(center[0] - 3, center[1] - 3, 6, 6, ellipse=True)
    for content in [stone], walls:
        level = load(content, size=(3, 3), **hexes)
        grid = level.grid()
        assert (grid.hex, closed(grid)) == (f"{index}-{'q' if axis == 'x' else 'r'}", walls)
        assert grid.center_of((1, 1)) == pytest.approx(center)
    with pytest.raises(fm.LevelError, match=r"hexagonal.*level\.grid\(\)"):
        level.world()
    file = str(tmp_path / "level.tmj")
    assert main(["path", file, "--from", "0,0", "--to", "2,2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["cost"] == grid.find_path((0, 0), (2, 2)).cost
    assert main(["info", file]) == 0
    assert f"Orientation: hexagonal, {grid.hex}" in capsys.readouterr().out


def test_a_decoration_erases_no_wall():
    level = fm.load_level(Path(__file__).with_name("fixtures") / "stacked.ldtk")
    solid = fm.Select(property="Solid")
    assert closed(level.grid(solid=solid)) == closed(level.world(solid=solid).grid()) == [[1, 1, 0]]


@pytest.mark.parametrize("slope", [3.5, 5, 8, 12, 40])
@pytest.mark.parametrize("move", [1, -1])
def test_a_steep_line_is_a_wall(load, slope, move):
    points = (0, 0), (100 * move, 0), ((100 + 200 / slope) * move, -200)
    world = load([polygon(*points, kind="polyline")]).world()
    hero = fm.Platformer(world.add_body((50 * move, 0), (12, 16), anchor="feet"))
    assert min(play(hero, 2, move=move))[0] > -4
    assert hero.body.on_wall
