from typing import final

from fastmove._base.types import FloatArray
from fastmove.paths._costs import Costs
from fastmove.paths._terrain import Terrain

@final
class Landmarks:
    def __new__(cls, terrain: Terrain, costs: Costs) -> Landmarks: ...
    @property
    def terrain(self) -> Terrain: ...
    @property
    def costs(self) -> FloatArray | None: ...
