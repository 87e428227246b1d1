from fastmove._base.types import BoolArray, FloatArray, Point
from fastmove.crowd._agents import AgentStore

def place_of_goal(store: AgentStore, goal: Point) -> Point: ...
def usable_slots(
    store: AgentStore, center: Point, slots: FloatArray, radius: float, margin: float = 0.0
) -> BoolArray: ...
