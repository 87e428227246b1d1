"""Whether everyone arrives in scenes that are made to jam, and how soon, in game time.

FASTMOVE_JAM_SEEDS sets how many times each scene is played.
"""

import math
import os

import numpy as np
import pytest

from benchmarks.report import Table, Target, number
from tests.crowd import jams

SEEDS = int(os.environ.get("FASTMOVE_JAM_SEEDS", "20"))
MOST_SECONDS = {
    "50v50 w1 l20": 70,
    "50v50 w3 l20": 23,
    "crossing 4x20 w1": 36,
    "rooms 300 door1": 35,
}


@pytest.mark.parametrize("name", jams.JAMS)
def test_arrival(benchmark, figures, name):
    outcomes = benchmark.pedantic(lambda: [jams.build(name, seed).play() for seed in range(SEEDS)])
    times = [each.seconds for each in outcomes if each.seconds < math.inf]
    figures[name, "arrived"] = 100 * len(times) / SEEDS
    figures[name, "deep overlap"] = 100 * np.mean([each.deep_share for each in outcomes])
    figures[name, "mean seconds"] = np.mean(times or [math.inf])
    figures[name, "most seconds"] = max(times, default=math.inf)


def report(figures):
    columns = {"arrived": "%", "mean seconds": " s", "most seconds": " s", "deep overlap": "%"}
    yield Table(
        "Crowds in jams",
        ["Scene", "Runs in which all arrive", "Mean time", "Longest", "Time in deep overlap"],
        [
            [name, *(number(figures[name, column], unit) for column, unit in columns.items())]
            for name in figures.subjects("arrived")
        ],
        f"{SEEDS} seeds at 60 Hz. Times are game time, of runs in which all arrive. `w` and `l` "
        f"are the width and length of a passage. An overlap is deep past {jams.DEEP:.0%} of "
        "the two radii.",
    )
    for kind, names in ("the rules were tuned on", jams.TUNED), ("of other kinds", jams.UNTUNED):
        shares = [figures[name, "arrived"] for name in names]
        yield Target(
            f"Runs in which all arrive, scenes {kind}",
            shares,
            at_least=99.5,
            unit="%",
            summary=np.mean,
        )
    for name, limit in MOST_SECONDS.items():
        yield Target(
            f"Mean time to arrive, {name}",
            [figures[name, "mean seconds"]],
            at_most=limit,
            unit=" s",
        )
    deep = figures["rooms 300 door1", "deep overlap"]
    yield Target("Time in deep overlap, rooms 300 door1", [deep], at_most=3, unit="%")
