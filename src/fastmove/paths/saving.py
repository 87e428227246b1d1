"""A map as plain data, and back."""

import numpy as np

from fastmove._base import checks
from fastmove._base.limits import check_size
from fastmove._base.state import State
from fastmove._base.types import FloatArray
from fastmove.paths import inputs
from fastmove.paths._navmap import NavMap
from fastmove.paths.map._bitgrid import BitGrid
from fastmove.paths.map._costs import MAX_COST, MIN_COST, Costs
from fastmove.paths.search._landmarks import Landmarks


def save_nav_map(nav_map: NavMap) -> State:
    # The least cost and the landmarks decide which of two equal paths wins, so both are kept.
    # Landmarks are kept as the map that they were measured on, and measured again on loading.
    with nav_map.lock:
        landmarks = nav_map.landmarks
        return {
            "width": nav_map.width,
            "height": nav_map.height,
            "diagonals": nav_map.diagonals,
            "diagonal_cost": nav_map.costs.diagonal_cost,
            "version": nav_map.version,
            "least_cost": nav_map.costs.least,
            "map": _save_map(nav_map.base_map.bit_grid, nav_map.costs.array),
            "prepared_map": None
            if landmarks is None
            else _save_map(landmarks.bit_grid, landmarks.costs),
        }


def load_nav_map(state: State) -> NavMap:
    nav_map = NavMap(*_load_map(state, state["map"]))
    nav_map.version = state["version"]
    if state["prepared_map"] is not None:
        nav_map.landmarks = Landmarks(*_load_map(state, state["prepared_map"]))
    return nav_map


def _save_map(bit_grid: BitGrid, costs: FloatArray | None) -> State:
    """Cells row by row: a bit each, first cell highest, and a little-endian double each."""
    return {
        "walkable": np.packbits(bit_grid.to_array()).tobytes(),
        "costs": None if costs is None else costs.astype("<f8").tobytes(),
    }


def _load_map(state: State, saved: State) -> tuple[BitGrid, Costs]:
    width, height = state["width"], state["height"]
    check_size("the saved grid", width, height)
    bits = np.unpackbits(np.frombuffer(saved["walkable"], dtype=np.uint8))
    walkable = bits[: width * height].reshape(height, width).view(np.bool_)
    costs = saved["costs"]
    if costs is not None:
        costs = inputs.cost_array(np.frombuffer(costs, "<f8").reshape(height, width), walkable)
    least = checks.number("least_cost", state["least_cost"], MIN_COST, MAX_COST)
    if costs is not None:
        least = float(costs.min(where=walkable, initial=least))
    diagonal_cost = checks.number("diagonal_cost", state["diagonal_cost"], 1, 2)
    return BitGrid(walkable, state["diagonals"]), Costs(costs, least, diagonal_cost)
