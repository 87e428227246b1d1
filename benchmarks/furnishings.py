"""The maps under test, furnished as a game's are: with fences, links and mud."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from benchmarks import oracle
from benchmarks.maps import SEED, load_map
from benchmarks.terrain import Terrain, patchy, uniform

# Each start costs a Dijkstra over the whole map for every furnishing, so queries share a few.
QUERY_COUNT, START_COUNT = 24, 4
FENCE_LENGTH = 4  # steps
CELLS_PER_FENCE = 2000
MUD_SIDE, MUD_COST = 6, 3
UNIT_COUNT, CELLS_PER_UNIT = 2000, 20  # a small map has fewer units


class Furnishing(NamedTuple):
    ground: object = uniform  # makes the costs that lie under the mud
    fences: int = 0
    fences_per_cell: float = 0
    links: int = 0
    mud_cells: int = 0  # single ones
    mud_share: float = 0  # of the floor, in square patches


BARE = Furnishing()
FENCED = Furnishing(fences_per_cell=1 / CELLS_PER_FENCE)
FURNISHED = FENCED._replace(links=2, mud_share=0.01)
COSTS = Furnishing(patchy)
FURNISHED_COSTS = FENCED._replace(ground=patchy, links=2)


def cells_of(mask):
    return np.argwhere(mask)[:, ::-1]


def fence_sites(walkable):
    """The top left cells of level fences that can be walked round, and of those along a wall."""
    windows = sliding_window_view(walkable, (2, FENCE_LENGTH + 2))
    above, below = windows[:, :, 0].all(axis=2), windows[:, :, 1]
    kinds = above & below.all(axis=2), above & ~below[:, :, 1:-1].any(axis=2)
    return [np.add(cells_of(kind), (1, 0)) for kind in kinds]


def random_fences(walkable, count, random):
    """Their steps. One across a corridor would cut queries off, so there they line its walls."""
    level = np.array([[(x, 0), (x, 1)] for x in range(FENCE_LENGTH)])
    fences = []
    for is_upright, share in enumerate([(count + 1) // 2, count // 2]):
        if share:
            in_the_open, along_walls = fence_sites(walkable.T if is_upright else walkable)
            sites = in_the_open if len(in_the_open) >= share else along_walls
            steps = random.choice(sites, share, replace=False)[:, None, None] + level
            fences += list(steps[..., ::-1] if is_upright else steps)
    return np.array(fences, int).reshape(-1, 2, 2)


def random_links(cells, count, random):
    """Distinct pairs of these cells that are not neighbours."""
    pairs = np.unique(np.sort(random.integers(len(cells), size=(2 * count + 9, 2))), axis=0)
    links = cells[random.permutation(pairs)]
    links = links[np.abs(links[:, 0] - links[:, 1]).max(axis=1) > 1][:count]
    if len(links) < count:
        raise ValueError(f"{len(cells)} cells are too few for {count} links")
    return links


def random_mud(floor, cell_count, share, random):
    cells, mud = cells_of(floor), np.zeros_like(floor)
    while np.count_nonzero(mud) < share * len(cells):
        x, y = random.choice(cells)
        patch = np.s_[y : y + MUD_SIDE, x : x + MUD_SIDE]
        mud[patch] = floor[patch]
    x, y = random.choice(cells, cell_count, replace=False).T
    mud[y, x] = True
    return mud


def random_units(free, walkable, random):
    """A mask of some `free` cells. None is in a corridor, where it would cut most queries off."""
    sides = ndimage.convolve(walkable * 1, [[0, 1, 0], [1, 0, 1], [0, 1, 0]], mode="constant")
    sites = np.flatnonzero(
        free & (ndimage.binary_erosion(walkable, np.ones((3, 3))) | (sides == 1))
    )
    count = min(UNIT_COUNT, np.count_nonzero(walkable) // CELLS_PER_UNIT, len(sites))
    mask = np.zeros_like(walkable)
    mask.flat[random.choice(sites, count, replace=False)] = True
    return mask


def furnish(walkable, ends, furnishing):
    """A terrain whose features are all in the map's largest region, and the same on every call."""
    floor = next(oracle.regions(walkable))
    # A generator for each kind, so that adding links or mud leaves the fences where they were.
    for_fences, for_links, for_mud = (np.random.default_rng([SEED, kind]) for kind in range(3))
    fence_count = furnishing.fences + round(furnishing.fences_per_cell * floor.sum())
    costs = furnishing.ground(walkable.shape, np.random.default_rng(SEED))
    costs[random_mud(floor, furnishing.mud_cells, furnishing.mud_share, for_mud)] = MUD_COST
    fences = random_fences(floor, fence_count, for_fences)
    links = random_links(cells_of(floor), furnishing.links, for_links)
    return Terrain(walkable, costs, ends, fences=fences, links=links)


@cache
def shared_ends(name):
    return [query[:2] for query in load_map(name).spread_queries(QUERY_COUNT, START_COUNT)]


def load_furnished(name, furnishing=FURNISHED, **changes):
    """A named map, with the same queries whatever its furnishing."""
    return replace(furnish(load_map(name).walkable, shared_ends(name), furnishing), **changes)
