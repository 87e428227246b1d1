"""Trials that run in a process of their own under a memory cap, and print their results as JSON."""

import base64
import json
import pickle
import resource
import struct
import sys
import threading
import zlib
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import Image

import fastmove as fm
from fastmove.levels import load_scenarios
from fastmove.levels.tiled.tile_data import zstd

CAP = 2 * 2**30
MEGABYTE = 2**20
BLOCK = 2**14  # bytes; smaller than a decoder's buffers
FAR = 2**24 + 1
SIDE = 384  # cells; the smallest whose arrays dwarf the interpreter's own allocations
CORNER = SIDE - 1, SIDE - 1


def status(field):
    """In bytes."""
    return 1024 * int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])


def cap(size):
    resource.setrlimit(resource.RLIMIT_AS, (size, CAP))


@contextmanager
def headroom(size):
    """The heap's free blocks are taken first, or chance would decide which allocations fail."""
    used, taken = status("VmSize"), None
    cap(used)
    with suppress(MemoryError):
        while True:
            taken = taken, bytes(BLOCK)
    cap(used + size)
    try:
        yield
    finally:
        cap(CAP)


def written(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def hollow(name):
    """A file just past the limit, which takes no room on disk."""
    with open(name, "wb") as file:
        file.truncate(256 * MEGABYTE + 1)
    return name


def png(width, height, ending=None):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    return written("mask.png", b"\x89PNG\r\n\x1a\n" + chunk(header) + (ending or chunk(b"IDAT")))


def tiled(side, body):
    sizes = f'width="{side}" height="{side}" tilewidth="1" tileheight="1"'
    return written("level.tmx", f'<map orientation="orthogonal" {sizes}>{body}</map>')


def layer(side, megabytes=0):
    """A Tiled layer whose data swells to that many megabytes."""
    packer = zlib.compressobj()
    start, block = (
        packer.compress(bytes(MEGABYTE)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2)
    )
    data = base64.b64encode(start + block * megabytes).decode()
    return (
        f'<layer width="{side}" height="{side}">'
        f'<data encoding="base64" compression="zlib">{data}</data></layer>'
    )


def project(*lefts):
    """Copies of the level that was written last, in a row."""
    maps = [
        {"fileName": written(f"{x}.tmx", Path("level.tmx").read_bytes()), "x": x} for x in lefts
    ]
    return written("game.world", json.dumps({"maps": maps}))


def ldtk(side, count):
    shape = {"__type": "Tiles", "__cWid": side, "__cHei": side}
    layers = [shape | {"__identifier": str(number)} for number in range(count)]
    level = {"identifier": "Cave", "worldX": 0, "worldY": 0, "layerInstances": layers}
    return written("game.ldtk", json.dumps({"defs": {}, "levels": [level]}))


def excesses():
    """For each limit, a call that passes it and a part of the message that should come back."""
    grid = fm.Grid(np.ones((8, 8), bool))
    world = fm.World(fm.TileLayer(np.ones((8, 8), int), 4096, {1: fm.SOLID}))
    crowd = fm.Crowd(grid, 1)
    crowd.send(crowd.add((1, 1), radius=0.25, speed=1), (7, 7))
    fleet = fm.Fleet(grid, 1)
    scattered = fm.World()
    scattered.add_static((0, 0, 1, 1)), scattered.add_static((9999, 9999, 1, 1))
    vast, nested = np.broadcast_to(True, (8193, 8192)), [[True] * 30_000] * 30_000

    def far_rooms():
        tiled(8, "")
        return fm.load_project(project(0, 2**23))

    endless = b"\xff\xff\xff\x00IDAT" + zlib.compress(bytes(5))  # one pixel, said to take 4 GB
    cells, side, size, reach = "67,108,864", "32,767", "268,435,456", "16,777,216"
    return {
        "grid side": (lambda: fm.Grid(np.ones((1, 32_768), bool)), side),
        "grid cells": (lambda: fm.Grid(vast), cells),
        "grid of lists": (lambda: fm.Grid(nested), cells),
        "cost of lists": (lambda: fm.Grid([[True]], cost=nested), cells),
        "layer cells": (lambda: fm.TileLayer(vast, 1, {}), cells),
        "layer of lists": (lambda: fm.TileLayer(nested, 1, {}), cells),
        "layer reach": (lambda: fm.TileLayer(vast[1:], 4096, {}), reach),
        "tile size": (lambda: fm.TileLayer(vast[1:], 2**-11, {}), "tile_size"),
        "block of lists": (lambda: world.layers[0].set_tiles((0, 0), nested), cells),
        "block cells": (lambda: world.layers[0].set_tiles((0, 0), vast), cells),
        "view's mask": (lambda: grid.field_of_view(vast), "shape"),
        "world's grid": (lambda: world.grid(cell_size=2), cells),
        "body reach": (lambda: world.add_body((FAR, 0), 1), reach),
        "body size": (lambda: world.add_body((0, 0), 2**-17), "size"),
        "static reach": (lambda: world.add_static((0, 0, FAR, 1)), reach),
        "ray reach": (lambda: world.raycast((0, 0), (FAR, 0)), reach),
        "pairs reach": (lambda: fm.overlapping_pairs([(FAR, 0, 1, 1)]), reach),
        "rays reach": (lambda: world.raycasts([(0, 0)], [(FAR, 0)]), reach),
        "tiles_at reach": (lambda: world.layers[0].tiles_at([(FAR, 0)]), reach),
        "hex cells": (lambda: fm.Grid(vast, hex="odd-r"), cells),
        "link cost": (lambda: grid.set_link((0, 0), (7, 7), 1e30), "cost must be from"),
        "field values": (lambda: grid.flow_field((0, 0), values=2e9), "1,000,000,000"),
        "distances": (lambda: grid.distances(np.zeros((11_586, 2), int)), "134,217,728"),
        "dash reach": (lambda: fm.Platformer(world.add_body((0, 0), 1)).dash((FAR, 0), 1), reach),
        "knock reach": (
            lambda: fm.TopDown(world.add_body((0, 0), 1), 1).knock_back((FAR, 0), 1),
            reach,
        ),
        "fleet capacity": (lambda: fm.Fleet(grid, 2**22 + 1), "4,194,304"),
        "plan work": (lambda: fleet.plan(max_work=2**63), "max_work must be from"),
        "crowd capacity": (lambda: fm.Crowd(grid, 2**22 + 1), "4,194,304"),
        "crowd radius": (lambda: crowd.add((1, 1), radius=65, speed=1), "64"),
        "crowd steps": (lambda: crowd.update(1e6), "100,000"),
        "crowd kinds": (lambda: fm.Crowd([grid] * 257, 1), "256"),
        "agent knock reach": (lambda: crowd.knock_back(0, (FAR, 0), 1), reach),
        "pool capacity": (lambda: fm.Projectiles(world, 2**22 + 1), "4,194,304"),
        "shot reach": (lambda: fm.Projectiles(world, 1).fire((FAR, 0), (1, 0)), reach),
        "path reach": (lambda: world.add_platform((0, 0, 1, 1)).follow([(FAR, 0)], speed=1), reach),
        "jump map's tiles": (lambda: fm.JumpMap(scattered, 1), "4,194,304"),
        "jump map's spots": (lambda: fm.JumpMap(new_world(), 0.9, effort=256), "12,288 spots"),
        "jump map's steps": (lambda: fm.JumpMap(world, 1, dt=1e-6), "20,000"),
        "formation": (lambda: fm.Formation(4097, 4096), reach),
        "mask side": (lambda: fm.load_mask(png(32_768, 1)), side),
        "mask cells": (lambda: fm.load_mask(png(8193, 8192)), cells),
        "mask bomb": (lambda: fm.load_mask(png(2**20, 2**20)), cells),
        "mask chunk": (lambda: fm.load_mask(png(1, 1, endless)), "LevelError"),
        "mask file": (lambda: fm.load_mask(hollow("mask.png")), size),
        "map cells": (lambda: fm.load_movingai(written("a", "height 8193\nwidth 8192")), cells),
        "map file": (lambda: fm.load_movingai(hollow("yard.map")), size),
        "scenario file": (lambda: load_scenarios(hollow("yard.scen")), size),
        "art rows": (lambda: fm.parse_tiles(".\n" * 4_000_000, {".": 0}), side),
        "art columns": (lambda: fm.parse_tiles("." * 4_000_000, {".": 0}), side),
        "csv rows": (lambda: fm.load_csv(written("tiles.csv", "1\n" * 4_000_000)), side),
        "csv columns": (lambda: fm.load_csv(written("tiles.csv", "1," * 2_000_000)), side),
        "csv file": (lambda: fm.load_csv(hollow("tiles.csv")), size),
        "tiled cells": (lambda: fm.load_level(tiled(8193, layer(8193))), cells),
        "tiled layers": (lambda: fm.load_level(tiled(4096, layer(4096) * 5)), cells),
        "tiled bomb": (lambda: fm.load_level(tiled(8, layer(8, 3000))), "runs past"),
        "tiled nesting": (
            lambda: fm.load_level(tiled(8, "<group>" * 65 + "</group>" * 65)),
            "deep",
        ),
        "tiled file": (lambda: fm.load_level(hollow("level.tmx")), size),
        "level's grid": (
            lambda: fm.load_level(tiled(99, "")).grid(solid=[], cell_size=0.01),
            cells,
        ),
        "picture": (lambda: fm.load_level(tiled(8193, "")).picture(), cells),
        "project's grid": (lambda: far_rooms().grid(solid=[]), "nearer ones"),
        "project file": (lambda: fm.load_project(hollow("game.world")), size),
        "ldtk cells": (lambda: fm.load_level(ldtk(8193, 1)), cells),
        "ldtk layers": (lambda: fm.load_level(ldtk(4096, 5)), cells),
        "ldtk file": (lambda: fm.load_level(hollow("game.ldtk")), size),
    }


def refuse(call, expected):
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, error = status("VmRSS"), None
    try:
        call()
    except (ValueError, MemoryError) as caught:
        error = repr(caught)
    return {"error": error, "expected": expected, "growth": status("VmHWM") - before}


def pillars():
    walkable = np.ones((SIDE, SIDE), bool)
    walkable[2:-2:3, 2:-2:3] = walkable[SIDE // 2, 4:] = False
    return walkable


def new_grid():
    return fm.Grid(pillars())


def new_hex_grid():
    return fm.Grid(pillars(), hex="odd-r")


def search_with_links(grid):
    grid.set_step((0, 0), (1, 0), False, both_ways=False)
    grid.set_link((0, 1), (99, 99), 2)
    return grid.find_path((0, 0), CORNER).cost, grid.flow_field(CORNER).distance_at((0, 0))


def new_world():
    return fm.World(fm.TileLayer(~pillars(), 1, {1: fm.SOLID}))


def scatter(count):
    return np.random.default_rng(0).uniform(1, SIDE // 2 - 1, (count, 2))


def new_crowd():
    crowd = fm.Crowd(new_grid(), 2000)
    crowd.add(scatter(2000), radius=0.25, speed=1)
    return crowd


def march(crowd):
    crowd.send(np.arange(1990), CORNER)
    crowd.send_each(np.arange(1990, 2000), crowd.positions[:10])
    crowd.update(0.1)
    return np.isfinite(crowd.remaining).sum(), len(crowd)


def chase(crowd):
    hunters, prey = np.arange(1000), np.arange(1000, 2000)
    crowd.hold(prey)
    crowd.teleport(hunters, scatter(1000))
    crowd.push(hunters, (0.1, 0))
    crowd.send_each(hunters, crowd.positions[crowd.nearest(hunters, prey)])
    crowd.update(0.1)
    return np.isfinite(crowd.remaining).sum(), crowd.held.sum()


def new_mixed_crowd():
    world, grids = new_world(), [new_grid(), new_grid()]
    world.add_bodies(scatter(500) + 0.7, 0.5, solid=True)
    for x, y in scatter(50):
        world.add_platform((y, x, 2, 2))
    grids[1].set_link((0, 0), (99, 99), 2)
    crowd = fm.Crowd(grids, 2000, world=world, links=True, costs_slow=True)
    crowd.add(scatter(2000), radius=0.25, speed=1, kind=np.arange(2000) % 2)
    return crowd


def brawl(crowd):
    crowd.knock_back(crowd.active, (1, 0), 1)
    crowd.send(crowd.active, (99, 99))
    crowd.update(0.1)
    return np.isfinite(crowd.positions).sum(), len(crowd)


def new_targets():
    return new_world().add_bodies(scatter(10_000), 0.5)


def new_sensor():
    zones = [fm.Zone("pool", center=center, radius=20) for center in scatter(100)]
    return fm.Sensor(zones, new_targets())


def sense(sensor):
    sensor.update()
    return sensor.inside


def new_pool():
    targets = new_targets()
    return fm.Projectiles(targets[0].world, 5000, radius=0.1, targets=targets)


def shoot(pool):
    pool.active = False
    pool.fire(scatter(5000) + 1, (9, 0))
    return pool.update(0.1).rows_in(pool.targets[0])


def aim(targets):
    hits = targets[0].world.raycasts(scatter(5000) + 1, scatter(5000), targets=targets)
    return hits.rows_in(targets)


def aim_from_agents(crowd):
    ids = np.arange(2000)
    ends = scatter(8000).reshape(2000, 4, 2)
    hits = crowd.world.raycasts(crowd.positions, ends, ignore=(crowd, ids), targets=crowd)
    return hits.rows_in(crowd)


def new_fleet():
    fleet = fm.Fleet(new_grid(), 8)
    fleet.send(fleet.add([(x, 0) for x in range(8)]), [(x, 40) for x in range(8)])
    return fleet


def take_turns(fleet):
    for _ in range(200):
        fleet.step(blocked=(3, 1))
    return fleet.cells


def follow_plan(fleet):
    fleet.follow(plan := fleet.plan(refine=10_000))
    return plan.cells


def new_rewound(make):
    """A thing and its snapshot, which a failed call must leave fit to restore."""
    return lambda: (thing := make(), fm.snapshot(thing))


def rewind_grid(subject):
    grid, moment = subject
    moment.restore()
    grid.set_walkable(pillars(), False)
    grid.set_cost((1, 1), 3)
    moment.restore()
    return grid.to_array() * grid.cost_array()


def stack_crates(subject):
    world, moment = subject
    moment.restore()
    crates = world.add_bodies(scatter(5000), 0.5, pushable=True)
    crates.move_and_slide(0.1, gravity=90)
    fm.snapshot(world).restore()
    return crates.positions


def run_heroes(world):
    heroes = fm.Platformers(world.add_bodies(scatter(5000), 0.5))
    heroes.dash(np.arange(100), (9, 0), 1)
    heroes.update(1 / 60, move=1)
    return heroes.bodies.positions


def new_pilots():
    """Its map has yet to follow an edit."""
    world = fm.World()
    jumps = fm.JumpMap(world, 16, dt=1 / 30, effort=1)
    for x in range(0, 6000, 100):
        world.add_static((x, 0, 60, 8))
    return fm.Pilots(jumps, fm.Platformers(world.add_bodies([(30, -8)] * 300, 16)))


def pilot_heroes(pilots):
    pilots.stop(slice(None))
    pilots.go_touch(0, (3030, -40, 8, 8))
    pilots.go_to(slice(1, None), (5930, 0))
    return len(pilots.inputs()["move"]), len(pilots.jumps.moves)


def reprice(grid):
    grid.set_cost((1, 1), 9)
    return grid.find_path((0, 0), (2, 1)).cost


def search_with_costs(grid):
    grid.set_cost((1, 1), 0.5)
    grid.prepare()
    field = grid.flow_field(CORNER)
    grid.set_cost((2, 2), 0.25)
    field.refresh()
    grid.set_cost((2, 2), 1)
    return round(grid.find_path((0, 0), CORNER).cost, 6), field.distance_at((9, 9))


def prepare(grid):
    grid.prepare()
    return grid.find_path((0, 0), CORNER).cost


def prepare_for_large_agents(grid):
    grid.prepare(agent_size=2)
    return grid.find_path((0, 0), (99, 99), agent_size=2).cost


def spread_over_a_raster(walkable):
    cost = np.where(np.eye(SIDE), 1e12, 0.013)
    grid = fm.Grid(walkable, cost=cost, cost_rule="mean", step_size=(30, 20))
    return grid.flow_field([(1, 0), CORNER], outward=True).goal_index


def lift_fog(grid):
    return grid.field_of_view(scatter(20_000).astype(int), 2, out=np.eye(SIDE, dtype=bool))


def new_mask():
    Image.fromarray(pillars()).convert("RGB").save("pillars.png")
    return "pillars.png"


def new_level(compression="zlib"):
    compress = {"zlib": zlib.compress, "zstd": zstd.compress}[compression]
    data = base64.b64encode(compress((~pillars()).astype("<u4").tobytes())).decode()
    return tiled(
        SIDE,
        '<tileset firstgid="1" tilewidth="1" tileheight="1" tilecount="1" columns="1">'
        '<image source="set.png" width="1" height="1"/></tileset>'
        f'<layer name="Walls" width="{SIDE}" height="{SIDE}">'
        f'<data encoding="base64" compression="{compression}">{data}</data></layer>',
    )


def level_cells(path):
    return fm.load_level(path).grid().to_array()


def new_picture():
    sky = f'<imagelayer tintcolor="#808080"><image source="{new_mask()}"/></imagelayer>'
    return fm.load_level(tiled(SIDE, sky))


def new_project():
    new_level()
    return project(0, SIDE)


def new_streamed_world():
    rooms = fm.load_project(new_project())
    world = rooms.world()
    world.grid()
    return rooms, world


def stream(subject):
    rooms, world = subject
    world.layers[0].set_tiles((0, 0), np.zeros((SIDE, 2 * SIDE), int))
    rooms.paste(world, "0")
    return world.grid().to_array()


# What to make, and a use of it that gives the same answer when repeated.
USES = {
    "Grid": (pillars, lambda walkable: fm.Grid(walkable).to_array()),
    "jump search": (new_grid, lambda grid: grid.find_path((0, 0), CORNER).cells),
    "A*": (new_grid, lambda grid: grid.find_path((0, 0), CORNER, method="astar").cells),
    "large agent": (new_grid, lambda grid: grid.find_path((0, 0), (99, 99), agent_size=2).cells),
    "blocked": (
        new_grid,
        lambda grid: grid.find_path((0, 0), CORNER, blocked=[(9, 9)], nearest=True).cells,
    ),
    "batch": (
        new_grid,
        lambda grid: [path.cost for path in grid.find_paths([(0, 0)] * 2, CORNER, workers=2)],
    ),
    "distances": (
        new_grid,
        lambda grid: grid.distances([(0, 0), CORNER], pillars() & np.eye(SIDE, dtype=bool)),
    ),
    "route": (new_grid, lambda grid: grid.find_route((1, 1), CORNER, box=(1.5, 1.5)).points),
    "range": (new_grid, lambda grid: grid.reachable((0, 0), 200).cells),
    "field": (new_grid, lambda grid: grid.flow_field(CORNER).distance),
    "connected": (new_grid, lambda grid: grid.connected((0, 0), CORNER)),
    "disconnect": (new_grid, lambda grid: grid.would_disconnect([(1, 1)], (0, 0), CORNER)),
    "links": (new_grid, search_with_links),
    "hexes": (new_hex_grid, lambda grid: grid.find_path((0, 0), CORNER).cells),
    "turns": (new_grid, lambda grid: grid.find_path((0, 0), CORNER, ties="turns").cells),
    "values": (new_grid, lambda grid: grid.flow_field(CORNER, values=-1, blocked=(9, 9)).distance),
    "view": (new_grid, lambda grid: grid.field_of_view((0, 0))),
    "many views": (new_grid, lift_fog),
    "raster": (pillars, spread_over_a_raster),
    "rewound grid": (new_rewound(new_grid), rewind_grid),
    "set_cost": (new_grid, reprice),
    "costs": (new_grid, search_with_costs),
    "prepare": (new_grid, prepare),
    "prepare for large agents": (new_grid, prepare_for_large_agents),
    "pickle": (new_grid, lambda grid: pickle.loads(pickle.dumps(grid)).to_array()),
    "draw": (new_grid, lambda grid: np.asarray(fm.draw(grid))),
    "world's grid": (new_world, lambda world: world.grid().to_array()),
    "add_bodies": (new_world, lambda world: world.add_bodies(scatter(20_000), 0.5).positions),
    "solid bodies": (new_rewound(new_world), stack_crates),
    "pilots": (new_pilots, pilot_heroes),
    "heroes": (new_world, run_heroes),
    "raycasts": (new_world, lambda world: world.raycasts((1, 1), scatter(20_000)).points),
    "tiles_at": (new_world, lambda world: world.layers[0].tiles_at(scatter(20_000))),
    "pairs": (lambda: np.tile([0.0, 0, 1, 1], (500, 1)), fm.overlapping_pairs),
    "formation": (
        lambda: fm.Formation(300, 300),
        lambda wave: pickle.loads(pickle.dumps(wave)).positions,
    ),
    "crowd": (new_crowd, march),
    "chase": (new_crowd, chase),
    "kinds and bodies": (new_mixed_crowd, brawl),
    "sensor": (new_sensor, sense),
    "projectiles": (new_pool, shoot),
    "rays at targets": (new_targets, aim),
    "rays from agents": (new_mixed_crowd, aim_from_agents),
    "fleet": (new_fleet, take_turns),
    "plan": (new_fleet, follow_plan),
    "sprites": (lambda: fm.load_level(new_level()), lambda level: len(level.sprites())),
    "picture": (new_picture, lambda level: np.asarray(level.picture())),
    "project": (new_project, lambda path: fm.load_project(path).grid().to_array()),
    "streaming": (new_streamed_world, stream),
    "mask": (new_mask, lambda path: fm.load_mask(path).to_array()),
    "level": (new_level, level_cells),
    "zstd level": (lambda: new_level("zstd"), level_cells),
}


def is_lack_of_memory(error):
    """expat, zlib, zstd and Pillow raise one class for that and for damage; it is passed on."""
    reasons = "cannot be decoded: ", "cannot be decompressed: ", "cannot be parsed: out of memory"
    is_decoders = any(reason in str(error) for reason in reasons)
    return isinstance(error, MemoryError) or (isinstance(error, fm.LevelError) and is_decoders)


def starve(make, use):
    """Give a call more and more room, so that it fails at one allocation after another."""
    expected, room, failures, faults = use(make()), 0, 0, []
    while True:
        subject = make()
        try:
            with headroom(room):
                answer = use(subject)
            break
        except Exception as error:
            failures += 1
            if not is_lack_of_memory(error):
                faults.append(f"{error!r} with {room} bytes")
        if not np.array_equal(use(subject), expected):
            faults.append(f"a wrong answer after failing with {room} bytes")
        room = room * 3 // 2 + MEGABYTE // 8
    if not np.array_equal(answer, expected):
        faults.append(f"a wrong answer with {room} bytes")
    return {"failures": failures, "faults": faults}


if __name__ == "__main__":
    cap(CAP)
    np.setbufsize(16)  # numpy crashes if it cannot have a ufunc's buffer, usually of 64 KB
    # Python hangs if a new thread has its stack and nothing more. No trial's room is near this.
    threading.stack_size(40 * MEGABYTE)
    trial, cases = (refuse, excesses()) if sys.argv[1] == "excesses" else (starve, USES)
    for name, case in cases.items():
        print(json.dumps({"name": name} | trial(*case)), flush=True)
