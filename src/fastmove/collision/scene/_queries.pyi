from fastmove._base.types import BoolArray, Point
from fastmove.collision.scene._collector import Collector
from fastmove.collision.scene._scene import Scene

def cast(
    collector: Collector, start: Point, end: Point, mask: int, ignored: tuple[int, int] | None
) -> tuple[Point, Point, int, int, int] | None: ...
def cell_walls(
    scene: Scene, mask: int, origin: Point, cell_size: Point, columns: range, rows: range
) -> tuple[BoolArray, BoolArray, BoolArray]: ...
def outlines_in(
    scene: Scene, x: float, y: float, width: float, height: float
) -> list[tuple[list[Point], int, bool]]: ...
