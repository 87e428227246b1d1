from fastmove._base.types import BoolArray, Point
from fastmove.collision.scene._scene import Scene

def cast(
    scene: Scene, start: Point, end: Point, mask: int
) -> tuple[Point, Point, int, int, int] | None: ...
def open_cells(
    scene: Scene, mask: int, origin: Point, cell_size: Point, columns: range, rows: range
) -> BoolArray: ...
