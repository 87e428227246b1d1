from typing import final

from fastmove._base.types import IntArray
from fastmove.paths.map._terrain import Terrain

@final
class Landmarks:
    def __new__(
        cls, envelope: Terrain, cells: IntArray, scales: tuple[float, float]
    ) -> Landmarks: ...
    @property
    def envelope(self) -> Terrain: ...
    @property
    def cells(self) -> IntArray: ...
    @property
    def scales(self) -> tuple[float, float]: ...
