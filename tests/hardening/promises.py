"""What must hold after a call that returns. These stand for right results."""

import math
from itertools import pairwise

import numpy as np

import fastmove as fm
from tests.fleet.checker import check_turn

MOVES = {"move_and_slide", "shift", "update", "drop_through", "push"}


def clear_movers(subject):
    """For each body or agent that `subject` moves, whether it is outside all that blocks it."""
    if isinstance(subject, fm.Crowd):
        return _clear_of_walls(subject) & _clear_of_platforms(subject)
    body = subject.body if isinstance(subject, fm.TopDown | fm.Platformer) else subject
    body = subject.bodies if isinstance(subject, fm.Platformers) else body
    if isinstance(body, fm.Body | fm.Bodies) and not body.removed:
        return ~np.array(body.embedded, ndmin=1)
    return np.zeros(0, dtype=bool)


def _clear_of_walls(crowd):
    size, points = np.array(crowd.grid.cell_size), crowd.positions[:, None]
    is_clear = np.zeros(crowd.capacity, dtype=bool)
    for kind, grid in enumerate(crowd.grids):
        walls = np.argwhere(np.pad(~grid.to_array(), 1, constant_values=True).T) - 1
        corners = grid.origin + walls * size
        gaps = np.linalg.norm(np.clip(points, corners, corners + size) - points, axis=2)
        is_clear |= (crowd.kinds == kind) & (gaps.min(axis=1) >= crowd.radii - 1e-6)
    return crowd.active & is_clear


def _clear_of_platforms(crowd):
    is_clear = np.ones(crowd.capacity, dtype=bool)
    for platform in crowd.world.platforms if crowd.world else ():
        if platform.collision_layer & 1 and not platform.one_way:
            corner, size = np.reshape(platform.rect, (2, 2))
            offsets = np.clip(crowd.positions, corner, corner + size) - crowd.positions
            is_clear &= np.linalg.norm(offsets, axis=1) >= crowd.radii - 1e-6
    return is_clear


def check_view(grid, arguments, seen_before, seen):
    """It adds to `out` what each viewer sees alone, and one on an open cell has lines of sight."""
    viewers, out = arguments["cell"], arguments.get("out")
    viewers = np.array(viewers.tolist() if isinstance(viewers, np.ndarray) else [*viewers])
    viewers = np.argwhere(viewers)[:, ::-1] if viewers.dtype == bool else viewers.reshape(-1, 2)
    radius = arguments.get("radius")
    radii = [*radius] if np.ndim(radius) and len(radius) > 1 else [radius] * len(viewers)
    expected = np.zeros_like(seen) if out is None else seen_before
    for viewer, reach in zip(viewers.astype(int), radii, strict=True):
        view = grid.field_of_view(viewer, reach)
        expected |= view
        if grid.is_walkable(viewer):
            cells = np.argwhere((view & grid.to_array()).T)[:64]
            assert all(grid.line_of_sight(viewer, cell) for cell in cells)
    assert out is None or seen is out
    assert np.array_equal(seen, expected)


def _listed(value):
    return value if isinstance(value, list) else [value]


def check(subject, member, arguments, result):
    if isinstance(subject, fm.Grid):
        for each in _listed(result):
            if isinstance(each, fm.Path) and each:
                assert subject.to_array()[each.cells[:, 1], each.cells[:, 0]].all()
                steps = np.delete(np.diff(each.cells, axis=0), each.links, axis=0)
                assert (abs(steps).max(axis=1) == 1).all()
                assert {(each[hop], each[hop + 1]) for hop in each.links} <= set(subject.links())
                assert subject.is_valid(each, agent_size=arguments.get("agent_size", 1))
            elif isinstance(each, fm.Route) and each:
                assert subject.is_valid(each)
    if member == "set_tiles":
        (x, y), ids = map(int, arguments["top_left"]), np.array(arguments["ids"], int)
        assert np.array_equal(subject.to_array()[y:, x:][: len(ids), : len(ids.T)], ids)
    if member == "paste":
        corner = subject.rect_of(arguments["name"])[:2]
        assert arguments["world"].layer("walls").tiles_at([corner]).all()
    if member == "picture":
        assert (result.mode, result.size) == ("RGBA", subject.picture().size)
    if member == "raycasts" and isinstance(ignored := arguments.get("ignore"), tuple):
        group, rows = ignored
        if type(rows) is int and any(group is each for each in _listed(arguments.get("targets"))):
            assert (result.rows_in(group) != rows).all()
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
