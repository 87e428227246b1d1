from fastmove._base.types import BoolArray, FloatArray, Point
from fastmove.crowd._agents import AgentStore

def places_of_goal(
    store: AgentStore, goal: Point, radius: float, start: Point | None = None
) -> list[Point]: ...
def usable_slots(
    store: AgentStore, center: Point, slots: FloatArray, radius: float, margin: float = 0.0
) -> BoolArray: ...
