"""Every public call, on a small and a large input. The rows are in `benchmarks/calls`.

`-k` picks an area (paths, collision, characters, groups, levels), `targets`, or a name:
`-k Crowd.send`.
"""

import os
import statistics
import subprocess
import sys

import pytest

from benchmarks.calls import targets
from benchmarks.calls.areas import check_names, rows, variables
from benchmarks.calls.table import GLOBALS, LARGE, SMALL
from benchmarks.report import Table, Target, duration, ratio
from benchmarks.timing import FEWEST_ROUNDS, statement_time

ROWS = rows()
IMPORT_LIMIT = 56  # milliseconds: two thirds of the 84 that it took with `levels` and `drawing`
TIME_IMPORT = """
import time, numpy
started = time.thread_time()
import fastmove
print(time.thread_time() - started)
"""


class Bare:
    def method(self):
        pass


def time_of(call, scene):
    exec(call.setup, scene)
    seconds = statement_time(call.statement, scene) / call.calls
    assert eval(call.check, scene), f"{call.title} did not stay in a steady state"
    return seconds


@pytest.fixture(scope="module")
def bare_call():
    return statement_time("bare.method()", {"bare": Bare()})


def test_no_name_is_missing():
    check_names()


@pytest.mark.parametrize(("area", "call"), ROWS, ids=[f"{a}-{call.title}" for a, call in ROWS])
def test_call(figures, bare_call, area, call):
    small, large = (time_of(call, variables(area, call, size)) for size in (SMALL, LARGE))
    figures[call.title, "small call"], figures[call.title, "large call"] = small, large
    figures[call.title, "work"] = max(bare_call, (large - small) / (call.scale - 1))


@pytest.mark.parametrize("call", targets.LIMITS, ids=lambda call: call.title)
def test_targets(figures, call):
    figures[call.title, "game call"] = time_of(call, GLOBALS | targets.scene())


def test_targets_of_import(figures, tmp_path):
    # The first run writes bytecode, as an installer does, and is not counted.
    command = [sys.executable, "-c", TIME_IMPORT]
    caching = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(tmp_path)}
    times = [float(subprocess.check_output(command, env=caching)) for _ in range(1 + FEWEST_ROUNDS)]
    figures["fastmove", "import"] = statistics.median(times[1:])


def report(figures):
    def excess(title):
        return figures[title, "small call"] / figures[title, "work"]

    def row(title):
        times = [figures[title, name] for name in ("small call", "large call", "work")]
        return [title, *map(duration, times), ratio(excess(title))]

    yield Table(
        "Every public call",
        ["Call", "Small", "Large", "Work", "Small over work"],
        [*map(row, sorted(figures.subjects("work"), key=excess, reverse=True))],
        "Small is {count} things on a map {side} cells square. ".format(**SMALL)
        + "Large is {count:,} on one of {side}. ".format(**LARGE)
        + "Work is what each further small input's worth adds to the large call, or the time of an "
        "empty Python method if that is more. So a call that does not grow with its input is "
        "compared with the empty method. Names joined by + are timed together.",
    )
    for call, limit in targets.LIMITS.items():
        microseconds = figures[call.title, "game call"] * 1e6
        yield Target(call.title, [microseconds], at_most=limit, unit=" us")
    milliseconds = figures["fastmove", "import"] * 1e3
    yield Target("`import fastmove`, after numpy", [milliseconds], at_most=IMPORT_LIMIT, unit=" ms")
