"""What must hold after a call that returns. These stand for right results."""

import math
from itertools import pairwise

import numpy as np

import fastmove as fm
from tests.fleet.checker import check_turn

MOVES = {"move_and_slide", "shift", "update", "drop_through", "push"}


def clear_movers(subject):
    """For each body or agent that `subject` moves, whether it is outside every wall."""
    if isinstance(subject, fm.Crowd):
        return _clear_agents(subject)
    body = subject.body if isinstance(subject, fm.TopDown | fm.Platformer) else subject
    body = subject.bodies if isinstance(subject, fm.Platformers) else body
    if isinstance(body, fm.Body | fm.Bodies) and not body.removed:
        return ~np.array(body.embedded, ndmin=1)
    return np.zeros(0, dtype=bool)


def _clear_agents(crowd):
    size, points = np.array(crowd.grid.cell_size), crowd.positions[:, None]
    is_clear = np.zeros(crowd.capacity, dtype=bool)
    for kind, grid in enumerate(crowd.grids):
        walls = np.argwhere(np.pad(~grid.to_array(), 1, constant_values=True).T) - 1
        corners = grid.origin + walls * size
        gaps = np.linalg.norm(np.clip(points, corners, corners + size) - points, axis=2)
        is_clear |= (crowd.kinds == kind) & (gaps.min(axis=1) >= crowd.radii - 1e-6)
    return crowd.active & is_clear


def check(subject, member, arguments, result):
    if isinstance(subject, fm.Grid):
        for each in result if isinstance(result, list) else [result]:
            if isinstance(each, fm.Path) and each:
                assert subject.to_array()[each.cells[:, 1], each.cells[:, 0]].all()
                steps = np.delete(np.diff(each.cells, axis=0), each.links, axis=0)
                assert (abs(steps).max(axis=1) == 1).all()
                assert {(each[hop], each[hop + 1]) for hop in each.links} <= set(subject.links())
                assert subject.is_valid(each, agent_size=arguments.get("agent_size", 1))
            elif isinstance(each, fm.Route) and each:
                assert subject.is_valid(each)
    if member == "field_of_view" and subject.is_walkable(arguments["cell"]):
        viewer = arguments["cell"]
        for cell in np.argwhere((result & subject.to_array()).T)[:64]:
            assert subject.line_of_sight(viewer, cell)
    if member == "distances":
        assert (result.ndim, result.dtype) == (2, np.float64)
        assert (result >= 0).all()  # which NaN is not
    if isinstance(result, fm.JumpRoute):
        assert subject.can_reach(arguments["start"], arguments["goal"]) == result.found
        assert np.isfinite(result.points).all()
    if member == "inputs":
        assert (np.abs([result["move"], result["climb"]]) <= 1).all()
        assert not (subject.arrived & subject.stopped_short).any()
    if member == "find_path" and result.found:
        assert (result[0], result[-1]) == (tuple(arguments["start"]), tuple(arguments["goal"]))
    if isinstance(result, fm.Path | fm.Route):
        measure = result.cost if isinstance(result, fm.Path) else result.length
        assert math.isfinite(measure) == bool(result)
    if isinstance(subject, fm.Fleet):
        assert len(subject) == subject.active.sum()
        for before, after in pairwise(result.cells if member == "plan" else [subject.cells] * 2):
            check_turn(subject.grid, before, after)
    if isinstance(subject, fm.Sensor) and member == "update":
        entered, exited, inside = ({*map(tuple, pairs)} for pairs in (*result, subject.inside))
        assert entered - exited <= inside
        assert not (exited - entered) & inside
    if isinstance(result, fm.ProjectileHits) and member == "update":
        assert not subject.active[result.shots].any()
        assert np.isfinite([result.points, result.normals]).all()
    if isinstance(subject, fm.Formation):
        assert subject.count == subject.alive.sum()
    if isinstance(subject, fm.TopDown | fm.Platformer):
        subject = subject.body
    if isinstance(subject, fm.Platformers):
        subject = subject.bodies
    if not isinstance(subject, fm.Zone) and not getattr(subject, "removed", False):
        for name in "position", "positions", "rect", "pose", "alpha":
            assert np.isfinite(getattr(subject, name, 0)).all(), name
