"""`Crowd.update` against pyrvo's `do_step`, and as the crowd grows."""

import math
import time

import numpy as np
import pytest

import fastmove as fm
from benchmarks.maps import MOVING_AI, load_map
from benchmarks.peers import require
from benchmarks.report import Table, Target, duration, number, ratio
from tests.crowd import scenes

CITY = "Berlin_0_256" if MOVING_AI else "city_1024"
STEPS = 3000  # 50 seconds, by which time the crowd is queueing at its first bottlenecks
SAMPLE_EVERY = 250  # steps between the snapshots that pyrvo is timed on
SIZES = [1_000, 10_000, 100_000]


def timed_steps(step, count):
    times = []
    for _ in range(count):
        started = time.perf_counter()
        step()
        times.append(time.perf_counter() - started)
    return times


def rvo_step_time(positions, velocities):
    """pyrvo gets the same agents, their velocities as wishes, and no walls or paths to find."""
    simulator = require("pyrvo").RVOSimulator()
    simulator.set_time_step(scenes.DT)
    simulator.set_agent_defaults(1.2, 10, 1, 1, scenes.RADIUS, scenes.SPEED)
    for position, velocity in zip(positions.tolist(), velocities.tolist(), strict=True):
        simulator.set_agent_pref_velocity(simulator.add_agent(position), velocity)
    seconds = np.median(timed_steps(simulator.do_step, 7)[2:])
    assert simulator.get_agent_position(0).to_tuple() != tuple(positions[0])
    return seconds


def test_city(benchmark, figures):
    crowd = scenes.city(fm.Grid(load_map(CITY).walkable)).crowd()
    ours, theirs, start = [], [], crowd.positions.copy()

    def play():
        for _ in range(STEPS // SAMPLE_EVERY):
            ours.extend(timed_steps(lambda: crowd.update(scenes.DT), SAMPLE_EVERY))
            theirs.append(rvo_step_time(crowd.positions, crowd.velocities))
            assert not scenes.in_walls(crowd).any()
            assert np.mean(scenes.worst_overlaps(crowd) > 0.25) < 0.01

    benchmark.pedantic(play)
    assert np.median(np.linalg.norm(crowd.positions - start, axis=1)) > 30
    figures[CITY, "crowd mean"], figures[CITY, "pyrvo"] = np.mean(ours), np.mean(theirs)
    figures[CITY, "crowd median"], figures[CITY, "crowd slowest"] = np.percentile(ours, [50, 99.9])


@pytest.mark.parametrize("count", SIZES)
def test_scaling(benchmark, figures, count):
    """A square block, an agent to a cell, sets out across a map with ten cells for each."""
    side = math.isqrt(count)
    starts = scenes.block(1, side, side, side)
    scene = scenes.Scene(scenes.room(3 * side + 9, 3 * side), [(starts, (3 * side, 1.5 * side))])
    crowd = scene.crowd()
    times = benchmark.pedantic(timed_steps, (lambda: crowd.update(scenes.DT), 240))
    assert np.median(crowd.positions[:, 0] - starts[:, 0]) > scenes.SPEED
    assert scenes.worst_overlaps(crowd).max() < 0.25
    figures[count, "crowd per agent"] = np.mean(times[1:]) / len(starts)


def report(figures):
    names = "pyrvo", "crowd mean", "crowd median", "crowd slowest"
    theirs, mean, median, slowest = times = [figures[CITY, name] for name in names]
    yield Table(
        "A crowd of 10,000",
        ["Map", "pyrvo `do_step`", "`update`, mean", "Median", "99.9th percentile", "Ratio"],
        [[CITY, *map(duration, times), ratio(theirs / mean)]] if figures.subjects("pyrvo") else [],
        f"The first {STEPS:,} steps of a march across the map, with all field building. pyrvo "
        "(10 neighbours, range 1.2) is timed on snapshots of that march, with no walls.",
    )
    per_agent = [figures[count, "crowd per agent"] for count in SIZES]
    yield Table(
        "Scaling of a crowd",
        ["Agents", "Nanoseconds per agent and step"],
        [
            [f"{count:,}", number(figures[count, "crowd per agent"] * 1e9)]
            for count in figures.subjects("crowd per agent")
        ],
    )
    yield Target("`Crowd.update` against pyrvo", [theirs / mean], at_least=3.4)
    yield Target("Its 99.9th percentile over its median", [slowest / median], at_most=3)
    yield Target("Time per agent, 100,000 over 1,000", [per_agent[-1] / per_agent[0]], at_most=2)
