"""The worst frame after one order, in flow fields of the same grid, and how soon all walk."""

import statistics
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.furnishings import BARE, COSTS, FURNISHED, Furnishing, furnish
from benchmarks.maps import MAP_NAMES, load_map
from benchmarks.report import Table, Target, ratio
from benchmarks.test_crowd_planning import frame_times, mainland, spawn
from tests.crowd.scenes import DT, in_walls, unplanned

GRIDS = {
    "Bare": BARE,
    "Costs everywhere": COSTS,
    "One fence": Furnishing(fences=1),
    "Fences, links and mud": FURNISHED,
}
CALLS = "send", "send_each"
COUNTS = 50, 200, 500
ROUNDS = 2  # a crowd repeats exactly, so each frame counts with its least time
# On a smaller map, a field takes less time than a step of 500 agents that need no planning.
MAPS = [name for name in MAP_NAMES if load_map(name).walkable.size >= 200**2]


def order_frames(grid, call, starts, goals):
    """The crowd once every agent is planned, and the time of each frame until then."""
    crowd, ids = spawn(grid, starts)

    def give_order(_):
        getattr(crowd, call)(ids, goals + 0.5)
        crowd.update(DT)

    times = list(frame_times(give_order, 1))
    while unplanned(crowd).any():
        times.extend(frame_times(lambda _: crowd.update(DT), 1))
    return crowd, times


def check_ways(crowd, terrain, goals):
    """All have a way. On a sample, it is no shorter than the shortest, nor longer than its cost."""
    assert np.isfinite(crowd.remaining).all()
    assert not in_walls(crowd).any()
    ends = zip(crowd.positions.astype(int), np.broadcast_to(goals, (len(crowd), 2)), strict=True)
    grid = replace(terrain, links=terrain.links[:0]).grid()  # crowds take no links
    for remaining, (start, goal) in list(zip(crowd.remaining, ends, strict=True))[::25]:
        if remaining:
            cost = grid.find_path(start, goal).cost
            assert np.linalg.norm(goal - start) - 2 <= remaining <= 1.05 * cost + 2


@pytest.mark.parametrize("prepared", [False, True], ids=["unprepared", "prepared"])
@pytest.mark.parametrize("kind", GRIDS)
@pytest.mark.parametrize("name", MAPS)
def test_order(benchmark, figures, name, kind, prepared):
    """The agents and their goals are all over the map."""
    terrain = furnish(load_map(name).walkable, [], GRIDS[kind])
    grid, cells = terrain.grid(prepared=prepared), mainland(terrain.walkable)
    field = np.median(frame_times(lambda index: grid.flow_field(cells[index]), 9))

    def give_orders(call):
        for count in COUNTS:
            goals = cells[-1] if call == "send" else cells[-count:]
            rounds = [order_frames(grid, call, cells[:count], goals) for _ in range(ROUNDS)]
            check_ways(rounds[0][0], terrain, goals)
            times = np.min([times for _, times in rounds], axis=0)
            yield times.max() / field, len(times)

    results = benchmark.pedantic(lambda: {call: list(give_orders(call)) for call in CALLS})
    for call, orders in results.items():
        worst, frames = np.max(orders, axis=0)
        figures[name, ("worst frame", kind, prepared, call)] = worst
        figures[name, ("frames", kind, prepared, call)] = frames


def report(figures):
    rows, worst = [], {call: [] for call in CALLS}
    for kind in GRIDS:
        for prepared in False, True:
            for call in CALLS:
                if names := figures.subjects(("frames", kind, prepared, call)):
                    fields, frames = (
                        [figures[name, (figure, kind, prepared, call)] for name in names]
                        for figure in ("worst frame", "frames")
                    )
                    worst[call] += fields
                    rows.append(
                        [
                            f"{kind}{', prepared' if prepared else ''}",
                            f"`{call}`",
                            ratio(statistics.geometric_mean(fields)),
                            ratio(max(fields)),
                            f"{statistics.median(frames):.0f}",
                            f"{max(frames):.0f}",
                        ]
                    )
    yield Table(
        "One order to a crowd",
        ["Grid", "Call", "Worst frame, mean", "Worst map", "Frames to plan, median", "Worst map"],
        rows,
        f"The worst of {', '.join(map(str, COUNTS))} agents on each map, from the order until all "
        "are planned. A frame's time is over that of a `flow_field` call on the same grid.",
    )
    for call in CALLS:
        yield Target(f"The worst frame of one `{call}`, in flow fields", worst[call], at_most=2)
