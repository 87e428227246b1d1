from fastmove._base.types import BoolArray, FloatArray, Point, Rect
from fastmove.characters.navigation._fields import Fields
from fastmove.characters.navigation._graph import JumpGraph
from fastmove.characters.navigation._trial_hero import TrialHero

def can_reach(fields: Fields, start: Point, feet: Point) -> bool: ...
def can_touch(graph: JumpGraph, start: Point, rects: list[Rect]) -> BoolArray: ...
def play_route(
    fields: Fields, runner: TrialHero, trial: TrialHero, start: Point, feet: Point
) -> FloatArray | None: ...
