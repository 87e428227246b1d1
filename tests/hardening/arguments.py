"""Good values for each parameter of the public calls, and ways to spoil one."""

import json
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
from PIL import Image

import fastmove as fm

SIDE, TILE = 8, 16  # of a map, in cells; and of a cell
SHAPES = [fm.SOLID, fm.ONE_WAY, fm.LADDER, fm.Slope(0, 1), fm.Block(0, 0.5, 1, 0.5)]
RESTORABLE = [
    *("Bodies", "Body", "Buttons", "Crowd", "FixedStep", "FlowField", "Formation", "Grid"),
    *("Platform", "Platformer", "Platformers", "Static", "TileLayer", "TopDown", "Walker", "World"),
    *("Fleet", "JumpMap", "Pilots", "Projectiles", "Sensor"),
]

ODD_NUMBERS = [
    *(math.nan, math.inf, -math.inf, 1.7e308, -1.7e308, 1e30, 2.0**24, -(2.0**24), 1e-30, 5e-324),
    *(0, -0.0, -1, 0.5, 2**31, -(2**31) - 1, 2**63, 2**64, 10**400, -(10**5000), True),
    *(np.float32(1.5), np.float16(2), np.uint8(255), np.int8(-128), np.uint64(2**64 - 1)),
    *(np.int64(1), np.True_, Fraction(1, 3), Decimal("0.5"), Decimal("NaN"), 1j, None, "1"),
]
EXTREMES = [5e-324, 1e-200, 1e-9, 2.0**-10, 1e5, 2.0**24, -(2.0**24), 1e9, 1e12, 1e200]
ODD_VALUES = [
    *("", "no such", b"ab", ..., object(), int, len, (), [], {}, set(), {1: 2}, {1, 2}, {1, "a"}),
    *((1,), (1, 2, 3), [[]], [[1, 2], [3]], [None, None], [(1, 2), None], [[[1, 2]]], range(2)),
    *(slice(None), np.array(1), np.array(0.5), np.array(None), np.zeros(0), np.zeros((0, 2))),
    *(np.zeros((2, 0), bool), np.ones((2, 2)), np.ones((3, 3), int), np.ones((2, 2, 2), bool)),
    *(np.array(["a", "b"]), np.zeros(2, "i4,i4"), np.zeros(2, "m8[s]"), np.full((1, 2), np.nan)),
]
DTYPES = ["?", "i1", "u1", "u8", ">i4", "f2", "f4", ">f8", "g", "c16", "O", "U4"]


def spoiled(random, value):
    """Something else in place of a good value. It is often wrong, and sometimes just unusual."""
    way = random.random()
    if isinstance(value, np.ndarray | tuple | list) and len(value) and way < 0.6:
        is_ragged = len({np.array(each, object).shape for each in value}) > 1
        if way < 0.25 and not is_ragged and (array := np.array(value)).dtype.kind in "biuf":
            return _recast(random, array)
        items = value.tolist() if isinstance(value, np.ndarray) else list(value)
        index = random.randrange(len(items))
        items[index] = spoiled(random, items[index])
        return tuple(items) if isinstance(value, tuple) else items
    if isinstance(value, dict) and value and way < 0.6:
        key = random.choice(list(value))
        if way < 0.3:
            return {**value, key: spoiled(random, value[key])}
        return {**value, random.choice(ODD_NUMBERS[:-4]): value[key]}
    if isinstance(value, int | float) and way < 0.3:
        return random.choice(EXTREMES)
    numeric = way < (0.8 if isinstance(value, int | float) else 0.2)
    return random.choice(ODD_NUMBERS if numeric else ODD_VALUES)


def _recast(random, array):
    with np.errstate(all="ignore"):
        cast = array.astype(random.choice(DTYPES))
    repeated = np.broadcast_to(array[:1], array.shape)  # read-only, with a stride of zero
    return random.choice([cast, cast, array[::-1], array.T, array[None], array[1:], repeated])


def write_files(folder):
    """A small file for each loader."""
    tiles = [int(cell % 5 == 0) for cell in range(SIDE * SIDE)]
    size, tile_size = {"width": SIDE, "height": SIDE}, {"tilewidth": TILE, "tileheight": TILE}
    spawn = {"id": 1, "name": "spawn", "x": 8, "y": 8, "width": 4, "height": 4}
    frames = [{"tileid": 0, "duration": 10}, {"tileid": 3, "duration": 200}]
    art = {"image": "set.png", "columns": 2, "tiles": [{"id": 0, "animation": frames}]}
    level = {
        **size,
        **tile_size,
        "orientation": "orthogonal",
        "tilesets": [{"firstgid": 1, "name": "set", "tilecount": 4, **art, **tile_size}],
        "layers": [
            {"type": "imagelayer", "image": "set.png", "repeatx": True, "tintcolor": "#80ff00"},
            {"type": "tilelayer", "name": "walls", "data": tiles, **size},
            {"type": "objectgroup", "name": "things", "objects": [spawn]},
        ],
    }
    (folder / "level.tmj").write_text(json.dumps(level))
    Image.new("RGB", (2 * TILE, 2 * TILE)).save(folder / "set.png")
    (folder / "east.tmj").write_text(json.dumps(level))
    maps = [{"fileName": "level.tmj"}, {"fileName": "east.tmj", "x": SIDE * TILE}]
    (folder / "game.world").write_text(json.dumps({"maps": maps}))
    (folder / "tiles.csv").write_text("0,1\n1,0\n")
    (folder / "arena.map").write_text("type octile\nheight 2\nwidth 2\nmap\n..\n.@\n")
    Image.fromarray(~np.eye(SIDE, dtype=bool)).save(folder / "mask.png")


def good_values(random, pick, folder):
    """Makers of values, by a parameter's name or, where that is ambiguous, by "owner.name" or
    "owner.member.name". `pick` gives a live object of a class."""

    def among(*options):
        return lambda: random.choice(options)

    def between(low, high):
        return lambda: random.uniform(low, high)

    def pair(make):
        return lambda: (make(), make())

    def several(make, least=1):
        return lambda: [make() for _ in range(random.randint(least, 3))]

    def either(*makers):
        return lambda: random.choice(makers)()

    def table(*options):
        return lambda: np.array(random.choices(options, k=SIDE * SIDE)).reshape(SIDE, SIDE)

    def live(*names):
        return lambda: pick(random.choice(names))

    def rect():
        return (*point(), *size())

    def on_one_grid():
        return [pick("Grid")] * random.randint(1, 3)

    def emptied_world():
        world = fm.load_project(folder / "game.world").world(solid="walls")
        world.layer("walls").set_tiles((0, 0), np.zeros((SIDE, 2 * SIDE), int))
        return world

    def shooters():
        return pick(random.choice(["Bodies", "Crowd", "Formation"])), random.choice([0, 1, [0, 1]])

    target = live("Body", "Bodies", "Crowd", "Formation")
    cell, point = pair(among(*range(SIDE))), pair(between(0, SIDE * TILE))
    size, share, flag = pair(between(2, 14)), between(0, 1), among(False, True)
    cells, points, row = either(cell, several(cell)), several(point), among(0, 1, 2)
    by_names = {
        "a b cell start goal": cell,
        "cells starts goals blocked": cells,
        "Grid.set_step.a": among((3, 3), (4, 4), [(3, 3), (4, 4)]),
        "Grid.set_step.b": among((3, 4), (4, 3), [(3, 4), (4, 3)]),
        "Grid.set_link.cost": either(among(None, 0, 1e12), between(0.01, 20)),
        "Grid.field_of_view.cell": either(cells, table(*[False] * 15, True)),
        "Grid.field_of_view.radius": either(among(None, [2, math.inf]), between(0, 9)),
        "Grid.field_of_view.out": either(among(None), table(False, False, False, True)),
        "values": either(between(-9, 9), table(0, -3.5, 8, math.inf)),
        "open both_ways outward": flag,
        "hex": among(None, None, "odd-r", "even-r", "odd-q", "even-q"),
        "ties": among("any", "turns", "line"),
        "point position center end Crowd.goal Formation.origin flip_y.value World.start": point,
        "Grid.find_route.start Grid.find_route.goal": point,
        "positions Crowd.goals": points,
        "points": either(point, points),
        "Crowd.send_each.goals Crowd.teleport.positions": either(point, points),
        "Crowd.offsets": either(pair(between(-40, 40)), several(size)),
        "team teams": among(0, 0, 1, -7),
        "pass_after": either(among(None, 0), between(0, 2)),
        "within": either(among(math.inf), between(0, 99)),
        "polygon": several(point, least=3),
        "rect other": rect,
        "rects others": several(rect),
        "size box member_size pitch Body.size": size,
        "sprite_size world_size": among(32, (48, 64)),
        "cell_size tile_size": among(TILE, TILE, (TILE, 12)),
        "origin": among((0, 0), (0, 0), (-4.5, 3)),
        "offset after velocity velocities": either(pair(between(-40, 40)), among((9, 0), (0, -9))),
        "vx vy gravity Bodies.gravity": between(1, 900),
        "direction": pair(between(-1, 1)),
        "move climb": among(-1, 0, 1, 0.5),
        "dt frame_seconds interval time": among(1 / 60, 1 / 60, 0.02, 0.25),
        "alpha corner_assist squash crouch_height coyote_time jump_buffer sway leg_swing": share,
        "left right far_scale near_scale threshold": share,
        "x y width height": between(0, 0.5),
        "Formation.left far_y reach max_cost drop step corner_nudge bob rate": between(1, 40),
        "Formation.right floor near_y run_speed hz Platformer.height": between(200, 600),
        "speed speeds squeeze_speed walk_speed crawl_speed climb_speed spacing": between(20, 99),
        "walk_acceleration run_acceleration skid friction crouch_friction": between(200, 600),
        "jump_speed jump_gravity max_fall_speed animation_speed": between(200, 900),
        "radius ease_in ease_out facing": between(1, 7),
        "factor diagonal_cost Grid.set_cost.cost": between(1, 2),
        "nearest value one_way ceiling floating bounded separation ripple scale_speed": flag,
        "jump_held run crouch paused active pushable": flag,
        "World.solid Body.solid": flag,
        "Block.one_way": among(False, True, "top", "bottom", "left", "right"),
        "step_height": either(among(None, 0), between(0, 20)),
        "max_slope": either(among(0, math.inf), between(0, 5)),
        "ignore": either(among(None), live("Body"), shooters),
        "Bodies.others": live("Bodies"),
        "index row id level max_level": row,
        "ids among rows indices": either(row, several(row)),
        "columns Formation.rows max_steps max_expanded ticks": among(1, 3, 8),
        "agent_size workers collision_layer": among(1, 1, 2),
        "collision_mask": among(fm.ALL, 1, 2),
        "capacity": among(4, 12),
        "Formation.direction": among(-1, 1),
        "walkable": table(True, True, True, True, False),
        "cost": either(table(1, 1, 0.5, 3), table(1, 0, 0.013, 300, 1e12)),
        "cost_rule": among("enter", "mean"),
        "step_size": among(None, None, 2, (30, 20)),
        "tiles": table(*[0] * 15, 1, 1, 2, 3, 4, 5),
        "TileLayer.set_tiles.top_left": among((0, 0), (1, 2)),
        "TileLayer.set_tiles.ids": among([[1]], [[0, 1], [2, 3]]),
        "flips": table(0, 0, 3),
        "shape": among(*SHAPES),
        "shapes": lambda: dict(enumerate(SHAPES, 1)),
        "inset": among((1, 2, 3, 0)),
        "diagonals": among("clear", "graze", "always", "never"),
        "method": among("auto", "astar"),
        "anchor": among("center", "feet", "topleft"),
        "kind": among("box", "feet", "center"),
        "layout": either(among("line", "column", "box", "wedge", "ring"), several(size)),
        "name layer negative positive type property": among("walls", "spawn"),
        "solid ladders Level.one_way": either(among("walls"), live("Select")),
        "exclude_ids": row,
        "text": among("#.\n.."),
        "legend": lambda: {"#": 1, ".": 0},
        "load_mask.walkable": among("auto", (255, 255, 255)),
        "load_level.name": among(None),
        "load_level.path": among(folder / "level.tmj"),
        "load_project.path": among(folder / "game.world"),
        "Project.index Project.cell Project.name": among("level", "east"),
        "Project.find.name": among("spawn"),
        "Project.one_way": among("walls"),
        "Project.paste.world": emptied_world,
        "depth": among(0, None),
        "in_world": among(None),
        "levels": among(None, ["east"], ["east", "level"]),
        "thing": lambda: fm.load_project(folder / "game.world").find()[0],
        "reference": among({"levelIid": "east", "entityIid": 1}),
        "optional": flag,
        "load_csv.path": among(folder / "tiles.csv"),
        "load_movingai.path": among(folder / "arena.map"),
        "path_or_image": among(folder / "mask.png"),
        "path": either(live("Path", "Route"), several(cell)),
        "things": live("Path", "Route", "Area", "FlowField", "Crowd", "Sensor", "Projectiles"),
        "Level.picture.layer Level.sprites.layer": among(None, "walls"),
        "draw.grid": live("Grid", "World", "Crowd"),
        "grid": live("Grid"),
        "body": live("Body"),
        "buttons": live("Buttons"),
        "gait": live("Gait"),
        "perspective": live("Perspective"),
        "tuning": live("PlatformerTuning"),
        "layers": either(live("TileLayer"), lambda: [pick("TileLayer")]),
        "zones": several(live("Zone")),
        "bodies": live("Bodies"),
        "World.starts World.ends Platformers.feet": either(point, lambda: [point(), point()]),
        "feet": point,
        "Platformers.velocities": size,
        "World.raycasts.ignore": either(among(None), live("Body", "Bodies"), shooters),
        "outside": among(-1, 0, 7),
        "seconds air_control": between(0.1, 1),
        "air_jumps": row,
        "wall_slide_speed": either(among(None, 0), between(20, 99)),
        "wall_jump": either(among(None), pair(between(200, 600))),
        "inherit_speed jumped landed": flag,
        "state": among("idle", "hurt"),
        "PlatformerTuning.height": between(20, 99),
        "bindings": among(None, {"walls": ["spawn", 7]}),
        "snapshot.things": live(*RESTORABLE),
        "seed": among(0, 7, 2**64 - 1),
        "Fleet.send.goals": either(cells, live("FlowField")),
        "max_work refine": among(0, 50, 2000),
        "progress": among(None, lambda stage, done: None),
        "plan": live("Plan"),
        "saved": among(None),
        "source": among(None, "door"),
        "selector": among("things", fm.Select(name="spawn"), []),
        "collision_layers": among(None, {"walls": 2}, {("walls", "things"): 0}),
        "Platform.follow.points Projectiles.starts": points,
        "loop links costs_slow enabled": flag,
        "acceleration": either(among(None), between(200, 2000)),
        "wall_jump_lock": either(among(0), share),
        "Crowd.grid": either(live("Grid"), on_one_grid),
        "Crowd.kind": among(0, 0, 1),
        "world": live("World"),
        "target": target,
        "targets": either(target, several(target, least=0)),
        "bounces": among(0, 1, 50),
        "JumpMap.start JumpMap.goal Pilots.goals": either(point, among((8, 16), (40, 16))),
        "JumpMap.dt": among(1 / 29, 1 / 30),
        "JumpMap.size": among(8, (12, 14)),
        "avoid": several(either(rect, live("Zone")), least=0),
        "effort": among(1, 2),
        "thorough": among(False, False, False, True),
        "jumps": live("JumpMap"),
        "heroes": either(live("Platformer", "Platformers"), lambda: pick("Pilots").heroes),
        "RayHits.index": either(row, pair(row)),
    }
    return {name: make for names, make in by_names.items() for name in names.split()}
