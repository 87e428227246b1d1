"""Crowds, fleets and formations."""

import math

import numpy as np

import fastmove as fm
from benchmarks.calls.table import Call, methods, spread, there_and_back


def scene(count, side):
    grid, cells = fm.Grid(np.ones((side, side), bool)), spread(count, side)
    points, free = cells + 0.5, cells + 1
    goals, corner = cells + np.array([0, 4]), (side - 1.5, side - 1.5)
    crowd, fleet = fm.Crowd(grid, 2 * count), fm.Fleet(grid, 2 * count)
    ids = crowd.add(points, radius=0.4, speed=0.001)  # too slow to arrive during a timing
    agents, columns = fleet.add(cells), math.isqrt(count)
    plan = fleet.plan()
    layout = {"left": -1e4, "right": 1e4, "floor": 1e7}
    formation, hit = fm.Formation(columns, columns, **layout), fm.Hit(0, 0, 0)
    return locals()


CALLS = [
    Call("Crowd", "fm.Crowd(grid, count)"),
    Call("Crowd.add + Crowd.remove", "crowd.remove(crowd.add(free, radius=0.4, speed=4))"),
    *methods("Crowd", "hold(ids)", "stop(ids)", "teleport(ids, points)", "interpolated(0.5)"),
    *methods("Crowd", "inside((0, 0, side, side))", "near((4, 4), side)", "nearest(ids, ids)"),
    *methods("Crowd", "knock_back(ids, (1, 0), 0.2)"),
    there_and_back("Crowd.push", "crowd.push(ids, ({}, 0))", 0.1, -0.1),
    there_and_back("Crowd.send", "crowd.send(ids, {})", "corner", "(1.5, 1.5)"),
    there_and_back("Crowd.send_each", "crowd.send_each(ids, {})", "goals", "free"),
    there_and_back("Crowd.send_to_any", "crowd.send_to_any(ids, {})", "goals[:2]", "free[:2]"),
    *methods(
        "Crowd", "update(DT)", setup="crowd.send(ids, corner)", check="not crowd.arrived.all()"
    ),
    Call("Fleet", "fm.Fleet(grid, count)"),
    Call("Fleet.add + Fleet.remove", "fleet.remove(fleet.add(free))"),
    *methods("Fleet", "hold(agents)", "stop(agents)", "follow(plan)"),
    there_and_back("Fleet.send", "fleet.send(agents, {})", "goals", "cells"),
    Call("Fleet.plan + Plan", "fleet.plan()", "fleet.send(agents, goals)"),
    Call(
        "Fleet.step, with a send for every four",
        "for ends in goals, cells:\n"
        "    fleet.send(agents, ends); fleet.step(); fleet.step(); fleet.step(); fleet.step()",
        calls=8,
    ),
    Call("Formation", "fm.Formation(columns, columns, **layout)"),
    *methods("Formation", "advance()", "update(DT)", check="not formation.invaded"),
    *methods("Formation", "hit((60, 196, 4, 12))", "shooters()"),
    Call(
        "Formation.kill, and a restore",
        "formation.kill(0); saved.restore()",
        "saved = fm.snapshot(formation)",
    ),
]
