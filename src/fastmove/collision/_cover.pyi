from fastmove._base.types import BoolArray, Point
from fastmove.collision._scene import Scene

def open_cells(
    scene: Scene, mask: int, origin: Point, cell_size: Point, columns: range, rows: range
) -> BoolArray: ...
