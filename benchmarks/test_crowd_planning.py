"""What a frame costs when agents have goals of their own, when walls change and when goals move."""

import time

import numpy as np
import pytest
from scipy import ndimage

import fastmove as fm
from benchmarks import generators
from benchmarks.maps import LARGEST_MAP, MOVING_AI, SEED, load_map
from benchmarks.report import Table, Target, duration, ratio
from benchmarks.timing import time_call
from tests.crowd.scenes import DT, RADIUS, SPEED, in_walls, plan, room

TOWN = "Berlin_0_256" if MOVING_AI else "rooms_512"
HEAPS = [2_000, 16_000]


def mainland(walkable):
    """The cells of the largest region, shuffled."""
    regions, _ = ndimage.label(walkable)
    largest = np.bincount(regions[walkable]).argmax()
    return np.random.default_rng(SEED).permutation(np.argwhere(largest == regions.T))


def spawn(grid, cells):
    crowd = fm.Crowd(grid, len(cells))
    return crowd, crowd.add(cells + 0.5, radius=RADIUS, speed=SPEED)


def frame_times(frame, count):
    """In CPU time, since one frame that another process interrupts would decide a worst case."""
    times = []
    for index in range(count):
        started = time.process_time()
        frame(index)
        times.append(time.process_time() - started)
    return np.array(times)


@pytest.mark.parametrize("call", ["find_path", "send_each", "send"])
def test_own_goals(measure, call):
    grid = fm.Grid(load_map(TOWN).walkable)
    starts, goals = np.split(mainland(grid.to_array())[:2000], 2)
    pairs = list(zip(starts.tolist(), goals.tolist(), strict=True))

    def search():
        return [grid.find_path(start, goal) for start, goal in pairs]

    def order(crowd):
        if call == "send_each":
            crowd.send_each(crowd.active, goals + 0.5)
        else:
            for agent, (_, (x, y)) in enumerate(pairs):
                crowd.send(agent, (x + 0.5, y + 0.5))
        plan(crowd)
        return crowd

    if call == "find_path":
        assert all(measure("own goals", call, search))
    else:
        crowd = measure("own goals", call, order, setup=lambda: spawn(grid, starts)[0])
        assert crowd.remaining == pytest.approx([path.cost for path in search()], rel=0.15, abs=3)


def test_edits(benchmark, figures):
    """Each wall is built across the way of one of the agents."""
    random = np.random.default_rng(SEED)
    walkable = generators.city(512, random)
    grid = fm.Grid(walkable, cost=random.integers(1, 5, (64, 64)).repeat(8, 0).repeat(8, 1))
    starts, goals = np.split(mainland(walkable)[:1000], 2)
    paths = [
        grid.find_path(start, goal) for start, goal in zip(starts[:60], goals[:60], strict=True)
    ]
    walls = [path[len(path) // 2] for path in paths]
    crowd, ids = spawn(grid, starts)
    crowd.send_each(ids, goals + 0.5)
    figures["edits", "first"] = time_call(plan, crowd)
    before = crowd.remaining.copy()

    def frame(index):
        if index % 10 == 0:
            grid.set_walkable(walls[index // 10], False)
        crowd.update(DT)

    times = benchmark.pedantic(frame_times, (frame, 600))
    assert np.median(before - crowd.remaining) > 0.7 * SPEED * 600 * DT
    assert crowd.stuck.mean() < 0.02
    assert not in_walls(crowd).any()
    figures["edits", "worst"] = times.max()
    figures["edits", "flow_field"] = np.median(
        frame_times(lambda index: grid.flow_field(goals[index]), 9)
    )


@pytest.mark.parametrize("call", ["send", "send_each"])
def test_chase(benchmark, figures, call):
    """The chasers start all over the map, and the target runs at twice their speed."""
    grid = fm.Grid(load_map(LARGEST_MAP).walkable)
    cells = mainland(grid.to_array())
    crowd, ids = spawn(grid, cells[:5000])
    way = max((grid.find_path(cells[0], cell) for cell in cells[1:20]), key=len).cells + 0.5
    progress = np.arange(1200) * 2 * SPEED * DT
    targets = np.column_stack([np.interp(progress, range(len(way)), axis) for axis in way.T])

    def frame(index):
        getattr(crowd, call)(ids, targets[index])
        crowd.update(DT)

    times = benchmark.pedantic(frame_times, (frame, len(targets)))
    distance = grid.flow_field(grid.cell_at(targets[-1])).distance.T
    gained = distance[tuple(cells[:5000].T)] - distance[tuple(crowd.positions.astype(int).T)]
    assert np.median(gained) > 0.6 * SPEED * len(targets) * DT
    assert not in_walls(crowd).any()
    figures[call, "chase median"], figures[call, "chase slow"] = np.percentile(times, [50, 99])


@pytest.mark.parametrize("count", HEAPS)
def test_heap(measure, count):
    """Agents of mixed sizes, all spawned on one point."""
    radii = np.random.default_rng(SEED).choice([0.1, 0.4, 1.5], count)

    def heap():
        crowd = fm.Crowd(room(200, 200), count)
        crowd.add(np.full((count, 2), 100), radius=radii, speed=SPEED)
        return crowd

    def frames(crowd):
        for _ in range(5):
            crowd.update(DT)
        return crowd

    crowd = measure(count, "heap", frames, setup=heap, count=5 * count)
    assert 0 < np.abs(crowd.positions - 100).max() <= 5 * 3.001 * SPEED * DT


def report(figures):
    searches = figures["own goals", "find_path"]
    flood, chases = figures["edits", "flow_field"], ("send", "send_each")
    rows = [
        *(
            (
                f"1,000 own goals by `{call}`, until all are planned",
                figures["own goals", call],
                "1,000 `find_path` calls",
                searches,
                4,
            )
            for call in ("send_each", "send")
        ),
        (
            "500 own goals and wall edits, the worst frame",
            figures["edits", "worst"],
            "a `flow_field` call",
            flood,
            2,
        ),
        *(
            (
                f"5,000 chasing by `{call}`, the 99th percentile frame",
                figures[call, "chase slow"],
                "the median",
                figures[call, "chase median"],
                3,
            )
            for call in chases
        ),
        (
            "An agent in a heap of 16,000",
            figures[HEAPS[1], "heap"],
            "one in a heap of 2,000",
            figures[HEAPS[0], "heap"],
            2,
        ),
    ]
    yield Table(
        "Planning in a crowd",
        ["Work", "Time", "Against", "Its time", "Ratio"],
        [
            [work, duration(ours), against, duration(theirs), ratio(ours / theirs)]
            for work, ours, against, theirs, _ in rows
        ],
        f"Own goals are on {TOWN}, and the chase on {LARGEST_MAP}. The edits come every 10 frames, "
        "on a city of 512x512 with costs; the first frames, which plan every way, are left out, "
        f"and take {duration(figures['edits', 'first'])}.",
    )
    for work, ours, against, theirs, limit in rows:
        yield Target(f"{work}, over {against}", [ours / theirs], at_most=limit)
