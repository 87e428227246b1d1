from fastmove._base.types import BoolArray, Point
from fastmove.collision.scene._collector import Collector
from fastmove.collision.scene._scene import Scene

def cell_walls(
    scene: Scene, mask: int, origin: Point, cell_size: Point, columns: range, rows: range
) -> tuple[BoolArray, BoolArray, BoolArray]: ...
def solid_bodies_in(
    collector: Collector, bounds: tuple[float, float, float, float], mask: int, layer: int | None
) -> dict[tuple[int, int], tuple[float, float, float, float]]: ...
def agents_in(
    collector: Collector, bounds: tuple[float, float, float, float], mask: int
) -> list[tuple[float, float, float]]: ...
def outlines_in(
    scene: Scene, x: float, y: float, width: float, height: float
) -> list[tuple[list[Point], int, bool]]: ...
