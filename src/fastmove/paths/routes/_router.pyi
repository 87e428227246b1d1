from typing import final

from fastmove._base.types import FloatArray, Point, PointLike
from fastmove.paths._navmap import NavMap
from fastmove.paths.results import Route

NO_BOX: Point = (0, 0)

@final
class Router:
    def __new__(cls, nav_map: NavMap, origin: Point, cell_size: Point, snap: Point) -> Router: ...
    def find(
        self, start_point: PointLike, goal_point: PointLike, box: PointLike, nearest: bool
    ) -> Route: ...
    def is_clear(self, points: FloatArray, box: PointLike) -> bool: ...
