"""Fleets: whole plans against w9-pathfinding's, how they scale, and the time of a turn.

A plan's time includes making the `Fleet`, `add` and `send`; a peer's includes making its solver.
Neither includes making the grid. w9 needs about 2 GB in the warehouse.
"""

import math
import statistics
import sys

import numpy as np
import pytest

import fastmove as fm
from benchmarks.fleet_planner import PROCESS_STATUS, sent_fleet
from benchmarks.fleet_problems import (
    FULL_WAREHOUSE,
    LARGE_WAREHOUSE,
    PROBLEM_NAMES,
    RANDOM_MAPS,
    load_problem,
    map_name,
)
from benchmarks.peers import require
from benchmarks.remote import start_interpreter
from benchmarks.report import Table, Target, duration, geometric_mean, measured, number, ratio
from benchmarks.timing import time_call
from tests.fleet.checker import check_plan, check_turn

REFINE = 10_000_000
SLOW = 0.5  # seconds; a peer that takes longer is timed once
TURNS = 40  # enough for a fleet to replace every table after an edit
WAREHOUSES = {1000: LARGE_WAREHOUSE, 10_000: FULL_WAREHOUSE}  # by number of agents

# Cost over the lower bound by map and number of agents, from an earlier run of lacam0, Keisuke
# Okumura's C++ implementation of LaCAM. A map's scenarios share its figure.
LACAM0 = {
    ("random-32-32-20", 409): 3.12,
    ("room-64-64-8", 1000): 5.54,
    ("den520d", 1000): 1.35,
    ("warehouse-20-40-10-2-2", 1000): 1.37,
    ("warehouse-20-40-10-2-2", 10_000): 2.09,
}

# Most of w9's solvers fail on some problems, so each hundred agents of a scenario are tried.
HUNDREDS = {
    f"{name}, from agent {first}": (name, first)
    for name in RANDOM_MAPS
    for first in range(0, 400, 100)
}
TIME_LIMIT = 0.2  # seconds, for w9's optimal solvers: about ten times what its HCA* needs
WINDOWS = (4, 8, 16, 32)  # turns that WHCA* looks ahead: fewer is quicker, and fails more often
W9_SOLVERS = {
    "HCA*": ("HCAStar", {}),
    **{f"WHCA*, window {turns}": ("WHCAStar", {"window_size": turns}) for turns in WINDOWS},
    "CBS": ("CBS", {"max_time": TIME_LIMIT}),
    "ICTS": ("ICTS", {"max_time": TIME_LIMIT}),
    "Multi-agent A*": ("MultiAgentAStar", {"max_time": TIME_LIMIT}),
}
WHCA = [solver for solver in W9_SOLVERS if solver.startswith("WHCA*")]


def planner(problem, refine=0):
    grid = problem.grid()
    return lambda: sent_fleet(grid, problem.starts, problem.goals).plan(refine=refine)


def checked_cost(problem, plan):
    """The cost over the lower bound, of a plan that must be right."""
    assert plan.found, plan
    check_plan(problem.grid(), problem.starts, problem.goals, plan)
    return plan.cost / plan.lower_bound


def w9_planner(problem, solver):
    """A function that gives a path for each agent, or none if the solver fails."""
    environments, solvers = require("w9_pathfinding.envs"), require("w9_pathfinding.mapf")
    grid = environments.Grid(np.where(problem.walkable, 1.0, -1.0).tolist(), edge_collision=True)
    starts, goals = ([*map(tuple, cells.tolist())] for cells in (problem.starts, problem.goals))
    class_name, options = W9_SOLVERS[solver]
    longest = 2 * sum(problem.walkable.shape)

    def plan():
        try:
            finder = getattr(solvers, class_name)(grid)
            return finder.mapf(starts, goals, max_length=longest, **options)
        except RuntimeError:  # the time limit
            return []

    return plan


def plan_of(problem, paths):
    """A peer's paths as a `Plan`, in which each agent waits at the end of its path."""
    length = max(map(len, paths))
    cells = np.array([path + path[-1:] * (length - len(path)) for path in paths], np.int32)
    cells = cells.swapaxes(0, 1)
    is_away = (cells != problem.goals).any(axis=2)
    arrivals = (is_away * np.arange(1, length + 1)[:, None]).max(axis=0)
    return fm.Plan(fm.Status.FOUND, cells, int(arrivals.sum()), planner(problem)().lower_bound)


def measure_w9(request, figures, subject, problem, solver):
    """Store the solver's time and cost, and say whether it succeeded. A failure stores nothing."""
    plan, paths = w9_planner(problem, solver), []
    seconds = time_call(lambda: paths.extend(plan()))
    if not paths:
        return False
    if seconds < SLOW:
        # Asked for only now, as pytest-benchmark warns of a test that leaves it unused.
        paths = request.getfixturevalue("measure")(subject, solver, plan)
    else:
        figures[subject, solver] = seconds
    figures[subject, f"{solver} cost"] = checked_cost(problem, plan_of(problem, paths))
    return True


@pytest.mark.parametrize("name", PROBLEM_NAMES)
def test_plan(measure, figures, name):
    problem = load_problem(name)
    plan = measure(name, "plan", planner(problem), once=name == FULL_WAREHOUSE)
    figures[name, "solved"] = plan.found
    if plan.found:
        figures[name, "cost"] = checked_cost(problem, plan)


@pytest.mark.parametrize("name", PROBLEM_NAMES)
def test_refine(measure, figures, name):
    problem = load_problem(name)
    plan = measure(name, "refined", planner(problem, REFINE), once=True)
    figures[name, "refined cost"] = checked_cost(problem, plan)


def hundred(subject):
    name, first = HUNDREDS[subject]
    return load_problem(name).part(100, first)


@pytest.mark.parametrize("subject", HUNDREDS)
def test_hundred(measure, figures, subject):
    problem = hundred(subject)
    figures[subject, "cost"] = checked_cost(problem, measure(subject, "plan", planner(problem)))


@pytest.mark.parametrize("solver", W9_SOLVERS)
@pytest.mark.parametrize("subject", HUNDREDS)
def test_hundred_by_w9(request, figures, subject, solver):
    figures[solver, subject] = measure_w9(request, figures, subject, hundred(subject), solver)


def test_warehouse_by_w9(request, figures):
    """The shortest window that succeeds is the quickest, so no longer one is tried."""
    problem = load_problem(LARGE_WAREHOUSE)
    assert any(measure_w9(request, figures, LARGE_WAREHOUSE, problem, each) for each in WHCA)


@pytest.mark.skipif(not PROCESS_STATUS.exists(), reason="peak memory is read from Linux's /proc")
def test_peak_memory(figures):
    problem = load_problem(FULL_WAREHOUSE)
    with start_interpreter(sys.executable) as interpreter:
        remote = interpreter.build("benchmarks.fleet_planner:MeteredPlanner")
        plan, before, peak = remote.plan(*problem)
    checked_cost(problem, plan)
    figures[FULL_WAREHOUSE, "peak MB"] = peak / 1e6
    figures[FULL_WAREHOUSE, "growth MB"] = (peak - before) / 1e6


def turn_times(fleet, count):
    times = []
    for _ in range(count):
        before = fleet.cells.copy()
        times.append(time_call(fleet.step))
        check_turn(fleet.grid, before, fleet.cells)
        assert (fleet.cells != before).any()
    return times


def central_door(problem, fleet):
    """The two cells across an aisle that are nearest the centre, and are nobody's cell or goal."""
    is_wall, is_free = ~problem.walkable, problem.walkable.copy()
    x, y = np.concatenate([fleet.cells, problem.goals]).T
    is_free[y, x] = False
    y, x = np.nonzero(is_wall[:-3] & is_free[1:-2] & is_free[2:-1] & is_wall[3:])
    height, width = is_wall.shape
    nearest = np.argmin(np.hypot(x - width / 2, y - height / 2))
    return [(x[nearest], y[nearest] + 1), (x[nearest], y[nearest] + 2)]


@pytest.mark.parametrize("name", WAREHOUSES.values())
def test_step(figures, name):
    problem = load_problem(name)
    fleet = sent_fleet(problem.grid(), problem.starts, problem.goals)
    first, *later = turn_times(fleet, 1 + TURNS)
    fleet.grid.set_walkable(central_door(problem, fleet), False)
    figures[name, "first turn"] = first
    figures[name, "turn"] = statistics.median(later)
    figures[name, "turn after a door"] = max(turn_times(fleet, TURNS))


def report(figures):
    yield from report_scenarios(figures)
    yield from report_hundreds(figures)
    yield from report_warehouse(figures)
    yield from report_scaling(figures)
    yield from report_turns(figures)


def fastest(figures, subject, solvers):
    """The quickest of the solvers that succeeded, or a dash."""
    successes = [solver for solver in solvers if (subject, solver) in figures]
    return min(successes, key=lambda solver: figures[subject, solver], default="-")


def report_scenarios(figures):
    agents = {name: len(load_problem(name).starts) for name in PROBLEM_NAMES}
    lacam0 = {name: LACAM0.get((map_name(name), agents[name]), math.nan) for name in agents}
    yield Table(
        "Fleets: every scenario, with all its agents",
        ["Scenario", "Agents", "Solved", "Time", "Cost", "lacam0's", "Refined", "Time, refined"],
        [
            [
                name,
                f"{agents[name]:,}",
                "yes" if figures[name, "solved"] else "NO",
                duration(figures[name, "plan"]),
                number(figures[name, "cost"]),
                number(lacam0[name]),
                number(figures[name, "refined cost"]),
                duration(figures[name, "refined"]),
            ]
            for name in figures.subjects("solved")
        ],
        f"Costs are over the lower bound. Refined is with `refine={REFINE:_}`. lacam0 is Keisuke "
        "Okumura's C++; its cost, one for each map and number of agents, was not measured in this "
        "run.",
    )
    solved = [100 * figures[name, "solved"] for name in agents]
    yield Target("Fleet scenarios solved", solved, at_least=100, unit="%", summary=statistics.mean)
    costs = [figures[name, "cost"] / cost for name, cost in lacam0.items() if not math.isnan(cost)]
    yield Target("A plan's cost over lacam0's, worst scenario", costs, at_most=1.05)


def report_hundreds(figures):
    peers = {subject: fastest(figures, subject, W9_SOLVERS) for subject in HUNDREDS}
    speedups = {each: figures[each, peer] / figures[each, "plan"] for each, peer in peers.items()}
    outcomes = {each: measured(figures[each, subject] for subject in peers) for each in W9_SOLVERS}
    tallies = [f"{each}: {sum(runs)} of {len(runs)}" for each, runs in outcomes.items() if runs]
    yield Table(
        "Fleets: 100 agents on a random map",
        ["Problem", "fastmove", "Cost", "w9's fastest success", "Time", "Cost", "Ratio"],
        [
            [
                subject,
                duration(figures[subject, "plan"]),
                number(figures[subject, "cost"]),
                peer,
                duration(figures[subject, peer]),
                number(figures[subject, f"{peer} cost"]),
                ratio(speedups[subject]),
            ]
            for subject, peer in peers.items()
            if subject in figures.subjects("plan", peer)
        ],
        f"w9 is not charged for its failures. Its optimal solvers get {duration(TIME_LIMIT)}. "
        f"Problems solved by {'; '.join(tallies) or 'w9: not measured'}.",
    )
    yield Target(
        "100 agents against w9's fastest success, geometric mean",
        [*speedups.values()],
        at_least=15,
        summary=geometric_mean,
    )


def report_warehouse(figures):
    name = LARGE_WAREHOUSE
    peer = fastest(figures, name, WHCA)
    planners = {
        f"w9 {peer}": (peer, f"{peer} cost"),
        "fastmove": ("plan", "cost"),
        "fastmove, refined": ("refined", "refined cost"),
    }
    yield Table(
        "Fleets: 1,000 agents in the large warehouse",
        ["Planner", "Time", "Cost", "WHCA*'s time over this"],
        [
            [
                label,
                duration(figures[name, time]),
                number(figures[name, cost]),
                ratio(figures[name, peer] / figures[name, time]),
            ]
            for label, (time, cost) in planners.items()
            if (name, time) in figures
        ],
        f"WHCA* has the shortest of the windows {WINDOWS} that succeeds.",
    )
    speedup = figures[name, peer] / figures[name, "plan"]
    yield Target("1,000 agents against w9's WHCA*", [speedup], at_least=20)
    cost, time = figures[name, "refined cost"], figures[name, "refined"] / figures[name, peer]
    yield Target("1,000 agents refined, cost over the lower bound", [cost], at_most=1.05)
    yield Target("1,000 agents refined, time over WHCA*'s", [time], at_most=1)


def report_scaling(figures):
    slowdown = figures[FULL_WAREHOUSE, "plan"] / figures[LARGE_WAREHOUSE, "plan"]
    time, peak, growth = (figures[FULL_WAREHOUSE, key] for key in ("plan", "peak MB", "growth MB"))
    row = [duration(time), ratio(slowdown), number(peak, " MB"), number(growth, " MB")]
    yield Table(
        "Fleets: 10,000 agents in the large warehouse",
        ["Time", "Over that of 1,000", "Peak memory", "of which growth"],
        [row] if measured([time, peak]) else [],
        "Memory is what a fresh process has resident. Growth leaves out Python and its imports.",
    )
    yield Target("10,000 agents, time over that of 1,000", [slowdown], at_most=30)
    yield Target("10,000 agents, the process's peak memory", [peak], at_most=250, unit=" MB")


def report_turns(figures):
    per_agent = {count: figures[name, "turn"] / count for count, name in WAREHOUSES.items()}
    yield Table(
        "Fleets: `step` in the large warehouse",
        ["Agents", "First turn", "Later turn", "Per agent", "Worst after a door", "Of first turn"],
        [
            [
                f"{count:,}",
                duration(figures[name, "first turn"]),
                duration(figures[name, "turn"]),
                number(per_agent[count] * 1e9, " ns"),
                duration(figures[name, "turn after a door"]),
                number(100 * figures[name, "turn after a door"] / figures[name, "first turn"], "%"),
            ]
            for count, name in WAREHOUSES.items()
            if (name, "turn") in figures
        ],
        f"The first turn makes the tables. A later turn is the median of the next {TURNS}. Then a "
        f"door shuts across the central aisle, and {TURNS} more follow.",
    )
    slowdown = per_agent[10_000] / per_agent[1000]
    yield Target("`step` per agent, at 10,000 over 1,000", [slowdown], at_most=2)
