from typing import final

from fastmove._base.types import BoolArray, FloatArray
from fastmove.paths.map._bitgrid import BitGrid
from fastmove.paths.map._costs import Costs
from fastmove.paths.map._passages import Passages
from fastmove.paths.map.rules import StepRules

@final
class Terrain:
    @property
    def bit_grid(self) -> BitGrid: ...
    @property
    def costs(self) -> Costs: ...
    @property
    def passages(self) -> Passages: ...

def new_terrain(walkable: BoolArray, cost: FloatArray | None, rules: StepRules) -> Terrain: ...
