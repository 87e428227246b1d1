"""Loaders, levels and projects."""

import functools
import json
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import fastmove as fm
from benchmarks.calls.table import Call, methods, spread

TILE = 4  # pixels, which keeps the large level's picture small


def tiled_map(walls, points):
    """A Tiled map with a layer of walls, and a door at each point."""
    side = len(walls)
    door = {"name": "door", "width": TILE, "height": TILE}
    doors = [door | {"id": id, "x": x, "y": y} for id, (x, y) in enumerate(points.tolist(), 1)]
    size, tile = {"width": side, "height": side}, {"tilewidth": TILE, "tileheight": TILE}
    image = {"image": "tile.png", "imagewidth": TILE, "imageheight": TILE}
    return {
        **{"type": "map", "orientation": "orthogonal", **size, **tile},
        "tilesets": [{"firstgid": 1, "name": "art", "tilecount": 1, "columns": 1, **tile, **image}],
        "layers": [
            {"type": "tilelayer", "name": "Walls", "data": walls.ravel().tolist(), **size},
            {"type": "objectgroup", "name": "Doors", "objects": doors},
        ],
    }


@functools.cache  # levels do not change, so rows can share them
def scene(count, side):
    directory = tempfile.TemporaryDirectory()  # lasts as long as the scene
    folder, points = Path(directory.name), spread(count, side) * TILE
    walls = np.zeros((side, side), int)
    walls[3::8, 5::8] = 1
    text = "\n".join(map("".join, np.where(walls, "T", ".")))
    room, rooms, table, mask, movingai = (
        folder / name for name in ("room.tmj", "rooms.world", "map.csv", "mask.png", "map.map")
    )
    Image.new("RGB", (TILE, TILE), "grey").save(folder / "tile.png")
    Image.fromarray(walls == 0).save(mask)
    np.savetxt(table, walls, "%d", ",")
    movingai.write_text(f"type octile\nheight {side}\nwidth {side}\nmap\n{text}\n")
    room.write_text(json.dumps(tiled_map(walls, points)))
    place = {"fileName": room.name, "x": 0, "y": 0, "width": side * TILE, "height": side * TILE}
    rooms.write_text(json.dumps({"type": "world", "maps": [place]}))
    level, project, select = fm.load_level(room), fm.load_project(rooms), fm.Select(layer="Walls")
    level_object, sprite = project.find(name="door")[0], level.sprites()[0]
    level_layer = level.layers["Walls"]
    return locals()


SELECTIONS = ["find(name='door')", "grid(solid='Walls')", "world(solid='Walls')", "zones('Doors')"]
CALLS = [
    Call("load_level + Level", "fm.load_level(room)"),
    Call("load_project + Project", "fm.load_project(rooms)"),
    Call("load_csv", "fm.load_csv(table)"),
    Call("load_mask", "fm.load_mask(mask, walkable='light')"),
    Call("load_movingai", "fm.load_movingai(movingai)"),
    Call("parse_tiles", "fm.parse_tiles(text, {'.': 0, 'T': 1})"),
    Call("LevelError", "fm.LevelError('no such layer')"),
    Call("LevelLayer", "fm.LevelLayer(name='Walls', own_name='Walls', kind='tiles')"),
    Call("LevelObject", "fm.LevelObject(id=1, rect=(0, 0, 8, 8))"),
    Call("Select", "fm.Select(layer='Walls')"),
    *methods("Level", *SELECTIONS, "from_screen(points)", "to_screen(points)", "wall_rule()"),
    *methods("Level", "picture()", "sprites()", "tile_image(1)", "tile_properties(1)"),
    Call("Project.__contains__", "'room' in project"),
    Call("Project.__getitem__", "project['room']"),
    *methods("Project", *SELECTIONS, "depth_of('room')", "neighbours('room')", "rect_of('room')"),
    *methods("Project", "level_at((8, 8))", "level_of(level_object)"),
    *methods("Project", "follow({'levelIid': 'room', 'entityIid': 1})"),
    *methods("Project", "paste(world, 'room')", setup="world = project.world(solid='Walls')"),
]
