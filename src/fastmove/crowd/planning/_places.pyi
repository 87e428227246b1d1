from fastmove._base.types import BoolArray, FloatArray, Point
from fastmove.crowd._kinds import Kind

def places_of_goal(
    kind: Kind, goal: Point, radius: float, start: Point | None = None
) -> list[Point]: ...
def usable_slots(
    kind: Kind, center: Point, slots: FloatArray, radius: float, margin: float = 0.0
) -> BoolArray: ...
