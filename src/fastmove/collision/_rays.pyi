from fastmove._base.types import Point
from fastmove.collision._scene import Scene

def cast(
    scene: Scene, start: Point, end: Point, mask: int
) -> tuple[Point, Point, int, int, int] | None: ...
