"""The overlays that have world positions and no cells, and so suit both a grid and a world."""

import math
from typing import TypeAlias

import numpy as np

from fastmove._base.types import FloatArray, Point
from fastmove.characters.navigation.jump_map import JumpMap, JumpRoute
from fastmove.collision.hits import ProjectileHits, RayHit, RayHits
from fastmove.collision.projectiles import Projectiles
from fastmove.collision.sensor import Sensor
from fastmove.collision.zones import Zone
from fastmove.crowd.crowd import Crowd
from fastmove.drawing.agents import draw_crowd
from fastmove.drawing.jumps import draw_floors_and_moves
from fastmove.drawing.placing import Placement
from fastmove.levels.building import outlines
from fastmove.paths.picture import Canvas, Color
from fastmove.paths.results import Route

Continuous: TypeAlias = (
    Route | JumpRoute | JumpMap | Crowd | Sensor | Projectiles | ProjectileHits | RayHit | RayHits
)

DISABLED = (168, 168, 172)  # the colour of a zone or a shape that nothing meets
_AVOIDED = (240, 184, 16)
_SHOT_DOT, _TAIL_LENGTH, _NORMAL_LENGTH = 2.5, 14, 16  # pixels
_CROSS = 5 * np.array([[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]])  # two lines, in pixels
# A polygon stands for a circle of any size, since Pillow's ellipses take time even off the picture.
_ANGLES = np.linspace(0, math.tau, 96, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def draw_continuous(canvas: Canvas, placement: Placement, thing: Continuous, color: Color) -> None:
    if isinstance(thing, Crowd):
        draw_crowd(canvas, placement, thing)
    elif isinstance(thing, JumpMap):
        for zone in thing.avoid:
            _draw_zone(canvas, placement, zone, _AVOIDED, is_bold=True)
        draw_floors_and_moves(canvas, placement, thing, color)
    elif isinstance(thing, Sensor):
        _draw_sensor(canvas, placement, thing, color)
    elif isinstance(thing, Projectiles):
        _draw_shots(canvas, placement, thing, color)
    elif isinstance(thing, ProjectileHits):
        _draw_hits(canvas, placement, thing.points, thing.normals, color)
    elif isinstance(thing, RayHit):
        _draw_hits(canvas, placement, np.array([thing.point]), np.array([thing.normal]), color)
    elif isinstance(thing, RayHits):
        _draw_hits(canvas, placement, thing.points[thing.hit], thing.normals[thing.hit], color)
    elif thing:
        canvas.path_line(placement.points(thing.points).tolist(), color)


def _draw_sensor(canvas: Canvas, placement: Placement, sensor: Sensor, color: Color) -> None:
    occupied = set(sensor.inside[:, 1].tolist())
    for number, (zone, enabled) in enumerate(zip(sensor.zones, sensor.enabled, strict=True)):
        is_bold = enabled and number in occupied
        _draw_zone(canvas, placement, zone, color if enabled else DISABLED, is_bold=is_bold)


def _draw_zone(
    canvas: Canvas, placement: Placement, zone: Zone, color: Color, *, is_bold: bool
) -> None:
    corners = placement.points(_corners(zone)).tolist()
    canvas.line(corners + corners[:2], color, thin=not is_bold)


def _corners(zone: Zone) -> FloatArray:
    if zone.rect is not None:
        x, y, width, height = np.array(zone.rect)
        return np.array(outlines.corners((x, y, width, height)), dtype=np.float64)
    if zone.radius is not None:
        return np.array(zone.radius * _CIRCLE + np.array(zone.center), dtype=np.float64)
    return np.array(zone.polygon)


def _draw_shots(canvas: Canvas, placement: Placement, pool: Projectiles, color: Color) -> None:
    centers = placement.points(pool.positions[pool.active])
    disc, dot = placement.lengths(pool.radius * _CIRCLE), _SHOT_DOT / canvas.zoom * _CIRCLE
    outline = disc if disc.max() > dot.max() else dot
    for center, velocity in zip(centers, pool.velocities[pool.active].tolist(), strict=True):
        canvas.polygon((center + outline).tolist(), color)
        tail = _unit_vector(placement, velocity) * (outline.max() + _TAIL_LENGTH / canvas.zoom)
        canvas.line([center.tolist(), (center - tail).tolist()], color, thin=True)


def _draw_hits(
    canvas: Canvas, placement: Placement, points: FloatArray, normals: FloatArray, color: Color
) -> None:
    for point, normal in zip(placement.points(points), normals.tolist(), strict=True):
        for stroke in (point + _CROSS / canvas.zoom).tolist():
            canvas.line(stroke, color, thin=True)
        tip = point + _unit_vector(placement, normal) * _NORMAL_LENGTH / canvas.zoom
        canvas.line([point.tolist(), tip.tolist()], color, thin=True)


def _unit_vector(placement: Placement, vector: Point) -> FloatArray:
    """A unit vector on the canvas, or zero for a vector that is zero or not finite."""
    x, y = vector[0] / placement.unit[0], vector[1] / placement.unit[1]
    size = math.hypot(x, y)
    return np.array((x / size, y / size) if 0 < size < math.inf else (0.0, 0.0))
