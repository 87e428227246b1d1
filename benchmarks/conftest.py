"""Gathers the figures of the tests that pass, and ends the run with their files' reports."""

import pytest

from benchmarks.report import Figures, markdown
from benchmarks.timing import median_time

FIGURES = pytest.StashKey[Figures]()
REPORTS = pytest.StashKey[dict]()  # the figures of each file, by its report function


@pytest.fixture
def figures(request):
    """Where a test stores its numbers. They count only if it passes."""
    return request.node.stash.setdefault(FIGURES, Figures())


@pytest.fixture
def measure(benchmark, figures):
    """Time `function`, which does `count` operations; store the time of one; return its result."""

    def measure(subject, name, function, *, count=1, **options):
        benchmark.group = subject
        seconds, result = median_time(benchmark, function, **options)
        figures[subject, name] = seconds / count
        return result

    return measure


def pytest_configure(config):
    config.stash[FIGURES] = Figures()
    config.stash[REPORTS] = {}
    # pytest-benchmark's own tables would bury the ratios, so they wait for -v.
    config.option.benchmark_quiet |= config.option.verbose <= 0


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    yield  # raises when the test fails or skips
    if FIGURES in item.stash:
        run = item.config.stash[FIGURES]
        own = item.config.stash[REPORTS].setdefault(item.module.report, Figures(run))
        run.update(item.stash[FIGURES])
        own.update(item.stash[FIGURES])


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_terminal_summary(terminalreporter, config):
    yield  # every other summary comes first
    entries = [entry for report, own in config.stash[REPORTS].items() for entry in report(own)]
    if entries:
        terminalreporter.section("results")
        terminalreporter.write_line(f"\n{markdown(entries)}\n")
