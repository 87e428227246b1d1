"""A map as plain data, and back."""

import numpy as np

from fastmove._base import checks, state
from fastmove._base.limits import check_size
from fastmove.paths import inputs, passages
from fastmove.paths._navmap import NavMap
from fastmove.paths.map._bitgrid import BitGrid
from fastmove.paths.map._cells import checked_cells
from fastmove.paths.map._costs import MAX_COST, MIN_COST, Costs
from fastmove.paths.search._envelope import Envelope
from fastmove.paths.search._landmarks import Landmarks


def save_nav_map(nav_map: NavMap) -> state.State:
    """Cells go row by row: a bit each, first cell highest, and a little-endian double each.

    The least cost, the scale and the landmarks depend on past edits, and decide which of two equal
    paths wins, so they are kept too.
    """
    with nav_map.lock:
        costs, landmarks = nav_map.costs, nav_map.landmarks
        return {
            "width": nav_map.width,
            "height": nav_map.height,
            "diagonals": nav_map.diagonals,
            "diagonal_cost": costs.diagonal_cost,
            "version": nav_map.version,
            "walkable": np.packbits(nav_map.base_map.bit_grid.to_array()).tobytes(),
            "costs": None if costs.array is None else costs.array.astype("<f8").tobytes(),
            "least_cost": costs.least,
            "cost_scale": costs.scale,
            "whole_costs": costs.are_whole,
            "landmarks": landmarks and _save_landmarks(landmarks),
            "hex": nav_map.passages.hex,
            "closed_steps": state.packed(nav_map.passages.closed_steps()),
            "links": [(*ends, cost) for ends, cost in nav_map.passages.link_costs.items()],
        }


def load_nav_map(saved: state.State) -> NavMap:
    width, height = saved["width"], saved["height"]
    check_size("the saved grid", width, height)
    bits = np.unpackbits(np.frombuffer(saved["walkable"], dtype=np.uint8))
    walkable = bits[: width * height].reshape(height, width).view(np.bool_)
    least = checks.number("least_cost", saved["least_cost"], MIN_COST, MAX_COST)
    array = saved["costs"]
    if array is not None:
        array = inputs.cost_array(np.frombuffer(array, "<f8").reshape(height, width), walkable)
        least = float(array.min(where=walkable, initial=least))
    costs = Costs(array, least, checks.number("diagonal_cost", saved["diagonal_cost"], 1, 2))
    costs.restore(saved["cost_scale"], saved["whole_costs"])
    nav_map = NavMap(BitGrid(walkable, saved["diagonals"]), costs, saved["hex"])
    steps = state.unpacked(saved["closed_steps"])
    passages.set_steps(nav_map, steps[:, 0], steps[:, 1], False, False)
    if saved["links"]:
        starts, ends, prices = zip(*saved["links"], strict=True)
        passages.set_links(nav_map, starts, ends, prices, False)
    nav_map.version = saved["version"]
    if saved["landmarks"] is not None:
        nav_map.restore_landmarks(_load_landmarks(nav_map, saved["landmarks"]))
    return nav_map


def _save_landmarks(landmarks: Landmarks) -> state.State:
    return {
        "cells": state.packed(landmarks.cells),
        "scales": landmarks.scales,
        "envelope": state.packed(landmarks.envelope.differences()),
    }


def _load_landmarks(nav_map: NavMap, saved: state.State) -> Landmarks:
    envelope = Envelope(nav_map.base_map.bit_grid, nav_map.costs)
    envelope.restore(state.unpacked(saved["envelope"]))
    cells = state.unpacked(saved["cells"])
    checked_cells("the saved landmarks", cells.reshape(-1, 2), nav_map.width, nav_map.height)
    uniform, weighted = saved["scales"]
    scales = (
        checks.number("the saved landmarks' scale", uniform, 2**-40, 1),
        checks.number("the saved landmarks' scale", weighted, 2**-40, nav_map.costs.scale),
    )
    return Landmarks(envelope, cells, scales)
