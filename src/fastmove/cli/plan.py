"""`fastmove plan`: takes many agents to their goals, and prints or animates their trips."""

import json
import math
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import numpy as np

from fastmove.cli.maps import four_way, load_grid
from fastmove.cli.output import check_output, counted, format_point, progress_line, save
from fastmove.cli.scenarios import Rows, load_rows
from fastmove.drawing.animation import as_gif
from fastmove.fleet.fleet import Fleet
from fastmove.fleet.plan import Plan
from fastmove.paths.grid import Grid
from fastmove.paths.status import Status


def run(arguments: Namespace) -> int:
    if arguments.draw:
        check_output(arguments.draw, ".gif", map=arguments.map, scenario=arguments.scenario)
    grid = four_way(load_grid(arguments), arguments.map)
    rows = load_rows(arguments.scenario, arguments.agents, grid, arguments.map)
    goals = np.array([row.goal for row in rows.values()], np.int32)
    fleet = Fleet(grid, len(rows))
    fleet.send(fleet.add([row.start for row in rows.values()]), goals)

    with progress_line() as report:
        plan = fleet.plan(refine=arguments.refine, progress=report)
        if arguments.draw:
            cells = plan.cells if plan else fleet.cells[None]
            save(as_gif(grid, cells, goals, partial(report, "draw")), arguments.draw)
    reason = None if plan else _failure_reason(plan, grid, rows)
    if arguments.json:
        for piece in _as_json(plan, len(rows), reason):
            print(piece, end="")
    else:
        print(_as_text(plan, len(rows), reason))
    return 0 if plan else 1


def _failure_reason(plan: Plan, grid: Grid, rows: Rows) -> str:
    if plan.status is Status.GAVE_UP:
        return "the search gave up, though there may be one; try fewer agents"
    if plan.lower_bound == math.inf:
        for line, row in rows.items():
            if not grid.find_path(row.start, row.goal):
                return (
                    f"walls cut the goal {format_point(row.goal)} off from the start "
                    f"{format_point(row.start)}, on line {line} of the scenario"
                )
    return "the agents cannot get past each other"


def _ratio(plan: Plan) -> float:
    return plan.cost / plan.lower_bound if plan.lower_bound else 1.0


def _as_text(plan: Plan, agents: int, reason: str | None) -> str:
    if not plan:
        return f"No plan: {reason}"
    return (
        f"Plan for {counted(agents, 'agent')}: {counted(plan.turns, 'turn')}, cost {plan.cost}, "
        f"{_ratio(plan):.3f} times the lower bound of {plan.lower_bound}"
    )


def _as_json(plan: Plan, agents: int, reason: str | None) -> Iterator[str]:
    """A turn at a time, since millions of cells as lists would take gigabytes."""
    summary = {
        "status": plan.status.value,
        "reason": reason,
        "agents": agents,
        "turns": plan.turns if plan else None,
        "cost": plan.cost if plan else None,
        "lower_bound": None if plan.lower_bound == math.inf else plan.lower_bound,
        "ratio": _ratio(plan) if plan else None,
    }
    yield json.dumps(summary).removesuffix("}") + ', "cells": ['
    for turn, cells in enumerate(plan.cells):
        yield (", " if turn else "") + json.dumps(cells.tolist())
    yield "]}\n"
