"""Loading Tiled maps, against pytiled-parser and as a layer grows, and pasting chunks of tiles."""

import base64
import json
import os
import tracemalloc
import zlib
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest

import fastmove as fm
from benchmarks.peers import require
from benchmarks.report import Table, Target, duration, number, ratio

SMALL, LARGE = 512, 2048  # cells a side
TILE_COUNT = 1000
CHUNK = 64  # cells a side
PASTE = f"Pasting {CHUNK}x{CHUNK} tiles"
FORMATS = ["XML, CSV", "XML, zlib", "JSON, array"]
PUBLIC = {"Public XML maps": (".tmx",), "Public JSON maps": (".json", ".tmj")}


def write_map(folder, form, side):
    """A map of one random layer: its path, and its ids."""
    ids = np.random.default_rng(0).integers(0, TILE_COUNT, (side, side), np.uint32)
    size = {"width": side, "height": side}
    tile_size = {"tilewidth": 16, "tileheight": 16}
    level = {
        "version": "1.10",
        "tiledversion": "1.10.2",
        "orientation": "orthogonal",
        "infinite": 0,
    }
    level |= {"renderorder": "right-down", "nextlayerid": 2, "nextobjectid": 1} | size | tile_size
    tileset = {"firstgid": 1, "name": "Tiles", "tilecount": TILE_COUNT, "columns": 10} | tile_size
    tileset |= {"margin": 0, "spacing": 0}
    layer = {"id": 1, "name": "Ground", "opacity": 1, "visible": 1} | size

    def element(tag, attributes, body=""):
        listed = " ".join(f'{key}="{value}"' for key, value in attributes.items())
        return f"<{tag} {listed}>{body}</{tag}>"

    if form == "JSON, array":
        layer |= {"type": "tilelayer", "data": ids.ravel().tolist()}
        path = folder / f"{side}.json"
        path.write_text(json.dumps(level | {"tilesets": [tileset], "layers": [layer]}))
        return path, ids
    if form == "XML, CSV":
        rows = ",\n".join(",".join(map(str, row)) for row in ids.tolist())
        data = element("data", {"encoding": "csv"}, rows)
    else:
        packed = base64.b64encode(zlib.compress(ids.astype("<u4").tobytes(), 1)).decode()
        data = element("data", {"encoding": "base64", "compression": "zlib"}, packed)
    path = folder / f"{side}.tmx"
    body = element("tileset", tileset) + element("layer", layer, data)
    path.write_text(element("map", level, body))
    return path, ids


def can_read(load, path):
    try:
        load(path)
    except Exception:  # the peer fails in many ways
        return False
    return True


@pytest.mark.parametrize("reader", ["fastmove", "pytiled-parser"])
@pytest.mark.parametrize("subject", PUBLIC)
def test_public_maps(measure, figures, subject, reader):
    parse_map = require("pytiled_parser").parse_map
    if not os.environ.get("FASTMOVE_DATA"):
        pytest.skip("FASTMOVE_DATA is not set")
    paths = [
        path
        for path in sorted(Path(os.environ["FASTMOVE_DATA"], "levels").rglob("*"))
        if path.suffix in PUBLIC[subject]
        and can_read(parse_map, path)
        and can_read(fm.load_level, path)
    ]
    load = fm.load_level if reader == "fastmove" else parse_map
    levels = measure(subject, reader, lambda: [load(path) for path in paths], count=len(paths))
    assert len(levels) >= 30
    figures[subject, "maps"] = len(paths)


@pytest.mark.parametrize("form", FORMATS)
def test_peer_on_a_layer(measure, tmp_path, form):
    parse_map = require("pytiled_parser").parse_map
    path, ids = write_map(tmp_path, form, SMALL)
    level = measure(f"{form}, {SMALL}", "pytiled-parser", partial(parse_map, path))
    assert np.array_equal(level.layers[0].data, ids)


@pytest.mark.parametrize("side", [SMALL, LARGE])
@pytest.mark.parametrize("form", FORMATS)
def test_layer(measure, figures, tmp_path, form, side):
    path, ids = write_map(tmp_path, form, side)
    level = measure(f"{form}, {side}", "fastmove", partial(fm.load_level, path))
    assert np.array_equal(level.layers["Ground"].ids, ids)
    tracemalloc.start()
    fm.load_level(path)
    figures[f"{form}, {side}", "peak"] = tracemalloc.get_traced_memory()[1] / ids.size
    tracemalloc.stop()


def random_chunks():
    return np.random.default_rng(0).integers(0, 2, (2, CHUNK, CHUNK))


def test_a_chunk_as_a_new_layer(measure):
    ids = random_chunks()[0]
    layer = measure(PASTE, "new layer", partial(fm.TileLayer, ids, 16, {1: fm.SOLID}))
    assert np.array_equal(layer.to_array(), ids)


def test_a_chunk_pasted(measure):
    """Two chunks take turns, so that each paste opens or closes half of its cells."""
    layer = fm.TileLayer(np.zeros((SMALL, SMALL), int), 16, {1: fm.SOLID})
    world = fm.World([layer])
    grid, turns = world.grid(), cycle(random_chunks())

    def paste():
        layer.set_tiles((CHUNK, CHUNK), chunk := next(turns))
        return chunk

    expected = np.ones((SMALL, SMALL), bool)
    expected[CHUNK : 2 * CHUNK, CHUNK : 2 * CHUNK] = measure(PASTE, "set_tiles", paste) == 0
    assert np.array_equal(grid.to_array(), expected)


def report(figures):
    def speedup(subject):
        return figures[subject, "pytiled-parser"] / figures[subject, "fastmove"]

    def growth(name):
        return [
            figures[f"{form}, {LARGE}", name] / figures[f"{form}, {SMALL}", name]
            for form in FORMATS
        ]

    def row(subject):
        times = (duration(figures[subject, reader]) for reader in ("fastmove", "pytiled-parser"))
        count = f" ({figures[subject, 'maps']})" if subject in PUBLIC else ""
        return [subject + count, *times, ratio(speedup(subject)), number(figures[subject, "peak"])]

    yield Table(
        "Loading Tiled maps",
        ["Maps", "`load_level`", "pytiled-parser", "Ratio", "Peak bytes per cell"],
        [*map(row, figures.subjects("fastmove"))],
        "Times are per map. The public maps are those that both read; the others are one square "
        "layer of random tiles, with the side given.",
    )
    shared = [*PUBLIC, *(f"{form}, {SMALL}" for form in FORMATS)]
    yield Target("Loading against pytiled-parser", [*map(speedup, shared)], at_least=1)
    times = [value / (LARGE / SMALL) ** 2 for value in growth("fastmove")]
    yield Target(f"Load time per cell, side {LARGE} against {SMALL}", times, at_most=1.5)
    yield Target(f"Load memory per cell, side {LARGE} against {SMALL}", growth("peak"), at_most=1.5)
    pasting = figures[PASTE, "set_tiles"] / figures[PASTE, "new layer"]
    yield Target(f"{PASTE} under a live grid, over making a layer of them", [pasting], at_most=5)
