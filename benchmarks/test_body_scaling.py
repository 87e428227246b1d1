"""The time of one body's move, as the batch grows and as the level does."""

import pytest

from benchmarks.movers import Batch
from benchmarks.report import Table, Target, number, ratio
from benchmarks.stages import LEVEL_SIZE, check_clear, make_stage

# Each case is (bodies, level size). The first of a series is what the others are compared with.
SERIES = {
    "1,000 to 100,000 bodies": [(bodies, LEVEL_SIZE) for bodies in (1_000, 10_000, 100_000)],
    "larger levels": [(10_000, size) for size in (LEVEL_SIZE, (1024, 256), (4096, 1024))],
}
CASES = list(dict.fromkeys(case for series in SERIES.values() for case in series))
FLAT = 1.25  # the growth that still counts as none: caches and timing noise explain this much


def label(case):
    bodies, (width, height) = case
    return f"{bodies:,} bodies on {width}x{height} tiles"


@pytest.mark.parametrize("case", CASES, ids=label)
def test_scaling(measure, case):
    bodies, level_size = case
    stage = make_stage(bodies, level_size=level_size)
    check_clear(stage, Batch.timed_centers(measure, label(case), stage))


def report(figures):
    def time(case):
        return figures[label(case), Batch.name]

    yield Table(
        "Scaling of a batch",
        ["Work", "Nanoseconds per body and step", "Against the first"],
        [
            [label(case), number(time(case) * 1e9), ratio(time(case) / time(CASES[0]))]
            for case in CASES
        ],
        "Bodies are spread over the whole level.",
    )
    for name, (first, *others) in SERIES.items():
        growth = [time(case) / time(first) for case in others]
        yield Target(f"Growth of the time per body, {name}", growth, at_most=FLAT)
