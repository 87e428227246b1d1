"""What fences, links and mud add to a search, and searches on hexes and with `ties`."""

from functools import lru_cache

import pytest

from benchmarks.furnishings import (
    BARE,
    CELLS_PER_FENCE,
    COSTS,
    FENCE_LENGTH,
    FENCED,
    FURNISHED,
    FURNISHED_COSTS,
    MUD_SIDE,
    QUERY_COUNT,
    Furnishing,
    load_furnished,
)
from benchmarks.maps import MAP_NAMES, load_map
from benchmarks.peers import require
from benchmarks.report import Comparison, Target, compare
from benchmarks.searchers import PREPARED_OVER_DEFAULT, W9, quickest_w9_finder, w9_grid

FURNISHINGS = {
    "bare": BARE,
    "one_fence": Furnishing(fences=1),
    "four_links": Furnishing(links=4),
    "one_mud_cell": Furnishing(mud_cells=1),
    "fences": FENCED,
    "mixed": FURNISHED,
    "costs": COSTS,
    "mixed_costs": FURNISHED_COSTS,
}
# Each is a furnishing and who searches it. Those that share a furnishing share its answers.
SEARCHES = [(kind, searcher) for kind in FURNISHINGS for searcher in ("default", "prepared")]
W9_KINDS = "one_mud_cell", "fences", "mixed"
# w9 takes fences and links only in a list of every step, which is slow to build on a large map.
W9_MAPS = [name for name in MAP_NAMES if load_map(name).walkable.sum() <= 60_000]

# Each figure's options. A* is slow, so these have fewer queries.
HEX_SEARCHES = {"hexes": {}, "hexes_astar": {"method": "astar"}}
TIE_SEARCHES = {"turns": {"ties": "turns"}, "line": {"ties": "line"}, "astar": {"method": "astar"}}
FEWER_QUERIES = slice(1, None, 4)
# Release 0.2.0's time over that of `method="astar"`, on the public maps, and the gains to make.
RELEASED = {"hexes": 1.0, "turns": 3.78, "line": 3.15}
HEX_GAIN, TIES_GAIN = 4, 3


@lru_cache(1)
def terrain_of(name, kind):
    return load_furnished(name, FURNISHINGS[kind])


@pytest.mark.parametrize(("kind", "searcher"), SEARCHES)
@pytest.mark.parametrize("name", MAP_NAMES)
def test_features(measure, name, kind, searcher):
    terrain = terrain_of(name, kind)
    grid = terrain.grid(prepared=searcher == "prepared")
    terrain.time_paths(measure, name, f"{kind} {searcher}", grid)


@pytest.mark.parametrize("kind", W9_KINDS)
@pytest.mark.parametrize("name", W9_MAPS)
def test_features_by_w9(measure, name, kind):
    terrain, places = terrain_of(name, kind), None
    if len(terrain.fences) or len(terrain.links):
        steps, (height, width) = terrain.graph.tocoo(), terrain.walkable.shape
        edges = list(zip(steps.row.tolist(), steps.col.tolist(), steps.data.tolist(), strict=True))
        places = [[x, y] for y in range(height) for x in range(width)]
        graph = require("w9_pathfinding.envs").Graph(len(places), edges=edges, coordinates=places)
        ends = terrain.nodes(terrain.ends).tolist()
    else:
        graph, ends = w9_grid(terrain.walkable, terrain.costs), terrain.ends
    # Its A* estimates by the straight line, which a link can beat.
    names = ["BiDijkstra"] if len(terrain.links) else W9.finder_names
    finder = quickest_w9_finder(graph, names, ends[FEWER_QUERIES])

    def search():
        return [finder.find_path(start, goal) for start, goal in ends]

    paths = measure(name, f"{kind} w9", search, count=len(ends))
    terrain.check([[places[node] for node in path] for path in paths] if places else paths)


@lru_cache(1)
def with_fewer_queries(name, furnishing, **changes):
    terrain = load_furnished(name, furnishing, **changes)
    return terrain.with_ends(terrain.ends[FEWER_QUERIES])


@pytest.mark.parametrize("search", HEX_SEARCHES)
@pytest.mark.parametrize("name", MAP_NAMES)
def test_hexes(measure, name, search):
    terrain = with_fewer_queries(name, COSTS, hexes=True)
    terrain.time_paths(measure, name, search, terrain.grid(), **HEX_SEARCHES[search])


@pytest.mark.parametrize("search", TIE_SEARCHES)
@pytest.mark.parametrize("name", MAP_NAMES)
def test_ties(measure, name, search):
    terrain = with_fewer_queries(name, BARE)
    terrain.time_paths(measure, name, f"ties {search}", terrain.grid(), **TIE_SEARCHES[search])


def report(figures):
    bare, fences = "bare default", f"A fence for each {CELLS_PER_FENCE:,} cells"
    yield from compare(
        "Searches on furnished maps",
        figures,
        MAP_NAMES,
        [
            Comparison("One fence, over none", "one_fence default", bare, 1.3),
            Comparison("Four links, over none", "four_links default", bare, 1.5),
            Comparison("One mud cell, over none", "one_mud_cell default", bare, 1.3),
            Comparison(f"{fences}, over none", "fences default", bare, 3.5),
            Comparison("Such fences, links and mud, over none", "mixed default", bare, 4.5),
            Comparison("Prepared: such fences, over none", "fences prepared", "bare prepared"),
            Comparison("Prepared: four links, over none", "four_links prepared", "bare prepared"),
            Comparison(
                "Prepared: fences, links and mud, over none", "mixed prepared", "bare prepared", 1.6
            ),
            Comparison(
                "Costs: fences and links, over none", "mixed_costs default", "costs default", 1.3
            ),
            Comparison(
                "Costs, prepared: fences and links, over none",
                "mixed_costs prepared",
                "costs prepared",
                2,
            ),
        ],
        f"Geometric means over the maps, of the mean time of {QUERY_COUNT} queries. A fence is "
        f"{FENCE_LENGTH} steps long. With such fences come {FURNISHED.links} links, and mud in "
        f"{MUD_SIDE}x{MUD_SIDE} patches on {FURNISHED.mud_share:.0%} of the floor.",
    )
    for kind in FURNISHINGS:
        yield Target(
            f"Prepared over default, {kind.replace('_', ' ')}, worst map",
            [
                figures[name, f"{kind} prepared"] / figures[name, f"{kind} default"]
                for name in MAP_NAMES
            ],
            at_most=PREPARED_OVER_DEFAULT,
        )
    yield from compare(
        "w9-pathfinding on furnished maps",
        figures,
        W9_MAPS,
        [
            Comparison(f"{title}: w9 over fastmove", f"{kind} w9", f"{kind} default")
            for kind, title in zip(
                W9_KINDS, ["One mud cell", fences, "Such fences, links and mud"], strict=True
            )
        ],
        f"On {', '.join(W9_MAPS)}. For fences and links, w9 is given a graph of every step.",
    )
    yield from compare(
        "Hexes and ties",
        figures,
        MAP_NAMES,
        [
            Comparison(
                "Hexes with costs, over A*", "hexes", "hexes_astar", RELEASED["hexes"] / HEX_GAIN
            ),
            *(
                Comparison(
                    f'`ties="{ties}"`, over A*',
                    f"ties {ties}",
                    "ties astar",
                    RELEASED[ties] / TIES_GAIN,
                )
                for ties in ("turns", "line")
            ),
        ],
        f'The yardstick is `method="astar"` on the same grid. The targets are {HEX_GAIN} times as '
        f"fast as release 0.2.0 on hexes, and {TIES_GAIN} times with `ties`.",
    )
