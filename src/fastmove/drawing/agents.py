"""The overlays of agents: a crowd coloured by team, and a fleet or a plan coloured by id."""

import numpy as np

from fastmove.crowd.crowd import Crowd
from fastmove.drawing.placing import Placement, cell_centers
from fastmove.fleet.fleet import Fleet
from fastmove.fleet.plan import Plan
from fastmove.paths.grid import Grid
from fastmove.paths.picture import COLORS, GROUND, WALL, Canvas, GridCanvas

_AGENT_RADIUS, _END_RADIUS, _RING_HOLE = 0.42, 0.26, 0.14  # cells
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_CROWD_MARK = 0.5 * _SQUARE  # in an agent's radii
_INSIDE_RIM, _LINK_HOLE = 0.72, 0.48  # likewise
# For kinds 1, 2 and so on. Kind 0 has no rim.
_RIM_COLORS = ((250, 208, 40), (70, 214, 220), (250, 160, 210), (160, 220, 60), (128, 84, 40))
_FLEET_MARK = 0.2 * _SQUARE  # cells
_LANE_WIDTH = 0.11  # cells: each colour runs beside the others, so that shared ways all show


def draw_crowd(canvas: Canvas, placement: Placement, crowd: Crowd) -> None:
    ids = np.flatnonzero(crowd.active)
    centers = placement.points(crowd.positions[ids])
    radii = placement.lengths(crowd.radii[ids, None])
    teams, kinds, on_link = crowd.teams[ids], crowd.kinds[ids], crowd.on_link[ids]
    for team, kind, center, radius in zip(teams, kinds, centers, radii, strict=True):
        if kind:
            canvas.ellipse(center, radius, _RIM_COLORS[(kind - 1) % len(_RIM_COLORS)])
        canvas.ellipse(center, radius * (_INSIDE_RIM if kind else 1), COLORS[team % len(COLORS)])
    # Marks come last, so that no disc hides one.
    for center, radius in zip(centers[on_link], radii[on_link], strict=True):
        canvas.ellipse(center, radius * _LINK_HOLE, GROUND)
    squares = centers[:, None] + radii[:, None] * _CROWD_MARK
    for square in squares[crowd.held[ids]].tolist():
        canvas.polygon(square, WALL)
    stuck = crowd.stuck[ids]
    for square, is_hollow in zip(squares[stuck].tolist(), on_link[stuck], strict=True):
        for diagonal in square[::2], square[1::2]:
            canvas.line(diagonal, WALL if is_hollow else GROUND, thin=True)


def draw_fleet(canvas: GridCanvas, fleet: Fleet) -> None:
    ids = np.flatnonzero(fleet.active)
    centers = cell_centers(canvas, fleet.cells[ids])
    for id, center in zip(ids, centers, strict=True):
        canvas.ellipse(center, (_AGENT_RADIUS, _AGENT_RADIUS), COLORS[id % len(COLORS)])
    for square in (centers[fleet.held[ids], None] + _FLEET_MARK).tolist():
        canvas.polygon(square, WALL)


def draw_plan(canvas: GridCanvas, grid: Grid, plan: Plan) -> None:
    links, ends = grid.links(), []
    for id in np.flatnonzero(plan.cells[0, :, 0] >= 0):
        cells, color = plan.cells[:, id], COLORS[id % len(COLORS)]
        cells = cells[np.append(True, np.diff(cells, axis=0).any(axis=1))]  # without its waits
        centers = cell_centers(canvas, cells)
        points = (centers + _LANE_WIDTH * (id % len(COLORS) - len(COLORS) // 2)).tolist()
        start = 0
        if links:
            for end in range(1, len(cells)):
                if (tuple(cells[end - 1]), tuple(cells[end])) in links:
                    canvas.line([points[start], *points[start:end]], color, thin=True)
                    canvas.dashes(points[end - 1], points[end], color, thin=True)
                    start = end
        canvas.line([points[start], *points[start:]], color, thin=True)
        ends.append((centers[0].tolist(), centers[-1].tolist(), color))
    # Ends come last, so that no line hides one.
    for first, _, color in ends:
        canvas.ellipse(first, (_END_RADIUS, _END_RADIUS), color)
        canvas.ellipse(first, (_RING_HOLE, _RING_HOLE), GROUND)
    for _, last, color in ends:
        canvas.ellipse(last, (_END_RADIUS, _END_RADIUS), color)
