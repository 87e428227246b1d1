"""A map as plain data, and back."""

import zlib

import numpy as np

from fastmove._base import checks, state
from fastmove._base.limits import MAX_SIDE, check_size
from fastmove.paths import _edits, inputs
from fastmove.paths._navmap import NavMap
from fastmove.paths.hierarchy._dissection import Dissection
from fastmove.paths.map._cells import checked_cells
from fastmove.paths.map._terrain import Terrain, new_terrain
from fastmove.paths.map.rules import StepRules, checked_rules
from fastmove.paths.search._landmarks import Landmarks

_SCALES = 2.0**-128, 2.0**128  # far beyond any that costs call for


def save_nav_map(nav_map: NavMap) -> state.State:
    """Landmarks and dissections are saved too: they depend on past edits, and break ties."""
    with nav_map.lock:
        terrain, landmarks = _save_terrain(nav_map.terrain), nav_map.landmarks
        return {
            "width": nav_map.width,
            "height": nav_map.height,
            **nav_map.terrain.costs.rules._asdict(),
            "version": nav_map.version,
            "landmarks": landmarks and _save_landmarks(landmarks, terrain),
            "dissections": {
                side: dissection and _save_dissection(dissection)
                for side, dissection in nav_map.dissections().items()
            },
            **terrain,
        }


def load_nav_map(saved: state.State) -> NavMap:
    nav_map = _load_terrain(saved)
    nav_map.version = saved["version"]
    dissections = {
        checks.integer("a saved agent_size", side, 1, MAX_SIDE): (
            each and _load_dissection(each, nav_map)
        )
        for side, each in saved["dissections"].items()
    }
    nav_map.restore_preparation(saved["landmarks"] and _load_landmarks(saved), dissections)
    return nav_map


def _save_terrain(terrain: Terrain) -> state.State:
    """Cells go row by row: a bit each, first cell highest, and a little-endian double each."""
    costs = terrain.costs.array
    return {
        "walkable": np.packbits(terrain.bit_grid.to_array()).tobytes(),
        "costs": None if costs is None or (costs == 1).all() else costs.astype("<f8").tobytes(),
        "closed_steps": state.packed(terrain.passages.closed_steps()),
        "links": [(*ends, cost) for ends, cost in terrain.passages.link_costs().items()],
    }


def _load_terrain(saved: state.State) -> NavMap:
    width, height = saved["width"], saved["height"]
    check_size("the saved grid", width, height)
    bits = np.unpackbits(np.frombuffer(saved["walkable"], dtype=np.uint8))
    walkable = bits[: width * height].reshape(height, width).view(np.bool_)
    costs = saved["costs"]
    if costs is not None:
        costs = np.frombuffer(costs, "<f8").reshape(height, width).astype(np.float64)
        inputs.check_costs(costs)
    rules = checked_rules(*(saved[name] for name in StepRules._fields))
    nav_map = NavMap(new_terrain(walkable, costs, rules))
    steps = state.unpacked(saved["closed_steps"])
    _edits.set_step(nav_map, steps[:, 0], steps[:, 1], False, False)
    if saved["links"]:
        starts, ends, prices = zip(*saved["links"], strict=True)
        _edits.set_link(nav_map, starts, ends, prices, False)
    return nav_map


def _save_landmarks(landmarks: Landmarks, terrain: state.State) -> state.State:
    """Of their envelope, only the parts that differ from the map's are kept."""
    envelope = _save_terrain(landmarks.envelope)
    return {
        "cells": state.packed(landmarks.cells),
        "scale": landmarks.scale,
        "beats_jumps": landmarks.beats_jumps,
        "envelope": {name: part for name, part in envelope.items() if part != terrain[name]},
    }


def _load_landmarks(saved: state.State) -> Landmarks:
    landmarks = saved["landmarks"]
    parts = ("walkable", "costs", "closed_steps", "links")
    envelope = saved | {name: landmarks["envelope"].get(name, saved[name]) for name in parts}
    cells = state.unpacked(landmarks["cells"])
    checked_cells("the saved landmarks", cells.reshape(-1, 2), saved["width"], saved["height"])
    scale = checks.number("the saved landmarks' scale", landmarks["scale"], *_SCALES)
    beats_jumps = checks.flag("the saved landmarks' beats_jumps", landmarks["beats_jumps"])
    return Landmarks(_load_terrain(envelope).terrain, cells, scale, beats_jumps)


def _save_dissection(dissection: Dissection) -> state.State:
    """Its cells go row by row, with a border: two little-endian bytes each, then a flag each."""
    cells = dissection.cell_array.astype("<u2").tobytes() + dissection.foreseen_array.tobytes()
    return {
        "nodes": state.packed(dissection.node_array),
        "cells": zlib.compress(cells, 1),
        "scale": dissection.scale,
    }


def _load_dissection(saved: state.State, nav_map: NavMap) -> Dissection:
    count = (nav_map.width + 2) * (nav_map.height + 2)
    try:
        data = zlib.decompressobj().decompress(saved["cells"], 3 * count)
    except zlib.error as error:
        raise ValueError(f"its tree of cuts cannot be read: {error}") from None
    cells = np.frombuffer(data, "<u2", count).astype(np.uint16)
    foreseen = np.frombuffer(data, np.uint8, count, 2 * count) != 0
    nodes = np.array(state.unpacked(saved["nodes"]), np.int32).reshape(-1, 2)
    scale = checks.number("the saved tree's scale", saved["scale"], *_SCALES)
    return Dissection(nodes, cells, foreseen, scale)
