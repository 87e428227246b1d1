from fastmove._base.types import BoolArray, FloatArray, Point
from fastmove.groups._herd import Herd

def usable_slots(
    herd: Herd, goal: Point, slots: FloatArray, radius: float, margin: float = 0.0
) -> tuple[Point, BoolArray]: ...
