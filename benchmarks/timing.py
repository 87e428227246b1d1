"""The one way in which everything is timed: a warm-up, then the median of several rounds."""

import gc
import math
import statistics
import time
import timeit

TIME_BUDGET = 0.25  # seconds of rounds per figure, which keeps a table to about a minute
FEWEST_ROUNDS = 3  # the smallest number whose median ignores one disturbed round
MOST_ROUNDS = 30
SHORTEST_ROUND = 1e-3  # seconds; quicker work is looped, so that reading the clock does not count


def time_call(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def median_time(benchmark, function, *, setup=None, once=False):
    """Return the seconds that `function` takes, and its result.

    `setup` makes a fresh argument for each round, outside the timing. `once` is for work too
    slow to repeat: a single round, which the caller warms up with something smaller.
    """

    def fresh_arguments():
        return ([setup()] if setup else []), {}

    # Collections would charge whoever returns many objects for scanning the harness's own.
    gc.disable()
    try:
        rounds = iterations = 1
        if not once:
            warm_up = time_call(function, *fresh_arguments()[0])
            iterations = 1 if setup else math.ceil(SHORTEST_ROUND / warm_up)
            affordable = int(TIME_BUDGET / (warm_up * iterations))
            rounds = min(max(affordable, FEWEST_ROUNDS), MOST_ROUNDS)
        result = benchmark.pedantic(
            function, setup=fresh_arguments if setup else None, rounds=rounds, iterations=iterations
        )
    finally:
        gc.enable()
    return (benchmark.stats["median"] if benchmark.enabled else math.nan), result


def statement_time(statement, variables):
    """The CPU seconds that source text takes, by the same rule in a few milliseconds."""
    # Names are bound as locals, which are the quickest to read and which a statement may assign.
    binding = f"{', '.join(variables)}, = _values"
    timer = timeit.Timer(statement, binding, time.process_time, {"_values": variables.values()})
    iterations = 1
    timer.timeit(iterations)
    while timer.timeit(iterations) < SHORTEST_ROUND:
        iterations *= 4
    return statistics.median(timer.repeat(FEWEST_ROUNDS, iterations)) / iterations
