"""`Fleet.step`: tasks at stations and all over a map, small puzzles, and the time of an edit.

Counts repeat exactly, so those of fastmove 0.2.0 are recorded here. Times are processor time.
"""

import statistics
import time

import numpy as np
import pytest

import fastmove as fm
from benchmarks import generators
from benchmarks.fleet_planner import sent_fleet
from benchmarks.fleet_tasks import LIFELONG, PUZZLES, STATIONS, finishes, run_tasks, solvable_fleets
from benchmarks.plain_pibt import PlainPibt
from benchmarks.report import Table, Target, duration, number, ratio
from fastmove.fleet._map_reader import graph_of
from tests.fleet.checker import check_turn

STATION_TURNS = 16_000
WINDOW = 3000  # turns in which tasks are counted
# Each agent's first goal is on the floor, so it is one free task before any queue has formed. At
# the dead end that adds 5% to the first window, and leaving it in would pass for decay.
WARM_UP_TURNS = 500
LIFELONG_TURNS = 1000
LIFELONG_SEEDS = range(3)
YARDSTICK_TURNS = 200  # of plain PIBT, where only its time is needed
PUZZLE_COUNT = 250  # of each kind
PUZZLE_TURNS = 5000
EDIT_SIDE = 512
EDIT_ROUNDS = 101  # an odd number, so that the last edit is not undone

# From these same tests, run on 0.2.0. Its time is an agent's turn over plain PIBT's in that run.
OLD_TASKS = {
    "800_in_warehouse-10-20-10-2-1": 14_379,
    "200_in_room-64-64-8": 4894,
    "600_in_room-64-64-8": 6871,
    "800_in_small_warehouse": 14_551,
    "200_in_rooms_64": 9245,
    "600_in_rooms_64": 12_441,
}
OLD_TIMES = {
    "empty_room": 0.44,
    "dead_end": 0.60,
    "four_stations_in_warehouse-10-20-10-2-1": 0.44,
    "800_in_warehouse-10-20-10-2-1": 0.16,
    "200_in_room-64-64-8": 0.15,
    "600_in_room-64-64-8": 0.13,
    "four_stations_in_small_warehouse": 0.69,
    "800_in_small_warehouse": 0.17,
    "200_in_rooms_64": 0.17,
    "600_in_rooms_64": 0.14,
}

EDITS = {
    "wall": lambda grid, undo: grid.set_walkable((100, 100), undo),
    "cost": lambda grid, undo: grid.set_cost((100, 100), 1 if undo else 3),
    "step": lambda grid, undo: grid.set_step((100, 100), (101, 100), undo),
    "link": lambda grid, undo: grid.set_link((100, 100), (300, 300), None if undo else 1),
}
READERS = {"no_tables": False, "live_tables": True}


@pytest.mark.parametrize("name", STATIONS)
def test_stations(figures, name):
    scene = STATIONS[name]()
    run, plain = run_tasks(fm.Fleet, scene, STATION_TURNS), run_tasks(PlainPibt, scene, WINDOW)
    figures[name, "plain tasks"] = plain.arrivals.sum()
    figures[name, "first tasks"] = run.arrivals[:WINDOW].sum()
    figures[name, "early tasks"] = run.arrivals[WARM_UP_TURNS:][:WINDOW].sum()
    figures[name, "last tasks"] = run.arrivals[-WINDOW:].sum()
    figures[name, "fewest tasks"] = run.arrivals[-WINDOW:].sum(axis=0).min()
    figures[name, "agent's turn"], figures[name, "plain turn"] = run.seconds, plain.seconds


@pytest.mark.parametrize("name", LIFELONG)
def test_lifelong(figures, name):
    scene = LIFELONG[name]()
    runs = [run_tasks(fm.Fleet, scene, LIFELONG_TURNS, seed) for seed in LIFELONG_SEEDS]
    figures[name, "tasks"] = sum(run.arrivals.sum() for run in runs)
    figures[name, "agent's turn"] = statistics.mean(run.seconds for run in runs)
    figures[name, "plain turn"] = run_tasks(PlainPibt, scene, YARDSTICK_TURNS).seconds


@pytest.mark.parametrize("name", PUZZLES)
def test_small(figures, name):
    fleets = solvable_fleets(PUZZLES[name], PUZZLE_COUNT)
    figures[name, "finished"] = sum(finishes(fleet, PUZZLE_TURNS) for fleet in fleets)


def processor_time(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


@pytest.mark.parametrize("readers", READERS)
@pytest.mark.parametrize("kind", EDITS)
def test_edit(figures, kind, readers):
    """The agents stand on their goals, so their tables hold old graphs but search nothing."""
    walkable = generators.rooms(EDIT_SIDE, np.random.default_rng(0))
    grid, cells = fm.Grid(walkable, diagonals="never"), [(x, 1) for x in range(1, 21)]
    if kind == "cost":
        grid.set_cost((2, 2), 2)
    fleet = sent_fleet(grid, cells, cells)
    if not READERS[readers]:
        fleet.stop(fleet.active)
    fleet.step()
    turns = []
    for count in range(EDIT_ROUNDS):
        EDITS[kind](grid, count % 2 == 1)
        turns.append(processor_time(fleet.step))
        check_turn(grid, cells, fleet.cells)
    assert fleet._store.guides.graph.is_same_as(graph_of(grid._nav_map))
    reads = [processor_time(graph_of, grid._nav_map) for _ in range(EDIT_ROUNDS)]
    figures[f"{kind}, {readers}", "edited turn"] = statistics.median(turns)
    figures[f"{kind}, {readers}", "whole read"] = statistics.median(reads)


def report(figures):
    yield from report_stations(figures)
    yield from report_lifelong(figures)
    yield from report_small(figures)
    yield from report_times(figures)
    yield from report_edits(figures)


def report_stations(figures):
    def share(name, figure, yardstick):
        return figures[name, figure] / max(figures[name, yardstick], 1)

    gains = {name: share(name, "first tasks", "plain tasks") for name in STATIONS}
    lasting = {name: share(name, "last tasks", "early tasks") for name in STATIONS}
    counts = "plain tasks", "first tasks", "early tasks", "last tasks", "fewest tasks"
    yield Table(
        "Fleets: tasks at stations",
        [
            "Scene",
            "Plain PIBT",
            "First",
            "Early",
            "Last",
            "Fewest",
            "First over plain",
            "Last over early",
        ],
        [
            [
                name,
                *(f"{figures[name, count]:,}" for count in counts),
                ratio(gains[name]),
                ratio(lasting[name]),
            ]
            for name in figures.subjects("first tasks")
        ],
        f"Tasks in the first and last {WINDOW:,} of {STATION_TURNS:,} turns, and in plain PIBT's "
        f"first {WINDOW:,}. Early is the {WINDOW:,} after turn {WARM_UP_TURNS}, once the queues "
        "have formed. Fewest is the least that any one agent does in the last.",
    )
    yield Target("Tasks at stations, over plain PIBT's", [*gains.values()], at_least=0.95)
    yield Target("Tasks at stations, last over early", [*lasting.values()], at_least=0.95)
    fewest = [figures[name, "fewest tasks"] for name in STATIONS]
    yield Target("Last tasks at stations, of any one agent", fewest, at_least=1, unit="")


def report_lifelong(figures):
    gains = {name: figures[name, "tasks"] / OLD_TASKS[name] for name in LIFELONG}
    yield Table(
        "Fleets: lifelong tasks",
        ["Scene", "Tasks", "0.2.0's", "Ratio"],
        [
            [name, f"{figures[name, 'tasks']:,}", f"{OLD_TASKS[name]:,}", ratio(gains[name])]
            for name in figures.subjects("tasks")
        ],
        f"In {len(LIFELONG_SEEDS)} runs of {LIFELONG_TURNS:,} turns, with random goals.",
    )
    warehouse, *rooms = gains.values()
    yield Target("Lifelong tasks over 0.2.0's, in the warehouse", [warehouse], at_least=1.5)
    yield Target("Lifelong tasks over 0.2.0's, in the rooms", rooms, at_least=1.25)


def report_small(figures):
    yield Table(
        "Fleets: small problems that `plan` solves",
        ["Kind", "Problems", "Finished by `step`"],
        [
            [name, str(PUZZLE_COUNT), str(figures[name, "finished"])]
            for name in figures.subjects("finished")
        ],
        f"Within {PUZZLE_TURNS:,} turns.",
    )
    shares = [100 * figures[name, "finished"] / PUZZLE_COUNT for name in PUZZLES]
    title = "Small mazes and puzzles finished by `step`"
    yield Target(title, shares, at_least=99, unit="%", summary=statistics.mean)


def report_times(figures):
    scenes = STATIONS | LIFELONG
    shares = {name: figures[name, "agent's turn"] / figures[name, "plain turn"] for name in scenes}
    slowdowns = {name: shares[name] / OLD_TIMES[name] for name in scenes}
    yield Table(
        "Fleets: the time of an agent's turn",
        ["Scene", "fastmove", "Plain PIBT in Python", "Share", "Over 0.2.0's share"],
        [
            [
                name,
                duration(figures[name, "agent's turn"]),
                duration(figures[name, "plain turn"]),
                number(100 * shares[name], "%"),
                ratio(slowdowns[name]),
            ]
            for name in figures.subjects("agent's turn")
        ],
        "fastmove's time includes its distance tables, and plain PIBT's does not. 0.2.0's share "
        "was not measured in this run, so the last column is rough on another machine.",
    )
    yield Target("An agent's turn, time over 0.2.0's", [*slowdowns.values()], at_most=3)


def report_edits(figures):
    names = [f"{kind}, {readers}" for kind in EDITS for readers in READERS]
    shares = {name: figures[name, "edited turn"] / figures[name, "whole read"] for name in names}
    yield Table(
        f"Fleets: the turn after one edit, on {EDIT_SIDE}x{EDIT_SIDE}",
        ["Edit", "Turn", "Reading the whole map", "Share"],
        [
            [
                name,
                duration(figures[name, "edited turn"]),
                duration(figures[name, "whole read"]),
                number(100 * shares[name], "%"),
            ]
            for name in figures.subjects("edited turn")
        ],
        "The whole turn is timed. With live tables it copies what they read, and replaces one.",
    )
    yield Target("A turn after an edit, over reading the map", [*shares.values()], at_most=0.1)
