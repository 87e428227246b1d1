from collections.abc import Iterable

from fastmove._base.types import Point
from fastmove.characters.bounds import Bounds
from fastmove.collision._body import Body
from fastmove.collision.claims import BodyName
from fastmove.collision.zones import Zone
from fastmove.paths.grid import Grid

def steer(
    body: Body,
    direction: Point,
    top_speed: float,
    acceleration: float | None,
    steering: Point,
    facing: Point,
    corner_assist: float,
    tile: Point,
    knock: Point,
    dt: float,
) -> tuple[Point, Point]: ...
def advance(
    body: Body,
    ahead: list[Point],
    speed: float,
    facing: Point,
    cell_size: Point,
    knock: Point,
    dt: float,
) -> tuple[Point, bool]: ...
def unit_of(body: Body, grid: Grid) -> float: ...
def obstacles_round(
    body: Body, grid: Grid, distance: float, units: float
) -> tuple[dict[BodyName, Bounds], Bounds]: ...
def obstacles_in(body: Body, region: Bounds) -> dict[BodyName, Bounds]: ...
def zones_near(zones: Iterable[Zone], trail: Iterable[Point]) -> list[Zone]: ...
